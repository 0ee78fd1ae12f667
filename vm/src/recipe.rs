//! The usual shape of a term, which the kernels of both rolling engines start from.

use std::ops::Range;

use smallvec::SmallVec;

use crate::bytecode::{Code, DiceTerm, Sides, Site};
use crate::rules::faces::Faces;
use crate::rules::score::Scoring;
use crate::rules::select::Selection;
use crate::rules::source::Extreme;
use crate::rules::step::Step;

/// A term in three stages: make the dice, select some by rank, and score those.
///
/// Each engine reads the first stage for itself, and declines the steps that it has no kernel for.
pub(crate) struct Recipe<'a> {
    pub faces: &'a Faces,
    /// `None` if it is rolled.
    pub count: Option<i64>,
    making: &'a [(Step, Site)],
    pub selections: Selections,
    pub scoring: Option<Scoring>,
}

impl<'a> Recipe<'a> {
    /// The term's recipe, if it has that shape and none of its steps is an error.
    #[inline]
    pub fn of(code: &'a Code, term: &'a DiceTerm) -> Option<Self> {
        let Sides::Fixed(faces) = &term.sides else {
            return None;
        };
        if !term.is_ordinary() || !term.is_checked {
            return None;
        }
        let steps = code.steps_of(term);
        let mut recipe = Self {
            faces,
            count: term.count,
            making: &[],
            selections: Selections::default(),
            scoring: None,
        };
        let mut is_shown = false;
        for (at, (step, _)) in steps.iter().enumerate() {
            let total_is_final = is_shown || recipe.scoring.is_some();
            match step {
                Step::Show(_) => is_shown = true,
                Step::Draw(_) | Step::Map(_) | Step::Again(_) | Step::Subtracted => {
                    if recipe.making.len() < at {
                        return None;
                    }
                    recipe.making = &steps[..=at];
                }
                Step::Filter(_) | Step::Value(_) => return None,
                Step::Select(_) | Step::Score(_) if total_is_final => return None,
                Step::Select(selection) => recipe.selections.0.push(*selection),
                Step::Score(score) => recipe.scoring = Some(score.on(Some(faces))),
            }
        }
        Some(recipe)
    }

    /// The steps that make the dice, before any is selected or scored.
    pub fn making(&self) -> impl Iterator<Item = &'a Step> + use<'a> {
        self.making.iter().map(|(step, _)| step)
    }

    /// Whether each die is just a face, with no rule of its own.
    pub fn has_plain_dice(&self) -> bool {
        self.making.is_empty()
    }

    /// Whether the total is the sum of every die that is made.
    pub fn sums_every_die(&self) -> bool {
        self.selections.is_empty() && self.scoring.is_none()
    }

    /// For plain dice, the die at one end that alone is kept or alone is dropped.
    pub fn end_die(&self) -> Option<EndDie> {
        let len = u64::try_from(self.count?).ok()?;
        if len < 2 || !self.has_plain_dice() || self.scoring.is_some() {
            return None;
        }
        let kept = self.selections.window(len);
        let shapes = [
            (
                len - 1..len,
                EndDie {
                    end: Extreme::Highest,
                    is_kept: true,
                },
            ),
            (
                0..1,
                EndDie {
                    end: Extreme::Lowest,
                    is_kept: true,
                },
            ),
            (
                0..len - 1,
                EndDie {
                    end: Extreme::Highest,
                    is_kept: false,
                },
            ),
            (
                1..len,
                EndDie {
                    end: Extreme::Lowest,
                    is_kept: false,
                },
            ),
        ];
        shapes
            .into_iter()
            .find(|(ranks, _)| *ranks == kept)
            .map(|(_, die)| die)
    }
}

/// The highest or lowest die, which a running maximum or minimum finds with no ranking.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EndDie {
    pub end: Extreme,
    /// Whether the total is that die, or else the sum of the others.
    pub is_kept: bool,
}

/// Selections by rank, each of the dice that the one before it left.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selections(SmallVec<[Selection; 1]>);

impl Selections {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Selection> {
        self.0.iter()
    }

    /// The ranks that stay out of `len` dice, counting from the lowest.
    #[inline]
    pub fn window(&self, len: u64) -> Range<u64> {
        self.0
            .iter()
            .fold(0..len, |window, selection| selection.narrow(window))
    }
}
