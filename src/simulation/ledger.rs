//! The record of a run while it is going, from which a result can be read at any moment.
//!
//! Chunks are handed out in order, and each worker has an account of its own, so that workers never
//! wait for each other. A worker locks its account to take a chunk, and again to enter all of that
//! chunk's totals, but not while it rolls. So whoever locks every account sees whole chunks only:
//! all that were handed out, but for the one that each worker is rolling.
//!
//! A ledger opens with an earlier result, which is empty unless the run is resumed. Its chunks are
//! passed over, and its counts are added to those of the accounts.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dicevm_vm::RolledTotals;

use super::chunks::Shard;
use super::counter::Counter;
use super::file::refusal;
use super::outcomes::places_agree;
use super::rows::RowCounter;
use super::setup::Setup;
use crate::{Error, Program, SimulationResult};

pub(super) struct Ledger {
    pub setup: Setup,
    pub program: Program,
    earlier: SimulationResult,
    counted_exactly: Vec<RangeInclusive<i64>>,
    /// The chunks of this shard, and the first that is neither handed out nor in the earlier result.
    chunks: Range<u64>,
    next_chunk: AtomicU64,
    accounts: Mutex<Vec<Arc<Mutex<Account>>>>,
    /// The earliest, so that a seed gives the same error with any number of threads.
    failure: Mutex<Option<FailedChunk>>,
    has_failed: AtomicBool,
    is_abandoned: AtomicBool,
}

/// What one worker has rolled.
pub(super) struct Account {
    counter: Counter,
    /// Only for records and lists.
    rows: Option<RowCounter>,
    /// The chunk that it has taken and not entered.
    rolling: Option<u64>,
}

struct FailedChunk {
    chunk: u64,
    error: Error,
}

impl Ledger {
    /// The exact counts of `earlier` say which totals are to be counted exactly.
    pub fn new(program: &Program, earlier: SimulationResult) -> Self {
        let chunks = earlier
            .shard
            .unwrap_or(Shard::WHOLE)
            .chunks(earlier.planned_count());
        Self {
            setup: earlier.setup.clone(),
            program: program.clone(),
            counted_exactly: earlier
                .exact_counts
                .iter()
                .map(|exact| exact.totals.clone())
                .collect(),
            next_chunk: AtomicU64::new(first_outside(&earlier.chunks, chunks.start)),
            earlier,
            chunks,
            accounts: Mutex::default(),
            failure: Mutex::default(),
            has_failed: AtomicBool::new(false),
            is_abandoned: AtomicBool::new(false),
        }
    }

    pub fn language(&self) -> u32 {
        self.earlier.language
    }

    /// A ledger that starts from nothing, and hands out only these `chunks` of the run.
    pub fn of_chunks(program: &Program, setup: Setup, chunks: Range<u64>) -> Self {
        let whole_run = Self::new(program, SimulationResult::empty(setup, None));
        Self {
            next_chunk: AtomicU64::new(chunks.start),
            chunks,
            ..whole_run
        }
    }

    pub fn open_account(&self) -> Arc<Mutex<Account>> {
        let counter = Counter::new(&self.counted_exactly);
        let account = Arc::new(Mutex::new(Account {
            counter,
            rows: RowCounter::new(&self.program),
            rolling: None,
        }));
        lock(&self.accounts).push(account.clone());
        account
    }

    /// Does the last of the counting on the worker's own thread.
    pub fn close_account(&self, account: &Mutex<Account>) {
        lock(account).counter.flush();
    }

