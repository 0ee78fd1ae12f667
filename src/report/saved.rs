//! The report of saved simulations.
//!
//! A result knows its expression and parameters, but not the request that it was part of. The order
//! of the results tells the rest: they go expression by expression, and the last sweep changes fastest.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::draft::Shelf;
use super::metadata::Metadata;
use super::request::{ParameterSweep, check_size};
use super::series::{Params, Position, Series};
use super::{Notice, Refusal, Report, Request};
use crate::SimulationResult;

pub fn report(
    request: Request,
    results: impl IntoIterator<Item = SimulationResult>,
) -> Result<Report, Refusal> {
    let mut shelf = Shelf::new(request.compiler.limits);
    let mut notices = Vec::new();
    let by_expression = by_expression(results)?;
    let expressions = by_expression.len();
    for (expression, runs) in by_expression.into_iter().enumerate() {
        let metadata = Arc::new(Metadata::of_saved(&runs));
        for (point, run) in runs.into_iter().enumerate() {
            let series = Series::simulated(Position { expression, point }, run, metadata.clone());
            Notice::add_if_outcomes_are_lost(&series, &mut notices);
            shelf.add(series)?;
        }
    }
    let series = shelf.series;
    let names: BTreeSet<_> = series
        .iter()
        .flat_map(|series| series.params.keys().chain(series.text_params.keys()))
        .collect();
    Ok(Report {
        expressions,
        has_names: series.iter().any(|series| series.name.is_some()),
        params: names.into_iter().cloned().collect(),
        sweeps: sweeps(&series),
        questions: request.questions,
        series,
        notices,
        ..Report::default()
    }
    .complete())
}

/// A new expression starts where the text changes, or where a set of values comes again.
fn by_expression(
    results: impl IntoIterator<Item = SimulationResult>,
) -> Result<Vec<Vec<SimulationResult>>, Refusal> {
    let mut expressions: Vec<Vec<SimulationResult>> = Vec::new();
    // The sets of values that the last expression has had.
    let mut points: BTreeSet<Params> = BTreeSet::new();
    for (index, run) in results.into_iter().enumerate() {
        let params: Params = run
            .params()
            .map(|(name, value)| (name.to_owned(), value))
            .collect();
        match expressions.last_mut() {
            Some(runs) if is_same_text(&runs[0], &run) && !points.contains(&params) => {
                runs.push(run)
            }
            Some(_) | None => {
                expressions.push(vec![run]);
                points.clear();
            }
        }
        points.insert(params);
        check_size(expressions.len(), index + 1)?;
    }
    Ok(expressions)
}

fn is_same_text(a: &SimulationResult, b: &SimulationResult) -> bool {
    a.name() == b.name()
        && a.source() == b.source()
        && a.shape() == b.shape()
        && a.text_params().eq(b.text_params())
        && a.has_same_rules(b)
}

/// The parameters that take more than one value, the slowest to change first.
fn sweeps(all: &[Series]) -> Vec<ParameterSweep> {
    let Some(first) = all.first() else {
        return Vec::new();
    };
    let mut first_changes = Vec::new();
    for (name, &value) in &first.params {
        if let Some(change) = all
            .iter()
            .position(|series| series.params.get(name) != Some(&value))
        {
            first_changes.push((change, name));
        }
    }
    first_changes.sort_by_key(|&(change, _)| std::cmp::Reverse(change));
    let sweep = |(_, name): (usize, &String)| {
        let mut seen = BTreeSet::new();
        let values = all
            .iter()
            .filter_map(|series| series.params.get(name).copied())
            .filter(|&value| seen.insert(value));
        ParameterSweep {
            name: name.clone(),
            values: values.collect(),
        }
    };
    first_changes.into_iter().map(sweep).collect()
}
