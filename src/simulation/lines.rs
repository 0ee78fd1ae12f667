//! A file of several results, one a line.
//!
//! Each line gives its position, so that a file which has lost some lines is not taken for whole. The text
//! of the rules is written once, and later lines have only its checksum.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::file::refusal;
use super::rules::RecordedRules;
use crate::{Error, SimulationResult};

/// Where a result stands among those that were saved together.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct LinePosition {
    /// From 1.
    index: u64,
    of: u64,
}

impl SimulationResult {
    /// Several results as one file, with a line of JSON for each. Rules that they share are written once.
    ///
    /// ```
    /// use dicevm::{Simulation, SimulationResult};
    ///
    /// let roll = |text| Simulation::new(&dicevm::compile(text)?).count(1_000).run();
    /// let results = [roll("2d6")?, roll("1d12")?];
    /// let file = SimulationResult::to_json_lines(&results);
    /// assert_eq!(SimulationResult::from_json_lines(&file)?, results);
    ///
    /// let first_line = file.lines().next().unwrap();
    /// assert!(SimulationResult::from_json_lines(first_line).is_err());
    /// assert_eq!(SimulationResult::from_some_json_lines(first_line)?, results[..1]);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn to_json_lines<'a>(results: impl IntoIterator<Item = &'a Self>) -> String {
        let results: Vec<_> = results.into_iter().collect();
        let mut writer = LineWriter::new(results.len());
        results
            .into_iter()
            .map(|result| writer.next_line(result) + "\n")
            .collect()
    }

    /// Reads a whole file of results, even if a tool such as `jq` has laid it out again.
    /// It is an error if some of the results that were saved together are missing.
    pub fn from_json_lines(text: &str) -> Result<Vec<Self>, Error> {
        let (results, positions) = read(text)?;
        check_none_is_missing(&positions)?;
        Ok(results)
    }

    /// The same, for a file that may have lost some of its lines.
    pub fn from_some_json_lines(text: &str) -> Result<Vec<Self>, Error> {
        read(text).map(|(results, _)| results)
    }
}

/// Writes the lines of one file in turn.
pub(crate) struct LineWriter {
    position: LinePosition,
    recent: RecentRules,
}

impl LineWriter {
    pub fn new(lines: usize) -> Self {
        Self {
            position: LinePosition {
                index: 0,
                of: lines as u64,
            },
            recent: RecentRules::default(),
        }
    }

    pub fn next_line(&mut self, result: &SimulationResult) -> String {
        self.position.index += 1;
        let has_other_lines = self.position.of > 1;
        result.to_line(has_other_lines.then_some(self.position), &mut self.recent)
    }
}

fn read(text: &str) -> Result<(Vec<SimulationResult>, Vec<LinePosition>), Error> {
    let mut results = Vec::new();
    let mut positions = Vec::new();
    let mut recent = RecentRules::default();
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut start = 0;
    while let Some(value) = values.next() {
        // Text that is not JSON is handed on whole, for the one message about it.
        let end = if value.is_ok() {
            values.byte_offset()
        } else {
            text.len()
        };
        let (result, position) = SimulationResult::from_line(&text[start..end], &mut recent)?;
        results.push(result);
        positions.extend(position);
        start = end;
    }
    if results.is_empty() {
        return Err(refusal("it is empty"));
    }
    Ok((results, positions))
}

/// Whole files may have been put end to end, so an index may come several times, but each as often as the others.
fn check_none_is_missing(positions: &[LinePosition]) -> Result<(), Error> {
    let mut by_length: BTreeMap<u64, BTreeMap<u64, usize>> = BTreeMap::new();
    for position in positions {
        *by_length
            .entry(position.of)
            .or_default()
            .entry(position.index)
            .or_default() += 1;
    }
    for (length, copies_by_index) in by_length {
        let most_copies = copies_by_index.values().max();
        if let Some(missing) = (1..=length).find(|index| copies_by_index.get(index) != most_copies)
        {
            return Err(refusal(format!(
                "it is cut short: result {missing} of {length} is missing"
            )));
        }
    }
    Ok(())
}

/// The rules that a file last gave the text of, with their checksum.
#[derive(Default)]
pub(super) struct RecentRules(Option<(RecordedRules, String)>);

impl RecentRules {
    pub fn has(&self, rules: &RecordedRules) -> bool {
        self.0.as_ref().is_some_and(|(recent, _)| recent == rules)
    }

    /// The checksum of `rules`, which become the recent ones if they have any text.
    pub fn checksum_of(&mut self, rules: &RecordedRules) -> String {
        match &self.0 {
            Some((recent, checksum)) if recent == rules => checksum.clone(),
            _ if rules.files().is_empty() => rules.checksum(),
            _ => self.0.insert((rules.clone(), rules.checksum())).1.clone(),
        }
    }

    /// The recent rules, if a line's own `rules` are those or their checksum. Older formats repeat the text
    /// in every line, and only one copy of it is kept.
    pub fn shared(&mut self, rules: RecordedRules) -> RecordedRules {
        let checksum = self.checksum_of(&rules);
        match &self.0 {
            Some((recent, recent_checksum)) if *recent_checksum == checksum => recent.clone(),
            Some(_) | None => rules,
        }
    }
}
