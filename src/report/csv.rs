//! The report as CSV: a row for each total or, for a sweep or asked chances, for each result.
//! Where any result is a word, a list or a record, the rows are outcomes.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use super::Report;
use super::chance::{Chance, Interval};
use super::parts::bare;
use super::request::Measure;
use super::series::{Extremes, RowChances, Series};
use crate::{Outcome, SimulationResult, printable};

/// `text` as a field of CSV that is safe to show, and that a spreadsheet will not run as a formula.
pub fn csv_text(text: &str) -> String {
    // Spreadsheets in East Asian locales also run a cell that starts with a full-width sign.
    const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let text = printable(text);
    if text.trim_start().starts_with(FORMULA_SIGNS) { format!("'{text}") } else { text.into_owned() }
}

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let Some(first) = report.series.first() else { return Ok(()) };
    let mut headings = Headings {
        has_intervals: first.run().is_some(),
        has_fractions: report.has_fractions(),
        taken: BTreeSet::new(),
        clashes: BTreeMap::new(),
    };
    let has_asked = !report.questions.asked().is_empty();
    if !has_asked && !report.has_only_numbers() {
        write_outcomes(report, &mut headings, out)
    } else if !has_asked && (report.sweeps.is_empty() || report.view_of_sweep().is_some()) {
        write_totals(report, &mut headings, out)
    } else {
        write_summaries(report, &mut headings, out)
    }
}

fn write_totals(report: &Report, headings: &mut Headings, out: &mut impl Write) -> io::Result<()> {
    let mut own = headings.fixed(&["total", "name"], &[""]);
    own.extend(headings.fixed(&["exactly", "at_least", "at_most"], headings.interval_suffixes()));
    own.extend(headings.fraction());
    write_row(&[headings.lead(report), own].concat(), out)?;
    for series in &report.series {
        let lead = lead(report, series);
        for (total, RowChances { exactly, at_least, at_most }) in series.every_row() {
            let mut row = lead.clone();
            row.extend([total.to_string(), csv_text(report.questions.name_of(total).unwrap_or_default())]);
            row.extend([exactly, at_least, at_most].into_iter().flat_map(chance_fields));
            row.extend(series.fraction(total..=total));
            write_row(&row, out)?;
        }
    }
    Ok(())
}

/// A record fills the columns of its fields, and any other outcome the column `outcome`.
/// Where there were too many to keep, each total and each value of a field has a row to itself.
fn write_outcomes(report: &Report, headings: &mut Headings, out: &mut impl Write) -> io::Result<()> {
    const TOTAL: usize = 0;
    const OUTCOME: usize = 1;
    let mut own = headings.fixed(&["total", "outcome"], &[""]);
    let chance_headings = [headings.fixed(&["exactly"], headings.interval_suffixes()), headings.fraction()].concat();
    let lead_headings = headings.lead(report);
    let mut columns = BTreeMap::new();
    for name in report.series.iter().flat_map(|series| series.shape.fields()).filter_map(|(name, _)| name) {
        columns.entry(name).or_insert_with(|| {
            own.extend(headings.users("field", name, &[""]));
            own.len() - 1
        });
    }
    let blank = vec![String::new(); own.len()];
    write_row(&[lead_headings, own, chance_headings].concat(), out)?;

    for series in &report.series {
        let lead = lead(report, series);
        // They come in the order of the outcomes.
        let mut fractions = series.fractions.iter().flat_map(|fractions| fractions.rows());
        let mut write = |cells: Vec<(usize, String)>, chance| {
            let mut own = blank.clone();
            cells.into_iter().for_each(|(column, cell)| own[column] = cell);
            let fraction = fractions.next().iter().map(|(_, fraction)| fraction.to_string()).collect();
            write_row(&[lead.clone(), own, chance_fields(chance), fraction].concat(), out)
        };
        let value_columns: Vec<_> =
            series.shape.fields().map(|(name, _)| name.map_or(OUTCOME, |name| columns[name])).collect();
        if let Some(outcomes) = series.outcomes() {
            let listed = series.outcomes().map_or(0, |outcomes| outcomes.take(2).count());
            for (total, outcome, weight) in outcomes {
                let values = value_columns.iter().copied().zip(outcome.into_values().map(|value| value_field(&value)));
                write(values.chain([(TOTAL, total.to_string())]).collect(), series.chance_of(weight, listed))?;
            }
            continue;
        }
        for (total, chances) in series.every_row() {
            write(vec![(TOTAL, total.to_string())], chances.exactly)?;
        }
        let fields = series.run().and_then(SimulationResult::counts_by_field).unwrap_or_default();
        for (&column, counts) in value_columns.iter().zip(fields) {
            for (_, value, rolls) in counts.iter().flat_map(|counts| counts.iter()) {
                write(vec![(column, value_field(value))], series.chance_of(rolls as f64, 0))?;
            }
        }
    }
    Ok(())
}

/// A negative number is not a formula, but a word that looks like one may be.
fn value_field(value: &Outcome) -> String {
    if let Outcome::Word(word) = value { csv_text(word) } else { bare(value) }
}

