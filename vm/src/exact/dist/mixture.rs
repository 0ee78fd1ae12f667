//! A weighted sum of distributions, in the making. Nearly every distribution is built through one.
//!
//! Values that lie close together are summed in an array, which grows to fit them. An array for
//! `1d6 * 1000000000` would be almost empty, so values that lie too far out go on a list instead,
//! which is sorted and merged at the end.

use std::rc::Rc;

use super::{Dist, Pmf};
use crate::exact::budget::{Budget, Reservation, price};
use crate::exact::chance::Chance;
use crate::{Fallible, Problem};

/// How many values the array may span at first.
const FIRST_SPAN: u64 = 256;
/// How many more it may span for each value that asks for room.
const SPAN_PER_VALUE: u64 = 8;

pub(in crate::exact) struct Mixture<'b, C> {
    budget: &'b Budget,
    /// The value whose chance is `dense[0]`.
    first: i64,
    dense: Vec<C>,
    /// The values that did not fit `dense`, with their chances, in no order.
    outliers: Vec<(i64, C)>,
    /// How many values `dense` may span.
    widest_span: u64,
    pub tail: f64,
    memory: Reservation<'b>,
}

impl<'b, C: Chance> Mixture<'b, C> {
    pub fn new(budget: &'b Budget) -> Self {
        Self::with_tail(0.0, budget)
    }

    pub fn with_tail(tail: f64, budget: &'b Budget) -> Self {
        let memory = Reservation::empty(budget);
        Self {
            budget,
            first: 0,
            dense: Vec::new(),
            outliers: Vec::new(),
            widest_span: FIRST_SPAN,
            tail,
            memory,
        }
    }

    /// Grows the array to cover `low..=high`, if that is worth it for so many `values`. Says whether
    /// it now covers them.
    pub(super) fn make_room(&mut self, low: i64, high: i64, values: u64) -> Fallible<bool> {
        let is_empty = self.dense.is_empty();
        let (old_low, old_high) = if is_empty {
            (low, high)
        } else {
            (self.first, self.first + (self.dense.len() as i64 - 1))
        };
        if !is_empty && old_low <= low && high <= old_high {
            return Ok(true);
        }
        self.widest_span = self
            .widest_span
            .saturating_add(values.saturating_mul(SPAN_PER_VALUE));
        if high.max(old_high).abs_diff(low.min(old_low)) >= self.widest_span {
            return Ok(false);
        }
        // Half as much again on the side that grows, so that growing by ones stays linear.
        let spare = self.dense.len() as i64 / 2;
        let new_low = if low < old_low {
            low.saturating_sub(spare)
        } else {
            old_low
        };
        let new_high = if high > old_high {
            high.saturating_add(spare)
        } else {
            old_high
        };
        let len = new_high.abs_diff(new_low) + 1;
        self.budget.charge(len, price::ELEMENT)?;
        self.memory
            .grow(len - self.dense.len() as u64, size_of::<C>())?;
        let mut grown = vec![C::ZERO; len as usize];
        grown[old_low.abs_diff(new_low) as usize..][..self.dense.len()]
            .clone_from_slice(&self.dense);
        self.first = new_low;
        self.dense = grown;
        Ok(true)
    }

