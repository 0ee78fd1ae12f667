//! What is known of a number before it is rolled.

use super::interval::Interval;
use super::loops::growth::Growth;
use super::mean::Mean;
use crate::{Binary, Compare, Test, Unary};

#[derive(Clone, Copy, Debug)]
pub(crate) struct AbstractNumber {
    pub interval: Interval,
    /// Where a formula gives it.
    pub mean: Option<Mean>,
    /// How it differs from the field of a loop that is being followed.
    pub growth: Option<Growth>,
}

impl From<Interval> for AbstractNumber {
    fn from(interval: Interval) -> Self {
        Self {
            interval,
            mean: interval.constant().map(|value| Mean::exactly(value.into())),
            growth: None,
        }
    }
}

impl AbstractNumber {
    /// The number as a name sees it, which has no mean unless it is a constant.
    pub fn shared(self) -> Self {
        Self {
            growth: self.growth,
            ..self.interval.shared().into()
        }
    }

    /// The same bounds, of which no end is known to be reached.
    pub fn loose(self) -> Self {
        Self {
            growth: self.growth,
            ..self.interval.loose().into()
        }
    }

    /// A number that is one or the other.
    pub fn either(self, other: Self) -> Self {
        Self {
            growth: Growth::of_either(self, other),
            ..self.interval.union(other.interval).into()
        }
    }

    pub fn unary(self, operator: Unary) -> Self {
        match operator {
            Unary::Negate => Self::from(Interval::exactly(0)).binary(Binary::Subtract, self),
            Unary::NegateOdd | Unary::Abs => self.interval.unary(operator).into(),
        }
    }

    /// The two numbers combined, where they are independent.
    pub fn binary(self, operator: Binary, right: Self) -> Self {
        let mean = self
            .mean
            .zip(right.mean)
            .and_then(|(left, right)| match operator {
                Binary::Add => Some(left.plus(right)),
                Binary::Subtract => Some(left.minus(right)),
                Binary::Multiply => Some(left.times(right)),
                Binary::Divide(_)
                | Binary::Remainder
                | Binary::Power
                | Binary::Min
                | Binary::Max
                | Binary::Compare(_) => None,
            });
        let number = Self::from(self.interval.binary(operator, right.interval));
        Self {
            mean: mean.or(number.mean),
            interval: number.interval,
            growth: Growth::of_binary(operator, self, right),
        }
    }

    /// The number as a count of dice or rounds. A roll in which it is under 0 fails, and is left out.
    pub fn as_count(self) -> Self {
        let count = self
            .interval
            .passing(Test::new(Compare::AtLeast, 0))
            .unwrap_or(Interval::exactly(0).loose());
        if count == self.interval {
            self
        } else {
            count.into()
        }
    }
}
