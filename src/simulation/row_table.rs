//! Counts of short lists of numbers, in a fixed room.
//!
//! The different rows lie end to end in one list, and a hash table points into it. Counting a row
//! allocates only when one of the two has to grow.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::outcomes::BYTES_PER_ELEMENT;

pub(super) struct RowTable {
    entries: HashTable<CountedRow>,
    values: Vec<i64>,
    hasher: RandomState,
    /// What a row is charged beside its values, and what all may be.
    bytes_per_row: usize,
    most_bytes: usize,
}

struct CountedRow {
    /// Where the row is among the values.
    row: Range<usize>,
    rolls: u64,
}

impl RowTable {
    pub fn new(bytes_per_row: usize, most_bytes: usize) -> Self {
        let (entries, values, hasher) = Default::default();
        Self {
            entries,
            values,
            hasher,
            bytes_per_row,
            most_bytes,
        }
    }

    /// Counts the row in any case, and says whether the rows still fit.
    #[inline]
    #[must_use]
    pub fn add(&mut self, row: &[i64], rolls: u64) -> bool {
        let hash = self.hasher.hash_one(row);
        // Rows are short, and a call to compare memory would take longer than this.
        let is_row = |entry: &CountedRow| {
            entry.row.len() == row.len()
                && self.values[entry.row.clone()]
                    .iter()
                    .zip(row)
                    .all(|(a, b)| a == b)
        };
        let Some(entry) = self.entries.find_mut(hash, is_row) else {
            return self.insert(hash, row, rolls);
        };
        entry.rolls += rolls;
        true
    }

    fn insert(&mut self, hash: u64, row: &[i64], rolls: u64) -> bool {
        let entry = CountedRow {
            row: self.values.len()..self.values.len() + row.len(),
            rolls,
        };
        self.values.extend(row);
        self.entries.insert_unique(hash, entry, |entry| {
            self.hasher.hash_one(&self.values[entry.row.clone()])
        });
        self.bytes_per_row * self.entries.len() + BYTES_PER_ELEMENT * self.values.len()
            <= self.most_bytes
    }

    /// Each row with its count, in no order.
    pub fn rows(&self) -> impl Iterator<Item = (&[i64], u64)> {
        self.entries
            .iter()
            .map(|entry| (&self.values[entry.row.clone()], entry.rolls))
    }

    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.values.clear();
    }
}
