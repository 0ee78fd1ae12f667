//! A column holds one value for each roll of a block. Its loops are plain, and vectorise.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::rules::faces::Test;
use crate::stream::LANES;

/// An integer that lanes are made of. Arithmetic wraps: range analysis has shown that the lanes
/// that count never do. A mask is all ones or all zeros.
pub(crate) trait Lane:
    bytemuck::Pod
    + Ord
    + Default
    + std::fmt::Debug
    + Into<i64>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
{
    /// Stands where a lane's pool has no die. No value is this low.
    const ABSENT: Self;
    /// No value is this high.
    const MAX: Self;
    const ZERO: Self;
    const ONE: Self;

    fn wrap(value: i64) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn saturating_plus(self, other: Self) -> Self;
    /// Divides by a power of two, and rounds down.
    fn shifted_right(self, bits: Self) -> Self;
    /// The quotient, within 1 of the true one and never under its floor. A zero divisor gives junk.
    fn rough_quotient(self, divisor: Self) -> Self;

    #[inline(always)]
    fn saturate(value: i64) -> Self {
        Self::wrap(value.clamp(Self::ABSENT.into(), Self::MAX.into()))
    }

    #[inline(always)]
    fn mask(holds: bool) -> Self {
        if holds { !Self::ZERO } else { Self::ZERO }
    }

    /// Leaves `ABSENT` as it is.
    #[inline(always)]
    fn negated(self) -> Self {
        Self::ZERO.minus(self)
    }

    #[inline(always)]
    fn present(self) -> Self {
        Self::mask(self != Self::ABSENT)
    }

    /// `set` where this mask is, and `clear` elsewhere.
    #[inline(always)]
    fn choose(self, set: Self, clear: Self) -> Self {
        (set & self) | (clear & !self)
    }
}

macro_rules! lane {
    ($integer:ty, $rough_quotient:expr) => {
        impl Lane for $integer {
            const ABSENT: Self = Self::MIN;
            const MAX: Self = Self::MAX;
            const ZERO: Self = 0;
            const ONE: Self = 1;

            #[inline(always)]
            fn wrap(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }

            #[inline(always)]
            fn saturating_plus(self, other: Self) -> Self {
                self.saturating_add(other)
            }

            #[inline(always)]
            fn shifted_right(self, bits: Self) -> Self {
                self.wrapping_shr(bits as u32)
            }

            #[inline(always)]
            fn rough_quotient(self, divisor: Self) -> Self {
                $rough_quotient(self, divisor)
            }
        }
    };
}

// Adding 1.5 times 2^23 (or 2^52) leaves the nearest integer in a float's low bits.
// Unlike `as`, which must saturate, that vectorises.
lane!(
    i16,
    |a, b| (f32::from(a) / f32::from(b) + 12_582_912.0).to_bits() as i16
);
lane!(
    i32,
    |a, b| (f64::from(a) / f64::from(b) + 6_755_399_441_055_744.0).to_bits() as i32
);
lane!(i64, |a: i64, b| a.checked_div(b).unwrap_or(0));

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Column<L>(pub [L; LANES]);

impl<L: Lane> Column<L> {
    #[inline(always)]
    pub fn splat(value: L) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn zero() -> Self {
        Self::splat(L::ZERO)
    }

    #[inline(always)]
    pub fn update(&mut self, change: impl Fn(L) -> L) {
        for value in &mut self.0 {
            *value = change(*value);
        }
    }

