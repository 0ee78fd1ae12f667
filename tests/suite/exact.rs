//! The exact engine, bounds and averages.

use dicevm::{Compiler, ErrorKind, Limits, Roller};

use crate::cases::{DISTRIBUTIONS, load};
use crate::statistics::{UNLIKELY, filled, fit, rolled};

fn is_close(found: f64, expected: f64) -> bool {
    (found - expected).abs() <= 1e-9 * expected.abs().max(1.0)
}

fn assert_rolls_fit_the_odds(text: &str, fills: usize) {
    let program = dicevm::compile(text).unwrap();
    let odds = program
        .distribution()
        .unwrap_or_else(|error| panic!("{text}: {error}"));
    let pmf = odds.pmf().iter().copied().collect();
    let roller = &mut Roller::seeded(1);
    assert!(
        fit(&rolled(roller, &program, 10_000), &pmf) > UNLIKELY,
        "roll on {text}"
    );
    assert!(
        fit(&filled(roller, &program, fills), &pmf) > UNLIKELY,
        "fill on {text}"
    );
}

#[test]
fn the_reference_distributions_are_matched() {
    for case in load(&DISTRIBUTIONS) {
        let name = case.name();
        let program = case.compile().unwrap();
        let odds = program.distribution().unwrap();
        for (&total, &chance) in &case.pmf {
            assert!(
                (odds.exactly(total) - chance).abs() < 1e-12,
                "{name}: {total}"
            );
        }
        assert!(
            is_close(odds.mean(), case.mean.unwrap())
                && is_close(odds.variance(), case.variance.unwrap()),
            "{name}"
        );
        assert!(
            is_close(program.average().unwrap().value, case.mean.unwrap()),
            "{name}"
        );
        assert_eq!(
            (odds.bounds().min, odds.bounds().max),
            (case.min, case.max),
            "{name}"
        );
        assert!(
            odds.tail() < 1e-12 && (odds.at_least(i64::MIN) + odds.tail() - 1.0).abs() < 1e-13,
            "{name}"
        );

        let mut totals = vec![0; 200_000];
        odds.sampler()
            .unwrap()
            .fill(&mut Roller::seeded(1), &mut totals);
        assert!(fit(&totals, &case.pmf) > UNLIKELY, "the table on {name}");
    }
}

#[test]
fn the_dicexp_dialect_has_true_bounds_and_that_tools_average() {
    for case in load(&["dicexp"]) {
        let program = case.compile().unwrap();
        let bounds = program.bounds();
        assert_eq!(
            (bounds.min, bounds.max, bounds.exact),
            (case.min, case.max, true),
            "{}",
            case.name()
        );
        assert!(
            is_close(program.average().unwrap().value, case.average.unwrap()),
            "{}",
            case.name()
        );
    }
}

#[test]
fn the_faintest_chances_keep_their_precision() {
    for (text, total, chance) in [
        ("100d6", 600, 6_f64.powi(-100)),
        ("100d100", 100, 1e-200),
        ("30d6!", 30, 6_f64.powi(-30)),
        ("100d20kh10", 10, 20_f64.powi(-100)),
    ] {
        let found = dicevm::compile(text)
            .unwrap()
            .distribution()
            .unwrap()
            .exactly(total);
        assert!((found / chance - 1.0).abs() < 1e-10, "{text}: {found}");
    }
}

/// These also take the kernels for large pools and large dice, which small programs never reach.
#[test]
fn large_pools_are_within_the_default_budget_and_are_rolled_fairly() {
    let large = [
        "100d100",
        "100d20dl1",
        "100d100kh50",
        "1000d20kh10",
        "1500d6m40",
        "1200d4!kl20",
        "1100d10dl1080>=10",
        "(1020+1d9)d6kl3",
        "3d3000kh2",
        "6d50000kl1",
        "4000d10>=8",
        "1000 * 70d400kl1",
        "1000 * 40d20dh1",
        "1000 * 40d20dl1",
        "1000 * 34w3",
        "12000d6",
        "9000d4!",
        "7000d6a",
        "1000 * 20d6ro!",
        "1000 * 1300d6dl1290",
        "1000 * 1100d4!!kh5",
        "1000 * 4w6",
        "5d12u",
        "7d7u<6kh3",
        "6d8uo>2",
        "9w6",
        "5w20dl1>=9",
    ];
    for text in large {
        assert_rolls_fit_the_odds(text, 30_000);
    }
}

#[test]
fn formulas_give_bounds_and_averages_with_no_budget_at_all() {
    let mut limits = Limits::default();
    limits.odds_work = 0;
    let cases = [
        (
            "1000000d1000000",
            1_000_000,
            1_000_000_000_000,
            500_000_500_000.0,
        ),
        (
            "(1000d1000 - 5) * 1d4 - 500d{0,0,3}",
            -505,
            3_999_980,
            1_250_737.5,
        ),
        ("repeat(1000, (1d9)dF + 2)", -7_000, 11_000, 2_000.0),
    ];
    for (text, min, max, mean) in cases {
        let program = Compiler::new().limits(limits).compile(text).unwrap();
        let bounds = program.bounds();
        let average = program.average().unwrap();
        assert_eq!(
            (
                bounds.min,
                bounds.max,
                bounds.exact,
                average.value,
                average.exact
            ),
            (Some(min), Some(max), true, mean, true),
            "{text}"
        );
    }
}

