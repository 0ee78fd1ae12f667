//! `dist --fractions`.

use serde_json::json;

use super::tables::snapshot;
use super::{command, finish, json, out, run};

const WORDS: &str = r#"'match(1d6+@n, ..3: "miss", else: "hit")'"#;

#[test]
fn json_has_a_fraction_for_each_outcome_and_asked_chance() {
    let scores = json("dist 4d6kh3 --fractions --at-least 17");
    assert_eq!(
        (&scores["fractions"][0], &scores["fractions"][15]),
        (&json!([3, "1/1296"]), &json!([18, "7/432"]))
    );
    assert_eq!(scores["chances"][0]["fraction"], "25/432");
    assert_eq!(
        json(&format!("dist {WORDS} -p n=1 --fractions"))["fractions"],
        json!([["miss", "1/3"], ["hit", "2/3"]])
    );
    assert_eq!(
        json("dist '(a: 1, b: each(1d1))' --fractions")["fractions"],
        json!([[{ "a": 1, "b": [1] }, "1/1"]])
    );
    assert_eq!(
        json("dist 1d6 --names 1=odd,3=odd,5=odd --fractions")["chances"][0]["fraction"],
        "1/2"
    );
    assert!(json("dist 4d6kh3").get("fractions").is_none());
}

#[test]
fn totals_too_faint_for_a_float_have_their_fractions() {
    let csv = out("dist 1100d2 --fractions --format csv");
    let first = csv.lines().nth(1).unwrap();
    assert_eq!(csv.lines().count(), 1 + 1_101);
    assert!(
        first.ends_with(&format!(
            ",1/{}",
            num_bigint::BigUint::from(2_u8).pow(1_100)
        )),
        "{first}"
    );
    let text = finish(command("dist 1100d2 --fractions").env("COLUMNS", "80")).out;
    assert!(text.contains("1/1") && text.lines().all(|line| line.chars().count() <= 80));
}

#[test]
fn a_tail_is_refused_once_and_the_other_expressions_go_on() {
    let refused = run("dist '(@n)d6!' '(@n)d2' -p n=1..5 --fractions --format json");
    assert_eq!(
        (
            refused.status,
            refused.err.matches("no exact fractions").count()
        ),
        (1, 1),
        "{}",
        refused.err
    );
    assert!(refused.err.contains("without fractions"), "{}", refused.err);
    assert_eq!(
        refused
            .json()
            .iter()
            .filter(|line| line.get("fractions").is_some())
            .count(),
        5
    );
    assert!(
        !run("dist '1/(1d2-1)' --fractions")
            .err
            .contains("without fractions")
    );
    assert_eq!(run("sim 1d6 --fractions").status, 2);
}

#[test]
fn each_kind_of_report_has_its_fractions() {
    let commands = [
        "4d6kh3",
        "4d6kh3 --exactly 18 --at-least 19",
        "'2d6 >= 8'",
        "2d2 1d3",
        "2d3 --names ..3=low,6=low",
        &format!("{WORDS} -p n=1"),
        &format!("{WORDS} -p n=0..1"),
        "'(a: 1d2 > 1, b: 1d3)'",
        "'each((@n)d2)' -p n=1..2",
        "'(@n)d2' -p n=1..2",
        "'(@n)d6' 1d12 -p n=1..2 --at-least 6",
        "2d2 --format csv",
        "'(@n)d2' -p n=1..2 --format csv",
        "'(@n)d2' -p n=1..2 --at-least 2 --format csv",
        &format!("{WORDS} -p n=1 --format csv"),
    ];
    snapshot(
        "tables_of_fractions",
        &commands.map(|arguments| format!("dist --fractions {arguments}")),
        out,
    );
}
