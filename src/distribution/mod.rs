//! Exact odds, and the table engine that samples them.

mod contest;
mod running_sums;

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use dicevm_vm::{AliasTable, Odds, ROUNDING_ALLOWANCE, TailWeight, is_true_mean};

pub use self::contest::Contest;
use self::running_sums::RunningSums;
use crate::{Bounds, Error, Generator, Outcome, Program, Roller};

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
    program: Program,
    odds: Odds,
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
        Ok(Distribution {
            program: self.clone(),
            odds,
            assurance: OnceLock::new(),
            running_sums: RunningSums::default(),
        })
    }
}

impl Distribution {
    /// The program that these are the odds of.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Each total with its chance, in ascending order.
    pub fn pmf(&self) -> &[(i64, f64)] {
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
        self.rows().map(|(row, chance)| (self.program.outcome_of(row), chance))
    }

    /// Each outcome as the VM has it, with its total first.
    pub(crate) fn rows(&self) -> impl ExactSizeIterator<Item = (&[i64], f64)> {
        let Odds { outcomes: totals, rows, .. } = &self.odds;
        (0..rows.as_ref().map_or(totals.len(), Vec::len)).map(move |index| match rows {
            Some(rows) => (&*rows[index].0, rows[index].1),
            None => (std::slice::from_ref(&totals[index].0), totals[index].1),
        })
    }

    /// The chance that was cut off. It is under 1e-12, and 0 unless dice explode or a loop may go on.
    pub fn tail(&self) -> f64 {
        self.odds.tail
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
    pub fn exactly(&self, total: i64) -> f64 {
        self.within(total..=total)
    }

    /// The chance of a total in `totals`. It is 1 just where they cover the [`bounds`](Self::bounds).
    pub fn within(&self, totals: RangeInclusive<i64>) -> f64 {
        self.chance_of(totals, |listed| listed.iter().fold(0.0, |sum, &(_, chance)| sum + chance))
    }

    /// `add_up` is given the part of the `pmf` that is within `totals`.
    fn chance_of(&self, totals: RangeInclusive<i64>, add_up: impl FnOnce(&[(i64, f64)]) -> f64) -> f64 {
        let first = self.pmf().partition_point(|(total, _)| total < totals.start());
        let end = self.pmf().partition_point(|(total, _)| total <= totals.end()).max(first);
        let listed = &self.pmf()[first..end];
        if listed.len() == self.pmf().len() && totals.contains(&self.lowest()) && totals.contains(&self.highest()) {
            return 1.0;
        }
        add_up(listed).min(1_f64.next_down())
    }

    /// The chance of this total or more. The first call builds a table, and later ones only search it.
    ///
    /// It is 1 only for a certainty, and 0 only for an impossibility. A chance that is too faint to
    /// be listed, since it is under the [`tail`](Self::tail) or under 1e-300, is [`f64::MIN_POSITIVE`].
    pub fn at_least(&self, total: i64) -> f64 {
        let chance = self.chance_of(total..=i64::MAX, |listed| self.running_sums.of_last(listed.len(), self.pmf()));
        if chance == 0.0 && total <= self.highest() { f64::MIN_POSITIVE } else { chance }
    }

    /// The chance of this total or less, with the same care as [`at_least`](Self::at_least).
    pub fn at_most(&self, total: i64) -> f64 {
        let chance = self.chance_of(i64::MIN..=total, |listed| self.running_sums.of_first(listed.len(), self.pmf()));
        if chance == 0.0 && total >= self.lowest() { f64::MIN_POSITIVE } else { chance }
    }

    fn lowest(&self) -> i64 {
        self.bounds().min.unwrap_or(i64::MIN)
    }

    fn highest(&self) -> i64 {
        self.bounds().max.unwrap_or(i64::MAX)
    }

    /// The mean of the totals that are listed. See [`mean_is_sure`](Self::mean_is_sure).
    pub fn mean(&self) -> f64 {
        let median = self.percentile(50.0);
        median as f64 + self.moment(median, |offset| offset)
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

    fn assurance(&self) -> &Assurance {
        self.assurance.get_or_init(|| {
            let budget = self.program.limits().odds_work - self.odds.work;
            let mut work_left = budget;
            let (bounds, weight) = if self.odds.is_complete {
                (Bounds::of_complete(&self.odds), Some(TailWeight { mean: 0.0, variance: 0.0 }))
            } else {
                let bounds = Bounds::of(&self.program, &mut work_left, || Some(&self.odds));
                let median = self.percentile(50.0);
                (bounds, dicevm_vm::tail_weight(self.program.code(), self.tail(), median, &mut work_left))
            };
            Assurance {
                bounds,
                mean_is_sure: weight.is_some_and(|weight| self.mean_withstands(weight.mean, &mut work_left)),
                deviation_is_sure: weight.is_some_and(|weight| self.deviation_withstands(weight.variance)),
                work: budget - work_left,
            }
        })
    }

    /// Whether the mean is still true if the tail moves it by `tail_weight`.
    fn mean_withstands(&self, tail_weight: f64, work_left: &mut u64) -> bool {
        let mean = self.mean();
        let rounding = ROUNDING_ALLOWANCE * self.moment(self.percentile(50.0), f64::abs);
        if is_true_mean(mean, tail_weight + rounding) {
            return true;
        }
        // Both allowances are generous, so a formula may yet bear the mean out.
        dicevm_vm::mean_by_formula(self.program.code(), work_left)
            .is_some_and(|by_formula| is_true_mean(mean, (mean - by_formula).abs()))
    }

    /// Whether the deviation is still true if the tail moves the variance by `tail_weight`.
    fn deviation_withstands(&self, tail_weight: f64) -> bool {
        let variance = self.variance();
        let deviation = variance.sqrt();
        (variance + tail_weight).sqrt() - deviation <= 1e-6 * deviation.max(1.0)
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
        if percent < 100.0 {
            let mut so_far = 0.0;
            for &(total, chance) in self.pmf() {
                so_far += chance;
                if so_far >= wanted {
                    return total;
                }
            }
        }
        self.pmf().last().map_or(0, |&(total, _)| total)
    }

    /// Builds the table engine for these odds. Keep it, to use it again.
    pub fn sampler(&self) -> Sampler {
        Sampler(AliasTable::new(self.pmf()))
    }
}

#[cfg(feature = "report")]
impl Distribution {
    /// Whether every outcome that is possible is listed.
    pub(crate) fn is_complete(&self) -> bool {
        self.odds.is_complete
    }

    pub(crate) fn bytes_of_rows(&self) -> usize {
        self.odds.rows.iter().flatten().map(|pair| size_of_val(pair) + size_of_val(&*pair.0)).sum()
    }

    /// The odds of some number that the listed outcomes give, such as a field's. Nothing is known of
    /// that number in the tail, so the figures are those of `pmf` alone.
    pub(crate) fn part(&self, pmf: Vec<(i64, f64)>) -> Self {
        let odds = Odds { outcomes: pmf, rows: None, tail: self.tail(), is_complete: self.is_complete(), work: 0 };
        let bounds = Bounds::of_complete(&odds);
        let assurance = Assurance { bounds, mean_is_sure: true, deviation_is_sure: true, work: 0 };
        Self { program: self.program.clone(), odds, assurance: assurance.into(), running_sums: RunningSums::default() }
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
