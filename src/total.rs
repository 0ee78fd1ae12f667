//! Totals that may be fractions, and how the engines, which have only integers, count them.

use std::cmp::Ordering;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use dicevm_compiler::{Denominator, convergents};
use dicevm_vm::Problem;
use num_rational::Ratio;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, ErrorKind, plain_form};

/// The true result of a roll. It is a whole number, or in `roll20`, `foundry` and `rpg-dice-roller` it may be a fraction.
///
/// It displays and serialises as an integer where it is whole, and otherwise as a float.
///
/// ```
/// use dicevm::Total;
///
/// let total: Total = "7/2".parse()?;
/// assert_eq!((total, total.to_string()), (Total::from(3.5), "3.5".to_owned()));
/// assert_eq!((total.whole(), total.floor()), (None, 3));
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Total {
    numerator: i64,
    /// It is above 0, and shares no factor with the numerator.
    denominator: i64,
}

impl Total {
    /// The lowest there is, which stands for the open end of a range.
    pub const MIN: Self = Self {
        numerator: i64::MIN,
        denominator: 1,
    };
    /// The highest there is.
    pub const MAX: Self = Self {
        numerator: i64::MAX,
        denominator: 1,
    };

    /// The quotient. If that does not fit in 64 bits, it is the nearest that does.
    pub(crate) fn quotient(numerator: i128, denominator: i128) -> Self {
        let ratio = Ratio::new(numerator, denominator);
        Self::of_parts((*ratio.numer(), *ratio.denom()))
            .unwrap_or_else(|| (numerator as f64 / denominator as f64).into())
    }

    fn of_parts((numerator, denominator): (i128, i128)) -> Option<Self> {
        Some(Self {
            numerator: numerator.try_into().ok()?,
            denominator: denominator.try_into().ok()?,
        })
    }

    /// The number above the slash, in lowest terms.
    pub fn numerator(self) -> i64 {
        self.numerator
    }

    /// The number below the slash. It is 1 for a whole number.
    pub fn denominator(self) -> i64 {
        self.denominator
    }

    /// The whole number that it is, if it is one.
    pub fn whole(self) -> Option<i64> {
        (self.denominator == 1).then_some(self.numerator)
    }

    /// Rounded down.
    pub fn floor(self) -> i64 {
        self.numerator.div_euclid(self.denominator)
    }

    /// Rounded up.
    pub fn ceil(self) -> i64 {
        self.floor() + i64::from(self.denominator > 1)
    }

    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }

    /// For people: with so many decimals, or with more where those would make a fraction look whole.
    pub(crate) fn in_decimals(self, decimals: usize) -> String {
        const MAX_DECIMALS: usize = 18;
        if self.denominator == 1 {
            return self.numerator.to_string();
        }
        let size = Ratio::new_raw(i128::from(self.numerator).abs(), self.denominator.into());
        let sign = if self.numerator < 0 { "-" } else { "" };
        for decimals in decimals..=MAX_DECIMALS {
            let unit = 10_i128.pow(decimals as u32);
            let digits = (size * unit).round().to_integer();
            if digits % unit != 0 {
                return format!("{sign}{}.{:0decimals$}", digits / unit, digits % unit)
                    .trim_end_matches('0')
                    .to_owned();
            }
        }
        self.to_string()
    }
}

impl Ord for Total {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let times =
            |total: &Self, by: &Self| i128::from(total.numerator) * i128::from(by.denominator);
        times(self, other).cmp(&times(other, self))
    }
}

impl PartialOrd for Total {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<i64> for Total {
    #[inline]
    fn from(numerator: i64) -> Self {
        Self {
            numerator,
            denominator: 1,
        }
    }
}

impl From<i32> for Total {
    fn from(number: i32) -> Self {
        i64::from(number).into()
    }
}

/// The simplest fraction that has this float as its nearest, so that `1.0 / 3.0` is one third.
impl From<f64> for Total {
    fn from(number: f64) -> Self {
        if !number.is_finite() || number.fract() == 0.0 {
            return (number as i64).into();
        }
        // A float with a fraction is under 2^52, so it and its denominator fit in 128 bits.
        let denominator = 1_i128 << if number.abs() < 1.0 { 120 } else { 64 };
        let mut nearest = Self::from(number as i64);
        for parts in convergents((number * denominator as f64) as i128, denominator) {
            let Some(convergent) = Self::of_parts(parts) else {
                break;
            };
            nearest = convergent;
            if nearest.to_f64() == number {
                break;
            }
        }
        nearest
    }
}

/// Reads `7`, `3.5` or `7/2`.
impl FromStr for Total {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let plain = plain_form(text);
        let plain = plain.trim();
        let total = match plain.split_once('/') {
            Some((above, below)) => {
                let parts = above
                    .trim()
                    .parse::<i64>()
                    .ok()
                    .zip(below.trim().parse::<i64>().ok());
                parts
                    .filter(|&(_, below)| below != 0)
                    .map(|(above, below)| Self::quotient(above.into(), below.into()))
            }
            None if plain.contains('.') => plain
                .parse::<f64>()
                .ok()
                .filter(|it| it.abs() < 1e15)
                .map(Self::from),
            None => plain.parse::<i64>().ok().map(Self::from),
        };
        total.ok_or_else(|| {
            Error::placeless(Problem::new(
                ErrorKind::Invalid,
                "write a total such as 7, 3.5 or 7/2",
            ))
        })
    }
}

