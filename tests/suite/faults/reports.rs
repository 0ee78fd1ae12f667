//! What tables show.

use std::collections::BTreeSet;

use serde_json::json;

use crate::command::{Run, command, finish, json, out, run};

/// What `dist` says of one asked chance.
fn asked(arguments: &str) -> String {
    out(&format!("dist {arguments}"))
        .lines()
        .last()
        .unwrap()
        .split_once(": ")
        .unwrap()
        .1
        .to_owned()
}

/// The cells of the last row of a table that starts with `first`, without that one.
fn row(report: &str, first: &str) -> Vec<String> {
    let cells = |line: &str| {
        line.split('|')
            .map(|cell| cell.trim().to_owned())
            .collect::<Vec<_>>()
    };
    let found = report
        .lines()
        .map(cells)
        .rfind(|cells| cells.get(1).is_some_and(|cell| cell == first));
    let cells = found.unwrap_or_else(|| panic!("no row {first} in\n{report}"));
    cells[2..cells.len() - 1].to_vec()
}

fn csv(arguments: &str) -> Vec<Vec<String>> {
    let text = run(&format!("{arguments} --format csv")).out;
    text.lines()
        .map(|line| line.split(',').map(str::to_owned).collect())
        .collect()
}

fn in_folder(folder: &tempfile::TempDir, arguments: &str) -> Run {
    finish(command(arguments).current_dir(folder))
}

#[test]
fn a_faint_chance_has_only_the_digits_that_are_sure() {
    // `1d6!` passes 6k just when it shows k sixes.
    for sixes in 3..=19 {
        let rolls = 6_u64.pow(sixes);
        let text = asked(&format!("'1d6!' --at-least {}", 6 * sixes + 1));
        let (percent, one_in) = text
            .trim_end_matches(')')
            .split_once("% (1 in ")
            .expect(&text);
        for (shown, truth) in [(one_in, rolls as f64), (percent, 100.0 / rolls as f64)] {
            let decimals = shown
                .split('e')
                .next()
                .unwrap()
                .split_once('.')
                .map_or(0, |(_, digits)| digits.len());
            let right = if shown.contains('e') {
                format!("{truth:.decimals$e}")
            } else {
                format!("{truth:.decimals$}")
            };
            assert_eq!(shown.replace(',', ""), right, "{text}");
        }
    }
    assert_eq!(asked("'1d6!' --at-least 115"), "1.6e-13% (1 in 6e14)");
    assert_eq!(
        asked("16d6 --at-least 96"),
        "3.545e-11% (1 in 2,821,109,907,456)"
    );
    assert!(asked("'1d6!' --at-least 127").starts_with("between "));
}

#[test]
fn what_is_possible_is_never_shown_as_0() {
    for question in [
        "'8d6!' --at-least 200",
        "1000d6 --at-least 6000",
        "1000d6 --at-most 1000",
        "'(1d6!) > 900' --at-least 1",
    ] {
        assert!(asked(question).starts_with("under "), "{question}");
        let chance = &json(&format!("dist {question}"))["chances"][0];
        assert!(
            0.0 < chance["chance"].as_f64().unwrap()
                && chance["chance"].as_f64() < chance["under"].as_f64()
        );
        assert!(
            csv(&format!("dist {question}"))[1]
                .last()
                .unwrap()
                .parse::<f64>()
                .unwrap()
                > 0.0
        );
        assert_eq!(
            row(&out(&format!("dist {question} -p a=1..2")), "1"),
            ["<0.01%"]
        );
    }
    let hidden = "dist 'if (1000d6) == 6000 then 5 else 10*1d2 - 10 + 0*@a' -p a=1..2 --names 5=five,11=eleven";
    assert_eq!(
        row(&out(hidden), "1"),
        ["<0.01%", "0.00%", "50.00%", "50.00%"]
    );
}

#[test]
fn what_is_impossible_is_shown_as_0() {
    for question in [
        "1000d6 --at-least 6001",
        "'8d6!' --at-most 7",
        "'4d6!kh3' --at-least 19",
    ] {
        assert_eq!(asked(question), "0.0000%");
        assert_eq!(
            json(&format!("dist {question}"))["chances"][0]["chance"],
            0.0
        );
    }
    assert_eq!(row(&out("dist '1d6!' 2d6"), "6")[0], "0.00%");
}

