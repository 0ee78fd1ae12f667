//! The distribution of a whole number.

mod arithmetic;
mod binomial;
mod convolve;
mod mixture;
mod order;

use std::rc::Rc;

pub(super) use self::binomial::{CountChances, negative_binomial};
pub(super) use self::mixture::Mixture;
use super::budget::{Budget, Reservation, price};
use super::chance::Chance;
use crate::rules::points::AnyOf;
use crate::{Faces, Fallible, Test};

/// Floats under this are dropped from the ends, before they become slow subnormal numbers.
pub(super) const FAINTEST: f64 = 1e-300;

/// The distribution of a number. It is cheap to clone.
#[derive(Clone)]
pub(super) enum Dist<'b, C> {
    Certain(i64),
    Random(Rc<Pmf<'b, C>>),
}

/// A probability mass function: the chances of some values, in ascending order. The first and last
/// are above 0.
pub(super) struct Pmf<'b, C> {
    first: i64,
    /// `None` where the values are consecutive, which is called dense.
    sparse_values: Option<Vec<i64>>,
    chances: Vec<C>,
    /// The chance that was cut off.
    tail: f64,
    _memory: Reservation<'b>,
}

/// A number, given that some event happens.
pub(super) struct Conditional<'b, C> {
    /// The chance of the event.
    pub chance: C,
    pub dist: Dist<'b, C>,
}

impl<C: Chance> Conditional<'_, C> {
    /// Stands in for an event that never happens. Its value is never weighed.
    pub const IMPOSSIBLE: Self = Self {
        chance: C::ZERO,
        dist: Dist::Certain(0),
    };
}

impl<C: Chance> Pmf<'_, C> {
    fn is_dense(&self) -> bool {
        self.sparse_values.is_none()
    }

    fn last(&self) -> i64 {
        match &self.sparse_values {
            Some(values) => values[values.len() - 1],
            None => self.first + (self.chances.len() as i64 - 1),
        }
    }

    /// Whether it is one even stretch of more than `width` values, as a large die is.
    fn is_uniform_and_wider_than(&self, width: usize) -> bool {
        self.is_dense()
            && self.chances.len() > width
            && self.chances.iter().all(|chance| *chance == self.chances[0])
    }
}

impl<'b, C: Chance> Dist<'b, C> {
    /// The `chances` of the values from `first` on, less the faint ones at each end.
    fn dense(mut first: i64, mut chances: Vec<C>, tail: f64, memory: Reservation<'b>) -> Self {
        // If all are faint, the largest stays.
        let floor = if C::IS_EXACT {
            0.0
        } else {
            FAINTEST.min(chances.iter().map(C::to_f64).fold(0.0, f64::max))
        };
        let stays = |chance: &C| {
            if C::IS_EXACT {
                chance.is_possible()
            } else {
                chance.to_f64() >= floor
            }
        };
        chances.truncate(chances.iter().rposition(stays).map_or(0, |last| last + 1));
        let faint = chances.iter().position(stays).unwrap_or(0);
        chances.drain(..faint);
        first += faint as i64;
        Self::Random(Rc::new(Pmf {
            first,
            sparse_values: None,
            chances,
            tail,
            _memory: memory,
        }))
    }

    /// One fair die.
    pub fn of_faces(faces: &Faces, budget: &'b Budget) -> Fallible<Self> {
        let size = faces.size();
        let chance = C::ratio(1, faces.size());
        budget.charge(size, price::ELEMENT)?;
        let Some(listed) = faces.listed() else {
            let memory = budget.reserve(size, size_of::<C>())?;
            return Ok(
                Self::dense(faces.low(), vec![chance; size as usize], 0.0, memory).simplified(),
            );
        };
        let mut mixture = Mixture::new(budget);
        for &face in listed {
            mixture.add_value(face, chance.clone())?;
        }
        mixture.finish()
    }

    /// `Certain` if there is just one value.
    fn simplified(self) -> Self {
        match &self {
            Self::Random(pmf) if pmf.chances.len() == 1 && pmf.tail == 0.0 => {
                Self::Certain(pmf.first)
            }
            Self::Random(_) | Self::Certain(_) => self,
        }
    }

    /// The value, if there is only one.
    pub fn certain(&self) -> Option<i64> {
        match self {
            Self::Certain(value) => Some(*value),
            Self::Random(_) => None,
        }
    }

    /// The chance that was cut off.
    pub fn tail(&self) -> f64 {
        match self {
            Self::Certain(_) => 0.0,
            Self::Random(pmf) => pmf.tail,
        }
    }

    /// How many values `outcomes` passes over, impossible ones included.
    pub fn size(&self) -> usize {
        match self {
            Self::Certain(_) => 1,
            Self::Random(pmf) => pmf.chances.len(),
        }
    }

