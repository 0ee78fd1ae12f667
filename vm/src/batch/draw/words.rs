//! Random 16-bit words that each hold several unbiased dice.
//!
//! This is the method of `random.rs` at a width that SIMD can multiply. Read a word as a fraction.
//! Multiplying it by the number of sides S gives a die in the whole part, and leaves a fraction for
//! the next die. After k dice, they are the digits of the whole part of the fraction times S^k.
//!
//! Words of 16 bits would often have to be rejected, so they are drawn in *pairs*: the halves of a
//! 32-bit number w. The 2^32 pairs do not share out evenly among the S^k sequences: t = 2^32 mod S^k
//! of those get one too many. A sequence's pairs have leftovers (w × S^k mod 2^32) that start under
//! S^k and rise in steps of S^k, so it has the surplus pair exactly when its first leftover is
//! under t. Rejecting the pairs whose leftover is under t leaves every sequence with the same number.
//!
//! Each pair is then split into a word that spells its first dice and a word that spells the rest.
//! All this is done in bulk, before any die is extracted, so the kernels never branch.

use crate::batch::lanes::column::Column;
use crate::simd::vectorized;
use crate::stream::{COST_OF_A_REJECTION, LANES};
use crate::{Generator, Simd};

/// How small dice are packed into a pair of words.
#[derive(Clone, Copy, Debug)]
pub(super) struct LanePacking {
    pub sides: u16,
    /// The dice in the first word, and in the second, which may have none.
    pub per_word: [u32; 2],
    /// The sequences that all those dice can make, modulo 2^32.
    outcomes: u32,
    /// 2^32 modulo the number of outcomes.
    threshold: u32,
}

/// The next die, from 0, and what is left of the word.
#[inline(always)]
pub(super) fn extract(word: u16, sides: u16) -> (u16, u16) {
    (
        ((u32::from(word) * u32::from(sides)) >> 16) as u16,
        word.wrapping_mul(sides),
    )
}

/// The halves of a 32-bit fraction.
#[derive(Clone, Copy)]
struct Pair {
    high: u16,
    low: u16,
}

impl Pair {
    fn of(number: u32) -> Self {
        Self {
            high: (number >> 16) as u16,
            low: number as u16,
        }
    }

    /// A word that gives the same one of so many `outcomes` as the pair does, and the fraction that is left.
    ///
    /// The high half does, unless the low half carries into the next outcome. That outcome then
    /// starts between the high half and the word after it, so that word does.
    #[inline(always)]
    fn take_word(self, outcomes: u16) -> (u16, Self) {
        let (carried, low) = extract(self.low, outcomes);
        let high = self.high.wrapping_mul(outcomes).wrapping_add(carried);
        (
            self.high.wrapping_add((high < carried).into()),
            Self { high, low },
        )
    }

    /// The two words, given the outcomes of each.
    #[inline(always)]
    fn split(self, first_outcomes: u16, second_outcomes: u16) -> (u16, u16) {
        let (first, rest) = self.take_word(first_outcomes);
        (first, rest.take_word(second_outcomes).0)
    }
}

impl LanePacking {
    /// The cheapest packing, or `None` if a die does not fit a word.
    pub fn best(sides: u64) -> Option<Self> {
        let packings = (1..=32).map_while(|dice| Self::with(sides.try_into().ok()?, dice));
        packings.min_by(|a, b| a.cost().total_cmp(&b.cost()))
    }

    fn with(sides: u16, dice: u32) -> Option<Self> {
        let per_word = [dice.div_ceil(2), dice / 2];
        let fits = u64::from(sides).pow(per_word[0]) <= 1 << 16;
        fits.then(|| {
            let outcomes = u64::from(sides).pow(dice);
            Self {
                sides,
                per_word,
                outcomes: outcomes as u32,
                threshold: ((1 << 32) % outcomes) as u32,
            }
        })
    }

    /// In pairs a die.
    fn cost(&self) -> f64 {
        let rejected = f64::from(self.threshold) / (1_u64 << 32) as f64;
        (1.0 + COST_OF_A_REJECTION * rejected) / f64::from(self.per_word[0] + self.per_word[1])
    }

    fn rejects(&self, pair: Pair) -> bool {
        (u32::from(pair.high) << 16 | u32::from(pair.low)).wrapping_mul(self.outcomes)
            < self.threshold
    }

    fn outcomes_per_word(&self) -> [u16; 2] {
        self.per_word.map(|dice| self.sides.wrapping_pow(dice))
    }
}

