//! A roll for other programs, with the fields that `docs/command-line.md` lists.

use serde::{Serialize, Serializer};

use crate::{Critical, Die, Outcome, Roll, Term, Total};

#[derive(Serialize)]
struct RollFields<'a> {
    expr: &'a str,
    total: Total,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<Outcome>,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    tries: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Vec<i64>>,
    terms: Vec<TermFields<'a>>,
    comment: Option<String>,
    warnings: Vec<&'a str>,
    crit: Option<Critical>,
    faces: Vec<i64>,
    by_label: Vec<(Option<&'a str>, i64)>,
}

#[derive(Serialize)]
struct TermFields<'a> {
    start: usize,
    end: usize,
    label: Option<&'a str>,
    sides: Option<i64>,
    total: Option<i64>,
    dice: Dice<'a>,
}

/// Written one at a time, since a roll may have a million.
struct Dice<'a>(&'a [Die], &'a Roll);

#[derive(Serialize)]
struct DieFields {
    value: i64,
    flags: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    natural: Option<i64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    replaced: Vec<i64>,
}

/// As the command's JSON has it.
impl Serialize for Roll {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let program = self.program();
        let terms = self.terms();
        let starts: Vec<_> = program.source().char_indices().map(|(at, _)| at).collect();
        let character = |byte: usize| starts.partition_point(|&start| start < byte);
        let term_fields = terms.iter().map(|term: &Term| TermFields {
            start: character(term.span().start),
            end: character(term.span().end),
            label: term.label(),
            sides: term.sides(),
            total: term.total(),
            dice: Dice(term.dice(), self),
        });
        RollFields {
            expr: program.source(),
            total: self.true_total(),
            value: self.true_total().whole().is_none().then(|| self.value()),
            outcome: (!program.has_plain_total()).then(|| self.outcome()),
            text: self.text(),
            tries: program.code().has_condition().then(|| self.tries()),
            values: self.values(),
            terms: term_fields.collect(),
            comment: program.comment(),
            warnings: program
                .warnings()
                .iter()
                .map(|warning| warning.message())
                .collect(),
            crit: self.critical(),
            faces: self.faces(),
            by_label: self.totals_by_label(),
        }
        .serialize(serializer)
    }
}

impl Serialize for Dice<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(dice, roll) = self;
        serializer.collect_seq(dice.iter().map(|die| DieFields {
            value: die.value(),
            flags: die.flags().map(|flag| flag.name()).collect(),
            natural: Some(die.natural()).filter(|&natural| natural != die.value()),
            replaced: roll.replaced(die),
        }))
    }
}
