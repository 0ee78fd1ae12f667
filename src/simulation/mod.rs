//! Monte Carlo runs that give the same answer however the work is divided.

mod chunks;
mod counter;
mod file;
mod histogram;
mod merge;
mod result;

use std::fmt;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicU64, Ordering};

use dicevm_vm::Problem;

use self::chunks::{Shard, Worker};
use self::histogram::Histogram;
pub use self::merge::Merger;
use self::result::Setup;
pub use self::result::{Estimate, SimulationResult};
use crate::generator::entropy;
use crate::{Error, ErrorKind, Program};

/// What a [`Simulation`] gets its totals from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// One roll at a time, as [`Roller::roll`](crate::Roller::roll) does.
    Scalar,
    /// Many rolls at a time, as [`Roller::fill`](crate::Roller::fill) does.
    #[default]
    Batch,
    /// Totals from a table of the exact odds, as [`Sampler`](crate::Sampler) gives. It rolls no dice.
    Table,
}

impl Engine {
    /// Every engine.
    pub const ALL: &[Engine] = &[Self::Scalar, Self::Batch, Self::Table];

    /// The name that the command line and result files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Batch => "batch",
            Self::Table => "table",
        }
    }
}

/// A run of many rolls. Its memory does not grow with their number.
///
/// For one program, count, seed and engine, the result is the same on every processor and with any
/// number of threads or shards, while the [`stream`](SimulationResult::stream) number stays the same.
///
/// ```
/// use dicevm::{Engine, Simulation};
///
/// let program = dicevm::compile("4d6kh3")?;
/// let run = Simulation::new(&program).count(1_000_000).seed(7).engine(Engine::Batch).run()?;
/// assert!((run.mean() - 12.2446).abs() < 0.01);
/// # Ok::<(), dicevm::Error>(())
/// ```
#[must_use]
pub struct Simulation<'a> {
    program: Program,
    count: u64,
    seed: Option<u64>,
    engine: Engine,
    threads: usize,
    shard: Option<Shard>,
    progress: Box<dyn Fn(u64) + Send + Sync + 'a>,
    is_cancelled: Box<dyn Fn() -> bool + Send + Sync + 'a>,
}

impl<'a> Simulation<'a> {
    /// Ten million rolls by the batch engine on every core, with a seed from the operating system.
    pub fn new(program: &Program) -> Self {
        Self {
            program: program.clone(),
            count: 10_000_000,
            seed: None,
            engine: Engine::Batch,
            threads: 0,
            shard: None,
            progress: Box::new(|_| ()),
            is_cancelled: Box::new(|| false),
        }
    }

    /// Sets the number of rolls in the whole run.
    pub fn count(self, count: u64) -> Self {
        Self { count, ..self }
    }

    /// Fixes the rolls.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Sets the engine.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Sets the number of threads, or every core for 0. Without the `threads` feature there is one.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Rolls only part `index`, from 1, of `parts`. It needs a seed.
    /// A [`Merger`] joins the parts.
    pub fn shard(self, index: u32, parts: u32) -> Self {
        Self { shard: Some(Shard { index, parts }), ..self }
    }

    /// Has `progress` called with the size of each chunk of rolls that is finished, from any thread.
    pub fn on_progress(self, progress: impl Fn(u64) + Send + Sync + 'a) -> Self {
        Self { progress: Box::new(progress), ..self }
    }

    /// Stops before the next chunk once `is_cancelled` says so. The result is then marked as partial.
    pub fn cancel_when(self, is_cancelled: impl Fn() -> bool + Send + Sync + 'a) -> Self {
        Self { is_cancelled: Box::new(is_cancelled), ..self }
    }

    /// How many rolls [`run`](Self::run) will make: the count, or this shard's part of it.
    pub fn rolls(&self) -> u64 {
        chunks::rolls_in(self.chunks(), self.count)
    }

    fn chunks(&self) -> Range<u64> {
        self.shard.filter(Shard::is_valid).unwrap_or(Shard::WHOLE).chunks(self.count)
    }

    /// Rolls. It is an error if any roll fails.
    pub fn run(&self) -> Result<SimulationResult, Error> {
        self.run_by(|work| self.on_threads(&|| work(&mut |_| ControlFlow::Continue(()))))
    }

