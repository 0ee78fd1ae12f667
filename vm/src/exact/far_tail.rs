//! What the rolls that exact odds leave out can do to a mean and a variance.
//!
//! Range analysis can often bound that alone. But it cannot tell how rare a loop's long rolls are, and
//! must put the whole tail at the limit on rounds. Nor does it know just which states a loop can reach,
//! so it suspects errors where there are none. The odds of a loop are therefore worked out again, as far
//! as a chance that no roll will ever be seen to have. That leaves only a far smaller tail to the analysis.

use super::{LARGEST_TAIL, budget_for, result_of};
use crate::Code;
use crate::analysis::tail::{TailWeight, weight_by_shells};
use crate::analysis::{Horizon, analyse, may_fail};

const UNSEEN: f64 = 1e-30;
/// Less than this in each moment shows in no digit that is reported.
const SLIGHT: f64 = 1e-10;

/// The weight of any rolls whose chance is at most `tail`, measured from the total `centre`.
///
/// It is `None` if a roll may fail, or a moment may not exist. The work is taken from `work_left`.
pub fn tail_weight(code: &Code, tail: f64, centre: i64, work_left: &mut u64) -> Option<TailWeight> {
    if code.loops.is_empty() {
        return (!may_fail(code, work_left))
            .then(|| weight_by_shells(code, tail, centre, work_left));
    }
    let weight = weight_by_shells(code, tail, centre, work_left);
    if tail < UNSEEN || weight.mean.max(weight.variance) < SLIGHT && !may_fail(code, work_left) {
        return Some(weight);
    }
    weight_by_far_odds(code, tail, centre, work_left)
        .or_else(|| (!may_fail(code, work_left)).then_some(weight))
}

fn weight_by_far_odds(
    code: &Code,
    tail: f64,
    centre: i64,
    work_left: &mut u64,
) -> Option<TailWeight> {
    let mut budget = budget_for(code, &analyse(code, Horizon::Practical, None), *work_left);
    budget.largest_tail = UNSEEN;
    budget.largest_cut *= UNSEEN / LARGEST_TAIL;
    let result = result_of::<f64>(code, &budget);
    *work_left -= budget.work_done();
    let (total, _) = result.ok()?;

    // At worst, the rolls that were left out are the furthest from the centre that there are.
    let mut outcomes: Vec<_> = total
        .outcomes()
        .map(|(value, chance)| (value.abs_diff(centre), chance))
        .collect();
    outcomes.sort_by_key(|&(distance, _)| std::cmp::Reverse(distance));
    let mut weight = weight_by_shells(code, total.tail(), centre, work_left);
    let mut left = tail;
    for (distance, chance) in outcomes {
        weight.add(chance.min(left), distance as f64);
        left -= chance.min(left);
    }
    Some(weight)
}
