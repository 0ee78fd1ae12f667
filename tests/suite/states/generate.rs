//! Random small programs, whose odds must be those of their plain meaning.

use dicevm::{Compiler, ErrorKind};
use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::tree::{self, Chances, Number, Pool, PoolForm, Search};
use super::{check_every_engine, rational};

#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Number,
    /// It has at least so many elements.
    Pool {
        has_words: bool,
        least: usize,
    },
}

struct Generator {
    random: Pcg64Mcg,
    names: Vec<Bound>,
    makes_choices: bool,
}

impl Generator {
    fn below(&mut self, end: usize) -> usize {
        self.random.random_range(0..end)
    }

    fn with_name<T>(&mut self, name: Bound, body: impl FnOnce(&mut Self) -> T) -> T {
        self.names.push(name);
        let made = body(self);
        self.names.pop();
        made
    }

    fn some_name(&mut self, fits: impl Fn(Bound) -> bool) -> Option<usize> {
        let names: Vec<_> = (0..self.names.len())
            .filter(|&name| fits(self.names[name]))
            .collect();
        (!names.is_empty()).then(|| names[self.below(names.len())])
    }

    fn player(&mut self) -> &'static str {
        ["choose", "choose", "rival"][self.below(3)]
    }

    fn choice(&mut self) -> Number {
        let form = match self.below(4) {
            0 | 1 => PoolForm::Range(1 + self.below(2) as i64),
            2 => PoolForm::List(vec![self.leaf(), self.leaf()]),
            _ => match self.pool(1, false) {
                (pool, 1..) => pool.form,
                _ => PoolForm::Range(1),
            },
        };
        Number::Choose(
            self.player(),
            Box::new(Pool {
                has_words: false,
                form,
            }),
        )
    }

    fn leaf(&mut self) -> Number {
        if self.makes_choices && self.below(6) == 0 {
            return self.choice();
        }
        match (self.below(5), self.some_name(|name| name == Bound::Number)) {
            (0, _) => Number::Constant(self.below(4) as i64),
            (2.., Some(name)) => Number::Name(name),
            _ => Number::Die(2 + self.below(2) as i64),
        }
    }

    fn test(&mut self, depth: usize) -> Number {
        Number::Operator('>', Box::new([self.number(depth), self.leaf()]))
    }

    /// A number that may have a condition, as the result of a program may.
    fn result(&mut self, depth: usize) -> Number {
        match self.below(6) {
            _ if depth == 0 => self.leaf(),
            0 | 1 if !self.makes_choices || self.below(3) == 0 => {
                Number::Given(Box::new([self.number(depth - 1), self.test(depth - 1)]))
            }
            _ => self.block(depth - 1, Self::result),
        }
    }

    /// A form whose own value is that of a `body`.
    fn block(&mut self, depth: usize, body: fn(&mut Self, usize) -> Number) -> Number {
        let name = self.names.len();
        match self.below(7) {
            0 => Number::If(Box::new([
                self.test(depth),
                body(self, depth),
                body(self, depth),
            ])),
            1 => {
                let one = self.below(2) as i64;
                Number::Match(
                    [one, 2, 4],
                    Box::new([self.number(depth), body(self, depth), body(self, depth)]),
                )
            }
            2 | 3 => {
                let value = self.number(depth);
                Number::Let(
                    name,
                    Box::new([value, self.with_name(Bound::Number, |it| body(it, depth))]),
                )
            }
            4 | 5 => {
                let has_words = self.below(3) == 0;
                let (pool, least) = self.pool(depth, has_words);
                let body = self.with_name(Bound::Pool { has_words, least }, |it| body(it, depth));
                Number::LetPool(name, Box::new(pool), Box::new(body))
            }
            _ => {
                let first = self.leaf();
                self.with_name(Bound::Number, |it| {
                    let test = it.test(depth.min(1));
                    Number::Loop(
                        name,
                        Box::new([first, test, it.number(depth), body(it, depth)]),
                    )
                })
            }
        }
    }

    fn number(&mut self, depth: usize) -> Number {
        let Some(depth) = depth.checked_sub(1) else {
            return self.leaf();
        };
        match self.below(11) {
            0 => self.leaf(),
            1 | 2 => {
                let sign = ['+', '-', '*', '>'][self.below(4)];
                Number::Operator(sign, Box::new([self.number(depth), self.number(depth)]))
            }
            3 => Number::Total(Box::new(self.pool(depth, false).0)),
            4 => Number::Highest(Box::new(self.pool(depth, false).0)),
            5 => {
                let has_words = self.below(2) == 0;
                Number::Count(
                    Box::new(self.pool(depth, has_words).0),
                    self.below(3) as i64,
                )
            }
            6 => {
                let function = ["max", "min"][self.below(2)];
                let records = (0..2 + self.below(2)).map(|_| [self.leaf(), self.leaf()]);
                Number::BestRecord(function, records.collect())
            }
            7 => Number::Repeat(Box::new([self.leaf(), self.number(depth)])),
            _ => self.block(depth, Self::number),
        }
    }

    /// A pool, and the fewest elements that it can have.
    fn pool(&mut self, depth: usize, has_words: bool) -> (Pool, usize) {
        let is_alike =
            |name| matches!(name, Bound::Pool { has_words: theirs, .. } if theirs == has_words);
        let (form, least) = match (
            self.below(if depth == 0 { 4 } else { 8 }),
            self.some_name(is_alike),
        ) {
            (0 | 1, Some(name)) if let Bound::Pool { least, .. } = self.names[name] => {
                (PoolForm::Name(name), least)
            }
            (0 | 2, _) => (PoolForm::Dice(2), 2),
            (4 | 5, _) => {
                let (deck, least) = self.pool(depth - 1, has_words);
                let cards = least.min(1 + self.below(2));
                if self.makes_choices && self.below(2) == 0 {
                    (
                        PoolForm::Choose(self.player(), cards, Box::new(deck)),
                        cards,
                    )
                } else {
                    (PoolForm::Deal(cards, Box::new(deck)), cards)
                }
            }
            (6, _) => {
                let pools = [
                    self.pool(depth - 1, has_words).0,
                    self.pool(depth - 1, has_words).0,
                ];
                (PoolForm::Without(Box::new(pools)), 0)
            }
            (7, _) if !has_words => {
                let (pool, least) = self.pool(depth - 1, false);
                let value = self.with_name(Bound::Number, |it| it.number(depth - 1));
                (
                    PoolForm::For(self.names.len(), Box::new(pool), Box::new(value)),
                    least,
                )
            }
            _ => {
                let part = |_| {
                    let value = if has_words {
                        Number::Constant(self.below(3) as i64)
                    } else {
                        self.leaf()
                    };
                    (1 + self.below(2), value)
                };
                let parts: Vec<_> = (0..2).map(part).collect();
                let size = parts.iter().map(|(copies, _)| copies).sum();
                (PoolForm::Copies(parts), size)
            }
        };
        (Pool { has_words, form }, least)
    }
}

