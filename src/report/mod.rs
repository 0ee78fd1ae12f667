//! Tables and charts of odds, and rolls written out, as the `dicevm` command prints them.
//!
//! A [`Request`] names expressions, sweeps and the chances that are wanted. It gives a [`Report`],
//! which can be written as text, JSON, CSV or SVG. Nothing here opens a file or a terminal.
//!
//! ```
//! use dicevm::Compiler;
//! use dicevm::report::Request;
//!
//! let request = Request::new(Compiler::new()).expression("1d20+@mod").sweep("mod", 3..=4).at_least(15);
//! let mut text = Vec::new();
//! request.exact()?.write_text(&mut text)?;
//! assert_eq!(String::from_utf8(text)?, "\
//! 1d20+@mod: exact
//!
//! | @mod | at least 15 |
//! |-----:|------------:|
//! |    3 |      45.00% |
//! |    4 |      50.00% |
//! ");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Draft`] builds the same report from simulations, and a [`RollReport`] writes one roll.
//! The fields of JSON and CSV are stable. Text and charts are for people, and may be laid out anew.

// The model. Every figure comes from here, so that the formats agree.
mod chance;
mod contest;
mod draft;
mod fractions;
mod notice;
mod parts;
mod questions;
mod reading;
mod request;
mod rows;
mod saved;
mod series;
mod yes_or_no;

// The formats.
mod chart;
mod csv;
mod figures;
mod json;
mod roll;
mod text;
mod voice;

use std::collections::BTreeMap;
use std::io::{self, Write};

pub use self::chart::is_chart;
pub use self::csv::csv_text;
pub use self::draft::{Draft, Job};
pub use self::json::write_json_line;
pub use self::notice::{Failure, Notice, Refusal};
use self::questions::Questions;
pub use self::questions::View;
pub use self::request::Request;
use self::request::Sweep;
pub use self::roll::RollReport;
use self::series::{Params, Series};
use crate::SimulationResult;

/// The answer to a [`Request`]. Its layout follows the request, whichever of the results failed.
#[derive(Clone, Debug)]
pub struct Report {
    /// How many expressions were asked about.
    expressions: usize,
    /// Whether any of them has a name.
    has_names: bool,
    /// The names of all the parameters, in alphabetical order.
    params: Vec<String>,
    sweeps: Vec<Sweep>,
    questions: Questions,
    /// In the order of their places.
    series: Vec<Series>,
    notices: Vec<Notice>,
}

impl Report {
    /// Adds what can be known only from all the results together.
    fn completed(mut self) -> Self {
        series::tell_apart(&mut self.series);
        self.questions.cover(&self.series);
        if !self.series.is_empty() {
            self.notices.extend(self.questions.drop_unknown_words(&self.series).into_iter().map(Notice::UnknownWord));
        }
        self
    }

    /// The warnings and failures, in the order in which they came up.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// The simulations that it holds: expression by expression, with the last sweep changing fastest.
    /// Saved in this order, they give the same report again through [`Request::of_results`].
    pub fn simulations(&self) -> impl Iterator<Item = &SimulationResult> {
        self.series.iter().filter_map(Series::run)
    }

    /// Writes tables for people, which are also Markdown. With no results, it writes nothing.
    pub fn write_text(&self, out: impl Write) -> io::Result<()> {
        self.write_text_within(usize::MAX, out)
    }

    /// The same, in lines of at most `width` columns, or 20 if that is more. Bars shrink, text wraps, and
    /// a wide table is split into several.
    pub fn write_text_within(&self, width: usize, mut out: impl Write) -> io::Result<()> {
        text::write(self, width, &mut out)
    }

    /// Writes a line of JSON for each result and each failure.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        json::write(self, &mut out)
    }

    /// Writes a row for each total or, for asked chances or a sweep with no [view](Request::view), for each
    /// result. Words, lists and records have a row for each outcome, even in a sweep.
    /// With no results, it writes nothing.
    pub fn write_csv(&self, mut out: impl Write) -> io::Result<()> {
        csv::write(self, &mut out)
    }

    /// A chart with all the expressions overlaid, or `None` if there is nothing to draw.
    pub fn svg(&self) -> Option<String> {
        let has_totals = self.series.iter().any(|series| series.size() > 0);
        if has_totals { chart::svg(self) } else { None }
    }

    fn has_only_numbers(&self) -> bool {
        self.series.iter().all(|series| series.shape.is_number())
    }

    fn has_fractions(&self) -> bool {
        self.series.iter().any(|series| series.fractions.is_some())
    }

    /// The view in which a sweep has the whole table of each value. Fractions of amounts need one, since
    /// a summary has no chances.
    fn view_of_sweep(&self) -> Option<View> {
        let is_amount = |series: &Series| series.shape.is_number() && !series.is_yes_or_no();
        let has_no_chances = || self.questions.measures().is_empty() && self.series.iter().any(is_amount);
        self.questions.view.or_else(|| (self.has_fractions() && has_no_chances()).then_some(View::Exactly))
    }

    /// The series of each expression that has any.
    fn by_expression(&self) -> impl Iterator<Item = &[Series]> {
        self.series.chunk_by(Series::is_of_same_expression)
    }

    /// The series that have each set of parameters. Those of one set are rolled against each other.
    fn by_params(&self) -> BTreeMap<&Params, Vec<&Series>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for series in &self.series {
            groups.entry(&series.params).or_default().push(series);
        }
        groups
    }
}
