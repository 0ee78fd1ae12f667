//! Counts of short lists of numbers, in a fixed room.
//!
//! The different rows lie end to end in one list, and a hash table points into it. Counting a row
//! allocates only when one of the two has to grow.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::outcomes::BYTES_PER_ELEMENT;

/// The bits of a hash that choose a place in the cache.
const CACHE_BITS: u32 = 12;

pub(super) struct RowTable {
    entries: Vec<CountedRow>,
    values: Vec<i64>,
    /// Indexes the entries.
    index: HashTable<usize>,
    hasher: RandomState,
    /// The last row that each place was chosen for, packed into a word, and one more than its entry. Most records
    /// are a few small numbers, and finding those here takes a fraction of the time.
    cache: Vec<(u64, usize)>,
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
        Self {
            entries: Vec::new(),
            values: Vec::new(),
            index: HashTable::new(),
            hasher: RandomState::default(),
            cache: Vec::new(),
            bytes_per_row,
            most_bytes,
        }
    }

    /// Counts the row in any case, and says whether the rows still fit.
    #[inline]
    #[must_use]
    pub fn add(&mut self, row: &[i64], rolls: u64) -> bool {
        let Some(key) = packed(row) else {
            return self.add_by_hash(row, rolls).1;
        };
        let place = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CACHE_BITS)) as usize;
        if let Some(&(cached, entry @ 1..)) = self.cache.get(place)
            && cached == key
        {
            self.entries[entry - 1].rolls += rolls;
            return true;
        }
        let (entry, fits) = self.add_by_hash(row, rolls);
        self.cache.resize(1 << CACHE_BITS, (0, 0));
        self.cache[place] = (key, entry + 1);
        fits
    }

    /// The same, and gives the row's entry too.
    fn add_by_hash(&mut self, row: &[i64], rolls: u64) -> (usize, bool) {
        let hash = self.hasher.hash_one(row);
        let row_of = |&entry: &usize| &self.values[self.entries[entry].row.clone()];
        // Rows are short, and a call to compare memory would take longer than this.
        let is_row = |entry: &usize| row_of(entry).iter().eq(row);
        if let Some(&entry) = self.index.find(hash, is_row) {
            self.entries[entry].rolls += rolls;
            return (entry, true);
        }
        let entry = self.entries.len();
        self.index
            .insert_unique(hash, entry, |entry| self.hasher.hash_one(row_of(entry)));
        self.entries.push(CountedRow {
            row: self.values.len()..self.values.len() + row.len(),
            rolls,
        });
        self.values.extend(row);
        let bytes = self.bytes_per_row * self.entries.len() + BYTES_PER_ELEMENT * self.values.len();
        (entry, bytes <= self.most_bytes)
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
        self.index.clear();
        self.cache.clear();
        self.values.clear();
    }
}

/// A word that no other row has, if the row is short and its numbers are small.
#[inline]
fn packed(row: &[i64]) -> Option<u64> {
    const BITS: u32 = 10;
    // The first bit marks where the row starts.
    let mut key = 1;
    let mut all = 0;
    for &value in row {
        let value = value.wrapping_add(1 << (BITS - 1)) as u64;
        all |= value;
        key = key << BITS | value;
    }
    (row.len() <= 63 / BITS as usize && all < 1 << BITS).then_some(key)
}
