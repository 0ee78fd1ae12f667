//! The exact engine against every sequence of faces, and the errors of every engine against those sequences.

use std::collections::BTreeMap;

use dicevm::{ErrorKind, Outcome, Program, Roller};

use super::sequences::brute_force;
use super::{Batch, for_programs};
use crate::generate::Family::{Mixed, Notation, Rules, Tabletop};

const MAX_TRIES: usize = 4_000;

/// The exact chance of each result is that of its sequences, and at most all the `unexplored` ones more.
fn assert_same<T: Ord + std::fmt::Display>(
    exact: &BTreeMap<T, f64>,
    brute: &BTreeMap<T, f64>,
    unexplored: f64,
) {
    for result in exact.keys().chain(brute.keys()) {
        let surplus = exact.get(result).unwrap_or(&0.0) - brute.get(result).unwrap_or(&0.0);
        assert!(
            (-2e-12..=unexplored + 1e-12).contains(&surplus),
            "the chance of {result} is off by {surplus}"
        );
    }
}

fn fill_fails_as_a_roll_does(program: &Program, failing: f64, unexplored: f64) {
    match Roller::seeded(1).fill_values(program, &mut [0.0; 2_001]) {
        Ok(()) => assert!(failing < 0.01, "`fill` passes over an error"),
        Err(error) => assert!(failing + unexplored > 0.0, "only `fill` fails: {error}"),
    }
}

/// Whether the two could be compared.
pub fn has_the_odds_of_brute_force(program: &Program) -> bool {
    let brute = brute_force::<f64>(program, MAX_TRIES);
    let unexplored: f64 = brute.unexplored.iter().sum();
    fill_fails_as_a_roll_does(program, brute.failing, unexplored);
    let odds = match program.distribution() {
        Ok(odds) => odds,
        Err(error) if error.kind() == ErrorKind::Budget => return false,
        Err(error) => {
            // The sequence that fails may be among those that were not followed.
            assert!(
                brute.failing + unexplored > 0.0,
                "only the odds fail: {error}"
            );
            return brute.failing > 0.0;
        }
    };
    assert!(brute.failing <= odds.tail(), "the odds pass over an error");
    if !program.may_end_on_fraction() {
        assert_same(
            &odds.pmf().iter().copied().collect(),
            &brute.totals,
            unexplored,
        );
    }
    let bounds = program.bounds();
    for outcome in brute.outcomes.keys() {
        if let Outcome::Fraction(total) = *outcome {
            assert!(
                bounds.lowest.is_none_or(|lowest| lowest <= total),
                "{total} is under {bounds:?}"
            );
            assert!(
                bounds.highest.is_none_or(|highest| total <= highest),
                "{total} is over {bounds:?}"
            );
        }
    }
    assert_same(&odds.outcomes().collect(), &brute.outcomes, unexplored);
    // Dice and loops that go on have endless sequences, so those can only be followed nearly to the end.
    unexplored < 1e-3
}

#[test]
fn the_exact_engine_agrees_with_brute_force_on_every_instruction_and_step() {
    let mut coverage = for_programs(
        &[Batch::small(Notation, 2_500)],
        0.7,
        has_the_odds_of_brute_force,
    );
    coverage.merge(for_programs(
        &[Batch::small(Rules, 800), Batch::small(Mixed, 400)],
        0.5,
        has_the_odds_of_brute_force,
    ));
    coverage.merge(for_programs(
        &[Batch::small(Tabletop, 1_500)],
        0.6,
        has_the_odds_of_brute_force,
    ));
    assert_eq!(coverage.missing_forms(), [""; 0]);
}
