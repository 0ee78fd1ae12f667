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

pub(super) struct StandIns<'b, C> {
    /// By the index of their first instruction.
    by_start: BTreeMap<usize, StandIn<'b, C>>,
    /// How many values have stood in for the one use of a name. The count tells each from the others.
    lone_uses: i64,
}

impl<'b, C> StandIns<'b, C> {
    pub fn none() -> Self {
        Self {
            by_start: BTreeMap::new(),
            lone_uses: 0,
        }
    }

    /// A stand-in for the `load` that is the one use of a name.
    pub fn for_lone_use(&mut self, load: usize, value: ValueDist<'b, C>) -> StandIn<'b, C> {
        self.lone_uses += 1;
        StandIn {
            ops: load..load + 1,
            value,
            key: vec![self.lone_uses],
            is_random: true,
        }
    }

    /// Adds a stand-in, unless one starts at the same instruction. Says whether it did.
    pub fn add_if_free(&mut self, stand_in: StandIn<'b, C>) -> bool {
        let is_free = self.from(stand_in.ops.start).is_none();
        if is_free {
            self.by_start.insert(stand_in.ops.start, stand_in);
        }
        is_free
    }

    pub fn remove(&mut self, start: usize) {
        self.by_start.remove(&start);
    }

    /// Whether a walk has worked out some part of a `block`.
    pub fn any_certain_within(&self, block: Range<usize>) -> bool {
        self.by_start
            .range(block)
            .any(|(_, stand_in)| !stand_in.is_random)
    }

    #[inline]
    pub fn from(&self, place: usize) -> Option<&StandIn<'b, C>> {
        self.by_start.get(&place)
    }

    pub fn any_within(&self, block: Range<usize>) -> bool {
        self.by_start.range(block).next().is_some()
    }

    pub fn covers(&self, ops: &Range<usize>) -> bool {
        self.from(ops.start)
            .is_some_and(|stand_in| stand_in.ops.end >= ops.end)
    }

    /// Whether a certain value stands in for these `ops`.
    pub fn makes_certain(&self, ops: &Range<usize>) -> bool {
        self.from(ops.start)
            .is_some_and(|stand_in| stand_in.ops.end >= ops.end && !stand_in.is_random)
    }

    /// Adds to a `key` of the cache all that stands in for a part of the `block`.
    pub fn extend_key(&self, key: &mut Vec<i64>, block: Range<usize>) {
        for StandIn {
            ops,
            value: _,
            key: own,
            is_random: _,
        } in self.by_start.range(block).map(|(_, stand_in)| stand_in)
        {
            key.extend([ops.start, ops.end, own.len()].map(|number| number as i64));
            key.extend(own);
        }
    }
}

impl<'b, C: Chance> Evaluator<'b, C> {
    /// Does `work` with these `stand_ins`, none of which overlap.
    pub(super) fn with_stand_ins<T>(
        &mut self,
        stand_ins: Vec<StandIn<'b, C>>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let hide = |stand_in: StandIn<'b, C>| {
            (
                stand_in.ops.start,
                self.stand_ins.by_start.insert(stand_in.ops.start, stand_in),
            )
        };
        let hidden: Vec<_> = stand_ins.into_iter().map(hide).collect();
        let result = self.among_other_cases(work);
        for (place, earlier) in hidden {
            match earlier {
                Some(earlier) => self.stand_ins.by_start.insert(place, earlier),
                None => self.stand_ins.by_start.remove(&place),
            };
        }
        result
    }
}
