//! Fused kernels: a term's total without its pool.
//!
//! A kernel draws the same faces as the plain rules, in the same order. It only skips working out
//! which die each face belongs to, since the total depends on the values alone.

use smallvec::SmallVec;

use super::ruled::Ruled;
use crate::bytecode::Term;
use crate::bytecode::recipe::Recipe;
use crate::random::Packing;
use crate::rules::step::Scoring;
use crate::{Code, Faces, Generator, Test};

pub(super) type Values = SmallVec<[i64; 128]>;

/// What the kernels for dice with a rule of their own need.
pub(super) struct Means<'a> {
    pub code: &'a Code,
    pub dice_left: u64,
    /// Room for the values that are ranked.
    pub ranked: &'a mut Values,
}

/// How to roll one term.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    die: Run,
    shape: Shape,
    /// No total is further from 0.
    pub largest: u64,
}

/// A die whose faces are consecutive.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub packing: Packing,
    pub low: i64,
}

/// Two short matches are branches, where one long one would be a slow indirect jump.
#[derive(Clone, Debug)]
#[repr(u8)]
enum Shape {
    /// One plain die.
    Single,
    /// The sum of plain dice.
    Sum,
    Modified(Modified),
}

#[derive(Clone, Debug)]
#[repr(u8)]
enum Modified {
    /// The score of plain dice.
    Score(Scoring),
    /// The highest or lowest of some plain dice, or the sum of the others.
    Extreme {
        highest: bool,
        keep: bool,
    },
    Ruled(Box<Ruled>),
}

impl Kernel {
    /// The kernel for a term, if it has one.
    pub fn choose(code: &Code, term: &Term) -> Option<Self> {
        let recipe = Recipe::of(code, term)
            .filter(|recipe| recipe.faces.listed().is_none() && recipe.again.is_none() && !recipe.is_entangled())?;
        let faces = &recipe.faces;
        let clamp = recipe.clamp.unwrap_or((faces.low(), faces.high()));
        let penalty = recipe.explosion.map_or(0, |explosion| explosion.penalty);
        let (low, high) = (faces.low().checked_sub(penalty)?.min(clamp.0), faces.high().max(clamp.1));
        let most_dice = term.count.filter(|_| recipe.explosion.is_none()).map_or(code.limits.dice, i64::unsigned_abs);
        // No sum can overflow, so the kernels need not check.
        let largest =
            low.unsigned_abs().max(high.unsigned_abs()).checked_mul(most_dice.max(1)).filter(|&most| most < 1 << 61)?;

        let shape =
            match (recipe.is_plain() && recipe.selections.is_empty(), recipe.scoring, recipe.extreme(code, term.count))
            {
                (true, None, _) if term.count == Some(1) => Shape::Single,
                (true, None, _) => Shape::Sum,
                (true, Some(scoring), _) => Shape::Modified(Modified::Score(scoring)),
                (_, _, Some((highest, keep))) => Shape::Modified(Modified::Extreme { highest, keep }),
                _ => Shape::Modified(Modified::Ruled(Box::new(Ruled::new(&recipe, low..=high)))),
            };
        Some(Self { die: Run::of(faces), shape, largest })
    }

    /// The total of `count` dice that have been paid for, or `None` if the extra dice are more than
    /// are left.
    #[inline(always)]
    pub(super) fn total<G: Generator>(&self, count: u64, generator: &mut G, means: &mut Means) -> Option<i64> {
        let mut sum = self.die.low * count as i64;
        match &self.shape {
            Shape::Single => sum += self.die.packing.one(generator) as i64,
            Shape::Sum => self.die.packing.each(count, generator, |index| sum += index as i64),
            Shape::Modified(Modified::Score(scoring)) => sum = self.die.score(scoring, count, generator),
            &Shape::Modified(Modified::Extreme { highest, keep }) => {
                sum = self.die.extreme(highest, keep, count, generator)
            }
            Shape::Modified(Modified::Ruled(rule)) => sum = rule.total(&self.die, count, generator, means)?,
        }
        Some(sum)
    }
}

impl Run {
    pub fn of(faces: &Faces) -> Self {
        Self { packing: Packing::new(faces.size()), low: faces.low() }
    }

    #[inline(always)]
    fn extreme<G: Generator>(&self, highest: bool, keep: bool, count: u64, generator: &mut G) -> i64 {
        // Flipping the bits reverses the order, so one loop finds either end.
        let flip = if highest { 0 } else { -1 };
        let (mut sum, mut best) = (self.low * count as i64, i64::MIN);
        self.packing.each(count, generator, |index| {
            sum += index as i64;
            best = best.max(index as i64 ^ flip);
        });
        let extreme = self.low + (best ^ flip);
        if keep { extreme } else { sum - extreme }
    }

    #[inline(never)]
    fn score<G: Generator>(&self, scoring: &Scoring, count: u64, generator: &mut G) -> i64 {
        let mut score = 0;
        if scoring.failure == Test::NEVER {
            self.packing
                .each(count, generator, |index| score += i64::from(scoring.success.passes(self.low + index as i64)));
        } else {
            self.packing.each(count, generator, |index| score += scoring.worth(self.low + index as i64));
        }
        score
    }
}
