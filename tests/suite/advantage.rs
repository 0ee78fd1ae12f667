//! Advantage and critical hits, against the same rolls spelt out by hand.

use std::ops::ControlFlow;

use dicevm::{Advantage, Compiler, Dialect, Merger, Roller, Simulation, SimulationResult};

/// The same seeded dice from each engine, and the same odds.
#[track_caller]
fn assert_same(changed: Compiler, text: &str, spelt: &str) {
    let by_hand = changed
        .clone()
        .advantage(None)
        .critical(false)
        .compile(spelt)
        .unwrap();
    let programs = [changed.compile(text).unwrap(), by_hand];
    let [found, expected] = programs.each_ref().map(|program| {
        let mut roller = Roller::seeded(7);
        let mut totals = vec![0; 600];
        totals[..50].fill_with(|| roller.roll(program).unwrap());
        totals[50..100].fill_with(|| roller.trace(program).unwrap().total());
        roller.fill(program, &mut totals[100..]).unwrap();
        (totals, program.distribution().unwrap().mean())
    });
    assert_eq!(found, expected, "{text}");
    let warns = programs[0]
        .warnings()
        .iter()
        .any(|warning| warning.message().contains("changes nothing here"));
    assert_eq!(warns, text == spelt, "{text}");
}

#[test]
fn the_first_lone_d20_becomes_two() {
    for (text, spelt) in [
        ("d20+5", "2d20K+5"),
        ("5 + 1D20 [hit] + 1d20", "5 + 2d20K + 1d20"),
        ("2d20 + 1d4 + (1)d(20)", "2d20 + 1d4 + 2d20K"),
        ("1d20ro1min2", "2d20ro1min2K"),
        ("1d20!", "(2d20K)!"),
        ("1d20>=15", "2d20K>=15"),
        ("repeat(2, d20+1)", "repeat(2, 2d20K+1)"),
        (
            "if d20 >= 10 then d20 else 0",
            "if 2d20K >= 10 then d20 else 0",
        ),
        (
            "if d4 > 2 then d20+d20 else d20",
            "if d4 > 2 then 2d20K+d20 else 2d20K",
        ),
        (
            "match(d2, 1: d20, else: d20+1)",
            "match(d2, 1: 2d20K, else: 2d20K+1)",
        ),
        ("def hit(b) = d20+b; hit(1) + hit(2)", "(2d20K+1) + (d20+2)"),
        ("let r = d20 in r + r", "let r = 2d20K in r + r"),
        ("@die + 1", "2d20K + 1"),
        ("(@one)d@sides", "2d20K"),
        ("2d20K + 1d12", "2d20K + 1d12"),
        ("15 <= d20 + 2", "15 <= 2d20K + 2"),
        (
            "if d20 < 12 then 0 else 2d6",
            "if 2d20K < 12 then 0 else 2d6",
        ),
        (
            "let r = d20 in (r <= 1) + 2 * (r >= 15)",
            "let r = 2d20K in (r <= 1) + 2 * (r >= 15)",
        ),
    ] {
        let compiler = Compiler::new()
            .param_text("die", "d20")
            .param("one", 1)
            .param("sides", 20);
        for (advantage, keep) in [(Advantage::With, "kh1"), (Advantage::Against, "kl1")] {
            assert_same(
                compiler.clone().advantage(advantage),
                &text.replace('K', keep),
                &spelt.replace('K', keep),
            );
        }
    }
}

#[test]
fn advantage_that_would_be_idle_or_backward_is_refused_but_for_avrae() {
    for text in [
        "3d6",
        "2d20kh1",
        "1d20<=12",
        "12 >= 1d20+2",
        "12 - 1d20",
        "max(1d20, 1d20)",
    ] {
        let error = Compiler::new()
            .advantage(Advantage::Against)
            .compile(text)
            .expect_err(text);
        assert!(error.message().contains("`2d20kl1`"), "{text}: {error}");
    }
    assert_same(
        Compiler::new()
            .dialect(Dialect::D20)
            .advantage(Advantage::With),
        "3d6",
        "3d6",
    );
}

#[test]
fn a_template_has_advantage_just_where_its_values_make_a_lone_d20() {
    let template = Compiler::new()
        .advantage(Advantage::With)
        .template("(@n)d20")
        .unwrap();
    let by_hand = dicevm::compile("2d20kh1").unwrap();
    assert_eq!(
        Roller::seeded(2).roll_with(&template, &[1]).unwrap(),
        Roller::seeded(2).roll(&by_hand).unwrap()
    );
    assert!(Roller::seeded(2).roll_with(&template, &[3]).is_err());
}

#[test]
fn a_critical_hit_refuses_to_take_one_of_twice_the_dice() {
    for text in ["max(2d6)", "let p = 3d6 in nth(p, 2)", "(1d4)d6h"] {
        assert!(
            Compiler::new()
                .critical(true)
                .compile(text)
                .unwrap_err()
                .message()
                .contains("critical hit"),
            "{text}"
        );
    }
}

