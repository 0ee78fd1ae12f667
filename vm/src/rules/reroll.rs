//! Rerolls: `r`, `ro` and `rr`. All three come to one [`Replacement`].

use super::arithmetic::Compare;
use super::faces::{Faces, Point, Test};
use super::pool::{Dice, Flags, kept_mut};
use super::source::{Context, DieSampler};
use crate::problem::Fallible;

/// Redraws a die while it matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reroll<N = i64> {
    /// Which values are redrawn. `None` is the lowest face.
    pub when: Option<Point<N>>,
    /// Whether the first new face stands, even if it matches.
    pub once: bool,
}

/// Redraws a low die from the faces that are not low.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RerollAbove<N = i64> {
    /// The highest value that is redrawn. `None` is the lowest face.
    pub face: Option<N>,
}

/// What a reroll comes to on a given die.
#[derive(Clone, Debug)]
pub(crate) struct Replacement {
    /// The values that are replaced.
    pub trigger: Test,
    /// The die that is drawn in their place, until it shows a face that is not `refused`.
    pub faces: Faces,
    pub refused: Test,
    flag: Flags,
}

impl<N> Reroll<N> {
    pub(super) fn map<M>(self, convert: impl FnMut(N) -> M) -> Reroll<M> {
        let Self { when, once } = self;
        Reroll {
            when: when.map(|when| when.map(convert)),
            once,
        }
    }
}

impl Reroll {
    /// The values that are redrawn.
    #[inline]
    pub fn trigger(&self, faces: &Faces) -> Test {
        self.when.map_or(Test::equal_to(faces.low()), Point::test)
    }

    pub(super) fn check(&self, faces: &Faces) -> Fallible<()> {
        let Self { when: _, once } = *self;
        if once {
            Ok(())
        } else {
            faces.check_some_face_stops(self.trigger(faces), "is rerolled")
        }
    }

    #[inline]
    pub(crate) fn on(&self, faces: &Faces) -> Replacement {
        let Self { when: _, once } = *self;
        let trigger = self.trigger(faces);
        let faces = faces.clone();
        if once {
            Replacement {
                trigger,
                faces,
                refused: Test::NEVER,
                flag: Flags::REROLLED_ONCE,
            }
        } else {
            Replacement {
                trigger,
                faces,
                refused: trigger,
                flag: Flags::REROLLED,
            }
        }
    }
}

impl<N> RerollAbove<N> {
    pub(super) fn map<M>(self, convert: impl FnMut(N) -> M) -> RerollAbove<M> {
        let Self { face } = self;
        RerollAbove {
            face: face.map(convert),
        }
    }
}

impl RerollAbove {
    #[inline]
    pub(crate) fn on(&self, faces: &Faces) -> Replacement {
        let Self { face } = *self;
        let highest_redrawn = face.unwrap_or(faces.low());
        Replacement {
            trigger: Test::new(Compare::AtMost, highest_redrawn),
            faces: faces.above(highest_redrawn),
            refused: Test::NEVER,
            flag: Flags::REROLLED_ABOVE,
        }
    }
}

impl Replacement {
    pub(super) fn apply(&self, dice: &mut Dice, context: &mut Context) -> Fallible<()> {
        // A forced roll shows the furthest face that can stand, or it would never end.
        let forced_face = context.forced().and_then(|extreme| {
            let ends = self.faces.ends_passing(self.refused.opposite())?;
            Some(extreme.pick(ends))
        });
        let mut sampler = DieSampler::of(&self.faces);
        for die in kept_mut(dice).filter(|die| self.trigger.passes(die.value)) {
            die.flags |= self.flag;
            loop {
                let drawn = context.draw(&mut sampler)?;
                context.replace_face(die, forced_face.unwrap_or(drawn));
                if !self.refused.passes(die.value) {
                    break;
                }
            }
        }
        Ok(())
    }
}
