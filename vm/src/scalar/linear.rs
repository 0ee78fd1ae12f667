//! Programs that are a constant plus multiples of terms, as most are, need no interpreter.

use smallvec::{SmallVec, smallvec};

use crate::{Binary, Code, Op, Unary};

/// The total is `offset` plus each term's total times that term's `scale`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Linear {
    pub offset: i64,
    /// What the dice limit leaves for extra dice.
    pub dice_left: u64,
}

impl Linear {
    /// Sets the scales of the terms, if the program has this form and cannot overflow.
    pub fn find(code: &mut Code) -> Option<Self> {
        let mut linear = Linear { offset: 0, dice_left: code.limits.dice };
        // No scale is 0, so this bounds every value that the bytecode would pass through.
        let mut largest: u64 = 0;
        // Backward, an instruction's scale is known before those of its operands.
        let mut scales: SmallVec<[i64; 8]> = smallvec![1];
        for &op in code.ops.iter().rev() {
            let scale = scales.pop()?;
            let mut add = |size: u64| largest = largest.saturating_add(size.saturating_mul(scale.unsigned_abs()));
            let constant = match op {
                Op::Constant(constant) => constant.into(),
                Op::BinaryWith(operator @ (Binary::Add | Binary::Subtract), constant) => {
                    scales.push(scale);
                    i64::from(constant) * if operator == Binary::Add { 1 } else { -1 }
                }
                Op::RollTotal(term) => {
                    let term = &mut code.terms[term as usize];
                    add(term.kernel.as_ref()?.largest.max(1));
                    linear.dice_left = linear.dice_left.checked_sub(term.count?.try_into().ok()?)?;
                    term.scale = scale;
                    0
                }
                _ => {
                    match op {
                        Op::BinaryWith(Binary::Multiply, factor) if factor != 0 => {
                            scales.push(scale.checked_mul(factor.into())?)
                        }
                        Op::Unary(Unary::Negate) => scales.push(scale.checked_neg()?),
                        Op::Binary(Binary::Add) => scales.extend([scale, scale]),
                        Op::Binary(Binary::Subtract) => scales.extend([scale, scale.checked_neg()?]),
                        _ => return None,
                    }
                    0
                }
            };
            add(constant.unsigned_abs());
            linear.offset = linear.offset.checked_add(constant.checked_mul(scale)?)?;
        }
        (largest < 1 << 62).then_some(linear)
    }
}
