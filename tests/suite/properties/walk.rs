//! The walk over bound pools: against brute force where they are small, and against rolls where they are not.

use dicevm::{Compiler, Engine, ErrorKind, Limits};

use super::brute_force::has_the_odds_of_brute_force;
use super::readings::{LARGE_POOLS, Readings, SMALL_POOLS};
use super::setting;
use crate::odds_in_fractions::assert_floats_agree;
use crate::statistics::{UNLIKELY, fit_counts, simulated};

/// Runs `check` on so many programs, and says for what share of them it gave `true`.
fn share_of(cases: u32, mut program: impl FnMut() -> String, check: impl Fn(&str) -> bool) -> f64 {
    let cases = setting("PROPTEST_CASES", cases);
    let passes = |text: &String| {
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(text)));
        result.unwrap_or_else(|_| panic!("in: {text}"))
    };
    (0..cases).map(|_| program()).filter(passes).count() as f64 / f64::from(cases)
}

#[test]
fn any_reading_of_small_pools_has_the_odds_of_brute_force() {
    let mut readings = Readings::new(setting("PROPTEST_RNG_SEED", 1).into(), true);
    let check = |text: &str| {
        let program = match Compiler::new().literal().compile(text) {
            Err(error) if error.kind() == ErrorKind::DivisionByZero => return false,
            compiled => compiled.unwrap(),
        };
        if let Ok(floats) = program.distribution() {
            assert_floats_agree(&program.fractions().unwrap(), &floats);
        }
        has_the_odds_of_brute_force(&program)
    };
    let share = share_of(3_000, || readings.program(SMALL_POOLS, 4), check);
    assert!(share > 0.8, "only {share} were compared");
}

#[test]
fn most_readings_of_pools_too_large_to_list_take_little_work_and_fit_their_rolls() {
    let mut readings = Readings::new(setting("PROPTEST_RNG_SEED", 1).into(), false);
    let mut limits = Limits::default();
    limits.odds_work /= 50;
    let check = |text: &str| {
        let program = Compiler::new()
            .literal()
            .limits(limits)
            .compile(text)
            .unwrap();
        match program.distribution() {
            Ok(odds) => {
                let seen = simulated(&program, Engine::Batch, 20_000).unwrap();
                assert!(fit_counts(seen, &odds.outcomes().collect()) > UNLIKELY);
                true
            }
            Err(error) if error.kind() == ErrorKind::Budget => false,
            Err(error) => panic!("{error}"),
        }
    };
    let share = share_of(200, || readings.program(LARGE_POOLS, 2), check);
    assert!(share > 0.8, "only {share} were answered");
}
