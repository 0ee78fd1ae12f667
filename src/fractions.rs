//! Exact odds as fractions in lowest terms.

use std::fmt;
use std::ops::RangeInclusive;

use dicevm_vm::{FractionOdds, LowestTerms};
use num_bigint::{BigInt, BigUint};
use num_rational::{BigRational, Ratio};
use num_traits::ToPrimitive;

use crate::total::Scale;
use crate::{Error, Outcome, Program, Total};

/// A chance in lowest terms, of any size. It is always written with a slash, as `7/432` or `1/1`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fraction(Ratio<BigUint>);

impl Fraction {
    fn of_lowest_terms((numerator, denominator): LowestTerms) -> Self {
        Self(Ratio::new_raw(numerator, denominator))
    }

    /// The number above the slash, in decimal.
    pub fn numerator(&self) -> String {
        self.0.numer().to_string()
    }

    /// The number below the slash, in decimal.
    pub fn denominator(&self) -> String {
        self.0.denom().to_string()
    }

    /// The nearest float, which is 0 for a chance under about 2e-324.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().expect("the denominator is above 0")
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}/{}", self.0.numer(), self.0.denom()))
    }
}

impl fmt::Debug for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The chance of each total of a [`Program`], with nothing rounded and nothing cut off.
///
/// Where the result is a word, a list or a record, see [`outcomes`](Self::outcomes). The other
/// methods are of the one number that [`Roller::roll`](crate::Roller::roll) gives for it.
///
/// It lists every possible total, even those too faint for a [`Distribution`](crate::Distribution).
#[derive(Clone, Debug)]
pub struct Fractions {
    /// `None` for an output of AnyDice, whose totals are plain whole numbers.
    program: Option<Program>,
    totals: Vec<(i64, Fraction)>,
    /// Where the result is a record: each of its rows, as the VM has them.
    rows: Option<Vec<(Box<[i64]>, Fraction)>>,
    /// Of the `totals`, so that a sum of them is reduced only once.
    common_denominator: BigUint,
    given: Option<Fraction>,
    work: u64,
}

impl Program {
    /// Works out the odds as exact fractions.
    ///
    /// ```
    /// let odds = dicevm::compile("4d6kh3")?.fractions()?;
    /// assert_eq!(odds.exactly(18).to_string(), "7/432");
    /// assert_eq!(odds.at_least(3).to_string(), "1/1");
    ///
    /// let endless = dicevm::compile("1d6!")?.fractions().unwrap_err();
    /// assert_eq!(endless.kind(), dicevm::ErrorKind::Endless);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    ///
    /// Dice that explode, and a `loop` that counts without bound, have endlessly many results. For those it
    /// is an error of kind [`Endless`](crate::ErrorKind::Endless). It is also an error wherever
    /// [`distribution`](Self::distribution) is. Long numbers take more of the same budget, so some
    /// programs have a distribution and no fractions.
    pub fn fractions(&self) -> Result<Fractions, Error> {
        let odds = dicevm_vm::fraction_odds(self.code()).map_err(|problem| self.error(problem))?;
        Ok(Fractions::new(Some(self.clone()), odds))
    }
}

fn as_fractions<T>(chances: Vec<(T, LowestTerms)>) -> Vec<(T, Fraction)> {
    chances
        .into_iter()
        .map(|(outcome, chance)| (outcome, Fraction::of_lowest_terms(chance)))
        .collect()
}

impl Fractions {
    pub(crate) fn new(program: Option<Program>, odds: FractionOdds) -> Self {
        Self {
            program,
            totals: as_fractions(odds.outcomes),
            rows: odds.rows.map(as_fractions),
            common_denominator: odds.common_denominator,
            given: odds.given.map(Fraction::of_lowest_terms),
            work: odds.work,
        }
    }

    fn scale(&self) -> Scale {
        self.program.as_ref().map_or(Scale::WHOLE, Program::scale)
    }

    /// The chances of the totals that floats can hold.
    #[cfg(feature = "anydice")]
    pub(crate) fn in_floats(&self) -> dicevm_vm::Odds {
        let rounded = self
            .totals
            .iter()
            .map(|(total, chance)| (*total, chance.to_f64()));
        let outcomes: Vec<_> = rounded.filter(|(_, chance)| chance.is_normal()).collect();
        dicevm_vm::Odds {
            is_complete: outcomes.len() == self.totals.len(),
            outcomes,
            rows: None,
            tail: 0.0,
            given: None,
            work: 0,
        }
    }

    /// Each possible total with its chance, in ascending order.
    pub fn totals(&self) -> impl ExactSizeIterator<Item = (Total, &Fraction)> {
        self.totals
            .iter()
            .map(|(key, chance)| (self.scale().total(*key), chance))
    }

    /// The same as integers. It is empty where the program [may end on a fraction](Program::may_end_on_fraction).
    pub fn pmf(&self) -> &[(i64, Fraction)] {
        if !self.scale().is_whole() {
            &[]
        } else {
            &self.totals
        }
    }

