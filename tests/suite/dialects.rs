//! What the reference cases leave out of the tabletops' dialects: their text, their errors and their parameters.

use dicevm::Dialect::{self, D20, Foundry, Roll20, RpgDiceRoller, Standard};
use dicevm::{Advantage, Compiler, Error, ErrorKind, Limits, Program, Roller};

use crate::cases;

fn compile(dialect: Dialect, text: &str) -> Result<Program, Error> {
    Compiler::new().dialect(dialect).compile(text)
}

#[test]
fn a_trace_is_in_the_dialects_own_notation() {
    for (dialect, text, faces, expected) in [
        (D20, "(1d4, 2.5)kh1 // 2", &[2][..], "(([2])d, 2.5)//2 = 1"),
        (D20, "3d6k>2ra6", &[6, 1, 3, 2], "[6!, 1d, 3, 2] = 11"),
        (Roll20, "{2d6!}>4", &[6, 2, 4], "{[6!*, 4*, 2]} = 2"),
        (Roll20, "{2d6+1}>5", &[4, 2], "{[4, 2]+1}>5 = 1"),
        (Roll20, "3d6mt", &[2, 2, 5], "[2, 2, 5]mt = 1"),
        (Roll20, "1d6r1!", &[1, 6, 3], "[6!r, 3] = 9"),
        (Roll20, "-1d6/3", &[2], "-[2]/3 = -0.67"),
        (Foundry, "3d6sf<3", &[2, 4, 5], "[2_, 4, 5] = 7"),
        (Foundry, "2d6ms>10 + 1/2", &[6, 5], "[6, 5]ms>10+1/2 = 1.5"),
        (
            RpgDiceRoller,
            "2d4^2 + 2^-1 /* half */",
            &[1, 2],
            "[1, 2]^2+2^-1 = 9.5",
        ),
    ] {
        let roll = Roller::seeded(1)
            .trace_faces(&compile(dialect, text).unwrap(), faces)
            .unwrap();
        assert_eq!(roll.to_string(), format!("{text}: {expected}"));
    }
}

#[test]
fn the_cases_of_rpg_dice_roller_have_their_totals_in_its_dialect() {
    let mut checked = 0;
    for case in cases::load(&["core", "groups"])
        .into_iter()
        .filter(|case| case.total.is_some())
    {
        let program = compile(RpgDiceRoller, &case.expr)
            .unwrap_or_else(|error| panic!("{}: {error}", case.name()));
        let roll = Roller::seeded(0)
            .trace_faces(&program, case.faces.as_deref().unwrap_or_default())
            .unwrap();
        assert_eq!(
            Some(roll.total()),
            case.total.map(dicevm::Total::floor),
            "{}",
            case.name()
        );
        checked += 1;
    }
    assert!(checked > 1_000);
}

#[test]
fn one_rule_has_the_same_odds_in_each_spelling() {
    let odds = |(dialect, text)| compile(dialect, text).unwrap().fractions().unwrap();
    for (ours, theirs) in [
        ("2d{2,3,4,5}", (Standard, "2d6r=1r=6")),
        ("let p = 3d6 in p + (count(p == 6))d6", (Foundry, "3d6xo")),
        ("count(3d6 .+ 1 >= 5)", (Roll20, "{3d6+1}>5")),
        ("count(sets(4d4) >= 2)", (Roll20, "4d4mt")),
        ("let p = 2d6 in nth(p, 1) + 1d6", (D20, "2d6rol1")),
        ("count(for x in 3d6 where x % 2 == 0)", (Foundry, "3d6even")),
        (
            "floor(max(1d6/2, 1d8/3))",
            (Foundry, "floor({1d6/2, 1d8/3}kh)"),
        ),
    ] {
        assert!(odds((Standard, ours)).pmf() == odds(theirs).pmf(), "{ours}");
    }
    assert!(
        (compile(Roll20, "1d6r1!")
            .unwrap()
            .distribution()
            .unwrap()
            .mean()
            - 5.0)
            .abs()
            < 1e-9
    );
    assert!(
        (compile(D20, "8d6e6")
            .unwrap()
            .distribution()
            .unwrap()
            .mean()
            - 33.6)
            .abs()
            < 1e-9
    );
}

