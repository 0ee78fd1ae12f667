//! Records, `for` and the pool functions run in columns, with the results, odds and errors of single rolls.

use std::collections::{BTreeMap, BTreeSet};

use dicevm::{Compiler, ErrorKind, Limits, Roller};
use dicevm_vm::{Batch, Machine, Prepared, Simd};

use crate::inner::{generator, prepared};
use crate::pinned::{assert_pinned, hash};
use crate::statistics::{UNLIKELY, filled, fit, fit_uniform};

fn compiled(text: &str) -> Prepared {
    prepared(&dicevm::compile(text).unwrap_or_else(|error| panic!("{text}: {error}")))
}

fn in_columns(text: &str) -> Prepared {
    let program = compiled(text);
    assert!(
        program.fill_strategy().starts_with("in columns"),
        "{text}: {}",
        program.fill_strategy()
    );
    program
}

/// The rows of so many rolls, as `fill` makes them.
fn filled_rows(program: &Prepared, rolls: usize, simd: Simd) -> Vec<Vec<i64>> {
    let mut flat = Vec::new();
    program
        .fill_rows(
            &mut Batch::new(simd),
            &mut Machine::default(),
            &mut generator(1),
            rolls,
            &mut flat,
        )
        .unwrap();
    let (numbers, pools) = program
        .code()
        .record()
        .map_or((1, 0), |fields| (fields.numbers, fields.pools));
    let mut rest = &flat[..];
    let next_row = |_| {
        let len = (0..pools).fold(numbers.into(), |len: usize, _| len + 1 + rest[len] as usize);
        rest.split_off(..len).unwrap().to_vec()
    };
    let rows = (0..rolls).map(next_row).collect();
    assert!(rest.is_empty());
    rows
}

/// Takes a list off the front of a row, and writes it in the notation.
fn take_list(row: &mut &[i64]) -> String {
    let len = *row.split_off_first().unwrap() as usize;
    row.split_off(..len)
        .unwrap()
        .iter()
        .fold("1..0".to_owned(), |list, value| {
            format!("{list} | ({value})")
        })
}

/// Each lane shows its pools `p` and `q` beside `form`, so the scalar VM can be given the very same ones.
fn assert_each_lane_is_as_a_single_roll(form: &str, [p, q]: [&str; 2], rolls: usize) {
    let text = |p: &str, q: &str| {
        format!(
            "let p = ({p}) in let q = ({q}) in (p: each(p), q: each(q), result: each(({form})))"
        )
    };
    let program = in_columns(&text(p, q));
    let rows = filled_rows(&program, rolls, Simd::chosen());
    assert_eq!(rows, filled_rows(&program, rolls, Simd::BASELINE), "{form}");
    for row in rows.into_iter().step_by(7).collect::<BTreeSet<_>>() {
        let mut lists = &row[program.code().record().unwrap().numbers.into()..];
        let known = text(&take_list(&mut lists), &take_list(&mut lists));
        let mut alone = Vec::new();
        compiled(&known)
            .roll_row(&mut Machine::default(), &mut generator(1), &mut alone)
            .unwrap();
        assert_eq!(row, alone, "{known}");
    }
}

#[rustfmt::skip]
const FORMS_WITH_NO_DICE: &[&str] = &[
    "distinct(p)", "sets(p)", "runs(p)", "sets(sets(p | q))", "runs(without(p, q))", "without(p, q)", "without(q, p | p)",
    "count(q)..count(p)", "min(p)..min(p) + count(q) - 1", "deal(count(p), p)", "max(p) - min(q)",
    "for x in p where x > min(q)", "for x in p give x - count(q == x)", "0 + (for x in p where x % 2 == 0 give x / 2)",
    "for x in p where x <> 0 give 12 / x", "for x in p give max(for y in q where y < x give y + count(p == y))",
    "for x in p give count(for n in 1..count(q) where nth(q, n) >= x)", "(for x in p where 0 > count(q))kh2",
    "(for x in p where x > min(q) give (n: 1, sum: x)).sum", "(for x in p give if x > min(q) then (a: 1) else (b: x)).b",
    "if max(p) > max(q) then sets(p) else q | q", "if count(p) > count(q) then 1..0 else distinct(q)",
    "let r = if max(p) > max(q) then (a: p, b: runs(q), n: 1) else (a: q, b: p | p, m: 2) in (r.a | r.b | r.n | r.m)",
    "match(count(p) - count(q), ..-1: p, 0: p | q, 1..: q)",
];

