//! The options of a choice.

use std::collections::BTreeSet;

use super::pools::{PoolId, PoolTable};
use super::routine::OptionOrder;
use crate::exact::budget::price;
use crate::exact::chance::Chance;
use crate::exact::engine::Evaluator;
use crate::exact::pool::ValueCount;
use crate::{Fallible, check_choice};

impl<C: Chance> Evaluator<'_, C> {
    /// Hands `take` each different option of a choice that has these `operands`, in this `order`.
    pub(super) fn for_each_option(
        &mut self,
        order: OptionOrder,
        operands: &[i64],
        take: &mut dyn FnMut(i64),
    ) -> Fallible<()> {
        if let [count, pool] = *operands {
            check_choice(count, self.pool_table.len(pool))?;
            return self.for_each_selection(count as u64, pool, take);
        }
        let ascending = |table: &PoolTable| -> Vec<i64> {
            table
                .counts(operands[0])
                .iter()
                .map(|it| it.value)
                .collect()
        };
        let options = match order {
            OptionOrder::Ascending => ascending(&self.pool_table),
            OptionOrder::Descending => ascending(&self.pool_table).into_iter().rev().collect(),
            OptionOrder::InSequence => self.sequences.elements(operands[0]).collect(),
        };
        self.budget.charge(options.len(), price::ROW)?;
        check_choice(1, options.len() as u64)?;
        let mut seen = BTreeSet::new();
        options
            .into_iter()
            .filter(|&option| seen.insert(option))
            .for_each(take);
        Ok(())
    }

    /// Hands `take` each different pool of so many elements of a `pool`, the highest first.
    fn for_each_selection(
        &mut self,
        count: u64,
        pool: PoolId,
        take: &mut dyn FnMut(i64),
    ) -> Fallible<()> {
        let available = self.pool_table.counts(pool).to_vec();
        let mut taken: Vec<_> = available
            .iter()
            .map(|&it| ValueCount { count: 0, ..it })
            .collect();
        // Each selection is made by sharing out what is `owed` among the values under some place, the highest first.
        let mut place = available.len();
        let mut owed = count;
        loop {
            self.budget.charge(available.len(), 2 * price::ELEMENT)?;
            for lower in (0..place).rev() {
                taken[lower].count = owed.min(available[lower].count);
                owed -= taken[lower].count;
            }
            take(self.pool_table.list(taken.iter().copied())?);
            // The next has one fewer of the lowest value that can pass an element down.
            let mut room = 0;
            place = 0;
            while place < taken.len() && (taken[place].count == 0 || room == owed) {
                owed += taken[place].count;
                room += available[place].count;
                place += 1;
            }
            let Some(giver) = taken.get_mut(place) else {
                return Ok(());
            };
            giver.count -= 1;
            owed += 1;
        }
    }
}
