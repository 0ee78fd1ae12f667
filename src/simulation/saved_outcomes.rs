//! The `outcomes` and `by_field` of a result file.
//!
//! They are in the order of the histogram, whose counts they divide. That gives each its total,
//! even a word, and nothing has to be compiled to check them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};

use super::file::ensure;
use super::histogram::Histogram;
use super::outcomes::{MAX_BYTES, OutcomeCounts, RowCounts, first_value, places_agree};
use crate::Outcome;
use crate::shape::{FieldKind, ResultShape};

const WRONG_SHAPE: &str = "its outcomes do not have its shape";
const WRONG_COUNTS: &str = "its outcomes do not add up to its histogram";

/// The fields `outcomes` and `by_field`.
pub(super) fn write(outcomes: &OutcomeCounts) -> (Box<RawValue>, Vec<Option<Box<RawValue>>>) {
    let pairs = |counts: &RowCounts| {
        let pairs: Vec<_> = counts
            .iter()
            .map(|(_, outcome, rolls)| (outcome, rolls))
            .collect();
        to_raw_value(&pairs).expect("outcomes are plain data")
    };
    match outcomes {
        OutcomeCounts::Whole(counts) => (pairs(counts), Vec::new()),
        OutcomeCounts::ByField(fields) => (
            RawValue::NULL.to_owned(),
            fields
                .iter()
                .map(|counts| counts.as_ref().map(pairs))
                .collect(),
        ),
    }
}

/// The `histogram` has been checked.
pub(super) fn read(
    whole: Option<&RawValue>,
    by_field: &[Option<Box<RawValue>>],
    shape: &ResultShape,
    histogram: &Histogram,
) -> Result<OutcomeCounts, &'static str> {
    ensure(whole.is_none() == shape.is_number(), WRONG_SHAPE)?;
    let names: BTreeSet<_> = shape.fields().map(|(name, _)| name).collect();
    ensure(
        names.len() == shape.fields().count(),
        "its shape has a field twice",
    )?;
    let is_by_field = whole.is_some_and(|json| json.get() == "null");
    ensure(
        by_field.len() == if is_by_field { names.len() } else { 0 },
        WRONG_SHAPE,
    )?;

    let outcomes = match whole {
        None => OutcomeCounts::default(),
        Some(json) if !is_by_field => OutcomeCounts::Whole(counts(
            json,
            shape,
            Some(histogram),
            histogram.count(),
            MAX_BYTES,
        )?),
        Some(_) => {
            ensure(!names.is_empty(), WRONG_SHAPE)?;
            let rolls = histogram.count();
            let share = MAX_BYTES / names.len();
            let field = |(index, (json, (_, kind))): (usize, (&Option<Box<RawValue>>, _))| {
                let totals = (index == 0).then_some(histogram);
                json.as_ref()
                    .map(|json| counts(json, &ResultShape::Single(kind), totals, rolls, share))
                    .transpose()
            };
            OutcomeCounts::ByField(
                by_field
                    .iter()
                    .zip(shape.fields())
                    .enumerate()
                    .map(field)
                    .collect::<Result<_, _>>()?,
            )
        }
    };
    ensure(places_agree([&outcomes]), WRONG_COUNTS)?;
    Ok(outcomes)
}

/// Reads pairs that count so many `rolls`. Only those that have `totals` are held to them.
fn counts(
    json: &RawValue,
    shape: &ResultShape,
    totals: Option<&Histogram>,
    rolls: u64,
    most_bytes: usize,
) -> Result<RowCounts, &'static str> {
    ensure(totals.is_none_or(|totals| totals.shift == 0), WRONG_COUNTS)?;
    let all_as_one = [(0, rolls)];
    let mut pairs = parse::<Vec<(&RawValue, u64)>>(json)?.into_iter();
    let mut counts = RowCounts::default();
    for &(total, mut rolls_left) in totals.map_or(&all_as_one[..], |totals| &totals.bins) {
        let mut last = None;
        while rolls_left > 0 {
            let (json, rolls) = pairs
                .next()
                .filter(|&(_, rolls)| rolls > 0)
                .ok_or(WRONG_COUNTS)?;
            rolls_left = rolls_left.checked_sub(rolls).ok_or(WRONG_COUNTS)?;
            let outcome = outcome(json, shape)?;
            ensure(
                totals.is_none() || may_have_total(&outcome, total),
                WRONG_COUNTS,
            )?;
            ensure(
                last.as_ref() < Some(&outcome),
                "its outcomes are not in ascending order",
            )?;
            last = Some(outcome.clone());
            counts.add(total, outcome, rolls);
            ensure(counts.bytes() <= most_bytes, "it has too many outcomes")?;
        }
    }
    ensure(pairs.next().is_none(), WRONG_COUNTS)?;
    Ok(counts)
}

fn parse<'a, T: Deserialize<'a>>(json: &'a RawValue) -> Result<T, &'static str> {
    serde_json::from_str(json.get()).map_err(|_| WRONG_SHAPE)
}

/// Fields are found by name, since a tool may have sorted them.
fn outcome(json: &RawValue, shape: &ResultShape) -> Result<Outcome, &'static str> {
    let fields = match shape {
        ResultShape::Single(kind) => return value(json, *kind),
        ResultShape::Record(fields) => fields,
    };
    let found: BTreeMap<String, &RawValue> = parse(json)?;
    ensure(found.len() == fields.len(), WRONG_SHAPE)?;
    let field = |(name, kind): &(String, FieldKind)| {
        Ok((
            name.clone(),
            value(found.get(name).ok_or(WRONG_SHAPE)?, *kind)?,
        ))
    };
    fields
        .iter()
        .map(field)
        .collect::<Result<_, _>>()
        .map(Outcome::Record)
}

fn value(json: &RawValue, kind: FieldKind) -> Result<Outcome, &'static str> {
    Ok(match kind {
        FieldKind::Number => Outcome::Number(parse(json)?),
        FieldKind::Word => Outcome::Word(parse(json)?),
        FieldKind::Words => Outcome::Words(parse(json)?),
        FieldKind::List => {
            let values: Vec<i64> = parse(json)?;
            ensure(
                values.is_sorted_by(|a, b| a >= b),
                "a list among its outcomes is not highest first",
            )?;
            Outcome::List(values)
        }
    })
}

fn may_have_total(outcome: &Outcome, total: i64) -> bool {
    match first_value(outcome) {
        None => total == 0,
        Some(Outcome::Number(number)) => total == *number,
        Some(Outcome::Word(_)) => total >= 0,
        Some(Outcome::Words(words)) => usize::try_from(total) == Ok(words.len()),
        Some(Outcome::List(values)) => {
            i128::from(total) == values.iter().copied().map(i128::from).sum::<i128>()
        }
        Some(Outcome::Fraction(_) | Outcome::Record(_)) => false,
    }
}
