//! Tables of thousands of arms, and other long chains. Each works in every engine, with work in
//! proportion to its length and with no recursion, since a browser's stack cannot grow.

use dicevm::{Compiler, Dialect, Limits, Outcome, Program, Roller};

const ARMS: i64 = 10_000;

fn joined(count: i64, between: &str, piece: impl Fn(i64) -> String) -> String {
    (1..=count).map(piece).collect::<Vec<_>>().join(between)
}

/// The program that is just this definition, under the default limits but for `odds_work`. That is cut to a
/// tenth, which going through the arms for each value would pass many times over.
fn from_rules(body: &str) -> Program {
    let limits = Limits::default().with_odds_work(200_000_000);
    Compiler::new()
        .limits(limits)
        .rules(&format!("def table = {body}"))
        .unwrap()
        .compile("table")
        .unwrap()
}

/// Fails if `work` recurses more than a few levels. Only a build with debug assertions counts them.
fn without_recursion(work: impl FnOnce()) {
    #[cfg(debug_assertions)]
    {
        let depth = dicevm_vm::deepest_recursion(work);
        assert!(depth <= 40, "{depth} levels");
    }
    #[cfg(not(debug_assertions))]
    work();
}

/// Checks each engine against the known range and mean of a `program`.
fn check_every_engine(program: &Program, min: i64, max: i64, mean: f64) {
    let roll = Roller::seeded(1).trace(program).unwrap();
    assert_eq!(Roller::seeded(1).roll(program), Ok(roll.total()));
    assert!(!roll.markdown().is_empty() && serde_json::to_string(&roll).is_ok());

    let odds = program.distribution().unwrap();
    assert!(
        (odds.mean() - mean).abs() < 1e-6,
        "{} for {mean}",
        odds.mean()
    );
    assert!(program.fractions().is_ok());
    let bounds = program.bounds();
    assert_eq!(
        (bounds.min, bounds.max, bounds.exact),
        (Some(min), Some(max), true)
    );
    let average = program.average().unwrap();
    assert!(average.exact && (average.value - mean).abs() < 1e-6);

    let mut totals = vec![0; 2_000];
    Roller::seeded(1).fill(program, &mut totals).unwrap();
    assert!(totals.iter().all(|total| (min..=max).contains(total)));
    let sampled = totals.iter().sum::<i64>() as f64 / 2_000.0;
    assert!(
        (sampled - mean).abs() <= 0.05 * (max - min) as f64,
        "{sampled} for {mean}"
    );
}

fn check_table(body: &str, min: i64, max: i64, mean: f64) {
    without_recursion(|| check_every_engine(&from_rules(body), min, max, mean));
}

#[test]
fn a_table_of_numbers() {
    check_table(
        &format!(
            "match(d{ARMS}, {})",
            joined(ARMS, ", ", |n| format!("{n}: {n}"))
        ),
        1,
        ARMS,
        5_000.5,
    );
}

#[test]
fn a_table_of_ranges_with_rolled_values() {
    let arms = joined(ARMS, ",\n  ", |n| {
        format!("{}..{}: 1d4 + {n}", 3 * n - 2, 3 * n)
    });
    check_table(
        &format!("match(d{}, {arms})", 3 * ARMS),
        2,
        ARMS + 4,
        5_003.0,
    );
}

#[test]
fn a_table_of_words() {
    let arms = joined(ARMS, ",\n  ", |n| {
        format!("{n}: \"the treasure that is number {n}\"")
    });
    let program = from_rules(&format!("match(d{ARMS}, {arms})"));
    without_recursion(|| check_every_engine(&program, 0, ARMS - 1, 4_999.5));
    let roll = Roller::seeded(1).trace_faces(&program, &[7_777]).unwrap();
    assert_eq!(
        roll.outcome(),
        Outcome::Word("the treasure that is number 7777".into())
    );
}

#[test]
fn a_table_on_words() {
    let faces = joined(ARMS, ", ", |n| format!("\"w{n}\""));
    let arms = joined(ARMS, ", ", |n| format!("\"w{n}\": {n}"));
    check_table(&format!("match(d{{{faces}}}, {arms})"), 1, ARMS, 5_000.5);
}