#[test]
fn what_is_uncertain_is_never_shown_as_100_percent() {
    for question in [
        "16d6 --at-least 17",
        "100d6 --at-most 599",
        "1000d6 --at-least 1001",
        "'1d6!' --at-most 1000",
    ] {
        assert_eq!(asked(question), ">99.9999%");
        assert!(
            json(&format!("dist {question}"))["chances"][0]["chance"]
                .as_f64()
                .unwrap()
                < 1.0
        );
        assert!(
            csv(&format!("dist {question}"))[1]
                .last()
                .unwrap()
                .parse::<f64>()
                .unwrap()
                < 1.0
        );
        assert_eq!(
            row(&out(&format!("dist {question} -p a=1..2")), "1"),
            [">99.99%"]
        );
    }
    assert_eq!(row(&out("dist 30d2"), "31")[1], ">99.99%");
    assert_eq!(
        row(&out("dist 30d2 30d2+29"), "A against B"),
        ["<0.01%", "<0.01%", ">99.99%"]
    );
}

#[test]
fn a_certainty_is_exactly_1() {
    for expression in ["3d6", "7d7", "4d6kh3", "100d6", "'4d6!kh3'"] {
        let table = csv(&format!("dist {expression}"));
        let at_least = 5;
        let at_most = 6;
        let certain = |column: usize| {
            (1..table.len())
                .filter(|&row| table[row][column] == "1.0")
                .collect::<Vec<_>>()
        };
        assert_eq!(
            (certain(at_least), certain(at_most)),
            (vec![1], vec![table.len() - 1]),
            "{expression}"
        );
        assert_eq!(
            json(&format!("dist {expression} --at-least 3"))["chances"][0]["chance"],
            1.0
        );
    }
    assert_eq!(asked("'8d6!' --at-least 8"), "100.0000%");
}

#[test]
fn a_contest_says_never_only_of_what_cannot_happen() {
    let contest = |arguments: &str| row(&out(arguments), "A against B");
    assert_eq!(contest("dist '2d6+20' 2d6"), ["100.00%", "never", "never"]);
    assert_eq!(
        contest("dist '2*1d2' '2*1d2+1'"),
        ["25.00%", "never", "75.00%"]
    );
    assert_eq!(contest("dist 1000 '1d6!'"), [">99.99%", "<0.01%", "<0.01%"]);
    assert_eq!(contest("dist 0 '1d6!'"), ["never", "never", "100.00%"]);
    assert_eq!(
        contest("sim 1000 '1d6!' -n 100 -s 1"),
        ["always seen", "not seen", "not seen"]
    );
    let against = &run("dist '2d6+20' 2d6 --format json").json()[0]["against"];
    assert_eq!(
        against,
        &json!([{ "expr": "2d6", "beats": 1.0, "ties": 0.0, "loses": 0.0 }])
    );
}

#[test]
fn a_mean_that_the_tail_may_change_is_not_given() {
    let endless = "dist '2**count(1d2!)'";
    assert!(out(endless).contains("\nmean unknown, deviation unknown, "));
    let odds = json(endless);
    assert!(
        ["mean", "variance", "deviation"]
            .iter()
            .all(|field| odds.get(field) == Some(&json!(null)))
    );
    assert_eq!(csv(&format!("{endless} --at-least 4"))[1][2..4], ["", ""]);
    assert_eq!(row(&out(&format!("{endless} '1d6!'")), "B")[1], "4.2");
    assert!(out("dist '1d6+2**62'").contains("mean 4.61168601842739e18, "));
}

#[test]
fn a_chance_that_a_bin_hides_is_given_only_as_an_interval() {
    let folder = tempfile::tempdir().unwrap();
    let binned = "'if (1d2)>1 then 1d3000000 else 0'";
    let counted = in_folder(
        &folder,
        &format!("sim {binned} 0 -n 3e6 -s 1 --at-least 1 -o a.json --format json"),
    );
    let counted = &counted.json()[0];
    assert!(counted["bin_width"].as_u64().unwrap() > 1);
    assert!((counted["chances"][0]["chance"].as_f64().unwrap() - 0.5).abs() < 0.002);
    // Half of the rolls tie, and the bin at 0 cannot show it.
    assert_eq!(counted["against"][0]["ties"], json!(null));

    // A file keeps only the bins.
    let merged =
        &in_folder(&folder, "merge a.json --at-least 1 --format json").json()[0]["chances"][0];
    assert_eq!(merged["chance"], json!(null));
    assert!(merged["interval"][0].as_f64().unwrap() < 0.502 && merged["interval"][1] == 1.0);
    let text = in_folder(&folder, "merge a.json --at-least 1").out;
    assert!(row(&text, "A")[1].ends_with("% to 100.00%"), "{text}");
}

