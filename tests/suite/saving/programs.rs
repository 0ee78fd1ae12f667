//! Programs in configs: what is kept of them, and what a file cannot do.

use std::hash::{BuildHasher, RandomState};

use dicevm::{
    Advantage, Compiler, Dialect, Error, ErrorKind, Limits, Program, Roller, SavedProgram, compile,
};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, from_value, json, to_value};

use super::{assert_survives, copies, refusal};
use crate::generate::{self, Family};

fn rolls(program: &Program) -> [Result<String, Error>; 4] {
    let mut roller = Roller::seeded(5);
    [(); 4].map(|()| roller.trace(program).map(|roll| roll.to_string()))
}

fn load(host: &Compiler, file: Value) -> Result<Program, Error> {
    host.load(&from_value(file).unwrap())
}

fn assert_rolls_alike(copy: &Program, program: &Program) {
    assert_eq!(copy, program);
    assert_eq!(rolls(copy), rolls(program), "{program}");
}

/// Those of `tests/formats/programs.jsonl`, in order.
fn one_of_each_kind() -> Vec<Program> {
    let rules = Compiler::new().rules("def hit(n) = 1d20+n+@luck").unwrap();
    let rules = rules
        .rules_from("more.dice", "def twice(n) = hit(n)+hit(n)")
        .unwrap();
    [
        compile("1d8+2 # \"sharp\""),
        Compiler::new().dialect(Dialect::Pydice).compile("6d6x5"),
        Compiler::new()
            .param("STR", -1)
            .param("idle", 9)
            .param_text("weapon", "1d8")
            .compile("@weapon*2+@str"),
        Compiler::new()
            .param("low", i64::MIN)
            .param("odd", (1 << 53) + 1)
            .compile("@low+@odd+1d6"),
        Compiler::new()
            .advantage(Advantage::Against)
            .critical(true)
            .compile("d20+2d6"),
        rules.param("luck", 2).compile("twice(3)"),
    ]
    .map(Result::unwrap)
    .into()
}

#[test]
fn every_setting_survives_every_format() {
    for program in one_of_each_kind() {
        copies(&program)
            .iter()
            .for_each(|copy| assert_rolls_alike(copy, &program));
    }
    assert_survives(&from_value::<SavedProgram>(json!("1d8+@str")).unwrap());
}

#[test]
fn stored_programs_still_load_and_are_written_alike() {
    let lines = std::fs::read_to_string("tests/formats/programs.jsonl").unwrap();
    assert_eq!(lines.lines().count(), one_of_each_kind().len());
    for (line, program) in lines.lines().zip(one_of_each_kind()) {
        assert_rolls_alike(&serde_json::from_str(line).unwrap(), &program);
        assert_eq!(serde_json::to_string(&program).unwrap(), line);
        assert_eq!(
            postcard::to_allocvec(&program).unwrap(),
            postcard::to_allocvec(line.as_bytes()).unwrap()
        );
    }
}

#[test]
fn random_programs_roll_the_same_once_loaded() {
    let mut rng = StdRng::seed_from_u64(1);
    let mut compiled = 0;
    for family in [Family::Notation, Family::Rules, Family::Mixed] {
        for _ in 0..500 {
            let mut choices = [0; 100];
            rng.fill_bytes(&mut choices);
            let sample = generate::sample(&choices, family, false);
            let Ok(program) = sample.compiler().compile(&sample.text) else {
                continue;
            };
            let copy = load(
                &Compiler::new().literal().limits(program.limits()),
                to_value(&program).unwrap(),
            );
            assert_rolls_alike(&copy.unwrap(), &program);
            compiled += 1;
        }
    }
    assert!(compiled > 750, "{compiled}");
}

#[test]
fn a_config_may_be_brief() {
    let read = |file| from_value::<Program>(file).unwrap();
    assert_eq!(read(json!("1d8+2")), compile("1d8+2").unwrap());
    assert_eq!(read(json!(5)), compile("5").unwrap());
    assert_eq!(read(json!(-5)), compile("-5").unwrap());
    assert_eq!(
        read(json!({"expr": "@Str", "params": {"@STR": 3}}))
            .bounds()
            .max,
        Some(3)
    );
    assert_eq!(
        read(json!({"expr": "f(2)", "rules": "def f(n) = n*1d6"}))
            .bounds()
            .max,
        Some(12)
    );
    assert_eq!(
        to_value(from_value::<SavedProgram>(json!("1d8")).unwrap()).unwrap(),
        "1d8"
    );
}

#[test]
fn a_mistake_in_a_config_is_named() {
    for (file, cause) in [
        (json!("1d6/0"), "in `1d6/0`: division by zero"),
        (json!("1d8+@str"), "@str"),
        (json!("\u{1b}[2J"), "[2J`"),
        (json!(2.5), "expected dice such as"),
        (json!(["1d6"]), "expected dice such as"),
        (json!({"dialect": "pydice"}), "missing field `expr`"),
        (
            json!({"expr": "1d6", "critcal": true}),
            "unknown field `critcal`",
        ),
        (
            json!({"expr": "1d6", "advantage": "yes"}),
            "expected `with` or `against`",
        ),
        (json!({"expr": "@n", "params": {"n": 1.5}}), "whole number"),
        (json!({"expr": "@n", "params": {"n": u64::MAX}}), "64 bits"),
        (json!({"expr": "@n", "params": {"n": "@n"}}), "`@n`"),
        (json!({"expr": "1d6", "rules": 3}), "`rules` must be"),
        (
            json!({"expr": "1d6", "rules": [{"name": "a.dice", "text": "\ndef f( = 1"}]}),
            "in a.dice, line 2",
        ),
    ] {
        let message = refusal::<Program>(file);
        assert!(
            message.contains(cause) && !message.contains('\u{1b}'),
            "{message}"
        );
    }
}

