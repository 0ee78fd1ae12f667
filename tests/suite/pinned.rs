//! What a seed fixes. These catch change, not unfairness.
//!
//! `rolls.snap` must never change. `simulations.snap` and `kernels.snap` may, with a raise of the stream number.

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
        (Dialect::Standard, "6d6r=1r=6;6d3xo;max(1d2,1d2)d6"),
        (
            Dialect::D20,
            "4d%;6d3e3;6d3e1e3;6d6rr1rr2;6d6ro1ro2;4d6rol2;4d6eh1;6d3ra3;6d6k>3kl1;(1d6/2,1d4)kh1//0.5",
        ),
        (
            Dialect::Roll20,
            "6d4r1!;6d4ro1!!p;{5d6!}>4;{[[1d4]]+3d6}>5;{[[1d4]]+3d6}k2;[[1d4]]d6;6d4mt;1d6%1d4/4",
        ),
        (
            Dialect::Foundry,
            "6d3r;6d3rr;6d3rr1r1<3;6d3x;6d3x2=3;6d3xo;4dc;6d6even;6d6sf<3;{1d6/2,1d4}kh",
        ),
        (Dialect::RpgDiceRoller, "4d6!kh3/2;1d4^1d3"),
    ];
    all.into_iter().flat_map(|(dialect, texts)| {
        texts
            .split(';')
            .map(move |text| Compiler::new().dialect(dialect).compile(text).unwrap())
    })
}

pub fn assert_pinned(name: &str, text: String) {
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
            Roller::seeded(42)
                .fill(&program, &mut totals)
                .ok()
                .map(|()| &totals[195..])
        )
        .unwrap();
        for &engine in Engine::ALL {
            let run = Simulation::new(&program)
                .count(66_000)
                .seed(42)
                .engine(engine)
                .run()
                .ok();
            write!(
                text,
                ", {} {:?}",
                engine.name(),
                run.map(|run| (run.stream(), run.mean()))
            )
            .unwrap();
        }
        text.push('\n');
    }
    assert_pinned("simulations", text);
}

/// Programs that between them take every kernel of the batch VM, at every width of lane. Many come
/// in pairs, one on each side of a constant that chooses between two kernels.
#[rustfmt::skip]
pub const KERNEL_PROGRAMS: &[&str] = &[
    // Sums, scores and end dice that go straight into the total.
    "3d6", "1d256", "2d13200", "2d40000", "2d65535", "2d65536", "3d{1,1,2,5}", "3d1000000000000", "10d10>=8", "10d10>=8f=1",
    "2d{1,3,5,7,9,11,13,15,17,19,21,23,25,27,29,31,33,35,37,39}", "2d20kh1", "3d20kl1", "4d6kh3", "4d6dh1",
    "8d6!", "40d4!p>2", "3d6!!", "5w6",
    // A rule for each die.
    "8d6r1", "8d6ro<3", "6d6rr2", "6d6min2max5", "6d6a", "6d10!>=9>=7", "6d6!!kh3", "6d6!!r1", "(1d8)d6", "(1d8)d6!",
    // Ranking in bytes, and just past what they hold.
    "7d8kl2", "20d6kh16", "20d6kh17", "5d127kh2", "5d128kh2", "6d6!kl3", "6d6!pkh3", "1024d6!kh3",
    // Ranking, by peeling and by search.
    "9d6kh4", "11d6kh5", "9d6dl2dh2", "20d6!kh10", "9d6!m3", "8d10kh4>=6", "6d6kh(1d4)",
    // Dice that depend on one another.
    "5d12u", "6d8uo>2", "600d5000u", "601d5000u", "5w20dl1>=9", "4096w6kh3", "4097w6kh3",
    // Large terms: in 16-bit pieces, and across the lanes.
    "12000d6", "9000d4!", "7000d6a", "40d1900", "40d2000", "1000 * 70d400kl1", "1000 * 31d20dh1", "1000 * 32d20dh1",
    "1000 * 34w3", "1024d6kh10", "1025d6kh10", "1500d6m40", "1100d10dl1080>=10", "(1020+1d9)d6kl3",
    "1000 * 1300d6dl1290", "1000 * 1100d4!!kh5", "1100d50000kh3",
    // Pools on the stack, and blocks.
    "let p = 6d6 in nth(p, 2) + nth(p, 1d6) + count(p > 3) + commonest(p)", "commonest(300d1000)",
    "if 1d20 > 10 then 2d6 else 1d8", "repeat(1d4, 2d6)kh2", "1d100 / 1d6 + 1d9 % 1d4", "1d3 ** 1d9", "1d6 * 2 ** 40",
    // Step by step.
    "(1d4)d(1d8)", "(4d6ro1)!", "(4d6kh3)!", "4d6r<(1d3)", "let p = 6d6 in (p)r1", "(10d10r1)!!kh5", "4d6rr(1d3)",
    "(1d4)d6u", "(1d4)w6", "2d(1d100000)", "(3d{1,1,2,5}a)!>(1d3)",
    "3d6r=1ro=6", "4d6xo",
    // What has no kernel: lane by lane, and roll by roll.
    "4d6!uo", "1d2! * 2 ** 58 * 0",
];

/// FNV-1a, over whole totals.
pub fn hash(totals: &[i64]) -> u64 {
    totals.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &total| {
        (hash ^ total as u64).wrapping_mul(0x100_0000_01b3)
    })
}

#[test]
fn a_seed_keeps_the_fill_of_every_kernel_while_the_stream_stays() {
    let mut text = String::new();
    for source in KERNEL_PROGRAMS {
        let program = dicevm::compile(source).unwrap();
        write!(text, "{program}\n ").unwrap();
        // Too few for columns, just enough, and more than two blocks.
        for len in [15, 16, 600] {
            let mut totals = vec![0; len];
            Roller::seeded(42).fill(&program, &mut totals).unwrap();
            write!(text, " {:016x}", hash(&totals)).unwrap();
        }
        text.push('\n');
    }
    assert_pinned("kernels", text);
}
