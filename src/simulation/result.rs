//! What a simulation found, with its error bars.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::chunks::{STREAM, Shard, rolls_in};
use super::histogram::Histogram;
use crate::{Dialect, Engine, Program};

/// 95% of a normal distribution is within this many deviations of its mean.
const Z: f64 = 1.959_963_984_540_054;

/// All that decides a run's totals. Only results that agree on it can be merged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Setup {
    pub expr: String,
    pub params: BTreeMap<String, i64>,
    pub dialect: Dialect,
    pub limits: RollLimits,
    pub engine: Engine,
    pub stream: u32,
    pub seed: u64,
    pub planned_count: u64,
}

/// The limits that bear on a roll. They decide whether the batch engine runs in columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct RollLimits {
    length: u64,
    nesting: u64,
    dice: u64,
    steps: u64,
}

impl Setup {
    pub fn new(program: &Program, engine: Engine, seed: u64, planned_count: u64) -> Self {
        let limits = program.limits();
        Self {
            expr: program.source().to_owned(),
            params: program.params().map(|(name, value)| (name.to_owned(), value)).collect(),
            dialect: program.dialect(),
            limits: RollLimits {
                length: limits.length as u64,
                nesting: limits.nesting as u64,
                dice: limits.dice,
                steps: limits.steps,
            },
            engine,
            stream: STREAM,
            seed,
            planned_count,
        }
    }
}

/// A chance as a simulation found it, with its 95% Wilson interval. A thing that was never seen
/// still has a `high` above 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The share of the rolls.
    pub chance: f64,
    /// The low end of the interval.
    pub low: f64,
    /// The high end of the interval.
    pub high: f64,
}

/// The totals of a [`Simulation`](crate::Simulation), counted exactly.
///
/// The figures of a result with too few rolls for them are NaN.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SimulationResult {
    pub(super) setup: Setup,
    pub(super) shard: Option<Shard>,
    /// The chunks that were rolled, in ascending order, with gaps between them.
    pub(super) chunks: Vec<Range<u64>>,
    pub(super) histogram: Histogram,
}

impl SimulationResult {
    /// The expression that was rolled.
    pub fn source(&self) -> &str {
        &self.setup.expr
    }

    /// Its parameters, by name.
    pub fn params(&self) -> impl Iterator<Item = (&str, i64)> {
        self.setup.params.iter().map(|(name, value)| (name.as_str(), *value))
    }

    /// The engine that gave the totals.
    pub fn engine(&self) -> Engine {
        self.setup.engine
    }

    /// The seed that was given or chosen.
    pub fn seed(&self) -> u64 {
        self.setup.seed
    }

    /// A number that a release raises when a seed no longer gives the same simulation.
    pub fn stream(&self) -> u32 {
        self.setup.stream
    }

    /// Which part this is, from 1, and of how many.
    pub fn shard(&self) -> Option<(u32, u32)> {
        self.shard.map(|shard| (shard.index, shard.parts))
    }

    /// How many rolls were made.
    pub fn count(&self) -> u64 {
        self.chunks.iter().map(|chunks| rolls_in(chunks.clone(), self.setup.planned_count)).sum()
    }

    /// How many rolls the whole run was to have.
    pub fn planned_count(&self) -> u64 {
        self.setup.planned_count
    }

    /// Whether the run or shard was cancelled, or merged with some of it missing.
    pub fn is_partial(&self) -> bool {
        self.count() < rolls_in(self.shard.unwrap_or(Shard::WHOLE).chunks(self.planned_count()), self.planned_count())
    }

    /// The lowest total of each bin with its count, in ascending order.
    pub fn histogram(&self) -> &[(i64, u64)] {
        &self.histogram.bins
    }

    /// How many totals share a bin: 1, unless there were over a million different ones. Then it is
    /// the smallest power of two that leaves no more bins than that.
    pub fn bin_width(&self) -> u64 {
        1 << self.histogram.shift
    }

    /// The lowest total that was rolled.
    pub fn min(&self) -> Option<i64> {
        self.histogram.extremes.map(|(low, _)| low)
    }

    /// The highest total that was rolled.
    pub fn max(&self) -> Option<i64> {
        self.histogram.extremes.map(|(_, high)| high)
    }

    /// The mean total. It does not depend on the bins.
    pub fn mean(&self) -> f64 {
        quotient(&self.histogram.sum, self.count().into())
    }

    /// The sample variance. It does not depend on the bins.
    pub fn variance(&self) -> f64 {
        let (count, Histogram { sum, sum_of_squares, .. }) = (BigInt::from(self.count()), &self.histogram);
        quotient(&(&count * sum_of_squares - sum * sum), &count * (&count - 1))
    }

