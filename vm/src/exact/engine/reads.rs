//! Which names a block reads. Its result is the same for every value of the others.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::bytecode::tree::FreeSlots;
use crate::exact::record::{Row, RowFields};
use crate::{BlockOp, Code, EndOp, Op, Slots};

/// Up to so many instructions of plain arithmetic are quicker to run again than to look up.
const LONGEST_QUICK_BLOCK: usize = 12;

/// How many names are bound.
#[derive(Clone, Copy)]
pub(super) struct SlotCounts {
    pub numbers: usize,
    pub pools: usize,
}

pub(super) struct Reads {
    /// The slots of numbers that the block reads and does not bind itself.
    pub numbers: BTreeSet<u16>,
    /// The same for pools.
    pub pools: BTreeSet<u16>,
    /// Whether its result is not worth keeping.
    pub is_quick: bool,
}

impl Reads {
    pub fn of(code: &Code, block: Range<usize>) -> Self {
        let is_quick =
            block.len() <= LONGEST_QUICK_BLOCK && code.ops[block.clone()].iter().all(is_arithmetic);
        let FreeSlots { numbers, pools } = code.free_slots(block);
        Self {
            numbers,
            pools,
            is_quick,
        }
    }

    /// Whether it reads any of these `slots`.
    pub fn any_of(&self, slots: &Slots) -> bool {
        self.numbers
            .range(slots.numbers.clone())
            .chain(self.pools.range(slots.pools.clone()))
            .next()
            .is_some()
    }

    /// The `row` for these `slots`, with the fields that are not read made blank.
    pub fn seen_of(&self, row: &[i64], slots: &Slots) -> Row {
        RowFields::of(row, slots.fields()).only(
            |place| self.numbers.contains(&(slots.numbers.start + place)),
            |place| self.pools.contains(&(slots.pools.start + place)),
        )
    }
}

fn is_arithmetic(op: &Op) -> bool {
    match *op {
        Op::Number(_) | Op::Block(BlockOp::If { .. }) | Op::End(EndOp::Else { .. }) => true,
        Op::Block(BlockOp::Let { pool, slot: _ }) | Op::Load { pool, slot: _ } => !pool,
        Op::Record(fields) => fields.pools == 0,
        Op::RollTotal(_) | Op::RollPool(_) | Op::Pool(_) | Op::Block(_) | Op::End(_) => false,
    }
}
