//! Programs of AnyDice.

mod agreement;
mod generate;

use dicevm::{Compiler, Distribution, ErrorKind, Limits, anydice};
use rand::SeedableRng;
use serde_json::Value;

use self::generate::Generator;
use crate::command::{BINARY, Run, finish};

fn command(flags: &str, program: &str) -> Run {
    let mut command = assert_cmd::Command::new(BINARY);
    finish(
        command
            .args(["anydice", "-"])
            .args(flags.split_whitespace())
            .write_stdin(program),
    )
}

fn odds(program: &str) -> Distribution {
    let run = anydice(program).unwrap_or_else(|error| panic!("{}", error.render()));
    run.outputs[0].odds.clone().unwrap()
}

#[test]
fn the_reference_programs_give_their_outputs() {
    for line in include_str!("../../cases/anydice/programs.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let id = &case["id"];
        let run = command("--format json", case["program"].as_str().unwrap());
        assert_eq!(run.status, i32::from(case["error"] == true), "{id}");
        let Some(expected) = case["outputs"].as_array() else {
            continue;
        };
        assert!(
            case["warning"] != true || run.err.contains("the site's answer"),
            "{id}"
        );
        assert_eq!(run.json().len(), expected.len(), "{id}");
        for (output, expected) in run.json().iter().zip(expected) {
            assert!(
                expected
                    .get("name")
                    .is_none_or(|name| *name == output["name"]),
                "{id}"
            );
            let pmf: Vec<(i64, f64)> = serde_json::from_value(output["pmf"].clone()).unwrap();
            assert_eq!(
                pmf.is_empty(),
                expected["pmf"] == serde_json::json!({}),
                "{id}"
            );
            for (total, chance) in pmf {
                let expected = expected["pmf"][total.to_string()].as_f64().unwrap_or(0.0);
                assert!((chance - expected).abs() < 1e-9, "{id}: {total}");
            }
        }
    }
}

#[test]
fn lazy_rolls_and_remembered_calls_agree_with_the_plain_rules() {
    let compiler = Compiler::new().limits(Limits::default().with_odds_work(20_000_000));
    let mut random = rand::rngs::StdRng::seed_from_u64(1);
    let programs = (0..4_000).map(|_| {
        Generator {
            random: &mut random,
        }
        .program()
    });
    let answered = programs
        .filter(|text| agreement::check(&compiler, text))
        .count();
    assert!(answered > 3_000, "only {answered} programs had outputs");
}

#[test]
fn what_reads_a_whole_pool_at_once_agrees_with_listing_its_rolls() {
    for order in ["highest", "lowest"] {
        for reading in [
            "{1, 4}@P",
            "{2, 2, 9}@P",
            "{2..4}@P",
            "[count {1, 1, 6} in P]",
            "[P contains 6]",
        ] {
            let start = format!("set \"position order\" to \"{order} first\" P: 5d{{1, 2, 2, 6}}");
            let at_once = odds(&format!("{start} output {reading}"));
            let listing = format!("{start} function: f P:s {{ result: {reading} }} output [f P]");
            let listed = Compiler::new()
                .anydice_plainly(&listing)
                .unwrap()
                .outputs
                .remove(0)
                .odds
                .unwrap();
            assert_eq!(at_once.pmf().len(), listed.pmf().len(), "{reading}");
            assert!(
                listed
                    .pmf()
                    .iter()
                    .all(|&(total, chance)| (at_once.exactly(total) - chance).abs() < 1e-12),
                "{reading}"
            );
        }
    }
}

#[test]
fn values_that_are_too_unlikely_for_floats_still_count() {
    for (program, expected) in [
        ("output [maximum of 400d6 + 1]", 2_401.0),
        ("output #{400d6}", 2_001.0),
        ("output [maximum of [lowest 1 of 500d6]]", 6.0),
        (
            "function: only N:n { if N = 2400 { result: 7 } } output [only 400d6]",
            7.0,
        ),
        (
            "X: d2 - 1 loop I over {1..80} { X: (X + X) = 1 } output X * 2",
            1.0,
        ),
    ] {
        assert!((odds(program).mean() - expected).abs() < 1e-9, "{program}");
    }
}

