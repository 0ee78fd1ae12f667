//! The odds of one expression with one set of parameters, whether exact or simulated.

mod chances;
mod naming;
mod parts;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use self::naming::Variant;
pub use self::naming::{one_line, tell_apart};
use super::chance::ChanceInterval;
use super::meaning::Meaning;
use super::metadata::Metadata;
use super::rows::Row;
use crate::shape::ResultShape;
use crate::total::Scale;
use crate::{
    Compiler, Distribution, Fraction, Fractions, Outcome, Program, SimulationResult, Strategy,
    Total,
};

pub const PERCENTILES: [u8; 7] = [1, 5, 25, 50, 75, 95, 99];
/// Exact odds drop chances under 1e-300, and no budget has room to drop this much in all.
const MAX_UNDERFLOW: f64 = 1e-290;

pub type Params = BTreeMap<String, i64>;

/// Where a result stands in its request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub expression: usize,
    /// Which of the sweeps' sets of values.
    pub point: usize,
}

#[derive(Clone, Debug)]
pub struct Series {
    pub position: Position,
    pub name: Option<String>,
    /// What tells it from the other copies of its expression, in a sweep of texts.
    variant: Option<Variant>,
    pub expr: String,
    pub params: Params,
    /// The parameters in use whose values are text.
    pub text_params: BTreeMap<String, String>,
    pub shape: ResultShape,
    /// The name of the field, if the series is one field of a record.
    pub field: Option<String>,
    /// What the totals stand for.
    meaning: Meaning,
    metadata: Arc<Metadata>,
    pub source: SeriesSource,
    /// Beside exact odds, if they were asked for.
    pub fractions: Option<Box<Fractions>>,
    /// Likewise.
    pub strategy: Option<Arc<Strategy>>,
    /// The most chance that the totals which are possible but not listed can have.
    pub unlisted: f64,
    /// The values of a field that is a list. Its `source` has only their totals.
    lists: Option<Vec<(Total, Outcome, f64)>>,
    /// For a record with a tail. It compiles each field alone, to find what the tail can do to that field.
    pub compiler: Option<Compiler>,
    /// The series of each field, made when first asked for.
    parts: OnceLock<Vec<Option<Series>>>,
}

#[derive(Clone, Debug)]
pub enum SeriesSource {
    Exact(Box<Distribution>),
    Simulated(Box<SimulationResult>),
}

/// One whole outcome. Its weight is a chance, or a count of rolls.
pub struct Weighted<'a> {
    pub total: Total,
    pub outcome: Outcome,
    pub weight: f64,
    pub fraction: Option<&'a Fraction>,
}

impl Series {
    pub fn new(
        position: Position,
        name: Option<String>,
        source: SeriesSource,
        metadata: Arc<Metadata>,
    ) -> Self {
        let mut series = Self {
            position,
            name,
            variant: None,
            expr: String::new(),
            params: Params::new(),
            text_params: BTreeMap::new(),
            shape: ResultShape::NUMBER,
            field: None,
            meaning: metadata.meanings.first().cloned().unwrap_or(Meaning::Plain),
            metadata,
            source,
            fractions: None,
            strategy: None,
            unlisted: 0.0,
            lists: None,
            compiler: None,
            parts: OnceLock::new(),
        };
        match &series.source {
            SeriesSource::Exact(odds) => {
                series.unlisted = if lists_every_total(odds) {
                    0.0
                } else {
                    odds.tail().max(MAX_UNDERFLOW)
                };
                if let Some(program) = odds.program() {
                    series.expr = program.source().to_owned();
                    series.params = program
                        .params()
                        .map(|(name, value)| (name.into(), value))
                        .collect();
                    series.text_params = program
                        .text_params()
                        .map(|(name, text)| (name.into(), text.into()))
                        .collect();
                    series.shape = ResultShape::of(program);
                }
            }
            SeriesSource::Simulated(run) => {
                series.expr = run.source().to_owned();
                series.params = run
                    .params()
                    .map(|(name, value)| (name.into(), value))
                    .collect();
                series.text_params = run
                    .text_params()
                    .map(|(name, text)| (name.into(), text.into()))
                    .collect();
                series.shape = run.shape().clone();
            }
        }
        series
    }

    pub fn simulated(position: Position, run: SimulationResult, metadata: Arc<Metadata>) -> Self {
        Self::new(
            position,
            run.name().map(str::to_owned),
            SeriesSource::Simulated(Box::new(run)),
            metadata,
        )
    }

