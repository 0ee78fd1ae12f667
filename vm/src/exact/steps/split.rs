//! Tools for the steps that add dice for each die that passes a test.
//!
//! The number of a group's dice that pass is binomial. Given that number, the dice are still
//! independent: some are the die given that it passes, and the rest the die given that it does not.
//! So a group of `n` dice becomes `n + 1` cases of two groups, however many faces it has.

use crate::Fallible;
use crate::exact::budget::Budget;
use crate::exact::chance::Chance;
use crate::exact::dist::{Conditional, CountChances, Dist};
use crate::exact::pool::{DiceGroup, GroupedPool, PoolDist};
use crate::rules::points::AnyOf;

/// One way for a group's dice to fall on the two sides of a test.
pub(super) struct GroupSplit<'a, 'b, C> {
    pub chance: C,
    /// The dice that do not pass.
    pub misses: GroupedPool<'b, C>,
    /// One die, given that it passes.
    pub hit: &'a Dist<'b, C>,
    /// How many pass.
    pub hits: u64,
}

pub(super) fn for_each_split<'b, C: Chance>(
    group: &DiceGroup<'b, C>,
    test: &AnyOf,
    budget: &'b Budget,
    mut take: impl FnMut(GroupSplit<'_, 'b, C>) -> Fallible<()>,
) -> Fallible<()> {
    let hit = group
        .die
        .given_that(|value| test.passes(value), budget)?
        .unwrap_or(Conditional::IMPOSSIBLE);
    let miss = group
        .die
        .given_that(|value| !test.passes(value), budget)?
        .unwrap_or(Conditional::IMPOSSIBLE);
    let mut counts = CountChances::default();
    counts.set_binomial(group.count, &hit.chance, &miss.chance, budget)?;
    for (hits, chance) in counts.outcomes() {
        let misses = GroupedPool::default().with(&miss.dist, group.count - hits);
        take(GroupSplit {
            chance,
            misses,
            hit: &hit.dist,
            hits,
        })?;
    }
    Ok(())
}

/// Replaces each group with a random pool, and joins those.
pub(super) fn replace_groups<'b, C: Chance>(
    pool: &GroupedPool<'b, C>,
    budget: &'b Budget,
    replace: impl Fn(&DiceGroup<'b, C>) -> Fallible<PoolDist<'b, C>>,
) -> Fallible<PoolDist<'b, C>> {
    let mut joined = PoolDist::just(GroupedPool::default(), budget)?;
    for group in &pool.groups {
        joined = joined.join(&replace(group)?)?;
    }
    joined.map(|case| {
        Ok(GroupedPool {
            faces: pool.faces.clone(),
            ..case
        })
    })
}
