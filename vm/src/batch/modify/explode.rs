//! Explosions, and dice that stand twice.
//!
//! All the extra dice of a lane are alike. So a lane is *owed* one face that does not explode for
//! each of its dice that did, and rows are drawn until no lane is owed any.

use super::die::ArcSampler;
use super::tabletop::Rerolls;
use super::{PoolStep, matching, point_or_face};
use crate::batch::kernels::{BatchKernels, check_many_rounds};
use crate::batch::lanes::column::{Column, Lane};
use crate::problem::Fallible;
use crate::rules::again::Again;
use crate::rules::arithmetic::Compare;
use crate::rules::explode::{Explode, Extras};
use crate::rules::faces::Point;
use crate::stream::LANES;

/// A run of dice that is likelier than this is well inside what range analysis allowed for.
const SURELY_ALLOWED: f64 = 1e-25;

/// Counts the rounds of extra dice, and refuses more than fair dice are ever seen to need.
pub(super) struct Rounds {
    chains: i64,
    goes_on: f64,
    so_far: i64,
    /// That one chain alone is as long as these rounds need.
    chance: f64,
}

impl Rounds {
    pub fn new(chains: i64, goes_on: f64) -> Self {
        Self {
            chains,
            goes_on,
            so_far: 0,
            chance: 1.0,
        }
    }

    #[inline(always)]
    pub fn count_one(&mut self) -> Fallible<()> {
        self.so_far += 1;
        if self.so_far > self.chains {
            self.chance *= self.goes_on;
        }
        if self.chance > SURELY_ALLOWED {
            Ok(())
        } else {
            check_many_rounds(self.so_far, self.chains, self.goes_on)
        }
    }
}

impl<L: Lane> PoolStep<'_, '_, L> {
    #[inline(always)]
    pub(super) fn explode(&mut self, explode: &Explode<Column<L>>) -> Fallible<BatchKernels> {
        let Explode {
            when,
            extras,
            penetrates,
        } = explode;
        let trigger = point_or_face(when, &self.die.high);
        let exploding = self.die.meeting(&trigger).len;
        let sizes = self.die.sizes();
        self.refuse_where(&exploding, &sizes, |exploding, size| exploding == size)?;
        let goes_on = greatest_share(&exploding, &sizes, self.active);
        self.add_chains(&trigger, *extras, *penetrates, goes_on, None)
    }

    /// Each extra die first goes through any `rerolls`.
    #[inline(always)]
    pub(super) fn add_chains(
        &mut self,
        trigger: &Point<Column<L>>,
        extras: Extras,
        penetrates: bool,
        goes_on: f64,
        rerolls: Option<&Rerolls<L>>,
    ) -> Fallible<BatchKernels> {
        let penalty = L::wrap(penetrates.into());
        match extras {
            Extras::Chained | Extras::Waves => {
                self.add_extra_dice(
                    self.count_matching(trigger),
                    trigger,
                    penalty,
                    goes_on,
                    rerolls,
                )?;
                Ok(BatchKernels::EXPLODE_STEP)
            }
            Extras::Compounded => {
                self.compound(trigger, penalty, goes_on, rerolls)?;
                Ok(BatchKernels::COMPOUND_STEP)
            }
        }
    }

    /// `goes_on` is the greatest chance, in any lane, that an extra die explodes too.
    #[inline(always)]
    pub(super) fn add_extra_dice(
        &mut self,
        mut owed: Column<L>,
        trigger: &Point<Column<L>>,
        penalty: L,
        goes_on: f64,
        rerolls: Option<&Rerolls<L>>,
    ) -> Fallible<()> {
        let faces = ArcSampler::new(self.die, self.die.every_face(), self.active);
        let mut rounds = Rounds::new(owed.fold(L::ZERO, L::max).into(), goes_on);
        while owed.any() {
            rounds.count_one()?;
            self.rows.has_holes = true;
            let row = self.rows.grow();
            faces.draw(self.sampler, row);
            if let Some(rerolls) = rerolls {
                rerolls.reroll_until_standing(row, self.active, &faces, self.sampler);
            }
            let explodes = matching(row, trigger, self.active);
            row.merge(&owed, |face, owed| {
                L::mask(owed > L::ZERO).choose(face.minus(penalty), L::ABSENT)
            });
            owed.merge(&explodes, |owed, explodes| {
                owed.plus(L::mask(owed > L::ZERO) & !explodes)
            });
        }
        Ok(())
    }

    #[inline(always)]
    fn compound(
        &mut self,
        trigger: &Point<Column<L>>,
        penalty: L,
        goes_on: f64,
        rerolls: Option<&Rerolls<L>>,
    ) -> Fallible<()> {
        let faces = ArcSampler::new(self.die, self.die.every_face(), self.active);
        let mut drawn = Column::zero();
        for row in self.rows.all_mut() {
            let mut live = matching(row, trigger, self.active);
            let mut rounds = Rounds::new(1, goes_on);
            while live.any() {
                rounds.count_one()?;
                faces.draw(self.sampler, &mut drawn);
                if let Some(rerolls) = rerolls {
                    rerolls.reroll_until_standing(&mut drawn, &live, &faces, self.sampler);
                }
                row.merge_two(&drawn, &live, |value, face, live| {
                    value.plus(face.minus(penalty) & live)
                });
                live = matching(&drawn, trigger, &live);
            }
        }
        Ok(())
    }

    /// The copies in a lane all have one value, so only their number matters.
    #[inline(always)]
    pub(super) fn again(&mut self, again: &Again<Column<L>>) {
        let Again { face } = again;
        let trigger = Point {
            compare: Compare::Equal,
            number: face.unwrap_or(self.die.high),
        };
        let copies = self.count_matching(&trigger);
        for copy in 0..copies.fold(L::ZERO, L::max).into() {
            self.rows.has_holes = true;
            self.rows
                .grow()
                .merge_two(&trigger.number, &copies, |_, face, copies| {
                    L::mask(copies > L::wrap(copy)).choose(face, L::ABSENT)
                });
        }
    }

    #[inline(always)]
    fn count_matching(&self, trigger: &Point<Column<L>>) -> Column<L> {
        let mut count = Column::zero();
        for row in self.rows.all() {
            count.merge(&matching(row, trigger, self.active), L::minus);
        }
        count
    }
}

/// The greatest `part / whole` of an active lane.
#[inline(always)]
pub(super) fn greatest_share<L: Lane>(
    parts: &Column<L>,
    wholes: &Column<L>,
    active: &Column<L>,
) -> f64 {
    // Floats that are not negative rank as their bits do, and a maximum of integers vectorises.
    let mut greatest = 0;
    for lane in 0..LANES {
        let part = parts.0[lane] & active.0[lane];
        let whole = wholes.0[lane].max(L::ONE);
        greatest = greatest.max((part.into() as f64 / whole.into() as f64).to_bits());
    }
    f64::from_bits(greatest)
}
