//! Brute force: every sequence of faces, through the plain rules.

use std::collections::{BTreeMap, VecDeque};
use std::ops::AddAssign;

use dicevm::{ErrorKind, Outcome, Program, Roller};
use dicevm_vm::{Compare, Faces, Fallible, Machine, Problem, Recorder, Script, Source, Test};
use num_rational::BigRational;
use num_traits::One;

use crate::inner::prepared;

/// Shows the faces of a sequence, then stops the roll and keeps the die that it wanted.
struct Prefix<'a> {
    faces: std::slice::Iter<'a, i64>,
    wanted: Option<Faces>,
}

impl Script for Prefix<'_> {
    fn face(&mut self, faces: &Faces) -> Fallible<i64> {
        self.faces.next().copied().ok_or_else(|| {
            self.wanted = Some(faces.clone());
            Problem::new(ErrorKind::Faces, "")
        })
    }
}

pub trait Chance: Default + One + for<'a> AddAssign<&'a Self> {
    /// The chance of going on to a face that a die has on `ways` of its `sides`.
    fn then(&self, ways: u64, sides: u64) -> Self;
}

impl Chance for f64 {
    fn then(&self, ways: u64, sides: u64) -> Self {
        self * (ways as f64 / sides as f64)
    }
}

impl Chance for BigRational {
    /// Reducing is slow, so it is left until chances are added up.
    fn then(&self, ways: u64, sides: u64) -> Self {
        Self::new_raw(self.numer() * ways, self.denom() * sides)
    }
}

#[derive(Default)]
pub struct BruteForce<C> {
    pub totals: BTreeMap<i64, C>,
    pub outcomes: BTreeMap<Outcome, C>,
    /// The chance of the sequences that end in an error.
    pub failing: C,
    /// The chance of each sequence that was not followed to its end.
    pub unexplored: Vec<C>,
}

/// Tries so many sequences, the shortest first.
pub fn brute_force<C: Chance>(program: &Program, most_tries: usize) -> BruteForce<C> {
    let prepared = prepared(program);
    let mut roller = Roller::seeded(0);
    let mut machine = Machine::default();
    let mut record = Recorder::default();
    let mut found = BruteForce::<C>::default();
    let mut waiting = VecDeque::from([(Vec::new(), C::one())]);
    for _ in 0..most_tries {
        let Some((sequence, chance)) = waiting.pop_front() else {
            break;
        };
        let mut script = Prefix {
            faces: sequence.iter(),
            wanted: None,
        };
        match (
            machine.trace(prepared.code(), Source::Scripted(&mut script), &mut record),
            script.wanted,
        ) {
            (Ok(total), _) => {
                let outcome = if program.has_plain_total() && !program.may_end_on_fraction() {
                    Outcome::Number(total)
                } else {
                    roller.trace_faces(program, &sequence).unwrap().outcome()
                };
                *found.totals.entry(total).or_default() += &chance;
                *found.outcomes.entry(outcome).or_default() += &chance;
            }
            (Err(_), None) => found.failing += &chance,
            (Err(_), Some(faces)) => {
                for face in (faces.low()..=faces.high()).filter(|&face| faces.has(face)) {
                    let ways = faces.passing(Test::new(Compare::Equal, face));
                    waiting.push_back((
                        [&sequence[..], &[face]].concat(),
                        chance.then(ways, faces.size()),
                    ));
                }
            }
        }
    }
    found.unexplored = waiting.into_iter().map(|(_, chance)| chance).collect();
    found
}
