//! The report as CSV: a row for each total or, for a sweep or asked chances, for each result.
//! Where any result is a word, a list or a record, the rows are outcomes in place of totals.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde::Serialize;

use super::Report;
use super::chance::{Chance, ChanceInterval};
use super::series::Series;
use super::table::{Cell, Unit};
use crate::{Outcome, Total, printable};

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum CsvField {
    Empty,
    Text(String),
    Total(Total),
    Real(f64),
    Flag(bool),
}

/// `text` as a field of CSV that is safe to show, and that a spreadsheet will not run as a formula.
pub fn csv_text(text: &str) -> String {
    // Spreadsheets in East Asian locales also run a cell that starts with a full-width sign.
    const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let text = printable(text);
    if text.trim_start().starts_with(FORMULA_SIGNS) {
        format!("'{text}")
    } else {
        text.into_owned()
    }
}

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let text = |field| match field {
        CsvField::Empty => String::new(),
        CsvField::Text(text) => csv_text(&text),
        CsvField::Total(total) => total.to_string(),
        CsvField::Real(number) => format!("{number:?}"),
        CsvField::Flag(flag) => flag.to_string(),
    };
    for_each_row(report, &mut |row| {
        write_record(row.into_iter().map(text).collect::<Vec<_>>(), false, out)
    })
}

pub fn all_rows(report: &Report) -> Vec<Vec<CsvField>> {
    let mut rows = Vec::new();
    let kept = for_each_row(report, &mut |row| {
        rows.push(row);
        Ok(())
    });
    kept.map_or(Vec::new(), |()| rows)
}

type TakeRow<'a> = &'a mut dyn FnMut(Vec<CsvField>) -> io::Result<()>;

fn for_each_row(report: &Report, take: TakeRow) -> io::Result<()> {
    let mut writer = CsvWriter {
        report,
        has_intervals: report.series.iter().any(|series| series.run().is_some()),
        has_fractions: report
            .series
            .iter()
            .any(|series| series.fractions.is_some()),
        headings: BTreeSet::new(),
        clashes: BTreeMap::new(),
        take,
    };
    let is_summed_up = !report.sweeps.is_empty() && report.view_of_sweep().is_none();
    if report.series.is_empty() {
        Ok(())
    } else if report.strategies().next().is_some() {
        writer.strategies()
    } else if is_summed_up || !report.measures.asked.is_empty() || report.baseline.is_some() {
        writer.summaries()
    } else if report.series.iter().all(|series| series.shape.is_number()) {
        writer.totals()
    } else {
        writer.outcomes()
    }
}

struct CsvWriter<'a> {
    report: &'a Report,
    has_intervals: bool,
    has_fractions: bool,
    /// The names of the columns so far.
    headings: BTreeSet<String>,
    /// How often each of the user's names has been found taken.
    clashes: BTreeMap<String, usize>,
    take: TakeRow<'a>,
}

