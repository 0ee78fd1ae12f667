//! Strategies: for each choice, a row for each run of states. Where the pick depends on two names, there is a grid too.

use std::collections::BTreeSet;

use super::{Audience, Layout};
use crate::report::figures::{decimal, grouped, percent};
use crate::report::series::one_line;
use crate::report::table::{Cell, Drawing, Form, Table, Unit};
use crate::{Choice, Outcome, StrategyRow};

/// With no more options than this, each has a column of its worths.
const MAX_WORTHS: usize = 4;
/// With more picks than this, a chart's colours could not be told apart.
const MAX_COLOURS: usize = 12;
/// The most columns that a grid has in text, and the most of either side in a chart.
const MAX_ACROSS_IN_TEXT: usize = 26;
const MAX_SIDE: usize = 128;
const MAX_CHOICES: usize = 24;
const NO_DIFFERENCE: &str = "any";

impl Layout<'_> {
    pub(super) fn strategies(&mut self) {
        let report = self.report;
        let mut shown = 0;
        for (series, strategy) in report.strategies() {
            let is_alone = report.whole_results().len() == 1;
            let whose = if is_alone {
                String::new()
            } else {
                format!("{}, ", report.describe(series, ..))
            };
            for (number, choice) in (1..).zip(&strategy.choices) {
                shown += 1;
                if shown > MAX_CHOICES {
                    return self.paragraph(format!("Only the first {MAX_CHOICES} choices are shown. JSON and CSV have them all."));
                }
                let number = if strategy.choices.len() > 1 {
                    format!("choice {number}: ")
                } else {
                    String::new()
                };
                let within = choice
                    .within
                    .as_ref()
                    .map(|call| format!(" in {}", one_line(call)))
                    .unwrap_or_default();
                let title = format!("{whose}{number}{}{within}", one_line(&choice.text));
                let figure = if series.mean_is_a_chance() {
                    |worth| percent(worth, 2)
                } else {
                    decimal
                };
                self.choice(choice, title, figure);
            }
        }
    }

    fn choice(&mut self, choice: &Choice, title: String, figure: fn(f64) -> String) {
        self.paragraph(&title);
        if choice.rows.is_empty() {
            return self.line("It never has more than one option.");
        }
        self.line(if choice.times > 0.0 {
            let times = decimal(choice.times);
            format!("With best play it comes up {times} times a roll, and a wrong pick costs {} on average.", figure(choice.mean_cost))
        } else {
            "With best play it never comes up.".to_owned()
        });
        let labels = &self.report.questions;
        let names: Vec<_> = choice
            .names
            .iter()
            .map(|name| one_line(labels.label(name)))
            .collect();
        if let [down, across] = &names[..]
            && let Some(grid) = self.grid_of_picks(choice, [down, across], title)
        {
            self.table(grid);
        }

        let mut rows: Vec<_> = choice.rows.iter().collect();
        if rows.len() > self.max_rows() {
            rows.sort_by(|one, other| other.times.total_cmp(&one.times));
            rows.truncate(self.max_rows());
            rows.sort_by_key(|row| &row.state);
            let all = grouped(choice.rows.len() as u64);
            self.paragraph(format!(
                "These are the {} rows of {all} that come up most. JSON and CSV have them all.",
                rows.len()
            ));
        }
        self.table(table_of_rows(&names, &rows, figure));
    }

    /// `None` if the grid would be too large.
    fn grid_of_picks(
        &self,
        choice: &Choice,
        [down, across]: [&String; 2],
        title: String,
    ) -> Option<Table> {
        let [lines, columns] = [0, 1].map(|name| stretches(choice, name));
        let most_across = if self.audience == Audience::Text {
            MAX_ACROSS_IN_TEXT
        } else {
            MAX_SIDE
        };
        if lines.len() > MAX_SIDE || columns.len() > most_across {
            return None;
        }
        let mut picks: Vec<String> = Vec::new();
        let mut cells = vec![vec![Cell::missing(); lines.len()]; columns.len()];
        for row in &choice.rows {
            let text = if row.cost.is_none() {
                NO_DIFFERENCE.to_owned()
            } else {
                plain(&row.pick)
            };
            if !picks.contains(&text) {
                picks.push(text.clone());
            }
            let cell = Cell {
                value: picks
                    .iter()
                    .position(|pick| *pick == text)
                    .map(|index| index as f64),
                ..Cell::of_text(text)
            };
            for column in &mut cells[covered(&columns, &row.state[1])] {
                column[covered(&lines, &row.state[0])].fill(cell.clone());
            }
        }
        let mut table = Table::keyed(
            &format!("{down} ↓ {across} →"),
            lines.iter().map(ends_in_words),
            false,
        );
        let mut series = Vec::new();
        for (heading, cells) in columns.iter().map(ends_in_words).zip(cells) {
            let index = table.add(&heading, cells);
            table.columns[index].has_words = true;
            series.push((heading, index));
        }
        if picks.len() <= MAX_COLOURS {
            let form = Form::Map {
                down: down.clone(),
                across: across.clone(),
                winners: picks,
                no_winner: "is never reached",
            };
            table.drawings.push(Drawing {
                title,
                form,
                subject: "pick".to_owned(),
                unit: Unit::Number,
                series,
                is_ordered: false,
            });
        }
        Some(table)
    }
}

