//! Rerolls.
//!
//! Drawing until a face is not refused gives a fresh die, given that it is not refused. So there is no
//! endless series and no tail: that die takes the place of the values that trigger the reroll. Each
//! die changes alone, so the pool stays one case.

use crate::exact::budget::Budget;
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::pool::{GroupedPool, PoolDist};
use crate::rules::reroll::Replacement;
use crate::{Faces, Fallible, Reroll, RerollAbove};

pub(super) fn apply<'b, C: Chance>(
    rule: &Reroll,
    pool: &GroupedPool<'b, C>,
    faces: &Faces,
    budget: &'b Budget,
) -> Fallible<PoolDist<'b, C>> {
    let Reroll { when: _, once: _ } = rule;
    replace(&rule.on(faces), pool, budget)
}

pub(super) fn apply_above<'b, C: Chance>(
    rule: &RerollAbove,
    pool: &GroupedPool<'b, C>,
    faces: &Faces,
    budget: &'b Budget,
) -> Fallible<PoolDist<'b, C>> {
    let RerollAbove { face: _ } = rule;
    replace(&rule.on(faces), pool, budget)
}

fn replace<'b, C: Chance>(
    replacement: &Replacement,
    pool: &GroupedPool<'b, C>,
    budget: &'b Budget,
) -> Fallible<PoolDist<'b, C>> {
    let fresh = Dist::of_faces(&replacement.faces, budget)?;
    let accepted = fresh
        .given(replacement.refused.opposite(), budget)?
        .expect("the step was checked")
        .dist;
    let rerolled = pool.clone().map_dice(|die| {
        die.replace_where(
            &replacement.trigger.into(),
            budget,
            |_| Ok(accepted.clone()),
        )
    })?;
    PoolDist::just(rerolled, budget)
}
