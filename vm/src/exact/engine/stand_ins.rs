//! Values that stand in for whole expressions, whose instructions are then skipped.
//!
//! A walk may work out only some parts of an expression. The rest is then run once for each set of their values.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Evaluator;
use super::value::ValueDist;
use crate::exact::chance::Chance;

pub(super) struct StandIn<'b, C> {
    pub ops: Range<usize>,
    pub value: ValueDist<'b, C>,
    /// What tells the value from any other that may stand there, in a key of the cache.
    pub key: Vec<i64>,
    pub is_random: bool,
}

/// By the place where they start.
pub(super) struct StandIns<'b, C>(BTreeMap<usize, StandIn<'b, C>>);

impl<'b, C> StandIns<'b, C> {
    pub fn none() -> Self {
        Self(BTreeMap::new())
    }

    #[inline]
    pub fn from(&self, place: usize) -> Option<&StandIn<'b, C>> {
        self.0.get(&place)
    }

    pub fn any_within(&self, block: Range<usize>) -> bool {
        self.0.range(block).next().is_some()
    }

    pub fn covers(&self, ops: &Range<usize>) -> bool {
        self.from(ops.start).is_some_and(|stand_in| stand_in.ops.end >= ops.end)
    }

    /// Whether a certain value stands in for these `ops`.
    pub fn settles(&self, ops: &Range<usize>) -> bool {
        self.from(ops.start).is_some_and(|stand_in| stand_in.ops.end >= ops.end && !stand_in.is_random)
    }

    /// Adds to a `key` of the cache all that stands in for a part of the `block`.
    pub fn extend_key(&self, key: &mut Vec<i64>, block: Range<usize>) {
        for StandIn { ops, value: _, key: own, is_random: _ } in self.0.range(block).map(|(_, stand_in)| stand_in) {
            key.extend([ops.start, ops.end, own.len()].map(|number| number as i64));
            key.extend(own);
        }
    }
}

impl<'b, C: Chance> Evaluator<'b, C> {
    /// Does `work` with these `stand_ins`, none of which overlap.
    pub(super) fn with_stand_ins<T>(&mut self, stand_ins: Vec<StandIn<'b, C>>, work: impl FnOnce(&mut Self) -> T) -> T {
        let hide =
            |stand_in: StandIn<'b, C>| (stand_in.ops.start, self.stand_ins.0.insert(stand_in.ops.start, stand_in));
        let hidden: Vec<_> = stand_ins.into_iter().map(hide).collect();
        let result = self.among_other_cases(work);
        for (place, earlier) in hidden {
            match earlier {
                Some(earlier) => self.stand_ins.0.insert(place, earlier),
                None => self.stand_ins.0.remove(&place),
            };
        }
        result
    }
}
