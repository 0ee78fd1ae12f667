//! A weighted sum of records' distributions, in the making.
//!
//! Rows go on a list. Whenever it has doubled, it is sorted and its equal rows are merged.

use std::rc::Rc;

use super::{RecordDist, Row};
use crate::Fallible;
use crate::exact::budget::{Budget, Reservation, price};
use crate::exact::chance::Chance;

/// How many rows may wait to be merged, however short the list.
const MIN_MERGED: usize = 256;

/// Rows with their chances, all paid for.
pub(super) struct RowChances<'b, C> {
    rows: Vec<(Row, C)>,
    budget: &'b Budget,
    memory: Reservation<'b>,
}

/// Its place on the list counts three times: once to stand, once to grow the list, and once to sort it.
fn bytes_of<C>(row: &Row) -> usize {
    3 * size_of::<(Row, C)>()
        + if row.spilled() {
            row.capacity() * size_of::<i64>()
        } else {
            0
        }
}

impl<'b, C: Chance> RowChances<'b, C> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            rows: Vec::new(),
            budget,
            memory: Reservation::empty(budget),
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Row, C)> + Clone {
        self.rows.iter().map(|(row, chance)| (row, chance.clone()))
    }

    pub fn push(&mut self, row: Row, chance: C) -> Fallible<()> {
        self.budget
            .charge(price::ROW + price::ELEMENT * row.len() as u64, 1)?;
        if chance.is_possible() {
            self.memory.grow(1, bytes_of::<C>(&row))?;
            self.rows.push((row, chance));
        }
        Ok(())
    }

    /// Gives every row one more field, which is independent of the others and has these `outcomes`.
    pub fn append_each<F: AsRef<[i64]>>(
        &mut self,
        outcomes: impl Iterator<Item = (F, C)> + Clone,
    ) -> Fallible<()> {
        let count = outcomes.clone().count();
        if let (1, Some((field, _))) = (count, outcomes.clone().next()) {
            // In place, so that a record of many certain fields takes linear time.
            let words = self.rows.len() * field.as_ref().len();
            self.budget.charge(words, price::ELEMENT)?;
            self.memory.grow(words, 2 * size_of::<i64>())?;
            self.rows
                .iter_mut()
                .for_each(|(row, _)| row.extend_from_slice(field.as_ref()));
            return Ok(());
        }
        self.budget.check_memory(
            self.rows.len() as u64 * count as u64,
            bytes_of::<C>(&Row::new()),
        )?;
        let mut longer = Self::new(self.budget);
        for (row, chance) in self.iter() {
            for (field, share) in outcomes.clone() {
                let mut row = Row::from_slice(row);
                row.extend_from_slice(field.as_ref());
                longer.push(row, chance.times(&share))?;
            }
        }
        *self = longer;
        Ok(())
    }

    fn merge_equal(&mut self) -> Fallible<()> {
        let Some(depth @ 1..) = self.rows.len().checked_ilog2() else {
            return Ok(());
        };
        let words: usize = self.rows.iter().map(|(row, _)| row.len()).sum();
        self.budget.charge(
            self.rows.len() as u64 * price::ELEMENT + words as u64,
            depth.into(),
        )?;
        // The sort is stable, so the chances of one row are summed in the order in which they came.
        self.rows.sort_by(|(a, _), (b, _)| a.as_slice().cmp(b));
        self.rows.dedup_by(|(row, chance), (earlier, sum)| {
            let is_same = row == earlier;
            if is_same {
                sum.add(chance);
            }
            is_same
        });
        self.memory = Reservation::empty(self.budget);
        self.memory.grow(
            self.rows
                .iter()
                .map(|(row, _)| bytes_of::<C>(row))
                .sum::<usize>(),
            1,
        )
    }
}

pub(in crate::exact) struct RecordMixture<'b, C> {
    rows: RowChances<'b, C>,
    /// How many rows the last merge left.
    merged: usize,
    pub tail: f64,
}

impl<'b, C: Chance> RecordMixture<'b, C> {
    pub fn with_tail(tail: f64, budget: &'b Budget) -> Self {
        Self {
            rows: RowChances::new(budget),
            merged: 0,
            tail,
        }
    }

    pub fn add_row(&mut self, row: Row, chance: C) -> Fallible<()> {
        self.rows.push(row, chance)?;
        if self.rows.len() >= 2 * self.merged + MIN_MERGED {
            self.rows.merge_equal()?;
            self.merged = self.rows.len();
        }
        Ok(())
    }

    /// Adds `record`, with each of its chances times `weight`.
    pub fn add(&mut self, record: &RecordDist<C>, weight: &C) -> Fallible<()> {
        self.tail += weight.weigh(record.tail);
        record
            .outcomes()
            .try_for_each(|(row, chance)| self.add_row(Row::from_slice(row), chance.times(weight)))
    }

    /// The distribution, or part of one if its chances add up to less than 1.
    pub fn finish(mut self) -> Fallible<RecordDist<'b, C>> {
        self.rows.budget.charge(1, price::ROW)?;
        self.rows.merge_equal()?;
        self.rows.rows.shrink_to_fit();
        Ok(RecordDist {
            rows: Rc::new(self.rows),
            tail: self.tail,
        })
    }
}
