//! The report as a line of JSON for each result.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Not;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::chance::ChanceInterval;
use super::contest::contest;
use super::measures::Measure;
use super::quantity::Quantity;
use super::series::{PERCENTILES, Params, Series, SeriesSource, Weighted};
use super::{Notice, Report};
use crate::simulation::LineWriter;
use crate::{Strategy, Total, printable};

#[derive(Serialize)]
struct JsonLine<'a, Own> {
    #[serde(flatten)]
    own: Own,
    #[serde(flatten)]
    additions: Additions<'a>,
}

/// The own fields of exact odds, and of one field of a simulation. A whole simulation has those of its result file.
#[derive(Serialize)]
struct OddsJson<'a> {
    expr: &'a str,
    params: &'a Params,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    text_params: &'a BTreeMap<String, String>,
    mean: Option<f64>,
    variance: Option<f64>,
    min: Option<Total>,
    max: Option<Total>,
    #[serde(flatten)]
    method: MethodJson<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcomes: Option<Each<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fractions: Option<Each<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum MethodJson<'a> {
    Exact {
        range_exact: bool,
        tail: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        given: Option<f64>,
        pmf: Each<'a>,
    },
    Simulated {
        count: u64,
        mean_interval: Option<ChanceInterval>,
        bin_width: u64,
        histogram: Vec<(Total, u64)>,
    },
}

/// Pairs that are written one by one, since there may be millions.
enum Each<'a> {
    Total(&'a Series),
    Outcome(&'a Series),
    Fraction(&'a Series),
}

impl Serialize for Each<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self::Total(series) | Self::Outcome(series) | Self::Fraction(series)) = self;
        let outcomes = series.outcomes().into_iter().flatten();
        let with_fraction = |it: Weighted| (it.outcome, it.fraction.map(ToString::to_string));
        match self {
            Self::Total(_) => serializer.collect_seq(series.totals()),
            Self::Outcome(_) if series.run().is_some() => {
                serializer.collect_seq(outcomes.map(|it| (it.outcome, it.weight as u64)))
            }
            Self::Outcome(_) => serializer.collect_seq(outcomes.map(|it| (it.outcome, it.weight))),
            Self::Fraction(_) => serializer.collect_seq(outcomes.map(with_fraction)),
        }
    }
}

/// What the report adds to a result's own fields.
#[derive(Serialize)]
struct Additions<'a> {
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<&'a str>,
    method: &'static str,
    deviation: Option<f64>,
    percentiles: BTreeMap<u8, Option<Total>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    chances: Vec<NamedChance<'a>>,
    /// Null where there are too many contests to work out.
    #[serde(skip_serializing_if = "has_no_rivals")]
    against: Option<Vec<Against<'a>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    shares: Vec<Share<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    choices: Option<&'a Strategy>,
    #[serde(skip_serializing_if = "Not::not")]
    reaches: bool,
    #[serde(skip_serializing_if = "Not::not")]
    best: bool,
}

fn has_no_rivals(against: &Option<Vec<Against>>) -> bool {
    against.as_ref().is_some_and(Vec::is_empty)
}

#[derive(Serialize)]
struct NamedChance<'a> {
    of: &'a str,
    chance: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interval: Option<ChanceInterval>,
    #[serde(skip_serializing_if = "Option::is_none")]
    under: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fraction: Option<String>,
}

#[derive(Serialize)]
struct Against<'a> {
    expr: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    text_params: &'a BTreeMap<String, String>,
    beats: Option<f64>,
    ties: Option<f64>,
    loses: Option<f64>,
}

#[derive(Serialize)]
struct Share<'a> {
    of: &'a str,
    share: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interval: Option<ChanceInterval>,
}

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let by_params = report.by_params();
    let quantities = if report.baseline.is_some() {
        report.quantities(&report.all())
    } else {
        Vec::new()
    };
    let shares: Vec<_> = quantities
        .iter()
        .filter_map(|it| Some((it.name.as_str(), report.shares(it)?)))
        .collect();
    let failure = |notice| {
        if let Notice::Failure(failure) = notice {
            Some(failure)
        } else {
            None
        }
    };
    let mut failures: Vec<_> = report.notices.iter().cloned().filter_map(failure).collect();
    failures.sort_by_key(|failure| failure.position);
    let mut failures = failures.into_iter().peekable();
    let mut saved = LineWriter::new(report.simulations().count());
    let mut empty_outputs = report.notices.iter().filter_map(empty_output).peekable();
    for series in &report.series {
        while let Some((_, line)) =
            empty_outputs.next_if(|(before, _)| *before <= series.position.expression)
        {
            write_json_line(&line, &mut *out)?;
        }
        while let Some(failure) = failures.next_if(|failure| failure.position <= series.position) {
            failure.write_json(&mut *out)?;
        }
        let peers = by_params
            .get(&series.params)
            .filter(|_| !series.shape.total_is_a_place());
        let additions = additions(report, series, peers.map_or(&[], Vec::as_slice), &shares);
        if let Some(run) = series.run().filter(|_| series.field.is_none()) {
            let file = saved.next_line(run);
            let mut own: BTreeMap<&str, &RawValue> = serde_json::from_str(&file)?;
            own.remove("name");
            write_json_line(&JsonLine { own, additions }, &mut *out)?;
        } else {
            write_json_line(
                &JsonLine {
                    own: odds(series),
                    additions,
                },
                &mut *out,
            )?;
        }
    }
    empty_outputs.try_for_each(|(_, line)| write_json_line(&line, &mut *out))?;
    failures.try_for_each(|failure| failure.write_json(&mut *out))
}

