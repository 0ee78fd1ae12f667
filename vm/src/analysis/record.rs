//! Records, which are just their numbers and pools side by side on the stacks.
//!
//! Each field is bounded on its own. What ties one field to another is lost, which only widens the bounds.

use std::ops::Range;

use super::control::{Closing, LastBlock};
use super::interpreter::Interpreter;
use super::number::AbstractNumber;
use super::pool::AbstractPool;
use crate::limits::STEPS_TO_SCAN;
use crate::{Fields, Slots};

/// What a block leaves on the stacks. A plain number or pool is a record of one field.
#[derive(Clone, Debug)]
pub(super) struct AbstractRecord {
    pub numbers: Vec<AbstractNumber>,
    pub pools: Vec<AbstractPool>,
}

impl AbstractRecord {
    /// The result of a block that gives a number.
    pub fn number(&self) -> AbstractNumber {
        self.numbers[0]
    }

    /// The same bounds, of which no end is known to be reached.
    pub fn loose(mut self) -> Self {
        self.numbers
            .iter_mut()
            .for_each(|number| *number = number.loose());
        self
    }

    /// A record that is one or the other.
    pub fn either(&self, other: &Self) -> Self {
        let numbers = self
            .numbers
            .iter()
            .zip(&other.numbers)
            .map(|(a, &b)| a.either(b));
        let pools = self
            .pools
            .iter()
            .zip(&other.pools)
            .map(|(a, b)| a.either(b));
        Self {
            numbers: numbers.collect(),
            pools: pools.collect(),
        }
    }
}

impl Interpreter<'_, '_> {
    /// Pops so many numbers and pools.
    pub(super) fn pop_record(&mut self, numbers: usize, pools: usize) -> AbstractRecord {
        AbstractRecord {
            numbers: self.numbers.split_off(self.numbers.len() - numbers),
            pools: self.pools.split_off(self.pools.len() - pools),
        }
    }

    pub(super) fn push_record(&mut self, record: AbstractRecord) {
        record
            .numbers
            .into_iter()
            .for_each(|number| self.push_arithmetic(number));
        record
            .pools
            .into_iter()
            .for_each(|pool| self.push(pool.into()));
    }

    /// Makes each pool a plain list. The numbers stay as they are.
    pub(super) fn make_record(&mut self, fields: Fields) {
        let lists: Vec<_> = (0..fields.pools)
            .map(|_| self.read_list(STEPS_TO_SCAN))
            .collect();
        lists
            .into_iter()
            .rev()
            .for_each(|list| self.push(list.into()));
    }

    pub(super) fn unpack(&mut self, slots: &Slots, body: Range<usize>) -> LastBlock {
        let record = self.pop_record(slots.numbers.len(), slots.pools.len());
        self.bind(&record);
        LastBlock {
            block: body,
            closing: Closing::Unpack(slots.clone()),
        }
    }

    /// Names each field, in the next free slots.
    pub(super) fn bind(&mut self, record: &AbstractRecord) {
        self.named_numbers
            .extend(record.numbers.iter().map(|number| number.shared()));
        self.named_pools
            .extend(record.pools.iter().cloned().map(AbstractPool::shared));
    }

    /// Frees these slots, and any after them.
    pub(super) fn unbind(&mut self, slots: &Slots) {
        self.named_numbers.truncate(slots.numbers.start.into());
        self.named_pools.truncate(slots.pools.start.into());
    }
}
