//! The layout of each kind of report, on wide pages and narrow ones.

use unicode_width::UnicodeWidthStr;

use super::{command, finish, out};
use crate::messages::assert_snapshot;

const MOVE: &str = r#"match(2d6+@stat, ..6: "miss", 7..9: "weak", else: "strong")"#;
const BUILDS: &str =
    "'Plain: if 1d20+7 >= @ac then 2d6+4 else 0' 'Power: if 1d20+2 >= @ac then 2d6+14 else 0'";

fn single_results() -> Vec<String> {
    [
        "dist 2d3",
        "dist 2d3 --view at-least --exactly 4",
        "dist '1d20+5 >= 15'",
        "sim '1d20+5 >= 15' -n 1000 -s 1 --names 1=hit",
        "dist 'Check: 2d4' --names ..3=miss,7..=hit,5=MISS",
        "dist 1d4 --names 4=crit",
        "dist '1d6*100 + 1d7'",
        "dist 'if 1d2 == 1 then 0 else 2000 + 1d300'",
        "dist 'let p = 3d6 in (hits: count(p >= 5), glitch: count(p == 1) >= 2)'",
        "dist '(odd: 1d2!)'",
        "dist '(a: 1d2 > 1, b: 1d2, c: 7)'",
        &format!("dist '{MOVE}' -p stat=1 --view at-least"),
        &format!("dist '{MOVE}' -p stat=1 --at-least weak"),
    ]
    .map(str::to_owned)
    .into()
}

fn several_results() -> Vec<String> {
    [
        "dist 'Sword: 2d2' 'Axe: 1d4' 1d3",
        "dist 'Same: 1d2' 'Same: 1d3' --view at-most",
        "dist 2d2 1d4 --names ..2=low",
        "dist '1d20 >= 11' '2d20kh1 >= 11'",
        "dist @die+1 -p die=1d4,2d2",
        &format!(
            "dist 'Sharp: {}' 'Dull: {}'",
            MOVE.replace("@stat", "5"),
            MOVE.replace("@stat", "0")
        ),
        "sim 'Sword: 2d2' 'Axe: 1d4' -n 1000 -s 1",
    ]
    .map(str::to_owned)
    .into()
}

fn sweeps() -> Vec<String> {
    [
        "dist '2d(@s)kh1' -p s=4,6,20",
        "dist '1d20 >= @dc' -p dc=10..11",
        "dist '(@n)d6' -p n=1..2 --names 1..3=low,12=top",
        "dist '(@n)d6>=5' -p n=1..4 --view at-least",
        "dist '(@n)d(@s)' -p n=1..2 -p s=2,3 --view exactly",
        &format!("dist '{MOVE}' -p stat=5,0"),
        &format!("dist {BUILDS} -p ac=14..19"),
        &format!("sim {BUILDS} -p ac=10,17,22 -n 1000 -s 1"),
        "dist 3d6+@m 1d20+@m -p m=-1..1 --at-least 11",
        "dist 1d4+@a 2*@b -p a=0..1 -p b=1..3",
        "dist '(@n)d2' 1d3 -p n=1..2 --view at-least",
        &format!("dist '{MOVE}' 1d2+@stat -p stat=0..1"),
    ]
    .map(str::to_owned)
    .into()
}

fn within(columns: usize, arguments: &str) -> String {
    let run = finish(command(arguments).env("COLUMNS", columns.to_string()));
    assert_eq!(run.status, 0, "{arguments}: {}", run.err);
    run.out
}

pub fn snapshot(name: &str, commands: &[String], output: impl Fn(&str) -> String) {
    assert_snapshot(
        name,
        commands
            .iter()
            .map(|command| format!("$ dicevm {command}\n{}\n", output(command)))
            .collect(),
    );
}

#[test]
fn each_kind_of_report_is_laid_out_as_before() {
    snapshot("tables_of_one", &single_results(), out);
    snapshot("tables_of_several", &several_results(), out);
    snapshot("tables_of_sweeps", &sweeps(), out);
}

#[test]
fn a_narrow_page_shrinks_bars_wraps_text_and_splits_tables() {
    let commands = [
        "dist 2d2".to_owned(),
        "dist '1d20+@m >= @ac' -p m=1..2 -p ac=11..18".to_owned(),
        format!("dist {BUILDS} -p ac=15 --at-least 10"),
    ];
    snapshot("tables_within_56_columns", &commands, |command| {
        within(56, command)
    });
}

#[test]
fn no_line_is_too_wide_and_no_chance_is_lost() {
    let long = format!(
        "dist '{}: 1d2' '1d2 [{}]'",
        "長い名前".repeat(30),
        "x".repeat(200)
    );
    for arguments in [single_results(), several_results(), sweeps(), vec![long]].concat() {
        let chances = |text: &str| text.matches('%').count();
        let unlimited = out(&arguments);
        for columns in [20, 41, 80] {
            let text = within(columns, &arguments);
            assert!(
                text.lines().all(|line| line.width() <= columns),
                "{columns} columns:\n{text}"
            );
            assert_eq!(
                chances(&text),
                chances(&unlimited),
                "{columns} columns:\n{text}"
            );
        }
    }
    assert_eq!(within(1, "dist 2d6"), within(20, "dist 2d6"));
    assert_eq!(within(0, "dist 2d6"), out("dist 2d6"));
}

#[test]
fn only_what_answers_a_question_is_shown_as_yes_and_no() {
    let is_answer = |text: &str| out(&format!("dist '{text}'")).contains("\nyes: ");
    for text in [
        "1d20>=11",
        "2d20kh1>=11",
        "not 1d2 == 1",
        "def hit = 1d6 > 0; hit",
        "if 1d2 == 1 then 0 else 1d4 > 1",
    ] {
        assert!(is_answer(text), "{text}");
    }
    for text in [
        "1d2-1",
        "2d20>=11",
        "(1d6 > 3) + (1d6 > 3)",
        "if 1d2 == 1 then 2 else 1d4 > 1",
        "1",
    ] {
        assert!(!is_answer(text), "{text}");
    }
    // An amount has no chance of yes to stand beside that of an answer.
    assert!(!out("dist '(a: 1d4 > @n)' '(a: 1d4 + @n)' -p n=1..2").contains("highest"));
}
