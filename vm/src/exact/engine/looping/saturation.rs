//! Fields whose values stop mattering past some point, as hit points do once they are under 1.
//!
//! Suppose that a field only ever falls, and that the loop only compares it with numbers that have a lower bound.
//! Once it is under all of those, it stays there, and every comparison gives the same answer however far under it is.
//! So a round may raise it to that *limit*, and all the states below become one. The same goes for a field that rises.
//!
//! The search takes the field to be at or past the limit, and follows what is made from it. It moves the limit
//! as far as it must for each comparison to be decided, and gives up if the value itself goes anywhere else.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::analysis::{Interval, ProgramBounds};
use crate::bytecode::blocks::Loop;
use crate::exact::budget::{Budget, price};
use crate::{Binary, BlockOp, Code, Compare, Fallible, NumberOp, Op, with_stack};

/// Expressions are followed by recursion, and a browser's stack cannot grow.
const DEEPEST: usize = 36;

/// Each field takes two passes over the loop, so only the first so many are tried.
const MAX_FIELDS: usize = 16;

/// A round may apply the `operator` to this `field` and this `value`.
pub(super) struct FieldLimit {
    pub field: usize,
    pub operator: Binary,
    pub value: i64,
}

/// `None` for a number that is the same whatever the field is. Otherwise it may also be the field plus at most this.
type Offset = Option<i128>;

pub(super) fn limits_of_fields(
    code: &Code,
    the_loop: &Loop,
    bounds: &ProgramBounds,
    budget: &Budget,
) -> Fallible<Vec<FieldLimit>> {
    let mut limits = Vec::new();
    for (field, slot) in the_loop.state.numbers.clone().enumerate().take(MAX_FIELDS) {
        for (sign, operator) in [(1, Binary::Max), (-1, Binary::Min)] {
            budget.charge(the_loop.result.end - the_loop.test.start, price::ROW)?;
            let mut search = Search {
                code,
                bounds,
                sign,
                limit: None,
                names: BTreeMap::from([(slot, 0)]),
                depth: 0,
            };
            let value = search
                .limit_of(the_loop, field)
                .and_then(|limit| i64::try_from(sign * limit).ok());
            limits.extend(value.map(|value| FieldLimit {
                field,
                operator,
                value,
            }));
        }
    }
    Ok(limits)
}

/// Its methods give `None` where the field's value may matter.
struct Search<'a> {
    code: &'a Code,
    bounds: &'a ProgramBounds,
    /// Every number is multiplied by this, so that a field which rises is treated as one that falls.
    sign: i128,
    limit: Option<i128>,
    /// The offset of each name that has one, by its slot.
    names: BTreeMap<u16, i128>,
    depth: usize,
}

