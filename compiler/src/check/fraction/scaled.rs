//! A result that may be a fraction, as a whole number of parts, so that the engines can count it.
//!
//! `1d6/2` is `1d6` halves, and `1d6/1d4` is `1d6 * (12/1d4)` twelfths. Where no denominator serves for every roll,
//! the result is rounded to a very fine one, from which its true value can be found again.

use dicevm_vm::{Binary, Site};
use num_integer::Integer;

use super::{Checker, DIVIDE, RationalExpr, RationalExtent, Rewriter};
use crate::ir::{ExprId, unnoted};
use crate::syntax::NodeId;

/// A multiple of every number up to 16 and of 10^6. It leaves room for results of over a hundred million.
const FINE_DENOMINATOR: i64 = 720_720 * 100_000;
/// The divisors up to this have a common multiple that is small enough.
const LARGEST_CLEARED_DIVISOR: u64 = 20;

/// What the result of a program must be divided by.
#[derive(Clone, Copy, Debug)]
pub struct Denominator {
    /// It is above 0.
    pub value: i64,
    /// Whether the result was rounded to a whole number of parts.
    pub is_rounded: bool,
}

impl Checker<'_> {
    /// The node `id` times a denominator, which is noted in the facts.
    pub(super) fn scaled(&mut self, id: NodeId, site: Site) -> ExprId {
        let mut rewriter = Rewriter {
            clears_divisors: true,
            ..Rewriter::new(self, site, RationalExtent::AllFractions)
        };
        if let Ok(fraction) = rewriter.exactly(id)
            && let Some(value @ ..=FINE_DENOMINATOR) = rewriter.value(fraction.denominator)
        {
            self.facts.denominator = Some(Denominator {
                value,
                is_rounded: false,
            });
            return fraction.numerator;
        }
        self.rewrite(site, RationalExtent::AllFractions, |rewriter| {
            let RationalExpr {
                numerator,
                denominator,
            } = rewriter.exactly(id)?;
            if let Some(value) = rewriter.value(denominator) {
                rewriter.checker.facts.denominator = Some(Denominator {
                    value,
                    is_rounded: false,
                });
                return Ok(numerator);
            }
            rewriter.checker.facts.denominator = Some(Denominator {
                value: FINE_DENOMINATOR,
                is_rounded: true,
            });
            let numerator = rewriter.share(numerator)?;
            Ok(rewriter.in_fine_parts(numerator, denominator))
        })
    }
}

impl Rewriter<'_, '_> {
    /// The quotient over a constant denominator, if the divisor is rolled but always small.
    pub(super) fn quotient_by_small_roll(
        &mut self,
        left: RationalExpr,
        right: RationalExpr,
    ) -> Option<RationalExpr> {
        if !self.clears_divisors || self.each_die.is_some() || self.value(right.numerator).is_some()
        {
            return None;
        }
        let multiple = (1..=self.largest_size(right.numerator)? as i64)
            .fold(1, |multiple, it| it.lcm(&multiple));
        let denominator = self.value(left.denominator)?.checked_mul(multiple)?;
        let multiple = self.constant(multiple);
        let inverse = self.apply(DIVIDE, multiple, right.numerator);
        let factor = self.times(inverse, right.denominator);
        Some(RationalExpr {
            numerator: self.times(left.numerator, factor),
            denominator: self.constant(denominator),
        })
    }

    /// A bound on the size of a divisor, if range analysis finds a small one.
    fn largest_size(&self, divisor: ExprId) -> Option<u64> {
        let ir = &*self.checker.ir;
        let code = crate::lower::lower(
            ir,
            divisor,
            &crate::bindings::held_as_pool(ir),
            self.checker.limits,
        )
        .ok()?;
        let [low, high] = dicevm_vm::outer_bounds(&code, &mut 0);
        Some(low.value?.unsigned_abs().max(high.value?.unsigned_abs()))
            .filter(|&size| size <= LARGEST_CLEARED_DIVISOR)
    }

    /// The nearest whole number of fine parts. The whole part of the quotient is taken first, to keep products small.
    fn in_fine_parts(&mut self, numerator: ExprId, denominator: ExprId) -> ExprId {
        let fine = self.constant(FINE_DENOMINATOR);
        let two = self.constant(2);
        let whole = self.apply(DIVIDE, numerator, denominator);
        let parts_of_whole = self.times(whole, fine);
        let rest = self.checker.ir.binary(
            Binary::Remainder,
            numerator,
            denominator,
            unnoted(self.site.span),
        );
        let scaled_rest = self.times(rest, fine);
        let half = self.apply(DIVIDE, denominator, two);
        let to_round = self.apply(Binary::Add, scaled_rest, half);
        let parts_of_rest = self.apply(DIVIDE, to_round, denominator);
        self.apply(Binary::Add, parts_of_whole, parts_of_rest)
    }
}
