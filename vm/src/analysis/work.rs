//! What the analysis itself may spend, in the units of `Limits::odds_work`.
//!
//! One pass visits each instruction at most once, so the length limit bounds it. That is all that
//! `fill` and `sim` take, and no budget can change the lanes they get. Taking names by cases
//! multiplies the work at each nested `let`, so it stops at a share of the budget.

use super::interpreter::Interpreter;
use super::{Analysis, Horizon, analyse};
use crate::Code;

pub(super) const WORK_PER_INSTRUCTION: u64 = 500;
pub(super) const WORK_PER_STEP: u64 = 2_000;
/// A step that draws dice also searches for a bound on how many.
pub(super) const WORK_PER_DRAW: u64 = 20_000;
pub(super) const WORK_PER_LISTED_FACE: u64 = 8;

/// The most work that goes on cases, however large the budget is.
const MAX_WORK_ON_CASES: u64 = 200_000_000;

/// One pass, whose work is taken from `work_left`.
pub(super) fn analyse_and_charge(code: &Code, horizon: Horizon, work_left: &mut u64) -> Analysis {
    let found = analyse(code, horizon, None);
    *work_left = work_left.saturating_sub(found.work);
    found
}

/// Follows explosions for ever, and tries the values of names one by one if the budget allows.
///
/// At worst it takes a quarter of `work_left` and two passes: one to unwind, and one without cases.
pub(super) fn analyse_by_cases(code: &Code, work_left: &mut u64) -> Analysis {
    let allowed = (*work_left / 4).min(MAX_WORK_ON_CASES);
    let mut interpreter = Interpreter::new(code, Horizon::Possible, None);
    interpreter.work_for_cases = Some(allowed);
    let found = interpreter.finish();
    *work_left = work_left.saturating_sub(found.work);
    if found.work <= allowed {
        return found;
    }
    // Some cases may have been skipped, so those bounds need not cover every roll.
    analyse_and_charge(code, Horizon::Possible, work_left)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Builder, Faces, Limits, Op, Sides, Site};

    /// `let a = 1d40 in let b = 1d40 in … a`, with so many names.
    fn nested_names(names: u16) -> Code {
        let site = Site::default();
        let mut builder = Builder::new(Limits::default(), 0, 0);
        let mut blocks = Vec::new();
        for _ in 0..names {
            builder.roll(Some(1), Sides::Fixed(Faces::run(1, 40)), site);
            builder.total(true, site);
            blocks.push(builder.open_let(false, site).unwrap().0);
        }
        builder.push(
            Op::Load {
                pool: false,
                slot: 0,
            },
            site,
        );
        blocks
            .into_iter()
            .rev()
            .for_each(|block| builder.close(block));
        *builder.finish()
    }

    #[test]
    fn planning_visits_each_instruction_once() {
        let code = nested_names(20);
        assert_eq!(
            analyse(&code, Horizon::Practical, None).work,
            WORK_PER_INSTRUCTION * code.ops.len() as u64
        );
    }

    #[test]
    fn cases_stop_at_their_share_of_the_budget_and_leave_true_bounds() {
        let code = nested_names(20);
        let one_pass = analyse(&code, Horizon::Possible, None).work;
        for (budget, share) in [
            (1_000_000, 250_000),
            (20_000_000, 5_000_000),
            (u64::MAX, MAX_WORK_ON_CASES),
        ] {
            let mut work_left = budget;
            let total = analyse_by_cases(&code, &mut work_left).total.interval;
            let spent = budget - work_left;
            assert!(
                share < spent && spent <= share + 2 * one_pass,
                "{spent} of {budget}"
            );
            assert_eq!((total.low.value, total.high.value), (1, 40));
        }
    }
}
