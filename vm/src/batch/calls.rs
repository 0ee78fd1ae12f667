//! The slower instructions of a tape: those that fail, and those that work on pools in rows.

use super::kernels::{DiceCounts, ScratchRows};
use super::lanes::column::{Column, Lane};
use super::machine::{HeldPool, TapeMachine};
use super::plan::TermPlan;
use super::tape::{Call, Fault, Instruction, LIVE, Operand, SlowInstruction, SlowOperation};
use crate::limits::too_many_steps;
use crate::picks::PickIndex;
use crate::simd::vectorized;
use crate::stream::LANES;
use crate::{Fallible, NumberOp, Numbering, Op, Problem, check_deal, count_of, no_arm_holds};

impl<L: Lane> TapeMachine<'_, '_, L> {
    fn column(&self, operand: Operand) -> Column<L> {
        match operand {
            Operand::Constant(constant) => Column::splat(L::wrap(constant)),
            Operand::Number(register) => self.registers.numbers[register as usize],
            Operand::Pool { .. } => unreachable!("the operand is a number"),
        }
    }

    #[inline(always)]
    pub(super) fn in_lane(&self, operand: Operand, lane: usize) -> i64 {
        match operand {
            Operand::Constant(constant) => constant,
            Operand::Number(register) => self.registers.numbers[register as usize].0[lane].into(),
            Operand::Pool { .. } => unreachable!("the operand is a number"),
        }
    }

    /// The error of a `lane` that has failed a check, in the words of the plain rule.
    #[cold]
    pub(super) fn problem(&self, check: &SlowInstruction, lane: usize) -> Problem {
        let code = self.block.code;
        let at = check.at;
        let SlowOperation::Check(fault) = check.operation else {
            unreachable!("it is a check")
        };
        let detail = |index: usize| self.in_lane(check.operands[index], lane);
        let refusal = match fault {
            Fault::NoArm { is_word } => Err(no_arm_holds(detail(0), is_word)),
            Fault::NegativeCount(what) => count_of(what, detail(0)).map(drop),
            Fault::NoSides => Numbering::FromOne.faces(detail(0)).map(drop),
            Fault::ShortDeck => check_deal(detail(0), detail(1) as u64),
            Fault::TooManyDice => Err(code.limits.too_many_dice()),
            Fault::TooManySteps => Err(too_many_steps(&code.limits)),
        };
        let site = if let Op::RollTotal(term) | Op::RollPool(term) = code.ops[at] {
            code.terms[term as usize].site
        } else {
            code.sites[at]
        };
        refusal
            .expect_err("the plain rule refuses it too")
            .at(site.span)
    }

    #[inline(never)]
    pub(super) fn call(
        &mut self,
        instruction: &Instruction,
        slow: &SlowInstruction,
        call: Call,
    ) -> Fallible<()> {
        let done = if let Call::Bytecode(Op::RollTotal(term)) = call
            && let TermPlan::Kernel(_) = self.block.plan.terms[term as usize]
        {
            self.roll_in_place(instruction, &slow.operands, term as usize)
        } else {
            vectorized!(
                self.block.sampler.simd,
                self.call_on_stacks(instruction, &slow.operands, call)
            )
        };
        done.map_err(|problem| problem.at(self.block.code.sites[slow.at].span))
    }

    /// The commonest call, whose kernel writes straight to its register.
    #[inline(always)]
    fn roll_in_place(
        &mut self,
        instruction: &Instruction,
        operands: &[Operand],
        term: usize,
    ) -> Fallible<()> {
        let TermPlan::Kernel(kernel) = &self.block.plan.terms[term] else {
            unreachable!("the term has a kernel")
        };
        let term = &self.block.code.terms[term];
        let mut rolled = None;
        if let Some(&count) = operands.first() {
            rolled = Some(self.column(count));
        }
        let registers = [instruction.output as usize, instruction.inputs[0] as usize];
        let [total, active] = self
            .registers
            .numbers
            .get_disjoint_mut(registers)
            .expect("a call has an output of its own");
        let simd = self.block.sampler.simd;
        // Some lane is always live, so only a branch can leave none active.
        if instruction.inputs[0] != LIVE && !vectorized!(simd, active.any()) {
            return Ok(());
        }
        let (least, most) = match &mut rolled {
            None => (term.count.unwrap_or(0), term.count.unwrap_or(0)),
            Some(counts) => vectorized!(simd, {
                counts.merge(active, |count, active| count & active);
                (
                    counts.fold(L::ZERO, L::min).into(),
                    counts.fold(L::ZERO, L::max).into(),
                )
            }),
        };
        count_of("dice", least).map_err(|problem| problem.at(term.site.span))?;
        let counts = DiceCounts {
            most,
            each: rolled.as_ref(),
        };
        let scratch = ScratchRows {
            rows: &mut self.block.pools[0],
            narrow_rows: self.block.narrow,
        };
        *self.block.kernels_run |=
            kernel.total(counts, active, &mut self.block.sampler, scratch, total)?;
        Ok(())
    }

