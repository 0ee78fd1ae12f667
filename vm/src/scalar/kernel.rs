//! Fused kernels: a term's total without its pool.
//!
//! A kernel draws the same faces as the plain rules, in the same order. It only skips working out
//! which die each face belongs to, since the total depends on the values alone.

use std::ops::Range;

use smallvec::SmallVec;

use crate::bytecode::Term;
use crate::bytecode::recipe::{Explosion, Recipe, window};
use crate::random::{Digits, Packing};
use crate::rules::step::Scoring;
use crate::{Code, Faces, Generator, Test};

pub(super) type Values = SmallVec<[i64; 128]>;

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
struct Run {
    packing: Packing,
    low: i64,
}

#[derive(Clone, Debug)]
#[repr(u8)]
enum Shape {
    /// One plain die.
    Single,
    /// The sum of plain dice.
    Sum,
    /// The score of plain dice.
    Score(Scoring),
    /// The highest or lowest of some plain dice, or the sum of the others.
    Extreme {
        highest: bool,
        keep: bool,
    },
    Ruled(Box<Ruled>),
}

/// Dice with a rule of their own, or with any selection.
#[derive(Clone, Debug)]
struct Ruled {
    clamp: (i64, i64),
    explosion: Option<Explosion>,
    /// Whether a compounded chain must be known as one value.
    chains: bool,
    reroll: Option<Redraw>,
    /// Indexes `Code::steps`.
    selections: Range<usize>,
    scoring: Option<Scoring>,
    /// The lowest value, where all values are close enough together to be tallied.
    tally: Option<(i64, usize)>,
}

#[derive(Clone, Copy, Debug)]
struct Redraw {
    trigger: Test,
    die: Run,
    refused: Test,
}

const MOST_TALLIED: usize = 32;

impl Kernel {
    /// The kernel for a term, if it has one.
    pub fn choose(code: &Code, term: &Term) -> Option<Self> {
        let recipe =
            Recipe::of(code, term).filter(|recipe| recipe.faces.listed().is_none() && recipe.again.is_none())?;
        let faces = &recipe.faces;
        let clamp = recipe.clamp.unwrap_or((faces.low(), faces.high()));
        let penalty = recipe.explosion.map_or(0, |explosion| explosion.penalty);
        let (low, high) = (faces.low().checked_sub(penalty)?.min(clamp.0), faces.high().max(clamp.1));
        let most_dice = term.count.filter(|_| recipe.explosion.is_none()).map_or(code.limits.dice, i64::unsigned_abs);
        // No sum can overflow, so the kernels need not check.
        let largest =
            low.unsigned_abs().max(high.unsigned_abs()).checked_mul(most_dice.max(1)).filter(|&most| most < 1 << 61)?;

        let run = |faces: &Faces| Run { packing: Packing::new(faces.size()), low: faces.low() };
        let shape = plain_shape(code, &recipe, term.count).unwrap_or_else(|| {
            let spread = high.abs_diff(low);
            Shape::Ruled(Box::new(Ruled {
                clamp,
                explosion: recipe.explosion,
                chains: recipe.needs_chains(),
                reroll: recipe.reroll.as_ref().map(|reroll| Redraw {
                    trigger: reroll.trigger,
                    die: run(&reroll.faces),
                    refused: reroll.refused,
                }),
                selections: recipe.selections.clone(),
                scoring: recipe.scoring,
                tally: (spread < MOST_TALLIED as u64 && !recipe.needs_chains()).then(|| (low, spread as usize + 1)),
            }))
        });
        Some(Self { die: run(faces), shape, largest })
    }

    /// The total of `count` dice that have been paid for, or `None` if the extra dice are more than
    /// are left.
    #[inline(always)]
    pub fn total<G: Generator>(
        &self,
        code: &Code,
        count: u64,
        generator: &mut G,
        dice_left: &mut u64,
        ranked: &mut Values,
    ) -> Option<i64> {
        // Two short matches are branches, where a long one would be a slow indirect jump.
        let mut sum = self.die.low * count as i64;
        match self.shape {
            Shape::Single => sum += self.die.packing.one(generator) as i64,
            Shape::Sum => self.die.packing.each(count, generator, |index| sum += index as i64),
            _ => return self.modified_total(code, count, generator, dice_left, ranked),
        }
        Some(sum)
    }

    #[inline(never)]
    fn modified_total<G: Generator>(
        &self,
        code: &Code,
        count: u64,
        generator: &mut G,
        dice_left: &mut u64,
        ranked: &mut Values,
    ) -> Option<i64> {
        match &self.shape {
            Shape::Score(scoring) => Some(self.die.score(scoring, count, generator)),
            &Shape::Extreme { highest, keep } => Some(self.die.extreme(highest, keep, count, generator)),
            Shape::Ruled(rule) => rule.total(code, &self.die, count, generator, dice_left, ranked),
            Shape::Single | Shape::Sum => unreachable!("the caller rolls plain sums"),
        }
    }
}

fn plain_shape(code: &Code, recipe: &Recipe, count: Option<i64>) -> Option<Shape> {
    match (recipe.is_plain(), &code.steps[recipe.selections.clone()], recipe.scoring) {
        (true, [], None) => Some(if count == Some(1) { Shape::Single } else { Shape::Sum }),
        (true, [], Some(scoring)) => Some(Shape::Score(scoring)),
        (true, selections, None) => {
            let len = u64::try_from(count?).ok().filter(|&len| len > 1)?;
            let kept = window(selections, len);
            let shapes =
                [(len - 1..len, true, true), (0..1, false, true), (0..len - 1, true, false), (1..len, false, false)];
            shapes
                .into_iter()
                .find(|(ranks, ..)| *ranks == kept)
                .map(|(_, highest, keep)| Shape::Extreme { highest, keep })
        }
        _ => None,
    }
}

