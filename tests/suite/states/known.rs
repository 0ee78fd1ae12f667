//! Questions whose answers were worked out by other means.

use std::collections::BTreeMap;

use dicevm::{Compiler, Engine, ErrorKind, Limits, Outcome, Program, Roller};
use serde::Deserialize;

use crate::statistics::{UNLIKELY, fit_counts, simulated};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Ask {
    AtLeast(i64),
    AtMost(i64),
    Exactly(i64),
    Mean(#[expect(dead_code, reason = "it is always true")] bool),
}

#[derive(Deserialize)]
struct Question {
    id: String,
    expr: String,
    #[serde(default)]
    params: BTreeMap<String, i64>,
    ask: Ask,
    expected: f64,
}

impl Question {
    fn program(&self) -> Program {
        let with_param = |compiler: Compiler, (name, &value)| compiler.param(name, value);
        self.params
            .iter()
            .fold(Compiler::new(), with_param)
            .compile(&self.expr)
            .unwrap()
    }

    /// Checks the answer, and that both rolling engines fit the exact odds if the question `can_be_rolled`.
    fn check(&self, can_be_rolled: bool) {
        let id = &self.id;
        let program = self.program();
        let odds = program
            .distribution()
            .unwrap_or_else(|error| panic!("{id}: {error}"));
        let found = match self.ask {
            Ask::AtLeast(total) => odds.at_least(total),
            Ask::AtMost(total) => odds.at_most(total),
            Ask::Exactly(total) => odds.exactly(total),
            Ask::Mean(_) => odds.sure_mean().unwrap(),
        };
        assert!((found - self.expected).abs() < 1e-9, "{id}: {found}");
        for engine in [Engine::Scalar, Engine::Batch]
            .into_iter()
            .filter(|_| can_be_rolled)
        {
            let seen = simulated(&program, engine, 10_001).unwrap();
            assert!(
                fit_counts(seen, &odds.outcomes().collect()) > UNLIKELY,
                "{id} on {engine:?}"
            );
        }
    }
}

fn questions(lines: &str) -> impl Iterator<Item = Question> {
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
}

#[test]
fn conditions_boards_and_decks_have_their_answers_in_every_engine() {
    for question in questions(include_str!("../../cases/conditions.jsonl")) {
        question.check(question.id != "six-sixes");
    }
}

#[test]
fn games_have_their_answers_in_every_engine() {
    let games = questions(include_str!("../../cases/choices.jsonl"));
    games
        .filter(|game| game.id != "pig-game")
        .for_each(|game| game.check(true));
}

#[test]
#[ignore = "it takes several seconds and most of a gigabyte"]
fn the_whole_game_of_pig_is_solved_with_a_larger_budget() {
    let pig = questions(include_str!("../../cases/choices.jsonl"))
        .find(|game| game.id == "pig-game")
        .unwrap();
    let limits = Limits::default()
        .with_odds_work(100_000_000_000)
        .with_odds_memory(1 << 30);
    let odds = Compiler::new()
        .limits(limits)
        .compile(&pig.expr)
        .unwrap()
        .distribution()
        .unwrap();
    assert!((odds.mean() - pig.expected).abs() < 1e-9);
}

#[test]
fn a_trace_shows_the_last_try_and_counts_them_all() {
    let program = dicevm::compile("let n = 1d6 in n + 1d4 given n > 4").unwrap();
    let roll = Roller::new().trace_faces(&program, &[1, 4, 6, 2]).unwrap();
    assert_eq!((roll.total(), roll.tries()), (8, 3));
    assert!(
        roll.text().contains("[6]") && !roll.text().contains("[4]"),
        "{roll}"
    );
    assert_eq!(roll.faces(), [1, 4, 6, 2]);
}

#[test]
fn evidence_that_is_too_rare_to_roll_points_to_the_exact_odds() {
    let bot = Compiler::new().limits(Limits::public_bot());
    let program = bot.compile("let p = 20d6 in p + 0 given p >= 119").unwrap();
    let error = Roller::seeded(1).roll(&program).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Limit && error.message().contains("dist"),
        "{error}"
    );
    assert!((program.distribution().unwrap().exactly(120) - 1.0 / 21.0).abs() < 1e-12);
}

#[test]
fn the_tail_is_small_even_after_dividing_by_a_rare_condition() {
    let odds = dicevm::compile("let n = 1d6! in n given n > 150")
        .unwrap()
        .distribution()
        .unwrap();
    assert!(odds.tail() < 1e-12 && odds.given().unwrap() < 1e-19);
    assert!((odds.exactly(151) - 1.0 / 6.0).abs() < 1e-12);
}

#[test]
fn a_pool_of_words_is_a_list_in_every_engine() {
    let program = dicevm::compile(r#"deal(2, (2 of "coin", "gem"))"#).unwrap();
    let words = |words: [&str; 2]| Outcome::Words(words.map(str::to_owned).to_vec());
    let due = BTreeMap::from([
        (words(["coin", "coin"]), 1.0 / 3.0),
        (words(["coin", "gem"]), 2.0 / 3.0),
    ]);
    for (outcome, chance) in program.distribution().unwrap().outcomes() {
        assert!((chance - due[&outcome]).abs() < 1e-15);
    }
    for engine in [Engine::Scalar, Engine::Batch] {
        assert!(fit_counts(simulated(&program, engine, 3_000).unwrap(), &due) > UNLIKELY);
    }
}
