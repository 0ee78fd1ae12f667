//! The exact odds of records, `for`, `loop`, decks and the pool functions.

use dicevm::{Compiler, Distribution, Error, ErrorKind, Limits};

fn odds_under(limits: Limits, text: &str) -> Result<Distribution, Error> {
    Compiler::new()
        .limits(limits)
        .compile(text)
        .unwrap_or_else(|error| panic!("{text}: {error}"))
        .distribution()
}

fn odds(text: &str) -> Distribution {
    odds_under(Limits::default(), text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn refusal(limits: Limits, text: &str) -> Error {
    odds_under(limits, text)
        .err()
        .unwrap_or_else(|| panic!("{text} has odds"))
}

/// The second of each pair is written without the form that the first tries.
fn assert_same_odds(pairs: &[(&str, &str)]) {
    for (text, plainer) in pairs {
        let found = odds(text);
        let expected = odds(plainer);
        for &(total, _) in found.pmf().iter().chain(expected.pmf()) {
            assert!(
                (found.exactly(total) - expected.exactly(total)).abs() < 1e-12,
                "{text}: {total}"
            );
        }
    }
}

#[test]
fn for_maps_dice_without_listing_them() {
    assert_same_odds(&[
        ("for x in 30d20 give x * x", "repeat(30, 1d20 ** 2)"),
        ("count(for x in 300d10 where x >= 8)", "300d10>=8"),
        ("(for x in 40d20 give 21 - x)kh5", "40d20kh5"),
        ("max(for x in 30d6 where x < 6)", "repeat(30, 1d6 - 1)kh1"),
        ("count(for x in 1..200 where 1d4 == 1)", "200d4=1"),
        ("for x in 50d20kh30 give 1d6", "30d6"),
        ("for x in (1d3)d6! give x", "(1d3)d6!"),
        ("for x in 3d6!! where x > 0", "3d6!!"),
        ("for x in 4d6kh3 give 2 * x", "2 * 4d6kh3"),
        (
            "for x in 0..2 where x > 0 give 6 / x + 1d(x)",
            "9 + 1d1 + 1d2",
        ),
        ("let n = 1d4 in for x in 1..n give 1d6", "(1d4)d6"),
    ]);
}

#[test]
fn a_sum_overflows_only_if_it_does_in_the_pools_order() {
    let sum = |order| format!("let big = 2 ** 62 * 1d1 in for sign in ({order}) give sign * big");
    assert_eq!(odds(&sum("1, -1, 1")).pmf(), [(1 << 62, 1.0)]);
    assert_eq!(
        refusal(Limits::default(), &sum("1, 1, -1")).kind(),
        ErrorKind::Overflow
    );
}

#[test]
fn the_fields_of_a_record_stay_joint() {
    assert_same_odds(&[
        (
            "let r = (let n = 1d6 in (a: n, b: 7 - n)) in r.a + r.b",
            "7",
        ),
        (
            "let r = repeat(40, d{(a: 1), (b: 1), (a: 1, b: 1)}) in r.a + r.b",
            "40d{1, 1, 2}",
        ),
        (
            "let r = (a: 1d4, b: 1d6) - (a: 1d8!) in r.a * r.b",
            "(1d4 - 1d8!) * 1d6",
        ),
        (
            "let r = (p: 4d6kh3, n: 1d2) in nth(r.p, r.n)",
            "nth(4d6, 1d2)",
        ),
    ]);
}

#[test]
fn cards_are_dealt_without_replacement() {
    assert_same_odds(&[
        ("deal(3, 1..8)", "3d8u"),
        ("deal(7, 1..8)", "36 - 1d8"),
        ("deal(1, 1..100000)", "1d100000"),
        ("deal(1d3, 50d6)", "(1d3)d6"),
        ("deal(1, 2d6kh1 | 0)", "(1d2 - 1) * 2d6kh1"),
        ("deal(0, 1..3)", "0"),
    ]);
    // The chances of four aces in five cards, and of thirteen spades in thirteen.
    for (text, count, hands) in [
        ("count(deal(5, 1..52) <= 4)", 4, 54_145.0),
        ("count(deal(13, 1..52) > 39)", 13, 635_013_559_600.0),
    ] {
        assert!(
            (odds(text).exactly(count) * hands - 1.0).abs() < 1e-12,
            "{text}"
        );
    }
}

#[test]
fn the_pool_functions_give_the_chances_of_poker_dice() {
    for (text, ways) in [
        ("max(sets(5d6)) == 5", 6.0),
        ("max(runs(5d6)) == 5", 240.0),
        ("count(distinct(5d6)) == 5", 720.0),
        ("count(without(1..5, 5d6)) == 0", 120.0),
        ("count(without(5d6, (6, 6))) == 5", 3_125.0),
    ] {
        assert!(
            (odds(text).exactly(1) * 7_776.0 - ways).abs() < 1e-9,
            "{text}"
        );
    }
}

#[test]
fn loops_match_what_they_unroll_to() {
    assert_same_odds(&[
        (
            "loop (sum: 0, last: 6) while last == 6 do let n = 1d6 in (sum: sum + n, last: n) give sum",
            "1d6!",
        ),
        (
            "loop () while 1d6 == 6 do () give rounds + 1",
            "count(1d6!)",
        ),
        (
            "loop (sum: 0) while rounds < 3 do (sum: sum + 1d(rounds + 2)) give sum",
            "1d2 + 1d3 + 1d4",
        ),
        (
            "loop (n: 1d4, sum: 0) while n > 0 do (n: n - 1, sum: sum + 1d6) give sum",
            "(1d4)d6",
        ),
        (
            "loop (best: 0d6) while rounds < 5 do (best: (best | 1d6)kh2) give best",
            "5d6kh2",
        ),
    ]);
    assert_eq!(
        odds("loop (n: 12) while n > 0 do (n: n - 1d6) give rounds").tail(),
        0.0
    );
}

#[test]
fn the_tail_stays_small_however_many_loops_a_roll_runs() {
    let misses = "(loop () while 1d20 > 1 do () give rounds)";
    for (text, mean) in [
        (misses.to_owned(), 19.0),
        ([misses; 30].join(" + "), 570.0),
        (format!("repeat(1000, {misses})"), 19_000.0),
        (format!("for x in 500d2 give x * {misses}"), 14_250.0),
        (
            format!("loop () while {misses} > 0 do () give rounds"),
            19.0,
        ),
    ] {
        let odds = odds(&text);
        assert!(
            0.0 < odds.tail() && odds.tail() < 1e-12,
            "{text}: {}",
            odds.tail()
        );
        assert!(
            (odds.mean() / mean - 1.0).abs() < 1e-9,
            "{text}: {}",
            odds.mean()
        );
    }
}

#[test]
fn a_loop_that_may_never_end_has_no_odds() {
    for (text, kind) in [
        (
            "loop (n: 1d6) while n <> 0 do (n: (n + 2) % 6) give rounds",
            ErrorKind::Endless,
        ),
        (
            "loop (n: 1) while n > 0 do (n: if n == 2 or 1d1000000 == 1 then 2 else 0) give n",
            ErrorKind::Endless,
        ),
        (
            "loop () while 1d6! < 1000 do () give rounds",
            ErrorKind::Endless,
        ),
    ] {
        assert_eq!(refusal(Limits::default(), text).kind(), kind, "{text}");
    }
}

#[test]
fn the_budget_alone_bounds_the_rounds_of_exact_odds() {
    let odds = odds_under(
        Limits::public_bot(),
        "loop () while 1d100 > 1 do () give rounds",
    )
    .unwrap();
    assert!((odds.mean() - 99.0).abs() < 1e-6);
}

#[test]
fn only_the_part_whose_order_matters_is_rolled_in_every_way() {
    let mean = |text| odds_under(Limits::default(), text).unwrap().mean();
    assert!((mean("10d6 + (4d6kh3)uo") - 35.0 - mean("(4d6kh3)uo")).abs() < 1e-9);
    let by_count = mean("(3d4kh2)uo") + mean("(4d4kh2)uo");
    assert!(
        (mean("let n = 1d2 + 2 in 20d6 + ((n)d4kh2)uo + 0 * n") - 70.0 - by_count / 2.0).abs()
            < 1e-9
    );
    assert!(
        dicevm::compile("10d6 + (4d6kh3)uo")
            .unwrap()
            .disassemble()
            .contains("every sequence of faces")
    );
}

#[test]
fn a_name_that_is_used_once_multiplies_no_cases() {
    let text =
        "let a = 10d100 in let b = 10d100 in let c = 10d100 in let e = 10d100 in e + c + b + a";
    assert!((odds_under(Limits::default(), text).unwrap().mean() - 2020.0).abs() < 1e-6);
}

#[test]
fn a_form_that_can_fail_has_no_odds() {
    for text in [
        "match(1d6, 1..5: 0)",
        "deal(1d4, 1..3)",
        "deal(1d2 - 2, 1..3)",
        "for x in 0..2 give 1d(x)",
    ] {
        let error = refusal(Limits::default(), text);
        assert!(
            error.kind() == ErrorKind::Invalid && error.message().contains("can fail"),
            "{text}: {error}"
        );
    }
}

#[test]
fn what_is_too_large_is_refused_on_budget() {
    for text in [
        "each(deal(26, 1..52))",
        "max(for x in 1..60 where 1d2 == 1)",
        "(a: 1d999, b: 1d999, c: 1d999)",
        "repeat(200, (a: 1d20, b: 1d20))",
        "each(without(8d20, 8d20))",
        "loop (a: 0, b: 0) while rounds < 50 do (a: a + 1d50, b: b + 1d50)",
    ] {
        assert_eq!(
            refusal(Limits::public_bot(), text).kind(),
            ErrorKind::Budget,
            "{text}"
        );
    }
}
