//! A dice term in columns, and the choice among its kernels.

mod best_few;
mod fused;
mod large;
mod per_die;
mod rules;

use self::fused::Fused;
use self::large::NarrowFit;
use self::per_die::DiceDestination;
use self::rules::DieRules;
pub(super) use self::rules::{check_many_rounds, not_random};
use super::draw::die::ColumnDie;
use super::draw::sampler::{ColumnSampler, WordBuffers};
use super::lanes::column::{Column, Lane};
use super::lanes::rows::{LaneScoring, Rows};
use crate::problem::Fallible;
use crate::recipe::{Recipe, Selections};
use crate::rules::faces::{Faces, Test};
use crate::rules::score::Scoring;
use crate::simd::vectorized;
use crate::stream::MAX_RANKED_ROWS;

bitflags::bitflags! {
    /// A set of the batch VM's ways to roll a term, so that tests can see that they reach them all.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct BatchKernels: u32 {
        /// The sum of plain dice.
        const SUM = 1;
        /// The score of plain dice.
        const SCORE = 1 << 1;
        /// Either of those, where each lane has its own number of dice.
        const COUNTED = 1 << 21;
        /// The highest or lowest plain die, or the others.
        const END_DIE = 1 << 2;
        /// The sum of a few dice at one end.
        const BEST_FEW = 1 << 24;
        /// The sum of dice that are only rerolled once.
        const REROLLED_SUM = 1 << 25;
        /// The sum of dice that only explode.
        const EXPLODING_SUM = 1 << 3;
        /// A running total of dice with rules of their own.
        const RUNNING_TOTAL = 1 << 5;
        /// A pool, with a column for each die.
        const POOL = 1 << 6;
        /// A large term as a sum of 16-bit pieces.
        const PIECES = 1 << 9;
        /// The same, with its end die.
        const END_DIE_IN_PIECES = 1 << 10;
        /// A large pool laid across the lanes.
        const ACROSS_LANES = 1 << 11;
        /// The same, in narrower lanes than the program's.
        const ACROSS_NARROW_LANES = 1 << 12;
        /// No kernel: the plain rules, in each lane.
        const LANE_BY_LANE = 1 << 13;
        /// A term as plain dice, and then each of its steps in turn.
        const STEP_BY_STEP = 1 << 14;
        /// An explosion that adds dice, as a step on any pool.
        const EXPLODE_STEP = 1 << 15;
        /// The same for one that compounds.
        const COMPOUND_STEP = 1 << 16;
        /// The same for `r` and `ro`.
        const REROLL_STEP = 1 << 17;
        /// The same for `rr`.
        const REROLL_ABOVE_STEP = 1 << 18;
        /// The same for unique dice.
        const UNIQUE_STEP = 1 << 19;
        /// The same for a wild die.
        const WILD_STEP = 1 << 20;
        /// The same for rules that act as a die lands.
        const LANDING_STEP = 1 << 22;
        /// The same for a wave.
        const WAVE_STEP = 1 << 23;
    }
}

/// How many dice each lane rolls.
#[derive(Clone, Copy)]
pub(super) struct DiceCounts<'a, L> {
    pub most: i64,
    /// `None` if every lane rolls `most`.
    pub each: Option<&'a Column<L>>,
}

/// The rows that a term's total is worked out in.
pub(super) struct ScratchRows<'a, L> {
    pub rows: &'a mut Rows<L>,
    pub narrow_rows: &'a mut Rows<i16>,
}

#[derive(Clone, Debug)]
pub(super) struct ColumnTerm {
    faces: Faces,
    die: ColumnDie,
    rules: DieRules,
    /// What a rerolled die becomes.
    redrawn: Option<ColumnDie>,
    selections: Selections,
    scoring: Option<Scoring>,
    fused: Option<Fused>,
    /// Whether it is the sum or score of every die, with no rule.
    adds_plain_dice: bool,
    narrow: NarrowFit,
}

