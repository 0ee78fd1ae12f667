//! `for`, which carries nothing from one element to the next. So one run of its body, on an interval
//! that covers every element, covers them all, and `for` in `for` takes no longer to analyse.

use super::control::{BlockResult, Path};
use super::cost::Cost;
use super::interpreter::Interpreter;
use super::interval::Interval;
use super::number::AbstractNumber;
use super::pool::AbstractPool;
use crate::Gather;
use crate::bytecode::blocks::ForEach;
use crate::limits::STEPS_TO_SCAN;

/// What any one element may do.
#[derive(Default)]
struct ElementEffect {
    /// `None` if no element passes the test.
    gives: Option<Path>,
    may_be_left_out: bool,
    cost: Cost,
}

impl Interpreter<'_, '_> {
    #[inline(never)]
    pub(super) fn for_each(&mut self, each: &ForEach) {
        let elements = self.read_list(STEPS_TO_SCAN);
        let mut round = ElementEffect::default();
        self.by_cases(elements.element(), |this, _| {
            this.run_element(each, &mut round)
        });
        let len = elements.len();
        self.charge(
            round.cost.plus(each.cost.into(), 1.0),
            len.high.value as f64,
        );

        let fewest = if round.may_be_left_out {
            0
        } else {
            len.low.value
        };
        let most = if round.gives.is_some() {
            len.high.value
        } else {
            0
        };
        let count = AbstractNumber::from(Interval::outer(fewest, most).shared());
        // What is claimed of a value holds whatever the names are, so such values are as a `repeat`'s.
        let results = |field: usize| {
            let value = round.gives.as_ref().map(|path| path.value.numbers[field]);
            let value = value.unwrap_or(Interval::exactly(0).into());
            AbstractPool::results(
                count,
                if round.may_be_left_out {
                    value.interval.loose().into()
                } else {
                    value
                },
            )
        };
        match each.gather {
            Gather::List => self.push(
                AbstractPool {
                    rows: elements.rows,
                    ..results(0)
                }
                .into(),
            ),
            // A sum on its way is no further from 0 than the whole may be.
            Gather::Total | Gather::Totals(_) => {
                (0..each.gather.sums()).for_each(|field| self.push(results(field).total().into()))
            }
        }
    }

    /// Widens `round` to cover the elements that the innermost name stands for.
    fn run_element(&mut self, each: &ForEach, round: &mut ElementEffect) {
        let (passes, mut spent) = match &each.test {
            Some(test) => {
                let BlockResult { value, cost } = self.block(test.clone());
                (value.number().interval, cost)
            }
            None => (Interval::exactly(1), Cost::default()),
        };
        round.may_be_left_out |= passes.may_be_zero();
        if passes.constant() != Some(0) {
            let BlockResult { value, cost } = self.block(each.value.clone());
            spent = spent.plus(cost, 1.0);
            round.gives = Some(
                Path {
                    value,
                    is_taken: false,
                }
                .or(round.gives.take()),
            );
        }
        round.cost = round.cost.max(spent);
    }
}
