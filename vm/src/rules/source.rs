//! Where the plain rules get their faces: a generator, a script, a forced extreme or a past roll.

use super::faces::Faces;
use super::pool::{Die, Flags};
use super::replay::Replay;
use crate::limits::Allowance;
use crate::problem::{ErrorKind, Fallible, Problem};
use crate::random::{Generator, Packing, PartialWord};

/// Faces that are chosen instead of drawn.
pub trait Script {
    /// What the next die shows. It has these faces.
    fn face(&mut self, faces: &Faces) -> Fallible<i64>;
}

/// A script that shows the given faces in order.
pub struct Listed<'a> {
    faces: &'a [i64],
    used: usize,
}

impl<'a> Listed<'a> {
    /// A script that has shown none of `faces` yet.
    pub fn new(faces: &'a [i64]) -> Self {
        Self { faces, used: 0 }
    }

    /// Refuses faces that were left over.
    pub fn finish(&self) -> Fallible<()> {
        let given = self.faces.len();
        let used = self.used;
        if used == given {
            return Ok(());
        }
        Err(Problem::new(
            ErrorKind::Faces,
            format!("too many faces: {given} given, but the roll drew {used}"),
        ))
    }
}

impl Script for Listed<'_> {
    fn face(&mut self, faces: &Faces) -> Fallible<i64> {
        let message = match self.faces.get(self.used) {
            Some(&face) if faces.has(face) => {
                self.used += 1;
                return Ok(face);
            }
            Some(face) => format!(
                "a {faces} cannot show {face}, which is face number {}",
                self.used + 1
            ),
            None => format!(
                "too few faces: {} given, and a {faces} is still to be drawn",
                self.used
            ),
        };
        Err(Problem::new(ErrorKind::Faces, message))
    }
}

/// A script that asks a function for each face, and keeps the faces.
pub struct Prompted<'a> {
    /// It is given the number of faces that a die has, and picks one of them, counting from 1 for the lowest.
    pub pick: &'a mut dyn FnMut(u64) -> u64,
    /// The faces so far.
    pub faces: &'a mut Vec<i64>,
}

impl Script for Prompted<'_> {
    fn face(&mut self, faces: &Faces) -> Fallible<i64> {
        let size = faces.size();
        let place = (self.pick)(size);
        if !(1..=size).contains(&place) {
            let message =
                format!("a {faces} has faces number 1 to {size}, so it cannot show number {place}");
            return Err(Problem::new(ErrorKind::Faces, message));
        }
        let face = faces.nth(place - 1);
        self.faces.push(face);
        Ok(face)
    }
}

/// The end that every die of a forced roll shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Extreme {
    Lowest,
    Highest,
}

impl Extreme {
    pub(crate) fn pick<T>(self, (lowest, highest): (T, T)) -> T {
        match self {
            Self::Lowest => lowest,
            Self::Highest => highest,
        }
    }
}

/// What decides the faces of a roll.
pub enum Source<'a> {
    /// Fair dice.
    Random(&'a mut dyn Generator),
    /// Chosen faces.
    Scripted(&'a mut dyn Script),
    /// Each die at one end. The generator draws the dice that explosions add.
    Forced(Extreme, &'a mut dyn Generator),
    /// Whichever of those decided a past roll.
    Replayed(&'a mut Replay),
}

impl Source<'_> {
    pub(crate) fn reborrow(&mut self) -> Source<'_> {
        match self {
            Self::Random(generator) => Source::Random(*generator),
            Self::Scripted(script) => Source::Scripted(*script),
            Self::Forced(extreme, generator) => Source::Forced(*extreme, *generator),
            Self::Replayed(replay) => Source::Replayed(replay),
        }
    }
}

/// What a rule needs of the roll that it is part of: its faces, and what it may still spend.
pub(crate) struct Context<'a, 'limits> {
    pub source: Source<'a>,
    pub allowance: &'a mut Allowance<'limits>,
}

/// The die that one step draws, and what is left of its word. Each step starts a fresh word.
pub(super) struct DieSampler<'a> {
    faces: &'a Faces,
    packing: Packing,
    word: PartialWord,
}

