//! The surround of a plot: its axes, its grid, and the flags of asked chances.

use std::ops::Range;

use super::palette::{AXIS, GRID, HIGHLIGHT, INK, MUTED};
use super::scale::Ruler;
use super::{ChartFrame, Placed, axis, traces};
use crate::report::chart::model::{Legend, Marker, Plot};
use crate::report::chart::picture::{Anchor, Area, Picture};
use crate::report::chart::text::{HEADING, LABEL, SMALL};

/// Enough for `100%`, so that most plots line up with the one above.
const LEAST_LABEL_WIDTH: i32 = 38;
/// Above the highest tick, for the figure on top of a column.
const HEADROOM: i32 = 16;

/// Turns the figures of a plot into pixels.
pub struct Grid {
    pub area: Area,
    across: Range<f64>,
    up: Ruler,
}

impl Grid {
    pub fn x(&self, place: f64) -> i32 {
        let share = (place - self.across.start) / (self.across.end - self.across.start);
        self.area.left + (share.clamp(0.0, 1.0) * f64::from(self.area.width())).round() as i32
    }

    pub fn y(&self, number: f64) -> i32 {
        self.area.bottom
            - (self.up.share(number) * f64::from(self.area.height() - HEADROOM)).round() as i32
    }
}

pub fn place(picture: &mut Picture, plot: &Plot, legend: &Legend, frame: ChartFrame) -> Placed {
    let up = Ruler::new(&plot.y, 6);
    let ticks = up.ticks();
    let left = frame.left
        + 28
        + LABEL
            .widest(ticks.iter().map(|(_, label)| label))
            .max(LEAST_LABEL_WIDTH);
    let area = Area {
        left,
        right: frame.right,
        top: frame.top,
        bottom: frame.top,
    };
    let mut grid = Grid {
        area,
        across: plot.x.range.clone(),
        up,
    };
    grid.area.top = write_flags(picture, &plot.flags, &grid, frame);
    grid.area.bottom = grid.area.top + if frame.is_half() { 190 } else { 240 };
    let Area {
        right, top, bottom, ..
    } = grid.area;

    for span in plot.flags.iter().flat_map(|flag| &flag.spans) {
        picture.fill(
            Area {
                left: grid.x(span.start),
                right: grid.x(span.end),
                ..grid.area
            },
            HIGHLIGHT,
        );
    }
    let figures = traces::figures(plot, &grid);
    for (number, label) in ticks {
        // Rules would strike through the figures, which make them needless.
        let end = if figures.is_empty() || number == 0.0 {
            right
        } else {
            left + 4
        };
        picture.level_rule(
            left,
            end,
            grid.y(number),
            if number == 0.0 || end < right {
                AXIS
            } else {
                GRID
            },
        );
        picture.write(label, (left - 8, grid.y(number)), Anchor::End, LABEL, INK);
    }
    for edge in plot.flags.iter().flat_map(|flag| edges(flag, &grid)) {
        picture.upright_rule(edge, top, bottom, INK);
    }
    let shows_intervals = traces::place(picture, plot, legend, &grid);
    for (spot, text) in figures {
        picture.write(text, spot, Anchor::Middle, SMALL, MUTED);
    }

    let labels = axis::labels(&plot.x, |place| grid.x(place), frame);
    for (x, _) in &labels {
        picture.tick((*x, bottom + 1), AXIS);
    }
    let below_labels = axis::write_labels(picture, &labels, bottom + 1, frame);
    let bottom = axis::write_titles(
        picture,
        [&plot.x.title, &plot.y.title],
        grid.area,
        below_labels,
        frame,
    );
    Placed {
        bottom,
        shows_intervals,
    }
}

/// The ends of a flag's spans that are within the plot.
fn edges(flag: &Marker, grid: &Grid) -> Vec<i32> {
    let is_within = |place: &f64| (grid.across.start..=grid.across.end).contains(place);
    flag.spans
        .iter()
        .flat_map(|span| [span.start, span.end])
        .filter(is_within)
        .map(|place| grid.x(place))
        .collect()
}

/// Writes each flag over its edge, on the first row that has room for it. Returns where the rows ended.
fn write_flags(picture: &mut Picture, flags: &[Marker], grid: &Grid, frame: ChartFrame) -> i32 {
    let mut taken: Vec<(i32, Range<i32>)> = Vec::new();
    for flag in flags {
        let text = HEADING.shortened(&flag.text, grid.area.width());
        let half = HEADING.width(&text) / 2;
        let ends: Vec<_> = [flag.spans[0].start, flag.spans[0].end]
            .into_iter()
            .filter(|end| end.is_finite())
            .collect();
        let wanted = grid.x(ends.iter().sum::<f64>() / ends.len().max(1) as f64);
        let x = wanted
            .min(grid.area.right - half)
            .max(grid.area.left + half);
        let room = x - half - 6..x + half + 6;
        let is_free = |row: &i32| {
            taken.iter().all(|(other_row, other)| {
                other_row != row || other.end <= room.start || room.end <= other.start
            })
        };
        let row = (0..=taken.len() as i32).find(is_free).unwrap_or(0);
        picture.write(
            text,
            (x, frame.top + row * HEADING.line_height() + 8),
            Anchor::Middle,
            HEADING,
            INK,
        );
        taken.push((row, room));
    }
    frame.top
        + taken
            .iter()
            .map(|(row, _)| (row + 1) * HEADING.line_height())
            .max()
            .unwrap_or(0)
}