    /// Puts the operands on the stacks, where the call leaves its result.
    #[inline(always)]
    fn call_on_stacks(
        &mut self,
        instruction: &Instruction,
        operands: &[Operand],
        call: Call,
    ) -> Fallible<()> {
        let active = self.registers.numbers[instruction.inputs[0] as usize];

        let output = instruction.output as usize;
        self.block.clear(operands.len());
        match call {
            Call::CheckOverflow(op) => return self.check_overflow(op, operands, &active),
            Call::GetRow => self.get_row(operands, output),
            Call::Pick(at) => self.pick(at, operands, &active, output)?,
            Call::MakeRows => self.make_rows(operands, &active),
            Call::Bytecode(op) => {
                self.push_operands(operands);
                self.block.execute(op, &active)?;
            }
            Call::CloseGaps => {
                self.push_operands(operands);
                self.block.forget_die(0);
                self.block.pools[0].close_gaps(&active, self.block.sampler.simd);
            }
            Call::SetRow => {
                self.push_operands(operands);
                self.block.number_top = 0;
                self.block.pools[0].set_in_lanes(
                    &active,
                    &self.block.numbers[0],
                    &self.block.numbers[1],
                );
            }
            Call::SelectPool => {
                self.push_operands(operands);
                self.block.select_pool();
            }
            Call::CopyPool => self.push_operands(operands),
        }
        if self.block.pool_top > 0 {
            let HeldPool { rows, die } = &mut self.registers.pools[output];
            std::mem::swap(rows, &mut self.block.pools[0]);
            if self.block.plan.tracks_dice {
                std::mem::swap(die, &mut self.block.dice[0]);
            }
        } else if self.block.number_top > 0 {
            self.registers.numbers[output] = self.block.numbers[0];
        }
        Ok(())
    }

    #[inline(always)]
    fn push_operands(&mut self, operands: &[Operand]) {
        for &operand in operands {
            let Operand::Pool {
                register,
                is_last_use,
            } = operand
            else {
                *self.block.push_number() = self.column(operand);
                continue;
            };
            let held = &mut self.registers.pools[register as usize];
            let rows = self.block.push_pool();
            if is_last_use {
                std::mem::swap(rows, &mut held.rows);
            } else {
                rows.extend(held.rows.all(), held.rows.has_holes);
            }
            if self.block.plan.tracks_dice {
                self.block.dice[self.block.pool_top - 1].clone_from(&held.die);
            }
        }
    }

    fn check_overflow(
        &self,
        op: NumberOp,
        operands: &[Operand],
        active: &Column<L>,
    ) -> Fallible<()> {
        for lane in active.nonzero_lanes() {
            let operand = |index: usize| self.in_lane(operands[index], lane);
            match op {
                NumberOp::Unary(operator) => operator.apply(operand(0))?,
                NumberOp::Binary(operator) => operator.apply(operand(0), operand(1))?,
                NumberOp::Constant(_) | NumberOp::BinaryWith(..) | NumberOp::Expect { .. } => {
                    unreachable!("it is not checked")
                }
            };
        }
        Ok(())
    }

    /// Looks up the index of each lane's pick, by its `features`.
    #[inline(always)]
    fn pick(
        &mut self,
        at: usize,
        features: &[Operand],
        active: &Column<L>,
        output: usize,
    ) -> Fallible<()> {
        let index = &self.block.code.pick_table(at)?.index;
        let mut picks = Column::zero();
        if let PickIndex::Dense { axes, cells } = index {
            let mut offsets = [0; LANES];
            for (axis, &feature) in axes.iter().zip(features) {
                let [low, high] = [axis.low, axis.high].map(L::saturate);
                for (offset, &value) in offsets.iter_mut().zip(&self.column(feature).0) {
                    let steps =
                        (value.max(low).min(high).into() as u32).wrapping_sub(low.into() as u32);
                    *offset += steps * axis.stride;
                }
            }
            // Only the reads go lane by lane. The loops before and after them use vectors.
            let mut words = [0; LANES];
            for (word, &offset) in words.iter_mut().zip(&offsets) {
                *word = cells.word_of(offset);
            }
            for (lane, pick) in picks.0.iter_mut().enumerate() {
                *pick = L::wrap(cells.cell_in(words[lane], offsets[lane]).into());
            }
        } else {
            let mut key = vec![0; features.len()];
            for lane in active.nonzero_lanes() {
                for (value, &feature) in key.iter_mut().zip(features) {
                    *value = self.in_lane(feature, lane);
                }
                picks.0[lane] = L::wrap(index.find(&key) as i64);
            }
        }
        self.registers.numbers[output] = picks;
        Ok(())
    }

    /// A lane that names no row gets junk.
    #[inline(always)]
    fn get_row(&mut self, operands: &[Operand], output: usize) {
        let &[Operand::Pool { register, .. }, index] = operands else {
            unreachable!("it takes a pool and an index")
        };
        let rows = self.registers.pools[register as usize].rows.all();
        let mut elements = self.column(index);
        if let Operand::Constant(index) = index {
            elements = rows.get(index as usize).copied().unwrap_or(elements);
        } else {
            for (lane, element) in elements.0.iter_mut().enumerate() {
                *element = rows
                    .get((*element).into() as usize)
                    .map_or(L::ZERO, |row| row.0[lane]);
            }
        }
        self.registers.numbers[output] = elements;
    }

    /// Each entry is a value, its count, and the most that its count can be in a lane that does not hold junk.
    #[inline(always)]
    fn make_rows(&mut self, entries: &[Operand], active: &Column<L>) {
        self.block.push_pool();
        for &[value, count, max_count] in entries.as_chunks().0 {
            let values = self.column(value);
            let max_count = L::saturate(self.in_lane(max_count, 0));
            let mut counts = self.column(count);
            counts.merge(active, |count, active| count.min(max_count) & active);
            let most = counts.fold(L::ZERO, L::max);
            let rows = &mut self.block.pools[0];
            rows.has_holes |= counts.any_active(active, |count| count != most);
            for copy in (0..most.into()).map(L::wrap) {
                rows.grow().merge_two(&values, &counts, |_, value, count| {
                    L::mask(count > copy).choose(value, L::ABSENT)
                });
            }
        }
        self.block.make_list(0, active);
    }
}
