//! What an instruction gives, and how to take a random number one value at a time.

use std::rc::Rc;

use crate::Fallible;
use crate::exact::budget::{Budget, price};
use crate::exact::chance::Chance;
use crate::exact::dist::{Dist, Mixture};
use crate::exact::halt::Halt;
use crate::exact::pool::PoolDist;
use crate::exact::record::{RecordDist, RecordMixture};

/// The distribution of an instruction's result. It is cheap to clone.
#[derive(Clone)]
pub(in crate::exact) enum ValueDist<'b, C> {
    Number(Dist<'b, C>),
    Pool(Rc<PoolDist<'b, C>>),
    Record(RecordDist<'b, C>),
}

impl<'b, C: Chance> ValueDist<'b, C> {
    pub fn into_number(self) -> Dist<'b, C> {
        let Self::Number(number) = self else {
            unreachable!("the compiler put a number here")
        };
        number
    }

    pub fn into_record(self) -> RecordDist<'b, C> {
        let Self::Record(record) = self else {
            unreachable!("the compiler put a record here")
        };
        record
    }

    /// About how many outcomes it has.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Number(number) => number.size(),
            Self::Pool(pool) => pool.case_count(),
            Self::Record(record) => record.size(),
        }
    }

    /// This number or record of numbers, plus `count` independent copies of a `term` of the same kind.
    pub(super) fn plus_copies(self, term: &Self, count: u64, budget: &'b Budget) -> Fallible<Self> {
        Ok(match term {
            Self::Number(term) => self
                .into_number()
                .plus(&term.sum_of(count, budget)?, budget)?
                .into(),
            Self::Record(term) => self
                .into_record()
                .plus(&term.sum_of(count, budget)?, budget)?
                .into(),
            Self::Pool(_) => unreachable!("pools are not summed"),
        })
    }

    /// The lowest and highest of 0 and of what this number, or any number of this record, can be.
    pub(super) fn ends(&self, budget: &Budget) -> Fallible<[i64; 2]> {
        let widen = |[low, high]: [i64; 2], value: i64| [low.min(value), high.max(value)];
        match self {
            Self::Number(number) => Ok(number.ends().fold([0, 0], widen)),
            Self::Record(record) => record.outcomes().try_fold([0, 0], |ends, (row, _)| {
                budget.charge(row.len() + 1, price::ELEMENT)?;
                Ok(row.iter().copied().fold(ends, widen))
            }),
            Self::Pool(_) => unreachable!("pools are not summed"),
        }
    }
}

/// Equal ones have the same chances, bit for bit. A pool is equal only to its own clones.
impl<C: Chance> PartialEq for ValueDist<'_, C> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.is_same(b) && a.tail() == b.tail(),
            (Self::Pool(a), Self::Pool(b)) => Rc::ptr_eq(a, b),
            (Self::Record(a), Self::Record(b)) => {
                a.outcomes().eq(b.outcomes()) && a.tail() == b.tail()
            }
            (Self::Number(_) | Self::Pool(_) | Self::Record(_), _) => false,
        }
    }
}

impl<'b, C: Chance> From<Dist<'b, C>> for ValueDist<'b, C> {
    fn from(number: Dist<'b, C>) -> Self {
        Self::Number(number)
    }
}

impl<'b, C: Chance> From<PoolDist<'b, C>> for ValueDist<'b, C> {
    fn from(pool: PoolDist<'b, C>) -> Self {
        Self::Pool(Rc::new(pool))
    }
}

impl<'b, C: Chance> From<RecordDist<'b, C>> for ValueDist<'b, C> {
    fn from(record: RecordDist<'b, C>) -> Self {
        Self::Record(record)
    }
}

/// A weighted sum of values, which are all of one kind. Which, is learnt as they are added.
pub(super) struct ValueMixture<'b, C> {
    numbers: Mixture<'b, C>,
    pools: Option<PoolDist<'b, C>>,
    records: Option<RecordMixture<'b, C>>,
    budget: &'b Budget,
}

impl<'b, C: Chance> ValueMixture<'b, C> {
    pub fn with_tail(tail: f64, budget: &'b Budget) -> Self {
        Self {
            numbers: Mixture::with_tail(tail, budget),
            pools: None,
            records: None,
            budget,
        }
    }

    pub fn add_tail(&mut self, chance: f64) {
        match (&mut self.pools, &mut self.records) {
            (Some(pools), _) => pools.tail += chance,
            (None, Some(records)) => records.tail += chance,
            (None, None) => self.numbers.tail += chance,
        }
    }

    pub fn add(&mut self, value: &ValueDist<'b, C>, weight: &C) -> Fallible<()> {
        let tail = self.numbers.tail;
        let budget = self.budget;
        match value {
            ValueDist::Number(number) => self.numbers.add(number, weight),
            ValueDist::Pool(pool) => self
                .pools
                .get_or_insert_with(|| PoolDist::with_tail(tail, budget))
                .add(pool, weight),
            ValueDist::Record(record) => self
                .records
                .get_or_insert_with(|| RecordMixture::with_tail(tail, budget))
                .add(record, weight),
        }
    }

    /// Something must have been added.
    pub fn finish(self) -> Fallible<ValueDist<'b, C>> {
        Ok(match (self.pools, self.records) {
            (Some(pools), _) => pools.into(),
            (None, Some(records)) => records.finish()?.into(),
            (None, None) => self.numbers.finish()?.into(),
        })
    }
}

/// The law of total probability: mixes what `given` makes of each value of `number`, by its chance.
pub(super) fn condition_on<'b, C: Chance>(
    number: &Dist<'b, C>,
    budget: &'b Budget,
    mut given: impl FnMut(i64) -> Result<ValueDist<'b, C>, Halt>,
) -> Result<ValueDist<'b, C>, Halt> {
    if let Some(value) = number.certain() {
        return given(value);
    }
    let mut mixture = ValueMixture::with_tail(number.tail(), budget);
    for (value, chance) in number.outcomes() {
        mixture.add(&given(value)?, &chance)?;
    }
    Ok(mixture.finish()?)
}
