//! Exact fractions, as a whole count times a [`Scale`]: 21 ways of `2^-4 × 3^-4` each.
//!
//! Reducing after every operation would take far longer than the operation. But the chances of one
//! distribution mostly have one scale, so their sum is just the sum of their counts. A divisor goes into
//! the scale, where a later power of the same number cancels it for nothing. Lowest terms come last.
//!
//! Every operation is paid for through the [`meter`], and an inner `None` means that it has run out.

pub(super) mod meter;
mod scale;

use std::rc::Rc;

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{One, Zero};

use self::meter::{Held, cost, words};
use self::scale::{CommonDenominator, Power};
use super::chance::Chance;

/// The memory of a fraction, beside the digits of its count, in words.
const WORDS_PER_FRACTION: u64 = 12;
/// 2 to the 64th.
const WORD: f64 = (1_u128 << 64) as f64;

/// A chance as an exact fraction.
#[derive(Clone, Default, PartialEq)]
#[expect(missing_docs, reason = "only this module looks inside")]
pub enum Rational {
    #[default]
    Zero,
    One,
    Scaled(Rc<Scaled>),
}

pub struct Scaled {
    /// Above 0.
    count: BigUint,
    scale: CommonDenominator,
    held: Held,
}

impl PartialEq for Scaled {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || meter::affords(words(&self.count), 0)
                && self.count == other.count
                && self.scale == other.scale
    }
}

/// A count that has grown in place may have room for twice its digits.
fn hold(count: &BigUint) -> Held {
    Held::words(WORDS_PER_FRACTION + 2 * words(count))
}

impl Rational {
    fn new(count: BigUint, scale: CommonDenominator) -> Self {
        if count.is_zero() {
            return Self::Zero;
        }
        Self::Scaled(Rc::new(Scaled {
            held: hold(&count),
            count,
            scale,
        }))
    }

    /// What `work` gives. If the meter has run out, anything above 0 will do.
    fn metered(work: impl FnOnce() -> Option<Self>) -> Self {
        work().unwrap_or(Self::One)
    }

    #[inline]
    fn parts(&self) -> (&BigUint, &CommonDenominator) {
        static ZERO: BigUint = BigUint::ZERO;
        static ONE: BigUint = BigUint::ONE;
        const UNSCALED: &CommonDenominator = &CommonDenominator::ONE;
        match self {
            Self::Zero => (&ZERO, UNSCALED),
            Self::One => (&ONE, UNSCALED),
            Self::Scaled(scaled) => (&scaled.count, &scaled.scale),
        }
    }

    /// All of it as a scale. It must be above 0.
    fn as_scale(&self) -> Option<CommonDenominator> {
        let (count, scale) = self.parts();
        CommonDenominator::of(count)?.times(scale)
    }

    /// Its count at a scale that is [common](Scale::common) to its own and some other.
    fn count_at(&self, unit: &CommonDenominator) -> Option<BigUint> {
        let (count, scale) = self.parts();
        meter::product(count, &scale.in_units_of(unit)?)
    }

    /// Adds `count` times `scale`.
    fn add_parts(&mut self, count: &BigUint, scale: &CommonDenominator) -> Option<()> {
        let (own_count, own_scale) = self.parts();
        let size = words(count).max(words(own_count));
        meter::affords(cost::sum(size), size).then_some(())?;
        if !self.is_possible() {
            *self = Self::new(count.clone(), scale.clone());
        } else if own_scale != scale {
            let unit = own_scale.common(scale)?;
            *self = Self::new(
                self.count_at(&unit)? + meter::product(count, &scale.in_units_of(&unit)?)?,
                unit,
            );
        } else if let Self::Scaled(shared) = self
            && let Some(own) = Rc::get_mut(shared)
        {
            own.count += count;
            own.held = hold(&own.count);
        } else {
            *self = Self::new(self.parts().0 + count, scale.clone());
        }
        Some(())
    }

