//! A program as a *tape*: a short list of operations on whole columns, made once from the bytecode.
//!
//! A tape has no branches and no stack. Both sides of an `if` are worked out in every lane, and a mask selects between
//! them. Each operation reads its operands from registers where they lie. Only a loop cuts the tape into *segments*,
//! between which a roll may wait in a queue (`schedule.rs`).
//!
//! | File | Job |
//! | --- | --- |
//! | `graph` | Holds the operations while they are made, with the bounds of each result |
//! | `arithmetic` | Makes operations on numbers, and leaves out those that need not run |
//! | `functions` | Turns much work on one small number into a table |
//! | `translate` | Goes through the bytecode, with symbols in place of values |
//! | `branches`, `loops`, `elements` | Do that for `if`, for `loop`, and for `for` and `repeat` |
//! | `choices` | Looks up the picks of `choose` and `rival` |
//! | `pools`, `lists`, `cards`, `sets` | Turn a small pool into plain numbers, so that it needs no operations of its own |
//! | `registers` | Drops what nothing reads, and gives each result a register |

mod arithmetic;
mod branches;
mod cards;
mod choices;
mod elements;
mod functions;
mod graph;
mod lists;
mod loops;
mod pools;
mod registers;
mod sets;
mod translate;

pub(super) use self::translate::{Assumptions, translate};
use super::draw::die::ColumnDie;
use super::lanes::table::Table;
use crate::{NumberOp, Op};

/// The index of a column, or of a pool. Pools have registers of their own.
pub(super) type Register = u32;

/// Holds the mask of the lanes that have a roll in them.
pub(super) const LIVE: Register = 0;
/// Holds the position of each lane's roll in the output, modulo 2^16.
pub(super) const POSITION: Register = 1;

#[derive(Debug, Default)]
pub(super) struct Tape {
    /// A roll starts in the first, and ends in the last.
    pub segments: Vec<Segment>,
    /// The registers that the last segment leaves the result in.
    pub result: Carried,
    /// What is still to be added to the result's first number.
    pub bonus: i64,
    pub number_registers: usize,
    pub pool_registers: usize,
    /// The most rows that a pool in a register has.
    pub max_rows: f64,
    /// Whether the work of a segment depends on the values in its lanes.
    pub has_varying_work: bool,
    pub dice: Vec<ColumnDie>,
    pub tables: Vec<Table>,
    pub slow_instructions: Vec<SlowInstruction>,
}

#[derive(Debug)]
pub(super) struct Segment {
    pub instructions: Vec<Instruction>,
    /// What a roll needs in order to start this segment.
    pub carried: Carried,
    /// Every segment but the last ends with the test of a loop.
    pub test: Option<LoopTest<Register>>,
    /// Whether an instruction reads the register [`LIVE`], which is otherwise not kept up.
    pub reads_live: bool,
    /// About how many simple operations the segment is worth.
    pub cost: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Carried {
    pub numbers: Vec<Register>,
    pub pools: Vec<Register>,
}

/// Sends the live lanes of the mask `going` to the segment `body`, and the other live lanes to the segment `after`.
#[derive(Clone, Copy, Debug)]
pub(super) struct LoopTest<Mask> {
    pub going: Mask,
    pub body: usize,
    pub after: usize,
}

/// It is small, so that a long tape leaves room in the cache for its registers.
#[derive(Debug)]
pub(super) struct Instruction {
    pub operation: Operation,
    pub output: Register,
    pub inputs: [Register; 3],
}

/// An instruction whose operands need not be in registers. The first of its `inputs` is a mask: of the lanes that
/// fail a check, or of those that a call is for.
#[derive(Debug)]
pub(super) struct SlowInstruction {
    pub operation: SlowOperation,
    /// The instruction of the bytecode that it comes from.
    pub at: usize,
    pub operands: Box<[Operand]>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum SlowOperation {
    /// Fails if its mask has a live lane. Its operands go into the message.
    Check(Fault),
    Call(Call),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Operand {
    Constant(i64),
    Number(Register),
    /// A pool that nothing reads again may be taken instead of copied.
    Pool {
        register: Register,
        is_last_use: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    /// A value that is already in its register: the live lanes, or a field of a loop's state.
    Given,
    Splat(i64),
    Copy,
    Pair(LaneOp),
    WithConstant(LaneOp, i64),
    /// Its operands are a mask, the value where it is set, and the value elsewhere.
    Select,
    /// Its operands are a mask, and the value for the lanes that do not get the constant.
    ConstantIfSet(i64),
    ConstantIfClear(i64),
    /// A fresh face of one of `Tape::dice`. Draws with different `serial` numbers are different dice.
    Die {
        die: u32,
        serial: u32,
    },
    /// A fair index under each lane's size, which is at most `max_size`.
    Index {
        max_size: i64,
        serial: u32,
    },
    /// Looks a number up in one of `Tape::tables`.
    Table(u32),
    /// Asks for wider lanes, if a number is near the end of these in some live lane of a mask.
    Guard,
    /// The same for the rounds that an open loop has had. If they reach the first operand of this one of
    /// `Tape::slow_instructions`, its check fails.
    GuardRounds(u32),
    /// One of `Tape::slow_instructions`.
    Slow(u32),
}

/// An operation on two numbers. A comparison gives a mask, which is -1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum LaneOp {
    Add,
    Subtract,
    /// The second less the first.
    SubtractFrom,
    Multiply,
    Min,
    Max,
    Greater,
    Less,
    Equal,
    And,
    /// The first, without the bits of the second.
    AndNot,
    /// The second, without the bits of the first.
    NotAnd,
    Or,
    Xor,
    ShiftRight,
}

/// Why a roll fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fault {
    /// It comes with the subject.
    NoArm {
        is_word: bool,
    },
    /// It comes with the count of these things.
    NegativeCount(&'static &'static str),
    /// It comes with the number of sides.
    NoSides,
    /// It comes with the cards wanted, and the cards in the deck.
    ShortDeck,
    TooManyDice,
    TooManySteps,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Call {
    /// Runs one instruction of the bytecode on a stack that holds just its operands.
    Bytecode(Op),
    /// Raises any overflow of an instruction. Only 64-bit lanes can have one.
    CheckOverflow(NumberOp),
    /// Makes a pool from pairs of a value and how many times it occurs.
    MakeRows,
    /// Makes a pool a plain list, with the values of each lane in its first rows.
    CloseGaps,
    /// The element of a pool in the row that each lane names.
    GetRow,
    /// A pool with a value put in the row that each lane names.
    SetRow,
    /// Its operands are a mask, the pool where it is set, and the pool elsewhere.
    SelectPool,
    CopyPool,
    /// Its operands are the features of the choice at this instruction. It gives the index of the pick.
    Pick(usize),
}
