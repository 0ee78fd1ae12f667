//! The bytecode as *register code*, which `roll` runs when it wants only the result.
//!
//! A trace needs every instruction of the bytecode, since each has its place in the text. A plain roll does not.
//! The depth of the stack is known at each instruction, so each place on it is a register, as each name is. A step
//! then reads its operands where they lie, and a comparison jumps without making a 1 or a 0. Steps draw the same
//! words as the bytecode and spend the same allowance, so they give the same result or the same error.

mod constants;
mod jumps;
mod lower;
mod run;

use self::constants::ConstantPool;
pub(crate) use self::constants::constant_elements;
use crate::random::Packing;
use crate::{Binary, Compare, PoolOp, RoundCost, Unary};

/// Indexes `Machine::numbers`: the slots of the names, and then the stack.
type Register = u32;

/// An instruction of the bytecode while the code is being made, and then the step that it starts at.
type Target = u32;

#[derive(Debug, Default)]
pub(crate) struct RegisterCode {
    steps: Vec<Step>,
    /// For each step, the instruction that it comes from.
    origins: Vec<u32>,
    /// For each instruction that can be jumped to, its first step. Then, for each `for`, its `NextElement`.
    starts: Vec<Target>,
    constant_pools: Vec<ConstantPool>,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
enum Step {
    Constant {
        to: Register,
        value: i64,
    },
    Copy {
        to: Register,
        from: Register,
    },
    Add {
        to: Register,
        left: Register,
        right: Register,
    },
    Subtract {
        to: Register,
        left: Register,
        right: Register,
    },
    Min {
        to: Register,
        left: Register,
        right: Register,
    },
    Max {
        to: Register,
        left: Register,
        right: Register,
    },
    AddConstant {
        to: Register,
        left: Register,
        right: i64,
    },
    /// The operators that are too rare to have a step of their own.
    Binary {
        to: Register,
        left: Register,
        right: Register,
        operator: Binary,
    },
    BinaryWith {
        to: Register,
        left: Register,
        right: i64,
        operator: Binary,
    },
    Unary {
        to: Register,
        from: Register,
        operator: Unary,
    },
    Compare {
        to: Register,
        left: Register,
        right: Register,
        passing: Orderings,
    },
    IsWithin {
        to: Register,
        value: Register,
        run: WrappingRun,
    },
    Jump {
        target: Target,
    },
    JumpUnless {
        left: Register,
        right: Register,
        passing: Orderings,
        target: Target,
    },
    JumpUnlessWithin {
        value: Register,
        run: WrappingRun,
        target: Target,
    },
    /// Jumps to the arm that the lookup of this instruction finds.
    LookUp {
        the_if: u32,
    },
    /// Gives 0 if the last arm of a `match` holds its subject, and otherwise fails.
    Expect {
        to: Register,
        holds: Register,
        subject: Register,
        is_word: bool,
    },
    Die {
        to: Register,
        packing: Packing,
        low: i64,
    },
    /// Totals a term by its kernel. A count that is rolled is in `to`.
    Kernel {
        to: Register,
        term: u32,
    },
    /// Totals plain dice whose number of sides is in `to`. If that or the count is unusual, it runs the next
    /// step instead of skipping it.
    RolledSides {
        to: Register,
        count: u64,
    },
    /// Pays for the rounds of a `repeat` that is totalled, and jumps if there are none. They move from `sum` to the
    /// register after it.
    StartRepeat {
        sum: Register,
        steps: u64,
        target: Target,
    },
    /// Adds a round's `value`, and jumps if rounds are left.
    NextRepeat {
        sum: Register,
        value: Register,
        target: Target,
    },
    PayForRound {
        cost: RoundCost,
    },
    /// Counts a round, and jumps back to the test.
    NextRound {
        rounds: Register,
        target: Target,
    },
    /// Adds a value to the list on top, which a `for` or a `repeat` is making.
    Gather {
        value: Register,
    },
    /// Puts the next element of a `for` in its `slot` and jumps, or else ends the `for`.
    NextElement {
        slot: Register,
        gathers_list: bool,
        target: Target,
    },
    /// Pays for a copy of a named pool, which need not be made.
    PayToLoad {
        slot: u16,
    },
    /// Reads a named pool where it lies, with any `number` that the instruction takes. If it has the instruction
    /// of a `load`, it first does the work of that one's `PayToLoad`.
    ReadPool {
        to: Register,
        slot: u16,
        op: PoolOp,
        number: Register,
        load: Option<u32>,
    },
    /// Pays for a copy of a named pool, and pushes it.
    LoadPool {
        slot: u16,
    },
    /// Pushes the dice of a term that has fixed sides and no modifiers.
    RollPlainPool {
        term: u32,
        count: Register,
    },
    /// Pushes so many `cards` of a named pool, which is left where it lies.
    DealNamed {
        slot: u16,
        cards: Register,
    },
    /// The same for one of `RegisterCode::constant_pools`. It jumps past the steps that would make that and deal
    /// from it, if the allowance covers the making.
    DealConstant {
        index: u32,
        cards: Register,
        target: Target,
    },
    /// Pops a pool into a slot.
    BindPool {
        slot: u16,
    },
    /// Pushes one of `RegisterCode::constant_pools` and jumps past the steps that would make it, if the allowance
    /// covers those.
    ConstantPool {
        index: u32,
        target: Target,
    },
    /// Makes the choice that follows one of `RegisterCode::constant_pools`, and jumps past both, if the pick depends
    /// only on numbers. `to` is the register after the top of the stack.
    PickConstant {
        to: Register,
        index: u32,
        target: Target,
    },
    /// Runs an instruction of the bytecode, on the stack that ends at `top`.
    Bytecode {
        at: u32,
        top: Register,
    },
    Finish,
}

/// Which of less, equal and greater pass a comparison, as a bit for each. Testing that takes no branch.
#[derive(Clone, Copy, Debug)]
struct Orderings(u8);

impl Orderings {
    fn of(compare: Compare) -> Self {
        let bit = |left: u8| u8::from(compare.holds(left, 1)) << left;
        Self(bit(0) | bit(1) | bit(2))
    }