    /// Each possible value with its chance, in ascending order.
    pub fn outcomes(&self) -> impl DoubleEndedIterator<Item = (i64, C)> + Clone {
        let (first, sparse_values, chances): (_, _, &[C]) = match self {
            Self::Certain(value) => (*value, None, C::CERTAINTY),
            Self::Random(pmf) => (pmf.first, pmf.sparse_values.as_deref(), &pmf.chances),
        };
        let value_at =
            move |at: usize| sparse_values.map_or_else(|| first + at as i64, |values| values[at]);
        let possible = chances
            .iter()
            .enumerate()
            .filter(|(_, chance)| chance.is_possible());
        possible.map(move |(at, chance)| (value_at(at), chance.clone()))
    }

    /// The first possible value from a `place` on, with its own place and its chance. Places count from 0.
    pub fn outcome_from(&self, place: usize) -> Option<(usize, i64, C)> {
        match self {
            Self::Certain(value) => (place == 0).then_some((0, *value, C::ONE)),
            Self::Random(pmf) => {
                let place = place + pmf.chances[place..].iter().position(C::is_possible)?;
                let value = pmf
                    .sparse_values
                    .as_ref()
                    .map_or_else(|| pmf.first + place as i64, |values| values[place]);
                Some((place, value, pmf.chances[place].clone()))
            }
        }
    }

    /// The lowest possible value, and then the highest.
    pub fn ends(&self) -> impl Iterator<Item = i64> {
        [self.outcomes().next(), self.outcomes().next_back()]
            .into_iter()
            .flatten()
            .map(|(value, _)| value)
    }

    /// Whether it is a fair die with two or more faces, from 1 up.
    pub fn is_fair_from_one(&self) -> bool {
        matches!(self, Self::Random(pmf) if pmf.first == 1 && pmf.tail == 0.0 && pmf.is_uniform_and_wider_than(1))
    }

    /// Whether the two have the same chances, bit for bit.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Certain(a), Self::Certain(b)) => a == b,
            (Self::Random(a), Self::Random(b)) => {
                Rc::ptr_eq(a, b)
                    || (a.first == b.first
                        && a.sparse_values == b.sparse_values
                        && a.chances == b.chances)
            }
            (Self::Certain(_), Self::Random(_)) | (Self::Random(_), Self::Certain(_)) => false,
        }
    }

    /// The distribution of a function of this number.
    pub fn map(
        &self,
        budget: &'b Budget,
        mut change: impl FnMut(i64) -> Fallible<i64>,
    ) -> Fallible<Self> {
        if let Some(value) = self.certain() {
            return change(value).map(Self::Certain);
        }
        budget.charge(self.size(), price::OPERATION)?;
        let mut mixture = Mixture::with_tail(self.tail(), budget);
        self.outcomes()
            .try_for_each(|(value, chance)| mixture.add_value(change(value)?, chance))?;
        mixture.finish()
    }

    /// The number given that it passes `test`, if it can. The tail is left for the caller to count.
    pub fn given(&self, test: Test, budget: &'b Budget) -> Fallible<Option<Conditional<'b, C>>> {
        self.given_that(|value| test.passes(value), budget)
    }

    /// The same for anything that `holds` of it.
    pub fn given_that(
        &self,
        holds: impl Fn(i64) -> bool,
        budget: &'b Budget,
    ) -> Fallible<Option<Conditional<'b, C>>> {
        budget.charge(self.size(), price::OPERATION)?;
        let passing = self.outcomes().filter(|&(value, _)| holds(value));
        let chance = C::sum(passing.clone().map(|(_, chance)| chance));
        if !chance.is_possible() {
            return Ok(None);
        }
        let mut mixture = Mixture::new(budget);
        for (value, share) in passing {
            mixture.add_value(value, share.over(&chance))?;
        }
        Ok(Some(Conditional {
            chance,
            dist: mixture.finish()?,
        }))
    }

    /// The number, with the values that pass `test` replaced by what `replace` makes of them.
    pub fn replace_where(
        &self,
        test: &AnyOf,
        budget: &'b Budget,
        replace: impl FnOnce(Self) -> Fallible<Self>,
    ) -> Fallible<Self> {
        let Some(passing) = self.given_that(|value| test.passes(value), budget)? else {
            return Ok(self.clone());
        };
        let mut mixture = Mixture::with_tail(self.tail(), budget);
        mixture.add(&replace(passing.dist)?, &passing.chance)?;
        for (value, chance) in self.outcomes().filter(|&(value, _)| !test.passes(value)) {
            mixture.add_value(value, chance)?;
        }
        mixture.finish()
    }
}
