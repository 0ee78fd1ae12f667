//! Small programs as trees, with their plain meaning. Their odds come from trying every sequence of draws.

use std::collections::BTreeMap;
use std::fmt;

use num_rational::BigRational;
use num_traits::{One, Zero};

/// A pool of words holds the index of each word here.
pub const WORDS: [&str; 3] = ["ash", "elm", "oak"];

/// A name is the index of its value among those that are bound.
pub enum Number {
    Constant(i64),
    Die(i64),
    Name(usize),
    Operator(char, Box<[Number; 2]>),
    If(Box<[Number; 3]>),
    /// The first branch is for the two values and all from the third up.
    Match([i64; 3], Box<[Number; 3]>),
    Let(usize, Box<[Number; 2]>),
    LetPool(usize, Box<Pool>, Box<Number>),
    Total(Box<Pool>),
    Highest(Box<Pool>),
    Count(Box<Pool>, i64),
    /// The second field of the record that `max` or `min` picks.
    BestRecord(&'static str, Vec<[Number; 2]>),
    /// The first state, the test, the next state and the result of a loop of at most two rounds.
    Loop(usize, Box<[Number; 4]>),
    Repeat(Box<[Number; 2]>),
    Given(Box<[Number; 2]>),
}

pub struct Pool {
    pub has_words: bool,
    pub form: PoolForm,
}

pub enum PoolForm {
    /// So many d3, or dice with a face for each word.
    Dice(i64),
    /// `N of X`, for each part.
    Copies(Vec<(usize, Number)>),
    Name(usize),
    Deal(usize, Box<Pool>),
    Without(Box<[Pool; 2]>),
    For(usize, Box<Pool>, Box<Number>),
}

fn element(value: &dyn fmt::Display, has_words: bool) -> String {
    match value.to_string() {
        index if has_words => format!("\"{}\"", WORDS[index.parse::<usize>().unwrap()]),
        number => number,
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "{value}"),
            Self::Die(sides) => write!(f, "(1d{sides} + 0)"),
            Self::Name(name) => write!(f, "n{name}"),
            Self::Operator(sign, parts) => write!(f, "({} {sign} {})", parts[0], parts[1]),
            Self::If(parts) => write!(f, "(if {} then {} else {})", parts[0], parts[1], parts[2]),
            Self::Match([one, two, rest], parts) => write!(
                f,
                "match({}, {one} | {two} | {rest}..: {}, else: {})",
                parts[0], parts[1], parts[2]
            ),
            Self::Let(name, parts) => write!(f, "(let n{name} = {} in {})", parts[0], parts[1]),
            Self::LetPool(name, pool, body) => write!(f, "(let n{name} = {pool} in {body})"),
            Self::Total(pool) => write!(f, "sum({pool})"),
            Self::Highest(pool) => write!(f, "max({pool})"),
            Self::Count(pool, value) => {
                write!(f, "count(({pool}) == {})", element(value, pool.has_words))
            }
            Self::BestRecord(function, records) => {
                let records: Vec<_> = records
                    .iter()
                    .map(|[a, b]| format!("(a: {a}, b: {b})"))
                    .collect();
                write!(f, "({function}({}).b)", records.join(", "))
            }
            Self::Loop(name, parts) => {
                let [first, test, next, result] = &**parts;
                let left = format!("left{name}");
                write!(
                    f,
                    "(loop (n{name}: {first}, {left}: 2) while {left} > 0 and {test} "
                )?;
                write!(f, "do (n{name}: {next}, {left}: {left} - 1) give {result})")
            }
            Self::Repeat(parts) => write!(f, "sum(repeat(abs({}) % 3, {}))", parts[0], parts[1]),
            Self::Given(parts) => write!(f, "({} given {})", parts[0], parts[1]),
        }
    }
}

impl fmt::Display for Pool {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.form {
            PoolForm::Dice(count) if self.has_words => {
                write!(f, "{count}d{{\"{}\"}}", WORDS.join("\", \""))
            }
            PoolForm::Dice(count) => write!(f, "{count}d3"),
            PoolForm::Copies(parts) => {
                let part = |(copies, value): &(usize, Number)| {
                    format!("{copies} of {}", element(value, self.has_words))
                };
                write!(
                    f,
                    "({})",
                    parts.iter().map(part).collect::<Vec<_>>().join(", ")
                )
            }
            PoolForm::Name(name) => write!(f, "n{name}"),
            PoolForm::Deal(cards, deck) => write!(f, "deal({cards}, {deck})"),
            PoolForm::Without(pools) => write!(f, "without({}, {})", pools[0], pools[1]),
            PoolForm::For(name, pool, value) => write!(f, "(for n{name} in {pool} give {value})"),
        }
    }
}

/// Why a run did not come to a result.
enum Stop {
    /// It needs a further draw, from so many.
    Draw(usize),
    /// The test of a `given` failed.
    Rejected,
}

/// One run, whose draws are known. A number that is bound is a list of one.
struct Run<'a> {
    draws: std::slice::Iter<'a, usize>,
    names: Vec<Vec<i64>>,
}

