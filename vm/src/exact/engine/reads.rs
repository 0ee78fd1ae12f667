//! Which names a block reads. Its result is the same for every value of the others.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::exact::record::{Row, RowFields};
use crate::{Code, Op, Slots};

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
    /// `bound` is what is bound at the start of the `block`.
    pub fn of(code: &Code, block: Range<usize>, bound: SlotCounts) -> Self {
        let is_quick = block.len() <= LONGEST_QUICK_BLOCK && code.ops[block.clone()].iter().all(is_arithmetic);
        let (mut numbers, mut pools) = (BTreeSet::new(), BTreeSet::new());
        for &op in &code.ops[block] {
            if let Op::Load { pool, slot } = op {
                let (read, bound) = if pool { (&mut pools, bound.pools) } else { (&mut numbers, bound.numbers) };
                read.extend(Some(slot).filter(|&slot| usize::from(slot) < bound));
            }
        }
        Self { numbers, pools, is_quick }
    }

    /// Whether it reads any of these `slots`.
    pub fn any_of(&self, slots: &Slots) -> bool {
        self.numbers.range(slots.numbers.clone()).chain(self.pools.range(slots.pools.clone())).next().is_some()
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
        Op::Constant(_) | Op::Large(_) | Op::Unary(_) | Op::Binary(_) | Op::BinaryWith(_, _) | Op::Lift(_) => true,
        Op::If { .. } | Op::Else { len: _ } | Op::Expect { is_word: _ } => true,
        Op::Let { pool, slot: _, len: _ } | Op::Load { pool, slot: _ } => !pool,
        Op::Record(fields) => fields.pools == 0,
        Op::RollTotal(_) | Op::RollPool(_) | Op::Modify(_) | Op::List(_) | Op::Join => false,
        Op::Total | Op::Length | Op::Count(_) | Op::Nth | Op::Commonest => false,
        Op::Range | Op::Regroup(_) | Op::Without | Op::Deal | Op::Unpack(_) => false,
        Op::Repeat { pool: _, len: _ } | Op::Next { pool: _, len: _ } => false,
        Op::For(_) | Op::Where(_) | Op::NextElement(_) | Op::Loop(_) | Op::While(_) | Op::NextRound(_) => false,
    }
}
