//! The engine's stacks. A roll holds a record's fields on the first two, but here they depend on one
//! another, so a record has a stack of its own.

use std::rc::Rc;

use super::Evaluator;
use super::value::ValueDist;
use crate::Fallible;
use crate::exact::budget::{Budget, price};
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::pool::PoolDist;
use crate::exact::record::RecordDist;

const CHECKED: &str = "the builder checked the stacks";

#[derive(Default)]
pub(super) struct Stacks<'b, C> {
    numbers: Vec<Dist<'b, C>>,
    pools: Vec<Rc<PoolDist<'b, C>>>,
    records: Vec<RecordDist<'b, C>>,
}

/// How many values each stack holds.
#[derive(Clone, Copy)]
pub(super) struct Depths {
    numbers: usize,
    pools: usize,
    records: usize,
}

impl<'b, C: Chance> Stacks<'b, C> {
    pub fn depths(&self) -> Depths {
        Depths {
            numbers: self.numbers.len(),
            pools: self.pools.len(),
            records: self.records.len(),
        }
    }

    pub fn push(&mut self, value: ValueDist<'b, C>) {
        match value {
            ValueDist::Number(number) => self.numbers.push(number),
            ValueDist::Pool(pool) => self.pools.push(pool),
            ValueDist::Record(record) => self.records.push(record),
        }
    }

    /// Takes the one value that has been pushed since the stacks had these `depths`.
    pub fn pop_above(&mut self, depths: Depths) -> ValueDist<'b, C> {
        if self.numbers.len() > depths.numbers {
            ValueDist::Number(self.numbers.pop().expect(CHECKED))
        } else if self.pools.len() > depths.pools {
            ValueDist::Pool(self.pools.pop().expect(CHECKED))
        } else {
            ValueDist::Record(self.records.pop().expect(CHECKED))
        }
    }

    /// Takes all that has been pushed since then.
    pub fn take_above(&mut self, depths: Depths) -> Self {
        Self {
            numbers: self.numbers.split_off(depths.numbers),
            pools: self.pools.split_off(depths.pools),
            records: self.records.split_off(depths.records),
        }
    }

    pub fn push_copies(&mut self, values: &Self, budget: &Budget) -> Fallible<()> {
        budget.charge(
            values.numbers.len() + values.pools.len() + values.records.len(),
            price::OPERATION,
        )?;
        self.numbers.extend_from_slice(&values.numbers);
        self.pools.extend_from_slice(&values.pools);
        self.records.extend_from_slice(&values.records);
        Ok(())
    }
}

impl<'b, C: Chance> Evaluator<'b, C> {
    pub(super) fn pop_number(&mut self) -> Dist<'b, C> {
        self.stacks.numbers.pop().expect(CHECKED)
    }

    pub(super) fn pop_numbers(&mut self, count: usize) -> Vec<Dist<'b, C>> {
        self.stacks
            .numbers
            .split_off(self.stacks.numbers.len() - count)
    }

    pub(super) fn pop_pool(&mut self) -> Rc<PoolDist<'b, C>> {
        self.stacks.pools.pop().expect(CHECKED)
    }

    pub(super) fn pop_pools(&mut self, count: usize) -> Vec<Rc<PoolDist<'b, C>>> {
        self.stacks.pools.split_off(self.stacks.pools.len() - count)
    }

    pub(super) fn pop_record(&mut self) -> RecordDist<'b, C> {
        self.stacks.records.pop().expect(CHECKED)
    }
}
