//! What the rolls that exact odds leave out can do to a mean and a variance.
//!
//! Range analysis can often bound that alone. But it cannot tell how rare a loop's long rolls are, and
//! must put the whole tail at the limit on rounds. Nor does it know just which states a loop can reach,
//! so it suspects errors where there are none. The odds of a loop are therefore worked out again, as far
//! as a chance that no roll will ever be seen to have. That leaves only a far smaller tail to the analysis.

use super::{Findings, Odds, answer, budget_for};
use crate::Code;
use crate::analysis::may_fail;
use crate::analysis::tail::{TailWeight, weight_by_shells};

const UNSEEN: f64 = 1e-30;
/// Less than this in each moment shows in no digit that is reported.
const SLIGHT: f64 = 1e-10;

/// The weight of the rolls that the `odds` leave out, measured from the total `centre`.
///
/// It is `None` if a roll may fail, or a moment may not exist. The work is taken from `work_left`.
pub fn tail_weight(
    code: &Code,
    odds: &Odds,
    centre: i64,
    work_left: &mut u64,
) -> Option<TailWeight> {
    let tail = odds.tail;
    let given = odds.given.unwrap_or(1.0);
    if code.loops.is_empty() {
        return (!may_fail(code, work_left))
            .then(|| weight_by_shells(code, tail, given, centre, work_left));
    }
    let weight = weight_by_shells(code, tail, given, centre, work_left);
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
    let findings = Findings::of(code);
    let budget = budget_for(
        code,
        &findings.analysis,
        code.limits.with_odds_work(*work_left),
    )
    .with_tail(UNSEEN);
    let result = answer::<f64>(code, &findings, &budget);
    *work_left -= budget.work_done();
    let super::Answer {
        total,
        given,
        record: _,
    } = result.ok()?;

    // At worst, the rolls that were left out are the furthest from the centre that there are.
    let mut outcomes: Vec<_> = total
        .outcomes()
        .map(|(value, chance)| (value.abs_diff(centre), chance))
        .collect();
    outcomes.sort_by_key(|&(distance, _)| std::cmp::Reverse(distance));
    let mut weight = weight_by_shells(code, total.tail(), given.unwrap_or(1.0), centre, work_left);
    let mut left = tail;
    for (distance, chance) in outcomes {
        weight.add(chance.min(left), distance as f64);
        left -= chance.min(left);
    }
    Some(weight)
}
