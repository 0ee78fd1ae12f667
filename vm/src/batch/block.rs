//! Runs one instruction of the bytecode for a block of rolls, on stacks that hold just its operands.
//!
//! A tape calls this for the terms that have steps, for pools that are held in rows, and for division.

use super::draw::sampler::ColumnSampler;
use super::kernels::BatchKernels;
use super::lanes::arithmetic::{LaneCompare, binary};
use super::lanes::column::{Column, Lane};
use super::lanes::rows::Rows;
use super::modify::{PoolDie, PoolStep};
use super::plan::ColumnPlan;
use crate::scalar::pools::reads_a_pool;
use crate::simd::vectorized;
use crate::{Code, Fallible, NumberOp, Op, PoolOp};

/// An instruction takes at most two pools, and a term works in the one above the top.
const POOLS: usize = 3;

/// The memory of the stacks whose lanes are `L`.
#[derive(Debug, Default)]
pub(super) struct ColumnStacks<L> {
    numbers: Vec<Column<L>>,
    pools: [Rows<L>; POOLS],
    /// Indexed like `pools`. They are kept up only if the plan tracks dice.
    dice: Vec<PoolDie<L>>,
    /// Scratch for the terms that are rolled in narrower lanes.
    narrow: Rows<i16>,
    pub kernels_run: BatchKernels,
}

impl<L: Lane> ColumnStacks<L> {
    pub fn machine<'a, 'sampler>(
        &'a mut self,
        code: &'a Code,
        plan: &'a ColumnPlan,
        sampler: ColumnSampler<'sampler>,
    ) -> BlockMachine<'a, 'sampler, L> {
        let Self {
            numbers,
            pools,
            dice,
            narrow,
            kernels_run,
        } = self;
        dice.resize_with(POOLS, PoolDie::none);
        BlockMachine {
            code,
            plan,
            sampler,
            numbers,
            pools,
            dice,
            narrow,
            kernels_run,
            number_top: 0,
            pool_top: 0,
        }
    }
}

pub(super) struct BlockMachine<'a, 'sampler, L> {
    pub code: &'a Code,
    pub plan: &'a ColumnPlan,
    pub sampler: ColumnSampler<'sampler>,
    pub numbers: &'a mut Vec<Column<L>>,
    pub pools: &'a mut [Rows<L>],
    pub dice: &'a mut [PoolDie<L>],
    pub narrow: &'a mut Rows<i16>,
    pub kernels_run: &'a mut BatchKernels,
    /// The first free entries.
    pub number_top: usize,
    pub pool_top: usize,
}

/// The top two entries of a stack, the lower one first.
pub(super) fn top_two<T>(stack: &mut [T], top: usize) -> (&mut T, &mut T) {
    let (below, above) = stack.split_at_mut(top - 1);
    (&mut below[top - 2], &mut above[0])
}

impl<L: Lane> BlockMachine<'_, '_, L> {
    /// Empties the stacks, and makes room for so many numbers and for a result.
    #[inline(always)]
    pub fn clear(&mut self, numbers: usize) {
        self.number_top = 0;
        self.pool_top = 0;
        if self.numbers.len() <= numbers {
            self.numbers.resize(numbers + 1, Column::zero());
        }
    }

    /// Lanes that are not `active` compute junk, and raise no error.
    #[inline(never)]
    pub fn execute(&mut self, op: Op, active: &Column<L>) -> Fallible<()> {
        let simd = self.sampler.simd;
        if !vectorized!(simd, active.any()) {
            self.skip(op);
            return Ok(());
        }
        match op {
            Op::RollTotal(term) => self.roll_total(term as usize, active)?,
            Op::RollPool(term) => self.roll_pool(term as usize, active)?,
            Op::Pool(op) => self.execute_on_pools(op, active)?,
            Op::Record(_) => self.make_list(0, active),
            Op::Number(NumberOp::Binary(operator)) => {
                let (left, right) = top_two(self.numbers, self.number_top);
                binary(operator, left, right, active, simd)?;
            }
            Op::Number(_) | Op::Load { .. } | Op::Block(_) | Op::End(_) => {
                unreachable!("a tape needs no call for these")
            }
        }
        Ok(())
    }

    /// With no lane active, any number will do as a result. A pool must be empty, so that it stays within its bounds.
    fn skip(&mut self, op: Op) {
        self.clear(0);
        let gives_number = matches!(op, Op::Number(_) | Op::RollTotal(_))
            || matches!(op, Op::Pool(op) if reads_a_pool(op));
        if !gives_number {
            self.push_pool();
        }
    }

