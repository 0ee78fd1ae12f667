//! Merges a step with those just before it. Choosing the next step takes longer than most steps do, so fewer are quicker.

use super::{Lowering, Operand};
use crate::scalar::registers::{Register, Step};

impl Lowering<'_> {
    /// The steps since the last point where paths join. Only these may be merged with the next.
    pub(super) fn straight_steps(&mut self) -> &mut [Step] {
        &mut self.lowered.steps[self.last_join..]
    }

    /// Takes back the last step, and gives its instruction.
    pub(super) fn take_back(&mut self) -> u32 {
        self.lowered.steps.pop();
        self.lowered.origins.pop().expect("there is a step")
    }

    /// The last step, if it is a comparison that made the top of the stack, and no other path joins here.
    pub(super) fn last_comparison(&self) -> Option<Step> {
        let &step @ (Step::Compare { to, .. } | Step::IsWithin { to, .. }) =
            self.lowered.steps.last()?
        else {
            return None;
        };
        let is_top = to == self.place(self.stack.len() - 1)
            && self.stack.last() == Some(&Operand::Register(to));
        (is_top && self.last_join < self.lowered.steps.len()).then_some(step)
    }

    /// Adds a `step` of arithmetic, or else one step that does the work of it and of those that made its operands.
    pub(super) fn emit_merged(&mut self, step: Step) {
        match (&*self.straight_steps(), step) {
            // An arm of a `match` tests both ends of its range, and takes the lesser answer.
            (
                &[
                    ..,
                    Step::IsWithin {
                        to: first,
                        value,
                        run,
                    },
                    Step::IsWithin {
                        to: second,
                        value: second_value,
                        run: second_run,
                    },
                ],
                Step::Min { to, left, right },
            ) if [first, left] == [to; 2]
                && [second, right] == [to + 1; 2]
                && value == second_value
                && value < to
                && let Some(run) = run.overlap(second_run) =>
            {
                self.take_back();
                self.take_back();
                self.emit(Step::IsWithin { to, value, run });
            }
            // A die plus a constant is a die with other faces, unless the sum can overflow.
            (
                &[
                    ..,
                    Step::Die {
                        to: die,
                        packing,
                        low,
                    },
                ],
                Step::AddConstant { to, left, right },
            ) if [die, left] == [to; 2]
                && let Some(low) = low.checked_add(right)
                && low.checked_add_unsigned(packing.sides() - 1).is_some() =>
            {
                let origin = self.take_back();
                self.emit_for(origin as usize, Step::Die { to, packing, low });
            }
            _ => self.emit(step),
        }
    }

    /// If the last step writes the register `from`, has it write `to` in its place, and says so.
    pub(super) fn redirect(&mut self, from: Register, to: Register) -> bool {
        let result = self.straight_steps().last_mut().and_then(Step::result);
        result
            .filter(|result| **result == from)
            .map(|result| *result = to)
            .is_some()
    }
}
