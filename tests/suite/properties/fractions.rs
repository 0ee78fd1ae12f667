//! Exact fractions against every sequence of faces, in big rationals, and the floats against the fractions.

use std::cell::Cell;
use std::collections::BTreeMap;

use dicevm::{ErrorKind, Fractions, Program};
use num_rational::BigRational;
use num_traits::{One, Zero};

use super::sequences::{BruteForce, brute_force};
use super::{Batch, for_programs};
use crate::generate::Family::{Mixed, Notation, Rules};
use crate::odds_in_fractions::{assert_floats_agree, rational};

const MAX_TRIES: usize = 2_000;

/// No result has less than the chance of its sequences, and all of them add up to 1. So where no sequence is
/// unexplored they are equal, and otherwise none is further off than the chance of those that are.
fn assert_covers<T: Ord + std::fmt::Display>(
    exact: &BTreeMap<T, BigRational>,
    brute: &BTreeMap<T, BigRational>,
) {
    assert!(exact.values().sum::<BigRational>().is_one());
    for (result, least) in brute {
        assert!(
            exact.get(result).is_some_and(|chance| chance >= least),
            "the chance of {result} is under {least}"
        );
    }
}

fn assert_fits(fractions: &Fractions, brute: &BruteForce<BigRational>) {
    assert!(brute.failing.is_zero(), "the fractions pass over an error");
    let totals = fractions
        .pmf()
        .iter()
        .map(|(total, chance)| (*total, rational(chance)))
        .collect();
    let outcomes = fractions
        .outcomes()
        .map(|(outcome, chance)| (outcome, rational(chance)))
        .collect();
    assert_covers(&totals, &brute.totals);
    assert_covers(&outcomes, &brute.outcomes);
    if brute.unexplored.is_empty() {
        assert_eq!((&totals, &outcomes), (&brute.totals, &brute.outcomes));
    }
}

#[test]
fn fractions_equal_brute_force_and_the_floats_agree_with_them() {
    let equal = Cell::new(0);
    let endless = Cell::new(0);
    let check = |program: &Program| match (program.fractions(), program.distribution()) {
        (Err(error), _) if error.kind() == ErrorKind::Budget => false,
        (Ok(fractions), floats) => {
            let brute = brute_force(program, MAX_TRIES);
            assert_fits(&fractions, &brute);
            assert_floats_agree(&fractions, &floats.unwrap());
            equal.update(|count| count + u32::from(brute.unexplored.is_empty()));
            true
        }
        (Err(error), Ok(_)) => {
            assert_eq!(
                error.kind(),
                ErrorKind::Endless,
                "only the fractions fail: {error}"
            );
            assert!(
                !brute_force::<f64>(program, MAX_TRIES).unexplored.is_empty(),
                "every sequence ends: {error}"
            );
            endless.update(|count| count + 1);
            true
        }
        (Err(_), Err(_)) => false,
    };
    let batches = [
        Batch::small(Notation, 1_500),
        Batch::small(Rules, 600),
        Batch::small(Mixed, 300),
    ];
    for_programs(&batches, 0.8, check);
    println!("{equal:?} equal, {endless:?} endless");
    assert!(
        equal.get() > 1_200 && endless.get() > 100,
        "{equal:?} equal, {endless:?} endless"
    );
}
