//! The host's limits, and the allowance that one roll spends against them.

use serde::{Deserialize, Serialize};

use crate::{ErrorKind, Fallible, Problem, RoundCost, count_of};

/// How much an expression may ask for. Going past a limit is an error that names it.
///
/// With serde it is a map of its fields. One that is left out has its default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// Characters in an expression.
    pub length: usize,
    /// Depth of parentheses, calls, groups, `if`, `let`, `for` and `loop`. Chains of operators are not nesting.
    pub nesting: usize,
    /// Bytes of text that the uses of definitions and dice-valued parameters may add to a program.
    /// Each field of a record that is copied counts as one.
    pub expansion: usize,
    /// Dice in one roll, counting extra dice, rerolls, list elements, cards and rounds.
    pub dice: u64,
    /// Steps in one roll: the text that each round goes through, and passes over pools. It stops
    /// expressions that stay under the dice limit but work on the same dice again and again.
    pub steps: u64,
    /// Work for one set of exact odds, in multiplications or their like.
    pub odds_work: u64,
    /// Bytes of memory for one set of exact odds.
    pub odds_memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            length: 10_000,
            nesting: 200,
            expansion: 200_000,
            dice: 1 << 20,
            steps: 1 << 26,
            odds_work: 2_000_000_000,
            odds_memory: 150 << 20,
        }
    }
}

impl Limits {
    /// Tight limits for a bot in a public channel: any roll takes well under a millisecond,
    /// and any exact odds some milliseconds.
    pub fn public_bot() -> Self {
        Self {
            length: 500,
            nesting: 20,
            expansion: 10_000,
            dice: 1_000,
            steps: 100_000,
            odds_work: 20_000_000,
            odds_memory: 16 << 20,
        }
    }

    /// The same limits, with another [`length`](Self::length).
    #[must_use]
    pub const fn with_length(self, length: usize) -> Self {
        Self { length, ..self }
    }

    /// The same limits, with another [`nesting`](Self::nesting).
    #[must_use]
    pub const fn with_nesting(self, nesting: usize) -> Self {
        Self { nesting, ..self }
    }

    /// The same limits, with another [`expansion`](Self::expansion).
    #[must_use]
    pub const fn with_expansion(self, expansion: usize) -> Self {
        Self { expansion, ..self }
    }

    /// The same limits, with another [`dice`](Self::dice).
    #[must_use]
    pub const fn with_dice(self, dice: u64) -> Self {
        Self { dice, ..self }
    }

    /// The same limits, with another [`steps`](Self::steps).
    #[must_use]
    pub const fn with_steps(self, steps: u64) -> Self {
        Self { steps, ..self }
    }

    /// The same limits, with another [`odds_work`](Self::odds_work).
    #[must_use]
    pub const fn with_odds_work(self, odds_work: u64) -> Self {
        Self { odds_work, ..self }
    }

    /// The same limits, with another [`odds_memory`](Self::odds_memory).
    #[must_use]
    pub const fn with_odds_memory(self, odds_memory: u64) -> Self {
        Self {
            odds_memory,
            ..self
        }
    }

    #[cold]
    pub(crate) fn too_many_dice(&self) -> Problem {
        Problem::new(
            ErrorKind::Limit,
            format!(
                "this roll needs more than {} dice, which is the dice limit",
                self.dice
            ),
        )
    }
}

/// Checks the number of dice in a term, or of rounds in a `repeat`, on its own against the limit.
#[inline]
pub fn check_count(what: &'static str, count: i64, limits: &Limits) -> Fallible<()> {
    if count_of(what, count)? > limits.dice {
        Err(limits.too_many_dice())
    } else {
        Ok(())
    }
}

/// Steps charged for each element when a pool is read, changed or copied.
pub(crate) const STEPS_TO_SCAN: u64 = 2;
/// Steps charged for each element when a pool is ranked, sorted, hashed or duplicated.
pub(crate) const STEPS_TO_RANK: u64 = 8;

/// The dice and steps that some rolls have taken, which share one set of limits.
#[derive(Debug, Default)]
pub struct Spent {
    pub(crate) dice: u64,
    pub(crate) steps: u64,
}

/// What one roll has left to spend.
pub(crate) struct Allowance<'a> {
    pub dice: u64,
    pub steps: u64,
    pub limits: &'a Limits,
}

impl<'a> Allowance<'a> {
    #[inline]
    pub fn new(limits: &'a Limits) -> Self {
        Self {
            dice: limits.dice,
            steps: limits.steps,
            limits,
        }
    }

    #[inline]
    pub fn spend_dice(&mut self, dice: u64) -> Fallible<()> {
        self.dice = self
            .dice
            .checked_sub(dice)
            .ok_or_else(|| self.limits.too_many_dice())?;
        Ok(())
    }

    /// Pays for so many `rounds`.
    #[inline]
    pub fn spend(&mut self, each: RoundCost, rounds: u64) -> Fallible<()> {
        self.spend_dice(each.dice.saturating_mul(rounds))?;
        self.spend_steps(each.steps as usize, rounds)
    }

    #[inline]
    pub fn spend_steps(&mut self, items: usize, each: u64) -> Fallible<()> {
        let steps = (items as u64).saturating_mul(each);
        self.steps = self
            .steps
            .checked_sub(steps)
            .ok_or_else(|| too_many_steps(self.limits))?;
        Ok(())
    }
}

#[cold]
pub(crate) fn too_many_steps(limits: &Limits) -> Problem {
    Problem::new(
        ErrorKind::Limit,
        format!(
            "this roll takes more than {} steps, which is the step limit",
            limits.steps
        ),
    )
}
