//! A run is chunks of a fixed size, each with a generator of its own. Threads and shards only
//! divide the chunks among them.

use std::fmt;
use std::ops::{ControlFlow, Range};

use serde::{Deserialize, Serialize};
use siphasher::sip128::SipHasher24;

use super::counter::Counter;
use super::histogram::Histogram;
use super::result::Setup;
use crate::{DefaultGenerator, Engine, Error, Program, Roller, Sampler};

/// Raised whenever a seed gives other totals than it did, so that such results are never merged.
pub(super) const STREAM: u32 = 1;
/// The rolls in a chunk. Result files of format 1 depend on this.
pub(super) const CHUNK: u64 = 1 << 16;
const SLICE: usize = 4_096;

/// One of the parts that a run is split into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Shard {
    /// From 1.
    pub index: u32,
    #[serde(rename = "of")]
    pub parts: u32,
}

impl Shard {
    pub const WHOLE: Shard = Shard { index: 1, parts: 1 };

    pub fn is_valid(&self) -> bool {
        (1..=self.parts).contains(&self.index)
    }

    pub fn chunks(self, count: u64) -> Range<u64> {
        let edge =
            |index: u32| (u128::from(count.div_ceil(CHUNK)) * u128::from(index)).div_ceil(self.parts.into()) as u64;
        edge(self.index - 1)..edge(self.index)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.parts)
    }
}

/// The rolls in some chunks of a run of `count`. The last chunk may be short.
pub(super) fn rolls_in(chunks: Range<u64>, count: u64) -> u64 {
    let edge = |chunk: u64| chunk.saturating_mul(CHUNK).min(count);
    edge(chunks.end) - edge(chunks.start)
}

/// The state is a strong hash. PCG streams whose states are close, or a power of two apart, are correlated.
fn generator_of(seed: u64, chunk: u64) -> DefaultGenerator {
    let hash = SipHasher24::new_with_keys(seed, STREAM.into()).hash(&chunk.to_le_bytes());
    DefaultGenerator::from_state(hash.as_u128().to_le_bytes())
}

/// One thread's part of a run.
pub(super) struct Worker<'a> {
    program: &'a Program,
    setup: &'a Setup,
    sampler: Option<&'a Sampler>,
    roller: Roller,
    totals: Vec<i64>,
    counter: Counter,
    is_stopped: bool,
}

impl<'a> Worker<'a> {
    pub fn new(program: &'a Program, setup: &'a Setup, sampler: Option<&'a Sampler>) -> Self {
        Self {
            program,
            setup,
            sampler,
            roller: Roller::seeded(0),
            totals: vec![0; SLICE],
            counter: Counter::default(),
            is_stopped: false,
        }
    }

    /// Whether the taker of the totals has had enough.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Rolls and counts a chunk, and returns its size.
    pub fn roll_chunk(&mut self, chunk: u64, take: &mut dyn FnMut(&[i64]) -> ControlFlow<()>) -> Result<u64, Error> {
        self.roller.generator = generator_of(self.setup.seed, chunk);
        let rolls = rolls_in(chunk..chunk + 1, self.setup.planned_count);
        for start in (0..rolls as usize).step_by(SLICE) {
            let totals = &mut self.totals[..SLICE.min(rolls as usize - start)];
            match (self.sampler, self.setup.engine) {
                (Some(sampler), _) => sampler.fill(&mut self.roller, totals),
                (None, Engine::Scalar) => totals
                    .iter_mut()
                    .try_for_each(|total| self.roller.roll(self.program).map(|rolled| *total = rolled))?,
                (None, _) => self.roller.fill(self.program, totals)?,
            }
            self.counter.add(totals);
            self.is_stopped = self.is_stopped || take(totals).is_break();
        }
        Ok(rolls)
    }

    pub fn finish(self) -> Histogram {
        self.counter.finish()
    }
}
