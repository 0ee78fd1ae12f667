//! Joining the shards of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::chunks::Shard;
use super::file::refusal;
use super::histogram::Histogram;
use super::language::{LANGUAGE, is_sample_of};
use super::outcomes::{OutcomeCounts, places_agree};
use super::setup::{Difference, Setup, TableBudget};
use crate::{Error, SimulationResult};

/// The most shards that one message names.
const MAX_NAMED: usize = 20;

/// Joins the shards of one run, in any order, into what the whole run would have given.
///
/// ```
/// use dicevm::{Merger, Simulation};
///
/// let program = dicevm::compile("8d6!")?;
/// let run = || Simulation::new(&program).count(300_001).seed(7);
/// let mut merger = Merger::new();
/// merger.add("second", run().shard(2, 2).run()?)?;
/// assert!(merger.gaps().unwrap().starts_with("shard 1/2 is missing"));
/// merger.add("first", run().shard(1, 2).run()?)?;
/// assert_eq!(merger.finish()?, run().run()?);
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Merger {
    /// That of the first part.
    setup: Option<Setup>,
    /// That of the first part that has one.
    series_name: Option<String>,
    parts: Vec<MergedFile>,
    /// The versions of the language that the rolls so far were made in.
    languages: BTreeSet<u32>,
    /// Each shard that was given, and the part that it is.
    shards: BTreeMap<(u32, u32), usize>,
    /// From the start of each run of chunks to its end, and the part that it is in.
    chunks: BTreeMap<u64, (u64, usize)>,
    histogram: Histogram,
    outcomes: OutcomeCounts,
    table_budget: Option<TableBudget>,
}

#[derive(Debug)]
struct MergedFile {
    name: String,
    shard: Option<Shard>,
    is_partial: bool,
}

impl Merger {
    /// A merger with no parts yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a part, which messages will call `name`. A part of another run, or one with rolls that
    /// are already here, is an error and changes nothing.
    pub fn add(&mut self, name: &str, part: SimulationResult) -> Result<(), Error> {
        let setup = self.setup.get_or_insert_with(|| part.setup.clone());
        if let Some(Difference {
            what,
            found,
            expected,
        }) = part.setup.difference_from(setup)
        {
            let is_the_stream = Setup {
                stream: setup.stream,
                ..part.setup
            }
            .difference_from(setup)
            .is_none();
            let advice = if is_the_stream {
                "; their releases roll a seed differently, so roll the older part again"
            } else {
                ""
            };
            return Err(refusal(format!(
                "{name} has {what} from {}: {found}, not {expected}{advice}",
                self.parts[0].name
            )));
        }
        let given_twice = |what: &str, other: &MergedFile| {
            refusal(format!(
                "{what} given twice: in {} and in {name}",
                other.name
            ))
        };
        if let Some(shard) = part.shard
            && let Some(&other) = self.shards.get(&(shard.index, shard.parts))
        {
            return Err(given_twice(
                &format!("shard {shard} is"),
                &self.parts[other],
            ));
        }
        if let Some(other) = part
            .chunks
            .iter()
            .find_map(|chunks| self.part_with_any_of(chunks))
        {
            return Err(given_twice("some rolls are", other));
        }
        if !places_agree([&self.outcomes, &part.outcomes]) {
            return Err(refusal(format!(
                "{name} has other words than the parts before it, so one of them was altered"
            )));
        }
        let has_other_language = self
            .languages
            .iter()
            .any(|&language| language != part.language);
        if has_other_language && !self.has_rolls_like(&part) {
            return Err(refusal(format!(
                "the rolls in {name} are unlike those of the parts before it, and were made by another release: \
                 the text has changed its meaning, or a file was edited; roll the older parts again"
            )));
        }
        if part.count() > 0 {
            self.languages.insert(part.language);
        }
        let index = self.parts.len();
        self.shards.extend(part.shard().map(|shard| (shard, index)));
        self.chunks.extend(
            part.chunks
                .iter()
                .map(|chunks| (chunks.start, (chunks.end, index))),
        );
        self.parts.push(MergedFile {
            name: name.to_owned(),
            shard: part.shard,
            is_partial: part.is_partial(),
        });
        self.histogram = std::mem::take(&mut self.histogram).plus(part.histogram);
        self.outcomes.add_all(part.outcomes);
        self.table_budget = self.table_budget.or(part.table_budget);
        self.series_name = self.series_name.take().or(part.name);
        Ok(())
    }

