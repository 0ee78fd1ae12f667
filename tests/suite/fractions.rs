//! Exact arithmetic against fractions worked out here. Brute force cannot check it, since that runs
//! the same rewritten bytecode as every engine.

use dicevm::{ErrorKind, Roller};
use num_integer::Integer;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// A numerator, and a denominator above 0.
type Fraction = (i128, i128);

/// Random arithmetic, with the faces that its dice are to show. Its value is `None` if it divides by 0.
fn arithmetic(rng: &mut Pcg64Mcg, depth: u32, faces: &mut Vec<i64>) -> (String, Option<Fraction>) {
    if depth == 0 {
        let number = rng.random_range(1..=6);
        return match rng.random_range(0..4) {
            0 => (format!("{number}"), Some((number.into(), 1))),
            1 => (format!("0.{number}"), Some((number.into(), 10))),
            _ => {
                faces.push(number);
                ("(1d6-3)".to_owned(), Some((i128::from(number) - 3, 1)))
            }
        };
    }
    let left_depth = rng.random_range(0..depth);
    let right_depth = rng.random_range(0..depth);
    let (left, x) = arithmetic(rng, left_depth, faces);
    let (right, y) = arithmetic(rng, right_depth, faces);
    type Operator = fn(Fraction, Fraction) -> Fraction;
    let forms: [(&str, Operator); 8] = [
        ("(L + R)", |(a, b), (c, d)| (a * d + c * b, b * d)),
        ("(L - R)", |(a, b), (c, d)| (a * d - c * b, b * d)),
        ("(L * -R)", |(a, b), (c, d)| (-a * c, b * d)),
        ("(L / R)", |(a, b), (c, d)| {
            (a * d * c.signum(), b * c.abs())
        }),
        ("(L**2 + abs(R))", |(a, b), (c, d)| {
            (a * a * d + c.abs() * b * b, b * b * d)
        }),
        ("min(L, R)", |(a, b), (c, d)| ((a * d).min(c * b), b * d)),
        ("max(L, R)", |(a, b), (c, d)| ((a * d).max(c * b), b * d)),
        ("(L < R)", |(a, b), (c, d)| ((a * d < c * b).into(), 1)),
    ];
    let (form, operator) = forms[rng.random_range(0..forms.len())];
    let value = x
        .zip(y)
        .map(|(x, y)| operator(x, y))
        .filter(|&(_, denominator)| denominator != 0);
    (form.replace('L', &left).replace('R', &right), value)
}

#[test]
fn rounding_functions_round_the_exact_value() {
    type Rounding = fn(Fraction) -> i128;
    let roundings: [(&str, Rounding); 3] = [
        ("floor", |(a, b)| Integer::div_floor(&a, &b)),
        ("ceil", |(a, b)| Integer::div_ceil(&a, &b)),
        ("round", |(a, b)| a.signum() * ((2 * a.abs() + b) / (2 * b))),
    ];
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    for _ in 0..3_000 {
        let mut faces = Vec::new();
        let (inner, value) = arithmetic(&mut rng, 3, &mut faces);
        for (function, round) in roundings {
            let text = format!("{function}({inner})");
            let roll = dicevm::compile(&text)
                .and_then(|program| Roller::seeded(0).trace_faces(&program, &faces));
            let total = roll
                .map(|roll| i128::from(roll.total()))
                .map_err(|error| error.kind());
            assert_eq!(
                total,
                value.map(round).ok_or(ErrorKind::DivisionByZero),
                "{text} with {faces:?}"
            );
        }
    }
}
