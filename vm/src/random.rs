//! Unbiased dice from random words, several to a word.
//!
//! A word is read as a fraction, and multiplying it by the number of sides extracts one die out of
//! it. Rejecting a few words beforehand leaves every sequence of dice with the same number of
//! words (Brackett-Rozinsky and Lemire, "Batched Ranged Random Integer Generation").
//! Seeded rolls depend on every detail here: see the draw rule in `docs/fairness.md`.

use crate::Pcg;

/// A source of uniformly random 64-bit words.
///
/// The words must be random. Dice are drawn by rejection, so a constant may never give a die.
pub trait Generator {
    /// The next word.
    fn next_word(&mut self) -> u64;

    /// Fills `words` with random words. The batch engine draws through this.
    fn fill_words(&mut self, words: &mut [u64]) {
        words.fill_with(|| self.next_word());
    }

    /// Whether the batch engine only takes a seed from this generator, for quicker streams of its own.
    #[doc(hidden)]
    fn seeds_streams(&self) -> bool {
        false
    }

    /// The PCG that gives this generator's words, if one does. A roll then draws from it directly.
    #[doc(hidden)]
    #[inline(always)]
    fn as_pcg(&mut self) -> Option<&mut Pcg> {
        None
    }

    /// A fast generator, seeded from this one, which takes its place for one call that makes many rolls.
    #[doc(hidden)]
    #[inline(always)]
    fn split_off_pcg(&mut self) -> Option<Pcg> {
        None
    }
}

/// Makes a pointer to a generator a generator too.
macro_rules! forward_generator {
    ($($header:tt)+) => {
        $($header)+ {
            #[inline]
            fn next_word(&mut self) -> u64 {
                (**self).next_word()
            }

            #[inline]
            fn fill_words(&mut self, words: &mut [u64]) {
                (**self).fill_words(words);
            }

            fn seeds_streams(&self) -> bool {
                (**self).seeds_streams()
            }

            fn split_off_pcg(&mut self) -> Option<Pcg> {
                (**self).split_off_pcg()
            }
        }
    };
}

forward_generator!(impl<G: Generator + ?Sized> Generator for &mut G);
forward_generator!(impl<G: Generator + ?Sized> Generator for Box<G>);

/// The dice of one word have at most this many outcomes, so under 1 word in 256 is rejected.
const MAX_OUTCOMES: u64 = 1 << 56;

/// Extracts a number under `outcomes` out of `word`, and leaves the rest there.
#[inline(always)]
pub(crate) fn extract(word: &mut u64, outcomes: u64) -> u64 {
    let product = u128::from(*word) * u128::from(outcomes);
    *word = product as u64;
    (product >> 64) as u64
}

/// How dice of one size are packed into words.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packing {
    sides: u64,
    per_word: u64,
    /// `sides` to the power of `per_word`.
    outcomes: u64,
    /// 2^64 modulo `outcomes`: how many words are rejected.
    surplus: u64,
}

static SMALL_DICE: [Packing; 101] = {
    let mut table = [Packing {
        sides: 1,
        per_word: 56,
        outcomes: 1,
        surplus: 0,
    }; 101];
    let mut sides = 2;
    while sides < table.len() {
        table[sides] = Packing::work_out(sides as u64);
        sides += 1;
    }
    table
};

impl Packing {
    #[inline]
    pub fn new(sides: u64) -> Self {
        if sides < SMALL_DICE.len() as u64 {
            SMALL_DICE[sides as usize]
        } else {
            Self::work_out(sides)
        }
    }

    const fn work_out(sides: u64) -> Self {
        let mut per_word = 1;
        let mut outcomes = sides;
        while outcomes.saturating_mul(sides) <= MAX_OUTCOMES {
            outcomes *= sides;
            per_word += 1;
        }
        Self {
            sides,
            per_word,
            outcomes,
            surplus: outcomes.wrapping_neg() % outcomes,
        }
    }

    pub fn sides(&self) -> u64 {
        self.sides
    }

    #[inline]
    pub fn fits_one_word(&self, dice: u64) -> bool {
        dice <= self.per_word
    }

