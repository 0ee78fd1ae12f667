//! One line of a result file, which `docs/simulation.md` describes. Every later release must open what this
//! one writes.
//!
//! Each format only adds fields, so one reader serves them all. Format 2 added rules, parameters that are
//! text, advantage, critical hits and outcomes. Format 3 added the language and the checksum, and the two
//! fields that tie a line to the other `lines` of its file.

use std::collections::BTreeMap;

use dicevm_compiler::Document;
use dicevm_vm::Problem;
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::chunks::{CHUNK, Shard};
use super::histogram::{Histogram, MAX_BINS};
use super::language::FIRST_LANGUAGE;
use super::lines::{LinePosition, RecentRules};
use super::result::ExactCount;
use super::rules::RecordedRules;
use super::saved_outcomes;
use super::setup::{RollLimits, Setup, TableBudget};
use crate::shape::ResultShape;
use crate::total::Scale;
use crate::{Advantage, Error, ErrorKind, SimulationResult, Total};

const NEWEST_FORMAT: u64 = 3;
const FIRST_FORMAT_WITH_CHECKSUM: u64 = 3;
/// No sum has more digits, and reading a longer number would take long.
const MAX_DIGITS: usize = 80;
/// Checking each takes a pass over the histogram. Past this many, they are not saved.
const MAX_EXACT_COUNTS: usize = 1_000;

#[derive(Serialize, Deserialize)]
struct File {
    format: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    position: Option<LinePosition>,
    expr: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    params: BTreeMap<String, i64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    text_params: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rules: Vec<RulesFile>,
    /// This stands in place of `rules` where an earlier line has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rules_checksum: Option<String>,
    dialect: String,
    language: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    advantage: Option<Advantage>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    critical: bool,
    engine: String,
    stream: u32,
    /// Numbers that may pass 2^53 are strings, which every JSON reader keeps whole.
    seed: String,
    count: u64,
    #[serde(skip_deserializing)]
    mean: f64,
    #[serde(skip_deserializing)]
    variance: f64,
    #[serde(skip_deserializing)]
    mean_interval: (f64, f64),
    min: Option<Total>,
    max: Option<Total>,
    limits: RollLimits,
    planned_count: u64,
    shard: Option<Shard>,
    #[serde(skip_deserializing)]
    partial: bool,
    chunk_size: u64,
    chunks: Vec<(u64, u64)>,
    sum: String,
    sum_of_squares: String,
    bin_width: u64,
    histogram: Vec<(Total, u64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    scaled: Option<ScaledJson>,
    #[serde(
        default = "plain_number",
        skip_serializing_if = "ResultShape::is_number"
    )]
    shape: ResultShape,
    /// They can be read only once the shape is known. Where they are null, `by_field` has the rest.
    #[serde(
        default,
        deserialize_with = "even_if_null",
        skip_serializing_if = "Option::is_none"
    )]
    outcomes: Option<Box<RawValue>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    by_field: Vec<Option<Box<RawValue>>>,
    /// These two are only for resuming a partial result, and a reader may pass over them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    exact_counts: Vec<(i64, i64, u64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    table_budget: Option<TableBudget>,
    checksum: Option<String>,
}

/// Where totals may be fractions, the floats of the other fields are only for reading. These keys are what is kept.
#[derive(Serialize, Deserialize)]
struct ScaledJson {
    #[serde(flatten)]
    scale: Scale,
    min: Option<i64>,
    max: Option<i64>,
    histogram: Vec<(i64, u64)>,
}

#[derive(Serialize, Deserialize)]
struct RulesFile {
    name: String,
    text: String,
}

fn plain_number() -> ResultShape {
    ResultShape::NUMBER
}

fn even_if_null<'de, D: serde::Deserializer<'de>>(
    field: D,
) -> Result<Option<Box<RawValue>>, D::Error> {
    Deserialize::deserialize(field).map(Some)
}

pub(super) fn refusal(message: impl Into<String>) -> Error {
    Error::placeless(Problem::new(ErrorKind::ResultFile, message))
}

impl SimulationResult {
    /// The result as one line of JSON, which every later release can read.
    /// For several results, see [`to_json_lines`](Self::to_json_lines).
    pub fn to_json(&self) -> String {
        self.to_line(None, &mut RecentRules::default())
    }

