//! Exact odds, and the table engine that samples them.

mod contest;
mod running_sums;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use dicevm_compiler::syntax::{Infix, Kind};
use dicevm_vm::{AliasTable, Binary, Odds, Problem, ROUNDING_ALLOWANCE, is_true_mean};

pub use self::contest::Contest;
use self::running_sums::RunningSums;
use crate::total::Scale;
use crate::{Bounds, Error, ErrorKind, Generator, Outcome, Program, Roller, Total};

/// The exact chance of each total of a [`Program`].
///
/// Where the result is a word, a list or a record, see [`outcomes`](Self::outcomes). The other
/// methods are of the one number that [`Roller::roll`] gives for it.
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
    /// `None` for chances that were given, and not worked out.
    program: Option<Program>,
    /// Its totals are keys.
    odds: Odds,
    scale: Scale,
    /// Worked out when first asked for, since the chances alone do not need it.
    assurance: OnceLock<Assurance>,
    running_sums: RunningSums,
}

/// What holds of every roll, even those that the odds leave out.
#[derive(Clone, Copy, Debug)]
struct Assurance {
    bounds: Bounds,
    mean_is_sure: bool,
    deviation_is_sure: bool,
    /// What it took to show this.
    work: u64,
}

impl Program {
    /// Works out the exact odds.
    ///
    /// It is an error if a roll can fail, or if the work would pass the budget in the program's
    /// [`Limits`](crate::Limits).
    pub fn distribution(&self) -> Result<Distribution, Error> {
        let odds = dicevm_vm::odds(self.code()).map_err(|problem| self.error(problem))?;
        Ok(Distribution::new(Some(self.clone()), odds))
    }
}

impl Distribution {
    pub(crate) fn new(program: Option<Program>, odds: Odds) -> Self {
        let scale = program.as_ref().map_or(Scale::WHOLE, Program::scale);
        Self {
            program,
            odds,
            scale,
            assurance: OnceLock::new(),
            running_sums: RunningSums::default(),
        }
    }

    /// Odds that no program gave, from some totals and their weights. The weights need not add up to 1.
    ///
    /// ```
    /// let loaded = dicevm::Distribution::from_weights([(1, 1.0), (6, 3.0)])?;
    /// assert_eq!((loaded.exactly(6), loaded.mean()), (0.75, 4.75));
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn from_weights(weights: impl IntoIterator<Item = (i64, f64)>) -> Result<Self, Error> {
        let refusal = || {
            Error::placeless(Problem::new(
                ErrorKind::Invalid,
                "weights must be 0 or more, and not all 0",
            ))
        };
        let mut by_total = BTreeMap::<i64, f64>::new();
        for (total, weight) in weights {
            if weight < 0.0 {
                return Err(refusal());
            }
            *by_total.entry(total).or_default() += weight;
        }
        let sum: f64 = by_total.values().sum();
        if !sum.is_normal() {
            return Err(refusal());
        }
        let possible = by_total.into_iter().filter(|&(_, weight)| weight > 0.0);
        let outcomes = possible
            .map(|(total, weight)| (total, weight / sum))
            .collect();
        Ok(Self::new(
            None,
            Odds {
                outcomes,
                rows: None,
                tail: 0.0,
                given: None,
                is_complete: true,
                work: 0,
            },
        ))
    }

    /// The program that these are the odds of, if there is one.
    pub fn program(&self) -> Option<&Program> {
        self.program.as_ref()
    }

    /// Each total with its chance, in ascending order.
    pub fn totals(&self) -> impl ExactSizeIterator<Item = (Total, f64)> {
        self.scale.totals(self.keys())
    }

    /// The same as integers. It is empty where the program [may end on a fraction](Program::may_end_on_fraction).
    pub fn pmf(&self) -> &[(i64, f64)] {
        if self.scale.is_whole() {
            self.keys()
        } else {
            &[]
        }
    }

    pub(crate) fn keys(&self) -> &[(i64, f64)] {
        &self.odds.outcomes
    }