#[test]
fn a_tree_is_in_proportion_to_its_roll() {
    for signs in [490, 9_990] {
        let tree = out(&format!("-v -s 1 -- {}999d6", "-".repeat(signs)));
        assert!(
            tree.len() < 100_000 + 60 * signs,
            "{} bytes for {signs} signs",
            tree.len()
        );
        assert_eq!(tree.matches("Negate(").count(), signs);
    }
    let terms = out(&format!("-v {}", ["1000d1"; 50].join("+")));
    assert_eq!(terms.matches("roll 1000d1 -> [1, 1, ").count(), 50);
}

#[test]
fn the_shape_of_a_report_follows_the_request() {
    for name in ["dist", "sim -n 10"] {
        let headings = |values: &str| csv(&format!("{name} '6/@n' -p n={values}")).remove(0);
        assert_eq!(headings("0..1"), headings("1..2"));
        assert_eq!(headings("1..1"), headings("1..2"));
    }
    assert_eq!(row(&run("dist '6/@n' -p n=0..1").out, "@n")[0], "mean");
    assert_eq!(
        row(&run("dist '6/@n + @m' -p m=1..2 -p n=0..1").out, "2"),
        ["-", "8.0"]
    );
    let several = run("dist 1d2 1/0 1d4").out;
    assert!(
        several.starts_with("2 of 3 expressions") && several.contains("| A against C "),
        "{several}"
    );
}

#[test]
fn merge_prints_a_saved_sweep_as_sim_did() {
    let folder = tempfile::tempdir().unwrap();
    for request in [
        "'(@z)d@a' -p z=1..2 -p a=2..4",
        "'(@z)d@a' -p a=2..4 -p z=1..2",
        "'(@z)d@a' '(@z)d@a' 'd6+@ab' -p z=1..2 -p ab=7 -p a=2..3",
    ] {
        for format in ["text", "json", "csv"] {
            let printed = in_folder(
                &folder,
                &format!("sim {request} -n 100 -s 1 --force -o a.json --format {format}"),
            );
            assert_eq!(printed.status, 0, "{}", printed.err);
            assert_eq!(
                in_folder(&folder, &format!("merge a.json --format {format}")).out,
                printed.out
            );
        }
    }
}

#[test]
fn a_heading_names_only_the_parameters_in_use() {
    for name in ["dist", "sim -n 10"] {
        let report = run(&format!("{name} '1d6+@ab [@c]' -p a=1 -p ab=2 -p c=3"));
        assert!(
            report.status == 0 && report.out.starts_with("1d6+@ab [@c] with @ab=2: "),
            "{}",
            report.out
        );
        let unused = |name| format!("warning: `@{name}` has a value, but no expression uses it\n");
        assert_eq!(report.err, unused("a") + &unused("c"));
        assert_eq!(run(&format!("{name} 1d6+@a 1d6+@b -p a=1 -p b=2")).err, "");
    }
}

#[test]
fn the_columns_of_csv_have_distinct_names() {
    assert_eq!(
        csv("dist '1d6+@total' -p total=1")[0][2..4],
        ["param_total", "total"]
    );
    for name in ["dist", "sim -n 10"] {
        for request in [
            "'@expr+@name+@exactly_low' -p expr=1 -p name=1 -p exactly_low=1",
            "'@mean+@param_mean+@a' -p mean=1..2 -p param_mean=1 -p a=1 --names 1=a,2=a,3=min,4=a_low",
            "1d6 --at-least 3 --at-least 3 --at-least 3",
        ] {
            let table = csv(&format!("{name} {request}"));
            assert_eq!(
                table[0].iter().collect::<BTreeSet<_>>().len(),
                table[1].len(),
                "{:?}",
                table[0]
            );
        }
    }
}

#[test]
fn a_refusal_on_budget_names_the_flag_that_raises_it() {
    for flag in ["--max-work", "--max-memory"] {
        for name in ["dist", "sim -n 1 --engine table"] {
            let refused = run(&format!("{name} 100d100 {flag} 1000"));
            assert!(
                refused.status == 1 && refused.err.contains(flag) && refused.err.contains("`sim`"),
                "{}",
                refused.err
            );
        }
    }
}

#[test]
fn ranges_and_counts_read_plainly() {
    assert!(out("-r 1dF").ends_with(" (-1 to 1)\n"));
    assert!(out("-r -- '-1d6!'").ends_with(" (-∞ to -1)\n"));
    assert!(out("-d dicexp -r 1d2-5").ends_with(" (-4--3)\n"));
    assert!(out("sim 3d6 -n 1").contains(" 1 roll by "));
    for count in ["2e19", "18446744073709551616", "1e99999999999", "99999999T"] {
        assert!(
            run(&format!("-n {count} 1d6")).err.contains("too large"),
            "{count}"
        );
    }
    assert!(run("-n 1.5 1d6").err.contains("whole number"));
}
