//! Choosing the rows of a table or the columns of a chart, so that they fit and still cover every total.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use num_integer::Integer;

use super::series::Series;
use crate::Total;

/// The totals that one row stands for. `Total::MIN` and `Total::MAX` are open ends.
pub type Row = RangeInclusive<Total>;

pub const ALL_TOTALS: Row = Total::MIN..=Total::MAX;
/// The percent of rolls at each end that may go into one open-ended row.
pub const THIN: f64 = 0.005;
/// With no more totals than this, even the faintest have rows of their own.
const MAX_UNTRIMMED: usize = 40;
/// A table lists up to this many totals if they are far apart, since bins would hide which are possible.
const MAX_SPARSE: usize = 200;
/// With fewer rolls for each total than this, the gaps in a simulation may be only chance.
const MIN_ROLLS: u64 = 20;

pub fn between(low: i64, high: i64) -> Row {
    low.into()..=high.into()
}

pub fn is_open(row: &Row) -> bool {
    *row.start() == Total::MIN || *row.end() == Total::MAX
}

/// About `max_rows` rows or fewer, in ascending order. Each has one total where that fits, and none is empty.
pub fn choose(all: &[&Series], max_rows: usize) -> Vec<Row> {
    let mut chosen = covering(all, max_rows);
    if chosen
        .iter()
        .any(|row| row.start() < row.end() && !is_open(row))
    {
        let listed = covering(all, MAX_SPARSE);
        if are_sparse(&listed, all) {
            chosen = listed;
        }
    }
    let count_with_gaps = chosen.len();
    chosen.retain(|row| all.iter().any(|series| series.may_give(row)));
    if chosen.len() < count_with_gaps && all.iter().all(|series| series.bin_width() == 1) {
        // A lone 0 for a miss should not be shown as `0 to 9`.
        for (index, held) in held_totals(all, |total| {
            chosen.partition_point(|row| *row.end() < total)
        }) {
            if chosen.get(index).is_some_and(|row| !is_open(row)) {
                chosen[index] = held;
            }
        }
    }
    chosen
}

/// The lowest and highest listed totals of each group, where `group_of` says which group a total is in.
fn held_totals<Group: Ord>(
    all: &[&Series],
    group_of: impl Fn(Total) -> Group,
) -> BTreeMap<Group, Row> {
    let mut held = BTreeMap::<Group, Row>::new();
    for (bin, _) in all.iter().flat_map(|series| series.bins()) {
        let row = held.entry(group_of(*bin.start())).or_insert(bin.clone());
        *row = *row.start().min(bin.start())..=*row.end().max(bin.end());
    }
    held
}

/// Whether each row has one total, and a third or more of the whole numbers among them are missing.
fn are_sparse(rows: &[Row], all: &[&Series]) -> bool {
    let totals: Vec<_> = rows
        .iter()
        .filter(|row| row.start() == row.end())
        .map(|row| row.start().floor())
        .collect();
    let [first, .., last] = totals[..] else {
        return false;
    };
    let count = totals.len() as u64;
    let has_no_bins = rows
        .iter()
        .all(|row| row.start() == row.end() || is_open(row));
    let is_known = all
        .iter()
        .filter_map(|series| series.run())
        .all(|run| run.count() >= MIN_ROLLS * count);
    has_no_bins && is_known && last.abs_diff(first) >= count + count / 2
}

/// Rows that cover every total. Long thin tails go into a first and a last row that are open-ended.
fn covering(all: &[&Series], max_rows: usize) -> Vec<Row> {
    let is_bounded = all
        .iter()
        .all(|series| series.lowest().is_some() && series.highest().is_some());
    if is_bounded
        && let Some(rows) = row_for_each_total(all, &ALL_TOTALS, max_rows.min(MAX_UNTRIMMED))
    {
        return rows;
    }
    let low = all
        .iter()
        .filter_map(|series| Some(*series.percentile(THIN)?.start()))
        .min();
    let high = all
        .iter()
        .filter_map(|series| Some(*series.percentile(100.0 - THIN)?.end()))
        .max();
    let (Some(low), Some(high)) = (low, high) else {
        return Vec::new();
    };
    let is_whole = all.iter().all(|series| series.has_whole_totals());
    let mut rows = match row_for_each_total(all, &(low..=high), max_rows) {
        Some(rows) => rows,
        None if is_whole => even_rows(all, low.floor(), high.floor(), max_rows),
        None => rows_of_fractions(all, low, high, max_rows),
    };
    let least = all
        .iter()
        .map(|series| *series.span().start())
        .min()
        .unwrap_or(low);
    let greatest = all
        .iter()
        .map(|series| *series.span().end())
        .max()
        .unwrap_or(high);
    let start = *rows[0].start();
    let end = *rows[rows.len() - 1].end();
    for row in &mut rows {
        *row = least.max(*row.start())..=greatest.min(*row.end());
    }
    if least < start {
        rows.insert(0, Total::MIN..=before(start, is_whole));
    }
    if greatest > end {
        rows.push(after(end, is_whole)..=Total::MAX);
    }
    rows
}

