//! The numbers that the engine works in: floats, or exact fractions (`rational`).
//!
//! The engine is written once, for any [`Chance`]. It never subtracts, so a chance is never negative.
//! Tails are floats in both, and with fractions they are always 0.

use std::borrow::Cow;

use crate::{ErrorKind, Problem};

/// A chance, or a count of ways on the road to one. It is cheap to clone, and its default is 0.
///
/// Equal ones are the same number, but two forms of one fraction may be unequal.
#[expect(missing_docs, reason = "the names of the plain operations say it all")]
pub trait Chance: Clone + Default + PartialEq + 'static {
    /// Whether nothing is rounded. Then nothing faint may be dropped, and what needs a tail is refused.
    const IS_EXACT: bool;
    const ZERO: Self;
    const ONE: Self;
    /// The chances of a number that has one value.
    const CERTAINTY: &'static [Self];

    fn ratio(numerator: u64, denominator: u64) -> Self;
    /// Only for code that rounds, which must not run where [`IS_EXACT`](Self::IS_EXACT).
    fn from_f64(chance: f64) -> Self;
    /// Near enough for a decision. A faint fraction gives 0.
    fn to_f64(&self) -> f64;
    /// The same for many.
    fn to_floats(chances: &[Self]) -> Cow<'_, [f64]> {
        chances.iter().map(Self::to_f64).collect()
    }

    /// Whether it is above 0.
    fn is_possible(&self) -> bool;

    fn add(&mut self, more: &Self);
    fn times(&self, factor: &Self) -> Self;
    /// The `divisor` must be above 0.
    fn over(&self, divisor: &Self) -> Self;
    /// One step from a binomial coefficient to the next. A whole number stays one if it can.
    fn times_ratio(&self, numerator: u64, denominator: u64) -> Self;
    fn power(&self, exponent: u64) -> Self;
    /// The same number, in its shortest form. Long chains of divisions need this, or their digits would pile up.
    fn reduced(&self) -> Self;

    /// 1 less this, which must be at most 1.
    fn complement(&self) -> Self;

    /// What a `tail` comes to, in a case of this chance.
    fn weigh(&self, tail: f64) -> f64;
    /// Adds each of the `chances`, times `weight`, to its place in `sums`. This is the hottest loop.
    fn add_scaled(sums: &mut [Self], chances: &[Self], weight: &Self);

    /// Adds them up in order.
    #[inline]
    fn sum(chances: impl Iterator<Item = Self>) -> Self {
        let mut sum = Self::ZERO;
        chances.for_each(|chance| sum.add(&chance));
        sum
    }
}

/// The refusal of what would need a tail.
#[cold]
pub(super) fn no_fractions(cause: &str) -> Problem {
    Problem::new(
        ErrorKind::Endless,
        format!("{cause}, so there are endlessly many rolls and no exact fractions"),
    )
}

impl Chance for f64 {
    const IS_EXACT: bool = false;
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    const CERTAINTY: &'static [Self] = &[1.0];

    #[inline]
    fn ratio(numerator: u64, denominator: u64) -> Self {
        numerator as f64 / denominator as f64
    }

    #[inline]
    fn from_f64(chance: f64) -> Self {
        chance
    }

    #[inline]
    fn to_f64(&self) -> f64 {
        *self
    }

    fn to_floats(chances: &[f64]) -> Cow<'_, [f64]> {
        chances.into()
    }

    #[inline(always)]
    fn is_possible(&self) -> bool {
        *self > 0.0
    }

    #[inline]
    fn add(&mut self, more: &Self) {
        *self += more;
    }

    #[inline]
    fn times(&self, factor: &Self) -> Self {
        self * factor
    }

    #[inline]
    fn over(&self, divisor: &Self) -> Self {
        self / divisor
    }

    #[inline]
    fn times_ratio(&self, numerator: u64, denominator: u64) -> Self {
        self * numerator as f64 / denominator as f64
    }

    /// By squaring, since `powi` may differ from one machine to another.
    fn power(&self, exponent: u64) -> Self {
        if exponent == 0 {
            return 1.0;
        }
        let half = self.power(exponent / 2);
        if exponent % 2 == 1 {
            half * half * self
        } else {
            half * half
        }
    }

    #[inline]
    fn reduced(&self) -> Self {
        *self
    }

    #[inline]
    fn complement(&self) -> Self {
        1.0 - self
    }

    #[inline]
    fn weigh(&self, tail: f64) -> f64 {
        self * tail
    }

    /// Rust never fuses the multiply with the add, so every SIMD level gives the same bits.
    #[inline(always)]
    fn add_scaled(sums: &mut [f64], chances: &[f64], &weight: &f64) {
        for (sum, chance) in sums.iter_mut().zip(chances) {
            *sum += chance * weight;
        }
    }
}
