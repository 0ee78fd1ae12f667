//! Monte Carlo runs that give the same answer however the work is divided.
//!
//! A run is cut into `chunks`, each with a generator that depends only on the seed and its index.
//! Each of the `threads` is a `worker` that takes the next chunk, rolls it, and enters it in the
//! `ledger`, where a `counter` turns totals into a `histogram`. Histograms are whole numbers, so
//! they add up to the same `result` in any order: across threads here, and across machines through
//! a `file` and `merge`. For the same reason, a run can `resume` from any chunks that are finished.
//!
//! A result that is not a plain number has `outcomes` beside its histogram, which add up likewise.
//! Records and lists are counted as `rows`, and words are read off the histogram of their places.

mod checksum;
mod chunks;
mod counter;
mod engine;
mod estimate;
mod file;
mod histogram;
mod language;
mod ledger;
mod lines;
mod merge;
mod outcomes;
mod result;
mod resume;
mod row_table;
mod rows;
mod rules;
mod saved_outcomes;
mod setup;
mod threads;
mod worker;

use std::fmt;
use std::ops::{ControlFlow, Range, RangeInclusive};
use std::sync::Arc;

use dicevm_vm::Problem;

use self::chunks::Shard;
pub use self::engine::Engine;
pub use self::estimate::Estimate;
pub(crate) use self::estimate::margin_of_mean;
use self::language::LANGUAGE;
use self::ledger::Ledger;
pub use self::ledger::Monitor;
#[cfg(feature = "report")]
pub(crate) use self::lines::LineWriter;
pub use self::merge::Merger;
pub use self::result::SimulationResult;
use self::setup::{Setup, TableBudget};
use self::worker::{Keeping, TotalSource, Worker};
use crate::generator::entropy;
use crate::{Error, ErrorKind, Outcome, Program, Total};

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
    name: Option<String>,
    count: u64,
    seed: Option<u64>,
    engine: Engine,
    threads: usize,
    shard: Option<Shard>,
    counted_exactly: Vec<RangeInclusive<i64>>,
    earlier: Option<SimulationResult>,
    monitor: Option<Monitor>,
    progress: Box<dyn Fn(u64) + Send + Sync + 'a>,
    is_cancelled: Box<dyn Fn() -> bool + Send + Sync + 'a>,
}

impl<'a> Simulation<'a> {
    /// Ten million rolls by the batch engine on every core, with a seed from the operating system.
    pub fn new(program: &Program) -> Self {
        Self {
            program: program.clone(),
            name: None,
            count: 10_000_000,
            seed: None,
            engine: Engine::Batch,
            threads: 0,
            shard: None,
            counted_exactly: Vec::new(),
            earlier: None,
            monitor: None,
            progress: Box::new(|_| ()),
            is_cancelled: Box::new(|| false),
        }
    }

    /// Sets the number of rolls in the whole run.
    pub fn count(self, count: u64) -> Self {
        Self { count, ..self }
    }

