//! Operators on columns. Only lanes that are active can raise an error.

use super::column::{Column, Lane};
use crate::rules::arithmetic::division_by_zero;
use crate::simd::vectorized;
use crate::stream::LANES;
use crate::{Binary, Compare, Fallible, Rounding, Simd, Unary};

#[inline(always)]
pub(in crate::batch) fn unary<L: Lane>(operator: Unary, value: L) -> L {
    let negate = match operator {
        Unary::Negate => true,
        Unary::NegateOdd => value & L::ONE == L::ONE,
        Unary::Abs => value < L::ZERO,
    };
    L::mask(negate).choose(value.negated(), value)
}

/// A comparison with no branch: the masks say whether less, equal and greater pass.
#[derive(Clone, Copy)]
pub(in crate::batch) struct LaneCompare<L>([L; 3]);

impl<L: Lane> LaneCompare<L> {
    #[inline(always)]
    pub fn new(compare: Compare) -> Self {
        Self([-1, 0, 1].map(|order| L::mask(compare.holds(order, 0))))
    }

    #[inline(always)]
    pub fn holds(self, left: L, right: L) -> L {
        let [less, equal, greater] = self.0;
        (L::mask(left < right) & less)
            | (L::mask(left == right) & equal)
            | (L::mask(left > right) & greater)
    }
}

/// Combines `right` into `left`.
pub(in crate::batch) fn binary<L: Lane>(
    operator: Binary,
    left: &mut Column<L>,
    right: &Column<L>,
    active: &Column<L>,
    simd: Simd,
) -> Fallible<()> {
    vectorized!(simd, {
        match operator {
            Binary::Add => left.merge(right, L::plus),
            Binary::Subtract => left.merge(right, L::minus),
            Binary::Multiply => left.merge(right, L::times),
            Binary::Min => left.merge(right, L::min),
            Binary::Max => left.merge(right, L::max),
            Binary::Compare(compare) => {
                let compare = LaneCompare::new(compare);
                left.merge(right, |left, right| compare.holds(left, right) & L::ONE);
            }
            Binary::Power => {
                for lane in active.nonzero_lanes() {
                    left.0[lane] =
                        L::wrap(operator.apply(left.0[lane].into(), right.0[lane].into())?);
                }
            }
            Binary::Divide(rounding) => {
                *left = Division::new(left, right, active)?.rounded(rounding, right)
            }
            Binary::Remainder => *left = Division::new(left, right, active)?.remainder,
        }
        Ok(())
    })
}

/// The quotient rounded down, and the remainder that goes with it.
struct Division<L> {
    floor: Column<L>,
    remainder: Column<L>,
}

impl<L: Lane> Division<L> {
    #[inline(always)]
    fn new(dividend: &Column<L>, divisor: &Column<L>, active: &Column<L>) -> Fallible<Self> {
        if divisor.any_active(active, |divisor| divisor == L::ZERO) {
            return Err(division_by_zero());
        }
        let mut floor = *dividend;
        let mut remainder = *dividend;
        floor.merge(divisor, L::rough_quotient);
        for lane in 0..LANES {
            let quotient = floor.0[lane];
            let divisor = divisor.0[lane];
            let rest = dividend.0[lane].minus(quotient.times(divisor));
            // A mask is -1, so adding it takes 1 off.
            let too_high = L::mask(rest != L::ZERO) & L::mask((rest ^ divisor) < L::ZERO);
            floor.0[lane] = quotient.plus(too_high);
            remainder.0[lane] = rest.plus(divisor & too_high);
        }
        Ok(Self { floor, remainder })
    }

    #[inline(always)]
    fn rounded(self, rounding: Rounding, divisor: &Column<L>) -> Column<L> {
        let Self {
            mut floor,
            remainder,
        } = self;
        match rounding {
            Rounding::Down => {}
            Rounding::Up => floor.merge(&remainder, |floor, rest| {
                floor.minus(L::mask(rest != L::ZERO))
            }),
            Rounding::TowardZero => floor.merge(&remainder, |floor, rest| {
                floor.minus(L::mask(rest != L::ZERO) & L::mask(floor < L::ZERO))
            }),
            Rounding::Nearest => floor.merge_two(&remainder, divisor, |floor, rest, divisor| {
                let below = unary(Unary::Abs, rest);
                let above = unary(Unary::Abs, divisor.minus(rest));
                floor.minus(
                    L::mask(below > above) | (L::mask(below == above) & L::mask(floor >= L::ZERO)),
                )
            }),
        }
        floor
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees_with_the_plain_rule<L: Lane>() {
        let most: i64 = L::MAX.into() - 1;
        let small = (-20..=20).chain([100, 181, 255, 256, 1_000]);
        let large = [1, 2, 3, 7, 181]
            .into_iter()
            .flat_map(|part| (0..4).flat_map(move |less| [most / part - less, less - most / part]));
        let values: Vec<i64> = small.chain(large).collect();
        let left = Column(std::array::from_fn(|lane| {
            L::wrap(values[lane % values.len()])
        }));
        let compares = [
            Compare::Equal,
            Compare::NotEqual,
            Compare::Less,
            Compare::AtMost,
            Compare::Greater,
            Compare::AtLeast,
        ];
        let divisions = [
            Binary::Divide(Rounding::Down),
            Binary::Divide(Rounding::Up),
            Binary::Divide(Rounding::TowardZero),
            Binary::Divide(Rounding::Nearest),
            Binary::Remainder,
        ];
        for operator in divisions.into_iter().chain(compares.map(Binary::Compare)) {
            for &right in values.iter().filter(|&&right| right != 0) {
                let mut result = left;
                binary(
                    operator,
                    &mut result,
                    &Column::splat(L::wrap(right)),
                    &Column::splat(!L::ZERO),
                    Simd::chosen(),
                )
                .unwrap();
                for (left, result) in left.0.into_iter().zip(result.0) {
                    assert_eq!(
                        result.into(),
                        operator.apply(left.into(), right).unwrap(),
                        "{left:?} {operator:?} {right}"
                    );
                }
            }
        }
    }

    #[test]
    fn division_and_comparison_agree_with_the_plain_rules_at_every_width() {
        agrees_with_the_plain_rule::<i16>();
        agrees_with_the_plain_rule::<i32>();
        agrees_with_the_plain_rule::<i64>();
    }
}
