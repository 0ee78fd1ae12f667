//! The instructions. Each takes its operands off the stacks, where the last operand is on top.
//!
//! They are grouped by what they work on, so that code which cares about one group can pass over the others
//! without listing them. Some hold an index into a table of [`Code`](super::Code).

use super::blocks::Fields;
use crate::{Binary, Compare, Regroup, Unary};

/// One instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Op {
    /// Works on numbers alone, and draws no dice.
    Number(NumberOp),
    /// Rolls the term with this index, and pushes its total. It pops the count and the sides if they are rolled.
    RollTotal(u32),
    /// The same, but pushes the pool.
    RollPool(u32),
    /// Makes or reads a pool.
    Pool(PoolOp),
    /// Makes a record of the top numbers and pools.
    Record(Fields),
    /// Pushes a copy of the number or `pool` in `slot`.
    Load { pool: bool, slot: u16 },
    /// Pops one operand, and is followed by blocks of its own.
    Block(BlockOp),
    /// Ends one of those blocks. Only the scalar VM runs these, since the other engines run a block as a whole.
    End(EndOp),
}

/// An instruction that gives a number from numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum NumberOp {
    /// Pushes a number.
    Constant(i64),
    /// Applies an operator to one number.
    Unary(Unary),
    /// Applies an operator to two numbers.
    Binary(Binary),
    /// Applies an operator whose right operand is a constant.
    BinaryWith(Binary, i64),
    /// Pops the subject of a `match` and whether its last arm covers the subject. It pushes 0, or else fails.
    Expect { is_word: bool },
}

/// An instruction that makes or reads a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PoolOp {
    /// Applies the modifier with this index to the top pool. It pops those of the modifier's numbers that are rolled.
    Modify(u32),
    /// This many numbers to a pool.
    List(u32),
    /// Two pools to a pool.
    Join,
    /// A pool to its total.
    Total,
    /// A pool to its number of elements.
    Length,
    /// A pool and a number to how many elements compare so with the number.
    Count(Compare),
    /// A pool and a number to the element of that rank, counting from the highest.
    Nth,
    /// A pool to its most frequent value.
    Commonest,
    /// Two numbers to the list of all the numbers from the first to the second.
    Range,
    /// A pool to a list that describes it.
    Regroup(Regroup),
    /// Two pools to the first, less the elements of the second.
    Without,
    /// A number and a pool to that many of the pool's elements, at random.
    Deal,
    /// A pool to the element that a player picks. If it `takes_count`, a number and a pool to so many elements.
    #[expect(missing_docs, reason = "the variant describes its fields")]
    Choose { player: Player, takes_count: bool },
}

/// Who makes a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Player {
    /// Plays for the highest mean of the result.
    Own,
    /// Plays for the lowest.
    Rival,
}

impl Player {
    /// The function by which it chooses.
    pub fn function_name(self) -> &'static str {
        match self {
            Self::Own => "choose",
            Self::Rival => "rival",
        }
    }
}

impl Op {
    /// Whether a player picks its result.
    pub(crate) fn is_choice(self) -> bool {
        matches!(self, Self::Pool(PoolOp::Choose { .. }))
    }
}

/// An instruction that has blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum BlockOp {
    /// Pops a number, and runs the next `len` instructions if it is not 0. They end with `Else`.
    /// If it `has_lookup`, an engine may search for the part of the second branch that gives its value.
    If { len: u32, has_lookup: bool },
    /// Pops a number or a `pool` into `slot`, for its body to load.
    Let { pool: bool, slot: u16 },
    /// Pops a number, and runs its body that often. It pushes the results as a `pool`, or else their total.
    /// Each round is charged `steps`.
    Repeat { pool: bool, steps: u64 },
    /// Pops a record into the slots that have this index in `Code::unpackings`, for its body to load.
    Unpack(u32),
    /// Opens the `ForEach` with this index.
    For(u32),
    /// Opens the `Loop` with this index.
    Loop(u32),
}

/// An instruction that ends a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum EndOp {
    /// Ends the first branch of an `If`. The next `len` instructions are the second branch.
    Else { len: u32 },
    /// Ends a round of the `Repeat` that stands `len` instructions before it.
    Next { pool: bool, len: u32 },
    /// Ends the test of the `ForEach` with this index.
    Where(u32),
    /// Ends the value of the `ForEach` with this index.
    NextElement(u32),
    /// Ends the test of the `Loop` with this index.
    While(u32),
    /// Ends the next state of the `Loop` with this index.
    NextRound(u32),
}

impl PoolOp {
    /// Whether its result may be random even if its operands are not. A modifier's own properties say more.
    pub(crate) fn draws(self) -> bool {
        match self {
            // A pick depends on all that has been rolled.
            Self::Deal | Self::Modify(_) | Self::Choose { .. } => true,
            Self::List(_) | Self::Join | Self::Range | Self::Regroup(_) | Self::Without => false,
            Self::Total | Self::Length | Self::Count(_) | Self::Nth | Self::Commonest => false,
        }
    }
}

impl From<NumberOp> for Op {
    fn from(op: NumberOp) -> Self {
        Self::Number(op)
    }
}

impl From<PoolOp> for Op {
    fn from(op: PoolOp) -> Self {
        Self::Pool(op)
    }
}
