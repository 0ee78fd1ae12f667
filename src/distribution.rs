//! Exact odds, and the table engine that samples them.

use std::ops::RangeInclusive;

use dicevm_vm::{AliasTable, Odds};

use crate::{Bounds, Error, Generator, Program, Roller};

/// The exact chance of each total of a [`Program`].
///
/// Chances are right to within rounding, except that the far [`tail`](Self::tail) of an unbounded
/// roll is cut off, and that chances under 1e-300 are taken as 0.
///
/// ```
/// let odds = dicevm::compile("2d20kh1")?.distribution()?;
/// assert!((odds.mean() - 13.825).abs() < 1e-12);
/// assert!((odds.at_least(11) - 0.75).abs() < 1e-12);
/// assert_eq!(odds.percentile(50.0), 15);
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Distribution {
    program: Program,
    odds: Odds,
}

impl Program {
    /// Works out the exact odds.
    ///
    /// It is an error if a roll can fail, or if the work would pass the budget in the program's
    /// [`Limits`](crate::Limits).
    pub fn distribution(&self) -> Result<Distribution, Error> {
        let odds = dicevm_vm::odds(self.code()).map_err(|problem| self.error(problem))?;
        Ok(Distribution { program: self.clone(), odds })
    }
}

impl Distribution {
    /// Each total with its chance, in ascending order.
    pub fn pmf(&self) -> &[(i64, f64)] {
        &self.odds.outcomes
    }

    /// The chance that was cut off. It is under 1e-12, and 0 unless dice explode.
    pub fn tail(&self) -> f64 {
        self.odds.tail
    }

    /// How much of the budget in [`Limits::odds_work`](crate::Limits::odds_work) it took.
    pub fn work(&self) -> u64 {
        self.odds.work
    }

    /// The lowest and highest totals there are, tail included.
    pub fn bounds(&self) -> Bounds {
        Bounds::of(&self.program, || Some(&self.odds))
    }

    pub(crate) fn into_odds(self) -> Odds {
        self.odds
    }

    /// The chance of this total.
    pub fn exactly(&self, total: i64) -> f64 {
        self.within(total..=total)
    }

    /// The chance of a total in `totals`.
    pub fn within(&self, totals: RangeInclusive<i64>) -> f64 {
        let from = &self.pmf()[self.pmf().partition_point(|(total, _)| total < totals.start())..];
        from.iter()
            .take_while(|(total, _)| total <= totals.end())
            .fold(0.0, |sum: f64, &(_, chance)| sum + chance)
            .min(1.0)
    }

    /// The chance of this total or more.
    pub fn at_least(&self, total: i64) -> f64 {
        self.within(total..=i64::MAX)
    }

    /// The chance of this total or less.
    pub fn at_most(&self, total: i64) -> f64 {
        self.within(i64::MIN..=total)
    }

    /// The mean total.
    pub fn mean(&self) -> f64 {
        let median = self.percentile(50.0);
        median as f64 + self.moment(median, |offset| offset)
    }

    /// The mean squared distance of the total from its mean.
    pub fn variance(&self) -> f64 {
        let median = self.percentile(50.0);
        let mean = self.moment(median, |offset| offset);
        self.moment(median, |offset| (offset - mean) * (offset - mean))
    }

    /// The standard deviation.
    pub fn deviation(&self) -> f64 {
        self.variance().sqrt()
    }

    /// Totals are taken from a `centre`, since large ones are not exact as floats.
    fn moment(&self, centre: i64, weigh: impl Fn(f64) -> f64) -> f64 {
        self.pmf().iter().map(|&(total, chance)| weigh((i128::from(total) - i128::from(centre)) as f64) * chance).sum()
    }

    /// The lowest total that `percent` of rolls, from 0 to 100, are at or under.
    pub fn percentile(&self, percent: f64) -> i64 {
        // Rounding must not carry the median of `3d6` past 10.
        let wanted = percent / 100.0 * (1.0 - 1e-12);
        let mut so_far = 0.0;
        let found = self.pmf().iter().find(|&&(_, chance)| {
            so_far += chance;
            so_far >= wanted && percent < 100.0
        });
        found.or(self.pmf().last()).map_or(0, |&(total, _)| total)
    }

    /// Builds the table engine for these odds. Keep it, to use it again.
    pub fn sampler(&self) -> Sampler {
        Sampler(AliasTable::new(self.pmf()))
    }
}

/// The table engine: totals drawn from a [`Distribution`] at the cost of about one die each.
///
/// It rolls no dice, and never gives a total from the tail that was cut.
#[derive(Clone, Debug)]
pub struct Sampler(AliasTable);

impl Sampler {
    /// One total.
    #[inline]
    pub fn sample<G: Generator>(&self, roller: &mut Roller<G>) -> i64 {
        self.0.total(roller.generator.next_word())
    }

    /// Fills `totals` with independent totals.
    pub fn fill<G: Generator>(&self, roller: &mut Roller<G>, totals: &mut [i64]) {
        self.0.fill(&mut roller.generator, totals);
    }
}