#[test]
fn a_table_of_records() {
    let arms = joined(ARMS, ", ", |n| format!("{n}: (gold: {n}, gems: 1d2)"));
    check_table(&format!("match(d{ARMS}, {arms})"), 1, ARMS, 5_000.5);
}

#[test]
fn chains_of_else_if() {
    let tests: [fn(i64) -> String; 3] = [
        |n| format!("x == {n}"),
        |n| format!("x <= {n}"),
        |n| format!("x > {} and not x > {n}", n - 1),
    ];
    for test in tests {
        let chain = joined(ARMS - 1, " ", |n| format!("if {} then {n} else", test(n)));
        check_table(
            &format!("let x = d{ARMS} in {chain} {ARMS}"),
            1,
            ARMS,
            5_000.5,
        );
    }
    check_table(
        &format!(
            "{} 2",
            joined(2_000, " ", |_| "if d2 == 1 then 1 else".into())
        ),
        1,
        2,
        1.0,
    );
}

#[test]
fn a_chain_as_the_next_state_of_a_loop() {
    let chain = joined(1_000, " ", |_| "if d2 == 1 then (a: a + 1) else".into());
    check_table(
        &format!("loop (a: 0) while a < 3 do {chain} (a: a + 1) give a"),
        3,
        3,
        3.0,
    );
}

#[test]
fn sums_of_quotients() {
    let sum = "d1/d1+".repeat(1_600) + "1";
    for (dialect, text) in [
        (Dialect::Standard, &format!("floor({sum})")),
        (Dialect::Roll20, &sum),
        (Dialect::D20, &sum),
    ] {
        let compiler = Compiler::new().dialect(dialect);
        without_recursion(|| {
            check_every_engine(&compiler.compile(text).unwrap(), 1_601, 1_601, 1_601.0)
        });
    }
}

/// The parser recurses here, since this is nesting. The engines need not.
#[test]
fn a_match_in_each_else() {
    let program = dicevm::compile(&format!(
        "{}1{}",
        "match(d2, 1: 0, else: ".repeat(195),
        ")".repeat(195)
    ))
    .unwrap();
    without_recursion(|| check_every_engine(&program, 0, 1, 0.0));
}

/// Adding 0 to the name hides each test from the lookup, so the same chain runs one test at a time.
#[test]
fn a_lookup_gives_the_very_rolls_and_odds_of_the_tests_that_it_skips() {
    let test = |n: i64| match n % 6 {
        0 => format!("X == {}", n * 7 % 90),
        1 => format!("X >= {} and X <= {}", n * 5 % 90, n * 5 % 90 + 3),
        2 => format!("X == {n} or X > {}", 130 - n),
        3 => format!("X < {}", n / 4 - 5),
        4 => format!("not X != {}", n + 20),
        _ => "X >= 9223372036854775807 or X == 5000000000".to_owned(),
    };
    let values: [fn(i64) -> String; 4] = [
        |n| n.to_string(),
        |n| {
            if n % 3 == 0 {
                n.to_string()
            } else {
                format!("{}d6 + x", n % 4)
            }
        },
        |n| format!("(a: {n}, b: {}d4)", n % 3),
        |n| format!("(if d2 == 1 then {n} else d8)"),
    ];
    for subject in [
        "let x = d100 - 8 in",
        "let p = 2d6 in let x = 9 * nth(p, 1) + nth(p, 2) in",
    ] {
        for value in values {
            let chain = joined(40, " ", |n| {
                format!("if {} then {} else", test(n), value(n))
            });
            let text = format!("{subject} {chain} {}", value(41));
            let [searched, plain] =
                ["x", "(x + 0)"].map(|name| dicevm::compile(&text.replace('X', name)).unwrap());
            assert!(
                searched.disassemble().contains("look up")
                    && !plain.disassemble().contains("look up")
            );
            let results = |program: &Program| {
                let mut roller = Roller::seeded(3);
                let mut totals = vec![0; 1_000];
                roller.fill(program, &mut totals).unwrap();
                totals.extend((0..500).map(|_| roller.roll(program).unwrap()));
                let fractions = program.fractions().unwrap();
                (
                    totals,
                    (-10..130)
                        .map(|total| fractions.at_least(total))
                        .collect::<Vec<_>>(),
                )
            };
            assert_eq!(results(&searched), results(&plain), "{text}");
        }
    }
}
