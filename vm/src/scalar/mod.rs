//! The scalar VM: one roll at a time. It runs every program: as bytecode for a trace, and otherwise as `registers`.

mod blocks;
mod choices;
mod direct;
mod extra_dice;
mod groups;
mod kernel;
mod mode;
mod one_word;
#[cfg(feature = "batch")]
mod open_counts;
mod per_die;
mod plan;
pub(crate) mod pools;
pub mod record;
mod registers;

use std::ops::Range;

use smallvec::SmallVec;

pub use self::kernel::ScalarKernels;
use self::mode::{Directed, Mode, Traced};
#[cfg(feature = "batch")]
pub(crate) use self::open_counts::Count;
#[cfg(feature = "batch")]
pub use self::open_counts::OpenCounts;
pub(crate) use self::plan::ScalarPlan;
use self::plan::{Interpreted, Linear, ScaledTerm};
use self::pools::Pools;
use self::record::Recorder;
#[cfg(feature = "exact")]
pub(crate) use self::registers::constant_elements;
use crate::limits::{Allowance, Spent};
use crate::{
    BlockOp, Code, EndOp, Fallible, Fields, Generator, NumberOp, Op, Source, no_arm_holds,
};

/// The stacks of the scalar VM. They are kept between rolls, so a roll allocates nothing.
#[derive(Debug)]
pub struct Machine {
    /// The slots of `Let`, then the stack.
    numbers: SmallVec<[i64; 32]>,
    pools: Pools,
    /// The values that a kernel ranks.
    ranked: kernel::Values,
}

impl Default for Machine {
    #[inline]
    fn default() -> Self {
        Self {
            numbers: SmallVec::from_buf([0; 32]),
            pools: Pools::default(),
            ranked: SmallVec::new(),
        }
    }
}

/// The stack of numbers. Its top is kept apart, so that it can stay in a register.
struct Numbers<'a> {
    top: i64,
    below: &'a mut [i64],
    len: usize,
}

impl Numbers<'_> {
    #[inline(always)]
    fn push(&mut self, value: i64) {
        self.below[self.len] = self.top;
        self.len += 1;
        self.top = value;
    }

    #[inline(always)]
    fn pop(&mut self) -> i64 {
        self.len -= 1;
        std::mem::replace(&mut self.top, self.below[self.len])
    }

    /// The top `count` numbers, the topmost last. `drop_spread` must follow any change to them.
    fn spread(&mut self, count: usize) -> &mut [i64] {
        self.below[self.len] = self.top;
        &mut self.below[self.len + 1 - count..=self.len]
    }

    /// Drops `count` of the numbers that were spread.
    fn drop_spread(&mut self, count: usize) {
        self.len -= count;
        self.top = self.below[self.len];
    }
}

impl Machine {
    /// Rolls for the total alone.
    #[inline(always)]
    pub(crate) fn roll<G: Generator>(
        &mut self,
        code: &Code,
        plan: &ScalarPlan,
        generator: &mut G,
    ) -> Fallible<i64> {
        match plan {
            ScalarPlan::OneTerm(linear) => linear.roll(code, generator, &mut self.ranked),
            ScalarPlan::Linear(linear) => self.add_terms(code, linear, generator),
            ScalarPlan::Interpreted(plan) => {
                self.interpret(code, plan, generator, &mut Allowance::new(&code.limits))
            }
        }
    }

    /// Apart from `roll`, whose caller would otherwise run out of registers.
    #[inline(never)]
    fn add_terms<G: Generator>(
        &mut self,
        code: &Code,
        linear: &Linear<Vec<ScaledTerm>>,
        generator: &mut G,
    ) -> Fallible<i64> {
        linear.roll(code, generator, &mut self.ranked)
    }

    #[inline(never)]
    fn interpret<G: Generator>(
        &mut self,
        code: &Code,
        plan: &Interpreted,
        generator: &mut G,
        allowance: &mut Allowance,
    ) -> Fallible<i64> {
        self.run_registers(
            code,
            plan.lowered(code),
            &plan.kernels,
            generator,
            allowance,
        )
    }