    pub(super) fn to_line(
        &self,
        position: Option<LinePosition>,
        recent: &mut RecentRules,
    ) -> String {
        let Setup {
            expr,
            params,
            text_params,
            rules,
            shape,
            scale,
            dialect,
            advantage,
            is_critical,
            limits,
            engine,
            stream,
            seed,
            planned_count,
        } = self.setup.clone();
        let is_text_written = !recent.has(&rules);
        let rules_checksum = recent.checksum_of(&rules);
        let checksum = self.setup.checksum(&rules_checksum, self.language);
        let files = if is_text_written { rules.files() } else { &[] };
        let has_rules_elsewhere = files.is_empty() && rules != RecordedRules::NONE;
        // NaN is written as null.
        let figure = |figure: f64| {
            if shape.total_is_a_place() {
                f64::NAN
            } else {
                figure
            }
        };
        let (low, high) = self.mean_interval();
        let exact_counts = if self.is_partial() {
            &self.exact_counts[..]
        } else {
            &[]
        };
        let (outcomes, by_field) = saved_outcomes::write(&self.outcomes);
        let file = File {
            format: NEWEST_FORMAT,
            position,
            expr,
            name: self.name.clone(),
            params,
            text_params,
            rules: files
                .iter()
                .map(|file| RulesFile {
                    name: file.name().into(),
                    text: file.text().into(),
                })
                .collect(),
            rules_checksum: has_rules_elsewhere.then_some(rules_checksum),
            dialect: dialect.name().to_owned(),
            language: Some(self.language),
            advantage,
            critical: is_critical,
            engine: engine.name().to_owned(),
            stream,
            seed: seed.to_string(),
            count: self.count(),
            mean: figure(self.mean()),
            variance: figure(self.variance()),
            mean_interval: (figure(low), figure(high)),
            min: self.lowest(),
            max: self.highest(),
            limits,
            planned_count,
            shard: self.shard,
            partial: self.is_partial(),
            chunk_size: CHUNK,
            chunks: self
                .chunks
                .iter()
                .map(|chunks| (chunks.start, chunks.end))
                .collect(),
            sum: self.histogram.sum.to_string(),
            sum_of_squares: self.histogram.sum_of_squares.to_string(),
            bin_width: self.bin_width(),
            histogram: self.totals().collect(),
            scaled: (!scale.is_whole()).then(|| {
                let (min, max) = self.histogram.extremes.unzip();
                ScaledJson {
                    scale,
                    min,
                    max,
                    histogram: self.histogram.bins.clone(),
                }
            }),
            outcomes: (!shape.is_number()).then_some(outcomes),
            by_field,
            shape,
            exact_counts: exact_counts
                .iter()
                .take(MAX_EXACT_COUNTS)
                .map(|ExactCount { totals, rolls }| (*totals.start(), *totals.end(), *rolls))
                .collect(),
            table_budget: self.table_budget,
            checksum: Some(checksum),
        };
        serde_json::to_string(&file).expect("these fields are all plain")
    }

    /// Reads what [`to_json`](Self::to_json) wrote. A result that is cut short, whose counts do
    /// not add up, whose text or settings were edited, or that is in a newer format is an error.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        Self::from_line(json, &mut RecentRules::default()).map(|(result, _)| result)
    }

    pub(super) fn from_line(
        json: &str,
        recent: &mut RecentRules,
    ) -> Result<(Self, Option<LinePosition>), Error> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }
        let unreadable = |error: serde_json::Error| {
            refusal(format!(
                "{}: {error}",
                if error.is_eof() {
                    "it is cut short"
                } else {
                    "it is not a whole result of `sim`"
                }
            ))
        };
        match serde_json::from_str::<Header>(json)
            .map_err(unreadable)?
            .format
        {
            1..=NEWEST_FORMAT => {}
            0 => return Err(refusal("there is no format 0")),
            newer => {
                return Err(refusal(format!(
                    "it has format {newer}, which is newer than this release's {NEWEST_FORMAT}; upgrade dicevm"
                )));
            }
        }
        let file: File = serde_json::from_str(json).map_err(unreadable)?;
        let position = file.position;
        let result = file
            .checked(recent)
            .map_err(|cause| refusal(format!("it was cut or altered: {cause}")))?;
        Ok((result, position))
    }
}

pub(super) fn ensure(holds: bool, cause: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(cause) }
}

fn parse_sum(digits: &str) -> Result<BigInt, &'static str> {
    const CAUSE: &str = "its sums are not numbers";
    ensure(digits.len() <= MAX_DIGITS, CAUSE)?;
    digits.parse().map_err(|_| CAUSE)
}