/// Whether the program could be checked. It cannot if it has too many sequences of draws, or never passes its tests.
fn check(tree: &Number) -> bool {
    let mut search = Search {
        runs_left: 3_000,
        has_open_tie: false,
    };
    let Some(chances) = search.odds(tree, &mut Vec::new()) else {
        return false;
    };
    let text = tree.to_string();
    let compiled = Compiler::new().literal().compile(&text);
    if let Err(error) = compiled.clone().and_then(|program| program.distribution())
        && [
            "`given` cannot come after a choice",
            "depends on the order of this pool",
        ]
        .iter()
        .any(|cause| error.message().contains(cause))
    {
        return false;
    }
    let passing: BigRational = chances.values().sum();
    if passing.is_zero() {
        let error = compiled
            .and_then(|program| program.distribution())
            .expect_err(&text);
        assert_eq!(error.kind(), ErrorKind::Endless, "{text}: {error}");
        return false;
    }
    let program = compiled.unwrap_or_else(|error| panic!("{text}: {error}"));
    let due: Chances = chances
        .into_iter()
        .map(|(total, chance)| (total, chance / &passing))
        .collect();
    let fractions = program
        .fractions()
        .unwrap_or_else(|error| panic!("{text}: {error}"));
    let found = fractions
        .totals()
        .map(|(total, chance)| (total.floor(), rational(chance)));
    let found: Chances = found.collect();
    assert_eq!(tree::mean(&found), tree::mean(&due), "{text}");
    assert!(found == due || search.has_open_tie, "{text}");
    assert!(
        fractions
            .given()
            .is_none_or(|given| rational(given) == passing),
        "{text}"
    );
    check_every_engine(
        &program,
        &found
            .iter()
            .map(|(&total, chance)| (total, chance.to_f64().unwrap()))
            .collect(),
    );
    // A field that is not played for changes no pick.
    if fractions.given().is_none() {
        let with_field = format!("let n = {text} in (score: n, other: n + 1d2)");
        let odds = Compiler::new()
            .literal()
            .compile(&with_field)
            .unwrap()
            .fractions()
            .unwrap();
        assert!(
            odds.totals()
                .map(|(total, chance)| (total.floor(), rational(chance)))
                .eq(found),
            "{with_field}"
        );
    }
    // Each state that best play comes to is in just one row of its strategy.
    for choice in program
        .strategy()
        .unwrap_or_else(|error| panic!("{text}: {error}"))
        .choices
    {
        assert!(
            (choice.rows.iter().map(|row| row.times).sum::<f64>() - choice.times).abs() < 1e-9,
            "{text}"
        );
    }
    true
}

/// `PROPTEST_CASES` asks for more programs.
fn check_programs(makes_choices: bool) {
    let cases = crate::properties::setting("PROPTEST_CASES", 1_000);
    let seed = crate::properties::setting("PROPTEST_RNG_SEED", 1);
    let mut generator = Generator {
        random: Pcg64Mcg::seed_from_u64(seed.into()),
        names: Vec::new(),
        makes_choices,
    };
    let checked = (0..cases).filter(|_| check(&generator.result(3))).count();
    assert!(checked > cases as usize / 3, "only {checked} were checked");
}

#[test]
fn conditions_and_decks_agree_with_brute_force() {
    check_programs(false);
}

#[test]
fn best_play_agrees_with_a_search_of_the_game_tree() {
    check_programs(true);
}
