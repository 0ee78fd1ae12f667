//! Templates: their parameters, `fill_with`, and bad values. Random ones are in `properties`.

use std::collections::BTreeMap;

use dicevm::{Compiler, ErrorKind, Roller, Template};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::statistics::{UNLIKELY, fit};

fn template(text: &str) -> Template {
    text.parse()
        .unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[test]
fn the_open_parameters_are_those_in_use_that_have_no_value() {
    let rules = "def hit = 1d20 + @Bonus >= @target.ac\ndef unused = @never";
    let compiler = Compiler::new()
        .rules(rules)
        .unwrap()
        .param("level", 3)
        .param_text("weapon", "1d8");
    let attack = compiler
        .template("＠str + @level + (if hit then @weapon + @STR else 0) # not @this")
        .unwrap();
    assert_eq!(
        attack.params().collect::<Vec<_>>(),
        ["str", "bonus", "target.ac"]
    );
    assert_eq!(
        attack
            .bind(&[2, 0, 21])
            .unwrap()
            .distribution()
            .unwrap()
            .mean(),
        5.0
    );
    assert_eq!(Roller::new().roll_with(&template("7"), &[]).unwrap(), 7);
}

#[test]
fn a_fault_that_no_value_can_cure_is_refused_at_once() {
    for (text, kind) in [
        ("1d6 + @", ErrorKind::Syntax),
        ("(@n)d", ErrorKind::Syntax),
        ("1/0 + @m", ErrorKind::DivisionByZero),
    ] {
        assert_eq!(text.parse::<Template>().unwrap_err().kind(), kind, "{text}");
    }
    assert_eq!(
        Roller::new()
            .roll_with(&template("@m + 9223372036854775807 + 1"), &[-1])
            .unwrap(),
        i64::MAX
    );
}

#[test]
fn the_wrong_number_of_values_is_an_error() {
    let damage = template("(@n)d6+@m");
    let mut roller = Roller::new();
    let wanted = "the template has `@n`, `@m`, so the number of values must be 2, not 1";
    assert_eq!(damage.bind(&[1]).unwrap_err().message(), wanted);
    assert_eq!(
        roller.roll_with(&damage, &[1]).unwrap_err().message(),
        wanted
    );
    assert!(
        roller
            .fill_with(&damage, &[&[1]], &mut [0])
            .unwrap_err()
            .message()
            .ends_with("columns must be 2, not 1")
    );
    let short = roller
        .fill_with(&damage, &[&[1, 2], &[1]], &mut [0; 2])
        .unwrap_err();
    assert_eq!(
        short.message(),
        "the column for `@m` has length 1, but the totals have 2"
    );
    roller.fill_with(&damage, &[&[], &[]], &mut []).unwrap();
}

#[test]
fn fill_with_fits_the_exact_odds_of_each_set_of_values() {
    const ROWS: usize = 100_003;
    let cases: [(&str, &[&[i64]]); 11] = [
        ("(@n)d6+@m", &[&[0, 1, 2, 8], &[-2, 9]]),
        (
            "3 - 2*(@a)d8ro<3 + (@b)d10>=8f=1 + 2d4kh1",
            &[&[0, 3], &[1, 31]],
        ),
        // Too many dice for a lane, and too large a sum.
        ("(@n)d6", &[&[1, 32]]),
        ("(@n)d1100", &[&[1, 31]]),
        ("@m - (@n)d6! - @k + @m", &[&[1, 5], &[1, 3], &[0, 100]]),
        ("(@n)d(@s)kh(@k)", &[&[2, 5], &[4, 20], &[1, 2]]),
        (
            "let r = 1d20 in if r == 20 then (2*@n)d6 else if r + @m >= 15 then (@n)d6 else 0",
            &[&[1, 3], &[0, 7]],
        ),
        ("1d20 + @m", &[&[-5, 0, 5]]),
        // Values that lie far apart, shifts that are large, and totals with no headroom.
        ("1d6 * @a + 1d4 * @b", &[&[1, 1_000_000, -7], &[2, 1 << 40]]),
        ("(@n)d4 + @m", &[&[1, 2], &[3, 1 << 50]]),
        ("9223372036854775000 + 1d6 + @m", &[&[-3, 3]]),
    ];
    let mut random = Pcg64Mcg::seed_from_u64(1);
    for (text, choices) in cases {
        let column = |values: &&[i64]| {
            (0..ROWS)
                .map(|_| *values.choose(&mut random).unwrap())
                .collect()
        };
        let template = template(text);
        let columns: Vec<Vec<i64>> = choices.iter().map(column).collect();
        let columns: Vec<_> = columns.iter().map(Vec::as_slice).collect();
        let mut totals = vec![0; ROWS];
        Roller::seeded(1)
            .fill_with(&template, &columns, &mut totals)
            .unwrap();

        let mut by_values = BTreeMap::<Vec<i64>, Vec<i64>>::new();
        for (row, &total) in totals.iter().enumerate() {
            by_values
                .entry(columns.iter().map(|column| column[row]).collect())
                .or_default()
                .push(total);
        }
        for (values, totals) in by_values {
            let odds = template.bind(&values).unwrap().distribution().unwrap();
            assert!(
                fit(&totals, &odds.pmf().iter().copied().collect()) > UNLIKELY,
                "{text} with {values:?}"
            );
        }

        // What the template has kept from the first time changes nothing.
        let mut again = vec![0; ROWS];
        Roller::seeded(1)
            .fill_with(&template, &columns, &mut again)
            .unwrap();
        assert!(again == totals, "{text}");
    }
}

#[test]
fn a_bad_value_is_an_error_in_its_row() {
    for (text, bad, kind) in [
        ("(@n)d6 + 1", -1, ErrorKind::Invalid),
        ("(@n)d6", 1 << 40, ErrorKind::Limit),
        ("1d6 / @n", 0, ErrorKind::DivisionByZero),
        ("6 / (1d1 - @n + 1)", 2, ErrorKind::DivisionByZero),
        ("1d6 + @n", i64::MAX, ErrorKind::Overflow),
    ] {
        for row in [0, 17, 40_000] {
            let mut column = vec![1; 50_000];
            (column[row], column[row + 5]) = (bad, bad);
            let error = Roller::seeded(1)
                .fill_with(&template(text), &[&column], &mut vec![0; 50_000])
                .unwrap_err();
            let alone = Roller::seeded(1)
                .roll_with(&template(text), &[bad])
                .unwrap_err();
            assert_eq!(
                (error.kind(), error.row(), error.span()),
                (kind, Some(row), alone.span()),
                "{text}"
            );
            assert_eq!(error.message(), format!("row {row}: {}", alone.message()));
        }
    }
}

#[test]
fn threads_share_a_template_with_more_values_than_it_keeps() {
    let scaled = template("1d1 * @a + 1d1 * @b * 10000");
    std::thread::scope(|scope| {
        for seed in 0..3 {
            let scaled = scaled.clone();
            scope.spawn(move || {
                let mut random = Pcg64Mcg::seed_from_u64(seed);
                let mut roller = Roller::seeded(seed);
                for _ in 0..5_000 {
                    let [a, b] = [(); 2].map(|()| random.random_range(-30..30));
                    assert_eq!(roller.roll_with(&scaled, &[a, b]).unwrap(), a + 10_000 * b);
                }
            });
        }
    });
}

#[test]
fn a_template_is_saved_with_its_open_parameters() {
    let template = Compiler::new()
        .param("m", 2)
        .critical(true)
        .template("(@n)d1+@m")
        .unwrap();
    let copy: Template = serde_json::from_str(&serde_json::to_string(&template).unwrap()).unwrap();
    assert!(copy.params().eq(["n"]));
    assert_eq!(Roller::seeded(1).roll_with(&copy, &[3]), Ok(8));

    let saved = serde_json::from_str(r#"{"expr": "(@n)d6", "limits": {"dice": 5000}}"#).unwrap();
    let loaded = Compiler::new()
        .limits(dicevm::Limits::public_bot())
        .load_template(&saved)
        .unwrap();
    assert_eq!(loaded.bind(&[5_000]).unwrap_err().kind(), ErrorKind::Limit);
}