    /// Rolls a program that has a loop, and adds the dice, steps and instructions that it took to `work`.
    pub(crate) fn roll_counting_work(
        &mut self,
        code: &Code,
        plan: &ScalarPlan,
        mut generator: &mut dyn Generator,
        work: &mut u64,
    ) -> Fallible<i64> {
        let ScalarPlan::Interpreted(plan) = plan else {
            unreachable!("a program with a loop is interpreted")
        };
        let mut left = Allowance::new(&code.limits);
        let total = self.interpret(code, plan, &mut generator, &mut left)?;
        *work += (code.limits.dice - left.dice)
            + (code.limits.steps - left.steps)
            + code.ops.len() as u64;
        Ok(total)
    }

    /// Rolls fair dice, and writes every die and every noted result to `record`.
    #[inline(always)]
    pub fn trace_random<G: Generator>(
        &mut self,
        code: &Code,
        generator: &mut G,
        record: &mut Recorder,
    ) -> Fallible<i64> {
        record.clear();
        let mut mode = Traced { generator, record };
        // A lone term needs no stack of numbers.
        if let [Op::RollTotal(term)] = code.ops[..]
            && let Some(count) = code.terms[term as usize].count
            && let Some(shortcut) = mode.shortcut(code, term as usize)
        {
            self.pools.reset();

            let total = mode.total(
                shortcut,
                code,
                count,
                &mut Allowance::new(&code.limits),
                &mut self.pools,
            );
            return total.map_err(|problem| problem.at(code.sites[0].span));
        }
        self.interpret_traced(code, generator, record)
    }

    #[inline(never)]
    fn interpret_traced<G: Generator>(
        &mut self,
        code: &Code,
        generator: &mut G,
        record: &mut Recorder,
    ) -> Fallible<i64> {
        self.run(
            code,
            &mut Traced { generator, record },
            &mut Allowance::new(&code.limits),
        )
    }

    /// The same as [`trace_random`](Self::trace_random), for a roll that shares its limits with those that have `spent` so much.
    pub fn trace_sharing_limits<G: Generator>(
        &mut self,
        code: &Code,
        generator: &mut G,
        record: &mut Recorder,
        spent: &mut Spent,
    ) -> Fallible<i64> {
        record.clear();
        let mut allowance = Allowance::new(&code.limits);
        allowance.spend_dice(spent.dice)?;
        allowance.spend_steps(1, spent.steps)?;
        let total = self.run(code, &mut Traced { generator, record }, &mut allowance)?;
        // A roll with no dice counts as one, so that their number has a limit too.
        if code.limits.dice - allowance.dice == spent.dice {
            allowance.spend_dice(1)?;
        }
        allowance.spend_steps(code.ops.len(), 1)?;
        spent.dice = code.limits.dice - allowance.dice;
        spent.steps = code.limits.steps - allowance.steps;
        Ok(total)
    }

    /// The same as [`trace_random`](Self::trace_random), with the faces of any source.
    pub fn trace(
        &mut self,
        code: &Code,
        mut source: Source,
        record: &mut Recorder,
    ) -> Fallible<i64> {
        record.clear();
        self.run(
            code,
            &mut Directed {
                source: source.reborrow(),
                record,
            },
            &mut Allowance::new(&code.limits),
        )
    }

    /// Rolls just the expression at `root`, whose named `numbers` have these values, and adds what that took to
    /// `work`. [`append_row`](Self::append_row) then gives the result.
    pub(crate) fn roll_expression(
        &mut self,
        code: &Code,
        root: usize,
        numbers: &[i64],
        mut source: Source,
        record: &mut Recorder,
        work: &mut u64,
    ) -> Fallible<()> {
        record.clear();
        self.make_room(code);
        self.numbers[..numbers.len()].copy_from_slice(numbers);
        let mut left = Allowance::new(&code.limits);
        let top = self.run_block(
            code,
            code.extent(root),
            &mut Directed {
                source: source.reborrow(),
                record,
            },
            &mut left,
        );
        *work += 3 * (code.limits.dice - left.dice)
            + (code.limits.steps - left.steps)
            + code.extent(root).len() as u64;
        self.numbers[code.numbers.slots + usize::from(code.type_of(root).fields().numbers)] = top?;
        Ok(())
    }

    #[inline(always)]
    fn run(
        &mut self,
        code: &Code,
        mode: &mut impl Mode,
        allowance: &mut Allowance,
    ) -> Fallible<i64> {
        let top = self.run_block(code, 0..code.ops.len(), mode, allowance)?;
        let Some(fields) = code.record else {
            return Ok(top);
        };
        self.numbers[code.numbers.slots + usize::from(fields.numbers)] = top;
        let mut row = Vec::new();
        self.append_row(code, fields, &mut row);
        mode.parts().1.row(&row);
        Ok(self.numbers[code.numbers.slots + 1])
    }

