//! A table that holds each row of values once, with a number beside it.

use hashbrown::HashTable;

use super::hashing::RowHasher;
use crate::Fallible;
use crate::exact::budget::{Budget, Reservation, Resource, price};

/// Past so many rows, finding one mostly misses the processor's cache.
const ROWS_IN_CACHE: usize = 1 << 15;

pub(in crate::exact) struct RowTable<'b> {
    /// How many values a row has.
    width: usize,
    /// Each row, and then its number. So one read from memory finds both.
    words: Vec<i64>,
    /// The index of each row. It is only searched, so its order reaches no sum.
    index: HashTable<u32>,
    hasher: RowHasher,
    budget: &'b Budget,
    memory: Reservation<'b>,
}

impl<'b> RowTable<'b> {
    pub fn new(width: usize, budget: &'b Budget) -> Self {
        Self {
            width,
            words: Vec::new(),
            index: HashTable::new(),
            hasher: RowHasher::new(),
            budget,
            memory: Reservation::empty(budget),
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// The row that was added after so many others.
    #[inline]
    pub fn row(&self, index: u32) -> &[i64] {
        &self.words[index as usize * (self.width + 1)..][..self.width]
    }

    /// The number beside that row.
    #[inline]
    pub fn number(&self, index: u32) -> u32 {
        self.words[index as usize * (self.width + 1) + self.width] as u32
    }

    /// The number beside a `row`, if it is there.
    #[inline]
    pub fn find(&self, row: &[i64]) -> Fallible<Option<u32>> {
        let cache_misses = if self.len() > ROWS_IN_CACHE {
            price::STATE
        } else {
            0
        };
        self.budget
            .charge(price::OPERATION + cache_misses + 2 * row.len() as u64, 1)?;
        // Rows are short, so a call to compare memory would cost more than this loop.
        let is_same = |&index: &u32| {
            self.row(index)
                .iter()
                .zip(row)
                .all(|(known, value)| known == value)
        };
        Ok(self
            .index
            .find(hash_of(row, self.hasher), is_same)
            .map(|&index| self.number(index)))
    }

    /// The number beside a `row`. A new one is numbered by how many came before it.
    pub fn intern(&mut self, row: &[i64]) -> Fallible<u32> {
        match self.find(row)? {
            Some(number) => Ok(number),
            None => self.insert(row, self.len()),
        }
    }

    /// Adds a `row` that is not there yet. Returns how many were there before.
    pub fn insert(&mut self, row: &[i64], number: usize) -> Fallible<u32> {
        self.budget.charge(1, price::ROW)?;
        // The list has room to grow, and the index is about half full.
        self.memory.grow(3 * (self.width + 2), size_of::<i32>())?;
        let number = u32::try_from(number)
            .ok()
            .filter(|&number| number < u32::MAX / 2)
            .ok_or_else(|| Resource::Memory.exhausted())?;
        let index = self.len() as u32;
        self.words.extend_from_slice(row);
        self.words.push(number.into());
        let rehash = |&index: &u32| {
            hash_of(
                &self.words[index as usize * (self.width + 1)..][..self.width],
                self.hasher,
            )
        };
        self.index.insert_unique(rehash(&index), index, rehash);
        Ok(index)
    }
}

#[inline]
fn hash_of(row: &[i64], hasher: RowHasher) -> u64 {
    hasher.hash(row.iter().map(|&value| value as u64))
}