    fn execute_on_pools(&mut self, op: PoolOp, active: &Column<L>) -> Fallible<()> {
        let code = self.code;
        let simd = self.sampler.simd;
        match op {
            PoolOp::Modify(modifier) => {
                let modifier = code.modifiers[modifier as usize];
                self.number_top -= modifier.rolled();
                let rolled = &self.numbers[self.number_top..][..modifier.rolled()];
                let rows = &mut self.pools[self.pool_top - 1];
                let die = &mut self.dice[self.pool_top - 1];
                *self.kernels_run |= PoolStep {
                    rows,
                    die,
                    modifier,
                    rolled,
                    active,
                    sampler: &mut self.sampler,
                }
                .apply()?;
            }
            PoolOp::List(len) => vectorized!(simd, {
                self.push_pool();
                self.number_top -= len as usize;
                self.pools[self.pool_top - 1]
                    .extend(&self.numbers[self.number_top..][..len as usize], false);
            }),
            PoolOp::Join => vectorized!(simd, {
                if self.plan.tracks_dice {
                    let (left, right) = top_two(self.dice, self.pool_top);
                    left.join(right);
                }
                let (left, right) = top_two(self.pools, self.pool_top);
                left.extend(right.all(), right.has_holes);
                self.pool_top -= 1;
            }),
            PoolOp::Total => vectorized!(simd, {
                let (pool, total) = self.pop_pool_for_result();
                *total = Column::zero();
                pool.add_worth(None, total);
            }),
            PoolOp::Length => vectorized!(simd, {
                let (pool, length) = self.pop_pool_for_result();
                *length = pool.lengths();
            }),
            PoolOp::Count(compare) => vectorized!(simd, {
                let compare = LaneCompare::new(compare);
                let (pool, number) = self.pop_pool_onto_number();
                *number = pool.count(
                    number,
                    #[inline(always)]
                    |value, number| compare.holds(value, number) & value.present() != L::ZERO,
                );
            }),
            PoolOp::Nth => {
                let (pool, rank) = self.pop_pool_onto_number();
                pool.nth(rank, simd);
            }
            PoolOp::Commonest => {
                let (pool, result) = self.pop_pool_for_result();
                pool.commonest(result, simd);
            }
            PoolOp::Range => self.range(active),
            PoolOp::Regroup(regroup) => {
                self.forget_die(self.pool_top - 1);
                self.pools[self.pool_top - 1].regroup(regroup, active, simd);
            }
            PoolOp::Without => self.without(active),
            PoolOp::Deal => self.deal(active)?,
            PoolOp::Choose { .. } => unreachable!("the tape looks its pick up"),
        }
        Ok(())
    }

    /// Pops a mask and two pools, and pushes the first pool in the lanes of the mask and the second elsewhere.
    #[inline(always)]
    pub fn select_pool(&mut self) {
        let mask = self.pop_number();
        let (then, otherwise) = top_two(self.pools, self.pool_top);
        then.keep_or(&mask, otherwise);
        if self.plan.tracks_dice {
            let (then, otherwise) = top_two(self.dice, self.pool_top);
            then.keep_or(&mask, otherwise);
        }
        self.pool_top -= 1;
    }

    #[inline(always)]
    pub fn push_number(&mut self) -> &mut Column<L> {
        self.number_top += 1;
        &mut self.numbers[self.number_top - 1]
    }

    #[inline(always)]
    pub fn pop_number(&mut self) -> Column<L> {
        self.number_top -= 1;
        self.numbers[self.number_top]
    }

    #[inline(always)]
    pub fn push_pool(&mut self) -> &mut Rows<L> {
        self.pool_top += 1;
        self.pools[self.pool_top - 1].clear();
        self.forget_die(self.pool_top - 1);
        &mut self.pools[self.pool_top - 1]
    }

    /// Pops a pool, and lends it with the top number.
    #[inline(always)]
    pub fn pop_pool_onto_number(&mut self) -> (&mut Rows<L>, &mut Column<L>) {
        self.pool_top -= 1;
        (
            &mut self.pools[self.pool_top],
            &mut self.numbers[self.number_top - 1],
        )
    }

    /// Pops a pool, and lends it with a number that is pushed for its result.
    #[inline(always)]
    pub fn pop_pool_for_result(&mut self) -> (&mut Rows<L>, &mut Column<L>) {
        self.number_top += 1;
        self.pop_pool_onto_number()
    }

    /// Notes that the elements of a pool are not dice.
    #[inline(always)]
    pub fn forget_die(&mut self, pool: usize) {
        if self.plan.tracks_dice {
            self.dice[pool] = PoolDie::none();
        }
    }
}