    /// Each whole outcome with its chance, in ascending order of its total.
    ///
    /// ```
    /// let odds = dicevm::compile(r#"let n = 1d4 in (hit: n > 1, with: if n == 4 then "style" else "luck")"#)?;
    /// let outcomes: Vec<_> = odds.distribution()?.outcomes().map(|(it, chance)| format!("{it} {chance}")).collect();
    /// assert_eq!(outcomes, [
    ///     r#"(hit: 0, with: "luck") 0.25"#,
    ///     r#"(hit: 1, with: "style") 0.25"#,
    ///     r#"(hit: 1, with: "luck") 0.5"#,
    /// ]);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn outcomes(&self) -> impl ExactSizeIterator<Item = (Outcome, f64)> {
        self.rows()
            .map(|(row, chance)| (self.outcome_of(row), chance))
    }

    pub(crate) fn outcome_of(&self, row: &[i64]) -> Outcome {
        match &self.program {
            Some(program) if self.odds.rows.is_some() || program.code().record().is_none() => {
                program.outcome_of(row)
            }
            Some(_) | None => Outcome::Number(row[0]),
        }
    }

    /// Each outcome as the VM has it, with its total first.
    pub(crate) fn rows(&self) -> impl ExactSizeIterator<Item = (&[i64], f64)> {
        let Odds {
            outcomes: totals,
            rows,
            ..
        } = &self.odds;
        (0..rows.as_ref().map_or(totals.len(), Vec::len)).map(move |index| match rows {
            Some(rows) => (&*rows[index].0, rows[index].1),
            None => (std::slice::from_ref(&totals[index].0), totals[index].1),
        })
    }

    /// The chance that was cut off. It is under 1e-12, and 0 unless dice explode, or a loop counts without bound.
    pub fn tail(&self) -> f64 {
        self.odds.tail
    }

    /// If the program has a `given`, the chance that its tests hold. All the other chances are among those rolls.
    ///
    /// ```
    /// let odds = dicevm::compile("let n = 1d20 in n given n > 15")?.distribution()?;
    /// assert_eq!((odds.given(), odds.mean()), (Some(0.25), 18.0));
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn given(&self) -> Option<f64> {
        self.odds.given
    }

    /// How much of the budget in [`Limits::odds_work`](crate::Limits::odds_work) it took, with its
    /// [`bounds`](Self::bounds) and the checks on its mean and deviation.
    pub fn work(&self) -> u64 {
        self.odds.work + self.assurance().work
    }

    /// The lowest and highest totals there are, tail included.
    pub fn bounds(&self) -> Bounds {
        self.assurance().bounds
    }

    pub(crate) fn into_odds(self) -> Odds {
        self.odds
    }

    /// The chance of this total.
    pub fn exactly(&self, total: impl Into<Total>) -> f64 {
        let total = total.into();
        self.within(total..=total)
    }

    /// The chance of a total in `totals`.
    ///
    /// It is 1 only for a certainty, and 0 only for an impossibility. A chance that is too faint to
    /// be listed, since it is under the [`tail`](Self::tail) or under 1e-300, is [`f64::MIN_POSITIVE`].
    pub fn within<T: Into<Total> + Copy>(&self, totals: RangeInclusive<T>) -> f64 {
        let keys = self.scale.keys(totals);
        let listed = self.listed_within(&keys);
        if listed > 0.0 && listed < 0.5 {
            return listed;
        }
        let span = self.scale.keys(self.bounds().span());
        let is_outside = keys.is_empty() || keys.end() < span.start() || span.end() < keys.start();
        if keys.start() <= span.start() && span.end() <= keys.end() {
            1.0
        } else if listed == 0.0 && (is_outside || self.odds.is_complete || self.is_true_gap(&keys))
        {
            0.0
        } else {
            listed.clamp(f64::MIN_POSITIVE, 1_f64.next_down())
        }
    }

    /// Whether some keys that are not listed cannot be in the tail either, as 6 cannot for `1d6!`. This is known only
    /// for one term of dice, whose tail lies beyond its faintest totals. With two, each has a tail among the other's.
    pub(crate) fn is_true_gap(&self, keys: &RangeInclusive<i64>) -> bool {
        let Some(syntax) = self.program.as_ref().map(Program::syntax) else {
            return false;
        };
        let above = self.keys().partition_point(|(key, _)| key <= keys.end());
        let is_distinct = |index: usize| {
            self.keys()
                .get(index)
                .is_some_and(|&(_, chance)| chance > 1e3 * self.tail())
        };
        if self.tail() == 0.0 || !is_distinct(above) || !is_distinct(above.wrapping_sub(1)) {
            return false;
        }
        let mut others = (0..=syntax.root())
            .map(|id| syntax[id].kind)
            .filter(|kind| {
                let is_arithmetic = matches!(
                    kind,
                    Kind::Infix {
                        operator: Infix::Apply(Binary::Add | Binary::Subtract | Binary::Multiply),
                        ..
                    }
                );
                !is_arithmetic
                    && !matches!(
                        kind,
                        Kind::Number(_) | Kind::Parameter(_) | Kind::Parentheses(_)
                    )
            });
        matches!(
            (others.next(), others.next()),
            (Some(Kind::Dice { .. }), None)
        )
    }

    /// The sum of the listed chances of some keys. For an open range, the first call builds a table to search.
    pub(crate) fn listed_within(&self, keys: &RangeInclusive<i64>) -> f64 {
        let all = self.keys();
        let first = all.partition_point(|(key, _)| key < keys.start());
        let end = all.partition_point(|(key, _)| key <= keys.end()).max(first);
        if *keys.end() == i64::MAX {
            self.running_sums.of_last(end - first, all)
        } else if *keys.start() == i64::MIN {
            self.running_sums.of_first(end - first, all)
        } else {
            all[first..end]
                .iter()
                .fold(0.0, |sum, &(_, chance)| sum + chance)
        }
    }

    /// The chance of the outcomes that match one that is [wanted](Outcome::matches).
    pub fn chance(&self, wanted: &Outcome) -> Result<f64, Error> {
        let chances = crate::outcome::matching(
            wanted,
            self.outcomes(),
            self.program.iter().flat_map(Program::words),
        )?;
        let is_certain = chances.len() == self.rows().len() && self.odds.is_complete;
        Ok(if is_certain {
            1.0
        } else {
            chances
                .iter()
                .fold(0.0, |sum, chance| sum + chance)
                .min(1_f64.next_down())
        })
    }

    /// The chance of this total or more.
    pub fn at_least(&self, total: impl Into<Total>) -> f64 {
        self.within(total.into()..=Total::MAX)
    }

    /// The chance of this total or less.
    pub fn at_most(&self, total: impl Into<Total>) -> f64 {
        self.within(Total::MIN..=total.into())
    }

    /// The mean of the totals that are listed. See [`mean_is_sure`](Self::mean_is_sure).
    pub fn mean(&self) -> f64 {
        let median = self.key_at(50.0);
        self.scale.unscaled(median as f64) + self.moment(median, |offset| offset)
    }

    /// Whether [`mean`](Self::mean) is shown to be the true mean, to nine digits (or nine decimal
    /// places, if it is under 1).
    ///
    /// It is not if the [`tail`](Self::tail) may carry weight or hide a roll that fails, if there may
    /// be no mean at all, or if huge totals cancel.
    ///
    /// ```
    /// assert!(dicevm::compile("8d6!")?.distribution()?.mean_is_sure());
    /// assert!(!dicevm::compile("2**count(1d2!)")?.distribution()?.mean_is_sure());
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn mean_is_sure(&self) -> bool {
        self.assurance().mean_is_sure
    }

    /// Whether [`deviation`](Self::deviation) and [`variance`](Self::variance) are shown to be the true
    /// ones, to six digits of the deviation (or six decimal places, if it is under 1).
    pub fn deviation_is_sure(&self) -> bool {
        self.assurance().deviation_is_sure
    }

    /// The mean, if it [is sure](Self::mean_is_sure) and the totals are not the places of words.
    pub fn sure_mean(&self) -> Option<f64> {
        (self.has_amounts() && self.mean_is_sure()).then(|| self.mean())
    }

    /// The variance, likewise.
    pub fn sure_variance(&self) -> Option<f64> {
        (self.has_amounts() && self.deviation_is_sure()).then(|| self.variance())
    }

    fn has_amounts(&self) -> bool {
        !self.program.as_ref().is_some_and(Program::total_is_a_word)
    }

    fn assurance(&self) -> &Assurance {
        self.assurance.get_or_init(|| {
            let program = match &self.program {
                Some(program) if !self.odds.is_complete => program,
                Some(_) | None => {
                    // With no program, nothing says where the totals end that were too faint to list.
                    let bounds = if self.odds.is_complete {
                        Bounds::of_complete(&self.odds, self.scale)
                    } else {
                        Bounds::of_keys(None, None, false, self.scale)
                    };
                    let mut work_left = self
                        .program
                        .as_ref()
                        .map_or(0, |program| program.limits().odds_work);
                    let mean_is_sure = self.mean_withstands(0.0, &mut work_left);
                    return Assurance {
                        bounds,
                        mean_is_sure,
                        deviation_is_sure: true,
                        work: 0,
                    };
                }
            };
            let budget = program.limits().odds_work - self.odds.work;
            let mut work_left = budget;
            let bounds = Bounds::of(program, &mut work_left, || Some(&self.odds));
            let weight = dicevm_vm::tail_weight(
                program.code(),
                &self.odds,
                self.key_at(50.0),
                &mut work_left,
            );
            let unscaled = |figure| self.scale.unscaled(figure);
            Assurance {
                bounds,
                mean_is_sure: weight.is_some_and(|weight| {
                    self.mean_withstands(unscaled(weight.mean), &mut work_left)
                }),
                deviation_is_sure: weight.is_some_and(|weight| {
                    self.deviation_withstands(unscaled(unscaled(weight.variance)))
                }),
                work: budget - work_left,
            }
        })
    }

    /// Whether the mean is still true if the tail moves it by `tail_weight`.
    fn mean_withstands(&self, tail_weight: f64, work_left: &mut u64) -> bool {
        let mean = self.mean();
        let rounding = ROUNDING_ALLOWANCE * self.moment(self.key_at(50.0), f64::abs);
        if is_true_mean(mean, tail_weight + rounding) {
            return true;
        }
        // Both allowances are generous, so a formula may yet bear the mean out.
        let by_formula = self
            .program
            .as_ref()
            .and_then(|program| dicevm_vm::mean_by_formula(program.code(), work_left));
        by_formula.is_some_and(|by_formula| {
            is_true_mean(mean, (mean - self.scale.unscaled(by_formula)).abs())
        })
    }

    /// Whether the deviation is still true if the tail moves the variance by `tail_weight`.
    fn deviation_withstands(&self, tail_weight: f64) -> bool {
        let variance = self.variance();
        let deviation = variance.sqrt();
        (variance + tail_weight).sqrt() - deviation <= 1e-6 * deviation.max(1.0)
    }

    /// The mean squared distance of the total from its mean.
    pub fn variance(&self) -> f64 {
        let median = self.key_at(50.0);
        let mean = self.moment(median, |offset| offset);
        self.moment(median, |offset| (offset - mean) * (offset - mean))
    }

    /// The standard deviation.
    pub fn deviation(&self) -> f64 {
        self.variance().sqrt()
    }

    /// Totals are taken from a `centre`, since large ones are not exact as floats.
    fn moment(&self, centre: i64, weigh: impl Fn(f64) -> f64) -> f64 {
        let offset = |key: i64| {
            self.scale
                .unscaled((i128::from(key) - i128::from(centre)) as f64)
        };
        self.keys()
            .iter()
            .map(|&(key, chance)| weigh(offset(key)) * chance)
            .sum()
    }

    /// The lowest total that `percent` of rolls, from 0 to 100, are at or under.
    pub fn total_at(&self, percent: f64) -> Total {
        self.scale.total(self.key_at(percent))
    }

    /// The lowest whole number that `percent` of rolls, from 0 to 100, are at or under.
    pub fn percentile(&self, percent: f64) -> i64 {
        self.total_at(percent).ceil()
    }

    fn key_at(&self, percent: f64) -> i64 {
        // Rounding must not carry the median of `3d6` past 10.
        let wanted = percent / 100.0 * (1.0 - 1e-12);
        if percent < 100.0 {
            let mut so_far = 0.0;
            for &(key, chance) in self.keys() {
                so_far += chance;
                if so_far >= wanted {
                    return key;
                }
            }
        }
        self.keys().last().map_or(0, |&(key, _)| key)
    }

    /// Builds the table engine for these odds. Keep it, to use it again. It refuses totals that may be fractions.
    pub fn sampler(&self) -> Result<Sampler, Error> {
        if let Some(program) = &self.program {
            program.check_is_whole("Roller::fill_values")?;
        }
        Ok(self.sampler_of_keys())
    }

    pub(crate) fn sampler_of_keys(&self) -> Sampler {
        Sampler(AliasTable::new(self.keys()))
    }
}

