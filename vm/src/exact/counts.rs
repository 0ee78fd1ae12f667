//! How many dice do something: the binomial and negative binomial distributions.
//!
//! Each is built outward from its peak by the ratios of neighbours, then scaled to add up to 1.
//! That needs no factorial or power, so nothing overflows and every machine gives the same bits.

use super::dist::{Dist, Number};
use super::meter::{Meter, price};
use crate::Fallible;

/// Next to the peak, a chance this small is as good as 0.
const FAINTEST: f64 = 1e-300;

/// The chances of consecutive counts.
#[derive(Default)]
pub(super) struct Counts {
    pub first: u64,
    pub chances: Vec<f64>,
}

impl Counts {
    /// Becomes the number of hits among `dice`, where `hit` and `miss` weigh one die's outcomes.
    pub fn set_binomial(&mut self, dice: u64, hit: f64, miss: f64, meter: &Meter) -> Fallible<()> {
        let peak = ((dice as f64 + 1.0) * (hit / (hit + miss))).min(dice as f64) as u64;
        let next_by_this = |hits: u64| (dice - hits) as f64 * hit / ((hits + 1) as f64 * miss);
        self.build(peak, next_by_this, |hits, chance| hits < dice && chance > FAINTEST, meter)
    }

    fn build(
        &mut self,
        peak: u64,
        next_by_this: impl Fn(u64) -> f64,
        goes_on: impl Fn(u64, f64) -> bool,
        meter: &Meter,
    ) -> Fallible<()> {
        self.chances.clear();
        let mut chance = 1.0;
        self.first = peak;
        while self.first > 0 && chance > FAINTEST {
            meter.charge(1, price::OPERATION)?;
            self.first -= 1;
            chance /= next_by_this(self.first);
            self.chances.push(chance);
        }
        self.chances.reverse();
        self.chances.push(1.0);
        let (mut count, mut chance) = (peak, 1.0);
        while goes_on(count, chance) {
            meter.charge(1, price::OPERATION)?;
            meter.hold(self.chances.len(), 2 * size_of::<f64>())?;
            chance *= next_by_this(count);
            count += 1;
            self.chances.push(chance);
        }
        let sum: f64 = self.chances.iter().sum();
        self.chances.iter_mut().for_each(|chance| *chance /= sum);
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, f64)> + Clone {
        (self.first..).zip(self.chances.iter().copied()).filter(|&(_, chance)| chance > 0.0)
    }
}

pub(super) fn binomial(dice: u64, hit: f64, miss: f64, meter: &Meter) -> Fallible<Counts> {
    let mut counts = Counts::default();
    counts.set_binomial(dice, hit, miss, meter)?;
    Ok(counts)
}

/// How many draws go on, with chance `go` each, before `stops` of them have not.
pub(super) fn repeats<'m>(stops: u64, go: f64, stop: f64, meter: &'m Meter) -> Fallible<Number<'m>> {
    if stops == 0 || go == 0.0 {
        return Ok(Number::Known(0));
    }
    let next_by_this = |count: u64| go * (stops as f64 + count as f64) / (count as f64 + 1.0);
    // Past the peak the ratios fall, so a geometric series bounds all that follows a count.
    let beyond = |count: u64, chance: f64| {
        if next_by_this(count) < 1.0 { chance * next_by_this(count) / (1.0 - next_by_this(count)) } else { f64::MAX }
    };
    let mut counts = Counts::default();
    let peak = ((stops - 1) as f64 * go / stop).min(1e18) as u64;
    counts.build(peak, next_by_this, |count, chance| beyond(count, chance) > meter.cut, meter)?;
    let tail = counts.iter().last().map_or(0.0, |(count, chance)| beyond(count, chance));
    let held = meter.hold(counts.chances.len(), size_of::<f64>())?;
    Ok(Dist::dense(counts.first as i64, counts.chances, tail, held))
}
