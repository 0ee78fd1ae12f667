//! How far one round can move a field of a loop's state.
//!
//! Intervals alone find no bound for `total: total + 1d6`, since each pass widens them by 6. So a pass
//! may follow one field, and note of each number how it differs from that field. A field that moves
//! by 1 to 6 in a round has moved by at most 6n after n rounds.

use crate::Binary;
use crate::analysis::interval::Interval;
use crate::analysis::number::AbstractNumber;
use crate::analysis::pool::union;

/// Says that a number is the field in `slot` plus a `change`, or else is within `reset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Growth {
    pub slot: u16,
    change: Interval,
    reset: Option<Interval>,
}

impl Growth {
    /// That of the field itself.
    pub fn none(slot: u16) -> Self {
        Self {
            slot,
            change: Interval::outer(0, 0),
            reset: None,
        }
    }

    pub fn of_binary(
        operator: Binary,
        left: AbstractNumber,
        right: AbstractNumber,
    ) -> Option<Self> {
        let moved = |growth: Self, by: Interval| Self {
            change: growth.change.binary(operator, by),
            reset: growth.reset.map(|reset| reset.binary(operator, by)),
            ..growth
        };
        match operator {
            Binary::Add => {
                Self::innermost(left, right).map(|(growth, other)| moved(growth, other.interval))
            }
            Binary::Subtract => left.growth.map(|growth| moved(growth, right.interval)),
            Binary::Min | Binary::Max => Self::of_either(left, right),
            Binary::Multiply
            | Binary::Divide(_)
            | Binary::Remainder
            | Binary::Power
            | Binary::Compare(_) => None,
        }
    }

    /// That of a number which is one or the other.
    pub fn of_either(a: AbstractNumber, b: AbstractNumber) -> Option<Self> {
        let (growth, other) = Self::innermost(a, b)?;
        Some(
            match other.growth.filter(|other| other.slot == growth.slot) {
                Some(other) => Self {
                    change: growth.change.union(other.change),
                    reset: union(growth.reset, other.reset),
                    ..growth
                },
                None => Self {
                    reset: union(growth.reset, Some(other.interval)),
                    ..growth
                },
            },
        )
    }

    /// The growth that belongs to the innermost loop, and the other number.
    fn innermost(a: AbstractNumber, b: AbstractNumber) -> Option<(Self, AbstractNumber)> {
        let slot = |number: AbstractNumber| number.growth.map(|growth| growth.slot);
        let (inner, other) = if slot(a) >= slot(b) { (a, b) } else { (b, a) };
        Some((inner.growth?, other))
    }

    /// Covers the field after any number of `rounds`: it has only moved since its `start` or its last reset.
    pub fn after(self, start: Interval, rounds: Interval) -> Interval {
        let moved = Interval::outer(0, rounds.high.value).binary(Binary::Multiply, self.change);
        self.reset
            .map_or(start, |reset| start.union(reset))
            .binary(Binary::Add, moved)
    }

    /// The most rounds, if each moves the field the same way, and begins only while it is within `going`.
    pub fn most_rounds(self, start: Interval, going: Interval) -> Option<i128> {
        let (from, to, least_move) = if self.change.low.value > 0 {
            (start.low, going.high, self.change.low.value)
        } else {
            (going.low, start.high, -self.change.high.value)
        };
        let is_a_counter =
            self.reset.is_none() && least_move > 0 && from.is_finite() && to.is_finite();
        is_a_counter.then(|| (to.value - from.value).max(0) / least_move + 1)
    }
}
