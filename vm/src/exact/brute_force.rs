//! The last resort: every sequence of faces, through the plain rules.
//!
//! It serves what depends on the order of a pool, which the rest of the engine does not keep: `uo` on
//! dice that are no longer alike, and whether a `for` overflows as it adds up huge values of both signs.
//! A roll is decided by the faces that it draws, so the chance of a result is the sum of the chances of
//! the sequences that give it.

use super::budget::{Budget, price};
use super::chance::{Chance, no_fractions};
use super::dist::{FAINTEST, Mixture};
use super::engine::ValueDist;
use super::pool::ValueCount;
use super::record::{RecordMixture, Row, row_of_pool};
use crate::bytecode::tree::ValueType;
use crate::{Code, ErrorKind, Faces, Fallible, Fields, Machine, Problem, Recorder, Script, Source};

/// A sequence this rare is followed no further, and goes into the tail.
const RAREST: f64 = 1e-18;

/// The odds of the expression at `root`, which gives a number or a record. The named `numbers` have these values.
pub(super) fn odds_of<'b, C: Chance>(
    code: &Code,
    root: usize,
    numbers: &[i64],
    budget: &'b Budget,
) -> Fallible<ValueDist<'b, C>> {
    let ValueType::Record(fields) = code.type_of(root) else {
        let mut totals = Mixture::new(budget);
        totals.tail = for_each_roll(code, root, numbers, budget, |row, chance| {
            totals.add_value(row[0], chance)
        })?;
        return Ok(totals.finish()?.into());
    };
    let mut rows = RecordMixture::with_tail(0.0, budget);
    rows.tail = for_each_roll(code, root, numbers, budget, |row, chance| {
        rows.add_row(tallied(row, fields), chance)
    })?;
    Ok(rows.finish()?.into())
}

/// A roll's row lists each element of a pool. This engine's rows have a count for each value.
fn tallied(row: &[i64], fields: Fields) -> Row {
    let (numbers, mut pools) = row.split_at(fields.numbers.into());
    let mut tallied = Row::from_slice(numbers);
    while let [len, rest @ ..] = pools {
        let (elements, later) = rest.split_at(*len as usize);
        let ascending = elements.chunk_by(i64::eq).rev();
        tallied.extend(row_of_pool(
            &ascending
                .map(|set| ValueCount {
                    value: set[0],
                    count: set.len() as u64,
                })
                .collect(),
        ));
        pools = later;
    }
    tallied
}

/// Hands `take` the row and the chance of each roll. Returns the tail.
fn for_each_roll<C: Chance>(
    code: &Code,
    root: usize,
    numbers: &[i64],
    budget: &Budget,
    mut take: impl FnMut(&[i64], C) -> Fallible<()>,
) -> Fallible<f64> {
    let mut machine = Machine::default();
    let mut recorder = Recorder::default();
    let mut row = Vec::new();
    let mut tail = 0.0;
    // Fractions can lose no sequence, so they give up only on one that looks endless.
    let rarest = if C::IS_EXACT { FAINTEST } else { RAREST };
    let mut odometer = Odometer {
        wheels: Vec::new(),
        drawn: 0,
        chance: 1.0,
        rarest,
    };
    loop {
        row.clear();
        let mut work = 20;
        let source = Source::Scripted(&mut odometer);
        let rolled = machine.roll_expression(code, root, numbers, source, &mut recorder, &mut work);
        budget.charge(work, price::OPERATION)?;
        match rolled {
            Ok(()) => {
                machine.append_row(code, code.type_of(root).fields(), &mut row);
                take(&row, odometer.sequence_chance())?;
            }
            Err(problem) if problem.kind() == ErrorKind::Faces && C::IS_EXACT => {
                let endless = no_fractions(
                    "the order of these dice matters, and they can be drawn again and again",
                );
                return Err(problem.span().into_iter().fold(endless, Problem::at));
            }
            Err(problem) if problem.kind() == ErrorKind::Faces => tail += odometer.chance,
            Err(problem) => return Err(problem),
        }
        if !odometer.advance() {
            return Ok(tail);
        }
    }
}

/// Counts through the sequences of faces. It gains a wheel whenever a roll draws one die more.
struct Odometer {
    wheels: Vec<Wheel>,
    /// How many dice this roll has drawn.
    drawn: usize,
    /// The chance of the faces that it has drawn.
    chance: f64,
    /// The chance under which it draws no more.
    rarest: f64,
}

/// One die of a sequence.
struct Wheel {
    /// Which of its faces it shows, from 0.
    position: u64,
    size: u64,
}

impl Odometer {
    fn sequence_chance<C: Chance>(&self) -> C {
        self.wheels[..self.drawn]
            .iter()
            .fold(C::ONE, |chance, wheel| {
                chance.over(&C::ratio(wheel.size, 1))
            })
    }

    /// Turns to the start of the next sequence, and says whether there is one.
    fn advance(&mut self) -> bool {
        self.drawn = 0;
        self.chance = 1.0;
        while let Some(last) = self.wheels.last_mut() {
            last.position += 1;
            if last.position < last.size {
                return true;
            }
            self.wheels.pop();
        }
        false
    }
}

impl Script for Odometer {
    fn face(&mut self, faces: &Faces) -> Fallible<i64> {
        if self.chance < self.rarest {
            return Err(Problem::new(
                ErrorKind::Faces,
                "the sequence has no more faces",
            ));
        }
        if self.drawn == self.wheels.len() {
            self.wheels.push(Wheel {
                position: 0,
                size: faces.size(),
            });
        }
        let face = faces.nth(self.wheels[self.drawn].position);
        self.chance /= faces.size() as f64;
        self.drawn += 1;
        Ok(face)
    }
}