#[test]
fn each_lane_gets_what_a_single_roll_would() {
    // With no gaps, with gaps, at times empty, and in each width of lane.
    let pools = [
        ["7d6", "3d6"],
        ["(1d9-1)d8 .- 4", "(1d4-1)dF"],
        ["9d6kh(1d9)", "2d4!"],
        ["(1d6)d4 .+ 100000", "3d4 .+ 100000"],
        [
            "5d{-5000000000,-1,0,5000000000,5000000001}",
            "(1d3)d{0,5000000000}",
        ],
    ];
    for form in FORMS_WITH_NO_DICE {
        // Bounds cannot tell that a range between two large values is short.
        let pools = if form.starts_with("min(p)..") {
            &pools[..4]
        } else {
            &pools
        };
        pools
            .iter()
            .for_each(|&pools| assert_each_lane_is_as_a_single_roll(form, pools, 300));
    }
}

#[test]
fn long_lists_get_what_a_single_roll_would() {
    for form in [
        "sets(p)",
        "runs(p)",
        "without(p, q)",
        "without(p, (q)kh200)",
    ] {
        assert_each_lane_is_as_a_single_roll(form, ["(200+1d60)d300", "201d300"], 30);
    }
}

#[rustfmt::skip]
const FORMS_WITH_DICE: &[&str] = &[
    "each(deal(3, 1..6))", "each(deal(1d4-1, 1..1d3+2))", "each(deal(2, 5d4kh3))", "each(deal(2, without(1..6, 2d6)))",
    "deal(2, (1, 100000, 7))", "deal(2, (1, 5000000000, 7))", "each(deal(2, deal(3, (1, 1, 2, 3, 5))))",
    "let deck = 1..5 in let hand = deal(2, deck) in (mine: each(hand), yours: each(deal(2, without(deck, hand))))",
    "let n = 1d6 in if n <= 3 then deal(n, 1..3) else 0", "for n in 1..3 give deal(n, 1..3)",
    "each(for x in 3d4 give 1d(x))", "each(for x in (1d3)d4 where 1d4 <= x give x + 1d2)", "for x in 1d3! give 1d2",
    "for x in 1..1d3 give (for y in 1..x where 1d2 == 1 give y)", "for x in 3d4kh2 give (low: x < 3, extra: 1d(x))",
    "repeat(1d3, (a: 1d2, b: 1d3))", "3d{(), (hit: 1), (hit: 1, luck: -1)}", "d{\"a\", \"b\", \"a\"}",
    "if 1d3 == 1 then (a: each(2d3), b: 1) else if 1d2 == 1 then (a: each(1..1d2), c: 1d2) else (a: each(3d2kh1), b: 1d4)",
    "match(1d4, 1: 1d6, 2..3: 10, 4: 2d2)", "let n = 1d6 in if n < 3 then match(n, 1: 5, 2: 7) else 0",
    "each(sets(5d4))", "each(runs(5d6))", "each(distinct(4d4))", "each(without(4d4, 2d4))", "(a: 1d6 + 1, b: 1d2 + 5)",
];

#[test]
fn whole_results_have_the_exact_odds() {
    for text in FORMS_WITH_DICE {
        let program = in_columns(text);
        let odds =
            dicevm_vm::odds(program.code()).unwrap_or_else(|problem| panic!("{text}: {problem:?}"));
        let rows = odds.rows.unwrap_or(
            odds.outcomes
                .iter()
                .map(|&(total, chance)| ([total].into(), chance))
                .collect(),
        );
        let places: BTreeMap<&[i64], i64> = rows.iter().map(|(row, _)| &row[..]).zip(0..).collect();
        let place_of = |row: &Vec<i64>| places.get(&row[..]).copied().unwrap_or(-1);
        let seen: Vec<_> = filled_rows(&program, 40_001, Simd::chosen())
            .iter()
            .map(place_of)
            .collect();
        assert!(
            fit(
                &seen,
                &(0..).zip(rows.iter().map(|&(_, chance)| chance)).collect()
            ) > UNLIKELY,
            "{text}"
        );
    }
}