    /// The standard deviation.
    pub fn deviation(&self) -> f64 {
        self.variance().sqrt()
    }

    /// The 95% interval of the true mean, by Student's t.
    pub fn mean_interval(&self) -> (f64, f64) {
        let count = self.count() as f64;
        // For many rolls, the first term of its series about the normal is as good.
        let spread = StudentsT::new(0.0, 1.0, count - 1.0)
            .ok()
            .filter(|_| count < 1e4)
            .map_or(Z + (Z * Z * Z + Z) / (4.0 * count), |t| t.inverse_cdf(0.975));
        let margin = spread * (self.variance() / count).sqrt();
        (self.mean() - margin, self.mean() + margin)
    }

    /// The chance of a total in `totals`. A bin that is only partly in it counts in proportion,
    /// and widens the interval by all of its rolls.
    pub fn within(&self, totals: RangeInclusive<i64>) -> Estimate {
        let (mut surely, mut perhaps, mut likely) = (0, 0, 0.0);
        let (least, most) = self.histogram.extremes.unwrap_or_default();
        let first = self
            .histogram()
            .partition_point(|&(low, _)| low < totals.start() >> self.histogram.shift << self.histogram.shift);
        for &(low, count) in self.histogram()[first..].iter().take_while(|(low, _)| low <= totals.end()) {
            let bin = low.max(least)..=low.saturating_add_unsigned(self.bin_width() - 1).min(most);
            let inside = i128::from(*bin.end().min(totals.end())) - i128::from(*bin.start().max(totals.start())) + 1;
            let share = inside.max(0) as f64 / (bin.end().abs_diff(*bin.start()) as f64 + 1.0);
            surely += if share == 1.0 { count } else { 0 };
            perhaps += if share > 0.0 { count } else { 0 };
            likely += if share < 1.0 { share * count as f64 } else { 0.0 };
        }
        let rolls = self.count();
        Estimate {
            chance: (surely as f64 + likely) / rolls as f64,
            low: wilson(surely, rolls).0,
            high: wilson(perhaps, rolls).1,
        }
    }

    /// The chance of something that was seen in so many of the rolls.
    pub fn estimate(&self, seen: u64) -> Estimate {
        let (rolls, seen) = (self.count(), seen.min(self.count()));
        let (low, high) = wilson(seen, rolls);
        Estimate { chance: seen as f64 / rolls as f64, low, high }
    }

    /// The chance of this total or more.
    pub fn at_least(&self, total: i64) -> Estimate {
        self.within(total..=i64::MAX)
    }

    /// The chance of this total or less.
    pub fn at_most(&self, total: i64) -> Estimate {
        self.within(i64::MIN..=total)
    }

    /// The lowest bin that `percent` of the rolls, from 0 to 100, were in or under.
    pub fn percentile(&self, percent: f64) -> Option<i64> {
        let (wanted, mut so_far) = (percent.min(100.0) * self.count() as f64, 0);
        let found = self.histogram().iter().find(|&&(_, count)| {
            so_far += count;
            so_far as f64 * 100.0 >= wanted
        });
        found.zip(self.min()).map(|(&(total, _), min)| total.max(min))
    }
}

fn quotient(dividend: &BigInt, divisor: BigInt) -> f64 {
    dividend.to_f64().zip(divisor.to_f64()).map_or(f64::NAN, |(dividend, divisor)| dividend / divisor)
}

fn wilson(seen: u64, rolls: u64) -> (f64, f64) {
    let (hits, misses, rolls) = (seen as f64, (rolls - seen) as f64, rolls as f64);
    let (centre, margin) = (hits + Z * Z / 2.0, Z * (hits * misses / rolls.max(1.0) + Z * Z / 4.0).sqrt());
    let end = |sign: f64| (centre + sign * margin) / (rolls + Z * Z);
    (if seen == 0 { 0.0 } else { end(-1.0) }, if misses == 0.0 { 1.0 } else { end(1.0) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilson_intervals_solve_the_score_equation() {
        for (seen, rolls) in [(0, 10), (1, 10), (81, 263), (0, 1_000_000), (999, 1_000)] {
            let (share, (low, high)) = (seen as f64 / rolls as f64, wilson(seen, rolls));
            for end in [low, high].into_iter().filter(|&end| end > 0.0) {
                assert!(
                    ((share - end).abs() / (end * (1.0 - end) / rolls as f64).sqrt() - Z).abs() < 1e-9,
                    "{seen} of {rolls}"
                );
            }
            assert!(low <= share && share < high);
        }
    }
}