impl Search<'_> {
    fn limit_of(&mut self, the_loop: &Loop, field: usize) -> Option<i128> {
        self.condition(self.code.result_of(&the_loop.test))?;
        let mut next = self.block(&the_loop.next)?;
        let stays_past_limit = next[field].take().is_none_or(|offset| offset <= 0);
        let result = self.block(&the_loop.result)?;
        self.limit
            .filter(|_| stays_past_limit && next.iter().chain(&result).all(Option::is_none))
    }

    /// Moves the limit so that the field plus `offset` is at most `highest`.
    fn keep_under(&mut self, offset: i128, highest: i128) {
        let limit = highest - offset;
        self.limit = Some(self.limit.map_or(limit, |known| known.min(limit)));
    }

    fn block(&mut self, block: &Range<usize>) -> Option<Vec<Offset>> {
        self.offsets(self.code.result_of(block))
    }

    fn condition(&mut self, at: usize) -> Option<()> {
        if let Some(offset) = self.offsets(at)?[0] {
            self.keep_under(offset, -1);
        }
        Some(())
    }

    /// The offset of each number that the expression at `at` gives.
    fn offsets(&mut self, at: usize) -> Option<Vec<Offset>> {
        if self.depth == DEEPEST {
            return None;
        }
        self.depth += 1;
        let offsets = with_stack(|| self.offsets_here(at));
        self.depth -= 1;
        offsets
    }

    fn offsets_here(&mut self, at: usize) -> Option<Vec<Offset>> {
        let code = self.code;
        let op = code.ops[at];
        let operands: Vec<_> = code.operands(at).collect();
        if let Op::Block(BlockOp::If { .. }) = op {
            self.condition(operands[0])?;
            let [then, otherwise] = code.branches(at).map(|branch| self.block(&branch));
            return Some(
                then?
                    .into_iter()
                    .zip(otherwise?)
                    .map(|(then, otherwise)| then.max(otherwise))
                    .collect(),
            );
        }
        let mut taken = Vec::new();
        for &operand in &operands {
            taken.extend(self.offsets(operand)?);
        }
        match op {
            Op::Load { pool: false, slot } => Some(vec![self.names.get(&slot).copied()]),
            Op::Record(_) => Some(taken),
            Op::Block(BlockOp::Let { pool: false, slot }) => self.with_names(at, slot, &taken),
            Op::Block(BlockOp::Let {
                pool: true,
                slot: _,
            }) => self.block(&code.body(at)),
            Op::Block(BlockOp::Unpack(index)) => {
                self.with_names(at, code.unpackings[index as usize].numbers.start, &taken)
            }
            Op::Number(NumberOp::BinaryWith(operator, right)) if let [Some(offset)] = taken[..] => {
                self.binary(operator, offset, Interval::exactly(right))
            }
            Op::Number(NumberOp::Binary(operator)) if let [Some(offset), None] = taken[..] => {
                self.binary(operator, offset, self.range_of(operands[1], 0)?)
            }
            Op::Number(NumberOp::Binary(operator)) if let [None, Some(offset)] = taken[..] => self
                .binary(
                    with_sides_swapped(operator)?,
                    offset,
                    self.range_of(operands[0], 0)?,
                ),
            Op::Number(_)
            | Op::RollTotal(_)
            | Op::RollPool(_)
            | Op::Pool(_)
            | Op::Load { .. }
            | Op::Block(_)
            | Op::End(_) => {
                for block in code.blocks(at) {
                    taken.extend(self.block(&block)?);
                }
                let numbers = code.type_of(at).fields().numbers.into();
                taken
                    .iter()
                    .all(Option::is_none)
                    .then(|| vec![None; numbers])
            }
        }
    }

    /// The body of the instruction at `at`, which binds these `offsets` to the slots from the `first` on.
    fn with_names(&mut self, at: usize, first: u16, offsets: &[Offset]) -> Option<Vec<Offset>> {
        self.names.extend(
            (first..=u16::MAX)
                .zip(offsets)
                .filter_map(|(slot, &offset)| Some((slot, offset?))),
        );
        let body = self.block(&self.code.body(at));
        self.names.split_off(&first);
        body
    }

    /// An operator whose left operand has an `offset`, and whose right one is within `range`.
    fn binary(&mut self, operator: Binary, offset: i128, range: Interval) -> Option<Vec<Offset>> {
        let ends = [range.low.value * self.sign, range.high.value * self.sign];
        let low = ends[0].min(ends[1]);
        let high = ends[0].max(ends[1]);
        let falls = self.sign > 0;
        Some(vec![match operator {
            Binary::Add => Some(offset + high),
            Binary::Subtract => Some(offset - low),
            Binary::Compare(compare) => {
                let compare = if falls { compare } else { compare.mirrored() };
                let equal_is_as_under = matches!(compare, Compare::Greater | Compare::AtMost);
                self.keep_under(offset, if equal_is_as_under { low } else { low - 1 });
                None
            }
            Binary::Min | Binary::Max => {
                self.keep_under(offset, low);
                Some(offset).filter(|_| falls == (operator == Binary::Min))
            }
            Binary::Multiply | Binary::Divide(_) | Binary::Remainder | Binary::Power => {
                return None;
            }
        }])
    }

    /// What range analysis knows of the number at `at`. It notes nothing for those that only hand on a block's value.
    fn range_of(&self, at: usize, depth: usize) -> Option<Interval> {
        if let Some(known) = self.bounds.noted_number(at) {
            return Some(known);
        }
        let hands_on = matches!(
            self.code.ops[at],
            Op::Block(BlockOp::If { .. } | BlockOp::Let { .. } | BlockOp::Unpack(_))
        );
        if !hands_on || depth == DEEPEST {
            return None;
        }
        let blocks = self.code.blocks(at);
        let reached = blocks.iter().filter(|block| self.bounds.is_reached(block));
        let ranges: Option<Vec<_>> = reached
            .map(|block| self.range_of(self.code.result_of(block), depth + 1))
            .collect();
        ranges?.into_iter().reduce(Interval::union)
    }
}

/// The operator that gives the same with its operands the other way round, if there is one.
fn with_sides_swapped(operator: Binary) -> Option<Binary> {
    if let Binary::Compare(compare) = operator {
        return Some(Binary::Compare(compare.mirrored()));
    }
    matches!(operator, Binary::Add | Binary::Min | Binary::Max).then_some(operator)
}
