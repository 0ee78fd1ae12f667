//! The odds of one expression with one set of parameters, whether exact or simulated.

mod chances;
mod naming;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

pub use self::chances::RowChances;
use self::naming::Variant;
pub use self::naming::tell_apart;
use super::chance::Interval;
use super::reading::Reading;
use crate::shape::Shape;
use crate::{Bounds, Distribution, Fractions, Outcome, Program, SimulationResult};

pub const PERCENTILES: [u8; 7] = [1, 5, 25, 50, 75, 95, 99];
/// Exact odds drop chances under 1e-300, and no budget has room to drop this much in all.
const MOST_UNDERFLOW: f64 = 1e-290;

pub type Params = BTreeMap<String, i64>;

/// Where a result stands in its request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub expression: usize,
    /// Which of the sweeps' sets of values.
    pub point: usize,
}

#[derive(Clone, Debug)]
pub struct Series {
    pub place: Place,
    pub name: Option<String>,
    /// What tells it from the other copies of its expression, in a sweep of texts.
    variant: Option<Variant>,
    pub expr: String,
    pub params: Params,
    /// The parameters in use whose values are text.
    pub text_params: BTreeMap<String, String>,
    pub shape: Shape,
    reading: Arc<Reading>,
    pub source: Source,
    /// Beside exact odds, if they were asked for.
    pub fractions: Option<Box<Fractions>>,
    /// The most chance that the totals which are possible but not listed can have.
    pub unlisted: f64,
}

#[derive(Clone, Debug)]
pub enum Source {
    Exact(Box<Distribution>, Bounds),
    Simulated(Box<SimulationResult>),
}

/// The lowest and highest totals. `None` is no bound, or no roll.
#[derive(Clone, Copy)]
pub struct Extremes {
    pub min: Option<i64>,
    pub max: Option<i64>,
}

impl Series {
    pub fn exact(place: Place, name: Option<String>, odds: Distribution, reading: Arc<Reading>) -> Self {
        let program = odds.program();
        let params = program.params().map(|(name, value)| (name.to_owned(), value)).collect();
        let bounds = odds.bounds();
        let unlisted = if lists_every_total(&odds) { 0.0 } else { odds.tail().max(MOST_UNDERFLOW) };
        Self {
            place,
            name,
            variant: None,
            expr: program.source().to_owned(),
            params,
            text_params: owned(program.text_params()),
            shape: Shape::of(program),
            reading,
            source: Source::Exact(Box::new(odds), bounds),
            fractions: None,
            unlisted,
        }
    }

    pub fn simulated(place: Place, run: SimulationResult, reading: Arc<Reading>) -> Self {
        let params = run.params().map(|(name, value)| (name.to_owned(), value)).collect();
        Self {
            place,
            name: run.name().map(str::to_owned),
            variant: None,
            expr: run.source().to_owned(),
            params,
            text_params: owned(run.text_params()),
            shape: run.shape().clone(),
            reading,
            source: Source::Simulated(Box::new(run)),
            fractions: None,
            unlisted: 0.0,
        }
    }

    /// The series of a number that its outcomes give, from the `weights` of that number's values.
    pub fn part(&self, weights: impl Iterator<Item = (i64, f64)>, is_yes_or_no: bool) -> Self {
        let source = match &self.source {
            Source::Exact(odds, _) => {
                let part = odds.part(weights.collect());
                let bounds = part.bounds();
                Source::Exact(Box::new(part), bounds)
            }
            Source::Simulated(run) => {
                Source::Simulated(Box::new(run.part(weights.map(|(number, rolls)| (number, rolls as u64)).collect())))
            }
        };
        let (name, variant, expr, params, text_params) = Default::default();
        Self {
            place: self.place,
            name,
            variant,
            expr,
            params,
            text_params,
            shape: Shape::NUMBER,
            reading: Arc::new(Reading::of_number(is_yes_or_no)),
            source,
            fractions: None,
            unlisted: self.unlisted,
        }
    }

    /// About the memory that it holds. Exact odds keep their program, with a node for each sign.
    pub fn bytes(&self) -> usize {
        let beside_totals = match &self.source {
            Source::Exact(odds, _) => 128 * size_of_program(odds.program()) + odds.bytes_of_rows(),
            Source::Simulated(run) => 2 * self.expr.len() + run.extra_bytes(),
        };
        self.size() * size_of::<(i64, f64)>()
            + beside_totals
            + self.fractions.as_deref().map_or(0, super::fractions::bytes)
    }

    pub fn param(&self, name: &str) -> Option<i64> {
        self.params.get(name).copied()
    }

    pub fn params_used(&self) -> impl Iterator<Item = (&String, &i64)> {
        self.params.iter().filter(|(name, _)| !self.reading.unused.contains(name))
    }

    pub fn is_of_same_expression(&self, other: &Self) -> bool {
        self.place.expression == other.place.expression
    }

    /// Whether the whole result is a comparison or the like, whose 1 is yes and whose 0 is no.
    /// So is the [part](Self::parts) for a field that is one.
    pub fn is_yes_or_no(&self) -> bool {
        self.shape.is_number() && self.field_is_yes_or_no(0)
    }

    pub fn field_is_yes_or_no(&self, index: usize) -> bool {
        self.reading.yes_or_no.get(index) == Some(&true)
    }

    /// The word that a total stands for: one of the result's own, or yes or no.
    pub fn word_of(&self, total: i64) -> Option<&str> {
        self.reading.words.get(&total).map(String::as_str)
    }

