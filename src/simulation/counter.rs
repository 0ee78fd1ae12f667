//! Counting totals as fast as they are rolled.

use num_bigint::BigInt;

use super::histogram::{Histogram, MOST_BINS};

/// How many counts each total has in a small window. Neighbouring rolls use different ones, so
/// that a run of equal totals does not wait on itself.
const COPIES: usize = 8;
const SMALL_WINDOW: usize = 1 << 10;
const LARGEST_WINDOW: u64 = 1 << 21;

/// Most totals are counted in an array, a window on the bins. The rest are sorted now and then.
#[derive(Default)]
pub(super) struct Counter {
    window: Vec<u64>,
    /// The first bin of the window, and the width of its bins as a power of two.
    first: i64,
    shift: u32,
    outside: Vec<i64>,
    /// The totals that were counted in bins wider than 1. The others' sums follow from their counts.
    binned: Sums,
    settled: Histogram,
}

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
        let (squares, carried) = self.squares.overflowing_add(u128::from(total.unsigned_abs()).pow(2));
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
    pub fn add(&mut self, totals: &[i64]) {
        if self.window.is_empty() {
            self.place_window(totals.iter().copied().min().unwrap_or(0), totals.iter().copied().max().unwrap_or(0));
        }
        let Self { window, first, shift, outside, binned, .. } = self;
        let (first, shift) = (*first, *shift);
        match <&mut [[u64; COPIES]; SMALL_WINDOW]>::try_from(window.as_chunks_mut().0) {
            Ok(window) if shift == 0 => {
                let (groups, rest) = totals.as_chunks::<COPIES>();
                for group in groups {
                    let places = group.map(|total| total.wrapping_sub(first) as u64);
                    if places.iter().fold(0, |any, place| any | place) < SMALL_WINDOW as u64 {
                        (0..COPIES).for_each(|copy| window[places[copy] as usize % SMALL_WINDOW][copy] += 1);
                    } else {
                        outside.extend(group);
                    }
                }
                outside.extend(rest);
            }
            _ => {
                for &total in totals {
                    let Some(count) = usize::try_from((total >> shift).wrapping_sub(first))
                        .ok()
                        .and_then(|place| window.get_mut(place))
                    else {
                        outside.push(total);
                        continue;
                    };
                    *count += 1;
                    if shift > 0 {
                        binned.add(total);
                    }
                }
            }
        }
        if self.outside.len() > self.settled.bins.len().max(1 << 16) {
            self.settle();
        }
    }

    /// Covers `low..=high` with room on both sides, or nothing if that is too wide.
    fn place_window(&mut self, low: i64, high: i64) {
        self.shift = self.settled.shift;
        let (low, high) = (low >> self.shift, high >> self.shift);
        let (bins, len) = match high.abs_diff(low) {
            spread if spread < SMALL_WINDOW as u64 * 3 / 4 && self.shift == 0 => (SMALL_WINDOW, SMALL_WINDOW * COPIES),
            // One more than the small window's array, so that the two are never mistaken.
            spread if spread < LARGEST_WINDOW => {
                [(spread as usize * 3 / 2).max(SMALL_WINDOW * COPIES + COPIES); 2].into()
            }
            _ => (1, 1),
        };
        self.first = low.midpoint(high).saturating_sub(bins as i64 / 2).min(i64::MAX - bins as i64);
        self.window = vec![0; len];
    }

    /// Moves all the counts into `settled`, and places the window anew.
    fn settle(&mut self) {
        let copies = if self.window.len() == SMALL_WINDOW * COPIES { COPIES } else { 1 };
        let counts = self.window.chunks(copies).zip(self.first..).map(|(counts, bin)| (bin, counts.iter().sum()));
        let bins = counts.filter(|&(_, count)| count > 0).map(|(bin, count)| (bin << self.shift, count)).collect();
        let inside = if self.shift == 0 {
            Histogram::of_totals(bins)
        } else {
            std::mem::take(&mut self.binned).with_bins(self.shift, bins)
        };

        let mut sums = Sums::default();
        self.outside.sort_unstable();
        self.outside.iter().for_each(|&total| sums.add(total));
        let outside =
            sums.with_bins(0, self.outside.chunk_by(i64::eq).map(|same| (same[0], same.len() as u64)).collect());
        self.outside.clear();

        self.settled = std::mem::take(&mut self.settled).plus(inside).plus(outside);
        debug_assert!(self.settled.bins.len() <= MOST_BINS);
        let (low, high) = self.settled.extremes.unwrap_or_default();
        self.place_window(low, high);
    }

    pub fn finish(mut self) -> Histogram {
        self.settle();
        self.settled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counted(totals: &[i64]) -> Histogram {
        let mut counter = Counter::default();
        totals.chunks(4_093).for_each(|totals| counter.add(totals));
        counter.finish()
    }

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
            let found = counted(&totals);
            totals.sort_unstable();
            let plain =
                Histogram::of_totals(totals.chunk_by(i64::eq).map(|same| (same[0], same.len() as u64)).collect());
            assert!(found == Histogram::default().plus(plain));
        }
    }
}
