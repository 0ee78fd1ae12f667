//! Rerolls. Redrawing a die until it stands comes to one draw from the faces that stand.

use super::die::{ArcSampler, FaceArc};
use super::{PoolStep, matching, point_or_face};
use crate::batch::lanes::column::{Column, Lane};
use crate::problem::Fallible;
use crate::rules::arithmetic::Compare;
use crate::rules::faces::Point;
use crate::rules::reroll::{Reroll, RerollAbove};

impl<L: Lane> PoolStep<'_, '_, L> {
    #[inline(always)]
    pub(super) fn reroll(&mut self, reroll: &Reroll<Column<L>>) -> Fallible<()> {
        let Reroll { when, once } = reroll;
        let trigger = point_or_face(when, &self.die.low);
        let standing = if *once {
            self.die.every_face()
        } else {
            self.die.outside(&self.die.meeting(&trigger))
        };
        self.refuse_where(&standing.len, &self.die.low, |standing, _| {
            standing == L::ZERO
        })?;
        self.replace(&trigger, standing);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn reroll_above(&mut self, reroll: &RerollAbove<Column<L>>) {
        let RerollAbove { face } = reroll;
        let number = face.unwrap_or(self.die.low);
        let mut above = self.die.meeting(&Point {
            compare: Compare::Greater,
            number,
        });
        // Where no face is above, the top face serves.
        above.start.exchange(&mut above.len, |start, len| {
            (start.plus(L::mask(len == L::ZERO)), len.max(L::ONE))
        });
        self.replace(
            &Point {
                compare: Compare::AtMost,
                number,
            },
            above,
        );
    }

    #[inline(always)]
    fn replace(&mut self, trigger: &Point<Column<L>>, faces: FaceArc<L>) {
        let faces = ArcSampler::new(self.die, faces, self.active);
        let mut drawn = Column::zero();
        for row in self.rows.all_mut() {
            let replaced = matching(row, trigger, self.active);
            if replaced.any() {
                faces.draw(self.sampler, &mut drawn);
                row.merge_two(&drawn, &replaced, |old, new, replaced| {
                    replaced.choose(new, old)
                });
            }
        }
    }
}