    /// The total that such a word has.
    pub fn total_of(&self, word: &str) -> Option<i64> {
        self.reading.words.iter().find(|(_, known)| known.eq_ignore_ascii_case(word)).map(|(&total, _)| total)
    }

    /// Where a word of any field stands in the order of the text.
    pub fn rank_of(&self, word: &str) -> Option<usize> {
        self.reading.ranks.get(word).copied()
    }

    pub fn run(&self) -> Option<&SimulationResult> {
        match &self.source {
            Source::Exact(..) => None,
            Source::Simulated(run) => Some(run),
        }
    }

    pub fn method(&self) -> &'static str {
        if self.run().is_some() { "simulated" } else { "exact" }
    }

    /// How many totals or bins are listed.
    pub fn size(&self) -> usize {
        self.totals().len()
    }

    pub fn bin_width(&self) -> u64 {
        self.run().map_or(1, SimulationResult::bin_width)
    }

    /// The chance that was cut off.
    pub fn tail(&self) -> f64 {
        match &self.source {
            Source::Exact(odds, _) => odds.tail(),
            Source::Simulated(_) => 0.0,
        }
    }

    /// Each total, or the lowest of each bin, with its chance.
    pub fn totals(&self) -> Box<dyn ExactSizeIterator<Item = (i64, f64)> + '_> {
        match &self.source {
            Source::Exact(odds, _) => Box::new(odds.pmf().iter().copied()),
            Source::Simulated(run) => {
                let rolls = run.count() as f64;
                Box::new(run.histogram().iter().map(move |&(total, count)| (total, count as f64 / rolls)))
            }
        }
    }

    /// Each outcome between its total and its weight, which is a chance or a count of rolls.
    /// It is `None` if a simulation had too many to keep.
    pub fn outcomes(&self) -> Option<Box<dyn Iterator<Item = (i64, Outcome, f64)> + '_>> {
        Some(match &self.source {
            // Fractions also list what is too faint for a float.
            Source::Exact(odds, _) if let Some(fractions) = &self.fractions => Box::new(
                fractions.rows().map(|(row, chance)| (row[0], odds.program().outcome_of(row), chance.to_f64())),
            ),
            Source::Exact(odds, _) => {
                Box::new(odds.rows().map(|(row, chance)| (row[0], odds.program().outcome_of(row), chance)))
            }
            Source::Simulated(run) => {
                Box::new(run.outcomes_with_totals()?.map(|(total, outcome, rolls)| (total, outcome, rolls as f64)))
            }
        })
    }

    /// The source, unless its totals are the places of words, whose figures would mean nothing.
    fn amounts(&self) -> Option<&Source> {
        (!self.shape.total_is_a_place()).then_some(&self.source)
    }

    /// `None` for words, and where the tail that was cut off, or rounding, may have changed it.
    pub fn mean(&self) -> Option<f64> {
        match self.amounts()? {
            Source::Exact(odds, _) => odds.mean_is_sure().then(|| odds.mean()),
            Source::Simulated(run) => Some(run.mean()),
        }
    }

    pub fn mean_interval(&self) -> Option<Interval> {
        let (low, high) = self.run()?.mean_interval();
        Some(Interval { low, high })
    }

    /// `None` likewise.
    pub fn variance(&self) -> Option<f64> {
        match self.amounts()? {
            Source::Exact(odds, _) => odds.deviation_is_sure().then(|| odds.variance()),
            Source::Simulated(run) => Some(run.variance()),
        }
    }

    pub fn deviation(&self) -> Option<f64> {
        self.variance().map(f64::sqrt)
    }

    /// The lowest and highest totals that there are, or that were rolled.
    pub fn extremes(&self) -> Extremes {
        match &self.source {
            Source::Exact(_, bounds) => Extremes { min: bounds.min, max: bounds.max },
            Source::Simulated(run) => Extremes { min: run.min(), max: run.max() },
        }
    }

    /// The same as a range, which runs to the end of the numbers where there is no bound.
    pub fn span(&self) -> RangeInclusive<i64> {
        let Extremes { min, max } = self.extremes();
        min.unwrap_or(i64::MIN)..=max.unwrap_or(i64::MAX)
    }

    pub fn percentile(&self, percent: f64) -> Option<i64> {
        match self.amounts()? {
            Source::Exact(odds, _) => Some(odds.percentile(percent)),
            Source::Simulated(run) => run.percentile(percent),
        }
    }

    /// The totals that a percentile may be. There are several only in a bin.
    pub fn percentile_range(&self, percent: f64) -> Option<RangeInclusive<i64>> {
        match &self.source {
            Source::Exact(..) => self.percentile(percent).map(|total| total..=total),
            Source::Simulated(run) => run.percentile_range(percent),
        }
    }
}

fn lists_every_total(odds: &Distribution) -> bool {
    let Bounds { min: Some(min), max: Some(max), exact: _ } = odds.bounds() else { return false };
    let has_no_gaps = max.abs_diff(min) < odds.pmf().len() as u64;
    odds.tail() == 0.0 && (has_no_gaps || odds.is_complete())
}

/// In bytes of text. Definitions can make a program much larger than its own.
pub fn size_of_program(program: &Program) -> usize {
    program.source().len().max(program.code().instructions().len())
}

fn owned<'a>(params: impl Iterator<Item = (&'a str, &'a str)>) -> BTreeMap<String, String> {
    params.map(|(name, text)| (name.to_owned(), text.to_owned())).collect()
}
