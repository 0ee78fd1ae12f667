//! The instruction set: a stack machine with one stack of numbers and one of pools.
//!
//! Control flow is structured and nothing is duplicated except through a name. So the batch VM can
//! mask a block, and the exact engine can treat the slots of a stack as independent.

pub mod blocks;
pub mod builder;
mod disassemble;
mod least_cost;
pub(crate) mod lookup;
mod weight;

use std::ops::Range;

use self::blocks::{Fields, ForEach, Loop, Unpacking};
use self::lookup::Lookup;
use crate::{Binary, Compare, Faces, Limits, Numbering, Regroup, Span, Step, Unary};

/// One instruction. Operands come off the stacks, the last one on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Op {
    /// Pushes a number.
    Constant(i32),
    /// Pushes a number from the table of large constants.
    Large(u32),
    /// Number to number.
    Unary(Unary),
    /// Two numbers to a number.
    Binary(Binary),
    /// Number to number, with a constant right operand.
    BinaryWith(Binary, i32),
    /// Moves the number with this many above it to the top.
    Lift(u32),
    /// Rolls a term, popping its count and sides if they are rolled, and pushes its total.
    RollTotal(u32),
    /// The same, but pushes the pool.
    RollPool(u32),
    /// Applies a modifier to the top pool, popping those of its numbers that are rolled.
    Modify(u32),
    /// This many numbers to a pool.
    List(u32),
    /// Two pools to a pool.
    Join,
    /// Pool to its total.
    Total,
    /// Pool to its number of elements.
    Length,
    /// Pool and number to how many elements compare so with the number.
    Count(Compare),
    /// Pool and number to the element of that rank, from the highest.
    Nth,
    /// Pool to its most frequent value.
    Commonest,
    /// Two numbers to the list of those from the one to the other.
    Range,
    /// Pool to a list that describes it.
    Regroup(Regroup),
    /// Two pools to the first, less the elements of the second.
    Without,
    /// Number and pool to so many of its elements, at random.
    Deal,
    /// The subject of a `match`, and whether its last arm holds it, to 0. It is an error if it does not.
    Expect { is_word: bool },
    /// Makes a record of the top numbers and pools.
    Record(Fields),
    /// Pops a number, and runs the next `len` instructions if it is not 0. They end with `Else`.
    /// If it `has_lookup`, an engine may search for the part of the second branch that gives its value.
    If { len: u32, has_lookup: bool },
    /// Ends the first branch. The next `len` instructions are the second.
    Else { len: u32 },
    /// Pops a number or a `pool` into `slot`, for the next `len` instructions to load.
    Let { pool: bool, slot: u16, len: u32 },
    /// Pushes a copy of the number or `pool` in `slot`.
    Load { pool: bool, slot: u16 },
    /// Pops a number, and runs the next `len` instructions that often. They end with `Next`.
    /// Pushes the results as a `pool`, or else their total.
    Repeat { pool: bool, len: u32 },
    /// Ends a round of the `Repeat` that stands `len` instructions before it.
    Next { pool: bool, len: u32 },
    /// Opens an `Unpacking`. This and the instructions below index a table.
    Unpack(u32),
    /// Opens a `ForEach`.
    For(u32),
    /// Ends its test.
    Where(u32),
    /// Ends its value.
    NextElement(u32),
    /// Opens a `Loop`.
    Loop(u32),
    /// Ends its test.
    While(u32),
    /// Ends the record of its next state.
    NextRound(u32),
}

const _: () = assert!(size_of::<Op>() == 8);

/// Where an instruction or step came from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    /// The text that an error points at.
    pub span: Span,
    /// The name under which a trace records the result, if it is wanted.
    pub note: Option<u32>,
}

/// The die of a term.
#[derive(Clone, Debug)]
pub enum Sides {
    /// Known when compiled.
    Fixed(Faces),
    /// Taken from the stack.
    Rolled(Numbering),
}

/// Some dice, and those of their steps whose numbers are known when compiled.
#[derive(Clone, Debug)]
pub(crate) struct DiceTerm {
    /// `None` if it is taken from the stack.
    pub count: Option<i64>,
    pub sides: Sides,
    /// Indexes `Code::steps`.
    pub steps: Range<usize>,
    /// Of the dice before any step.
    pub site: Site,
    /// Whether every step is known to pass its check, so that no roll need check it again.
    pub is_checked: bool,
}

impl DiceTerm {
    /// Whether it has so few steps that the dice limit bounds its work. Only such a term has a
    /// kernel, and only the others are charged steps, so every engine charges alike.
    pub fn is_ordinary(&self) -> bool {
        self.steps.len() <= 12
    }
}

/// A step whose numbers are taken from the stack where they are `None`.
pub type Modifier = Step<Option<i64>>;

impl Modifier {
    /// How many numbers it takes from the stack.
    pub(crate) fn rolled(self) -> usize {
        self.numbers().filter(Option::is_none).count()
    }

    /// The step with each rolled number taken from `rolled`, and the others through `known`.
    pub(crate) fn filled<T: Copy>(self, rolled: &[T], known: impl Fn(i64) -> T) -> Step<T> {
        let mut next = 0;
        self.map(|number| {
            number.map(&known).unwrap_or_else(|| {
                next += 1;
                rolled[next - 1]
            })
        })
    }
}

