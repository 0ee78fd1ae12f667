//! Outer bounds on a number, each marked if some roll is known to reach it.
//!
//! # Why an operator's bounds hold
//!
//! With either operand held still, most operators only rise or only fall in the other. Their extremes
//! over two intervals are then at the four corners, where each operand is at an end. That covers sums,
//! differences, products, `min`, `max`, and powers of a base of 1 or more. It covers quotients on each
//! side of a divisor of 0, however they round, so the divisors -1 and 1 count as ends too. The others
//! have rules of their own in `beyond_corners`.
//!
//! Ends are worked out in 128 bits, and one that leaves 64 becomes [`UNBOUNDED`]. So nothing here
//! wraps, and a number that may overflow is too wide for any lane.

use crate::{Binary, Compare, Faces, Test, Unary};

/// Stands for "no bound". Every finite end fits in an `i64`.
pub(crate) const UNBOUNDED: i128 = 1 << 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct End {
    pub value: i128,
    /// Whether a roll gives this value or, for no bound, passes any value.
    pub reached: bool,
}

impl End {
    pub fn is_finite(self) -> bool {
        self.value.abs() < UNBOUNDED
    }

    pub fn clipped(self) -> i64 {
        self.value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub low: End,
    pub high: End,
    /// Whether every value between the ends is reached too.
    gapless: bool,
}

impl Interval {
    /// Bounds that no roll is known to reach.
    pub fn outer(low: i128, high: i128) -> Self {
        let least = i128::from(i64::MIN);
        let most = i128::from(i64::MAX);
        let low = if low < least {
            -UNBOUNDED
        } else {
            low.min(most)
        };
        let high = if high > most {
            UNBOUNDED
        } else {
            high.max(least)
        };
        Self {
            low: End {
                value: low,
                reached: false,
            },
            high: End {
                value: high,
                reached: false,
            },
            gapless: false,
        }
    }

    /// Bounds that are both reached.
    fn tight(low: i64, high: i64, gapless: bool) -> Self {
        Self {
            low: End {
                value: low.into(),
                reached: true,
            },
            high: End {
                value: high.into(),
                reached: true,
            },
            gapless,
        }
    }

    pub fn exactly(value: i64) -> Self {
        Self::tight(value, value, true)
    }

    /// 0, 1, 2 and so on.
    pub fn any_count() -> Self {
        Self {
            high: End {
                value: UNBOUNDED,
                reached: true,
            },
            ..Self::exactly(0)
        }
    }

    /// The faces that pass `test`.
    pub fn of_faces(faces: &Faces, test: Test) -> Option<Self> {
        let (low, high) = faces.ends_passing(test)?;
        Some(Self::tight(
            low,
            high,
            faces.listed().is_none() && faces.passing(test) == high.abs_diff(low) + 1,
        ))
    }

    pub fn constant(self) -> Option<i64> {
        (self.low.value == self.high.value).then(|| self.low.clipped())
    }

    /// The same bounds, with nothing known of what is reached.
    pub fn loose(self) -> Self {
        Self::outer(self.low.value, self.high.value)
    }

    /// The number as a name sees it. Two readings of it are not independent, unless it is a constant.
    pub fn shared(self) -> Self {
        self.constant().map_or(self.loose(), Self::exactly)
    }

    /// The same bounds, whose marks are kept only if `marks_hold`.
    pub fn loose_unless(self, marks_hold: bool) -> Self {
        if marks_hold { self } else { self.loose() }
    }

    /// The furthest from 0 that a value can be.
    pub fn magnitude(self) -> i128 {
        self.low.value.abs().max(self.high.value.abs())
    }

    /// Whether rolls are known to pass any value, and not only that no bound was found.
    pub fn grows_without_bound(self) -> bool {
        !self.high.is_finite() && self.high.reached
    }

    /// Whether some roll is known to give `value`.
    pub fn reaches(self, value: i64) -> bool {
        self.passing(Test::equal_to(value))
            .is_some_and(Self::is_reached_anywhere)
    }

    pub fn union(self, other: Self) -> Self {
        let further = |a: End, b: End, sign: i128| {
            std::cmp::max_by_key(a, b, |end| (end.value * sign, end.reached))
        };
        let touching =
            self.low.value <= other.high.value + 1 && other.low.value <= self.high.value + 1;
        Self {
            low: further(self.low, other.low, -1),
            high: further(self.high, other.high, 1),
            gapless: self.gapless && other.gapless && touching,
        }
    }

    /// The part that passes `test`.
    pub fn passing(self, test: Test) -> Option<Self> {
        let (low, high) = test.ends_within(self.low.clipped(), self.high.clipped())?;
        let moved = |end: End, to: i64| {
            if end.clipped() == to {
                end
            } else {
                End {
                    value: to.into(),
                    reached: self.gapless,
                }
            }
        };
        let has_hole = test.opposite().ends_within(low, high).is_some();
        Some(Self {
            low: moved(self.low, low),
            high: moved(self.high, high),
            gapless: self.gapless && !has_hole,
        })
    }

    /// Whether, as a condition, it may not hold.
    pub fn may_be_zero(self) -> bool {
        self.low.value <= 0 && 0 <= self.high.value
    }

    pub fn is_reached_anywhere(self) -> bool {
        self.low.reached || self.high.reached
    }

