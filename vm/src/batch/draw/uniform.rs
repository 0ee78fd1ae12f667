//! A fair index in every lane, where each lane has its own number of choices.
//!
//! A 16-bit word times the size has an index in its high half. Every index has as many words once
//! those whose low half is under `65536 % size` are rejected. That remainder is less than the size,
//! so only the few lanes whose low half is under their size need a division. A lane whose word is
//! rejected, or whose size passes 16 bits, takes its index from a 64-bit word instead.

use crate::batch::lanes::column::{Column, Lane};
use crate::random::{Generator, Packing};
use crate::stream::LANES;

pub(in crate::batch) struct Uniform<L> {
    sizes: Column<L>,
    /// The sizes, or 0 for those that pass 16 bits.
    narrow_sizes: Column<u16>,
}

impl<L: Lane> Uniform<L> {
    /// Each lane's size is `size_of` its value, and must be at least 1.
    #[inline(always)]
    pub fn new(values: &Column<L>, size_of: impl Fn(L) -> L) -> Self {
        let mut uniform = Self {
            sizes: Column::zero(),
            narrow_sizes: Column([0; LANES]),
        };
        for lane in 0..LANES {
            let size = size_of(values.0[lane]);
            uniform.sizes.0[lane] = size;
            uniform.narrow_sizes.0[lane] = u16::try_from(size.into()).unwrap_or(0);
        }
        uniform
    }

    #[inline(always)]
    pub fn draw(&self, generator: &mut dyn Generator, indices: &mut Column<L>) {
        let mut wide_words = [0; LANES / 4];
        generator.fill_words(&mut wide_words);
        let bytes = wide_words.map(u64::to_le_bytes);
        let words = bytes.as_flattened().as_chunks::<2>().0;
        let mut doubtful = Column::<i16>::zero();
        for (lane, &word) in words.iter().enumerate() {
            let word = u16::from_le_bytes(word);
            let size = self.narrow_sizes.0[lane];
            indices.0[lane] = L::wrap(((u32::from(word) * u32::from(size)) >> 16).into());
            // A size of 0 wraps round, so that its lane is always in doubt.
            doubtful.0[lane] = i16::mask(word.wrapping_mul(size) <= size.wrapping_sub(1));
        }
        if doubtful.any() {
            self.replace_rejected(&doubtful, words, generator, indices);
        }
    }

    #[inline(never)]
    fn replace_rejected(
        &self,
        doubtful: &Column<i16>,
        words: &[[u8; 2]],
        generator: &mut dyn Generator,
        indices: &mut Column<L>,
    ) {
        let mut lanes = [0; LANES];
        let len = doubtful.list_nonzero(&mut lanes);
        for &lane in &lanes[..len] {
            let word = u16::from_le_bytes(words[lane]);
            let size = self.narrow_sizes.0[lane];
            if size == 0 || word.wrapping_mul(size) < size.wrapping_neg() % size {
                let packing = Packing::new(self.sizes.0[lane].into() as u64);
                packing.each(1, generator, |index| {
                    indices.0[lane] = L::wrap(index as i64)
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives one 16-bit word to every lane, and counts the 64-bit words that replace rejected ones.
    struct OneWord {
        word: u16,
        replacements: usize,
    }

    impl Generator for OneWord {
        fn next_word(&mut self) -> u64 {
            self.replacements += 1;
            u64::MAX
        }

        fn fill_words(&mut self, words: &mut [u64]) {
            words.fill(u64::from(self.word) * 0x0001_0001_0001_0001);
        }
    }

    #[test]
    fn every_index_has_as_many_words() {
        for size in [3, 100, 40_000] {
            let mut sizes = Column::splat(1_i32);
            sizes.0[77] = size;
            let uniform = Uniform::new(&sizes, |size| size);
            let mut indices = Column::zero();
            let mut words_of_index = vec![0; size as usize];
            for word in 0..=u16::MAX {
                let mut generator = OneWord {
                    word,
                    replacements: 0,
                };
                uniform.draw(&mut generator, &mut indices);
                if generator.replacements == 0 {
                    words_of_index[indices.0[77] as usize] += 1;
                }
            }
            assert!(
                words_of_index.iter().all(|&words| words == 65_536 / size),
                "d{size}"
            );
        }
    }
}
