//! Exploding dice.
//!
//! A die that explodes starts a chain: some extra dice that explode in turn, then one that stops. So
//! `n` chains hold just `n` dice that stop, and a negative binomial number that explode. Given that
//! number the dice are independent, so each number is one case with two more groups. The numbers have
//! no end, and cutting them off is where tails come from.
//!
//! Compounding adds each chain into its die. That changes the die's distribution and not the number
//! of dice, so the pool stays one case.

use super::split::{GroupSplit, for_each_split, replace_groups};
use crate::exact::budget::{Budget, price};
use crate::exact::chance::Chance;
use crate::exact::dist::{Conditional, Dist, negative_binomial};
use crate::exact::pool::{DiceGroup, GroupedPool, PoolDist};
use crate::rules::points::AnyOf;
use crate::{Binary, Explode, Extras, Faces, Fallible};

pub(super) fn apply<'b, C: Chance>(
    rule: &Explode,
    pool: &GroupedPool<'b, C>,
    faces: &Faces,
    budget: &'b Budget,
) -> Fallible<PoolDist<'b, C>> {
    let Explode {
        when: _,
        extras,
        penetrates,
    } = *rule;
    ExtraDie::new(
        Dist::of_faces(faces, budget)?,
        rule.trigger(faces).into(),
        penetrates.into(),
        budget,
    )?
    .explode(pool, extras)
}

/// The die that an explosion draws.
pub(super) struct ExtraDie<'b, C> {
    fresh: Dist<'b, C>,
    trigger: AnyOf,
    /// What is taken off its face.
    penalty: i64,
    /// Its value, given that its face explodes.
    exploding: Conditional<'b, C>,
    /// Its value, given that its face does not.
    stopping: Conditional<'b, C>,
    budget: &'b Budget,
}

impl<'b, C: Chance> ExtraDie<'b, C> {
    pub fn new(
        fresh: Dist<'b, C>,
        trigger: AnyOf,
        penalty: i64,
        budget: &'b Budget,
    ) -> Fallible<Self> {
        let value_given = |explodes| -> Fallible<Conditional<'b, C>> {
            let Some(Conditional { chance, dist }) =
                fresh.given_that(|face| trigger.passes(face) == explodes, budget)?
            else {
                return Ok(Conditional::IMPOSSIBLE);
            };
            Ok(Conditional {
                chance,
                dist: dist.map(budget, |face| Binary::Subtract.apply(face, penalty))?,
            })
        };
        let exploding = value_given(true)?;
        let stopping = value_given(false)?;
        Ok(Self {
            fresh,
            trigger,
            penalty,
            exploding,
            stopping,
            budget,
        })
    }

    /// The pool with all its extra dice.
    pub fn explode(&self, pool: &GroupedPool<'b, C>, extras: Extras) -> Fallible<PoolDist<'b, C>> {
        match extras {
            // These differ only in the order of the dice.
            Extras::Chained | Extras::Waves => {
                replace_groups(pool, self.budget, |group| self.explode_group(group))
            }
            Extras::Compounded => PoolDist::just(self.compound(pool)?, self.budget),
        }
    }

    /// The pool with so many `chains` added, which together stop at `cap` dice.
    pub fn capped(
        &self,
        pool: &GroupedPool<'b, C>,
        chains: u64,
        cap: u64,
    ) -> Fallible<PoolDist<'b, C>> {
        let mut result = PoolDist::with_tail(0.0, self.budget);
        // The chance of drawing on, by how many chains have stopped.
        let mut going = vec![C::ONE];
        for drawn in 0..=cap {
            self.budget.charge(going.len() + 1, price::ALLOCATION)?;
            let mut next = vec![C::ZERO; (drawn + 1).min(chains) as usize + 1];
            for (stopped, chance) in (0..).zip(&going).filter(|(_, chance)| chance.is_possible()) {
                if stopped == chains || drawn == cap {
                    let ended = pool
                        .clone()
                        .with(&self.stopping.dist, stopped)
                        .with(&self.exploding.dist, drawn - stopped);
                    result.push(chance.clone(), ended)?;
                } else {
                    next[stopped as usize].add(&chance.times(&self.exploding.chance));
                    next[stopped as usize + 1].add(&chance.times(&self.stopping.chance));
                }
            }
            going = next;
            if !going.iter().any(C::is_possible) {
                break;
            }
        }
        Ok(result)
    }

    /// How many extra dice explode, in so many chains.
    fn exploding_count(&self, chains: u64) -> Fallible<Dist<'b, C>> {
        negative_binomial(
            chains,
            &self.exploding.chance,
            &self.stopping.chance,
            self.budget,
        )
    }

    /// The pool with a chain added into each die that explodes.
    fn compound(&self, pool: &GroupedPool<'b, C>) -> Fallible<GroupedPool<'b, C>> {
        let budget = self.budget;
        let can_explode = |group: &DiceGroup<C>| {
            group
                .die
                .outcomes()
                .any(|(value, _)| self.trigger.passes(value))
        };
        if C::IS_EXACT && !pool.groups.iter().any(can_explode) {
            // A chain that never starts is no reason to refuse fractions.
            return Ok(pool.clone());
        }
        let exploded = self
            .exploding
            .dist
            .random_sum_of(&self.exploding_count(1)?, budget)?;
        let chain = exploded.plus(&self.stopping.dist, budget)?;
        pool.clone().map_dice(|die| {
            die.replace_where(&self.trigger, budget, |hit| hit.plus(&chain, budget))
        })
    }

    /// The dice of the group, with all their extra dice.
    pub fn explode_group(&self, group: &DiceGroup<'b, C>) -> Fallible<PoolDist<'b, C>> {
        let mut result = PoolDist::with_tail(group.tail(), self.budget);
        if self.penalty == 0 && self.fresh.is_same(&group.die) {
            // The group's dice are just like extra dice, so each is the first of a chain: far fewer cases.
            self.add_chains(&mut result, &C::ONE, GroupedPool::default(), group.count)?;
        } else {
            for_each_split(
                group,
                &self.trigger,
                self.budget,
                |GroupSplit {
                     chance,
                     misses,
                     hit,
                     hits,
                 }| {
                    self.add_chains(&mut result, &chance, misses.with(hit, hits), hits)
                },
            )?;
        }
        Ok(result)
    }

    /// Shares `chance` among the cases of `pool` with so many chains added.
    fn add_chains(
        &self,
        result: &mut PoolDist<'b, C>,
        chance: &C,
        pool: GroupedPool<'b, C>,
        chains: u64,
    ) -> Fallible<()> {
        let pool = pool.with(&self.stopping.dist, chains);
        let exploding_count = self.exploding_count(chains)?;
        result.tail += chance.weigh(exploding_count.tail());
        for (count, share) in exploding_count.outcomes() {
            result.push(
                chance.times(&share),
                pool.clone().with(&self.exploding.dist, count as u64),
            )?;
        }
        Ok(())
    }
}