    pub fn take_chunk(&self, account: &Mutex<Account>) -> Option<u64> {
        if self.has_failed.load(Ordering::Relaxed) {
            return None;
        }
        let mut account = lock(account);
        let advance = |chunk| {
            (chunk < self.chunks.end).then(|| first_outside(&self.earlier.chunks, chunk + 1))
        };
        account.rolling = self
            .next_chunk
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance)
            .ok();
        account.rolling
    }

    /// Counts the totals and rows of the chunk that was taken, and says so, unless the run is abandoned.
    pub fn enter(
        &self,
        account: &Mutex<Account>,
        totals: &RolledTotals,
        rows: Option<&mut RowCounter>,
    ) -> bool {
        let mut account = lock(account);
        if self.is_abandoned() {
            return false;
        }
        account.counter.add(totals);
        if let Some((counter, rows)) = account.rows.as_mut().zip(rows) {
            counter.take_from(rows);
        }
        account.rolling = None;
        true
    }

    pub fn fail(&self, chunk: u64, error: Error) {
        self.has_failed.store(true, Ordering::Relaxed);
        let mut failure = lock(&self.failure);
        if failure.as_ref().is_none_or(|known| chunk < known.chunk) {
            *failure = Some(FailedChunk { chunk, error });
        }
    }

    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Ordering::Relaxed)
    }

    /// The chunks that have been entered, or the error of a roll that failed.
    pub fn outcome(&self) -> Result<SimulationResult, Error> {
        if let Some(failure) = &*lock(&self.failure) {
            return Err(failure.error.clone());
        }
        let accounts = lock(&self.accounts);
        let mut accounts: Vec<_> = accounts.iter().map(|account| lock(account)).collect();
        let next_chunk = self.next_chunk.load(Ordering::Relaxed);
        let rolling = accounts
            .iter()
            .filter_map(|account| account.rolling)
            .collect();
        let mut chunks = without(self.chunks.start..next_chunk, rolling);
        chunks.extend(
            self.earlier
                .chunks
                .iter()
                .filter(|earlier| earlier.start > next_chunk)
                .cloned(),
        );

        let SimulationResult {
            setup,
            language,
            name,
            shard,
            chunks: _,
            mut histogram,
            mut outcomes,
            mut exact_counts,
            table_budget,
        } = self.earlier.clone();
        for account in &mut accounts {
            let Account {
                counter,
                rows,
                rolling: _,
            } = &mut **account;
            let (its_histogram, its_counts) = counter.so_far();
            if let Some(rows) = rows {
                rows.add_to(&mut outcomes, &self.program);
            } else if !setup.shape.is_number() {
                for &(place, rolls) in &its_histogram.bins {
                    outcomes.add(place, self.program.outcome_of(&[place]), rolls);
                }
            }
            histogram = histogram.plus(its_histogram.clone());
            for (sum, part) in exact_counts.iter_mut().zip(its_counts) {
                sum.rolls += part.rolls;
            }
        }
        if !places_agree([&outcomes]) {
            return Err(refusal(
                "the saved result was altered: its words are not those of its expression",
            ));
        }
        // Without bins they say nothing new, and the result should equal its own saved copy.
        if histogram.shift == 0 {
            exact_counts.clear();
        }
        let mut result = SimulationResult {
            setup,
            language,
            name,
            shard,
            chunks,
            histogram,
            outcomes,
            exact_counts,
            table_budget,
        };
        if !result.is_partial() {
            result.table_budget = None;
        }
        Ok(result)
    }
}

/// The first chunk from `chunk` on that is in none of `stretches`, which ascend and never touch.
fn first_outside(stretches: &[Range<u64>], chunk: u64) -> u64 {
    match stretches.get(stretches.partition_point(|stretch| stretch.end <= chunk)) {
        Some(stretch) if stretch.contains(&chunk) => stretch.end,
        Some(_) | None => chunk,
    }
}

/// The stretches of `chunks` that lie between the `missing` ones.
fn without(chunks: Range<u64>, mut missing: Vec<u64>) -> Vec<Range<u64>> {
    missing.sort_unstable();
    let mut stretches = Vec::new();
    let mut start = chunks.start;
    for end in missing.into_iter().chain([chunks.end]) {
        if start < end {
            stretches.push(start..end);
        }
        start = end + 1;
    }
    stretches
}

/// No caller's code runs under these locks, so its panic cannot leave one half updated.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A view of a [`Simulation`](crate::Simulation) from another thread, which never waits for a roll.
///
/// ```
/// use dicevm::{Monitor, Simulation};
///
/// let monitor = Monitor::new();
/// let endless = Simulation::new(&dicevm::compile("8d6!")?).count(u64::MAX).monitor(&monitor);
/// std::thread::spawn(move || endless.run());
/// while monitor.so_far().is_none() {
///     std::thread::yield_now();
/// }
/// assert!(monitor.abandon().unwrap()?.is_partial());
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Monitor(Arc<Mutex<Option<Arc<Ledger>>>>);

impl Monitor {
    /// A monitor to give to [`Simulation::monitor`](crate::Simulation::monitor).
    pub fn new() -> Self {
        Self::default()
    }

    pub(super) fn follow(&self, ledger: Arc<Ledger>) {
        *lock(&self.0) = Some(ledger);
    }

    /// The chunks that are finished, or the error of a roll that failed. It is `None` until the run starts.
    pub fn so_far(&self) -> Option<Result<SimulationResult, Error>> {
        Some(lock(&self.0).as_ref()?.outcome())
    }

    /// The same, and ends a run that has started. The chunks that are being rolled are thrown away,
    /// and their threads stop within 4,096 rolls.
    pub fn abandon(&self) -> Option<Result<SimulationResult, Error>> {
        lock(&self.0)
            .as_ref()?
            .is_abandoned
            .store(true, Ordering::Relaxed);
        self.so_far()
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_that_are_being_rolled_leave_gaps() {
        assert_eq!(without(3..12, vec![8, 3, 11, 7]), [4..7, 9..11]);
        assert_eq!(without(3..3, vec![]), []);
    }
}
