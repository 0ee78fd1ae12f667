//! The columns, steps and lines of a plot, with their intervals.

use std::collections::BTreeSet;

use super::LEAST_INTERVAL;
use super::palette::{INK, Pen, ink_on};
use super::plot::Grid;
use super::scale::brief;
use crate::report::chart::model::{AxisValue, ChartForm, ChartPoint, ChartSeries, Legend, Plot};
use crate::report::chart::picture::{Anchor, Area, Picture, PictureMark, Spot};
use crate::report::chart::text::SMALL;

const WIDEST_COLUMN: i32 = 72;
/// The least pixels from one marker of a line to the next.
const MARKER_SPACE: i32 = 22;

/// Returns whether it showed intervals.
pub fn place(picture: &mut Picture, plot: &Plot, legend: &Legend, grid: &Grid) -> bool {
    let is_wide =
        |value: AxisValue| grid.y(value.ends()[0]) - grid.y(value.ends()[1]) >= LEAST_INTERVAL;
    let shows_intervals = Plot::values(&plot.traces).any(is_wide);
    if plot.form == ChartForm::Columns {
        place_columns(picture, plot, legend, grid, shows_intervals);
        return shows_intervals;
    }
    if plot.form == ChartForm::Stack {
        place_stacks(picture, plot, legend, grid);
        return false;
    }
    let mut drawn = BTreeSet::new();
    // The first series end up on top.
    for (order, trace) in plot.traces.iter().enumerate().rev() {
        let pen = Pen::of(trace.series, legend);
        for run in &trace.runs {
            if shows_intervals && pen.is_named() {
                place_band(picture, run, plot.form, pen, grid);
            }
            let mut spots = path(run, plot.form, |value| value.number, grid);
            if plot.form == ChartForm::Outline {
                let [first, last] =
                    [spots[0], spots[spots.len() - 1]].map(|(x, _)| (x, grid.y(0.0)));
                spots = [&[first], &spots[..], &[last]].concat();
            }
            match spots[..] {
                [alone] => pen.marker(picture, alone),
                _ if pen.is_named() || drawn.insert(spots.clone()) => pen.line(picture, spots),
                _ => {}
            }
        }
        // A lone series of steps needs nothing to tell it from others.
        if pen.is_named() && (plot.form == ChartForm::Line || !matches!(legend, Legend::None)) {
            place_markers(picture, trace, order, plot.form, pen, grid);
        }
    }
    shows_intervals
}

/// The corners of a line through a run, at the `height` of each value.
fn path(
    run: &[ChartPoint],
    form: ChartForm,
    height: impl Fn(AxisValue) -> f64,
    grid: &Grid,
) -> Vec<Spot> {
    let mut spots: Vec<Spot> = Vec::new();
    for point in run {
        let y = grid.y(height(point.value));
        let places = if form == ChartForm::Line {
            [point.x; 2]
        } else {
            [point.span.start, point.span.end]
        };
        for spot in places.map(|place| (grid.x(place), y)) {
            match &mut spots[..] {
                [.., last] if *last == spot => {}
                [.., before, last] if form != ChartForm::Line && before.1 == y && last.1 == y => {
                    *last = spot
                }
                _ => spots.push(spot),
            }
        }
    }
    spots
}

fn place_band(picture: &mut Picture, run: &[ChartPoint], form: ChartForm, pen: Pen, grid: &Grid) {
    let [mut spots, highs] = [0, 1].map(|end| path(run, form, |value| value.ends()[end], grid));
    if let ([(x, low)], [(_, high)]) = (&spots[..], &highs[..]) {
        return picture.upright_rule(*x, *high, *low, pen.colour);
    }
    spots.extend(highs.into_iter().rev());
    picture.marks.push(PictureMark::Polygon {
        spots,
        colour: pen.colour,
        opacity: 0.18,
    });
}

