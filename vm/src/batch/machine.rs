//! Runs the instructions of a segment. Each is matched once, and then runs over all the lanes.

use super::block::BlockMachine;
use super::draw::uniform::Uniform;
use super::lanes::column::{Column, Lane};
use super::lanes::rows::Rows;
use super::modify::PoolDie;
use super::tape::{Instruction, LaneOp, Operation, Tape};
use crate::Fallible;
use crate::simd::vectorized;
use crate::stream::LANES;

/// A pool in every lane. Its die is kept up only if the plan tracks dice.
#[derive(Debug)]
pub(super) struct HeldPool<L> {
    pub rows: Rows<L>,
    pub die: PoolDie<L>,
}

impl<L: Lane> Default for HeldPool<L> {
    fn default() -> Self {
        Self {
            rows: Rows::default(),
            die: PoolDie::none(),
        }
    }
}

/// The values of one block of rolls.
#[derive(Debug, Default)]
pub(super) struct Registers<L> {
    pub numbers: Vec<Column<L>>,
    pub pools: Vec<HeldPool<L>>,
}

impl<L: Lane> Registers<L> {
    pub fn make_room(&mut self, tape: &Tape) {
        self.numbers.resize(
            self.numbers.len().max(tape.number_registers),
            Column::zero(),
        );
        self.pools
            .resize_with(self.pools.len().max(tape.pool_registers), HeldPool::default);
    }
}

pub(super) struct TapeMachine<'a, 'sampler, L> {
    pub registers: &'a mut Registers<L>,
    /// Runs the calls.
    pub block: BlockMachine<'a, 'sampler, L>,
    /// How far from 0 a guarded number may be.
    pub cap: L,
    /// Whether a guard has found a number past the cap.
    pub needs_wider_lanes: bool,
}

impl LaneOp {
    /// The one definition of each operation, for lanes and for constants alike.
    #[inline(always)]
    pub(super) fn apply<L: Lane>(self, a: L, b: L) -> L {
        match self {
            Self::Add => a.plus(b),
            Self::Subtract => a.minus(b),
            Self::SubtractFrom => b.minus(a),
            Self::Multiply => a.times(b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Greater => L::mask(a > b),
            Self::Less => L::mask(a < b),
            Self::Equal => L::mask(a == b),
            Self::And => a & b,
            Self::AndNot => a & !b,
            Self::NotAnd => !a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftRight => a.shifted_right(b),
        }
    }

    /// A constant need not fit a lane. A sum still comes out right if it wraps, and a comparison if it saturates.
    #[inline(always)]
    fn constant<L: Lane>(self, constant: i64) -> L {
        let compares = matches!(
            self,
            Self::Min | Self::Max | Self::Greater | Self::Less | Self::Equal
        );
        if compares {
            L::saturate(constant)
        } else {
            L::wrap(constant)
        }
    }
}

/// Repeats an expression for each operation, so that each gets a loop of its own with no match in it.
macro_rules! for_each_op {
    ($found:expr, $op:ident => $run:expr) => {
        for_each_op!($found, $op => $run; Add Subtract SubtractFrom Multiply Min Max Greater Less Equal And AndNot NotAnd Or Xor ShiftRight)
    };
    ($found:expr, $op:ident => $run:expr; $($variant:ident)*) => {
        match $found {
            $(LaneOp::$variant => {
                const $op: LaneOp = LaneOp::$variant;
                $run
            })*
        }
    };
}

/// Sets the column `output` from three `inputs`, of which it may be one.
#[inline(always)]
fn combine<L: Lane>(
    columns: &mut [Column<L>],
    output: usize,
    [a, b, c]: [usize; 3],
    result_of: impl Fn(L, L, L) -> L,
) {
    // Reading a whole piece before writing any of it lets the compiler use vectors, whichever columns overlap.
    const PIECE: usize = 32;
    assert!(output < columns.len() && a < columns.len() && b < columns.len() && c < columns.len());
    for start in (0..LANES).step_by(PIECE) {
        let mut piece = [L::ZERO; PIECE];
        for (offset, result) in piece.iter_mut().enumerate() {
            let lane = start + offset;
            *result = result_of(columns[a].0[lane], columns[b].0[lane], columns[c].0[lane]);
        }
        columns[output].0[start..start + PIECE].copy_from_slice(&piece);
    }
}

impl<L: Lane> TapeMachine<'_, '_, L> {
    #[inline(never)]
    pub fn run(&mut self, instructions: &[Instruction]) -> Fallible<()> {
        vectorized!(self.block.sampler.simd, {
            for instruction in instructions {
                self.execute(instruction)?;
            }
            Ok(())
        })
    }

    #[inline(always)]
    fn execute(&mut self, instruction: &Instruction) -> Fallible<()> {
        let columns = &mut self.registers.numbers[..];
        let output = instruction.output as usize;
        let [a, b, c] = instruction.inputs;
        let [a, b, c] = [a as usize, b as usize, c as usize];
        match instruction.operation {
            Operation::Pair(op) => {
                for_each_op!(op, OP => combine(columns, output, [a, b, b], |a, b, _| OP.apply(a, b)))
            }
            Operation::WithConstant(op, constant) => for_each_op!(op, OP => {
                let constant = OP.constant(constant);
                combine(columns, output, [a, a, a], |a, _, _| OP.apply(a, constant))
            }),
            Operation::Select => combine(columns, output, [a, b, c], |mask, then, otherwise| {
                mask.choose(then, otherwise)
            }),
            Operation::ConstantIfSet(then) => {
                let then = L::wrap(then);
                combine(columns, output, [a, b, b], |mask, otherwise, _| {
                    mask.choose(then, otherwise)
                });
            }
            Operation::ConstantIfClear(otherwise) => {
                let otherwise = L::wrap(otherwise);
                combine(columns, output, [a, b, b], |mask, then, _| {
                    mask.choose(then, otherwise)
                });
            }
            Operation::Splat(constant) => columns[output].0.fill(L::wrap(constant)),
            Operation::Copy => combine(columns, output, [a, a, a], |a, _, _| a),
            Operation::Die { die, serial: _ } => {
                let die = &self.block.plan.tape.dice[die as usize];
                self.block
                    .sampler
                    .draw(die, &mut columns[output], |_, face| face);
            }
            Operation::Index {
                max_size,
                serial: _,
            } => {
                // A lane that is not active may hold any size.
                let max_size = L::saturate(max_size);
                let mut sizes = columns[a];
                sizes.update(|size| size.max(L::ONE).min(max_size));
                Uniform::new(sizes).draw(self.block.sampler.generator, &mut columns[output]);
            }
            Operation::Table(table) => {
                combine(columns, output, [a, a, a], |a, _, _| a);
                self.block.plan.tape.tables[table as usize].apply(&mut columns[output]);
            }
            Operation::Guard => {
                let cap = self.cap;
                self.needs_wider_lanes |= columns[a]
                    .any_active(&columns[b], |value| (value > cap) | (value < cap.negated()));
            }
            Operation::Check { fault, at } => {
                if columns[a].meets(&columns[b]) {
                    return Err(self.problem(instruction, fault, at as usize));
                }
            }
            Operation::Call { call, at } => self.call(instruction, call, at as usize)?,
            Operation::Given => unreachable!("it is in its register already"),
        }
        Ok(())
    }
}
