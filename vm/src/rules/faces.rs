//! The faces of a die, and tests on them.

use std::fmt;
use std::sync::Arc;

use super::arithmetic::Compare;
use crate::problem::{ErrorKind, Fallible, Problem};

/// A compare point, such as `>=5`. `N` is how its number is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point<N = i64> {
    /// How a die is compared.
    pub compare: Compare,
    /// What it is compared with.
    pub number: N,
}

impl<N> Point<N> {
    /// Converts its number.
    pub fn map<M>(self, convert: impl FnOnce(N) -> M) -> Point<M> {
        Point {
            compare: self.compare,
            number: convert(self.number),
        }
    }
}

impl Point {
    /// The one that only `number` meets.
    pub const fn equal_to(number: i64) -> Self {
        Self {
            compare: Compare::Equal,
            number,
        }
    }

    /// The values that meet it.
    #[inline]
    pub fn test(self) -> Test {
        Test::new(self.compare, self.number)
    }
}

/// A set of values: those in `low..=high`, or all the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test {
    pub(crate) low: i64,
    pub(crate) high: i64,
    pub(crate) inverted: bool,
}

impl Test {
    /// Passes every value.
    pub const ALWAYS: Test = Test {
        low: i64::MIN,
        high: i64::MAX,
        inverted: false,
    };
    /// Passes no value.
    pub const NEVER: Test = Test::ALWAYS.opposite();

    /// Passes the values that compare so with `number`.
    pub fn new(compare: Compare, number: i64) -> Self {
        let (low, high, inverted) = match compare {
            Compare::Equal => (number, number, false),
            Compare::NotEqual => (number, number, true),
            Compare::AtMost => (i64::MIN, number, false),
            Compare::Greater => (i64::MIN, number, true),
            Compare::AtLeast => (number, i64::MAX, false),
            Compare::Less => (number, i64::MAX, true),
        };
        Self {
            low,
            high,
            inverted,
        }
    }

    /// Passes `value` alone.
    #[inline]
    pub fn equal_to(value: i64) -> Self {
        Self::new(Compare::Equal, value)
    }

    /// Passes what this one fails.
    pub const fn opposite(self) -> Self {
        Self {
            inverted: !self.inverted,
            ..self
        }
    }

    /// Whether `value` is in the set.
    #[inline(always)]
    pub fn passes(self, value: i64) -> bool {
        // A value under `low` wraps round to a large one, so one comparison tests both ends.
        (value.wrapping_sub(self.low) as u64 <= self.high.wrapping_sub(self.low) as u64)
            != self.inverted
    }

    /// The lowest and highest values of `low..=high` that pass.
    pub fn ends_within(self, low: i64, high: i64) -> Option<(i64, i64)> {
        if !self.inverted {
            return Some((low.max(self.low), high.min(self.high)))
                .filter(|(low, high)| low <= high);
        }
        let first = if self.passes(low) {
            low
        } else {
            self.high.checked_add(1)?
        };
        let last = if self.passes(high) {
            high
        } else {
            self.low.checked_sub(1)?
        };
        (first <= last).then_some((first, last))
    }
}

/// How a number of sides becomes faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbering {
    /// 1 to S.
    FromOne,
    /// -S to S.
    Signed,
}

impl Numbering {
    /// The faces of a die with that many sides.
    pub fn faces(self, sides: i64) -> Fallible<Faces> {
        if sides < 1 {
            return Err(Problem::new(
                ErrorKind::Invalid,
                format!("a die needs at least 1 side, but this one has {sides}"),
            ));
        }
        Ok(match self {
            Self::FromOne => Faces::run(1, sides),
            Self::Signed => Faces::run(-sides, sides),
        })
    }
}

/// The equally likely faces of a die, in ascending order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Faces {
    low: i64,
    high: i64,
    /// `None` where each value from `low` to `high` stands once.
    listed: Option<Arc<[i64]>>,
}

impl Faces {
    pub(crate) fn run(low: i64, high: i64) -> Self {
        Self {
            low,
            high,
            listed: None,
        }
    }