#[test]
fn an_error_in_a_pasted_value_points_at_its_parameter() {
    let compiler = Compiler::new()
        .dialect(Roll20)
        .param_text("long", "1+2+3+4+5+6")
        .param_text("zero", "(3-3)");
    let text = "@{long} + １/@{Zero} + 1d6";
    assert_eq!(
        &text[compiler.compile(text).unwrap_err().span().unwrap()],
        "@{Zero}"
    );
    for (text, divisor) in [
        ("@{long} + 2d6/0", "0"),
        ("0.5*2d6/0", "0"),
        ("1 + 1d6/(0.5-0.5)", "(0.5-0.5)"),
    ] {
        assert_eq!(
            &text[compiler.compile(text).unwrap_err().span().unwrap()],
            divisor
        );
    }
    let roll = Roller::seeded(1)
        .trace(&compiler.compile("@{long}+2d6").unwrap())
        .unwrap();
    assert_eq!(roll.terms()[0].span(), 8..11);
}

#[test]
fn pasted_text_obeys_the_limits() {
    let bot = Compiler::new()
        .dialect(Roll20)
        .limits(Limits::public_bot())
        .param_text("x", "1+".repeat(200));
    let doubling: String = (1..12)
        .map(|n| format!("?{{{n}|?{{{0}}}?{{{0}}}?{{{0}}}}}", n - 1))
        .collect();
    for text in [
        "@{x}@{x}1".to_owned(),
        format!("?{{0|1+}}{doubling}1"),
        "?{a|".repeat(30) + "1" + &"}".repeat(30),
    ] {
        assert_eq!(
            bot.compile(&text).unwrap_err().kind(),
            ErrorKind::Limit,
            "{text}"
        );
    }
    assert!(bot.compile("@{x}1").is_ok());
}

#[test]
fn a_template_is_open_where_a_value_would_be_pasted() {
    let template = Compiler::new()
        .dialect(Roll20)
        .template("@{n}d1 + ?{Bonus} + ?{Luck|5}")
        .unwrap();
    assert!(template.params().eq(["n", "bonus"]));
    assert_eq!(Roller::seeded(1).roll_with(&template, &[3, -1]), Ok(7));
    let toward_zero = Compiler::new().dialect(D20).template("1/2 + @m").unwrap();
    assert_eq!(Roller::seeded(1).roll_with(&toward_zero, &[-1]), Ok(0));
}

#[test]
fn a_call_for_an_integer_refuses_only_what_may_end_on_a_fraction() {
    for (dialect, text, is_lost) in [
        (Roll20, "1d6/2", true),
        (Roll20, "floor(1d6/2)", false),
        (Foundry, "1d6+6/2", false),
        (D20, "1d6/2", false),
    ] {
        let program = compile(dialect, text).unwrap();
        let refusals = [
            Roller::seeded(1).roll(&program).err(),
            Roller::seeded(1).fill(&program, &mut [0; 3]).err(),
        ];
        assert_eq!(
            refusals.map(|error| error.is_some_and(|it| it.message().contains("floor(…)"))),
            [is_lost; 2],
            "{text}"
        );
    }
}

#[test]
fn advantage_keeps_where_the_tool_would() {
    let total = |dialect, text, faces: &[i64]| {
        let program = Compiler::new()
            .dialect(dialect)
            .advantage(Advantage::With)
            .compile(text)
            .unwrap();
        Roller::seeded(1)
            .trace_faces(&program, faces)
            .unwrap()
            .total()
    };
    assert_eq!(total(D20, "1d20ro1", &[1, 5]), 5);
    assert_eq!(total(Roll20, "1d20r1r2!", &[1, 5, 2, 20, 3]), 23);
}
