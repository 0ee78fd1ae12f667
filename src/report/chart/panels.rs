//! The drawings of a report's tables, as the panels of a chart.

use std::collections::BTreeSet;

use super::labels::Labels;
use super::model::{
    Axis, AxisScale, AxisValue, Bar, BarRow, Bars, Body, Chart, ChartForm, ChartPoint, ChartSeries,
    DISTINCT_COLOURS, Headings, HeatMap, Legend, Panel, Plot, Section, Ticks, Unit,
};
use super::totals;
use crate::report::Report;
use crate::report::figures::grouped;
use crate::report::layout::method;
use crate::report::series::Series;
use crate::report::table::{self, Block, Cell, Drawing, Table};

const MAX_PANELS: usize = 24;
/// Any more, and neighbours on the ramp of colours would look the same.
const MAX_CURVES: usize = 21;
/// Along one side of a heat map, or of stacked bars.
const MAX_VALUES: usize = 128;
const MAX_BARS: usize = 48;
/// A title lists the expressions if their names have no more characters than this in all.
const MAX_TITLE: usize = 60;

/// The name and the cells of each series of a drawing.
pub type Drawn<'a> = Vec<(&'a str, &'a [Cell])>;

/// It is `None` if there is nothing to draw.
pub fn chart(report: &Report, blocks: &[Block]) -> Option<Chart> {
    let expressions: Vec<_> = report.by_expression().map(|results| &results[0]).collect();
    let (title, rolled) = titles(&expressions)?;
    let conditions = [fixed_params(report, &expressions), method(&report.all())];
    let conditions = conditions
        .into_iter()
        .filter(|text| !text.is_empty())
        .collect::<Vec<_>>()
        .join("; ");
    let mut chart = Chart {
        // Under a title of the user's own, the text of the rolls would be clutter.
        subtitles: rolled
            .filter(|_| report.questions.title.is_none())
            .into_iter()
            .chain([conditions])
            .collect(),
        title: report.questions.title.clone().unwrap_or(title),
        sections: Vec::new(),
        footnotes: report
            .verdicts
            .sentences
            .iter()
            .take(MAX_PANELS)
            .cloned()
            .collect(),
    };
    for block in blocks {
        let Block::Table(table) = block else { continue };
        table
            .drawings
            .iter()
            .for_each(|drawing| chart.add_drawing(table, drawing));
    }
    chart.sections.iter_mut().for_each(arrange);
    let mut seen = BTreeSet::new();
    chart
        .footnotes
        .retain(|footnote| seen.insert(footnote.clone()));
    (!chart.sections.is_empty()).then_some(chart)
}

/// The title, and what was rolled if neither that nor the legend says it.
fn titles(expressions: &[&Series]) -> Option<(String, Option<String>)> {
    let first = expressions.first()?;
    if expressions
        .iter()
        .all(|series| series.expr == first.expr && series.name == first.name)
    {
        return Some(
            first
                .name
                .clone()
                .map_or((first.title(), None), |name| (name, Some(first.title()))),
        );
    }
    let labels = Labels::new(expressions.iter().map(|series| series.display_name()));
    let listed = labels.names.join(" vs ");
    let is_short = listed.chars().count() <= MAX_TITLE && labels.shared.is_none();
    Some((
        if is_short {
            listed
        } else {
            format!("{} rolls compared", grouped(expressions.len() as u64))
        },
        labels.shared,
    ))
}

/// Gives the panels of one figure the same scale, so that they can be compared, and sets many of them in pairs.
fn arrange(section: &mut Section) {
    let is_alike = |one: &Panel, next: &Panel| match (&one.body, &next.body) {
        (Body::Plot(one), Body::Plot(next)) => {
            one.y.title == next.y.title && one.x.title == next.x.title && one.form == next.form
        }
        _ => false,
    };
    let are_many = section.panels.len() > 2 || matches!(section.legend, Legend::Heat(_));
    for alike in section.panels.chunk_by_mut(is_alike) {
        let scales = alike.iter().filter_map(|panel| {
            if let Body::Plot(plot) = &panel.body {
                Some(&plot.y)
            } else {
                None
            }
        });
        let shared = AxisScale::covering(
            "",
            Unit::Number,
            scales.flat_map(|scale| [scale.range.start, scale.range.end]),
        );
        for panel in alike {
            panel.is_small = match &mut panel.body {
                Body::Plot(plot) => {
                    plot.y.range = shared.range.clone();
                    are_many && plot.flags.is_empty()
                }
                // A map with this many columns has room for its figures only at full width.
                Body::HeatMap(map) => are_many && !(10..=22).contains(&map.across.labels.len()),
                Body::Bars(_) => false,
            };
        }
    }
}

