//! Counts of totals, and their exact sums. They add up to the same in any order.

use num_bigint::BigInt;

/// Past this many different totals, they go into bins.
pub(super) const MOST_BINS: usize = 1_000_000;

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
        let moment = |power| bins.iter().map(|&(total, count)| BigInt::from(total).pow(power) * count).sum();
        let extremes = bins.first().zip(bins.last()).map(|(low, high)| (low.0, high.0));
        Self { shift: 0, sum: moment(1), sum_of_squares: moment(2), extremes, bins }
    }

    pub fn count(&self) -> u64 {
        self.bins.iter().map(|&(_, count)| count).sum()
    }

    /// Both together, in the narrowest bins that there are few enough of.
    pub fn plus(mut self, other: Histogram) -> Self {
        self.bins.extend(other.bins);
        self.bins.sort_by_key(|&(total, _)| total);
        self.shift = self.shift.max(other.shift);
        loop {
            self.bins.iter_mut().for_each(|(total, _)| *total = *total >> self.shift << self.shift);
            self.bins.dedup_by(|later, earlier| {
                earlier.1 += if later.0 == earlier.0 { later.1 } else { 0 };
                later.0 == earlier.0
            });
            if self.bins.len() <= MOST_BINS {
                break;
            }
            self.shift += 1;
        }
        // A sweep keeps thousands of these.
        self.bins.shrink_to_fit();
        let extremes = self.extremes.into_iter().chain(other.extremes).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        Self { sum: self.sum + other.sum, sum_of_squares: self.sum_of_squares + other.sum_of_squares, extremes, ..self }
    }
}
