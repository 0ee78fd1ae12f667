//! How many dice do something: the binomial, hypergeometric and negative binomial distributions.
//!
//! In floats, each is built outward from its peak by the ratios of neighbours, then scaled to add up to 1.
//! That needs no factorial or power, so nothing overflows and every machine gives the same bits.
//! Fractions cannot overflow and must lose no count, so they take the textbook formulas.

use super::{Dist, FAINTEST};
use crate::Fallible;
use crate::exact::budget::{Budget, price};
use crate::exact::chance::{Chance, no_fractions};

/// The chances of consecutive counts. It can be filled again, to save allocating.
#[derive(Default)]
pub(in crate::exact) struct CountChances<C> {
    first: u64,
    chances: Vec<C>,
}

impl<C: Chance> CountChances<C> {
    /// Becomes the number of hits among `dice`. Only the ratio of `hit` to `miss` matters.
    pub fn set_binomial(&mut self, dice: u64, hit: &C, miss: &C, budget: &Budget) -> Fallible<()> {
        if C::IS_EXACT {
            return self.set_whole_binomial(dice, hit, miss, budget);
        }
        let hit = hit.to_f64();
        let miss = miss.to_f64();
        let peak = ((dice as f64 + 1.0) * (hit / (hit + miss))).min(dice as f64) as u64;
        let ratio_to_next = |hits: u64| (dice - hits) as f64 * hit / ((hits + 1) as f64 * miss);
        self.fill_from_peak(
            peak,
            ratio_to_next,
            |hits, chance| hits < dice && chance > FAINTEST,
            budget,
        )
    }

    /// Becomes the number of `hits` among so many cards `drawn` from those and the `misses`.
    pub fn set_hypergeometric(
        &mut self,
        drawn: u64,
        hits: u64,
        misses: u64,
        budget: &Budget,
    ) -> Fallible<()> {
        if C::IS_EXACT {
            return self.set_whole_hypergeometric(drawn, hits, misses, budget);
        }
        let peak =
            (u128::from(drawn + 1) * u128::from(hits + 1) / u128::from(hits + misses + 2)) as u64;
        // Just under the fewest hits that are possible this is infinite, which gives that count a chance of 0.
        let ratio_to_next = |count: u64| {
            (hits - count) as f64 * (drawn - count) as f64
                / ((count + 1) as f64 * (misses + count + 1 - drawn) as f64)
        };
        self.fill_from_peak(
            peak,
            ratio_to_next,
            |count, chance| count < drawn.min(hits) && chance > FAINTEST,
            budget,
        )
    }

    fn set_whole_binomial(
        &mut self,
        dice: u64,
        hit: &C,
        miss: &C,
        budget: &Budget,
    ) -> Fallible<()> {
        self.chances.clear();
        if !hit.is_possible() || !miss.is_possible() {
            self.first = if hit.is_possible() { dice } else { 0 };
            self.chances.push(C::ONE);
            return Ok(());
        }
        budget.check_memory(dice, 2 * size_of::<C>())?;
        self.first = 0;
        let mut either = miss.clone();
        either.add(hit);
        let odds = hit.power(1).over(miss);
        let mut ways = C::ONE;
        let mut each_way = miss.power(dice).over(&either.power(dice));
        for hits in 0..=dice {
            budget.charge(1, price::OPERATION)?;
            self.chances.push(ways.times(&each_way));
            ways = ways.times_ratio(dice - hits, hits + 1);
            each_way = each_way.times(&odds);
        }
        Ok(())
    }

    fn set_whole_hypergeometric(
        &mut self,
        drawn: u64,
        hits: u64,
        misses: u64,
        budget: &Budget,
    ) -> Fallible<()> {
        self.chances.clear();
        self.first = drawn.saturating_sub(misses);
        let mut ways = choose::<C>(hits, self.first, budget)?.times(&choose(
            misses,
            drawn - self.first,
            budget,
        )?);
        let each_way = C::ONE.over(&choose(hits + misses, drawn, budget)?);
        for count in self.first..=drawn.min(hits) {
            budget.charge(1, price::OPERATION)?;
            self.chances.push(ways.times(&each_way));
            ways = ways
                .times_ratio(hits - count, count + 1)
                .times_ratio(drawn - count, misses + count + 1 - drawn);
        }
        Ok(())
    }

