//! Rules that act on each die as it lands: several rerolls together, and perhaps an explosion with them.
//!
//! A face that matches a reroll is replaced, and otherwise it may explode. So unlike a term with one step after
//! the other, a replaced die can explode, and an extra die can be replaced.

use super::arithmetic::Binary;
use super::explode::{Explode, Extras};
use super::faces::{Faces, Point, Test, endless};
use super::points::{AnyOf, Points, SomeFaces, narrowed};
use super::pool::{Dice, Die, Flags};
use super::source::{Context, DieSampler};
use crate::problem::Fallible;

/// Finishes each die in turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Landing {
    rerolls: Points,
    /// A bit for each of those that replaces a die only once.
    once: u16,
    explode: Option<Explode<i32>>,
}

/// What a [`Landing`] comes to on a given die.
pub(crate) struct LandingDie<'a> {
    faces: &'a Faces,
    /// The values that never stand.
    pub refused: AnyOf,
    /// Those that are replaced, unless the die already was for one of them.
    pub refused_once: AnyOf,
    pub explodes: Test,
}

impl Landing {
    /// Adds a reroll.
    pub fn reroll(&mut self, when: Point, once: bool) -> Fallible<()> {
        self.once |= u16::from(once) << self.rerolls.iter().count();
        self.rerolls.push(when)
    }

    /// Each reroll, and whether it replaces a die only once.
    pub fn rerolls(&self) -> impl Iterator<Item = (Point, bool)> {
        self.rerolls
            .iter()
            .enumerate()
            .map(|(at, when)| (when, self.once >> at & 1 == 1))
    }

    /// Sets the explosion. Extra dice that are not compounded stand right after their die.
    pub fn set_explosion(
        &mut self,
        Explode {
            when,
            extras,
            penetrates,
        }: Explode,
    ) -> Fallible<()> {
        self.explode = Some(Explode {
            when: when.map(narrowed).transpose()?,
            extras,
            penetrates,
        });
        Ok(())
    }

    /// The explosion, if it has one.
    pub fn explosion(&self) -> Option<Explode> {
        self.explode.map(|explode| explode.map(i64::from))
    }

    /// The same rule, with each chain added into its die.
    pub(crate) fn compounded(self) -> Self {
        Self {
            explode: self.explode.map(|explode| Explode {
                extras: Extras::Compounded,
                ..explode
            }),
            ..self
        }
    }

    pub(crate) fn on<'a>(&self, faces: &'a Faces) -> LandingDie<'a> {
        let tests = |wanted| {
            self.rerolls()
                .filter(|&(_, once)| once == wanted)
                .map(|(when, _)| when.test())
                .collect()
        };
        let explodes = self
            .explosion()
            .map_or(Test::NEVER, |explode| explode.trigger(faces));
        LandingDie {
            faces,
            refused: tests(false),
            refused_once: tests(true),
            explodes,
        }
    }

    pub(super) fn check(&self, faces: &Faces) -> Fallible<()> {
        let die = self.on(faces);
        if die.standing(Test::ALWAYS).count == 0 {
            Err(endless(faces, "is rerolled"))
        } else if die.standing(die.explodes.opposite()).count == 0 {
            Err(endless(faces, "is rerolled or explodes"))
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
        let rule = self.on(faces);
        let mut sampler = DieSampler::of(faces);
        // A forced roll shows the furthest face that can stand, or it would never end.
        let forced_face = context
            .forced()
            .and_then(|extreme| Some(extreme.pick(rule.standing(Test::ALWAYS).ends?)));
        let (compounds, penetrates) = self.explode.map_or(
            (false, false),
            |Explode {
                 when: _,
                 extras,
                 penetrates,
             }| { (extras == Extras::Compounded, penetrates) },
        );
        let flags = if penetrates {
            Flags::PENETRATED
        } else {
            Flags::empty()
        };
        // The new order is built after the old one, which is then dropped.
        let len = dice.len();
        for at in 0..len {
            let mut die = dice[at];
            if die.is_kept() {
                rule.reroll_until_standing(&mut die, forced_face, &mut sampler, context)?;
            }
            let mut face = die.value;
            while die.is_kept() && rule.explodes.passes(face) {
                let drawn = context.draw_extra(&mut sampler)?;
                let mut extra = context.new_die(drawn);
                rule.reroll_until_standing(&mut extra, None, &mut sampler, context)?;
                face = extra.value;
                extra.value = Binary::Subtract.apply(face, penetrates.into())?;
                if compounds {
                    die.value = Binary::Add.apply(die.value, extra.value)?;
                    die.flags |= Flags::COMPOUNDED | flags;
                } else {
                    dice.push(Die {
                        flags: die.flags | Flags::EXPLODED | flags,
                        ..die
                    });
                    die = extra;
                }
            }
            dice.push(die);
        }
        dice.drain(..len);
        Ok(())
    }
}

impl LandingDie<'_> {
    /// The faces that can stand and that pass `test`.
    pub fn standing(&self, test: Test) -> SomeFaces {
        self.faces
            .among(self.refused.tests().chain([test]), |face| {
                !self.refused.passes(face) && test.passes(face)
            })
    }

    /// The chance that a fresh die explodes once it stands.
    pub fn chance_of_exploding(&self) -> f64 {
        let count = |is_once: bool, test: Test| {
            let tests = self
                .refused
                .tests()
                .chain(self.refused_once.tests())
                .chain([test]);
            let holds = |face| {
                !self.refused.passes(face)
                    && self.refused_once.passes(face) == is_once
                    && test.passes(face)
            };
            self.faces.among(tests, holds).count as f64
        };
        let standing = self.standing(Test::ALWAYS).count.max(1) as f64;
        // The first face that is not refused either stays, or gives way to another that does.
        let of_another = self.standing(self.explodes).count as f64 / standing;
        (count(false, self.explodes) + count(true, Test::ALWAYS) * of_another) / standing
    }

    /// Rerolls a die until it stands.
    fn reroll_until_standing(
        &self,
        die: &mut Die,
        forced_face: Option<i64>,
        sampler: &mut DieSampler,
        context: &mut Context,
    ) -> Fallible<()> {
        let mut may_go_once = true;
        loop {
            if self.refused.passes(die.value) {
                die.flags |= Flags::REROLLED;
            } else if self.refused_once.passes(die.value) && std::mem::take(&mut may_go_once) {
                die.flags |= Flags::REROLLED_ONCE;
            } else {
                return Ok(());
            }
            let drawn = if forced_face.is_some() {
                context.draw(sampler)
            } else {
                context.draw_extra(sampler)
            }?;
            context.replace_face(die, forced_face.unwrap_or(drawn));
        }
    }
}
