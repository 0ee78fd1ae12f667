//! The hash of a short row of numbers. One multiplication for each is much quicker than a general hasher.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;

/// It has a secret multiplier, so that no text can choose rows which collide.
#[derive(Clone, Copy)]
pub(super) struct RowHasher(u64);

impl RowHasher {
    pub fn new() -> Self {
        Self(DefaultHashBuilder::default().hash_one(0_u8) | 1)
    }

    #[inline]
    pub fn hash(self, words: impl Iterator<Item = u64>) -> u64 {
        let mix = |hash: u64, word: u64| {
            let product = u128::from(hash ^ word) * u128::from(self.0);
            product as u64 ^ (product >> 64) as u64
        };
        mix(words.fold(self.0.rotate_left(32), mix), 0)
    }
}
