//! What a tree of game rules means, by the manual alone.
//!
//! Every engine runs the compiler's bytecode, so they would all agree on a program that was compiled
//! wrongly. This walks the tree instead, and shares no code with them. It notes the faces that it
//! draws, and the compiled program must give the same outcome on those faces.

mod names;
mod value;

use dicevm::{Error, ErrorKind, Outcome, Program, Roller};

use self::names::{Binding, Names};
use self::value::{Value, compare, function};
use super::Sample;
use super::kind::{Kind, field};
use super::tree::{Arm, Expr, Fields};

/// Why a roll has no value.
#[derive(Debug)]
pub enum Stop {
    /// The manual says that it is an error.
    Error,
    /// It overflows or may pass a limit. A program that never needs the value may still succeed.
    TooLarge,
}

/// Rolls a sample of the family `Rules` with `die`, which shows a face from 1 to its argument, and
/// holds what was `compiled` from it to the result. Returns whether it could.
pub fn check(
    sample: &Sample,
    compiled: &Result<Program, Error>,
    die: &mut dyn FnMut(i64) -> i64,
) -> bool {
    let mut roll = Roll {
        die,
        faces: Vec::new(),
        steps_left: 5_000,
    };
    let expected = roll.value(&sample.tree, &Names::default());
    let faces = roll.faces;
    let traced = compiled
        .clone()
        .and_then(|program| Roller::seeded(0).trace_faces(&program, &faces));
    match (expected, traced) {
        (Err(Stop::TooLarge), _) => return false,
        (Ok(value), Ok(traced)) => {
            let words = words_of(sample);
            let expected = (outcome(&value, &words), total(&value, &words));
            assert_eq!(
                (traced.outcome(), traced.total()),
                expected,
                "{sample} on {faces:?}"
            );
        }
        (Err(Stop::Error), Ok(traced)) => panic!(
            "{sample} on {faces:?} must fail, but gives {}",
            traced.outcome()
        ),
        (expected, Err(error)) => assert!(
            expected.is_err()
                && matches!(
                    error.kind(),
                    ErrorKind::Invalid | ErrorKind::DivisionByZero | ErrorKind::Overflow
                ),
            "{sample} on {faces:?}: {error}"
        ),
    }
    true
}

/// Each word as it is first spelled, in order of first appearance.
fn words_of(sample: &Sample) -> Vec<String> {
    let text: String = sample
        .definitions
        .iter()
        .map(ToString::to_string)
        .chain([sample.tree.to_string()])
        .collect();
    let mut words: Vec<String> = Vec::new();
    for word in text.split('"').skip(1).step_by(2) {
        if place(word, &words).is_none() {
            words.push(word.to_owned());
        }
    }
    words
}

fn place(word: &str, words: &[String]) -> Option<usize> {
    words
        .iter()
        .position(|known| known.eq_ignore_ascii_case(word))
}

fn outcome(value: &Value, words: &[String]) -> Outcome {
    match value {
        Value::Number(_) | Value::Pool(_) => Outcome::Number(value.total()),
        Value::Word(word) => Outcome::Word(words[place(word, words).unwrap()].clone()),
        Value::Shown(values) => Outcome::List(values.clone()),
        Value::Record(fields) => Outcome::Record(
            fields
                .iter()
                .map(|(name, value)| (name.to_string(), outcome(value, words)))
                .collect(),
        ),
    }
}

fn total(value: &Value, words: &[String]) -> i64 {
    match value {
        Value::Number(_) | Value::Pool(_) | Value::Shown(_) => value.total(),
        Value::Word(word) => place(word, words).unwrap() as i64,
        Value::Record(fields) => fields.first().map_or(0, |(_, first)| total(first, words)),
    }
}

struct Roll<'a> {
    die: &'a mut dyn FnMut(i64) -> i64,
    faces: Vec<i64>,
    steps_left: u32,
}