    #[inline(always)]
    pub fn merge(&mut self, other: &Self, combine: impl Fn(L, L) -> L) {
        for lane in 0..LANES {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
    }

    #[inline(always)]
    pub fn merge_two(&mut self, second: &Self, third: &Self, combine: impl Fn(L, L, L) -> L) {
        for lane in 0..LANES {
            self.0[lane] = combine(self.0[lane], second.0[lane], third.0[lane]);
        }
    }

    /// Changes two columns together.
    #[inline(always)]
    pub fn exchange(&mut self, other: &mut Self, change: impl Fn(L, L) -> (L, L)) {
        for lane in 0..LANES {
            (self.0[lane], other.0[lane]) = change(self.0[lane], other.0[lane]);
        }
    }

    #[inline(always)]
    pub fn fold(&self, start: L, combine: impl Fn(L, L) -> L) -> L {
        let mut result = start;
        for &value in &self.0 {
            result = combine(result, value);
        }
        result
    }

    /// The sum of the lanes, which need not fit one.
    #[inline(always)]
    pub fn sum(&self) -> i64 {
        self.0
            .iter()
            .fold(0, |sum: i64, &value| sum.wrapping_add(value.into()))
    }

    #[inline(always)]
    pub fn any(&self) -> bool {
        self.fold(L::ZERO, |a, b| a | b) != L::ZERO
    }

    /// How many lanes are above 0.
    #[inline(always)]
    pub fn count_positive(&self) -> usize {
        self.fold(L::ZERO, |lanes, value| {
            lanes.minus(L::mask(value > L::ZERO))
        })
        .into() as usize
    }

    pub fn nonzero_lanes(&self) -> impl Iterator<Item = usize> {
        (0..LANES).filter(|&lane| self.0[lane] != L::ZERO)
    }

    /// Writes the lanes that are not 0 to `list`, which must have room, and counts them. It is
    /// quick where they are few.
    #[inline(always)]
    pub fn list_nonzero(&self, list: &mut [usize]) -> usize {
        let mut len = 0;
        for (start, lanes) in (0..).step_by(64).zip(self.0.as_chunks::<64>().0) {
            let mut bits = nonzero_bits(lanes);
            while bits != 0 {
                list[len] = start + bits.trailing_zeros() as usize;
                len += 1;
                bits &= bits - 1;
            }
        }
        len
    }

    /// Whether a value passes `test` in a lane that is `active`.
    #[inline(always)]
    pub fn any_active(&self, active: &Self, test: impl Fn(L) -> bool) -> bool {
        let mut found = L::ZERO;
        for lane in 0..LANES {
            found = found | active.0[lane] & L::mask(test(self.0[lane]));
        }
        found != L::ZERO
    }

    /// Copies `values` in pieces, since a whole column would be a call of `memcpy`.
    #[inline(always)]
    pub fn update_from(&mut self, values: &[L; LANES]) {
        for (piece, values) in self
            .0
            .as_chunks_mut::<64>()
            .0
            .iter_mut()
            .zip(values.as_chunks().0)
        {
            *piece = *values;
        }
    }
}

/// A bit for each lane that is not 0.
#[inline(always)]
fn nonzero_bits<L: Lane>(lanes: &[L; 64]) -> u64 {
    let mut flags = [0_u8; 64];
    flags
        .iter_mut()
        .zip(lanes)
        .for_each(|(flag, &lane)| *flag = (lane != L::ZERO).into());
    // The product gathers the low bit of each byte into the top byte.
    let gather =
        |eight: [u8; 8]| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags
        .as_chunks()
        .0
        .iter()
        .rfold(0, |bits, &eight| bits << 8 | gather(eight))
}

/// A [`Test`] for lanes, as one addition and one comparison.
#[derive(Clone, Copy)]
pub(crate) struct LaneTest<L> {
    /// The values that pass are those that this moves under `limit`, wrapping round.
    shift: L,
    limit: L,
}

impl<L: Lane> LaneTest<L> {
    #[inline(always)]
    pub fn new(test: Test) -> Self {
        let least = L::ABSENT.into() + 1;
        let most = L::MAX.into() - 1;
        let Some((first, last)) = test.ends_within(least, most) else {
            return Self {
                shift: L::ZERO,
                limit: L::ABSENT,
            };
        };
        // A test with a hole passes a run that wraps round, through `ABSENT`.
        let (first, last) = test
            .opposite()
            .ends_within(first, last)
            .map_or((first, last), |(low, high)| (high + 1, low - 1));
        let shift = L::ABSENT.minus(L::wrap(first));
        Self {
            shift,
            limit: L::wrap(last).plus(shift).plus(L::ONE),
        }
    }

    /// For a value that is known to be there.
    #[inline(always)]
    pub fn passes(self, value: L) -> L {
        L::mask(value.plus(self.shift) < self.limit)
    }

    #[inline(always)]
    pub fn passes_if_present(self, value: L) -> L {
        self.passes(value) & value.present()
    }
}
