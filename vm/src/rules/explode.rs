//! Exploding dice: `!`, `!!`, `!p` and `x`.

use super::arithmetic::Binary;
use super::faces::{Faces, Point, Test};
use super::pool::{Dice, Die, Flags, kept_mut};
use super::source::{Context, DieSampler};
use crate::problem::Fallible;

/// Draws one more die for each that matches, the extra dice included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Explode<N = i64> {
    /// Which faces explode. `None` is the top face.
    pub when: Option<Point<N>>,
    /// Where the extra dice go.
    pub extras: Extras,
    /// Whether each extra die counts 1 less. It still explodes by its face.
    pub penetrates: bool,
}

/// Where the extra dice of an explosion go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extras {
    /// Each die's whole chain stands right after it.
    Chained,
    /// At the end of the pool, wave by wave.
    Waves,
    /// Added into the die that exploded.
    Compounded,
}

impl<N> Explode<N> {
    pub(super) fn map<M>(self, convert: impl FnMut(N) -> M) -> Explode<M> {
        let Self {
            when,
            extras,
            penetrates,
        } = self;
        Explode {
            when: when.map(|when| when.map(convert)),
            extras,
            penetrates,
        }
    }
}

impl Explode {
    /// The values that explode.
    #[inline]
    pub fn trigger(&self, faces: &Faces) -> Test {
        self.when.map_or(Test::equal_to(faces.high()), Point::test)
    }

    pub(super) fn check(&self, faces: &Faces) -> Fallible<()> {
        let Self {
            when: _,
            extras: _,
            penetrates: _,
        } = self;
        faces.check_some_face_stops(self.trigger(faces), "explodes")
    }

    #[inline]
    pub(super) fn apply(
        &self,
        dice: &mut Dice,
        faces: &Faces,
        context: &mut Context,
    ) -> Fallible<()> {
        let Self {
            when: _,
            extras,
            penetrates,
        } = *self;
        let mut explosion = Explosion {
            trigger: self.trigger(faces),
            penalty: penetrates.into(),
            flags: if penetrates {
                Flags::PENETRATED
            } else {
                Flags::empty()
            },
            sampler: DieSampler::of(faces),
        };
        match extras {
            Extras::Chained => explosion.in_chains(dice, context),
            Extras::Waves => explosion.in_waves(dice, context),
            Extras::Compounded => explosion.compounded(dice, context),
        }
    }
}

/// An explosion under way.
struct Explosion<'a> {
    trigger: Test,
    /// What is taken off each extra die.
    penalty: i64,
    /// What a die that explodes gets, beside the flag for where its extra dice went.
    flags: Flags,
    sampler: DieSampler<'a>,
}

impl Explosion<'_> {
    fn in_chains(&mut self, dice: &mut Dice, context: &mut Context) -> Fallible<()> {
        // The new order is built after the old one, which is then dropped.
        let len = dice.len();
        for at in 0..len {
            let mut die = dice[at];
            let mut face = die.value;
            while die.is_kept() && self.trigger.passes(face) {
                dice.push(Die {
                    flags: die.flags | Flags::EXPLODED | self.flags,
                    ..die
                });
                face = context.draw_extra(&mut self.sampler)?;
                die = context.new_die(Binary::Subtract.apply(face, self.penalty)?);
            }
            dice.push(die);
        }
        dice.copy_within(len.., 0);
        dice.truncate(dice.len() - len);
        Ok(())
    }

    fn in_waves(&mut self, dice: &mut Dice, context: &mut Context) -> Fallible<()> {
        let base_dice = dice.len();
        let mut next = 0;
        while let Some(die) = dice.get_mut(next) {
            let face = if next < base_dice {
                die.value
            } else {
                die.value + self.penalty
            };
            if die.is_kept() && self.trigger.passes(face) {
                die.flags |= Flags::EXPLODED | self.flags;
                let extra = context.draw_extra(&mut self.sampler)?;
                dice.push(context.new_die(Binary::Subtract.apply(extra, self.penalty)?));
            }
            next += 1;
        }
        Ok(())
    }

    fn compounded(&mut self, dice: &mut Dice, context: &mut Context) -> Fallible<()> {
        for die in kept_mut(dice) {
            let mut face = die.value;
            while self.trigger.passes(face) {
                face = context.draw_extra(&mut self.sampler)?;
                die.value =
                    Binary::Add.apply(die.value, Binary::Subtract.apply(face, self.penalty)?)?;
                die.flags |= Flags::COMPOUNDED | self.flags;
            }
        }
        Ok(())
    }
}
