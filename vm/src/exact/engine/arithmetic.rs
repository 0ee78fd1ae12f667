//! Short blocks of plain arithmetic. Once their names have values, they are worked out on numbers, which is far
//! quicker than on distributions.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{BlockOp, Code, EndOp, Fallible, NumberOp, Op, no_arm_holds};

/// A longer block may be a table, whose arms the rest of the engine searches and this would try in turn.
const LONGEST: usize = 96;

/// Whether a `block` is short, and only works out a number from names that are bound outside it.
pub(super) fn is_arithmetic(code: &Code, block: &Range<usize>) -> bool {
    let is_plain = |op: &Op| {
        matches!(
            op,
            Op::Number(_)
                | Op::Load { pool: false, .. }
                | Op::Block(BlockOp::If { .. })
                | Op::End(EndOp::Else { .. })
        )
    };
    block.len() <= LONGEST && code.ops[block.clone()].iter().all(is_plain)
}

/// The value of such a `block`, given the values of the `names` by slot.
pub(super) fn value_of(code: &Code, block: &Range<usize>, names: &[i64]) -> Fallible<i64> {
    let mut below: SmallVec<[i64; 8]> = SmallVec::new();
    let mut top = 0;
    let mut next = block.start;
    while next < block.end {
        let at = next;
        next += 1;
        let mut pop = || below.pop().expect("the builder checked the stacks");
        let result = match code.ops[at] {
            Op::Number(NumberOp::Constant(value)) => {
                below.push(top);
                Ok(value)
            }
            Op::Load { pool: _, slot } => {
                below.push(top);
                Ok(names[usize::from(slot)])
            }
            Op::Number(NumberOp::Unary(operator)) => operator.apply(top),
            Op::Number(NumberOp::BinaryWith(operator, right)) => operator.apply(top, right),
            Op::Number(NumberOp::Binary(operator)) => operator.apply(pop(), top),
            Op::Number(NumberOp::Expect { is_word }) => match pop() {
                subject if top == 0 => Err(no_arm_holds(subject, is_word)),
                _ => Ok(0),
            },
            Op::Block(BlockOp::If { len, has_lookup: _ }) => {
                next += if top == 0 { len as usize } else { 0 };
                Ok(pop())
            }
            Op::End(EndOp::Else { len }) => {
                next += len as usize;
                Ok(top)
            }
            Op::RollTotal(_)
            | Op::RollPool(_)
            | Op::Pool(_)
            | Op::Record(_)
            | Op::Block(_)
            | Op::End(_) => {
                unreachable!("the block is plain arithmetic")
            }
        };
        top = result.map_err(|problem| problem.at(code.sites[at].span))?;
    }
    Ok(top)
}