    /// Neighbours mostly have one scale, so the way to a common one is worked out once for each run of them.
    fn try_add_scaled(sums: &mut [Self], chances: &[Self], weight: &Self) -> Option<()> {
        let mut known: Option<Conversion> = None;
        for (sum, chance) in sums
            .iter_mut()
            .zip(chances)
            .filter(|(_, chance)| chance.is_possible())
        {
            let (count, scale) = chance.parts();
            let conversion = match known.take() {
                Some(known) if known.suits(sum, scale) => known,
                Some(_) | None => Conversion::new(sum, scale, weight)?,
            };
            if sum.is_possible() && !conversion.sum_factor.is_one() {
                *sum = Self::new(
                    meter::product(sum.parts().0, &conversion.sum_factor)?,
                    conversion.unit.clone(),
                );
            }
            sum.add_parts(
                &meter::product(count, &conversion.chance_factor)?,
                &conversion.unit,
            )?;
            known = Some(conversion);
        }
        Some(())
    }

    /// Its numerator and denominator, with no common factor.
    pub(super) fn lowest_terms(&self) -> Option<(BigUint, BigUint)> {
        let scale = self.parts().1;
        let unit = scale.common(&CommonDenominator::ONE)?;
        let mut numerator = self.count_at(&unit)?;
        let mut denominator = BigUint::one();
        for Power { base, exponent } in unit.powers() {
            // Each copy of the base cancels what it can. Once one cancels nothing, nor will the rest.
            let mut copies = exponent.unsigned_abs();
            while copies > 0 {
                let work =
                    2 * cost::quotient(words(&numerator), words(base)) + cost::gcd(base.bits());
                meter::affords(work, 0).then_some(())?;
                let shared = (&numerator % base).gcd(base);
                if shared.is_one() {
                    break;
                }
                numerator /= &shared;
                denominator = meter::product(&denominator, &(base / shared))?;
                copies -= 1;
            }
            denominator = meter::product(&denominator, &meter::power(base, copies)?)?;
        }
        Some((numerator, denominator))
    }

    /// A multiple of the denominators of all the `fractions`.
    pub(super) fn common_denominator(mut fractions: impl Iterator<Item = Self>) -> Option<BigUint> {
        let unit = fractions.try_fold(CommonDenominator::ONE, |unit, fraction| {
            unit.common(fraction.parts().1)
        })?;
        Self::One.count_at(&unit)
    }
}

/// How to bring a sum of one scale, and a weighted chance of another, to the same `unit`.
struct Conversion {
    /// `None` for a sum that is still 0.
    sum_scale: Option<CommonDenominator>,
    chance_scale: CommonDenominator,
    unit: CommonDenominator,
    sum_factor: BigUint,
    /// The weight's count is part of it.
    chance_factor: BigUint,
}

impl Conversion {
    fn new(sum: &Rational, chance_scale: &CommonDenominator, weight: &Rational) -> Option<Self> {
        let (weight_count, weight_scale) = weight.parts();
        let weighted = chance_scale.times(weight_scale)?;
        let sum_scale = sum.is_possible().then(|| sum.parts().1.clone());
        let from = sum_scale.as_ref().unwrap_or(&weighted);
        let unit = from.common(&weighted)?;
        let sum_factor = from.in_units_of(&unit)?;
        let chance_factor = meter::product(weight_count, &weighted.in_units_of(&unit)?)?;
        Some(Self {
            sum_scale,
            chance_scale: chance_scale.clone(),
            unit,
            sum_factor,
            chance_factor,
        })
    }

    #[inline]
    fn suits(&self, sum: &Rational, chance_scale: &CommonDenominator) -> bool {
        self.chance_scale == *chance_scale
            && (!sum.is_possible() || self.sum_scale.as_ref() == Some(sum.parts().1))
    }
}

impl Chance for Rational {
    const IS_EXACT: bool = true;
    const ZERO: Self = Self::Zero;
    const ONE: Self = Self::One;
    const CERTAINTY: &'static [Self] = &[Self::One];

    fn ratio(numerator: u64, denominator: u64) -> Self {
        Self::metered(|| {
            Some(Self::new(
                numerator.into(),
                CommonDenominator::ONE.over(&CommonDenominator::of(&denominator.into())?)?,
            ))
        })
    }

