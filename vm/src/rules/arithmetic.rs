//! Operators on whole numbers.

use crate::{ErrorKind, Fallible, Problem};

/// A comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Compare {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Compare {
    /// Whether `left` stands in this relation to `right`.
    #[inline(always)]
    pub fn holds<T: Ord>(self, left: T, right: T) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
        }
    }

    /// The comparison that means the same with its sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            symmetric => symmetric,
        }
    }

    /// How it is written as a compare point.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NotEqual => "<>",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }
}

/// An operator on one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// Changes the sign.
    Negate,
    /// Changes the sign of odd numbers.
    NegateOdd,
    /// Drops the sign.
    Abs,
}

impl Unary {
    /// The result, or an overflow.
    #[inline]
    pub fn apply(self, value: i64) -> Fallible<i64> {
        let negate = match self {
            Self::Negate => true,
            Self::NegateOdd => value & 1 == 1,
            Self::Abs => value < 0,
        };
        if negate { value.checked_neg().ok_or_else(Problem::overflow) } else { Ok(value) }
    }
}

/// An operator on two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    /// The sum.
    Add,
    /// The difference.
    Subtract,
    /// The product.
    Multiply,
    /// The quotient, rounded down.
    DivideDown,
    /// The quotient, rounded up.
    DivideUp,
    /// The quotient, rounded toward zero.
    DivideTowardZero,
    /// The quotient, rounded to the nearest, with halves away from zero.
    DivideNearest,
    /// The remainder, with the divisor's sign.
    Remainder,
    /// The power, for an exponent of 0 or more.
    Power,
    /// The smaller.
    Min,
    /// The larger.
    Max,
    /// 1 if the comparison holds, else 0.
    Compare(Compare),
}

impl Binary {
    /// The result, or why there is none.
    #[inline(always)]
    pub fn apply(self, left: i64, right: i64) -> Fallible<i64> {
        match self {
            Self::Add => left.checked_add(right).ok_or_else(Problem::overflow),
            Self::Subtract => left.checked_sub(right).ok_or_else(Problem::overflow),
            Self::Multiply => left.checked_mul(right).ok_or_else(Problem::overflow),
            Self::Min => Ok(left.min(right)),
            Self::Max => Ok(left.max(right)),
            Self::Compare(compare) => Ok(compare.holds(left, right).into()),
            Self::Power => power(left, right),
            _ => self.divide(left, right),
        }
    }

    /// Whether a right operand of zero is an error.
    pub fn divides(self) -> bool {
        matches!(
            self,
            Self::DivideDown | Self::DivideUp | Self::DivideTowardZero | Self::DivideNearest | Self::Remainder
        )
    }

    fn divide(self, dividend: i64, divisor: i64) -> Fallible<i64> {
        if divisor == 0 {
            return Err(division_by_zero());
        }
        let Some(quotient) = dividend.checked_div(divisor) else {
            return if self == Self::Remainder { Ok(0) } else { Err(Problem::overflow()) };
        };
        let rest = dividend % divisor;
        let below_zero = rest != 0 && (rest < 0) != (divisor < 0);
        Ok(match self {
            Self::DivideDown => quotient - i64::from(below_zero),
            Self::DivideUp => quotient + i64::from(rest != 0 && !below_zero),
            Self::DivideNearest if 2 * rest.unsigned_abs() >= divisor.unsigned_abs() => {
                quotient + if below_zero { -1 } else { 1 }
            }
            Self::Remainder if below_zero => rest + divisor,
            Self::Remainder => rest,
            _ => quotient,
        })
    }
}

#[cold]
pub(crate) fn division_by_zero() -> Problem {
    Problem::new(ErrorKind::DivisionByZero, "division by zero")
}

fn power(base: i64, exponent: i64) -> Fallible<i64> {
    if exponent < 0 {
        return Err(Problem::new(
            ErrorKind::Invalid,
            format!("an exponent must be 0 or more, but this one is {exponent}"),
        ));
    }
    // Past 64, only the exponent's parity matters: any base but -1, 0 and 1 overflows.
    let exponent = exponent.min(64 + exponent % 2);
    base.checked_pow(exponent as u32).ok_or_else(Problem::overflow)
}

/// Checks the number of dice in a term, or of rounds in a `repeat`.
#[inline]
pub fn count_of(what: &'static str, count: i64) -> Fallible<u64> {
    u64::try_from(count).map_err(|_| negative_count(what, count))
}

#[cold]
fn negative_count(what: &str, count: i64) -> Problem {
    Problem::new(ErrorKind::Invalid, format!("the number of {what} must be 0 or more, but it is {count}"))
}