    /// Gives the result a name for reports, which is saved with it. It has no say in the rolls.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self {
            name: Some(name.into()),
            ..self
        }
    }

    /// Fixes the rolls.
    pub fn seed(self, seed: u64) -> Self {
        Self {
            seed: Some(seed),
            ..self
        }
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
        Self {
            shard: Some(Shard { index, parts }),
            ..self
        }
    }

    /// Counts the rolls within `totals` exactly, even if there are so many different totals that
    /// they go into bins. [`SimulationResult::within`] is then not coarse for these totals, until
    /// the whole result is saved or merged. It costs nothing in a run that needs no bins.
    pub fn count_within<T: Into<Total> + Copy>(mut self, totals: RangeInclusive<T>) -> Self {
        self.counted_exactly.push(self.program.scale().keys(totals));
        self
    }

    /// Lets another thread read or abandon the run through `monitor`.
    pub fn monitor(self, monitor: &Monitor) -> Self {
        Self {
            monitor: Some(monitor.clone()),
            ..self
        }
    }

    /// Has `progress` called with the size of each chunk of rolls that is finished, from any thread.
    pub fn on_progress(self, progress: impl Fn(u64) + Send + Sync + 'a) -> Self {
        Self {
            progress: Box::new(progress),
            ..self
        }
    }

    /// Stops before the next chunk once `is_cancelled` says so. The result is then marked as partial.
    /// A chunk is 65,536 rolls; where those take long, a [`Monitor`] need not wait for them.
    pub fn cancel_when(self, is_cancelled: impl Fn() -> bool + Send + Sync + 'a) -> Self {
        Self {
            is_cancelled: Box::new(is_cancelled),
            ..self
        }
    }

    /// How many rolls [`run`](Self::run) will make: the count, or this shard's part of it, less
    /// those of a result that it resumes.
    pub fn rolls(&self) -> u64 {
        let earlier = self.earlier.as_ref().map_or(0, SimulationResult::count);
        chunks::rolls_in(self.chunks(), self.count).saturating_sub(earlier)
    }

    fn chunks(&self) -> Range<u64> {
        self.shard
            .filter(Shard::is_valid)
            .unwrap_or(Shard::WHOLE)
            .chunks(self.count)
    }

    /// Rolls. It is an error if any roll fails.
    pub fn run(&self) -> Result<SimulationResult, Error> {
        let ledger = self.open_ledger()?;
        if self.may_roll(&ledger) {
            self.roll_on_threads(&ledger)?;
        }
        ledger.outcome()
    }

    /// The same on this thread alone, handing `take` every total in order. `Break` cancels the run.
    pub fn run_with_totals(
        &self,
        take: impl FnMut(&[i64]) -> ControlFlow<()>,
    ) -> Result<SimulationResult, Error> {
        self.program
            .check_is_whole("Simulation::run_with_headlines")?;
        self.run_with_keys(take)
    }

    /// The same, with the [headline](crate::Roll::headline) of each roll, which may be a fraction or a word.
    pub fn run_with_headlines(
        &self,
        mut take: impl FnMut(&[Outcome]) -> ControlFlow<()>,
    ) -> Result<SimulationResult, Error> {
        self.run_with_keys(|keys| {
            take(
                &keys
                    .iter()
                    .map(|&key| self.program.headline_of(key))
                    .collect::<Vec<_>>(),
            )
        })
    }

    /// What is to be rolled.
    pub fn program(&self) -> &Program {
        &self.program
    }

    fn run_with_keys(
        &self,
        take: impl FnMut(&[i64]) -> ControlFlow<()>,
    ) -> Result<SimulationResult, Error> {
        let ledger = self.open_ledger()?;
        if self.may_roll(&ledger) {
            self.work(
                &TotalSource::new(&self.program, self.engine)?,
                &ledger,
                Keeping::EveryTotal,
                take,
            );
        }
        ledger.outcome()
    }

    /// The result before any new roll: an empty one, or the one that it [goes on from](Self::continue_from).
    /// It is an error if [`run`](Self::run) would refuse that result, so a caller can find out first.
    pub fn starting_point(&self) -> Result<SimulationResult, Error> {
        self.open_ledger()?.outcome()
    }

    /// Earlier rolls are of another language only if the run was cancelled before they had been checked.
    fn may_roll(&self, ledger: &Ledger) -> bool {
        !(self.is_cancelled)() && ledger.language() == LANGUAGE
    }

    fn roll_on_threads(&self, ledger: &Ledger) -> Result<(), Error> {
        let source = TotalSource::new(&self.program, self.engine)?;
        let work = || {
            self.work(&source, ledger, Keeping::Counts, |_| {
                ControlFlow::Continue(())
            })
        };
        let chunks = self.chunks();
        threads::spread(self.threads, chunks.end - chunks.start, work)
            .map_err(|problem| self.program.error(problem))
    }

    /// One thread's part of the run: it rolls chunks until there are none, or it is told to stop.
    fn work(
        &self,
        source: &TotalSource,
        ledger: &Ledger,
        wanted: Keeping,
        mut take: impl FnMut(&[i64]) -> ControlFlow<()>,
    ) {
        let mut worker = Worker::new(source, ledger, wanted);
        while !(self.is_cancelled)() {
            let Some(totals) = worker.roll_next_chunk() else {
                break;
            };
            let flow = take(&totals.wide);
            (self.progress)(totals.rolls() as u64);
            if flow.is_break() {
                break;
            }
        }
        worker.finish();
    }

    fn open_ledger(&self) -> Result<Arc<Ledger>, Error> {
        self.check().map_err(|message| {
            self.program
                .error(Problem::new(ErrorKind::Invalid, message))
        })?;
        let seed = self.seed.unwrap_or_else(|| u64::from_le_bytes(entropy()));
        let setup = Setup::new(&self.program, self.engine, seed, self.count);
        let mut start = match &self.earlier {
            Some(earlier) => {
                resume::check(earlier, setup, self.shard)?;
                self.in_this_language(earlier)?
            }
            None => SimulationResult::empty(setup, self.shard),
        };
        start.name = self.name.clone().or(start.name);
        start.table_budget = TableBudget::of(&self.program, self.engine);
        resume::add_exact_counts(&mut start, &self.counted_exactly);
        let ledger = Arc::new(Ledger::new(&self.program, start));
        if let Some(monitor) = &self.monitor {
            monitor.follow(ledger.clone());
        }
        Ok(ledger)
    }

    fn check(&self) -> Result<(), String> {
        if self.count == 0 {
            return Err("a simulation needs at least 1 roll".to_owned());
        }
        match self.shard {
            Some(shard) if !shard.is_valid() => {
                Err(format!("there is no shard {shard}; shards count from 1"))
            }
            Some(_) if self.seed.is_none() => {
                Err("a shard needs a seed, which the other shards share".to_owned())
            }
            Some(_) | None => Ok(()),
        }
    }
}

impl fmt::Debug for Simulation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            program,
            count,
            seed,
            engine,
            threads,
            ..
        } = self;
        f.debug_struct("Simulation")
            .field("program", program)
            .field("count", count)
            .field("seed", seed)
            .field("engine", engine)
            .field("threads", threads)
            .finish_non_exhaustive()
    }
}
