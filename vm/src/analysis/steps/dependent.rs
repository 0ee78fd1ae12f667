//! The steps after which the dice depend on one another, or their number on their values.
//!
//! Each widens the pool first. It then need only bound the new values, and how many dice are added.

use crate::analysis::Horizon;
use crate::analysis::cost::{Cost, most_repeats};
use crate::analysis::interval::{Interval, UNBOUNDED};
use crate::analysis::pool::AbstractPool;
use crate::{Again, Unique, Wild};

impl AbstractPool {
    /// Every die still shows a face, or counts as 0. Only the wild die explodes, so there is one chain.
    pub(super) fn wild(&mut self, wild: Wild, horizon: Horizon, cost: &mut Cost) {
        let Wild { explodes } = wild;
        self.widen();
        let size = self.die.size();
        self.admit(self.die.interval().union(Interval::exactly(0)));
        if !explodes || size <= 1.0 {
            cost.draw(1.0, size);
            return;
        }
        // A die whose sides are rolled may have only two.
        let goes_on = if self.die.faces().is_some() {
            1.0 / size
        } else {
            0.5
        };
        let added = 1.0 + horizon.most_repeats(1.0, goes_on);
        cost.draw(added, size);
        self.add_elements(added);
        if horizon == Horizon::Possible {
            self.count = Interval::outer(self.count.low.value, UNBOUNDED);
        }
    }

    /// A die stays or shows a fresh face, whichever values may not repeat.
    pub(super) fn unique(&mut self, unique: Unique<Interval>, cost: &mut Cost) {
        let Unique { when: _, once } = unique;
        self.widen();
        let dice = self.count.high.value as f64;
        let size = self.die.size();
        cost.draw(dice, size);
        if !once {
            // In a run each other die takes one face. In a list, it may take all but one.
            let is_run = self
                .die
                .faces()
                .is_some_and(|faces| faces.listed().is_none());
            let taken = if is_run {
                (dice - 1.0).min(size - 1.0)
            } else {
                size - 1.0
            };
            cost.dice += most_repeats(dice, taken / size);
        }
        self.admit(self.die.interval());
    }

    /// Each die is copied at most once, so there are no new values.
    pub(super) fn again(&mut self, again: Again<Interval>, cost: &mut Cost) {
        let Again { face: _ } = again;
        self.widen();
        let dice = self.count.high.value as f64;
        cost.dice += dice;
        self.add_elements(dice);
    }

    /// Lets any element of a widened pool take these values too.
    pub(super) fn admit(&mut self, values: Interval) {
        self.single = Some(self.element().union(values).loose());
    }

    /// Lets a widened pool have up to so many more elements.
    pub(super) fn add_elements(&mut self, most: f64) {
        self.count = Interval::outer(
            self.count.low.value,
            self.count.high.value.saturating_add(most as i128),
        );
        self.rows += most;
    }
}
