//! Format 2 of the result file: rules, parameters that are text, and outcomes.

use std::ops::ControlFlow;

use dicevm::{Compiler, ErrorKind, Limits, Merger, Outcome, Simulation, SimulationResult};
use serde_json::{Value, json};

use crate::simulation::{merged, reopened};

const RULES: &str = "# A swing.\ndef swing(bonus) = @weapon + bonus\n";

fn fixture() -> Vec<&'static str> {
    include_str!("../../formats/2.jsonl").lines().collect()
}

fn swings(name: &str, rules: &str, weapon: &str) -> Simulation<'static> {
    let compiler = Compiler::new()
        .rules_from(name, rules)
        .unwrap()
        .param_text("weapon", weapon);
    Simulation::new(&compiler.compile("swing(2)").unwrap())
        .count(100_000)
        .seed(1)
}

fn file_of(run: &SimulationResult) -> Value {
    serde_json::from_str(&run.to_json()).unwrap()
}

#[test]
fn a_saved_result_needs_nothing_else_to_be_resumed() {
    let simulation = swings("5e.dice", RULES, "1d8");
    let start = reopened(
        &simulation
            .run_with_totals(|_| ControlFlow::Break(()))
            .unwrap(),
    );
    assert_eq!(start.rules().collect::<Vec<_>>(), [("5e.dice", RULES)]);
    assert_eq!(start.text_params().collect::<Vec<_>>(), [("weapon", "1d8")]);
    assert!(
        start.is_partial()
            && Simulation::resume(start).unwrap().run().unwrap() == simulation.run().unwrap()
    );
}

#[test]
fn parts_merge_only_if_their_rules_have_the_same_lines() {
    let first = swings("5e.dice", RULES, "1d8").shard(1, 2).run().unwrap();
    let windows = format!("\u{feff}{}", RULES.replace('\n', "\r\n"));
    let second = swings(r"C:\games\5e.dice", &windows, "1d8")
        .shard(2, 2)
        .run()
        .unwrap();
    assert!(merged([first.clone(), second]) == swings("5e.dice", RULES, "1d8").run().unwrap());

    for (rules, weapon, cause) in [
        (RULES.replace('+', "-"), "1d8", "different rules"),
        (
            RULES.to_owned() + "def swing(bonus) = @weapon",
            "1d8",
            "different rules",
        ),
        (RULES.to_owned(), "2d4", "different parameters"),
    ] {
        let other = || swings("5e.dice", &rules, weapon);
        let mut merger = Merger::new();
        merger.add("first", first.clone()).unwrap();
        let refusal = merger
            .add("second", other().shard(2, 2).run().unwrap())
            .unwrap_err();
        assert!(refusal.message().contains(cause), "{refusal}");
        assert!(
            other()
                .shard(1, 2)
                .continue_from(first.clone())
                .run()
                .unwrap_err()
                .message()
                .contains(cause)
        );
        assert!(!other().run().unwrap().includes(&first));
    }
}

