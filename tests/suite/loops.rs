//! Loops in range analysis and in columns: their odds, their limits, and what is claimed of them.

use std::collections::BTreeMap;
use std::fmt::Write;

use dicevm::{Compiler, ErrorKind, Limits, Program, Roller};

use crate::pinned::{assert_pinned, hash};
use crate::statistics::{UNLIKELY, chi_square, filled, fit};

/// Between them, these have every kind of state, and a loop in every kind of block.
const IN_COLUMNS: &[&str] = &[
    "loop (hp: 30) while hp > 0 do (hp: hp - 1d8 + 1) give rounds",
    "loop (sum: 0) while 1d6 > 1 do (sum: sum + 1d4 - 2) give sum",
    "loop (a: 1, b: 2) while rounds < 7 do (a: b, b: a + 1d2) give a * b",
    "loop (x: 1) while rounds < 40 and 1d3 > 1 do (x: 2 * x) give x",
    "loop (hp: 9) while hp > 0 do (hp: min(hp + 1d6 - 5, 12)) give rounds + hp",
    "loop (hp: 12) while hp > 0 do let hit = 1d4! in if hit > 2 then (hp: hp - hit) else () give hp",
    "loop (a: 3, b: 3) while a > 0 and b > 0 do if (a)d4 > (b)d4 then (b: b - 1) else (a: a - 1) give a - b",
    "loop (n: 1d6) while n < 6 do (n: 1d6) give (tries: rounds, last: n)",
    "1d4 + 10 * (if 1d3 == 1 then loop () while 1d4 > 1 do () give rounds else -1)",
    "if 1d100 == 1 then loop () while 1d4 > 1 do () give rounds else -1",
    "repeat(1d3, loop () while 1d3 > 1 do () give rounds)kh2",
    "for sides in 2d3 where sides > 1 give loop () while 1d(sides) > 1 do () give rounds",
    "loop (sum: 0) while rounds < 3 do (sum: sum + loop (n: rounds) while n > 0 do (n: n - 1d2 + 1) give rounds) give sum",
    "loop (wins: 0) while (loop () while 1d2 > 1 do () give rounds) > 0 do (wins: wins + 1d2) give wins",
    "loop (dice: 5d6) while count(dice) > 0 do (dice: for x in dice where x > 2 give 1d6) give rounds",
    "loop (hand: 1..0) while count(hand) < 3 and 1d9 > 1 do if 1d3 == 1 then (hand: hand | 1d4) else () give hand",
    "loop (deck: 1..8, best: 0) while count(deck) > 4 and 1d4 > 1 do let card = deal(1d2 - 1, deck) in \
     (deck: without(deck, card), best: max(best, max(card))) give best + deck",
    "let goal = 1d3 in let p = 3d4 in loop (n: 0) while n < goal do (n: n + count(p >= 1d4)) give rounds + p",
    "let p = 2d4 in loop (n: 0) while rounds < 9 and 1d2 > 1 do (n: n + (p)ro1) give n",
];