impl File {
    fn checked(self, recent: &mut RecentRules) -> Result<SimulationResult, &'static str> {
        let rules = match self.rules_checksum {
            Some(checksum) => RecordedRules::OnlyChecksum(checksum),
            None => RecordedRules::Files(
                self.rules
                    .iter()
                    .map(|file| Document::new(&file.name, &file.text))
                    .collect(),
            ),
        };
        let keys = match self.scaled {
            Some(scaled) => scaled,
            None => {
                let key = |total: Total| total.whole().ok_or("its totals are not whole");
                let bins = self
                    .histogram
                    .into_iter()
                    .map(|(total, rolls)| Ok((key(total)?, rolls)));
                let histogram = bins.collect::<Result<_, _>>()?;
                let min = self.min.map(key).transpose()?;
                ScaledJson {
                    scale: Scale::WHOLE,
                    min,
                    max: self.max.map(key).transpose()?,
                    histogram,
                }
            }
        };
        ensure(keys.scale.denominator > 0, "its denominator is not above 0")?;
        let setup = Setup {
            scale: keys.scale,
            dialect: self.dialect.parse().map_err(|_| "its dialect is unknown")?,
            engine: self.engine.parse().map_err(|_| "its engine is unknown")?,
            seed: self.seed.parse().map_err(|_| "its seed is not a number")?,
            expr: self.expr,
            advantage: self.advantage,
            is_critical: self.critical,
            params: self.params,
            text_params: self.text_params,
            rules: recent.shared(rules),
            shape: self.shape,
            limits: self.limits,
            stream: self.stream,
            planned_count: self.planned_count,
        };
        let mut language = FIRST_LANGUAGE;
        if self.format >= FIRST_FORMAT_WITH_CHECKSUM {
            language = self.language.ok_or("it does not give its language")?;
            let checksum = setup.checksum(&recent.checksum_of(&setup.rules), language);
            ensure(
                self.checksum == Some(checksum),
                "its text or settings do not match its checksum",
            )?;
        }
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        ensure(
            shard.is_valid() && self.chunk_size == CHUNK && self.planned_count > 0,
            "its shard or plan is impossible",
        )?;
        let own = shard.chunks(self.planned_count);
        let is_own =
            |&(start, end): &(u64, u64)| own.start <= start && start < end && end <= own.end;
        ensure(
            self.chunks.iter().all(is_own) && self.chunks.is_sorted_by(|a, b| a.1 < b.0),
            "its chunks are not those of its shard",
        )?;

        ensure(
            self.bin_width.is_power_of_two() && self.bin_width < 1 << 63,
            "its bin width is not a power of two",
        )?;
        ensure(
            keys.min.is_some() == keys.max.is_some(),
            "it has only one of its lowest and highest totals",
        )?;
        let histogram = Histogram {
            shift: self.bin_width.ilog2(),
            bins: keys.histogram,
            sum: parse_sum(&self.sum)?,
            sum_of_squares: parse_sum(&self.sum_of_squares)?,
            extremes: keys.min.zip(keys.max),
        };
        let counted = histogram
            .bins
            .iter()
            .try_fold(0_u64, |sum, &(_, count)| sum.checked_add(count));
        ensure(
            self.exact_counts.len() <= MAX_EXACT_COUNTS,
            "it has too many exact counts",
        )?;
        let exact_count = |(low, high, rolls)| ExactCount {
            totals: low..=high,
            rolls,
        };
        let mut result = SimulationResult {
            setup,
            language,
            name: self.name,
            shard: self.shard,
            chunks: self
                .chunks
                .into_iter()
                .map(|(start, end)| start..end)
                .collect(),
            histogram,
            outcomes: Default::default(),
            exact_counts: self.exact_counts.into_iter().map(exact_count).collect(),
            table_budget: self.table_budget,
        };
        ensure(
            counted == Some(self.count) && result.count() == self.count,
            "its histogram, count and chunks do not add up to the same",
        )?;
        check_bins(&result.histogram)?;
        let fits = |exact: &ExactCount| {
            result
                .histogram
                .rolls_within(&exact.totals)
                .contains(&exact.rolls)
        };
        ensure(
            result.exact_counts.iter().all(fits),
            "its exact counts do not fit its histogram",
        )?;
        result.outcomes = saved_outcomes::read(
            self.outcomes.as_deref(),
            &self.by_field,
            &result.setup.shape,
            &result.histogram,
        )?;
        Ok(result)
    }
}

/// The sums and extremes must be ones that totals in these bins could have.
fn check_bins(histogram: &Histogram) -> Result<(), &'static str> {
    let bin_of = |total: i64| histogram.bin_of(total);
    let bins = &histogram.bins;
    let is_bin = |&(total, count): &(i64, u64)| count > 0 && bin_of(total) == total;
    ensure(
        bins.len() <= MAX_BINS && bins.iter().all(is_bin) && bins.is_sorted_by(|a, b| a.0 < b.0),
        "its histogram is not a list of bins in ascending order",
    )?;
    // What the sums would be if every roll were the lowest of its bin.
    let floor = Histogram::of_totals(bins.clone());
    let extremes_fit = histogram.extremes.is_none_or(|(low, high)| low <= high)
        && histogram
            .extremes
            .map(|(low, high)| (bin_of(low), bin_of(high)))
            == floor.extremes;
    ensure(
        extremes_fit,
        "its lowest and highest totals are not those of its histogram",
    )?;
    let count = BigInt::from(histogram.count());
    let above_floor = &histogram.sum - &floor.sum;
    let sum_fits =
        BigInt::ZERO <= above_floor && above_floor <= &count * ((1_u64 << histogram.shift) - 1);
    let largest = histogram
        .extremes
        .map_or(0, |(low, high)| low.unsigned_abs().max(high.unsigned_abs()));
    let squares_fit = match histogram.shift {
        0 => histogram.sum_of_squares == floor.sum_of_squares,
        _ => {
            histogram.sum.pow(2) <= &count * &histogram.sum_of_squares
                && histogram.sum_of_squares.magnitude()
                    <= (count * BigInt::from(largest).pow(2)).magnitude()
        }
    };
    ensure(
        sum_fits && squares_fit,
        "its sums do not add up to those of its histogram",
    )
}