impl Chart {
    fn add_drawing(&mut self, table: &Table, drawing: &Drawing) {
        let mut series: Drawn = drawing
            .series
            .iter()
            .map(|(name, it)| (name.as_str(), &table.columns[*it].cells[..]))
            .collect();
        if drawing.is_ordered {
            series = self.sample(&series, MAX_CURVES, "curves");
        }
        let keys = &table.columns[0];
        let names = Labels::new(series.iter().map(|(name, _)| name)).names;
        let is_ramp = drawing.is_ordered
            || matches!(drawing.form, table::Form::Stacked) && names.len() > DISTINCT_COLOURS;
        let legend = match &drawing.form {
            table::Form::Bars => return self.add_bars(&drawing.title, &keys.cells, &series, names),
            table::Form::Map { winners, .. } if !winners.is_empty() => {
                Legend::Names(Labels::new(winners).names)
            }
            table::Form::Map { .. } => {
                let numbers = series.iter().flat_map(|(_, cells)| {
                    cells.iter().filter_map(|cell| Some(value(cell)?.number))
                });
                Legend::Heat(AxisScale::covering(&drawing.subject, drawing.unit, numbers))
            }
            _ if is_ramp => Legend::Ordered(names),
            table::Form::Totals { .. } | table::Form::Lines { .. } if names.len() == 1 => {
                Legend::None
            }
            table::Form::Totals { .. } | table::Form::Lines { .. } | table::Form::Stacked => {
                Legend::Names(names)
            }
        };
        let body = match &drawing.form {
            table::Form::Totals {
                view,
                values: _,
                rows,
                flags,
            } => totals::plot(&keys.heading, rows, &series, *view, flags).map(Body::Plot),
            table::Form::Lines { values } => {
                Some(Body::Plot(lines(&keys.heading, values, &series, drawing)))
            }
            table::Form::Stacked => {
                Some(Body::Plot(self.stacks(&keys.heading, &keys.cells, &series)))
            }
            table::Form::Map {
                down,
                across,
                winners,
                no_winner,
            } => {
                let rows = self.sample(
                    &Vec::from_iter(0..keys.cells.len()),
                    MAX_VALUES,
                    &format!("values of {down}"),
                );
                let columns = self.sample(&series, MAX_VALUES, &format!("values of {across}"));
                let cells: Vec<Vec<_>> = rows
                    .iter()
                    .map(|&row| {
                        columns
                            .iter()
                            .map(|(_, cells)| value(&cells[row]))
                            .collect()
                    })
                    .collect();
                if !winners.is_empty() && cells.iter().flatten().any(Option::is_none) {
                    self.footnotes.push(format!("A grey cell {no_winner}."));
                }
                let down = headings(down, rows.iter().map(|&row| keys.cells[row].text.as_str()));
                Some(Body::HeatMap(HeatMap {
                    down,
                    across: headings(across, columns.iter().map(|(name, _)| *name)),
                    cells,
                }))
            }
            table::Form::Bars => None,
        };
        if let Some(body) = body {
            self.add_panel(legend, drawing.title.clone(), body);
        }
    }

