//! The stacks of one block of rolls. A record is just its numbers and its pools, side by side on them.

use super::branch::BranchMemory;
use super::draw::sampler::ColumnSampler;
use super::kernels::BatchKernels;
use super::lanes::column::{Column, Lane};
use super::lanes::rows::Rows;
use super::loops::LoopMemory;
use super::modify::PoolDie;
use super::output::{BlockResults, Output};
use super::plan::ColumnPlan;
use crate::simd::vectorized;
use crate::stream::LANES;
use crate::{Code, Fallible, Slots};

/// The memory of the blocks whose lanes are `L`.
#[derive(Debug, Default)]
pub(super) struct ColumnStacks<L> {
    /// The slots of names, then the stack.
    numbers: Vec<Column<L>>,
    /// The same, and then one for scratch.
    pools: Vec<Rows<L>>,
    /// Indexed like `pools`. They are kept up only if the plan tracks dice.
    dice: Vec<PoolDie<L>>,
    /// Scratch for the terms that are rolled in narrower lanes.
    narrow: Rows<i16>,
    branches: BranchMemory<L>,
    loops: LoopMemory,
    pub kernels_run: BatchKernels,
}

impl<L: Lane> ColumnStacks<L> {
    /// Makes so many rolls, and gives `output` the results of each block in turn.
    pub fn fill(
        &mut self,
        code: &Code,
        plan: &ColumnPlan,
        sampler: ColumnSampler,
        rolls: usize,
        output: &mut impl Output,
    ) -> Fallible<()> {
        let simd = sampler.simd;
        let mut block = BlockMachine {
            code,
            plan,
            sampler,
            numbers: &mut self.numbers,
            pools: &mut self.pools,
            dice: &mut self.dice,
            narrow: &mut self.narrow,
            branches: &mut self.branches,
            loops: &mut self.loops,
            kernels_run: &mut self.kernels_run,
            number_top: code.numbers.slots,
            pool_top: code.pools.slots,
        };
        block.make_room();
        block.branches.clear();
        let mut active = Column::splat(!L::ZERO);
        for done in (0..rolls).step_by(LANES) {
            let lanes = LANES.min(rolls - done);
            active.0[lanes..].fill(L::ZERO);
            block.number_top = code.numbers.slots;
            block.pool_top = code.pools.slots;
            block.loops.start_block(plan);
            block.run(
                0..code.ops.len() - usize::from(plan.bonus.is_some()),
                &active,
            )?;
            let results = BlockResults {
                numbers: &block.numbers[code.numbers.slots..block.number_top],
                pools: &mut block.pools[code.pools.slots..block.pool_top],
                lanes,
                bonus: L::wrap(plan.bonus.unwrap_or(0)),
            };
            vectorized!(simd, output.put(results, simd));
        }
        Ok(())
    }
}

/// The machine that runs one block.
pub(super) struct BlockMachine<'a, 'sampler, L> {
    pub code: &'a Code,
    pub plan: &'a ColumnPlan,
    pub sampler: ColumnSampler<'sampler>,
    pub numbers: &'a mut Vec<Column<L>>,
    pub pools: &'a mut Vec<Rows<L>>,
    pub dice: &'a mut Vec<PoolDie<L>>,
    pub narrow: &'a mut Rows<i16>,
    pub branches: &'a mut BranchMemory<L>,
    pub loops: &'a mut LoopMemory,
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
    /// Makes room for any block to run above what is on the stacks now. Whatever keeps more on them
    /// than a single roll would must call it.
    #[inline(always)]
    pub fn make_room(&mut self) {
        let numbers = self.number_top + self.code.numbers.stack;
        let pools = self.pool_top + self.code.pools.stack;
        if numbers >= self.numbers.len() || pools >= self.pools.len() {
            self.grow(numbers + 1, pools + 1);
        }
    }

    #[cold]
    fn grow(&mut self, numbers: usize, pools: usize) {
        self.numbers
            .resize(numbers.max(self.numbers.len()), Column::zero());
        self.pools
            .resize_with(pools.max(self.pools.len()), Rows::default);
        self.dice.resize_with(self.pools.len(), PoolDie::none);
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

    /// Pops a number into `slot`.
    #[inline(always)]
    pub fn bind_number(&mut self, slot: u16) {
        self.number_top -= 1;
        self.numbers
            .copy_within(self.number_top..=self.number_top, slot.into());
    }

    /// Pops a pool into `slot`.
    #[inline(always)]
    pub fn bind_pool(&mut self, slot: u16) {
        self.pool_top -= 1;
        self.pools.swap(slot.into(), self.pool_top);
        if self.plan.tracks_dice {
            self.dice.swap(slot.into(), self.pool_top);
        }
    }

    /// Pops a record into `slots`, in every lane.
    pub fn bind(&mut self, slots: &Slots) {
        slots
            .numbers
            .clone()
            .rev()
            .for_each(|slot| self.bind_number(slot));
        slots
            .pools
            .clone()
            .rev()
            .for_each(|slot| self.bind_pool(slot));
    }
}