    #[inline]
    pub fn add_value(&mut self, value: i64, chance: C) -> Fallible<()> {
        match usize::try_from(value.wrapping_sub(self.first))
            .ok()
            .and_then(|at| self.dense.get_mut(at))
        {
            Some(sum) => sum.add(&chance),
            None => self.add_outside(value, chance)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn add_outside(&mut self, value: i64, chance: C) -> Fallible<()> {
        if self.make_room(value, value, 1)? {
            return self.add_value(value, chance);
        }
        self.budget.charge(1, price::ALLOCATION)?;
        self.reserve_outliers(1)?;
        self.outliers.push((value, chance));
        Ok(())
    }

    /// Each takes three times its size: once to stand, once to grow the list, and once to sort it.
    fn reserve_outliers(&mut self, count: usize) -> Fallible<()> {
        self.memory.grow(3 * count, size_of::<(i64, C)>())
    }

    /// Adds `dist`, with each of its chances times `weight`.
    pub fn add(&mut self, dist: &Dist<C>, weight: &C) -> Fallible<()> {
        self.add_shifted(dist, 0, weight)
    }

    /// Adds `dist + shift`, with each of its chances times `weight`.
    pub fn add_shifted(&mut self, dist: &Dist<C>, shift: i64, weight: &C) -> Fallible<()> {
        let shifted = |value: i64| value.checked_add(shift).ok_or_else(Problem::overflow);
        self.tail += weight.weigh(dist.tail());
        if let Dist::Random(pmf) = dist
            && pmf.is_dense()
        {
            let low = shifted(pmf.first)?;
            let high = shifted(pmf.last())?;
            if self.make_room(low, high, dist.size() as u64)? {
                self.budget
                    .charge(dist.size() + price::OPERATION as usize, 1)?;
                let sums = &mut self.dense[low.abs_diff(self.first) as usize..];
                self.budget.simd.run(
                    #[inline(always)]
                    || C::add_scaled(sums, &pmf.chances, weight),
                );
                return Ok(());
            }
        }
        self.budget.charge(dist.size(), price::ELEMENT)?;
        dist.outcomes()
            .try_for_each(|(value, chance)| self.add_value(shifted(value)?, chance.times(weight)))
    }

    /// The distribution. Its chances and its tail must add up to 1.
    pub fn finish(self) -> Fallible<Dist<'b, C>> {
        Ok(self.finish_partial()?.simplified())
    }

    /// The distribution given an event, where just that event's `chance` has been added.
    pub fn finish_given(mut self, chance: &C) -> Fallible<Dist<'b, C>> {
        let outliers = self.outliers.iter_mut().map(|(_, share)| share);
        self.dense
            .iter_mut()
            .chain(outliers)
            .for_each(|share| *share = share.over(chance));
        if self.tail > 0.0 {
            self.tail /= chance.to_f64();
        }
        self.finish()
    }

    /// Part of a distribution, whose chances may add up to less than 1. So a lone value keeps its
    /// chance, and does not become certain. Something must have been added.
    pub fn finish_partial(mut self) -> Fallible<Dist<'b, C>> {
        self.budget.charge(1, price::ALLOCATION)?;
        if !self.outliers.is_empty() {
            return self.finish_with_outliers();
        }
        if self.dense.is_empty() {
            self.dense.push(C::ZERO);
        }
        Ok(Dist::dense(self.first, self.dense, self.tail, self.memory))
    }

    fn finish_with_outliers(mut self) -> Fallible<Dist<'b, C>> {
        self.reserve_outliers(
            self.dense
                .iter()
                .filter(|chance| chance.is_possible())
                .count(),
        )?;
        let possible = self
            .dense
            .iter()
            .enumerate()
            .filter(|(_, chance)| chance.is_possible());
        self.outliers
            .extend(possible.map(|(at, chance)| (self.first + at as i64, chance.clone())));
        // The sort is stable, so the chances of one value are summed in the order in which they came.
        self.outliers.sort_by_key(|&(value, _)| value);
        let mut values = Vec::new();
        let mut chances = Vec::new();
        for same_value in self.outliers.chunk_by(|(a, _), (b, _)| a == b) {
            let (value, _) = same_value[0];
            values.push(value);
            chances.push(C::sum(same_value.iter().map(|(_, chance)| chance.clone())));
        }

        // The gaps may have filled up since the first outlier came.
        let mut dense = Mixture::with_tail(self.tail, self.budget);
        if dense.make_room(values[0], values[values.len() - 1], values.len() as u64)? {
            for (value, chance) in values.into_iter().zip(chances) {
                dense.add_value(value, chance)?;
            }
            return dense.finish_partial();
        }
        let memory = self.budget.reserve(values.len(), size_of::<(i64, C)>())?;
        let pmf = Pmf {
            first: values[0],
            sparse_values: Some(values),
            chances,
            tail: self.tail,
            _memory: memory,
        };
        Ok(Dist::Random(Rc::new(pmf)))
    }
}
