//! Counting totals as fast as they are rolled.
//!
//! Totals that were rolled in 16-bit lanes go to the VM's [`Tally`]. The rest of this file counts wide ones.
//!
//! Nobody knows the range of those beforehand, so an array of counts, the window, is placed
//! around the first ones. A total inside it costs one increment. The others wait in a list, and
//! when that grows long both are merged into a histogram and the window is placed anew, around
//! all that has been seen. Where the window lies changes only the speed, never the counts.

use std::mem::take;
use std::ops::RangeInclusive;

use dicevm_vm::{RolledTotals, Simd, Tally};
use num_bigint::BigInt;

use super::chunks::SLICE;
use super::histogram::Histogram;
use super::result::ExactCount;

/// The fewest bins in a window.
const MIN_BINS: usize = 1 << 13;
/// Totals that span more bins than this are all counted by sorting.
const WIDEST_SPREAD: u64 = 1 << 21;
/// Flushing goes through the whole histogram, so at least this many totals wait for it.
const MIN_TO_FLUSH: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Counter {
    narrow: Tally,
    /// It is placed when there are totals to place it by. Its bins are as wide as those of `histogram`.
    window: Option<Window>,
    outside: Vec<i64>,
    /// Of the totals that the window counted in bins wider than 1. The others' sums follow from their counts.
    binned: Sums,
    histogram: Histogram,
    exact_counts: Vec<ExactCount>,
}

struct Window {
    /// The number of its first bin, which is that bin's totals shifted down.
    first: i64,
    counts: Vec<u64>,
}

impl Window {
    /// Covers `low..=high` with room on both sides, or next to nothing if that is too wide.
    fn around(low: i64, high: i64, shift: u32) -> Self {
        let low = low >> shift;
        let high = high >> shift;
        let spread = high.abs_diff(low);
        let bins = if spread < WIDEST_SPREAD {
            (spread as usize * 3 / 2).max(MIN_BINS)
        } else {
            1
        };
        let counts = vec![0; bins];
        Self {
            first: low
                .midpoint(high)
                .saturating_sub(bins as i64 / 2)
                .min(i64::MAX - bins as i64),
            counts,
        }
    }

    /// The lowest total of each bin that is not empty, with its count.
    fn into_bins(self, shift: u32) -> Vec<(i64, u64)> {
        let filled = self
            .counts
            .into_iter()
            .zip(self.first..)
            .filter(|&(count, _)| count > 0);
        filled
            .map(|(count, number)| (number << shift, count))
            .collect()
    }
}

/// Exact sums that cost less than big integers.
#[derive(Default)]
struct Sums {
    sum: i128,
    squares: u128,
    /// How often `squares` has wrapped round.
    carries: u64,
    extremes: Option<(i64, i64)>,
}

impl Sums {
    #[inline]
    fn add(&mut self, total: i64) {
        let (squares, carried) = self
            .squares
            .overflowing_add(u128::from(total.unsigned_abs()).pow(2));
        let (low, high) = self.extremes.unwrap_or((total, total));
        *self = Self {
            sum: self.sum + i128::from(total),
            squares,
            carries: self.carries + u64::from(carried),
            extremes: Some((low.min(total), high.max(total))),
        };
    }

    fn with_bins(self, shift: u32, bins: Vec<(i64, u64)>) -> Histogram {
        Histogram {
            shift,
            bins,
            sum: self.sum.into(),
            sum_of_squares: (BigInt::from(self.carries) << 128) + self.squares,
            extremes: self.extremes,
        }
    }
}

impl Counter {
    /// A counter that also keeps an exact count of the rolls within each of `ranges`.
    pub fn new(ranges: &[RangeInclusive<i64>]) -> Self {
        Self {
            exact_counts: ExactCount::zeros(ranges),
            ..Self::default()
        }
    }

    pub fn add(&mut self, totals: &RolledTotals) {
        self.narrow.add(&totals.narrow, Simd::chosen());
        totals
            .wide
            .chunks(SLICE)
            .for_each(|slice| self.add_wide(slice));
    }

