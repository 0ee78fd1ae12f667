//! `roll`, `bench` and `disasm`.

use std::io::Read;
use std::process::{Command, Stdio};

use serde_json::json;

use super::{BINARY, command, finish, json, out, run};

#[test]
fn json_has_every_die_with_its_flags_and_each_term_with_its_label() {
    assert_eq!(
        json("'(1d2)d6!kh2 [火] # hit' --faces 2,6,1,3"),
        json!({
            "expr": "(1d2)d6!kh2 [火] # hit", "total": 9, "text": "[6!, 3, 1d] [火]", "values": [6, 3], "comment": "hit", "warnings": [],
            "crit": null, "faces": [2, 6, 1, 3], "by_label": [["火", 9]],
            "terms": [
                { "start": 1, "end": 4, "label": null, "sides": 2, "total": 2, "dice": [{ "value": 2, "flags": [] }] },
                { "start": 0, "end": 11, "label": "火", "sides": 6, "total": 9, "dice": [{ "value": 6, "flags": ["exploded"] }, { "value": 3, "flags": [] }, { "value": 1, "flags": ["dropped"] }] },
            ],
        })
    );
}

#[test]
fn flags_change_the_program_and_markdown_is_for_rolls() {
    let roll = json("d20min5ro=20 --disadvantage --faces 2,20,7");
    assert_eq!(roll["terms"][0]["dice"][1]["replaced"], json!([20]));
    assert_eq!(
        (&roll["terms"][0]["dice"][0]["natural"], &roll["total"]),
        (&json!(2), &json!(5))
    );
    assert_eq!(json("d20+1 --advantage --faces 1,20")["crit"], "success");
    assert_eq!(
        out("d6 --critical --format markdown -r --faces 2,3"),
        "2d6 (2, 3) = `5` (2-12)\n"
    );
    for misuse in [
        "d20 --advantage --disadvantage",
        "dist d6 --format markdown",
        "d6 -v --format markdown",
    ] {
        assert_eq!(run(misuse).status, 2, "{misuse}");
    }
}

#[test]
fn a_failure_is_placed_in_characters_and_the_others_still_roll() {
    let run = run("--format json '１＋１/０' 1d1");
    assert_eq!(run.status, 1);
    assert_eq!(
        run.json()[0],
        json!({ "expr": "１＋１/０", "error": { "kind": "division_by_zero", "message": "division by zero", "start": 4, "end": 5 } })
    );
    assert_eq!(run.json()[1]["total"], 1);
}

#[test]
fn words_are_one_expression_only_if_they_must_be() {
    assert_eq!(out("-q 1d1 + 5"), "6\n");
    assert_eq!(out("-q 1d1 5"), "1\n5\n");
    assert_eq!(out("-q if 1 then 2d1 else 0"), "2\n");
    assert_eq!(out("-q -- -2d1"), "-2\n");
    assert_eq!(out("-d pydice 2 d1 h 1"), "[1]\n");
    assert_eq!(run("-q 1d1 + + ").out, "");
    assert!(run("10d10 '>=' 8").err.contains("ambiguous"));
    assert_eq!(out("-q 1d1 +5"), "6\n");
}

#[test]
fn a_seed_gives_the_same_totals_in_every_format() {
    let totals: Vec<_> = run("--format json -s 7 -n 1e2 '4d6!kh3'")
        .json()
        .iter()
        .map(|roll| format!("{}\n", roll["total"]))
        .collect();
    assert_eq!(totals.len(), 100);
    assert_eq!(totals.concat(), out("roll -q -s 7 -n 100 '4d6!kh3'"));
}

#[test]
fn forced_dice_show_the_lowest_or_highest_face_that_can_stand() {
    assert_eq!(
        out("-q -m 3d6 4d6r '2d1000000000r<999999999' 4d6u 3w6 2d6rr3 1d4-1d6"),
        "3\n8\n1999999998\n10\n3\n8\n0\n"
    );
    assert_eq!(
        out("-q -M 3d6 '2d6r>4' 3d6u 3w6 1d4-1d6"),
        "18\n8\n15\n18\n-2\n"
    );
    let exploded: std::collections::BTreeSet<_> = out("-q -M -s 1 -n 50 '1d6!'")
        .lines()
        .map(|total| total.parse::<i64>().unwrap())
        .collect();
    assert!(exploded.len() > 3 && exploded.first() == Some(&7));
    assert_eq!(out("-d pydice -m -M 2d6"), "[1, 1]\n");
}

#[test]
fn bad_usage_exits_with_2() {
    for arguments in [
        "-q -a 1d6",
        "-m -M 1d6",
        "-n 1.5 1d6",
        "-p x 1d6",
        "-p x=1..3 1d6",
        "-d nope 1d6",
        "-2d6",
        "--faces 1,x 1d6",
        "-q bench 1d6",
        "",
    ] {
        let run = run(arguments);
        assert_eq!((run.status, run.out.as_str()), (2, ""), "{arguments}");
    }
}

