//! Rerolls and explosions that go in waves: pick some dice, draw for each, and perhaps pick again.
//!
//! This is what a cap, a choice by rank or a single round of explosions needs. Extra dice join the end of the pool.

use std::collections::BTreeSet;

use super::choice::{Choice, Places};
use super::faces::{Faces, endless};
use super::points::{AnyOf, SomeFaces};
use super::pool::{Dice, Flags};
use super::source::{Context, DieSampler};
use crate::limits::STEPS_TO_RANK;
use crate::problem::{ErrorKind, Fallible, Problem};

/// Draws a die for each that is picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wave {
    /// Which are picked.
    pub choice: Choice,
    /// What becomes of the die that is drawn.
    pub effect: Effect,
}

/// What a [`Wave`] does. A `cap` is the most dice that it draws in all, for the earliest that are picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Effect {
    /// It takes the place of the picked die, and stands.
    ReplaceOnce { cap: Option<u32> },
    /// It takes that place, and the waves go on until no die is picked.
    ReplaceUntilNone,
    /// It is added. If the wave `repeats`, it goes on while it picks a die that has not yet earned one.
    Add { repeats: bool, cap: Option<u32> },
}

impl Wave {
    /// The most dice that it draws, if there is a most.
    pub(crate) fn cap(&self) -> Option<u64> {
        match self.effect {
            Effect::ReplaceOnce { cap } | Effect::Add { repeats: _, cap } => cap.map(u64::from),
            Effect::ReplaceUntilNone => None,
        }
    }

    /// Whether it goes on for as long as dice are picked.
    pub(crate) fn is_open_ended(&self) -> bool {
        matches!(
            self.effect,
            Effect::ReplaceUntilNone
                | Effect::Add {
                    repeats: true,
                    cap: None
                }
        )
    }

    pub(crate) fn values(&self, faces: &Faces) -> AnyOf {
        self.choice.values(Some(faces), 1)
    }

    /// The faces that are not picked for their value.
    pub(crate) fn unpicked(&self, faces: &Faces) -> SomeFaces {
        let values = self.values(faces);
        faces.among(values.tests(), |face| !values.passes(face))
    }

    /// Fails if it would never end, once it has picked any die.
    pub(crate) fn check_end(&self, faces: &Faces) -> Fallible<()> {
        let replaces = self.effect == Effect::ReplaceUntilNone;
        if replaces && self.choice.has_ranks() {
            Err(Problem::new(
                ErrorKind::Endless,
                "some die is always the highest or lowest, so this would never end",
            ))
        } else if self.is_open_ended() && self.unpicked(faces).count == 0 {
            Err(endless(
                faces,
                if replaces { "is rerolled" } else { "explodes" },
            ))
        } else {
            Ok(())
        }
    }

    pub(super) fn apply(
        &self,
        dice: &mut Dice,
        faces: &Faces,
        context: &mut Context,
    ) -> Fallible<()> {
        let values = self.values(faces);
        let mut sampler = DieSampler::of(faces);
        let mut picked = self.choice.pick(&values, dice);
        if !picked.is_empty() {
            self.check_end(faces)?;
        }
        let mut left = self.cap().map_or(usize::MAX, |cap| cap as usize);
        let mut have_earned = BTreeSet::new();
        while !picked.is_empty() && left > 0 {
            picked.truncate(left);
            left -= picked.len();
            let first_new = dice.len();
            picked
                .iter()
                .try_for_each(|&at| self.draw_for(at, dice, faces, &mut sampler, context))?;
            let is_picked = |at: &usize| values.passes(dice[*at].value);
            picked = match self.effect {
                Effect::ReplaceOnce { cap: _ }
                | Effect::Add {
                    repeats: false,
                    cap: _,
                } => Places::new(),
                Effect::ReplaceUntilNone => picked.into_iter().filter(is_picked).collect(),
                Effect::Add {
                    repeats: true,
                    cap: _,
                } if self.choice.has_ranks() => {
                    context.allowance.spend_steps(dice.len(), STEPS_TO_RANK)?;
                    have_earned.extend(picked);
                    self.choice
                        .pick(&values, dice)
                        .into_iter()
                        .filter(|at| !have_earned.contains(at))
                        .collect()
                }
                Effect::Add {
                    repeats: true,
                    cap: _,
                } => (first_new..dice.len()).filter(is_picked).collect(),
            };
        }
        Ok(())
    }

    fn draw_for(
        &self,
        at: usize,
        dice: &mut Dice,
        faces: &Faces,
        sampler: &mut DieSampler,
        context: &mut Context,
    ) -> Fallible<()> {
        match self.effect {
            Effect::ReplaceOnce { cap: _ } => {
                let drawn = context.draw(sampler)?;
                context.replace_face(&mut dice[at], drawn);
                dice[at].flags |= Flags::REROLLED_ONCE;
            }
            Effect::ReplaceUntilNone => {
                // A forced roll shows the furthest face that can stand, or it would never end.
                let forced_face = context
                    .forced()
                    .and_then(|extreme| Some(extreme.pick(self.unpicked(faces).ends?)));
                let drawn = context.draw(sampler)?;
                context.replace_face(&mut dice[at], forced_face.unwrap_or(drawn));
                dice[at].flags |= Flags::REROLLED;
            }
            Effect::Add { repeats: _, cap: _ } => {
                let drawn = context.draw_extra(sampler)?;
                dice.push(context.new_die(drawn));
                dice[at].flags |= Flags::EXPLODED;
            }
        }
        Ok(())
    }
}