#[cfg(feature = "report")]
impl Distribution {
    /// Whether every outcome that is possible is listed.
    pub(crate) fn is_complete(&self) -> bool {
        self.odds.is_complete
    }

    pub(crate) fn scale(&self) -> Scale {
        self.scale
    }

    pub(crate) fn bytes_of_rows(&self) -> usize {
        self.odds
            .rows
            .iter()
            .flatten()
            .map(|pair| size_of_val(pair) + size_of_val(&*pair.0))
            .sum()
    }

    /// The odds of some number that the listed outcomes give, such as a field's. Only a `program` that gives just
    /// that number can tell what it may be in the tail.
    pub(crate) fn part(&self, pmf: Vec<(i64, f64)>, program: Option<Program>) -> Self {
        let odds = Odds {
            outcomes: pmf,
            rows: None,
            tail: self.tail(),
            given: self.given(),
            is_complete: self.is_complete(),
            work: 0,
        };
        let part = Self::new(program, odds);
        if part.program.is_none() && !self.is_complete() {
            let bounds = Bounds::of_keys(None, None, false, Scale::WHOLE);
            part.assurance.get_or_init(|| Assurance {
                bounds,
                mean_is_sure: false,
                deviation_is_sure: false,
                work: 0,
            });
        }
        part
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
        roller.fill_from_table(&self.0, totals);
    }
}
