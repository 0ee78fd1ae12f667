//! One roll, written out.

mod json;
mod text;
mod tree;

use std::io::{self, Write};

use serde::Serialize;

use super::csv::write_record;
use super::{csv_text, write_json_line};
use crate::shape::ResultShape;
use crate::{Average, Bounds, Die, Outcome, Roll, Total};

/// A roll, and what is to be shown with it.
///
/// ```
/// use dicevm::report::RollReport;
///
/// let program = dicevm::compile("2d6+1")?;
/// let roll = dicevm::Roller::new().trace_faces(&program, &[3, 5])?;
/// let mut text = Vec::new();
/// RollReport::new(&roll).bounds(program.bounds()).write_text(&mut text)?;
/// assert_eq!(text, b"2d6+1: [3, 5]+1 = 9 (3-13)\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct RollReport<'a> {
    roll: &'a Roll,
    bounds: Option<Bounds>,
    average: Option<Average>,
    has_tree: bool,
    styles: Option<Styles>,
}

#[derive(Clone, Copy, Debug)]
struct Styles {
    die: fn(&Die) -> String,
    total: fn(i64) -> String,
}

#[derive(Serialize)]
struct CsvRow {
    expr: String,
    total: Total,
    text: String,
    min: Option<Total>,
    max: Option<Total>,
    range_exact: Option<bool>,
    average: Option<f64>,
    average_exact: Option<bool>,
    outcome: Option<String>,
}

impl<'a> RollReport<'a> {
    /// The roll alone.
    pub fn new(roll: &'a Roll) -> Self {
        Self {
            roll,
            bounds: None,
            average: None,
            has_tree: false,
            styles: None,
        }
    }

    /// Adds the lowest and highest totals there are, unless they are only the places of words.
    pub fn bounds(self, bounds: impl Into<Option<Bounds>>) -> Self {
        Self {
            bounds: bounds.into().filter(|_| self.total_is_an_amount()),
            ..self
        }
    }

    /// Adds the mean total, likewise.
    pub fn average(self, average: impl Into<Option<Average>>) -> Self {
        Self {
            average: average.into().filter(|_| self.total_is_an_amount()),
            ..self
        }
    }

    fn total_is_an_amount(&self) -> bool {
        !ResultShape::of(self.roll.program()).total_is_a_place()
    }

    /// The outcome, where the total is not all of it.
    fn outcome(&self) -> Option<Outcome> {
        (!self.roll.program().has_plain_total()).then(|| self.roll.outcome())
    }

    /// Adds the tree of the expression, with each node's result. CSV has no place for it.
    pub fn tree(self, has_tree: bool) -> Self {
        Self { has_tree, ..self }
    }

    /// Has the trace in text show each die and the total as these give them, such as in colour.
    pub fn styled(self, die: fn(&Die) -> String, total: fn(i64) -> String) -> Self {
        Self {
            styles: Some(Styles { die, total }),
            ..self
        }
    }

    /// Writes it for people, as its dialect's own tool would. A very long trace or tree is shortened.
    pub fn write_text(&self, mut out: impl Write) -> io::Result<()> {
        text::write(self, &mut out)
    }

    /// Writes the tree alone, with each node's result.
    pub fn write_tree(&self, mut out: impl Write) -> io::Result<()> {
        tree::write(
            self.roll,
            super::voice::Voice::of(self.roll.program().dialect()),
            &mut out,
        )
    }

    /// Writes one line of [Markdown](Roll::markdown), which fits a chat message. It has no place for the tree.
    pub fn write_markdown(&self, mut out: impl Write) -> io::Result<()> {
        let remarks = text::remarks(self);
        let room = crate::roll::LONGEST_MESSAGE.saturating_sub(remarks.encode_utf16().count());
        writeln!(out, "{}{remarks}", self.roll.markdown_within(room))
    }

    /// Writes one line of JSON, with every die.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        write_json_line(&json::RollJson::new(self), out)
    }

    /// Writes one row of CSV, under the names of its columns if `with_headings`.
    /// A fraction, a word, a list or a record is its `outcome`.
    pub fn write_csv(&self, mut out: impl Write, with_headings: bool) -> io::Result<()> {
        let outcome = self
            .outcome()
            .map(|outcome| outcome.to_string())
            .or_else(|| self.roll.fraction_text());
        let row = CsvRow {
            expr: csv_text(self.roll.program().source()),
            total: self.roll.true_total(),
            text: csv_text(&self.roll.text()),
            min: self.bounds.and_then(|bounds| bounds.lowest),
            max: self.bounds.and_then(|bounds| bounds.highest),
            range_exact: self.bounds.map(|bounds| bounds.exact),
            average: self.average.map(|average| average.value),
            average_exact: self.average.map(|average| average.exact),
            outcome: outcome.as_deref().map(csv_text),
        };
        write_record(row, with_headings, &mut out)
    }
}
