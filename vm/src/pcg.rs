//! PCG64-MCG, the fast generator of seeded rolls and of simulations.

use rand_core::Rng;
use rand_pcg::Pcg64Mcg;

use crate::Generator;

/// It is statistically sound, but someone who has seen enough of its words can predict the rest.
#[derive(Clone, Debug)]
pub struct Pcg(pub Pcg64Mcg);

impl Generator for Pcg {
    #[inline(always)]
    fn next_word(&mut self) -> u64 {
        self.0.next_u64()
    }

    fn fill_words(&mut self, words: &mut [u64]) {
        // A copy stays in registers.
        let mut generator = self.0.clone();
        words.fill_with(|| generator.next_u64());
        self.0 = generator;
    }

    fn seeds_streams(&self) -> bool {
        true
    }
}
