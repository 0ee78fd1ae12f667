//! The steps that a pool can go through: one for each modifier.
//!
//! Every match on a step names each variant, and every pattern names each field. So a new step or
//! field fails to compile wherever it has not yet been thought about.

use smallvec::SmallVec;

use super::again::Again;
use super::arithmetic::Unary;
use super::choice::Filter;
use super::explode::{Explode, Extras};
use super::faces::Faces;
use super::landing::Landing;
use super::map::Map;
use super::pool::{Flags, Pool};
use super::reroll::{Reroll, RerollAbove};
use super::score::Score;
use super::select::Selection;
use super::show::{Mark, Show, Sort};
use super::source::Context;
use super::unique::Unique;
use super::valuation::{Counted, Valuation};
use super::wave::{Effect, Wave};
use super::wild::Wild;
use crate::limits::{STEPS_TO_RANK, STEPS_TO_SCAN};
use crate::problem::{ErrorKind, Fallible, Problem};

/// One change to a pool. It leaves dropped dice alone, except to mark or sort them.
///
/// `N` is how its numbers are given: as syntax, as values, as intervals or as columns of lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<N = i64> {
    /// Draws more dice.
    Draw(Draw<N>),
    /// Changes each value.
    Map(Map<N>),
    /// Makes some dice stand twice.
    Again(Again<N>),
    /// Drops dice by rank.
    Select(Selection<N>),
    /// Drops dice by value, or by several ranks at once.
    Filter(Filter<N>),
    /// Makes each die worth 1, -1 or 0.
    Score(Score<N>),
    /// Gives each die some other worth.
    Value(Valuation),
    /// Changes only how the dice are shown.
    Show(Show<N>),
    /// The dice rank as they are, but count against the total.
    Subtracted,
}

/// A step that can draw dice, and so needs a pool whose dice are of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each rule's own type describes it")]
pub enum Draw<N = i64> {
    Wild(Wild),
    Explode(Explode<N>),
    Reroll(Reroll<N>),
    RerollAbove(RerollAbove<N>),
    Unique(Unique<N>),
    Landing(Landing),
    Wave(Wave),
}

/// What the compiler and the engines may assume of a step, whatever its numbers are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Properties {
    /// It can draw dice.
    pub draws: bool,
    /// It draws or uses a default face, and so needs dice of one kind.
    pub needs_faces: bool,
    /// The elements are still dice of their kind afterwards.
    pub keeps_faces: bool,
    /// What it does to one die is independent of the others.
    pub treats_dice_apart: bool,
    /// It changes only how the dice are shown.
    pub is_cosmetic: bool,
    /// The pool may have more elements afterwards.
    pub adds_dice: bool,
    /// What it is charged against the step limit, for each element.
    pub steps_per_die: u64,
}

impl Properties {
    /// A step that looks at each value once, and draws nothing.
    const SCANS: Self = Self {
        draws: false,
        needs_faces: false,
        keeps_faces: true,
        treats_dice_apart: true,
        is_cosmetic: false,
        adds_dice: false,
        steps_per_die: STEPS_TO_SCAN,
    };
    const DRAWS: Self = Self {
        draws: true,
        needs_faces: true,
        ..Self::SCANS
    };
}

