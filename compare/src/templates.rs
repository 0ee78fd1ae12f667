//! Templates whose values change at every roll, against hand-written loops.

use std::hint::black_box;
use std::ops::RangeInclusive;

use dicevm::{Compiler, Roller};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::race::{batches, race_all};
use crate::table::{Table, code, number, ratio};

/// Too many for the processor to learn their order.
const ROWS: usize = 1 << 16;

pub fn against_loops() {
    let mut table = Table::new(
        "Templates with random values, in ns a roll",
        &[
            "Template",
            "By hand",
            "`fill_with`",
            "Faster by",
            "`roll_with`",
            "Time against by hand",
        ],
    );
    row(&mut table, "(@n)d6+@m", [1..=8, -2..=9], |rng, [n, m]| {
        sum(rng, n, 6) + m
    });
    row(&mut table, "(@n)d10-@m", [1..=12, 0..=30], |rng, [n, m]| {
        sum(rng, n, 10) - m
    });
    row(
        &mut table,
        "@m+(@n)d4+1d8",
        [-5..=5, 0..=10],
        |rng, [m, n]| m + sum(rng, n, 4) + sum(rng, 1, 8),
    );
    row(
        &mut table,
        "(@a)d6+(@b)d8+@m",
        [1..=8, 0..=3, -2..=9],
        |rng, [a, b, m]| sum(rng, a, 6) + sum(rng, b, 8) + m,
    );
    row(&mut table, "(@n)d6*2+@m", [1..=8, -2..=9], |rng, [n, m]| {
        sum(rng, n, 6) * 2 + m
    });
    row(&mut table, "1d20+@m", [-2..=9], |rng, [m]| {
        sum(rng, 1, 20) + m
    });
    row(
        &mut table,
        "(@n)d(@s)+@m",
        [1..=8, 4..=12, -2..=9],
        |rng, [n, s, m]| sum(rng, n, s as i32) + m,
    );
    row(&mut table, "(@n)d10>=@t", [1..=12, 5..=9], |rng, [n, t]| {
        (0..n).filter(|_| sum(rng, 1, 10) >= t).count() as i64
    });
    table.finish_with_means();
}

#[inline(always)]
fn sum(rng: &mut Pcg64Mcg, count: i64, sides: i32) -> i64 {
    (0..count)
        .map(|_| rng.random_range(1..=sides))
        .sum::<i32>()
        .into()
}

/// Each value is drawn evenly from its one of the `ranges`.
fn row<const N: usize>(
    table: &mut Table,
    text: &str,
    ranges: [RangeInclusive<i64>; N],
    by_hand: impl Fn(&mut Pcg64Mcg, [i64; N]) -> i64,
) {
    let template = Compiler::new().template(text).unwrap();
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    let rows: Vec<[i64; N]> = (0..ROWS)
        .map(|_| ranges.clone().map(|range| rng.random_range(range)))
        .collect();
    let columns: [Vec<i64>; N] =
        std::array::from_fn(|place| rows.iter().map(|row| row[place]).collect());
    let columns = columns.each_ref().map(Vec::as_slice);
    let mut filler = Roller::seeded(1);
    let mut roller = Roller::seeded(1);
    let mut totals = vec![0; ROWS];
    let [by_hand, fill, roll] = race_all([
        batches(ROWS as u64, || {
            // A local generator stays in registers, as it would in a user's own loop.
            let mut rng = Pcg64Mcg::from_rng(&mut rng);
            rows.iter()
                .for_each(|&values| _ = black_box(by_hand(&mut rng, values)));
        }),
        batches(ROWS as u64, || {
            filler
                .fill_with(&template, &columns, black_box(&mut totals))
                .unwrap()
        }),
        batches(ROWS as u64, || {
            rows.iter().for_each(|values| {
                _ = black_box(roller.roll_with(black_box(&template), values).unwrap())
            });
        }),
    ]);
    table.row(
        &code(text),
        [
            number(by_hand),
            number(fill),
            ratio(by_hand, fill),
            number(roll),
            ratio(roll, by_hand),
        ],
    );
}
