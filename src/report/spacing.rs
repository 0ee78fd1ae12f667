//! Where the rows of a table of totals stand along the axis of a chart.

use std::ops::Range;

use super::rows::{Row, is_open};
use crate::Total;

/// Where an axis would be longer than this many columns, they would be too thin to tell apart.
const MAX_SLOTS: f64 = 420.0;
/// Past this, a chart's floats may not tell one total from the next.
const MAX_PLACED: f64 = 1e12;

/// Where the rows of a table stand along an axis. The open-ended rows of thin tails are left off.
pub struct Spacing<'a> {
    pub rows: &'a [Row],
    /// The index of the first of those in the table.
    pub skipped: usize,
    /// How far a column reaches past its totals, on each side.
    pub reach: f64,
    /// Whether the totals are too far apart to be drawn to scale, and so stand side by side.
    pub is_listed: bool,
}

impl<'a> Spacing<'a> {
    pub fn new(all: &'a [Row]) -> Option<Self> {
        let skipped = all
            .iter()
            .position(|row| !is_open(row) || row.start() == row.end())?;
        let end = all
            .iter()
            .rposition(|row| !is_open(row) || row.start() == row.end())?;
        let mut spacing = Self {
            rows: &all[skipped..=end],
            skipped,
            reach: 0.5,
            is_listed: false,
        };
        let gaps = spacing
            .rows
            .array_windows()
            .map(|[row, next]| spacing.x(*next.start()) - spacing.x(*row.end()));
        let least_gap = gaps.reduce(f64::min).unwrap_or(1.0);
        // With half of the least gap left open, `2*1d6` does not look like `1d12`.
        spacing.reach = if least_gap < 2.0 {
            least_gap / 2.0
        } else {
            least_gap / 4.0
        };
        if spacing.are_single_totals() && spacing.slots() > MAX_SLOTS {
            spacing = Self {
                reach: 0.5,
                is_listed: true,
                ..spacing
            };
        }
        Some(spacing)
    }

    pub fn are_single_totals(&self) -> bool {
        self.rows.iter().all(|row| row.start() == row.end())
    }

    /// Where a total stands. On a listed axis, one that cannot happen stands with the next that can.
    pub fn x(&self, total: Total) -> f64 {
        if self.is_listed {
            return self.rows.partition_point(|row| *row.end() < total) as f64;
        }
        let fraction =
            total.numerator().rem_euclid(total.denominator()) as f64 / total.denominator() as f64;
        (i128::from(total.floor()) - i128::from(self.rows[0].start().floor())) as f64 + fraction
    }

    /// The room of a row's column.
    pub fn span(&self, row: &Row) -> Range<f64> {
        self.x(*row.start()) - self.reach..self.x(*row.end()) + self.reach
    }

    /// From the first column to the last.
    pub fn extent(&self) -> Range<f64> {
        self.span(&self.rows[0]).start..self.span(&self.rows[self.rows.len() - 1]).end
    }

    /// How many columns long the axis is.
    pub fn slots(&self) -> f64 {
        let extent = self.extent();
        if self.are_single_totals() {
            (extent.end - extent.start) / self.reach / 2.0
        } else {
            self.rows.len() as f64
        }
    }

    /// The room of the columns of the `totals` that a flag marks. It does not cut through that of another total.
    pub fn span_of_flag(&self, totals: &Row) -> Range<f64> {
        let first = self.rows.iter().find(|row| row.end() >= totals.start());
        let last = self.rows.iter().rfind(|row| row.start() <= totals.end());
        let start = first.map_or(f64::MAX, |row| {
            self.x(*row.start().max(totals.start())) - self.reach
        });
        let end = last.map_or(f64::MIN, |row| {
            self.x(*row.end().min(totals.end())) + self.reach
        });
        match (*totals.start(), *totals.end()) {
            (Total::MIN, _) => f64::NEG_INFINITY..end,
            (_, Total::MAX) => start..f64::INFINITY,
            _ => start.min(end)..end,
        }
    }
}

/// For a page that draws its own charts: the total of each row, if even spacing would hide a gap between totals and
/// they can be drawn to scale. An open-ended row has none.
pub fn totals_to_scale(rows: &[Row]) -> Option<Vec<Option<f64>>> {
    let spacing = Spacing::new(rows)?;
    // `slots` counts the room that is left open between totals that are two or more apart.
    let has_gaps = spacing.slots() > spacing.rows.len() as f64 + 0.5;
    let total = |row: &Row| (row.start() == row.end()).then(|| row.start().to_f64());
    let totals: Vec<_> = rows.iter().map(total).collect();
    let are_small = totals.iter().flatten().all(|it| it.abs() <= MAX_PLACED);
    (has_gaps && !spacing.is_listed && are_small).then_some(totals)
}