#[test]
fn the_other_dialects_print_as_their_tools_do() {
    assert_eq!(out("-d pydice 3d6 --faces 2,2,3"), "[2, 2, 3]\n");
    assert_eq!(out("-d pydice -D 0 0d6"), "[]\n");
    assert_eq!(
        out("-d pydice -v 2d6+1 --faces 3,5"),
        "Result: 9\nBreakdown:\nAdd(\n  roll 2d6 -> [3, 5] -> 8,\n  1\n) -> 9\n"
    );
    assert_eq!(
        out("-d pydice -v 2dFt --faces 1,0"),
        "Result: 1\nBreakdown:\nTotal(roll 2u1 -> [1, 0]) -> 1\n"
    );
    assert_eq!(
        run("-d pydice 1/0").err,
        "Whoops! Something went wrong:\n1/0\n  ^ division by zero\n"
    );
    assert_eq!(out("-d dicexp 2d1 7/2"), ">>> 2d1 => 2\n>>> 7/2 => 3\n");
    assert_eq!(out("-d dicexp"), "");
}

#[test]
fn a_long_trace_is_shortened_in_text_only() {
    assert_eq!(out("1000d1").matches("1, ").count(), 999);
    assert!(out("1001d1").ends_with("1, … and 901 more dice] = 1001\n"));
    assert!(out("'repeat(500000, 1)'").len() < 2_000);
    assert_eq!(json("1001d1")["values"].as_array().unwrap().len(), 1001);
}

#[test]
fn users_text_stays_text() {
    let expression = "-1d1 [\u{1b}c\u{9b}\"]";
    for format in ["text", "json", "csv"] {
        let run = finish(command(&format!("--format {format} --")).arg(expression));
        assert!(!run.out.contains(['\u{1b}', '\u{9b}']), "{format}");
        assert!(format != "json" || run.json()[0]["expr"] == expression);
        assert!(
            format != "csv"
                || run.out.starts_with("expr,total,text") && run.out.contains("\n\"'-1d1")
        );
    }
}

#[test]
fn every_commands_csv_keeps_the_expression_inert() {
    for name in [
        "roll",
        "roll -q",
        "dist",
        "sim -n 10",
        "bench --seconds 0.01",
        "disasm",
    ] {
        let csv = out(&format!("{name} --format csv -- '-1d1 [\u{1b}c]'"));
        assert!(
            csv.contains("\n'-1d1 [") && !csv.contains('\u{1b}'),
            "{name}: {csv}"
        );
    }
}

#[test]
fn colour_marks_dice_only_when_it_is_wanted() {
    let coloured = command("'2d6!kh1' --faces 6,1,2")
        .env("CLICOLOR_FORCE", "1")
        .env_remove("NO_COLOR")
        .output()
        .unwrap()
        .stdout;
    assert!(
        String::from_utf8(coloured)
            .unwrap()
            .contains("[\u{1b}[33m6!\u{1b}[0m, \u{1b}[2m\u{1b}[9m2d")
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for arguments in [
        &["-n", "1e12", "3d6"][..],
        &["-n", "1e12", "--format", "json", "3d6"],
        &["-n", "1e12", "--format", "csv", "3d6"],
    ] {
        let mut child = Command::new(BINARY)
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdout
            .take()
            .unwrap()
            .read_exact(&mut [0; 10])
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(0), vec![]),
            "{arguments:?}"
        );
    }
}

#[test]
fn bench_reports_what_each_engine_rolled() {
    let lines =
        finish(command("bench 3d1+4 --seconds 0.01 --format json").env("DICEVM_SIMD", "baseline"))
            .json();
    assert_eq!(
        lines
            .iter()
            .map(|line| line["engine"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ["scalar", "traced", "batch", "table"]
    );
    for line in lines {
        assert_eq!(
            (&line["expr"], &line["simd"], &line["mean"]),
            (&json!("3d1+4"), &json!("baseline"), &json!(7.0))
        );
        assert!(line["rolls"].as_u64() > Some(0) && line["ns_per_roll"].as_f64() > Some(0.0));
    }
}

#[test]
fn a_value_that_was_probably_mistyped_is_refused() {
    let misspelt = run("-d roll20 '1d1+?{Bonus|0}' -p bonsu=5");
    assert!(
        misspelt.status != 0 && misspelt.out.is_empty() && misspelt.err.contains("`bonsu`"),
        "{}",
        misspelt.err
    );
    assert_eq!(
        out("-q -d roll20 '1d1+?{Bonus|0}' -p bonus=5 -p unused=1"),
        "6\n"
    );
    assert_eq!(
        out("-q -d roll20 '?{Power (i.e. -3|0}' -p 'Power (i.e. -3=3'"),
        "3\n"
    );
    assert!(run("dist '1d6+@a' -p a=1-5").err.contains("1..5"));
}

#[test]
fn text_stays_text_in_markdown_tables_and_csv() {
    assert!(
        !out("dist 'd{\"<b>x</b>\", \"y\"}'")
            .lines()
            .skip(1)
            .any(|line| line.contains(" <b>"))
    );
    assert!(
        out("--format csv －1d1")
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("'－")
    );
}
