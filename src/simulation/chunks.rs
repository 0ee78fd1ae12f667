//! A run is chunks of a fixed size, each with a generator of its own. Threads and shards only
//! divide the chunks among them.

use std::fmt;
use std::ops::Range;

pub(super) use dicevm_vm::{CHUNK, SLICE, STREAM};
use serde::{Deserialize, Serialize};
use siphasher::sip128::SipHasher24;

use crate::DefaultGenerator;

/// One of the parts that a run is split into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Shard {
    /// From 1.
    pub index: u32,
    #[serde(rename = "of")]
    pub parts: u32,
}

impl Shard {
    pub const WHOLE: Shard = Shard { index: 1, parts: 1 };

    pub fn is_valid(&self) -> bool {
        (1..=self.parts).contains(&self.index)
    }

    /// This shard's chunks of a run of `count` rolls. Shards differ by one chunk at most.
    pub fn chunks(self, count: u64) -> Range<u64> {
        let edge = |index: u32| {
            (u128::from(count.div_ceil(CHUNK)) * u128::from(index)).div_ceil(self.parts.into())
                as u64
        };
        edge(self.index - 1)..edge(self.index)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.parts)
    }
}

/// The rolls in some chunks of a run of `count`. The last chunk may be short.
pub(super) fn rolls_in(chunks: Range<u64>, count: u64) -> u64 {
    let edge = |chunk: u64| chunk.saturating_mul(CHUNK).min(count);
    edge(chunks.end) - edge(chunks.start)
}

/// The generator that a chunk is rolled with.
pub(super) fn generator_of(seed: u64, chunk: u64) -> DefaultGenerator {
    DefaultGenerator::from_state(state_of(seed, chunk))
}

/// The state is a strong hash. PCG streams whose states are close, or a power of two apart, are correlated.
fn state_of(seed: u64, chunk: u64) -> [u8; 16] {
    let hash = SipHasher24::new_with_keys(seed, STREAM.into()).hash(&chunk.to_le_bytes());
    // The hash's own conversions depend on the machine's byte order.
    (u128::from(hash.h2) << 64 | u128::from(hash.h1)).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// These are the bytes of SipHash-2-4 with the key (7, 3), worked out from its definition.
    #[test]
    fn a_chunks_state_is_the_same_bytes_in_either_byte_order() {
        assert_eq!(
            state_of(7, 258),
            [
                31, 242, 106, 140, 201, 148, 190, 104, 239, 177, 199, 96, 40, 217, 78, 14
            ]
        );
    }
}
