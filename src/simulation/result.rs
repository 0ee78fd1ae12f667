//! What a simulation found, with its error bars.

#[cfg(feature = "report")]
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use dicevm_vm::Problem;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::chunks::{Shard, rolls_in};
use super::estimate::{Estimate, margin_of_mean};
use super::file::refusal;
use super::histogram::Histogram;
use super::language::{LANGUAGE, is_sample_of};
use super::outcomes::OutcomeCounts;
#[cfg(feature = "report")]
use super::outcomes::{RowCounts, first_value};
use super::rules::RecordedRules;
use super::setup::{Setup, TableBudget};
#[cfg(feature = "report")]
use crate::shape::ResultShape;
use crate::{
    Advantage, Compiler, Dialect, Engine, Error, ErrorKind, Limits, Outcome, Program, Total,
};

/// A file could claim any limit, and a few lines of rules can expand to fill any that is claimed.
const MAX_EXPANSION: usize = 1_000_000;

/// How many rolls were within some totals, counted before they went into bins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ExactCount {
    pub totals: RangeInclusive<i64>,
    pub rolls: u64,
}

impl ExactCount {
    pub fn zeros(ranges: &[RangeInclusive<i64>]) -> Vec<Self> {
        ranges
            .iter()
            .map(|totals| Self {
                totals: totals.clone(),
                rolls: 0,
            })
            .collect()
    }
}

/// The totals of a [`Simulation`](crate::Simulation), counted exactly.
///
/// Where the result is a word, a list or a record, see [`outcomes`](Self::outcomes). The other
/// figures are of the one number that [`Roller::roll`](crate::Roller::roll) gives for it.
///
/// The figures of a result with too few rolls for them are NaN.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SimulationResult {
    pub(super) setup: Setup,
    /// The version of the language that its rolls are known to follow.
    pub(super) language: u32,
    /// It has no say in the totals, so the parts of a run may differ in it.
    pub(super) name: Option<String>,
    pub(super) shard: Option<Shard>,
    /// The chunks that were rolled, in ascending order, with gaps between them.
    pub(super) chunks: Vec<Range<u64>>,
    pub(super) histogram: Histogram,
    pub(super) outcomes: OutcomeCounts,
    /// Empty unless the histogram is binned. They are saved only with a partial result.
    pub(super) exact_counts: Vec<ExactCount>,
    /// Only a partial result keeps this, so that it can be resumed.
    pub(super) table_budget: Option<TableBudget>,
}

impl SimulationResult {
    /// A run that has not begun.
    pub(super) fn empty(setup: Setup, shard: Option<Shard>) -> Self {
        let (name, histogram, outcomes) = Default::default();
        Self {
            setup,
            language: LANGUAGE,
            name,
            shard,
            chunks: Vec::new(),
            histogram,
            outcomes,
            exact_counts: Vec::new(),
            table_budget: None,
        }
    }

    /// Compiles what was rolled again.
    pub(crate) fn program(&self) -> Result<Program, Error> {
        if let RecordedRules::OnlyChecksum(_) = self.setup.rules {
            return Err(refusal(
                "its rules are in an earlier line of its file, so read the whole file",
            ));
        }
        let mut limits = self.limits();
        limits.expansion = limits.expansion.min(MAX_EXPANSION);
        if let Some(TableBudget { work, memory }) = self.table_budget {
            limits.odds_work = work;
            limits.odds_memory = memory;
        }
        // The host may have added its rules before it set tighter limits for its users.
        let mut of_rules = limits;
        of_rules.nesting = limits.nesting.max(Limits::default().nesting);
        let mut compiler = Compiler::new()
            .dialect(self.dialect())
            .advantage(self.advantage())
            .critical(self.is_critical())
            .limits(of_rules);
        for (name, value) in self.params() {
            compiler = compiler.param(name, value);
        }
        for (name, text) in self.text_params() {
            compiler = compiler.param_text(name, text);
        }
        for (name, text) in self.rules() {
            compiler = compiler.rules_from(name, text)?;
        }
        compiler.limits(limits).compile(self.source())
    }

    /// The expression that was rolled.
    pub fn source(&self) -> &str {
        &self.setup.expr
    }

    /// The [name](crate::Simulation::name) that it was given.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its parameters, by name.
    pub fn params(&self) -> impl Iterator<Item = (&str, i64)> {
        self.setup
            .params
            .iter()
            .map(|(name, value)| (name.as_str(), *value))
    }

