//! Dice that stand twice.
//!
//! The trigger is one value, so the dice that pass it are certain. A copy of a certain die is the same
//! as an independent one, so their number simply doubles.

use super::split::{GroupSplit, for_each_split, replace_groups};
use crate::exact::budget::Budget;
use crate::exact::chance::Chance;
use crate::exact::pool::{GroupedPool, PoolDist};
use crate::{Again, Fallible};

pub(super) fn apply<'b, C: Chance>(
    rule: &Again,
    pool: &GroupedPool<'b, C>,
    budget: &'b Budget,
) -> Fallible<PoolDist<'b, C>> {
    let Again { face: _ } = rule;
    let trigger = rule.trigger(pool.faces.as_ref()).into();
    replace_groups(pool, budget, |group| {
        let mut result = PoolDist::with_tail(group.tail(), budget);
        for_each_split(
            group,
            &trigger,
            budget,
            |GroupSplit {
                 chance,
                 misses,
                 hit,
                 hits,
             }| { result.push(chance, misses.with(hit, 2 * hits)) },
        )?;
        Ok(result)
    })
}
