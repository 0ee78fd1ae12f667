//! The fused kernel for dice with a rule of their own, or with any selection.

use std::ops::{Range, RangeInclusive};

use super::kernel::{Means, Run};
use crate::bytecode::recipe::{Explosion, Recipe, window};
use crate::random::Digits;
use crate::rules::selection::gather;
use crate::rules::step::Scoring;
use crate::{Generator, Test};

const MOST_TALLIED: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Ruled {
    clamp: Option<(i64, i64)>,
    explosion: Option<Explosion>,
    /// Whether a compounded chain must be known as one value.
    chains: bool,
    reroll: Option<Redraw>,
    /// Indexes `Code::steps`.
    selections: Range<usize>,
    scoring: Option<Scoring>,
    /// The lowest value and the number of values, where they are few enough to be tallied.
    tally: Option<(i64, usize)>,
}

#[derive(Clone, Copy, Debug)]
struct Redraw {
    trigger: Test,
    die: Run,
    refused: Test,
}

/// Draws until `owed` faces have failed `again`, and tells `take` whether each one did.
#[inline(always)]
fn until<G: Generator>(
    die: &Run,
    mut owed: u64,
    again: Test,
    generator: &mut G,
    dice_left: &mut u64,
    mut take: impl FnMut(i64, bool),
) -> Option<()> {
    let (mut digits, mut left) = (Digits::EMPTY, *dice_left);
    while owed > 0 {
        left = left.checked_sub(1)?;
        let face = die.low + digits.next(&die.packing, generator) as i64;
        let stops = !again.passes(face);
        owed -= u64::from(stops);
        take(face, stops);
    }
    *dice_left = left;
    Some(())
}

impl Ruled {
    /// `values` are those that a single die can have.
    pub fn new(recipe: &Recipe, values: RangeInclusive<i64>) -> Self {
        let spread = values.end().abs_diff(*values.start());
        Self {
            clamp: recipe.clamp,
            explosion: recipe.explosion,
            chains: recipe.needs_chains(),
            reroll: recipe.reroll.as_ref().map(|reroll| Redraw {
                trigger: reroll.trigger,
                die: Run::of(&reroll.faces),
                refused: reroll.refused,
            }),
            selections: recipe.selections.clone(),
            scoring: recipe.scoring,
            tally: (spread < MOST_TALLIED as u64 && !recipe.needs_chains())
                .then(|| (*values.start(), spread as usize + 1)),
        }
    }

    #[inline(always)]
    pub fn total<G: Generator>(&self, die: &Run, count: u64, generator: &mut G, means: &mut Means) -> Option<i64> {
        let is_sum = self.selections.is_empty() && self.scoring.is_none() && !self.chains;
        if is_sum {
            self.sum(die, count, generator, &mut means.dice_left)
        } else {
            self.ranked_or_scored(die, count, generator, means)
        }
    }

    #[inline(never)]
    fn sum<G: Generator>(&self, die: &Run, count: u64, generator: &mut G, dice_left: &mut u64) -> Option<i64> {
        let mut total = 0;
        self.deal(die, count, generator, dice_left, |value, stands| total += value * i64::from(stands))?;
        Some(total)
    }

    #[inline(never)]
    fn ranked_or_scored<G: Generator>(
        &self,
        die: &Run,
        count: u64,
        generator: &mut G,
        means: &mut Means,
    ) -> Option<i64> {
        let selections = &means.code.steps[self.selections.clone()];
        let worth = |value| self.scoring.as_ref().map_or(value, |scoring| scoring.worth(value));
        let mut total = 0;
        if selections.is_empty() && !self.chains {
            self.deal(die, count, generator, &mut means.dice_left, |value, stands| {
                total += worth(value) * i64::from(stands)
            })?;
        } else if let Some((low, values)) = self.tally {
            let (mut tally, mut len) = ([0_u64; MOST_TALLIED], 0);
            self.deal(die, count, generator, &mut means.dice_left, |value, stands| {
                tally[(value - low) as usize % MOST_TALLIED] += u64::from(stands);
                len += u64::from(stands);
            })?;
            let (kept, mut below) = (window(selections, len), 0);
            for (value, &dice) in (low..).zip(&tally[..values]) {
                total += (below + dice).min(kept.end).saturating_sub(below.max(kept.start)) as i64 * worth(value);
                below += dice;
            }
        } else {
            self.collect(die, count, generator, means)?;
            let kept = window(selections, means.ranked.len() as u64);
            let kept = gather(means.ranked, kept);
            total = means.ranked[kept].iter().map(|&value| worth(value)).sum();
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
        until(&reroll.die, owed, reroll.refused, generator, dice_left, take)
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
        let Some(Explosion { trigger, penalty, .. }) = self.explosion else {
            self.base(die, count, generator, take);
            return Some(());
        };
        let mut owed = 0;
        self.base(die, count, generator, |value| {
            owed += u64::from(trigger.passes(value));
            take(value);
        });
        until(die, owed, trigger, generator, dice_left, |face, _| take(face - penalty))
    }

    #[inline(always)]
    fn base<G: Generator>(&self, die: &Run, count: u64, generator: &mut G, mut take: impl FnMut(i64)) {
        match self.clamp {
            None => die.packing.each(count, generator, |index| take(die.low + index as i64)),
            Some((low, high)) => {
                die.packing.each(count, generator, |index| take((die.low + index as i64).max(low).min(high)))
            }
        }
    }

    /// Lists the values that stand.
    #[inline(never)]
    fn collect<G: Generator>(&self, die: &Run, count: u64, generator: &mut G, means: &mut Means) -> Option<()> {
        let Means { ranked: values, dice_left, .. } = means;
        values.clear();
        let Some(Explosion { trigger, penalty, .. }) = self.explosion.filter(|_| self.chains) else {
            return self.deal(die, count, generator, dice_left, |value, stands| {
                if stands {
                    values.push(value);
                }
            });
        };
        self.base(die, count, generator, |value| values.push(value));
        let owed = values.iter().filter(|&&value| trigger.passes(value)).count();
        let (mut exploded, mut chain) = (values.iter_mut().filter(|value| trigger.passes(**value)), 0);
        until(die, owed as u64, trigger, generator, dice_left, |face, stops| {
            chain += face - penalty;
            if stops && let Some(value) = exploded.next() {
                *value += std::mem::take(&mut chain);
            }
        })?;
        let Some(reroll) = &self.reroll else { return Some(()) };
        let before = values.len();
        values.retain(|value| !reroll.trigger.passes(*value));
        until(&reroll.die, (before - values.len()) as u64, reroll.refused, generator, dice_left, |face, stands| {
            if stands {
                values.push(face);
            }
        })
    }
}
