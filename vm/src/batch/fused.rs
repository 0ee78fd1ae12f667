//! The commonest terms, with each face going from its word straight into the total.

use super::column::{Column, Lane, LaneTest};
use super::rows::LaneScoring;
use super::stream::Supply;
use super::term::ColumnTerm;
use crate::bytecode::recipe::{Explosion, Recipe};
use crate::random::{Digits, Packing};
use crate::rules::step::Scoring;
use crate::{Code, Fallible};

/// A kernel for a term whose count is the same in every lane.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fused {
    Sum,
    Score(Scoring),
    /// The highest or lowest die, or the sum of the others.
    Extreme {
        highest: bool,
        keep: bool,
    },
    ExplodingSum(Explosion),
    WildSum,
}

impl Fused {
    pub fn choose(code: &Code, count: Option<i64>, recipe: &Recipe) -> Option<Self> {
        let only_explodes =
            !recipe.is_entangled() && recipe.clamp.is_none() && recipe.reroll.is_none() && recipe.again.is_none();
        match (recipe.scoring, recipe.explosion) {
            _ if recipe.is_wild && recipe.sums_every_die() && recipe.faces.high() > 1 && count? > 1 => {
                Some(Self::WildSum)
            }
            _ if count? < 1 || !only_explodes => None,
            _ if !recipe.selections.is_empty() => {
                recipe.extreme(code, count).map(|(highest, keep)| Self::Extreme { highest, keep })
            }
            (None, None) => Some(Self::Sum),
            (Some(scoring), None) => Some(Self::Score(scoring)),
            (None, Some(explosion)) => Some(Self::ExplodingSum(explosion)),
            (Some(_), Some(_)) => None,
        }
    }
}

