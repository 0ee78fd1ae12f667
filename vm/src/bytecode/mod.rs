//! The instruction set: a stack machine with one stack of numbers and one of pools.
//!
//! Control flow is structured and nothing is duplicated except through a name. So the batch VM can
//! mask a block, and the exact engine can treat the slots of a stack as independent.

pub mod blocks;
pub mod builder;
mod disassemble;
mod least_cost;
pub(crate) mod lookup;
pub mod names;
mod op;
pub(crate) mod tree;
mod weight;

use std::ops::Range;
use std::sync::OnceLock;

use smallvec::SmallVec;

use self::blocks::{Fields, ForEach, Loop, LoopKind, Slots};
use self::lookup::Lookup;
pub use self::op::{BlockOp, EndOp, NumberOp, Op, Player, PoolOp};
use self::tree::Expression;
use crate::solved::Solved;
use crate::{Faces, Limits, Numbering, Span, Step};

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
    /// How many numbers it takes from the stack.
    pub fn rolled(&self) -> usize {
        usize::from(self.count.is_none()) + usize::from(matches!(self.sides, Sides::Rolled(_)))
    }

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
    /// Indexed like `ops`, so that spans cost nothing until an error or a trace needs one.
    pub(crate) sites: Vec<Site>,
    /// Indexed like `ops`.
    expressions: Vec<Expression>,
    /// The operands of each expression in turn, in the order in which they are rolled.
    operands: SmallVec<[u32; 8]>,
    /// The expression that gives the program's result.
    pub(crate) result: usize,
    pub(crate) terms: Vec<DiceTerm>,
    pub(crate) steps: Vec<(Step, Site)>,
    pub(crate) modifiers: Vec<Modifier>,
    /// The slots that each `Unpack` binds.
    pub(crate) unpackings: Vec<Slots>,
    pub(crate) fors: Vec<ForEach>,
    pub(crate) loops: Vec<Loop>,
    /// For each `If` that has one, in order.
    pub(crate) lookups: Vec<Lookup>,
    pub(crate) record: Option<Fields>,
    pub(crate) numbers: Capacity,
    pub(crate) pools: Capacity,
    pub(crate) limits: Limits,
    names: Vec<names::NamedSlot>,
    pub(crate) solved: OnceLock<Box<Solved>>,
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
        self.steps
            .iter()
            .map(|(step, _)| step.map(Some))
            .chain(self.modifiers.iter().copied())
    }

    /// What each `For` makes of its values.
    pub fn all_gathers(&self) -> impl Iterator<Item = blocks::Gather> {
        self.fors.iter().map(|each| each.gather)
    }

    /// The loop of tries, if the program has a `given`.
    pub(crate) fn tries(&self) -> Option<&Loop> {
        self.loops
            .first()
            .filter(|the_loop| the_loop.kind == LoopKind::Retry)
    }

    /// Whether the program has a `given`.
    pub fn has_condition(&self) -> bool {
        self.tries().is_some()
    }

    /// Whether the program has a `choose` or a `rival`.
    pub fn has_choices(&self) -> bool {
        self.ops.iter().any(|op| op.is_choice())
    }

    /// Whether a roll needs something that the exact engine must solve first.
    pub fn needs_solving(&self) -> bool {
        self.has_choices()
            || self
                .loops
                .iter()
                .any(|the_loop| the_loop.kind == LoopKind::Forever)
    }

    /// Whether an instruction's own result may be random, even if its operands and its blocks are not.
    pub(crate) fn draws(&self, op: Op) -> bool {
        match op {
            Op::RollTotal(_) | Op::RollPool(_) => true,
            Op::Pool(PoolOp::Modify(modifier)) => {
                self.modifiers[modifier as usize].properties().draws
            }
            Op::Pool(op) => op.draws(),
            Op::Block(BlockOp::Loop(index)) => self.loops[index as usize].kind == LoopKind::Forever,
            Op::Number(_) | Op::Record(_) | Op::Load { .. } | Op::Block(_) | Op::End(_) => false,
        }
    }

    pub(crate) fn steps_of(&self, term: &DiceTerm) -> &[(Step, Site)] {
        &self.steps[term.steps.clone()]
    }
}
