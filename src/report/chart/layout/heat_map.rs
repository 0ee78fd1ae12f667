//! A grid of coloured cells, and the scale of its colours.

use plotters::style::RGBColor;

use super::palette::{AXIS, BLANK, INK, MUTED, Pen, ink_on, ramp};
use super::scale::{Ruler, brief};
use super::{ChartFrame, Placed, axis};
use crate::report::chart::model::{AxisScale, AxisValue, HeatMap, Legend, Unit};
use crate::report::chart::picture::{Anchor, Area, Picture};
use crate::report::chart::text::{Font, LABEL, NAME_WIDTH, SMALL};

/// With this many shades, neighbours in a fine grid often match, and are drawn as one.
const SHADES: i32 = 64;
const SHADE_WIDTH: i32 = 5;
/// Boxes that only met would show a pale seam when the chart is scaled.
const OVERLAP: i32 = 1;
const WIDEST_CELL: i32 = 110;
const TALLEST_CELL: i32 = 30;
/// A map with few rows is still tall enough for the title beside it.
const LEAST_HEIGHT: i32 = 90;

fn ruler(scale: &AxisScale) -> Ruler {
    Ruler::new(scale, 6)
}

fn shade(index: i32) -> RGBColor {
    ramp(f64::from(index) / f64::from(SHADES - 1))
}

/// Returns where it ended.
pub fn place_colour_scale(picture: &mut Picture, scale: &AxisScale, frame: ChartFrame) -> i32 {
    let title = LABEL.shortened(&scale.title, NAME_WIDTH);
    let left = frame.left + LABEL.width(&title) + 14;
    let top = frame.top + 2;
    let bottom = frame.top + 14;
    picture.write(title, (frame.left, top + 6), Anchor::Start, LABEL, MUTED);
    for index in 0..SHADES {
        let left = left + index * SHADE_WIDTH;
        picture.fill(
            Area {
                left,
                right: left + SHADE_WIDTH + OVERLAP,
                top,
                bottom,
            },
            shade(index),
        );
    }
    let ruler = ruler(scale);
    let x =
        |number| left + (ruler.share(number) * f64::from(SHADES * SHADE_WIDTH - 1)).round() as i32;
    let labels: Vec<_> = ruler
        .ticks()
        .into_iter()
        .map(|(number, label)| (x(number), label))
        .collect();
    let labels = axis::thinned(&labels, |_| 0, frame);
    for (x, _) in &labels {
        picture.tick((*x, bottom), AXIS);
    }
    axis::write_labels(picture, &labels, bottom - 2, frame)
}

pub fn place(picture: &mut Picture, map: &HeatMap, legend: &Legend, frame: ChartFrame) -> Placed {
    let rows = map.down.labels.len() as i32;
    let columns = map.across.labels.len() as i32;
    let label_width = LABEL.widest(&map.down.labels).min(NAME_WIDTH);
    let left = frame.left + 28 + label_width;
    let top = frame.top + 6;
    let room = (frame.right - left).min(columns * WIDEST_CELL);
    let most_height = if frame.is_half() { 420 } else { 600 };
    let height = (most_height / rows)
        .clamp(3, TALLEST_CELL)
        .max(LEAST_HEIGHT / rows);
    let cell = |row: i32, column: i32| Area {
        left: left + room * column / columns,
        right: left + room * (column + 1) / columns,
        top: top + row * height,
        bottom: top + (row + 1) * height,
    };
    let area = Area {
        left,
        right: left + room,
        top,
        bottom: top + rows * height,
    };
    place_cells(picture, map, legend, cell);

    let step = axis::round_steps()
        .find(|&step| step as i32 * height >= LABEL.line_height())
        .unwrap_or(1) as usize;
    for (row, label) in (0..)
        .zip(&map.down.labels)
        .skip(axis::first_round(&map.down.labels, step))
        .step_by(step)
    {
        picture.write(
            LABEL.shortened(label, label_width),
            (left - 8, cell(row, 0).centre().1),
            Anchor::End,
            LABEL,
            INK,
        );
    }
    let label = |(column, text): (i32, &String)| {
        (
            cell(0, column).centre().0,
            LABEL.shortened(text, NAME_WIDTH),
        )
    };
    let labels: Vec<_> = (0..).zip(&map.across.labels).map(label).collect();
    let fitting = axis::thinned(
        &labels,
        |step| axis::first_round(&map.across.labels, step),
        frame,
    );
    // A number that is left out can be told from its neighbours, but a word cannot.
    let below_labels = if map.across.are_words && fitting.len() < labels.len() {
        axis::write_labels_upward(picture, &labels, area.bottom)
    } else {
        for (x, _) in fitting.iter().filter(|_| fitting.len() < labels.len()) {
            picture.tick((*x, area.bottom), AXIS);
        }
        axis::write_labels(picture, &fitting, area.bottom, frame)
    };
    let bottom = axis::write_titles(
        picture,
        [&map.across.title, &map.down.title],
        area,
        below_labels,
        frame,
    );
    Placed {
        bottom,
        shows_intervals: false,
    }
}

fn place_cells(
    picture: &mut Picture,
    map: &HeatMap,
    legend: &Legend,
    cell: impl Fn(i32, i32) -> Area,
) {
    let scale = if let Legend::Heat(scale) = legend {
        Some((scale.unit, ruler(scale)))
    } else {
        None
    };
    let colour = |value: AxisValue| match &scale {
        Some((_, ruler)) => {
            shade((ruler.share(value.number) * f64::from(SHADES - 1)).round() as i32)
        }
        None => Pen::of(value.number as usize, legend).colour,
    };
    let smallest = cell(0, 0);
    let has_borders = smallest.width().min(smallest.height()) >= 12;
    let figures = scale
        .as_ref()
        .and_then(|&(unit, _)| Some((unit, figures_that_fit(map, unit, smallest)?)));
    let growth = if has_borders { -1 } else { OVERLAP };
    for (row, values) in (0..).zip(&map.cells) {
        let cells: Vec<_> = (0..)
            .zip(values)
            .map(|(column, value)| (cell(row, column), value.map_or(BLANK, colour)))
            .collect();
        for alike in cells.chunk_by(|(_, one), (_, next)| one == next && !has_borders) {
            let (first, colour) = alike[0];
            let (last, _) = alike[alike.len() - 1];
            picture.fill(
                Area {
                    right: last.right + growth,
                    bottom: last.bottom + growth,
                    ..first
                },
                colour,
            );
        }
        let Some((unit, (font, decimals))) = figures else {
            continue;
        };
        for (value, (area, colour)) in values.iter().zip(cells) {
            if let Some(value) = value {
                let text = brief(value.number, unit, decimals);
                picture.write(text, area.centre(), Anchor::Middle, font, ink_on(colour));
            }
        }
    }
}

/// The font and the decimals with which every figure fits in a `cell`, if any do.
fn figures_that_fit(map: &HeatMap, unit: Unit, cell: Area) -> Option<(Font, usize)> {
    let choices: &[(Font, usize)] = match unit {
        Unit::Chance | Unit::Share => &[(LABEL, 1), (SMALL, 1), (SMALL, 0)],
        Unit::Number => &[(LABEL, 2), (SMALL, 2), (SMALL, 1)],
    };
    let values = || map.cells.iter().flatten().flatten();
    choices.iter().copied().find(|&(font, decimals)| {
        let fits = |value: &AxisValue| {
            font.width(&brief(value.number, unit, decimals)) + 3 <= cell.width()
        };
        font.line_height() <= cell.height() && values().all(fits)
    })
}