impl CsvWriter<'_> {
    fn totals(&mut self) -> io::Result<()> {
        let own = [
            self.fixed(&["total", "name"], &[""]),
            self.chance_headings(&["exactly", "at_least", "at_most"]),
        ];
        self.write_headings(own.concat())?;
        for series in &self.report.series {
            for (total, chances) in series.every_row() {
                let mut row = vec![
                    CsvField::Total(total),
                    self.report
                        .measures
                        .name_of(total)
                        .map_or(CsvField::Empty, text),
                ];
                row.extend(chances.into_iter().flat_map(|chance| self.chance(chance)));
                row.extend(series.fraction(&(total..=total).into()).map(CsvField::Text));
                self.write(series, row)?;
            }
        }
        Ok(())
    }

    /// A row for each row of each strategy. Each name has a column for its lowest value, and one for its highest.
    fn strategies(&mut self) -> io::Result<()> {
        let report = self.report;
        let mut headings = self.fixed(&["choice", "text"], &[""]);
        let mut after_names = self.fixed(&["pick", "ties", "times"], &[""]);
        after_names.extend(self.fixed(&["worth", "cost"], &["_low", "_high"]));
        let choices = report
            .strategies()
            .flat_map(|(_, strategy)| &strategy.choices);
        let names: BTreeSet<_> = choices.flat_map(|choice| &choice.names).collect();
        for name in &names {
            headings.extend(self.users("name", name, &["_from", "_to"]));
        }
        self.write_headings([headings, after_names].concat())?;
        for (series, strategy) in report.strategies() {
            for (number, choice) in (1_i64..).zip(&strategy.choices) {
                for row in &choice.rows {
                    let mut fields = vec![CsvField::Total(number.into()), text(&choice.text)];
                    for name in &names {
                        let ends = choice
                            .names
                            .iter()
                            .position(|own| own == *name)
                            .map(|place| &row.state[place]);
                        fields.extend(
                            ends.map_or([CsvField::Empty, CsvField::Empty], |(low, high)| {
                                [low.clone(), high.clone()].map(value_field)
                            }),
                        );
                    }
                    let ties: Vec<_> = row.ties.iter().map(Outcome::to_string).collect();
                    fields.extend([
                        value_field(row.pick.clone()),
                        text(&ties.join("; ")),
                        CsvField::Real(row.times),
                    ]);
                    for ends in [Some(row.worth()), row.cost] {
                        fields.extend(
                            [ends.map(|ends| ends.0), ends.map(|ends| ends.1)]
                                .map(|end| end.map_or(CsvField::Empty, CsvField::Real)),
                        );
                    }
                    self.write(series, fields)?;
                }
            }
        }
        Ok(())
    }

    /// A record fills the columns of its fields, and any other outcome the column `outcome`.
    /// Where there were too many to keep, each total and each value of a field has a row to itself.
    fn outcomes(&mut self) -> io::Result<()> {
        const TOTAL: usize = 0;
        const OUTCOME: usize = 1;
        let mut own = self.fixed(&["total", "outcome"], &[""]);
        let chance_headings = self.chance_headings(&["exactly"]);
        let lead = self.lead_headings();
        let mut columns = BTreeMap::new();
        for name in self
            .report
            .series
            .iter()
            .flat_map(|series| series.shape.fields())
            .filter_map(|(name, _)| name)
        {
            columns.entry(name).or_insert_with(|| {
                own.extend(self.users("field", name, &[""]));
                own.len() - 1
            });
        }
        let blank = vec![CsvField::Empty; own.len()];
        (self.take)([lead, own, chance_headings].concat())?;

        for series in &self.report.series {
            let mut write =
                |fields: Vec<(usize, CsvField)>, chance: Chance, fraction: Option<String>| {
                    let mut row = blank.clone();
                    fields
                        .into_iter()
                        .for_each(|(column, field)| row[column] = field);
                    row.extend(
                        self.chance(chance)
                            .into_iter()
                            .chain(fraction.map(CsvField::Text)),
                    );
                    self.write(series, row)
                };
            let value_columns: Vec<_> = series
                .shape
                .fields()
                .map(|(name, _)| name.map_or(OUTCOME, |it| columns[it]))
                .collect();
            if let Some(outcomes) = series.outcomes() {
                let is_alone = series
                    .outcomes()
                    .is_some_and(|outcomes| outcomes.take(2).count() == 1);
                for it in outcomes {
                    let values = value_columns
                        .iter()
                        .copied()
                        .zip(it.outcome.into_values().map(value_field));
                    let fields = values.chain([(TOTAL, CsvField::Total(it.total))]).collect();
                    write(
                        fields,
                        series.chance_of(it.weight, is_alone),
                        it.fraction.map(ToString::to_string),
                    )?;
                }
                continue;
            }
            for (total, [exactly, ..]) in series.every_row() {
                write(vec![(TOTAL, CsvField::Total(total))], exactly, None)?;
            }
            let fields = series
                .run()
                .and_then(|run| run.counts_by_field())
                .unwrap_or_default();
            for (&column, counts) in value_columns.iter().zip(fields) {
                for (_, value, rolls) in counts.iter().flat_map(|counts| counts.iter()) {
                    write(
                        vec![(column, value_field(value.clone()))],
                        series.chance_of(rolls as f64, false),
                        None,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// The figures of the total, and then those that the text has beside them.
    fn summaries(&mut self) -> io::Result<()> {
        let report = self.report;
        let mut quantities = report.quantities(&report.all());
        let shares: Vec<_> = quantities
            .iter()
            .filter_map(|quantity| report.shares(quantity))
            .collect();
        if report.measures.summary().is_empty()
            && report.series.iter().all(|series| series.shape.is_number())
        {
            quantities.clear();
        }
        quantities.extend(shares);
        let verdicts = [
            (
                "reaches",
                report.questions.reach.is_some(),
                &report.verdicts.reaching,
            ),
            (
                "best",
                report.questions.best.is_some(),
                &report.verdicts.best,
            ),
        ];
        let verdicts: Vec<_> = verdicts
            .into_iter()
            .filter(|(_, is_asked, _)| *is_asked)
            .collect();
        let verdict_headings = self.fixed(
            &verdicts.iter().map(|(name, ..)| *name).collect::<Vec<_>>(),
            &[""],
        );
        let own = [
            self.fixed(&["mean"], self.interval_suffixes()),
            self.fixed(&["deviation", "min", "max"], &[""]),
        ];
        let mut headings = [self.lead_headings(), own.concat()].concat();
        for quantity in &quantities {
            let has_fraction = self.has_fractions && quantity.unit == Unit::Chance;
            let suffixes = if has_fraction {
                &["", "_fraction"]
            } else {
                self.interval_suffixes()
            };
            headings.extend(self.users("chance", &quantity.name, suffixes));
        }
        (self.take)([headings, verdict_headings].concat())?;
        for series in &report.series {
            let mut row = self.figure(series.mean(), series.mean_interval());
            row.push(series.deviation().map_or(CsvField::Empty, CsvField::Real));
            row.extend(
                [series.lowest(), series.highest()]
                    .map(|total| total.map_or(CsvField::Empty, CsvField::Total)),
            );
            for quantity in &quantities {
                let Cell {
                    value,
                    interval,
                    fraction,
                    text: _,
                } = quantity.cell(Some(series));
                row.extend(self.figure(value, interval));
                if self.has_fractions && quantity.unit == Unit::Chance {
                    row.push(fraction.map_or(CsvField::Empty, CsvField::Text));
                }
            }
            row.extend(
                verdicts
                    .iter()
                    .map(|(_, _, positions)| CsvField::Flag(positions.contains(&series.position))),
            );
            self.write(series, row)?;
        }
        Ok(())
    }

    /// What follows the name in each of the columns of one figure.
    fn interval_suffixes(&self) -> &'static [&'static str] {
        if self.has_intervals {
            &["", "_low", "_high"]
        } else {
            &[""]
        }
    }

    /// The columns of some chances, and then that of any fraction.
    fn chance_headings(&mut self, names: &[&str]) -> Vec<CsvField> {
        let fraction: &[&str] = if self.has_fractions {
            &["fraction"]
        } else {
            &[]
        };
        [
            self.fixed(names, self.interval_suffixes()),
            self.fixed(fraction, &[""]),
        ]
        .concat()
    }

    /// Programs rely on these names, so they are taken before any that the user chose.
    fn fixed(&mut self, names: &[&str], suffixes: &[&str]) -> Vec<CsvField> {
        let columns: Vec<_> = names
            .iter()
            .flat_map(|name| suffixes.iter().map(move |it| format!("{name}{it}")))
            .collect();
        self.headings.extend(columns.iter().cloned());
        columns.into_iter().map(CsvField::Text).collect()
    }

    /// A name that is taken gets its `kind` before it, and if need be a number after it.
    fn users(&mut self, kind: &str, name: &str, suffixes: &[&str]) -> Vec<CsvField> {
        let mut free = name.to_owned();
        let clashes = self.clashes.entry(name.to_owned()).or_default();
        while suffixes
            .iter()
            .any(|suffix| self.headings.contains(&format!("{free}{suffix}")))
        {
            *clashes += 1;
            free = if *clashes == 1 {
                format!("{kind}_{name}")
            } else {
                format!("{kind}_{name}_{clashes}")
            };
        }
        self.fixed(&[&free], suffixes)
    }

    /// The columns that every row starts with.
    fn lead_headings(&mut self) -> Vec<CsvField> {
        let mut names = vec!["expr", "method"];
        if self.report.has_names {
            names.push("series");
        }
        names.extend(self.report.questions.field.as_ref().map(|_| "field"));
        let mut columns = self.fixed(&names, &[""]);
        for name in &self.report.params {
            columns.extend(self.users("param", name, &[""]));
        }
        columns
    }

    fn write_headings(&mut self, own: Vec<CsvField>) -> io::Result<()> {
        let lead = self.lead_headings();
        (self.take)([lead, own].concat())
    }

    fn write(&mut self, series: &Series, own: Vec<CsvField>) -> io::Result<()> {
        let mut row = vec![text(&series.expr), text(series.method())];
        if self.report.has_names {
            row.push(series.name.as_deref().map_or(CsvField::Empty, text));
        }
        row.extend(series.field.as_deref().map(text));
        for name in &self.report.params {
            let number = series
                .params
                .get(name)
                .map_or(CsvField::Empty, |&value| CsvField::Total(value.into()));
            row.push(
                series
                    .text_params
                    .get(name)
                    .map_or(number, |dice| text(dice)),
            );
        }
        row.extend(own);
        (self.take)(row)
    }

    fn chance(&self, chance: Chance) -> Vec<CsvField> {
        self.figure(chance.number(), chance.interval())
    }

    /// A figure, which is empty if it is not known, and the ends of its interval if the report has such columns.
    fn figure(&self, value: Option<f64>, interval: Option<ChanceInterval>) -> Vec<CsvField> {
        let numbers = [value, interval.map(|it| it.low), interval.map(|it| it.high)];
        numbers
            .into_iter()
            .take(self.interval_suffixes().len())
            .map(|it| it.map_or(CsvField::Empty, CsvField::Real))
            .collect()
    }
}

fn text(text: &str) -> CsvField {
    CsvField::Text(text.to_owned())
}

fn value_field(value: Outcome) -> CsvField {
    match value {
        Outcome::Number(number) => CsvField::Total(number.into()),
        Outcome::Fraction(total) => CsvField::Total(total),
        Outcome::Word(word) => CsvField::Text(word),
        Outcome::List(_) | Outcome::Words(_) | Outcome::Record(_) => {
            CsvField::Text(value.to_string())
        }
    }
}

/// Writes one row, after the names of its fields if `with_headings`.
pub(super) fn write_record(
    record: impl serde::Serialize,
    with_headings: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    // Through a buffer, so that a closed pipe is still an error of its own kind.
    let mut writer = csv::WriterBuilder::new()
        .has_headers(with_headings)
        .buffer_capacity(256)
        .from_writer(Vec::new());
    writer.serialize(record)?;
    out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
}
