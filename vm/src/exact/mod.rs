//! The exact engine: the same bytecode, run on distributions.
//!
//! Each part uses only those above it:
//!
//! | Part | Job |
//! | --- | --- |
//! | `cancellation` | Lets another thread stop the work |
//! | `budget` | Limits work and memory |
//! | `chance` | What the engine needs of the numbers that it works in, and those as floats |
//! | `rational` | Those numbers as exact fractions |
//! | `dist` | The distribution of a number, and arithmetic on it |
//! | `pool` | The distribution of a pool, and the ways to read a number from it |
//! | `record` | The joint distribution of a record |
//! | `steps` | What each modifier does to the distribution of a pool |
//! | `walk` | Reads pools face by face, with no need to list their rolls |
//! | `engine` | Runs the instructions |
//! | `brute_force` | Tries every sequence of faces, where the order of a pool matters |
//! | `fractions` | The odds in lowest terms, where there is no tail |
//! | `games` | Best play, for the rolling engines and for people |
//! | `algebra` | The same arithmetic, for a language that computes with distributions |
//! | `formula` | The mean alone, where the whole distribution is too large |
//! | `far_tail` | What the tail can do to a mean and a variance |
//!
//! # The order of operations is fixed
//!
//! Only `+ - * /` are used on `f64`, in a fixed order, so every machine gets the same bits. The table
//! engine's seeded totals depend on those bits, so reordering a sum here changes what a seed gives.
//!
//! # Tails
//!
//! An explosion or a loop has endless outcomes, so its rarest are cut off. Every distribution carries the chance
//! that it has lost in this way: its `tail`. A result of independent parts is lost if any part is, so
//! their tails are added, which can only overstate the loss. A mixture weighs each part's tail as it
//! weighs the part. Each cut gets a small share of [`LARGEST_TAIL`], and the whole is checked at the end.

pub mod algebra;
mod brute_force;
mod budget;
pub(crate) mod cancellation;
mod chance;
mod conditions;
mod dist;
mod engine;
pub(crate) mod far_tail;
pub(crate) mod formula;
pub(crate) mod fractions;
pub(crate) mod games;
mod halt;
mod markov;
mod pool;
mod rational;
mod record;
mod steps;
mod walk;

use self::budget::{Budget, Resource};
use self::cancellation::{CancelFlag, cancelled};
use self::chance::Chance;
use self::dist::Dist;
pub use self::engine::method::odds_methods;
use self::engine::{Evaluator, ValueDist};
use self::halt::Halt;
use self::record::RecordDist;
use crate::analysis::{Analysis, Horizon, ProgramBounds, analyse, analyse_for_lanes};
use crate::solved::LoopStart;
use crate::{Code, ErrorKind, Fallible, Limits, Problem};

/// The most chance that all the cuts together may lose.
const LARGEST_TAIL: f64 = 1e-12;
/// The work that each outcome of the result is charged, for what its user will do with it.
const WORK_PER_OUTCOME: u64 = 400;
/// Above 2 to the minus this, no chance is lost to underflow.
const SAFE_BITS: f64 = 990.0;

/// The distribution of a total.
#[derive(Clone, Debug)]
pub struct Odds {
    /// Each total with its chance, in ascending order. There is at least one.
    pub outcomes: Vec<(i64, f64)>,
    /// Where the result is a record: each of its rows with its chance, in ascending order.
    pub rows: Option<Vec<(Box<[i64]>, f64)>>,
    /// The chance that was cut off.
    pub tail: f64,
    /// If the program has a `given`, the chance that a try passes its tests.
    pub given: Option<f64>,
    /// Whether every total that is possible is listed.
    pub is_complete: bool,
    /// How much of the budget it took.
    pub work: u64,
}

/// The exact odds of `code`. It is an error if a roll can fail.
pub fn odds(code: &Code) -> Fallible<Odds> {
    let findings = analysed(code)?;
    let budget = budget_for(code, &findings.analysis, code.limits);
    let Answer {
        total,
        record,
        given,
    } = answer::<f64>(code, &findings, &budget).map_err(explained)?;
    let open_loops = if budget.has_open_loop {
        code.loops.len()
    } else {
        0
    };
    let bits = findings.analysis.cost.bits
        - open_loops as f64 * libm::log2(budget.faintest_state().max(f64::MIN_POSITIVE));
    // Rounding errors multiply through long sums. Their common part is taken out here.
    let scale = (1.0 - total.tail()) / total.outcomes().map(|(_, chance)| chance).sum::<f64>();
    Ok(Odds {
        outcomes: total
            .outcomes()
            .map(|(value, chance)| (value, chance * scale))
            .collect(),
        rows: record.map(|record| {
            record
                .outcomes()
                .map(|(row, chance)| (row[..].into(), chance * scale))
                .collect()
        }),
        tail: total.tail(),
        given: given.map(|chance| chance.min(1.0)),
        is_complete: total.tail() == 0.0 && bits < SAFE_BITS,
        work: budget.work_done(),
    })
}

/// The states of the long run of a loop from one `start`, with their chances. It adds its work to `work_done`.
pub(crate) fn long_run_from(
    code: &Code,
    start: &LoopStart,
    limits: Limits,
    work_done: &mut u64,
) -> Fallible<Vec<(Box<[i64]>, f64)>> {
    let findings = Findings::of(code);
    let budget = budget_for(code, &findings.analysis, limits);
    let solve = || -> Result<_, Halt> {
        let states = Evaluator::<f64>::new(code, &findings, &budget).long_run_from(start)?;
        let states = states.spelled_out(code.loops[start.the_loop].state.fields(), &budget)?;
        Ok(states
            .outcomes()
            .map(|(row, chance)| (row[..].into(), chance))
            .collect())
    };
    let states = solve();
    *work_done += budget.work_done() + findings.analysis.work;
    states.map_err(|halt| cancelled_or(halt.into_problem()))
}

