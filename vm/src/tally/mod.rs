//! Counting 16-bit totals, which is what nearly every roll of dice gives in columns.
//!
//! An increment in memory for each total would take longer than a simple roll does. So the lowest
//! and highest totals are found first, and the span between them chooses a quicker way. The choice
//! changes only the speed, never the counts. It rests on the totals themselves, so it serves rolls
//! that have no bound too.

mod compare;
mod tables;

use std::iter::repeat_n;
use std::mem::take;

use crate::simd::{Simd, vectorized};

/// The widest span of totals for each way of counting. Past it, the next way is quicker.
const MAX_COMPARED: usize = 32;
const MAX_PAIRED: usize = 128;
const MAX_IN_COPIES: usize = 4_096;

/// How often each total has come up.
#[derive(Debug, Default)]
pub struct Tally {
    /// The total that `counts` starts with.
    first: i16,
    counts: Vec<u64>,
    scratch: tables::ScratchCounts,
}

impl Tally {
    /// Counts `totals`. Tens of thousands at a time are the quickest.
    pub fn add(&mut self, totals: &[i16], simd: Simd) {
        for totals in totals.chunks(tables::MAX_TOTALS) {
            let (low, high) = vectorized!(simd, extremes_of(totals));
            self.cover(low, high);
            let counts = &mut self.counts[place_of(low, self.first)..=place_of(high, self.first)];
            let left_over = if counts.len() <= MAX_COMPARED {
                vectorized!(simd, compare::count(totals, low, counts))
            } else if counts.len() <= MAX_PAIRED {
                vectorized!(
                    simd,
                    tables::count_in_pairs(totals, low, counts, &mut self.scratch)
                )
            } else if counts.len() <= MAX_IN_COPIES {
                vectorized!(
                    simd,
                    tables::count_in_copies(totals, low, counts, &mut self.scratch)
                )
            } else {
                totals
            };
            for &total in left_over {
                counts[place_of(total, low)] += 1;
            }
        }
    }

    /// Empties it, and gives each total that has come up with its count, in ascending order.
    pub fn take_counts(&mut self) -> Vec<(i64, u64)> {
        (i64::from(self.first)..)
            .zip(take(&mut self.counts))
            .filter(|&(_, count)| count > 0)
            .collect()
    }

    /// Makes room for the counts of `low..=high`.
    fn cover(&mut self, low: i16, high: i16) {
        if self.counts.is_empty() {
            self.first = low;
        } else if low < self.first {
            self.counts
                .splice(..0, repeat_n(0, place_of(self.first, low)));
            self.first = low;
        }
        self.counts
            .resize(self.counts.len().max(place_of(high, self.first) + 1), 0);
    }
}

/// How far `total` is above `low`, which must not be higher.
#[inline(always)]
fn place_of(total: i16, low: i16) -> usize {
    total.wrapping_sub(low).cast_unsigned().into()
}

#[inline(always)]
fn extremes_of(totals: &[i16]) -> (i16, i16) {
    let mut low = i16::MAX;
    let mut high = i16::MIN;
    for &total in totals {
        low = low.min(total);
        high = high.max(total);
    }
    (low, high)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn assert_counts(batches: &[Vec<i16>]) {
        let mut plain = BTreeMap::new();
        batches
            .iter()
            .flatten()
            .for_each(|&total| *plain.entry(i64::from(total)).or_insert(0) += 1);
        for simd in Simd::available() {
            let mut tally = Tally::default();
            batches.iter().for_each(|totals| tally.add(totals, simd));
            assert!(
                tally.take_counts().into_iter().eq(plain.clone()),
                "with {}",
                simd.name()
            );
            assert_eq!(tally.take_counts(), []);
        }
    }

    /// The spans on both sides of each change of way.
    fn spans() -> impl Iterator<Item = usize> {
        [
            1,
            8,
            16,
            24,
            MAX_COMPARED,
            MAX_PAIRED,
            MAX_IN_COPIES,
            65_535,
        ]
        .into_iter()
        .flat_map(|span| [span, span + 1])
    }

    #[test]
    fn every_way_counts_exactly_wherever_the_totals_lie() {
        for span in spans() {
            let scattered = |low: i32, len: u64| {
                let places = (0..len)
                    .map(|index| (index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) % span as u64);
                places.map(|place| (low + place as i32) as i16).collect()
            };
            let span = span as i32;
            assert_counts(&[
                scattered(-span / 2, 70_001),
                scattered(-32_768, 9_000),
                Vec::new(),
                scattered(32_768 - span, 4_099),
                scattered(-span / 2, 3),
            ]);
        }
    }

    #[test]
    fn no_small_count_overflows_when_nearly_every_total_is_the_same() {
        for span in spans() {
            let low = i16::MIN;
            let high = i16::MIN.wrapping_add((span - 1) as i16);
            for (common, rare) in [(low, high), (high, low)] {
                assert_counts(&[(0..200_000)
                    .map(|index| if index % 65_536 == 9 { rare } else { common })
                    .collect()]);
            }
        }
    }
}
