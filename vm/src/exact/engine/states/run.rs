//! Runs the steps of a routine, as far as the next site.

use super::routine::{Register, Routine, Step, Target};
use crate::exact::chance::Chance;
use crate::exact::engine::Evaluator;
use crate::exact::halt::Halt;
use crate::{check_count, no_arm_holds};

const MAX_UNPAID_STEPS: u64 = 1_000;

impl Routine {
    /// Its registers, with the constants and the names that the `evaluator` has bound.
    pub fn registers<C: Chance>(&self, evaluator: &mut Evaluator<C>) -> Result<Vec<i64>, Halt> {
        evaluator
            .budget
            .charge(self.layout.constants as usize + self.constants.len(), 1)?;
        let mut registers = vec![0; self.layout.constants as usize];
        registers.extend(&self.constants);
        for &name in &self.outer_names {
            registers[name as usize] = if self.layout.holds_pool(name) {
                evaluator.named_pool((name - self.layout.pool_slots) as u16)?
            } else {
                // The rounds of a loop are not bound yet, and are set as it goes.
                evaluator
                    .bindings
                    .numbers()
                    .get(name as usize)
                    .copied()
                    .unwrap_or(0)
            };
        }
        Ok(registers)
    }

    /// The number that a routine with no dice gives for these `inputs`.
    pub fn number_for<C: Chance>(
        &self,
        inputs: &[i64],
        registers: &mut [i64],
        evaluator: &mut Evaluator<C>,
    ) -> Result<i64, Halt> {
        load(&self.inputs, inputs, registers);
        self.run(0, registers, evaluator)?;
        Ok(registers[self.sites[0].held[0] as usize])
    }

    /// Runs from the step `first`, and gives the site where it stops.
    #[inline]
    pub(super) fn run<C: Chance>(
        &self,
        first: Target,
        registers: &mut [i64],
        evaluator: &mut Evaluator<C>,
    ) -> Result<u32, Halt> {
        let mut last = first;
        self.run_steps(&mut last, registers, evaluator)
            .map_err(|halt| {
                halt.at(evaluator.code.sites[self.origins[last as usize] as usize].span)
            })
    }

    /// Leaves `last` at the step that it stops or fails at.
    #[inline(always)]
    fn run_steps<C: Chance>(
        &self,
        last: &mut Target,
        registers: &mut [i64],
        evaluator: &mut Evaluator<C>,
    ) -> Result<u32, Halt> {
        let mut next = *last;
        let mut steps_run = 0;
        loop {
            *last = next;
            next += 1;
            steps_run += 1;
            let get = |register: Register| registers[register as usize];
            let (to, value) = match self.steps[*last as usize] {
                Step::Copy { to, from } => (to, get(from)),
                Step::Unary { to, from, operator } => (to, operator.apply(get(from))?),
                Step::Binary {
                    to,
                    left,
                    right,
                    operator,
                } => (to, operator.apply(get(left), get(right))?),
                Step::Pool {
                    to,
                    operands: [first, last],
                    op,
                } => (to, evaluator.pool_table.apply(op, get(first), get(last))?),
                Step::Append { to, pool, value } => {
                    (to, evaluator.pool_table.append(get(pool), get(value))?)
                }
                Step::Plain { to, pool } => (to, evaluator.pool_table.plain(get(pool))?),
                Step::Expect {
                    subject,
                    holds,
                    is_word,
                } => {
                    if get(holds) == 0 {
                        return Err(no_arm_holds(get(subject), is_word).into());
                    }
                    continue;
                }
                Step::Sequence {
                    to,
                    operands: [first, last],
                    op,
                } => (
                    to,
                    evaluator
                        .sequences
                        .apply(op, get(first), get(last), &evaluator.pool_table)?,
                ),
                Step::Count { counter, change } => (counter, get(counter) + i64::from(change)),
                Step::CheckRounds { rounds } => {
                    check_count("rounds", get(rounds), &evaluator.budget.limits)?;
                    continue;
                }
                Step::Jump { target } => {
                    // A routine that goes round may never come to a stop.
                    if steps_run > MAX_UNPAID_STEPS {
                        evaluator.charge_steps(std::mem::take(&mut steps_run))?;
                    }
                    next = target;
                    continue;
                }
                Step::JumpIfZero { value, target } => {
                    if get(value) == 0 {
                        next = target;
                    }
                    continue;
                }
                Step::LookUp { subject, lookup } => {
                    let runs = &self.lookups[lookup as usize].runs;
                    (_, next) = runs[runs.partition_point(|&(start, _)| start <= get(subject)) - 1];
                    continue;
                }
                Step::Certain { part } => {
                    let part = &self.parts[part as usize];
                    let only = evaluator.list_outcomes(part, registers)?.outcomes.start;
                    let values = &evaluator.part_outcomes[part.outcomes].values;
                    load(
                        &part.outputs,
                        &values[only * part.outputs.len()..],
                        registers,
                    );
                    continue;
                }
                Step::Stop { site } => {
                    evaluator.charge_steps(steps_run)?;
                    return Ok(site);
                }
            };
            registers[to as usize] = value;
        }
    }
}

/// Puts the first `values` in these `places` among the `registers`.
#[inline]
pub(super) fn load(places: &[Register], values: &[i64], registers: &mut [i64]) {
    for (&place, &value) in places.iter().zip(values) {
        registers[place as usize] = value;
    }
}