    /// Each whole outcome with its chance, in the order of [`Distribution::outcomes`](crate::Distribution::outcomes).
    pub fn outcomes(&self) -> impl ExactSizeIterator<Item = (Outcome, &Fraction)> {
        self.rows().map(|(row, chance)| match &self.program {
            Some(program) => (program.outcome_of(row), chance),
            None => (Outcome::Number(row[0]), chance),
        })
    }

    /// Each outcome as the VM has it, with its total first.
    pub(crate) fn rows(&self) -> impl ExactSizeIterator<Item = (&[i64], &Fraction)> {
        (0..self.rows.as_ref().map_or(self.totals.len(), Vec::len)).map(move |index| {
            match &self.rows {
                Some(rows) => (&*rows[index].0, &rows[index].1),
                None => (
                    std::slice::from_ref(&self.totals[index].0),
                    &self.totals[index].1,
                ),
            }
        })
    }

    /// If the program has a `given`, the chance that its tests hold.
    pub fn given(&self) -> Option<&Fraction> {
        self.given.as_ref()
    }

    /// How much of the budget in [`Limits::odds_work`](crate::Limits::odds_work) it took.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The chance of this total.
    pub fn exactly(&self, total: impl Into<Total>) -> Fraction {
        let total = total.into();
        self.within(total..=total)
    }

    /// The chance of this total or more.
    pub fn at_least(&self, total: impl Into<Total>) -> Fraction {
        self.within(total.into()..=Total::MAX)
    }

    /// The chance of this total or less.
    pub fn at_most(&self, total: impl Into<Total>) -> Fraction {
        self.within(Total::MIN..=total.into())
    }

    /// The chance of a total in `totals`.
    pub fn within<T: Into<Total> + Copy>(&self, totals: RangeInclusive<T>) -> Fraction {
        let keys = self.scale().keys(totals);
        let first = self.totals.partition_point(|(key, _)| key < keys.start());
        let end = self
            .totals
            .partition_point(|(key, _)| key <= keys.end())
            .max(first);
        if let [(_, only)] = &self.totals[first..end] {
            return only.clone();
        }
        let ways = |(_, Fraction(chance)): &(i64, Fraction)| {
            &self.common_denominator / chance.denom() * chance.numer()
        };
        Fraction(Ratio::new(
            self.totals[first..end].iter().map(ways).sum(),
            self.common_denominator.clone(),
        ))
    }

    /// The chance of the outcomes that match one that is [wanted](Outcome::matches).
    pub fn chance(&self, wanted: &Outcome) -> Result<Fraction, Error> {
        Ok(crate::outcome::matching(
            wanted,
            self.outcomes(),
            self.program.iter().flat_map(Program::words),
        )?
        .into_iter()
        .sum())
    }

    /// The mean total, as its numerator and its denominator in decimal.
    pub fn mean(&self) -> (String, String) {
        digits(&self.moment(1))
    }

    /// The variance of the total, likewise.
    pub fn variance(&self) -> (String, String) {
        digits(&(self.moment(2) - self.moment(1).pow(2)))
    }

    fn moment(&self, power: i32) -> BigRational {
        let term = |(total, Fraction(chance)): (Total, &Fraction)| {
            let ways = BigInt::from(&self.common_denominator / chance.denom() * chance.numer());
            BigRational::new_raw(total.numerator().into(), total.denominator().into()).pow(power)
                * ways
        };
        self.totals().map(term).sum::<BigRational>() / BigInt::from(self.common_denominator.clone())
    }

    /// About the memory that they hold, going by a few of them.
    #[cfg(feature = "report")]
    pub(crate) fn bytes(&self) -> usize {
        const SAMPLES: usize = 8;
        let outcomes = self.rows().len();
        let bytes = |(row, chance): (&[i64], &Fraction)| {
            size_of_val(row) + size_of_val(chance) + chance.denominator().len()
        };
        let largest = self
            .rows()
            .step_by(outcomes / SAMPLES + 1)
            .map(bytes)
            .max()
            .unwrap_or(0);
        largest.saturating_mul(outcomes)
    }

    /// The odds of some whole number that each outcome gives, such as a field's.
    #[cfg(feature = "report")]
    pub(crate) fn part(&self, number_of: impl Fn(Outcome) -> i64) -> Self {
        let mut chances = std::collections::BTreeMap::<_, Vec<_>>::new();
        for (outcome, chance) in self.outcomes() {
            chances.entry(number_of(outcome)).or_default().push(chance);
        }
        let totals: Vec<(i64, Fraction)> = chances
            .into_iter()
            .map(|(key, all)| (key, all.into_iter().sum()))
            .collect();
        let common_denominator =
            totals
                .iter()
                .fold(BigUint::from(1_u8), |common, (_, Fraction(chance))| {
                    Ratio::new(common.clone(), chance.denom().clone()).denom() * common
                });
        Self {
            program: self.program.clone(),
            totals,
            rows: None,
            common_denominator,
            given: self.given.clone(),
            work: 0,
        }
    }
}

fn digits(ratio: &BigRational) -> (String, String) {
    (ratio.numer().to_string(), ratio.denom().to_string())
}

impl<'a> std::iter::Sum<&'a Fraction> for Fraction {
    fn sum<I: Iterator<Item = &'a Fraction>>(parts: I) -> Self {
        Self(parts.map(|part| &part.0).sum())
    }
}
