//! The programs of a template, by the values that they were compiled with.
//!
//! Threads share it, and it is read at every roll. So it is a hash table whose slots are written once and need no
//! lock. It only saves time: a program that finds no room is compiled again when it is next wanted.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

const MAX_PROGRAMS: usize = 1_024;
/// Of syntax, in all the programs. Each takes some hundred bytes.
const MAX_NODES: usize = 64 * MAX_PROGRAMS;
const SLOTS: usize = 4 * MAX_PROGRAMS;
/// A key is in one of so many slots from where it hashes to, so no choice of values makes a search long.
const PROBES: usize = 16;

/// The memory of a cache that has any entry, without its programs.
pub(super) const BYTES_OF_SLOTS: usize = SLOTS * size_of::<Slot<()>>();

/// How many programs a cache keeps, if each has so many `nodes` of syntax.
pub(super) fn most_programs(nodes: usize) -> usize {
    MAX_NODES.div_ceil(share_of(nodes))
}

/// How much of the cache's room a program takes.
fn share_of(nodes: usize) -> usize {
    nodes.max(MAX_NODES / MAX_PROGRAMS)
}

pub(super) struct Cache<T> {
    /// Made when the first program is kept.
    slots: OnceLock<Box<[Slot<T>]>>,
    nodes: AtomicUsize,
}

type Slot<T> = OnceLock<Box<CachedProgram<T>>>;

struct CachedProgram<T> {
    key: smallvec::SmallVec<[i64; 4]>,
    program: T,
}

#[inline(always)]
fn places(key: impl Iterator<Item = i64>) -> impl Iterator<Item = usize> {
    // Fibonacci hashing, which spreads neighbouring values evenly.
    let hash = key.fold(0_u64, |hash, value| {
        (hash.rotate_left(29) ^ value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    });
    let first = (hash >> (u64::BITS - SLOTS.ilog2())) as usize;
    (first..first + PROBES).map(|place| place % SLOTS)
}

impl<T> Cache<T> {
    pub fn new() -> Self {
        Self {
            slots: OnceLock::new(),
            nodes: AtomicUsize::new(0),
        }
    }

    #[inline(always)]
    pub fn get(&self, key: impl Iterator<Item = i64> + Clone) -> Option<&T> {
        let slots = self.slots.get()?;
        let mut entries = places(key.clone()).map_while(|place| slots[place].get());
        entries
            .find(|entry| entry.key.iter().copied().eq(key.clone()))
            .map(|entry| &entry.program)
    }

    pub fn has_room(&self) -> bool {
        self.nodes.load(Ordering::Relaxed) < MAX_NODES
    }

    /// Keeps a `program` with so many `nodes` of syntax, if there is room.
    #[cold]
    pub fn offer(&self, key: impl Iterator<Item = i64> + Clone, program: T, nodes: usize) {
        // The first is kept however large it is.
        let share = share_of(nodes);
        let take_share = |taken: usize| (taken < MAX_NODES).then_some(taken + share);
        if self
            .nodes
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, take_share)
            .is_err()
        {
            return;
        }
        let slots = self
            .slots
            .get_or_init(|| (0..SLOTS).map(|_| OnceLock::new()).collect());
        let entry = Box::new(CachedProgram {
            key: key.clone().collect(),
            program,
        });
        // Each slot that is full hands the entry back, for the next.
        places(key).try_fold(entry, |entry, place| slots[place].set(entry).err());
    }
}
