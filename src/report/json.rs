//! The report as a line of JSON for each result.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::chance::Interval;
use super::contest::Contest;
use super::request::Measure;
use super::series::{PERCENTILES, Params, Series, Source};
use super::{Notice, Report};
use crate::simulation::LineWriter;
use crate::{Distribution, Fractions, printable};

#[derive(Serialize)]
struct Line<'a, Own> {
    #[serde(flatten)]
    own: Own,
    #[serde(flatten)]
    additions: Additions<'a>,
}

/// The own fields of exact odds. Those of a simulation are the fields of its result file.
#[derive(Serialize)]
struct Exact<'a> {
    expr: &'a str,
    params: &'a Params,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    text_params: &'a BTreeMap<String, String>,
    mean: Option<f64>,
    variance: Option<f64>,
    min: Option<i64>,
    max: Option<i64>,
    range_exact: bool,
    tail: f64,
    pmf: &'a [(i64, f64)],
    #[serde(skip_serializing_if = "Option::is_none")]
    outcomes: Option<EachOutcome<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fractions: Option<EachFraction<'a>>,
}

/// Written one by one, since there may be millions.
struct EachOutcome<'a>(&'a Distribution);

impl Serialize for EachOutcome<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.outcomes())
    }
}

struct EachFraction<'a>(&'a Fractions);

impl Serialize for EachFraction<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.outcomes().map(|(outcome, chance)| (outcome, chance.to_string())))
    }
}

/// What the report adds to a result's own fields.
#[derive(Serialize)]
struct Additions<'a> {
    name: Option<&'a str>,
    method: &'static str,
    deviation: Option<f64>,
    percentiles: BTreeMap<u8, Option<i64>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    chances: Vec<NamedChance<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    against: Vec<Against<'a>>,
}

#[derive(Serialize)]
struct NamedChance<'a> {
    of: &'a str,
    chance: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interval: Option<Interval>,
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

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    // A total with no name is in `pmf` or `histogram` already.
    let asked = report.questions.asked();
    let measures = if asked.is_empty() { report.questions.named() } else { asked };
    let by_params = report.by_params();
    let mut failures = Vec::new();
    for notice in &report.notices {
        if let Notice::Failure(failure) = notice {
            failures.push(failure);
        }
    }
    failures.sort_by_key(|failure| failure.place);
    let mut failures = failures.into_iter().peekable();
    let mut saved = LineWriter::new(report.simulations().count());
    for series in &report.series {
        while let Some(failure) = failures.next_if(|failure| failure.place < series.place) {
            failure.write_json(&mut *out)?;
        }
        write_series(series, additions(series, &measures, &by_params[&series.params]), &mut saved, out)?;
    }
    failures.try_for_each(|failure| failure.write_json(&mut *out))
}

/// `peers` are all the series that have its parameters.
fn additions<'a>(series: &'a Series, measures: &'a [Measure], peers: &[&'a Series]) -> Additions<'a> {
    let named = |measure: &'a Measure| {
        let chance = series.chance(measure.totals.clone());
        NamedChance {
            of: &measure.name,
            chance: chance.number(),
            interval: chance.interval(),
            under: chance.under(),
            fraction: series.fraction(measure.totals.clone()),
        }
    };
    let against = |rival: &&'a Series| {
        let Contest { beats, ties, loses } = Contest::new(series, rival);
        Against {
            expr: &rival.expr,
            name: rival.name.as_deref(),
            text_params: &rival.text_params,
            beats: beats.number(),
            ties: ties.number(),
            loses: loses.number(),
        }
    };
    let is_rival = |peer: &&&Series| {
        peer.place != series.place && !peer.shape.total_is_a_place() && !series.shape.total_is_a_place()
    };
    Additions {
        name: series.name.as_deref(),
        method: series.method(),
        deviation: series.deviation(),
        percentiles: PERCENTILES.into_iter().map(|percent| (percent, series.percentile(percent.into()))).collect(),
        chances: measures.iter().map(named).collect(),
        against: peers.iter().filter(is_rival).map(against).collect(),
    }
}

fn write_series(series: &Series, additions: Additions, saved: &mut LineWriter, out: &mut impl Write) -> io::Result<()> {
    match &series.source {
        Source::Exact(odds, bounds) => {
            let own = Exact {
                expr: &series.expr,
                params: &series.params,
                text_params: &series.text_params,
                mean: series.mean(),
                variance: series.variance(),
                min: bounds.min,
                max: bounds.max,
                range_exact: bounds.exact,
                tail: odds.tail(),
                pmf: odds.pmf(),
                outcomes: (!series.shape.is_number()).then_some(EachOutcome(odds)),
                fractions: series.fractions.as_deref().map(EachFraction),
            };
            write_json_line(&Line { own, additions }, out)
        }
        Source::Simulated(run) => {
            let file = saved.next_line(run);
            let mut own: BTreeMap<&str, &RawValue> = serde_json::from_str(&file)?;
            own.remove("name");
            write_json_line(&Line { own, additions }, out)
        }
    }
}

/// Writes `record` as one line of JSON that is safe to show: whatever [`printable`] would replace
/// is escaped, though JSON allows some of it raw.
pub fn write_json_line(record: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    record.serialize(&mut serde_json::Serializer::with_formatter(&mut out, PrintableJson))?;
    writeln!(out)
}

struct PrintableJson;

impl serde_json::ser::Formatter for PrintableJson {
    fn write_raw_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        self.write_string_fragment(out, fragment)
    }

    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        let Cow::Owned(shown) = printable(fragment) else { return out.write_all(fragment.as_bytes()) };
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
