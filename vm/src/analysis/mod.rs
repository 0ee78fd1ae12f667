//! Range analysis: an abstract interpreter, which runs the bytecode on intervals instead of numbers.
//!
//! It gives the bounds and mean of a total by formula, the batch VM's lane width, and proof that
//! a roll stays under the limits. It runs when first needed, so a single roll never pays for it.
//!
//! # Why lanes need no checks
//!
//! The batch VM computes in 16, 32 or 64 bits, and lets its arithmetic wrap. That is right if no
//! number in a lane ever leaves the lane's range, which follows from three facts.
//!
//! 1. **Each abstract value covers the real one.** Take any roll whose explosions stay within the
//!    [`Horizon`]. After each instruction, every number on its stack is inside the matching interval,
//!    and every pool fits the matching `AbstractPool`. This holds at the start, when the stacks are
//!    empty, and each rule keeps it so: operators in `interval`, steps in `steps`, the pool
//!    functions in `lists`, and blocks in `control`, `elements` and `loops`. Each rule gives its
//!    argument. A rule may always answer with wider bounds, at the price of wider lanes.
//! 2. **Every value is measured.** [`Analysis::widest`] takes in each number that is pushed, each
//!    constant and size of die, and each pool before and after each step: its elements, its length,
//!    and the difference of two elements, which ranking takes. A sum may wrap on its way, since wrapping
//!    addition ends at the true sum whenever that fits.
//! 3. **No roll passes the horizon.** Fair dice do so less than once in 1e30 runs of extra dice. The
//!    kernels count their rounds, and give an error rather than go further.
//!
//! A roll that fails has no total, so the intervals need not cover it. A masked lane may hold
//! anything, since its result is never read.
//!
//! # What is claimed beside the bounds
//!
//! An end that is marked as reached is one that some roll gives, and a mean is the true mean. Lanes
//! rely on neither; `bounds` and `average` do, to call a figure exact. Both need operands to be
//! independent. They are, because the bytecode shares a value only through a name, which drops both claims.
//! The fields of a record depend on one another, but they too are read only through names.
//!
//! More precise bounds can change a lane width, and with it what a seed gives: see `stream.rs`.

mod control;
pub(crate) mod cost;
mod die;
mod elements;
mod horizon;
mod interpreter;
mod interval;
mod lanes;
mod lists;
pub(crate) mod loops;
pub(crate) mod mean;
mod number;
mod pool;
mod record;
mod steps;
pub(crate) mod tail;
mod term;
mod work;

use self::cost::Cost;
pub(crate) use self::horizon::Horizon;
use self::interpreter::Interpreter;
pub(crate) use self::interval::Interval;
pub(crate) use self::lanes::{LoopBounds, PoolBounds, ProgramBounds, analyse_for_lanes};
use self::loops::OpenLoops;
use self::mean::Mean;
use self::number::AbstractNumber;
use self::work::{analyse_and_charge, analyse_by_cases};
use crate::bytecode::DiceTerm;
use crate::{Code, Limits};

/// Gives the mean total of so many of a term's dice, given the furthest from 0 that it can be.
pub(crate) type TermMean<'a> = &'a mut dyn FnMut(&DiceTerm, i64, f64) -> Option<Mean>;

/// What the analysis found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Analysis {
    /// The result, or the first number of a record.
    pub total: AbstractNumber,
    /// Apart from the rounds of any `open_loops`.
    pub cost: Cost,
    /// Set if some loop may go on until it passes a limit.
    pub open_loops: Option<OpenLoops>,
    /// The largest magnitude of any value, count or spread of ranked values.
    pub widest: i128,
    /// The most elements of a pool that stays on the stack.
    pub rows: f64,
    /// The same as `widest`, leaving out the results of plain arithmetic, whose overflow 64-bit lanes can check for.
    pub widest_unchecked: i128,
    /// Whether some step depends on more of a pool than its values and its die.
    pub needs_whole_dice: bool,
    /// Whether some operand may be one that is an error.
    pub may_fail: bool,
    /// What the analysis itself took, in the units of `Limits::odds_work`.
    pub work: u64,
}

