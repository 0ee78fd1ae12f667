//! The report as a line of JSON for each series.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
use serde_json::value::RawValue;

use super::Report;
use super::series::{Chance, Contest, PERCENTILES, Source};
use crate::console::Console;

#[derive(Serialize)]
struct Exact<'a> {
    expr: &'a str,
    params: BTreeMap<&'a str, i64>,
    mean: f64,
    variance: f64,
    min: Option<i64>,
    max: Option<i64>,
    range_exact: bool,
    tail: f64,
    pmf: &'a [(i64, f64)],
}

/// What the report adds to the series' own fields.
#[derive(Serialize)]
struct Additions<'a> {
    method: &'static str,
    deviation: f64,
    percentiles: BTreeMap<u8, Option<i64>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    chances: Vec<Named>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    against: Vec<Against<'a>>,
}

#[derive(Serialize)]
struct Named {
    of: String,
    #[serde(flatten)]
    chance: Chance,
}

#[derive(Serialize)]
struct Against<'a> {
    expr: &'a str,
    #[serde(flatten)]
    contest: Contest,
}

#[derive(Serialize)]
struct Line<'a, Own> {
    #[serde(flatten)]
    own: Own,
    #[serde(flatten)]
    additions: Additions<'a>,
}

pub fn write(report: &Report, console: &mut Console) -> io::Result<()> {
    let measures = report.measures();
    let mut failures = report.failures.iter().peekable();
    for (index, series) in report.series.iter().enumerate() {
        while let Some((_, failure)) = failures.next_if(|(before, _)| *before == index) {
            console.json(failure)?;
        }
        let additions = Additions {
            method: series.method(),
            deviation: series.deviation(),
            percentiles: PERCENTILES.into_iter().map(|percent| (percent, series.percentile(percent.into()))).collect(),
            chances: measures
                .iter()
                .map(|measure| Named { of: measure.name.clone(), chance: series.chance(measure.totals.clone()) })
                .collect(),
            against: report
                .rivals(index)
                .map(|(_, rival)| Against { expr: &rival.expr, contest: series.against(rival) })
                .collect(),
        };
        match &series.source {
            Source::Exact(odds, bounds) => {
                let params = series.params.iter().map(|(name, value)| (name.as_str(), *value)).collect();
                let own = Exact {
                    expr: &series.expr,
                    params,
                    mean: odds.mean(),
                    variance: odds.variance(),
                    min: bounds.min,
                    max: bounds.max,
                    range_exact: bounds.exact,
                    tail: odds.tail(),
                    pmf: odds.pmf(),
                };
                console.json(&Line { own, additions })?;
            }
            Source::Simulated(run) => {
                let file = run.to_json();
                console.json(&Line { own: serde_json::from_str::<BTreeMap<&str, &RawValue>>(&file)?, additions })?;
            }
        }
    }
    failures.try_for_each(|(_, failure)| console.json(failure))
}
