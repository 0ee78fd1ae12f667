//! A sum of terms whose counts of dice are given for each roll, in columns. Every lane draws as many dice as
//! the one with the most, and leaves out those that it has no use for.

use super::Batch;
use super::draw::sampler::{ColumnSampler, WordBuffer, WordBuffers};
use super::kernels::{ColumnTerm, DiceCounts, ScratchRows};
use super::lanes::column::{Column, Lane};
use super::lanes::rows::Rows;
use crate::recipe::Recipe;
use crate::scalar::Count;
use crate::simd::vectorized;
use crate::stream::{LANES, MAX_OPEN_COUNT};
use crate::{Draw, Generator, Reroll, Step, Xoshiro};

/// Such a sum. No term has extra dice without end, so each fits 16-bit lanes and the dice limit.
#[derive(Debug)]
pub(crate) struct CountedColumns {
    terms: Vec<(ColumnTerm, Count, i32)>,
    buffers: Vec<WordBuffer>,
}

impl CountedColumns {
    /// Each of the `terms` comes with its count and its scale.
    pub fn of(terms: &[(Recipe, Count, i64)], mut dice_left: u64) -> Option<Self> {
        let mut buffers = WordBuffers::default();
        let plan = |(recipe, count, scale): &(Recipe, Count, i64)| {
            let most = if let Count::Known(count) = *count {
                count
            } else {
                MAX_OPEN_COUNT
            };
            let is_bounded = |step: &Step| {
                matches!(
                    step,
                    Step::Draw(Draw::Reroll(Reroll {
                        when: _,
                        once: true
                    }))
                )
            };
            let largest = recipe
                .faces
                .low()
                .unsigned_abs()
                .max(recipe.faces.high().unsigned_abs());
            dice_left =
                dice_left.checked_sub(most.checked_mul(1 + recipe.making().count() as u64)?)?;
            let fits =
                largest.checked_mul(most.max(2))? < i16::MAX as u64 && most <= MAX_OPEN_COUNT;
            (fits && recipe.making().all(is_bounded)).then_some(())?;
            Some((
                ColumnTerm::choose(recipe, &mut buffers)?,
                *count,
                i16::try_from(*scale).ok()?.into(),
            ))
        };
        Some(Self {
            terms: terms.iter().map(plan).collect::<Option<_>>()?,
            buffers: buffers.into_vec(),
        })
    }

    /// Fills `totals` with the sums plus `offset`. It gives up at a count that is negative or large.
    pub fn fill(
        &self,
        batch: &mut Batch,
        generator: &mut dyn Generator,
        columns: &[&[i64]],
        offset: i64,
        totals: &mut [i64],
    ) -> Option<()> {
        let simd = batch.simd;
        batch.buffers.clone_from(&self.buffers);
        let mut streams = generator
            .seeds_streams()
            .then(|| Xoshiro::seeded_from(generator, simd));
        let generator: &mut dyn Generator = if let Some(streams) = &mut streams {
            streams
        } else {
            generator
        };
        let mut sampler = ColumnSampler {
            buffers: &mut batch.buffers,
            generator,
            simd,
        };
        let mut rows = Rows::default();
        let mut narrow_rows = Rows::default();
        let active = Column::splat(!0);
        let mut each = Column::<i16>::zero();
        let mut rolled = Column::zero();
        for (first, totals) in (0..).step_by(LANES).zip(totals.chunks_mut(LANES)) {
            vectorized!(simd, totals.fill(offset));
            for (kernel, count, scale) in &self.terms {
                let counts = match *count {
                    Count::Known(count) => DiceCounts {
                        most: count as i64,
                        each: None,
                    },
                    Count::Open(place) => {
                        let most = vectorized!(
                            simd,
                            narrow(&columns[place][first..][..totals.len()], &mut each)
                        )?;
                        DiceCounts {
                            most,
                            each: Some(&each),
                        }
                    }
                };
                let scratch = ScratchRows {
                    rows: &mut rows,
                    narrow_rows: &mut narrow_rows,
                };
                kernel
                    .total(counts, &active, &mut sampler, scratch, &mut rolled)
                    .ok()?;
                vectorized!(simd, {
                    for (total, &rolled) in totals.iter_mut().zip(&rolled.0) {
                        *total += i64::from(scale * i32::from(rolled));
                    }
                });
            }
        }
        Some(())
    }
}

/// Puts the `counts` in lanes and gives the highest, if none is negative or large.
#[inline(always)]
fn narrow(counts: &[i64], lanes: &mut Column<i16>) -> Option<i64> {
    let mut bits = 0;
    for (lane, &count) in lanes.0.iter_mut().zip(counts) {
        *lane = count as i16;
        bits |= count;
    }
    lanes.0[counts.len()..].fill(0);
    (bits as u64 <= MAX_OPEN_COUNT).then(|| lanes.fold(i16::ZERO, i16::max).into())
}
