//! The joint distribution of a record: each of its rows with its chance.
//!
//! A [`Row`] has the record's numbers, and then its pools. A pool is written as how many values it
//! has, and then each value with its count, in ascending order. So equal records have equal rows.

mod mixture;
mod row;

use std::rc::Rc;

pub(super) use self::mixture::RecordMixture;
use self::mixture::RowChances;
pub(super) use self::row::{Row, RowFields, row_of_pool};
use super::budget::{Budget, price};
use super::chance::Chance;
use super::dist::{Dist, Mixture};
use super::pool::PoolDist;
use crate::{Binary, Fallible, Fields, Problem};

/// The distribution of a record. It is cheap to clone.
#[derive(Clone)]
pub(super) struct RecordDist<'b, C> {
    /// No two are equal.
    rows: Rc<RowChances<'b, C>>,
    tail: f64,
}

impl<'b, C: Chance> RecordDist<'b, C> {
    /// The record of these independent fields.
    pub fn of(
        numbers: &[Dist<C>],
        pools: &[Rc<PoolDist<'b, C>>],
        budget: &'b Budget,
    ) -> Fallible<Self> {
        let mut rows = RowChances::new(budget);
        let mut tail = 0.0;
        rows.push(Row::new(), C::ONE)?;
        for number in numbers {
            budget.charge(number.size(), price::ELEMENT)?;
            rows.append_each(number.outcomes().map(|(value, chance)| ([value], chance)))?;
            tail += number.tail();
        }
        for pool in pools {
            let mut field = RecordMixture::with_tail(pool.whole_tail(), budget);
            pool.for_each_multiset(|values, chance| field.add_row(row_of_pool(values), chance))?;
            let field = field.finish()?;
            rows.append_each(field.outcomes())?;
            tail += field.tail;
        }
        Ok(Self {
            rows: Rc::new(rows),
            tail,
        })
    }

    /// A record of so many `numbers`, which are certainly 0.
    pub fn zeros(numbers: usize, budget: &'b Budget) -> Fallible<Self> {
        Self::just(Row::from_elem(0, numbers), budget)
    }

    pub fn just(row: Row, budget: &'b Budget) -> Fallible<Self> {
        let mut rows = RowChances::new(budget);
        rows.push(row, C::ONE)?;
        Ok(Self {
            rows: Rc::new(rows),
            tail: 0.0,
        })
    }

    /// The row, if there is only one.
    pub fn certain(&self) -> Option<&Row> {
        self.outcomes()
            .next()
            .filter(|_| self.size() == 1 && self.tail == 0.0)
            .map(|(row, _)| row)
    }

    /// The chance that was cut off.
    pub fn tail(&self) -> f64 {
        self.tail
    }

    /// How many rows are possible.
    pub fn size(&self) -> usize {
        self.rows.len()
    }

    /// Each possible row with its chance, in ascending order.
    pub fn outcomes(&self) -> impl Iterator<Item = (&Row, C)> + Clone {
        self.rows.iter()
    }

    /// The distribution of a function of this record.
    pub fn map(
        &self,
        budget: &'b Budget,
        change: impl Fn(&Row) -> Fallible<Row>,
    ) -> Fallible<Self> {
        let mut mixture = RecordMixture::with_tail(self.tail, budget);
        for (row, chance) in self.outcomes() {
            budget.charge(row.len(), price::ELEMENT)?;
            mixture.add_row(change(row)?, chance)?;
        }
        mixture.finish()
    }

    pub fn first_number(&self, budget: &'b Budget) -> Fallible<Dist<'b, C>> {
        let mut mixture = Mixture::with_tail(self.tail, budget);
        self.outcomes()
            .try_for_each(|(row, chance)| mixture.add_value(row[0], chance))?;
        mixture.finish()
    }

    /// The same record, in the rows that [`Code::record`](crate::Code::record) describes.
    pub fn spelled_out(&self, fields: Fields, budget: &'b Budget) -> Fallible<Self> {
        self.map(budget, |row| RowFields::of(row, fields).spelled_out(budget))
    }

    /// The sum, field by field, of independent records of numbers.
    pub fn plus(&self, other: &Self, budget: &'b Budget) -> Fallible<Self> {
        budget.check_work(self.size() as u128 * other.size() as u128, price::ROW)?;
        let mut sums = RecordMixture::with_tail(self.tail + other.tail, budget);
        // Adding one row to all of the longer list keeps them in order, so they are quick to merge.
        let (longer, shorter) = if self.size() >= other.size() {
            (self, other)
        } else {
            (other, self)
        };
        for (shift, shift_chance) in shorter.outcomes() {
            for (row, chance) in longer.outcomes() {
                let mut sum = Row::from_slice(row);
                for (field, &more) in sum.iter_mut().zip(shift) {
                    *field = Binary::Add.apply(*field, more)?;
                }
                sums.add_row(sum, chance.times(&shift_chance))?;
            }
        }
        sums.finish()
    }

    /// The sum of `count` independent copies of a record of numbers. There is at least one.
    pub fn sum_of(&self, count: u64, budget: &'b Budget) -> Fallible<Self> {
        if let Some(row) = self.certain() {
            let times = |&value: &i64| {
                value
                    .checked_mul(count as i64)
                    .ok_or_else(Problem::overflow)
            };
            return Self::just(row.iter().map(times).collect::<Fallible<_>>()?, budget);
        }
        // One at a time: with two fields, twice the copies have four times the rows, so doubling is slower.
        (1..count).try_fold(self.clone(), |sum, _| sum.plus(self, budget))
    }
}