#[test]
fn fill_gives_the_first_number_of_the_same_rows() {
    for (text, rolls) in FORMS_WITH_DICE
        .iter()
        .flat_map(|text| [(text, 15), (text, 600)])
    {
        let program = in_columns(text);
        let mut totals = vec![0; rolls];
        program
            .fill(
                &mut Batch::new(Simd::chosen()),
                &mut Machine::default(),
                &mut generator(1),
                &mut totals,
            )
            .unwrap();
        let firsts: Vec<_> = filled_rows(&program, rolls, Simd::chosen())
            .iter()
            .map(|row| row[0])
            .collect();
        assert_eq!(totals, firsts, "{text}");
    }
}

#[test]
fn a_seed_keeps_the_fill_of_each_form_while_the_stream_stays() {
    // A deal shows the order in which `without` leaves its rows, on each side of its choice of kernel.
    let long_lists = [
        "deal(3, without(402d300, 200d300))",
        "deal(3, without(402d300, 201d300))",
    ];
    let pin = |text: &&str| {
        let hash_of = |rolls| hash(&filled_rows(&in_columns(text), rolls, Simd::chosen()).concat());
        format!("{text}\n  {:016x} {:016x}\n", hash_of(16), hash_of(600))
    };
    assert_pinned(
        "lists",
        FORMS_WITH_DICE.iter().chain(&long_lists).map(pin).collect(),
    );
}

#[test]
fn bounds_and_means_by_formula_are_true() {
    let mut means = 0;
    for text in
        FORMS_WITH_DICE
            .iter()
            .chain(&["for x in 4d6 give 1d4", "0 + (3..9)", "0 + sets(7d6)"])
    {
        let program = compiled(text);
        let odds = dicevm_vm::odds(program.code()).unwrap();
        let [low, high] = dicevm_vm::outer_bounds(program.code(), &mut 1_000_000_000);
        let least = odds.outcomes[0].0;
        let most = odds.outcomes[odds.outcomes.len() - 1].0;
        assert!(
            low.value.is_none_or(|low| low <= least) && high.value.is_none_or(|high| high >= most),
            "{text}"
        );
        assert!(!low.exact || low.value == Some(least), "{text}");
        assert!(
            !high.exact || high.value == odds.is_complete.then_some(most),
            "{text}"
        );
        if let Some(mean) = dicevm_vm::mean_by_formula(program.code(), &mut 1_000_000_000) {
            let true_mean: f64 = odds
                .outcomes
                .iter()
                .map(|&(total, chance)| total as f64 * chance)
                .sum();
            assert!(
                (mean - true_mean).abs() <= 1e-9 * true_mean.abs().max(1.0),
                "{text}"
            );
            means += 1;
        }
    }
    assert!(means >= 3);
}

#[test]
fn a_card_from_a_large_deck_is_fair() {
    // Without rejection, some places would have 4 words of 16 bits and the others 3.
    let text = "deal(1, 0..19999)";
    in_columns(text);
    let cards = filled(
        &mut Roller::seeded(1),
        &dicevm::compile(text).unwrap(),
        20_000,
    );
    let has_four_words = |card: &i64| {
        ((card + 1) * 65_536 + 19_999) / 20_000 - (card * 65_536 + 19_999) / 20_000 == 4
    };
    let favoured: Vec<_> = cards
        .iter()
        .map(|card| has_four_words(card).into())
        .collect();
    let share = f64::from(65_536 % 20_000) / 20_000.0;
    assert!(fit(&favoured, &[(0, 1.0 - share), (1, share)].into()) > UNLIKELY);
    assert!(fit_uniform(cards.iter().map(|card| card / 1_000), 20) > UNLIKELY);
}