impl Roll<'_> {
    fn draw(&mut self, sides: i64) -> i64 {
        let face = (self.die)(sides);
        self.faces.push(face);
        face
    }

    fn number(&mut self, tree: &Expr, names: &Names) -> Result<i64, Stop> {
        Ok(self.value(tree, names)?.total())
    }

    fn count(&mut self, tree: &Expr, names: &Names) -> Result<usize, Stop> {
        self.number(tree, names)?
            .try_into()
            .map_err(|_| Stop::Error)
    }

    fn holds(&mut self, test: &Expr, names: &Names) -> Result<bool, Stop> {
        Ok(self.number(test, names)? != 0)
    }

    fn fields(&mut self, fields: &Fields<Expr>, names: &Names) -> Result<Fields<Value>, Stop> {
        fields
            .iter()
            .map(|(name, tree)| Ok((*name, self.value(tree, names)?)))
            .collect()
    }

    /// The value, as the kind that all of the tree's branches share.
    fn value(&mut self, tree: &Expr, names: &Names) -> Result<Value, Stop> {
        Ok(self.branch(tree, names)?.to(&names.kind_of(tree)))
    }

    /// The value of the branch that is taken, which lacks the fields that only the others have.
    fn branch(&mut self, tree: &Expr, names: &Names) -> Result<Value, Stop> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Stop::TooLarge)?;
        match tree {
            Expr::Number(number) => Ok(Value::Number(*number)),
            Expr::Word(word) => Ok(Value::Word(word)),
            Expr::Name(name) => match names.get(name) {
                Binding::Rolled(value) => Ok(value.clone()),
                Binding::Afresh(tree, names) => self.branch(tree, names),
                Binding::Unrolled(_) => unreachable!("only its kind is wanted"),
            },
            Expr::Parameter(_, value) => self.value(value, names),
            Expr::Notation(text, _) => unreachable!("{text} is not a tree"),
            Expr::Dice(count, sides) => {
                Value::pool((0..self.count(count, names)?).map(|_| self.draw(*sides)))
            }
            Expr::SymbolDice(count, faces) => {
                let mut shown = Vec::new();
                for _ in 0..self.count(count, names)? {
                    let place = self.draw(faces.len() as i64);
                    shown.push(self.value(&faces[place as usize - 1], names)?);
                }
                match names.kind_of(tree) {
                    Kind::Word => Ok(shown.remove(0)),
                    record => Value::gather(&shown, &record),
                }
            }
            Expr::Keep(pool, end, count) => Ok(self
                .value(pool, names)?
                .keep(end, self.count(count, names)?)),
            Expr::Count(pool, sign, number) => {
                let pool = self.value(pool, names)?.elements();
                let number = self.number(number, names)?;
                Ok(Value::Number(
                    pool.iter()
                        .filter(|&&element| compare(element, sign, number))
                        .count() as i64,
                ))
            }
            Expr::Operator(left, "and", right) => Ok(Value::Number(
                (self.holds(left, names)? && self.holds(right, names)?).into(),
            )),
            Expr::Operator(left, "or", right) => Ok(Value::Number(
                (self.holds(left, names)? || self.holds(right, names)?).into(),
            )),
            Expr::Operator(left, sign, right) => {
                let left = self.value(left, names)?;
                let right = self.value(right, names)?;
                match names.kind_of(tree) {
                    record @ Kind::Record(_) => left.to(&record).operate(sign, &right.to(&record)),
                    _ => left.operate(sign, &right),
                }
            }
            Expr::Function("repeat", arguments) => {
                let rounds = (0..self.count(&arguments[0], names)?)
                    .map(|_| self.value(&arguments[1], names));
                Value::gather(
                    &rounds.collect::<Result<Vec<_>, _>>()?,
                    &names.kind_of(tree),
                )
            }
            Expr::Function("deal", arguments) => {
                let cards = self.count(&arguments[0], names)?;
                let mut deck = self.value(&arguments[1], names)?.elements();
                if cards > deck.len() {
                    return Err(Stop::Error);
                }
                Value::pool(
                    (0..cards).map(|_| deck.remove(self.draw(deck.len() as i64) as usize - 1)),
                )
            }
            Expr::Function(name, arguments) => {
                let arguments = arguments.iter().map(|argument| self.value(argument, names));
                Ok(function(name, &arguments.collect::<Result<Vec<_>, _>>()?))
            }
            Expr::Record(fields) => self.fields(fields, names).map(Value::Record),
            Expr::Field(record, name) => Ok(field(self.value(record, names)?.fields(), name)
                .unwrap()
                .clone()),
            Expr::If(test, then, otherwise) => {
                let taken = if self.holds(test, names)? {
                    then
                } else {
                    otherwise
                };
                self.branch(taken, names)
            }
            Expr::Match(subject, arms) => {
                let subject = self.value(subject, names)?;
                self.branch(
                    &arms
                        .iter()
                        .find(|(arm, _)| arm.holds(&subject))
                        .ok_or(Stop::Error)?
                        .1,
                    names,
                )
            }
            Expr::Let(name, value, body) => {
                let value = self.value(value, names)?;
                self.branch(body, &names.with([(*name, value)]))
            }
            Expr::For {
                name,
                pool,
                test,
                value,
            } => {
                let mut given = Vec::new();
                for element in self
                    .value(pool, names)?
                    .elements()
                    .into_iter()
                    .map(Value::Number)
                {
                    let names = &names.with([(*name, element.clone())]);
                    if test
                        .as_ref()
                        .map_or(Ok(true), |test| self.holds(test, names))?
                    {
                        given.push(
                            value
                                .as_ref()
                                .map_or(Ok(element), |value| self.value(value, names))?,
                        );
                    }
                }
                Value::gather(&given, &names.kind_of(tree))
            }
            Expr::Loop {
                state,
                test,
                next,
                result,
            } => {
                let mut state = self.fields(state, names)?;
                let mut rounds = 0;
                loop {
                    let names = &names
                        .with(state.clone())
                        .with([("rounds", Value::Number(rounds))]);
                    if !self.holds(test, names)? {
                        return result
                            .as_ref()
                            .map_or(Ok(Value::Record(state)), |result| self.value(result, names));
                    }
                    let changes = self.branch(next, names)?;
                    for (name, value) in &mut state {
                        let Some(given) = field(changes.fields(), name) else {
                            continue;
                        };
                        let is_number =
                            |branch: &Kind| field(branch.fields(), name) == Some(&Kind::Number);
                        let is_total = names.branches(next).iter().any(is_number);
                        *value = if is_total {
                            given.to(&Kind::Number)
                        } else {
                            given.clone()
                        }
                        .to(&value.kind());
                    }
                    rounds += 1;
                }
            }
            Expr::Call(definition, given) => {
                let mut inner = Names::default();
                for (argument, tree) in definition.arguments.iter().zip(given) {
                    let binding = if argument.is_rolled_afresh {
                        Binding::Afresh(tree, names.clone())
                    } else {
                        Binding::Rolled(self.value(tree, names)?)
                    };
                    inner = inner.and(argument.name, binding);
                }
                self.branch(&definition.body, &inner)
            }
        }
    }
}

impl Arm {
    fn holds(self, subject: &Value) -> bool {
        match self {
            Self::Number(number) => subject.total() == number,
            Self::Between(low, high) => (low..=high).contains(&subject.total()),
            Self::From(low) => subject.total() >= low,
            Self::UpTo(high) => subject.total() <= high,
            Self::Word(word) => {
                matches!(subject, Value::Word(shown) if shown.eq_ignore_ascii_case(word))
            }
            Self::Else => true,
        }
    }
}
