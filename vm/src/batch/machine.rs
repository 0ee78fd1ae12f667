//! Runs the instructions of a segment. Each is matched once, and then runs over all the lanes.

use super::block::BlockMachine;
use super::draw::uniform::Uniform;
use super::lanes::column::{Column, Lane};
use super::lanes::rows::Rows;
use super::modify::PoolDie;
use super::queue::LaneSet;
use super::tape::{Call, Instruction, LaneOp, Operation, SlowInstruction, SlowOperation, Tape};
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
    /// The lanes that have a roll in them.
    pub live: LaneSet,
    /// No roll has had more rounds of any loop than this.
    pub most_rounds: i64,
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
    const PIECE: usize = 64;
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

/// Runs an instruction that only combines registers, or else says that it is not one.
#[inline(always)]
fn run_arithmetic<L: Lane>(instruction: &Instruction, columns: &mut [Column<L>]) -> bool {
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

        Operation::Given
        | Operation::Die { .. }
        | Operation::Index { .. }
        | Operation::Table(_) => return false,
        Operation::Guard | Operation::GuardRounds(_) | Operation::Slow(_) => return false,
    }
    true
}

impl<L: Lane> TapeMachine<'_, '_, L> {
    #[inline(never)]
    pub fn run(&mut self, instructions: &[Instruction]) -> Fallible<()> {
        vectorized!(self.block.sampler.simd, {
            let mut instructions = instructions.iter();
            loop {
                let columns = &mut self.registers.numbers[..];
                let other = loop {
                    let Some(instruction) = instructions.next() else {
                        return Ok(());
                    };
                    if !run_arithmetic(instruction, columns) {
                        break instruction;
                    }
                };
                self.run_other(other)?;
            }
        })
    }

    #[inline(always)]
    fn run_other(&mut self, instruction: &Instruction) -> Fallible<()> {
        let tape = &self.block.plan.tape;
        let simd = self.block.sampler.simd;
        let columns = &mut self.registers.numbers[..];
        let output = instruction.output as usize;
        let input = instruction.inputs[0] as usize;
        match instruction.operation {
            Operation::Die { die, serial: _ } => {
                self.block.sampler.draw(
                    &tape.dice[die as usize],
                    &mut columns[output],
                    |_, face| face,
                );
            }
            Operation::Index {
                max_size,
                serial: _,
            } => {
                // A lane that is not active may hold any size.
                let max_size = L::saturate(max_size);
                let sizes = Uniform::new(&columns[input], |size| size.max(L::ONE).min(max_size));
                sizes.draw(self.block.sampler.generator, &mut columns[output]);
            }
            Operation::Table(table) => {
                tape.tables[table as usize].apply(columns, input, output, simd)
            }
            Operation::Guard => {
                let cap = self.cap;
                let is_large = |value: L| (value > cap) | (value < cap.negated());
                self.needs_wider_lanes |= self.any_live(instruction, 1, is_large);
            }
            Operation::GuardRounds(check) => {
                let check = &tape.slow_instructions[check as usize];
                let allowed = self.in_lane(check.operands[0], 0);
                if self.most_rounds >= allowed.min(self.cap.into()) {
                    self.guard_rounds(instruction, check, allowed)?;
                }
            }
            Operation::Slow(index) => {
                let slow = &tape.slow_instructions[index as usize];
                match slow.operation {
                    SlowOperation::Check(_) => {
                        if let Some(lane) = LaneSet::of(&columns[input], simd)
                            .among(self.live)
                            .first_lane()
                        {
                            return Err(self.problem(slow, lane));
                        }
                    }
                    // Narrower lanes are used only while range analysis shows that nothing overflows them.
                    SlowOperation::Call(Call::CheckOverflow(_))
                        if size_of::<L>() < size_of::<i64>() => {}
                    SlowOperation::Call(call) => self.call(instruction, slow, call)?,
                }
            }
            Operation::Given
            | Operation::Splat(_)
            | Operation::Copy
            | Operation::Pair(_)
            | Operation::WithConstant(..)
            | Operation::Select
            | Operation::ConstantIfSet(_)
            | Operation::ConstantIfClear(_) => unreachable!("it has been run"),
        }
        Ok(())
    }

    /// Whether some live lane of a guard's mask has a value in this `input` that passes a `test`.
    #[inline(always)]
    fn any_live(&self, guard: &Instruction, input: usize, test: impl Fn(L) -> bool) -> bool {
        let mask = &self.registers.numbers[guard.inputs[0] as usize];
        let values = &self.registers.numbers[guard.inputs[input] as usize];
        // Lanes that are not live seldom pass, so they need not be left out at first.
        if !values.any_active(mask, &test) {
            return false;
        }
        let mut passing = *values;
        passing.merge(mask, |value, mask| L::mask(test(value)) & mask);
        LaneSet::of(&passing, self.block.sampler.simd)
            .among(self.live)
            .len()
            > 0
    }

    #[inline(always)]
    fn guard_rounds(
        &mut self,
        guard: &Instruction,
        check: &SlowInstruction,
        allowed: i64,
    ) -> Fallible<()> {
        let cap = self.cap;
        let allowed = L::saturate(allowed);
        if !self.any_live(guard, 2, |rounds| rounds >= allowed.min(cap)) {
            return Ok(());
        }
        if allowed <= cap {
            return Err(self.problem(check, 0));
        }
        self.needs_wider_lanes = true;
        Ok(())
    }
}
