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
//! [`Request::simulate`] and a [`Draft`] build the same report from simulations, and a [`RollReport`] writes one roll.
//! The fields of JSON and CSV are stable. Text and charts are for people, and may be laid out anew.

// The figures.
#[cfg(feature = "anydice")]
mod anydice;
mod chance;
mod contest;
mod draft;
mod meaning;
mod measures;
mod metadata;
mod notice;
mod quantity;
mod questions;
mod request;
mod rows;
mod saved;
mod series;
mod verdicts;

// The paragraphs and tables that hold them.
mod figures;
mod layout;
mod spacing;
mod table;

// The formats.
mod chart;
mod csv;
mod json;
mod roll;
mod text;
mod voice;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::ops::RangeBounds;

use serde::Serialize;

pub use self::chart::is_chart;
pub use self::csv::csv_text;
pub use self::draft::{Draft, Job};
pub use self::json::write_json_line;
use self::layout::Audience;
use self::measures::Measures;
pub use self::notice::{Failure, Notice, Refusal};
use self::questions::Questions;
pub use self::questions::{Best, Goal, View};
use self::request::ParameterSweep;
pub use self::request::Request;
pub use self::roll::RollReport;
use self::series::{Params, Series};
use self::verdicts::Verdicts;
use crate::shape::ResultShape;
use crate::{SimulationResult, Strategy, plain_form, printable};

/// The answer to a [`Request`]. Its layout follows the request, whichever of the results failed.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// How many expressions were asked about.
    expressions: usize,
    /// Whether any of them has a name.
    has_names: bool,
    /// The names of all the parameters, in alphabetical order.
    params: Vec<String>,
    sweeps: Vec<ParameterSweep>,
    questions: Questions,
    /// In the order of their positions. Where a field was chosen, these are that field's.
    series: Vec<Series>,
    notices: Vec<Notice>,

    // `complete` works out the rest.
    /// Where a field was chosen, the whole results.
    records: Vec<Series>,
    measures: Measures,
    /// The index of the expression that the others are shares of.
    baseline: Option<usize>,
    verdicts: Verdicts,
    has_contests: bool,
}

impl Report {
    /// Adds what can be known only from all the results together.
    fn complete(mut self) -> Self {
        series::tell_apart(&mut self.series);
        if let Some(field) = self
            .questions
            .field
            .clone()
            .filter(|_| !self.series.is_empty())
        {
            self.choose_field(plain_form(&field).trim());
        }
        if self.series.is_empty() {
            return self;
        }
        self.measures = Measures::resolve(&self.questions, &self.series, &mut self.notices);
        if let Some(view) = self.questions.view
            && let Some(word) = self.series.iter().flat_map(Series::words).next()
            && self.series.iter().all(Series::has_words)
        {
            self.notices.extend(
                self.measures
                    .words_in_view(view, word, &self.series)
                    .err()
                    .map(|notice| *notice),
            );
        }
        if let Some(name) = self.questions.against.as_deref().map(str::trim) {
            let is_named = |series: &&Series| {
                series.display_name().eq_ignore_ascii_case(name) || series.expr == name
            };
            self.baseline = self
                .series
                .iter()
                .find(is_named)
                .map(|series| series.position.expression);
            if self.baseline.is_none() {
                self.notices.push(Notice::Unanswered(format!(
                    "no series is called `{}`",
                    printable(name)
                )));
            }
        }
        if self.questions.choices && self.strategies().next().is_none() {
            let reason =
                "there is no strategy to show: that takes exact odds, and a `choose` or a `rival`";
            self.notices.push(Notice::Unanswered(reason.to_owned()));
        }
        match Verdicts::of(&self) {
            Ok(verdicts) => self.verdicts = verdicts,
            Err(reason) => self.notices.push(Notice::Unanswered(reason.to_owned())),
        }
        self.has_contests = contest::are_affordable(self.by_params().values());
        self
    }

    /// Puts the series of a field in place of each record.
    fn choose_field(&mut self, name: &str) {
        let fields = self.fields().join(", ");
        let is_known = self.fields().contains(&name);
        self.records = std::mem::take(&mut self.series);
        let mut reasons = BTreeSet::new();
        for record in &self.records {
            let whose = record.display_name();
            if !matches!(record.shape, ResultShape::Record(_)) {
                reasons.insert(format!(
                    "`{whose}` is not a record, so it has no field `{}`",
                    printable(name)
                ));
            } else if !is_known {
                reasons.insert(format!(
                    "there is no field `{}`; the fields are {fields}",
                    printable(name)
                ));
            } else if let Some(part) = record.field_named(name) {
                self.series.push(part);
            } else {
                reasons.insert(format!(
                    "the field `{name}` of `{whose}` has too many different values to count"
                ));
            }
        }
        self.notices
            .extend(reasons.into_iter().map(Notice::Unanswered));
    }

    /// The warnings and failures, in the order in which they came up.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// The names of the fields of its records, any of which [`Request::field`] can choose.
    pub fn fields(&self) -> Vec<&str> {
        let mut seen = BTreeSet::new();
        let fields = self
            .whole_results()
            .iter()
            .flat_map(|series| series.shape.fields());
        fields
            .filter_map(|(name, _)| name)
            .filter(|name| seen.insert(*name))
            .collect()
    }

