//! The report of `dist` and `sim`. The manual's examples pin its layout.

use dicevm::report::{Notice, Refusal, Request};
use dicevm::{Compiler, ErrorKind, Simulation};
use serde_json::json;

use super::{command, finish, json, out, run};

#[test]
fn json_has_the_distribution_and_null_for_no_bound() {
    let odds = json("dist '1d2+@a' -p a=1");
    for (field, value) in [
        ("params", json!({ "a": 1 })),
        ("pmf", json!([[2, 0.5], [3, 0.5]])),
        ("mean", json!(2.5)),
        ("variance", json!(0.25)),
        ("tail", json!(0.0)),
        ("min", json!(2)),
    ] {
        assert_eq!(odds[field], value, "{field}");
    }
    let unbounded = json("dist '1d6!'");
    assert!(unbounded["max"].is_null() && unbounded["tail"].as_f64() > Some(0.0));
    let roll = json("-a -r '1d6!'");
    assert_eq!(
        (
            &roll["min"],
            &roll["max"],
            &roll["range_exact"],
            &roll["average_exact"]
        ),
        (&json!(1), &json!(null), &json!(true), &json!(true))
    );
}

#[test]
fn expressions_side_by_side_have_their_chances_against_each_other() {
    let lines = run("dist 1d2 1d4 --format json").json();
    assert_eq!(
        lines[0]["against"],
        json!([{ "expr": "1d4", "beats": 0.125, "ties": 0.25, "loses": 0.625 }])
    );
    assert_eq!(lines[1]["against"][0]["beats"], 0.625);
}

#[test]
fn a_sweep_goes_on_past_a_value_that_fails() {
    let run = run("dist '6/@n + @m' -p n=-1..1 -p m=0..1 --format json");
    let means: Vec<_> = run
        .json()
        .iter()
        .map(|line| line["mean"].as_f64())
        .collect();
    assert_eq!(
        (run.status, means),
        (
            1,
            vec![Some(-6.0), Some(-5.0), None, None, Some(6.0), Some(7.0)]
        )
    );
    assert!(run.err.contains("= with @n=0 @m=1"));
}

#[test]
fn the_library_gives_the_commands_report_whatever_order_its_jobs_end_in() {
    let request = Request::new(Compiler::new())
        .expression("1d6/@n")
        .expression("1d4+@n")
        .sweep("@N", -1..=1);
    let mut draft = request.at_least(2).draft().unwrap();
    let jobs: Vec<_> = std::iter::from_fn(|| draft.next_job()).collect();
    for job in jobs.into_iter().rev() {
        let result = Simulation::new(job.program()).count(100).seed(1).run();
        draft.add(job, result).unwrap();
    }
    let report = draft.finish();
    let [Notice::Failure(failure)] = report.notices() else {
        panic!("{:?}", report.notices())
    };
    assert_eq!(failure.error().kind(), ErrorKind::DivisionByZero);
    let mut lines = Vec::new();
    report.write_json(&mut lines).unwrap();
    let printed = run("sim 1d6/@n 1d4+@n -p n=-1..1 --at-least 2 -n 100 -s 1 --format json").out;
    assert_eq!(String::from_utf8(lines).unwrap(), printed);
}

#[test]
fn a_request_may_be_empty_but_not_endless() {
    let request = || Request::new(Compiler::new());
    for empty in [request(), request().expression("1d@n").sweep("n", [])] {
        let report = empty.exact().unwrap();
        let mut text = Vec::new();
        report.write_text(&mut text).unwrap();
        assert!(text.is_empty() && report.svg().is_none() && report.notices().is_empty());
    }
    assert_eq!(
        request()
            .expression("1d@n")
            .sweep("n", 1..)
            .exact()
            .unwrap_err(),
        Refusal::TooManyValues
    );
}

#[test]
fn huge_sweeps_are_refused() {
    assert_eq!(run("dist '1d@n' -p n=1..9223372036854775807").status, 2);
    assert_eq!(run("sim '@a+@b' -p a=1..101 -p b=1..100").status, 2);
    let costly = run("dist '(@n)d100' -p n=1..10000 --max-work 1e7");
    assert!(
        costly.status == 1
            && costly.err.matches("`sim` can estimate").count() == 1
            && costly.out.contains("|   1 |")
    );
    assert!(!costly.err.contains("64 budgets"), "{}", costly.err);
    assert!(
        run("dist '60d100+@n' -p n=1..10000 --max-work 1e7")
            .err
            .contains("64 budgets")
    );
}

#[test]
fn a_grid_of_100_by_100_fits_the_default_budget() {
    let attacks = "'repeat(2, attack_with(advantage, @bonus, @ac, 2d6ro<=2, 4))' --rules examples/rules/5e.dice";
    assert_eq!(
        out(&format!(
            "dist {attacks} -p bonus=1..100 -p ac=1..100 --format csv"
        ))
        .lines()
        .count(),
        1 + 10_000
    );
}