/// Two columns of words, for dice of one size.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct WordColumns {
    /// First, so that it is aligned.
    bits: [u64; 2 * LANES / 4],
    /// Factors are read from memory, not splatted, since only then is a multiply kept at 16 bits.
    sides: Column<u16>,
    outcomes_per_word: [Column<u16>; 2],
    outcomes_low: Column<u16>,
    pub packing: LanePacking,
}

/// A column of words, and one of the sides.
pub(super) struct WordsAndSides<'a>(pub &'a mut [u16; LANES], pub &'a [u16; LANES]);

impl WordColumns {
    /// Words that are yet to be filled.
    pub fn new(packing: LanePacking) -> Self {
        let splat = |factor| Column([factor; LANES]);
        Self {
            bits: [0; 2 * LANES / 4],
            sides: splat(packing.sides),
            outcomes_per_word: packing.outcomes_per_word().map(splat),
            outcomes_low: splat(packing.outcomes as u16),
            packing,
        }
    }

    #[inline(always)]
    pub fn column(&mut self, index: usize) -> WordsAndSides<'_> {
        WordsAndSides(&mut columns(&mut self.bits)[index], &self.sides.0)
    }

    /// Fills both columns with words whose dice are exactly uniform.
    #[inline(never)]
    pub fn refill(&mut self, generator: &mut dyn Generator, simd: Simd) {
        generator.fill_words(&mut self.bits);
        // Low bits come first on every machine.
        self.bits.iter_mut().for_each(|word| *word = word.to_le());
        columns(&mut self.bits)
            .as_flattened_mut()
            .iter_mut()
            .for_each(|word| *word = u16::from_le(*word));
        // A power of two just takes its bits from each word.
        if self.packing.threshold > 0 {
            vectorized!(simd, {
                self.replace_rejected(generator);
                self.split_pairs();
            });
        }
    }

    #[inline(always)]
    fn replace_rejected(&mut self, generator: &mut dyn Generator) {
        const GROUP: usize = 32;
        let [highs, lows] = columns(&mut self.bits);
        let packing = self.packing;
        let outcomes = Pair::of(packing.outcomes);
        let threshold = Pair::of(packing.threshold);
        // The high halves of the leftovers nearly always show that no pair is rejected.
        let leftover = |high: u16, low: u16, outcomes_low: u16| {
            let crossed = high
                .wrapping_mul(outcomes_low)
                .wrapping_add(low.wrapping_mul(outcomes.high));
            crossed.wrapping_add(extract(low, outcomes_low).0)
        };
        let mut leftovers = [0; LANES];
        let mut least = u16::MAX;
        for lane in 0..LANES {
            leftovers[lane] = leftover(highs[lane], lows[lane], self.outcomes_low.0[lane]);
            least = least.min(leftovers[lane]);
        }
        if least > threshold.high {
            return;
        }
        for (start, group) in (0..).step_by(GROUP).zip(leftovers.as_chunks::<GROUP>().0) {
            if group
                .iter()
                .fold(u16::MAX, |least, &leftover| least.min(leftover))
                > threshold.high
            {
                continue;
            }
            for (lane, _) in (start..)
                .zip(group)
                .filter(|&(_, &leftover)| leftover <= threshold.high)
            {
                let mut pair = Pair {
                    high: highs[lane],
                    low: lows[lane],
                };
                while packing.rejects(pair) {
                    pair = Pair::of(generator.next_word() as u32);
                }
                highs[lane] = pair.high;
                lows[lane] = pair.low;
            }
        }
    }

    #[inline(always)]
    fn split_pairs(&mut self) {
        let [highs, lows] = columns(&mut self.bits);
        let [first, second] = &self.outcomes_per_word;
        for lane in 0..LANES {
            (highs[lane], lows[lane]) = Pair {
                high: highs[lane],
                low: lows[lane],
            }
            .split(first.0[lane], second.0[lane]);
        }
    }
}

