//! Going on from a partial result.
//!
//! A chunk's totals depend only on the setup and its index. So the chunks that a result lacks can
//! be rolled at any later time, and the sum is what a run that never stopped would have given.

use std::ops::RangeInclusive;

use dicevm_compiler::shortened;

use super::chunks::{STREAM, Shard, rolls_in};
use super::file::refusal;
use super::language::{LANGUAGE, is_sample_of};
use super::ledger::Ledger;
use super::result::ExactCount;
use super::setup::{Difference, Setup};
use crate::{Error, ErrorKind, Simulation, SimulationResult};

/// How many chunks of an older release's result are rolled again. That is about a million rolls.
const MAX_CHUNKS_CHECKED: u64 = 16;

impl Simulation<'_> {
    /// The run that `earlier` is a part of. It rolls only the chunks that are missing, and gives
    /// the whole. A partial result of another [`stream`](SimulationResult::stream) is an error.
    ///
    /// If an older release made `earlier`, running first rolls up to a million of its rolls again,
    /// and is an error if they show that its text now means something else.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    ///
    /// use dicevm::{Simulation, SimulationResult};
    ///
    /// let simulation = Simulation::new(&dicevm::compile("8d6!")?).count(300_000).seed(7);
    /// let saved = simulation.run_with_totals(|_| ControlFlow::Break(()))?.to_json();
    ///
    /// let rest = Simulation::resume(SimulationResult::from_json(&saved)?)?;
    /// assert_eq!(rest.rolls(), 300_000 - 65_536);
    /// assert_eq!(rest.run()?, simulation.run()?);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn resume(earlier: SimulationResult) -> Result<Self, Error> {
        check_stream(&earlier)?;
        let program = earlier
            .program()
            .map_err(|error| explain_refused_text(&earlier, error))?;
        let simulation = Self::new(&program)
            .count(earlier.planned_count())
            .engine(earlier.engine());
        Ok(Self {
            shard: earlier.shard,
            ..simulation
        }
        .continue_from(earlier))
    }

    /// Like [`resume`](Self::resume), for a caller that knows which run it wants: [`run`](Self::run)
    /// is an error if `earlier` is part of another. Unless a seed is set, that of `earlier` is used.
    pub fn continue_from(self, earlier: SimulationResult) -> Self {
        Self {
            seed: self.seed.or(Some(earlier.seed())),
            earlier: Some(earlier),
            ..self
        }
    }

    /// `earlier`, marked as being of this release's language once its rolls are seen to be this program's.
    /// It keeps its own language if the run is cancelled first.
    pub(super) fn in_this_language(
        &self,
        earlier: &SimulationResult,
    ) -> Result<SimulationResult, Error> {
        // The rolls of another stream cannot be made again. Such a result is whole, so nothing is added to it.
        if earlier.language == LANGUAGE || earlier.stream() != STREAM {
            return Ok(earlier.clone());
        }
        if let Some(longest) = earlier
            .chunks
            .iter()
            .max_by_key(|chunks| chunks.end - chunks.start)
        {
            let chunks = longest.start..longest.end.min(longest.start + MAX_CHUNKS_CHECKED);
            let ledger = Ledger::of_chunks(&self.program, earlier.setup.clone(), chunks.clone());
            // These rolls are no progress, so they are not reported.
            let mut quiet = Simulation::new(&self.program)
                .count(self.count)
                .engine(self.engine);
            quiet = quiet
                .threads(self.threads)
                .cancel_when(|| (self.is_cancelled)());
            quiet.roll_on_threads(&ledger)?;
            let again = ledger.outcome()?;
            if again.count() < rolls_in(chunks, self.count) {
                return Ok(earlier.clone());
            }
            if !is_sample_of(&again, earlier) {
                return Err(refusal(format!(
                    "the saved rolls are not those that `{}` gives now: the text has changed its meaning, or the \
                     file was edited; start the run again, or finish it with the release that began it",
                    shortened(earlier.source())
                )));
            }
        }
        Ok(SimulationResult {
            language: LANGUAGE,
            ..earlier.clone()
        })
    }
}

/// Text that was once rolled and does not compile now has been refused by a later release.
fn explain_refused_text(earlier: &SimulationResult, error: Error) -> Error {
    if matches!(error.kind(), ErrorKind::Limit | ErrorKind::ResultFile) {
        return error;
    }
    refusal(format!(
        "this release does not roll `{}` ({error}); the saved rolls can still be reported and merged, or \
         the release that began the run can finish it",
        shortened(earlier.source())
    ))
}

/// Whether the run of this `setup` and `shard` can go on from `earlier`.
pub(super) fn check(
    earlier: &SimulationResult,
    setup: Setup,
    shard: Option<Shard>,
) -> Result<(), Error> {
    let another_run = |Difference {
                           what,
                           found,
                           expected,
                       }| {
        refusal(format!(
            "the saved result is of another run, with {what}: {found}, not {expected}"
        ))
    };
    if let Some(difference) = earlier.setup.difference_from(&Setup {
        stream: earlier.stream(),
        ..setup
    }) {
        return Err(another_run(difference));
    }
    let [found, expected] =
        [earlier.shard, shard].map(|shard| shard.unwrap_or(Shard::WHOLE).to_string());
    if found != expected {
        return Err(another_run(Difference {
            what: "a different shard",
            found,
            expected,
        }));
    }
    check_stream(earlier)
}

/// A whole result needs no more rolls, so its stream does not matter.
fn check_stream(earlier: &SimulationResult) -> Result<(), Error> {
    let stream = earlier.stream();
    if stream == STREAM || !earlier.is_partial() {
        return Ok(());
    }
    Err(refusal(format!(
        "the saved result is of stream {stream}, and this release rolls stream {STREAM}, in which a seed gives \
         other totals; start the run again, or finish it with a release of stream {stream}"
    )))
}

/// Gives `start` an exact count of each of the `wanted` totals, unless its bins already hide it.
pub(super) fn add_exact_counts(start: &mut SimulationResult, wanted: &[RangeInclusive<i64>]) {
    for totals in wanted {
        let (fewest, most) = start.rolls_within(totals).into_inner();
        if fewest == most
            && start
                .exact_counts
                .iter()
                .all(|exact| exact.totals != *totals)
        {
            start.exact_counts.push(ExactCount {
                totals: totals.clone(),
                rolls: fewest,
            });
        }
    }
}