fn write_summaries(report: &Report, headings: &mut Headings, out: &mut impl Write) -> io::Result<()> {
    let measures = report.questions.measures();
    let mut own = headings.fixed(&["mean"], headings.interval_suffixes());
    own.extend(headings.fixed(&["deviation", "min", "max"], &[""]));
    let mut row = [headings.lead(report), own].concat();
    for Measure { name, totals: _ } in &measures {
        let suffixes = if headings.has_fractions { &["", "_fraction"] } else { headings.interval_suffixes() };
        row.extend(headings.users("chance", name, suffixes));
    }
    write_row(&row, out)?;
    for series in &report.series {
        let Extremes { min, max } = series.extremes();
        let mut row = lead(report, series);
        let mut mean = fields(series.mean(), series.mean_interval());
        if series.shape.total_is_a_place() {
            mean.fill(String::new());
        }
        row.extend(mean);
        row.extend([optional(series.deviation()), optional(min), optional(max)]);
        for Measure { name: _, totals } in &measures {
            row.extend(chance_fields(series.chance(totals.clone())));
            row.extend(series.fraction(totals.clone()));
        }
        write_row(&row, out)?;
    }
    Ok(())
}

/// Gives out the names of columns, each only once.
struct Headings {
    has_intervals: bool,
    has_fractions: bool,
    taken: BTreeSet<String>,
    /// How often each of the user's names has been found taken.
    clashes: BTreeMap<String, usize>,
}

impl Headings {
    /// What follows the name in each of the columns of one figure.
    fn interval_suffixes(&self) -> &'static [&'static str] {
        if self.has_intervals { &["", "_low", "_high"] } else { &[""] }
    }

    /// The column for the fraction of one total or outcome, if there is one.
    fn fraction(&mut self) -> Vec<String> {
        if self.has_fractions { self.fixed(&["fraction"], &[""]) } else { Vec::new() }
    }

    /// Programs rely on these names, so they are taken before any that the user chose.
    fn fixed(&mut self, names: &[&str], suffixes: &[&str]) -> Vec<String> {
        let columns: Vec<_> = names.iter().flat_map(|name| suffixed(name, suffixes)).collect();
        self.taken.extend(columns.iter().cloned());
        columns
    }

    /// A name that is taken gets its `kind` before it, and if need be a number after it.
    fn users(&mut self, kind: &str, name: &str, suffixes: &[&str]) -> Vec<String> {
        let mut columns = suffixed(name, suffixes);
        let clashes = self.clashes.entry(name.to_owned()).or_default();
        while columns.iter().any(|column| self.taken.contains(column)) {
            *clashes += 1;
            let number = if *clashes == 1 { String::new() } else { format!("_{clashes}") };
            columns = suffixed(&format!("{kind}_{name}{number}"), suffixes);
        }
        self.taken.extend(columns.iter().cloned());
        columns
    }

    /// The columns that every row starts with.
    fn lead(&mut self, report: &Report) -> Vec<String> {
        let mut columns = self.fixed(&["expr", "method"], &[""]);
        if report.has_names {
            columns.extend(self.fixed(&["series"], &[""]));
        }
        for name in &report.params {
            columns.extend(self.users("param", name, &[""]));
        }
        columns
    }
}

fn suffixed(name: &str, suffixes: &[&str]) -> Vec<String> {
    suffixes.iter().map(|suffix| csv_text(&format!("{name}{suffix}"))).collect()
}

fn lead(report: &Report, series: &Series) -> Vec<String> {
    let params = report.params.iter().map(|name| match series.text_params.get(name) {
        Some(text) => csv_text(text),
        None => optional(series.param(name)),
    });
    let name = report.has_names.then(|| csv_text(series.name.as_deref().unwrap_or_default()));
    [csv_text(&series.expr), series.method().to_owned()].into_iter().chain(name).chain(params).collect()
}

fn optional(number: Option<impl ToString>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

fn chance_fields(chance: Chance) -> Vec<String> {
    fields(chance.number(), chance.interval())
}

/// A figure, which is empty if it is not known, and the ends of any interval.
fn fields(figure: Option<f64>, interval: Option<Interval>) -> Vec<String> {
    let mut fields = vec![figure.map(|figure| format!("{figure:?}")).unwrap_or_default()];
    if let Some(Interval { low, high }) = interval {
        fields.extend([format!("{low:?}"), format!("{high:?}")]);
    }
    fields
}

fn write_row(fields: &[String], out: &mut impl Write) -> io::Result<()> {
    write_record(fields, false, out)
}

/// Writes one row, after the names of its fields if `with_headings`.
pub(super) fn write_record(record: impl serde::Serialize, with_headings: bool, out: &mut impl Write) -> io::Result<()> {
    // Through a buffer, so that a closed pipe is still an error of its own kind.
    let mut writer = csv::WriterBuilder::new().has_headers(with_headings).buffer_capacity(256).from_writer(Vec::new());
    writer.serialize(record)?;
    out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
}