impl Run<'_> {
    fn draw(&mut self, options: usize) -> Result<usize, Stop> {
        self.draws.next().copied().ok_or(Stop::Draw(options))
    }

    fn with_name(&mut self, value: Vec<i64>, body: &Number) -> Result<i64, Stop> {
        self.names.push(value);
        let result = self.number(body);
        self.names.pop();
        result
    }

    fn number(&mut self, number: &Number) -> Result<i64, Stop> {
        Ok(match number {
            Number::Constant(value) => *value,
            Number::Die(sides) => self.draw(*sides as usize)? as i64 + 1,
            Number::Name(name) => self.names[*name][0],
            Number::Operator(sign, parts) => {
                let left = self.number(&parts[0])?;
                let right = self.number(&parts[1])?;
                match sign {
                    '+' => left + right,
                    '-' => left - right,
                    '*' => left * right,
                    _ => (left > right).into(),
                }
            }
            Number::If(parts) => {
                let holds = self.number(&parts[0])? != 0;
                self.number(&parts[if holds { 1 } else { 2 }])?
            }
            Number::Match([one, two, rest], parts) => {
                let subject = self.number(&parts[0])?;
                let holds = subject == *one || subject == *two || subject >= *rest;
                self.number(&parts[if holds { 1 } else { 2 }])?
            }
            Number::Let(_, parts) => {
                let value = self.number(&parts[0])?;
                self.with_name(vec![value], &parts[1])?
            }
            Number::LetPool(_, pool, body) => {
                let values = self.pool(pool)?;
                self.with_name(values, body)?
            }
            Number::Total(pool) => self.pool(pool)?.iter().sum(),
            Number::Highest(pool) => self.pool(pool)?.into_iter().max().unwrap_or(0),
            Number::Count(pool, wanted) => self
                .pool(pool)?
                .iter()
                .filter(|&value| value == wanted)
                .count() as i64,
            Number::BestRecord(function, records) => {
                let sign = if *function == "max" { -1 } else { 1 };
                let mut rolled = Vec::new();
                for [a, b] in records {
                    rolled.push((sign * self.number(a)?, self.number(b)?));
                }
                rolled.into_iter().min_by_key(|&(a, _)| a).unwrap().1
            }
            Number::Loop(_, parts) => {
                let [first, test, next, result] = &**parts;
                let mut state = self.number(first)?;
                for _ in 0..2 {
                    if self.with_name(vec![state], test)? == 0 {
                        break;
                    }
                    state = self.with_name(vec![state], next)?;
                }
                self.with_name(vec![state], result)?
            }
            Number::Repeat(parts) => {
                let rounds = self.number(&parts[0])?.abs() % 3;
                (0..rounds)
                    .map(|_| self.number(&parts[1]))
                    .sum::<Result<_, _>>()?
            }
            Number::Given(parts) => {
                if self.number(&parts[1])? == 0 {
                    return Err(Stop::Rejected);
                }
                self.number(&parts[0])?
            }
        })
    }

    fn pool(&mut self, pool: &Pool) -> Result<Vec<i64>, Stop> {
        let mut values = Vec::new();
        match &pool.form {
            PoolForm::Dice(count) => {
                for _ in 0..*count {
                    values.push(self.draw(3)? as i64 + i64::from(!pool.has_words));
                }
            }
            PoolForm::Copies(parts) => {
                for (copies, value) in parts {
                    values.extend(vec![self.number(value)?; *copies]);
                }
            }
            PoolForm::Name(name) => values.clone_from(&self.names[*name]),
            PoolForm::Deal(cards, deck) => {
                let mut deck = self.pool(deck)?;
                for _ in 0..*cards {
                    values.push(deck.remove(self.draw(deck.len())?));
                }
            }
            PoolForm::Without(pools) => {
                values = self.pool(&pools[0])?;
                for unwanted in self.pool(&pools[1])? {
                    if let Some(place) = values.iter().position(|&value| value == unwanted) {
                        values.remove(place);
                    }
                }
            }
            PoolForm::For(_, pool, value) => {
                for element in self.pool(pool)? {
                    values.push(self.with_name(vec![element], value)?);
                }
            }
        }
        Ok(values)
    }
}

/// The chance of each total. Those of rejected rolls are left out, so they may add up to less than 1.
pub type Chances = BTreeMap<i64, BigRational>;

/// The odds of a `program` after these first `draws`, unless that takes more runs than are `left`.
pub fn odds(program: &Number, draws: &mut Vec<usize>, left: &mut u32) -> Option<Chances> {
    *left = left.checked_sub(1)?;
    let mut run = Run {
        draws: draws.iter(),
        names: Vec::new(),
    };
    let options = match run.number(program) {
        Ok(total) => return Some([(total, BigRational::one())].into()),
        Err(Stop::Rejected) => return Some(Chances::new()),
        Err(Stop::Draw(options)) => options,
    };
    let mut after_each = Vec::new();
    for option in 0..options {
        draws.push(option);
        after_each.push(odds(program, draws, left)?);
        draws.pop();
    }
    let mut mixed = Chances::new();
    for (total, chance) in after_each.into_iter().flatten() {
        *mixed.entry(total).or_insert_with(BigRational::zero) +=
            chance / BigRational::from_integer(options.into());
    }
    Some(mixed)
}
