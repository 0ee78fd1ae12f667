//! Designers' published questions, whose answers were worked out by other means.

use std::collections::BTreeMap;

use dicevm::{Engine, Outcome, Program};
use serde::Deserialize;

use crate::statistics::{UNLIKELY, fit_counts, simulated};

#[derive(Deserialize)]
struct Question {
    id: String,
    expr: String,
    /// Less the chances under 1e-13.
    outcomes: Vec<(serde_json::Value, f64)>,
}

/// Each question's name, its program, and the chance of each outcome by its JSON.
pub fn questions() -> Vec<(String, Program, BTreeMap<String, f64>)> {
    let read = |line| {
        let Question { id, expr, outcomes } = serde_json::from_str(line).unwrap();
        let program = dicevm::compile(&expr).unwrap_or_else(|error| panic!("{id}: {error}"));
        (
            id,
            program,
            outcomes
                .into_iter()
                .map(|(outcome, chance)| (outcome.to_string(), chance))
                .collect(),
        )
    };
    let questions: Vec<_> = include_str!("../cases/questions.jsonl")
        .lines()
        .map(read)
        .collect();
    assert_eq!(questions.len(), 38);
    questions
}

fn by_json<T>(outcomes: BTreeMap<Outcome, T>) -> BTreeMap<String, T> {
    outcomes
        .into_iter()
        .map(|(outcome, weight)| (serde_json::to_value(outcome).unwrap().to_string(), weight))
        .collect()
}

#[test]
fn the_exact_odds_are_the_published_answers() {
    for (id, program, answer) in questions() {
        let odds = program
            .distribution()
            .unwrap_or_else(|error| panic!("{id}: {error}"));
        let found = by_json(odds.outcomes().collect());
        for outcome in found.keys().chain(answer.keys()) {
            let [found, due] =
                [&found, &answer].map(|chances| chances.get(outcome).unwrap_or(&0.0));
            assert!(
                (found - due).abs() < 2e-12,
                "{id}: the chance of {outcome} is {found}, not {due}"
            );
        }
    }
}

#[test]
fn both_rolling_engines_fit_the_published_answers() {
    for (id, program, answer) in questions() {
        for (engine, rolls) in [(Engine::Scalar, 40_000), (Engine::Batch, 100_001)] {
            let seen = by_json(simulated(&program, engine, rolls).unwrap());
            assert!(fit_counts(seen, &answer) > UNLIKELY, "{id} on {engine:?}");
        }
    }
}
