//! A program as instructions for a stack. They are flat, so that running them never recurses.

use dicevm_vm::{Compare, Span};

/// Indexes [`Code::variables`]. A name has one slot, in whatever scope it is used.
pub type Slot = u32;
/// Indexes [`Code::shapes`].
pub type Shape = u32;
/// Indexes [`Code::instructions`].
pub type Address = u32;

#[derive(Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    /// For each instruction, the text that its errors point at.
    pub spans: Vec<Span>,
    pub variables: Vec<String>,
    /// The words of each function's name, with `_` for each argument, as in `highest _ of _`.
    pub shapes: Vec<String>,
    pub functions: Vec<Function>,
    /// The name of each output that has one.
    pub names: Vec<Vec<NamePart>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Number(i64),
    Load(Slot),
    Store(Slot),
    Prefix(Prefix),
    Infix(Infix),
    /// Takes two bounds, and gives the sequence between them.
    Range,
    /// Takes an item and a count, and gives the sequence with so many copies of it.
    Repeat,
    /// Takes so many items, and gives one sequence.
    Join(u32),
    Call {
        shape: Shape,
        arguments: u32,
    },
    /// Takes the result of a function's body.
    Return,
    /// Ends a body that has no result.
    ReturnEmpty,
    Jump(Address),
    JumpIfFalse(Address),
    /// Puts a count of rounds on top of the sequence that a loop goes over.
    StartLoop,
    /// Gives the variable the next element, or takes the sequence and the count off and goes to the exit.
    NextRound {
        variable: Slot,
        exit: Address,
    },
    /// Has a shape call the function of this index from now on.
    Define(u32),
    /// Takes a value, and shows it under the name of this index.
    Output(Option<u32>),
    SetOrder(Order),
    SetExplodeDepth,
    SetFunctionDepth,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Negate,
    Not,
    Length,
    Die,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Dice,
    At,
    Arithmetic(Arithmetic),
    Compare(Compare),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Power,
    Multiply,
    Divide,
    Add,
    Subtract,
    And,
    Or,
}

/// Which die of a roll is at position 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    HighestFirst,
    LowestFirst,
}

/// What a parameter makes of its argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Any,
    Number,
    Sequence,
    Dice,
    /// For built-ins that can read a whole pool at once. It is a sequence, but dice are not expanded.
    SequenceOrDice,
}

pub struct Function {
    pub shape: Shape,
    pub slots: Vec<Slot>,
    pub types: Vec<Type>,
    pub body: Address,
}

pub enum NamePart {
    Text(String),
    Variable(Slot),
}
