//! The loop over instructions. Each is matched once, and then runs over all the lanes.

use std::ops::Range;

use super::block::{BlockMachine, top_two};
use super::lanes::arithmetic::{LaneCompare, binary, binary_with, unary};
use super::lanes::column::{Column, Lane};
use super::modify::PoolStep;
use crate::simd::vectorized;
use crate::{BlockOp, Fallible, NumberOp, Op, PoolOp, with_stack};

impl<L: Lane> BlockMachine<'_, '_, L> {
    /// Lanes that are not `active` compute junk, and raise no error. Some lane must be active, since
    /// range analysis says nothing of a block that no roll enters.
    pub(super) fn run(&mut self, block: Range<usize>, active: &Column<L>) -> Fallible<()> {
        let code = self.code;
        let simd = self.sampler.simd;
        let mut at = block.start;
        while at < block.end {
            let mut next = at + 1;
            // The commonest instructions are apart from the full match, whose frame is large.
            let op = code.ops[at];
            let done = if let Op::RollTotal(term) = op {
                self.roll_total(term as usize, active)
            } else if let Op::Number(NumberOp::BinaryWith(operator, right)) = op {
                binary_with(
                    operator,
                    &mut self.numbers[self.number_top - 1],
                    L::wrap(right),
                    active,
                    simd,
                )
            } else if let Op::Block(BlockOp::If { .. }) = op {
                next = code.after(at);
                self.run_chain(at, active)
            } else {
                next = code.next_or_body(at);
                self.execute(at, active)
            };
            done.map_err(|problem| problem.at(code.sites[at].span))?;
            at = next;
        }
        Ok(())
    }

    #[inline(never)]
    fn run_chain(&mut self, at: usize, active: &Column<L>) -> Fallible<()> {
        with_stack(|| vectorized!(self.sampler.simd, self.branch(at, active)))
    }

    /// A name is only bound here. Its body follows it, and the caller goes on with that.
    #[inline(never)]
    fn execute(&mut self, at: usize, active: &Column<L>) -> Fallible<()> {
        let code = self.code;
        let simd = self.sampler.simd;
        match code.ops[at] {
            Op::Number(NumberOp::Constant(value)) => self.push_constant(value),
            Op::Number(NumberOp::Unary(operator)) => {
                vectorized!(
                    simd,
                    self.numbers[self.number_top - 1].update(|value| unary(operator, value))
                )
            }
            Op::Number(NumberOp::Binary(operator)) => {
                let (left, right) = top_two(self.numbers, self.number_top);
                self.number_top -= 1;
                binary(operator, left, right, active, simd)?;
            }
            Op::Number(NumberOp::Expect { is_word }) => {
                vectorized!(simd, self.expect(is_word, active))?
            }
            Op::RollPool(term) => self.roll_pool(term as usize, active)?,
            Op::Pool(op) => self.execute_on_pools(op, active)?,
            Op::Record(fields) => (self.pool_top - usize::from(fields.pools)..self.pool_top)
                .for_each(|pool| self.make_list(pool, active)),
            Op::Block(op) => match op {
                BlockOp::Unpack(index) => self.bind(&code.unpackings[index as usize]),
                BlockOp::For(index) => with_stack(|| {
                    vectorized!(simd, self.for_each(&code.fors[index as usize], active))
                })?,
                BlockOp::Loop(index) => {
                    with_stack(|| vectorized!(simd, self.run_loop(index as usize, active)))?
                }
                BlockOp::Repeat { pool, .. } => {
                    with_stack(|| vectorized!(simd, self.repeat(at, pool, active)))?
                }
                BlockOp::Let { pool: true, slot } => self.bind_pool(slot),
                BlockOp::Let { pool: false, slot } => self.bind_number(slot),
                BlockOp::If { .. } => unreachable!("the caller runs it"),
            },
            Op::Load { pool: false, slot } => {
                vectorized!(simd, *self.push_number() = self.numbers[usize::from(slot)])
            }
            Op::Load { pool: true, slot } => vectorized!(simd, {
                self.push_pool();
                let (below, copy) = self.pools.split_at_mut(self.pool_top - 1);
                copy[0].extend(
                    below[usize::from(slot)].all(),
                    below[usize::from(slot)].has_holes,
                );
                if self.plan.tracks_dice {
                    self.dice[self.pool_top - 1] = self.dice[usize::from(slot)].clone();
                }
            }),
            Op::RollTotal(_) | Op::Number(NumberOp::BinaryWith(..)) => {
                unreachable!("the caller runs these")
            }
            Op::End(_) => unreachable!("blocks are run without their closing instruction"),
        }
        Ok(())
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
        }
        Ok(())
    }

    fn push_constant(&mut self, value: i64) {
        vectorized!(
            self.sampler.simd,
            *self.push_number() = Column::splat(L::wrap(value))
        );
    }
}
