//! Sorting the pool of every lane at once, and closing its gaps that way.
//!
//! A sorting network compares the same pairs of rows whatever they hold, so all lanes share one.
//! `ABSENT` is the lowest value, and so sorts to the end.

use super::column::{Column, Lane};
use super::rows::Rows;
use crate::Simd;
use crate::simd::vectorized;

/// Goes through Batcher's odd-even merge sort of so many values. After each `compare` has put the higher of two values
/// at the earlier index, the values descend.
#[inline(always)]
pub(in crate::batch) fn for_each_comparison(len: usize, mut compare: impl FnMut(usize, usize)) {
    // Sorted runs of this length are merged in pairs, by comparing values that are ever closer.
    let mut run = 1;
    while run < len {
        for start in (0..len).step_by(2 * run) {
            let end = len.min(start + 2 * run);
            let mut gap = run;
            while gap > 0 {
                for group in (start + gap % run..end).step_by(2 * gap) {
                    for later in group + gap..end.min(group + 2 * gap) {
                        compare(later - gap, later);
                    }
                }
                gap /= 2;
            }
        }
        run *= 2;
    }
}

impl<L: Lane> Rows<L> {
    /// Puts the highest first.
    #[inline(never)]
    pub fn sort(&mut self, simd: Simd) {
        let rows = self.all_mut();
        vectorized!(
            simd,
            for_each_comparison(
                rows.len(),
                #[inline(always)]
                |earlier, later| {
                    let (before, from_later) = rows.split_at_mut(later);
                    before[earlier].exchange(&mut from_later[0], |a, b| (a.max(b), a.min(b)));
                }
            )
        )
    }

    /// Moves the values of each `active` lane to its first rows, and says how many they are. The others have 0.
    #[inline(always)]
    pub fn close_gaps(&mut self, active: &Column<L>, simd: Simd) -> Column<L> {
        let lengths = self.active_lengths(active);
        if self.has_holes {
            self.sort(simd);
            self.keep_first_rows(&lengths, active);
        }
        lengths
    }

    /// Closes the gaps if that saves a row.
    #[inline(never)]
    pub fn shrink(&mut self, active: &Column<L>, simd: Simd) {
        if !self.has_holes {
            return;
        }
        vectorized!(simd, {
            let lengths = self.active_lengths(active);
            if (lengths.fold(L::ZERO, L::max).into() as usize) < self.all().len() {
                self.sort(simd);
                self.keep_first_rows(&lengths, active);
            }
        })
    }

    /// Leaves each `active` lane only so many of its first rows, which must have no gaps.
    #[inline(always)]
    pub fn cut_to(&mut self, lengths: &Column<L>, active: &Column<L>) {
        self.keep_first_rows(lengths, active);
        if self.has_holes {
            for (index, row) in self.all_mut().iter_mut().enumerate() {
                let index = L::wrap(index as i64);
                row.merge(lengths, |value, len| {
                    L::mask(len > index).choose(value, L::ABSENT)
                });
            }
        }
    }

    /// Drops the rows that no lane needs, where each has its values first. Lanes that are not `active` need none.
    #[inline(always)]
    fn keep_first_rows(&mut self, lengths: &Column<L>, active: &Column<L>) {
        let longest = lengths.fold(L::ZERO, L::max);
        self.truncate(longest.into() as usize);
        self.has_holes = lengths.any_active(active, |len| len != longest);
    }

    #[inline(always)]
    fn active_lengths(&self, active: &Column<L>) -> Column<L> {
        let mut lengths = self.lengths();
        lengths.merge(active, |len, active| len & active);
        lengths
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stream::LANES;

    fn sorts(len: usize, value: impl Fn(usize, usize) -> i32) {
        let mut rows = Rows::default();
        (0..len)
            .for_each(|row| *rows.grow() = Column(std::array::from_fn(|lane| value(row, lane))));
        rows.sort(Simd::chosen());
        for lane in 0..LANES {
            let mut plain: Vec<i64> = (0..len).map(|row| value(row, lane).into()).collect();
            plain.sort_by(|a, b| b.cmp(a));
            assert_eq!(Vec::from_iter(rows.lane(lane)), plain);
        }
    }

    /// A network that sorts every list of zeros and ones sorts every list.
    #[test]
    fn the_network_sorts_every_short_list() {
        for len in 0..=14 {
            for first in (0..1 << len).step_by(LANES) {
                sorts(len, |row, lane| ((first + lane) >> row & 1) as i32);
            }
        }
    }

    #[test]
    fn the_network_sorts_long_lists() {
        for len in (15..140).chain([255, 256, 257, 1_000]) {
            sorts(len, |row, lane| {
                ((row + 3) * (row + lane) * 7_919 % 1_009) as i32
            });
        }
    }
}
