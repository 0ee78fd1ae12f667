//! `if` in columns, with the whole chain of `else if` or of arms that it starts.
//!
//! Each arm that some lane takes is run once, under a mask, in the order of the text. Its results wait on the
//! stacks, and at the end each lane takes those of its own arm. A lane takes one arm, so however long the
//! chain is, no more results wait than there are lanes.

use std::ops::Range;

use super::block::BlockMachine;
use super::control::pairs;
use super::lanes::column::{Column, Lane};
use crate::bytecode::lookup::Lookup;
use crate::{Fallible, NumberOp, Op};

/// The memory of the chains that are running. It serves from block to block.
#[derive(Debug, Default)]
pub(super) struct BranchMemory<L> {
    /// The arms whose results are waiting, the latest last.
    waiting: Vec<WaitingArm<L>>,
    /// The lanes that a lookup has sent to blocks which have not run yet, the next last.
    sent: Vec<SentLane>,
}

#[derive(Debug)]
struct WaitingArm<L> {
    lanes: Column<L>,
    /// Where its results start on each stack.
    first_number: usize,
    first_pool: usize,
}

#[derive(Debug)]
struct SentLane {
    block: Range<usize>,
    lane: usize,
}

impl<L> BranchMemory<L> {
    /// Forgets what a block that failed has left.
    pub fn clear(&mut self) {
        self.waiting.clear();
        self.sent.clear();
    }
}

impl<L: Lane> BlockMachine<'_, '_, L> {
    /// Runs the chain that starts with the `If` at `at`.
    #[inline(always)]
    pub(super) fn branch(&mut self, mut at: usize, active: &Column<L>) -> Fallible<()> {
        let waiting_outside = self.branches.waiting.len();
        let mut undecided = *active;
        loop {
            let taking = self.pop_condition(&undecided);
            undecided.merge(&taking, |undecided, taking| undecided & !taking);
            let [arm, mut otherwise] = self.code.branches(at);
            if !undecided.any() {
                self.run(arm, &taking)?;
                break;
            }
            if taking.any() {
                self.wait_with(&taking);
                self.run(arm, &taking)?;
                self.make_room();
            }
            if let Some(lookup) = self.code.lookup(at) {
                let Some(last_block) = self.run_looked_up_arms(lookup, &mut undecided)? else {
                    break;
                };
                otherwise = last_block;
            }
            let Some(next_if) = self.code.closing_if(otherwise.clone()) else {
                self.run(otherwise, &undecided)?;
                break;
            };
            self.run(otherwise.start..next_if, &undecided)?;
            at = next_if;
        }
        while self.branches.waiting.len() > waiting_outside {
            self.merge_waiting_arm();
        }
        Ok(())
    }

    /// Notes that what is pushed next is the result of an arm in these `lanes`.
    #[inline(always)]
    fn wait_with(&mut self, lanes: &Column<L>) {
        let arm = WaitingArm {
            lanes: *lanes,
            first_number: self.number_top,
            first_pool: self.pool_top,
        };
        self.branches.waiting.push(arm);
    }

    /// Merges the results of the latest arm that waits with those on top of them, which are of the later arms.
    #[inline(always)]
    fn merge_waiting_arm(&mut self) {
        let WaitingArm {
            lanes,
            first_number,
            first_pool,
        } = self.branches.waiting.last().expect("an arm waits");
        let numbers = (self.number_top - first_number) / 2;
        let pools = (self.pool_top - first_pool) / 2;
        for (own, later) in pairs(&mut self.numbers[*first_number..], numbers) {
            own.merge_two(later, lanes, |own, later, lane| lane.choose(own, later));
        }
        for (own, later) in pairs(&mut self.pools[*first_pool..], pools) {
            own.keep_or(lanes, later);
        }
        if self.plan.tracks_dice {
            for (own, later) in pairs(&mut self.dice[*first_pool..], pools) {
                own.keep_or(lanes, later);
            }
        }
        self.number_top -= numbers;
        self.pool_top -= pools;
        self.branches.waiting.pop();
    }

    /// Runs the blocks that a `lookup` gives for these `lanes`, but for the last. It returns that one, and leaves
    /// just its lanes set. If every block is a constant, it pushes the result and returns nothing.
    #[inline(never)]
    fn run_looked_up_arms(
        &mut self,
        lookup: &Lookup,
        lanes: &mut Column<L>,
    ) -> Fallible<Option<Range<usize>>> {
        let sent_outside = self.branches.sent.len();
        self.send_lanes(lookup, lanes);
        if self.branches.sent.len() == sent_outside {
            return Ok(None);
        }
        loop {
            let block = self.take_next_block(lanes);
            if self.branches.sent.len() == sent_outside {
                return Ok(Some(block));
            }
            self.wait_with(lanes);
            self.run(block, lanes)?;
            self.make_room();
        }
    }

    /// Sends each of the `lanes` to its block. A constant draws no dice, so its turn does not matter: all the
    /// constants are pushed at once as one arm, which waits if there are other blocks to run.
    #[inline(never)]
    fn send_lanes(&mut self, lookup: &Lookup, lanes: &Column<L>) {
        let sent_outside = self.branches.sent.len();
        let mut constants = Column::zero();
        let mut with_constant = Column::zero();
        for lane in lanes.nonzero_lanes() {
            let block = lookup.block_for(self.numbers[usize::from(lookup.slot)].0[lane].into());
            if let [Op::Number(NumberOp::Constant(constant))] = self.code.ops[block.clone()] {
                constants.0[lane] = L::wrap(constant);
                with_constant.0[lane] = !L::ZERO;
            } else {
                self.branches.sent.push(SentLane { block, lane });
            }
        }
        self.branches.sent[sent_outside..]
            .sort_unstable_by_key(|sent| std::cmp::Reverse(sent.block.start));
        if with_constant.any() {
            if self.branches.sent.len() > sent_outside {
                self.wait_with(&with_constant);
            }
            *self.push_number() = constants;
            self.make_room();
        }
    }

    /// Takes the next block that lanes were sent to, and sets just those `lanes`.
    fn take_next_block(&mut self, lanes: &mut Column<L>) -> Range<usize> {
        let sent = &mut self.branches.sent;
        let block = sent.last().expect("a lane was sent").block.clone();
        *lanes = Column::zero();
        while let Some(SentLane { lane, block: _ }) = sent.pop_if(|next| next.block == block) {
            lanes.0[lane] = !L::ZERO;
        }
        block
    }
}