/// A compiled expression. It leaves a number, or else a record whose first number is its total.
#[derive(Debug, Default)]
pub struct Code {
    pub(crate) ops: Vec<Op>,
    /// Beside `ops`, so that places cost nothing until an error or a trace needs one.
    pub(crate) sites: Vec<Site>,
    pub(crate) large: Vec<i64>,
    pub(crate) terms: Vec<DiceTerm>,
    pub(crate) steps: Vec<(Step, Site)>,
    pub(crate) modifiers: Vec<Modifier>,
    /// For each `Repeat`, in order: where it stands, and the steps that a round is charged.
    pub(crate) round_costs: Vec<(usize, u64)>,
    pub(crate) unpackings: Vec<Unpacking>,
    pub(crate) fors: Vec<ForEach>,
    pub(crate) loops: Vec<Loop>,
    /// For each `If` that has one, in order.
    pub(crate) lookups: Vec<Lookup>,
    pub(crate) record: Option<Fields>,
    pub(crate) numbers: Capacity,
    pub(crate) pools: Capacity,
    pub(crate) limits: Limits,
}

/// The most that a program holds of one kind of value.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Capacity {
    pub stack: usize,
    pub slots: usize,
}

impl Code {
    /// The limits that the code runs under.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The record that it leaves, if it does not leave just a number.
    ///
    /// Engines hand such a result over as a *row*: its numbers, and then for each pool its length and
    /// its values, highest first.
    pub fn record(&self) -> Option<Fields> {
        self.record
    }

    /// The instructions.
    pub fn instructions(&self) -> &[Op] {
        &self.ops
    }

    /// Every step of a term, and then every modifier that is an instruction of its own.
    pub fn all_steps(&self) -> impl Iterator<Item = Modifier> {
        self.steps.iter().map(|(step, _)| step.map(Some)).chain(self.modifiers.iter().copied())
    }

    /// What each `For` makes of its values.
    pub fn all_gathers(&self) -> impl Iterator<Item = blocks::Gather> {
        self.fors.iter().map(|each| each.gather)
    }

    pub(crate) fn steps_of(&self, term: &DiceTerm) -> &[(Step, Site)] {
        &self.steps[term.steps.clone()]
    }

    /// The steps that each round of the `Repeat` at `at` is charged.
    pub(crate) fn round_cost(&self, at: usize) -> u64 {
        self.round_costs[self.round_costs.partition_point(|&(earlier, _)| earlier < at)].1
    }

    /// The slots of the pools that a loop's rounds read, and that are named outside it.
    pub(crate) fn outer_pools(&self, the_loop: &Loop) -> Vec<u16> {
        let loaded = |op: &Op| if let Op::Load { pool: true, slot } = *op { Some(slot) } else { None };
        let mut slots: Vec<_> = self.ops[the_loop.test.start..the_loop.next.end].iter().filter_map(loaded).collect();
        slots.retain(|&slot| slot < the_loop.state.pools.start);
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    /// The two branches of the `If` at `at`. The second ends where the whole `if` does.
    pub(crate) fn branches(&self, at: usize) -> [Range<usize>; 2] {
        let then = self.body(at);
        let otherwise = self.body(then.end);
        [then, otherwise]
    }

    /// The block of the `If`, `Else`, `Let` or `Repeat` at `at`, without its closing `Else` or `Next`.
    pub(crate) fn body(&self, at: usize) -> Range<usize> {
        let op = self.ops[at];
        if let Op::If { len, .. } | Op::Repeat { len, .. } = op {
            at + 1..at + len as usize
        } else {
            at + 1..self.after(at)
        }
    }

    /// The same as [`after`](Self::after), but it goes on into the body of a name, which every roll runs just once.
    #[inline]
    pub(crate) fn next_or_body(&self, at: usize) -> usize {
        if matches!(self.ops[at], Op::Let { .. } | Op::Unpack(_)) { at + 1 } else { self.after(at) }
    }

    /// The instruction that follows the one at `at` and any blocks of its own.
    pub(crate) fn after(&self, at: usize) -> usize {
        match self.ops[at] {
            Op::If { len, .. } => self.after(at + len as usize),
            Op::Else { len } | Op::Let { len, .. } | Op::Repeat { len, .. } => at + 1 + len as usize,
            Op::Unpack(index) => self.unpackings[index as usize].body.end,
            Op::For(index) => self.fors[index as usize].value.end + 1,
            Op::Loop(index) => self.loops[index as usize].result.end,
            Op::Constant(_)
            | Op::Large(_)
            | Op::Unary(_)
            | Op::Binary(_)
            | Op::BinaryWith(_, _)
            | Op::Lift(_)
            | Op::RollTotal(_)
            | Op::RollPool(_)
            | Op::Modify(_)
            | Op::List(_)
            | Op::Join
            | Op::Total
            | Op::Length
            | Op::Count(_)
            | Op::Nth
            | Op::Commonest
            | Op::Range
            | Op::Regroup(_)
            | Op::Without
            | Op::Deal
            | Op::Expect { is_word: _ }
            | Op::Record(_)
            | Op::Load { pool: _, slot: _ }
            | Op::Next { pool: _, len: _ }
            | Op::Where(_)
            | Op::NextElement(_)
            | Op::While(_)
            | Op::NextRound(_) => at + 1,
        }
    }
}
