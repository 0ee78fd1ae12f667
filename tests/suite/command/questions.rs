//! What designers ask of a report: sheets, fields, the order of words, goals, winners and shares.

use dicevm::report::Request;
use dicevm::{Compiler, Distribution, Sheet};
use serde_json::Value;

use super::{json, out, run};

const MOVE: &str = r#"'match(2d6+@stat, ..6: "miss", 7..9: "weak", else: "strong")'"#;

fn lines(arguments: &str) -> Vec<Value> {
    run(&format!("dist {arguments} --format json")).json()
}

fn chance(arguments: &str) -> f64 {
    json(&format!("dist {arguments}"))["chances"][0]["chance"]
        .as_f64()
        .unwrap()
}

fn rolls(text: &str, dialect: &str) -> Vec<(String, String)> {
    let sheet = Sheet::read(text, &Compiler::new().dialect(dialect.parse().unwrap()));
    sheet
        .rolls
        .into_iter()
        .map(|roll| (roll.name.unwrap_or_default(), roll.text))
        .collect()
}

#[test]
fn a_sheet_tells_names_from_comments_and_joins_the_lines_of_a_roll() {
    let looping = "loop (hp: 9)\nwhile hp > 0\ndo (hp: hp - 1d6)\ngive rounds";
    for (text, dialect, expected) in [
        (
            "1d6 + 2 // bonus: 2\n// my notes\n",
            "standard",
            vec![("", "1d6 + 2 // bonus: 2")],
        ),
        (
            "Attack #1: 1d20\r\nBow [long]：1d8\r\n",
            "standard",
            vec![("Attack #1", "1d20"), ("Bow [long]", "1d8")],
        ),
        (
            "/r 8d6 Fireball DC: 15",
            "roll20",
            vec![("", "/r 8d6 Fireball DC: 15")],
        ),
        (
            "/r 1d20+@{str} vs AC: 15",
            "roll20",
            vec![("", "/r 1d20+@{str} vs AC: 15")],
        ),
        (
            "Hit: hit(1)\ndef hit(x) = match(x,\n1: 2,\nelse: 3\n)\nhit(2)",
            "standard",
            vec![("Hit", "hit(1)"), ("", "hit(2)")],
        ),
        (
            "def a = 2; a + 1\nB:\n  1d4\n",
            "standard",
            vec![("", "def a = 2; a + 1"), ("B", "1d4")],
        ),
        (looping, "standard", vec![("", looping)]),
        // Parameters that have no value yet change nothing.
        (
            "A: let d = 1d20 in d\n  given d >= @ac\nB: let d = 1d6 in d\ngiven d > @ac",
            "standard",
            vec![
                ("A", "let d = 1d20 in d\n  given d >= @ac"),
                ("B", "let d = 1d6 in d\ngiven d > @ac"),
            ],
        ),
        (
            "A: loop (hp: @hp) while hp > 0 do (hp: hp - 1d6)\ngive rounds",
            "standard",
            vec![(
                "A",
                "loop (hp: @hp) while hp > 0 do (hp: hp - 1d6)\ngive rounds",
            )],
        ),
        (
            "  A: 1d6 + @x\n  B: 1d8 + @x",
            "standard",
            vec![("A", "1d6 + @x"), ("B", "1d8 + @x")],
        ),
        // A mistake in its last line must not leave the rest to pass for the roll.
        (
            "A: let d = 1d20 in d\n  given typo > 5",
            "standard",
            vec![("A", "let d = 1d20 in d\n  given typo > 5")],
        ),
        (
            "def high = let d = 1d6 in d\ngiven d > 4\nhigh",
            "standard",
            vec![("", "high")],
        ),
    ] {
        let found = rolls(text, dialect);
        assert_eq!(
            found
                .iter()
                .map(|(name, text)| (&**name, &**text))
                .collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn each_sheet_has_its_own_definitions() {
    let request = Request::new(Compiler::new())
        .sheet("old", "def a = 1\nOld: a")
        .sheet("new", "New: a\ndef a = 2");
    let mut csv = Vec::new();
    request.exact().unwrap().write_csv(&mut csv).unwrap();
    assert!(
        String::from_utf8(csv)
            .unwrap()
            .ends_with("a,exact,Old,1,,1.0,1.0,1.0\na,exact,New,2,,1.0,1.0,1.0\n")
    );
}

#[test]
fn odds_that_no_program_gave_can_stand_beside_a_roll() {
    let loaded = Distribution::from_weights([(1, 1.0), (6, 3.0)]).unwrap();
    let mut text = Vec::new();
    let request = Request::new(Compiler::new())
        .distribution("Loaded", loaded)
        .named_expression("Fair", "1d6");
    request.exact().unwrap().write_text(&mut text).unwrap();
    assert!(
        String::from_utf8(text)
            .unwrap()
            .contains("| Loaded against Fair | 62.50% | 16.67% | 20.83% |")
    );
}

#[test]
fn words_are_ranked_only_where_they_have_one_order() {
    assert!((chance(&format!("{MOVE} -p stat=0 --at-least weak")) - 21.0 / 36.0).abs() < 1e-12);
    assert!((chance(r#"'match(1d4, 1: "a", 2: "b", else: "c")' --at-most b"#) - 0.5).abs() < 1e-12);
    assert!(
        (chance("1d4 --names 1=odd,2=even,3=odd,4=top --order even,odd,top --at-least odd") - 0.75)
            .abs()
            < 1e-12
    );
    // A count is never below 0, so the `else` holds only what is above the other arms.
    for count in ["count(3d8 > 4)", "3d8>4"] {
        let roll = format!(r#"let n = {count} in match(n, 0: "a", 1: "b", else: "c")"#);
        assert!((chance(&format!("'{roll}' --at-least b")) - 0.875).abs() < 1e-12);
    }
    for arguments in [
        r#"'match(3d8>4f=1, 0: "a", 1: "b", else: "c")' --at-least b"#,
        r#"'loop (n: count(3d8 > 4), k: 0) while k < 1 do (n: n - 1, k: 1) give match(n, 0: "a", 1: "b", else: "c")' --at-least b"#,
        r#"'match(2d6, 10..: "strong", 7..9: "weak", else: "miss")' --at-least weak"#,
        r#"'match(2d6, 7..9: "weak", 10..12: "strong", else: "miss")' --at-least weak"#,
        r#"'match(1d2, 1: "a", 2: "b")' 'match(1d2, 1: "b", 2: "a")' --at-least a"#,
        r#"'d{"a", "b"}' --view at-least"#,
        r#"'d{"a", "b", "c"}' --order a,b --at-least a"#,
        "2d6 --names 10..=hit,..9=miss --at-least hit",
    ] {
        let refused = run(&format!("dist {arguments}"));
        assert!(
            refused.status == 1 && refused.err.contains("--order"),
            "{arguments}: {}",
            refused.err
        );
    }
}

#[test]
fn a_total_is_not_asked_of_words() {
    for question in ["--at-least 8", "--names ..6=low,7..=high"] {
        let refused = run(&format!("dist {MOVE} -p stat=0 {question}"));
        assert_eq!(refused.status, 1);
        assert!(refused.err.contains("--exactly miss"), "{}", refused.err);
        assert!(!refused.out.contains("100.00%"), "{}", refused.out);
    }
}

#[test]
fn a_field_has_the_figures_of_the_same_roll_alone() {
    for roll in ["1d6!", "2**count(1d2!)", "3d4", "1d20 > 8"] {
        let [field, alone] = [
            format!("'(x: 1d2, a: {roll})' --field A"),
            format!("'{roll}'"),
        ]
        .map(|it| json(&format!("dist {it}")));
        assert_eq!(field["field"], "a");
        for name in ["mean", "deviation", "min", "max"] {
            let [ours, theirs] =
                [&field, &alone].map(|line| line[name].as_f64().map(|it| (it * 1e6).round()));
            assert_eq!(ours, theirs, "the {name} of {roll}");
        }
    }
    let lacking = lines("'(hit: 1d20, damage: 1d8)' '(hit: 1d20)' --field damage");
    assert_eq!([&lacking[0]["mean"], &lacking[1]["mean"]], [4.5, 0.0]);
    assert!(
        run("dist '(a: 1)' --field b")
            .err
            .contains("the fields are a")
    );
}

#[test]
fn a_goal_is_reached_from_below_or_from_above() {
    let reaching = |arguments: &str| {
        let found = lines(arguments)
            .into_iter()
            .filter(|line| line["reaches"] == true);
        found
            .map(|line| line["params"]["n"].as_i64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        reaching("1d20+@n -p n=0..12 --at-least 15 --reach 65%"),
        [7]
    );
    assert_eq!(reaching("'1d20 >= @n' -p n=2..20:2 --reach 50%"), [12]);
    assert_eq!(reaching("'(@n)d@s' -p n=1..9 -p s=4,6 --reach 10"), [3, 4]);
    assert!(out("dist '(@n)d6' -p n=1..2 --reach 99").contains("does not reach 99"));
    assert_eq!(run("dist '(@n)d6' -p n=1..2 --reach 90%").status, 1);
}

#[test]
fn the_best_may_be_the_lowest_and_figures_may_be_shares() {
    let found = lines("'A: (@n)d4' 'B: 1d8' -p n=1..3 --best lowest --against b");
    let best: Vec<_> = found.iter().map(|line| line["best"] == true).collect();
    assert_eq!(best, [true, false, false, false, false, false]);
    assert!((found[2]["shares"][0]["share"].as_f64().unwrap() - 7.5 / 4.5).abs() < 1e-12);
    assert!(
        out("dist 'A: (@n)d4' 'B: 1d8' -p n=1..3 --best lowest")
            .contains("|  3 | 7.5 | 4.5 | B      |")
    );
}

#[test]
fn a_third_sweep_has_a_grid_for_each_value() {
    let text = out("dist '100*@a + 10*@b + @c' -p a=1..2 -p b=3..4 -p c=5..7:2");
    let (first, second) = text.split_once("Mean, with @c=7:").unwrap();
    assert!(
        first.contains("| 235.0 | 245.0 |") && second.contains("| 237.0 | 247.0 |"),
        "{text}"
    );
}

#[test]
fn the_cells_of_a_grid_do_not_share_one_budget() {
    let grid = run("dist '(40 + @a + @b)d100' -p a=1..4 -p b=1..4 --max-work 3e6 --format json");
    assert_eq!((grid.status, grid.json().len()), (0, 16), "{}", grid.err);
}

#[test]
fn too_many_contests_are_left_out() {
    let many: String = (0..200).map(|bonus| format!(" d900+{bonus}")).collect();
    assert_eq!(
        lines(&format!("{many} --at-least 5"))[0]["against"],
        Value::Null
    );
}

#[test]
fn names_leave_out_no_fraction_between_them() {
    let chances = &json("dist -d foundry 1d8/2 --names ..3=low,2=two")["chances"];
    assert_eq!(
        [&chances[0]["chance"], &chances[1]["chance"]],
        [0.625, 0.125]
    );
}