#[test]
fn a_critical_hit_doubles_the_dice_of_the_total() {
    for (text, spelt) in [
        ("2d6[fire] + d8 - 1d4 + 3", "4d6 + 2d8 - 2d4 + 3"),
        ("(1d4)d6", "(1d4*2)d6"),
        ("(1d4/2)d6", "(floor(1d4/2)*2)d6"),
        ("(@n)d6", "6d6"),
        ("1d(1d6)", "2d(1d6)"),
        ("3d6kh(1d2)", "6d6kh(1d2*2)"),
        (
            "2d10kh1 + 2d6kl1 + 4d6dl1 + 3d6h",
            "4d10kh2 + 4d6kl2 + 8d6dl2 + 6d6h4",
        ),
        ("let p = 2d6 | 1d8 in (p)kh2", "let p = 4d6 | 2d8 in (p)kh4"),
        ("{2d6+1d8}kh2", "{4d6+2d8}kh4"),
        (
            "loop (x: 1d20) while x < 10 do (x: 1d20) give x",
            "loop (x: 1d20) while x < 10 do (x: 1d20) give x",
        ),
        (
            "loop (x: d4, sum: 0) while x < 3 do (x: d4, sum: sum + d2) give sum",
            "loop (x: d4, sum: 0) while x < 3 do (x: d4, sum: sum + 2d2) give sum",
        ),
        (
            "let r = (hit: d20, damage: d8) in (r.hit > 9) * r.damage",
            "let r = (hit: d20, damage: 2d8) in (r.hit > 9) * r.damage",
        ),
        ("2dF + d{1,5} + 1d6!", "4dF + 2d{1,5} + 2d6!"),
        (
            "if d20 >= 10 then 1d8 else 1d4",
            "if d20 >= 10 then 2d8 else 2d4",
        ),
        ("(d20+5 >= 15) * 2d6", "(d20+5 >= 15) * 4d6"),
        ("repeat(d3, d6)", "repeat(d3, 2d6)"),
        ("count(3d6 >= 1d4)", "count(6d6 >= 1d4)"),
        (
            "let n = d4 in let x = d6 in (n)d8 + n + x",
            "let n = d4 in let x = 2d6 in (n*2)d8 + n + x",
        ),
        ("max(1d6, 1d8)", "max(2d6, 2d8)"),
        ("{1d6, 1d8}kh1", "{2d6, 2d8}kh1"),
        (
            "for x in 2d4 where x > d2 give x + d3",
            "for x in 4d4 where x > d2 give x + 2d3",
        ),
        ("d{\"a\", \"b\"}", "d{\"a\", \"b\"}"),
        ("7", "7"),
    ] {
        assert_same(Compiler::new().param("n", 3).critical(true), text, spelt);
    }
}

#[test]
fn a_d20_with_advantage_is_not_doubled_as_well() {
    assert_same(
        Compiler::new().advantage(Advantage::With).critical(true),
        "d20 + 2d6",
        "2d20kh1 + 4d6",
    );
}

#[test]
fn every_dialect_has_both() {
    for &dialect in Dialect::ALL {
        let mean = |compiler: Compiler| {
            compiler
                .dialect(dialect)
                .compile("1d20+1d4")
                .unwrap()
                .distribution()
                .unwrap()
                .mean()
        };
        assert!(
            (mean(Compiler::new().advantage(Advantage::With)) - 16.325).abs() < 1e-9,
            "{dialect}"
        );
        assert!(
            (mean(Compiler::new().critical(true)) - 26.0).abs() < 1e-9,
            "{dialect}"
        );
    }
}

#[test]
fn a_doubled_count_obeys_the_limits() {
    let critical = Compiler::new()
        .limits(dicevm::Limits::public_bot())
        .critical(true);
    assert!(critical.compile("500d6").is_ok());
    for text in ["501d6", "9223372036854775807d6"] {
        assert!(critical.compile(text).is_err(), "{text}");
    }
}

#[test]
fn a_saved_simulation_keeps_the_settings() {
    let simulation = |compiler: Compiler| {
        Simulation::new(&compiler.compile("d20").unwrap())
            .count(140_000)
            .seed(3)
    };
    for compiler in [
        Compiler::new().advantage(Advantage::Against),
        Compiler::new().critical(true),
    ] {
        let saved = simulation(compiler.clone())
            .run_with_totals(|_| ControlFlow::Break(()))
            .unwrap()
            .to_json();
        let part = SimulationResult::from_json(&saved).unwrap();
        assert_eq!(
            Simulation::resume(part.clone()).unwrap().run().unwrap(),
            simulation(compiler).run().unwrap()
        );

        let mut merger = Merger::new();
        merger.add("changed", part).unwrap();
        let plain = simulation(Compiler::new()).shard(2, 2).run().unwrap();
        assert!(
            merger
                .add("plain", plain)
                .unwrap_err()
                .to_string()
                .contains("a different")
        );
    }
}