#[test]
fn a_lane_that_fails_gives_the_error_of_a_single_roll() {
    #[rustfmt::skip]
    let programs = [
        "deal(1d4, 1..3)", "deal(1d4-2, 1..3)", "deal(2, distinct(3d3))", "match(1d6, 1..5: 0)", "for x in 3d6 give 1 / (x - 1)",
        "match(d{\"a\", \"b\"}, \"a\": 1)", "for x in 2d4 where 1d(x - 1) > 1", "(if 1d2 == 1 then 2d4 else deal(2, 3d4))!",
        "(if 1d2 == 1 then 2d4 else for x in 2d4 give x)r1", "(if 1d2 == 1 then 2d4 else distinct(2d4))uo",
    ];
    for text in programs {
        let program = compiled(text);
        let mut machine = Machine::default();
        let mut dice = generator(1);
        let alone = (0..1_000)
            .find_map(|_| program.roll(&mut machine, &mut dice).err())
            .unwrap();
        let filling = program.fill(
            &mut Batch::new(Simd::chosen()),
            &mut machine,
            &mut dice,
            &mut [0; 1_000],
        );
        assert_eq!(
            format!("{:?}", filling.unwrap_err()),
            format!("{alone:?}"),
            "{text}"
        );
        assert_eq!(
            dicevm_vm::mean_by_formula(program.code(), &mut 1_000_000_000),
            None,
            "{text}"
        );
    }
}

/// Columns count nothing, so they may run only where no roll can pass a limit.
#[test]
fn no_limit_that_a_single_roll_passes_lets_columns_run() {
    let with_pools =
        |form| format!("let p = 7d6kh5 in let q = 3d6 in (p: each(p), result: each(({form})))");
    for text in FORMS_WITH_NO_DICE
        .iter()
        .map(with_pools)
        .chain(FORMS_WITH_DICE.iter().map(|&text| text.to_owned()))
    {
        let setters: [fn(&mut Limits, u64); 2] =
            [|limits, n| limits.dice = n, |limits, n| limits.steps = n];
        for set in setters {
            let under = |limit: u64| {
                let mut limits = Limits::default();
                set(&mut limits, limit);
                Compiler::new().limits(limits).compile(&text).ok()
            };
            let mut refused = 0;
            let mut allowed = 1 << 20;
            while allowed - refused > 1 {
                let limit = (refused + allowed) / 2;
                let is_allowed = under(limit)
                    .is_some_and(|program| !dicevm_vm::may_pass_limits(prepared(&program).code()));
                *if is_allowed {
                    &mut allowed
                } else {
                    &mut refused
                } = limit;
            }
            let program = under(allowed).unwrap();
            let mut roller = Roller::seeded(1);
            assert!(
                (0..300).all(|_| roller.roll(&program).is_ok()),
                "{text} under {allowed}"
            );
        }
    }
}

#[test]
fn what_columns_cannot_hold_goes_roll_by_roll() {
    let fields: Vec<_> = (0..250).map(|field| format!("f{field}: each(p)")).collect();
    let many_lists = format!("let p = 1000d6 in ({})", fields.join(", "));
    for text in ["count(1..500000 + 1d6)", "deal(2, 1..500000)", &many_lists] {
        assert_eq!(
            compiled(text).fill_strategy(),
            "roll by roll, because its pools are too large",
            "{text}"
        );
    }
    let cubed = dicevm::compile(
        "let p = 1..1d2 + 200 in for a in p give for b in p give for c in p give 1",
    )
    .unwrap();
    assert_eq!(
        Roller::seeded(1)
            .fill(&cubed, &mut [0; 16])
            .unwrap_err()
            .kind(),
        ErrorKind::Limit
    );
}

#[test]
fn the_published_questions_run_in_narrow_lanes() {
    for line in include_str!("../cases/questions.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let text = case["expr"].as_str().unwrap();
        if !text.contains("loop") {
            assert_eq!(
                compiled(text).fill_strategy(),
                "in columns of 16-bit lanes",
                "{text}"
            );
        }
    }
}
