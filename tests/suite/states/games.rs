//! What a player knows, how ties are broken, and the strategy that comes of it.

use dicevm::Outcome::{Number, Word};
use dicevm::{Compiler, Engine, ErrorKind, Limits, Outcome, Program, Roller};

use crate::statistics::{UNLIKELY, fit_counts, simulated};

const PIG: &str = r#"
    loop (held: 0, bust: 0) while not bust and choose(("stop", "roll")) == "roll"
    do let x = 1d6 in if x == 1 then (held: 0, bust: 1) else (held: held + x) give held"#;

fn program(text: &str) -> Program {
    dicevm::compile(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// Checks the mean of a `text`, and that both rolling engines play as the exact odds do.
fn assert_worth(text: &str, due: f64) {
    let program = program(text);
    let odds = program
        .distribution()
        .unwrap_or_else(|error| panic!("{text}: {error}"));
    assert!(
        (odds.sure_mean().unwrap() - due).abs() < 1e-9,
        "{text}: {}",
        odds.mean()
    );
    for engine in [Engine::Scalar, Engine::Batch] {
        let seen = simulated(&program, engine, 20_000).unwrap();
        assert!(
            fit_counts(seen, &odds.outcomes().collect()) > UNLIKELY,
            "{text} on {engine:?}"
        );
    }
}

#[test]
fn a_player_sees_earlier_dice_and_no_later_ones() {
    assert_worth("(1d6 + 0) == choose(1..6)", 1.0);
    assert_worth("choose(1..6) == (1d6 + 0)", 1.0 / 6.0);
    assert_worth("let n = 1d6 in choose(1..6) == n", 1.0);
    assert_worth(
        "let guess = choose(1..6) in let n = 1d6 in guess == n",
        1.0 / 6.0,
    );
    assert_worth(
        "let r = (a: 1d6, b: choose(1..6), c: 1d6) in (r.a == r.b) + 2 * (r.b == r.c)",
        4.0 / 3.0,
    );
    assert_worth("sum(repeat(2, choose(0..1) * 1d6)) == 6", 11.0 / 36.0);
}

#[test]
fn a_rival_sees_the_pick_before_its_own_and_not_the_one_after() {
    assert_worth("choose(0..1) == rival(0..1)", 0.0);
    assert_worth("rival(0..1) == choose(0..1)", 1.0);
}

#[test]
fn a_tie_goes_to_the_first_option_or_the_highest_elements() {
    for (options, first) in [("(3, 1, 2)", 3), ("2..4", 2), ("distinct((1, 5, 5))", 5)] {
        let roll = Roller::seeded(1)
            .trace(&program(&format!("(score: 0, pick: choose({options}))")))
            .unwrap();
        assert_eq!(
            roll.outcome().field("pick"),
            Some(&Number(first)),
            "{options}"
        );
    }
    let roll = Roller::seeded(1)
        .trace(&program("(score: 0, pick: each(choose(2, (1, 4, 2, 3))))"))
        .unwrap();
    assert_eq!(
        roll.outcome().field("pick"),
        Some(&Outcome::List(vec![4, 3]))
    );
}

#[test]
fn pig_is_rolled_up_to_19_and_stopped_from_21() {
    let strategy = program(PIG).strategy().unwrap();
    let [choice] = &strategy.choices[..] else {
        panic!("{strategy:?}")
    };
    let [low, even, high] = &choice.rows[..] else {
        panic!("{choice:?}")
    };
    assert_eq!(choice.names, ["held"]);
    assert_eq!(
        (&low.state[0], &low.pick),
        (&(Number(0), Number(19)), &Word("roll".into()))
    );
    assert_eq!(
        (&even.state[0], even.cost),
        (&(Number(20), Number(20)), None)
    );
    assert_eq!(
        (&high.state[0].0, &high.pick),
        (&Number(21), &Word("stop".into()))
    );
    // At 19 a roll wins 4 on average with five faces, and loses 19 with the other.
    assert!((low.cost.unwrap().0 - 1.0 / 6.0).abs() < 1e-12);
}

#[test]
fn a_game_with_endlessly_many_states_is_solved_as_far_as_matters() {
    assert_worth(PIG, 8.141_794_893_73);
    assert!(program(PIG).fractions().is_ok());
    // All three points at once take 3 rounds on average, and one at a time takes 4.
    let race = "loop (left: 3) while left > 0 do (left: left - if rival(0..1) then 1d4 > 1 else 3 * (1d3 == 1)) give rounds";
    assert_worth(race, 3.0);
    assert_eq!(
        program(race).fractions().map(drop).unwrap_err().kind(),
        ErrorKind::Endless
    );
}

#[test]
fn a_trace_shows_each_pick() {
    let roll = Roller::new()
        .trace_faces(&program(PIG), &[6, 6, 6, 5])
        .unwrap()
        .text();
    assert_eq!(
        (
            roll.matches("choose \"roll\"").count(),
            roll.matches("choose \"stop\"").count()
        ),
        (4, 1),
        "{roll}"
    );
    let roll = Roller::new()
        .trace_faces(&program("sum(choose(2, 3d6)) + rival(1..2)"), &[2, 6, 4])
        .unwrap();
    assert_eq!(
        roll.text(),
        "sum(choose(2,[2, 6, 4] → [6, 4]))+rival(1..2 → 1)"
    );
}

#[test]
fn a_game_that_is_too_large_names_what_makes_it_so() {
    let text = "loop (a: 0, b: 0) while a < 900 and b < 900 do if choose(0..1) then (a: a + 1d6) else (b: b + 1d8) give a - b";
    let program = Compiler::new()
        .limits(Limits::public_bot())
        .compile(text)
        .unwrap();
    for error in [
        program.distribution().unwrap_err(),
        Roller::seeded(1).roll(&program).unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Budget);
        assert!(
            [" states", "`a` has", "`b` has"]
                .iter()
                .all(|part| error.message().contains(part)),
            "{error}"
        );
    }
}
