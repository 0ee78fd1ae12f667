//! Where the results of a block go.

use super::lanes::column::Lane;
use super::machine::Registers;
use super::tape::Carried;
use crate::{Fallible, Generator, Machine, Prepared, Simd};

/// The results of a block: a number, or the fields of a record.
pub(in crate::batch) struct BlockResults<'a, L> {
    pub registers: &'a mut Registers<L>,
    /// Which registers hold them.
    pub result: &'a Carried,
    /// How many lanes, from the first, are rolls.
    pub lanes: usize,
    /// What is still to be added to each total.
    pub bonus: L,
}

impl<L: Lane> BlockResults<'_, L> {
    #[inline(always)]
    fn totals(&self) -> impl Iterator<Item = i64> {
        let bonus = self.bonus;
        self.registers.numbers[self.result.numbers[0] as usize].0[..self.lanes]
            .iter()
            .map(move |total| total.plus(bonus).into())
    }
}

/// Takes the results of one block after another.
pub(super) trait Output {
    /// Whether the results must come in the order in which their rolls were started.
    const NEEDS_ORDER: bool = true;

    /// Takes one roll from the scalar VM.
    fn put_single(
        &mut self,
        program: &Prepared,
        machine: &mut Machine,
        generator: &mut impl Generator,
    ) -> Fallible<()>;

    fn put<L: Lane>(&mut self, results: BlockResults<L>, simd: Simd);
}

/// A slice is filled from its start, and shrinks to the part that is still empty.
impl Output for &mut [i64] {
    #[inline(always)]
    fn put_single(
        &mut self,
        program: &Prepared,
        machine: &mut Machine,
        generator: &mut impl Generator,
    ) -> Fallible<()> {
        *self
            .split_off_first_mut()
            .expect("there is room for each roll") = program.roll(machine, generator)?;
        Ok(())
    }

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
    const NEEDS_ORDER: bool = false;

    #[inline(always)]
    fn put_single(
        &mut self,
        program: &Prepared,
        machine: &mut Machine,
        generator: &mut impl Generator,
    ) -> Fallible<()> {
        self.wide.push(program.roll(machine, generator)?);
        Ok(())
    }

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
    fn put_single(
        &mut self,
        program: &Prepared,
        machine: &mut Machine,
        generator: &mut impl Generator,
    ) -> Fallible<()> {
        self.row.clear();
        program.roll_row(machine, generator, &mut self.row)?;
        (self.take)(&self.row);
        Ok(())
    }

    #[inline(always)]
    fn put<L: Lane>(&mut self, results: BlockResults<L>, simd: Simd) {
        for &pool in &results.result.pools {
            results.registers.pools[pool as usize].rows.sort(simd);
        }
        let Self { row: result, take } = self;
        let numbers = &results.result.numbers;
        result.resize(numbers.len(), 0);
        for (lane, total) in results.totals().enumerate() {
            result.truncate(numbers.len());
            result[0] = total;
            for (number, &field) in result.iter_mut().zip(numbers).skip(1) {
                *number = results.registers.numbers[field as usize].0[lane].into();
            }
            for &pool in &results.result.pools {
                let pool = &results.registers.pools[pool as usize].rows;
                let len = pool.all().partition_point(|row| row.0[lane] != L::ABSENT);
                result.push(len as i64);
                result.extend(pool.all()[..len].iter().map(|row| row.0[lane].into()));
            }
            take(result);
        }
    }
}