/// What range analysis has found of a program.
struct Findings {
    analysis: Analysis,
    /// Only for a program with loops.
    bounds: Option<ProgramBounds>,
}

impl Findings {
    fn of(code: &Code) -> Self {
        if code.loops.is_empty() {
            return Self {
                analysis: analyse(code, Horizon::Practical, None),
                bounds: None,
            };
        }
        let (analysis, bounds) = analyse_for_lanes(code, None);
        Self {
            analysis,
            bounds: Some(bounds),
        }
    }

    /// Whether no sum or product of a roll overflows.
    fn has_headroom(&self) -> bool {
        self.analysis.widest < 1 << 62
    }
}

/// What range analysis finds, unless that is too many dice.
fn analysed(code: &Code) -> Fallible<Findings> {
    let findings = Findings::of(code);
    let found = &findings.analysis;
    // An open loop's state is bounded only by the limits, so what follows it may seem to cost far more than it does.
    let dice = if found.open_loops.is_some() {
        code.least_cost(0..code.ops.len()).dice as f64
    } else {
        found.cost.dice
    };
    if dice > code.limits.dice as f64 {
        Err(explained(code.limits.too_many_dice()))
    } else {
        Ok(findings)
    }
}

fn budget_for(code: &Code, found: &Analysis, limits: Limits) -> Budget {
    // Each die and each instruction may make a cut. Only the limit bounds the dice of an open loop.
    let dice = if found.open_loops.is_some() {
        f64::INFINITY
    } else {
        found.cost.dice
    };
    let cuts = dice.min(code.limits.dice as f64) + code.ops.len() as f64;
    Budget::new(
        limits,
        LARGEST_TAIL / 100.0 / cuts,
        found.open_loops.is_some(),
    )
}

/// The odds of a program's result.
struct Answer<'b, C> {
    total: Dist<'b, C>,
    /// If the program leaves one.
    record: Option<RecordDist<'b, C>>,
    /// If it has a `given`, the chance that a try passes.
    given: Option<C>,
}

/// The expression that gives the program's result, or one try at it.
fn root_of_a_try(code: &Code) -> usize {
    code.tries()
        .map_or(code.result, |tries| code.result_of(&tries.next))
}

/// The value of the program, or of one try of it.
fn value_of_a_try<'b, C: Chance>(
    code: &'b Code,
    findings: &'b Findings,
    budget: &'b Budget,
) -> Fallible<ValueDist<'b, C>> {
    let root = root_of_a_try(code);
    match Evaluator::new(code, findings, budget).result(root) {
        Ok(result) => Ok(result),
        Err(halt) if code.has_choices() => Err(halt.into_problem()),
        // No smaller expression could be rolled alone.
        Err(Halt::NeedsOrder) => brute_force::odds_of(code, root, &[], budget),
        Err(Halt::Failed(problem)) => Err(problem),
    }
}

fn answer<'b, C: Chance>(
    code: &'b Code,
    findings: &'b Findings,
    budget: &'b Budget,
) -> Fallible<Answer<'b, C>> {
    let one_try = || value_of_a_try(code, findings, budget);
    let (result, given) = match code.tries() {
        None => (one_try()?, None),
        Some(tries) => {
            let (result, chance) = conditions::given_that_it_passes(code, tries, budget, || {
                Ok(one_try()?.into_record())
            })?;
            (result, Some(chance))
        }
    };
    let Some(fields) = code.record() else {
        return Ok(Answer {
            total: checked(result.into_number(), budget)?,
            record: None,
            given,
        });
    };
    let record = result.into_record().spelled_out(fields, budget)?;
    let words: usize = record.outcomes().map(|(row, _)| row.len()).sum();
    budget.charge(record.size() + words, WORK_PER_OUTCOME)?;
    budget.check_memory(3 * record.size() + words, size_of::<i64>())?;
    Ok(Answer {
        total: checked(record.first_number(budget)?, budget)?,
        record: Some(record),
        given,
    })
}

/// The `total`, once its outcomes are paid for and its tail is known to be small.
fn checked<'b, C: Chance>(total: Dist<'b, C>, budget: &Budget) -> Fallible<Dist<'b, C>> {
    let outcomes = total.outcomes().count();
    budget.charge(outcomes, WORK_PER_OUTCOME)?;
    budget.check_memory(outcomes, size_of::<(i64, C)>())?;
    // A smaller tail would take finer cuts, and so more work than was planned for.
    if total.tail() < budget.largest_tail {
        Ok(total)
    } else {
        Err(Resource::Work.exhausted())
    }
}

/// A cancellation stops the engine just as the budget does, so that is the true cause if there was one.
fn cancelled_or(problem: Problem) -> Problem {
    if CancelFlag::of_this_thread().is_some_and(|flag| flag.is_raised()) {
        cancelled()
    } else {
        problem
    }
}

/// Says of a roll's own error why it stops the odds.
fn explained(problem: Problem) -> Problem {
    let problem = cancelled_or(problem);
    if matches!(problem.kind(), ErrorKind::Budget | ErrorKind::Cancelled) {
        return problem;
    }
    problem.reworded(|cause| format!("this roll can fail, so it has no odds: {cause}"))
}
