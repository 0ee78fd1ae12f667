//! The range and the mean of a total: by formula where one serves, else from the exact odds,
//! else as outer bounds or an estimate.

use std::borrow::Borrow;
use std::ops::RangeInclusive;

use dicevm_compiler::DialectSpec;
use dicevm_vm::{Bound, Machine, Odds};
use serde::Serialize;

use crate::simulation::margin_of_mean;
use crate::total::Scale;
use crate::{Error, ErrorKind, Program, Roller, Total};

/// The lowest and highest totals of a [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Bounds {
    /// The `lowest` total, or the whole number under it if it is a fraction.
    #[serde(skip)]
    pub min: Option<i64>,
    /// The `highest` total, or the whole number over it if it is a fraction.
    #[serde(skip)]
    pub max: Option<i64>,
    /// `None` if there is no lowest total.
    #[serde(rename = "min")]
    pub lowest: Option<Total>,
    /// `None` if there is no highest total.
    #[serde(rename = "max")]
    pub highest: Option<Total>,
    /// If false, these are outer bounds: no total is outside them, but they may not be reached.
    pub exact: bool,
}

/// The mean total of a [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Average {
    /// The mean.
    pub value: f64,
    /// If true, it is the true mean, to nine digits (or nine decimal places, if it is under 1).
    /// If false, it is an estimate, and there may be no true mean.
    pub exact: bool,
    /// The 95% interval of an estimate that was made by rolling.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<(f64, f64)>,
}

impl Bounds {
    pub(crate) fn of_keys(
        lowest: Option<i64>,
        highest: Option<i64>,
        exact: bool,
        scale: Scale,
    ) -> Self {
        let lowest = lowest.map(|key| scale.total(key));
        let highest = highest.map(|key| scale.total(key));
        Self {
            min: lowest.map(Total::floor),
            max: highest.map(Total::ceil),
            lowest,
            highest,
            exact,
        }
    }

    /// The totals between them, which run to the end of the numbers where there is no bound.
    pub(crate) fn span(&self) -> RangeInclusive<Total> {
        self.lowest.unwrap_or(Total::MIN)..=self.highest.unwrap_or(Total::MAX)
    }

    /// The ends of odds that list every total.
    pub(crate) fn of_complete(odds: &Odds, scale: Scale) -> Self {
        let total = |&(total, _): &(i64, f64)| total;
        Self::of_keys(
            odds.outcomes.first().map(total),
            odds.outcomes.last().map(total),
            true,
            scale,
        )
    }

    /// The bounds by formula, made closer by the exact `odds` where they fall short.
    pub(crate) fn of<O: Borrow<Odds>>(
        program: &Program,
        work_left: &mut u64,
        odds: impl FnOnce() -> Option<O>,
    ) -> Self {
        let [mut low, mut high] = dicevm_vm::outer_bounds(program.code(), work_left);
        if let Some(odds) = (!low.exact || !high.exact).then(odds).flatten() {
            let odds = odds.borrow();
            for (bound, found) in [
                (&mut low, odds.outcomes.first()),
                (&mut high, odds.outcomes.last()),
            ] {
                let found = found.map(|&(total, _)| total);
                if odds.is_complete || found == bound.value {
                    *bound = Bound {
                        value: found,
                        exact: true,
                    };
                }
            }
        }
        Self::of_keys(
            low.value,
            high.value,
            low.exact && high.exact,
            program.scale(),
        )
    }
}

impl Program {
    /// The lowest and highest totals there are.
    ///
    /// ```
    /// let bounds = dicevm::compile("1d6/1d4")?.bounds();
    /// assert_eq!((bounds.min, bounds.max, bounds.exact), (Some(0), Some(6), true));
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self, &mut self.limits().odds_work, || {
            self.distribution()
                .ok()
                .map(|distribution| distribution.into_odds())
        })
    }

    /// The mean total. It is an error if a roll can fail.
    ///
    /// In the `dicexp` dialect this is that tool's figure, which divides as reals, and which is
    /// [`exact`](Average::exact) only where it is also the true mean.
    pub fn average(&self) -> Result<Average, Error> {
        let mean = self.mean()?;
        if DialectSpec::of(self.dialect()).averages_as_reals
            && let Some(figure) = dicevm_compiler::real_average(self.syntax(), self.facts())
        {
            // The two differ by rounding alone if they agree in twelve digits and in nine decimal places.
            let is_the_mean = (figure - mean.value).abs() <= (1e-12 * mean.value.abs()).min(1e-9);
            return Ok(Average {
                value: figure,
                exact: mean.exact && is_the_mean,
                interval: None,
            });
        }
        Ok(mean)
    }

    fn mean(&self) -> Result<Average, Error> {
        // Formulas count no dice or steps, and exact odds only those of loops.
        let has_open_loop = dicevm_vm::has_open_loop(self.code());
        let estimate = || self.estimate(has_open_loop);
        if !has_open_loop {
            if dicevm_vm::may_pass_limits(self.code()) {
                return estimate();
            }
            if let Some(value) =
                dicevm_vm::mean_by_formula(self.code(), &mut self.limits().odds_work)
            {
                return Ok(Average {
                    value: self.scale().unscaled(value),
                    exact: true,
                    interval: None,
                });
            }
        }
        match self.distribution() {
            Ok(distribution) => Ok(Average {
                value: distribution.mean(),
                exact: distribution.mean_is_sure(),
                interval: None,
            }),
            Err(error) if matches!(error.kind(), ErrorKind::Budget | ErrorKind::Limit) => {
                estimate()
            }
            Err(error) => Err(error),
        }
    }

    /// As many rolls as take no longer than the budget would, and the same ones each time.
    fn estimate(&self, has_open_loop: bool) -> Result<Average, Error> {
        const WORK_PER_STEP: u64 = 100;
        const MIN_ROLLS: usize = 4;
        const MAX_ROLLS: usize = 1 << 20;
        let budget = self.limits().odds_work / WORK_PER_STEP;
        let mut roller = Roller::seeded(0);
        let mut totals = vec![];
        if has_open_loop {
            // Only a roll can tell what it costs.
            let mut machine = Machine::default();
            let mut work = 0;
            while totals.len() < MIN_ROLLS || work < budget && totals.len() < MAX_ROLLS {
                let total = self.prepared().roll_counting_work(
                    &mut machine,
                    &mut roller.generator,
                    &mut work,
                );
                totals.push(total.map_err(|problem| self.error(problem))?);
            }
        } else {
            let rolls = (budget / dicevm_vm::most_work(self.code())).min(MAX_ROLLS as u64);
            totals.resize(MIN_ROLLS.max(rolls as usize), 0);
            roller.fill_keys(self, &mut totals)?;
        }
        let rolls = totals.len() as f64;
        let mean = totals.iter().map(|&total| i128::from(total)).sum::<i128>() as f64 / rolls;
        let variance = totals
            .iter()
            .map(|&total| (total as f64 - mean).powi(2))
            .sum::<f64>()
            / (rolls - 1.0);
        let margin = self
            .scale()
            .unscaled(margin_of_mean(variance, totals.len() as u64));
        let value = self.scale().unscaled(mean);
        Ok(Average {
            value,
            exact: false,
            interval: Some((value - margin, value + margin)),
        })
    }
}
