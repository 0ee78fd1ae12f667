//! A list that has each value at most once, such as the cards that have been seen, as a bit for each value.
//!
//! Such a list still has an entry for each value, which any instruction can read. But the instructions that are usual
//! on sets work on its bits, and then nothing needs those entries, so they are never worked out.

use std::rc::Rc;

use super::graph::{Graph, Value, ZERO};
use super::lists::{Entry, List, ListOrigin};
use super::{LaneOp, Operation};
use crate::analysis::Interval;

/// The values that share a word. A table of bytes is the quickest to look up.
const WORD_BITS: i64 = 8;
pub(super) const MAX_SET_VALUES: u64 = 512;

#[derive(Clone, Debug)]
pub(super) struct BitSet {
    /// The value of the lowest bit of the first word.
    pub low: i64,
    pub words: Vec<Value>,
    pub len: Value,
}

impl BitSet {
    /// The empty set, with room for the values from `low` to `high`.
    pub fn empty(low: i64, high: i64) -> Self {
        let words = vec![ZERO; ((high - low) / WORD_BITS + 1) as usize];
        Self {
            low,
            words,
            len: ZERO,
        }
    }

    pub fn word_bounds() -> Interval {
        Interval::outer(0, (1 << WORD_BITS) - 1)
    }

    fn end(&self) -> i64 {
        self.low + WORD_BITS * self.words.len() as i64
    }

    fn has_room_of(&self, other: &Self) -> bool {
        self.low == other.low && self.end() == other.end()
    }
}

impl List {
    /// The set that the list is made of, and any further entries.
    pub fn set_and_extras(&self) -> Option<(&BitSet, &[Entry])> {
        let ListOrigin::Set { set, extras } = self.origin.as_deref()? else {
            return None;
        };
        Some((set, extras))
    }

    pub fn as_set(&self) -> Option<&BitSet> {
        self.set_and_extras()
            .filter(|(_, extras)| extras.is_empty())
            .map(|(set, _)| set)
    }
}

impl Graph {
    pub fn list_of_set(&mut self, set: BitSet, max_len: u64) -> List {
        let mut entries = Vec::new();
        for value in (set.low..set.end()).rev() {
            let offset = value - set.low;
            let bit = Value::Constant(1 << (offset % WORD_BITS));
            let held = self.on_words(LaneOp::And, set.words[(offset / WORD_BITS) as usize], bit);
            let is_present = self.is_positive(held);
            entries.push(self.entry_where(Value::Constant(value), is_present));
        }
        let origin = Some(Rc::new(ListOrigin::Set {
            set,
            extras: Vec::new(),
        }));
        List {
            origin,
            ..List::new(entries, max_len)
        }
    }

    /// A `list` as a set with the room of `empty`, if it plainly has no value twice. Its values must fit.
    pub fn set_of_list(&mut self, list: &List, empty: &BitSet) -> Option<BitSet> {
        if let Some(set) = list.as_set().filter(|set| set.has_room_of(empty)) {
            return Some(set.clone());
        }
        let is_single = |entry: &Entry| entry.value.constant().is_some() && entry.max_count == 1;
        (list.max_len <= 1 || list.entries.iter().all(is_single))
            .then(|| self.with_values(empty, &list.entries))
    }

    /// `distinct` of a set with further entries, if their values fit it.
    pub fn distinct_set(&mut self, list: &List) -> Option<List> {
        let (set, extras) = list.set_and_extras()?;
        let fits =
            |extra: &Entry| self.low(extra.value) >= set.low && self.high(extra.value) < set.end();
        if !extras.iter().all(fits) {
            return None;
        }
        let set = self.with_values(set, extras);
        Some(self.list_of_set(set, list.max_len))
    }

    fn with_values(&mut self, set: &BitSet, entries: &[Entry]) -> BitSet {
        let mut set = set.clone();
        for entry in entries {
            let mut all_added = ZERO;
            for (index, bit) in self.bits_of(&set, entry).into_iter().enumerate() {
                let added = self.on_words(LaneOp::AndNot, bit, set.words[index]);
                set.words[index] = self.on_words(LaneOp::Or, set.words[index], added);
                all_added = self.on_words(LaneOp::Or, all_added, added);
            }
            let is_new = self.is_positive(all_added);
            set.len = self.subtract(set.len, is_new);
        }
        set
    }

    pub fn set_without(&mut self, set: &BitSet, unwanted: &[Entry]) -> BitSet {
        let mut set = set.clone();
        for entry in unwanted {
            let is_held = self.set_holds(&set, entry);
            set.len = self.add(set.len, is_held);
            for (index, bit) in self.bits_of(&set, entry).into_iter().enumerate() {
                set.words[index] = self.on_words(LaneOp::AndNot, set.words[index], bit);
            }
        }
        set
    }

    /// The mask of the lanes whose `set` has the value of an `entry` that is present.
    pub fn set_holds(&mut self, set: &BitSet, entry: &Entry) -> Value {
        let mut all_held = ZERO;
        for (bit, &word) in self.bits_of(set, entry).into_iter().zip(&set.words) {
            let held = self.on_words(LaneOp::And, word, bit);
            all_held = self.on_words(LaneOp::Or, all_held, held);
        }
        self.is_positive(all_held)
    }

    pub fn select_set(&mut self, mask: Value, then: &BitSet, otherwise: &BitSet) -> Option<BitSet> {
        then.has_room_of(otherwise).then(|| {
            let pairs = then.words.iter().zip(&otherwise.words);
            let words = pairs
                .map(|(&then, &otherwise)| self.select(mask, then, otherwise))
                .collect();
            BitSet {
                low: then.low,
                words,
                len: self.select(mask, then.len, otherwise.len),
            }
        })
    }

    /// For each word of a `set`, the bit of an `entry`'s value. It is 0 in the other words, and where the entry is absent.
    fn bits_of(&mut self, set: &BitSet, entry: &Entry) -> Vec<Value> {
        let is_present = self.is_positive(entry.count);
        let value = self.select(is_present, entry.value, Value::Constant(set.end()));
        let bits_in_word = |first: i64| {
            let runs = (0..=WORD_BITS).map(|bit| (first + bit, (1 << bit) % (1 << WORD_BITS)));
            self.look_up(value, [(i64::MIN, 0)].into_iter().chain(runs))
        };
        (set.low..set.end())
            .step_by(WORD_BITS as usize)
            .map(bits_in_word)
            .collect()
    }

    /// `And`, `AndNot` or `Or` of two words. The rest of the graph has these only for masks.
    fn on_words(&mut self, op: LaneOp, a: Value, b: Value) -> Value {
        match (a, b) {
            (Value::Constant(a), Value::Constant(b)) => Value::Constant(op.apply(a, b)),
            (ZERO, other) if op == LaneOp::Or => other,
            (_, Value::Constant(b)) => {
                self.pure(Operation::WithConstant(op, b), &[a], BitSet::word_bounds())
            }
            (_, Value::Node(_)) => {
                let a = Value::Node(self.in_register(a));
                self.pure(Operation::Pair(op), &[a, b], BitSet::word_bounds())
            }
        }
    }
}
