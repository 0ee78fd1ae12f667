//! The general kernel: a row of faces at a time, through each die's rules.
//!
//! The base dice come first. Then each lane is *owed* one face that does not explode for each of its
//! dice that did, and rows of extra dice are drawn until no lane is owed any. That gives the same
//! values as following each chain, since all extra dice are alike.

use super::rules::ColumnExplosion;
use super::{ColumnTerm, DiceCounts};
use crate::batch::draw::sampler::ColumnSampler;
use crate::batch::lanes::column::{Column, Lane, LaneTest};
use crate::batch::lanes::rows::{LaneScoring, Rows};
use crate::problem::Fallible;
use crate::simd::vectorized;

/// Where finished dice go.
pub(super) enum DiceDestination<'a, L> {
    /// They stay in their rows.
    Rows,
    /// Their worth is added to this, so that a large term takes no memory.
    Total(&'a mut Column<L>),
}

impl ColumnTerm {
    /// Draws the dice, and applies the rules that treat them apart.
    #[inline(never)]
    pub(super) fn make_dice<L: Lane>(
        &self,
        counts: DiceCounts<L>,
        sampler: &mut ColumnSampler,
        rows: &mut Rows<L>,
        mut destination: DiceDestination<L>,
    ) -> Fallible<()> {
        let rules = &self.rules;
        // A compounded chain that is only summed need not be known as one value.
        let is_only_summed = matches!(destination, DiceDestination::Total(_))
            && self.scoring.is_none()
            && rules.reroll.is_none()
            && rules.again.is_none();
        let (compounding, adding) = match &rules.explosion {
            Some(explosion) if explosion.compounds && !is_only_summed => (Some(explosion), None),
            explosion => (None, explosion.as_ref()),
        };
        let adding = adding.map(|explosion| (explosion, LaneTest::new(explosion.trigger)));
        let reroll = rules
            .reroll
            .as_ref()
            .map(|reroll| LaneTest::new(reroll.trigger))
            .zip(self.redrawn.as_ref());
        let again = rules.again.map(LaneTest::new);
        let scoring = self.scoring.map(LaneScoring::new);
        rows.clear();
        rows.has_holes = counts.each.is_some();
        vectorized!(sampler.simd, {
            let mut owed = Column::<L>::zero();
            for die in 0.. {
                if die < counts.most {
                    let row = rows.grow();
                    self.base_die(die, counts, sampler, row);
                    if let Some(explosion) = compounding {
                        self.compound(explosion, sampler, row)?;
                    }
                    if let Some((_, explodes)) = adding {
                        owed.merge(row, |owed, face| {
                            owed.minus(explodes.passes_if_present(face))
                        });
                    }
                } else if let Some((explosion, explodes)) = adding
                    && owed.any()
                {
                    explosion.check_rounds(die - counts.most, counts.most)?;
                    rows.has_holes = true;
                    let row = rows.grow();
                    let penalty = L::wrap(explosion.penalty);
                    sampler.draw(&self.die, row, |_, face| face);
                    row.exchange(&mut owed, |face, owed| {
                        let live = L::mask(owed > L::ZERO);
                        (
                            live.choose(face.minus(penalty), L::ABSENT),
                            owed.plus(live & !explodes.passes(face)),
                        )
                    });
                } else {
                    break;
                }
                if let (Some((trigger, redrawn)), Some(row)) = (reroll, rows.all_mut().last_mut()) {
                    sampler.draw(redrawn, row, |old, new| {
                        trigger.passes_if_present(old).choose(new, old)
                    });
                }
                if let Some(again) = again {
                    rows.double(1, &owed, |value, _| again.passes(value));
                }
                if let DiceDestination::Total(total) = &mut destination {
                    rows.add_worth(scoring.as_ref(), total);
                    rows.truncate(0);
                }
            }
            Ok(())
        })
    }

    /// Draws base die number `die` in the lanes that have so many.
    #[inline(always)]
    fn base_die<L: Lane>(
        &self,
        die: i64,
        counts: DiceCounts<L>,
        sampler: &mut ColumnSampler,
        row: &mut Column<L>,
    ) {
        sampler.draw(&self.die, row, |_, face| face);
        if let Some((low, high)) = self.rules.clamp {
            row.update(|face| face.max(L::wrap(low)).min(L::wrap(high)));
        }
        if let Some(each) = counts.each {
            row.merge(each, |face, count| {
                L::mask(count > L::wrap(die)).choose(face, L::ABSENT)
            });
        }
    }

    /// Adds each die's whole chain into it.
    #[inline(always)]
    fn compound<L: Lane>(
        &self,
        explosion: &ColumnExplosion,
        sampler: &mut ColumnSampler,
        row: &mut Column<L>,
    ) -> Fallible<()> {
        let explodes = LaneTest::new(explosion.trigger);
        let penalty = L::wrap(explosion.penalty);
        let mut live = *row;
        live.update(|face| explodes.passes_if_present(face));
        let mut rounds = 0;
        while live.any() {
            rounds += 1;
            explosion.check_rounds(rounds, 1)?;
            // The face in the lanes that are live, and `ABSENT` in the others.
            sampler.draw(&self.die, &mut live, |live, face| {
                live.choose(face, L::ABSENT)
            });
            row.exchange(&mut live, |value, face| {
                (
                    value.plus(face.minus(penalty) & face.present()),
                    explodes.passes_if_present(face),
                )
            });
        }
        Ok(())
    }
}
