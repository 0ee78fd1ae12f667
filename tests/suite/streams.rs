//! The eight streams behind `fill` are not correlated with each other, nor with those of the next call.

use std::ops::ControlFlow;

use dicevm::{Generator, Roller, Simulation};
use dicevm_vm::{CHUNK, SLICE, Simd, Xoshiro};

use crate::fairness::worst_pairs;
use crate::inner::generator;
use crate::statistics::{UNLIKELY, chi_square, filled};

const STREAMS: usize = 8;
/// Each stream's state is four words. The streams take turns, in their seed as in their output.
type Seed = [u64; 4 * STREAMS];
/// The rolls in a block, whose dice come from the first words after a seed.
const BLOCK: usize = 256;
/// The size of every sample of dice, sound or spoiled.
const FACES: usize = 1 << 19;

/// Seeds the streams from a sound generator, but lets a function spoil each seed.
struct Spoiled<G, F>(G, F);

impl<G: Generator, F: FnMut(&mut Seed)> Generator for Spoiled<G, F> {
    fn next_word(&mut self) -> u64 {
        unreachable!("only whole seeds are taken")
    }

    fn fill_words(&mut self, words: &mut [u64]) {
        self.0.fill_words(words);
        (self.1)(words.try_into().unwrap());
    }

    fn seeds_streams(&self) -> bool {
        true
    }
}

/// Two streams start one bit apart, so they are alike only for their first few words.
fn with_twin_streams(first: usize, second: usize) -> impl Generator {
    Spoiled(generator(1), move |seed: &mut Seed| {
        seed.chunks_mut(STREAMS)
            .for_each(|row| row[second] = row[first]);
        seed[second] ^= 1;
    })
}

/// One stream starts from the number of the call, added to a fixed state.
fn with_a_counting_stream() -> impl Generator {
    let mut fixed = None;
    let mut calls = 0;
    Spoiled(generator(1), move |seed: &mut Seed| {
        let fixed = *fixed.get_or_insert(*seed);
        calls += 1;
        (0..seed.len())
            .step_by(STREAMS)
            .for_each(|word| seed[word] = fixed[word].wrapping_add(calls));
    })
}

/// Lays `values`, which are under `outcomes`, in rows. Gives the worst fit of any two columns to even chances.
fn worst_columns(values: &[usize], columns: usize, outcomes: usize) -> f64 {
    let expected = (values.len() / columns) as f64 / outcomes.pow(2) as f64;
    let mut worst = 1.0_f64;
    for second in 1..columns {
        for first in 0..second {
            let mut seen = vec![0.0; outcomes.pow(2)];
            values
                .chunks_exact(columns)
                .for_each(|row| seen[row[first] * outcomes + row[second]] += 1.0);
            worst = worst.min(chi_square(seen.into_iter().map(|seen| (seen, expected))));
        }
    }
    worst
}

/// Pairs each stream's word with every stream's word of the same step and the next, four bits at a time.
fn worst_words(mut seeder: impl Generator) -> f64 {
    let mut words = vec![0; 1 << 18];
    for words in words.chunks_mut(32 * STREAMS) {
        Xoshiro::seeded_from(&mut seeder, Simd::chosen()).fill_words(words);
    }
    let digits = |shift: u32| {
        words
            .iter()
            .map(|word| (word >> shift) as usize % 16)
            .collect::<Vec<_>>()
    };
    (0..64)
        .step_by(4)
        .map(|shift| worst_columns(&digits(shift), 2 * STREAMS, 16))
        .fold(1.0, f64::min)
}

#[test]
fn the_words_of_the_streams_are_not_correlated() {
    assert!(worst_words(generator(1)) > UNLIKELY);
}

#[test]
fn the_test_of_words_fails_on_streams_that_start_close_together() {
    for (first, second) in [(0, 1), (2, 7)] {
        assert!(worst_words(with_twin_streams(first, second)) < UNLIKELY);
    }
}

/// The d6 of many calls of `fill`, each of `len`.
fn faces_of_calls(mut roller: Roller<impl Generator>, len: usize) -> Vec<i64> {
    let program = dicevm::compile("1d6").unwrap();
    (0..FACES / len)
        .flat_map(|_| filled(&mut roller, &program, len))
        .collect()
}

/// A word feeds four lanes, so one step of the streams feeds 32.
fn worst_lanes(roller: Roller<impl Generator>) -> f64 {
    let faces: Vec<_> = faces_of_calls(roller, SLICE)
        .iter()
        .map(|&face| face as usize - 1)
        .collect();
    worst_columns(&faces, 4 * STREAMS, 6)
}

#[test]
fn lanes_that_different_streams_feed_are_not_correlated() {
    assert!(worst_lanes(Roller::seeded(1)) > UNLIKELY);
}

#[test]
fn the_test_of_lanes_fails_on_streams_that_start_close_together() {
    for (first, second) in [(0, 1), (2, 7)] {
        assert!(worst_lanes(Roller::from_generator(with_twin_streams(first, second))) < UNLIKELY);
    }
}

/// Pairs each face with the one in its place in the next call, and in some later ones.
fn worst_calls(faces: &[i64], len: usize) -> f64 {
    worst_pairs(faces, [1, 2, 4, 8].map(|calls| calls * len))
}

#[test]
fn one_call_of_fill_is_not_correlated_with_the_next() {
    for len in [BLOCK, SLICE] {
        assert!(
            worst_calls(&faces_of_calls(Roller::seeded(1), len), len) > UNLIKELY,
            "calls of {len}"
        );
    }
}

/// Related seeds would show most in the first words, and a whole chunk would hide them.
#[test]
fn the_start_of_one_chunk_is_not_correlated_with_the_start_of_the_next() {
    let mut starts = Vec::new();
    let simulation = Simulation::new(&dicevm::compile("1d6").unwrap())
        .seed(1)
        .count((FACES / BLOCK) as u64 * CHUNK);
    let keep_start = |chunk: &[i64]| {
        starts.extend(&chunk[..BLOCK]);
        ControlFlow::Continue(())
    };
    simulation.run_with_totals(keep_start).unwrap();
    assert!(worst_calls(&starts, BLOCK) > UNLIKELY);
}

#[test]
fn the_test_of_calls_and_chunks_fails_on_a_stream_that_is_seeded_by_counting() {
    let faces = |len| faces_of_calls(Roller::from_generator(with_a_counting_stream()), len);
    assert!(worst_calls(&faces(SLICE), SLICE) < UNLIKELY);
    assert!(worst_calls(&faces(BLOCK), BLOCK) < UNLIKELY);
}
