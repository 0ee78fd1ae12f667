//! Terms of very many dice. They are rolled in 16-bit lanes wherever single dice fit those, and
//! only their totals are widened, so that a die costs the same however many there are.

use super::column::{Column, LANES, Lane};
use super::rows::{LaneScoring, Rows};
use super::stream::Supply;
use super::term::{ColumnTerm, Counts, MOST_RANKED_ROWS};
use crate::analysis::cost::most_repeats;
use crate::bytecode::recipe::{Recipe, window};
use crate::{Code, Fallible};

/// Half of what a 16-bit lane holds, which leaves room for the difference of two values.
const ROOM: f64 = 16_000.0;
/// Widening a total costs about as much as a few dice.
const FEWEST_IN_A_PIECE: i64 = 8;

/// How much of a term fits 16-bit lanes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Narrow {
    /// The most dice whose total fits, with all their extra dice.
    piece: i64,
    /// The most elements whose total fits, and the most dice whose elements can be counted.
    rows_per_sum: usize,
    countable: i64,
}

impl Narrow {
    pub fn of(recipe: &Recipe, goes_on: f64) -> Self {
        let (low, high) = recipe.clamp.unwrap_or_default();
        let ends = [recipe.faces.low(), recipe.faces.high(), low, high].map(|end| end.unsigned_abs() as f64 + 1.0);
        let face = ends.into_iter().fold(recipe.faces.size() as f64, f64::max);
        let copies = if recipe.again.is_some() { 2.0 } else { 1.0 };
        let drawn = |dice: f64| {
            copies * if recipe.explosion.is_some() { 2.0 * dice + most_repeats(dice, goes_on) } else { dice }
        };
        let most_with = |each: f64| {
            (0..15)
                .map(|halvings| (ROOM / each) as i64 >> halvings)
                .find(|&dice| drawn(dice as f64) * each <= ROOM)
                .unwrap_or(0)
        };
        let element =
            if recipe.explosion.is_some_and(|explosion| explosion.compounds) { face * drawn(1.0) } else { face };
        Self { piece: most_with(face), rows_per_sum: (ROOM / element) as usize, countable: most_with(1.0) }
    }
}

impl ColumnTerm {
    /// Rolls the total through 16-bit lanes, or returns `None` if they do not serve.
    #[inline(never)]
    pub(super) fn narrow_total<L: Lane>(
        &self,
        code: &Code,
        counts: Counts<L>,
        active: &Column<L>,
        supply: &mut Supply,
        rows: &mut Rows<i16>,
        total: &mut Column<L>,
    ) -> Option<Fallible<()>> {
        let Narrow { piece, rows_per_sum, countable } = self.narrow;
        if self.recipe.is_entangled() {
            return None;
        }
        if self.recipe.selections.is_empty() {
            return (counts.each.is_none() && piece >= FEWEST_IN_A_PIECE)
                .then(|| self.total_in_pieces(code, counts.most, supply, rows, total));
        }
        let fits = rows_per_sum > 0 && counts.most / (LANES as i64) < countable;
        (counts.most > MOST_RANKED_ROWS && fits && self.fused.is_none())
            .then(|| self.total_across_lanes(code, counts, active, supply, (rows, rows_per_sum), total))
    }

    fn total_in_pieces<L: Lane>(
        &self,
        code: &Code,
        mut dice: i64,
        supply: &mut Supply,
        rows: &mut Rows<i16>,
        total: &mut Column<L>,
    ) -> Fallible<()> {
        let (mut part, all) = (Column::zero(), Column::splat(-1));
        *total = Column::zero();
        while dice > 0 {
            let most = dice.min(self.narrow.piece);
            dice -= most;
            self.total(code, Counts { most, each: None }, &all, supply, rows, &mut part)?;
            supply.simd.run(
                #[inline(always)]
                || total.0.iter_mut().zip(&part.0).for_each(|(total, &part)| *total = total.plus(L::wrap(part.into()))),
            );
        }
        Ok(())
    }

    /// Whether lanes of `L` are wide, and so many dice are quicker in pieces.
    #[inline(always)]
    pub(super) fn is_in_pieces<L>(&self, dice: i64) -> bool {
        size_of::<L>() > size_of::<i16>() && dice.min(self.narrow.piece) >= 4 * FEWEST_IN_A_PIECE
    }

    #[inline(never)]
    pub(super) fn all_but_one_in_pieces<L: Lane>(
        &self,
        dice: i64,
        supply: &mut Supply,
        total: &mut Column<L>,
        highest: bool,
    ) -> Column<L> {
        let (mut part, mut dropped, simd) = (Column::<i16>::zero(), Column::<L>::zero(), supply.simd);
        for done in (0..dice).step_by(self.narrow.piece as usize) {
            let furthest = simd.run(
                #[inline(always)]
                || self.all_but_one((dice - done).min(self.narrow.piece), supply, &mut part, highest),
            );
            for lane in 0..LANES {
                let (sum, old, new) = (L::wrap(part.0[lane].into()), dropped.0[lane], L::wrap(furthest.0[lane].into()));
                let (nearer, further) =
                    if highest { (old.min(new), old.max(new)) } else { (old.max(new), old.min(new)) };
                (total.0[lane], dropped.0[lane]) =
                    if done == 0 { (sum, new) } else { (total.0[lane].plus(sum).plus(nearer), further) };
            }
        }
        dropped
    }

    /// Ranks one roll at a time, with its dice laid across lanes of `E`.
    #[inline(never)]
    pub(super) fn total_across_lanes<L: Lane, E: Lane>(
        &self,
        code: &Code,
        counts: Counts<L>,
        active: &Column<L>,
        supply: &mut Supply,
        (rows, rows_per_sum): (&mut Rows<E>, usize),
        total: &mut Column<L>,
    ) -> Fallible<()> {
        let window = |len| window(&code.steps[self.recipe.selections.clone()], len);
        for lane in (0..LANES).filter(|&lane| active.0[lane] != L::ZERO) {
            let dice = counts.each.map_or(counts.most, |each| each.0[lane].into()) as usize;
            let mut shares = Column::splat(E::wrap((dice / LANES) as i64));
            shares.0[..dice % LANES].fill(E::wrap((dice / LANES + 1) as i64));
            self.deal(Counts { most: dice.div_ceil(LANES) as i64, each: Some(&shares) }, supply, rows, None)?;
            total.0[lane] = L::wrap(match self.recipe.scoring.map(LaneScoring::new) {
                None => rows.worth_across_lanes(&window, rows_per_sum, |value| value, supply.simd),
                Some(scoring) => {
                    rows.worth_across_lanes(&window, rows_per_sum, |value| scoring.worth(value), supply.simd)
                }
            });
        }
        Ok(())
    }
}
