//! Random ways to read two bound pools, `p` and `q`. The other generators seldom use one pool many times.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// In a form, `N` is a number, `P` a pool, `C` a comparison and `K` a small constant.
/// `X` is a number that may read the element `x`, or the name `x`.
const NUMBERS: &[&str] = &[
    "(P + 0)",
    "count(P)",
    "count(P C K)",
    "count(P C N)",
    "nth(P, K)",
    "nth(P, N)",
    "max(P)",
    "min(P)",
    "commonest(P)",
    "(N + N)",
    "(N - N)",
    "(N * N)",
    "(N * -K)",
    "(N / 2)",
    "(N / (abs(N) + 1))",
    "(N % 3)",
    "(N C N)",
    "(N C K)",
    "(N and N)",
    "(N or not N)",
    "abs(N - K)",
    "max(N, N)",
    "min(N, N, K)",
    "(if N C N then N else N)",
    "match(N, ..1: N, 2..4: K, else: N)",
    "(let x = N in X)",
    "(let p = P in N)",
    "(let r = (a: N, b: P) in r.a + max(r.b))",
    "((for x in P give X) + 0)",
];
const NUMBERS_WITH_DICE: &[&str] = &[
    "(N + 1d2)",
    "(if N C K then 1d2 else N)",
    "(count(P C 1d3))",
    "((min(abs(N), 1))d2 + 0)",
    "(6 / N)",
    "(loop (n: 0) while rounds < 2 do (n: n + N) give n)",
];
const POOLS: &[&str] = &[
    "(P | P)",
    "(P | N)",
    "(N, N, K)",
    "((P)kh(K))",
    "((P)kl(K))",
    "((P)dh(K))",
    "((P)dl(count(P C K)))",
    "((P)kh(abs(N)))",
    "((P)min2)",
    "distinct(P)",
    "sets(P)",
    "runs(P)",
    "without(P, P)",
    "(for x in P where x C N)",
    "(for x in P where x C K give x % 3 - 1)",
    "(for x in 1..3 give nth(P, x))",
    "(if N C K then P else P)",
    "(min(P)..min(max(P), 4))",
];
const POOLS_WITH_DICE: &[&str] = &[
    "(for x in (P)kh2 give if x C K then 1d2 else x)",
    "deal(1, P | 0)",
    "(P | 1d2)",
];
const OF_X: &[&str] = &[
    "(x * N)",
    "(x C N)",
    "(max(x, N) - x)",
    "count(P C x)",
    "(if x C K then N else x)",
];
const RESULTS: &[&str] = &[
    "N",
    "N",
    "N + N",
    "(a: N, b: N)",
    "each(P)",
    r#"if N C N then "a" else "b""#,
];

/// Few enough ways to fall for brute force.
pub const SMALL_POOLS: &[&str] = &[
    "2d4",
    "3d3",
    "2dF",
    "3d3kh2",
    "2d{1,1,2,7}",
    "(1d2)d3",
    "2d5u",
    "deal(2, (1, 1, 2, 3, 3))",
    "(1d2 | 1d5)",
    "(1d3, 2)",
    "repeat(2, 2d2)",
];
/// Too many to list, for any two of them.
pub const LARGE_POOLS: &[&str] = &[
    "8d10",
    "9d8",
    "12d6",
    "7d12kh6",
    "6d20u",
    "deal(8, 1..13 | 1..13)",
    "(5d8 | 4d10)",
];

pub struct Readings {
    random: Pcg64Mcg,
    /// Whether the body may roll dice of its own, or fail.
    has_dice: bool,
}

impl Readings {
    pub fn new(seed: u64, has_dice: bool) -> Self {
        Self {
            random: Pcg64Mcg::seed_from_u64(seed),
            has_dice,
        }
    }

    /// A program that binds two of the `pools`, and reads them to this `depth`.
    pub fn program(&mut self, pools: &[&str], depth: u32) -> String {
        let [p, q] = [(); 2].map(|()| *pools.choose(&mut self.random).unwrap());
        format!(
            "let p = {p} in let q = {q} in {}",
            self.fill_in(RESULTS, depth)
        )
    }

    /// One of the `forms`, with its blanks filled.
    fn fill_in(&mut self, forms: &[&str], depth: u32) -> String {
        let form = forms.choose(&mut self.random).unwrap();
        form.chars()
            .map(|letter| self.blank(letter, depth))
            .collect()
    }

    fn blank(&mut self, letter: char, depth: u32) -> String {
        let depth = self.random.random_range(depth.saturating_sub(1)..=depth);
        let has_dice = self.has_dice && self.random.random_ratio(1, 12);
        match (letter, depth.checked_sub(1)) {
            ('N', None) => {
                self.fill_in(&["K", "max(P)", "nth(P, K)", "count(P C K)", "(P + 0)"], 0)
            }
            ('N', Some(depth)) => {
                self.fill_in(if has_dice { NUMBERS_WITH_DICE } else { NUMBERS }, depth)
            }
            ('P', None) => self.fill_in(&["p", "q"], 0),
            ('P', Some(depth)) => {
                self.fill_in(if has_dice { POOLS_WITH_DICE } else { POOLS }, depth)
            }
            ('X', _) => self.fill_in(OF_X, depth.saturating_sub(1)),
            ('C', _) => self.fill_in(&["==", "<>", "<", "<=", ">", ">="], 0),
            ('K', _) => self.random.random_range(1..=3).to_string(),
            _ => letter.to_string(),
        }
    }
}
