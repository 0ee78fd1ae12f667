//! Distributions of whole numbers, and mixtures of them.

use std::rc::Rc;

use super::meter::{Held, Meter, price};
use crate::{Faces, Fallible, Problem, Test};

/// Chances under this are dropped from the ends, before they become slow subnormal numbers.
const FAINTEST: f64 = 1e-300;

/// The chances of some values, in ascending order. The first and last are above 0.
pub(super) struct Dist<'m> {
    /// The first value.
    pub start: i64,
    /// `None` where the values are consecutive.
    listed: Option<Vec<i64>>,
    pub chances: Vec<f64>,
    /// The chance that was cut off.
    pub tail: f64,
    _held: Held<'m>,
}

/// What is known of a number.
#[derive(Clone)]
pub(super) enum Number<'m> {
    Known(i64),
    Random(Rc<Dist<'m>>),
}

impl<'m> Dist<'m> {
    /// `chances` of the values from `start` on, whose memory `held` covers.
    pub fn dense(mut start: i64, mut chances: Vec<f64>, tail: f64, held: Held<'m>) -> Number<'m> {
        let floor = FAINTEST.min(chances.iter().copied().fold(0.0, f64::max));
        chances.truncate(chances.iter().rposition(|&chance| chance >= floor).map_or(0, |last| last + 1));
        let first = chances.iter().position(|&chance| chance >= floor).unwrap_or(0);
        chances.drain(..first);
        start += first as i64;
        Number::Random(Rc::new(Self { start, listed: None, chances, tail, _held: held }))
    }

    pub fn is_dense(&self) -> bool {
        self.listed.is_none()
    }

    pub fn last(&self) -> i64 {
        self.listed.as_ref().map_or(self.start + (self.chances.len() as i64 - 1), |values| values[values.len() - 1])
    }
}

impl<'m> Number<'m> {
    pub fn of_faces(faces: &Faces, meter: &'m Meter) -> Fallible<Self> {
        let (size, chance) = (faces.size(), 1.0 / faces.size() as f64);
        meter.charge(size, price::ELEMENT)?;
        let Some(listed) = faces.listed() else {
            let held = meter.hold(size, size_of::<f64>())?;
            return Ok(Dist::dense(faces.low(), vec![chance; size as usize], 0.0, held).settled());
        };
        let mut mix = Mix::new(meter);
        listed.iter().try_for_each(|&face| mix.add_value(face, chance))?;
        mix.finish()
    }

    /// `Known` if there is just one value.
    fn settled(self) -> Self {
        match &self {
            Self::Random(dist) if dist.chances.len() == 1 && dist.tail == 0.0 => Self::Known(dist.start),
            _ => self,
        }
    }

    pub fn tail(&self) -> f64 {
        if let Self::Random(dist) = self { dist.tail } else { 0.0 }
    }

    /// How many values `outcomes` passes over.
    pub fn size(&self) -> usize {
        if let Self::Random(dist) = self { dist.chances.len() } else { 1 }
    }

    /// Each possible value with its chance, in ascending order.
    pub fn outcomes(&self) -> impl DoubleEndedIterator<Item = (i64, f64)> + Clone {
        let (start, listed, chances): (_, _, &[f64]) = match self {
            Self::Known(value) => (*value, None, &[1.0]),
            Self::Random(dist) => (dist.start, dist.listed.as_deref(), &dist.chances),
        };
        chances
            .iter()
            .enumerate()
            .filter(|(_, chance)| **chance > 0.0)
            .map(move |(at, &chance)| (listed.map_or_else(|| start + at as i64, |values| values[at]), chance))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Known(a), Self::Known(b)) => a == b,
            (Self::Random(a), Self::Random(b)) => {
                Rc::ptr_eq(a, b) || (a.start, &a.listed, &a.chances) == (b.start, &b.listed, &b.chances)
            }
            _ => false,
        }
    }

    /// The distribution of a function of this number.
    pub fn map(&self, meter: &'m Meter, change: impl Fn(i64) -> Fallible<i64>) -> Fallible<Self> {
        if let Self::Known(value) = self {
            return change(*value).map(Self::Known);
        }
        meter.charge(self.size(), price::OPERATION)?;
        let mut mix = Mix::new(meter);
        mix.tail = self.tail();
        self.outcomes().try_for_each(|(value, chance)| mix.add_value(change(value)?, chance))?;
        mix.finish()
    }

    /// The chance of passing `test`, and the number given that it does.
    pub fn given(&self, test: Test, meter: &'m Meter) -> Fallible<Option<(f64, Self)>> {
        meter.charge(self.size(), price::OPERATION)?;
        let passing = self.outcomes().filter(|&(value, _)| test.passes(value));
        let chance: f64 = passing.clone().map(|(_, chance)| chance).sum();
        let mut mix = Mix::new(meter);
        passing.into_iter().try_for_each(|(value, share)| mix.add_value(value, share / chance))?;
        (chance > 0.0).then(|| Ok((chance, mix.finish()?))).transpose()
    }
}

/// A weighted sum of distributions in the making: dense where the values are close together.
pub(super) struct Mix<'m> {
    meter: &'m Meter,
    start: i64,
    dense: Vec<f64>,
    /// The values that did not fit `dense`, in no order.
    stray: Vec<(i64, f64)>,
    /// How many values `dense` may span.
    reach: u64,
    pub tail: f64,
    held: Held<'m>,
}

