//! Bounds, odds and simulations, and the chances that are asked of those.

use std::cell::RefCell;
use std::collections::VecDeque;

use dicevm::{Distribution, Merger, Outcome, Program, Simulation, SimulationResult, Total};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::json::{self, Fallible, Thrown};
use crate::programs::{compiler, warnings, with_program};
use crate::rolling::with_roller;

/// JavaScript owns nothing here. So only the latest few answers are kept, and it loads an older one again.
const MAX_KEPT: usize = 4;

enum Kept {
    Odds(Box<Distribution>),
    Run(Box<SimulationResult>),
}

thread_local! {
    static KEPT: RefCell<VecDeque<(u32, Kept)>> = RefCell::default();
}

fn keep(key: u32, answer: Kept) {
    KEPT.with_borrow_mut(|kept| {
        kept.truncate(MAX_KEPT - 1);
        kept.push_front((key, answer));
    });
}

/// Whether the answer with this `key` is kept. If so, it is now the latest.
#[wasm_bindgen]
pub fn has_answer(key: u32) -> bool {
    let index = KEPT.with_borrow(|kept| kept.iter().position(|(known, _)| *known == key));
    let found = index.and_then(|index| KEPT.with_borrow_mut(|kept| kept.remove(index)));
    found.map(|(key, answer)| keep(key, answer)).is_some()
}

/// The outcomes stand apart, since a `Value` would sort the fields of a record.
#[derive(Serialize)]
struct Fields<Weight> {
    #[serde(flatten)]
    summary: Value,
    totals: Vec<(Total, Weight)>,
    outcomes: Option<Vec<(Outcome, Weight)>>,
}

#[wasm_bindgen]
pub fn bounds(id: u32) -> Fallible<String> {
    Ok(json::write(&with_program(id, |program| {
        Ok(program.bounds())
    })?))
}

#[wasm_bindgen]
pub fn average(id: u32) -> Fallible<String> {
    let average = with_program(id, |program| {
        (!program.total_is_a_word())
            .then(|| program.average())
            .transpose()
    })?;
    Ok(json::write(&average))
}

/// Keeps the odds of a program as `key`, and gives their fields.
#[wasm_bindgen]
pub fn odds(id: u32, key: u32) -> Fallible<String> {
    Ok(keep_odds(with_program(id, Program::distribution)?, key))
}

/// The same for the odds of an output of AnyDice, which are these `totals` with their `chances`.
#[wasm_bindgen]
pub fn odds_of_output(totals: Vec<i64>, chances: Vec<f64>, key: u32) -> Fallible<String> {
    Ok(keep_odds(
        Distribution::from_weights(totals.into_iter().zip(chances))?,
        key,
    ))
}

fn keep_odds(odds: Distribution, key: u32) -> String {
    let program = odds.program();
    let summary = json!({
        "mean": odds.sure_mean(),
        "variance": odds.sure_variance(),
        "deviation": odds.sure_variance().map(f64::sqrt),
        "tail": odds.tail(),
        "given": odds.given(),
        "meanIsSure": odds.mean_is_sure(),
        "warnings": program.map_or(json!([]), |program| warnings(program.source(), program.warnings())),
    });
    let has_outcomes = program.is_some_and(|program| !program.has_plain_total());
    let fields = json::write(&Fields {
        summary,
        totals: odds.totals().collect(),
        outcomes: has_outcomes.then(|| odds.outcomes().collect()),
    });
    keep(key, Kept::Odds(Box::new(odds)));
    fields
}

/// So many totals, which are drawn from the latest odds.
#[wasm_bindgen]
pub fn sample_odds(size: usize) -> Fallible<Vec<i64>> {
    let sampler = KEPT.with_borrow(|kept| match kept.front() {
        Some((_, Kept::Odds(odds))) => Ok(odds.sampler()?),
        _ => Err(Thrown::new("invalid", "only exact odds can be sampled")),
    })?;
    Ok(with_roller(|roller| {
        (0..size).map(|_| sampler.sample(roller)).collect()
    }))
}

/// The name and the chances of each output of an AnyDice program, and its warnings.
#[wasm_bindgen]
pub fn anydice(text: &str, settings: &str) -> Fallible<String> {
    let run = compiler(settings)?
        .anydice(text)
        .map_err(|error| Thrown::of(&error, text))?;
    let outputs: Vec<_> = run
        .outputs
        .iter()
        .map(|output| (&output.name, output.odds.as_ref().map(Distribution::pmf)))
        .collect();
    Ok(json::write(&(outputs, warnings(text, &run.warnings))))
}

#[wasm_bindgen]
pub fn is_anydice(text: &str) -> bool {
    dicevm::is_anydice(text)
}

#[wasm_bindgen]
pub fn fractions(id: u32) -> Fallible<String> {
    let fractions = with_program(id, |program| program.fractions())?;
    let each = fractions
        .outcomes()
        .map(|(outcome, chance)| (outcome, chance.numerator(), chance.denominator()));
    Ok(json::write(&each.collect::<Vec<_>>()))
}