    pub fn unary(self, operator: Unary) -> Self {
        let negated = Self::exactly(0).binary(Binary::Subtract, self);
        match operator {
            Unary::Negate => negated,
            Unary::NegateOdd => self.union(negated).loose(),
            Unary::Abs if self.low.value >= 0 => self,
            Unary::Abs if self.high.value <= 0 => negated,
            Unary::Abs => self
                .union(negated)
                .passing(Test::new(Compare::AtLeast, 0))
                .unwrap_or(self),
        }
    }

    /// Whether `operator` may be an error on these operands, but for an overflow that a horizon would show.
    pub fn may_fail(self, operator: Binary, right: Self) -> bool {
        match operator {
            Binary::Divide(_) | Binary::Remainder => right.may_be_zero(),
            Binary::Power => {
                // A power can outgrow the fall in an explosion's chance, so no horizon is far enough.
                let outgrows_any_horizon = self.magnitude() > 1 && !right.high.is_finite();
                right.low.value < 0 || outgrows_any_horizon
            }
            // These grow as a polynomial of the dice drawn, whose chance falls faster than that.
            Binary::Add
            | Binary::Subtract
            | Binary::Multiply
            | Binary::Min
            | Binary::Max
            | Binary::Compare(_) => false,
        }
    }

    /// The bounds of `self` and `right` combined, where the two are independent.
    pub fn binary(self, operator: Binary, right: Self) -> Self {
        let near_zero = [-1, 1].into_iter().filter(|value| {
            operator.divides() && (right.low.value..=right.high.value).contains(value)
        });
        let rights = [right.low, right.high]
            .into_iter()
            .chain(near_zero.map(|value| End {
                value,
                reached: right.gapless,
            }));
        let corners = rights
            .flat_map(|right| [self.low, self.high].map(|left| corner(operator, left, right)))
            .flatten();
        let (low, high) = self.beyond_corners(operator, right).unwrap_or_else(|| {
            let values = corners.clone().map(|corner| corner.value);
            (values.clone().min().unwrap_or(0), values.max().unwrap_or(0))
        });
        let mut result = Self::outer(low, high);
        // The operands are independent, so some roll has both at any ends that each reaches.
        for corner in corners.filter(|corner| corner.reached) {
            result.low.reached |= corner.value == result.low.value;
            result.high.reached |= corner.value == result.high.value;
        }
        let ends_are_reached = result.low.reached && result.high.reached;
        result.gapless =
            moves_by_ones(operator) && self.gapless && right.gapless && ends_are_reached;
        result
    }

    /// The bounds of an operator whose extremes need not be at the ends of its operands.
    fn beyond_corners(self, operator: Binary, right: Self) -> Option<(i128, i128)> {
        if self.constant().is_some() && right.constant().is_some() {
            return None;
        }
        match operator {
            // It has the divisor's sign, and is nearer to 0.
            Binary::Remainder => {
                Some(((right.low.value + 1).min(0), (right.high.value - 1).max(0)))
            }
            // No power is further from 0 than the largest base to the highest exponent.
            Binary::Power if self.low.value < 1 || right.low.value < 0 => {
                let base = End {
                    value: self.magnitude().max(1),
                    reached: false,
                };
                let largest = corner(operator, base, right.high).map_or(1, |corner| corner.value);
                Some((if self.low.value < 0 { -largest } else { 0 }, largest))
            }
            // Two numbers compare as their difference does with 0.
            Binary::Compare(compare) => {
                let difference = self.loose().binary(Binary::Subtract, right);
                let holds = Test::new(compare, 0);
                let always_holds = difference.passing(holds.opposite()).is_none();
                let may_hold = difference.passing(holds).is_some();
                Some((always_holds.into(), may_hold.into()))
            }
            Binary::Add
            | Binary::Subtract
            | Binary::Multiply
            | Binary::Divide(_)
            | Binary::Power
            | Binary::Min
            | Binary::Max => None,
        }
    }
}

/// Whether a change of 1 in an operand moves the result by at most 1, so that it skips no value.
fn moves_by_ones(operator: Binary) -> bool {
    match operator {
        Binary::Add | Binary::Subtract | Binary::Min | Binary::Max => true,
        Binary::Multiply
        | Binary::Divide(_)
        | Binary::Remainder
        | Binary::Power
        | Binary::Compare(_) => false,
    }
}

/// The operator at one end of each operand, or `None` if that fails.
fn corner(operator: Binary, left: End, right: End) -> Option<End> {
    let a = left.value;
    let b = right.value;
    let bounded = left.is_finite() && right.is_finite();
    let both_unbounded = !left.is_finite() && !right.is_finite();
    let value = match operator {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a.saturating_mul(b),
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
        Binary::Power if b < 0 => return None,
        // Past 128, only the exponent's parity matters: any base but -1, 0 and 1 has overflowed.
        Binary::Power => a.saturating_pow(b.min(128 + b % 2) as u32),
        Binary::Compare(compare) => compare.holds(a, b).into(),
        Binary::Divide(_) | Binary::Remainder if b == 0 => return None,
        Binary::Remainder if !bounded => return None,
        Binary::Divide(_) if !left.is_finite() => a * b.signum(),
        Binary::Divide(_) | Binary::Remainder => operator
            .apply(left.clipped(), right.clipped())
            .map_or(UNBOUNDED, i128::from),
    };
    let overflows = i64::try_from(value).is_err();
    let value = if overflows {
        value.signum() * UNBOUNDED
    } else {
        value
    };
    // Finite ends that overflow are a roll that fails, and not a total. Two ends with no bound that
    // come to a finite value, as in a difference, are no roll at all.
    let is_a_result = if overflows { !bounded } else { !both_unbounded };
    Some(End {
        value,
        reached: left.reached && right.reached && is_a_result,
    })
}
