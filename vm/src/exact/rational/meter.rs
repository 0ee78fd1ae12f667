//! What arithmetic on fractions costs, in work and in memory.
//!
//! The engine charges for each operation as if on floats, but a fraction may have thousands of digits. So
//! each operation on one first asks this meter, which is kept for each thread, and the budget pays what the
//! meter reads at its next charge. Once the meter has refused, operations do nothing and their results mean
//! nothing. No one sees them, since every later charge fails, and there is one after the last operation.

use std::cell::Cell;

use num_bigint::BigUint;

use crate::exact::budget::Resource;

/// What things cost, in the units of [`price`](crate::exact::budget::price).
pub(in crate::exact) mod cost {
    /// Making a number or a scale, however small.
    pub const NUMBER: u64 = 70;
    /// One power of a scale, when two scales are merged.
    pub const POWER: u64 = 40;

    /// A sum or a copy of so many words.
    pub fn sum(words: u64) -> u64 {
        NUMBER.saturating_add(words.saturating_mul(2))
    }

    pub fn product(left_words: u64, right_words: u64) -> u64 {
        sum(left_words
            .saturating_add(2)
            .saturating_mul(right_words.saturating_add(2)))
    }

    /// A division, or writing a number out in decimal.
    pub fn quotient(left_words: u64, right_words: u64) -> u64 {
        product(left_words, right_words.saturating_add(6)).saturating_mul(2)
    }

    /// A greatest common divisor, which is found bit by bit.
    pub fn gcd(bits: u64) -> u64 {
        bits.saturating_mul(20 + bits / 32)
    }
}

struct Meter {
    /// Since the budget last paid.
    work_done: Cell<u64>,
    work_allowed: Cell<u64>,
    bytes_held: Cell<u64>,
    bytes_allowed: Cell<u64>,
    exhausted: Cell<Option<Resource>>,
}

thread_local! {
    static METER: Meter = const {
        Meter {
            work_done: Cell::new(0),
            work_allowed: Cell::new(0),
            bytes_held: Cell::new(0),
            bytes_allowed: Cell::new(0),
            exhausted: Cell::new(None),
        }
    };
}

pub(in crate::exact) fn start(work: u64, bytes: u64) {
    METER.with(|meter| {
        meter.work_done.set(0);
        meter.work_allowed.set(work);
        meter.bytes_allowed.set(bytes);
        meter.exhausted.set(None);
    });
}

/// Takes the work that has been done from `work_left`, and allows what remains of that and the `spare_bytes`.
pub(in crate::exact) fn charge_meter(work_left: u64, spare_bytes: u64) -> Result<u64, Resource> {
    METER.with(|meter| {
        meter.work_allowed.set(work_left);
        meter.bytes_allowed.set(spare_bytes);
        affords(0, 0);
        meter.exhausted.get().map_or(Ok(()), Err)?;
        meter.work_allowed.set(work_left - meter.work_done.take());
        Ok(meter.work_allowed.get())
    })
}

/// Charges for an operation whose result has so many `words`, and says whether it may be done.
#[inline]
pub(in crate::exact) fn affords(work: u64, words: u64) -> bool {
    METER.with(|meter| {
        if meter.exhausted.get().is_some() {
            return false;
        }
        meter
            .work_done
            .set(meter.work_done.get().saturating_add(work));
        if meter.work_done.get() > meter.work_allowed.get() {
            meter.exhausted.set(Some(Resource::Work));
        } else if meter
            .bytes_held
            .get()
            .saturating_add(words.saturating_mul(8))
            > meter.bytes_allowed.get()
        {
            meter.exhausted.set(Some(Resource::Memory));
        }
        meter.exhausted.get().is_none()
    })
}

pub(in crate::exact) fn bytes_held() -> u64 {
    METER.with(|meter| meter.bytes_held.get())
}

/// How many words of 64 bits a number takes, on any machine.
#[inline]
pub(in crate::exact) fn words(number: &BigUint) -> u64 {
    number.iter_u64_digits().len() as u64
}

/// Memory that the meter counts until this is dropped.
pub(super) struct Held(u64);

impl Held {
    #[inline]
    pub fn words(words: u64) -> Self {
        METER.with(|meter| meter.bytes_held.set(meter.bytes_held.get() + 8 * words));
        Self(8 * words)
    }
}

impl Drop for Held {
    #[inline]
    fn drop(&mut self) {
        METER.with(|meter| meter.bytes_held.set(meter.bytes_held.get() - self.0));
    }
}

/// The product, if the meter affords it.
#[inline]
pub(super) fn product(left: &BigUint, right: &BigUint) -> Option<BigUint> {
    let left_words = words(left);
    let right_words = words(right);
    affords(
        cost::product(left_words, right_words),
        left_words + right_words,
    )
    .then(|| left * right)
}

/// The power, if the meter affords it.
pub(super) fn power(base: &BigUint, exponent: u64) -> Option<BigUint> {
    let words = base.bits().saturating_mul(exponent) / 64;
    let squarings = u64::from(exponent.max(1).ilog2());
    let work = cost::product(words / 2, words).saturating_add(squarings * cost::NUMBER);
    affords(work, words).then(|| num_traits::Pow::pow(base, exponent))
}
