//! The distribution of a pool.
//!
//! Listing every way that `100d20` can fall is out of the question. So a pool stays in the form
//! "100 independent dice like this one" for as long as it can: a [`GroupedPool`]. Where its size or
//! make-up is itself random, it is a weighted choice among such cases: a [`PoolDist`]. Only when a
//! step must know just which values were kept is a case enumerated, as one case for each multiset.

mod deal;
mod grouped;
mod kept;
mod lists;
mod multiset;
mod readings;

pub(super) use self::grouped::{DiceGroup, GroupedPool, Worth};
pub(super) use self::multiset::{Multiset, MultisetMixture, ValueCount};
use super::budget::{Budget, Reservation, price};
use super::chance::Chance;
use super::dist::{Dist, Mixture};
use crate::Fallible;

/// One of some grouped pools, each with its chance.
pub(super) struct PoolDist<'b, C> {
    cases: Vec<(C, GroupedPool<'b, C>)>,
    /// The chance of the cases that were cut off. The dice of a case have tails of their own.
    pub tail: f64,
    budget: &'b Budget,
    memory: Reservation<'b>,
}

impl<'b, C: Chance> PoolDist<'b, C> {
    /// One with no cases yet.
    pub fn with_tail(tail: f64, budget: &'b Budget) -> Self {
        Self {
            cases: Vec::new(),
            tail,
            budget,
            memory: Reservation::empty(budget),
        }
    }

    /// One with a single case.
    pub fn just(case: GroupedPool<'b, C>, budget: &'b Budget) -> Fallible<Self> {
        let mut pool = Self::with_tail(0.0, budget);
        pool.push(C::ONE, case)?;
        Ok(pool)
    }

    /// Each case with its chance.
    pub fn cases(&self) -> impl Iterator<Item = (C, &GroupedPool<'b, C>)> {
        self.cases
            .iter()
            .map(|(chance, case)| (chance.clone(), case))
    }

    pub fn case_count(&self) -> usize {
        self.cases.len()
    }

    /// The case at this place, with its chance.
    pub fn case(&self, place: usize) -> (&C, &GroupedPool<'b, C>) {
        let (chance, case) = &self.cases[place];
        (chance, case)
    }

    /// The case, if there is only one.
    pub fn only_case(&self) -> Option<&GroupedPool<'b, C>> {
        if let ([(_, only)], 0.0) = (&self.cases[..], self.tail) {
            Some(only)
        } else {
            None
        }
    }

    /// The kept values, if they are certain.
    pub fn certain(&self) -> Fallible<Option<Multiset>> {
        let Some(only) = self.only_case() else {
            return Ok(None);
        };
        self.budget.charge(only.groups.len(), price::OPERATION)?;
        Ok(only.certain_values())
    }

    /// The chance, at most, that its case or one of its dice was cut off.
    pub fn whole_tail(&self) -> f64 {
        self.tail
            + self
                .cases()
                .map(|(chance, case)| chance.weigh(case.tail()))
                .sum::<f64>()
    }

    /// Hands `take` each multiset that each case can keep, with its chance.
    pub fn for_each_multiset(
        &self,
        mut take: impl FnMut(&Multiset, C) -> Fallible<()>,
    ) -> Fallible<()> {
        self.cases().try_for_each(|(chance, case)| {
            self.charge_for(case)?;
            case.for_each_multiset(self.budget, |values, share| {
                take(values, chance.times(&share))
            })
        })
    }

    pub fn push(&mut self, chance: C, case: GroupedPool<'b, C>) -> Fallible<()> {
        self.charge_for(&case)?;
        self.memory.grow(
            1,
            2 * size_of::<(C, GroupedPool<C>)>()
                + case.groups.capacity() * size_of::<DiceGroup<C>>(),
        )?;
        if chance.is_possible() {
            self.cases.push((chance, case));
        }
        Ok(())
    }

    fn charge_for(&self, case: &GroupedPool<C>) -> Fallible<()> {
        self.budget.charge(
            price::ALLOCATION + price::OPERATION * case.groups.len() as u64,
            1,
        )
    }

    /// Adds the cases of `other`, each with its chance times `weight`.
    pub fn add(&mut self, other: &Self, weight: &C) -> Fallible<()> {
        self.tail += weight.weigh(other.tail);
        other
            .cases()
            .try_for_each(|(chance, case)| self.push(chance.times(weight), case.clone()))
    }

    /// The pool with `change` made to each case.
    pub fn map(
        &self,
        mut change: impl FnMut(GroupedPool<'b, C>) -> Fallible<GroupedPool<'b, C>>,
    ) -> Fallible<Self> {
        let mut result = Self::with_tail(self.tail, self.budget);
        for (chance, case) in self.cases() {
            result.push(chance, change(case.clone())?)?;
        }
        Ok(result)
    }

    /// The same pool, as one case for each multiset of values that it can keep.
    pub fn enumerated(&self) -> Fallible<Self> {
        self.enumerated_where(|_| true)
    }

    /// The same pool, with no dropped dice left in it. A case that drops some is enumerated, since
    /// the dice that it keeps are not independent.
    pub fn without_dropped(&self) -> Fallible<Self> {
        self.enumerated_where(|case| !case.keeps_all())
    }

    fn enumerated_where(&self, is_wanted: impl Fn(&GroupedPool<C>) -> bool) -> Fallible<Self> {
        let mut result = Self::with_tail(self.tail, self.budget);
        for (chance, case) in self.cases() {
            if is_wanted(case) {
                result.tail += chance.weigh(case.tail());
                case.for_each_multiset(self.budget, |kept, share| {
                    result.push(chance.times(&share), case.showing(kept))
                })?;
            } else {
                result.push(chance, case.clone())?;
            }
        }
        Ok(result)
    }

    /// The number that `read` makes of the pool.
    pub fn reduce(
        &self,
        mut read: impl FnMut(&GroupedPool<'b, C>) -> Fallible<Dist<'b, C>>,
    ) -> Fallible<Dist<'b, C>> {
        if let Some(only) = self.only_case() {
            self.charge_for(only)?;
            return read(only);
        }
        let mut mixture = Mixture::with_tail(self.tail, self.budget);
        for (chance, case) in self.cases() {
            self.charge_for(case)?;
            mixture.add(&read(case)?, &chance)?;
        }
        mixture.finish()
    }

    /// The dice of this pool and of an independent one.
    pub fn join(&self, other: &Self) -> Fallible<Self> {
        let left = self.without_dropped()?;
        let right = other.without_dropped()?;
        let mut result = Self::with_tail(left.tail + right.tail, self.budget);
        for (left_chance, left_case) in left.cases() {
            for (right_chance, right_case) in right.cases() {
                let joined = left_case.join(right_case);
                if joined.size() > self.budget.limits.dice {
                    return Err(self.budget.limits.too_many_dice());
                }
                result.push(left_chance.times(&right_chance), joined)?;
            }
        }
        Ok(result)
    }
}