#[inline(always)]
fn columns(bits: &mut [u64; 2 * LANES / 4]) -> &mut [[u16; LANES]; 2] {
    bytemuck::cast_mut(bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcomes(packing: LanePacking) -> u64 {
        u64::from(packing.sides).pow(packing.per_word.iter().sum())
    }

    /// The dice of two words, as the digits of one number.
    fn spelled(packing: LanePacking, words: (u16, u16)) -> u64 {
        let mut sequence = 0;
        for (mut word, dice) in [words.0, words.1].into_iter().zip(packing.per_word) {
            for _ in 0..dice {
                let (die, rest) = extract(word, packing.sides);
                sequence = sequence * u64::from(packing.sides) + u64::from(die);
                word = rest;
            }
        }
        sequence
    }

    /// Whether the pairs of an outcome spell it, and its fair share of them is kept. They are
    /// consecutive, so only the first can be the surplus one.
    fn has_its_share(packing: LanePacking, outcome: u64) -> bool {
        let [first, second] = packing.outcomes_per_word();
        let [start, end] =
            [outcome, outcome + 1].map(|outcome| (outcome << 32).div_ceil(outcomes(packing)));
        let is_kept = |pair: u64| !packing.rejects(Pair::of(pair as u32));
        let spells =
            |pair: u64| spelled(packing, Pair::of(pair as u32).split(first, second)) == outcome;
        // The largest dice have outcomes with only one pair.
        let later = [start + 1, start.midpoint(end), end - 1]
            .into_iter()
            .filter(|pair| (start + 1..end).contains(pair));
        end - start - u64::from(!is_kept(start)) == (1 << 32) / outcomes(packing)
            && spells(start)
            && later.into_iter().all(|pair| is_kept(pair) && spells(pair))
    }

    #[test]
    fn every_outcome_of_the_usual_dice_keeps_the_same_number_of_pairs() {
        for packing in [6, 10, 12, 20, 100, 1_000].map(|sides| LanePacking::best(sides).unwrap()) {
            assert!(
                (0..outcomes(packing)).all(|outcome| has_its_share(packing, outcome)),
                "{packing:?}"
            );
        }
    }

    #[test]
    fn outcomes_of_every_size_of_die_keep_the_same_number_of_pairs() {
        for sides in (3..=65_535_u64).filter(|sides| !sides.is_power_of_two()) {
            let packing = LanePacking::best(sides).unwrap();
            let spread = (0..100).map(|index| index * 0x9e37_79b9 % outcomes(packing));
            assert!(
                spread
                    .chain([outcomes(packing) - 1])
                    .all(|outcome| has_its_share(packing, outcome)),
                "{packing:?}"
            );
        }
    }

    #[test]
    fn a_power_of_two_takes_its_dice_from_the_top_bits_of_a_word() {
        for bits in 0..16 {
            let packing = LanePacking::best(1 << bits).unwrap();
            let [first, second] = packing.per_word.map(|dice| dice * bits);
            assert_eq!(packing.threshold, 0);
            for word in 0..=u16::MAX {
                let top = |word: u16, bits: u32| u64::from(word) >> (16 - bits);
                assert_eq!(
                    spelled(packing, (word, !word)),
                    top(word, first) << second | top(!word, second)
                );
            }
        }
    }

    #[test]
    fn the_enumeration_sees_a_threshold_that_is_off_by_one() {
        let fair = LanePacking::best(1_001).unwrap();
        for threshold in [fair.threshold - 1, fair.threshold + 1] {
            assert!(
                !(0..outcomes(fair))
                    .all(|outcome| has_its_share(LanePacking { threshold, ..fair }, outcome))
            );
        }
    }

    #[test]
    fn a_refill_replaces_the_rejected_pairs_and_no_others() {
        let mut stream = (1_u64..)
            .map(|index| {
                index
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                    .rotate_left(29)
                    .wrapping_mul(index | 1)
            })
            .fuse();
        for (sides, simd) in [6, 20, 100, 13_200]
            .into_iter()
            .flat_map(|sides| [(sides, Simd::BASELINE), (sides, Simd::chosen())])
        {
            let packing = LanePacking::best(sides).unwrap();
            let mut words = WordColumns::new(packing);
            let mut replaced = 0;
            for _ in 0..4_000 {
                let mut plain = stream.clone();
                let quarters = |word: u64| [0, 16, 32, 48].map(|shift| (word >> shift) as u16);
                let drawn: Vec<_> = plain
                    .by_ref()
                    .take(2 * LANES / 4)
                    .flat_map(quarters)
                    .collect();
                words.refill(&mut stream, simd);
                let [firsts, seconds] = columns(&mut words.bits);
                for lane in 0..LANES {
                    let mut pair = Pair {
                        high: drawn[lane],
                        low: drawn[LANES + lane],
                    };
                    while packing.rejects(pair) {
                        pair = Pair::of(plain.next_word() as u32);
                        replaced += 1;
                    }
                    let fraction = u64::from(pair.high) << 16 | u64::from(pair.low);
                    assert_eq!(
                        spelled(packing, (firsts[lane], seconds[lane])),
                        (fraction * outcomes(packing)) >> 32
                    );
                }
            }
            assert!(
                replaced > 0 || sides == 13_200,
                "no pair of a d{sides} was rejected"
            );
        }
    }
}