/// A row for each listed total in `range`, unless there are too many or a simulation has them in bins.
fn row_for_each_total(all: &[&Series], range: &Row, max_rows: usize) -> Option<Vec<Row>> {
    let mut totals = BTreeSet::new();
    for series in all {
        if series.bin_width() > 1 || totals.len() > max_rows {
            return None;
        }
        totals.extend(
            series
                .totals()
                .map(|(total, _)| total)
                .filter(|total| range.contains(total))
                .take(max_rows + 1),
        );
    }
    (totals.len() <= max_rows).then(|| totals.into_iter().map(|total| total..=total).collect())
}

/// Rows of one round width, from `low` to `high`. None of them splits a simulation's bin.
fn even_rows(all: &[&Series], low: i64, high: i64, max_rows: usize) -> Vec<Row> {
    let bin_width = all
        .iter()
        .map(|series| series.bin_width())
        .max()
        .unwrap_or(1);
    // If only every seventh total can happen, rows of ten would alternate in height.
    let distances = all
        .iter()
        .flat_map(|series| series.totals())
        .map(|(total, _)| total.floor().abs_diff(low));
    let unit = if bin_width > 1 {
        bin_width
    } else {
        distances.fold(0, |stride, it| it.gcd(&stride)).max(1)
    };
    let low = i128::from(low);
    let high = i128::from(high);
    let mut widths = (0..20)
        .flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i128.pow(power) * i128::from(unit)));
    let width = widths
        .find(|width| (high - low) / width < max_rows as i128)
        .unwrap_or(1);
    // Rows of dice read best as 1-10, 11-20. A simulation's bins start at 0.
    let origin = i128::from(bin_width == 1 && low > 0);
    let clip = |total: i128| total.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
    let index_of = |total: i128| (total - origin).div_euclid(width);
    let row = |index: i128| {
        between(
            clip(index * width + origin),
            clip((index + 1) * width + origin - 1),
        )
    };
    (index_of(low)..=index_of(high)).map(row).collect()
}

/// The same for totals that may be fractions. Each row runs from the lowest total that it holds to the highest.
fn rows_of_fractions(all: &[&Series], low: Total, high: Total, max_rows: usize) -> Vec<Row> {
    let mut widths =
        (-18..20).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power)));
    let width = widths
        .find(|width| (high.to_f64() - low.to_f64()) / width < max_rows as f64)
        .unwrap_or(1.0);
    // The small allowance keeps a total such as 0.3 out of the row before it.
    let group_of = |total: Total| {
        (low..=high)
            .contains(&total)
            .then(|| (total.to_f64() / width + 1e-9).floor() as i128)
    };
    held_totals(all, group_of)
        .into_iter()
        .filter_map(|(group, row)| group.and(Some(row)))
        .collect()
}

/// The next total above this one. Unless all totals are whole, it is closer than any that a roll can give.
pub fn after(total: Total, is_whole: bool) -> Total {
    beside(total, 1, is_whole)
}

fn before(total: Total, is_whole: bool) -> Total {
    beside(total, -1, is_whole)
}

fn beside(total: Total, direction: i128, is_whole: bool) -> Total {
    let numerator = i128::from(total.numerator());
    let denominator = i128::from(total.denominator());
    let finer = if is_whole {
        1
    } else {
        (i128::from(i64::MAX) / (numerator.abs() + denominator)).max(1)
    };
    Total::quotient(numerator * finer + direction, denominator * finer)
}

/// Such as `7`, `7 to 9`, `10 or more` or `over 6.5`.
pub fn in_words(row: &Row) -> String {
    // An end from `after` or `before` is a hair away from the plain total that it excludes.
    let excluded = |end: Total| {
        let plain = Total::from(super::figures::rounded(end.to_f64(), 12));
        (end.whole().is_none() && plain != end && end.denominator() > 1 << 40)
            .then(|| plain.in_decimals(4))
    };
    let low = excluded(*row.start()).map_or_else(
        || row.start().in_decimals(4),
        |total| format!("over {total}"),
    );
    let high = excluded(*row.end()).map_or_else(
        || row.end().in_decimals(4),
        |total| format!("under {total}"),
    );
    match (*row.start(), *row.end()) {
        (start, end) if start == end => start.in_decimals(4),
        (Total::MIN, Total::MAX) => "any".to_owned(),
        (Total::MIN, end) if excluded(end).is_some() => high,
        (Total::MIN, _) => format!("{high} or less"),
        (start, Total::MAX) if excluded(start).is_some() => low,
        (_, Total::MAX) => format!("{low} or more"),
        _ => format!("{low} to {high}"),
    }
}

/// The pieces of `row` that are in none of `holes`, which are in ascending order.
pub fn without<'a>(
    row: &Row,
    holes: impl IntoIterator<Item = &'a Row>,
    is_whole: bool,
) -> Vec<Row> {
    let mut pieces = Vec::new();
    let mut start = *row.start();
    for hole in holes
        .into_iter()
        .filter(|hole| hole.end() >= row.start() && hole.start() <= row.end())
    {
        if start < *hole.start() {
            pieces.push(start..=before(*hole.start(), is_whole));
        }
        if hole.end() >= row.end() {
            return pieces;
        }
        start = after(*hole.end(), is_whole);
    }
    pieces.push(start..=*row.end());
    pieces
}
