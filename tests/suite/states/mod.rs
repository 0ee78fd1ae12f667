//! Conditions, decks, the long run, loops that repeat and best play: known answers, and random programs against plain methods.

mod chains;
mod games;
mod generate;
mod known;
mod tree;

use std::collections::BTreeMap;

use dicevm::{Engine, Fraction, Outcome, Program};
use num_rational::BigRational;

use crate::statistics::{UNLIKELY, fit_counts, simulated};

fn rational(fraction: &Fraction) -> BigRational {
    BigRational::new(
        fraction.numerator().parse().unwrap(),
        fraction.denominator().parse().unwrap(),
    )
}

/// Holds the exact odds of a `program`, and both rolling engines, to the chance that each total is `due`.
fn check_every_engine(program: &Program, due: &BTreeMap<i64, f64>) {
    let odds = program
        .distribution()
        .unwrap_or_else(|error| panic!("{program}: {error}"));
    let found: BTreeMap<_, _> = odds.pmf().iter().copied().collect();
    for total in found.keys().chain(due.keys()) {
        let [found, due] = [&found, due].map(|chances| chances.get(total).unwrap_or(&0.0));
        assert!(
            (found - due).abs() < 1e-10,
            "{program}: the chance of {total} is {found}, not {due}"
        );
    }
    let due = due
        .iter()
        .map(|(&total, &chance)| (Outcome::Number(total), chance))
        .collect();
    for (engine, rolls) in [(Engine::Scalar, 2_000), (Engine::Batch, 4_001)] {
        let seen =
            simulated(program, engine, rolls).unwrap_or_else(|error| panic!("{program}: {error}"));
        assert!(fit_counts(seen, &due) > UNLIKELY, "{program} on {engine:?}");
    }
}
