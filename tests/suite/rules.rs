//! Definitions, rules and parameters as a host sees them, and the text of their rolls.

use dicevm::{Compiler, ErrorKind, Limits, NodeKind, Outcome, Roller};

const RULES: &str = "# Attacks.
def attack(bonus, ac, roll damage) =
  let n = 1d20 in
  if n + bonus >= ac then damage else 0
def share(n) = 12 / n
def halved(n) = share(n - 1)
";

fn compiler() -> Compiler {
    Compiler::new()
        .rules_from("5e.dice", RULES)
        .unwrap()
        .param_text("weapon", "1d8+1")
}

fn text(expression: &str, faces: &[i64]) -> String {
    Roller::seeded(0)
        .trace_faces(&compiler().compile(expression).unwrap(), faces)
        .unwrap()
        .text()
}

#[test]
fn each_form_shows_its_dice_and_what_came_of_them() {
    for (expression, faces, expected) in [
        (
            "attack(5, 15, 2d6) + 1",
            &[14, 3, 4][..],
            "attack([14] [3, 4] → 7)+1",
        ),
        ("attack(5, 15, 2d6)", &[2], "attack([2] → 0)"),
        ("share(4)", &[], "share(→ 3)"),
        ("@weapon * 2", &[3], "([3]+1)*2"),
        (
            "loop (hp: 7) while hp > 0 do (hp: hp - 1d6) give rounds",
            &[3, 6],
            "loop(hp: 7; [3] → hp: 4; [6] → hp: -2; give 2)",
        ),
        (
            "loop () while 1d6 < 6 do ()",
            &[2, 6],
            "loop((); [2] → (); [6] → stop)",
        ),
        (
            "for x in 3d6 where x > 2 give x * 2",
            &[5, 1, 3],
            "for([5, 1, 3] → 10, 6)",
        ),
        (
            "for x in 2d6 where 1d6 <= x",
            &[5, 1, 4, 2],
            "for([5, 1]; [4] → 5; [2] → skipped)",
        ),
        (
            r#"match(2d6, ..6: "miss", 7..: "Hit")"#,
            &[3, 4],
            r#"match([3, 4], 7..: "Hit")"#,
        ),
        ("(a: 1d6, B: 2).b", &[3], "(a: [3], b: 2).b"),
        ("2d{(), (hit: 1)}", &[2, 1], "([2, 1] → hit: 1)"),
        ("deal(2, 11..15)", &[2, 2], "deal(2,11..15 → [12, 13])"),
    ] {
        assert_eq!(text(expression, faces), expected);
    }
}

#[test]
fn a_long_loop_is_shortened() {
    let text = text("loop (n: 0) while n < 1000 do (n: n + 1)", &[]);
    assert!(
        text.ends_with("n: 7; n: 8; … 990 more …; n: 999; n: 1000)"),
        "{text}"
    );
}

#[test]
fn an_error_in_the_rules_names_the_file_the_line_and_the_call() {
    let program = compiler().compile("1 + halved(1d1)").unwrap();
    let error = Roller::seeded(0).roll(&program).unwrap_err();
    assert_eq!(
        error.message(),
        "division by zero (in 5e.dice, line 5, by way of `halved(1d1)`)"
    );
    assert_eq!(error.span(), Some(4..15));
    let rendered = error.render();
    for part in ["5e.dice:5:21", "share(n - 1)", "1 + halved(1d1)"] {
        assert!(rendered.contains(part), "{rendered}");
    }
    let error = Compiler::new()
        .rules_from("bad.dice", "def a = 1\ndef b = c")
        .unwrap_err();
    assert!(
        error.message().ends_with("(in bad.dice, line 2)"),
        "{error}"
    );
}

#[test]
fn rules_read_the_same_however_they_were_saved() {
    let saved = [
        RULES.replace('\n', "\r\n"),
        RULES.replace('\n', "\r"),
        format!("\u{feff}{}", RULES.to_uppercase()),
    ];
    for rules in saved {
        let program = Compiler::new()
            .rules(&rules)
            .unwrap()
            .compile("attack(5, 15, 2d6)")
            .unwrap();
        assert_eq!(
            Roller::seeded(0)
                .trace_faces(&program, &[14, 3, 4])
                .unwrap()
                .total(),
            7
        );
    }
}

#[test]
fn rules_are_free_of_the_length_limit_but_their_uses_are_counted() {
    let rules = format!(
        "def long = 1{}\n# {}",
        " + 1".repeat(1_000),
        "words ".repeat(10_000)
    );
    let bot = Compiler::new()
        .limits(Limits::public_bot())
        .rules(&rules)
        .unwrap();
    assert_eq!(
        Roller::seeded(0)
            .roll(&bot.compile("long + long").unwrap())
            .unwrap(),
        2_002
    );
    assert_eq!(
        bot.compile("long + long + long + long").unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn a_program_tells_what_it_drew_on() {
    let plain = compiler().compile("1d6").unwrap();
    let using = compiler().compile("attack(1, 2, @weapon)").unwrap();
    assert_eq!((plain.rules().count(), plain.text_params().count()), (0, 0));
    assert_eq!(using.rules().collect::<Vec<_>>(), [("5e.dice", RULES)]);
    assert_eq!(
        using.text_params().collect::<Vec<_>>(),
        [("weapon", "1d8+1")]
    );
    assert_eq!(
        compiler().definitions().next(),
        Some(("attack", vec!["bonus", "ac", "damage"]))
    );
}

#[test]
fn terms_and_nodes_of_the_rules_point_at_their_call() {
    let program = compiler().compile("2 * attack(5, 15, 2d6)").unwrap();
    let roll = Roller::seeded(0)
        .trace_faces(&program, &[14, 3, 4])
        .unwrap();
    assert_eq!(
        roll.terms()
            .iter()
            .map(|term| term.span())
            .collect::<Vec<_>>(),
        [4..22, 18..21]
    );
    let call = roll.tree().children().remove(1);
    assert_eq!(
        (call.kind(), call.outcome()),
        (NodeKind::Call, Some(Outcome::Number(7)))
    );
    assert!(
        call.children()
            .last()
            .unwrap()
            .text()
            .starts_with("let n = 1d20")
    );
}

#[test]
fn only_text_that_ends_too_soon_is_unfinished() {
    for (text, is_unfinished) in [
        ("2d6 +", true),
        ("(a: 1", true),
        ("if 1 then 2", true),
        ("def a = 1", true),
        ("2d6 + )", false),
        ("x", false),
    ] {
        assert_eq!(
            dicevm::compile(text).unwrap_err().is_unfinished(),
            is_unfinished,
            "{text}"
        );
    }
}