    fn from_f64(_: f64) -> Self {
        unreachable!("fractions are never rounded")
    }

    fn to_f64(&self) -> f64 {
        let (count, scale) = self.parts();
        if !self.is_possible()
            || !meter::affords(cost::NUMBER * (1 + scale.powers().len() as u64), 0)
        {
            return if self.is_possible() { 1.0 } else { 0.0 };
        }
        let logs = scale
            .powers()
            .iter()
            .map(|power| log2(&power.base) * power.exponent as f64);
        libm::exp2(log2(count) + logs.sum::<f64>())
    }

    #[inline]
    fn is_possible(&self) -> bool {
        !matches!(self, Self::Zero)
    }

    fn add(&mut self, more: &Self) {
        if !self.is_possible() {
            self.clone_from(more);
        } else if more.is_possible() {
            let (count, scale) = more.parts();
            self.add_parts(count, scale);
        }
    }

    fn times(&self, factor: &Self) -> Self {
        match (self, factor) {
            (Self::Zero, _) | (_, Self::Zero) => Self::Zero,
            (Self::One, other) | (other, Self::One) => other.clone(),
            (Self::Scaled(a), Self::Scaled(b)) => Self::metered(|| {
                Some(Self::new(
                    meter::product(&a.count, &b.count)?,
                    a.scale.times(&b.scale)?,
                ))
            }),
        }
    }

    fn over(&self, divisor: &Self) -> Self {
        if !self.is_possible() {
            return Self::Zero;
        }
        let (count, scale) = self.parts();
        Self::metered(|| {
            let scale = scale.over(&divisor.as_scale()?)?;
            meter::affords(cost::sum(words(count)), words(count))
                .then(|| Self::new(count.clone(), scale))
        })
    }

    fn times_ratio(&self, numerator: u64, denominator: u64) -> Self {
        let (count, scale) = self.parts();
        Self::metered(|| {
            let product = meter::product(count, &numerator.into())?;
            meter::affords(cost::quotient(words(&product), 1), words(&product)).then_some(())?;
            let (quotient, remainder) = product.div_rem(&denominator.into());
            Some(if remainder.is_zero() {
                Self::new(quotient, scale.clone())
            } else {
                Self::new(
                    product,
                    scale.over(&CommonDenominator::of(&denominator.into())?)?,
                )
            })
        })
    }

    fn power(&self, exponent: u64) -> Self {
        if exponent == 0 {
            return Self::One;
        }
        if !self.is_possible() {
            return Self::Zero;
        }
        Self::metered(|| Some(Self::new(BigUint::one(), self.as_scale()?.power(exponent)?)))
    }

    fn reduced(&self) -> Self {
        if !matches!(self, Self::Scaled(_)) {
            return self.clone();
        }
        Self::metered(|| {
            let (numerator, denominator) = self.lowest_terms()?;
            Some(Self::new(
                numerator,
                CommonDenominator::ONE.over(&CommonDenominator::of(&denominator)?)?,
            ))
        })
    }

    fn complement(&self) -> Self {
        Self::metered(|| {
            let unit = self.parts().1.common(&CommonDenominator::ONE)?;
            Some(Self::new(
                Self::One.count_at(&unit)? - self.count_at(&unit)?,
                unit,
            ))
        })
    }

    #[inline]
    fn weigh(&self, tail: f64) -> f64 {
        debug_assert_eq!(tail, 0.0, "fractions have no tail");
        tail
    }

    fn add_scaled(sums: &mut [Self], chances: &[Self], weight: &Self) {
        if weight.is_possible() && Self::try_add_scaled(sums, chances, weight).is_none() {
            sums[0] = Self::One;
        }
    }
}

/// Of a `number` above 0, from its first two words.
fn log2(number: &BigUint) -> f64 {
    let first_words = number
        .iter_u64_digits()
        .rev()
        .take(2)
        .fold(0.0, |high, word| high * WORD + word as f64);
    libm::log2(first_words) + 64.0 * words(number).saturating_sub(2) as f64
}
