//! Counts of totals, and their exact sums. They add up to the same in any order.

use std::ops::RangeInclusive;

use num_bigint::BigInt;

/// Past this many different totals, they go into bins.
pub(super) const MAX_BINS: usize = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Histogram {
    /// Bins are 2 to the power of this wide, and one starts at 0.
    pub shift: u32,
    /// The lowest total of each bin with its count, in ascending order.
    pub bins: Vec<(i64, u64)>,
    pub sum: BigInt,
    pub sum_of_squares: BigInt,
    /// The lowest and highest totals, if there are any.
    pub extremes: Option<(i64, i64)>,
}

impl Histogram {
    /// The histogram of totals that are not binned, given in ascending order.
    pub fn of_totals(bins: Vec<(i64, u64)>) -> Self {
        let moment = |power| {
            bins.iter()
                .map(|&(total, count)| BigInt::from(total).pow(power) * count)
                .sum()
        };
        let extremes = bins
            .first()
            .zip(bins.last())
            .map(|(low, high)| (low.0, high.0));
        Self {
            shift: 0,
            sum: moment(1),
            sum_of_squares: moment(2),
            extremes,
            bins,
        }
    }

    pub fn count(&self) -> u64 {
        self.bins.iter().map(|&(_, count)| count).sum()
    }

    /// The bin that holds `total`. A bin is known by its lowest total.
    pub fn bin_of(&self, total: i64) -> i64 {
        total >> self.shift << self.shift
    }

    /// The totals that the rolls of a bin may have had.
    pub fn totals_in(&self, bin: i64) -> RangeInclusive<i64> {
        let (min, max) = self.extremes.unwrap_or((i64::MIN, i64::MAX));
        let last = bin.saturating_add_unsigned((1 << self.shift) - 1);
        bin.max(min)..=last.min(max)
    }

    /// The fewest and the most rolls that can have been within `totals`. They differ by the bins
    /// that are only partly within, since nothing says where in a bin its rolls were.
    pub fn rolls_within(&self, totals: &RangeInclusive<i64>) -> RangeInclusive<u64> {
        let low = *totals.start();
        let high = *totals.end();
        let first = self
            .bins
            .partition_point(|&(bin, _)| bin < self.bin_of(low));
        let mut fewest = 0;
        let mut most = 0;
        for &(bin, count) in self.bins[first..]
            .iter()
            .take_while(|&&(bin, _)| bin <= high)
        {
            let (bin_low, bin_high) = self.totals_in(bin).into_inner();
            if low <= bin_low && bin_high <= high {
                fewest += count;
            }
            if low.max(bin_low) <= high.min(bin_high) {
                most += count;
            }
        }
        fewest..=most
    }

    /// Both together, in the narrowest bins that there are few enough of.
    pub fn plus(mut self, other: Histogram) -> Self {
        self.bins.extend(other.bins);
        self.bins.sort_by_key(|&(total, _)| total);
        self.rebin(self.shift.max(other.shift));
        while self.bins.len() > MAX_BINS {
            self.rebin(self.shift + 1);
        }
        // A sweep keeps thousands of these.
        self.bins.shrink_to_fit();
        let extremes = self
            .extremes
            .into_iter()
            .chain(other.extremes)
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        Self {
            sum: self.sum + other.sum,
            sum_of_squares: self.sum_of_squares + other.sum_of_squares,
            extremes,
            ..self
        }
    }

    /// Widens the bins, which must be in order, and joins those that become one.
    fn rebin(&mut self, shift: u32) {
        self.shift = shift;
        for (total, _) in &mut self.bins {
            *total = *total >> shift << shift;
        }
        self.bins
            .dedup_by(|(bin, count), (earlier_bin, earlier_count)| {
                let is_same = bin == earlier_bin;
                if is_same {
                    *earlier_count += *count;
                }
                is_same
            });
    }
}
