//! What a block is sure to spend, whatever its dice show.

use std::ops::Range;

use super::blocks::{Loop, RoundCost};
use crate::{BlockOp, Code, Op, PoolOp, with_stack};

impl RoundCost {
    const NOTHING: Self = Self { dice: 0, steps: 0 };

    fn plus(self, other: Self, times: u64) -> Self {
        Self {
            dice: self.dice.saturating_add(other.dice.saturating_mul(times)),
            steps: self.steps.saturating_add(other.steps.saturating_mul(times)),
        }
    }

    fn least(self, other: Self) -> Self {
        Self {
            dice: self.dice.min(other.dice),
            steps: self.steps.min(other.steps),
        }
    }
}

/// A second branch or the body of a name, whose instructions are being summed. Those can form long chains,
/// so they wait on a stack of our own.
struct PendingBlock {
    rest_outside: Range<usize>,
    sum_outside: RoundCost,
    /// The cost of the first branch, if this is the second.
    other_branch: Option<RoundCost>,
}

impl Code {
    /// The least that a run of `block` spends. A loop in it counts as ending before its first round.
    pub(crate) fn least_cost(&self, block: Range<usize>) -> RoundCost {
        let least = |block: Range<usize>| with_stack(|| self.least_cost(block));
        let dice = |dice: u64| RoundCost { dice, steps: 0 };
        let mut open = Vec::new();
        let mut rest = block;
        let mut sum = RoundCost::NOTHING;
        loop {
            if rest.is_empty() {
                let Some(PendingBlock {
                    rest_outside,
                    sum_outside,
                    other_branch,
                }) = open.pop()
                else {
                    return sum;
                };
                sum = sum_outside.plus(other_branch.map_or(sum, |other| sum.least(other)), 1);
                rest = rest_outside;
                continue;
            }
            let at = rest.start;
            let op = self.ops[at];
            rest.start = self.after(at);
            let mut enter = |inner: Range<usize>, other_branch| {
                let rest_outside = std::mem::replace(&mut rest, inner);
                let sum_outside = std::mem::replace(&mut sum, RoundCost::NOTHING);
                open.push(PendingBlock {
                    rest_outside,
                    sum_outside,
                    other_branch,
                });
                RoundCost::NOTHING
            };
            let cost = match op {
                Op::RollTotal(term) | Op::RollPool(term) => {
                    dice(self.terms[term as usize].count.unwrap_or(0).max(0) as u64)
                }
                Op::Pool(PoolOp::List(len)) => dice(len.into()),
                Op::Block(BlockOp::If { .. }) => {
                    let [first, second] = self.branches(at);
                    enter(second, Some(least(first)))
                }
                Op::Block(BlockOp::Let { .. } | BlockOp::Unpack(_)) => enter(self.body(at), None),
                Op::Block(BlockOp::Repeat { pool: _, steps }) => {
                    let round = RoundCost { dice: 1, steps }.plus(least(self.body(at)), 1);
                    let rounds = self.constant_at(self.operand(at)).unwrap_or(0).max(0);
                    RoundCost::NOTHING.plus(round, rounds as u64)
                }
                Op::Block(BlockOp::Loop(index)) => {
                    let Loop { test, result, .. } = &self.loops[index as usize];
                    least(test.clone()).plus(least(result.clone()), 1)
                }
                // The pool of a `for` may be empty.
                Op::Block(BlockOp::For(_)) => RoundCost::NOTHING,
                Op::Number(_) | Op::Pool(_) | Op::Record(_) | Op::Load { .. } | Op::End(_) => {
                    RoundCost::NOTHING
                }
            };
            sum = sum.plus(cost, 1);
        }
    }

    /// The least that a round of a loop spends, with the test that follows it.
    pub(crate) fn least_round_cost(&self, the_loop: &Loop) -> RoundCost {
        the_loop
            .cost
            .plus(self.least_cost(the_loop.next.clone()), 1)
            .plus(self.least_cost(the_loop.test.clone()), 1)
    }
}
