//! Where random words come from.

use std::fmt;

use chacha20::ChaCha20Rng;
use dicevm_vm::Pcg;
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::Generator;

/// The generator of a [`Roller`](crate::Roller), unless the host gives its own.
///
/// With a key, which [`new`](Self::new) takes from the operating system, it is ChaCha20. Nobody who lacks the key can
/// predict that. With a [seed](Self::seeded) it is PCG64-MCG, which is faster, but predictable from enough rolls.
pub struct DefaultGenerator(Algorithm);

#[expect(
    clippy::large_enum_variant,
    reason = "the large one is the usual one, and a roller has only one generator"
)]
enum Algorithm {
    Pcg(Pcg),
    ChaCha(ChaCha20Rng),
}

/// All that decides the words to come.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum GeneratorState {
    Pcg(u128),
    /// `position` counts the 32-bit words of the keystream that have been used. It has 68 bits.
    ChaCha {
        key: [u8; 32],
        position: u128,
    },
}

impl DefaultGenerator {
    /// A cryptographic generator, with a key from the operating system.
    ///
    /// # Panics
    ///
    /// If the operating system has no random bytes to give.
    pub fn new() -> Self {
        Self::from_key(entropy())
    }

    /// The generator of [`Roller::from_key`](crate::Roller::from_key), for a host that wraps or boxes it.
    pub fn from_key(key: [u8; 32]) -> Self {
        Self(Algorithm::ChaCha(ChaCha20Rng::from_seed(key)))
    }

    /// The generator of [`Roller::seeded`](crate::Roller::seeded), for a host that wraps or boxes it.
    #[inline]
    pub fn seeded(seed: u64) -> Self {
        Self(Algorithm::Pcg(Pcg(Pcg64Mcg::seed_from_u64(seed))))
    }

    /// A PCG whose `state` is random or a strong hash. Close states would give related streams.
    pub(crate) fn from_state(state: [u8; 16]) -> Self {
        Self::restored(GeneratorState::Pcg(u128::from_le_bytes(state)))
    }

    /// The generator that had this [`state`](Self::state).
    pub(crate) fn restored(state: GeneratorState) -> Self {
        match state {
            GeneratorState::Pcg(state) => Self(Algorithm::Pcg(Pcg(Pcg64Mcg::new(state)))),
            GeneratorState::ChaCha { key, position } => {
                let mut chacha = ChaCha20Rng::from_seed(key);
                chacha.set_word_pos(position);
                Self(Algorithm::ChaCha(chacha))
            }
        }
    }

    pub(crate) fn state(&self) -> GeneratorState {
        match &self.0 {
            Algorithm::Pcg(pcg) => GeneratorState::Pcg(pcg.0.state()),
            Algorithm::ChaCha(chacha) => GeneratorState::ChaCha {
                key: chacha.get_seed(),
                position: chacha.get_word_pos(),
            },
        }
    }
}

impl Default for DefaultGenerator {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for DefaultGenerator {
    fn clone(&self) -> Self {
        Self::restored(self.state())
    }
}

impl fmt::Debug for DefaultGenerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DefaultGenerator")
            .field(&self.state())
            .finish()
    }
}

/// Only the algorithm is shown, so that a log does not give away the dice to come.
impl fmt::Debug for GeneratorState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pcg(_) => "PCG64-MCG",
            Self::ChaCha { .. } => "ChaCha20",
        })
    }
}

impl Generator for DefaultGenerator {
    #[inline(always)]
    fn next_word(&mut self) -> u64 {
        match &mut self.0 {
            Algorithm::Pcg(pcg) => pcg.next_word(),
            Algorithm::ChaCha(chacha) => next_chacha_word(chacha),
        }
    }

    fn fill_words(&mut self, words: &mut [u64]) {
        match &mut self.0 {
            Algorithm::Pcg(pcg) => pcg.fill_words(words),
            Algorithm::ChaCha(chacha) => words.fill_with(|| next_chacha_word(chacha)),
        }
    }

    fn seeds_streams(&self) -> bool {
        true
    }

    #[inline(always)]
    fn as_pcg(&mut self) -> Option<&mut Pcg> {
        // In wasm, a second copy of the kernels would cost more to download than it saves beside a call from JavaScript.
        if cfg!(target_family = "wasm") {
            return None;
        }
        match &mut self.0 {
            Algorithm::Pcg(pcg) => Some(pcg),
            Algorithm::ChaCha(_) => None,
        }
    }

    /// Someone who works out the PCG from its rolls learns 16 bytes of the keystream, which say nothing of the rest.
    fn split_off_pcg(&mut self) -> Option<Pcg> {
        match &mut self.0 {
            Algorithm::Pcg(_) => None,
            Algorithm::ChaCha(chacha) => Some(Pcg(Pcg64Mcg::from_rng(chacha))),
        }
    }
}

/// This is not inlined, so the kernels stay small.
#[inline(never)]
fn next_chacha_word(chacha: &mut ChaCha20Rng) -> u64 {
    chacha.next_u64()
}

/// Runs `work`, which makes many rolls, with the fastest source of words that `generator` allows.
pub(crate) fn in_bulk<T>(
    generator: &mut impl Generator,
    work: impl FnOnce(&mut dyn Generator) -> T,
) -> T {
    let mut split_off = generator.split_off_pcg();
    match split_off.as_mut().or(generator.as_pcg()) {
        Some(pcg) => work(pcg),
        None => work(generator),
    }
}

/// A generator from the `rand` family, as [`Roller::from_rng`](crate::Roller::from_rng) holds it.
#[derive(Clone, Debug)]
pub struct FromRng<R>(pub(crate) R);

impl<R: Rng> Generator for FromRng<R> {
    #[inline]
    fn next_word(&mut self) -> u64 {
        self.0.next_u64()
    }
}

pub(crate) fn entropy<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the operating system gives random bytes");
    bytes
}

/// The SIMD level that [`Roller::fill`](crate::Roller::fill) uses here: `avx2` or `baseline`.
///
/// `DICEVM_SIMD=baseline` in the environment turns the choice off. Results are the same at every level.
pub fn simd_level() -> &'static str {
    dicevm_vm::Simd::chosen().name()
}