    /// A die with these faces, or `None` if there are none.
    pub fn listing(mut faces: Vec<i64>) -> Option<Self> {
        faces.sort_unstable();
        let low = *faces.first()?;
        let high = *faces.last()?;
        let is_run = faces
            .windows(2)
            .all(|pair| pair[0].checked_add(1) == Some(pair[1]));
        Some(Self {
            low,
            high,
            listed: (!is_run).then(|| faces.into()),
        })
    }

    /// The lowest face.
    #[inline]
    pub fn low(&self) -> i64 {
        self.low
    }

    /// The top face.
    #[inline]
    pub fn high(&self) -> i64 {
        self.high
    }

    pub(crate) fn listed(&self) -> Option<&[i64]> {
        self.listed.as_deref()
    }

    /// How many faces there are.
    #[inline]
    pub fn size(&self) -> u64 {
        self.listed()
            .map_or(self.high.abs_diff(self.low) + 1, |faces| faces.len() as u64)
    }

    /// The face with `index` faces below it.
    #[inline]
    pub(crate) fn nth(&self, index: u64) -> i64 {
        match &self.listed {
            None => self.low.wrapping_add_unsigned(index),
            Some(faces) => faces[index as usize],
        }
    }

    /// How many faces are less than `value`.
    pub(crate) fn below(&self, value: i64) -> u64 {
        match &self.listed {
            None if value <= self.low => 0,
            None => value.abs_diff(self.low).min(self.size()),
            Some(faces) => faces.partition_point(|&face| face < value) as u64,
        }
    }

    /// How many faces pass `test`.
    pub fn passing(&self, test: Test) -> u64 {
        let up_to = test
            .high
            .checked_add(1)
            .map_or(self.size(), |next| self.below(next));
        let inside = up_to - self.below(test.low);
        if test.inverted {
            self.size() - inside
        } else {
            inside
        }
    }

    /// Refuses a rule that goes on while a face passes `goes_on`, if every face does.
    pub(super) fn check_some_face_stops(&self, goes_on: Test, verb: &str) -> Fallible<()> {
        if self.passing(goes_on) < self.size() {
            return Ok(());
        }
        Err(endless(self, verb))
    }

    /// The lowest and highest faces that pass `test`.
    pub(crate) fn ends_passing(&self, test: Test) -> Option<(i64, i64)> {
        let Some(faces) = &self.listed else {
            return test.ends_within(self.low, self.high);
        };
        let passes = |face: &i64| test.passes(*face);
        Some((
            faces.iter().copied().find(passes)?,
            faces.iter().copied().rfind(passes)?,
        ))
    }

    /// Whether `value` is a face.
    pub fn has(&self, value: i64) -> bool {
        self.passing(Test::equal_to(value)) > 0
    }

    /// How many different values the faces show.
    pub fn distinct(&self) -> u64 {
        self.listed()
            .map_or(self.size(), |faces| faces.chunk_by(i64::eq).count() as u64)
    }

    /// The die made of the faces above `threshold`, or else of the top face.
    pub(crate) fn above(&self, threshold: i64) -> Faces {
        if threshold >= self.high {
            return Faces::run(self.high, self.high);
        }
        let skipped = self.below(threshold + 1);
        let listed = self.listed().map(|faces| faces[skipped as usize..].into());
        Faces {
            low: self.nth(skipped),
            high: self.high,
            listed,
        }
    }

    /// The steps that a pass over the list of faces costs.
    pub(crate) fn listed_len(&self) -> usize {
        self.listed().map_or(0, <[i64]>::len)
    }
}

#[cold]
pub(super) fn endless(faces: &Faces, verb: &str) -> Problem {
    Problem::new(
        ErrorKind::Endless,
        format!("every face of a {faces} {verb}, so this would never end"),
    )
}

impl fmt::Display for Faces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.listed {
            None if self.low == 1 => write!(f, "d{}", self.high),
            None => write!(f, "d{{{}..{}}}", self.low, self.high),
            Some(faces) => {
                let faces: Vec<_> = faces.iter().map(i64::to_string).collect();
                write!(f, "d{{{}}}", faces.join(","))
            }
        }
    }
}