    /// Whether it has no results at all.
    pub fn is_empty(&self) -> bool {
        self.series.is_empty()
    }

    /// The simulations that it holds: expression by expression, with the last sweep changing fastest.
    /// Saved in this order, they give the same report again through [`Request::of_results`].
    pub fn simulations(&self) -> impl Iterator<Item = &SimulationResult> {
        self.whole_results().iter().filter_map(Series::run)
    }

    /// Writes tables for people, which are also Markdown. With no results, it writes nothing.
    pub fn write_text(&self, out: impl Write) -> io::Result<()> {
        self.write_text_within(usize::MAX, out)
    }

    /// The same, in lines of at most `width` columns, or 20 if that is more. Bars shrink, text wraps, and
    /// a wide table is split into several.
    pub fn write_text_within(&self, width: usize, mut out: impl Write) -> io::Result<()> {
        text::write(layout::blocks(self, Audience::Text), width, &mut out)
    }

    /// The same paragraphs and tables as data. For a page that `scrolls`, tables are longer.
    pub fn blocks(&self, scrolls: bool) -> impl Serialize + use<> {
        layout::blocks(
            self,
            if scrolls {
                Audience::Page
            } else {
                Audience::Text
            },
        )
    }

    /// Writes a line of JSON for each result and each failure.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        json::write(self, &mut out)
    }

    /// Writes a row for each total or outcome. For asked chances, or a sweep with no [view](Request::view),
    /// it writes a row for each result. With no results, it writes nothing.
    pub fn write_csv(&self, mut out: impl Write) -> io::Result<()> {
        csv::write(self, &mut out)
    }

    /// The same rows as data, after one of headings. Each field is text, a number or null, and none is escaped.
    pub fn rows(&self) -> impl Serialize + use<> {
        csv::all_rows(self)
    }

    /// A chart with all the expressions overlaid, or `None` if there is nothing to draw.
    pub fn svg(&self) -> Option<String> {
        chart::svg(self, &layout::blocks(self, Audience::Chart))
    }

    fn all(&self) -> Vec<&Series> {
        self.series.iter().collect()
    }

    /// Each result that has some choice, with its strategy, if those were asked for.
    fn strategies(&self) -> impl Iterator<Item = (&Series, &Strategy)> {
        let all = self
            .whole_results()
            .iter()
            .filter_map(|series| Some((series, series.strategy.as_deref()?)));
        all.filter(|(_, strategy)| !strategy.choices.is_empty())
    }

    fn whole_results(&self) -> &[Series] {
        if self.records.is_empty() {
            &self.series
        } else {
            &self.records
        }
    }

    /// The view in which a sweep has the whole table of each value. Fractions of amounts need one, since
    /// a summary has no chances.
    fn view_of_sweep(&self) -> Option<View> {
        let needs_one = |series: &Series| series.fractions.is_some() && !series.has_words();
        let has_no_chances =
            self.measures.summary().is_empty() && self.series.iter().any(needs_one);
        self.questions
            .view
            .or(has_no_chances.then_some(View::Exactly))
    }

    /// The series of each expression that has any.
    fn by_expression(&self) -> impl Iterator<Item = &[Series]> {
        self.series
            .chunk_by(|one, next| one.position.expression == next.position.expression)
    }

    /// The series that have each set of parameters. Those of one set are rolled against each other.
    fn by_params(&self) -> BTreeMap<&Params, Vec<&Series>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for series in self
            .series
            .iter()
            .filter(|series| !series.shape.total_is_a_place())
        {
            groups.entry(&series.params).or_default().push(series);
        }
        groups
    }

    /// The value that each sweep gave a series.
    fn point_of(&self, series: &Series) -> Vec<i64> {
        self.sweeps
            .iter()
            .map(|sweep| {
                series
                    .params
                    .get(&sweep.name)
                    .copied()
                    .unwrap_or(sweep.values[0])
            })
            .collect()
    }

    /// The values of the sweeps that have some `indexes`, as in `@n=3, @sides=6`.
    fn swept_values(&self, series: &Series, indexes: impl RangeBounds<usize>) -> String {
        let values = self
            .sweeps
            .iter()
            .zip(self.point_of(series))
            .enumerate()
            .filter(|(index, _)| indexes.contains(index));
        let value = |(_, (sweep, value)): (_, (&ParameterSweep, i64))| match self
            .questions
            .param_label(&sweep.name)
        {
            name if name.starts_with('@') => format!("{name}={value}"),
            label => format!("{label} {value}"),
        };
        values.map(value).collect::<Vec<_>>().join(", ")
    }

    /// The same after the name of the series, unless it is the only expression.
    fn describe(&self, series: &Series, indexes: impl RangeBounds<usize>) -> String {
        let name = if self.expressions > 1 || self.sweeps.is_empty() {
            series.display_name()
        } else {
            String::new()
        };
        let values = self.swept_values(series, indexes);
        if name.is_empty() || values.is_empty() {
            name + &values
        } else {
            format!("{name} with {values}")
        }
    }
}
