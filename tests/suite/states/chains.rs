//! Random Markov chains, as loops. Their odds must be those of a high power of their matrix.

use std::collections::BTreeMap;

use dicevm::{Compiler, ErrorKind, Program};
use num_rational::BigRational;
use num_traits::One;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{check_every_engine, rational};

const FACES: usize = 3;

/// For each state, the state that each face of a die leads to.
type Moves = Vec<[usize; FACES]>;

fn random_moves(states: usize, targets: usize, random: &mut Pcg64Mcg) -> Moves {
    // Moves that ignore the die make traps and cycles of fixed length common.
    let row = |_| match random.random_range(0..4) {
        0 => [random.random_range(0..targets); FACES],
        _ => std::array::from_fn(|_| random.random_range(0..targets)),
    };
    (0..states).map(row).collect()
}

/// The next value of `at`.
fn table(moves: &Moves) -> String {
    let arm = |(at, [one, two, three]): (usize, &[usize; FACES])| {
        format!("{at}: match(1d3, 1: {one}, 2: {two}, 3: {three})")
    };
    format!(
        "match(at, {})",
        moves
            .iter()
            .enumerate()
            .map(arm)
            .collect::<Vec<_>>()
            .join(", ")
    )
}

/// The long-run share of each of so many `states`, from state 0. A state that has no moves stays as it is.
fn long_run(moves: &Moves, states: usize) -> Vec<f64> {
    // A chain that waits half the time has the same long run, and its powers converge to that.
    let mut matrix = vec![vec![0.0; states]; states];
    for (from, row) in matrix.iter_mut().enumerate() {
        row[from] = 0.5;
        for to in moves.get(from).copied().unwrap_or([from; FACES]) {
            row[to] += 0.5 / FACES as f64;
        }
    }
    for _ in 0..40 {
        let squared = |row: &Vec<f64>| {
            let sums: Vec<f64> = (0..states)
                .map(|to| (0..states).map(|by| row[by] * matrix[by][to]).sum())
                .collect();
            let whole: f64 = sums.iter().sum();
            sums.into_iter().map(|sum| sum / whole).collect()
        };
        matrix = matrix.iter().map(squared).collect();
    }
    matrix.swap_remove(0)
}

fn check(program: &Program, shares: &[f64]) {
    let due: BTreeMap<_, _> = (0..)
        .zip(shares.iter().copied())
        .filter(|&(_, share)| share > 1e-20)
        .collect();
    check_every_engine(program, &due);
    let fractions = program
        .fractions()
        .unwrap_or_else(|error| panic!("{program}: {error}"));
    assert!(
        fractions
            .totals()
            .map(|(_, chance)| rational(chance))
            .sum::<BigRational>()
            .is_one(),
        "{program}"
    );
    for (total, chance) in fractions.totals() {
        assert!(
            (chance.to_f64() - due[&total.floor()]).abs() < 1e-10,
            "{program}"
        );
    }
}

#[test]
fn the_long_run_is_the_limit_of_the_matrix() {
    let random = &mut Pcg64Mcg::seed_from_u64(1);
    for states in (1..=7).cycle().take(300) {
        let moves = random_moves(states, states, random);
        let text = format!("loop (at: 0) forever do (at: {}) give at", table(&moves));
        check(
            &Compiler::new().literal().compile(&text).unwrap(),
            &long_run(&moves, states),
        );
    }
}

#[test]
fn a_loop_that_repeats_is_solved_or_else_can_be_trapped() {
    let random = &mut Pcg64Mcg::seed_from_u64(2);
    let mut trapped = 0;
    for states in (1..=7).cycle().take(300) {
        let moves = random_moves(states, states + 2, random);
        let text = format!(
            "loop (at: 0) while at < {states} do (at: {}) give at",
            table(&moves)
        );
        let program = Compiler::new().literal().compile(&text);
        let shares = long_run(&moves, states + 2);
        if shares[..states].iter().sum::<f64>() < 1e-20 {
            check(&program.unwrap(), &shares);
        } else {
            let error = program
                .and_then(|program| program.distribution())
                .expect_err(&text);
            assert_eq!(error.kind(), ErrorKind::Endless, "{text}: {error}");
            trapped += 1;
        }
    }
    assert!((10..150).contains(&trapped), "{trapped}");
}

/// The worth of each state after very many rounds, given what the two ends are worth and how each state's player picks.
fn iterated_worths(
    options: &[Moves; 2],
    at_ends: [f64; 2],
    pick: impl Fn(usize, [f64; 2]) -> f64,
) -> Vec<f64> {
    let states = options[0].len();
    let mut worths = vec![0.0; states];
    worths.extend(at_ends);
    for state in (0..states).cycle().take(20_000 * states) {
        let mean =
            |moves: &Moves| moves[state].iter().map(|&to| worths[to]).sum::<f64>() / FACES as f64;
        worths[state] = pick(state, options.each_ref().map(mean));
    }
    worths
}

#[test]
fn a_game_that_repeats_is_solved_or_else_can_go_on_for_ever() {
    let random = &mut Pcg64Mcg::seed_from_u64(3);
    let mut endless = 0;
    for states in (1..=5).cycle().take(300) {
        let options = [(); 2].map(|()| random_moves(states, states + 2, random));
        let next = format!(
            "if (if at % 2 then rival(0..1) else choose(0..1)) then {} else {}",
            table(&options[0]),
            table(&options[1])
        );
        let text = format!("loop (at: 0) while at < {states} do (at: {next}) give at == {states}");
        let program = Compiler::new().literal().compile(&text);
        let least_chance_of_ending =
            iterated_worths(&options, [1.0; 2], |_, [one, other]| one.min(other))[0];
        if least_chance_of_ending < 1.0 - 1e-9 {
            let error = program
                .and_then(|program| program.distribution())
                .expect_err(&text);
            assert_eq!(error.kind(), ErrorKind::Endless, "{text}: {error}");
            endless += 1;
            continue;
        }
        let best = |state, [one, other]: [f64; 2]| {
            if state % 2 == 1 {
                one.min(other)
            } else {
                one.max(other)
            }
        };
        let wins = iterated_worths(&options, [1.0, 0.0], best)[0];
        check(
            &program.unwrap(),
            &[if wins > 1.0 - 1e-12 { 0.0 } else { 1.0 - wins }, wins],
        );
    }
    assert!((10..200).contains(&endless), "{endless}");
}