#[wasm_bindgen]
pub fn strategy(id: u32) -> Fallible<String> {
    Ok(json::write(&with_program(id, |program| {
        program.strategy()
    })?))
}

/// Gives a line of a result file. The `shard` is empty, or has an index and a number of parts.
#[wasm_bindgen]
pub fn simulate(id: u32, rolls: u64, seed: Option<u64>, shard: &[u32]) -> Fallible<String> {
    with_program(id, |program| {
        let mut simulation = Simulation::new(program).count(rolls);
        if let Some(seed) = seed {
            simulation = simulation.seed(seed);
        }
        if let &[index, parts] = shard {
            simulation = simulation.shard(index, parts);
        }
        Ok(simulation.run()?.to_json())
    })
}

#[wasm_bindgen]
pub fn merge(parts: Vec<String>, allows_partial: bool) -> Fallible<String> {
    let mut merger = Merger::new();
    for (index, part) in parts.iter().enumerate() {
        merger.add(
            &format!("parts[{index}]"),
            SimulationResult::from_json(part)?,
        )?;
    }
    Ok(if allows_partial {
        merger.finish_partial()
    } else {
        merger.finish()
    }?
    .to_json())
}

/// Keeps a `saved` simulation as `key`, and gives its fields.
#[wasm_bindgen]
pub fn load_simulation(saved: &str, key: u32) -> Fallible<String> {
    let run = SimulationResult::from_json(saved)?;
    let has_amounts = !run.total_is_a_word();
    let summary = json!({
        "count": run.count(),
        "mean": has_amounts.then(|| run.mean()),
        "meanInterval": has_amounts.then(|| run.mean_interval()),
        "variance": has_amounts.then(|| run.variance()),
        "deviation": has_amounts.then(|| run.deviation()),
        "binWidth": run.bin_width(),
    });
    let is_more_than_a_total = |(outcome, _): &(Outcome, u64)| {
        !matches!(outcome, Outcome::Number(_) | Outcome::Fraction(_))
    };
    let outcomes = run
        .outcomes()
        .map(Vec::from_iter)
        .filter(|all| all.first().is_some_and(is_more_than_a_total));
    let fields = json::write(&Fields {
        summary,
        totals: run.totals().collect(),
        outcomes,
    });
    keep(key, Kept::Run(Box::new(run)));
    Ok(fields)
}

/// Totals are text, since JSON has no infinity and no `bigint`.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Query {
    Between(String, String),
    Chance(Value),
    Percentile(f64),
    /// The key of other odds.
    Against(u32),
}

/// Answers a `query` about the answer that `has_answer` has just found.
#[wasm_bindgen]
pub fn ask(query: &str) -> Fallible<String> {
    let total = |text: &str| {
        text.parse().map_or_else(
            |_| text.parse::<f64>().unwrap_or_default().into(),
            |it: i64| Total::from(it),
        )
    };
    let query = json::read(query)?;
    KEPT.with_borrow(|kept| {
        Ok(match (&kept[0].1, query) {
            (Kept::Odds(odds), Query::Between(low, high)) => {
                json::write(&odds.within(total(&low)..=total(&high)))
            }
            (Kept::Run(run), Query::Between(low, high)) => {
                json::write(&run.within(total(&low)..=total(&high)))
            }
            (Kept::Odds(odds), Query::Chance(wanted)) => {
                json::write(&odds.chance(&outcome(wanted)?)?)
            }
            (Kept::Run(run), Query::Chance(wanted)) => json::write(&run.chance(&outcome(wanted)?)?),
            (Kept::Odds(odds), Query::Percentile(percent)) => json::write(&odds.total_at(percent)),
            (Kept::Run(run), Query::Percentile(percent)) => json::write(
                &run.percentile_range(percent)
                    .filter(|it| it.start() == it.end())
                    .map(|it| *it.start()),
            ),
            (ours, Query::Against(key)) => {
                match (ours, kept.iter().find(|(known, _)| *known == key)) {
                    (Kept::Odds(ours), Some((_, Kept::Odds(theirs)))) => {
                        json::write(&ours.against(theirs))
                    }
                    _ => {
                        return Err(Thrown::new(
                            "invalid",
                            "a contest is between two exact odds",
                        ));
                    }
                }
            }
        })
    })
}

fn outcome(value: Value) -> Fallible<Outcome> {
    match value {
        Value::String(word) => Ok(Outcome::Word(word)),
        Value::Array(ref items) if items.iter().any(Value::is_string) => {
            json::read(&value.to_string()).map(Outcome::Words)
        }
        Value::Array(_) => json::read(&value.to_string()).map(Outcome::List),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(name, value)| Ok((name, outcome(value)?)))
            .collect::<Fallible<_>>()
            .map(Outcome::Record),
        other => json::read::<Total>(&other.to_string()).map(Outcome::from),
    }
}