impl fmt::Display for Total {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.whole() {
            Some(number) => number.fmt(f),
            None => self.to_f64().fmt(f),
        }
    }
}

impl fmt::Debug for Total {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.whole() {
            Some(number) => write!(f, "{number}"),
            None => write!(f, "{}/{}", self.numerator, self.denominator),
        }
    }
}

impl Serialize for Total {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.whole() {
            Some(number) => serializer.serialize_i64(number),
            None => serializer.serialize_f64(self.to_f64()),
        }
    }
}

impl<'de> Deserialize<'de> for Total {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(deserializer)?;
        Ok(number
            .as_i64()
            .map_or_else(|| number.as_f64().unwrap_or_default().into(), Self::from))
    }
}

/// The engines count a total as its *key*, which is the total times a denominator. For most programs that is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Scale {
    pub denominator: i64,
    /// Whether keys were rounded, since the totals have no common denominator that is small enough.
    pub is_rounded: bool,
}

impl From<Denominator> for Scale {
    fn from(denominator: Denominator) -> Self {
        Self {
            denominator: denominator.value,
            is_rounded: denominator.is_rounded,
        }
    }
}

impl Scale {
    pub const WHOLE: Self = Self {
        denominator: 1,
        is_rounded: false,
    };

    #[inline]
    pub fn is_whole(self) -> bool {
        self.denominator == 1
    }

    /// The total that has this key.
    #[inline]
    pub fn total(self, key: i64) -> Total {
        if self.is_whole() {
            key.into()
        } else {
            self.fraction(key.into())
        }
    }

    /// The simplest fraction that rounds to a key is the true one, unless its denominator is over the square root of ours.
    fn fraction(self, key: i128) -> Total {
        let denominator = i128::from(self.denominator);
        let rounds_to_key =
            |&(above, below): &(i128, i128)| 2 * (above * denominator - key * below).abs() < below;
        let simplest = if self.is_rounded {
            convergents(key, denominator).find(rounds_to_key)
        } else {
            None
        };
        let (above, below) = simplest.unwrap_or((key, denominator));
        Total::quotient(above, below)
    }

    /// A mean or a deviation of keys, as one of totals.
    pub fn unscaled(self, figure: f64) -> f64 {
        figure / self.denominator as f64
    }

    /// The keys of the totals in a range.
    pub fn keys<T: Into<Total> + Copy>(self, totals: RangeInclusive<T>) -> RangeInclusive<i64> {
        let lowest: Total = (*totals.start()).into();
        let highest: Total = (*totals.end()).into();
        let scaled = |total: Total| {
            Ratio::new_raw(
                i128::from(total.numerator) * i128::from(self.denominator),
                total.denominator.into(),
            )
        };
        let in_64_bits = |key: i128| key.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        // A rounded key may lie on either side of its total, so the key just outside each end is tried too.
        let under = in_64_bits(scaled(lowest).floor().to_integer());
        let over = in_64_bits(scaled(highest).ceil().to_integer());
        let first = if self.total(under) >= lowest {
            under
        } else {
            under.saturating_add(1)
        };
        let last = if self.total(over) <= highest {
            over
        } else {
            over.saturating_sub(1)
        };
        first..=last
    }

    /// Each key with its weight, as a total.
    pub fn totals<W: Clone>(self, keys: &[(i64, W)]) -> impl ExactSizeIterator<Item = (Total, W)> {
        keys.iter()
            .map(move |(key, weight)| (self.total(*key), weight.clone()))
    }
}