/// The line of an output with no outcomes, after the number of expressions before it.
fn empty_output(notice: &Notice) -> Option<(usize, serde_json::Value)> {
    let Notice::EmptyOutput {
        name,
        series_before,
    } = notice
    else {
        return None;
    };
    let line =
        serde_json::json!({"expr": name, "name": name, "method": "exact", "mean": null, "pmf": []});
    Some((*series_before, line))
}

/// `peers` are all the series that have its parameters.
fn additions<'a>(
    report: &'a Report,
    series: &'a Series,
    peers: &[&'a Series],
    shares: &[(&'a str, Quantity)],
) -> Additions<'a> {
    // A total with no name is in `pmf` or `histogram` already.
    let measures = &report.measures;
    let measures = if measures.asked.is_empty() {
        &measures.named[..measures.name_count]
    } else {
        &measures.asked
    };
    let named = |Measure { name, totals }: &'a Measure| {
        let chance = series.chance(totals);
        let interval = chance.interval();
        let under = chance.under();
        NamedChance {
            of: name,
            chance: chance.number(),
            interval,
            under,
            fraction: series.fraction(totals),
        }
    };
    let against = |rival: &&'a Series| {
        let [beats, ties, loses] = contest(series, rival).map(|chance| chance.number());
        Against {
            expr: &rival.expr,
            name: rival.name.as_deref(),
            text_params: &rival.text_params,
            beats,
            ties,
            loses,
        }
    };
    let rivals = peers.iter().filter(|peer| peer.position != series.position);
    let share = |(of, shares): &(&'a str, Quantity)| {
        shares.cells.get(&series.position).map(|cell| Share {
            of,
            share: cell.value,
            interval: cell.interval,
        })
    };
    let percentile = |percent: u8| {
        series
            .percentile(percent.into())
            .filter(|it| it.start() == it.end())
            .map(|it| *it.start())
    };
    Additions {
        name: series.name.as_deref(),
        field: series.field.as_deref(),
        method: series.method(),
        deviation: series.deviation(),
        percentiles: PERCENTILES
            .into_iter()
            .map(|percent| (percent, percentile(percent)))
            .collect(),
        chances: measures.iter().map(named).collect(),
        against: report.has_contests.then(|| rivals.map(against).collect()),
        shares: shares.iter().filter_map(share).collect(),
        choices: series.strategy.as_deref(),
        reaches: report.verdicts.reaching.contains(&series.position),
        best: report.verdicts.best.contains(&series.position),
    }
}

fn odds(series: &Series) -> OddsJson<'_> {
    let method = match &series.source {
        SeriesSource::Exact(odds) => MethodJson::Exact {
            range_exact: odds.bounds().exact,
            tail: odds.tail(),
            given: odds.given(),
            pmf: Each::Total(series),
        },
        SeriesSource::Simulated(run) => MethodJson::Simulated {
            count: run.count(),
            mean_interval: series.mean_interval(),
            bin_width: run.bin_width(),
            histogram: run.totals().collect(),
        },
    };
    OddsJson {
        expr: &series.expr,
        params: &series.params,
        text_params: &series.text_params,
        mean: series.mean(),
        variance: series.variance(),
        min: series.lowest(),
        max: series.highest(),
        method,
        outcomes: (!series.shape.is_number()).then_some(Each::Outcome(series)),
        fractions: series.fractions.is_some().then_some(Each::Fraction(series)),
    }
}

/// Writes `record` as one line of JSON that is safe to show: whatever [`printable`] would replace
/// is escaped, though JSON allows some of it raw.
pub fn write_json_line(record: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    record.serialize(&mut serde_json::Serializer::with_formatter(
        &mut out,
        PrintableJson,
    ))?;
    writeln!(out)
}

struct PrintableJson;

impl serde_json::ser::Formatter for PrintableJson {
    fn write_raw_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        self.write_string_fragment(out, fragment)
    }

    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        let Cow::Owned(shown) = printable(fragment) else {
            return out.write_all(fragment.as_bytes());
        };
        for (raw, shown) in fragment.chars().zip(shown.chars()) {
            if raw == shown {
                write!(out, "{raw}")?;
            } else {
                write!(out, "\\u{:04x}", u32::from(raw))?;
            }
        }
        Ok(())
    }
}