#[test]
fn bounds_see_through_explosions() {
    let cases = [
        ("4d6!kl2", 2, Some(10)),
        ("2d6!<=2", 6, None),
        ("2d6!p", 2, None),
        ("3d6!r=1", 6, None),
        ("min(1d6!, 500)", 1, Some(500)),
        ("4d6!dl1", 3, None),
        ("let t = 1d6! in if t > 5 then 1 else t", 1, Some(5)),
    ];
    for (text, min, max) in cases {
        let bounds = dicevm::compile(text).unwrap().bounds();
        assert_eq!(
            (bounds.min, bounds.max, bounds.exact),
            (Some(min), max, true),
            "{text}"
        );
    }
}

#[test]
fn bounds_know_that_changed_dice_fail_as_a_list_does() {
    for (text, most) in [
        ("((1d{-2,0,5} .- 1) .+ 2)f2", 1),
        ("(2dF .+ 1)f2", 2),
        ("(3d{0,1} .+ 1)f2", 3),
    ] {
        let bounds = dicevm::compile(text).unwrap().bounds();
        assert_eq!(
            (bounds.min, bounds.max),
            (Some(-most), Some(most)),
            "{text}"
        );
    }
}

#[test]
fn what_cannot_be_exact_is_marked() {
    let program = dicevm::compile("let a = 300d100000 in (a - 15000150) % 1000 + a - a").unwrap();
    let bounds = program.bounds();
    let average = program.average().unwrap();
    assert!(!bounds.exact && bounds.min <= Some(0) && bounds.max >= Some(999));
    assert!(!average.exact && (average.value - 499.5).abs() < 5.0);
}

#[test]
fn bounds_of_thousands_of_names_are_not_taken_case_by_case() {
    let bounds = dicevm::compile(&format!("floor(1d6{})", "+1d6/1d1".repeat(1_200)))
        .unwrap()
        .bounds();
    assert_eq!((bounds.min, bounds.max), (Some(1_201), Some(7_206)));
}

#[test]
fn a_roll_that_can_fail_has_no_odds() {
    for (text, kind) in [
        ("1/(1d6-1)", ErrorKind::DivisionByZero),
        ("(1d6-2)d6", ErrorKind::Invalid),
        ("2**1d100", ErrorKind::Overflow),
        ("1d(1d2)!", ErrorKind::Endless),
    ] {
        let program = dicevm::compile(text).unwrap();
        for error in [
            program.distribution().unwrap_err(),
            program.average().unwrap_err(),
        ] {
            assert!(
                error.kind() == kind && error.message().contains("can fail"),
                "{text}: {error}"
            );
        }
    }
}

#[test]
fn exact_fractions_refuse_a_constant_divisor_of_zero() {
    for text in [
        "round((d10-d6)/0-d10-d6!/0-6)",
        "floor(1/0 + 2/0)",
        "ceil(max(1d6/0, 1/0.0))",
        "floor(d6/0 > d6/0)",
    ] {
        let total = dicevm::compile(text).and_then(|program| Roller::seeded(1).roll(&program));
        assert_eq!(
            total.unwrap_err().kind(),
            ErrorKind::DivisionByZero,
            "{text}"
        );
    }
}

#[test]
fn a_branch_that_is_not_taken_raises_no_error_in_any_engine() {
    for text in [
        "let a = 1d6-1 in if a == 0 then 0 else 10/a",
        "let a = 1d6-2 in a > 0 and (a)d6 + 1d(a) + 2**(a-1) + 4d6kh(a-1)",
        "let a = 1d2-1 in repeat(a, 1/a)",
        "if 1d6 > 6 then d6!>0 else 1",
    ] {
        assert_rolls_fit_the_odds(text, 10_001);
    }
}

/// Sorted upward, `1 1 2` ends on 5 a quarter of the time. Sorted downward, it does half of the time.
#[test]
fn a_step_that_depends_on_order_has_exact_odds_at_any_depth() {
    for (text, in_32nds) in [
        ("(3d2sa)uo", [1.0, 18.0, 12.0, 1.0]),
        ("(3d2sd)uo", [1.0, 12.0, 18.0, 1.0]),
        (
            "let n = 1d2 in if n > 0 then repeat(1, (3d2sa)uo) else 0",
            [1.0, 18.0, 12.0, 1.0],
        ),
        (
            "let p = 2d2 in (3d2sd)uo + 0 * count(p > 1)",
            [1.0, 12.0, 18.0, 1.0],
        ),
    ] {
        let odds = dicevm::compile(text).unwrap().distribution().unwrap();
        assert_eq!(
            [3, 4, 5, 6].map(|total| odds.exactly(total) * 32.0),
            in_32nds,
            "{text}"
        );
    }
}

#[test]
fn the_host_sets_the_budget() {
    let needed = dicevm::compile("20d6kh10")
        .unwrap()
        .distribution()
        .unwrap()
        .work();
    let with = |work, memory| {
        let mut limits = Limits::default();
        limits.odds_work = work;
        limits.odds_memory = memory;
        Compiler::new()
            .limits(limits)
            .compile("20d6kh10")
            .unwrap()
            .distribution()
            .map(drop)
            .map_err(|error| error.kind())
    };
    assert_eq!(
        [
            with(needed, 1 << 20),
            with(needed - 1, 1 << 20),
            with(needed, 100)
        ],
        [Ok(()), Err(ErrorKind::Budget), Err(ErrorKind::Budget)]
    );
}
