//! The sum of the few highest or lowest dice, ranked in 8-bit lanes as they are drawn.
//!
//! Each lane keeps its best dice so far in order, a row for each place. A new die sinks through the
//! places, and leaves the better of the two at each. A die is held as its *key*: 1 for the worst
//! face, and one more for each step towards the best. So 0 can stand for no die.

use super::ColumnTerm;
use super::rules::ColumnExplosion;
use crate::batch::draw::sampler::ColumnSampler;
use crate::batch::lanes::column::{Column, Lane, LaneTest};
use crate::problem::Fallible;
use crate::recipe::Recipe;
use crate::rules::source::Extreme;
use crate::simd::{Simd, vectorized};
use crate::stream::{LANES, MAX_KEPT_IN_BYTES, MAX_RANKED_ROWS};

/// A term that keeps so many dice at one end, however many its explosions add.
#[derive(Clone, Copy, Debug)]
pub(super) struct BestFew {
    end: Extreme,
    kept: usize,
    explosion: Option<ColumnExplosion>,
}

impl BestFew {
    /// The kernel for a term whose dice have no rule but, perhaps, this `explosion`.
    pub fn choose(recipe: &Recipe, explosion: Option<ColumnExplosion>) -> Option<Self> {
        let dice = u64::try_from(recipe.count?)
            .ok()
            .filter(|&dice| dice <= MAX_RANKED_ROWS as u64)?;
        let window = recipe.selections.window(dice);
        let kept = window.end - window.start;
        let keeps = |end: Extreme, len: u64| {
            recipe.selections.window(len) == end.pick((0..kept, len - kept..len))
        };
        // What one selection keeps never shrinks as the pool grows, so two sizes decide those between.
        let longest = if explosion.is_some() {
            u32::MAX.into()
        } else {
            dice
        };
        let end = [Extreme::Highest, Extreme::Lowest]
            .into_iter()
            .find(|&end| keeps(end, dice) && keeps(end, longest))?;
        let fits = recipe.selections.iter().count() == 1
            && recipe.scoring.is_none()
            && (1..=MAX_KEPT_IN_BYTES as u64).contains(&kept)
            && recipe.faces.low() >= -127
            && recipe.faces.high() <= 127
            && explosion.is_none_or(|explosion| !explosion.compounds && explosion.penalty == 0);
        fits.then_some(Self {
            end,
            kept: kept as usize,
            explosion,
        })
    }
}

impl ColumnTerm {
    #[inline(never)]
    pub(super) fn best_few(
        &self,
        best: &BestFew,
        dice: i64,
        sampler: &mut ColumnSampler,
    ) -> Fallible<Column<i16>> {
        let simd = sampler.simd;
        let low = self.faces.low() as i16;
        let high = self.faces.high() as i16;
        vectorized!(simd, {
            // A key is `(face ^ flip) + shift`, where flipping every bit turns the order round.
            let (flip, shift) = best.end.pick(((!0, high + 2), (0, 1 - low)));
            let key = move |face: i16| (face ^ flip).plus(shift);
            let mut places = [Column([0; LANES]); MAX_KEPT_IN_BYTES];
            let places = &mut places[..best.kept];
            let mut keys = Column::zero();
            let mut owed = Column::splat(dice as i16);
            match &best.explosion {
                None => {
                    for die in 1..=dice as usize {
                        sampler.draw(&self.die, &mut keys, |_, face| key(face));
                        sink(&keys, &mut places[..die.min(best.kept)], simd);
                    }
                }
                // Each lane draws until as many faces have not exploded as it has dice.
                Some(explosion) => {
                    let stops = LaneTest::new(explosion.trigger.opposite());
                    let mut drawn = 0;
                    while drawn < dice || owed.any() {
                        drawn += 1;
                        explosion.check_rounds(drawn - dice, dice)?;
                        sampler.draw_into_two(
                            &self.die,
                            1,
                            &mut keys,
                            &mut owed,
                            |_, owed, face| {
                                let live = i16::mask(owed > 0);
                                (key(face) & live, owed.plus(live & stops.passes(face)))
                            },
                        );
                        sink(&keys, &mut places[..best.kept.min(drawn as usize)], simd);
                    }
                }
            }
            let mut total = Column::<i16>::zero();
            for place in places {
                for lane in 0..LANES {
                    total.0[lane] =
                        total.0[lane].plus(i16::from(place.0[lane]).minus(shift) ^ flip);
                }
            }
            Ok(total)
        })
    }
}

/// Puts each lane's key in its place, and lets the worst fall off the end.
#[inline(never)]
fn sink(keys: &Column<i16>, places: &mut [Column<u8>], simd: Simd) {
    vectorized!(simd, {
        let mut sinking = Column([0; LANES]);
        for lane in 0..LANES {
            sinking.0[lane] = keys.0[lane].clamp(0, 255) as u8;
        }
        for place in places {
            leave_better(&mut place.0, &mut sinking.0);
        }
    });
}

/// Leaves the better keys in `place`, and the others in `sinking`.
#[inline(always)]
fn leave_better(place: &mut [u8; LANES], sinking: &mut [u8; LANES]) {
    for lane in 0..LANES {
        (place[lane], sinking[lane]) = (
            place[lane].max(sinking[lane]),
            place[lane].min(sinking[lane]),
        );
    }
}
