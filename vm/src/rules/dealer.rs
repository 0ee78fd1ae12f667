//! Where the plain rules get their faces: a generator, a script, or a forced extreme.

use crate::limits::Allowance;
use crate::random::{Digits, Generator, Packing};
use crate::{Die, ErrorKind, Faces, Fallible, Problem};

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
        let (given, used) = (self.faces.len(), self.used);
        if used == given {
            return Ok(());
        }
        Err(Problem::new(ErrorKind::Faces, format!("too many faces: {given} given, but the roll drew {used}")))
    }
}

impl Script for Listed<'_> {
    fn face(&mut self, faces: &Faces) -> Fallible<i64> {
        let message = match self.faces.get(self.used) {
            Some(&face) if faces.has(face) => {
                self.used += 1;
                return Ok(face);
            }
            Some(face) => format!("a {faces} cannot show {face}, which is face number {}", self.used + 1),
            None => format!("too few faces: {} given, and a {faces} is still to be drawn", self.used),
        };
        Err(Problem::new(ErrorKind::Faces, message))
    }
}

/// The end that every die of a forced roll shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Extreme {
    Lowest,
    Highest,
}

impl Extreme {
    pub(crate) fn pick<T>(self, (lowest, highest): (T, T)) -> T {
        if self == Self::Lowest { lowest } else { highest }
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
}

impl Source<'_> {
    pub(crate) fn reborrow(&mut self) -> Source<'_> {
        match self {
            Self::Random(generator) => Source::Random(*generator),
            Self::Scripted(script) => Source::Scripted(*script),
            Self::Forced(extreme, generator) => Source::Forced(*extreme, *generator),
        }
    }
}

/// A source of faces, and the allowance that they are paid from.
pub(crate) struct Dealer<'a, 'limits> {
    pub source: Source<'a>,
    pub allowance: &'a mut Allowance<'limits>,
}

/// The faces that one step draws. Each step starts a fresh word.
pub(crate) struct Draws<'a> {
    pub faces: &'a Faces,
    packing: Packing,
    digits: Digits,
}

impl<'a> Draws<'a> {
    #[inline]
    pub fn of(faces: &'a Faces) -> Self {
        Self { faces, packing: Packing::new(faces.size()), digits: Digits::EMPTY }
    }
}

impl Dealer<'_, '_> {
    pub fn forced(&self) -> Option<Extreme> {
        match self.source {
            Source::Forced(extreme, _) => Some(extreme),
            _ => None,
        }
    }

    /// One more die, which a forced roll forces.
    #[inline]
    pub fn deal(&mut self, draws: &mut Draws) -> Fallible<i64> {
        self.allowance.spend_dice(1)?;
        self.paid_for(draws)
    }

    /// One more die, which stays random in a forced roll.
    #[inline(always)]
    pub fn deal_extra(&mut self, draws: &mut Draws) -> Fallible<i64> {
        self.allowance.spend_dice(1)?;
        self.unforced(draws)
    }

    /// Gives each of `dice`, which have been paid for, a face.
    #[inline(always)]
    pub fn deal_paid(&mut self, faces: &Faces, dice: &mut [Die]) -> Fallible<()> {
        let mut draws = Draws::of(faces);
        let (Source::Random(generator), None) = (&mut self.source, faces.listed()) else {
            return dice.iter_mut().try_for_each(|die| self.paid_for(&mut draws).map(|face| *die = Die::new(face)));
        };
        let (low, mut at) = (faces.low(), 0);
        draws.packing.each(dice.len() as u64, *generator, |index| {
            dice[at] = Die::new(low.wrapping_add_unsigned(index));
            at += 1;
        });
        Ok(())
    }

    #[inline]
    fn paid_for(&mut self, draws: &mut Draws) -> Fallible<i64> {
        match self.forced() {
            Some(extreme) => Ok(extreme.pick((draws.faces.low(), draws.faces.high()))),
            None => self.unforced(draws),
        }
    }

    #[inline(always)]
    fn unforced(&mut self, draws: &mut Draws) -> Fallible<i64> {
        match &mut self.source {
            Source::Scripted(script) => script.face(draws.faces),
            Source::Random(generator) | Source::Forced(_, generator) => {
                Ok(draws.faces.nth(draws.digits.next(&draws.packing, *generator)))
            }
        }
    }
}
