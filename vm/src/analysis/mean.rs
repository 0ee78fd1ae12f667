//! Arithmetic on means that knows how far off it may be.
//!
//! A mean is kept as the sum of two floats, which holds about 106 bits. So the 3.5 of `1d6` is still
//! there after `2**62` has been added to it and taken away again.

/// The share of a result that one operation may lose to rounding, with some bits to spare.
const ROUNDING: f64 = 1e-31;

/// The mean of a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mean {
    /// The float that is nearest to it.
    pub value: f64,
    /// What that float leaves out.
    rest: f64,
    /// The true mean is no further than this from `value + rest`.
    pub error: f64,
}

impl Mean {
    /// A mean that was worked out elsewhere, to within `error`.
    pub fn within(value: f64, error: f64) -> Self {
        Self {
            value,
            rest: 0.0,
            error,
        }
    }

    pub fn exactly(whole: i128) -> Self {
        let value = whole as f64;
        Self {
            value,
            rest: (whole - value as i128) as f64,
            error: 0.0,
        }
    }

    /// `a + b`, with nothing lost (Knuth's two-sum).
    fn sum_of(a: f64, b: f64) -> Self {
        let value = a + b;
        let from_b = value - a;
        Self {
            value,
            rest: (a - (value - from_b)) + (b - from_b),
            error: 0.0,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        let sum = Self::sum_of(self.value, other.value);
        let error = self.error + other.error + ROUNDING * (self.value.abs() + other.value.abs());
        Self {
            error,
            ..Self::sum_of(sum.value, sum.rest + self.rest + other.rest)
        }
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(Self {
            value: -other.value,
            rest: -other.rest,
            error: other.error,
        })
    }

    /// The mean of a product, where the two numbers are independent.
    pub fn times(self, other: Self) -> Self {
        let product = self.value * other.value;
        // A fused multiply-add gives exactly what the product lost.
        let rest = libm::fma(self.value, other.value, -product)
            + self.value * other.rest
            + self.rest * other.value;
        let carried = self.error * other.value.abs()
            + other.error * self.value.abs()
            + self.error * other.error;
        Self {
            error: carried + ROUNDING * product.abs(),
            ..Self::sum_of(product, rest)
        }
    }

    pub fn divided_by(self, count: usize) -> Self {
        let divisor = count as f64;
        let quotient = self.value / divisor;
        let remainder = libm::fma(-quotient, divisor, self.value) + self.rest;
        Self {
            error: self.error / divisor + ROUNDING * quotient.abs(),
            ..Self::sum_of(quotient, remainder / divisor)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_part_outlives_a_large_one() {
        let third = Mean::exactly(1).divided_by(3);
        let large = Mean::exactly((1 << 62) + 1);
        let left = third.plus(large).minus(large);
        assert!(
            (left.value - 1.0 / 3.0).abs() <= left.error && left.error < 1e-11,
            "{left:?}"
        );
        assert_eq!(
            large
                .times(Mean::exactly(3))
                .minus(Mean::exactly(3 << 62))
                .value,
            3.0
        );
    }

    #[test]
    fn an_error_grows_with_what_it_is_multiplied_by() {
        let product = Mean::within(0.0, 1e-16).times(Mean::exactly(1 << 62));
        assert!(product.error > 400.0, "{product:?}");
    }
}
