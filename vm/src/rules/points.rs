//! Several compare points that are in force together. Their numbers are never rolled.

use smallvec::SmallVec;

use super::arithmetic::Compare;
use super::faces::{Faces, Point, Test};
use crate::problem::{ErrorKind, Fallible, Problem};

const MAX_POINTS: usize = 10;

/// A short list of compare points. It is inline and narrow, so that a step stays small and can be copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Points {
    len: u8,
    compares: [Compare; MAX_POINTS],
    numbers: [i32; MAX_POINTS],
}

impl Default for Points {
    fn default() -> Self {
        Self {
            len: 0,
            compares: [Compare::Equal; MAX_POINTS],
            numbers: [0; MAX_POINTS],
        }
    }
}

impl Points {
    /// Adds a point, unless there is no room for it.
    pub fn push(&mut self, point: Point) -> Fallible<()> {
        let at = usize::from(self.len);
        if at == MAX_POINTS {
            let message = format!(
                "at most {MAX_POINTS} compare points can be in force together, which is the limit"
            );
            return Err(Problem::new(ErrorKind::Limit, message));
        }
        let Point { compare, number } = narrowed(point)?;
        self.compares[at] = compare;
        self.numbers[at] = number;
        self.len += 1;
        Ok(())
    }

    /// In the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = Point> {
        let all = self.compares.iter().zip(self.numbers).take(self.len.into());
        all.map(|(&compare, number)| Point {
            compare,
            number: number.into(),
        })
    }
}

/// A point as the steps that hold several have it.
pub(super) fn narrowed(Point { compare, number }: Point) -> Fallible<Point<i32>> {
    let message = || {
        format!(
            "this modifier compares with numbers up to {} either way, which is the limit",
            i32::MAX
        )
    };
    Ok(Point {
        compare,
        number: number
            .try_into()
            .map_err(|_| Problem::new(ErrorKind::Limit, message()))?,
    })
}

/// The values that pass any of some tests.
#[derive(Clone, Debug, Default)]
pub(crate) struct AnyOf(SmallVec<[Test; 4]>);

impl AnyOf {
    #[inline]
    pub fn passes(&self, value: i64) -> bool {
        self.0.iter().any(|test| test.passes(value))
    }

    pub fn tests(&self) -> impl Iterator<Item = Test> {
        self.0.iter().copied()
    }
}

impl FromIterator<Test> for AnyOf {
    fn from_iter<I: IntoIterator<Item = Test>>(tests: I) -> Self {
        Self(tests.into_iter().collect())
    }
}

impl From<Test> for AnyOf {
    fn from(test: Test) -> Self {
        Self::from_iter([test])
    }
}

/// Some of the faces of a die.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SomeFaces {
    pub count: u64,
    /// The lowest and the highest.
    pub ends: Option<(i64, i64)>,
}

impl Faces {
    /// The faces of which something `holds`, which must depend only on how they fare in these `tests`.
    ///
    /// A die may have 2^63 faces. But the ends of the tests cut them into a few stretches, and one face speaks for each.
    pub(crate) fn among(
        &self,
        tests: impl Iterator<Item = Test>,
        holds: impl Fn(i64) -> bool,
    ) -> SomeFaces {
        let cuts = tests.flat_map(|test| [test.low, test.high.saturating_add(1)]);
        let mut starts: SmallVec<[i64; 16]> = cuts
            .filter(|&cut| self.low() < cut && cut <= self.high())
            .collect();
        starts.push(self.low());
        starts.sort_unstable();
        starts.dedup();
        let mut found = SomeFaces::default();
        for (at, &low) in starts.iter().enumerate().filter(|&(_, &low)| holds(low)) {
            let stretch = Test {
                low,
                high: starts.get(at + 1).map_or(self.high(), |next| next - 1),
                inverted: false,
            };
            if let Some((first, last)) = self.ends_passing(stretch) {
                found.count += self.passing(stretch);
                found.ends = Some((found.ends.map_or(first, |(lowest, _)| lowest), last));
            }
        }
        found
    }
}
