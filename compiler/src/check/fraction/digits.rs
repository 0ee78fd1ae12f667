//! Constants with more digits than a float has, in the dialects whose tools reckon in floats.
//!
//! Such digits were never meant: a host writes 1/3 as `0.3333333333333333`, and the tool rounds each product. Kept
//! exactly, two such factors would not fit in 64 bits. So each gives way to the simplest fraction that is the same float.

use dicevm_vm::Binary;

use super::{RationalExpr, Rewriter};
use crate::ir::{Expr, ExprId};

/// A float tells apart no two numbers that differ by less than one part in this many.
const FLOAT_PRECISION: f64 = (1_u64 << 52) as f64;
/// A decimal with a denominator this large has all the digits that a float has.
const FLOAT_DENOMINATOR: i64 = 10_i64.pow(15);
/// A decimal is taken for a float of a fraction only if that has a denominator up to this. Any other keeps its power
/// of ten, which it shares with the decimals that it is added to.
const PLAIN_DENOMINATOR: i64 = 1_000_000;

impl Rewriter<'_, '_> {
    /// A decimal literal.
    pub(super) fn decimal(&mut self, numerator: i64, denominator: i64) -> RationalExpr {
        let is_float =
            self.checker.dialect.exact.is_some() && numerator.max(denominator) >= FLOAT_DENOMINATOR;
        let plain = if is_float {
            simplest(numerator.into(), denominator.into())
        } else {
            None
        };
        let plain = plain
            .filter(|&(_, plain)| plain <= PLAIN_DENOMINATOR && denominator > PLAIN_DENOMINATOR);
        let (numerator, denominator) = plain.unwrap_or((numerator, denominator));
        RationalExpr {
            numerator: self.constant(numerator),
            denominator: self.constant(denominator),
        }
    }

    /// The product, if its constant factor has too many digits.
    pub(super) fn product_with_fewer_digits(
        &mut self,
        left: RationalExpr,
        right: RationalExpr,
    ) -> Option<RationalExpr> {
        self.checker.dialect.exact.as_ref()?;
        let denominator =
            i128::from(self.value(left.denominator)?) * i128::from(self.value(right.denominator)?);
        if denominator <= FLOAT_DENOMINATOR.into() {
            return None;
        }
        let (left_rolled, left_factor) = self.rolled_and_factor(left.numerator);
        let (right_rolled, right_factor) = self.rolled_and_factor(right.numerator);
        let (factor, denominator) = simplest(
            i128::from(left_factor) * i128::from(right_factor),
            denominator,
        )?;
        let factor = self.constant(factor);
        let rolled = left_rolled
            .into_iter()
            .chain(right_rolled)
            .reduce(|left, right| self.times(left, right));
        let numerator = rolled.map_or(factor, |rolled| self.times(rolled, factor));
        Some(RationalExpr {
            numerator,
            denominator: self.constant(denominator),
        })
    }

    /// A numerator as what is rolled in it, and the constant that multiplies that.
    fn rolled_and_factor(&self, numerator: ExprId) -> (Option<ExprId>, i64) {
        if let Some(constant) = self.value(numerator) {
            return (None, constant);
        }
        // A product that a trace notes must stay.
        let node = &self.checker.ir[numerator];
        if let (&Expr::Binary(Binary::Multiply, left, right), None) = (&node.expr, node.site.note) {
            if let Some(factor) = self.value(right) {
                return (Some(left), factor);
            }
            if let Some(factor) = self.value(left) {
                return (Some(right), factor);
            }
        }
        (Some(numerator), 1)
    }
}

/// The simplest fraction that a float cannot tell from this one, if that fits in 64 bits.
fn simplest(numerator: i128, denominator: i128) -> Option<(i64, i64)> {
    let value = numerator as f64 / denominator as f64;
    let is_same_float = |&(above, below): &(i128, i128)| {
        (above as f64 / below as f64 - value).abs() * FLOAT_PRECISION <= value.abs()
    };
    let (above, below) = convergents(numerator, denominator).find(is_same_float)?;
    above.try_into().ok().zip(below.try_into().ok())
}

/// Ever closer fractions to this one, by its continued fraction, and last of all itself. Each is in lowest terms.
pub fn convergents(numerator: i128, denominator: i128) -> impl Iterator<Item = (i128, i128)> {
    let mut dividend = numerator.abs();
    let mut divisor = denominator;
    let mut before = (0, 1);
    let mut latest = (1, 0);
    std::iter::from_fn(move || {
        let quotient = dividend.checked_div(divisor)?;
        (dividend, divisor) = (divisor, dividend % divisor);
        let next = (
            quotient * latest.0 + before.0,
            quotient * latest.1 + before.1,
        );
        before = std::mem::replace(&mut latest, next);
        Some((numerator.signum() * latest.0, latest.1))
    })
}
