//! Operators on whole numbers.

use crate::problem::{ErrorKind, Fallible, Problem};

/// A comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
            Self::Equal | Self::NotEqual => self,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
        if negate {
            value.checked_neg().ok_or_else(Problem::overflow)
        } else {
            Ok(value)
        }
    }
}

/// How a quotient becomes a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// To the next lower.
    Down,
    /// To the next higher.
    Up,
    /// By dropping the fraction.
    TowardZero,
    /// To the nearest, with halves away from zero.
    Nearest,
}

/// An operator on two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// The sum.
    Add,
    /// The difference.
    Subtract,
    /// The product.
    Multiply,
    /// The quotient, rounded.
    Divide(Rounding),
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
            Self::Divide(rounding) => divide(left, right, rounding),
            Self::Remainder => remainder(left, right),
        }
    }

    /// Whether a right operand of zero is an error.
    pub fn divides(self) -> bool {
        match self {
            Self::Divide(_) | Self::Remainder => true,
            Self::Add
            | Self::Subtract
            | Self::Multiply
            | Self::Power
            | Self::Min
            | Self::Max
            | Self::Compare(_) => false,
        }
    }
}

fn divide(dividend: i64, divisor: i64, rounding: Rounding) -> Fallible<i64> {
    if divisor == 0 {
        return Err(division_by_zero());
    }
    let truncated = dividend
        .checked_div(divisor)
        .ok_or_else(Problem::overflow)?;
    let rest = dividend % divisor;
    // The sign of the fraction that was dropped, or 0 if there was none.
    let sign = rest.signum() * divisor.signum();
    Ok(match rounding {
        Rounding::Down => truncated + sign.min(0),
        Rounding::Up => truncated + sign.max(0),
        Rounding::TowardZero => truncated,
        Rounding::Nearest => {
            let is_half_or_more = 2 * rest.unsigned_abs() >= divisor.unsigned_abs();
            if is_half_or_more {
                truncated + sign
            } else {
                truncated
            }
        }
    })
}

fn remainder(dividend: i64, divisor: i64) -> Fallible<i64> {
    if divisor == 0 {
        return Err(division_by_zero());
    }
    // Only `i64::MIN % -1` wraps, and it gives the right 0.
    let rest = dividend.wrapping_rem(divisor);
    Ok(if rest.signum() == -divisor.signum() {
        rest + divisor
    } else {
        rest
    })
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
    base.checked_pow(exponent as u32)
        .ok_or_else(Problem::overflow)
}

/// Checks the number of dice in a term, or of rounds in a `repeat`.
#[inline]
pub fn count_of(what: &'static str, count: i64) -> Fallible<u64> {
    u64::try_from(count).map_err(|_| negative_count(what, count))
}

#[cold]
fn negative_count(what: &str, count: i64) -> Problem {
    Problem::new(
        ErrorKind::Invalid,
        format!("the number of {what} must be 0 or more, but it is {count}"),
    )
}