    /// About the memory that it holds. Exact odds keep their program, with a node for each sign.
    pub fn bytes(&self) -> usize {
        let beside_totals = match &self.source {
            SeriesSource::Exact(odds) => {
                128 * odds.program().map_or(0, size_of_program) + odds.bytes_of_rows()
            }
            SeriesSource::Simulated(run) => 2 * self.expr.len() + run.extra_bytes(),
        };
        self.size() * size_of::<(i64, f64)>()
            + beside_totals
            + self.fractions.as_deref().map_or(0, Fractions::bytes)
            + self.strategy.as_deref().map_or(0, Strategy::bytes)
    }

    pub fn params_used(&self) -> impl Iterator<Item = (&String, &i64)> {
        self.params
            .iter()
            .filter(|(name, _)| !self.metadata.unused.contains(name))
    }

    /// Whether the whole result is a comparison or the like, whose 1 is yes and whose 0 is no.
    pub fn is_yes_or_no(&self) -> bool {
        self.shape.is_number() && self.meaning == Meaning::Answer
    }

    /// Whether its total is 1 or 0, so that its mean is a chance.
    pub fn mean_is_a_chance(&self) -> bool {
        matches!(self.meaning, Meaning::Answer | Meaning::Bit)
    }

    /// Whether its totals stand for words, or for yes and no.
    pub fn has_words(&self) -> bool {
        self.shape.total_is_a_place() || self.meaning == Meaning::Answer
    }

    pub fn word_of(&self, total: Total) -> Option<&str> {
        match self.meaning {
            Meaning::Answer => ["no", "yes"]
                .get(usize::try_from(total.whole()?).ok()?)
                .copied(),
            _ if self.has_words() => self.metadata.words.get(&total.whole()?).map(String::as_str),
            _ => None,
        }
    }

    pub fn total_of(&self, word: &str) -> Option<Total> {
        let word = word.to_ascii_lowercase();
        match self.meaning {
            Meaning::Answer => ["no", "yes"]
                .iter()
                .position(|known| *known == word)
                .map(|it| (it as i64).into()),
            _ if self.has_words() => self
                .metadata
                .numbers
                .get(&word)
                .map(|&number| number.into()),
            _ => None,
        }
    }