    /// The same on this thread alone, handing `take` every total in order. `Break` cancels the run.
    pub fn run_with_totals(&self, mut take: impl FnMut(&[i64]) -> ControlFlow<()>) -> Result<SimulationResult, Error> {
        self.run_by(|work| Ok(vec![work(&mut take)]))
    }

    fn run_by(&self, spread: impl FnOnce(&Work) -> Result<Vec<Share>, Error>) -> Result<SimulationResult, Error> {
        let setup = self.setup()?;
        let sampler = (self.engine == Engine::Table)
            .then(|| self.program.distribution().map(|odds| odds.sampler()))
            .transpose()?;
        let chunks = self.chunks();
        // Each chunk that is taken is finished, so those done are always the first so many.
        let next = AtomicU64::new(chunks.start);
        let take_chunk = || {
            next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |chunk| (chunk < chunks.end).then(|| chunk + 1))
                .ok()
        };
        let shares = spread(&|take| {
            let mut worker = Worker::new(&self.program, &setup, sampler.as_ref());
            while !worker.is_stopped()
                && !(self.is_cancelled)()
                && let Some(chunk) = take_chunk()
            {
                let rolls = worker.roll_chunk(chunk, take).map_err(|error| {
                    next.store(u64::MAX, Ordering::Relaxed);
                    (chunk, error)
                })?;
                (self.progress)(rolls);
            }
            Ok(worker.finish())
        })?;
        let (done, failed): (Vec<_>, Vec<_>) = shares.into_iter().partition(Result::is_ok);
        if let Some((_, error)) = failed.into_iter().filter_map(Result::err).min_by_key(|&(chunk, _)| chunk) {
            return Err(error);
        }
        let histogram = done.into_iter().flatten().fold(Histogram::default(), Histogram::plus);
        let done = Some(chunks.start..next.into_inner()).filter(|done| !done.is_empty());
        Ok(SimulationResult { setup, shard: self.shard, chunks: done.into_iter().collect(), histogram })
    }

    fn setup(&self) -> Result<Setup, Error> {
        let refuse = |message: &str| Err(self.program.error(Problem::new(ErrorKind::Invalid, message)));
        match self.shard {
            _ if self.count == 0 => refuse("a simulation needs at least 1 roll"),
            Some(shard) if !shard.is_valid() => refuse(&format!("there is no shard {shard}; shards count from 1")),
            Some(_) if self.seed.is_none() => refuse("a shard needs a seed, which the other shards share"),
            _ => Ok(Setup::new(
                &self.program,
                self.engine,
                self.seed.unwrap_or_else(|| u64::from_le_bytes(entropy())),
                self.count,
            )),
        }
    }

    #[cfg(feature = "threads")]
    fn on_threads(&self, work: &(dyn Fn() -> Share + Sync)) -> Result<Vec<Share>, Error> {
        use rayon::prelude::*;
        const MOST_THREADS: u64 = 1_024;
        let asked = if self.threads == 0 { rayon::current_num_threads() } else { self.threads };
        let threads = (self.chunks().end - self.chunks().start).min(asked as u64).min(MOST_THREADS) as usize;
        let spread = || (0..threads).into_par_iter().with_max_len(1).map(|_| work()).collect();
        match (threads, self.threads) {
            (0 | 1, _) => Ok(vec![work()]),
            (_, 0) => Ok(spread()),
            _ => match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
                Ok(pool) => Ok(pool.install(spread)),
                Err(error) => Err(self
                    .program
                    .error(Problem::new(ErrorKind::Limit, format!("cannot start {threads} threads: {error}")))),
            },
        }
    }

    #[cfg(not(feature = "threads"))]
    fn on_threads(&self, work: &(dyn Fn() -> Share + Sync)) -> Result<Vec<Share>, Error> {
        Ok(vec![work()])
    }
}

/// What one thread rolled, or its error and the chunk that had it.
type Share = Result<Histogram, (u64, Error)>;
/// Takes chunks until there are none, and shows their totals to its argument.
type Work<'a> = dyn Fn(&mut dyn FnMut(&[i64]) -> ControlFlow<()>) -> Share + Sync + 'a;

impl fmt::Debug for Simulation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { program, count, seed, engine, threads, .. } = self;
        f.debug_struct("Simulation")
            .field("program", program)
            .field("count", count)
            .field("seed", seed)
            .field("engine", engine)
            .field("threads", threads)
            .finish_non_exhaustive()
    }
}
