//! The range and the mean of a total: by formula where one serves, else from the exact odds,
//! else as outer bounds or an estimate.

use std::borrow::Borrow;

use dicevm_vm::{Limit, Odds};

use crate::{Dialect, Error, ErrorKind, Program, Roller};

/// The lowest and highest totals of a [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bounds {
    /// `None` if there is no lowest total.
    pub min: Option<i64>,
    /// `None` if there is no highest total.
    pub max: Option<i64>,
    /// If false, these are outer bounds: no total is outside them, but they may not be reached.
    pub exact: bool,
}

/// The mean total of a [`Program`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Average {
    /// The mean.
    pub value: f64,
    /// If false, it is an estimate from rolling.
    pub exact: bool,
}

impl Bounds {
    pub(crate) fn of<O: Borrow<Odds>>(program: &Program, odds: impl FnOnce() -> Option<O>) -> Self {
        let [mut low, mut high] = dicevm_vm::outer_bounds(program.code());
        if let Some(odds) = (!low.exact || !high.exact).then(odds).flatten() {
            let odds = odds.borrow();
            for (limit, found) in [(&mut low, odds.outcomes.first()), (&mut high, odds.outcomes.last())] {
                let found = found.map(|&(total, _)| total);
                if odds.is_complete || found == limit.value {
                    *limit = Limit { value: found, exact: true };
                }
            }
        }
        Self { min: low.value, max: high.value, exact: low.exact && high.exact }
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
        Bounds::of(self, || self.distribution().ok().map(|distribution| distribution.into_odds()))
    }

    /// The mean total. It is an error if a roll can fail.
    ///
    /// In the `dicexp` dialect this is that tool's figure, which divides as reals.
    /// [`distribution`](Self::distribution) always has the true mean.
    pub fn average(&self) -> Result<Average, Error> {
        let tools_figure =
            (self.dialect() == Dialect::Dicexp).then(|| dicevm_compiler::real_average(self.tree())).flatten();
        if let Some(value) = tools_figure.or_else(|| dicevm_vm::mean_by_formula(self.code())) {
            return Ok(Average { value, exact: true });
        }
        match self.distribution() {
            Ok(distribution) => Ok(Average { value: distribution.mean(), exact: true }),
            Err(error) if matches!(error.kind(), ErrorKind::Budget | ErrorKind::Limit) => self.estimate(),
            Err(error) => Err(error),
        }
    }

    /// As many rolls as take no longer than the budget would, and the same ones each time.
    fn estimate(&self) -> Result<Average, Error> {
        const WORK_PER_STEP: u64 = 100;
        let rolls = self.limits().odds_work / WORK_PER_STEP / dicevm_vm::most_work(self.code());
        let mut totals = vec![0; rolls.clamp(4, 1 << 20) as usize];
        Roller::seeded(0).fill(self, &mut totals)?;
        Ok(Average {
            value: totals.iter().map(|&total| i128::from(total)).sum::<i128>() as f64 / totals.len() as f64,
            exact: false,
        })
    }
}