    /// The parameters in use whose values are text, such as `1d8`, by name.
    pub fn text_params(&self) -> impl Iterator<Item = (&str, &str)> {
        self.setup
            .text_params
            .iter()
            .map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// The name and the text of each file of rules that it used, in order. A file of several results
    /// has them once, so there are none for a later line that was read alone.
    pub fn rules(&self) -> impl Iterator<Item = (&str, &str)> {
        self.setup
            .rules
            .files()
            .iter()
            .map(|file| (file.name(), file.text()))
    }

    /// The dialect that it was read in.
    pub fn dialect(&self) -> Dialect {
        self.setup.dialect
    }

    /// The advantage or disadvantage that it was rolled with.
    pub fn advantage(&self) -> Option<Advantage> {
        self.setup.advantage
    }

    /// Whether it was rolled as a critical hit.
    pub fn is_critical(&self) -> bool {
        self.setup.is_critical
    }

    /// The limits that it was rolled under. Those on exact odds are not kept, and are the defaults.
    pub fn limits(&self) -> Limits {
        self.setup.limits.into()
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
        self.chunks
            .iter()
            .map(|chunks| rolls_in(chunks.clone(), self.setup.planned_count))
            .sum()
    }

    /// How many rolls the whole run was to have.
    pub fn planned_count(&self) -> u64 {
        self.setup.planned_count
    }

    /// Whether the run or shard was cancelled, or merged with some of it missing.
    pub fn is_partial(&self) -> bool {
        self.count()
            < rolls_in(
                self.shard
                    .unwrap_or(Shard::WHOLE)
                    .chunks(self.planned_count()),
                self.planned_count(),
            )
    }

    /// Whether every roll of `other` is also one of these, so that `other` need not be kept.
    pub fn includes(&self, other: &SimulationResult) -> bool {
        let is_here = |theirs: &Range<u64>| {
            let candidate = self.chunks.partition_point(|ours| ours.end < theirs.end);
            self.chunks
                .get(candidate)
                .is_some_and(|ours| ours.start <= theirs.start)
        };
        self.is_of_same_run(other)
            && other.chunks.iter().all(is_here)
            && (self.language == other.language || is_sample_of(other, self))
    }

    /// Whether both have the same text, settings, seed and planned count. They may be different shards.
    pub fn is_of_same_run(&self, other: &SimulationResult) -> bool {
        self.setup.difference_from(&other.setup).is_none()
    }

    /// Each whole outcome that was rolled with its count, in ascending order of its total.
    ///
    /// It is `None` if there were too many different ones to keep: numbers that went into
    /// [bins](Self::bin_width), or other outcomes that would take over 64 MiB, as about 280,000
    /// records of two fields do. The totals and each [`field`](Self::field) are counted all the same.
    ///
    /// ```
    /// use dicevm::{Outcome, Simulation};
    ///
    /// let program = dicevm::compile(r#"if 1d20 > 5 then "hit" else "miss""#)?;
    /// let run = Simulation::new(&program).count(10_000).seed(7).run()?;
    /// let (word, rolls) = run.outcomes().unwrap().next().unwrap();
    /// assert_eq!(word, Outcome::Word("hit".into()));
    /// assert!((run.estimate(rolls).chance - 0.75).abs() < 0.02);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn outcomes(&self) -> Option<impl Iterator<Item = (Outcome, u64)>> {
        Some(
            self.outcomes_with_totals()?
                .map(|(_, outcome, rolls)| (outcome, rolls)),
        )
    }

    pub(crate) fn outcomes_with_totals(&self) -> Option<impl Iterator<Item = (i64, Outcome, u64)>> {
        let (OutcomeCounts::Whole(others), 0) = (&self.outcomes, self.histogram.shift) else {
            return None;
        };
        let numbers = if self.setup.shape.is_number() {
            &self.histogram.bins[..]
        } else {
            &[]
        };
        let numbers = numbers
            .iter()
            .map(|&(key, rolls)| (key, self.setup.scale.total(key).into(), rolls));
        Some(
            numbers.chain(
                others
                    .iter()
                    .map(|(total, outcome, rolls)| (total, outcome.clone(), rolls)),
            ),
        )
    }

    /// Each value of the field `name` of a record with its count, in ascending order.
    ///
    /// Fields are counted even where the whole [`outcomes`](Self::outcomes) are too many, each in an
    /// equal share of their memory. It is `None` for one that outgrew its share, or that there is not.
    pub fn field(&self, name: &str) -> Option<Vec<(Outcome, u64)>> {
        let index = self
            .setup
            .shape
            .fields()
            .position(|(known, _)| known == Some(name))?;
        let values = self.outcomes.values_of_field(index, Some(name))?;
        Some(
            values
                .into_iter()
                .map(|(value, rolls)| (value.clone(), rolls))
                .collect(),
        )
    }

