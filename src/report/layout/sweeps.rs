//! Sweeps: a row for each value, or a grid for two parameters. A third has a grid for each of its values.
//!
//! One expression has a column for each of its figures. Several have a table for each figure, with a
//! column each and a last one that names the best, so that the point where one overtakes another shows.

use std::collections::{BTreeMap, BTreeSet};

use super::{Audience, Layout, Member, heading, notes, tags};
use crate::report::quantity::{MAX_QUANTITIES, Quantity, groups};
use crate::report::series::Series;
use crate::report::table::{Cell, Drawing, Form, Table, Unit};
use crate::report::{Best, View, rows};

/// Where a sweep has no more values than this, a chart compares expressions in a panel of lines for each value.
const MAX_PANELS_OF_LINES: usize = 6;

/// One expression, with its results by the values of the sweeps. A result that failed is missing.
struct Rival<'a> {
    tag: String,
    name: String,
    results: BTreeMap<Vec<i64>, &'a Series>,
}

/// The results that differ only in some sweeps.
struct SweepSlice {
    /// The values of the sweeps for one of them.
    point: Vec<i64>,
    /// Such as `, with @ac=12`, or nothing if it is the only slice.
    suffix: String,
}

impl<'a> Layout<'a> {
    pub(super) fn sweeps(&mut self) {
        let report = self.report;
        let all = report.all();
        let firsts: Vec<_> = report.by_expression().map(|results| &results[0]).collect();
        let tags = tags::tags(&firsts, true);
        if report.expressions == 1 {
            self.paragraph(format!(
                "{}: {}",
                tags::heading(all[0], &report.sweeps),
                notes::method(&all)
            ));
        } else {
            self.paragraph(notes::several_heading(report));
            let legend = tags::legend(&tags, &firsts, &report.sweeps);
            if legend.columns.len() > 1 {
                self.table(legend);
            }
        }
        let rival = |(results, tag): (&'a [Series], String)| Rival {
            tag,
            name: results[0].display_name(),
            results: results
                .iter()
                .map(|series| (report.point_of(series), series))
                .collect(),
        };
        let rivals: Vec<_> = report.by_expression().zip(tags).map(rival).collect();
        let mut quantities = report.quantities(&all);
        let has_more = quantities.len() > MAX_QUANTITIES && report.measures.summary().is_empty();
        quantities.truncate(quantities.len() - usize::from(has_more));
        let shares: Vec<_> = quantities
            .iter()
            .filter_map(|quantity| report.shares(quantity))
            .collect();

        let view = report.view_of_sweep();
        if self.audience != Audience::Chart
            || view.is_none()
            || !report.measures.asked.is_empty()
            || all[0].has_words()
        {
            self.figures(&rivals, &quantities);
            self.figures(&rivals, &shares);
        }
        view.iter()
            .for_each(|&view| self.whole_tables(&rivals, view));
        if has_more {
            self.paragraph(format!(
                "There are more words and fields than these {MAX_QUANTITIES}. JSON has every outcome."
            ));
        }
        self.footnotes(&all, report.measures.summary());
    }