    /// Whether `part` and the parts so far could be rolls of one program.
    fn has_rolls_like(&self, part: &SimulationResult) -> bool {
        let mut together = part.clone();
        together.histogram = together.histogram.plus(self.histogram.clone());
        together.outcomes.add_all(self.outcomes.clone());
        is_sample_of(part, &together)
    }

    /// Runs of chunks never overlap, so only the last one that starts early enough can reach these.
    fn part_with_any_of(&self, chunks: &Range<u64>) -> Option<&MergedFile> {
        let (_, &(end, part)) = self.chunks.range(..chunks.end).next_back()?;
        (end > chunks.start).then(|| &self.parts[part])
    }

    /// Which shards are missing or partial, in words, or `None` if the run is whole.
    pub fn gaps(&self) -> Option<String> {
        let count = self.histogram.count();
        let planned = self.setup.as_ref()?.planned_count;
        let partial = self
            .parts
            .iter()
            .filter(|part| part.is_partial && count < planned);
        let partial = partial.map(|MergedFile { name, shard, .. }| {
            shard.map_or_else(
                || format!("{name} is partial"),
                |shard| format!("shard {shard} in {name} is partial"),
            )
        });
        let mut gaps: Vec<_> = self
            .missing()
            .map(|shard| format!("shard {shard} is missing"))
            .chain(partial)
            .take(MAX_NAMED + 1)
            .collect();
        if gaps.is_empty() && count == planned {
            return None;
        }
        if gaps.len() > MAX_NAMED {
            gaps[MAX_NAMED] = "and more".to_owned();
        }
        gaps.push(format!("{count} of {planned} rolls are here"));
        Some(gaps.join("; "))
    }

    /// The shards that were not given, where all the parts are of one split.
    fn missing(&self) -> impl Iterator<Item = Shard> {
        let split = |part: &MergedFile| part.shard.map_or(0, |shard| shard.parts);
        let parts = self
            .parts
            .iter()
            .map(split)
            .reduce(|a, b| if a == b { a } else { 0 })
            .unwrap_or(0);
        (1..=parts)
            .filter(move |&index| !self.shards.contains_key(&(index, parts)))
            .map(move |index| Shard { index, parts })
    }

    /// The whole run. It is an error if there are [`gaps`](Self::gaps).
    pub fn finish(self) -> Result<SimulationResult, Error> {
        match self.gaps() {
            Some(gaps) => Err(refusal(gaps)),
            None => self.finish_partial(),
        }
    }

    /// As much of the run as is here. It is an error if nothing is.
    pub fn finish_partial(self) -> Result<SimulationResult, Error> {
        let setup = self
            .setup
            .ok_or_else(|| refusal("there is nothing to merge"))?;
        let mut chunks: Vec<Range<u64>> = Vec::new();
        for (start, (end, _)) in self.chunks {
            match chunks.last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ => chunks.push(start..end),
            }
        }
        let is_whole = self.histogram.count() == setup.planned_count;
        // A partial result stays as old as its oldest rolls, so that they are checked again when it is resumed.
        let language = if is_whole {
            self.languages.last()
        } else {
            self.languages.first()
        };
        Ok(SimulationResult {
            language: language.copied().unwrap_or(LANGUAGE),
            name: self.series_name,
            chunks,
            histogram: self.histogram,
            outcomes: self.outcomes,
            table_budget: if is_whole { None } else { self.table_budget },
            ..SimulationResult::empty(setup, None)
        })
    }
}
