//! The usual shape of a term, which the fused kernels of both rolling engines recognise.

use std::ops::Range;

use crate::bytecode::Term;
use crate::rules::step::Scoring;
use crate::{Code, Extras, Faces, Sides, Site, Step, Test};

/// A term as a rule for each die, then a selection by rank, then a score.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub faces: Faces,
    /// Whether the last die is wild, in which case no die has a rule of its own.
    pub is_wild: bool,
    /// The bounds that base dice are moved into.
    pub clamp: Option<(i64, i64)>,
    pub explosion: Option<Explosion>,
    pub reroll: Option<Reroll>,
    /// Which values may not repeat, and whether they are rerolled only once. Dice that explode or
    /// stand twice are never unique too, since their order would matter.
    pub unique: Option<(Test, bool)>,
    /// Which dice stand twice.
    pub again: Option<Test>,
    /// Indexes `Code::steps`, where all of them are `Step::Select`.
    pub selections: Range<usize>,
    pub scoring: Option<Scoring>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Explosion {
    pub trigger: Test,
    pub compounds: bool,
    /// What is taken off each extra die.
    pub penalty: i64,
}

#[derive(Clone, Debug)]
pub(crate) struct Reroll {
    pub trigger: Test,
    /// The die that is drawn in its place, until it shows a face that is not `refused`.
    pub faces: Faces,
    pub refused: Test,
}

impl Recipe {
    /// The term's recipe, if it has that shape and none of its steps is an error.
    pub fn of(code: &Code, term: &Term) -> Option<Self> {
        let Sides::Fixed(faces) = &term.sides else { return None };
        let mut steps = code.steps_of(term);
        if !term.is_ordinary() || steps.iter().any(|(step, _)| step.check(Some(faces)).is_err()) {
            return None;
        }
        let mut take = |wanted: fn(&Step) -> bool| {
            let ((step, _), rest) = steps.split_first().filter(|((step, _), _)| wanted(step))?;
            steps = rest;
            Some(step)
        };
        let is_wild = take(|step| matches!(step, Step::Wild { explodes: false })).is_some();
        let mut clamp = None;
        while let Some(step) = take(|step| matches!(step, Step::AtLeast(_) | Step::AtMost(_))) {
            let (low, high) = clamp.unwrap_or((faces.low(), faces.high()));
            clamp = Some((step.change(low).ok()?, step.change(high).ok()?));
        }
        let explosion = take(|step| matches!(step, Step::Explode { .. })).map(|step| Explosion {
            trigger: step.trigger(Some(faces)),
            compounds: matches!(step, Step::Explode { extras: Extras::Compounded, .. }),
            penalty: matches!(step, Step::Explode { penetrates: true, .. }).into(),
        });
        let reroll = take(|step| matches!(step, Step::Reroll { .. } | Step::RerollAbove { .. })).map(|step| {
            let (redrawn, refused) = step.redraw(faces);
            Reroll { trigger: step.trigger(Some(faces)), faces: redrawn, refused }
        });
        let unique = take(|step| matches!(step, Step::Unique { .. }))
            .map(|step| (step.trigger(Some(faces)), matches!(step, Step::Unique { once: true, .. })));
        let again = take(|step| matches!(step, Step::Again { .. })).map(|step| step.trigger(Some(faces)));
        let (selections, mut rest) =
            steps.split_at(steps.iter().take_while(|(step, _)| matches!(step, Step::Select(_))).count());
        let first = term.steps.end - steps.len();
        let selections = first..first + selections.len();
        let scoring = rest.first().and_then(|(step, _)| step.scoring(Some(faces)));
        rest = &rest[usize::from(scoring.is_some())..];
        let changes_size = explosion.is_some() || again.is_some();
        let is_mixed = is_wild && (changes_size || clamp.is_some() || reroll.is_some() || unique.is_some())
            || unique.is_some() && changes_size;
        let recipe =
            Self { faces: faces.clone(), is_wild, clamp, explosion, reroll, unique, again, selections, scoring };
        (!is_mixed && rest.iter().all(|(step, _)| step.is_cosmetic())).then_some(recipe)
    }

    /// Whether what becomes of a die depends on the others, before any selection.
    pub fn is_entangled(&self) -> bool {
        self.is_wild || self.unique.is_some()
    }

    /// Whether the total is the plain sum of every face that the rule for each die leaves.
    pub fn sums_every_die(&self) -> bool {
        self.selections.is_empty() && self.scoring.is_none()
    }

    /// Whether a compounded chain must be known as one value, and not only add to the total.
    pub fn needs_chains(&self) -> bool {
        let compounds = self.explosion.is_some_and(|explosion| explosion.compounds);
        compounds && !(self.sums_every_die() && self.reroll.is_none() && self.again.is_none())
    }

    /// For `count` plain dice whose total is that of one end die or of all the others: whether that
    /// die is the highest, and whether it is the one kept.
    pub fn extreme(&self, code: &Code, count: Option<i64>) -> Option<(bool, bool)> {
        let len = u64::try_from(count?).ok().filter(|&len| len > 1 && self.is_plain() && self.scoring.is_none())?;
        let kept = window(&code.steps[self.selections.clone()], len);
        let shapes =
            [(len - 1..len, true, true), (0..1, false, true), (0..len - 1, true, false), (1..len, false, false)];
        shapes.into_iter().find(|(ranks, ..)| *ranks == kept).map(|(_, highest, keep)| (highest, keep))
    }

    /// Whether each die is just a face, with no rule of its own.
    pub fn is_plain(&self) -> bool {
        !self.is_entangled()
            && self.clamp.is_none()
            && self.explosion.is_none()
            && self.reroll.is_none()
            && self.again.is_none()
    }
}

/// The ranks that `selections` leave of `len` dice, counting from the lowest.
#[inline]
pub(crate) fn window(selections: &[(Step, Site)], len: u64) -> Range<u64> {
    selections.iter().fold(0..len, |window, (step, _)| match step {
        Step::Select(selection) => selection.narrow(window),
        _ => window,
    })
}
