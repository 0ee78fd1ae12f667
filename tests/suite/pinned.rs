//! What a seed fixes. These catch change, not unfairness.
//!
//! `rolls.snap` must never change. `simulations.snap` may, with a raise of the stream number.

use std::fmt::Write;

use dicevm::{Compiler, Dialect, Engine, Program, Roller, Simulation};

const STANDARD: &str = "\
    1d20;25d6;60d2;9d%;7d101;3d65536;3d1000000000000;2d9223372036854775807;3d1;4dF;4dF.1;3u5;2u9223372036854775807;4w3;4d{5,1,1,-2};(1d4)d(1d20);0d6+1d6;0*1d6+1d6;\
    4d6min3max5;6d3!;6d3!!;6d3!p;6d3!!p;4d6x>3;6d3r;6d3ro;6d6rr3;4d{1,2,2,9}rr;5d6u;5d6uo;6d3a;5d6kh2;5d6kl2;5d6dh1dl1;5d6h2;5d6l2;5d6m2;6d10>=8f=1;4d6e5;4d6f5;4d6cscfsd;\
    8d4!r<2kh5;4d6r<(1d3+1);4d6!>(2+2);(3d4kh2)!;(2d4|2d4)ro;{2d6,1d12}kh1;{2d6-1d8}kh2;+-4d6 .+ 1d2, 1d4;floor(1d6/1d4+1d8/1d2);1d2 == 1 or 1d6;if 1d2 == 1 then 2d6 else 1d8;\
    repeat(1d3, 2d6);let p = 4d6 in (p)! + (p)! + count(p > 1d6) + nth(p, 1d2) + commonest(p)";

fn programs() -> impl Iterator<Item = Program> {
    let all = [
        (Dialect::Standard, STANDARD),
        (Dialect::Pydice, "6d3x;4w2;5d6rr2r3;dd6"),
        (Dialect::Dicexp, "1d4+(1d100)x1d6"),
    ];
    all.into_iter().flat_map(|(dialect, texts)| {
        texts.split(';').map(move |text| Compiler::new().dialect(dialect).compile(text).unwrap())
    })
}

fn assert_pinned(name: &str, text: String) {
    insta::with_settings!({ snapshot_path => "../pinned", prepend_module_to_snapshot => false, omit_expression => true }, { insta::assert_snapshot!(name, text) });
}

#[test]
fn a_seed_keeps_its_dice() {
    let mut text = String::new();
    for program in programs() {
        let mut roller = Roller::seeded(42);
        let mut traced = || {
            roller.trace(&program).map_or_else(
                |error| format!("{:?}", error.kind()),
                |roll| format!("{} = {}", roll.text(), roll.total()),
            )
        };
        writeln!(text, "{program}\n  {}\n  {}", traced(), traced()).unwrap();
    }
    assert_pinned("rolls", text);
}

#[test]
fn a_seed_keeps_its_fills_and_simulations_while_the_stream_stays() {
    let mut text = String::new();
    for program in programs() {
        let mut totals = [0; 200];
        write!(
            text,
            "{program}\n  fill {:?}",
            Roller::seeded(42).fill(&program, &mut totals).ok().map(|()| &totals[195..])
        )
        .unwrap();
        for &engine in Engine::ALL {
            let run = Simulation::new(&program).count(66_000).seed(42).engine(engine).run().ok();
            write!(text, ", {} {:?}", engine.name(), run.map(|run| (run.stream(), run.mean()))).unwrap();
        }
        text.push('\n');
    }
    assert_pinned("simulations", text);
}
