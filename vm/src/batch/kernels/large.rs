//! Terms of very many dice. They are rolled in 16-bit lanes wherever single dice fit those, and
//! only their totals are widened, so that a die costs the same however many there are.
//!
//! A term with no selection is a sum of smaller terms, its *pieces*. One with a selection is not,
//! so each roll in turn has its dice laid across all the lanes, and is ranked as one pool.

use super::per_die::DiceDestination;
use super::rules::DieRules;
use super::{ColumnTerm, DiceCounts};
use crate::analysis::cost::most_repeats;
use crate::batch::draw::sampler::ColumnSampler;
use crate::batch::lanes::column::{Column, Lane};
use crate::batch::lanes::rows::{LaneScoring, Rows};
use crate::problem::Fallible;
use crate::rules::faces::Faces;
use crate::rules::source::Extreme;
use crate::simd::vectorized;
use crate::stream::{
    LANES, LARGEST_PIECE_TOTAL, MAX_RANKED_ROWS, MIN_IN_A_PIECE, MIN_IN_A_PIECE_WITH_END_DIE,
};

/// How much of a term fits 16-bit lanes.
#[derive(Clone, Copy, Debug)]
pub(super) struct NarrowFit {
    /// The most base dice whose total fits, with all their extra dice.
    dice_per_piece: i64,
    /// The most base dice whose number fits, with all their extra dice.
    countable_dice: i64,
    /// The most elements whose total fits.
    pub rows_per_sum: usize,
}

impl NarrowFit {
    pub fn of(faces: &Faces, rules: &DieRules) -> Self {
        // No drawn face counts for more than this, even after a clamp or a penalty. An index fits too.
        let (clamp_low, clamp_high) = rules.clamp.unwrap_or_default();
        let ends = [faces.low(), faces.high(), clamp_low, clamp_high]
            .map(|end| end.unsigned_abs() as f64 + 1.0);
        let largest_face = ends.into_iter().fold(faces.size() as f64, f64::max);
        // The most faces that count for so many base dice. At worst each explodes, and so ends in one more.
        let most_faces = |dice: f64| {
            let drawn = rules.explosion.map_or(dice, |explosion| {
                2.0 * dice + most_repeats(dice, explosion.goes_on)
            });
            if rules.again.is_some() {
                2.0 * drawn
            } else {
                drawn
            }
        };
        // Starts from what would fit with no extra dice, and halves that until it fits with them.
        let most_dice_worth = |each: f64| {
            let mut dice = (LARGEST_PIECE_TOTAL / each) as i64;
            while most_faces(dice as f64) * each > LARGEST_PIECE_TOTAL {
                dice /= 2;
            }
            dice
        };
        let compounds = rules.explosion.is_some_and(|explosion| explosion.compounds);
        let largest_element = if compounds {
            largest_face * most_faces(1.0)
        } else {
            largest_face
        };
        Self {
            dice_per_piece: most_dice_worth(largest_face),
            countable_dice: most_dice_worth(1.0),
            rows_per_sum: (LARGEST_PIECE_TOTAL / largest_element) as usize,
        }
    }
}

impl ColumnTerm {
    pub(super) fn fits_pieces<L>(&self, counts: DiceCounts<L>) -> bool {
        self.selections.is_empty()
            && counts.each.is_none()
            && self.narrow.dice_per_piece >= MIN_IN_A_PIECE
    }

    pub(super) fn fits_across_narrow_lanes<L>(&self, counts: DiceCounts<L>) -> bool {
        !self.selections.is_empty()
            && self.fused.is_none()
            && counts.most > MAX_RANKED_ROWS
            && self.narrow.rows_per_sum > 0
            && counts.most / (LANES as i64) < self.narrow.countable_dice
    }

    /// Whether lanes of `L` are wide, and so many dice are quicker in pieces.
    #[inline(always)]
    pub(super) fn end_die_fits_pieces<L>(&self, dice: i64) -> bool {
        size_of::<L>() > size_of::<i16>()
            && dice.min(self.narrow.dice_per_piece) >= MIN_IN_A_PIECE_WITH_END_DIE
    }

    #[inline(never)]
    pub(super) fn total_in_pieces<L: Lane>(
        &self,
        mut dice: i64,
        sampler: &mut ColumnSampler,
        rows: &mut Rows<i16>,
        total: &mut Column<L>,
    ) -> Fallible<()> {
        let mut piece = Column::zero();
        let all_lanes = Column::splat(-1);
        *total = Column::zero();
        while dice > 0 {
            let most = dice.min(self.narrow.dice_per_piece);
            dice -= most;
            self.total_in_own_lanes(
                DiceCounts { most, each: None },
                &all_lanes,
                sampler,
                rows,
                &mut piece,
            )?;
            vectorized!(sampler.simd, {
                for lane in 0..LANES {
                    total.0[lane] = total.0[lane].plus(L::wrap(piece.0[lane].into()));
                }
            });
        }
        Ok(())
    }

    /// The end die of the term is the furthest of its pieces' end dice. The others count.
    #[inline(never)]
    pub(super) fn all_but_end_die_in_pieces<L: Lane>(
        &self,
        dice: i64,
        end: Extreme,
        sampler: &mut ColumnSampler,
        total: &mut Column<L>,
    ) -> Column<L> {
        let mut piece = Column::<i16>::zero();
        let mut furthest = Column::<L>::zero();
        for done in (0..dice).step_by(self.narrow.dice_per_piece as usize) {
            let dice = (dice - done).min(self.narrow.dice_per_piece);
            let piece_end = vectorized!(
                sampler.simd,
                self.all_but_end_die(dice, end, sampler, &mut piece)
            );
            for lane in 0..LANES {
                let sum = L::wrap(piece.0[lane].into());
                let new = L::wrap(piece_end.0[lane].into());
                if done == 0 {
                    total.0[lane] = sum;
                    furthest.0[lane] = new;
                    continue;
                }
                let old = furthest.0[lane];
                furthest.0[lane] = end.pick((old.min(new), old.max(new)));
                let nearer = old.plus(new).minus(furthest.0[lane]);
                total.0[lane] = total.0[lane].plus(sum).plus(nearer);
            }
        }
        furthest
    }

    /// Ranks one roll at a time, with its dice laid across lanes of `E`. One of those can hold the
    /// worth of `rows_per_sum` dice.
    #[inline(never)]
    pub(super) fn total_across_lanes<L: Lane, E: Lane>(
        &self,
        counts: DiceCounts<L>,
        active: &Column<L>,
        sampler: &mut ColumnSampler,
        rows: &mut Rows<E>,
        rows_per_sum: usize,
        total: &mut Column<L>,
    ) -> Fallible<()> {
        let window = |len| self.selections.window(len);
        for lane in active.nonzero_lanes() {
            let dice = counts.each.map_or(counts.most, |each| each.0[lane].into()) as usize;
            let mut shares = Column::splat(E::wrap((dice / LANES) as i64));
            shares.0[..dice % LANES].fill(E::wrap((dice / LANES + 1) as i64));
            let shares = DiceCounts {
                most: dice.div_ceil(LANES) as i64,
                each: Some(&shares),
            };
            self.make_dice(shares, sampler, rows, DiceDestination::Rows)?;
            total.0[lane] = L::wrap(match self.scoring.map(LaneScoring::new) {
                None => rows.worth_across_lanes(&window, rows_per_sum, |value| value, sampler.simd),
                Some(scoring) => rows.worth_across_lanes(
                    &window,
                    rows_per_sum,
                    |value| scoring.worth(value),
                    sampler.simd,
                ),
            });
        }
        Ok(())
    }
}
