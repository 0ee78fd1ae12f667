//! The wild die, which is the last of its lane. `rules/wild.rs` has the rule, and each effect becomes a mask.

use super::PoolStep;
use super::die::ArcSampler;
use super::explode::greatest_share;
use crate::batch::lanes::column::{Column, Lane};
use crate::problem::Fallible;
use crate::rules::arithmetic::Compare;
use crate::rules::faces::Point;
use crate::rules::wild::Wild;

impl<L: Lane> PoolStep<'_, '_, L> {
    #[inline(always)]
    pub(super) fn wild(&mut self, rule: Wild) -> Fallible<()> {
        let Wild { explodes } = rule;
        let top = self.die.high;
        let mut wild = self.take_last_dice();
        let mut applies = *self.active;
        applies.merge(&top, |active, top| active & L::mask(top != L::ONE));
        let mut fumbles = applies;
        let mut is_top = applies;
        fumbles.merge(&wild, |applies, wild| applies & L::mask(wild == L::ONE));
        is_top.merge_two(&wild, &top, |applies, wild, top| {
            applies & L::mask(wild == top)
        });

        self.overrule_best(&fumbles, &Column::zero());
        if !explodes {
            self.overrule_best(&is_top, &top);
        }
        wild.merge(&fumbles, |wild, fumbles| wild & !fumbles);
        *self.rows.grow() = wild;

        let mut fails = Column::zero();
        ArcSampler::new(self.die, self.die.every_face(), self.active)
            .draw(self.sampler, &mut fails);
        fails.merge(&fumbles, |check, fumbles| {
            fumbles & L::mask(check == L::ONE)
        });
        self.rows.change(&fails, |value, fails| value & !fails);

        if explodes {
            let trigger = Point {
                compare: Compare::Equal,
                number: top,
            };
            let goes_on =
                greatest_share(&self.die.meeting(&trigger).len, &self.die.sizes(), &is_top);
            is_top.update(L::negated);
            self.add_extra_dice(is_top, &trigger, L::ZERO, goes_on, None)?;
        }
        Ok(())
    }

    /// Takes the last die out of each lane.
    #[inline(always)]
    fn take_last_dice(&mut self) -> Column<L> {
        let mut last = Column::splat(L::ABSENT);
        for row in self.rows.all_mut().iter_mut().rev() {
            last.exchange(row, |last, value| {
                (
                    last.present().choose(last, value),
                    last.present().choose(value, last),
                )
            });
        }
        // The last row is now empty. Where there is none, the row of wild dice will be.
        let len = self.rows.all().len();
        self.rows.truncate(len.saturating_sub(1));
        self.rows.has_holes |= len == 0;
        last
    }

    /// Gives the highest die of these `lanes` another value.
    #[inline(always)]
    fn overrule_best(&mut self, lanes: &Column<L>, values: &Column<L>) {
        let mut best = Column::splat(L::ABSENT);
        for row in self.rows.all() {
            best.merge(row, L::max);
        }
        let mut waiting = *lanes;
        for row in self.rows.all_mut() {
            let mut found = waiting;
            found.merge_two(row, &best, |waiting, value, best| {
                waiting & value.present() & L::mask(value == best)
            });
            row.merge_two(values, &found, |old, new, found| found.choose(new, old));
            waiting.merge(&found, |waiting, found| waiting & !found);
        }
    }
}
