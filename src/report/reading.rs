//! What the text of an expression says of all its results, whatever numbers its parameters have.

use std::collections::BTreeMap;

use super::yes_or_no;
use crate::shape::Shape;
use crate::{Program, SimulationResult};

#[derive(Debug, Default)]
pub struct Reading {
    /// The parameters that the text does not use.
    pub unused: Vec<String>,
    /// Whether each field is a yes or a no.
    pub yes_or_no: Vec<bool>,
    /// The word that each total stands for, if totals stand for any.
    pub words: BTreeMap<i64, String>,
    /// The place of each word in the text, whichever field gives it.
    pub ranks: BTreeMap<String, usize>,
}

impl Reading {
    pub fn of(program: &Program) -> Self {
        let is_unused = |name: &&str| program.params_used().all(|(used, _)| used != *name);
        let unused = program.params().map(|(name, _)| name).filter(is_unused).map(str::to_owned).collect();
        let shape = Shape::of(program);
        let yes_or_no = yes_or_no::fields(program, &shape);
        let vocabulary = || (0..).map_while(|place| program.syntax().vocabulary.word(place)).map(str::to_owned);
        let words = if shape.total_is_a_place() {
            (0..).zip(vocabulary()).collect()
        } else {
            Self::of_number(yes_or_no.first() == Some(&true)).words
        };
        Self { unused, yes_or_no, words, ranks: vocabulary().zip(0..).collect() }
    }

    /// That of the saved results of one expression. This release may refuse its text, or read it in another
    /// way, so the text is believed only where it agrees with what was rolled.
    pub fn of_saved(runs: &[SimulationResult]) -> Self {
        let Some(first) = runs.first() else { return Self::default() };
        let rolled: BTreeMap<_, _> = runs.iter().flat_map(SimulationResult::words_by_total).collect();
        if let Ok(program) = first.program()
            && Shape::of(&program) == *first.shape()
        {
            let reading = Self::of(&program);
            let has_word = |(total, word): (&i64, &&str)| reading.words.get(total).is_some_and(|known| known == word);
            if rolled.iter().all(has_word) {
                return reading;
            }
        }
        let words: BTreeMap<_, _> = rolled.into_iter().map(|(total, word)| (total, word.to_owned())).collect();
        Self { ranks: words.values().cloned().zip(0..).collect(), words, ..Self::default() }
    }

    /// That of a number on its own, such as a field.
    pub fn of_number(is_yes_or_no: bool) -> Self {
        let mut words = BTreeMap::new();
        if is_yes_or_no {
            words.extend([(0, "no".to_owned()), (1, "yes".to_owned())]);
        }
        Self { unused: Vec::new(), yes_or_no: vec![is_yes_or_no], words, ranks: BTreeMap::new() }
    }
}
