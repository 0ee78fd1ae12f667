//! Results that are words, lists or records: their odds, and their counts on every engine.

mod saved;

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use dicevm::{Engine, Outcome, Program, Simulation, SimulationResult};

use crate::simulation::{merged, reopened, totals};
use crate::statistics::{UNLIKELY, fit};

const PROGRAMS: [&str; 7] = [
    r#"match(2d6, ..6: "miss", 7..9: "weak", else: "strong")"#,
    "each(3d4)",
    "each(for x in 4d4 where x > 2)",
    "let p = 3d6 in (best: max(p), worst: min(p))",
    r#"let p = 2d4 in (mood: if p > 4 then "up" else "down", dice: each(p), sum: p, more: each(1d2))"#,
    "(dice: each(2d3), n: -1d2)",
    "()",
];

fn compiled(text: &str) -> Program {
    dicevm::compile(text).unwrap()
}

fn counts(run: &SimulationResult) -> BTreeMap<Outcome, u64> {
    run.outcomes().unwrap().collect()
}

#[test]
fn exact_outcomes_are_those_worked_out_by_hand() {
    let odds = |text: &str| -> Vec<String> {
        let odds = compiled(text).distribution().unwrap();
        odds.outcomes()
            .map(|(outcome, chance)| format!("{outcome} {chance}"))
            .collect()
    };
    assert_eq!(odds("1d2"), ["1 0.5", "2 0.5"]);
    assert_eq!(
        odds(r#"if 1d4 > 1 then "hit" else "a miss""#),
        [r#""hit" 0.75"#, r#""a miss" 0.25"#]
    );
    assert_eq!(
        odds("each(2d2)"),
        ["[1, 1] 0.25", "[2, 1] 0.5", "[2, 2] 0.25"]
    );
    assert_eq!(
        odds("let n = 1d2 in (a: 0, b: -n)"),
        ["(a: 0, b: -2) 0.5", "(a: 0, b: -1) 0.5"]
    );
}

#[test]
fn every_engine_counts_outcomes_as_often_as_the_exact_odds_say() {
    for (text, &engine) in PROGRAMS
        .iter()
        .flat_map(|text| Engine::ALL.iter().map(move |engine| (text, engine)))
    {
        let program = compiled(text);
        let odds: Vec<_> = program.distribution().unwrap().outcomes().collect();
        let mut counts = counts(
            &Simulation::new(&program)
                .count(70_000)
                .seed(1)
                .engine(engine)
                .run()
                .unwrap(),
        );
        // Each outcome stands for its index, so that the test for totals serves.
        let mut indices = Vec::new();
        let mut pmf = BTreeMap::new();
        for (index, (outcome, chance)) in (0..).zip(odds) {
            indices.extend(std::iter::repeat_n(
                index,
                counts.remove(&outcome).unwrap_or(0) as usize,
            ));
            pmf.insert(index, chance);
        }
        assert!(
            indices.len() == 70_000 && counts.is_empty(),
            "{engine} on {text} gave {counts:?}"
        );
        assert!(
            pmf.len() == 1 || fit(&indices, &pmf) > UNLIKELY,
            "{engine} on {text}"
        );
    }
}

#[test]
fn counting_outcomes_does_not_change_the_rolls() {
    for engine in [Engine::Scalar, Engine::Batch] {
        let run = |text| {
            totals(
                Simulation::new(&compiled(text))
                    .count(70_003)
                    .seed(1)
                    .engine(engine),
            )
        };
        assert!(
            run("(a: 3d6!, b: 2)") == run("(a: 3d6!, b: 2).a"),
            "{engine}"
        );
    }
}

#[test]
fn outcomes_are_the_same_with_any_threads_shards_and_stops() {
    for (text, &engine) in PROGRAMS.iter().zip(Engine::ALL.iter().cycle()) {
        let program = compiled(text);
        let simulation = || {
            Simulation::new(&program)
                .count(200_003)
                .seed(7)
                .engine(engine)
        };
        assert_is_whole_however_divided(simulation);
    }
}

fn assert_is_whole_however_divided<'a>(
    simulation: impl Fn() -> Simulation<'a>,
) -> SimulationResult {
    let whole = simulation().threads(1).run().unwrap();
    assert!(
        simulation().threads(3).run().unwrap() == whole,
        "{}",
        whole.source()
    );
    assert!(
        merged([2, 5, 3, 1, 4].map(|index| simulation().shard(index, 5).run().unwrap())) == whole
    );
    let start = simulation()
        .run_with_totals(|_| ControlFlow::Break(()))
        .unwrap();
    assert!(
        start.is_partial() && Simulation::resume(reopened(&start)).unwrap().run().unwrap() == whole
    );
    assert!(reopened(&whole) == whole);
    whole
}

#[test]
fn a_field_has_the_counts_of_the_outcomes_that_hold_it() {
    let run = Simulation::new(&compiled("let n = 1d4 in (n: n, half: n / 2)"))
        .count(1_000)
        .seed(1)
        .run()
        .unwrap();
    let rolls: Vec<_> = run.histogram().iter().map(|&(_, rolls)| rolls).collect();
    let halves = [(0, rolls[0]), (1, rolls[1] + rolls[2]), (2, rolls[3])];
    assert_eq!(
        run.field("half").unwrap(),
        halves.map(|(half, rolls)| (Outcome::Number(half), rolls))
    );
    assert_eq!(run.field("other"), None);
}

/// Long names and words fill the memory for outcomes in few rolls.
#[test]
fn past_the_memory_for_outcomes_each_field_is_still_counted() {
    let name = "n".repeat(1_000);
    let word = "w".repeat(1_000);
    // In the first, no chunk has too many alone. In the second, only the words' length makes them too many.
    for (name, word) in [(&name[..500], "w"), ("n", &word[..]), (&name[..], "w")] {
        let text = format!(
            r#"let n = 1d1000000000 in let p = each(n % 3 | 1) in
               (odd: if n % 2 then "{word}" else "{word}w", {name}: n, pair: p, last: n % 10)"#
        );
        let program = compiled(&text);
        let run =
            assert_is_whole_however_divided(|| Simulation::new(&program).count(270_000).seed(1));
        assert!(run.outcomes().is_none() && run.field(name).is_none());

        let rolls = |name| {
            run.field(name)
                .unwrap()
                .into_iter()
                .map(|(_, rolls)| rolls)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            rolls("odd"),
            run.histogram()
                .iter()
                .map(|&(_, rolls)| rolls)
                .collect::<Vec<_>>()
        );
        assert_eq!(
            rolls("last").into_iter().skip(1).step_by(2).sum::<u64>(),
            rolls("odd")[0]
        );
        let (pairs, rolls): (Vec<_>, Vec<_>) = run.field("pair").unwrap().into_iter().unzip();
        assert_eq!(
            pairs,
            [[1, 0], [1, 1], [2, 1]].map(|pair| Outcome::List(pair.into()))
        );
        assert!(rolls.iter().all(|rolls| rolls.abs_diff(90_000) < 1_500));
    }
}

#[test]
fn lists_that_are_too_many_leave_the_totals_of_the_same_rolls() {
    let run = |text| {
        Simulation::new(&compiled(text))
            .count(70_000)
            .seed(1)
            .engine(Engine::Scalar)
            .run()
            .unwrap()
    };
    let lists = run("each(200d100)");
    let sums = run("200d100");
    assert!(
        lists.outcomes().is_none()
            && lists.histogram() == sums.histogram()
            && reopened(&lists) == lists
    );
}
