//! The instructions as a tree of expressions.
//!
//! An *expression* is an instruction together with its blocks and with the instructions that give its operands. It
//! is known by the index of that instruction. The builder records each one, so no engine has to work the tree out.

use std::collections::BTreeSet;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::blocks::Fields;
use super::{BlockOp, Code, NumberOp, Op};

/// What an expression leaves on the stacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueType {
    Number,
    Pool,
    Record(Fields),
}

impl ValueType {
    pub fn number_or_pool(is_pool: bool) -> Self {
        if is_pool { Self::Pool } else { Self::Number }
    }

    /// How many numbers and pools the value takes on the stacks.
    #[inline]
    pub fn fields(self) -> Fields {
        match self {
            Self::Number => Fields {
                numbers: 1,
                pools: 0,
            },
            Self::Pool => Fields {
                numbers: 0,
                pools: 1,
            },
            Self::Record(fields) => fields,
        }
    }
}

/// What the builder records of one instruction.
#[derive(Clone, Debug)]
pub(crate) struct Expression {
    /// The instructions of the whole expression.
    pub(super) ops: Range<u32>,
    /// Indexes `Code::operands`.
    pub(super) operands: Range<u32>,
    /// If a block starts right after the instruction, the expression that gives that block's value.
    pub(super) next_block: u32,
    /// How many slots of each kind are bound outside the instruction.
    pub(super) bound: Fields,
    pub(super) gives: ValueType,
}

/// The slots that an expression loads and does not bind itself. Its odds depend on no other name.
#[derive(Debug)]
pub(crate) struct FreeSlots {
    pub numbers: BTreeSet<u16>,
    pub pools: BTreeSet<u16>,
}

impl Code {
    /// The instructions of the expression at `at`.
    #[inline]
    pub(crate) fn extent(&self, at: usize) -> Range<usize> {
        let ops = &self.expressions[at].ops;
        ops.start as usize..ops.end as usize
    }

    /// The instruction that follows the one at `at` and any blocks of its own.
    #[inline]
    pub(crate) fn after(&self, at: usize) -> usize {
        self.expressions[at].ops.end as usize
    }

    /// The same as [`after`](Self::after), but it goes on into the body of a name, which every roll runs just once.
    #[inline]
    pub(crate) fn next_or_body(&self, at: usize) -> usize {
        let binds_names = matches!(
            self.ops[at],
            Op::Block(BlockOp::Let { .. } | BlockOp::Unpack(_))
        );
        if binds_names { at + 1 } else { self.after(at) }
    }

    /// The value of the expression at `at`, if it is a constant.
    pub(crate) fn constant_at(&self, at: usize) -> Option<i64> {
        if let Op::Number(NumberOp::Constant(value)) = self.ops[at] {
            Some(value)
        } else {
            None
        }
    }

    /// How many slots of each kind are bound outside the instruction at `at`.
    pub(crate) fn names_bound_at(&self, at: usize) -> Fields {
        self.expressions[at].bound
    }

    pub(crate) fn type_of(&self, at: usize) -> ValueType {
        self.expressions[at].gives
    }

    /// The expressions that give the operands of the one at `at`: numbers in order, and then pools or a record.
    pub(crate) fn operands(&self, at: usize) -> impl Iterator<Item = usize> + Clone {
        let range = &self.expressions[at].operands;
        let as_rolled = self.operands[range.start as usize..range.end as usize]
            .iter()
            .map(|&operand| operand as usize);
        let numbers = as_rolled
            .clone()
            .filter(|&operand| self.type_of(operand) == ValueType::Number);
        numbers.chain(as_rolled.filter(|&operand| self.type_of(operand) != ValueType::Number))
    }

    /// The operands of the expression at `at`, and then the expressions that give the values of its blocks.
    pub(crate) fn subexpressions(&self, at: usize) -> impl Iterator<Item = usize> {
        let results = self
            .blocks(at)
            .into_iter()
            .map(|block| self.result_of(&block));
        self.operands(at).chain(results)
    }

    /// The one operand of an instruction that has blocks.
    pub(crate) fn operand(&self, at: usize) -> usize {
        self.operands[self.expressions[at].operands.start as usize] as usize
    }

    /// The expression that gives the value of a `block`.
    pub(crate) fn result_of(&self, block: &Range<usize>) -> usize {
        self.expressions[block.start - 1].next_block as usize
    }

    /// The blocks of the instruction at `at`, without the instructions that end them.
    pub(crate) fn blocks(&self, at: usize) -> SmallVec<[Range<usize>; 3]> {
        let Op::Block(op) = self.ops[at] else {
            return SmallVec::new();
        };
        match op {
            BlockOp::If { .. } => self.branches(at).into_iter().collect(),
            BlockOp::Let { .. } | BlockOp::Repeat { .. } | BlockOp::Unpack(_) => {
                smallvec![self.body(at)]
            }
            BlockOp::For(index) => {
                let each = &self.fors[index as usize];
                each.test.iter().chain([&each.value]).cloned().collect()
            }
            BlockOp::Loop(index) => {
                let the_loop = &self.loops[index as usize];
                smallvec![
                    the_loop.test.clone(),
                    the_loop.next.clone(),
                    the_loop.result.clone()
                ]
            }
        }
    }

    /// The two branches of the `If` at `at`. The second ends where the whole `if` does.
    pub(crate) fn branches(&self, at: usize) -> [Range<usize>; 2] {
        let then = self.body(at);
        let otherwise = then.end + 1..self.after(at);
        [then, otherwise]
    }

    /// The first block of the instruction at `at`.
    #[inline]
    pub(crate) fn body(&self, at: usize) -> Range<usize> {
        at + 1..self.after(self.expressions[at].next_block as usize)
    }

    /// The free slots of the instructions in `ops`, which are one or more whole expressions, or one with its operands
    /// left out.
    pub(crate) fn free_slots(&self, ops: Range<usize>) -> FreeSlots {
        let bound = self.expressions[ops.start].bound;
        let mut free = FreeSlots {
            numbers: BTreeSet::new(),
            pools: BTreeSet::new(),
        };
        for &op in &self.ops[ops] {
            let Op::Load { pool, slot } = op else {
                continue;
            };
            if pool && slot < bound.pools {
                free.pools.insert(slot);
            } else if !pool && slot < bound.numbers {
                free.numbers.insert(slot);
            }
        }
        free
    }
}
