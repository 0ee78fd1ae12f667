//! Labels along a level axis: as many as fit without touching.

use super::ChartFrame;
use super::palette::{INK, MUTED};
use crate::report::chart::model::{Axis, Ticks};
use crate::report::chart::picture::{Anchor, Area, Picture};
use crate::report::chart::text::LABEL;

/// The least space between two labels.
const SPACE: i32 = 8;
const MAX_ROUND_LABELS: f64 = 26.0;

/// A text, and the pixel that it belongs to.
pub type Label = (i32, String);

/// Where a label is centred: under its pixel, unless it would then leave the frame.
fn centre((x, text): &Label, frame: ChartFrame) -> i32 {
    let half = (LABEL.width(text) + 1) / 2;
    (*x).min(frame.right - half).max(frame.left + half)
}

fn are_apart(left: &Label, right: &Label, frame: ChartFrame) -> bool {
    centre(right, frame) - centre(left, frame)
        >= (LABEL.width(&left.1) + LABEL.width(&right.1)) / 2 + SPACE
}

fn all_fit(labels: &[Label], frame: ChartFrame) -> bool {
    labels
        .array_windows()
        .all(|[left, right]| are_apart(left, right, frame))
}

/// Each label that is clear of the last one that was kept.
fn with_room(labels: &[Label], frame: ChartFrame) -> Vec<Label> {
    let mut kept = labels.to_vec();
    kept.dedup_by(|next, last| !are_apart(last, next, frame));
    kept
}

/// 1, 2, 5, 10, 20 and so on, to past the widest range of totals.
pub fn round_steps() -> impl Iterator<Item = i128> {
    (0..21).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i128.pow(power)))
}

/// Every label, or every second, or every fifth, and so on. For each such step, `first` says where to start.
pub fn thinned(labels: &[Label], first: impl Fn(usize) -> usize, frame: ChartFrame) -> Vec<Label> {
    let every = |step: i128| {
        labels
            .iter()
            .skip(first(step as usize))
            .step_by(step as usize)
            .cloned()
            .collect()
    };
    round_steps()
        .map(every)
        .find(|labels: &Vec<_>| all_fit(labels, frame))
        .unwrap_or_default()
}

/// Where to start so that every `step`th label is a round number, if the labels count up in ones.
pub fn first_round(labels: &[String], step: usize) -> usize {
    let is_round = |label: &String| {
        label
            .parse::<i64>()
            .is_ok_and(|number| number % step as i64 == 0)
    };
    labels.iter().take(step).position(is_round).unwrap_or(0)
}

/// The labels of an axis, given the `pixel` of each place on it.
pub fn labels(axis: &Axis, pixel: impl Fn(f64) -> i32, frame: ChartFrame) -> Vec<Label> {
    let (origin, preferred) = match &axis.ticks {
        Ticks::Listed(texts) => {
            let labels: Vec<_> = (0..)
                .zip(texts)
                .map(|(at, text)| (pixel(f64::from(at)), text.clone()))
                .collect();
            return thinned(&labels, |_| 0, frame);
        }
        Ticks::Numbers { origin, preferred } => (i128::from(*origin), preferred),
    };
    let label = |number: i128| (pixel((number - origin) as f64), number.to_string());
    let is_uneven = preferred
        .array_windows()
        .any(|[a, b, c]| ((b.0 - a.0) / (c.0 - b.0) - 1.0).abs() > 1e-9);
    let preferred: Vec<_> = preferred
        .iter()
        .map(|(at, text)| (pixel(*at), text.clone()))
        .collect();
    let roomy = with_room(&preferred, frame);
    // Round numbers would say little of a list such as 4, 6, 8, 20, 100.
    if !roomy.is_empty()
        && (roomy.len() == preferred.len() || is_uneven && 2 * roomy.len() > preferred.len())
    {
        return roomy;
    }
    // Totals that are fractions may have too few whole numbers among them.
    if axis.range.end - axis.range.start < 3.0 && !roomy.is_empty() {
        return roomy;
    }
    let low = origin + axis.range.start.ceil() as i128;
    let high = origin + axis.range.end.floor() as i128;
    let multiples = |step: i128| {
        ((low - 1).div_euclid(step) + 1..=high.div_euclid(step)).map(move |at| at * step)
    };
    round_steps()
        .filter(|&step| (axis.range.end - axis.range.start) / step as f64 <= MAX_ROUND_LABELS)
        .map(|step| multiples(step).map(label).collect())
        .find(|labels: &Vec<_>| all_fit(labels, frame))
        .unwrap_or_default()
}

/// Writes a row of labels under `y`, and returns where it ended.
pub fn write_labels(picture: &mut Picture, labels: &[Label], y: i32, frame: ChartFrame) -> i32 {
    for label in labels {
        picture.write(
            &label.1,
            (centre(label, frame), y + 16),
            Anchor::Middle,
            LABEL,
            INK,
        );
    }
    y + 25
}

/// The same with each label on end, for words that do not fit side by side.
pub fn write_labels_upward(picture: &mut Picture, labels: &[Label], y: i32) -> i32 {
    for (x, text) in labels {
        picture.write(text, (*x, y + 8), Anchor::UpwardEnd, LABEL, INK);
    }
    y + 12 + LABEL.widest(labels.iter().map(|(_, text)| text))
}

/// Writes the titles of both axes of `area`, with the level one under `y`, and returns where they ended.
pub fn write_titles(
    picture: &mut Picture,
    [across, up]: [&str; 2],
    area: Area,
    y: i32,
    frame: ChartFrame,
) -> i32 {
    let (middle_x, middle_y) = area.centre();
    let across = (middle_x, LABEL.shortened(across, frame.width()));
    picture.write(
        &across.1,
        (centre(&across, frame), y + 10),
        Anchor::Middle,
        LABEL,
        MUTED,
    );
    picture.write(
        LABEL.shortened(up, area.height()),
        (frame.left + 7, middle_y),
        Anchor::Upward,
        LABEL,
        MUTED,
    );
    y + 19
}
