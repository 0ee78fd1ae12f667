//! A block of bytecode as steps on registers.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::sequences::SequenceOp;
use crate::{Binary, Code, PoolOp, Unary};

/// The index of a value. The slots of numbers come first, and then those of pools, the two stacks and the constants.
pub(in crate::exact) type Register = u32;

/// The index of a step.
pub(super) type Target = u32;

pub(super) type Registers = SmallVec<[Register; 4]>;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Copy {
        to: Register,
        from: Register,
    },
    Unary {
        to: Register,
        from: Register,
        operator: Unary,
    },
    Binary {
        to: Register,
        left: Register,
        right: Register,
        operator: Binary,
    },
    /// Fails unless the last arm of a `match` `holds` its `subject`.
    Expect {
        subject: Register,
        holds: Register,
        is_word: bool,
    },
    /// An instruction for which [`PoolTable::can_apply`](super::PoolTable::can_apply) holds. Numbers come first.
    Pool {
        to: Register,
        operands: [Register; 2],
        op: PoolOp,
    },
    /// A pool with one more element.
    Append {
        to: Register,
        pool: Register,
        value: Register,
    },
    /// A pool whose elements are no longer dice.
    Plain {
        to: Register,
        pool: Register,
    },
    Sequence {
        to: Register,
        operands: [Register; 2],
        op: SequenceOp,
    },
    /// Adds to a count of rounds, which cannot overflow.
    Count {
        counter: Register,
        change: i8,
    },
    /// Fails unless a `repeat` may have so many rounds.
    CheckRounds {
        rounds: Register,
    },
    Jump {
        target: Target,
    },
    JumpIfZero {
        value: Register,
        target: Target,
    },
    /// Skips the tests that follow it, by one of `Routine::lookups`.
    LookUp {
        subject: Register,
        lookup: u32,
    },
    /// Takes the one outcome of one of `Routine::parts`.
    Certain {
        part: u32,
    },
    /// Stops at a node of one of `Routine::sites`.
    Stop {
        site: u32,
    },
}

/// Something that steps do not work out. Its outcomes are listed once for each value of its inputs.
#[derive(Clone)]
pub(super) struct Part {
    pub at: usize,
    pub kind: PartKind,
    pub inputs: Registers,
    pub outputs: Registers,
    /// If there are any, the part reads its named numbers only through these blocks of arithmetic. So states that
    /// differ in a name share their outcomes, as long as they agree on these.
    pub keys: Vec<Range<usize>>,
    /// Which of the engine's [`PartOutcomes`](super::PartOutcomes) it has.
    pub outcomes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::exact) enum PartKind {
    /// A whole expression. Its inputs are the names that it reads.
    Expression,
    /// One instruction. Its inputs are its operands.
    Instruction,
    /// All that is read of a named pool (`readings.rs`). It has no inputs.
    Readings,
    /// A pool to the sequence of its elements, in any order with the same chance.
    Shuffle,
    /// The options of a choice, the first of which wins a tie. Its inputs are its operands.
    Choice(OptionOrder),
}

/// The order of the options of a choice. Those of several elements always descend.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::exact) enum OptionOrder {
    Ascending,
    Descending,
    /// The operand is a sequence, and not a pool.
    InSequence,
}

/// What a place on a stack holds.
#[derive(Clone, Copy)]
pub(in crate::exact) enum Role {
    /// The value of the expression at this instruction.
    Value(usize),
    /// The same, as a sequence.
    Sequence(usize),
    /// What a `repeat` or a `for` has gathered so far.
    Gathered,
    RoundsLeft,
    /// The sequence of the elements that a `for` has not come to.
    ElementsLeft,
}

/// A site before a choice.
#[derive(Clone)]
pub(in crate::exact) struct ChoiceSite {
    pub site: usize,
    pub at: usize,
    /// The places on the stacks, each with how many are above it. The operands are among them.
    pub stacks: Vec<(Register, usize, Role)>,
}

/// A place where a routine stops, and so has nodes.
#[derive(Clone)]
pub(super) struct Site {
    /// The random part that comes next. The first site is the end of the routine, and has none.
    pub part: Option<u32>,
    /// The step that follows.
    pub resume: Target,
    /// What a node holds.
    pub held: Vec<Register>,
}

#[derive(Clone)]
pub(super) struct JumpTable {
    /// The lowest value of each run of values, with where it leads.
    pub runs: Vec<(i64, Target)>,
}

/// Where each kind of register starts.
#[derive(Clone, Copy)]
pub(in crate::exact) struct RegisterLayout {
    pub pool_slots: Register,
    pub number_stack: Register,
    pub pool_stack: Register,
    pub constants: Register,
}

