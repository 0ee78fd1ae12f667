//! Text with a likelier meaning than its literal one is refused, and its ordinary neighbours are not.

use dicevm::{Compiler, Critical, Dialect, Error, ErrorKind, Roll, Roller, SavedProgram};

fn compiler() -> Compiler {
    Compiler::new()
        .param("hp", 45)
        .param("n", 3)
        .param("seven", 7)
        .param_text("half", "1/2")
}

fn rolled(compiler: &Compiler, text: &str, faces: &[i64]) -> Result<Roll, Error> {
    Roller::seeded(0).trace_faces(&compiler.compile(text)?, faces)
}

/// Each refused text, and a spelling that its message gives.
const REFUSED: [(&str, &str); 40] = [
    ("2d6>=7", "(2d6)>=7"),
    ("3d6<=12", "(3d6)<=12"),
    ("1d100<=40+10", "1d100 <= 40"),
    ("5+1d20>=15", "1d20 >= 15"),
    ("1d20+2d4>=4", "1d20+2d4 >= 4"),
    ("8d6*(1/2)", "8d6*1/2"),
    ("(@hp/100)*2d8", "2d8*@hp/100"),
    ("def half = 1/2; 8d6*half", "floor(half)"),
    ("let half = 1/2 in 8d6*half", "floor(half)"),
    ("8d6*@half", "floor(@half)"),
    ("3d12dl1kl1", "(3d12dl1)kl1"),
    ("5d6kh3dl2", "(3d12dl1)kl1"),
    ("1d4^2", "**2"),
    ("6d6x5", "6d6!>=5"),
    ("{4d10!}>8", "count(4d10! >= 8)"),
    ("4d6rr<3", "r<3"),
    ("2d6r1=1", "ro=1"),
    ("1d8x3=8", "1d8!=8"),
    ("6d6mt", "count(sets(…) >= 2)"),
    ("8d10>1d6", ">(1d6)"),
    ("2W6", "2d6"),
    (
        "let p = 4d6 in count(p % 2 == 0)",
        "count(for x in p where …)",
    ),
    (
        "let p = 4dF in count(abs(p) >= 1)",
        "count(for x in p where …)",
    ),
    ("count(4d6!>=5)", "count(4d6! >= 5)"),
    ("sets(5d6)[1]", "nth(sets(5d6), 1)"),
    ("let i = 2 in let p = 4d6 in p[i]", "nth(p, i)"),
    ("nth(4d6, -1)", "min(4d6)"),
    ("match(2d6, 7-9: 1, else: 0)", "7..9"),
    ("d{1, 2-4, 6}", "deal(1, 2..4)"),
    ("1d(1..6)", "deal(1, 1..6)"),
    ("max(2d6+1d8)", "2d6 | 1d8"),
    ("deal(1, 52)", "1..52"),
    ("runs(5d6) >= 4", "max(runs(5d6))"),
    ("repeat(3, 1d20+5)>=15", "count(repeat(3, 1d20+5) >= 15)"),
    (r#"d{"hit","miss"} == "hti""#, r#""hit""#),
    ("def half(x) = x/2; ceil(half(5))", "ceil(x/2)"),
    ("1d8 // 2", "1d8/2"),
    ("1d6*1,5", "1.5"),
    ("2d20l-1", "2d20l - 1"),
    ("sets(4d6)d6", "(sum(sets(4d6)))d6"),
];

#[test]
fn a_refusal_spells_what_was_meant() {
    for (text, spelling) in REFUSED {
        let error = compiler().compile(text).expect_err(text);
        assert_eq!(error.kind(), ErrorKind::Ambiguous, "{text}");
        assert!(
            error.message().contains(&format!("`{spelling}`")),
            "{text}: {error}"
        );
    }
    let loop_with_named_change = "loop (hp: 9, ac: 5) while hp > 0 \
        do let r = (if 1d2 == 1 then (hp: hp-1) else (ac: ac-1)) in r";
    let arm_never_taken = r#"match(1d20, 10..: "hit", 20: "crit", else: "miss")"#;
    for text in [
        loop_with_named_change,
        arm_never_taken,
        "let x = 1d6 in x == 1 or 6",
        "8d6*50%+1",
        "4d6d6",
    ] {
        assert_eq!(
            compiler().compile(text).expect_err(text).kind(),
            ErrorKind::Ambiguous,
            "{text}"
        );
    }
}

#[test]
fn ordinary_text_has_no_warning() {
    for text in [
        "1d6x10",
        "{3d6}>10",
        "6d6^-2",
        "(@n)d6kh1 + 1d20 >= 15",
        "2d8*@hp/100",
        "floor(@hp/100)*2d8",
        "(1d6/2)*10",
        "10d10r1>=8",
        "3d10>=8 + 2d6>=5",
        "sum(runs(5d6)) >= 4",
        "1d8 // to hit",
        "1d4[2]",
    ] {
        assert!(
            compiler().compile(text).unwrap().warnings().is_empty(),
            "{text}"
        );
    }
}

#[test]
fn the_value_of_a_parameter_is_never_a_reason_to_refuse() {
    for text in [
        "(@n)d6>=1",
        "4d6>=(@seven)",
        "(@n)d6dl3",
        "nth(4d6, @n - 3)",
    ] {
        compiler().compile(text).unwrap();
    }
}

#[test]
fn a_saved_program_with_refused_text_still_reads() {
    let saved: SavedProgram =
        serde_json::from_str(r#"{"expr":"2d6>=7","dialect":"standard"}"#).unwrap();
    assert!(serde_json::to_string(&saved).unwrap().contains("2d6>=7"));
    assert_eq!(
        Compiler::new().load(&saved).unwrap_err().kind(),
        ErrorKind::Ambiguous
    );
}

#[test]
fn advice_puts_a_modifier_where_it_works() {
    for (text, spelling) in [("2d20+5 d1", "`2d20d1+5`"), ("10d6>=5-=1", "`f=1`")] {
        assert!(
            dicevm::compile(text)
                .unwrap_err()
                .message()
                .contains(spelling),
            "{text}"
        );
    }
}

#[test]
fn notation_is_never_lost_in_a_tabletops_comment() {
    let lost = [
        "4d6 kh3",
        "1d8 fire + 1d6",
        "1d8 fire + 3",
        "1d8 fire -1",
        "1d8 fire plus 2",
        "1d20 2d6",
    ];
    let prose = [
        "1d8 or 3d10 on a miss",
        "1d20 crits on 19-20",
        "1d20 level-3 spell",
        "1d20, to hit",
        "1d20 攻击",
    ];
    for dialect in [Dialect::D20, Dialect::Roll20] {
        let compiler = Compiler::new().dialect(dialect);
        for text in lost {
            assert_eq!(
                compiler.compile(text).expect_err(text).kind(),
                ErrorKind::Ambiguous,
                "{text}"
            );
        }
        for text in prose {
            assert!(
                compiler.compile(text).unwrap().comment().is_some(),
                "{text}"
            );
        }
    }
    for text in ["2D6+3", "4d6dl1", "(5)d6dl(2)-3"] {
        assert!(
            Compiler::new().dialect(Dialect::D20).compile(text).is_err(),
            "{text}"
        );
    }
    let roll20 = Compiler::new().dialect(Dialect::Roll20);
    assert!(
        roll20
            .compile("1d20 #bless")
            .unwrap_err()
            .message()
            .contains("macro")
    );
    assert!(
        roll20.compile("1d20 attack #2").is_ok() && roll20.compile("1d8 \\ + 3 if raging").is_ok()
    );
}

#[test]
fn avrae_takes_advantage_from_a_word() {
    let avrae = Compiler::new().dialect(Dialect::D20);
    for (text, faces, total, comment) in [
        ("!r 1d20+5 adv", &[4, 17][..], 22, None),
        ("1d20 dis +5 to hit", &[4, 17], 9, Some("to hit")),
        ("adv 1d20 stealth", &[4, 17], 17, Some("stealth")),
        ("1d20 Adv", &[4], 4, Some("Adv")),
        ("1d20 advance", &[4], 4, Some("advance")),
        ("1d20 [no adv here]", &[4], 4, None),
    ] {
        let roll = rolled(&avrae, text, faces).unwrap();
        assert_eq!(
            (roll.total(), roll.program().comment().as_deref()),
            (total, comment),
            "{text}"
        );
    }
    assert_eq!(
        rolled(
            &avrae.advantage(dicevm::Advantage::Against),
            "1d20 adv",
            &[4]
        )
        .unwrap()
        .total(),
        4
    );
}

#[test]
fn a_menu_gives_only_its_values() {
    let with = |answer: &str| {
        Compiler::new()
            .dialect(Dialect::Roll20)
            .param_text("bless", answer)
    };
    let text = "1d20 ?{Bless|No,+0|Yes,+2}";
    for answer in ["Yes", " yes ", "+2", "2"] {
        assert_eq!(
            rolled(&with(answer), text, &[10]).unwrap().total(),
            12,
            "{answer}"
        );
    }
    assert_eq!(
        rolled(&with("").param("bless", 3), text, &[10])
            .unwrap()
            .total(),
        13
    );
    assert!(
        with("Maybe")
            .compile(text)
            .unwrap_err()
            .message()
            .contains("`No`, `Yes`")
    );
}

#[test]
fn roll20_pastes_values_in_values_and_decodes_an_answer_once() {
    let roll20 = Compiler::new().dialect(Dialect::Roll20);
    let sheet = roll20.clone().param_text("m", "floor((@{s}-10)/2)");
    assert!(
        sheet
            .compile("1d20+@{m}")
            .unwrap_err()
            .message()
            .contains("`@{s}`")
    );
    assert_eq!(
        rolled(&sheet.param("s", 17), "1d20+@{m}", &[10])
            .unwrap()
            .total(),
        13
    );
    assert_eq!(
        rolled(&roll20, "?{R|Floor,{1d20&#44;10&#125;kh1|Plain,1d20}", &[4])
            .unwrap()
            .total(),
        10
    );
    let nested = "?{A|In,?{B&#124;x&#44;{1&amp;#44;7&amp;#125;kh1&#124;y&#44;2&#125;|Out,3}";
    assert_eq!(rolled(&roll20, nested, &[]).unwrap().total(), 7);

    let cycle = roll20
        .clone()
        .param_text("a", "@{b}")
        .param_text("b", "1+@{a}");
    assert!(
        cycle
            .compile("@{a}")
            .unwrap_err()
            .message()
            .contains("uses itself")
    );
    // Each value is empty in the end, so only the work of pasting grows.
    let doubling = (0..60).fold(roll20.param_text("a60", ""), |compiler, level| {
        compiler.param_text(
            format!("a{level}"),
            format!("@{{a{}}}", level + 1).repeat(2),
        )
    });
    assert_eq!(
        doubling.compile("1@{a0}").unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn a_modifier_of_foundry_takes_a_parenthesis() {
    let foundry = Compiler::new().dialect(Dialect::Foundry).param("power", 5);
    for (text, faces, total) in [
        ("3d12cs<=(@power)", &[5, 6, 1][..], 2),
        ("3d12cs<=(@power+1)", &[5, 6, 1], 3),
        ("3d12cs>(@power)df=(1)", &[5, 6, 1], 0),
        ("3d12ms>(4d6)", &[5, 6, 1, 1, 1, 1, 2], 7),
        ("3d12kh(@power - 3)", &[5, 6, 1], 11),
        ("1d6r<(1+1)", &[1, 4], 4),
    ] {
        assert_eq!(
            rolled(&foundry, text, faces).unwrap().total(),
            total,
            "{text}"
        );
    }
}

#[test]
fn long_decimals_multiply_as_floats_do() {
    let third = Compiler::new()
        .dialect(Dialect::Foundry)
        .param_text("a", (1.0_f64 / 3.0).to_string());
    assert_eq!(rolled(&third, "floor(1d9*@a*@a)", &[9]).unwrap().total(), 1);
    let roll20 = Compiler::new().dialect(Dialect::Roll20);
    for (text, value) in [
        (
            "1d6*0.3333333333*0.3333333333",
            6.0 * 0.3333333333 * 0.3333333333,
        ),
        (
            "0.1234567891*1d6*0.9876543211*0.5555555557",
            0.1234567891 * 6.0 * 0.9876543211 * 0.5555555557,
        ),
        (
            "1d6*1.2345678901234567*1.2345678901234567",
            6.0 * 1.2345678901234567 * 1.2345678901234567,
        ),
    ] {
        assert!(
            (rolled(&roll20, text, &[6]).unwrap().value() - value).abs() < 1e-13,
            "{text}"
        );
    }
    assert_eq!(
        rolled(&roll20, "floor(1d6*0.3333333333)", &[3])
            .unwrap()
            .total(),
        0
    );
}

#[test]
fn a_d20_that_was_dropped_is_not_critical() {
    let d20 = Compiler::new().dialect(Dialect::D20);
    for (compiler, text) in [
        (&compiler(), "{1d20,1d20}kh1"),
        (&compiler(), "max(1d20,1d20)"),
        (&d20, "(1d20,1d20)kh1"),
    ] {
        assert_eq!(
            rolled(compiler, text, &[1, 7]).unwrap().critical(),
            None,
            "{text}"
        );
        assert_eq!(
            rolled(compiler, text, &[20, 7]).unwrap().critical(),
            Some(Critical::Success),
            "{text}"
        );
    }
    assert_eq!(
        rolled(&compiler(), "(1d20,1d20)kh1", &[1, 7])
            .unwrap()
            .critical(),
        None
    );
}