    /// The tables of some `quantities`. Shares have the same winners as their figures, so they name none.
    fn figures(&mut self, rivals: &[Rival], quantities: &[Quantity]) {
        let sweeps = &self.report.sweeps;
        let is_chart = self.audience == Audience::Chart;
        // A chart shows words as stacked bars, and not as a panel for each word.
        let is_in_own_table = |quantity: &&Quantity| {
            let is_shared = rivals.iter().filter(|rival| rival.has(quantity)).count() > 1;
            sweeps.len() == 1 && (!is_shared || is_chart && quantity.stack.is_some())
        };
        let (together, apart): (Vec<_>, Vec<_>) = quantities.iter().partition(is_in_own_table);
        rivals
            .iter()
            .for_each(|rival| self.table_of_one(rival, &together));
        for quantity in apart {
            let rivals: Vec<_> = rivals.iter().filter(|rival| rival.has(quantity)).collect();
            let longer =
                usize::from(sweeps.len() > 1 && sweeps[1].values.len() > sweeps[0].values.len());
            let has_lines = sweeps.len() == 1
                || is_chart
                    && rivals.len() > 1
                    && sweeps[1 - longer].values.len() <= MAX_PANELS_OF_LINES;
            if has_lines {
                self.slices(&[longer])
                    .iter()
                    .for_each(|slice| self.table_of_rivals(&rivals, quantity, longer, slice));
            }
            // Beside panels of lines, the map of winners lies along the same sweep as they do.
            let axes = if has_lines {
                [1 - longer, longer]
            } else {
                [0, 1]
            };
            for slice in if sweeps.len() > 1 {
                self.slices(&axes)
            } else {
                Vec::new()
            } {
                for rival in rivals.iter().filter(|_| !has_lines) {
                    let whose = if self.report.expressions > 1 {
                        format!(", for {}", self.name_of(rival))
                    } else {
                        String::new()
                    };
                    self.grid(quantity, &whose, axes, &slice, Vec::new(), |point| {
                        quantity.cell(rival.at(point))
                    });
                }
                if rivals.len() > 1 && quantity.unit != Unit::Share {
                    let names = rivals.iter().map(|rival| rival.name.clone()).collect();
                    let best = self.best();
                    let whose = format!(", the {}", best.name());
                    self.grid(quantity, &whose, axes, &slice, names, |point| {
                        winner(&rivals, quantity, point, best)
                    });
                }
            }
        }
    }

    fn best(&self) -> Best {
        self.report.questions.best.unwrap_or(Best::Highest)
    }

