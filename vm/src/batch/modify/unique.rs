//! Unique dice: each row is redrawn in the lanes where it clashes with an earlier one.
//!
//! The rows need not be in the order of the dice. Every value that was there stays, and a redraw
//! that lands on a later die's value only hands its turn to that die. That is not so for `uo`,
//! which the plan allows only on rows that are in order.

use super::die::{ArcSampler, PoolDie};
use super::{PoolStep, matching};
use crate::analysis::cost::most_repeats;
use crate::batch::kernels::not_random;
use crate::batch::lanes::column::{Column, Lane};
use crate::problem::Fallible;
use crate::rules::arithmetic::Compare;
use crate::rules::faces::{Point, Test};
use crate::rules::step::needs_one_kind;
use crate::rules::unique::{Unique, too_few_faces};

/// The bound on rounds is slow to work out, so it is looked at only this often.
const ROUNDS_PER_CHECK: u64 = 64;

impl<L: Lane> PoolStep<'_, '_, L> {
    #[inline(always)]
    pub(super) fn unique(&mut self, unique: &Unique<Column<L>>) -> Fallible<()> {
        let Unique { when, once } = unique;
        let trigger = when.unwrap_or(Point {
            compare: Compare::Greater,
            number: Column::splat(L::ABSENT),
        });
        let faces = ArcSampler::new(self.die, self.die.every_face(), self.active);
        let mut drawn = Column::zero();
        for placed in 1..self.rows.all().len() {
            let (earlier, later) = self.rows.all_mut().split_at_mut(placed);
            let row = &mut later[0];
            for round in 1_u64.. {
                let mut repeats = Column::zero();
                for other in earlier.iter() {
                    repeats.merge_two(other, row, |repeats, other, value| {
                        repeats | L::mask(other == value)
                    });
                }
                repeats.merge(self.active, |repeats, active| repeats & active);
                let clashes = matching(row, &trigger, &repeats);
                if !clashes.any() {
                    break;
                }
                if round % ROUNDS_PER_CHECK == 0 {
                    check_can_end(self.die, earlier, &trigger, &clashes, round)?;
                }
                faces.draw(self.sampler, &mut drawn);
                row.merge_two(&drawn, &clashes, |old, new, clashes| {
                    clashes.choose(new, old)
                });
                if *once {
                    break;
                }
            }
        }
        Ok(())
    }
}

/// Refuses the first lane that still clashes, if it has no face left or has gone on longer than fair dice do.
/// Any other such lane becomes the first in its turn.
#[inline(never)]
fn check_can_end<L: Lane>(
    die: &PoolDie<L>,
    earlier: &[Column<L>],
    trigger: &Point<Column<L>>,
    clashes: &Column<L>,
    round: u64,
) -> Fallible<()> {
    let Some(lane) = clashes.nonzero_lanes().next() else {
        return Ok(());
    };
    let faces = die.in_lane(lane).ok_or_else(needs_one_kind)?;
    let values = earlier
        .iter()
        .map(|row| row.0[lane])
        .filter(|&value| value != L::ABSENT);
    let taken = values.filter(|&value| trigger.compare.holds(value, trigger.number.0[lane]));
    let taken_faces: u64 = taken
        .map(|value| faces.passing(Test::equal_to(value.into())))
        .sum();
    if taken_faces == faces.size() {
        return Err(too_few_faces(&faces));
    }
    let most_rounds = 2.0 + most_repeats(1.0, taken_faces as f64 / faces.size() as f64);
    if round as f64 > most_rounds {
        Err(not_random())
    } else {
        Ok(())
    }
}