impl ColumnTerm {
    #[inline(always)]
    pub(super) fn fused_total<L: Lane>(
        &self,
        fused: Fused,
        dice: i64,
        supply: &mut Supply,
        total: &mut Column<L>,
    ) -> Fallible<()> {
        let simd = supply.simd;
        match fused {
            Fused::Sum => simd.run(
                #[inline(always)]
                || self.fold(dice, supply, total, |face| face, L::plus),
            ),
            Fused::Score(scoring) => simd.run(
                #[inline(always)]
                || match LaneScoring::new(scoring) {
                    scoring if scoring.has_failures => {
                        self.fold(dice, supply, total, |face| scoring.worth(face), L::plus)
                    }
                    scoring => self.fold(dice, supply, total, |face| scoring.success.passes(face).negated(), L::plus),
                },
            ),
            Fused::Extreme { highest: true, keep } => simd.run(
                #[inline(always)]
                || self.extreme(dice, (true, keep), supply, total, L::max),
            ),
            Fused::Extreme { highest: false, keep } => simd.run(
                #[inline(always)]
                || self.extreme(dice, (false, keep), supply, total, L::min),
            ),
            Fused::WildSum => simd.run(
                #[inline(always)]
                || self.wild_sum(dice, supply, total),
            ),
            Fused::ExplodingSum(explosion) => {
                return simd.run(
                    #[inline(always)]
                    || self.exploding_sum(dice, explosion, supply, total),
                );
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn fold<L: Lane>(
        &self,
        dice: i64,
        supply: &mut Supply,
        total: &mut Column<L>,
        worth: impl Fn(L) -> L,
        combine: impl Fn(L, L) -> L,
    ) {
        supply.draw(&self.die, total, |_, face| worth(face));
        supply.draw_many(&self.die, dice - 1, total, |total, face| combine(total, worth(face)));
    }

    #[inline(always)]
    fn extreme<L: Lane>(
        &self,
        dice: i64,
        (highest, keep): (bool, bool),
        supply: &mut Supply,
        total: &mut Column<L>,
        further: impl Fn(L, L) -> L,
    ) {
        if keep && !self.is_in_pieces::<L>(dice) {
            return self.fold(dice, supply, total, |face| face, further);
        }
        let furthest = self.all_but_one(dice, supply, total, highest);
        if keep {
            *total = furthest;
        }
    }

    /// Sums all the dice but the `highest` or else the lowest, and returns that one.
    #[inline(always)]
    pub(super) fn all_but_one<L: Lane>(
        &self,
        dice: i64,
        supply: &mut Supply,
        total: &mut Column<L>,
        highest: bool,
    ) -> Column<L> {
        match (self.is_in_pieces::<L>(dice), highest) {
            (true, _) => self.all_but_one_in_pieces(dice, supply, total, highest),
            (false, true) => self.all_but_furthest(dice, supply, total, L::max),
            (false, false) => self.all_but_furthest(dice, supply, total, L::min),
        }
    }

    #[inline(always)]
    fn all_but_furthest<L: Lane>(
        &self,
        dice: i64,
        supply: &mut Supply,
        total: &mut Column<L>,
        further: impl Fn(L, L) -> L,
    ) -> Column<L> {
        let mut dropped = Column::zero();
        supply.draw(&self.die, &mut dropped, |_, face| face);
        *total = Column::zero();
        supply.draw_into_two(&self.die, dice - 1, (total, &mut dropped), |total, dropped, face| {
            (total.plus(dropped.plus(face).minus(further(dropped, face))), further(dropped, face))
        });
        dropped
    }

    /// Each lane draws until as many faces have not exploded as it has dice.
    #[inline(always)]
    fn exploding_sum<L: Lane>(
        &self,
        dice: i64,
        explosion: Explosion,
        supply: &mut Supply,
        total: &mut Column<L>,
    ) -> Fallible<()> {
        let (explodes, stops, penalty) =
            (LaneTest::new(explosion.trigger), LaneTest::new(explosion.trigger.opposite()), L::wrap(explosion.penalty));
        let mut owed = Column::zero();
        *total = owed;
        supply.draw_into_two(&self.die, dice, (total, &mut owed), |total, owed, face| {
            (total.plus(face), owed.minus(explodes.passes(face)))
        });
        // Many lanes are sure to need the mean number of extra dice, and one deviation more.
        let exploding = dice as f64 * self.goes_on;
        let (mut next_rounds, mut rounds) = (((exploding + exploding.sqrt()) / (1.0 - self.goes_on) + 0.5) as i64, 0);
        while next_rounds > 0
            || owed.fold(L::ZERO, |lanes, owed| lanes.minus(L::mask(owed > L::ZERO))).into() > MOST_STRAGGLERS
        {
            let now = std::mem::take(&mut next_rounds).max(1);
            rounds += now;
            self.check_rounds(rounds, dice)?;
            supply.draw_into_two(&self.die, now, (total, &mut owed), |total, owed, face| {
                let live = L::mask(owed > L::ZERO);
                (total.plus(face.minus(penalty) & live), owed.plus(live & stops.passes(face)))
            });
        }
        let (packing, mut digits) = (Packing::new(self.recipe.faces.size()), Digits::EMPTY);
        let mut stragglers = [0; MOST_STRAGGLERS as usize];
        let mut left = 0;
        for (start, lanes) in (0..).step_by(64).zip(owed.0.as_chunks::<64>().0) {
            let mut live = bits(lanes);
            while live != 0 {
                (stragglers[left], left, live) = (start + live.trailing_zeros() as usize, left + 1, live & (live - 1));
            }
        }
        // One loop for them all, so that a lane's end is no branch.
        let mut own_rounds = rounds;
        while left > 0 {
            let (lane, face) =
                (stragglers[left - 1], L::wrap(self.recipe.faces.nth(digits.next(&packing, supply.generator))));
            (total.0[lane], owed.0[lane]) =
                (total.0[lane].plus(face.minus(penalty)), owed.0[lane].plus(stops.passes(face)));
            self.check_rounds(own_rounds + 1, dice)?;
            let is_done = owed.0[lane] == L::ZERO;
            (left, own_rounds) =
                (left - usize::from(is_done), std::hint::select_unpredictable(is_done, rounds, own_rounds + 1));
        }
        Ok(())
    }
}

/// For this few lanes, a whole column for each of their dice costs more than taking turns.
const MOST_STRAGGLERS: i64 = 20;

/// A bit for each lane that is not 0.
#[inline(always)]
fn bits<L: Lane>(lanes: &[L; 64]) -> u64 {
    let mut flags = [0_u8; 64];
    flags.iter_mut().zip(lanes).for_each(|(flag, &lane)| *flag = (lane != L::ZERO).into());
    // The product gathers the low bit of each byte into the top byte.
    flags
        .as_chunks()
        .0
        .iter()
        .rfold(0, |bits, &eight| bits << 8 | u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56)
}
