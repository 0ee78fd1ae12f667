//! A snapshot of every error and warning. `tests/messages` has an input for each.

use std::fmt::Write;

use dicevm::{Compiler, Dialect, Error, Limits, Roller};

/// What comes of a line: the warnings, or the error of compiling it or else of rolling it.
fn reports(line: &str, compiler: &Compiler) -> Result<Vec<String>, Error> {
    let (text, faces) = line
        .split_once(" <- ")
        .map_or((line, None), |(text, faces)| (text, Some(faces)));
    let program = compiler.compile(text)?;
    match faces {
        Some(faces) => Roller::seeded(1).trace_faces(
            &program,
            &faces
                .split(',')
                .map(|face| face.parse().unwrap())
                .collect::<Vec<_>>(),
        )?,
        None => Roller::seeded(1).trace(&program)?,
    };
    Ok(program
        .warnings()
        .iter()
        .map(|warning| warning.render())
        .collect())
}

fn snapshot(name: &str, inputs: &str, compiler: Compiler) {
    let mut all = String::new();
    for line in inputs.lines() {
        let reports = reports(line, &compiler).unwrap_or_else(|error| vec![error.render()]);
        assert!(!reports.is_empty(), "{line} has nothing to report");
        writeln!(all, "{}\n", reports.join("\n")).unwrap();
    }
    assert_snapshot(name, all);
}

pub fn assert_snapshot(name: &str, all: String) {
    insta::with_settings!({ snapshot_path => "../messages", prepend_module_to_snapshot => false, omit_expression => true }, { insta::assert_snapshot!(name, all) });
}

#[test]
fn errors() {
    snapshot(
        "errors",
        include_str!("../messages/errors.txt"),
        Compiler::new().param("mod", 5),
    );
}

#[test]
fn errors_of_whole_game_rules() {
    let values = [
        ("weapon", "1d8"),
        ("broken", "1d8 +"),
        ("nested", "@weapon"),
        ("wordy", "\"hit\""),
    ];
    let compiler = values
        .into_iter()
        .fold(Compiler::new(), |compiler, (name, text)| {
            compiler.param_text(name, text)
        });
    snapshot("rules", include_str!("../messages/rules.txt"), compiler);
}

#[test]
fn errors_in_files_of_rules() {
    let load = |text: &str| Compiler::new().rules_from("5e.dice", text);
    let unreadable = [
        "def a = 1;\n2d6",
        "def a = 1\nb = 2",
        "def a = (\n  hits: 1\n  misses: 2\n)",
        "def a(n) = match(n,\n  1: 0\n  2..5: 1\n)",
        "def a = 1\noutput a",
        "\\ stats \\\nX: 3d6",
    ];
    let mut all: String = unreadable
        .map(|text| load(text).unwrap_err().render() + "\n\n")
        .concat();
    let rules = "def share(n) = 12 / n\n\ndef split(n) =\n  share(n - 1)\ndef hits = 2d6kh7\ndef bonus = @mod";
    for line in ["1 + split(1d1)", "split(\"hit\")", "hits", "bonus"] {
        let reports = reports(line, &load(rules).unwrap())
            .unwrap_or_else(|error| vec![error.render(), error.to_string()]);
        writeln!(all, "{}\n", reports.join("\n")).unwrap();
    }
    assert_snapshot("rules_files", all);
}

#[test]
fn pointers_from_anydice() {
    snapshot(
        "anydice",
        include_str!("../messages/anydice.txt"),
        Compiler::new(),
    );
}

#[test]
fn our_own_mistakes_are_not_taken_for_anydice() {
    for text in [
        "def output",
        "let result =",
        "(a: 1,\nb: 2 +",
        "if 1d6 > 3 then {1, 2",
        "1d6 |",
        "2d6 [highest 1 of 2d6] +",
    ] {
        assert!(dicevm::compile(text).unwrap_err().is_unfinished(), "{text}");
    }
    for (text, expected) in [
        ("[fire] 2d6", "a label goes after"),
        ("2@mod", "operator"),
        ("@output", "has no value"),
    ] {
        assert!(
            dicevm::compile(text)
                .unwrap_err()
                .message()
                .contains(expected),
            "{text}"
        );
    }
}

#[test]
fn misreadings() {
    snapshot(
        "misreadings",
        include_str!("../messages/misreadings.txt"),
        Compiler::new(),
    );
}

#[test]
fn warnings() {
    snapshot(
        "warnings",
        include_str!("../messages/warnings.txt"),
        Compiler::new(),
    );
}