fn table_of_rows(names: &[String], rows: &[&StrategyRow], figure: fn(f64) -> String) -> Table {
    let mut table = Table {
        keys: names.len().max(1),
        ..Table::default()
    };
    for (place, name) in names.iter().enumerate() {
        let has_words = !matches!(rows[0].state[place].0, Outcome::Number(_));
        table.add_text(
            name,
            rows.iter().map(|row| ends_in_words(&row.state[place])),
            has_words,
        );
    }
    if names.is_empty() {
        table.add_text("when", ["always".to_owned()], true);
    }
    table.add_text("pick", rows.iter().map(|row| best_picks(row)), true);

    let range = |ends: Option<(f64, f64)>| match ends.map(|(low, high)| [low, high].map(figure)) {
        Some([low, high]) if low == high => low,
        Some([low, high]) => format!("{low} to {high}"),
        None => Cell::missing().text,
    };
    let mut seen = BTreeSet::new();
    let options = rows
        .iter()
        .flat_map(|row| &row.worths)
        .map(|(option, ..)| option);
    let options: Vec<_> = options.filter(|&option| seen.insert(option)).collect();
    if options.len() > MAX_WORTHS {
        table.add_text(
            "is worth",
            rows.iter().map(|row| range(Some(row.worth()))),
            false,
        );
    } else {
        for option in options {
            let worth = |row: &&StrategyRow| {
                let own = row.worths.iter().find(|(own, ..)| own == option);
                range(own.map(|&(_, low, high)| (low, high)))
            };
            table.add_text(
                &format!("{} is worth", plain(option)),
                rows.iter().map(worth),
                false,
            );
        }
    }
    table.add_text(
        "a wrong pick costs",
        rows.iter().map(|row| range(row.cost)),
        false,
    );
    table
}

fn best_picks(row: &StrategyRow) -> String {
    let pick = plain(&row.pick);
    match &row.ties[..] {
        _ if row.cost.is_none() => format!("{NO_DIFFERENCE}: it makes no difference"),
        [] => pick,
        [other] => format!("{pick} or {}", plain(other)),
        others => format!("{pick}, or {} others", others.len()),
    }
}

/// A word needs no quotes in a table.
fn plain(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Word(word) => crate::printable(word).into_owned(),
        other => other.to_string(),
    }
}

fn ends_in_words((low, high): &(Outcome, Outcome)) -> String {
    if low == high {
        plain(low)
    } else {
        format!("{} to {}", plain(low), plain(high))
    }
}

/// The values of one `name`, cut wherever some row starts or ends.
fn stretches(choice: &Choice, name: usize) -> Vec<(Outcome, Outcome)> {
    let (lows, highs): (BTreeSet<_>, BTreeSet<_>) = choice
        .rows
        .iter()
        .map(|row| (&row.state[name].0, &row.state[name].1))
        .unzip();
    let stretches =
        choice.values[name].chunk_by(|one, next| !highs.contains(one) && !lows.contains(next));
    stretches
        .map(|values| (values[0].clone(), values[values.len() - 1].clone()))
        .collect()
}

/// The indexes of the `stretches` that lie within the ends of a row.
fn covered(
    stretches: &[(Outcome, Outcome)],
    (low, high): &(Outcome, Outcome),
) -> std::ops::Range<usize> {
    stretches.partition_point(|(start, _)| start < low)
        ..stretches.partition_point(|(start, _)| start <= high)
}
