//! Eight xoshiro256++ streams side by side (Blackman and Vigna, "Scrambled Linear Pseudorandom
//! Number Generators"), which SIMD steps all at once.
//!
//! The streams take turns: word `n` comes from stream `n % 8`, at every SIMD level. Each starts at a
//! random point of a period of 2^256 - 1, so they never overlap in practice.

use fearless_simd::{prelude::*, u64x4};

use crate::stream::XOSHIRO_STREAMS;
use crate::{Generator, Simd};

/// A word of each stream.
type Row = [u64; XOSHIRO_STREAMS];

/// The generator that a batch draws from in place of one that [seeds streams](Generator::seeds_streams).
#[derive(Clone, Debug)]
pub struct Xoshiro {
    state: [Row; 4],
    /// The last row, of which `used` words have been handed out.
    row: Row,
    used: usize,
    simd: Simd,
}

impl Xoshiro {
    /// Takes every word of the state from `seeder`.
    pub fn seeded_from(seeder: &mut dyn Generator, simd: Simd) -> Self {
        let mut state = [[0; XOSHIRO_STREAMS]; 4];
        seeder.fill_words(state.as_flattened_mut());
        Self {
            state,
            row: [0; XOSHIRO_STREAMS],
            used: XOSHIRO_STREAMS,
            simd,
        }
    }
}

impl Generator for Xoshiro {
    fn next_word(&mut self) -> u64 {
        if self.used == XOSHIRO_STREAMS {
            fill_rows(
                &mut self.state,
                std::slice::from_mut(&mut self.row),
                self.simd,
            );
            self.used = 0;
        }
        self.used += 1;
        self.row[self.used - 1]
    }

    /// Starts a fresh row, and discards what is left of the last one that it needs.
    fn fill_words(&mut self, words: &mut [u64]) {
        let (rows, rest) = words.as_chunks_mut();
        fill_rows(&mut self.state, rows, self.simd);
        if !rest.is_empty() {
            fill_rows(
                &mut self.state,
                std::slice::from_mut(&mut self.row),
                self.simd,
            );
            rest.copy_from_slice(&self.row[..rest.len()]);
        }
        self.used = XOSHIRO_STREAMS;
    }
}

fn fill_rows(state: &mut [Row; 4], rows: &mut [Row], simd: Simd) {
    fearless_simd::dispatch!(simd.level(), simd => {
        let mut low = FourStreams::load(simd, state, 0);
        let mut high = FourStreams::load(simd, state, 4);
        for row in rows {
            low.step().store_slice(&mut row[..4]);
            high.step().store_slice(&mut row[4..]);
        }
        low.store(state, 0);
        high.store(state, 4);
    });
}

/// The state of four streams, in registers.
struct FourStreams<S: fearless_simd::Simd>([u64x4<S>; 4]);

impl<S: fearless_simd::Simd> FourStreams<S> {
    #[inline(always)]
    fn load(simd: S, [a, b, c, d]: &[Row; 4], first: usize) -> Self {
        Self([
            u64x4::from_slice(simd, &a[first..][..4]),
            u64x4::from_slice(simd, &b[first..][..4]),
            u64x4::from_slice(simd, &c[first..][..4]),
            u64x4::from_slice(simd, &d[first..][..4]),
        ])
    }

    #[inline(always)]
    fn store(self, state: &mut [Row; 4], first: usize) {
        for (part, row) in self.0.into_iter().zip(state) {
            part.store_slice(&mut row[first..][..4]);
        }
    }

    #[inline(always)]
    fn step(&mut self) -> u64x4<S> {
        let [a, b, c, d] = self.0;
        let ca = c ^ a;
        let db = d ^ b;
        self.0 = [a ^ db, b ^ ca, ca ^ (b << 17), rotate_left(db, 45)];
        rotate_left(a + d, 23) + a
    }
}

#[inline(always)]
fn rotate_left<S: fearless_simd::Simd>(words: u64x4<S>, bits: u32) -> u64x4<S> {
    (words << bits) | (words >> (64 - bits))
}

#[cfg(test)]
mod tests {
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn each_stream_is_the_published_generator_at_every_level() {
        for simd in Simd::available() {
            let mut seeds = (1_u64..)
                .map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15))
                .fuse();
            let mut streams = Xoshiro::seeded_from(&mut seeds, simd);
            let mut references: [_; XOSHIRO_STREAMS] = std::array::from_fn(|stream| {
                Xoshiro256PlusPlus::from_seed(bytemuck::cast(
                    streams.state.map(|row| row[stream].to_le()),
                ))
            });
            let mut expected = |len: usize| {
                let rows = (0..len.div_ceil(XOSHIRO_STREAMS))
                    .map(|_| references.each_mut().map(Rng::next_u64));
                rows.flatten().take(len).collect::<Vec<_>>()
            };
            for len in [1, 8, 0, 13, 1_000, 7, 64] {
                let mut words = vec![0; len];
                streams.fill_words(&mut words);
                assert_eq!(words, expected(len));
                words.fill_with(|| streams.next_word());
                assert_eq!(words, expected(len));
            }
        }
    }
}