#[test]
fn errors_of_the_other_dialects() {
    snapshot(
        "pydice",
        "4d6e\n6h1\n4d6e7\n1d6 ! 2\n(1,2)x",
        Compiler::new().dialect(Dialect::Pydice),
    );
    snapshot(
        "dicexp",
        "10 % 3\n3d\n2d6 +",
        Compiler::new().dialect(Dialect::Dicexp),
    );
    let d20 = "4d6k\n1d\n2d6mi<3\n1d20 - foo\n2d6rrl1\n4d6!\n4d6 kh3\n1d20 plus 1d4\n1d20k1k2k3k4k5k6k7k8k9k10k11";
    snapshot("d20", d20, Compiler::new().dialect(Dialect::D20));
    let roll20 = "1d20+3>15\n@{str}+?{Bonus}+@{str}\n@{a\n[[1d6\nsqrt(4)\n9**0.5\n2**3**2\n{1d6+1d4}>3\n{1d6,2}!\n4d6>\n4d6>3f\n\
        4d6!!1!2\n1t[loot]\n1d2r1!\n2d6r1![[1d4]]\n1d6=[[1/2]]";
    snapshot("roll20", roll20, Compiler::new().dialect(Dialect::Roll20));
    let foundry =
        "4d6!\n4d6>3\n1d6 fire\n@level-1\n(7/2)d4\n4d6csk2\n4d6rr1=1\n3d6ms<10\n4d6df\n{1,2}x";
    snapshot(
        "foundry",
        foundry,
        Compiler::new().dialect(Dialect::Foundry).param("level", 5),
    );
    snapshot(
        "rpg_dice_roller",
        "log(2)\n1d6 /* a\nlet a = 1 in a",
        Compiler::new().dialect(Dialect::RpgDiceRoller),
    );
}

#[test]
fn errors_of_the_limits() {
    let mut limits = Limits::default();
    limits.length = 30;
    limits.nesting = 2;
    limits.dice = 10;
    limits.steps = 50;
    snapshot(
        "limits",
        "1+2+3+4+5+6+7+8+9+10+11+12+13+14\n(((1)))\n11d6\n6d6 + 6d6\nnth(9d6, 1)",
        Compiler::new().limits(limits),
    );
    let mut limits = Limits::default();
    limits.nesting = 4;
    limits.expansion = 30;
    limits.dice = 10;
    let wide: Vec<_> = (0..257).map(|field| format!("f{field}: 1")).collect();
    let inputs = format!(
        "def a = 1d6 def a = a + a def a = a + a def a = a + a; a\n\
         def a = 1 def a = a def a = a def a = a def a = a; a\n\
         1..11\ndeal(6, 1..6)\nloop (n: 0) while n < 99 do (n: n + 1d2)\n({})",
        wide.join(", ")
    );
    snapshot("limits_of_rules", &inputs, Compiler::new().limits(limits));
    let wordy = format!("repeat(1000000, 1 [{}])", "long label ".repeat(4));
    snapshot("trace_limit", &wordy, Compiler::new());
}

#[test]
fn errors_of_the_exact_engine_and_of_simulations() {
    let odds = |text| dicevm::compile(text).unwrap().distribution().unwrap_err();
    let program = dicevm::compile("1d6").unwrap();
    let simulation = || dicevm::Simulation::new(&program);
    let refused = [
        simulation().count(0),
        simulation().shard(1, 2),
        simulation().seed(1).shard(0, 2),
    ]
    .map(|simulation| simulation.run().unwrap_err());
    let errors = ["1/(1d6-1)", "1 + 10000d100", "1d100000000"]
        .map(odds)
        .into_iter()
        .chain(refused);
    assert_snapshot(
        "odds_and_simulations",
        errors.map(|error| error.render() + "\n\n").collect(),
    );
}

#[test]
fn control_characters_are_never_shown_raw() {
    let nasty = "\u{1b}[2J\u{7}\u{9b}\u{202e}\u{0}".replace('[', "(");
    let is_clean = |text: String| {
        !text.contains(|character: char| {
            character.is_control() && character != '\n' || character == '\u{202e}'
        })
    };
    let program = dicevm::compile(&format!("2d6kh7 [{nasty}] # {nasty}")).unwrap();
    let roll = Roller::seeded(1).trace(&program).unwrap();
    assert!(
        [
            roll.to_string(),
            roll.text(),
            program.disassemble(),
            program.warnings()[0].render()
        ]
        .into_iter()
        .all(is_clean)
    );
    assert_eq!(roll.terms()[0].label(), Some(nasty.as_str()));
    let error = dicevm::compile(&format!("1d6 [{nasty}] {nasty}")).unwrap_err();
    assert!(is_clean(error.to_string()) && is_clean(error.render_in(&nasty, 1)));
}

#[test]
fn places_refer_to_the_text_as_typed() {
    let error = dicevm::compile("２ｄ６ ≥ ７ ＋ 火").unwrap_err();
    assert_eq!(
        (error.char_span(), error.span()),
        (Some(10..11), Some(22..25))
    );
    assert_eq!(size_of::<Error>(), size_of::<usize>());
}