    /// The lowest total of each bin with its count, in ascending order.
    pub fn totals(&self) -> impl ExactSizeIterator<Item = (Total, u64)> {
        self.setup.scale.totals(&self.histogram.bins)
    }

    /// The same as integers. It is empty where the program [may end on a fraction](Program::may_end_on_fraction).
    pub fn histogram(&self) -> &[(i64, u64)] {
        if self.setup.scale.is_whole() {
            &self.histogram.bins
        } else {
            &[]
        }
    }

    /// The chance of the outcomes that match one that is [wanted](Outcome::matches).
    /// It is an error if there were too many different outcomes to keep.
    pub fn chance(&self, wanted: &Outcome) -> Result<Estimate, Error> {
        let too_many = || {
            Error::placeless(Problem::new(
                ErrorKind::Limit,
                "there were too many different outcomes to keep",
            ))
        };
        let program = self.program().ok();
        let words = program.iter().flat_map(Program::words);
        let counts =
            crate::outcome::matching(wanted, self.outcomes().ok_or_else(too_many)?, words)?;
        Ok(self.estimate(counts.into_iter().sum()))
    }

    /// How many totals share a bin: 1, unless there were over a million different ones. Then it is
    /// the smallest power of two that leaves no more bins than that.
    pub fn bin_width(&self) -> u64 {
        1 << self.histogram.shift
    }

    /// The lowest total that was rolled.
    pub fn lowest(&self) -> Option<Total> {
        self.histogram
            .extremes
            .map(|(low, _)| self.setup.scale.total(low))
    }

    /// The highest total that was rolled.
    pub fn highest(&self) -> Option<Total> {
        self.histogram
            .extremes
            .map(|(_, high)| self.setup.scale.total(high))
    }

    /// The same as [`lowest`](Self::lowest), if that is whole.
    pub fn min(&self) -> Option<i64> {
        self.lowest()?.whole()
    }

    /// The same as [`highest`](Self::highest), if that is whole.
    pub fn max(&self) -> Option<i64> {
        self.highest()?.whole()
    }

    /// Whether its totals are only the places of words, whose mean and percentiles say nothing.
    pub fn total_is_a_word(&self) -> bool {
        self.setup.shape.total_is_a_place()
    }

    /// The mean total. It does not depend on the bins.
    pub fn mean(&self) -> f64 {
        quotient(
            &self.histogram.sum,
            BigInt::from(self.count()) * self.setup.scale.denominator,
        )
    }

    /// The sample variance. It does not depend on the bins.
    pub fn variance(&self) -> f64 {
        let count = BigInt::from(self.count());
        let Histogram {
            sum,
            sum_of_squares,
            ..
        } = &self.histogram;
        let scale_squared = BigInt::from(self.setup.scale.denominator).pow(2);
        quotient(
            &(&count * sum_of_squares - sum * sum),
            &count * (&count - 1) * scale_squared,
        )
    }

    /// The standard deviation.
    pub fn deviation(&self) -> f64 {
        self.variance().sqrt()
    }

    /// The 95% interval of the true mean, by Student's t.
    pub fn mean_interval(&self) -> (f64, f64) {
        let margin = margin_of_mean(self.variance(), self.count());
        (self.mean() - margin, self.mean() + margin)
    }

    /// The chance of a total in `totals`. If they start or end inside a bin, it is
    /// [coarse](Estimate::is_coarse), unless the run was asked to
    /// [count](crate::Simulation::count_within) these very totals.
    pub fn within<T: Into<Total> + Copy>(&self, totals: RangeInclusive<T>) -> Estimate {
        Estimate::new(
            self.rolls_within(&self.setup.scale.keys(totals)),
            self.count(),
        )
    }

    /// The fewest and the most rolls that can have been within `totals`.
    pub(super) fn rolls_within(&self, totals: &RangeInclusive<i64>) -> RangeInclusive<u64> {
        match self
            .exact_counts
            .iter()
            .find(|exact| exact.totals == *totals)
        {
            Some(exact) => exact.rolls..=exact.rolls,
            None => self.histogram.rolls_within(totals),
        }
    }

    /// The chance of something that was seen in so many of the rolls.
    pub fn estimate(&self, seen: u64) -> Estimate {
        let seen = seen.min(self.count());
        Estimate::new(seen..=seen, self.count())
    }

