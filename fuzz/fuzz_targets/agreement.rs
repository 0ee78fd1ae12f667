//! Holds the engines to one another on one text.

#[path = "../../tests/suite/properties/shown.rs"]
mod shown;

use std::collections::BTreeMap;

use dicevm::{
    Compiler, Dialect, Distribution, Engine, Error, Limits, Outcome, Program, Roller, Simulation,
};

const FILLED: usize = 300;

pub fn limits() -> Limits {
    let mut limits = Limits::public_bot();
    limits.dice = 2_000;
    limits.odds_work = 300_000;
    limits
}

pub fn check(compiler: Compiler, text: &str) {
    match compiler.compile(text) {
        Ok(program) => check_program(&program),
        Err(error) => check_error(&error),
    }
}

pub fn check_error(error: &Error) {
    assert!(
        error.render().starts_with("error") && error.char_span().is_some(),
        "{error}"
    );
}

fn check_program(program: &Program) {
    assert!(
        program
            .warnings()
            .iter()
            .all(|warning| !warning.render().is_empty())
            && !program.disassemble().is_empty()
    );
    let mut rolling = Roller::seeded(1);
    let mut tracing = Roller::seeded(1);
    let total = rolling.roll_total(program);
    let roll = tracing.trace(program);
    match (&total, &roll) {
        (Ok(total), Ok(roll)) => assert_eq!(*total, roll.true_total(), "{program}"),
        (Ok(_), Err(error)) => assert!(error.message().contains("trace"), "{program}: {error}"),
        (Err(error), _) => assert!(roll.is_err() && !error.render().is_empty(), "{program}"),
    }
    let forced = [tracing.trace_min(program), tracing.trace_max(program)];
    roll.iter()
        .chain(forced.iter().flatten())
        .for_each(shown::check);

    let total = total.map(|total| total.floor());
    if program.may_end_on_fraction() {
        return;
    }
    let mut filled = [0; FILLED];
    let is_filled = rolling.fill(program, &mut filled).is_ok();
    let totals = || total.iter().chain(filled.iter().filter(|_| is_filled));
    let bounds = program.bounds();
    let odds = program.distribution();
    let range = bounds.min.unwrap_or(i64::MIN)..=bounds.max.unwrap_or(i64::MAX);
    assert!(
        totals().all(|total| range.contains(total)),
        "{program}: {bounds:?}"
    );
    let Ok(odds) = odds else { return };
    assert!(
        totals().all(|&total| odds.exactly(total) > 0.0),
        "{program} rolled the impossible"
    );
    assert!(
        odds.pmf().iter().all(|(total, _)| range.contains(total)),
        "{program}: {bounds:?}"
    );
    assert!(
        odds.sampler()
            .map_or(true, |it| odds.exactly(it.sample(&mut rolling)) > 0.0)
            && (odds.at_least(i64::MIN) - 1.0).abs() < 1e-9,
        "{program}"
    );
    if is_filled {
        // By Hoeffding's inequality, fair dice fail this less than once in 1e13 programs.
        for cut in [25.0, 50.0, 75.0].map(|percent| odds.percentile(percent)) {
            let share = filled.iter().filter(|&&total| total <= cut).count() as f64 / FILLED as f64;
            assert!(
                (share - odds.at_most(cut)).abs() < 0.23,
                "{program}: fill is biased at {cut}"
            );
        }
    }
    if !program.has_plain_total() {
        check_outcomes(program, &odds, roll.ok().map(|roll| roll.outcome()));
    }
    if let Some(average) = program.average().ok().filter(|average| {
        average.exact && program.dialect() != Dialect::Dicexp && odds.tail() == 0.0
    }) {
        let largest = odds
            .pmf()
            .iter()
            .map(|(total, _)| total.unsigned_abs())
            .max()
            .unwrap_or(0) as f64;
        assert!(
            (average.value - odds.mean()).abs() <= 1e-6 * (1.0 + largest),
            "{program}: {average:?}"
        );
    }
}

/// Whole outcomes, from a trace and from the rows of the batch VM.
fn check_outcomes(program: &Program, odds: &Distribution, traced: Option<Outcome>) {
    let chances: BTreeMap<_, _> = odds.outcomes().collect();
    assert!(
        (chances.values().sum::<f64>() - 1.0).abs() < 1e-9,
        "{program}"
    );
    assert!(
        traced.is_none_or(|outcome| chances.contains_key(&outcome)),
        "{program} traced the impossible"
    );
    let simulation = Simulation::new(program)
        .engine(Engine::Batch)
        .count(FILLED as u64)
        .seed(1)
        .threads(1);
    let Ok(result) = simulation.run() else { return };
    for (outcome, count) in result.outcomes().into_iter().flatten() {
        let share = count as f64 / FILLED as f64;
        assert!(
            chances
                .get(&outcome)
                .is_some_and(|chance| (share - chance).abs() < 0.23),
            "{program}: {outcome}"
        );
    }
}
