//! What each step does to the distribution of a pool.
//!
//! A step that draws or adds dice has a file of its own, with its derivation. Each must agree with the
//! plain definition of the same name in `rules`. The other steps only edit a case, and are here.

mod again;
mod choice;
mod explode;
mod landing;
mod reroll;
mod split;
mod unique;
mod wave;
mod wild;

use super::budget::Budget;
use super::chance::Chance;
use super::halt::Halt;
use super::pool::{GroupedPool, PoolDist};
use crate::{Draw, Fallible, Map, Mark, Score, Show, Sort, Step, needs_one_kind};

/// The pool after `step`.
pub(super) fn apply<'b, C: Chance>(
    step: &Step,
    pool: &PoolDist<'b, C>,
    budget: &'b Budget,
) -> Result<PoolDist<'b, C>, Halt> {
    for (_, case) in pool.cases() {
        step.check(case.faces.as_ref())?;
    }
    Ok(match step {
        Step::Draw(draw) => branch(pool, budget, |case| apply_draw(draw, case, budget))?,
        Step::Again(rule) => branch(pool, budget, |case| Ok(again::apply(rule, case, budget)?))?,
        Step::Filter(rule) => branch(pool, budget, |case| Ok(choice::filter(rule, case, budget)?))?,
        // No step follows, so a die may as well show its worth.
        Step::Value(rule) => pool.without_dropped()?.map(|case| {
            let faces = case.faces.clone();
            case.map_dice(|die| die.map(budget, |value| rule.worth(value, faces.as_ref())))
        })?,
        Step::Map(map) => map_values(map, pool, budget)?,
        Step::Select(selection) => pool.map(|case| {
            Ok(GroupedPool {
                kept: selection.narrow(case.kept.clone()),
                is_exchangeable: false,
                ..case
            })
        })?,
        Step::Score(
            score @ Score {
                success: _,
                failure: _,
                must_be_possible: _,
            },
        ) => pool.map(|case| {
            let scoring = score.on(case.faces.as_ref());
            Ok(case.scored(scoring))
        })?,
        Step::Subtracted => pool.map(|mut case| {
            case.groups
                .iter_mut()
                .for_each(|group| group.worth.subtracted = true);
            Ok(case)
        })?,
        Step::Show(Show::Sort(Sort { descending: _ })) => pool.map(|case| {
            Ok(GroupedPool {
                is_exchangeable: false,
                ..case
            })
        })?,
        Step::Show(Show::Mark(Mark {
            when: _,
            success: _,
        })) => pool.map(Ok)?,
    })
}

/// Replaces each case with the cases that `outcomes_of` gives for it. Steps leave dropped dice alone,
/// so those are taken out first.
fn branch<'b, C: Chance>(
    pool: &PoolDist<'b, C>,
    budget: &'b Budget,
    outcomes_of: impl Fn(&GroupedPool<'b, C>) -> Result<PoolDist<'b, C>, Halt>,
) -> Result<PoolDist<'b, C>, Halt> {
    let pool = pool.without_dropped()?;
    let mut result = PoolDist::with_tail(pool.tail, budget);
    for (chance, case) in pool.cases() {
        result.add(&outcomes_of(case)?, &chance)?;
    }
    Ok(result)
}

fn apply_draw<'b, C: Chance>(
    draw: &Draw,
    pool: &GroupedPool<'b, C>,
    budget: &'b Budget,
) -> Result<PoolDist<'b, C>, Halt> {
    let faces = pool.faces.as_ref().ok_or_else(needs_one_kind)?;
    Ok(match draw {
        Draw::Wild(rule) => wild::apply(rule, pool, faces, budget)?,
        Draw::Explode(rule) => explode::apply(rule, pool, faces, budget)?,
        Draw::Reroll(rule) => reroll::apply(rule, pool, faces, budget)?,
        Draw::RerollAbove(rule) => reroll::apply_above(rule, pool, faces, budget)?,
        Draw::Landing(rule) => landing::apply(rule, pool, faces, budget)?,
        Draw::Wave(rule) => wave::apply(rule, pool, faces, budget)?,
        Draw::Unique(rule) => unique::apply(rule, pool, faces, budget)?,
    })
}

fn map_values<'b, C: Chance>(
    map: &Map,
    pool: &PoolDist<'b, C>,
    budget: &'b Budget,
) -> Fallible<PoolDist<'b, C>> {
    let keeps_faces = Step::Map(*map).properties().keeps_faces;
    let change = |mut case: GroupedPool<'b, C>| {
        if !keeps_faces {
            case.faces = None;
        }
        case.map_dice(|die| die.map(budget, |value| map.change(value)))
    };
    match map {
        // These keep values in order and cannot fail, so it does no harm to change the dropped dice too.
        Map::AtLeast(_) | Map::AtMost(_) => pool.map(change),
        Map::Add(_) | Map::Subtract(_) | Map::Unary(_) => pool.without_dropped()?.map(change),
    }
}
