//! The ways to read a grouped pool.
//!
//! Each takes the cheapest way that is open. Dice that are all certain need only sorting. Dice that
//! are all kept are independent, so their total is a plain sum. Anything else is placed face by face (`kept.rs`).

use smallvec::SmallVec;

use super::grouped::{Worth, overlap};
use super::kept::{KeptDice, accumulate};
use super::{GroupedPool, Multiset, MultisetMixture, ValueCount};
use crate::exact::budget::Budget;
use crate::exact::chance::Chance;
use crate::exact::dist::{Dist, Mixture};
use crate::rules::score::Scoring;
use crate::{Fallible, Problem, Test};

impl<'b, C: Chance> GroupedPool<'b, C> {
    /// The sum of what the kept dice are worth.
    pub fn total(&self, budget: &'b Budget) -> Fallible<Dist<'b, C>> {
        if let Some(kept) = self.certain_dice() {
            let mut sum = 0_i128;
            for KeptDice {
                value,
                count,
                worth,
            } in kept
            {
                sum += i128::from(worth.of(value)?) * i128::from(count);
            }
            return i64::try_from(sum)
                .map(Dist::Certain)
                .map_err(|_| Problem::overflow());
        }
        if self.kept.is_empty() {
            return Ok(Dist::Certain(0));
        }
        if !self.keeps_all() {
            let mut total: Mixture<C> = accumulate(self, budget)?;
            total.tail = self.tail();
            return total.finish();
        }
        let mut sum = Dist::Certain(0);
        for group in &self.groups {
            let each = if group.worth == Worth::default() {
                group.die.clone()
            } else {
                group.die.map(budget, |value| group.worth.of(value))?
            };
            sum = sum.plus(&each.sum_of(group.count, budget)?, budget)?;
        }
        Ok(sum)
    }

    /// How many dice are kept.
    pub fn length(&self) -> Dist<'b, C> {
        Dist::Certain((self.kept.end - self.kept.start) as i64)
    }

    /// How many kept dice pass `test`.
    pub fn count(&self, test: Test, budget: &'b Budget) -> Fallible<Dist<'b, C>> {
        self.clone()
            .scored(Scoring {
                success: test,
                failure: Test::NEVER,
            })
            .total(budget)
    }

    /// The `rank`-th highest kept value, or 0 if there is none.
    pub fn nth(&self, rank: i64, budget: &'b Budget) -> Fallible<Dist<'b, C>> {
        match self.kept.end.checked_sub(rank as u64) {
            Some(at) if self.kept.contains(&at) => Self {
                kept: at..at + 1,
                ..self.clone()
            }
            .total(budget),
            Some(_) | None => Ok(Dist::Certain(0)),
        }
    }

    /// The most frequent kept value: the higher on a tie, and 0 for no dice.
    pub fn commonest(&self, budget: &'b Budget) -> Fallible<Dist<'b, C>> {
        let mut mixture = Mixture::with_tail(self.tail(), budget);
        self.for_each_multiset(budget, |kept, chance| {
            let commonest = kept.tallies().iter().max_by_key(|tally| tally.count);
            mixture.add_value(commonest.map_or(0, |tally| tally.value), chance)
        })?;
        mixture.finish()
    }

    /// Hands `take` each multiset of values that can be kept, with its chance.
    pub fn for_each_multiset<E: From<Problem>>(
        &self,
        budget: &'b Budget,
        mut take: impl FnMut(&Multiset, C) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Some(values) = self.certain_values() {
            return take(&values, C::ONE);
        }
        if self.kept.is_empty() {
            return take(&Multiset::default(), C::ONE);
        }
        let multisets: MultisetMixture<C> = accumulate(self, budget)?;
        multisets
            .outcomes()
            .try_for_each(|(values, chance)| take(values, chance))
    }

    /// The kept values, if no die is random.
    pub(super) fn certain_values(&self) -> Option<Multiset> {
        Some(
            self.certain_dice()?
                .iter()
                .map(|dice| ValueCount {
                    value: dice.value,
                    count: dice.count,
                })
                .collect(),
        )
    }

    /// The kept dice in ascending order, if no die is random.
    fn certain_dice(&self) -> Option<SmallVec<[KeptDice; 8]>> {
        let mut sorted = SmallVec::<[KeptDice; 8]>::new();
        for group in &self.groups {
            sorted.push(KeptDice {
                value: group.die.certain()?,
                count: group.count,
                worth: group.worth,
            });
        }
        sorted.sort_by_key(|dice| dice.value);
        let mut below = 0;
        for dice in &mut sorted {
            let ranks = below..below + dice.count;
            below = ranks.end;
            dice.count = overlap(&ranks, &self.kept);
        }
        sorted.retain(|dice| dice.count > 0);
        Some(sorted)
    }
}
