//! Where the results of a block go.

use super::lanes::column::{Column, Lane};
use super::lanes::rows::Rows;
use crate::Simd;

/// What a block leaves on its stacks: a number, or the fields of a record.
pub(crate) struct BlockResults<'a, L> {
    pub numbers: &'a [Column<L>],
    pub pools: &'a mut [Rows<L>],
    /// How many lanes, from the first, are rolls.
    pub lanes: usize,
    /// What is still to be added to each total.
    pub bonus: L,
}

impl<L: Lane> BlockResults<'_, L> {
    #[inline(always)]
    fn totals(&self) -> impl Iterator<Item = i64> {
        let bonus = self.bonus;
        self.numbers[0].0[..self.lanes]
            .iter()
            .map(move |total| total.plus(bonus).into())
    }
}

/// Takes the results of one block after another.
pub(crate) trait Output {
    fn put<L: Lane>(&mut self, results: BlockResults<L>, simd: Simd);
}

/// A slice is filled from its start, and shrinks to the part that is still empty.
impl Output for &mut [i64] {
    #[inline(always)]
    fn put<L: Lane>(&mut self, results: BlockResults<L>, _: Simd) {
        let (places, rest) = std::mem::take(self).split_at_mut(results.lanes);
        for (place, total) in places.iter_mut().zip(results.totals()) {
            *place = total;
        }
        *self = rest;
    }
}

/// Totals that are only to be counted. Their order is lost, and narrow ones are not widened.
#[derive(Debug, Default)]
pub struct RolledTotals {
    /// Those that were rolled in 16-bit lanes, for a [`Tally`](crate::Tally).
    pub narrow: Vec<i16>,
    /// All the others.
    pub wide: Vec<i64>,
}

impl RolledTotals {
    /// How many there are.
    pub fn rolls(&self) -> usize {
        self.narrow.len() + self.wide.len()
    }

    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        self.narrow.clear();
        self.wide.clear();
    }
}

impl Output for RolledTotals {
    #[inline(always)]
    fn put<L: Lane>(&mut self, results: BlockResults<L>, _: Simd) {
        if size_of::<L>() <= size_of::<i16>() {
            self.narrow
                .extend(results.totals().map(|total| total as i16));
        } else {
            self.wide.extend(results.totals());
        }
    }
}

/// Whole results, one row after another, as [`Code::record`](crate::Code::record) lays them out.
pub(crate) struct RowsOfResults<'a> {
    pub row: Vec<i64>,
    pub take: &'a mut dyn FnMut(&[i64]),
}

impl Output for RowsOfResults<'_> {
    #[inline(always)]
    fn put<L: Lane>(&mut self, results: BlockResults<L>, simd: Simd) {
        for pool in &mut *results.pools {
            pool.sort(simd);
        }
        let Self { row: result, take } = self;
        for (lane, total) in results.totals().enumerate() {
            result.clear();
            result.push(total);
            result.extend(
                results.numbers[1..]
                    .iter()
                    .map(|numbers| numbers.0[lane].into()),
            );
            for pool in &*results.pools {
                let len = pool.all().partition_point(|row| row.0[lane] != L::ABSENT);
                result.push(len as i64);
                result.extend(pool.all()[..len].iter().map(|row| row.0[lane].into()));
            }
            take(result);
        }
    }
}
