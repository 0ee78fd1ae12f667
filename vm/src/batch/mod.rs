//! The batch VM: the same bytecode, with a column of rolls in each slot of the stack.
//!
//! It gives exactly the scalar VM's distribution and draws every die, but not in that VM's order.
//! Which order it is depends on the constants of `stream.rs`.

mod block;
mod branch;
mod control;
mod draw;
mod execute;
mod fill;
mod kernels;
mod lanes;
mod lists;
mod loops;
mod modify;
mod open_counts;
mod output;
mod plan;
mod terms;

use self::block::ColumnStacks;
use self::draw::sampler::{ColumnSampler, WordBuffer};
pub(crate) use self::open_counts::CountedColumns;
pub(crate) use self::output::{Output, RowsOfResults};
pub(crate) use self::plan::BatchPlan;
use self::plan::{ColumnPlan, Width};
use crate::bytecode::Code;
use crate::problem::Fallible;
use crate::random::Generator;
use crate::simd::Simd;
use crate::xoshiro::Xoshiro;

pub use self::kernels::BatchKernels;
pub use self::output::RolledTotals;

/// The memory of the batch VM, kept between calls.
#[derive(Debug)]
pub struct Batch {
    simd: Simd,
    buffers: Vec<WordBuffer>,
    narrow: ColumnStacks<i16>,
    middle: ColumnStacks<i32>,
    wide: ColumnStacks<i64>,
}

impl Batch {
    /// A batch VM that uses this SIMD level. Its output is the same at every level.
    pub fn new(simd: Simd) -> Self {
        Self {
            simd,
            buffers: Vec::new(),
            narrow: ColumnStacks::default(),
            middle: ColumnStacks::default(),
            wide: ColumnStacks::default(),
        }
    }

    /// Gives `output` the results of so many independent rolls.
    pub(crate) fn fill(
        &mut self,
        code: &Code,
        plan: &ColumnPlan,
        generator: &mut dyn Generator,
        rolls: usize,
        output: &mut impl Output,
    ) -> Fallible<()> {
        self.buffers.clone_from(&plan.buffers);
        let mut streams = generator
            .seeds_streams()
            .then(|| Xoshiro::seeded_from(generator, self.simd));
        let generator: &mut dyn Generator = if let Some(streams) = &mut streams {
            streams
        } else {
            generator
        };
        let sampler = ColumnSampler {
            buffers: &mut self.buffers,
            generator,
            simd: self.simd,
        };
        match plan.width {
            Width::Bits16 => self.narrow.fill(code, plan, sampler, rolls, output),
            Width::Bits32 => self.middle.fill(code, plan, sampler, rolls, output),
            Width::Bits64 => self.wide.fill(code, plan, sampler, rolls, output),
        }
    }

    /// Every kernel that it has run so far.
    pub fn kernels_run(&self) -> BatchKernels {
        self.narrow.kernels_run | self.middle.kernels_run | self.wide.kernels_run
    }
}
