//! `distinct`, `sets`, `runs` and `without` in every lane at once. `rules/lists.rs` has the rules.

use super::column::{Column, Lane};
use super::rows::Rows;
use crate::rules::lists::without;
use crate::rules::pool::Pool;
use crate::simd::vectorized;
use crate::stream::{LANES, MAX_ROWS_COMPARED};
use crate::{Regroup, Simd};

impl<L: Lane> Rows<L> {
    /// Once sorted, each set or run is a stretch of rows. Its last row takes its result, and the others become gaps.
    #[inline(never)]
    pub fn regroup(&mut self, regroup: Regroup, active: &Column<L>, simd: Simd) {
        self.sort(simd);
        vectorized!(simd, {
            match regroup {
                Regroup::Distinct => self
                    .sum_stretches(|value, next| (value & L::mask(next != value), next != value)),
                Regroup::Sets => self.sum_stretches(|value, next| (L::ONE, next != value)),
                Regroup::Runs => self.sum_stretches(|value, next| {
                    (
                        L::ONE & L::mask(next != value),
                        (next != value) & (next != value.minus(L::ONE)),
                    )
                }),
            }
        });
        self.has_holes = true;
        self.shrink(active, simd);
    }

    /// From a value and the next, `read` gives what it adds to its stretch, and whether it ends that.
    #[inline(always)]
    fn sum_stretches(&mut self, read: impl Fn(L, L) -> (L, bool)) {
        let mut sums = Column::<L>::zero();
        let nothing = Column::splat(L::ABSENT);
        let mut rows = self.all_mut();
        while let Some((row, later)) = rows.split_first_mut() {
            let next = later.first().unwrap_or(&nothing);
            for lane in 0..LANES {
                let (added, ends) = read(row.0[lane], next.0[lane]);
                let sum = sums.0[lane].plus(added);
                let ends = L::mask(ends) & row.0[lane].present();
                row.0[lane] = ends.choose(sum, L::ABSENT);
                sums.0[lane] = sum & !ends;
            }
            rows = later;
        }
    }

    /// Takes out one equal value for each of `unwanted`.
    #[inline(never)]
    pub fn take_out(&mut self, unwanted: &Self, active: &Column<L>, simd: Simd) {
        if self.all().len().min(unwanted.all().len()) > MAX_ROWS_COMPARED {
            return self.take_out_lane_by_lane(unwanted, active);
        }
        self.has_holes = true;
        vectorized!(simd, {
            for sought in unwanted.all() {
                // Once found, what is sought is `ABSENT`. That matches only gaps, and changes nothing.
                let mut sought = *sought;
                for row in self.all_mut() {
                    row.exchange(&mut sought, |value, sought| {
                        let found = L::mask(value == sought);
                        (
                            found.choose(L::ABSENT, value),
                            found.choose(L::ABSENT, sought),
                        )
                    });
                }
            }
        })
    }

    fn take_out_lane_by_lane(&mut self, unwanted: &Self, active: &Column<L>) {
        let mut list = Pool::default();
        let mut others = Pool::default();
        for lane in active.nonzero_lanes() {
            list.list(self.lane(lane));
            others.list(unwanted.lane(lane));
            without(&mut list, &others);
            let mut left = list.kept().map(L::wrap);
            self.all_mut()
                .iter_mut()
                .for_each(|row| row.0[lane] = left.next().unwrap_or(L::ABSENT));
        }
        self.has_holes = true;
    }
}