impl Analysis {
    /// The most that a whole roll spends. Only the limits stop an open loop.
    fn most_cost(&self, limits: &Limits) -> Cost {
        let at_the_limits = Cost {
            dice: limits.dice as f64,
            steps: limits.steps as f64,
            ..self.cost
        };
        if self.open_loops.is_some() {
            at_the_limits
        } else {
            self.cost
        }
    }
}

/// What it takes to roll a term one step at a time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TermNeeds {
    /// The most elements that its pool has.
    pub rows: f64,
    /// Whether some step depends on more of the pool than its values and its die.
    pub whole_dice: bool,
}

/// One side of the bounds of a total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    /// `None` where no bound was found.
    pub value: Option<i64>,
    /// Whether it is the true bound, and not only an outer one.
    pub exact: bool,
}

/// One pass over the code, which needs no budget. It visits each instruction at most once, beside a
/// bounded search for the states of any loops.
pub(crate) fn analyse(code: &Code, horizon: Horizon, term_mean: Option<TermMean>) -> Analysis {
    Interpreter::new(code, horizon, term_mean).finish()
}

/// The needs of each of `Code::terms`.
pub(crate) fn needs_of_terms(code: &Code) -> Vec<TermNeeds> {
    let mut interpreter = Interpreter::new(code, Horizon::Practical, None);
    interpreter.term_needs = vec![TermNeeds::default(); code.terms.len()];
    interpreter.run(0..code.ops.len());
    interpreter.term_needs
}

/// The lowest and highest totals as far as formulas show them. The work is taken from `work_left`.
pub fn outer_bounds(code: &Code, work_left: &mut u64) -> [Bound; 2] {
    let total = analyse_by_cases(code, work_left).total.interval;
    let is_constant = total.constant().is_some();
    [total.low, total.high].map(|end| Bound {
        value: i64::try_from(end.value).ok(),
        exact: end.reached || is_constant,
    })
}

/// Whether some roll may be an error, for any cause but the dice and step limits.
///
/// An explosion can overflow nearly any sum in the end, so overflow counts only within the farthest horizon.
pub(crate) fn may_fail(code: &Code, work_left: &mut u64) -> bool {
    if analyse_and_charge(code, Horizon::FARTHEST, work_left).widest > i64::MAX.into() {
        return true;
    }
    if !analyse_and_charge(code, Horizon::Possible, work_left).may_fail {
        return false;
    }
    // Cases cost more, but see through a guard such as `if a == 0 then 0 else 10/a`.
    analyse_by_cases(code, work_left).may_fail
}

/// Whether a roll may pass the dice limit or the step limit, short of a chance under 1e-30.
pub fn may_pass_limits(code: &Code) -> bool {
    let found = analyse(code, Horizon::Practical, None);
    // Joining copies of a pool draws no dice, but no pool may be longer than the dice limit.
    found.open_loops.is_some()
        || !found.cost.is_within(&code.limits)
        || found.rows > code.limits.dice as f64
}

/// Whether some loop may go on until it passes a limit, so that only rolls or exact odds can tell what it costs.
pub fn has_open_loop(code: &Code) -> bool {
    !code.loops.is_empty() && analyse(code, Horizon::Practical, None).open_loops.is_some()
}

/// About the most dice, steps and instructions that one roll takes.
pub fn most_work(code: &Code) -> u64 {
    let cost = analyse(code, Horizon::Practical, None).most_cost(&code.limits);
    let steps_in_terms = code
        .terms
        .iter()
        .map(|term| term.steps.len())
        .max()
        .unwrap_or(0);
    (cost.dice * (1 + steps_in_terms.min(4)) as f64 + cost.steps + code.ops.len() as f64) as u64
}