#[test]
fn a_report_of_too_many_expressions_is_refused() {
    for name in ["dist --format csv", "sim -n 1 --format csv"] {
        for (most, sweep, limit) in [
            (1_000, "", "1000 expressions"),
            (5, "-p a=1..10000", "50000 results"),
        ] {
            assert_eq!(
                run(&format!("{name} {sweep} {}", "1d1 ".repeat(most))).status,
                0
            );
            let refused = run(&format!("{name} {sweep} {}", "1d1 ".repeat(most + 1)));
            assert!(
                refused.status == 2 && refused.err.contains(limit),
                "{}",
                refused.err
            );
        }
    }
}

#[test]
fn a_report_of_long_expressions_is_refused_before_it_fills_memory() {
    let long = format!("'@a [{}]' ", "x".repeat(9_000));
    let refused = run(&format!("dist -p a=1..200 {long}"));
    assert!(
        refused.status == 1 && refused.err.contains("--max-memory"),
        "{}",
        refused.err
    );
}

#[test]
fn the_results_of_a_report_share_the_budget_of_memory() {
    for name in ["dist", "sim -n 1e5 --seed 1"] {
        let with = |bytes: &str| {
            run(&format!(
                "{name} 1d1000+@a -p a=1..100 --format json --max-memory {bytes}"
            ))
        };
        let whole = with("2M");
        let refused = with("1M");
        assert_eq!((whole.status, whole.json().len()), (0, 100));
        assert!(
            refused.status == 1 && refused.err.contains("budget"),
            "{}",
            refused.err
        );
    }
}

#[test]
fn the_table_fits_a_screen_and_covers_every_total() {
    for arguments in [
        "dist 100d100",
        "dist '1d6!-1d6!'",
        "dist '1d{1,1000000,-9223372036854775807,9223372036854775807}'",
        "dist 7",
        "sim 1u9223372036854775807 -n 1.1M -s 1",
        "sim 1d6 -n 1",
    ] {
        let report = out(arguments);
        let chance = |line: &str| {
            line.split('|')
                .nth(2)?
                .split('%')
                .next()?
                .trim()
                .trim_start_matches('<')
                .parse::<f64>()
                .ok()
        };
        let sum: f64 = report.lines().filter_map(chance).sum();
        assert!(
            report.lines().count() < 50 && (sum - 100.0).abs() < 0.2,
            "{report}"
        );
    }
}

#[test]
fn csv_agrees_with_the_other_formats_and_keeps_text_inert() {
    assert_eq!(
        out("dist --format csv --names '-1==1+1' -- -1d2"),
        "expr,method,total,name,exactly,at_least,at_most\n'-1d2,exact,-2,,0.5,1.0,0.5\n'-1d2,exact,-1,'=1+1,0.5,0.5,1.0\n"
    );
    assert!(out("sim 1d1 -n 100 --format csv").ends_with(
        "\n1d1,simulated,1,,1.0,0.9630065017930143,1.0,1.0,0.9630065017930143,1.0,1.0,0.9630065017930143,1.0\n"
    ));
}

#[test]
fn charts_are_drawn_for_every_shape_of_report_and_escape_their_text() {
    let folder = tempfile::tempdir().unwrap();
    let reports = [
        "dist '1d6 [<script>&]'",
        "dist 7 0",
        "dist 9223372036854775807",
        "dist '0*@a' -p a=1..2",
        "dist '(@a)d@b' -p a=1..3 -p b=2..3 --at-least 3",
        "sim 1d1000000000 -n 1000",
        "dist 1d2 --names '1=<b>'",
    ];
    for arguments in reports {
        assert_eq!(
            finish(command(&format!("{arguments} --plot chart.svg")).current_dir(&folder)).status,
            0,
            "{arguments}"
        );
        let chart = std::fs::read_to_string(folder.path().join("chart.svg")).unwrap();
        assert!(
            chart.starts_with("<svg")
                && chart.contains("<polyline")
                && !["<script", "<b>", "NaN"]
                    .iter()
                    .any(|bad| chart.contains(bad)),
            "{arguments}"
        );
    }
}

#[test]
fn completions_and_the_manual_know_every_command() {
    for arguments in [
        "completions bash",
        "completions zsh",
        "completions fish",
        "man",
    ] {
        let text = out(arguments).replace("\\-", "-");
        assert!(
            ["at-least", "shard", "allow-partial", "faces", "max-dice"]
                .iter()
                .all(|flag| text.contains(flag)),
            "{arguments}"
        );
    }
}
