//! Small dice, several to a multiplication.
//!
//! Multiplying a word by the number of sides extracts one die. So multiplying it by a power of that
//! number extracts a group of the same dice at once, as the digits of one number. A table holds what
//! the kernels want to know of those digits.

use crate::random::{Generator, Packing, extract};

/// A group of dice has at most this many outcomes, so that its table stays in the cache.
const MAX_OUTCOMES: usize = 1 << 10;
/// The most dice in a group, which is of d2s.
const MAX_DICE: usize = MAX_OUTCOMES.ilog2() as usize;
const MAX_SIDES: usize = 20;

/// The table for one size of die.
#[derive(Debug)]
pub(super) struct Groups {
    /// The dice in a full group.
    group: u64,
    /// The outcomes of a group, by its number of dice.
    outcomes: [u16; MAX_DICE + 1],
    digits: [Digits; MAX_OUTCOMES],
}

/// What is known of a number's digits. Leading zeros change neither, so a short group needs no table of its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Digits {
    pub sum: u8,
    pub highest: u8,
}

/// From the d2 up.
static TABLES: [Groups; MAX_SIDES - 1] = {
    let mut tables = [const { Groups::work_out(2) }; MAX_SIDES - 1];
    let mut at = 1;
    while at < tables.len() {
        tables[at] = Groups::work_out(at + 2);
        at += 1;
    }
    tables
};

impl Groups {
    /// The table for a die, if it is small enough to have one.
    #[inline]
    pub fn of(sides: u64) -> Option<&'static Self> {
        TABLES.get(usize::try_from(sides).ok()?.checked_sub(2)?)
    }

    const fn work_out(sides: usize) -> Self {
        let group = MAX_OUTCOMES.ilog(sides);
        let mut table = Self {
            group: group as u64,
            outcomes: [1; MAX_DICE + 1],
            digits: [Digits { sum: 0, highest: 0 }; MAX_OUTCOMES],
        };
        let mut dice = 1;
        while dice <= group {
            table.outcomes[dice as usize] = sides.pow(dice) as u16;
            dice += 1;
        }
        let mut number = 1;
        while number < MAX_OUTCOMES {
            let rest = table.digits[number / sides];
            let last = (number % sides) as u8;
            let highest = if last > rest.highest {
                last
            } else {
                rest.highest
            };
            table.digits[number] = Digits {
                sum: rest.sum + last,
                highest,
            };
            number += 1;
        }
        table
    }

    /// The outcomes of two groups that hold `count` dice, if two are enough. The second may be empty.
    #[inline]
    pub fn pair(&self, count: u64) -> Option<[u64; 2]> {
        let first = count.min(self.group);
        (count <= 2 * self.group).then(|| [first, count - first].map(|dice| self.outcomes_of(dice)))
    }

    /// The sum of `count` dice that are numbered from 0. `packing` must be for the same die.
    #[inline(always)]
    pub fn sum<G: Generator>(&self, packing: &Packing, count: u64, generator: &mut G) -> u64 {
        let full = self.outcomes_of(self.group);
        let mut sum = 0;
        packing.each_word(
            count,
            generator,
            #[inline(always)]
            |mut word, mut dice| {
                while dice > self.group {
                    sum += u64::from(self.digits_of(extract(&mut word, full)).sum);
                    dice -= self.group;
                }
                sum += u64::from(
                    self.digits_of(extract(&mut word, self.outcomes_of(dice)))
                        .sum,
                );
            },
        );
        sum
    }

    /// The same for a few dice, with no branch on how many, since a count that varies is hard to predict.
    #[inline(always)]
    pub fn short_sum<G: Generator>(
        &self,
        packing: &Packing,
        count: u64,
        generator: &mut G,
    ) -> Option<u64> {
        // So many groups always fit one word.
        const GROUPS: u64 = 4;
        (1..=GROUPS * self.group).contains(&count).then(
            #[inline(always)]
            || {
                let mut word = packing.fair_word(generator);
                let mut left = count;
                let mut sum = 0;
                for _ in 0..GROUPS {
                    let dice = left.min(self.group);
                    sum += u64::from(
                        self.digits_of(extract(&mut word, self.outcomes_of(dice)))
                            .sum,
                    );
                    left -= dice;
                }
                sum
            },
        )
    }

    #[inline(always)]
    fn outcomes_of(&self, dice: u64) -> u64 {
        self.outcomes[dice as usize].into()
    }

    #[inline(always)]
    pub fn digits_of(&self, number: u64) -> Digits {
        // The remainder changes nothing, but spares a bounds check.
        self.digits[number as usize % MAX_OUTCOMES]
    }
}
