//! Works out a root (`method.rs`) by its own method, and falls back on the next where that declines.

use std::ops::Range;

use super::Evaluator;
use super::value::ValueDist;
use super::walking::WalkFailure;
use crate::exact::brute_force;
use crate::exact::chance::Chance;
use crate::exact::halt::Halt;
use crate::exact::walk::Stop;

impl<'b, C: Chance> Evaluator<'b, C> {
    /// The outermost root that starts at `start` and ends by `end`, if it is still to be worked out.
    #[inline]
    pub(super) fn root_from(&self, start: usize, end: usize) -> Option<usize> {
        self.methods.roots_from(start).find(|&root| {
            let ops = self.code.extent(root);
            let mut operands = self.code.operands(root).peekable();
            let has_known_operands = operands.peek().is_some()
                && operands.all(|operand| self.stand_ins.makes_certain(&self.code.extent(operand)));
            ops.end <= end
                && !self.open_roots.contains(&root)
                && !self.stand_ins.covers(&ops)
                && !has_known_operands
        })
    }

    pub(super) fn evaluate_root(&mut self, root: usize) -> Result<ValueDist<'b, C>, Halt> {
        self.open_roots.insert(root);
        let result = self.try_each_method(root);
        self.open_roots.remove(&root);
        result
    }

    fn try_each_method(&mut self, root: usize) -> Result<ValueDist<'b, C>, Halt> {
        let ops = self.code.extent(root);
        let depths = self.stacks.depths();
        let names = self.bindings.counts();
        let walked = if self.methods.needs(root).walk {
            Some(self.walk_each_case(root, &[]))
        } else {
            None
        };
        let result = match walked {
            Some(Ok(value)) => Ok(value),
            Some(Err(WalkFailure::OfRoll(halt))) => Err(halt),
            Some(Err(WalkFailure::OfWalk(Stop::Refused(problem)))) => Err(problem.into()),
            Some(Err(WalkFailure::OfWalk(Stop::Declined))) | None => {
                self.stacks.take_above(depths);
                self.bindings.truncate(names);
                self.evaluate(ops.clone())
            }
        };
        if !matches!(result, Err(Halt::NeedsOrder)) || !self.can_be_rolled_alone(ops) {
            return result;
        }
        self.stacks.take_above(depths);
        self.bindings.truncate(names);
        Ok(brute_force::odds_of(
            self.code,
            root,
            self.bindings.numbers(),
            self.budget,
        )?)
    }

    /// Whether the scalar VM has all that these instructions read. A named pool has lost its order.
    fn can_be_rolled_alone(&self, ops: Range<usize>) -> bool {
        !self.stand_ins.any_within(ops.clone()) && self.code.free_slots(ops).pools.is_empty()
    }
}
