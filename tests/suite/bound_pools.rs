//! Exact odds of pools that are too large to list: known answers, what they cost, and what a refusal blames.

use dicevm::{Compiler, Distribution, ErrorKind, Limits};

fn odds(text: &str) -> Distribution {
    let program = Compiler::new()
        .limits(Limits::public_bot())
        .compile(text)
        .unwrap();
    program
        .distribution()
        .unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn assert_near(found: f64, due: f64) {
    assert!((found / due - 1.0).abs() < 1e-12, "{found} is not {due}");
}

#[test]
fn large_pools_have_their_known_odds_within_a_bots_budget() {
    assert_near(
        odds("let p = 8d20 in (p)kh2 + 0 * count(p)").mean(),
        odds("8d20kh2").mean(),
    );
    assert_near(
        odds("let p = 12d20 in nth(p,1) - nth(p,12)").exactly(0),
        20_f64.powi(-11),
    );
    assert_near(odds("6d49u").exactly(21), 1.0 / 13_983_816.0);
    assert_near(
        odds("count(distinct(23d365))").exactly(23),
        (0..23).map(|n| f64::from(365 - n) / 365.0).product(),
    );

    // One die of `a` beats all of `b`.
    let beats: f64 = (0..10)
        .map(|below| (f64::from(below) / 10.0).powi(8) / 10.0)
        .sum();
    assert_near(
        odds("let a=8d10 in let b=8d10 in count(a > nth(b,1))").mean(),
        8.0 * beats,
    );

    // The higher value wins a tie.
    assert!(
        odds("commonest(15d10)")
            .pmf()
            .is_sorted_by(|lower, higher| lower.1 < higher.1)
    );

    let full_house = "def deck = for card in 0..51 give card / 4;
        let sizes = sets(deal(5, deck)) in max(sizes) == 3 and min(sizes) == 2";
    assert_near(odds(full_house).exactly(1), 3_744.0 / 2_598_960.0);
}

#[test]
fn two_spellings_of_a_question_have_the_same_odds_at_about_the_same_cost() {
    for spellings in [
        ["count((a|b) == 10)", "count(a == 10) + count(b == 10)"],
        ["max(a|b)", "max(max(a), max(b))"],
        ["(a)kh2 - min(b)", "nth(a, 1) + nth(a, 2) - nth(b, 12)"],
        ["count(a >= 8)", "count(for face in a where face >= 8)"],
    ] {
        let [one, other] = spellings.map(|it| {
            odds(&format!(
                "let a = 12d10 in let b = 12d10 in {it} + (max(a) > max(b))"
            ))
        });
        assert_eq!(one.pmf().len(), other.pmf().len());
        one.pmf()
            .iter()
            .for_each(|&(total, chance)| assert_near(other.exactly(total), chance));
        assert!(
            one.work().max(other.work()) < 3 * one.work().min(other.work()),
            "{spellings:?}"
        );
    }
}

#[test]
fn dice_rolled_for_each_element_do_not_list_the_pool() {
    let pushed = odds(
        "let p = 20d10 in count(p == 10) + count(for face in p where face < 10 and 1d10 == 10)",
    );
    assert_near(pushed.mean(), 20.0 * 0.19);
}

#[test]
fn a_refusal_points_at_the_costly_part() {
    for (text, part, kind) in [
        (
            "1d6 + (let p = 40d100 in p * nth(p, 20) * commonest(p))",
            "let p",
            "reading of a pool",
        ),
        (
            "1d6 + (loop (a: 0, b: 0) while rounds < 50 do (a: a + 1d50, b: b + 1d50) give a * b)",
            "loop",
            "loop",
        ),
        (
            "1d6 + (let a = 1d999 in let b = 1d999 in a * b + a + b)",
            "let a",
            "each value of a name",
        ),
        ("1d6 + 900d100kh450", "900d100", "these dice"),
        ("1d6 + 1d9999 * 1d9999", "*", "too many outcomes"),
    ] {
        let error = Compiler::new()
            .limits(Limits::public_bot())
            .compile(text)
            .unwrap()
            .distribution()
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Budget, "{text}");
        let blamed = &text[error.span().unwrap()];
        assert!(
            blamed.contains(part) && !blamed.contains("1d6 +") && error.message().contains(kind),
            "{blamed}: {error}"
        );
    }
}
