//! The commonest terms, with each face going from its word straight into the total.

use super::best_few::BestFew;
use super::rules::{ColumnExplosion, DieRules};
use super::{BatchKernels, ColumnTerm};
use crate::batch::draw::sampler::ColumnSampler;
use crate::batch::lanes::column::{Column, Lane, LaneTest};
use crate::batch::lanes::rows::LaneScoring;
use crate::problem::Fallible;
use crate::random::{Packing, PartialWord};
use crate::recipe::{EndDie, Recipe};
use crate::rules::faces::Test;
use crate::rules::score::Scoring;
use crate::rules::source::Extreme;
use crate::rules::step::{Draw, Step};
use crate::simd::vectorized;
use crate::stream::MAX_STRAGGLERS;

/// A kernel for a term whose count is the same in every lane.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fused {
    Sum,
    Score(Scoring),
    EndDie(EndDie),
    BestFew(BestFew),
    ExplodingSum(ColumnExplosion),
    /// The faces that pass are rerolled once.
    RerolledSum(Test),
}

impl Fused {
    pub fn choose(recipe: &Recipe, rules: &DieRules) -> Option<Self> {
        if recipe.count? < 1 {
            None
        } else if !recipe.has_plain_dice() {
            Self::with_one_rule(recipe, rules)
        } else if recipe.selections.is_empty() {
            Some(recipe.scoring.map_or(Self::Sum, Self::Score))
        } else {
            recipe
                .end_die()
                .map(Self::EndDie)
                .or_else(|| BestFew::choose(recipe, None).map(Self::BestFew))
        }
    }

    fn with_one_rule(recipe: &Recipe, rules: &DieRules) -> Option<Self> {
        if recipe.making().count() > 1 {
            None
        } else if !recipe.sums_every_die() {
            BestFew::choose(recipe, Some(rules.explosion?)).map(Self::BestFew)
        } else if let Some(Step::Draw(Draw::Reroll(reroll))) = recipe.making().next() {
            reroll
                .once
                .then(|| Self::RerolledSum(reroll.trigger(recipe.faces)))
        } else {
            rules.explosion.map(Self::ExplodingSum)
        }
    }
}

impl ColumnTerm {
    #[inline(always)]
    pub(super) fn fused_total<L: Lane>(
        &self,
        fused: &Fused,
        dice: i64,
        sampler: &mut ColumnSampler,
        total: &mut Column<L>,
    ) -> Fallible<BatchKernels> {
        let simd = sampler.simd;
        Ok(match fused {
            Fused::Sum => {
                vectorized!(simd, self.fold(dice, sampler, total, |face| face, L::plus));
                BatchKernels::SUM
            }
            Fused::Score(scoring) => {
                vectorized!(
                    simd,
                    self.score(dice, LaneScoring::new(*scoring), sampler, total)
                );
                BatchKernels::SCORE
            }
            Fused::EndDie(end_die) => {
                vectorized!(simd, self.end_die(dice, *end_die, sampler, total));
                if self.end_die_fits_pieces::<L>(dice) {
                    BatchKernels::END_DIE_IN_PIECES
                } else {
                    BatchKernels::END_DIE
                }
            }
            Fused::BestFew(best) => {
                let narrow = self.best_few(best, dice, sampler)?;
                vectorized!(
                    simd,
                    total
                        .0
                        .iter_mut()
                        .zip(&narrow.0)
                        .for_each(|(total, &sum)| *total = L::wrap(sum.into()))
                );
                BatchKernels::BEST_FEW
            }
            Fused::RerolledSum(trigger) => {
                vectorized!(
                    simd,
                    self.rerolled_sum(dice, LaneTest::new(*trigger), sampler, total)
                );
                BatchKernels::REROLLED_SUM
            }
            Fused::ExplodingSum(explosion) => {
                vectorized!(simd, self.exploding_sum(dice, explosion, sampler, total))?;
                BatchKernels::EXPLODING_SUM
            }
        })
    }

    /// The sum or score of plain dice, of which each lane has so many `left`, and none more than `most`.
    #[inline(always)]
    pub(super) fn counted_total<L: Lane>(
        &self,
        most: i64,
        mut left: Column<L>,
        sampler: &mut ColumnSampler,
        total: &mut Column<L>,
    ) {
        *total = Column::zero();
        let add = |total: L, left: L, worth: L| {
            (
                total.plus(worth & L::mask(left > L::ZERO)),
                left.minus(L::ONE),
            )
        };
        match self.scoring.map(LaneScoring::new) {
            None => sampler.draw_into_two(&self.die, most, total, &mut left, add),
            Some(scoring) => {
                sampler.draw_into_two(&self.die, most, total, &mut left, |total, left, face| {
                    add(total, left, scoring.worth(face))
                })
            }
        }
    }

    #[inline(always)]
    fn fold<L: Lane>(
        &self,
        dice: i64,
        sampler: &mut ColumnSampler,
        total: &mut Column<L>,
        worth: impl Fn(L) -> L,
        combine: impl Fn(L, L) -> L,
    ) {
        sampler.draw(&self.die, total, |_, face| worth(face));
        sampler.draw_many(&self.die, dice - 1, total, |total, face| {
            combine(total, worth(face))
        });
    }

