//! The functions that make a list: ranges, `distinct`, `sets`, `runs`, `without` and `deal`.
//!
//! The elements of each result depend on one another, so only bounds are given.

use super::interpreter::Interpreter;
use super::interval::{Interval, UNBOUNDED};
use super::pool::AbstractPool;
use crate::limits::STEPS_TO_RANK;
use crate::{Binary, Regroup};

impl Interpreter<'_, '_> {
    /// Pops a pool that is read at `steps` for each element, and gives the list of its kept values.
    /// Columns close its gaps too, so it has no more rows than values.
    pub(super) fn read_list(&mut self, steps: u64) -> AbstractPool {
        let pool = self.read_pool(steps);
        if pool.is_weighted {
            // What is known is what its dice count as, but a list has their faces.
            self.found.needs_whole_dice = true;
            return AbstractPool::within(pool.len(), Interval::outer(-UNBOUNDED, UNBOUNDED));
        }
        AbstractPool {
            known_total: Some(pool.total()),
            ..AbstractPool::within(pool.len(), pool.element())
        }
    }

    pub(super) fn range(&mut self) -> AbstractPool {
        let to = self.pop_number().interval;
        let from = self.pop_number().interval;
        let len = to
            .binary(Binary::Subtract, from)
            .binary(Binary::Add, Interval::exactly(1));
        let len = len.binary(Binary::Max, Interval::exactly(0));
        self.found.cost.dice += len.high.value as f64;
        let mut list = AbstractPool::within(
            len,
            Interval::outer(from.low.value, to.high.value.max(from.low.value)),
        );
        if let (Some(first), Some(last), Some(len)) =
            (from.constant(), to.constant(), len.constant())
        {
            let total = (i128::from(first) + i128::from(last)) * i128::from(len) / 2;
            list.known_total = Some(Interval::outer(total, total).shared().into());
        }
        list
    }

    /// Each unwanted element takes out at most one. Columns leave a gap in its place.
    pub(super) fn without(&mut self) -> AbstractPool {
        let unwanted = self.read_list(STEPS_TO_RANK).len();
        let list = self.read_list(STEPS_TO_RANK);
        let fewest = (list.len().low.value - unwanted.high.value).max(0);
        AbstractPool::within(
            Interval::outer(fewest, list.len().high.value),
            list.element(),
        )
    }

    pub(super) fn choose_one(&mut self) -> Interval {
        let options = self.read_list(STEPS_TO_RANK);
        self.found.may_fail |= options.len().low.value < 1;
        options.element().loose()
    }

    /// It also covers the elements that a player picks.
    pub(super) fn deal(&mut self) -> AbstractPool {
        let deck = self.read_list(STEPS_TO_RANK);
        let cards = self.count(None).interval;
        let size = deck.len();
        self.found.may_fail |= cards.high.value > size.low.value;
        // A roll that asks for more than there are fails, and is left out.
        let cards = cards.binary(
            Binary::Min,
            Interval::outer(size.high.value, size.high.value),
        );
        self.found
            .cost
            .draw(cards.high.value as f64, size.high.value as f64);
        AbstractPool::within(cards, deck.element())
    }
}

impl AbstractPool {
    /// Each result has at most one element for each value, and at least one unless the list is empty.
    pub fn regrouped(&self, regroup: Regroup) -> Self {
        let len = self.len();
        let element = self.element();
        let span = element.high.value - element.low.value + 1;
        let most_values = if element.magnitude() < UNBOUNDED {
            len.high.value.min(span)
        } else {
            len.high.value
        };
        let count = Interval::outer(len.low.value.min(1), most_values);
        match regroup {
            Regroup::Distinct => Self::within(count, element),
            Regroup::Sets => Self::parts_of(len, count),
            Regroup::Runs => Self::parts_of(count, count),
        }
    }

    /// So many numbers, each at least 1, that add up to `whole`.
    fn parts_of(whole: Interval, count: Interval) -> Self {
        let part = Interval::outer(1, whole.high.value.max(1));
        Self {
            known_total: Some(whole.loose().into()),
            ..Self::within(count, part)
        }
    }
}
