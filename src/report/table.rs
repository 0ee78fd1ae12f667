//! The paragraphs and tables of a report. Text, notebooks, web pages and charts only render these.

use serde::Serialize;

use super::View;
use super::chance::{Chance, ChanceInterval};
use super::figures::{self, bound, decimal, with_margin};
use super::measures::Totals;
use super::rows::{Row, in_words};
use super::series::Series;

pub const UNKNOWN: &str = "unknown";

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Block {
    Paragraph(String),
    /// A further line of the paragraph before it.
    Line(String),
    Table(Table),
}

#[derive(Default, Serialize)]
pub struct Table {
    pub columns: Vec<Column>,
    /// How many of the first columns say what a row is.
    pub keys: usize,
    /// The ways in which a chart shows it.
    pub drawings: Vec<Drawing>,
    /// The index of the column that text follows with a bar in each row.
    #[serde(skip)]
    pub bars: Option<usize>,
    /// Whether all the figures are of one kind, so that they get the same decimals.
    #[serde(skip)]
    pub is_uniform: bool,
}

#[derive(Serialize)]
pub struct Column {
    pub heading: String,
    pub cells: Vec<Cell>,
    /// Words are set to the left, and figures to the right.
    pub has_words: bool,
}

/// A figure with all that is known of its certainty, or else plain text.
#[derive(Clone, Default, Serialize)]
pub struct Cell {
    /// For people. It has only the digits that are sure, and any margin.
    pub text: String,
    /// `None` for text, and for a figure that is not known.
    pub value: Option<f64>,
    /// The 95% interval of a simulated figure.
    pub interval: Option<ChanceInterval>,
    #[serde(skip)]
    pub fraction: Option<String>,
}

/// One panel of a chart.
#[derive(Serialize)]
pub struct Drawing {
    pub title: String,
    #[serde(flatten)]
    pub form: Form,
    /// What the figures are, for their axis or their scale of colours.
    pub subject: String,
    pub unit: Unit,
    /// The name in the legend and the index of each column that is drawn.
    pub series: Vec<(String, usize)>,
    /// Whether the series follow each other as the values of a sweep do, so that their colours should too.
    pub is_ordered: bool,
}

#[derive(Serialize)]
#[serde(tag = "form", rename_all = "lowercase")]
pub enum Form {
    /// The rows are totals. A flag has its text, and the totals that it marks.
    Totals {
        view: View,
        /// See [`totals_to_scale`](super::spacing::totals_to_scale).
        #[serde(skip_serializing_if = "Option::is_none")]
        values: Option<Vec<Option<f64>>>,
        #[serde(skip)]
        rows: Vec<Row>,
        #[serde(skip)]
        flags: Vec<(String, Vec<Row>)>,
    },
    /// The rows have names.
    Bars,
    /// The rows are the values of a sweep.
    Lines { values: Vec<i64> },
    /// The same, where the figures of each row add up to 1.
    Stacked,
    /// The columns are values too. With `winners`, the value of a cell is the index of one of those names.
    Map {
        down: String,
        across: String,
        winners: Vec<String>,
        /// What is said of a cell that has none of them.
        no_winner: &'static str,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Chance,
    Number,
    /// A share of another series' figure, which is written in percent.
    Share,
}

impl Table {
    /// A table that has only its first column, which says what each row is.
    pub fn keyed(heading: &str, labels: impl IntoIterator<Item = String>, has_words: bool) -> Self {
        let mut table = Self {
            keys: 1,
            ..Self::default()
        };
        table.add_text(heading, labels, has_words);
        table
    }

    /// Adds a column of figures, and returns its index.
    pub fn add(&mut self, heading: &str, cells: impl IntoIterator<Item = Cell>) -> usize {
        self.columns.push(Column {
            heading: heading.to_owned(),
            cells: cells.into_iter().collect(),
            has_words: false,
        });
        self.columns.len() - 1
    }

    pub fn add_text(
        &mut self,
        heading: &str,
        texts: impl IntoIterator<Item = String>,
        has_words: bool,
    ) {
        let index = self.add(heading, texts.into_iter().map(Cell::of_text));
        self.columns[index].has_words = has_words;
    }

    /// Adds the columns that sum up a number, after its mean. There is a row for each of `all`.
    pub fn add_spread(&mut self, all: &[&Series]) {
        self.add_text(
            "deviation",
            all.iter().map(|series| deviation(series)),
            false,
        );
        for (heading, percent) in [("5%", 5), ("median", 50), ("95%", 95)] {
            self.add_text(
                heading,
                all.iter().map(|series| percentile(series, percent)),
                false,
            );
        }
        self.add_text("range", all.iter().map(|series| range(series)), false);
    }
}

impl Drawing {
    pub fn of_chances(title: String, form: Form, series: Vec<(String, usize)>) -> Self {
        Self {
            title,
            form,
            subject: "chance".to_owned(),
            unit: Unit::Chance,
            series,
            is_ordered: false,
        }
    }
}

impl Cell {
    pub fn of_text(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }

    /// Stands where there is no result.
    pub fn missing() -> Self {
        Self::of_text("-".to_owned())
    }

    pub fn of_chance(chance: Chance, fraction: Option<String>) -> Self {
        let text = fraction.clone().unwrap_or_else(|| figures::cell(chance));
        Self {
            text,
            value: chance.number(),
            interval: chance.interval(),
            fraction,
        }
    }

    pub fn of_totals(series: &Series, totals: &Totals) -> Self {
        Self::of_chance(series.chance(totals), series.fraction(totals))
    }

    pub fn of_mean(series: &Series) -> Self {
        let value = series.mean();
        let interval = series.mean_interval();
        let text = value.map_or_else(|| UNKNOWN.to_owned(), |mean| with_margin(mean, interval));
        Self {
            text,
            value,
            interval,
            fraction: None,
        }
    }
}

pub fn deviation(series: &Series) -> String {
    series
        .deviation()
        .map_or_else(|| UNKNOWN.to_owned(), decimal)
}

pub fn percentile(series: &Series, percent: u8) -> String {
    series
        .percentile(percent.into())
        .map_or_else(|| Cell::missing().text, |totals| in_words(&totals))
}

pub fn range(series: &Series) -> String {
    let range = format!(
        "{} to {}",
        bound(series.lowest(), "-∞"),
        bound(series.highest(), "∞")
    );
    match series.odds() {
        None if series.size() == 0 => Cell::missing().text,
        Some(odds) if !odds.bounds().exact => format!("within {range}"),
        Some(_) | None => range,
    }
}
