//! What is known of the die that a pool draws from.

use super::interval::Interval;
use crate::{Compare, Faces, Point, Test};

#[derive(Clone, Debug)]
pub(super) enum AbstractDie {
    Known(Faces),
    /// Bounds on the faces, where they depend on a roll.
    Within(Interval),
}

impl AbstractDie {
    pub fn faces(&self) -> Option<&Faces> {
        match self {
            Self::Known(faces) => Some(faces),
            Self::Within(_) => None,
        }
    }

    pub fn interval(&self) -> Interval {
        self.passing(None).unwrap_or(Interval::exactly(0))
    }

    /// The faces that may pass a test, which is `None` if it depends on a roll.
    pub fn passing(&self, test: Option<Test>) -> Option<Interval> {
        match self {
            Self::Known(faces) => Interval::of_faces(faces, test.unwrap_or(Test::ALWAYS)),
            Self::Within(interval) => Some(interval.loose()),
        }
    }

    /// The most faces that it has.
    pub fn size(&self) -> f64 {
        match self {
            Self::Known(faces) => faces.size() as f64,
            Self::Within(interval) => (interval.high.value - interval.low.value + 1) as f64,
        }
    }

    /// The greatest chance that a face passes. Some face must not, or the roll is refused as endless.
    pub fn chance(&self, test: Option<Test>) -> f64 {
        let all_but_one = self.size() - 1.0;
        let passing = match self.faces().zip(test) {
            Some((faces, test)) => all_but_one.min(faces.passing(test) as f64),
            None => all_but_one,
        };
        passing / self.size()
    }

    /// The same for a compare point whose number may be rolled.
    pub fn chance_of_meeting(&self, point: Point<Interval>) -> f64 {
        let Point { compare, number } = point;
        let test = match (compare, self.faces()) {
            (Compare::Less | Compare::AtMost, _) => Some(Test::new(compare, number.high.clipped())),
            (Compare::Greater | Compare::AtLeast, _) => {
                Some(Test::new(compare, number.low.clipped()))
            }
            // Consecutive faces are all as likely.
            (Compare::Equal, Some(faces)) if faces.listed().is_none() => {
                Some(Test::equal_to(faces.low()))
            }
            (Compare::Equal | Compare::NotEqual, _) => None,
        };
        self.chance(test)
    }

    /// The length of its list of faces, if it has one.
    pub fn listed_len(&self) -> usize {
        self.faces().map_or(0, Faces::listed_len)
    }

    /// A die that is one or the other.
    pub fn either(&self, other: &Self) -> Self {
        if self.faces().is_some() && self.faces() == other.faces() {
            return self.clone();
        }
        Self::Within(self.interval().union(other.interval()))
    }
}