    /// `ratio_to_next` is the chance of one more than a count, over the chance of that count.
    /// `needs_next` says whether to go past a count, given its chance as a share of the peak's.
    fn fill_from_peak(
        &mut self,
        peak: u64,
        ratio_to_next: impl Fn(u64) -> f64,
        needs_next: impl Fn(u64, f64) -> bool,
        budget: &Budget,
    ) -> Fallible<()> {
        self.chances.clear();
        let mut chance = 1.0;
        self.first = peak;
        while self.first > 0 && chance > FAINTEST {
            budget.charge(1, price::OPERATION)?;
            self.first -= 1;
            chance /= ratio_to_next(self.first);
            self.chances.push(C::from_f64(chance));
        }
        self.chances.reverse();
        self.chances.push(C::ONE);

        let mut count = peak;
        let mut chance = 1.0;
        while needs_next(count, chance) {
            budget.charge(1, price::OPERATION)?;
            budget.check_memory(self.chances.len(), 2 * size_of::<C>())?;
            chance *= ratio_to_next(count);
            count += 1;
            self.chances.push(C::from_f64(chance));
        }

        let sum = C::sum(self.chances.iter().cloned());
        self.chances
            .iter_mut()
            .for_each(|chance| *chance = chance.over(&sum));
        Ok(())
    }

    /// Each possible count with its chance, in ascending order.
    pub fn outcomes(&self) -> impl Iterator<Item = (u64, C)> {
        (self.first..)
            .zip(self.chances.iter().cloned())
            .filter(|(_, chance)| chance.is_possible())
    }
}

/// How many ways there are to choose `some` of `all`.
fn choose<C: Chance>(all: u64, some: u64, budget: &Budget) -> Fallible<C> {
    let fewer = some.min(all - some);
    budget.charge(fewer, price::OPERATION)?;
    Ok((0..fewer).fold(C::ONE, |ways, chosen| {
        ways.times_ratio(all - chosen, chosen + 1)
    }))
}

/// How many draws hit before `misses` of them have missed. It has no end, so it is cut off.
pub(in crate::exact) fn negative_binomial<'b, C: Chance>(
    misses: u64,
    hit: &C,
    miss: &C,
    budget: &'b Budget,
) -> Fallible<Dist<'b, C>> {
    if misses == 0 || !hit.is_possible() {
        return Ok(Dist::Certain(0));
    }
    if C::IS_EXACT {
        return Err(no_fractions("these dice can explode again and again"));
    }
    let hit = hit.to_f64();
    let miss = miss.to_f64();
    let ratio_to_next = |hits: u64| hit * (misses as f64 + hits as f64) / (hits as f64 + 1.0);
    // The ratios never rise. So once they are under 1, a geometric series bounds all that follows.
    let chance_beyond = |hits: u64, chance: f64| {
        let ratio = ratio_to_next(hits);
        if ratio < 1.0 {
            chance * ratio / (1.0 - ratio)
        } else {
            f64::MAX
        }
    };
    let peak = ((misses - 1) as f64 * hit / miss).min(1e18) as u64;
    let mut counts = CountChances::<C>::default();
    counts.fill_from_peak(
        peak,
        ratio_to_next,
        |hits, chance| chance_beyond(hits, chance) > budget.largest_cut(),
        budget,
    )?;
    let tail = counts
        .outcomes()
        .last()
        .map_or(0.0, |(hits, chance)| chance_beyond(hits, chance.to_f64()));
    let memory = budget.reserve(counts.chances.len(), size_of::<C>())?;
    Ok(Dist::dense(
        counts.first as i64,
        counts.chances,
        tail,
        memory,
    ))
}