    fn name_of<'r>(&self, rival: &'r Rival) -> &'r str {
        if self.audience == Audience::Chart {
            &rival.name
        } else {
            &rival.tag
        }
    }

    /// One slice for each set of values of the sweeps whose indexes are not `free`.
    fn slices(&self, free: &[usize]) -> Vec<SweepSlice> {
        let report = self.report;
        let held: Vec<_> = (0..report.sweeps.len())
            .filter(|index| !free.contains(index))
            .collect();
        let mut seen = BTreeSet::new();
        let mut slices = Vec::new();
        for series in &report.series {
            let point = report.point_of(series);
            if seen.insert(held.iter().map(|&index| point[index]).collect::<Vec<_>>()) {
                let values: Vec<_> = held
                    .iter()
                    .map(|&index| report.swept_values(series, index..=index))
                    .collect();
                let suffix = if held.is_empty() {
                    String::new()
                } else {
                    format!(", with {}", values.join(", "))
                };
                slices.push(SweepSlice { point, suffix });
            }
        }
        slices
    }

    /// A row for each result of one expression, and a column for each of the `quantities`.
    fn table_of_one(&mut self, rival: &Rival, quantities: &[&Quantity]) {
        let report = self.report;
        let quantities: Vec<_> = quantities
            .iter()
            .filter(|quantity| rival.has(quantity))
            .collect();
        if quantities.is_empty() {
            return;
        }
        let sweep = &report.sweeps[0];
        // A chart keeps the row of a value that failed, so that its line breaks there.
        let values = sweep.values.iter().copied();
        let values: Vec<_> = values
            .filter(|&value| self.audience == Audience::Chart || rival.at(&[value]).is_some())
            .collect();
        let axis = report.questions.param_label(&sweep.name);
        let mut table = Table::keyed(&axis, values.iter().map(i64::to_string), false);
        let mut panels = Vec::<(&Quantity, Vec<(String, usize)>)>::new();
        for &quantity in &quantities {
            let column = table.add(
                &quantity.name,
                values
                    .iter()
                    .map(|&value| quantity.cell(rival.at(&[value]))),
            );
            match panels
                .iter_mut()
                .find(|(first, _)| first.unit == quantity.unit && first.stack == quantity.stack)
            {
                Some((_, series)) => series.push((quantity.name.clone(), column)),
                None => panels.push((quantity, vec![(quantity.name.clone(), column)])),
            }
        }
        for (first, series) in panels {
            let kind = if first.unit == Unit::Chance {
                "chance"
            } else {
                report.questions.label("mean")
            };
            let (subject, form) = match &first.stack {
                Some(_) => ("chance of each outcome".to_owned(), Form::Stacked),
                None if series.len() == 1 => (
                    first.subject(),
                    Form::Lines {
                        values: values.clone(),
                    },
                ),
                None => (
                    kind.to_owned(),
                    Form::Lines {
                        values: values.clone(),
                    },
                ),
            };
            let title = heading(
                (report.expressions > 1).then_some(&rival.name),
                &format!("{subject}, by {axis}"),
            );
            table.drawings.push(Drawing {
                title,
                form,
                subject: kind.to_owned(),
                unit: first.unit,
                series,
                is_ordered: false,
            });
        }
        let results: Vec<_> = values
            .iter()
            .filter_map(|&value| rival.at(&[value]))
            .collect();
        let is_only_mean = matches!(quantities[..], [only] if only.unit == Unit::Number)
            && results[0].shape.is_number();
        if is_only_mean && self.audience != Audience::Chart {
            table.add_spread(&results);
        }
        if report.expressions > 1 {
            self.paragraph(format!("For {}:", rival.tag));
        }
        self.table(table);
    }

    /// A row for each value of the sweep with the index `along`, and a column for each rival.
    fn table_of_rivals(
        &mut self,
        rivals: &[&Rival],
        quantity: &Quantity,
        along: usize,
        slice: &SweepSlice,
    ) {
        let sweep = &self.report.sweeps[along];
        let axis = self.report.questions.param_label(&sweep.name);
        let points: Vec<_> = sweep
            .values
            .iter()
            .map(|&value| slice.at(&[(along, value)]))
            .collect();
        let mut table = Table {
            is_uniform: true,
            ..Table::keyed(&axis, sweep.values.iter().map(i64::to_string), false)
        };
        let column = |rival: &&Rival| {
            (
                rival.name.clone(),
                table.add(
                    &rival.tag,
                    points.iter().map(|it| quantity.cell(rival.at(it))),
                ),
            )
        };
        let series = rivals.iter().map(column).collect();
        if rivals.len() > 1 && quantity.unit != Unit::Share {
            table.add_text(
                self.best().name(),
                points
                    .iter()
                    .map(|point| winner(rivals, quantity, point, self.best()).text),
                true,
            );
        }
        let subject = quantity.subject();
        let by = if slice.suffix.is_empty() {
            format!(", by {axis}")
        } else {
            slice.suffix.clone()
        };
        let title = heading(None, &format!("{subject}{by}"));
        let form = Form::Lines {
            values: sweep.values.clone(),
        };
        self.paragraph(heading(None, &format!("{subject}:")));
        let subject = if quantity.unit == Unit::Share {
            "share".to_owned()
        } else {
            subject
        };
        table.drawings.push(Drawing {
            title,
            form,
            subject,
            unit: quantity.unit,
            series,
            is_ordered: false,
        });
        self.table(table);
    }

    /// One `cell` for each pair of values of the sweeps that go down and across. It may hold one of the `winners`.
    fn grid(
        &mut self,
        quantity: &Quantity,
        whose: &str,
        axes: [usize; 2],
        slice: &SweepSlice,
        winners: Vec<String>,
        cell: impl Fn(&[i64]) -> Cell,
    ) {
        let [rows, columns] = axes.map(|index| &self.report.sweeps[index]);
        let [down, across] =
            [rows, columns].map(|sweep| self.report.questions.param_label(&sweep.name));
        let mut table = Table::keyed(
            &format!("{down} ↓ {across} →"),
            rows.values.iter().map(i64::to_string),
            false,
        );
        table.is_uniform = true;
        let mut series = Vec::new();
        for &column in &columns.values {
            let cells = rows
                .values
                .iter()
                .map(|&row| cell(&slice.at(&[(axes[0], row), (axes[1], column)])));
            let index = table.add(&column.to_string(), cells);
            table.columns[index].has_words = !winners.is_empty();
            series.push((column.to_string(), index));
        }
        let title = heading(
            None,
            &format!("{}{whose}{}", quantity.subject(), slice.suffix),
        );
        self.paragraph(format!("{title}:"));
        let form = Form::Map {
            down,
            across,
            winners,
            no_winner: "has no single winner",
        };
        table.drawings.push(Drawing {
            title,
            form,
            subject: quantity.subject(),
            unit: quantity.unit,
            series,
            is_ordered: false,
        });
        self.table(table);
    }

    /// What `--view` adds: a row for each total, and a column for each result of one expression.
    fn whole_tables(&mut self, rivals: &[Rival], view: View) {
        let report = self.report;
        let is_chart = self.audience == Audience::Chart;
        let first_part = |series: &'a Series| {
            series
                .parts()
                .first()
                .and_then(|(_, part)| *part)
                .unwrap_or(series)
        };
        let last = report.sweeps.len() - 1;
        // A chart has a panel for each value of the other sweeps, and its panels share their rows.
        let free: Vec<_> = (if is_chart { last } else { 0 }..=last).collect();
        let all: Vec<_> = report.series.iter().map(first_part).collect();
        let shared_rows = is_chart.then(|| rows::choose(&all, self.max_rows()));
        for (results, rival) in report.by_expression().zip(rivals) {
            for slice in self.slices(&free) {
                let is_in_slice =
                    |series: &&Series| report.point_of(series)[..free[0]] == slice.point[..free[0]];
                let parts: Vec<_> = results.iter().filter(is_in_slice).map(first_part).collect();
                let Some(group) = groups(&parts).into_iter().next() else {
                    continue;
                };
                let member = |series: &&'a Series| {
                    let tag = report.swept_values(series, free[0]..);
                    Member {
                        name: tag.clone(),
                        tag,
                        series,
                    }
                };
                let members: Vec<_> = group.members.iter().map(member).collect();
                let field = group.field.map(|name| report.questions.label(name));
                let whose = if report.expressions > 1 {
                    format!(", for {}", self.name_of(rival))
                } else {
                    String::new()
                };
                let what = field.unwrap_or(if group.has_words() {
                    "outcome"
                } else {
                    "total"
                });
                self.paragraph(format!("Chance of {} each {what}{whose}:", view.name()));
                if group.has_words() && !is_chart {
                    self.words(&group, &members, Some(view));
                } else if !group.has_words() {
                    let rows = shared_rows
                        .clone()
                        .unwrap_or_else(|| rows::choose(&group.members, self.max_rows()));
                    let mut table = self.totals(&members, field, &rows, &[view], true);
                    table.drawings[0].is_ordered = true;
                    table.drawings[0].title += &format!("{whose}{}", slice.suffix);
                    self.table(table);
                }
            }
        }
    }
}

