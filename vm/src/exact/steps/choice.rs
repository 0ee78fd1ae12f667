//! Picking dice, and keeping or dropping them.
//!
//! A choice by value splits each group. One by rank needs the values themselves, but not their order: each part of
//! it picks the earliest dice of a value, so together they pick as many as the part that picks the most.

use super::split::{GroupSplit, for_each_split, replace_groups};
use crate::exact::budget::Budget;
use crate::exact::chance::Chance;
use crate::exact::pool::{GroupedPool, Multiset, PoolDist, ValueCount};
use crate::rules::points::AnyOf;
use crate::{Choice, Fallible, Filter};

pub(super) fn filter<'b, C: Chance>(
    rule: &Filter,
    pool: &GroupedPool<'b, C>,
    budget: &'b Budget,
) -> Fallible<PoolDist<'b, C>> {
    let Filter {
        choice,
        keeps,
        scale: _,
    } = rule;
    let values = rule.values();
    if choice.has_ranks() {
        return by_rank(choice, &values, pool, budget, |all, picked| {
            pool.showing(&if *keeps { picked } else { all.without(&picked) })
        });
    }
    replace_groups(pool, budget, |group| {
        let mut result = PoolDist::with_tail(group.tail(), budget);
        for_each_split(
            group,
            &values,
            budget,
            |GroupSplit {
                 chance,
                 misses,
                 hit,
                 hits,
             }| {
                result.push(
                    chance,
                    if *keeps {
                        GroupedPool::default().with(hit, hits)
                    } else {
                        misses
                    },
                )
            },
        )?;
        Ok(result)
    })
}

/// The pool that `change` makes of each way for the dice to fall, given all their values and those that are picked.
pub(super) fn by_rank<'b, C: Chance>(
    choice: &Choice,
    values: &AnyOf,
    pool: &GroupedPool<'b, C>,
    budget: &'b Budget,
    change: impl Fn(&Multiset, Multiset) -> GroupedPool<'b, C>,
) -> Fallible<PoolDist<'b, C>> {
    let mut result = PoolDist::with_tail(pool.tail(), budget);
    PoolDist::just(pool.clone(), budget)?.for_each_multiset(|all, chance| {
        let size = all.size();
        let mut below = 0;
        let picked = all.tallies().iter().map(|&ValueCount { value, count }| {
            let as_lowest = u64::from(choice.lowest).saturating_sub(below);
            below += count;
            let as_highest = u64::from(choice.highest).saturating_sub(size - below);
            ValueCount {
                value,
                count: if values.passes(value) {
                    count
                } else {
                    as_lowest.max(as_highest).min(count)
                },
            }
        });
        result.push(chance, change(all, picked.collect()))
    })?;
    Ok(result)
}
