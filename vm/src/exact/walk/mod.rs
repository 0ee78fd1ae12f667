//! The walk: how a program reads its pools, worked out without listing their rolls.
//!
//! # The idea
//!
//! `12d20` can fall in 141 million sorted ways. But ask how many dice show 20, then how many of the rest
//! show 19, and so on down. For `nth(p, 1) - nth(p, 12)`, all that need be remembered on the way is how many
//! dice are placed and the difference so far. That is a few hundred states. The method is from Liu, "Icepool:
//! Efficient Computation of Dice Pool Probabilities", 2022, where a person chooses what to remember.
//!
//! Here that comes from the program. It is run once on symbols, which gives a *circuit*: its inputs are how
//! many dice show each face or higher, and its outputs are the numbers that the program reads. The gates
//! are sorted by the last input that they need. The state after each face is whatever has been worked out
//! and is still needed. So a rank that has been compared or added is gone.
//!
//! | Part | Job |
//! | --- | --- |
//! | `circuit`, `source` | The gates, and the dice or cards that feed them |
//! | `number`, `operators` | Numbers as gates |
//! | `pool`, `readings`, `lists` | Pools as gates |
//! | `schedule`, `relevance` | What is worked out at each face, what is carried, and which of its values matter |
//! | `run`, `packing` | Steps the chances of the states from face to face |
//!
//! # Why it is right
//!
//! A die that is still unplaced is known only to show none of the faces passed so far. So the unplaced dice
//! of a source are still alike and independent, and the number that show the next face is binomial. For
//! cards it is hypergeometric. Either depends only on how many are placed, which is part of the state. The
//! outputs depend on the past only through the state too. So all the paths that reach one state can merge.

mod circuit;
mod lists;
mod number;
mod operators;
mod packing;
mod pool;
mod readings;
mod relevance;
mod run;
mod schedule;
mod source;

pub(super) use self::circuit::{Circuit, Wire};
pub(super) use self::lists::can_follow;
pub(super) use self::number::Number;
pub(super) use self::pool::{DiceKind, Item, SymbolicCount, SymbolicPool};
pub(super) use self::run::{WalkOutcomes, walk};
pub(super) use self::source::DiceSource;
use crate::Problem;

/// Why a walk stops short.
pub(super) enum Stop {
    /// It cannot hold this program, or would take longer than listing the rolls.
    Declined,
    /// The budget has run out.
    Refused(Problem),
}

impl From<Problem> for Stop {
    /// A roll's own error may be in a branch that is never taken. Listing the rolls finds that out.
    fn from(problem: Problem) -> Self {
        if problem.kind() == crate::ErrorKind::Budget {
            Self::Refused(problem)
        } else {
            Self::Declined
        }
    }
}
