//! A roll as a short text that makes it again, for a binding that cannot hold on to the roll itself.
//!
//! The text is a letter for where the faces came from, and then the words or faces that decided them. Unlike a roller's
//! state, it says nothing of later dice. It may change in any release, so it is never stored.

use dicevm_vm::{Extreme, FaceOrigin, Listed, Machine, Recorder, Replay, Source};

use super::piece::push_number;
use crate::{Program, Roll};

impl Roll {
    /// Appends the text that [`from_recipe`](Self::from_recipe) takes.
    #[doc(hidden)]
    pub fn push_recipe(&self, out: &mut String) {
        out.push(match self.origin {
            FaceOrigin::Random => 'r',
            FaceOrigin::Listed => 'f',
            FaceOrigin::Forced(Extreme::Lowest) => 'l',
            FaceOrigin::Forced(Extreme::Highest) => 'h',
        });
        for input in self.record.inputs() {
            out.push(',');
            push_number(out, input);
        }
    }

    /// The roll of this `program` that had this `recipe`. It panics if there was none.
    #[doc(hidden)]
    pub fn from_recipe(program: &Program, recipe: &str) -> Self {
        let inputs: Vec<i64> = recipe.split(',').flat_map(str::parse).collect();
        let origin = match recipe.chars().next() {
            Some('f') => FaceOrigin::Listed,
            Some('l') => FaceOrigin::Forced(Extreme::Lowest),
            Some('h') => FaceOrigin::Forced(Extreme::Highest),
            _ => FaceOrigin::Random,
        };
        let mut faces = Listed::new(&inputs);
        let mut words = Replay::new(origin, inputs.clone());
        let source = match origin {
            FaceOrigin::Random => Source::Random(&mut words),
            FaceOrigin::Listed => Source::Scripted(&mut faces),
            FaceOrigin::Forced(extreme) => Source::Forced(extreme, &mut words),
        };
        let mut recorder = Recorder::default();
        let total = Machine::default().trace(program.traced_code(), source, &mut recorder);
        let total = total.expect("the same dice give the same roll");
        Self::new(program.clone(), total, recorder.finish(&inputs), origin)
    }
}