impl<N> Step<N> {
    /// What may be assumed of the step.
    #[inline]
    pub fn properties(&self) -> Properties {
        let scans = Properties::SCANS;
        let draws = Properties::DRAWS;
        match self {
            Self::Draw(Draw::Wild(Wild { explodes })) => Properties {
                treats_dice_apart: false,
                adds_dice: *explodes,
                ..draws
            },
            Self::Draw(Draw::Explode(Explode {
                when: _,
                extras,
                penetrates: _,
            })) => match extras {
                Extras::Chained | Extras::Waves => Properties {
                    adds_dice: true,
                    ..draws
                },
                Extras::Compounded => draws,
            },
            Self::Draw(
                Draw::Reroll(Reroll { when: _, once: _ })
                | Draw::RerollAbove(RerollAbove { face: _ }),
            ) => draws,
            Self::Draw(Draw::Unique(Unique { when: _, once: _ })) => Properties {
                treats_dice_apart: false,
                steps_per_die: STEPS_TO_RANK,
                ..draws
            },
            Self::Draw(Draw::Landing(landing)) => Properties {
                adds_dice: landing
                    .explosion()
                    .is_some_and(|it| it.extras != Extras::Compounded),
                ..draws
            },
            Self::Draw(Draw::Wave(wave @ Wave { choice, effect })) => Properties {
                treats_dice_apart: !choice.has_ranks() && wave.cap().is_none(),
                adds_dice: matches!(effect, Effect::Add { repeats: _, cap: _ }),
                steps_per_die: STEPS_TO_RANK,
                ..draws
            },
            Self::Filter(Filter {
                choice,
                keeps: _,
                scale: _,
            }) => Properties {
                treats_dice_apart: !choice.has_ranks(),
                steps_per_die: STEPS_TO_RANK,
                ..scans
            },
            Self::Value(Valuation {
                counted,
                deduction: _,
            }) => Properties {
                needs_faces: *counted == Some(Counted::TopFace),
                ..scans
            },
            Self::Map(Map::AtLeast(_) | Map::AtMost(_) | Map::Unary(Unary::NegateOdd)) => scans,
            Self::Map(Map::Add(_) | Map::Subtract(_) | Map::Unary(Unary::Negate | Unary::Abs)) => {
                Properties {
                    keeps_faces: false,
                    ..scans
                }
            }
            Self::Again(Again { face }) => Properties {
                needs_faces: face.is_none(),
                adds_dice: true,
                ..scans
            },
            Self::Select(_) => Properties {
                treats_dice_apart: false,
                steps_per_die: STEPS_TO_RANK,
                ..scans
            },
            Self::Score(Score {
                success: _,
                failure: _,
                must_be_possible: _,
            })
            | Self::Subtracted => scans,
            Self::Show(Show::Mark(Mark { when, success: _ })) => Properties {
                needs_faces: when.is_none(),
                is_cosmetic: true,
                ..scans
            },
            Self::Show(Show::Sort(Sort { descending: _ })) => Properties {
                is_cosmetic: true,
                steps_per_die: STEPS_TO_RANK,
                ..scans
            },
        }
    }
}

impl<N: Copy> Step<N> {
    /// Converts the step's numbers, in the order in which they are rolled.
    #[inline]
    pub fn map<M>(self, mut convert: impl FnMut(N) -> M) -> Step<M> {
        match self {
            Self::Draw(Draw::Wild(wild)) => wild.into(),
            Self::Draw(Draw::Explode(explode)) => explode.map(convert).into(),
            Self::Draw(Draw::Reroll(reroll)) => reroll.map(convert).into(),
            Self::Draw(Draw::RerollAbove(reroll)) => reroll.map(convert).into(),
            Self::Draw(Draw::Unique(unique)) => unique.map(convert).into(),
            Self::Draw(Draw::Landing(landing)) => landing.into(),
            Self::Draw(Draw::Wave(wave)) => wave.into(),
            Self::Filter(filter) => filter.map(convert).into(),
            Self::Value(valuation) => valuation.into(),
            Self::Map(map) => map.map(convert).into(),
            Self::Again(again) => again.map(convert).into(),
            Self::Select(selection) => selection.map(|&amount| convert(amount)).into(),
            Self::Score(score) => score.map(convert).into(),
            Self::Show(Show::Mark(mark)) => mark.map(convert).into(),
            Self::Show(Show::Sort(sort)) => sort.into(),
            Self::Subtracted => Step::Subtracted,
        }
    }

    /// Converts the step's numbers, if all of them convert.
    #[inline]
    pub fn try_map(self, mut convert: impl FnMut(N) -> Option<i64>) -> Option<Step> {
        let mut all_convert = true;
        let step = self.map(|number| {
            let converted = convert(number);
            all_convert &= converted.is_some();
            converted.unwrap_or(0)
        });
        all_convert.then_some(step)
    }

    /// The step's numbers, in the order in which they are rolled.
    #[inline]
    pub fn numbers(self) -> impl Iterator<Item = N> {
        let mut numbers = SmallVec::<[N; 4]>::new();
        self.map(|number| numbers.push(number));
        numbers.into_iter()
    }
}