/// The tag of the rival with the best figure at a `point`, or of all that cannot be told from it.
/// The value of the cell is the index of a lone winner.
fn winner(rivals: &[&Rival], quantity: &Quantity, point: &[i64], best: Best) -> Cell {
    let present: Vec<_> = rivals
        .iter()
        .enumerate()
        .filter_map(|(index, it)| Some((index, it.at(point)?)))
        .collect();
    let leaders = quantity.leaders(present.iter().map(|(_, series)| series.position), best);
    let leaders: Vec<_> = present
        .iter()
        .filter(|(_, series)| leaders.contains(&series.position))
        .map(|it| it.0)
        .collect();
    let is_simulated = present.iter().any(|(_, series)| series.run().is_some());
    let tags: Vec<_> = leaders
        .iter()
        .map(|&index| rivals[index].tag.as_str())
        .collect();
    match leaders[..] {
        [] => Cell::missing(),
        [only] => Cell {
            value: Some(only as f64),
            ..Cell::of_text(tags.concat())
        },
        _ if leaders.len() == present.len() => {
            Cell::of_text(if is_simulated { "too close" } else { "tie" }.to_owned())
        }
        _ => Cell::of_text(tags.join(if is_simulated { " or " } else { " = " })),
    }
}

impl<'a> Rival<'a> {
    fn at(&self, point: &[i64]) -> Option<&'a Series> {
        self.results.get(point).copied()
    }

    fn has(&self, quantity: &Quantity) -> bool {
        self.results
            .values()
            .any(|series| quantity.cells.contains_key(&series.position))
    }
}

impl SweepSlice {
    /// The point at which each of some free sweeps, given by its index, has a value.
    fn at(&self, values: &[(usize, i64)]) -> Vec<i64> {
        let mut point = self.point.clone();
        values
            .iter()
            .for_each(|&(index, value)| point[index] = value);
        point
    }
}