/// Where not every point can have one, the series take turns, so that equal ones both show.
fn place_markers(
    picture: &mut Picture,
    trace: &ChartSeries,
    order: usize,
    form: ChartForm,
    pen: Pen,
    grid: &Grid,
) {
    let mut spots: Vec<_> = trace
        .runs
        .iter()
        .flatten()
        .filter(|point| point.can_happen)
        .map(|point| (grid.x(point.x), grid.y(point.value.number)))
        .collect();
    if form != ChartForm::Line && spots.len() > 1 {
        // Tails lie on each other along the axis, where markers would only pile up.
        spots.retain(|&(_, y)| y < grid.y(0.0) - 3);
    }
    let (Some(first), Some(last)) = (spots.first(), spots.last()) else {
        return;
    };
    let space = (last.0 - first.0) / (spots.len() as i32 - 1).max(1);
    let step = if space >= MARKER_SPACE {
        1
    } else {
        (2 * MARKER_SPACE / space.max(1)) as usize
    };
    for &spot in spots
        .iter()
        .skip(order % step.min(spots.len()))
        .step_by(step)
    {
        pen.marker(picture, spot);
    }
}

fn place_columns(
    picture: &mut Picture,
    plot: &Plot,
    legend: &Legend,
    grid: &Grid,
    shows_intervals: bool,
) {
    let count = plot.traces.len() as i32;
    let points = plot
        .traces
        .iter()
        .flat_map(|trace| trace.runs.iter().flatten());
    // Between thin columns, gaps of a pixel or none would look like stripes.
    let are_thin = points
        .map(|point| grid.x(point.span.end) - grid.x(point.span.start))
        .all(|room| room < 8);
    for (order, trace) in (0..).zip(&plot.traces) {
        for ChartPoint { span, value, .. } in trace.runs.iter().flatten() {
            let start = grid.x(span.start);
            let end = grid.x(span.end);
            let room = end - start;
            let space = if are_thin { 0 } else { (room / 6).max(1) };
            let width = ((room - space) / count).clamp(1, WIDEST_COLUMN);
            let left = start + (room - width * count) / 2 + order * width;
            // What can happen always shows, however faint.
            let top = grid.y(value.number).min(grid.y(0.0) - 1);
            let column = Area {
                left,
                right: left + width,
                top,
                bottom: grid.y(0.0),
            };
            picture.fill(column, Pen::of(trace.series, legend).colour);

            let [low, high] = value.ends().map(|end| grid.y(end));
            let x = column.centre().0;
            if shows_intervals {
                picture.upright_rule(x, high, low, INK);
            }
        }
    }
}

fn place_stacks(picture: &mut Picture, plot: &Plot, legend: &Legend, grid: &Grid) {
    let mut heights = std::collections::BTreeMap::<i32, f64>::new();
    for trace in &plot.traces {
        let colour = Pen::of(trace.series, legend).colour;
        for ChartPoint { span, value, .. } in trace.runs.iter().flatten() {
            let left = grid.x(span.start);
            let right = grid.x(span.end);
            let height = heights.entry(left).or_default();
            let piece = Area {
                left,
                right: right.max(left + 1),
                top: grid.y(*height + value.number),
                bottom: grid.y(*height),
            };
            *height += value.number;
            picture.fill(piece, colour);
            let text = brief(value.number, plot.y.unit, usize::from(piece.width() > 44));
            if SMALL.width(&text) < piece.width() && SMALL.line_height() <= piece.height() {
                picture.write(text, piece.centre(), Anchor::Middle, SMALL, ink_on(colour));
            }
        }
    }
}

/// The chance over each column or step of a lone series, if they all fit. Otherwise there are none.
pub fn figures(plot: &Plot, grid: &Grid) -> Vec<(Spot, String)> {
    let ([trace], ChartForm::Columns | ChartForm::Steps) = (&plot.traces[..], plot.form) else {
        return Vec::new();
    };
    let figure = |ChartPoint { x, span, value, .. }: &ChartPoint| {
        let x = grid.x(*x);
        let text = brief(value.number, plot.y.unit, 1);
        let room = 2 * (x - grid.x(span.start)).min(grid.x(span.end) - x);
        (SMALL.width(&text) + 4 <= room).then(|| ((x, grid.y(value.ends()[1]) - 9), text))
    };
    trace
        .runs
        .iter()
        .flatten()
        .filter(|point| point.can_happen)
        .map(figure)
        .collect::<Option<_>>()
        .unwrap_or_default()
}
