//! No mean or chance is given as surer than it is.

use dicevm::{Average, Compiler, Dialect, Distribution, ErrorKind, Limits, Program};

fn odds(text: &str) -> Distribution {
    dicevm::compile(text)
        .and_then(|program| program.distribution())
        .unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn average(text: &str) -> Average {
    dicevm::compile(text)
        .and_then(|program| program.average())
        .unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn is_close(found: f64, expected: f64) -> bool {
    (found - expected).abs() <= 1e-9 * expected.abs().max(1.0)
}

fn with_work(work: u64, text: &str) -> Program {
    let mut limits = Limits::default();
    limits.odds_work = work;
    Compiler::new().limits(limits).compile(text).unwrap()
}

#[test]
fn a_mean_is_not_exact_where_the_cut_tail_carries_weight() {
    let cases = [
        ("3**count(1d4!)", 9.0),
        ("if count(1d2!) > 55 then 2**58 else 0", 8.0),
        ("2**min(count(1d2!), 60)", 61.0),
        ("((1d2!!)>=115) * 2**60", 8.0),
    ];
    for (text, mean) in cases {
        let average = average(text);
        let odds = odds(text);
        assert!(
            !average.exact || is_close(average.value, mean),
            "{text}: {average:?}"
        );
        assert!(
            !odds.mean_is_sure() || is_close(odds.mean(), mean),
            "{text}: {}",
            odds.mean()
        );
        assert!(!odds.deviation_is_sure(), "{text}");
    }
}

#[test]
fn a_deviation_can_be_unsure_where_the_mean_is_sure() {
    // The chance of 2**-60 adds 2**-30 to the mean, and 1 to the variance.
    let odds = odds("1000 + (if count(1d2!) > 60 then 2**30 else 0)");
    assert!(odds.mean_is_sure() && !odds.deviation_is_sure());
}

#[test]
fn a_mean_that_does_not_exist_is_not_exact() {
    for text in [
        "2**count(1d2!)",
        "(-2)**count(1d2!)",
        "let n = count(1d2!) in if n > 500 then 2**n else 1",
    ] {
        let odds = odds(text);
        assert!(
            !average(text).exact && !odds.mean_is_sure() && !odds.deviation_is_sure(),
            "{text}"
        );
    }
}

#[test]
fn ordinary_rolls_have_a_sure_mean_and_deviation() {
    let cases = [
        "3d6",
        "1000d6",
        "1d100000 - 1d100000",
        "8d6!",
        "4d6!kh3",
        "1d6! * 1d6!",
        "1d6! - 1d6!",
        "100d6!",
        "1d20!>1",
        "(1d6!)d6!",
        "1d(1d4+1)!",
        "{1d8!, 1d6!}kh1",
        "10d10!>=8",
        "(4d6!)kh(1d3)",
        "1d6!>(1d3+2)",
        "3d6u + 1d4!",
        "60 / 1d6!",
        "floor(3d6! / 1d4)",
        "2**min(count(1d2!), 5)",
        "(-1)**1d6!",
        "let a = 1d6!-1 in if a == 0 then 0 else 10/a",
    ];
    for text in cases {
        let odds = odds(text);
        let average = average(text);
        assert!(odds.mean_is_sure() && odds.deviation_is_sure(), "{text}");
        assert!(
            average.exact && is_close(average.value, odds.mean()),
            "{text}: {average:?}"
        );
    }
}

#[test]
fn large_numbers_that_cancel_leave_the_true_mean() {
    let cases = [
        ("1d6+2**62-2**62", 3.5),
        ("1000000d1000000+2**62-2**62", 500_000_500_000.0),
        ("4d6kh3+2**60-2**60", 15_869.0 / 1_296.0),
        ("(1d6+2**60)*3-3*2**60", 10.5),
        (
            "1d{4611686018427387904,4611686018427387905,4611686018427387909}-2**62",
            2.0,
        ),
        ("(2*1d2-3)*2**61+1d6", 3.5),
    ];
    for (text, mean) in cases {
        let average = average(text);
        assert!(
            average.exact && (average.value / mean - 1.0).abs() < 1e-12,
            "{text}: {average:?}"
        );
    }
    for text in [
        "(2*1d2-3)*2**61+1d6",
        "(if 1d2 > 1 then 2**61 else -(2**61))+1d6",
    ] {
        let odds = odds(text);
        assert!(
            !odds.mean_is_sure() || is_close(odds.mean(), 3.5),
            "{text}: {}",
            odds.mean()
        );
    }
}

#[test]
fn a_roll_that_can_fail_has_no_average() {
    let cases = [
        (Dialect::Standard, "0*1d(1d2)!", ErrorKind::Endless),
        (Dialect::Standard, "0*1d(1d2)r", ErrorKind::Endless),
        (Dialect::Standard, "0*(1d2+5)d6u", ErrorKind::Endless),
        (Dialect::Standard, "0*(1d2*600000)d6", ErrorKind::Limit),
        (Dialect::Dicexp, "6/(1d6-1)", ErrorKind::DivisionByZero),
    ];
    for (dialect, text, kind) in cases {
        let average = Compiler::new()
            .dialect(dialect)
            .compile(text)
            .unwrap()
            .average();
        assert_eq!(average.map_err(|error| error.kind()), Err(kind), "{text}");
    }
    let mut limits = Limits::default();
    limits.steps = 100;
    let too_long = Compiler::new()
        .limits(limits)
        .compile("repeat(1000, 1d6)")
        .unwrap();
    assert_eq!(
        too_long.average().map_err(|error| error.kind()),
        Err(ErrorKind::Limit)
    );
}

#[test]
fn a_roll_that_fails_only_in_the_cut_tail_has_no_exact_average() {
    let cases = [
        "1/(1d6!-1001)",
        "0*(1/(1d6!-1001))",
        "(1000-1d6!)d1",
        "0*1d(1000-1d6!)",
        "1**(1000-1d6!)",
        "4d6kh(1000-1d6!)",
        "if 1d6! > 1000 then 1d(1d2)! else 0",
        "0*(1d6!*2**55)",
        "1/(2000d6-2000)",
    ];
    for text in cases {
        assert!(!average(text).exact && !odds(text).mean_is_sure(), "{text}");
    }
}

#[test]
fn dicexps_average_is_exact_only_where_it_is_the_mean() {
    let cases = [
        ("2d8+5", 14.0, true),
        ("2d6*2/2", 7.0, true),
        ("1d6/1d4", 1.4, false),
        ("1d6/2", 1.75, false),
        ("7/2", 3.5, false),
        ("1d6/2+1000000000000000", 1e15 + 1.75, false),
    ];
    for (text, value, exact) in cases {
        let average = Compiler::new()
            .dialect(Dialect::Dicexp)
            .compile(text)
            .unwrap()
            .average()
            .unwrap();
        assert_eq!((average.value, average.exact), (value, exact), "{text}");
    }
}

#[test]
fn a_chance_is_one_only_for_a_certainty() {
    for (text, lowest) in [
        ("3d6", 3),
        ("16d6", 16),
        ("100d6", 100),
        ("1000d6", 1_000),
        ("8d6!", 8),
    ] {
        let odds = odds(text);
        assert_eq!(odds.at_least(lowest), 1.0, "{text}");
        assert!(odds.at_least(lowest + 1) < 1.0, "{text}");
    }
    assert_eq!(odds("3d6").at_most(18), 1.0);
    assert!(odds("1000d6").at_most(5_999) < 1.0 && odds("8d6!").at_most(1_000_000) < 1.0);
}

#[test]
fn a_chance_is_zero_only_for_an_impossibility() {
    let many = odds("1000d6");
    let exploding = odds("8d6!");
    assert!(
        many.at_least(6_000) > 0.0 && many.at_most(1_000) > 0.0 && exploding.at_least(10_000) > 0.0
    );
    assert_eq!(
        [
            many.at_least(6_001),
            many.at_most(999),
            exploding.at_most(7)
        ],
        [0.0; 3]
    );
    assert_eq!(odds("1d6!").exactly(6), 0.0);
}

#[test]
fn a_refusal_names_the_budget_that_was_passed() {
    let mut limits = Limits::default();
    limits.odds_memory = 100;
    let memory = Compiler::new()
        .limits(limits)
        .compile("20d6")
        .unwrap()
        .distribution()
        .unwrap_err();
    let work = with_work(100, "20d6").distribution().unwrap_err();
    assert!(
        memory.message().contains("limit on memory") && work.message().contains("limit on work"),
        "{memory}, {work}"
    );
}

/// Only by trying each value of `a` does range analysis see that `a - a` is 0.
#[test]
fn range_analysis_is_charged_for_each_step_of_a_term() {
    let lowest = |work, steps| {
        let text = format!("let a = 1d40 in a - a + 1d100000000{}", "m9".repeat(steps));
        with_work(work, &text).bounds().min
    };
    let bot = Limits::public_bot().odds_work;
    assert_eq!(
        [lowest(bot, 1), lowest(bot, 200), lowest(100 * bot, 200)],
        [Some(1), Some(-38), Some(1)]
    );
}

#[test]
fn the_work_of_exact_odds_includes_their_range_analysis() {
    // The odds never take the branch, but range analysis tries it for all the values of three names.
    let hidden = format!(
        "let a=1d40 in let b=1d40 in let c=1d40 in a+(b)d9!{}",
        "m9".repeat(200)
    );
    let text = format!("if 1d6! == 6 then ({hidden}) else 0");
    for budget in [20_000_000, 200_000_000] {
        let work = with_work(budget, &text).distribution().unwrap().work();
        assert!(
            (budget / 4..budget / 2).contains(&work),
            "{work} of {budget}"
        );
    }
}

/// Three names have 64,000 cases between them, and each case would go through every step.
#[test]
fn nested_names_over_a_long_term_stay_within_the_budget() {
    for limits in [Limits::public_bot(), Limits::default()] {
        let start = "let a=1d40 in let b=1d40 in let c=1d40 in a-a+(b)d9!";
        let text = start.to_owned() + &"m9".repeat((limits.length - start.len()) / 2);
        let program = Compiler::new().limits(limits).compile(&text).unwrap();
        // The totals are 1 to 81. Once the cases are given up, `a-a` widens that by 39 on each side.
        let bounds = program.bounds();
        assert_eq!(
            (bounds.min, bounds.max, bounds.exact),
            (Some(-38), Some(120), false)
        );
    }
}

#[test]
fn the_budget_for_odds_never_changes_how_fill_runs() {
    let text = "let a = 1d40 in let b = 1d40 in (a - a) * 1000 + (b)d9!";
    for work in [0, u64::MAX] {
        let listing = with_work(work, text).disassemble();
        assert!(listing.contains("in columns of 32-bit lanes"), "{listing}");
    }
}