impl ColumnTerm {
    /// The kernels for a recipe, if there are any.
    pub fn choose(recipe: &Recipe, buffers: &mut WordBuffers) -> Option<Self> {
        let faces = recipe.faces;
        // The faces of a branch that is never taken need not fit any lane.
        faces.high().checked_sub(faces.low())?;
        let rules = DieRules::of(recipe)?;
        Some(Self {
            faces: faces.clone(),
            die: ColumnDie::new(faces, Test::NEVER, buffers)?,
            redrawn: rules
                .reroll
                .as_ref()
                .and_then(|reroll| ColumnDie::new(&reroll.faces, reroll.refused, buffers)),
            selections: recipe.selections.clone(),
            scoring: recipe.scoring,
            fused: Fused::choose(recipe, &rules),
            adds_plain_dice: recipe.has_plain_dice() && recipe.selections.is_empty(),
            narrow: NarrowFit::of(faces, &rules),
            rules,
        })
    }

    /// Rolls the term's total in each `active` lane, and says how.
    #[inline(always)]
    pub fn total<L: Lane>(
        &self,
        counts: DiceCounts<L>,
        active: &Column<L>,
        sampler: &mut ColumnSampler,
        scratch: ScratchRows<L>,
        total: &mut Column<L>,
    ) -> Fallible<BatchKernels> {
        let has_wide_lanes = size_of::<L>() > size_of::<i16>();
        if has_wide_lanes && self.fits_pieces(counts) {
            self.total_in_pieces(counts.most, sampler, scratch.narrow_rows, total)?;
            return Ok(BatchKernels::PIECES);
        }
        if has_wide_lanes && self.fits_across_narrow_lanes(counts) {
            self.total_across_lanes(
                counts,
                active,
                sampler,
                scratch.narrow_rows,
                self.narrow.rows_per_sum,
                total,
            )?;
            return Ok(BatchKernels::ACROSS_NARROW_LANES);
        }
        self.total_in_own_lanes(counts, active, sampler, scratch.rows, total)
    }

    #[inline(always)]
    fn total_in_own_lanes<L: Lane>(
        &self,
        counts: DiceCounts<L>,
        active: &Column<L>,
        sampler: &mut ColumnSampler,
        rows: &mut Rows<L>,
        total: &mut Column<L>,
    ) -> Fallible<BatchKernels> {
        if let Some(fused) = &self.fused
            && counts.each.is_none()
        {
            return self.fused_total(fused, counts.most, sampler, total);
        }
        if let Some(&each) = counts.each.filter(|_| self.adds_plain_dice) {
            vectorized!(
                sampler.simd,
                self.counted_total(counts.most, each, sampler, total)
            );
            return Ok(BatchKernels::COUNTED);
        }
        if self.selections.is_empty() {
            *total = Column::zero();
            self.make_dice(counts, sampler, rows, DiceDestination::Total(total))?;
            return Ok(BatchKernels::RUNNING_TOTAL);
        }
        if counts.most > MAX_RANKED_ROWS {
            self.total_across_lanes(counts, active, sampler, rows, usize::MAX, total)?;
            return Ok(BatchKernels::ACROSS_LANES);
        }
        let kernel = self.kept_dice(counts, sampler, rows)?;
        let scoring = self.scoring.map(LaneScoring::new);
        vectorized!(sampler.simd, {
            *total = Column::zero();
            rows.add_worth(scoring.as_ref(), total);
        });
        Ok(kernel)
    }

    /// Rolls the term's pool, and says how. Scored dice are replaced by their worth.
    pub fn pool<L: Lane>(
        &self,
        counts: DiceCounts<L>,
        sampler: &mut ColumnSampler,
        rows: &mut Rows<L>,
    ) -> Fallible<BatchKernels> {
        let kernel = self.kept_dice(counts, sampler, rows)?;
        if let Some(scoring) = self.scoring.map(LaneScoring::new) {
            vectorized!(
                sampler.simd,
                rows.change(&Column::zero(), |value, _| scoring.worth(value))
            );
        }
        Ok(kernel)
    }

    fn kept_dice<L: Lane>(
        &self,
        counts: DiceCounts<L>,
        sampler: &mut ColumnSampler,
        rows: &mut Rows<L>,
    ) -> Fallible<BatchKernels> {
        self.make_dice(counts, sampler, rows, DiceDestination::Rows)?;
        for selection in self.selections.iter() {
            rows.select(selection, sampler.simd);
        }
        Ok(BatchKernels::POOL)
    }
}
