//! Templates against compiling with the same values.

use std::cell::Cell;

use dicevm::{Compiler, Error, Limits, Program, Roller, Template};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Batch, setting};
use crate::generate::Family::{Mixed, Notation, Rules};

const NAMES: [&str; 3] = ["a", "b", "c"];
const ODD_VALUES: &[i64] = &[
    -1,
    0,
    40,
    1_001,
    1 << 30,
    (1 << 30) + 1,
    -(1 << 30),
    1 << 62,
    i64::MAX,
    i64::MIN,
];

/// The `text` with some of its numbers made parameters, and perhaps with one more added to it.
fn with_parameters(text: &str, random: &mut Pcg64Mcg) -> String {
    let mut opened = String::new();
    for run in text
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
    {
        let is_opened = run[0].is_ascii_digit() && random.random_ratio(1, 4);
        let parameter = is_opened.then(|| format!("(@{})", NAMES.choose(random).unwrap()));
        opened += parameter
            .as_deref()
            .unwrap_or(std::str::from_utf8(run).unwrap());
    }
    opened + ["", "+@m", "-@m", "-(2-@m)+@m"].choose(random).unwrap()
}

fn values(template: &Template, random: &mut Pcg64Mcg) -> Vec<i64> {
    let mut value = || {
        if random.random_ratio(1, 8) {
            *ODD_VALUES.choose(random).unwrap()
        } else {
            random.random_range(1..=6)
        }
    };
    template.params().map(|_| value()).collect()
}

fn shown<T>(result: Result<T, Error>) -> Result<T, String> {
    result.map_err(|error| format!("{:?} {}", error.kind(), error.render()))
}

fn odds(program: Result<Program, Error>) -> Result<Vec<(i64, f64)>, String> {
    shown(
        program
            .and_then(|program| program.distribution())
            .map(|odds| odds.pmf().to_vec()),
    )
}

/// Says how many of the sets of values could be rolled.
fn assert_equals_compiling(compiler: &Compiler, text: &str, random: &mut Pcg64Mcg) -> u32 {
    let mut limits = Limits::public_bot();
    limits.length = 10_000;
    limits.nesting = 200;
    limits.odds_work = 300_000;
    let compiler = compiler.clone().limits(limits);
    let template = match compiler.template(text) {
        Ok(template) => template,
        Err(error) => {
            let given = NAMES
                .iter()
                .chain(&["m"])
                .fold(compiler, |compiler, name| compiler.param(name, 3));
            assert!(
                given.compile(text).is_err(),
                "{text} compiles, but is no template: {error}"
            );
            return 0;
        }
    };
    let mut rolled = 0;
    for seed in 0..8 {
        let values = values(&template, random);
        let given = template
            .params()
            .zip(&values)
            .fold(compiler.clone(), |it, (name, &value)| it.param(name, value));
        let program = given.compile(text);
        assert_eq!(
            odds(template.bind(&values)),
            odds(program.clone()),
            "{text} with {values:?}"
        );

        let mut ours = Roller::seeded(seed);
        let mut theirs = Roller::seeded(seed);
        let mut is_same_roll = || {
            let due = shown(program.clone().and_then(|program| theirs.roll(&program)));
            assert_eq!(
                shown(ours.roll_with(&template, &values)),
                due,
                "{text} with {values:?}"
            );
            due.is_ok()
        };
        rolled += u32::from((0..4).all(|_| is_same_roll()));
    }
    rolled
}

#[test]
fn any_template_has_the_dice_odds_and_errors_of_compiling() {
    let rolled = Cell::new(0);
    for batch in [
        Batch::small(Notation, 1_500),
        Batch::small(Rules, 300),
        Batch::small(Mixed, 200),
    ] {
        batch.run(|sample, _| {
            let mut random = Pcg64Mcg::seed_from_u64(sample.text.bytes().map(u64::from).sum());
            let text = with_parameters(&sample.text, &mut random);
            rolled.update(|count| {
                count + assert_equals_compiling(&sample.compiler(), &text, &mut random)
            });
        });
    }
    assert!(rolled.get() > 6_000, "only {rolled:?} were rolled");
}

/// These take the ways that compile least, which the other programs seldom do.
#[test]
fn any_sum_has_the_dice_odds_and_errors_of_compiling() {
    const SUMMANDS: &[&str] = &[
        "@a",
        "@m",
        "@m",
        "-@m",
        "3",
        "1d20",
        "(@a)d6",
        "(@b)d100",
        "(@c)dF",
        "(@a)d2!",
        "(@b)d6r1",
        "(@a)d6ro<=2",
        "(@b)d10>=8",
        "(@a)d6kh2",
        "(@a)d(@c)",
        "(@b)d8>(@c)",
        "(@c)d20>1d3",
        "((@a)d4[fire]-@m)",
        "2*(@b)d6",
        "(@a)d4u",
        "7/2",
        "max(1d4, 2)",
        "(@a)d4611686018427387904",
        "9223372036854775800",
    ];
    let mut random = Pcg64Mcg::seed_from_u64(setting("PROPTEST_RNG_SEED", 1).into());
    let mut rolled = 0;
    for _ in 0..setting("PROPTEST_CASES", 3_000) {
        let mut text = SUMMANDS.choose(&mut random).unwrap().to_string();
        for _ in 0..random.random_range(0..3) {
            text = text
                + [" + ", " - "].choose(&mut random).unwrap()
                + SUMMANDS.choose(&mut random).unwrap();
        }
        let dialect = if random.random_ratio(1, 4) {
            *dicevm::Dialect::ALL.choose(&mut random).unwrap()
        } else {
            Default::default()
        };
        rolled += assert_equals_compiling(&Compiler::new().dialect(dialect), &text, &mut random);
    }
    assert!(rolled > 12_000, "only {rolled} were rolled");
}