    /// The chance of this total or more.
    pub fn at_least(&self, total: impl Into<Total>) -> Estimate {
        self.within(total.into()..=Total::MAX)
    }

    /// The chance of this total or less.
    pub fn at_most(&self, total: impl Into<Total>) -> Estimate {
        self.within(Total::MIN..=total.into())
    }

    /// The lowest total that `percent` of the rolls, from 0 to 100, were at or under. That is one
    /// total, or the bin that it is somewhere in.
    pub fn percentile_range(&self, percent: f64) -> Option<RangeInclusive<Total>> {
        let keys = self.keys_at(percent)?;
        Some(self.setup.scale.total(*keys.start())..=self.setup.scale.total(*keys.end()))
    }

    fn keys_at(&self, percent: f64) -> Option<RangeInclusive<i64>> {
        let (min, max) = self.histogram.extremes?;
        if percent <= 0.0 {
            return Some(min..=min);
        }
        if percent >= 100.0 {
            return Some(max..=max);
        }
        let wanted = percent * self.count() as f64;
        let mut so_far = 0;
        for &(bin, count) in &self.histogram.bins {
            so_far += count;
            if so_far as f64 * 100.0 >= wanted {
                return Some(self.histogram.totals_in(bin));
            }
        }
        None
    }
}

#[cfg(feature = "report")]
impl SimulationResult {
    pub(crate) fn shape(&self) -> &ResultShape {
        &self.setup.shape
    }

    pub(crate) fn scale(&self) -> crate::total::Scale {
        self.setup.scale
    }

    /// With this name, if there is one.
    pub(crate) fn or_named(self, name: Option<String>) -> Self {
        Self {
            name: name.or(self.name),
            ..self
        }
    }

    /// The chance of a total in any of some `ranges` that do not overlap.
    pub(crate) fn within_any(&self, ranges: &[RangeInclusive<Total>]) -> Estimate {
        let mut fewest = 0_u64;
        let mut most = 0_u64;
        for rolls in ranges
            .iter()
            .map(|totals| self.rolls_within(&self.setup.scale.keys(totals.clone())))
        {
            fewest = fewest.saturating_add(*rolls.start());
            most = most.saturating_add(*rolls.end());
        }
        Estimate::new(
            fewest.min(self.count())..=most.min(self.count()),
            self.count(),
        )
    }

    /// About the memory that it holds beside its expression and histogram. Its rules are shared.
    pub(crate) fn extra_bytes(&self) -> usize {
        let outcomes = match &self.outcomes {
            OutcomeCounts::Whole(counts) => counts.bytes(),
            OutcomeCounts::ByField(fields) => fields.iter().flatten().map(RowCounts::bytes).sum(),
        };
        outcomes
            + self
                .text_params()
                .map(|(_, text)| text.len())
                .sum::<usize>()
    }

    pub(crate) fn has_same_rules(&self, other: &Self) -> bool {
        self.setup.rules == other.setup.rules
    }

    /// The word that each total stands for, of the words that were rolled.
    pub(crate) fn words_by_total(&self) -> BTreeMap<i64, &str> {
        let mut words = BTreeMap::new();
        for (total, outcome, _) in self
            .outcomes
            .with_totals()
            .into_iter()
            .flat_map(RowCounts::iter)
        {
            if let Some(Outcome::Word(word)) = first_value(outcome) {
                words.insert(total, word.as_str());
            }
        }
        words
    }

    /// The counts of each field, where those of whole outcomes were given up.
    pub(crate) fn counts_by_field(&self) -> Option<&[Option<RowCounts>]> {
        if let OutcomeCounts::ByField(fields) = &self.outcomes {
            Some(fields)
        } else {
            None
        }
    }

    /// The same rolls, counted by some number that they give, such as a field's.
    pub(crate) fn part(&self, counts: Vec<(i64, u64)>) -> Self {
        let (expr, params, text_params) = Default::default();
        let setup = Setup {
            expr,
            params,
            text_params,
            rules: RecordedRules::NONE,
            shape: ResultShape::NUMBER,
            ..self.setup
        };
        Self {
            chunks: self.chunks.clone(),
            histogram: Histogram::of_totals(counts),
            ..Self::empty(setup, self.shard)
        }
    }
}

fn quotient(dividend: &BigInt, divisor: BigInt) -> f64 {
    dividend
        .to_f64()
        .zip(divisor.to_f64())
        .map_or(f64::NAN, |(dividend, divisor)| dividend / divisor)
}