#[test]
fn the_limit_on_expansion_is_kept_but_does_not_part_a_run() {
    let program = Compiler::new()
        .limits(Limits::public_bot())
        .compile("3d6")
        .unwrap();
    let simulation = || Simulation::new(&program).count(100_000).seed(1);
    let start = simulation()
        .run_with_totals(|_| ControlFlow::Break(()))
        .unwrap();
    assert_eq!(reopened(&start).limits().expansion, 10_000);
    // As it was saved before there was such a limit.
    let older =
        SimulationResult::from_json(&start.to_json().replace(r#","expansion":10000"#, "")).unwrap();
    assert_eq!(older.limits().expansion, 200_000);
    assert!(
        simulation()
            .continue_from(older)
            .run()
            .unwrap()
            .includes(&start)
    );
}

#[test]
fn a_file_cannot_lift_the_limit_on_expansion() {
    let mut file = file_of(
        &swings("5e.dice", RULES, "1d8")
            .cancel_when(|| true)
            .run()
            .unwrap(),
    );
    file["rules"][0]["text"] = format!(
        "def a = 1d6\n{}def swing(n) = a",
        "def a = a + a\n".repeat(60)
    )
    .into();
    file["limits"]["expansion"] = u64::MAX.into();
    // That format has no checksum.
    file["format"] = 2.into();
    let forged = SimulationResult::from_json(&file.to_string()).unwrap();
    assert_eq!(
        Simulation::resume(forged).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn files_of_format_2_still_open_whole() {
    let parts: Vec<_> = fixture()
        .iter()
        .map(|line| SimulationResult::from_json(line).unwrap())
        .collect();
    let [first, second, words, lists, by_field] = <[_; 5]>::try_from(parts).unwrap();
    let shown = |run: &SimulationResult| {
        run.outcomes()
            .unwrap()
            .map(|(outcome, rolls)| format!("{outcome} {rolls}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let whole = merged([second, first]);
    assert_eq!(
        whole.rules().collect::<Vec<_>>(),
        [("duel.dice", FIXTURE_RULES)]
    );
    assert_eq!(whole.text_params().collect::<Vec<_>>(), [("weapon", "1d2")]);
    assert_eq!(
        shown(&whole),
        r#"(wounds: 1, end: "lost", dice: [1, 1]) 49875, (wounds: 2, end: "won", dice: [2, 1]) 50125"#
    );
    assert_eq!(shown(&words), r#""hit" 73, "a miss" 27"#);
    assert_eq!(
        shown(&lists),
        "[1, 1] 12, [2, 1] 19, [2, 2] 9, [3, 1] 23, [3, 2] 25, [3, 3] 12"
    );
    assert!(by_field.outcomes().is_none() && by_field.field("wide").is_none());
    assert_eq!(
        by_field.field("coin").unwrap(),
        [(Outcome::Number(1), 199_816), (Outcome::Number(2), 200_184)]
    );
}

const FIXTURE_RULES: &str = "def duel = let n = @weapon in (wounds: n, end: if n > 1 then \"won\" else \"lost\", dice: each(n | 1))\n";

#[test]
fn a_tool_may_sort_the_fields_of_a_record() {
    for line in fixture() {
        let sorted =
            serde_json::to_string_pretty(&serde_json::from_str::<Value>(line).unwrap()).unwrap();
        assert!(
            SimulationResult::from_json(&sorted).unwrap()
                == SimulationResult::from_json(line).unwrap()
        );
    }
}

fn edited(line: usize, field: &str, value: Value) -> Result<SimulationResult, dicevm::Error> {
    let mut file: Value = serde_json::from_str(fixture()[line]).unwrap();
    *file.pointer_mut(field).unwrap() = value;
    SimulationResult::from_json(&file.to_string())
}

#[test]
fn a_damaged_file_is_refused_with_its_cause() {
    for (line, field, value, cause) in [
        (0, "/outcomes", json!([]), "do not add up"),
        (0, "/outcomes", json!(null), "shape"),
        (0, "/outcomes/0/1", json!(1), "do not add up"),
        (0, "/outcomes/0/0/wounds", json!(2), "do not add up"),
        (0, "/outcomes/0/0/end", json!(2), "shape"),
        (0, "/outcomes/0/0/dice", json!([1, 2]), "highest first"),
        (0, "/outcomes/0/0", json!({ "wounds": 1 }), "shape"),
        (0, "/shape/1/0", json!("wounds"), "a field twice"),
        (0, "/shape", json!("number"), "shape"),
        (0, "/shape", json!("tuple"), "not a whole result"),
        (2, "/outcomes/1/0", json!("hit"), "do not add up"),
        (3, "/outcomes/0/0", json!([2, 1]), "do not add up"),
        (3, "/outcomes/2/0", json!([3, 1]), "ascending order"),
        (4, "/by_field", json!([null]), "shape"),
        (4, "/by_field/0/0/0", json!(0), "do not add up"),
        (4, "/by_field/2/0/1", json!(1), "do not add up"),
    ] {
        let error = edited(line, field, value).expect_err(field);
        assert!(
            error.kind() == ErrorKind::ResultFile && error.message().contains(cause),
            "{field}: {error}"
        );
    }
}

#[test]
fn a_part_that_was_given_other_words_or_fields_joins_no_run() {
    let program = dicevm::compile(r#"(end: if 1d2 > 1 then "won" else "lost")"#).unwrap();
    let simulation = || Simulation::new(&program).count(100_000).seed(1);
    let start = simulation()
        .run_with_totals(|_| ControlFlow::Break(()))
        .unwrap()
        .to_json();
    for (old, new, cause) in [
        (r#":"won"}"#, r#":"tied"}"#, "words"),
        (r#""end""#, r#""x""#, "kind of result"),
    ] {
        let forged = SimulationResult::from_json(&start.replace(old, new)).unwrap();
        let mut merger = Merger::new();
        merger.add("forged", forged.clone()).unwrap();
        assert!(
            merger
                .add("true", simulation().shard(2, 2).run().unwrap())
                .unwrap_err()
                .message()
                .contains(cause)
        );
        assert!(
            Simulation::resume(forged)
                .unwrap()
                .run()
                .unwrap_err()
                .message()
                .contains(cause)
        );
    }
}
