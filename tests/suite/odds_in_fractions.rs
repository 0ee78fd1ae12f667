//! `Program::fractions`: known answers, and its refusals. Random programs are in `properties`.

use dicevm::{Compiler, Distribution, Error, ErrorKind, Fraction, Fractions, Limits};
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Pow};

use crate::questions::questions;

fn fractions(text: &str) -> Fractions {
    dicevm::compile(text)
        .unwrap()
        .fractions()
        .unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn refusal(text: &str) -> Error {
    dicevm::compile(text)
        .unwrap()
        .fractions()
        .map(|odds| odds.work())
        .expect_err(text)
}

fn ratio(numerator: u32, denominator: u32) -> BigRational {
    BigRational::new(numerator.into(), denominator.into())
}

/// The fraction as it is written, which must be in lowest terms.
pub fn rational(fraction: &Fraction) -> BigRational {
    let [numerator, denominator]: [BigInt; 2] =
        [fraction.numerator(), fraction.denominator()].map(|digits| digits.parse().unwrap());
    assert!(
        numerator.gcd(&denominator).is_one(),
        "{fraction} is not in lowest terms"
    );
    BigRational::new_raw(numerator, denominator)
}

/// The floats list their outcomes in the same order, though they may lack faint ones.
pub fn assert_floats_agree(fractions: &Fractions, floats: &Distribution) {
    let mut floats = floats.outcomes().peekable();
    for (outcome, chance) in fractions.outcomes() {
        let float = floats
            .next_if(|(next, _)| *next == outcome)
            .map_or(0.0, |(_, float)| float);
        assert!(
            (chance.to_f64() - float).abs() < 1e-12,
            "the chance of {outcome} is {chance}, not {float}"
        );
    }
    assert_eq!(floats.next(), None);
}

#[test]
fn known_chances_come_in_lowest_terms() {
    for (text, total, chance) in [
        ("4d6kh3", 18, "7/432"),
        ("3d6", 3, "1/216"),
        ("3d6", 10, "1/8"),
        ("3d6", 19, "0/1"),
        ("5", 5, "1/1"),
        ("1d6 * 0", 0, "1/1"),
        ("2d20kh1", 20, "39/400"),
        ("1d6r1", 6, "1/5"),
        ("1d6ro1", 1, "1/36"),
        ("3d6u", 6, "1/20"),
        ("1d323 <= 17", 1, "1/19"),
        ("deal(5, 1..52)", 15, "1/2598960"),
        ("count(deal(2, 1..52) <= 4)", 2, "1/221"),
    ] {
        assert_eq!(fractions(text).exactly(total).to_string(), chance, "{text}");
    }
}

#[test]
fn sums_of_chances_are_exact() {
    let odds = fractions("2d6");
    let sums = [
        odds.at_least(7),
        odds.at_most(4),
        odds.within(6..=8),
        odds.at_least(i64::MIN),
        odds.at_least(13),
    ];
    assert_eq!(
        sums.map(|sum| sum.to_string()),
        ["7/12", "1/6", "4/9", "1/1", "0/1"]
    );
    assert!(odds.exactly(7) > odds.exactly(8));
    assert_eq!(odds.at_most(4).to_f64(), 1.0 / 6.0);
}

#[test]
fn words_lists_and_records_have_fractions() {
    let written = |text| {
        fractions(text)
            .outcomes()
            .map(|(it, chance)| format!("{it} {chance}"))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        written(r#"if 1d6 > 4 then "hit" else "miss""#),
        [r#""hit" 1/3"#, r#""miss" 2/3"#]
    );
    assert_eq!(
        written("each(2d2)"),
        ["[1, 1] 1/4", "[2, 1] 1/2", "[2, 2] 1/4"]
    );
    assert_eq!(written("let n = 1d3 in (low: n < 3, odd: n % 2)").len(), 3);
}

#[test]
fn large_pools_fit_the_budget_and_lose_no_faint_total() {
    for (dice, sides) in [(100_u32, 6), (200, 20), (100, 100), (1_100, 2)] {
        let odds = fractions(&format!("{dice}d{sides}"));
        assert_eq!(odds.pmf().len() as u32, dice * (sides - 1) + 1);
        assert_eq!(
            rational(&odds.exactly(i64::from(dice))),
            ratio(1, sides).pow(dice)
        );
        assert_eq!(odds.at_least(0).to_string(), "1/1");
    }
    let kept = fractions("100d20kh10");
    assert_eq!(rational(&kept.exactly(10)), ratio(1, 20).pow(100_u32));
    assert_eq!(kept.at_least(0).to_string(), "1/1");
    assert_floats_agree(
        &kept,
        &dicevm::compile("100d20kh10")
            .unwrap()
            .distribution()
            .unwrap(),
    );
}

#[test]
fn a_loop_that_surely_ends_is_followed_to_its_end() {
    for most in [20_u32, 400, 1_200] {
        let text = format!(
            "loop (done: 0) while rounds < {most} and done == 0 do (done: 1d2 == 1) give rounds"
        );
        assert_eq!(
            rational(&fractions(&text).exactly(i64::from(most))),
            ratio(1, 2).pow(most - 1)
        );
    }
    let countdown = fractions("loop (left: 60) while left > 0 do (left: left - 1d6) give rounds");
    assert_eq!(rational(&countdown.exactly(60)), ratio(1, 6).pow(59_u32));
}

#[test]
fn what_has_a_tail_is_refused_at_its_cause() {
    for (text, cause, reason) in [
        ("2 + 3d6!", "!", "explode again and again"),
        ("1d4 + 4d6!!kh2", "!!", "explode again and again"),
        (
            "1 + (loop (face: 0) while face < 6 do (face: 1d6) give rounds)",
            "loop",
            "come back to the same state",
        ),
        (
            "loop (face: 0, n: 1) while face < 2 do (face: 1d2, n: n * 2) give n",
            "loop",
            "no end in sight",
        ),
        (
            "loop (face: 0, n: 0) while face < 6 do (face: 1d6, n: n + 1) give n",
            "loop",
            "no end in sight",
        ),
    ] {
        let error = refusal(text);
        assert_eq!(error.kind(), ErrorKind::Endless, "{text}: {error}");
        assert!(
            error.message().contains(reason) && error.message().ends_with("no exact fractions"),
            "{error}"
        );
        assert!(
            text[error.span().unwrap()].starts_with(cause),
            "{text}: {:?}",
            error.span()
        );
    }
}

#[test]
fn an_explosion_that_cannot_start_is_no_tail() {
    assert_eq!(
        fractions("if 1d6 > 6 then 1d6! else 1d2")
            .exactly(1)
            .to_string(),
        "1/2"
    );
    assert_eq!(fractions("(1d6r=6)!!").exactly(1).to_string(), "1/5");
}

#[test]
fn a_roll_that_can_fail_has_no_fractions() {
    assert_eq!(refusal("6 / (1d6 - 1)").kind(), ErrorKind::DivisionByZero);
}

#[test]
fn long_numbers_are_charged_to_the_budget() {
    for text in ["5000d6", "1000000d6kh1", "100000d2>=2"] {
        assert!(
            dicevm::compile(text).unwrap().distribution().is_ok(),
            "{text}"
        );
        assert_eq!(refusal(text).kind(), ErrorKind::Budget, "{text}");
    }
}

/// Arithmetic that has run out of budget gives nonsense, none of which may get out.
#[test]
fn any_budget_gives_the_same_fractions_or_a_refusal() {
    let loop_of_cards = "loop (n: 0) while rounds < 4 do (n: n + deal(2, 1..6)) give n";
    for text in [
        "12d6r1kh5 + 2d8",
        "4d6u * 1d4",
        "let p = 4d4 in (a: max(p), b: min(p))",
        loop_of_cards,
    ] {
        let whole = fractions(text);
        let within = |work, memory| {
            let mut limits = Limits::default();
            limits.odds_work = work;
            limits.odds_memory = memory;
            match Compiler::new()
                .limits(limits)
                .compile(text)
                .unwrap()
                .fractions()
            {
                Ok(odds) => assert!(odds.outcomes().eq(whole.outcomes()), "{text}"),
                Err(error) if error.kind() == ErrorKind::Budget => return false,
                Err(error) => panic!("{text}: {error}"),
            }
            true
        };
        assert!(
            (0..100).all(|percent| !within(whole.work() * percent / 100, 150 << 20)),
            "{text}"
        );
        assert!(within(whole.work(), 150 << 20), "{text}");
        let fitting = (0..100)
            .filter(|step| within(u64::MAX, step * step * 100))
            .count();
        assert!((1..100).contains(&fitting), "{text}");
    }
}

#[test]
fn the_fractions_of_published_questions_add_up_to_1_and_are_their_answers() {
    let mut endless = Vec::new();
    let mut too_large = Vec::new();
    for (id, program, mut answer) in questions() {
        let odds = match program.fractions() {
            Ok(odds) => odds,
            Err(error) => {
                assert!(
                    matches!(error.kind(), ErrorKind::Endless | ErrorKind::Budget),
                    "{id}: {error}"
                );
                if error.kind() == ErrorKind::Endless {
                    &mut endless
                } else {
                    &mut too_large
                }
                .push(id);
                continue;
            }
        };
        assert!(
            odds.outcomes()
                .map(|(_, chance)| rational(chance))
                .sum::<BigRational>()
                .is_one(),
            "{id}"
        );
        for (outcome, chance) in odds.outcomes() {
            let due = answer
                .remove(&serde_json::to_value(&outcome).unwrap().to_string())
                .unwrap_or(0.0);
            assert!(
                (chance.to_f64() - due).abs() < 2e-12,
                "{id}: the chance of {outcome} is {chance}, not {due}"
            );
        }
        assert!(answer.is_empty(), "{id} lacks {answer:?}");
    }
    assert_eq!(
        endless,
        ["l5r", "savage-worlds", "rounds-to-kill", "usage-die"]
    );
    assert!(too_large.is_empty(), "{too_large:?}");
}