impl Step {
    /// Refuses a step that could never work on a pool with these faces, or on a list.
    pub fn check(&self, faces: Option<&Faces>) -> Fallible<()> {
        if faces.is_none() && self.properties().needs_faces {
            return Err(needs_one_kind());
        }
        match self {
            Self::Draw(draw) => draw.check(faces.ok_or_else(needs_one_kind)?),
            Self::Select(selection) => selection.check(),
            Self::Score(score) => score.check(faces),
            Self::Map(_)
            | Self::Again(_)
            | Self::Filter(_)
            | Self::Value(_)
            | Self::Show(_)
            | Self::Subtracted => Ok(()),
        }
    }

    /// The plain definition of the step, which must have passed its `check`.
    pub(crate) fn apply(&self, pool: &mut Pool, context: &mut Context) -> Fallible<()> {
        match self {
            Self::Draw(draw) => draw.apply(pool, context)?,
            Self::Map(map) => map.apply(pool)?,
            Self::Again(again) => again.apply(pool, context)?,
            Self::Select(selection) => selection.apply(pool),
            Self::Filter(filter) => filter.apply(&mut pool.dice),
            Self::Score(score) => score.apply(pool),
            Self::Value(valuation) => valuation.apply(pool),
            Self::Show(Show::Mark(mark)) => mark.apply(pool),
            Self::Show(Show::Sort(sort)) => sort.apply(&mut pool.dice),
            Self::Subtracted => pool
                .dice
                .iter_mut()
                .for_each(|die| die.flags |= Flags::SUBTRACTED),
        }
        if !self.properties().keeps_faces {
            pool.faces = None;
        }
        Ok(())
    }
}

impl Draw {
    fn check(&self, faces: &Faces) -> Fallible<()> {
        match self {
            Self::Explode(explode) => explode.check(faces),
            Self::Reroll(reroll) => reroll.check(faces),
            Self::Landing(landing) => landing.check(faces),
            // Whether unique dice run out of faces, or a wave ever starts, depends on the dice.
            Self::Wild(_) | Self::RerollAbove(_) | Self::Unique(_) | Self::Wave(_) => Ok(()),
        }
    }

    #[inline]
    fn apply(&self, pool: &mut Pool, context: &mut Context) -> Fallible<()> {
        let Pool { dice, faces } = pool;
        let faces = faces.as_ref().ok_or_else(needs_one_kind)?;
        context.allowance.spend_steps(faces.listed_len(), 1)?;
        match self {
            Self::Wild(wild) => wild.apply(dice, faces, context),
            Self::Explode(explode) => explode.apply(dice, faces, context),
            Self::Reroll(reroll) => reroll.on(faces).apply(dice, context),
            Self::RerollAbove(reroll) => reroll.on(faces).apply(dice, context),
            Self::Unique(unique) => unique.apply(dice, faces, context),
            Self::Landing(landing) => landing.apply(dice, faces, context),
            Self::Wave(wave) => wave.apply(dice, faces, context),
        }
    }
}

/// Lets a rule stand for its step, without the variants that nest it.
macro_rules! into_step {
    ($($rule:ty => $wrap:expr,)*) => {$(
        impl<N> From<$rule> for Step<N> {
            #[inline]
            fn from(rule: $rule) -> Self {
                $wrap(rule)
            }
        }
    )*};
}

into_step! {
    Wild => |wild| Step::Draw(Draw::Wild(wild)),
    Explode<N> => |explode| Step::Draw(Draw::Explode(explode)),
    Reroll<N> => |reroll| Step::Draw(Draw::Reroll(reroll)),
    RerollAbove<N> => |reroll| Step::Draw(Draw::RerollAbove(reroll)),
    Unique<N> => |unique| Step::Draw(Draw::Unique(unique)),
    Landing => |landing| Step::Draw(Draw::Landing(landing)),
    Wave => |wave| Step::Draw(Draw::Wave(wave)),
    Filter<N> => Step::Filter,
    Valuation => Step::Value,
    Map<N> => Step::Map,
    Again<N> => Step::Again,
    Selection<N> => Step::Select,
    Score<N> => Step::Score,
    Mark<N> => |mark| Step::Show(Show::Mark(mark)),
    Sort => |sort| Step::Show(Show::Sort(sort)),
}

/// The error for a modifier that needs to know the die, on a list or a mix of dice.
#[cold]
pub fn needs_one_kind() -> Problem {
    Problem::new(
        ErrorKind::Invalid,
        "this modifier needs dice of one kind, not a list or a mix of dice",
    )
}