impl<'a> DieSampler<'a> {
    #[inline]
    pub fn of(faces: &'a Faces) -> Self {
        Self {
            faces,
            packing: Packing::new(faces.size()),
            word: PartialWord::EMPTY,
        }
    }

    #[inline(always)]
    fn next(&mut self, generator: &mut dyn Generator) -> i64 {
        self.faces.nth(self.word.next_die(&self.packing, generator))
    }

    #[inline(never)]
    fn replayed(&mut self, replay: &mut Replay) -> i64 {
        let face = replay.listed_face().unwrap_or_else(|| self.next(replay));
        replay.write_down(face, self.faces);
        face
    }
}

impl Context<'_, '_> {
    pub(super) fn forced(&self) -> Option<Extreme> {
        match &self.source {
            Source::Forced(extreme, _) => Some(*extreme),
            Source::Replayed(replay) => replay.forced(),
            Source::Random(_) | Source::Scripted(_) => None,
        }
    }

    /// One more die, which a forced roll forces.
    #[inline(always)]
    pub(super) fn draw(&mut self, sampler: &mut DieSampler) -> Fallible<i64> {
        self.allowance.spend_dice(1)?;
        self.face(sampler)
    }

    /// One die that is a step of its own.
    pub(crate) fn draw_one(&mut self, faces: &Faces) -> Fallible<i64> {
        self.draw(&mut DieSampler::of(faces))
    }

    /// One more die, which stays random in a forced roll.
    #[inline(always)]
    pub(super) fn draw_extra(&mut self, sampler: &mut DieSampler) -> Fallible<i64> {
        self.allowance.spend_dice(1)?;
        self.unforced_face(sampler)
    }

    /// The die that was drawn last, which is to show `value`.
    #[inline(always)]
    pub(super) fn new_die(&self, value: i64) -> Die {
        match &self.source {
            Source::Replayed(replay) => Die {
                value,
                flags: Flags::REPLAYED,
                place: replay.history.len() as u32 - 1,
            },
            Source::Random(_) | Source::Scripted(_) | Source::Forced(..) => Die::new(value),
        }
    }

    /// Has `die` give up its face for the one that was drawn last. A forced roll may put another `face` in place of that.
    #[inline(always)]
    pub(super) fn replace_face(&mut self, die: &mut Die, face: i64) {
        die.value = face;
        if let Source::Replayed(Replay { history, .. }) = &mut self.source {
            let last = history.len() - 1;
            (history[last].face, history[last].replaces) = (face, die.draw());
            die.place = last as u32;
            die.flags |= Flags::REPLAYED;
        }
    }

    /// Gives a face to each of `dice`, which have been paid for.
    #[inline(always)]
    pub(super) fn draw_base_dice(&mut self, faces: &Faces, dice: &mut [Die]) -> Fallible<()> {
        let mut sampler = DieSampler::of(faces);
        // The usual case takes a word at a time. The faces are those that the loop below would give.
        if let (Source::Random(generator), None) = (&mut self.source, faces.listed()) {
            let low = faces.low();
            let mut at = 0;
            sampler
                .packing
                .each(dice.len() as u64, *generator, |index| {
                    dice[at] = Die::new(low.wrapping_add_unsigned(index));
                    at += 1;
                });
            return Ok(());
        }
        for die in dice {
            let face = self.face(&mut sampler)?;
            *die = self.new_die(face);
        }
        Ok(())
    }

    #[inline(always)]
    fn face(&mut self, sampler: &mut DieSampler) -> Fallible<i64> {
        let Some(extreme) = self.forced() else {
            return self.unforced_face(sampler);
        };
        let face = extreme.pick((sampler.faces.low(), sampler.faces.high()));
        if let Source::Replayed(replay) = &mut self.source {
            replay.write_down(face, sampler.faces);
        }
        Ok(face)
    }

    #[inline(always)]
    fn unforced_face(&mut self, sampler: &mut DieSampler) -> Fallible<i64> {
        match &mut self.source {
            Source::Scripted(script) => script.face(sampler.faces),
            Source::Random(generator) | Source::Forced(_, generator) => {
                Ok(sampler.next(*generator))
            }
            Source::Replayed(replay) => Ok(sampler.replayed(replay)),
        }
    }
}
