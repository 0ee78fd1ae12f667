//! Unique dice: `u` and `uo`.

use std::collections::HashSet;

use smallvec::SmallVec;

use super::faces::{Faces, Point, Test};
use super::pool::{Dice, Flags, kept_mut};
use super::source::{Context, DieSampler};
use crate::problem::{ErrorKind, Fallible, Problem};

/// Redraws a die while an earlier die has its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unique<N = i64> {
    /// Which values may not repeat. `None` is all of them.
    pub when: Option<Point<N>>,
    /// Whether the first new face stands, even if it repeats too.
    pub once: bool,
}

impl<N> Unique<N> {
    pub(super) fn map<M>(self, convert: impl FnMut(N) -> M) -> Unique<M> {
        let Self { when, once } = self;
        Unique {
            when: when.map(|when| when.map(convert)),
            once,
        }
    }
}

impl Unique {
    /// The values that may not repeat.
    #[inline]
    pub fn trigger(&self) -> Test {
        self.when.map_or(Test::ALWAYS, Point::test)
    }

    pub(super) fn apply(
        &self,
        dice: &mut Dice,
        faces: &Faces,
        context: &mut Context,
    ) -> Fallible<()> {
        let Self { when: _, once } = *self;
        let trigger = self.trigger();
        let mut sampler = DieSampler::of(faces);
        let mut taken = ValueSet::default();
        let mut free_faces = faces.distinct();
        // A forced roll tries the faces in turn. One that was taken stays taken.
        let mut tried = 0;
        for die in kept_mut(dice) {
            while taken.contains(die.value) {
                if free_faces == 0 && !once {
                    return Err(too_few_faces(faces));
                }
                die.flags |= if once {
                    Flags::UNIQUE_ONCE
                } else {
                    Flags::UNIQUE
                };
                let mut face = context.draw(&mut sampler)?;
                if let Some(extreme) = context.forced().filter(|_| !once) {
                    face = faces.nth(extreme.pick((tried, faces.size() - 1 - tried)));
                    tried += u64::from(taken.contains(face));
                }
                context.replace_face(die, face);
                if once {
                    break;
                }
            }
            if trigger.passes(die.value) {
                let is_new = taken.insert(die.value);
                // An earlier step may have left a value that is no face.
                if is_new && faces.has(die.value) {
                    free_faces -= 1;
                }
            }
        }
        Ok(())
    }
}

/// The error for unique dice that have run out of faces.
#[cold]
pub fn too_few_faces(faces: &Faces) -> Problem {
    let message = format!(
        "a {faces} has only {} different faces, so these dice can never all differ; `uo` rerolls a duplicate once",
        faces.distinct()
    );
    Problem::new(ErrorKind::Endless, message)
}

/// A set of values that allocates only for large pools.
#[derive(Default)]
struct ValueSet {
    first: SmallVec<[i64; 32]>,
    rest: HashSet<i64>,
}

impl ValueSet {
    fn contains(&self, value: i64) -> bool {
        self.first.contains(&value) || self.rest.contains(&value)
    }

    /// Whether the value was new.
    fn insert(&mut self, value: i64) -> bool {
        if self.first.contains(&value) {
            return false;
        }
        if self.first.len() == self.first.inline_size() {
            return self.rest.insert(value);
        }
        self.first.push(value);
        true
    }
}
