//! The values that a pool shows, without their order.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::Fallible;
use crate::exact::budget::{Budget, Reservation, price};
use crate::exact::chance::Chance;

/// How many dice show a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::exact) struct ValueCount {
    pub value: i64,
    pub count: u64,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::exact) struct Multiset(SmallVec<[ValueCount; 4]>);

impl Multiset {
    /// One for each value that is there, in ascending order.
    pub fn tallies(&self) -> &[ValueCount] {
        &self.0
    }

    /// How many dice there are.
    pub fn size(&self) -> u64 {
        self.0.iter().map(|tally| tally.count).sum()
    }

    pub fn contains(&self, value: i64) -> bool {
        self.0
            .binary_search_by_key(&value, |tally| tally.value)
            .is_ok()
    }

    /// Each die's value, in ascending order.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = i64> {
        self.0
            .iter()
            .flat_map(|tally| std::iter::repeat_n(tally.value, tally.count as usize))
    }

    /// These values, less one equal value for each of the `unwanted`.
    pub fn without(&self, unwanted: &Self) -> Self {
        let owed = |value| {
            unwanted
                .0
                .binary_search_by_key(&value, |it| it.value)
                .map_or(0, |at| unwanted.0[at].count)
        };
        self.0
            .iter()
            .map(|&ValueCount { value, count }| ValueCount {
                value,
                count: count.saturating_sub(owed(value)),
            })
            .collect()
    }

    #[inline]
    pub fn insert(&mut self, more: ValueCount) {
        if more.count == 0 {
            return;
        }
        if self.0.last().is_none_or(|last| last.value < more.value) {
            return self.0.push(more);
        }
        match self
            .0
            .binary_search_by_key(&more.value, |tally| tally.value)
        {
            Ok(at) => self.0[at].count += more.count,
            Err(at) => self.0.insert(at, more),
        }
    }
}

impl FromIterator<ValueCount> for Multiset {
    fn from_iter<I: IntoIterator<Item = ValueCount>>(tallies: I) -> Self {
        let mut values = Self::default();
        tallies.into_iter().for_each(|tally| values.insert(tally));
        values
    }
}

/// Multisets with their chances.
pub(in crate::exact) struct MultisetMixture<'b, C> {
    chances: BTreeMap<Multiset, C>,
    budget: &'b Budget,
    memory: Reservation<'b>,
}

impl<'b, C: Chance> MultisetMixture<'b, C> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            chances: BTreeMap::new(),
            budget,
            memory: Reservation::empty(budget),
        }
    }

    /// The empty multiset, for certain.
    pub fn of_no_dice(budget: &'b Budget) -> Fallible<Self> {
        let mut mixture = Self::new(budget);
        mixture.add_extended(
            &Multiset::default(),
            ValueCount { value: 0, count: 0 },
            C::ONE,
        )?;
        Ok(mixture)
    }

    /// Adds `chance` to the multiset that has `values` and `more`.
    pub fn add_extended(&mut self, values: &Multiset, more: ValueCount, chance: C) -> Fallible<()> {
        let mut values = values.clone();
        values.insert(more);
        self.add(values, chance)
    }

    pub fn add(&mut self, values: Multiset, chance: C) -> Fallible<()> {
        self.budget.charge(
            price::LOOK_UP + price::OPERATION * 4 * values.0.len() as u64,
            1,
        )?;
        let bytes = 2 * size_of::<(Multiset, C)>() + values.0.capacity() * size_of::<ValueCount>();
        let known = self.chances.len();
        self.chances.entry(values).or_default().add(&chance);
        self.memory.grow(self.chances.len() - known, bytes)
    }

    /// How many multisets there are.
    pub fn size(&self) -> usize {
        self.chances.len()
    }

    /// Each multiset with its chance, in an order that is the same on every machine.
    pub fn outcomes(&self) -> impl Iterator<Item = (&Multiset, C)> {
        self.chances
            .iter()
            .map(|(values, chance)| (values, chance.clone()))
    }
}
