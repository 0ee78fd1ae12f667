//! `choose` and `rival` in the scalar VM: a look-up in the table of best play.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::pools::Frame;
use crate::limits::{STEPS_TO_RANK, STEPS_TO_SCAN};
use crate::picks::{Feature, Location};
use crate::rules::pool::Pool;
use crate::{Fallible, check_choice};

impl Frame<'_, '_, '_> {
    /// Runs the choice at `at`.
    pub(super) fn choose(&mut self, at: usize, takes_count: bool) -> Fallible<()> {
        let table = self.code.pick_table(at)?;
        // This puts the top number among the others.
        self.numbers.spread(0);
        let mut key: SmallVec<[i64; 8]> = SmallVec::new();
        for &feature in &table.features {
            key.push(self.read_feature(feature)?);
        }
        let pick = table.picks.get(table.index.find(&key));

        let count = if takes_count { self.numbers.pop() } else { 1 };
        let options = &mut self.stack[*self.depth - 1];
        self.context
            .allowance
            .spend_steps(options.dice.len(), STEPS_TO_RANK)?;
        if let Some(&[element]) = pick.map(|pick| &pick[..])
            && !takes_count
            && options.kept().any(|option| option == element)
        {
            return self.reduce_to(element);
        }
        let mut highest_first = options.values();
        highest_first.sort_unstable_by_key(|&value| Reverse(value));
        check_choice(count, highest_first.len() as u64)?;
        // The table leaves out the states that are too rare to solve. Any pick that is allowed will do in those.
        let is_allowed = |pick: &&[i64]| {
            let mut options = highest_first.iter();
            pick.len() as i64 == count
                && pick
                    .iter()
                    .all(|element| options.any(|option| option == element))
        };
        let pick = pick
            .map(|pick| &pick[..])
            .filter(is_allowed)
            .unwrap_or(&highest_first[..count as usize]);
        if !takes_count {
            return self.reduce_to(pick[0]);
        }
        options.list(pick.iter().copied());
        self.note_pool(self.site)
    }

    fn read_feature(&mut self, feature: Feature) -> Fallible<i64> {
        Ok(match feature {
            Feature::Number(Location::Slot(slot)) => self.numbers.below[usize::from(slot)],
            Feature::Number(Location::Stack(above)) => self.numbers.below[self.numbers.len - above],
            Feature::Count(pool, value) => {
                self.context
                    .allowance
                    .spend_steps(self.pool_at(pool).dice.len(), STEPS_TO_SCAN)?;
                self.pool_at(pool)
                    .kept()
                    .filter(|&element| element == value)
                    .count() as i64
            }
            Feature::Length(list) => self.pool_at(list).dice.len() as i64,
            Feature::Element(list, index) => self
                .pool_at(list)
                .dice
                .get(index)
                .map_or(0, |die| die.value),
        })
    }

    fn pool_at(&self, location: Location) -> &Pool {
        match location {
            Location::Slot(slot) => &self.slots[usize::from(slot)],
            Location::Stack(above) => &self.stack[*self.depth - 1 - above],
        }
    }
}