impl<'m> Mix<'m> {
    pub fn new(meter: &'m Meter) -> Self {
        Self { meter, start: 0, dense: Vec::new(), stray: Vec::new(), reach: 256, tail: 0.0, held: meter.nothing() }
    }

    /// Makes room for `low..=high`, if that is worth it for so many `values`.
    pub fn expect(&mut self, low: i64, high: i64, values: u64) -> Fallible<bool> {
        let is_empty = self.dense.is_empty();
        let (old_low, old_high) =
            if is_empty { (low, high) } else { (self.start, self.start + (self.dense.len() as i64 - 1)) };
        if !is_empty && old_low <= low && high <= old_high {
            return Ok(true);
        }
        self.reach = self.reach.saturating_add(values.saturating_mul(8));
        if high.max(old_high).abs_diff(low.min(old_low)) >= self.reach {
            return Ok(false);
        }
        // Half as much again on the side that grows, so that growing by ones stays linear.
        let spare = self.dense.len() as i64 / 2;
        let new_low = if low < old_low { low.saturating_sub(spare) } else { old_low };
        let new_high = if high > old_high { high.saturating_add(spare) } else { old_high };
        let len = new_high.abs_diff(new_low) + 1;
        self.meter.charge(len, price::ELEMENT)?;
        self.held.grow(len - self.dense.len() as u64, size_of::<f64>())?;
        let mut grown = vec![0.0; len as usize];
        grown[old_low.abs_diff(new_low) as usize..][..self.dense.len()].copy_from_slice(&self.dense);
        (self.start, self.dense) = (new_low, grown);
        Ok(true)
    }

    #[inline]
    pub fn add_value(&mut self, value: i64, chance: f64) -> Fallible<()> {
        match usize::try_from(value.wrapping_sub(self.start)).ok().and_then(|at| self.dense.get_mut(at)) {
            Some(sum) => *sum += chance,
            None => self.add_outside(value, chance)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn add_outside(&mut self, value: i64, chance: f64) -> Fallible<()> {
        if self.expect(value, value, 1)? {
            return self.add_value(value, chance);
        }
        self.meter.charge(1, price::ALLOCATION)?;
        // Three times its size: once to grow, and once to sort.
        self.held.grow(3, size_of::<(i64, f64)>())?;
        self.stray.push((value, chance));
        Ok(())
    }

    /// Adds `number + shift`, with each of its chances times `weight`.
    pub fn add(&mut self, number: &Number, shift: i64, weight: f64) -> Fallible<()> {
        let shifted = |value: i64| value.checked_add(shift).ok_or_else(Problem::overflow);
        self.tail += weight * number.tail();
        if let Number::Random(dist) = number
            && dist.is_dense()
        {
            let (low, high) = (shifted(dist.start)?, shifted(dist.last())?);
            if self.expect(low, high, number.size() as u64)? {
                self.meter.charge(number.size() + price::OPERATION as usize, 1)?;
                let sums = &mut self.dense[low.abs_diff(self.start) as usize..];
                self.meter.simd.run(
                    #[inline(always)]
                    || add_scaled(sums, &dist.chances, weight),
                );
                return Ok(());
            }
        }
        self.meter.charge(number.size(), price::ELEMENT)?;
        number.outcomes().try_for_each(|(value, chance)| self.add_value(shifted(value)?, chance * weight))
    }

    /// The mixture, whose chances with its tail add up to 1.
    pub fn finish(self) -> Fallible<Number<'m>> {
        Ok(self.finish_part()?.settled())
    }

    /// The mixture, whatever its chances add up to. Something must have been added.
    pub fn finish_part(mut self) -> Fallible<Number<'m>> {
        self.meter.charge(1, price::ALLOCATION)?;
        if self.stray.is_empty() {
            self.dense.resize(self.dense.len().max(1), 0.0);
            return Ok(Dist::dense(self.start, self.dense, self.tail, self.held));
        }
        let dense = self
            .dense
            .iter()
            .enumerate()
            .filter(|(_, chance)| **chance > 0.0)
            .map(|(at, &chance)| (self.start + at as i64, chance));
        self.held.grow(dense.clone().count() * 3, size_of::<(i64, f64)>())?;
        self.stray.extend(dense);
        self.stray.sort_by_key(|&(value, _)| value);
        let merged = self
            .stray
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, same.iter().map(|&(_, chance)| chance).sum::<f64>()));
        let (values, chances): (Vec<_>, Vec<_>) = merged.unzip();
        let mut whole = Mix::new(self.meter);
        if whole.expect(values[0], values[values.len() - 1], values.len() as u64)? {
            whole.tail = self.tail;
            values.into_iter().zip(chances).try_for_each(|(value, chance)| whole.add_value(value, chance))?;
            return whole.finish_part();
        }
        let held = self.meter.hold(values.len(), size_of::<(i64, f64)>())?;
        Ok(Number::Random(Rc::new(Dist {
            start: values[0],
            listed: Some(values),
            chances,
            tail: self.tail,
            _held: held,
        })))
    }
}

/// Rust never fuses the multiply with the add, so every SIMD level gives the same bits.
#[inline(always)]
pub(super) fn add_scaled(sums: &mut [f64], chances: &[f64], weight: f64) {
    for (sum, chance) in sums.iter_mut().zip(chances) {
        *sum += chance * weight;
    }
}
