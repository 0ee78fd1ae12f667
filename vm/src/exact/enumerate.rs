//! The last resort: every sequence of faces, through the plain rules. It serves the one step that
//! depends on the order of a pool, which bags do not keep: `uo` on dice that are no longer alike.

use super::dist::{Mix, Number};
use super::meter::{Meter, price};
use crate::{Code, ErrorKind, Faces, Fallible, Machine, Problem, Recorder, Script, Source};

/// A sequence this rare is followed no further.
const RAREST: f64 = 1e-18;

/// Counts through the sequences as an odometer does.
struct Odometer {
    /// For each die so far, which of its faces it shows and how many it has.
    wheels: Vec<(u64, u64)>,
    drawn: usize,
    chance: f64,
}

impl Script for Odometer {
    fn face(&mut self, faces: &Faces) -> Fallible<i64> {
        if self.chance < RAREST {
            return Err(Problem::new(ErrorKind::Faces, "cut off"));
        }
        if self.drawn == self.wheels.len() {
            self.wheels.push((0, faces.size()));
        }
        self.chance /= faces.size() as f64;
        self.drawn += 1;
        Ok(faces.nth(self.wheels[self.drawn - 1].0))
    }
}

pub(super) fn enumerate<'m>(code: &Code, meter: &'m Meter) -> Fallible<Number<'m>> {
    let (mut machine, mut record, mut mix) = (Machine::default(), Recorder::default(), Mix::new(meter));
    let mut odometer = Odometer { wheels: Vec::new(), drawn: 0, chance: 1.0 };
    let steps = crate::most_work(code);
    loop {
        (odometer.drawn, odometer.chance) = (0, 1.0);
        meter.charge(steps.min(code.limits.steps) + 20, price::OPERATION)?;
        match machine.trace(code, Source::Scripted(&mut odometer), &mut record) {
            Ok(total) => mix.add_value(total, odometer.chance)?,
            Err(problem) if problem.kind() == ErrorKind::Faces => mix.tail += odometer.chance,
            Err(problem) => return Err(problem),
        }
        while odometer.wheels.pop_if(|(shown, faces)| *shown + 1 == *faces).is_some() {}
        match odometer.wheels.last_mut() {
            Some((shown, _)) => *shown += 1,
            None => return mix.finish(),
        }
    }
}