    #[inline(always)]
    fn pass(self, left: i64, right: i64) -> bool {
        self.0 >> (left.cmp(&right) as i8 + 1) & 1 == 1
    }
}

/// The numbers from `first` up, which may wrap round from the highest to the lowest.
#[derive(Clone, Copy, Debug)]
struct WrappingRun {
    first: i64,
    /// How far the last is from the first.
    reach: u64,
}

impl WrappingRun {
    /// The numbers that compare so with a `constant`, unless there are none.
    fn of(compare: Compare, constant: i64) -> Option<Self> {
        let (first, last) = match compare {
            Compare::Equal => (constant, constant),
            Compare::NotEqual => (constant.wrapping_add(1), constant.wrapping_sub(1)),
            Compare::Less => (i64::MIN, constant.checked_sub(1)?),
            Compare::AtMost => (i64::MIN, constant),
            Compare::Greater => (constant.checked_add(1)?, i64::MAX),
            Compare::AtLeast => (constant, i64::MAX),
        };
        let reach = last.wrapping_sub(first) as u64;
        Some(Self { first, reach })
    }

    /// The numbers that are in both runs, if there are any and neither run wraps.
    fn overlap(self, other: Self) -> Option<Self> {
        let last_of = |run: Self| run.first.checked_add_unsigned(run.reach);
        let first = self.first.max(other.first);
        let last = last_of(self)?.min(last_of(other)?);
        let reach = last.abs_diff(first);
        (first <= last).then_some(Self { first, reach })
    }

    #[inline(always)]
    fn contains(self, value: i64) -> bool {
        value.wrapping_sub(self.first) as u64 <= self.reach
    }
}

impl Step {
    /// The register that it writes, if it does nothing else with that one and never jumps.
    fn result(&mut self) -> Option<&mut Register> {
        let (Self::Constant { to, .. }
        | Self::Copy { to, .. }
        | Self::Add { to, .. }
        | Self::Subtract { to, .. }
        | Self::Min { to, .. }
        | Self::Max { to, .. }
        | Self::AddConstant { to, .. }
        | Self::Binary { to, .. }
        | Self::BinaryWith { to, .. }
        | Self::Unary { to, .. }
        | Self::Compare { to, .. }
        | Self::IsWithin { to, .. }
        | Self::Die { to, .. }
        | Self::ReadPool { to, .. }) = self
        else {
            return None;
        };
        Some(to)
    }

    fn target(&mut self) -> Option<&mut Target> {
        let (Self::Jump { target }
        | Self::JumpUnless { target, .. }
        | Self::JumpUnlessWithin { target, .. }
        | Self::StartRepeat { target, .. }
        | Self::NextRepeat { target, .. }
        | Self::NextRound { target, .. }
        | Self::NextElement { target, .. }
        | Self::PickConstant { target, .. }
        | Self::DealConstant { target, .. }
        | Self::ConstantPool { target, .. }) = self
        else {
            return None;
        };
        Some(target)
    }
}
