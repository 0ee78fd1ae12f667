//! Explosions.
//!
//! A die that misses the trigger stays single. One that meets it becomes a chain: itself, any number
//! of fresh faces that meet the trigger too, and one that does not. Each part is bounded by the faces
//! that can play it. Only the number of middle dice has no bound. Over the whole pool it is negative
//! binomial, with one stop for each chain, and is cut at the horizon.

use super::{constant_point, unless_rolled};
use crate::analysis::Horizon;
use crate::analysis::cost::{Cost, most_repeats};
use crate::analysis::interval::Interval;
use crate::analysis::pool::{AbstractPool, ExplosionChain};
use crate::{Binary, Explode, Extras, Test};

/// The die that an explosion draws.
pub(super) struct AbstractExtraDie<'a> {
    /// `None` if it depends on a roll.
    pub trigger: Option<Test>,
    /// The greatest chance that it explodes.
    pub goes_on: f64,
    /// Its faces that may pass a test.
    pub passing: &'a dyn Fn(Option<Test>) -> Option<Interval>,
}

impl AbstractPool {
    pub(super) fn explode(
        &mut self,
        explode: Explode<Interval>,
        horizon: Horizon,
        cost: &mut Cost,
    ) {
        let Explode {
            when,
            extras,
            penetrates,
        } = explode;
        let trigger = unless_rolled(when, constant_point)
            .zip(self.die.faces())
            .map(|(when, faces)| {
                Explode {
                    when,
                    extras,
                    penetrates,
                }
                .trigger(faces)
            });
        let goes_on = match (trigger, when) {
            (Some(_), _) => self.die.chance(trigger),
            (None, Some(point)) => self.die.chance_of_meeting(point),
            // Without a compare point, one face of at least two explodes, unless a list repeats it.
            (None, None) if self.has_varying_list => self.die.chance(None),
            (None, None) => 0.5,
        };
        let die = self.die.clone();
        self.add_chains(
            AbstractExtraDie {
                trigger,
                goes_on,
                passing: &|test| die.passing(test),
            },
            extras,
            penetrates,
            horizon,
            cost,
        );
    }

    /// Returns the most extra dice.
    pub(super) fn add_chains(
        &mut self,
        extra: AbstractExtraDie,
        extras: Extras,
        penetrates: bool,
        horizon: Horizon,
        cost: &mut Cost,
    ) -> f64 {
        let AbstractExtraDie {
            trigger,
            goes_on,
            passing,
        } = extra;
        let stop = trigger.map(Test::opposite);
        // Every die of an earlier chain may start one of its own.
        if self.chain.is_some() {
            self.widen();
        }
        let element = self.element();
        let penalty = Interval::exactly(penetrates.into());
        let extra_die = |test| passing(test).map(|face| face.binary(Binary::Subtract, penalty));
        // If no die can explode, nothing changes. If no face can stop, the roll is refused.
        let Some(first) = element.passing(trigger.unwrap_or(Test::ALWAYS)) else {
            return 0.0;
        };
        let Some(last) = extra_die(stop) else {
            return 0.0;
        };
        let middle = extra_die(trigger);
        let middles_of = |chains: f64| match (middle, horizon) {
            (None, _) => Interval::exactly(0),
            (Some(_), Horizon::Possible) => Interval::any_count(),
            (Some(_), Horizon::Practical | Horizon::Rarer(_)) => {
                Interval::outer(0, horizon.most_repeats(chains, goes_on) as i128)
            }
        };

        let chains = self.count.high.value as f64;
        let chain = ExplosionChain {
            first,
            middle: middle.unwrap_or(last),
            last,
            middles: middles_of(chains),
        };
        let extra_dice = chains + most_repeats(chains, goes_on);
        cost.draw(extra_dice, self.die.size());
        self.single = element.passing(stop.unwrap_or(Test::ALWAYS));
        self.chain = Some(chain);
        match extras {
            // They differ only in the order of the dice, which bounds do not depend on.
            Extras::Chained | Extras::Waves => self.rows += extra_dice,
            Extras::Compounded => self.compound(ExplosionChain {
                middles: middles_of(1.0),
                ..chain
            }),
        }
        if !self.is_independent {
            self.widen();
        }
        extra_dice
    }

    /// Makes each chain one element, given the bounds of a chain on its own.
    fn compound(&mut self, one_chain: ExplosionChain) {
        // The total is taken first: all the chains together are far shorter than each at its longest.
        self.known_total = Some(
            self.sum_of(self.count)
                .loose_unless(self.is_independent)
                .into(),
        );
        self.chain = Some(one_chain);
        self.single = Some(self.sum_of(Interval::exactly(1)));
        self.chain = None;
    }
}
