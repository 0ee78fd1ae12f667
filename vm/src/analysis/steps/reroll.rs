//! Rerolls.
//!
//! A die either misses the trigger and stays, or ends on a fresh face that is not refused. The union
//! of the two covers it, and the number of kept dice does not change.

use super::{constant_point, unless_rolled};
use crate::analysis::cost::{Cost, most_repeats};
use crate::analysis::interval::Interval;
use crate::analysis::pool::{AbstractPool, union};
use crate::rules::reroll::Replacement;
use crate::{Reroll, RerollAbove, Test};

/// How often one die may be drawn again.
#[derive(Clone, Copy)]
enum Redraws {
    Once,
    WhileItMatches,
}

impl AbstractPool {
    pub(super) fn reroll(&mut self, reroll: Reroll<Interval>, cost: &mut Cost) {
        let Reroll { when, once } = reroll;
        let replacement = unless_rolled(when, constant_point)
            .zip(self.die.faces())
            .map(|(when, faces)| Reroll { when, once }.on(faces));
        self.replace(
            replacement,
            if once {
                Redraws::Once
            } else {
                Redraws::WhileItMatches
            },
            cost,
        );
    }

    pub(super) fn reroll_above(&mut self, reroll: RerollAbove<Interval>, cost: &mut Cost) {
        let RerollAbove { face } = reroll;
        let replacement = unless_rolled(face, Interval::constant)
            .zip(self.die.faces())
            .map(|(face, faces)| RerollAbove { face }.on(faces));
        self.replace(replacement, Redraws::Once, cost);
    }

    /// `replacement` is `None` if it depends on a roll. Then any die may stay, or become any face.
    fn replace(&mut self, replacement: Option<Replacement>, redraws: Redraws, cost: &mut Cost) {
        let trigger = replacement.as_ref().map(|replacement| replacement.trigger);
        let may_go = trigger.unwrap_or(Test::ALWAYS);
        let may_stay = trigger.map_or(Test::ALWAYS, Test::opposite);
        let fresh = match replacement {
            Some(replacement) => {
                Interval::of_faces(&replacement.faces, replacement.refused.opposite())
            }
            None => Some(self.die.interval()),
        };
        if self.element().passing(may_go).is_some() {
            let dice = self.len().high.value as f64;
            cost.draw(dice, self.die.size());
            cost.dice += match redraws {
                Redraws::Once => 0.0,
                Redraws::WhileItMatches => most_repeats(dice, self.die.chance(trigger)),
            };
        }
        self.map_elements(|element| {
            // A fresh face is known to be reached only if some die is known to be replaced.
            let replaced = element.passing(may_go).zip(fresh);
            let fresh = replaced.map(|(old, fresh)| fresh.loose_unless(old.is_reached_anywhere()));
            union(element.passing(may_stay), fresh).unwrap_or(element)
        });
    }
}
