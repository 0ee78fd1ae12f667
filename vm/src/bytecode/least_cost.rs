//! What a block is sure to spend, whatever its dice show.

use std::ops::Range;

use super::blocks::{Loop, RoundCost};
use crate::{Code, Op, with_stack};

impl RoundCost {
    const NOTHING: Self = Self { dice: 0, steps: 0 };

    fn plus(self, other: Self, times: u64) -> Self {
        Self {
            dice: self.dice.saturating_add(other.dice.saturating_mul(times)),
            steps: self.steps.saturating_add(other.steps.saturating_mul(times)),
        }
    }

    fn least(self, other: Self) -> Self {
        Self { dice: self.dice.min(other.dice), steps: self.steps.min(other.steps) }
    }
}

/// A second branch or the body of a name, whose instructions are being summed. Those can form long chains,
/// so they wait on a stack of our own.
struct OpenBlock {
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
        let mut count_on_top = 0;
        loop {
            if rest.is_empty() {
                let Some(OpenBlock { rest_outside, sum_outside, other_branch }) = open.pop() else { return sum };
                sum = sum_outside.plus(other_branch.map_or(sum, |other| sum.least(other)), 1);
                rest = rest_outside;
                count_on_top = 0;
                continue;
            }
            let at = rest.start;
            let op = self.ops[at];
            rest.start = self.after(at);
            let mut enter = |inner: Range<usize>, other_branch| {
                let rest_outside = std::mem::replace(&mut rest, inner);
                let sum_outside = std::mem::replace(&mut sum, RoundCost::NOTHING);
                open.push(OpenBlock { rest_outside, sum_outside, other_branch });
                RoundCost::NOTHING
            };
            let cost = match op {
                Op::RollTotal(term) | Op::RollPool(term) => {
                    dice(self.terms[term as usize].count.unwrap_or(0).max(0) as u64)
                }
                Op::List(len) => dice(len.into()),
                Op::If { .. } => {
                    let [first, second] = self.branches(at);
                    enter(second, Some(least(first)))
                }
                Op::Let { pool: _, slot: _, len: _ } => enter(self.body(at), None),
                Op::Unpack(index) => enter(self.unpackings[index as usize].body.clone(), None),
                Op::Repeat { pool: _, len: _ } => {
                    let round = RoundCost { dice: 1, steps: self.round_cost(at) }.plus(least(self.body(at)), 1);
                    RoundCost::NOTHING.plus(round, count_on_top)
                }
                Op::Loop(index) => {
                    let Loop { test, result, .. } = &self.loops[index as usize];
                    least(test.clone()).plus(least(result.clone()), 1)
                }
                Op::Constant(_)
                | Op::Large(_)
                | Op::Unary(_)
                | Op::Binary(_)
                | Op::BinaryWith(_, _)
                | Op::Lift(_)
                | Op::Modify(_)
                | Op::Join
                | Op::Total
                | Op::Length
                | Op::Count(_)
                | Op::Nth
                | Op::Commonest
                | Op::Range
                | Op::Regroup(_)
                | Op::Without
                | Op::Deal
                | Op::Expect { is_word: _ }
                | Op::Record(_)
                | Op::Load { pool: _, slot: _ }
                | Op::For(_)
                | Op::Else { len: _ }
                | Op::Next { pool: _, len: _ }
                | Op::Where(_)
                | Op::NextElement(_)
                | Op::While(_)
                | Op::NextRound(_) => RoundCost::NOTHING,
            };
            sum = sum.plus(cost, 1);
            count_on_top = if let Op::Constant(count) = op { count.max(0) as u64 } else { 0 };
        }
    }

    /// The least that a round of a loop spends, with the test that follows it.
    pub(crate) fn least_round_cost(&self, the_loop: &Loop) -> RoundCost {
        the_loop.cost.plus(self.least_cost(the_loop.next.clone()), 1).plus(self.least_cost(the_loop.test.clone()), 1)
    }
}