impl RegisterLayout {
    pub fn of(code: &Code) -> Self {
        let pool_slots = code.numbers.slots as Register;
        let number_stack = pool_slots + code.pools.slots as Register;
        let pool_stack = number_stack + code.numbers.stack as Register;
        Self {
            pool_slots,
            number_stack,
            pool_stack,
            constants: pool_stack + code.pools.stack as Register,
        }
    }

    pub fn slot(self, is_pool: bool, slot: u16) -> Register {
        Register::from(slot) + if is_pool { self.pool_slots } else { 0 }
    }

    /// Whether a register is a slot, and not on a stack or a constant.
    pub fn is_slot(self, register: Register) -> bool {
        register < self.number_stack
    }

    /// Whether a `register` is the slot of a pool, and which slot, if it is one.
    pub fn slot_of(self, register: Register) -> Option<(bool, u16)> {
        let is_pool = self.holds_pool(register);
        self.is_slot(register)
            .then(|| (is_pool, (register - self.slot(is_pool, 0)) as u16))
    }

    pub fn is_on_stack(self, register: Register) -> bool {
        (self.number_stack..self.constants).contains(&register)
    }

    /// Whether a slot, or a place on a stack, holds a pool.
    pub fn holds_pool(self, register: Register) -> bool {
        (self.pool_slots..self.number_stack).contains(&register) || register >= self.pool_stack
    }
}

#[derive(Clone)]
pub(in crate::exact) struct Routine {
    pub(super) steps: Vec<Step>,
    /// Indexed like the steps: the instruction that each comes from.
    pub(super) origins: Vec<u32>,
    pub(super) parts: Vec<Part>,
    /// In the order of their steps, but for the first.
    pub(super) sites: Vec<Site>,
    pub(super) lookups: Vec<JumpTable>,
    /// In the order of their instructions.
    pub choices: Vec<ChoiceSite>,
    pub layout: RegisterLayout,
    pub(super) constants: Vec<i64>,
    /// The registers that a run starts with. Those of a loop are its state.
    pub(super) inputs: Vec<Register>,
    /// The slots of the names that it reads and that are the same in every node.
    pub(super) outer_names: Vec<Register>,
}

impl Routine {
    /// The registers that the nodes of a `site` hold.
    pub fn held_at(&self, site: usize) -> &[Register] {
        &self.sites[site].held
    }

    /// The registers that a step reads.
    pub(super) fn reads(&self, step: Step) -> Registers {
        match step {
            Step::Copy { from, .. } | Step::Unary { from, .. } => smallvec![from],
            Step::Binary { left, right, .. } => smallvec![left, right],
            Step::Expect { subject, holds, .. } => smallvec![subject, holds],
            Step::Pool { operands, .. } | Step::Sequence { operands, .. } => operands[..].into(),
            Step::Count {
                counter: number, ..
            }
            | Step::CheckRounds { rounds: number } => smallvec![number],
            Step::Append { pool, value, .. } => smallvec![pool, value],
            Step::Plain { pool, .. } => smallvec![pool],
            Step::Jump { .. } => Registers::new(),
            Step::JumpIfZero { value, .. } | Step::LookUp { subject: value, .. } => {
                smallvec![value]
            }
            Step::Certain { .. } | Step::Stop { .. } => match self.part_of(step) {
                Some(part) => part.inputs.clone(),
                None => self.sites[0].held[..].into(),
            },
        }
    }

    /// The registers that a step writes.
    pub(super) fn writes(&self, step: Step) -> Registers {
        match step {
            Step::Copy { to, .. } | Step::Unary { to, .. } | Step::Binary { to, .. } => {
                smallvec![to]
            }
            Step::Pool { to, .. } | Step::Append { to, .. } | Step::Plain { to, .. } => {
                smallvec![to]
            }
            Step::Sequence { to, .. } | Step::Count { counter: to, .. } => smallvec![to],
            Step::CheckRounds { .. }
            | Step::Expect { .. }
            | Step::Jump { .. }
            | Step::JumpIfZero { .. }
            | Step::LookUp { .. } => Registers::new(),
            Step::Certain { .. } | Step::Stop { .. } => self
                .part_of(step)
                .map(|part| part.outputs.clone())
                .unwrap_or_default(),
        }
    }

    fn part_of(&self, step: Step) -> Option<&Part> {
        let part = if let Step::Stop { site } = step {
            self.sites[site as usize].part?
        } else if let Step::Certain { part } = step {
            part
        } else {
            return None;
        };
        Some(&self.parts[part as usize])
    }
}

impl Step {
    pub(super) fn target(&mut self) -> Option<&mut Target> {
        if let Self::Jump { target } | Self::JumpIfZero { target, .. } = self {
            Some(target)
        } else {
            None
        }
    }
}