fn with_dice_limit(dice: u64, text: &str) -> Program {
    let mut limits = Limits::default();
    limits.dice = dice;
    Compiler::new()
        .limits(limits)
        .compile(text)
        .unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn compiled(text: &str) -> Program {
    with_dice_limit(Limits::default().dice, text)
}

fn runs_in_columns(program: &Program) -> bool {
    program.disassemble().contains("in columns")
}

#[test]
fn loops_in_columns_have_the_exact_odds_and_stay_within_their_bounds() {
    for text in IN_COLUMNS {
        let program = compiled(text);
        assert!(runs_in_columns(&program), "{}", program.disassemble());
        let odds = program
            .distribution()
            .unwrap_or_else(|error| panic!("{text}: {error}"));
        let totals = filled(&mut Roller::seeded(1), &program, 60_001);
        assert!(
            fit(&totals, &odds.pmf().iter().copied().collect()) > UNLIKELY,
            "{text}"
        );
        let bounds = program.bounds();
        let within = bounds.min.unwrap_or(i64::MIN)..=bounds.max.unwrap_or(i64::MAX);
        assert!(
            odds.pmf().iter().all(|(total, _)| within.contains(total)),
            "{text}: {bounds:?}"
        );
    }
}

#[test]
fn a_seed_keeps_the_fill_of_every_loop_while_the_stream_stays() {
    let mut text = String::new();
    for source in IN_COLUMNS {
        let hashes =
            [16, 600].map(|rolls| hash(&filled(&mut Roller::seeded(42), &compiled(source), rolls)));
        writeln!(text, "{source}\n  {:016x} {:016x}", hashes[0], hashes[1]).unwrap();
    }
    assert_pinned("loops", text);
}

/// The chance of each number of rounds under `most`, where a round is the last once in `sides`.
fn geometric(sides: f64, most: i32) -> BTreeMap<i64, f64> {
    (0..most)
        .map(|rounds| (rounds.into(), (1.0 - 1.0 / sides).powi(rounds) / sides))
        .collect()
}

#[test]
fn the_longest_rolls_keep_their_chance() {
    // Under the lower limit, a block runs out of rounds in columns while half its lanes are still going.
    for dice in [2_500, 1 << 20] {
        let program = with_dice_limit(dice, "loop () while 1d50 > 1 do () give rounds");
        assert!(runs_in_columns(&program));
        let totals = filled(&mut Roller::seeded(2), &program, 200_000);
        assert!(fit(&totals, &geometric(50.0, 400)) > UNLIKELY);
        // The last few lanes of each block, on their own.
        let beyond: Vec<_> = totals
            .iter()
            .map(|rounds| rounds - 200)
            .filter(|&more| more >= 0)
            .collect();
        assert!(fit(&beyond, &geometric(50.0, 200)) > UNLIKELY);
        assert!(fit(&beyond, &geometric(40.0, 200)) < UNLIKELY);
    }
}

#[test]
fn a_state_may_grow_for_as_long_as_the_limits_allow() {
    let program =
        compiled("loop (sum: 0) while 1d20000 > 1 do (sum: sum + 30000) give sum - 30000 * rounds");
    assert!(runs_in_columns(&program));
    assert_eq!(filled(&mut Roller::seeded(1), &program, 40), [0; 40]);
}

#[test]
fn a_fill_passes_the_dice_limit_as_often_as_its_rolls_would() {
    const FILLS: usize = 1_500;
    // A roll of n rounds spends 2n + 1 dice. The first limit is too near for columns.
    for (dice, sides, in_columns) in [(201_u64, 30.0_f64, false), (2_201, 330.0, true)] {
        let program = with_dice_limit(
            dice,
            &format!("loop () while 1d{sides} > 1 do () give rounds"),
        );
        assert_eq!(runs_in_columns(&program), in_columns);
        let mut roller = Roller::seeded(3);
        let mut totals = [0; 16];
        let mut finished = 0.0;
        for _ in 0..FILLS {
            match roller.fill(&program, &mut totals) {
                Ok(()) => finished += 1.0,
                Err(error) => {
                    assert_eq!(error.kind(), ErrorKind::Limit);
                    continue;
                }
            }
            assert!(totals.iter().all(|&rounds| rounds as u64 <= dice / 2));
        }
        let fills = FILLS as f64;
        let expected = fills * (1.0 - (1.0 - 1.0 / sides).powi(dice as i32 / 2 + 1)).powi(16);
        assert!(
            chi_square([(finished, expected), (fills - finished, fills - expected)]) > UNLIKELY
        );
    }
}

#[test]
fn a_fill_meets_the_dice_limit_at_the_same_die_as_a_roll() {
    // Each spends 10,000 dice. Columns are charged for all of them, except in the last.
    for text in [
        "4d6 + loop (n: 0, sum: 0) while n <> 2499 do (n: n + 1, sum: sum + 3d6) give sum",
        "repeat(2, loop (n: 0) while n <> 4999 do (n: n + 1) give n)",
        "loop (n: 0) while rounds < 4000 do (n: n + (1 + rounds % 2)d6) give n",
    ] {
        let enough = with_dice_limit(10_000, text);
        let too_few = with_dice_limit(9_999, text);
        assert!(runs_in_columns(&too_few), "{}", too_few.disassemble());
        let mut roller = Roller::seeded(1);
        assert!(
            roller.roll(&enough).is_ok() && roller.fill(&enough, &mut [0; 20]).is_ok(),
            "{text}"
        );
        assert_eq!(
            roller.roll(&too_few).unwrap_err().kind(),
            ErrorKind::Limit,
            "{text}"
        );
        assert_eq!(
            roller.fill(&too_few, &mut [0; 20]).unwrap_err().kind(),
            ErrorKind::Limit,
            "{text}"
        );
    }
}

#[test]
fn a_lane_that_fails_gives_the_error_of_a_single_roll() {
    for limits in [Limits::default(), Limits::public_bot()] {
        for text in [
            "loop (n: 1d100) while n == 1 do () give n",
            "loop (n: 1d2) while n == 1 do () give n",
            "loop (x: 1) while 1d50 > 1 do (x: 2 * x) give x",
            "loop (x: 9223372036854775800) while 1d3 > 1 do (x: x + 1) give x",
            "loop (n: 0) while 1d3 > 1 do (n: n + 10 / (8 - rounds)) give n",
            "loop (p: 1..2) while 1d9 > 1 do (p: p | p) give count(p)",
        ] {
            let program = Compiler::new().limits(limits).compile(text).unwrap();
            let mut roller = Roller::seeded(1);
            let alone = (0..2_000)
                .find_map(|_| roller.roll(&program).err())
                .unwrap();
            let filling = roller.fill(&program, &mut [0; 2_000]).unwrap_err();
            assert_eq!(
                (filling.kind(), filling.span()),
                (alone.kind(), alone.span()),
                "{text}"
            );
        }
    }
}

#[test]
fn a_loop_that_is_sure_never_to_end_is_refused() {
    for text in [
        "loop (n: 1) while n > 0 do (n: 1d6)",
        "loop (hp: 10) while hp > 0 do (hp: hp + 1d6)",
        "loop () while 1d6 < 7 do ()",
        "let n = 1d4 in 1 + loop (p: 2d6) while count(p) > 0 do (p: p | n) give n",
        "loop (n: 0) while n < 3 do (n: n + 1) give loop () while n > 1 do () give 1",
    ] {
        assert_eq!(
            dicevm::compile(text).unwrap_err().kind(),
            ErrorKind::Endless,
            "{text}"
        );
    }
    let endless = "loop (n: 1) while n > 0 do (n: 1d6) give n";
    for text in [
        format!("if 1d6 == 6 then {endless} else 0"),
        format!("repeat(1d2 - 1, {endless})"),
        format!("for x in 2d6 where x == 6 give {endless}"),
        format!("loop (m: 1d6) while m == 6 do (m: {endless}) give m"),
        "loop (n: 1) while n > 0 do (n: 1d6 - 1)".to_owned(),
        "loop (n: 1) while n < 1000000000 do (n: n + 1)".to_owned(),
    ] {
        compiled(&text);
    }
}

#[test]
fn bounds_of_loops_are_close() {
    for (text, min, max, exact) in [
        (
            "loop (hp: 10) while hp > 0 do (hp: hp - 1d6) give rounds",
            Some(2),
            Some(10),
            true,
        ),
        (
            "loop (hp: 10) while hp > 0 do (hp: hp - 1d6 + 1) give hp",
            Some(-4),
            Some(0),
            true,
        ),
        (
            "loop (hp: 10) while hp > 0 do (hp: hp - 1d6 + 1) give rounds",
            Some(2),
            None,
            false,
        ),
        (
            "loop (sum: 0) while rounds < 100000 do (sum: sum + 1d6) give sum",
            Some(0),
            Some(600_000),
            false,
        ),
    ] {
        let mut limits = Limits::default();
        limits.odds_work = 10_000_000;
        let bounds = Compiler::new()
            .limits(limits)
            .compile(text)
            .unwrap()
            .bounds();
        assert_eq!(
            (bounds.min, bounds.max, bounds.exact),
            (min, max, exact),
            "{text}"
        );
    }
}

#[test]
fn an_average_is_exact_where_the_odds_bear_it_out() {
    for (text, mean) in [
        ("loop () while 1d6 < 6 do () give rounds", 5.0),
        (
            "loop (sum: 0) while 1d4 > 1 do (sum: sum + 1d6) give sum",
            10.5,
        ),
        (
            "loop (size: 6) while size > 0 do if 1d(size) <= 2 then (size: match(size, 6: 4, 4: 0)) else () give rounds",
            5.0,
        ),
    ] {
        let average = compiled(text).average().unwrap();
        let odds = compiled(text).distribution().unwrap();
        assert!(
            average.exact && (average.value - mean).abs() < 1e-9 && odds.deviation_is_sure(),
            "{text}: {average:?}"
        );
    }
    // The first has no mean, and the tail of the second hides a tenth of a round.
    for text in [
        "loop (prize: 1) while 1d2 > 1 do (prize: 2 * prize) give prize",
        "loop (n: 0) while 1d2 > 1 do (n: n + (rounds == 49) * 100000000000000) give n",
    ] {
        assert!(
            !compiled(text).average().is_ok_and(|average| average.exact),
            "{text}"
        );
    }
}

#[test]
fn an_estimate_takes_as_many_rolls_as_the_budget_allows() {
    let mut limits = Limits::default();
    limits.odds_memory = 1;
    let program = Compiler::new()
        .limits(limits)
        .compile("loop () while 1d6 < 6 do () give rounds")
        .unwrap();
    let average = program.average().unwrap();
    assert!(
        !average.exact && (average.value - 5.0).abs() < 0.1,
        "{average:?}"
    );
}

#[test]
fn analysis_of_loops_in_loops_stops_at_its_budget() {
    let nest = |inner: String, _| {
        format!("(loop (a: 0, b: 1) while a < 1 do (a: a + b, b: b + {inner}) give a)")
    };
    let program = compiled(&(0..40).fold("1d2".to_owned(), nest));
    assert_eq!(filled(&mut Roller::seeded(1), &program, 20), [1; 20]);
    assert!(program.bounds().min.is_none_or(|min| min <= 1));
}
