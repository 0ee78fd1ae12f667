//! Unique dice.
//!
//! The dice are taken one at a time, as the rule takes them. What happens to the next depends only on
//! which values are already there, so the state is the multiset of those. A die that clashes with none
//! joins it. One that clashes is replaced by a fresh die: any face for `uo`, and for `u` a fresh die
//! given that it does not clash.
//!
//! A grouped pool does not keep the order of its dice. For `u` that is no loss. A new face that takes a
//! later die's value only hands the redraw on to that die. So in any order, one die of each value
//! stands, and faces are drawn until enough new ones have come. `uo` stops after one draw, so its order
//! matters from three dice on. Unless every order is as likely as any other, this step then declines.

use crate::exact::budget::{Budget, price};
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::halt::Halt;
use crate::exact::pool::{GroupedPool, Multiset, MultisetMixture, PoolDist, ValueCount};
use crate::{Faces, Fallible, Test, Unique, too_few_faces};

pub(super) fn apply<'b, C: Chance>(
    rule: &Unique,
    pool: &GroupedPool<'b, C>,
    faces: &Faces,
    budget: &'b Budget,
) -> Result<PoolDist<'b, C>, Halt> {
    let Unique { when: _, once } = *rule;
    let fresh = Dist::of_faces(faces, budget)?;
    if once && !pool.is_exchangeable && pool.size() > 2 {
        return Err(Halt::NeedsOrder);
    }
    let redraw = UniqueRedraw {
        trigger: rule.trigger(),
        once,
        fresh,
        faces,
        budget,
    };
    let mut states = MultisetMixture::of_no_dice(budget)?;
    for group in &pool.groups {
        for _ in 0..group.count {
            let mut next_states = MultisetMixture::new(budget);
            for (earlier, chance) in states.outcomes() {
                redraw.add_die(&group.die, earlier, chance, &mut next_states)?;
            }
            states = next_states;
        }
    }
    let mut result = PoolDist::with_tail(pool.tail(), budget);
    for (values, chance) in states.outcomes() {
        result.push(chance, pool.showing(values))?;
    }
    Ok(result)
}

/// The rule, on one kind of die.
struct UniqueRedraw<'a, 'b, C> {
    trigger: Test,
    once: bool,
    fresh: Dist<'b, C>,
    faces: &'a Faces,
    budget: &'b Budget,
}

impl<C: Chance> UniqueRedraw<'_, '_, C> {
    /// Shares `chance` among the multisets that `earlier` can become with one more `die`.
    fn add_die(
        &self,
        die: &Dist<C>,
        earlier: &Multiset,
        chance: C,
        next: &mut MultisetMixture<C>,
    ) -> Fallible<()> {
        self.budget
            .charge(die.size() + 2 * self.fresh.size(), price::OPERATION)?;
        let clashes = |value: i64| self.trigger.passes(value) && earlier.contains(value);

        let mut clash_chance = C::ZERO;
        for (value, share) in die.outcomes() {
            if clashes(value) {
                clash_chance.add(&share);
            } else {
                next.add_extended(
                    earlier,
                    ValueCount { value, count: 1 },
                    chance.times(&share),
                )?;
            }
        }
        if !clash_chance.is_possible() {
            return Ok(());
        }

        let accepted = self
            .fresh
            .outcomes()
            .filter(|&(value, _)| self.once || !clashes(value));
        let accepted_chance = C::sum(accepted.clone().map(|(_, share)| share));
        if !accepted_chance.is_possible() {
            return Err(too_few_faces(self.faces));
        }
        for (value, share) in accepted {
            next.add_extended(
                earlier,
                ValueCount { value, count: 1 },
                chance
                    .times(&clash_chance)
                    .times(&share)
                    .over(&accepted_chance),
            )?;
        }
        Ok(())
    }
}
