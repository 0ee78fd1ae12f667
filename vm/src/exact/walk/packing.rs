//! The states of one level of the walk, each packed into as few words as its values need.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::schedule::{NodeId, ScheduledGate};

/// Where the value of a node is kept in a state.
struct BitField {
    node: NodeId,
    low: i64,
    word: usize,
    shift: u32,
    mask: u64,
}

/// States, numbered in the order in which they were found. So the hashing reaches no sum.
pub(super) struct PackedStates {
    fields: Vec<BitField>,
    words_each: usize,
    words: Vec<u64>,
    numbers: HashTable<usize>,
    hasher: DefaultHashBuilder,
}

impl PackedStates {
    pub fn new() -> Self {
        let numbers = HashTable::new();
        let hasher = DefaultHashBuilder::default();
        Self {
            fields: Vec::new(),
            words_each: 1,
            words: Vec::new(),
            numbers,
            hasher,
        }
    }

    /// Forgets its states, and makes ready for ones that hold the `carried` nodes.
    pub fn reset(&mut self, carried: &[NodeId], nodes: &[ScheduledGate]) {
        self.fields.clear();
        self.words.clear();
        self.numbers.clear();
        let mut word = 0;
        let mut shift = 0;
        for &node in carried {
            let bounds = nodes[node].bounds;
            let bits = u64::BITS - bounds.span().leading_zeros();
            if shift + bits > u64::BITS {
                word += 1;
                shift = 0;
            }
            self.fields.push(BitField {
                node,
                low: bounds.low,
                word,
                shift,
                mask: u64::MAX >> (u64::BITS - bits),
            });
            shift += bits;
        }
        self.words_each = word + 1;
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// The memory that a state takes, with room for its lists to grow.
    pub fn bytes_each(&self) -> usize {
        2 * size_of::<u64>() * (self.words_each + 2)
    }

    /// The number of the state that has these `values` of the nodes. It is added if it is new.
    #[inline]
    pub fn number_of(&mut self, values: &[i64]) -> usize {
        let next = self.len();
        let words_each = self.words_each;
        self.words.resize((next + 1) * words_each, 0);
        let (known, state) = self.words.split_at_mut(next * words_each);
        state.fill(0);
        for field in &self.fields {
            state[field.word] |= (values[field.node].wrapping_sub(field.low) as u64) << field.shift;
        }
        let state = &*state;
        let hasher = &self.hasher;
        let words_of = |number: &usize| &known[number * words_each..][..words_each];
        let hash = |words: &[u64]| {
            if let [only] = words {
                hasher.hash_one(only)
            } else {
                hasher.hash_one(words)
            }
        };
        let is_same = |number: &usize| words_of(number).iter().eq(state);
        *self
            .numbers
            .entry(hash(state), is_same, |number| hash(words_of(number)))
            .or_insert(next)
            .get()
    }

    /// Sets the `values` of the nodes that a state holds.
    #[inline]
    pub fn unpack(&self, number: usize, values: &mut [i64]) {
        let state = &self.words[number * self.words_each..][..self.words_each];
        for field in &self.fields {
            values[field.node] = field.low + (state[field.word] >> field.shift & field.mask) as i64;
        }
    }
}