#[test]
fn the_commonest_mistakes_get_advice_at_their_place() {
    for (program, cause, advice) in [
        ("X: 1\n3d6 + 2", "3", "write `output 3d6 + 2`"),
        ("Output 3d6", "Output", "write `output`"),
        ("output 1 OUTPUT 2", "OUTPUT", "write `output`"),
        ("output highest 3 of 4d6", "highest", "`[highest 3 of 4d6]`"),
        ("output 2D6", "D", "small `d`"),
        ("output D20 + 1", "D", "small `d`"),
        ("if d6 > 3 { output 1 }", "d6 > 3", "ROLL:n"),
        ("X = 3 output X", "=", "colon"),
        ("damage: d6", "damage", "`DAMAGE`"),
        ("X1: d6", "X1", "no digits"),
        ("output d6 * 1.5", ".", "whole"),
        (
            "output [highest 3 4d6]",
            "[highest 3 4d6]",
            "[highest 3 of 4d6]",
        ),
        ("output (d6\noutput d8", "(", "never closed"),
        ("output legacy \"4d6h3\"", "legacy", "[highest 3 of 4d6]"),
        ("output 2^63", "^", "overflow"),
    ] {
        let error = anydice(program).unwrap_err();
        assert_eq!(
            error.span().map(|span| &program[span]),
            Some(cause),
            "{error}"
        );
        assert!(error.message().contains(advice), "{error}");
    }
    assert!(
        anydice("X: d6")
            .unwrap_err()
            .message()
            .contains("no output")
    );
}

#[test]
fn text_from_a_word_processor_reads_as_plain_text() {
    let run =
        anydice("\u{feff}output\u{a0}２ｄ１ − 1 named “a”\r\n\r\noutput 1 named \"“b”\"").unwrap();
    assert_eq!([&run.outputs[0].name, &run.outputs[1].name], ["a", "“b”"]);
    assert_eq!(run.outputs[0].odds.as_ref().unwrap().mean(), 1.0);
}

#[test]
fn deep_and_long_programs_need_no_stack() {
    let programs = [
        ("set \"maximum function depth\" to 50001 function: f N { if N = 0 { result: 0 } result: 1 + [f N - 1] } output [f 50000]".to_owned(), 50_000.0),
        (format!("output 0{}", "+1".repeat(50_000)), 50_000.0),
        (format!("output {}1", "-".repeat(50_000)), 1.0),
        (format!("{} {{ output 3 }}", "if 0 { } else ".repeat(10_000)), 3.0),
        (format!("output {}2{}", "[absolute (".repeat(100), ")]".repeat(100)), 2.0),
    ];
    let run_all = move || {
        programs
            .iter()
            .for_each(|(program, mean)| assert_eq!(odds(program).mean(), *mean))
    };
    std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(run_all)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn programs_that_ask_too_much_are_refused() {
    let compiler = Compiler::new().limits(Limits::public_bot());
    let endless = "set \"maximum function depth\" to 9223372036854775807";
    for program in [
        "output d9223372036854775807".to_owned(),
        "output 9223372036854775807d6".to_owned(),
        "output 1@9223372036854775807d6".to_owned(),
        "output {1, 9000000000}@9000000000d6".to_owned(),
        "output {-9223372036854775807..9223372036854775807}".to_owned(),
        "S: {1} loop I over {1..99} { S: {S, S} } output 1".to_owned(),
        "S: {1..9999} loop A over S { loop B over S { loop C over S { } } } output 1".to_owned(),
        "set \"explode depth\" to 9223372036854775807 output [explode d1]".to_owned(),
        "function: f R:s { result: R } output [f 4000000000d9]".to_owned(),
        "loop I over {1..1001} { output I }".to_owned(),
        format!("{endless} function: f {{ result: [f] }} output [f]"),
        format!("{endless} function: f N:n {{ result: [f d9] }} output [f d9]"),
        format!("output {}1", "(".repeat(5_000)),
        " ".repeat(10_001),
    ] {
        let kind = compiler.anydice(&program).map(drop).unwrap_err().kind();
        assert!(
            matches!(kind, ErrorKind::Budget | ErrorKind::Limit),
            "{program}: {kind:?}"
        );
    }
}

#[test]
fn outputs_get_all_that_a_report_has() {
    let program = "output 2d6 named \"sword\" output d{} output d12 named \"=axe\"";
    let lines = command("--format json --fractions --at-least 11", program).json();
    assert_eq!(lines[0]["fractions"][0], serde_json::json!([2, "1/36"]));
    assert_eq!(
        (&lines[1]["name"], &lines[2]["name"]),
        (&"output 2".into(), &"=axe".into())
    );
    assert!(
        lines[0]["against"][0]["beats"]
            .as_f64()
            .is_some_and(|beats| (beats - 0.5).abs() < 1e-12)
    );
    assert!(command("--format csv", program).out.contains("'=axe"));
    assert_eq!(
        command("--roll 2", "output 3d1 named \"a\"").out,
        "a: 3\na: 3\n"
    );
    assert_eq!(command("-p x=1", program).status, 2);
}
