//! A product of powers, such as `2^-3 × 3^-3 × 5^2`, which is not multiplied out.
//!
//! Scales are multiplied by adding exponents, and what two have in common is the lower of each exponent.
//! So no greatest common divisor is ever needed. Small primes are split off a base, so that a d4 and a d6
//! share their 2. What is left need not be prime: that only makes a common denominator larger than the least.

use std::cmp::Ordering;
use std::rc::Rc;

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive};

use super::meter::{self, Held, cost, words};

const SMALL_PRIMES: [u64; 6] = [2, 3, 5, 7, 11, 13];
/// The memory of a power or of a list of them, beside the digits of the bases, in words.
const WORDS_PER_POWER: u64 = 6;

#[derive(Clone, PartialEq)]
pub(super) struct Power {
    pub base: BigUint,
    pub exponent: i64,
}

/// It is cheap to clone, and its default is 1.
#[derive(Clone, Default)]
pub(super) struct CommonDenominator(Option<Rc<(Vec<Power>, Held)>>);

impl PartialEq for CommonDenominator {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.powers(), other.powers()) || self.powers() == other.powers()
    }
}

impl CommonDenominator {
    pub const ONE: Self = Self(None);

    fn new(powers: Vec<Power>) -> Self {
        let held = Held::words(size_in_words(&powers) + 2 * WORDS_PER_POWER);
        Self((!powers.is_empty()).then(|| Rc::new((powers, held))))
    }

    /// A `number` above 0.
    pub fn of(number: &BigUint) -> Option<Self> {
        if number.is_one() {
            return Some(Self::ONE);
        }
        meter::affords(4 * cost::sum(words(number)), words(number)).then_some(())?;
        let Some(mut rest) = number.to_u64() else {
            return Some(Self::new(vec![Power {
                base: number.clone(),
                exponent: 1,
            }]));
        };
        let mut powers = Vec::new();
        for prime in SMALL_PRIMES {
            let mut exponent = 0;
            while rest % prime == 0 {
                rest /= prime;
                exponent += 1;
            }
            powers.extend((exponent > 0).then(|| Power {
                base: prime.into(),
                exponent,
            }));
        }
        powers.extend((rest > 1).then(|| Power {
            base: rest.into(),
            exponent: 1,
        }));
        Some(Self::new(powers))
    }

    /// In ascending order of base. No exponent is 0.
    #[inline]
    pub fn powers(&self) -> &[Power] {
        self.0.as_ref().map_or(&[], |shared| &shared.0)
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        match (&self.0, &other.0) {
            (None, _) => Some(other.clone()),
            (_, None) => Some(self.clone()),
            (Some(_), Some(_)) => self.merge(other, i64::saturating_add),
        }
    }

    pub fn over(&self, other: &Self) -> Option<Self> {
        self.merge(other, i64::saturating_sub)
    }

    pub fn power(&self, exponent: u64) -> Option<Self> {
        self.merge(&Self::ONE, |own, _| {
            own.saturating_mul(exponent.try_into().unwrap_or(i64::MAX))
        })
    }

    /// The largest scale of which both are plainly whole multiples.
    pub fn common(&self, other: &Self) -> Option<Self> {
        let common = self.merge(other, i64::min)?;
        // Sharing saves memory, and makes the next comparison quick.
        Some(
            [self, other]
                .into_iter()
                .find(|&known| *known == common)
                .cloned()
                .unwrap_or(common),
        )
    }

    /// How many times `unit` goes into this. It must be [common](Self::common) to this and some other.
    pub fn in_units_of(&self, unit: &Self) -> Option<BigUint> {
        let mut product = BigUint::one();
        for (base, own, units) in self.beside(unit).filter(|(_, own, units)| own > units) {
            let power = meter::power(base, own.abs_diff(units))?;
            product = if product.is_one() {
                power
            } else {
                meter::product(&product, &power)?
            };
        }
        Some(product)
    }

    /// The scale whose every exponent is the `join` of those of the two.
    fn merge(&self, other: &Self, join: impl Fn(i64, i64) -> i64) -> Option<Self> {
        let size = size_in_words(self.powers()) + size_in_words(other.powers());
        let count = self.powers().len() + other.powers().len();
        meter::affords(
            cost::NUMBER + cost::sum(size) + cost::POWER * count as u64,
            size,
        )
        .then_some(())?;
        let joined = self
            .beside(other)
            .map(|(base, own, others)| (base, join(own, others)));
        let powers = joined.filter(|&(_, exponent)| exponent != 0);
        Some(Self::new(
            powers
                .map(|(base, exponent)| Power {
                    base: base.clone(),
                    exponent,
                })
                .collect(),
        ))
    }

    /// Each base of either, with its exponent in this and in the `other`.
    fn beside<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a BigUint, i64, i64)> {
        let mut left = self.powers();
        let mut right = other.powers();
        std::iter::from_fn(move || {
            let order = match (left.first(), right.first()) {
                (Some(left), Some(right)) => left.base.cmp(&right.base),
                (Some(_), None) => Ordering::Less,
                (None, _) => Ordering::Greater,
            };
            let own = if order.is_le() {
                left.split_off_first()
            } else {
                None
            };
            let others = if order.is_ge() {
                right.split_off_first()
            } else {
                None
            };
            let exponent = |power: Option<&Power>| power.map_or(0, |power| power.exponent);
            Some((&own.or(others)?.base, exponent(own), exponent(others)))
        })
    }
}

fn size_in_words(powers: &[Power]) -> u64 {
    powers
        .iter()
        .map(|power| WORDS_PER_POWER + words(&power.base))
        .sum()
}
