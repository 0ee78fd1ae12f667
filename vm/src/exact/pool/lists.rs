//! The functions that make one list from another. Each must agree with its plain definition in
//! `rules/lists.rs`. None of them needs the order of a pool to know which values it gives.

use super::{DiceGroup, GroupedPool, Multiset, MultisetMixture, PoolDist, ValueCount};
use crate::exact::budget::{Budget, price};
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::{Fallible, Regroup, range_len};

impl<'b, C: Chance> PoolDist<'b, C> {
    /// The list `from..to`.
    pub fn range(from: i64, to: i64, budget: &'b Budget) -> Fallible<Self> {
        let len = range_len(from, to, &budget.limits)?;
        budget.check_work(len.into(), price::OPERATION)?;
        budget.check_memory(len, size_of::<DiceGroup<C>>())?;
        let groups = (from..=to)
            .map(|value| DiceGroup::new(Dist::Certain(value), 1))
            .collect();
        Self::just(
            GroupedPool {
                groups,
                kept: 0..len,
                ..GroupedPool::default()
            },
            budget,
        )
    }

    pub fn regrouped(&self, regroup: Regroup) -> Fallible<Self> {
        if let Some(values) = self.certain()? {
            return Self::just(GroupedPool::list(&regrouped(regroup, &values)), self.budget);
        }
        let mut lists = MultisetMixture::new(self.budget);
        self.for_each_multiset(|values, chance| lists.add(regrouped(regroup, values), chance))?;
        Self::of_lists(&lists, self.whole_tail(), self.budget)
    }

    /// This pool, less the elements of an independent one.
    pub fn without(&self, unwanted: &Self) -> Fallible<Self> {
        let budget = self.budget;
        if let Some(values) = self.certain()?
            && let Some(unwanted) = unwanted.certain()?
        {
            return Self::just(GroupedPool::list(&values.without(&unwanted)), budget);
        }
        let left = self.multisets()?;
        let right = unwanted.multisets()?;
        budget.check_work(left.size() as u128 * right.size() as u128, price::LOOK_UP)?;
        let mut lists = MultisetMixture::new(budget);
        for (values, chance) in left.outcomes() {
            for (unwanted, share) in right.outcomes() {
                budget.charge(values.tallies().len(), price::OPERATION)?;
                lists.add(values.without(unwanted), chance.times(&share))?;
            }
        }
        Self::of_lists(&lists, self.whole_tail() + unwanted.whole_tail(), budget)
    }

    fn multisets(&self) -> Fallible<MultisetMixture<'b, C>> {
        let mut multisets = MultisetMixture::new(self.budget);
        self.for_each_multiset(|values, chance| multisets.add(values.clone(), chance))?;
        Ok(multisets)
    }

    fn of_lists(lists: &MultisetMixture<C>, tail: f64, budget: &'b Budget) -> Fallible<Self> {
        let mut pool = Self::with_tail(tail, budget);
        lists
            .outcomes()
            .try_for_each(|(values, chance)| pool.push(chance, GroupedPool::list(values)))?;
        Ok(pool)
    }
}

fn regrouped(regroup: Regroup, values: &Multiset) -> Multiset {
    let tallies = values.tallies();
    let one = |value| ValueCount { value, count: 1 };
    match regroup {
        Regroup::Distinct => tallies.iter().map(|tally| one(tally.value)).collect(),
        Regroup::Sets => tallies
            .iter()
            .map(|tally| one(tally.count as i64))
            .collect(),
        Regroup::Runs => {
            let runs = tallies.chunk_by(|lower, higher| lower.value + 1 == higher.value);
            runs.map(|run| one(run.len() as i64)).collect()
        }
    }
}