impl Run {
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

    #[inline(always)]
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

    /// Draws until `owed` faces have failed `again`, and tells `take` whether each one did.
    #[inline(always)]
    fn until<G: Generator>(
        &self,
        mut owed: u64,
        again: Test,
        generator: &mut G,
        dice_left: &mut u64,
        mut take: impl FnMut(i64, bool),
    ) -> Option<()> {
        let mut digits = Digits::EMPTY;
        while owed > 0 {
            *dice_left = dice_left.checked_sub(1)?;
            let face = self.low + digits.next(&self.packing, generator) as i64;
            let stops = !again.passes(face);
            owed -= u64::from(stops);
            take(face, stops);
        }
        Some(())
    }
}

impl Ruled {
    #[inline(never)]
    fn total<G: Generator>(
        &self,
        code: &Code,
        die: &Run,
        count: u64,
        generator: &mut G,
        dice_left: &mut u64,
        ranked: &mut Values,
    ) -> Option<i64> {
        let selections = &code.steps[self.selections.clone()];
        let worth = |value| self.scoring.as_ref().map_or(value, |scoring| scoring.worth(value));
        let mut total = 0;
        if selections.is_empty() && !self.chains {
            match &self.scoring {
                None => {
                    self.deal(die, count, generator, dice_left, |value, stands| total += value * i64::from(stands))?
                }
                Some(scoring) => self.deal(die, count, generator, dice_left, |value, stands| {
                    total += scoring.worth(value) * i64::from(stands)
                })?,
            }
        } else if let Some((low, spread)) = self.tally {
            let mut tally = [0_u64; MOST_TALLIED];
            let mut len = 0;
            self.deal(die, count, generator, dice_left, |value, stands| {
                tally[(value - low) as usize % MOST_TALLIED] += u64::from(stands);
                len += u64::from(stands);
            })?;
            let kept = window(selections, len);
            let mut below = 0;
            for (value, &dice) in (low..).zip(&tally[..spread]) {
                let inside = (below + dice).min(kept.end).saturating_sub(below.max(kept.start));
                total += inside as i64 * worth(value);
                below += dice;
            }
        } else {
            self.collect(die, count, generator, dice_left, ranked)?;
            let kept = window(selections, ranked.len() as u64);
            let (start, end) = (kept.start as usize, kept.end as usize);
            if end < ranked.len() {
                ranked.select_nth_unstable(end);
            }
            if start > 0 {
                ranked[..end].select_nth_unstable(start - 1);
            }
            total = ranked[start..end].iter().map(|&value| worth(value)).sum();
        }
        Some(total)
    }

    /// Hands `take` every value, with whether it stands. That saves a branch on a random face.
    #[inline(always)]
    fn deal<G: Generator>(
        &self,
        die: &Run,
        count: u64,
        generator: &mut G,
        dice_left: &mut u64,
        mut take: impl FnMut(i64, bool),
    ) -> Option<()> {
        let Some(reroll) = &self.reroll else {
            return self.explode(die, count, generator, dice_left, |value| take(value, true));
        };
        let mut owed = 0;
        self.explode(die, count, generator, dice_left, |value| {
            let replaced = reroll.trigger.passes(value);
            owed += u64::from(replaced);
            take(value, !replaced);
        })?;
        reroll.die.until(owed, reroll.refused, generator, dice_left, take)
    }

    #[inline(always)]
    fn explode<G: Generator>(
        &self,
        die: &Run,
        count: u64,
        generator: &mut G,
        dice_left: &mut u64,
        mut take: impl FnMut(i64),
    ) -> Option<()> {
        let base = |index: u64| (die.low + index as i64).max(self.clamp.0).min(self.clamp.1);
        let Some(Explosion { trigger, penalty, .. }) = self.explosion else {
            die.packing.each(count, generator, |index| take(base(index)));
            return Some(());
        };
        let mut owed = 0;
        die.packing.each(count, generator, |index| {
            owed += u64::from(trigger.passes(base(index)));
            take(base(index));
        });
        die.until(owed, trigger, generator, dice_left, |face, _| take(face - penalty))
    }

    /// Lists the values that stand.
    fn collect<G: Generator>(
        &self,
        die: &Run,
        count: u64,
        generator: &mut G,
        dice_left: &mut u64,
        values: &mut Values,
    ) -> Option<()> {
        values.clear();
        let Some(Explosion { trigger, penalty, .. }) = self.explosion.filter(|_| self.chains) else {
            return self.deal(die, count, generator, dice_left, |value, stands| {
                if stands {
                    values.push(value);
                }
            });
        };
        let mut owed = 0;
        die.packing.each(count, generator, |index| {
            let value = (die.low + index as i64).clamp(self.clamp.0, self.clamp.1);
            owed += u64::from(trigger.passes(value));
            values.push(value);
        });
        let mut exploded = values.iter_mut().filter(|value| trigger.passes(**value));
        let mut chain = 0;
        die.until(owed, trigger, generator, dice_left, |face, stops| {
            chain += face - penalty;
            if stops && let Some(value) = exploded.next() {
                *value += std::mem::take(&mut chain);
            }
        })?;
        let Some(reroll) = &self.reroll else { return Some(()) };
        let before = values.len();
        values.retain(|value| !reroll.trigger.passes(*value));
        reroll.die.until((before - values.len()) as u64, reroll.refused, generator, dice_left, |face, stands| {
            if stands {
                values.push(face);
            }
        })
    }
}
