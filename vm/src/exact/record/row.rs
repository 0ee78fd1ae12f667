//! One value of a record, as a flat list of numbers.

use smallvec::SmallVec;

use crate::exact::budget::{Budget, price};
use crate::exact::pool::{Multiset, ValueCount};
use crate::{Fallible, Fields};

pub(in crate::exact) type Row = SmallVec<[i64; 4]>;

/// The row of a record whose only field is a pool of these `values`.
pub(in crate::exact) fn row_of_pool(values: &Multiset) -> Row {
    let mut row = Row::with_capacity(1 + 2 * values.tallies().len());
    row.push(values.tallies().len() as i64);
    for tally in values.tallies() {
        row.extend_from_slice(&[tally.value, tally.count as i64]);
    }
    row
}

/// A row, taken apart.
#[derive(Clone, Copy)]
pub(in crate::exact) struct RowFields<'r> {
    pub numbers: &'r [i64],
    pools: &'r [i64],
}

impl<'r> RowFields<'r> {
    pub fn of(row: &'r [i64], fields: Fields) -> Self {
        let (numbers, pools) = row.split_at(fields.numbers.into());
        Self { numbers, pools }
    }

    /// The part of the row that each pool takes.
    fn written_pools(self) -> impl Iterator<Item = &'r [i64]> {
        let mut rest = self.pools;
        std::iter::from_fn(move || rest.split_off(..1 + 2 * *rest.first()? as usize))
    }

    pub fn pools(self) -> impl Iterator<Item = Multiset> {
        self.written_pools().map(|written| {
            written[1..]
                .chunks_exact(2)
                .map(|pair| ValueCount {
                    value: pair[0],
                    count: pair[1] as u64,
                })
                .collect()
        })
    }

    /// The row with 0 for each number, and nothing in each pool, whose place is not wanted.
    pub fn only(self, wants_number: impl Fn(u16) -> bool, wants_pool: impl Fn(u16) -> bool) -> Row {
        let numbers = self.numbers.iter().zip(0..=u16::MAX);
        let mut row: Row = numbers
            .map(|(&number, place)| if wants_number(place) { number } else { 0 })
            .collect();
        for (written, place) in self.written_pools().zip(0..=u16::MAX) {
            row.extend_from_slice(if wants_pool(place) { written } else { &[0] });
        }
        row
    }

    /// The row with each pool as its length, and then its values, highest first.
    pub(super) fn spelled_out(self, budget: &Budget) -> Fallible<Row> {
        let mut row = Row::from_slice(self.numbers);
        for pool in self.pools() {
            budget.charge(pool.size(), price::ELEMENT)?;
            budget.check_memory(row.len() as u64 + pool.size(), 2 * size_of::<i64>())?;
            row.push(pool.size() as i64);
            row.extend(pool.values().rev());
        }
        Ok(row)
    }
}
