//! Steps in any order, on any pool: they run in columns, with the odds and the errors of the plain rules.

use dicevm::{Dialect, ErrorKind, Generator, Program, Roller};
use dicevm_vm::{Batch, Machine, Simd};

use crate::generate::compiler;
use crate::inner::prepared;
use crate::statistics::{UNLIKELY, filled, fit, fit_uniform};

fn in_columns(dialect: Dialect, text: &str) -> Program {
    let program = compiler(dialect)
        .compile(text)
        .unwrap_or_else(|error| panic!("{text}: {error}"));
    let listing = program.disassemble();
    assert!(
        listing.contains("in columns") && !listing.contains("lane by lane"),
        "{text}: {listing}"
    );
    program
}

fn assert_true_odds(program: &Program) {
    let odds = program
        .distribution()
        .unwrap_or_else(|error| panic!("{program}: {error}"));
    let totals = filled(&mut Roller::seeded(1), program, 60_001);
    assert!(
        fit(&totals, &odds.pmf().iter().copied().collect()) > UNLIKELY,
        "{program}"
    );
}

#[test]
fn steps_in_any_order_have_the_exact_odds() {
    #[rustfmt::skip]
    let programs = [
        "(4d6ro1)!", "(3d10r1)!!kh2", "(4d6kh3)!", "((3d6!)r1)min2", "(3d4a)!p", "((3d4a)rr2)a3", "(3dFro)!!p",
        "(3d{1,1,2,5}ro<2)!", "(3d{1,1,2,5}kh2)r<>2", "(3d{1,1,2,5}kh2)rr(1d6)", "(3d6kh2)r=3", "(4d4kh3)u",
        "4d6r<(1d3)", "4d6!>(1d3+2)", "2d3!!<>(1d2)", "3d6r=(1d8-1)", "3d6r<>(1d6)", "3d6ro>=(1d8)", "3d6rr(1d8-1)",
        "(1d4)d(1d8)", "2d(1d6+2)kh1", "2d(1d6+1)!", "2u(1d3)r", "3d(1d3+2)u", "3d(1d3)uo", "(1d4)d6u", "3d{1,1,2,5}u",
        "(1d4-1)w4", "3w(1d4)", "3w4r=2", "3d(1d4+2)f3", "3d(1d4)a", "2d(1d3)*100000",
        "let p = 6d6 in (p)r1", "let p = 3d6 in (p)! + p", "(2d6|3d6)ro1", "let s = 1d4 in (1d(s) | 2d(s))ro",
        "(if 1d2 == 1 then 2d4 else 3d6)!", "(if 1d2 == 1 then 2dF else (0, 1, 2))f1",
        "let s = 1d4-1 in if s > 1 then 2d(s)! else 0", "let n = 1d6 in if n < 6 then 2d6r<=(n) else 0",
    ];
    for text in programs {
        assert_true_odds(&in_columns(Dialect::Standard, text));
    }
    for text in ["(3d4r)x", "((3d4h2)x3)rr2", "3w4", "(1d3)w(1d4)"] {
        assert_true_odds(&in_columns(Dialect::Pydice, text));
    }
}

#[test]
fn rolled_sides_of_any_size_are_fair() {
    // Without rejection, a third of the faces of the first die would have twice the chance of the rest.
    for sides in [49_152_i64, 65_535, 65_536, 3 << 20, 3 << 40] {
        let program = in_columns(Dialect::Standard, &format!("1d({sides} + 1d2 / 3) - 1"));
        let totals = filled(&mut Roller::seeded(1), &program, 60_000);
        assert!(
            fit_uniform(totals.iter().map(|total| total % 3), 3) > UNLIKELY,
            "{program}"
        );
        assert!(
            fit_uniform(totals.iter().map(|total| total * 16 / sides), 16) > UNLIKELY,
            "{program}"
        );
    }
}

#[test]
fn a_lane_that_fails_gives_the_error_of_a_single_roll() {
    #[rustfmt::skip]
    let programs = [
        "2d(1d4-1)", "(1d4-2)d(1d4)", "2d(1d4)!", "2d(1d4)r", "2d6!>=(1d6)", "2d6r<=(1d6)", "2d{1,1,5}r<=(1d5)",
        "3d(1d2+1)u", "(1d2+3)d4u", "(1d2+2)d{1,1,2,5}u", "(1d4 | 1d(1d2+3))r1",
        "(if 1d2 == 1 then 2d4 else (1, 2))!",
    ];
    let standard = programs.map(|text| (Dialect::Standard, text));
    for (dialect, text) in standard
        .into_iter()
        .chain([(Dialect::Pydice, "2d(1d2+3)e5")])
    {
        let program = in_columns(dialect, text);
        let mut roller = Roller::seeded(1);
        let alone = (0..1_000)
            .find_map(|_| roller.roll(&program).err())
            .unwrap();
        let filling = roller.fill(&program, &mut [0; 1_000]).unwrap_err();
        assert_eq!(
            (filling.kind(), filling.span()),
            (alone.kind(), alone.span()),
            "{text}"
        );
    }
}

struct TopFaces;

impl Generator for TopFaces {
    fn next_word(&mut self) -> u64 {
        u64::MAX
    }
}

#[test]
fn dice_that_never_stop_are_refused() {
    for text in ["2d(1d6+1)!", "2d(1d6+1)!!", "3d(1d6+2)u"] {
        let program = in_columns(Dialect::Standard, text);
        let mut batch = Batch::new(Simd::chosen());
        let error = prepared(&program)
            .fill(
                &mut batch,
                &mut Machine::default(),
                &mut TopFaces,
                &mut [0; 16],
            )
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{text}");
    }
}
