//! Rules that act on each die as it lands.
//!
//! Rerolls change only the distribution of a die, whether it is a base die or an extra one. So this is an ordinary
//! explosion of dice that have been rerolled.

use super::explode::ExtraDie;
use crate::exact::budget::Budget;
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::pool::{GroupedPool, PoolDist};
use crate::{Explode, Faces, Fallible, Landing};

pub(super) fn apply<'b, C: Chance>(
    landing: &Landing,
    pool: &GroupedPool<'b, C>,
    faces: &Faces,
    budget: &'b Budget,
) -> Fallible<PoolDist<'b, C>> {
    let rule = landing.on(faces);
    let fresh = Dist::of_faces(faces, budget)?;
    let standing = fresh
        .given_that(|face| !rule.refused.passes(face), budget)?
        .expect("the step was checked")
        .dist;
    let reroll = |die: &Dist<'b, C>| {
        die.replace_where(&rule.refused, budget, |_| Ok(standing.clone()))?
            .replace_where(&rule.refused_once, budget, |_| Ok(standing.clone()))
    };
    let rerolled = pool.clone().map_dice(reroll)?;
    let Some(Explode {
        when: _,
        extras,
        penetrates,
    }) = landing.explosion()
    else {
        return PoolDist::just(rerolled, budget);
    };
    ExtraDie::new(
        reroll(&fresh)?,
        rule.explodes.into(),
        penetrates.into(),
        budget,
    )?
    .explode(&rerolled, extras)
}