    fn add_wide(&mut self, totals: &[i64]) {
        let shift = self.histogram.shift;
        let window = self.window.get_or_insert_with(|| {
            let (low, high) = self
                .histogram
                .extremes
                .unwrap_or_else(|| extremes_of(totals));
            Window::around(low, high, shift)
        });
        for &total in totals {
            let bin = usize::try_from((total >> shift).wrapping_sub(window.first));
            let Some(count) = bin.ok().and_then(|bin| window.counts.get_mut(bin)) else {
                self.outside.push(total);
                continue;
            };
            *count += 1;
            if shift > 0 {
                self.binned.add(total);
            }
        }
        // Until there are bins, `flush_window` reads these off the counts.
        if shift > 0 {
            for exact in &mut self.exact_counts {
                exact.rolls += totals
                    .iter()
                    .filter(|total| exact.totals.contains(total))
                    .count() as u64;
            }
        }
        if self.outside.len() > self.histogram.bins.len().max(MIN_TO_FLUSH) {
            self.flush_window();
        }
    }

    /// Moves all that has been counted into `histogram`.
    pub fn flush(&mut self) {
        // The window goes first, while the bins of `histogram` are still as wide as its own.
        self.flush_window();
        let narrow = Histogram::of_totals(self.narrow.take_counts());
        if narrow.bins.is_empty() {
            return;
        }
        for ExactCount { totals, rolls } in &mut self.exact_counts {
            *rolls += narrow.rolls_within(totals).start();
        }
        self.histogram = take(&mut self.histogram).plus(narrow);
    }

    /// Moves the window and the totals outside it into `histogram`.
    fn flush_window(&mut self) {
        let Some(window) = self.window.take() else {
            return;
        };
        let shift = self.histogram.shift;
        let outside = sort_and_count(&mut self.outside);
        self.outside.clear();
        let inside = if shift == 0 {
            let inside = Histogram::of_totals(window.into_bins(0));
            for ExactCount { totals, rolls } in &mut self.exact_counts {
                *rolls +=
                    inside.rolls_within(totals).start() + outside.rolls_within(totals).start();
            }
            inside
        } else {
            take(&mut self.binned).with_bins(shift, window.into_bins(shift))
        };
        self.histogram = take(&mut self.histogram).plus(inside).plus(outside);
    }

    /// All that has been added. More can be added afterwards.
    pub fn so_far(&mut self) -> (&Histogram, &[ExactCount]) {
        self.flush();
        (&self.histogram, &self.exact_counts)
    }
}

fn extremes_of(totals: &[i64]) -> (i64, i64) {
    (
        totals.iter().copied().min().unwrap_or(0),
        totals.iter().copied().max().unwrap_or(0),
    )
}

fn sort_and_count(totals: &mut [i64]) -> Histogram {
    totals.sort_unstable();
    let mut sums = Sums::default();
    totals.iter().for_each(|&total| sums.add(total));
    sums.with_bins(
        0,
        totals
            .chunk_by(i64::eq)
            .map(|same| (same[0], same.len() as u64))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_window_counts_and_sums_exactly() {
        let scattered = |spread: u64, len: u64| {
            (0..len)
                .map(move |index| (index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 1) % spread)
                .map(move |total| total as i64 - (spread / 3) as i64)
        };
        let inputs: [Vec<i64>; 5] = [
            scattered(20, 50_001).chain([i64::MIN, i64::MAX]).collect(),
            scattered(50_000, 200_000).collect(),
            scattered(5_000_000, 3_000_000).collect(),
            scattered(1 << 63, 1_500_000).collect(),
            scattered(9, 10_000)
                .map(|total| i64::MAX - 6 + total)
                .chain(scattered(9, 100_000).map(|total| i64::MIN + 3 + total))
                .collect(),
        ];
        for mut totals in inputs {
            let mut counter = Counter::new(&[-3..=12_345]);
            totals
                .chunks(4_093)
                .for_each(|totals| counter.add_wide(totals));
            let narrow: Vec<i16> = (-50..50).collect();
            totals.extend(narrow.iter().map(|&total| i64::from(total)));
            counter.add(&RolledTotals {
                narrow,
                wide: Vec::new(),
            });
            let (found, exact_counts) = counter.so_far();
            let within = totals
                .iter()
                .filter(|total| (-3..=12_345).contains(*total))
                .count();
            assert_eq!(exact_counts[0].rolls, within as u64);
            totals.sort_unstable();
            let plain = Histogram::of_totals(
                totals
                    .chunk_by(i64::eq)
                    .map(|same| (same[0], same.len() as u64))
                    .collect(),
            );
            assert!(*found == Histogram::default().plus(plain));
        }
    }
}
