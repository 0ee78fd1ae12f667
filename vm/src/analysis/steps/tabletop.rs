//! The steps whose compare points are sets, and are never rolled.

use super::explode::AbstractExtraDie;
use crate::analysis::Horizon;
use crate::analysis::cost::{Cost, most_repeats};
use crate::analysis::interval::{Interval, UNBOUNDED};
use crate::analysis::pool::AbstractPool;
use crate::limits::STEPS_TO_RANK;
use crate::rules::points::SomeFaces;
use crate::{Deduction, Effect, Explode, Filter, Landing, Test, Unary, Valuation, Wave};

/// From the lowest of some faces to the highest, which are both reached.
fn ends_of(faces: SomeFaces) -> Option<Interval> {
    faces
        .ends
        .map(|(low, high)| Interval::exactly(low).union(Interval::exactly(high)))
}

impl AbstractPool {
    /// Each die stays or ends on a face that can stand. The extra dice of an explosion are such faces too.
    pub(super) fn land(&mut self, landing: Landing, horizon: Horizon, cost: &mut Cost) {
        let die = self.die.clone();
        let rule = die.faces().map(|faces| landing.on(faces));
        let standing = |test: Option<Test>| match &rule {
            Some(rule) => ends_of(rule.standing(test.unwrap_or(Test::ALWAYS))),
            None => die.passing(None),
        };
        let Some(fresh) = standing(None) else { return };
        let size = die.size();
        let mut dice = self.len().high.value as f64;
        if self.chain.is_none() && self.single == Some(die.interval()) && rule.is_some() {
            // Each end either stands, or is replaced by any face that does.
            self.single = Some(fresh);
        } else {
            self.widen();
            self.admit(fresh);
        }
        if let Some(Explode {
            when: _,
            extras,
            penetrates,
        }) = landing.explosion()
        {
            // A face that is replaced once is still likelier than one in `size` squared.
            let goes_on = rule
                .as_ref()
                .map_or(1.0 - 1.0 / (size * size), |rule| rule.chance_of_exploding());
            let extra = AbstractExtraDie {
                trigger: rule.as_ref().map(|rule| rule.explodes),
                goes_on,
                passing: &standing,
            };
            dice += self.add_chains(extra, extras, penetrates, horizon, cost);
        }
        let stands = rule.map_or(1.0, |rule| rule.standing(Test::ALWAYS).count as f64) / size;
        cost.draw(2.0 * dice, size);
        cost.dice += most_repeats(2.0 * dice, 1.0 - stands);
    }

    /// Any die may stay or become a fresh one, and fresh ones may be added.
    pub(super) fn wave(&mut self, wave: Wave, horizon: Horizon, cost: &mut Cost) {
        self.widen();
        self.admit(self.die.interval());
        let dice = self.count.high.value as f64;
        let size = self.die.size();
        let goes_on = match self.die.faces() {
            // The roll fails before it draws.
            Some(faces) if wave.check_end(faces).is_err() => return,
            Some(faces) => 1.0 - wave.unpicked(faces).count as f64 / size,
            None if wave.is_open_ended() => self.die.chance(None),
            None => 1.0,
        };
        let capped = |draws: f64| wave.cap().map_or(draws, |cap| draws.min(cap as f64));
        match wave.effect {
            Effect::ReplaceOnce { cap: _ } => cost.draw(capped(dice), size),
            Effect::ReplaceUntilNone => {
                cost.draw(dice, size);
                cost.dice += most_repeats(dice, goes_on);
            }
            Effect::Add {
                repeats: false,
                cap: _,
            } => {
                cost.draw(capped(dice), size);
                self.add_elements(capped(dice));
            }
            Effect::Add { repeats: true, cap } => {
                // A new die takes a rank only by beating the one that held it, which each rank allows once for each face.
                let chains = dice
                    + (f64::from(wave.choice.highest) + f64::from(wave.choice.lowest))
                        * (size + 1.0);
                let added = capped(chains + horizon.most_repeats(chains, goes_on));
                cost.draw(added, size);
                self.add_elements(added);
                if wave.choice.has_ranks() {
                    cost.steps += added * self.rows * STEPS_TO_RANK as f64;
                }
                if horizon == Horizon::Possible && goes_on > 0.0 {
                    let most = cap.map_or(UNBOUNDED, |cap| dice as i128 + i128::from(cap));
                    self.count =
                        Interval::outer(self.count.low.value, most.max(self.count.high.value));
                }
            }
        }
    }

    /// Any part of the pool may stay.
    pub(super) fn filter(&mut self, filter: Filter<Interval>) {
        let Filter {
            choice: _,
            keeps: _,
            scale: _,
        } = filter;
        self.widen();
        self.count = Interval::outer(0, self.count.high.value);
    }

    pub(super) fn revalue(&mut self, Valuation { counted, deduction }: Valuation) {
        self.map_elements(|element| {
            let usual = if counted.is_some() {
                Interval::outer(0, 1)
            } else {
                element
            };
            let deducted = deduction.and_then(|Deduction { when, is_of_value }| {
                let values = element.passing(when.test())?;
                Some(if is_of_value {
                    values.unary(Unary::Negate)
                } else {
                    Interval::exactly(-1)
                })
            });
            deducted
                .map_or(usual, |deducted| usual.union(deducted))
                .loose()
        });
        self.is_weighted = true;
    }
}
