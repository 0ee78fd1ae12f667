//! The batch VM: many rolls side by side, with a column of them in each register.
//!
//! The `plan` turns the bytecode into a `tape` of operations on columns. The `machine` runs those, and the `schedule`
//! keeps its lanes full while rolls take different numbers of rounds.
//!
//! It gives exactly the scalar VM's distribution and draws every die, but not in that VM's order.
//! Which order it is depends on the constants of `stream.rs`.

mod block;
mod calls;
mod draw;
mod fill;
mod kernels;
mod lanes;
mod lists;
mod machine;
mod modify;
mod open_counts;
mod output;
mod plan;
mod queue;
mod schedule;
mod tape;
mod terms;

use self::draw::sampler::{ColumnSampler, WordBuffer};
pub(crate) use self::open_counts::CountedColumns;
use self::output::{Output, RowsOfResults};
pub(crate) use self::plan::BatchPlan;
use self::plan::{ColumnPlan, Width};
use self::schedule::{Ending, LaneMemory, Progress};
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
    narrow: LaneMemory<i16>,
    middle: LaneMemory<i32>,
    wide: LaneMemory<i64>,
}

impl Batch {
    /// A batch VM that uses this SIMD level. Its output is the same at every level.
    pub fn new(simd: Simd) -> Self {
        Self {
            simd,
            buffers: Vec::new(),
            narrow: LaneMemory::default(),
            middle: LaneMemory::default(),
            wide: LaneMemory::default(),
        }
    }

    /// Gives `output` the results of so many independent rolls.
    fn fill(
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
        for done in (0..rolls).step_by(plan.rolls_at_once) {
            let progress = &mut Progress {
                rolls: plan.rolls_at_once.min(rolls - done),
                started: 0,
                most_rounds: 0,
            };
            let mut narrower = None;
            for stage in &plan.stages {
                self.widen(narrower.replace(stage.width), stage.width);
                let sampler = ColumnSampler {
                    buffers: &mut self.buffers,
                    generator,
                    simd: self.simd,
                };
                let ending = match stage.width {
                    Width::Bits16 => self
                        .narrow
                        .roll(code, plan, stage.cap, sampler, progress, output),
                    Width::Bits32 => self
                        .middle
                        .roll(code, plan, stage.cap, sampler, progress, output),
                    Width::Bits64 => self
                        .wide
                        .roll(code, plan, stage.cap, sampler, progress, output),
                };
                if ending? == Ending::Finished {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Moves the rolls that are waiting in `narrower` lanes to `wider` ones.
    fn widen(&mut self, narrower: Option<Width>, wider: Width) {
        match (narrower, wider) {
            (None, _) => {}
            (Some(Width::Bits16), Width::Bits32) => self.middle.take_over(&self.narrow),
            (Some(Width::Bits16), _) => self.wide.take_over(&self.narrow),
            (Some(_), _) => self.wide.take_over(&self.middle),
        }
    }

    /// Every kernel that it has run so far.
    pub fn kernels_run(&self) -> BatchKernels {
        self.narrow.stacks.kernels_run
            | self.middle.stacks.kernels_run
            | self.wide.stacks.kernels_run
    }
}
