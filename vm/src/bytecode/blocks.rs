//! The operands of the instructions that work on records, elements and loops. They are too large
//! for an instruction, which indexes them in a table.
//!
//! A *record* is a value of several parts that depend on one another. A roll just holds them side by
//! side on its two stacks. The exact engine must hold them as one joint distribution, so `Record`
//! marks where such a value is made, and only `Unpack`, `Loop`, a `For` and the end of the program
//! take one apart. In between, it can only be the result of a block.

use std::ops::Range;

use super::tree::ValueType;

/// How many numbers and pools a record has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fields {
    /// They are on the stack of numbers, the first lowest.
    pub numbers: u16,
    /// The same for the stack of pools. Each is a plain list.
    pub pools: u16,
}

/// The slots that the fields of a record are bound to, in order.
#[derive(Clone, Debug)]
pub struct Slots {
    /// Among the slots of numbers.
    pub numbers: Range<u16>,
    /// Among the slots of pools.
    pub pools: Range<u16>,
}

impl Slots {
    /// How many there are.
    pub fn fields(&self) -> Fields {
        Fields {
            numbers: self.numbers.end - self.numbers.start,
            pools: self.pools.end - self.pools.start,
        }
    }
}

/// What a `For` makes of the values that its elements give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gather {
    /// Each is a number, and the result is the list of them, in order.
    List,
    /// Each is a number, and the result is their sum.
    Total,
    /// Each is a record of so many numbers, and the result is the record of their sums.
    Totals(u16),
}

impl Gather {
    /// What a `Repeat` makes of its rounds.
    pub(crate) fn of_repeat(gives_pool: bool) -> Self {
        if gives_pool { Self::List } else { Self::Total }
    }

    pub(crate) fn gives(self) -> ValueType {
        match self {
            Self::List => ValueType::Pool,
            Self::Total => ValueType::Number,
            Self::Totals(numbers) => ValueType::Record(Fields { numbers, pools: 0 }),
        }
    }

    /// How many running sums it keeps.
    pub(crate) fn sums(self) -> usize {
        match self {
            Self::List => 0,
            Self::Total => 1,
            Self::Totals(sums) => sums.into(),
        }
    }
}

/// What one round or element is charged.
#[derive(Clone, Copy, Debug)]
pub struct RoundCost {
    /// 1, or 0 where the elements were paid for as they were made.
    pub dice: u64,
    /// Steps.
    pub steps: u64,
}

/// `For [test Where] value NextElement`: pops a pool, and goes through its kept elements in order.
///
/// Each is bound to `slot`. If there is no `test`, or it gives anything but 0, `value` is gathered.
/// All the elements are charged before the first is looked at.
#[derive(Clone, Debug)]
pub(crate) struct ForEach {
    pub slot: u16,
    pub test: Option<Range<usize>>,
    pub value: Range<usize>,
    pub gather: Gather,
    pub cost: RoundCost,
}

impl ForEach {
    /// The first instruction that is run for each element.
    pub fn start(&self) -> usize {
        self.test.as_ref().unwrap_or(&self.value).start
    }
}

/// What a `Loop` is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    /// It takes rounds while its test holds.
    While,
    /// Its last state is drawn from the long run of its rounds. Its test is 0, so a roll takes none of them.
    Forever,
    /// It is the whole program, and each round is a try at the tests of `given`. The last number of its state says
    /// whether they held, and the other fields are the result. A round reads no state.
    Retry,
}

/// `Loop test While next NextRound result`: pops a record into the slots of its `state`.
///
/// While `test` gives anything but 0, a round is charged, the record that `next` gives replaces the
/// state, and the slot `rounds` goes up by one from 0. Then `result` gives the value of the whole.
#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub kind: LoopKind,
    pub state: Slots,
    /// The slot after those of the state.
    pub rounds: u16,
    pub test: Range<usize>,
    pub next: Range<usize>,
    pub result: Range<usize>,
    pub cost: RoundCost,
}
