//! Values, and the operators and functions that roll no dice.

use super::Stop;
use crate::generate::kind::{Kind, field};
use crate::generate::tree::Fields;

#[derive(Clone)]
pub enum Value {
    Number(i64),
    /// The kept values, in order.
    Pool(Vec<i64>),
    Word(&'static str),
    Shown(Vec<i64>),
    Record(Fields<Value>),
}

pub fn highest_first(mut values: Vec<i64>) -> Vec<i64> {
    values.sort_by(|a, b| b.cmp(a));
    values
}

pub fn compare(left: i64, sign: &str, right: i64) -> bool {
    match sign {
        ">" => left > right,
        "<" => left < right,
        ">=" => left >= right,
        "<=" => left <= right,
        "==" => left == right,
        "<>" => left != right,
        _ => unreachable!("{sign}"),
    }
}

impl Value {
    /// It stops far short of the limits, which are not its concern.
    pub fn pool(values: impl IntoIterator<Item = i64>) -> Result<Self, Stop> {
        let values: Vec<_> = values.into_iter().take(500).collect();
        let size = values
            .iter()
            .try_fold(0_i64, |size, value| size.checked_add(value.checked_abs()?));
        if values.len() < 500 && size.is_some() {
            Ok(Self::Pool(values))
        } else {
            Err(Stop::TooLarge)
        }
    }

    pub fn elements(&self) -> Vec<i64> {
        match self {
            Self::Number(number) => vec![*number],
            Self::Pool(values) | Self::Shown(values) => values.clone(),
            Self::Word(_) | Self::Record(_) => unreachable!("it has no elements"),
        }
    }

    pub fn total(&self) -> i64 {
        self.elements().iter().sum()
    }

    pub fn fields(&self) -> &[(&'static str, Value)] {
        let Self::Record(fields) = self else {
            unreachable!("it has no fields")
        };
        fields
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Number(_) => Kind::Number,
            Self::Pool(_) => Kind::Pool,
            Self::Word(_) => Kind::Word,
            Self::Shown(_) => Kind::Shown,
            Self::Record(fields) => Kind::Record(
                fields
                    .iter()
                    .map(|(name, value)| (*name, value.kind()))
                    .collect(),
            ),
        }
    }

    /// A pool for a number is its total, a number for a pool is a list of one, and a missing field is 0.
    pub fn to(&self, kind: &Kind) -> Self {
        match kind {
            Kind::Number => Self::Number(self.total()),
            Kind::Pool => Self::Pool(self.elements()),
            Kind::Word | Kind::Shown => self.clone(),
            Kind::Record(kinds) => {
                let value = |name| field(self.fields(), name).unwrap_or(&Self::Number(0));
                Self::Record(
                    kinds
                        .iter()
                        .map(|(name, kind)| (*name, value(name).to(kind)))
                        .collect(),
                )
            }
        }
    }

    /// The sum of records of one kind, or else the list of totals.
    pub fn gather(values: &[Self], kind: &Kind) -> Result<Self, Stop> {
        if *kind == Kind::Pool {
            return Self::pool(values.iter().map(Self::total));
        }
        values
            .iter()
            .try_fold(Self::Record(Vec::new()).to(kind), |sum, value| {
                sum.operate("+", &value.to(kind))
            })
    }

    /// Two records have the same fields by now.
    pub fn operate(&self, sign: &str, other: &Self) -> Result<Self, Stop> {
        match (self, other) {
            (Self::Word(left), Self::Word(right)) => {
                return Ok(Self::Number(
                    (left.eq_ignore_ascii_case(right) == (sign == "==")).into(),
                ));
            }
            (Self::Record(left), Self::Record(right)) => {
                let fields = left
                    .iter()
                    .zip(right)
                    .map(|((name, left), (_, right))| Ok((*name, left.operate(sign, right)?)));
                return fields.collect::<Result<_, _>>().map(Self::Record);
            }
            _ => {}
        }
        let left = i128::from(self.total());
        let right = i128::from(other.total());
        let quotient = || {
            (left * right.signum())
                .checked_div_euclid(right.abs())
                .ok_or(Stop::Error)
        };
        let number = match sign {
            "|" => return Self::pool([self.elements(), other.elements()].concat()),
            "," => return Self::pool([self.total(), other.total()]),
            ".." => return Self::pool(self.total()..=other.total()),
            "+" => left + right,
            "-" => left - right,
            "*" => left * right,
            "/" => quotient()?,
            "%" => left - right * quotient()?,
            _ => compare(self.total(), sign, other.total()).into(),
        };
        number
            .try_into()
            .map(Self::Number)
            .map_err(|_| Stop::TooLarge)
    }

    /// Of equal elements, the leftmost is the lowest.
    pub fn keep(&self, end: &str, count: usize) -> Self {
        let values = self.elements();
        let ranked = || values.iter().zip(0..);
        let ahead_of = |it| {
            ranked()
                .filter(|&other| if end == "kh" { other > it } else { other < it })
                .count()
        };
        Self::Pool(
            ranked()
                .filter(|&it| ahead_of(it) < count)
                .map(|(value, _)| *value)
                .collect(),
        )
    }
}

pub fn function(name: &str, arguments: &[Value]) -> Value {
    let mut values = arguments[0].elements();
    let sorted = highest_first(values.clone());
    let mut distinct = sorted.clone();
    distinct.dedup();
    let nth = |rank: i64| {
        (1..)
            .zip(&sorted)
            .find(|&(at, _)| at == rank)
            .map_or(0, |(_, value)| *value)
    };
    let lengths = |groups: Vec<&[i64]>| {
        highest_first(groups.iter().map(|group| group.len() as i64).collect())
    };
    match name {
        "count" => Value::Number(values.len() as i64),
        "max" => Value::Number(nth(1)),
        "min" => Value::Number(nth(values.len() as i64)),
        "nth" => Value::Number(nth(arguments[1].total())),
        "each" => Value::Shown(sorted),
        "distinct" => Value::Pool(distinct),
        "sets" => Value::Pool(lengths(sorted.chunk_by(|a, b| a == b).collect())),
        "runs" => Value::Pool(lengths(distinct.chunk_by(|a, b| a - 1 == *b).collect())),
        "without" => {
            for unwanted in arguments[1].elements() {
                if let Some(at) = values.iter().position(|&value| value == unwanted) {
                    values.remove(at);
                }
            }
            Value::Pool(values)
        }
        _ => unreachable!("{name}"),
    }
}
