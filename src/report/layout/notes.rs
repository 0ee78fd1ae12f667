//! What stands above and below the tables: how the figures were found, and how to read them.

use super::Layout;
use crate::report::Report;
use crate::report::chance::Chance;
use crate::report::figures::{grouped, in_full};
use crate::report::measures::{Measure, Totals};
use crate::report::series::Series;
use crate::report::table::{Block, UNKNOWN};
use crate::shape::ResultShape;

/// Says whether some series are exact or simulated, and all that bears on how far to trust them.
pub fn method(all: &[&Series]) -> String {
    let field = all[0]
        .field
        .as_ref()
        .map(|field| format!("the field {field}, "))
        .unwrap_or_default();
    field
        + &if all.iter().any(|series| series.run().is_some()) {
            simulated(all)
        } else {
            exact(all)
        }
}

fn exact(all: &[&Series]) -> String {
    let tail = all
        .iter()
        .filter_map(|series| series.odds())
        .map(|odds| odds.tail())
        .fold(0.0, f64::max);
    if tail > 0.0 {
        format!("exact, but for a tail of {tail:.0e} that was cut off")
    } else if all
        .iter()
        .any(|series| series.unlisted > 0.0 && series.fractions.is_none())
    {
        "exact, but for chances under 1e-300".to_owned()
    } else {
        "exact".to_owned()
    }
}

fn simulated(all: &[&Series]) -> String {
    let runs: Vec<_> = all.iter().filter_map(|series| series.run()).collect();
    let first = runs[0];
    let fewest = runs.iter().map(|run| run.count()).fold(u64::MAX, u64::min);
    let most = runs.iter().map(|run| run.count()).fold(0, u64::max);
    let mut method = if runs.len() < all.len() {
        "exact, or simulated where there is a ±, "
    } else {
        "simulated, "
    }
    .to_owned();
    if fewest < most {
        method += &format!("{} to ", grouped(fewest));
    }
    method += &format!(
        "{} {}",
        grouped(most),
        if most == 1 { "roll" } else { "rolls" }
    );
    if runs.len() > 1 {
        method += " each";
    }
    method += &format!(" by the {} engine, seed {}", first.engine(), first.seed());
    if let Some((index, parts)) = first.shard() {
        method += &format!(", shard {index}/{parts}");
    }
    if runs.iter().any(|run| run.is_partial()) {
        method += &format!(
            ", PARTIAL: the whole run has {}",
            grouped(first.planned_count())
        );
    }
    if let Some(width @ 2..) = all.iter().map(|series| series.bin_width()).max() {
        method += &format!(", totals in bins {} wide", grouped(width));
    }
    method
}

/// The first line of a report that has several expressions.
pub fn several_heading(report: &Report) -> String {
    let shown = report.by_expression().count();
    let share = if shown < report.expressions {
        format!("{shown} of ")
    } else {
        String::new()
    };
    format!(
        "{share}{} expressions: {}",
        report.expressions,
        method(&report.all())
    )
}

impl Layout<'_> {
    /// The `measures` are the chances that the report shows in place of means.
    pub(super) fn footnotes(&mut self, all: &[&Series], measures: &[Measure]) {
        for sentence in &self.report.verdicts.sentences {
            self.paragraph(sentence);
        }
        self.say_how_often_tests_hold(all);
        let is_record = |series: &&&Series| matches!(series.shape, ResultShape::Record(_));
        if let Some(series) = all
            .iter()
            .find(is_record)
            .filter(|_| !self.report.measures.summary().is_empty())
        {
            let field = series.shape.first_field().unwrap_or("which is 0");
            self.paragraph(format!(
                "These chances are of the first field, {field}. The `field` option picks another."
            ));
        }
        if all.iter().any(|series| series.shape.is_list()) && !measures.is_empty() {
            self.paragraph("These chances are of the total.");
        }
        for Measure { name, totals } in measures {
            if let Totals::Words(words) = totals
                && name.starts_with("at ")
            {
                self.paragraph(format!(
                    "The words that count as {name}: {}.",
                    words.join(", ")
                ));
            }
        }
        if self.mentions('±') {
            self.paragraph("± is the longer side of the 95% interval.");
        }
        let parts = all
            .iter()
            .flat_map(|series| series.parts())
            .filter_map(|(_, part)| part);
        let mut amounts = parts.filter(|part| !part.has_words());
        if measures.is_empty()
            && amounts.any(|part| part.mean().is_none() || part.deviation().is_none())
        {
            self.paragraph(format!(
                "A mean or deviation is {UNKNOWN} where a tail that was cut off, or rounding, may have changed it."
            ));
        }
    }

    fn say_how_often_tests_hold(&mut self, all: &[&Series]) {
        const MAX_LISTED: usize = 12;
        let given = |series: &&Series| {
            let listed = series.odds()?.given()?;
            let chance = in_full(if listed < 1.0 {
                Chance::Possible {
                    listed,
                    unlisted: 0.0,
                }
            } else {
                Chance::Certain
            });
            let fraction = series
                .fractions
                .as_ref()
                .and_then(|it| it.given())
                .map(|it| format!(" ({it})"));
            let whose = if all.len() > 1 {
                format!(" for {}", self.report.describe(series, ..))
            } else {
                String::new()
            };
            Some(format!(
                "{chance}{} of rolls{whose}",
                fraction.unwrap_or_default()
            ))
        };
        let mut shares: Vec<_> = all.iter().filter_map(given).take(MAX_LISTED + 1).collect();
        if let Some(last) = shares.get_mut(MAX_LISTED) {
            *last = "and so on".to_owned();
        }
        if !shares.is_empty() {
            self.paragraph(format!(
                "These odds are among the rolls that pass `given`: {}.",
                shares.join("; ")
            ));
        }
    }

    fn mentions(&self, sign: char) -> bool {
        self.blocks.iter().any(|block| match block {
            Block::Paragraph(text) | Block::Line(text) => text.contains(sign),
            Block::Table(table) => table
                .columns
                .iter()
                .flat_map(|column| &column.cells)
                .any(|it| it.text.contains(sign)),
        })
    }
}
