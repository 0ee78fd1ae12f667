//! `repeat` and `for`, which mask the lanes that have no more rounds or elements.

use super::block::BlockMachine;
use super::lanes::column::{Column, Lane};
use crate::bytecode::blocks::ForEach;
use crate::{Fallible, Gather};

impl<L: Lane> BlockMachine<'_, '_, L> {
    /// Pops a condition, and gives those of the `lanes` in which it holds.
    #[inline(always)]
    pub(super) fn pop_condition(&mut self, lanes: &Column<L>) -> Column<L> {
        self.number_top -= 1;
        let mut holding = *lanes;
        holding.merge(&self.numbers[self.number_top], |lane, condition| {
            lane & L::mask(condition != L::ZERO)
        });
        holding
    }

    #[inline(always)]
    pub(super) fn repeat(
        &mut self,
        at: usize,
        into_pool: bool,
        active: &Column<L>,
    ) -> Fallible<()> {
        let (rounds, most) = self.pop_counts("rounds", active)?;
        let mut total = Column::zero();
        if into_pool {
            self.push_pool().has_holes = rounds.any_active(active, |rounds| rounds.into() != most);
        }
        for round in 0..most {
            let mut live = rounds;
            live.update(|rounds| L::mask(rounds > L::wrap(round)));
            self.run(self.code.body(at), &live)?;
            self.number_top -= 1;
            let result = &self.numbers[self.number_top];
            if into_pool {
                self.pools[self.pool_top - 1]
                    .grow()
                    .merge_two(result, &live, |_, result, live| {
                        live.choose(result, L::ABSENT)
                    });
            } else {
                total.merge_two(result, &live, |total, result, live| {
                    total.plus(result & live)
                });
            }
        }
        if !into_pool {
            *self.push_number() = total;
        }
        Ok(())
    }

    /// Goes through the top pool a row at a time, in whatever order the rows have: `lists` says why
    /// any will do. For a list, each value takes the place of its element.
    #[inline(always)]
    pub(super) fn for_each(&mut self, each: &ForEach, active: &Column<L>) -> Fallible<()> {
        let pool = self.pool_top - 1;
        let first_sum = self.number_top;
        self.make_list(pool, active);
        for _ in 0..each.gather.sums() {
            *self.push_number() = Column::zero();
        }
        for row in 0..self.pools[pool].all().len() {
            let live = self.give_value(each, pool, row, active)?;
            if each.gather == Gather::List {
                let values = &self.numbers[first_sum];
                self.pools[pool].all_mut()[row].merge_two(values, &live, |_, value, live| {
                    live.choose(value, L::ABSENT)
                });
                self.pools[pool].has_holes |= live.any_active(active, |live| live == L::ZERO);
            }
            for (sum, value) in pairs(&mut self.numbers[first_sum..], each.gather.sums()) {
                sum.merge_two(value, &live, |sum, value, live| sum.plus(value & live));
            }
            self.number_top = first_sum + each.gather.sums();
        }
        self.pool_top -= usize::from(each.gather != Gather::List);
        Ok(())
    }

    /// Pushes the value for one row of elements, and gives the lanes that have one. If none has, it pushes nothing.
    #[inline(always)]
    fn give_value(
        &mut self,
        each: &ForEach,
        pool: usize,
        row: usize,
        active: &Column<L>,
    ) -> Fallible<Column<L>> {
        let elements = &self.pools[pool].all()[row];
        let mut live = *active;
        live.merge(elements, |active, element| active & element.present());
        self.numbers[usize::from(each.slot)]
            .merge(elements, |_, element| element & element.present());
        if let Some(test) = &each.test
            && live.any()
        {
            self.run(test.clone(), &live)?;
            live = self.pop_condition(&live);
        }
        if live.any() {
            self.run(each.value.clone(), &live)?;
        }
        Ok(live)
    }
}

/// Each of the first `len` entries, with the one that stands `len` above it.
#[inline(always)]
pub(super) fn pairs<T>(stack: &mut [T], len: usize) -> impl Iterator<Item = (&mut T, &mut T)> {
    let (lower, upper) = stack.split_at_mut(len);
    lower.iter_mut().zip(upper)
}