    /// The words that it gives, in the order of its text.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.totals().filter_map(|(total, _)| self.word_of(total))
    }

    /// Whether the chance of `word` may be asked for. In a record, a word that this field never gives may be
    /// another field's, whose chance is not 0.
    pub fn knows_word(&self, word: &str) -> bool {
        let may_be_anothers = self.metadata.meanings.len() > 1 && self.meaning == Meaning::Plain;
        self.total_of(word)
            .is_some_and(|total| match &self.meaning {
                Meaning::Ranked(numbers) => numbers.contains(&total.floor()),
                _ => !may_be_anothers || self.totals().any(|(listed, _)| listed == total),
            })
    }

    /// Its words from lowest to highest, or none if its text gives them no order.
    pub fn word_order(&self) -> Vec<String> {
        let numbers = match &self.meaning {
            Meaning::Answer => &[0, 1],
            Meaning::Ranked(numbers) => &numbers[..],
            Meaning::Bit | Meaning::Plain => &[],
        };
        numbers
            .iter()
            .filter_map(|&number| self.word_of(number.into()))
            .map(str::to_owned)
            .collect()
    }

    pub fn run(&self) -> Option<&SimulationResult> {
        match &self.source {
            SeriesSource::Exact(_) => None,
            SeriesSource::Simulated(run) => Some(run),
        }
    }

    pub fn odds(&self) -> Option<&Distribution> {
        match &self.source {
            SeriesSource::Exact(odds) => Some(odds),
            SeriesSource::Simulated(_) => None,
        }
    }

    pub fn method(&self) -> &'static str {
        if self.run().is_some() {
            "simulated"
        } else {
            "exact"
        }
    }

    fn scale(&self) -> Scale {
        match &self.source {
            SeriesSource::Exact(odds) => odds.scale(),
            SeriesSource::Simulated(run) => run.scale(),
        }
    }

    pub fn has_whole_totals(&self) -> bool {
        self.scale().is_whole()
    }

    /// How many totals or bins are listed.
    pub fn size(&self) -> usize {
        self.totals().len()
    }

    pub fn bin_width(&self) -> u64 {
        self.run().map_or(1, SimulationResult::bin_width)
    }

    /// Each total, or the lowest of each bin, with its chance.
    pub fn totals(&self) -> Box<dyn ExactSizeIterator<Item = (Total, f64)> + '_> {
        match &self.source {
            SeriesSource::Exact(odds) => Box::new(odds.totals()),
            SeriesSource::Simulated(run) => {
                let rolls = run.count() as f64;
                Box::new(
                    run.totals()
                        .map(move |(total, count)| (total, count as f64 / rolls)),
                )
            }
        }
    }

    /// The same, with the lowest and highest total of each bin.
    pub fn bins(&self) -> impl Iterator<Item = (Row, f64)> {
        let scale = self.scale();
        let width = self.bin_width();
        let last = move |first: Total| {
            scale.total(
                scale
                    .keys(first..=first)
                    .start()
                    .saturating_add_unsigned(width - 1),
            )
        };
        self.totals().map(move |(total, chance)| {
            (total..=if width == 1 { total } else { last(total) }, chance)
        })
    }

    /// Each whole outcome. It is `None` if a simulation had too many to keep.
    pub fn outcomes(&self) -> Option<Box<dyn Iterator<Item = Weighted<'_>> + '_>> {
        let plain = |(total, outcome, weight)| Weighted {
            total,
            outcome,
            weight,
            fraction: None,
        };
        let of_row = |odds: &Distribution, row: &[i64], weight| {
            let word = self
                .word_of(row[0].into())
                .filter(|_| self.field.is_some() && !self.is_yes_or_no());
            let outcome = word.map_or_else(
                || odds.outcome_of(row),
                |word| Outcome::Word(word.to_owned()),
            );
            Weighted {
                total: odds.scale().total(row[0]),
                outcome,
                weight,
                fraction: None,
            }
        };
        Some(match (&self.lists, &self.source, &self.fractions) {
            (Some(lists), ..) => Box::new(lists.iter().cloned().map(plain)),
            // Fractions also list what is too faint for a float.
            (None, SeriesSource::Exact(odds), Some(fractions)) => {
                Box::new(fractions.rows().map(move |(row, fraction)| Weighted {
                    fraction: Some(fraction),
                    ..of_row(odds, row, fraction.to_f64())
                }))
            }
            (None, SeriesSource::Exact(odds), None) => {
                Box::new(odds.rows().map(move |(row, it)| of_row(odds, row, it)))
            }
            (None, SeriesSource::Simulated(run), _) => Box::new(run.outcomes_with_totals()?.map(
                move |(key, outcome, rolls)| {
                    let word = self
                        .word_of(key.into())
                        .filter(|_| self.field.is_some() && !self.is_yes_or_no());
                    let outcome = word.map_or(outcome, |word| Outcome::Word(word.to_owned()));
                    plain((run.scale().total(key), outcome, rolls as f64))
                },
            )),
        })
    }

    /// The source, unless its totals are the numbers of words, whose figures would mean nothing.
    fn amounts(&self) -> Option<&SeriesSource> {
        (!self.shape.total_is_a_place()).then_some(&self.source)
    }

    /// `None` for words, and where the tail that was cut off, or rounding, may have changed it.
    pub fn mean(&self) -> Option<f64> {
        match self.amounts()? {
            SeriesSource::Exact(odds) => odds.sure_mean(),
            SeriesSource::Simulated(run) => Some(run.mean()),
        }
    }

    pub fn mean_interval(&self) -> Option<ChanceInterval> {
        let (low, high) = self.mean().and(self.run())?.mean_interval();
        Some(ChanceInterval { low, high })
    }

    /// `None` where the mean may be.
    pub fn variance(&self) -> Option<f64> {
        match self.amounts()? {
            SeriesSource::Exact(odds) => odds.sure_variance(),
            SeriesSource::Simulated(run) => Some(run.variance()),
        }
    }

    pub fn deviation(&self) -> Option<f64> {
        self.variance().map(f64::sqrt)
    }

    /// The lowest total that there is, or that was rolled. `None` is no bound, or no roll.
    pub fn lowest(&self) -> Option<Total> {
        self.odds()
            .map_or_else(|| self.run()?.lowest(), |odds| odds.bounds().lowest)
    }

    pub fn highest(&self) -> Option<Total> {
        self.odds()
            .map_or_else(|| self.run()?.highest(), |odds| odds.bounds().highest)
    }

    /// The range between those two, which runs to the end of the numbers where there is no bound.
    pub fn span(&self) -> Row {
        self.lowest().unwrap_or(Total::MIN)..=self.highest().unwrap_or(Total::MAX)
    }

    /// The totals that a percentile may be. There are several only in a simulation's bin.
    pub fn percentile(&self, percent: f64) -> Option<Row> {
        match self.amounts()? {
            SeriesSource::Exact(odds) => Some(odds.total_at(percent)..=odds.total_at(percent)),
            SeriesSource::Simulated(run) => run.percentile_range(percent),
        }
    }
}

fn lists_every_total(odds: &Distribution) -> bool {
    let keys = odds.scale().keys(odds.bounds().span());
    let has_no_gaps = keys.end().abs_diff(*keys.start()) < odds.keys().len() as u64;
    odds.tail() == 0.0 && (has_no_gaps || odds.is_complete())
}

/// In bytes of text. Definitions can make a program much larger than its own text.
pub fn size_of_program(program: &Program) -> usize {
    program
        .source()
        .len()
        .max(program.code().instructions().len())
}
