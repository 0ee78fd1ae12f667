//! The plot of a table of totals: columns for the chance of each, or steps for at least or at most each.

use std::ops::Range;

use super::model::{
    Axis, AxisScale, AxisValue, ChartForm, ChartPoint, ChartSeries, Marker, Plot, Ticks, Unit,
};
use super::panels::{Drawn, value};
use crate::report::View;
use crate::report::rows::{Row, THIN, in_words};
use crate::report::spacing::Spacing;
use crate::report::table::Cell;

/// Columns stand side by side for up to this many series, if that makes no more than `MAX_COLUMNS`.
const MAX_SIDE_BY_SIDE: usize = 5;
const MAX_COLUMNS: f64 = 84.0;
/// The share of the way from one total to the next that all the risers there may take.
const RISERS_SPREAD: f64 = 0.6;
/// Where there is room, they are this share of the axis apart.
const RISERS_APART: f64 = 0.005;

fn axis(spacing: &Spacing, noun: &str, is_trimmed: bool) -> Axis {
    let labels = spacing.rows.iter().map(|row| {
        (
            spacing.x(*row.start()),
            in_words(&(*row.start()..=*row.start())),
        )
    });
    let is_dense = spacing.slots() == spacing.rows.len() as f64 && spacing.are_single_totals();
    let are_rows_labelled =
        spacing.reach < 0.5 || spacing.are_single_totals() && spacing.reach > 0.5 || is_dense;
    let ticks = if spacing.is_listed {
        Ticks::Listed(labels.map(|(_, label)| label).collect())
    } else {
        let preferred = if are_rows_labelled {
            labels.collect()
        } else {
            Vec::new()
        };
        Ticks::Numbers {
            origin: spacing.rows[0].start().floor(),
            preferred,
        }
    };
    let mut title = format!(
        "{noun}{}",
        if spacing.is_listed {
            ", not to scale"
        } else {
            ""
        }
    );
    if is_trimmed {
        title += &format!(" (at most {}% is off the ends)", 2.0 * THIN);
    }
    let Range { start, end } = spacing.extent();
    let side = (end - start) / 100.0;
    Axis {
        title,
        range: start - side..end + side,
        ticks,
    }
}

/// It is `None` if there are no totals. The `noun` is what the totals are.
pub fn plot(
    noun: &str,
    rows: &[Row],
    series: &Drawn,
    view: View,
    flags: &[(String, Vec<Row>)],
) -> Option<Plot> {
    let spacing = Spacing::new(rows)?;
    let count = series.len();
    let are_few =
        count == 1 || count <= MAX_SIDE_BY_SIDE && spacing.slots() * count as f64 <= MAX_COLUMNS;
    let form = match view {
        View::Exactly if are_few => ChartForm::Columns,
        View::Exactly => ChartForm::Outline,
        View::AtLeast | View::AtMost => ChartForm::Steps,
    };
    let trace = |((index, (_, cells)), nudge): ((usize, &(&str, &[Cell])), f64)| {
        // What is too faint to be listed has no height.
        let height = |cell| value(cell).filter(|value| value.number > f64::MIN_POSITIVE);
        let values: Vec<_> = cells[spacing.skipped..]
            .iter()
            .take(spacing.rows.len())
            .map(height)
            .collect();
        let mut runs = if form == ChartForm::Steps {
            vec![steps(&values, &spacing, view, nudge)]
        } else {
            columns(&values, &spacing)
        };
        runs.retain(|run| !run.is_empty());
        ChartSeries {
            series: index,
            runs,
        }
    };
    let traces: Vec<_> = series
        .iter()
        .enumerate()
        .zip(nudges(series, &spacing, view))
        .map(trace)
        .collect();
    let y = AxisScale::covering(
        "chance",
        Unit::Chance,
        Plot::values(&traces).flat_map(AxisValue::ends),
    )
    .with_zero();
    let flag = |(text, totals): &(String, Vec<Row>)| Marker {
        text: text.clone(),
        spans: totals.iter().map(|it| spacing.span_of_flag(it)).collect(),
    };
    let flags = flags
        .iter()
        .filter(|(_, totals)| !totals.is_empty())
        .map(flag)
        .collect();
    Some(Plot {
        form,
        x: axis(&spacing, noun, spacing.rows.len() < rows.len()),
        y,
        traces,
        flags,
    })
}

