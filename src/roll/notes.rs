//! The notes of a record, as a queue for each node. No node stands inside itself, so each takes its
//! notes in the order in which they were made.

use std::ops::Range;

use dicevm_compiler::syntax::NodeId;
use dicevm_vm::{Noted, TraceLog};
use smallvec::{SmallVec, smallvec};

/// An ordinary expression needs no allocation.
pub(super) type ForEachNode<T> = SmallVec<[T; 16]>;

pub(super) struct Notes {
    /// Each note, with the place of the next one of its node.
    all: SmallVec<[(Noted, Option<u32>); 8]>,
    /// For each node, the place of its first note that has not been taken.
    first: ForEachNode<Option<u32>>,
}

impl Notes {
    pub fn new(record: &TraceLog, nodes: usize) -> Self {
        let mut notes = Self {
            all: SmallVec::new(),
            first: smallvec![None; nodes],
        };
        let mut last: ForEachNode<Option<u32>> = smallvec![None; nodes];
        for (place, (node, noted)) in (0..).zip(record.notes()) {
            match last[node as usize].replace(place) {
                Some(earlier) => notes.all[earlier as usize].1 = Some(place),
                None => notes.first[node as usize] = Some(place),
            }
            notes.all.push((noted, None));
        }
        notes
    }

    pub fn take(&mut self, node: NodeId) -> Option<Noted> {
        let (noted, next) = self.all[self.first[node as usize]? as usize].clone();
        self.first[node as usize] = next;
        Some(noted)
    }

    /// How often a node's block ran, or whether its test held.
    pub fn take_runs(&mut self, node: NodeId) -> u64 {
        let Some(Noted::Runs(runs)) = self.take(node) else {
            unreachable!("the VM notes each block that it reaches")
        };
        runs
    }

    pub fn take_pool(&mut self, node: NodeId) -> Range<u32> {
        let Some(Noted::Pool(dice)) = self.take(node) else {
            unreachable!("the VM notes each pool that it ranks")
        };
        dice
    }
}
