//! `min`, `max` and comparisons of two independent numbers, in linear time.
//!
//! Of two different values, call one the winner: the smaller for `min`, and otherwise the larger. These
//! operators give the same result for a winner whichever value it beats. So all the pairs that a value
//! wins are one outcome, whose chance is the value's own times that of everything it beats. Going from
//! the weakest value to the strongest, the second factor is a running sum.
//!
//! One sweep takes the pairs that the left operand wins, and the ties. A second takes those that the
//! right operand wins. So every pair is counted once.

use super::{Dist, Mixture};
use crate::exact::budget::{Budget, price};
use crate::exact::chance::Chance;
use crate::{Binary, Fallible};

/// Which of two values decides the result.
#[derive(Clone, Copy)]
pub(super) enum Winner {
    Smaller,
    Larger,
}

#[derive(Clone, Copy, PartialEq)]
enum Operand {
    Left,
    Right,
}

pub(super) fn by_order<'b, C: Chance>(
    left: &Dist<C>,
    operator: Binary,
    right: &Dist<C>,
    winner: Winner,
    budget: &'b Budget,
) -> Fallible<Dist<'b, C>> {
    budget.charge(left.size() + right.size(), 2 * price::OPERATION)?;
    let mut sweep = Sweep {
        operator,
        winner,
        results: Mixture::with_tail(left.tail() + right.tail(), budget),
    };
    match winner {
        Winner::Larger => {
            sweep.add_wins(Operand::Left, left.outcomes(), right.outcomes())?;
            sweep.add_wins(Operand::Right, right.outcomes(), left.outcomes())?;
        }
        Winner::Smaller => {
            sweep.add_wins(Operand::Left, left.outcomes().rev(), right.outcomes().rev())?;
            sweep.add_wins(
                Operand::Right,
                right.outcomes().rev(),
                left.outcomes().rev(),
            )?;
        }
    }
    sweep.results.finish()
}

struct Sweep<'b, C> {
    operator: Binary,
    winner: Winner,
    results: Mixture<'b, C>,
}

impl<C: Chance> Sweep<'_, C> {
    /// Adds the pairs that `operand` wins. Its outcomes are `ours`, and both lists start at the weakest.
    fn add_wins(
        &mut self,
        operand: Operand,
        ours: impl Iterator<Item = (i64, C)>,
        theirs: impl Iterator<Item = (i64, C)>,
    ) -> Fallible<()> {
        let mut unbeaten = theirs.peekable();
        let mut last_beaten = None;
        let mut beaten_chance = C::ZERO;
        for (value, chance) in ours {
            while let Some((other, other_chance)) =
                unbeaten.next_if(|&(other, _)| self.beats(value, other))
            {
                last_beaten = Some(other);
                beaten_chance.add(&other_chance);
            }
            if let Some(other) = last_beaten {
                let result = match operand {
                    Operand::Left => self.operator.apply(value, other)?,
                    Operand::Right => self.operator.apply(other, value)?,
                };
                self.results
                    .add_value(result, chance.times(&beaten_chance))?;
            }
            if operand == Operand::Left
                && let Some((other, tie_chance)) = unbeaten.peek()
                && *other == value
            {
                self.results
                    .add_value(self.operator.apply(value, value)?, chance.times(tie_chance))?;
            }
        }
        Ok(())
    }

    fn beats(&self, value: i64, other: i64) -> bool {
        match self.winner {
            Winner::Smaller => value < other,
            Winner::Larger => value > other,
        }
    }
}
