//! Rerolls and explosions that go in waves.
//!
//! With no cap and no ranks, these are the usual rules on a set of values. A cap makes the number of picked dice
//! matter, so the pool is first split until each group is picked whole or not at all.

use super::choice::by_rank;
use super::explode::ExtraDie;
use super::split::{GroupSplit, for_each_split, replace_groups};
use crate::exact::budget::Budget;
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::halt::Halt;
use crate::exact::pool::{DiceGroup, GroupedPool, PoolDist};
use crate::rules::points::AnyOf;
use crate::{Effect, Extras, Faces, Fallible, Wave};

pub(super) fn apply<'b, C: Chance>(
    rule: &Wave,
    pool: &GroupedPool<'b, C>,
    faces: &Faces,
    budget: &'b Budget,
) -> Result<PoolDist<'b, C>, Halt> {
    let Wave { choice, effect } = rule;
    let values = rule.values(faces);
    let fresh = Dist::of_faces(faces, budget)?;
    let may_be_picked = |group: &DiceGroup<C>| {
        choice.has_ranks() || group.die.outcomes().any(|(it, _)| values.passes(it))
    };
    if !pool.groups.iter().any(may_be_picked) {
        return Ok(PoolDist::just(pool.clone(), budget)?);
    }
    rule.check_end(faces)?;
    let capped = |picked: u64| picked.min(rule.cap().unwrap_or(picked));
    let replaced_by = |new: &Dist<'b, C>| {
        PoolDist::just(
            pool.clone()
                .map_dice(|die| die.replace_where(&values, budget, |_| Ok(new.clone())))?,
            budget,
        )
    };
    let extra_die = || ExtraDie::new(fresh.clone(), values.clone(), 0, budget);
    Ok(match (*effect, choice.has_ranks()) {
        (Effect::ReplaceOnce { cap: None }, false) => replaced_by(&fresh)?,
        (Effect::ReplaceUntilNone, _) => replaced_by(
            &fresh
                .given_that(|face| !values.passes(face), budget)?
                .expect("it ends")
                .dist,
        )?,
        (
            Effect::Add {
                repeats: true,
                cap: None,
            },
            false,
        ) => extra_die()?.explode(pool, Extras::Waves)?,
        (
            Effect::Add {
                repeats: true,
                cap: Some(cap),
            },
            false,
        ) => {
            let extra = extra_die()?;
            by_picked_groups(pool, &values, budget, |case, picked| {
                Ok(extra.capped(case, count(picked), cap.into())?)
            })?
        }
        (
            Effect::Add {
                repeats: false,
                cap: _,
            },
            false,
        ) => by_picked_groups(pool, &values, budget, |case, picked| {
            Ok(PoolDist::just(
                case.clone().with(&fresh, capped(count(picked))),
                budget,
            )?)
        })?,
        (Effect::ReplaceOnce { cap: Some(_) }, false) => {
            by_picked_groups(pool, &values, budget, |case, picked| {
                let replaced = capped(count(picked));
                let others = case
                    .groups
                    .iter()
                    .filter(|group| !is_picked(group, &values));
                let rest = others.fold(case.emptied(), |rest, group| {
                    rest.with(&group.die, group.count)
                });
                // Which dice are the earliest is no matter if all are replaced, none is, or they are alike.
                let rest = match picked {
                    [only] => rest.with(&only.die, only.count - replaced),
                    _ if replaced == count(picked) => rest,
                    _ if replaced == 0 => case.clone(),
                    _ => return Err(Halt::NeedsOrder),
                };
                Ok(PoolDist::just(rest.with(&fresh, replaced), budget)?)
            })?
        }
        (Effect::ReplaceOnce { cap: None }, true) => {
            by_rank(choice, &values, pool, budget, |all, picked| {
                pool.showing(&all.without(&picked))
                    .with(&fresh, picked.size())
            })?
        }
        (
            Effect::Add {
                repeats: false,
                cap: _,
            },
            true,
        ) => by_rank(choice, &values, pool, budget, |all, picked| {
            pool.showing(all).with(&fresh, capped(picked.size()))
        })?,
        (
            Effect::ReplaceOnce { cap: Some(_) }
            | Effect::Add {
                repeats: true,
                cap: _,
            },
            true,
        ) => {
            return Err(Halt::NeedsOrder);
        }
    })
}

fn is_picked<C: Chance>(group: &DiceGroup<C>, values: &AnyOf) -> bool {
    group
        .die
        .outcomes()
        .next()
        .is_some_and(|(value, _)| values.passes(value))
}

fn count<C>(groups: &[&DiceGroup<C>]) -> u64 {
    groups.iter().map(|group| group.count).sum()
}

/// Splits the pool, and hands `change` each case with those of its groups that are picked.
fn by_picked_groups<'b, C: Chance>(
    pool: &GroupedPool<'b, C>,
    values: &AnyOf,
    budget: &'b Budget,
    change: impl Fn(&GroupedPool<'b, C>, &[&DiceGroup<'b, C>]) -> Result<PoolDist<'b, C>, Halt>,
) -> Result<PoolDist<'b, C>, Halt> {
    let split_group = |group: &DiceGroup<'b, C>| -> Fallible<_> {
        let mut cases = PoolDist::with_tail(group.tail(), budget);
        for_each_split(
            group,
            values,
            budget,
            |GroupSplit {
                 chance,
                 misses,
                 hit,
                 hits,
             }| { cases.push(chance, misses.with(hit, hits)) },
        )?;
        Ok(cases)
    };
    super::branch(
        &replace_groups(pool, budget, split_group)?,
        budget,
        |case| {
            change(
                case,
                &case
                    .groups
                    .iter()
                    .filter(|group| is_picked(group, values))
                    .collect::<Vec<_>>(),
            )
        },
    )
}
