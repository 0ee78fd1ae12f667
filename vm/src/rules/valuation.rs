//! What a die is worth, where that is neither its face nor a plain score. Nothing follows this step.

use super::faces::{Faces, Point};
use super::pool::{Die, Flags, Pool, total};
use crate::problem::Fallible;

/// Gives each die a worth apart from its face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Valuation {
    /// Which dice are worth 1, and the others 0. With `None`, each is worth its value.
    pub counted: Option<Counted>,
    /// Which dice are worth something else in place of that.
    pub deduction: Option<Deduction>,
}

/// The dice that count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Counted {
    Meeting(Point),
    TopFace,
    Even,
    Odd,
}

/// The dice that count against the total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deduction {
    /// Which they are.
    pub when: Point,
    /// Whether each takes off its value, and not 1.
    pub is_of_value: bool,
}

impl Valuation {
    /// The flags that give a die of this `value` its worth.
    fn flags(&self, value: i64, faces: Option<&Faces>) -> Flags {
        let Self { counted, deduction } = *self;
        if let Some(Deduction {
            when: _,
            is_of_value,
        }) = deduction.filter(|it| it.when.test().passes(value))
        {
            return Flags::FAILURE
                | if is_of_value {
                    Flags::NEGATED
                } else {
                    Flags::SCORED
                };
        }
        let counts = match counted {
            None => return Flags::empty(),
            Some(Counted::Meeting(point)) => point.test().passes(value),
            Some(Counted::TopFace) => faces.is_some_and(|faces| faces.high() == value),
            Some(Counted::Even) => value & 1 == 0,
            Some(Counted::Odd) => value & 1 == 1,
        };
        if counts {
            Flags::SCORED | Flags::SUCCESS
        } else {
            Flags::SCORED
        }
    }

    /// What a die of this `value` is worth.
    pub(crate) fn worth(&self, value: i64, faces: Option<&Faces>) -> Fallible<i64> {
        total(&[Die {
            flags: self.flags(value, faces),
            ..Die::new(value)
        }])
    }

    pub(super) fn apply(&self, pool: &mut Pool) {
        for die in &mut pool.dice {
            die.flags |= self.flags(die.value, pool.faces.as_ref());
        }
    }
}