/// A point for each row that can happen. A run ends wherever the next total cannot.
fn columns(values: &[Option<AxisValue>], spacing: &Spacing) -> Vec<Vec<ChartPoint>> {
    let mut runs: Vec<Vec<ChartPoint>> = Vec::new();
    for (row, value) in spacing.rows.iter().zip(values) {
        let (Some(value), span) = (*value, spacing.span(row)) else {
            continue;
        };
        let point = ChartPoint {
            x: span.start.midpoint(span.end),
            span,
            value,
            can_happen: true,
        };
        match runs.last_mut() {
            Some(run)
                if run.last().is_some_and(|last| {
                    last.span.end + spacing.reach / 2.0 >= point.span.start
                }) =>
            {
                run.push(point)
            }
            _ => runs.push(vec![point]),
        }
    }
    runs
}

/// The chance of at least a total that cannot happen is that of the next one that can, so a step of
/// "at least" reaches back to the total before it. One of "at most" reaches on to the total after it.
/// Each riser is moved by `nudge`.
fn steps(
    values: &[Option<AxisValue>],
    spacing: &Spacing,
    view: View,
    nudge: f64,
) -> Vec<ChartPoint> {
    let is_at_least = view == View::AtLeast;
    let x_of = |row: &Row| {
        spacing.x(if is_at_least {
            *row.start()
        } else {
            *row.end()
        })
    };
    let shift = spacing.reach.min(0.5) * if is_at_least { 1.0 } else { -1.0 };
    let mut edges: Vec<_> = spacing
        .rows
        .iter()
        .map(|row| x_of(row) + shift + nudge)
        .collect();
    if is_at_least {
        edges.insert(0, spacing.extent().start)
    } else {
        edges.push(spacing.extent().end)
    }
    let point = |index: usize| {
        // A step at zero would only run along the axis, so the line ends where it gets there.
        let value = values[index]?;
        let further = values
            .get(if is_at_least {
                index + 1
            } else {
                index.wrapping_sub(1)
            })
            .copied()
            .flatten();
        let can_happen = further.is_none_or(|further| further.number < value.number);
        Some(ChartPoint {
            x: x_of(&spacing.rows[index]),
            span: edges[index]..edges[index + 1],
            value,
            can_happen,
        })
    };
    let mut points: Vec<_> = (0..values.len()).filter_map(point).collect();
    let zero = |x: f64| ChartPoint {
        x,
        span: x..x,
        value: AxisValue::ZERO,
        can_happen: false,
    };
    match points.len() {
        shown if shown == 0 || shown == values.len() => {}
        shown if is_at_least => points.push(zero(points[shown - 1].span.end)),
        _ => points.insert(0, zero(points[0].span.start)),
    }
    points
}

/// How far to move the risers of each series, so that no line hides another. A riser is as true
/// anywhere between two totals. Those of higher rolls come later, so that a family of curves nests.
fn nudges(series: &Drawn, spacing: &Spacing, view: View) -> Vec<f64> {
    let count = series.len() as f64;
    let extent = spacing.extent();
    let apart = (RISERS_SPREAD * (2.0 * spacing.reach).min(1.0) / count)
        .min((extent.end - extent.start) * RISERS_APART);
    // The area under a curve of "at least" grows with the roll's mean, and that under one of "at most" shrinks.
    let sign = if view == View::AtMost { -1.0 } else { 1.0 };
    let areas: Vec<f64> = series
        .iter()
        .map(|(_, cells)| sign * cells.iter().filter_map(|cell| cell.value).sum::<f64>())
        .collect();
    let rank = |index: usize| {
        (0..areas.len())
            .filter(|&other| (areas[other], other) < (areas[index], index))
            .count()
    };
    (0..areas.len())
        .map(|index| (rank(index) as f64 - (count - 1.0) / 2.0) * apart)
        .collect()
}
