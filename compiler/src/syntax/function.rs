//! The built-in functions, by name.

use dicevm_vm::{Compare, Player};

/// A built-in function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are named as they are written")]
pub enum Function {
    Abs,
    Min,
    Max,
    Floor,
    Ceil,
    Round,
    Repeat,
    Count,
    Nth,
    Commonest,
    Each,
    Distinct,
    Sets,
    Runs,
    Without,
    Deal,
    /// `choose` or `rival`.
    Choose(Player),
    Sum,
    Trunc,
    Sign,
    Pow,
    /// Roll20's `mt`. Its arguments are the dice, how many must be equal, and any number that they must compare so with.
    Matches(Compare),
}

impl Function {
    /// Those of the standard dialect.
    pub const ALL: [Function; 19] = [
        Self::Abs,
        Self::Min,
        Self::Max,
        Self::Floor,
        Self::Ceil,
        Self::Round,
        Self::Repeat,
        Self::Count,
        Self::Nth,
        Self::Commonest,
        Self::Each,
        Self::Distinct,
        Self::Sets,
        Self::Runs,
        Self::Without,
        Self::Deal,
        Self::Choose(Player::Own),
        Self::Choose(Player::Rival),
        Self::Sum,
    ];

    /// How it is written.
    pub fn name(self) -> &'static str {
        match self {
            Self::Abs => "abs",
            Self::Min => "min",
            Self::Max => "max",
            Self::Floor => "floor",
            Self::Ceil => "ceil",
            Self::Round => "round",
            Self::Repeat => "repeat",
            Self::Count => "count",
            Self::Nth => "nth",
            Self::Commonest => "commonest",
            Self::Each => "each",
            Self::Distinct => "distinct",
            Self::Sets => "sets",
            Self::Runs => "runs",
            Self::Without => "without",
            Self::Deal => "deal",
            Self::Choose(player) => player.function_name(),
            Self::Sum => "sum",
            Self::Trunc => "trunc",
            Self::Sign => "sign",
            Self::Pow => "pow",
            Self::Matches(_) => "mt",
        }
    }

    pub(crate) fn named(word: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|function| function.name() == word)
    }

    /// Whether it always gives a number, which no modifier can follow.
    pub(crate) fn gives_number(self) -> bool {
        match self {
            Self::Repeat
            | Self::Each
            | Self::Distinct
            | Self::Sets
            | Self::Runs
            | Self::Without
            | Self::Deal
            | Self::Choose(_) => false,
            Self::Abs
            | Self::Min
            | Self::Max
            | Self::Floor
            | Self::Ceil
            | Self::Round
            | Self::Trunc
            | Self::Sign => true,
            Self::Count
            | Self::Nth
            | Self::Commonest
            | Self::Sum
            | Self::Pow
            | Self::Matches(_) => true,
        }
    }
}
