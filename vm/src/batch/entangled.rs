//! Wild and unique dice in columns: the steps in which each die depends on the others.

use super::column::{Column, Lane, LaneTest};
use super::rows::Rows;
use super::stream::Supply;
use super::term::{ColumnTerm, not_random};
use crate::Fallible;
use crate::analysis::cost::most_repeats;
use crate::bytecode::recipe::Recipe;

/// Each unique die is compared with every earlier one. Past this many, a hash set in each lane is quicker.
const MOST_UNIQUE: i64 = 600;
/// Wild dice that are ranked or scored all stay in memory, at a column each.
const MOST_WILD: i64 = 4_096;

/// Whether a term of `count` such dice has a kernel here. None that could run out of faces has.
pub(super) fn has_kernel(recipe: &Recipe, count: Option<i64>) -> bool {
    count.is_some_and(|count| match recipe.unique {
        Some((_, once)) => {
            count <= MOST_UNIQUE && (once || recipe.faces.listed().is_none() && count as u64 <= recipe.faces.size())
        }
        None => count <= MOST_WILD || recipe.sums_every_die() && recipe.faces.high() > 1,
    })
}

impl ColumnTerm {
    /// Applies the wild or unique step, if there is one, to dice that every lane has as many of.
    pub(super) fn entangle<L: Lane>(&self, supply: &mut Supply, rows: &mut Rows<L>) -> Fallible<()> {
        let simd = supply.simd;
        if self.recipe.is_wild && self.recipe.faces.high() > 1 {
            simd.run(
                #[inline(always)]
                || self.wild(supply, rows.all_mut(), true),
            );
        }
        match self.recipe.unique {
            Some((trigger, once)) => simd.run(
                #[inline(always)]
                || self.unique(LaneTest::new(trigger), once, supply, rows.all_mut()),
            ),
            None => Ok(()),
        }
    }

    /// Of the dice that are neither wild nor the best of the others, only the sum matters.
    #[inline(always)]
    pub(super) fn wild_sum<L: Lane>(&self, dice: i64, supply: &mut Supply, total: &mut Column<L>) {
        let best = self.all_but_one(dice - 1, supply, total, true);
        let mut parts = [best, *total, best];
        supply.draw(&self.die, &mut parts[2], |_, face| face);
        self.wild(supply, &mut parts, false);
        *total = parts[0];
        total.merge_two(&parts[1], &parts[2], |best, rest, wild| best.plus(rest).plus(wild));
    }

    /// The wild die is last. Unless `finds_best`, the best of the others is already first.
    #[inline(always)]
    fn wild<L: Lane>(&self, supply: &mut Supply, dice: &mut [Column<L>], finds_best: bool) {
        let Some((wild, others)) = dice.split_last_mut() else { return };
        let top = L::wrap(self.recipe.faces.high());
        if let Some((best, rest)) = others.split_first_mut() {
            rest.iter_mut().filter(|_| finds_best).for_each(|other| best.exchange(other, |a, b| (a.max(b), a.min(b))));
            best.merge(wild, |best, wild| L::mask(wild == top).choose(top, best) & L::mask(wild != L::ONE));
        }
        let mut spared = *wild;
        supply.draw(&self.die, &mut spared, |wild, check| L::mask(wild != L::ONE) | L::mask(check != L::ONE));
        wild.update(|wild| wild & L::mask(wild != L::ONE));
        others.iter_mut().for_each(|other| other.merge(&spared, |face, spared| face & spared));
    }

    #[inline(always)]
    fn unique<L: Lane>(
        &self,
        trigger: LaneTest<L>,
        once: bool,
        supply: &mut Supply,
        dice: &mut [Column<L>],
    ) -> Fallible<()> {
        const USUAL_ROUNDS: f64 = 64.0;
        for placed in 1..dice.len() {
            let (earlier, die) = dice.split_at_mut(placed);
            let (die, mut rounds) = (&mut die[0], 0.0);
            while rounds == 0.0 || !once {
                let mut clashes = Column::zero();
                earlier.iter().for_each(|other| {
                    clashes.merge_two(other, die, |clashes, other, die| clashes | L::mask(other == die))
                });
                clashes.merge(die, |clashes, die| clashes & trigger.passes(die));
                if !clashes.any() {
                    break;
                }
                rounds += 1.0;
                if rounds % USUAL_ROUNDS == 0.0
                    && rounds > 1.0 + most_repeats(1.0, placed as f64 / self.recipe.faces.size() as f64)
                {
                    return Err(not_random());
                }
                supply.draw_into_two(&self.die, 1, (die, &mut clashes), |die, clashes, face| {
                    (clashes.choose(face, die), clashes)
                });
            }
        }
        Ok(())
    }
}