    /// A word whose dice are exactly uniform.
    #[inline(always)]
    pub fn fair_word<G: Generator + ?Sized>(&self, generator: &mut G) -> u64 {
        loop {
            let word = generator.next_word();
            if word.wrapping_mul(self.outcomes) >= self.surplus {
                return word;
            }
        }
    }

    /// Extracts the next die, from 0, out of `word`.
    #[inline(always)]
    pub fn extract(&self, word: &mut u64) -> u64 {
        extract(word, self.sides)
    }

    /// Draws the words for `count` dice, and hands over each with how many of the dice it holds.
    #[inline(always)]
    pub fn each_word<G: Generator + ?Sized>(
        &self,
        mut count: u64,
        generator: &mut G,
        mut take: impl FnMut(u64, u64),
    ) {
        while count > 0 {
            let dice = count.min(self.per_word);
            count -= dice;
            take(self.fair_word(generator), dice);
        }
    }

    /// Draws `count` dice, starting a fresh word.
    #[inline(always)]
    pub fn each<G: Generator + ?Sized>(
        &self,
        count: u64,
        generator: &mut G,
        mut take: impl FnMut(u64),
    ) {
        self.each_word(
            count,
            generator,
            #[inline(always)]
            |mut word, dice| {
                for _ in 0..dice {
                    take(self.extract(&mut word));
                }
            },
        );
    }
}

/// What is left of a word.
pub(crate) struct PartialWord {
    word: u64,
    left: u64,
}

impl PartialWord {
    pub const EMPTY: PartialWord = PartialWord { word: 0, left: 0 };

    #[inline(always)]
    pub fn next_die<G: Generator + ?Sized>(&mut self, packing: &Packing, generator: &mut G) -> u64 {
        if self.left == 0 {
            *self = PartialWord {
                word: packing.fair_word(generator),
                left: packing.per_word,
            };
        }
        self.left -= 1;
        packing.extract(&mut self.word)
    }

    /// The next `most` dice, or fewer if the word ends first. All of them must be taken.
    #[inline(always)]
    pub fn next_dice<G: Generator + ?Sized>(
        &mut self,
        most: u64,
        packing: &Packing,
        generator: &mut G,
    ) -> impl Iterator<Item = u64> {
        if self.left == 0 {
            *self = PartialWord {
                word: packing.fair_word(generator),
                left: packing.per_word,
            };
        }
        let dice = most.min(self.left);
        self.left -= dice;
        (0..dice).map(|_| packing.extract(&mut self.word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl<I: Iterator<Item = u64>> Generator for std::iter::Fuse<I> {
        fn next_word(&mut self) -> u64 {
            self.next().expect("the test gives enough words")
        }
    }

    /// The words of one outcome are consecutive, so only the first can be the surplus one.
    #[test]
    fn every_outcome_keeps_the_same_number_of_words() {
        for sides in [
            2,
            3,
            6,
            7,
            20,
            100,
            101,
            65_537,
            (1 << 56) + 1,
            (1 << 63) + 1,
            u64::MAX,
        ] {
            let packing = Packing::new(sides);
            let outcomes = u128::from(packing.outcomes);
            assert_eq!(outcomes, u128::from(sides).pow(packing.per_word as u32));
            let first_word = |outcome: u128| (outcome << 64).div_ceil(outcomes);
            let accepts = |word: u128| {
                packing.fair_word(&mut [word as u64, u64::MAX].into_iter().fuse()) == word as u64
            };
            for outcome in (0..2_000).map(|index| index * 0x9e37_79b9_7f4a_7c15 % outcomes) {
                let words = first_word(outcome)..first_word(outcome + 1);
                let kept = words.end - words.start - u128::from(!accepts(words.start));
                assert_eq!(
                    kept,
                    (1 << 64) / outcomes,
                    "outcome {outcome} of a d{sides}"
                );
                assert!(words.clone().skip(1).take(2).all(accepts));

                let mut spelled = 0;
                let mut last_word = [(words.end - 1) as u64].into_iter().fuse();
                packing.each(packing.per_word, &mut last_word, |die| {
                    spelled = spelled * u128::from(sides) + u128::from(die)
                });
                assert_eq!(spelled, outcome);
            }
        }
    }
}