    /// The panel joins the last section if it can share that one's legend.
    fn add_panel(&mut self, legend: Legend, title: String, body: Body) {
        if self
            .sections
            .iter()
            .map(|section| section.panels.len())
            .sum::<usize>()
            == MAX_PANELS
        {
            return self
                .footnotes
                .push(format!("Only the first {MAX_PANELS} panels are shown."));
        }
        let panel = Panel {
            title,
            is_small: false,
            body,
        };
        match (self.sections.last_mut(), legend) {
            (
                Some(Section {
                    legend: Legend::Heat(shared),
                    panels,
                }),
                Legend::Heat(own),
            ) if shared.title == own.title => {
                shared.range =
                    shared.range.start.min(own.range.start)..shared.range.end.max(own.range.end);
                panels.push(panel);
            }
            (Some(section), legend) if section.legend == legend => section.panels.push(panel),
            (_, legend) => self.sections.push(Section {
                legend,
                panels: vec![panel],
            }),
        }
    }

    /// A row for each of the `categories`, with a bar for each series. Where colours would not tell those bars
    /// apart, or there is only one category, each category has a panel, with a named row for each series.
    fn add_bars(&mut self, title: &str, categories: &[Cell], series: &Drawn, names: Vec<String>) {
        if categories.len().max(names.len()) > MAX_BARS {
            self.footnotes
                .push(format!("Only the first {MAX_BARS} rows of bars are shown."));
        }
        let labels = Labels::new(categories.iter().take(MAX_BARS).map(|cell| &cell.text)).names;
        let bar = |index: usize, row: usize| {
            let cell = &series[index].1[row];
            Bar {
                series: index,
                value: value(cell).unwrap_or(AxisValue::ZERO),
                text: cell.text.clone(),
            }
        };
        if names.len() > DISTINCT_COLOURS || labels.len() == 1 && names.len() > 1 {
            for (row, label) in labels.iter().enumerate() {
                let named = names.iter().take(MAX_BARS).enumerate();
                let rows = named
                    .map(|(index, name)| BarRow {
                        label: name.clone(),
                        bars: vec![bar(index, row)],
                    })
                    .collect();
                let field = title
                    .split_once(": ")
                    .map(|(field, _)| format!("{field}: "))
                    .unwrap_or_default();
                self.add_panel(
                    Legend::None,
                    format!("Chance of {field}{label}"),
                    Body::Bars(Bars {
                        rows,
                        has_tracks: true,
                    }),
                );
            }
            return;
        }
        let row = |(row, label)| BarRow {
            label,
            bars: (0..names.len()).map(|index| bar(index, row)).collect(),
        };
        let bars = Bars {
            rows: labels.into_iter().enumerate().map(row).collect(),
            has_tracks: false,
        };
        self.add_panel(
            if names.len() > 1 {
                Legend::Names(names)
            } else {
                Legend::None
            },
            title.to_owned(),
            Body::Bars(bars),
        );
    }

    fn stacks(&mut self, axis: &str, values: &[Cell], series: &Drawn) -> Plot {
        let rows = self.sample(
            &Vec::from_iter(0..values.len()),
            MAX_VALUES,
            &format!("values of {axis}"),
        );
        let trace = |(index, (_, cells)): (usize, &(&str, &[Cell]))| {
            let point = |(x, &row): (u32, &usize)| {
                let x = f64::from(x);
                Some(ChartPoint {
                    x,
                    span: x - 0.4..x + 0.4,
                    value: value(&cells[row])?,
                    can_happen: true,
                })
            };
            ChartSeries {
                series: index,
                runs: vec![(0..).zip(&rows).filter_map(point).collect()],
            }
        };
        let ticks = Ticks::Listed(rows.iter().map(|&row| values[row].text.clone()).collect());
        let x = Axis {
            title: axis.to_owned(),
            range: -0.5..rows.len() as f64 - 0.5,
            ticks,
        };
        let y = AxisScale {
            title: "chance".to_owned(),
            unit: Unit::Chance,
            range: 0.0..1.0,
        };
        Plot {
            form: ChartForm::Stack,
            x,
            y,
            traces: series.iter().enumerate().map(trace).collect(),
            flags: Vec::new(),
        }
    }

