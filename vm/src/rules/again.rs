//! Dice that stand twice: `a`.

use super::faces::{Faces, Test};
use super::pool::{Die, Flags, Pool};
use super::source::Context;
use crate::problem::Fallible;

/// Puts a copy after each die that shows a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Again<N = i64> {
    /// `None` is the top face.
    pub face: Option<N>,
}

impl<N> Again<N> {
    pub(super) fn map<M>(self, convert: impl FnMut(N) -> M) -> Again<M> {
        let Self { face } = self;
        Again {
            face: face.map(convert),
        }
    }
}

impl Again {
    /// The values that stand twice. A list has no top face, so it needs `face`.
    pub fn trigger(&self, faces: Option<&Faces>) -> Test {
        let Self { face } = *self;
        face.or(faces.map(Faces::high))
            .map_or(Test::NEVER, Test::equal_to)
    }

    pub(super) fn apply(&self, pool: &mut Pool, context: &mut Context) -> Fallible<()> {
        let trigger = self.trigger(pool.faces.as_ref());
        let copies = pool.kept().filter(|&value| trigger.passes(value)).count();
        context.allowance.spend_dice(copies as u64)?;
        for die in std::mem::take(&mut pool.dice) {
            pool.dice.push(die);
            if die.is_kept() && trigger.passes(die.value) {
                pool.dice.push(Die {
                    flags: Flags::AGAIN,
                    ..Die::new(die.value)
                });
            }
        }
        Ok(())
    }
}