    #[inline(always)]
    fn score<L: Lane>(
        &self,
        dice: i64,
        scoring: LaneScoring<L>,
        sampler: &mut ColumnSampler,
        total: &mut Column<L>,
    ) {
        if scoring.has_failures {
            self.fold(dice, sampler, total, |face| scoring.worth(face), L::plus);
        } else {
            self.fold(
                dice,
                sampler,
                total,
                |face| scoring.success.passes(face).negated(),
                L::plus,
            );
        }
    }

    /// Every die draws a second face, which counts where the first is `rerolled`.
    #[inline(always)]
    fn rerolled_sum<L: Lane>(
        &self,
        dice: i64,
        rerolled: LaneTest<L>,
        sampler: &mut ColumnSampler,
        total: &mut Column<L>,
    ) {
        let mut first = Column::zero();
        sampler.draw(&self.die, total, |_, face| face);
        sampler.draw(&self.die, total, |first, second| {
            rerolled.passes(first).choose(second, first)
        });
        for _ in 1..dice {
            sampler.draw(&self.die, &mut first, |_, face| face);
            sampler.draw_into_two(&self.die, 1, total, &mut first, |total, first, second| {
                (
                    total.plus(rerolled.passes(first).choose(second, first)),
                    first,
                )
            });
        }
    }

    #[inline(always)]
    fn end_die<L: Lane>(
        &self,
        dice: i64,
        EndDie { end, is_kept }: EndDie,
        sampler: &mut ColumnSampler,
        total: &mut Column<L>,
    ) {
        if is_kept && !self.end_die_fits_pieces::<L>(dice) {
            return match end {
                Extreme::Highest => self.fold(dice, sampler, total, |face| face, L::max),
                Extreme::Lowest => self.fold(dice, sampler, total, |face| face, L::min),
            };
        }
        let end_die = self.all_but_end_die(dice, end, sampler, total);
        if is_kept {
            *total = end_die;
        }
    }

    /// Sums all the dice but the one at this `end`, and returns that one.
    #[inline(always)]
    pub(super) fn all_but_end_die<L: Lane>(
        &self,
        dice: i64,
        end: Extreme,
        sampler: &mut ColumnSampler,
        total: &mut Column<L>,
    ) -> Column<L> {
        if self.end_die_fits_pieces::<L>(dice) {
            return self.all_but_end_die_in_pieces(dice, end, sampler, total);
        }
        match end {
            Extreme::Highest => self.all_but_furthest(dice, sampler, total, L::max),
            Extreme::Lowest => self.all_but_furthest(dice, sampler, total, L::min),
        }
    }

    #[inline(always)]
    fn all_but_furthest<L: Lane>(
        &self,
        dice: i64,
        sampler: &mut ColumnSampler,
        total: &mut Column<L>,
        further: impl Fn(L, L) -> L,
    ) -> Column<L> {
        let mut furthest = Column::zero();
        sampler.draw(&self.die, &mut furthest, |_, face| face);
        *total = Column::zero();
        sampler.draw_into_two(
            &self.die,
            dice - 1,
            total,
            &mut furthest,
            |total, furthest, face| {
                let nearer = furthest.plus(face).minus(further(furthest, face));
                (total.plus(nearer), further(furthest, face))
            },
        );
        furthest
    }

    /// Each lane draws until as many faces have not exploded as it has dice.
    #[inline(always)]
    fn exploding_sum<L: Lane>(
        &self,
        dice: i64,
        explosion: &ColumnExplosion,
        sampler: &mut ColumnSampler,
        total: &mut Column<L>,
    ) -> Fallible<()> {
        let explodes = LaneTest::new(explosion.trigger);
        let stops = LaneTest::new(explosion.trigger.opposite());
        let penalty = L::wrap(explosion.penalty);
        let mut owed = Column::zero();
        *total = owed;
        sampler.draw_into_two(&self.die, dice, total, &mut owed, |total, owed, face| {
            (total.plus(face), owed.minus(explodes.passes(face)))
        });

        // Many lanes are sure to need the mean number of extra dice, and one deviation more.
        let exploding = dice as f64 * explosion.goes_on;
        let sure_rounds = ((exploding + exploding.sqrt()) / (1.0 - explosion.goes_on) + 0.5) as i64;
        let mut rounds = 0;
        while rounds < sure_rounds || owed.count_positive() > MAX_STRAGGLERS {
            let more = (sure_rounds - rounds).max(1);
            rounds += more;
            explosion.check_rounds(rounds, dice)?;
            sampler.draw_into_two(&self.die, more, total, &mut owed, |total, owed, face| {
                let live = L::mask(owed > L::ZERO);
                (
                    total.plus(face.minus(penalty) & live),
                    owed.plus(live & stops.passes(face)),
                )
            });
        }

        // The few lanes that are left take turns, in one loop, so that a lane's end is no branch.
        let mut stragglers = [0; MAX_STRAGGLERS];
        let mut left = owed.list_nonzero(&mut stragglers);
        let packing = Packing::new(self.faces.size());
        let mut word = PartialWord::EMPTY;
        let mut own_rounds = rounds;
        while left > 0 {
            let lane = stragglers[left - 1];
            let face = L::wrap(self.faces.nth(word.next_die(&packing, sampler.generator)));
            total.0[lane] = total.0[lane].plus(face.minus(penalty));
            owed.0[lane] = owed.0[lane].plus(stops.passes(face));
            explosion.check_rounds(own_rounds + 1, dice)?;
            let is_done = owed.0[lane] == L::ZERO;
            left -= usize::from(is_done);
            own_rounds = std::hint::select_unpredictable(is_done, rounds, own_rounds + 1);
        }
        Ok(())
    }
}