    /// Up to `most` of `all`, evenly spread and with both ends. A footnote tells if that leaves out any `things`.
    fn sample<T: Clone>(&mut self, all: &[T], most: usize, things: &str) -> Vec<T> {
        if all.len() <= most {
            return all.to_vec();
        }
        let step = (all.len() - 1).div_ceil(most - 1);
        let places = (0..all.len() - 1).step_by(step).chain([all.len() - 1]);
        let sample: Vec<_> = places.map(|place| all[place].clone()).collect();
        self.footnotes.push(format!(
            "Of the {} {things}, {} are shown.",
            grouped(all.len() as u64),
            sample.len()
        ));
        sample
    }
}

/// A line for each series against the swept `values`. It breaks at each value that has no figure.
fn lines(axis: &str, values: &[i64], series: &Drawn, drawing: &Drawing) -> Plot {
    let mut rows = Vec::from_iter(0..values.len());
    rows.sort_by_key(|&row| values[row]);
    let origin = values[rows[0]];
    let x_of = |row: usize| values[row].abs_diff(origin) as f64;
    let trace = |(index, (_, cells)): (usize, &(&str, &[Cell]))| {
        let point = |&row: &usize| {
            Some(ChartPoint {
                x: x_of(row),
                span: x_of(row)..x_of(row),
                value: value(&cells[row])?,
                can_happen: true,
            })
        };
        let runs = rows
            .split(|row| point(row).is_none())
            .filter(|run| !run.is_empty());
        ChartSeries {
            series: index,
            runs: runs
                .map(|run| run.iter().filter_map(point).collect())
                .collect(),
        }
    };
    let traces: Vec<_> = series.iter().enumerate().map(trace).collect();
    let length = x_of(rows[rows.len() - 1]);
    let side = if length == 0.0 { 0.5 } else { length / 30.0 };
    let ticks = Ticks::Numbers {
        origin,
        preferred: rows
            .iter()
            .map(|&row| (x_of(row), values[row].to_string()))
            .collect(),
    };
    let x = Axis {
        title: axis.to_owned(),
        range: -side..length + side,
        ticks,
    };
    let y = AxisScale::covering(
        &drawing.subject,
        drawing.unit,
        Plot::values(&traces).flat_map(AxisValue::ends),
    );
    // From zero, means that are all much alike would be one flat line.
    let is_narrow = drawing.unit != Unit::Chance
        && y.range.end - y.range.start < y.range.end.max(-y.range.start) / 2.0;
    Plot {
        form: ChartForm::Line,
        x,
        y: if is_narrow || drawing.unit == Unit::Share {
            y
        } else {
            y.with_zero()
        },
        traces,
        flags: Vec::new(),
    }
}

fn headings<'a>(title: &str, labels: impl Iterator<Item = &'a str>) -> Headings {
    let labels = Labels::new(labels).names;
    let are_words = labels
        .iter()
        .any(|label| !label.starts_with(|first: char| first.is_ascii_digit() || first == '-'));
    Headings {
        title: title.to_owned(),
        labels,
        are_words,
    }
}

/// Where a simulation's bins hide a chance, it stands in the middle of its interval.
pub fn value(cell: &Cell) -> Option<AxisValue> {
    let interval = cell
        .interval
        .filter(|it| it.low <= it.high && it.high.is_finite());
    let number = cell
        .value
        .or(interval.map(|interval| interval.low.midpoint(interval.high)))?;
    number.is_finite().then_some(AxisValue { number, interval })
}

/// The values of the parameters that are in use, and are the same throughout.
fn fixed_params(report: &Report, expressions: &[&Series]) -> String {
    let mut values = BTreeSet::new();
    for series in expressions {
        values.extend(
            series
                .params_used()
                .map(|(name, value)| (name, value.to_string())),
        );
        values.extend(
            series
                .text_params
                .iter()
                .map(|(name, text)| (name, text.clone())),
        );
    }
    let values: Vec<_> = values.into_iter().collect();
    let fixed = values
        .chunk_by(|one, next| one.0 == next.0)
        .filter_map(|all| match all {
            [(name, value)] if report.sweeps.iter().all(|sweep| sweep.name != **name) => {
                Some(format!("@{name}={value}"))
            }
            _ => None,
        });
    fixed.collect::<Vec<_>>().join(", ")
}