#[test]
fn a_cut_binary_file_is_an_error() {
    let bytes = postcard::to_allocvec(&compile("1d8+2").unwrap()).unwrap();
    for length in 0..bytes.len() {
        assert!(postcard::from_bytes::<Program>(&bytes[..length]).is_err());
    }
}

#[test]
fn the_limits_are_the_hosts() {
    let generous = Limits::default().with_dice(1 << 40);
    let large = Compiler::new()
        .limits(generous)
        .compile("2000000d6")
        .unwrap();
    assert!(refusal::<Program>(to_value(&large).unwrap()).contains("dice limit"));
    assert!(
        refusal::<Program>(json!({"expr": "2000000d6", "limits": generous})).contains("dice limit")
    );
    assert_eq!(
        Compiler::new().limits(generous).load(&(&large).into()),
        Ok(large)
    );

    let bot = Compiler::new().limits(Limits::public_bot());
    assert_eq!(
        load(&bot, json!({"expr": "1d6", "limits": generous}))
            .unwrap()
            .limits(),
        Limits::public_bot()
    );
}

#[test]
fn no_part_of_a_file_escapes_the_limits() {
    let bot = Compiler::new().limits(Limits::public_bot());
    let many: serde_json::Map<_, _> = (0..501).map(|n| (format!("p{n}"), json!(n))).collect();
    let doubling: String = (1..40)
        .map(|n| format!("def f{n}x = f{0}x + f{0}x\n", n - 1))
        .collect();
    for file in [
        json!("1+".repeat(300) + "1"),
        json!({"expr": "1", "params": many}),
        json!({"expr": "1", "params": {"n": "1".repeat(10_001)}}),
        json!({"expr": "1", "rules": "def f(n) = n\n".repeat(1_000)}),
        json!({"expr": "1", "rules": vec![json!({"name": "", "text": ""}); 501]}),
        json!({"expr": "f(1)", "rules": format!("def f(n) = {}n{}", "(".repeat(30), ")".repeat(30))}),
        json!({"expr": "f39x", "rules": format!("def f0x = 1d6\n{doubling}")}),
    ] {
        let error = load(&bot, file).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    }
}

#[test]
fn a_file_goes_on_top_of_the_hosts_settings() {
    let host = Compiler::new()
        .param("a", 1)
        .param("b", 2)
        .rules("def f(n) = n\ndef g(n) = n")
        .unwrap();
    let file =
        json!({"expr": "f(@a) + g(@b)", "params": {"B": 20}, "rules": "def g(n) = f(n) * 10"});
    assert_eq!(load(&host, file).unwrap().bounds().max, Some(201));

    let host = Compiler::new().dialect(Dialect::Pydice);
    assert_eq!(
        load(&host, json!("1d6")).unwrap().dialect(),
        Dialect::Pydice
    );
    assert_eq!(
        host.load(&(&compile("1d6").unwrap()).into())
            .unwrap()
            .dialect(),
        Dialect::Standard
    );

    let host = Compiler::new().critical(true);
    assert_eq!(load(&host, json!("1d6")).unwrap().bounds().max, Some(12));
    assert_eq!(
        load(&host, json!({"expr": "1d6", "critical": false}))
            .unwrap()
            .bounds()
            .max,
        Some(6)
    );
}

#[test]
fn a_host_loads_what_it_saved_however_long_its_rules() {
    let rules = "def f(n) = n + 1d6\n".repeat(1_000);
    let host = Compiler::new()
        .limits(Limits::public_bot())
        .rules(&rules)
        .unwrap();
    let program = host.compile("f(1)").unwrap();
    assert_rolls_alike(&host.load(&(&program).into()).unwrap(), &program);
}

#[test]
fn programs_are_equal_just_where_all_that_they_use_is() {
    let base = Compiler::new().param("n", 1).rules("def f(n) = n").unwrap();
    let compile = |compiler: Compiler| compiler.compile("1d20+f(@n)").unwrap();
    let program = compile(base.clone());
    let same = compile(base.clone().param("idle", 2));
    let hasher = RandomState::new();
    assert_eq!(
        (&program, hasher.hash_one(&program)),
        (&same, hasher.hash_one(&same))
    );
    for other in [
        base.clone().param("n", 2),
        base.clone().param_text("n", "1d4"),
        base.clone().rules("def f(n) = -n").unwrap(),
        base.clone().advantage(Advantage::With),
        base.clone().critical(true),
        base.limits(Limits::public_bot()),
    ] {
        assert_ne!(compile(other), program);
    }
}
