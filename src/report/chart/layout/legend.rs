//! The legend of a section, which stands above its panels.

use super::palette::{INK, MUTED, Pen, named};
use super::{ChartFrame, heat_map};
use crate::report::chart::model::{Body, ChartForm, Legend, Section};
use crate::report::chart::picture::{Anchor, Area, Picture};
use crate::report::chart::text::{LABEL, NAME_WIDTH};
use crate::report::figures::grouped;

const ROW: i32 = 20;
const SAMPLE: i32 = 24;

/// Returns where the panels may start.
pub fn place(picture: &mut Picture, section: &Section, frame: ChartFrame) -> i32 {
    let names = match &section.legend {
        Legend::None => return frame.top,
        Legend::Heat(scale) => return heat_map::place_colour_scale(picture, scale, frame) + 8,
        Legend::Names(names) | Legend::Ordered(names) => names,
    };
    let mut entries: Vec<_> = named(names)
        .iter()
        .map(|name| (LABEL.shortened(name, NAME_WIDTH), INK))
        .collect();
    if entries.len() < names.len() {
        entries.push((
            format!("{} others", grouped((names.len() - entries.len()) as u64)),
            MUTED,
        ));
    }
    let has_lines = section.panels.iter().any(
        |panel| matches!(&panel.body, Body::Plot(plot) if ![ChartForm::Columns, ChartForm::Stack].contains(&plot.form)),
    );
    let sample = if has_lines { SAMPLE } else { SAMPLE / 2 };

    // On several rows, the entries line up in columns.
    let width = |text: &str| sample + 6 + LABEL.width(text) + 18;
    let is_one_row = entries.iter().map(|(text, _)| width(text)).sum::<i32>() <= frame.width();
    let column = entries
        .iter()
        .map(|(text, _)| width(text))
        .max()
        .unwrap_or(0);
    let mut x = frame.left;
    let mut y = frame.top + ROW / 2;
    for (series, (text, ink)) in entries.into_iter().enumerate() {
        let room = if is_one_row { width(&text) } else { column };
        if x + room > frame.right {
            x = frame.left;
            y += ROW;
        }
        let pen = Pen::of(series, &section.legend);
        if has_lines {
            pen.line(picture, vec![(x, y), (x + sample, y)]);
            pen.marker(picture, (x + sample / 2, y));
        } else {
            picture.fill(
                Area {
                    left: x,
                    right: x + sample,
                    top: y - 6,
                    bottom: y + 6,
                },
                pen.colour,
            );
        }
        picture.write(text, (x + sample + 6, y), Anchor::Start, LABEL, ink);
        x += room;
    }
    y + ROW / 2 + 10
}
