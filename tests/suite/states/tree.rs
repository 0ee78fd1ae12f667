//! Small programs as trees, with their plain meaning. Their odds come from trying every sequence of draws.

use std::collections::{BTreeMap, BTreeSet};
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
    /// `choose` or `rival`.
    Choose(&'static str, Box<Pool>),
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
    /// From 0 up.
    Range(i64),
    List(Vec<Number>),
    Choose(&'static str, usize, Box<Pool>),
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
            Self::Choose(player, options) => write!(f, "{player}({options})"),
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
            PoolForm::Range(last) => write!(f, "(0..{last})"),
            PoolForm::List(items) => write!(
                f,
                "({})",
                items
                    .iter()
                    .map(Number::to_string)
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            PoolForm::Choose(player, count, options) => write!(f, "{player}({count}, {options})"),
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
    /// It needs a pick, from so many `options`. Unless they `have_order`, the manual does not say which wins a tie.
    Pick {
        player: &'static str,
        options: usize,
        have_order: bool,
    },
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

    fn pick<T>(
        &mut self,
        player: &'static str,
        mut options: Vec<T>,
        have_order: bool,
    ) -> Result<T, Stop> {
        let stop = Stop::Pick {
            player,
            options: options.len(),
            have_order,
        };
        Ok(options.swap_remove(self.draws.next().copied().ok_or(stop)?))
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
            Number::Choose(player, pool) => {
                let options = self.pool(pool)?;
                self.pick(
                    player,
                    options,
                    matches!(pool.form, PoolForm::Range(_) | PoolForm::List(_)),
                )?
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
            PoolForm::Range(last) => values.extend(0..=*last),
            PoolForm::List(items) => {
                for item in items {
                    values.push(self.number(item)?);
                }
            }
            PoolForm::Choose(player, count, pool) => {
                let mut elements = self.pool(pool)?;
                elements.sort_unstable_by(|one, other| other.cmp(one));
                let subset = |mask: u32| -> Vec<i64> {
                    (0..elements.len())
                        .filter(|place| mask >> place & 1 == 1)
                        .map(|place| elements[place])
                        .collect()
                };
                let subsets = (0..1 << elements.len())
                    .map(subset)
                    .filter(|subset| subset.len() == *count);
                let highest_first = subsets.collect::<BTreeSet<_>>().into_iter().rev().collect();
                values = self.pick(player, highest_first, !pool.has_words)?;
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

pub fn mean(chances: &Chances) -> BigRational {
    chances
        .iter()
        .map(|(&total, chance)| chance * BigRational::from_integer(total.into()))
        .sum()
}

/// A search of the whole game tree. A player sees every earlier draw, since those are the path to the choice.
pub struct Search {
    pub runs_left: u32,
    /// Whether options with different odds were equally good, in an order that the manual leaves open.
    pub has_open_tie: bool,
}

impl Search {
    /// The odds of a `program` after these first `draws`, unless that takes too many runs.
    pub fn odds(&mut self, program: &Number, draws: &mut Vec<usize>) -> Option<Chances> {
        self.runs_left = self.runs_left.checked_sub(1)?;
        let mut run = Run {
            draws: draws.iter(),
            names: Vec::new(),
        };
        match run.number(program) {
            Ok(total) => Some([(total, BigRational::one())].into()),
            Err(Stop::Rejected) => Some(Chances::new()),
            Err(Stop::Draw(faces)) => {
                let mut mixed = Chances::new();
                for (total, chance) in self
                    .after_each(faces, program, draws)?
                    .into_iter()
                    .flatten()
                {
                    *mixed.entry(total).or_insert_with(BigRational::zero) +=
                        chance / BigRational::from_integer(faces.into());
                }
                Some(mixed)
            }
            Err(Stop::Pick {
                player,
                options,
                have_order,
            }) => {
                let all = self.after_each(options, program, draws)?;
                let loss = |chances: &&Chances| {
                    if player == "choose" {
                        -mean(chances)
                    } else {
                        mean(chances)
                    }
                };
                let best = all.iter().min_by_key(loss)?;
                self.has_open_tie |= !have_order
                    && all
                        .iter()
                        .any(|other| other != best && mean(other) == mean(best));
                Some(best.clone())
            }
        }
    }

    fn after_each(
        &mut self,
        options: usize,
        program: &Number,
        draws: &mut Vec<usize>,
    ) -> Option<Vec<Chances>> {
        let after = |option| {
            draws.push(option);
            let odds = self.odds(program, draws);
            draws.pop();
            odds
        };
        (0..options).map(after).collect()
    }
}
