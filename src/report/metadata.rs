//! What the text of an expression says of all its results, whatever numbers its parameters have.

use std::collections::BTreeMap;

use super::meaning::{self, Meaning};
use crate::shape::ResultShape;
use crate::{Outcome, Program, SimulationResult};

#[derive(Debug, Default)]
pub struct Metadata {
    /// The parameters that the text does not use.
    pub unused: Vec<String>,
    /// What the values of each field stand for.
    pub meanings: Vec<Meaning>,
    /// The word that each number stands for, whichever field gives it.
    pub words: BTreeMap<i64, String>,
    /// The number of each word, by its spelling in lower case.
    pub numbers: BTreeMap<String, i64>,
}

impl Metadata {
    pub fn of(program: &Program) -> Self {
        let is_unused = |name: &&str| program.params_used().all(|(used, _)| used != *name);
        let unused = program
            .params()
            .map(|(name, _)| name)
            .filter(is_unused)
            .map(str::to_owned)
            .collect();
        let mut metadata = Self {
            unused,
            meanings: meaning::of_fields(program),
            ..Self::default()
        };
        (0..)
            .zip(program.words())
            .for_each(|(number, word)| metadata.add_word(number, word));
        metadata
    }

    /// The metadata of the saved results of one expression. This release may refuse its text, or read it in
    /// another way, so the text is believed only where it agrees with what was rolled.
    pub fn of_saved(runs: &[SimulationResult]) -> Self {
        let Some(first) = runs.first() else {
            return Self::default();
        };
        let rolled: BTreeMap<_, _> = runs
            .iter()
            .flat_map(SimulationResult::words_by_total)
            .collect();
        if let Ok(program) = first.program()
            && ResultShape::of(&program) == *first.shape()
        {
            let metadata = Self::of(&program);
            if rolled.iter().all(|(number, word)| {
                metadata
                    .words
                    .get(number)
                    .is_some_and(|known| known == word)
            }) {
                return metadata;
            }
        }
        let mut metadata = Self::default();
        rolled
            .into_iter()
            .for_each(|(number, word)| metadata.add_word(number, word));
        for run in runs {
            let fields = run
                .shape()
                .fields()
                .filter_map(|(name, _)| run.field(name?));
            for (value, _) in fields.flatten() {
                if let Outcome::Word(word) = value {
                    let unused_number = metadata
                        .words
                        .keys()
                        .last()
                        .map_or(0, |last| last.saturating_add(1));
                    metadata.add_word(unused_number, &word);
                }
            }
        }
        metadata
    }

    fn add_word(&mut self, number: i64, word: &str) {
        if *self
            .numbers
            .entry(word.to_ascii_lowercase())
            .or_insert(number)
            == number
        {
            self.words.insert(number, word.to_owned());
        }
    }
}
