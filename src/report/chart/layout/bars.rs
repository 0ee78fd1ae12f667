//! Level bars, with a label before each row and the chance after each bar.

use super::palette::{AXIS, BLANK, INK, Pen};
use super::{ChartFrame, LEAST_INTERVAL, Placed};
use crate::report::chart::model::{AxisValue, Bars, Legend};
use crate::report::chart::picture::{Anchor, Area, Picture};
use crate::report::chart::text::{LABEL, NAME_WIDTH};

/// From the top of a bar to that of the next, when it has its row to itself and when it shares it.
const PITCH_ALONE: i32 = 22;
const PITCH_SHARED: i32 = 17;
const BETWEEN_ROWS: i32 = 7;

pub fn place(
    picture: &mut Picture,
    Bars { rows, has_tracks }: &Bars,
    legend: &Legend,
    frame: ChartFrame,
) -> Placed {
    let bars = || rows.iter().flat_map(|row| &row.bars);
    let left = frame.left
        + LABEL
            .widest(rows.iter().map(|row| &row.label))
            .min(NAME_WIDTH)
        + 10;
    // With room for the longest exact chance, tracks end level from one panel to the next.
    let right = frame.right
        - LABEL
            .widest(bars().map(|bar| &bar.text))
            .max(LABEL.width(">99.99%"))
        - 8;
    let longest = bars()
        .map(|bar| bar.value.ends()[1])
        .fold(f64::MIN_POSITIVE, f64::max);
    let full = if *has_tracks || longest < 1e-4 {
        1.0
    } else {
        longest
    };
    let x = |chance: f64| left + (chance / full * f64::from(right - left)).round() as i32;
    let is_wide = |value: AxisValue| x(value.ends()[1]) - x(value.ends()[0]) >= LEAST_INTERVAL;
    let shows_intervals = bars().any(|bar| is_wide(bar.value));

    let mut top = frame.top + BETWEEN_ROWS;
    for row in rows {
        let pitch = if row.bars.len() == 1 {
            PITCH_ALONE
        } else {
            PITCH_SHARED
        };
        let middle = top + pitch * row.bars.len() as i32 / 2 - 1;
        picture.write(
            LABEL.shortened(&row.label, NAME_WIDTH),
            (left - 10, middle),
            Anchor::End,
            LABEL,
            INK,
        );
        for bar in &row.bars {
            let track = Area {
                left,
                right,
                top,
                bottom: top + pitch - 2,
            };
            if *has_tracks {
                picture.fill(track, BLANK);
            }
            if bar.value.number > 0.0 {
                let end = x(bar.value.number).max(left + 1);
                picture.fill(
                    Area {
                        right: end,
                        ..track
                    },
                    Pen::of(bar.series, legend).colour,
                );
            }
            let [low, high] = bar.value.ends().map(x);
            let y = track.centre().1;
            if shows_intervals {
                picture.level_rule(low, high, y, INK);
                picture.upright_rule(low, y - 3, y + 4, INK);
                picture.upright_rule(high, y - 3, y + 4, INK);
            }
            picture.write(
                &bar.text,
                (if *has_tracks { right } else { high } + 7, y),
                Anchor::Start,
                LABEL,
                INK,
            );
            top += pitch;
        }
        top += BETWEEN_ROWS;
    }
    picture.upright_rule(left - 1, frame.top + 2, top - 4, AXIS);
    Placed {
        bottom: top,
        shows_intervals,
    }
}