    /// Runs from the start of `block`, on empty stacks, until it comes to the end. Gives the top number.
    #[inline(always)]
    fn run_block(
        &mut self,
        code: &Code,
        block: Range<usize>,
        mode: &mut impl Mode,
        allowance: &mut Allowance,
    ) -> Fallible<i64> {
        self.make_room(code);
        let mut numbers = Numbers {
            top: 0,
            below: &mut self.numbers,
            len: code.numbers.slots,
        };
        self.pools.reset();
        let ops = &code.ops[..block.end];
        let mut next = block.start;
        while let Some(&op) = ops.get(next) {
            let at = next;
            next += 1;
            // The commonest instruction is apart from the match, which is a slow indirect jump.
            if let Op::RollTotal(term) = op
                && let Some(shortcut) = mode.shortcut(code, term as usize)
            {
                let count = code.terms[term as usize]
                    .count
                    .unwrap_or_else(|| numbers.pop());

                let total = mode.total(shortcut, code, count, allowance, &mut self.pools);
                numbers.push(total.map_err(|problem| problem.at(code.sites[at].span))?);
                continue;
            }
            let result = match op {
                Op::Number(NumberOp::BinaryWith(operator, right)) => {
                    operator.apply(numbers.top, right)
                }
                Op::Number(NumberOp::Binary(operator)) => {
                    let right = numbers.pop();
                    operator.apply(numbers.top, right)
                }
                Op::Number(NumberOp::Unary(operator)) => operator.apply(numbers.top),
                Op::Number(NumberOp::Constant(value)) => {
                    numbers.push(0);
                    Ok(value)
                }
                Op::Load { pool: false, slot } => {
                    numbers.push(0);
                    Ok(numbers.below[usize::from(slot)])
                }
                Op::Block(BlockOp::Let {
                    pool: false, slot, ..
                }) => {
                    numbers.below[usize::from(slot)] = numbers.pop();
                    continue;
                }
                Op::Block(BlockOp::If { len, has_lookup: _ }) => {
                    let is_first = numbers.pop() != 0;
                    mode.note_branch(code, at, is_first);
                    next += if is_first { 0 } else { len as usize };
                    continue;
                }
                Op::End(EndOp::Else { len }) => {
                    next += len as usize;
                    continue;
                }
                Op::Number(NumberOp::Expect { is_word }) => {
                    let holds = numbers.pop() != 0;
                    if holds {
                        Ok(0)
                    } else {
                        Err(no_arm_holds(numbers.top, is_word))
                    }
                }
                Op::RollTotal(_)
                | Op::RollPool(_)
                | Op::Pool(_)
                | Op::Record(_)
                | Op::Load { pool: true, .. }
                | Op::Block(_)
                | Op::End(_) => {
                    // A copy, so that the call does not force the original out of its registers.
                    let mut lent = Numbers {
                        top: numbers.top,
                        below: numbers.below,
                        len: numbers.len,
                    };
                    let (source, record) = mode.parts();
                    next =
                        self.pools
                            .execute(code, at, &mut lent, source, allowance, Some(record))?;
                    numbers.top = lent.top;
                    numbers.len = lent.len;
                    continue;
                }
            };
            numbers.top = result.map_err(|problem| problem.at(code.sites[at].span))?;
            mode.note(code, at, numbers.top)?;
        }
        Ok(numbers.top)
    }

    /// Appends the row of the record that the last roll left.
    pub(crate) fn append_row(&self, code: &Code, fields: Fields, rows: &mut Vec<i64>) {
        // The stack starts with the top that it had while it was empty.
        rows.extend(&self.numbers[code.numbers.slots + 1..][..fields.numbers.into()]);
        for pool in self.pools.stack(code) {
            rows.push(pool.dice.len() as i64);
            let start = rows.len();
            rows.extend(pool.kept());
            rows[start..].sort_unstable_by(|a, b| b.cmp(a));
        }
    }

    #[inline(always)]
    fn make_room(&mut self, code: &Code) {
        let room = code.numbers.slots + code.numbers.stack + 1;
        if room > self.numbers.len() {
            self.grow(room);
        }
    }

    #[cold]
    fn grow(&mut self, room: usize) {
        self.numbers.resize(room, 0);
    }
}
