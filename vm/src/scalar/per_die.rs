//! The scalar kernel for dice with a rule of their own, or with any selection.

use std::ops::RangeInclusive;

use super::extra_dice::{ExtraDice, OneRule};
use super::kernel::{RangeDie, ScalarKernels, Scratch};
use crate::random::Generator;
use crate::recipe::{Recipe, Selections};
use crate::rules::explode::{Explode, Extras};
use crate::rules::faces::Test;
use crate::rules::map::Map;
use crate::rules::rank::gather;
use crate::rules::reroll::Replacement;
use crate::rules::score::Scoring;
use crate::rules::step::{Draw, Step};

const MAX_TALLIED: usize = 32;

/// A clamp, an explosion and a reroll, in that order, and then the selections and the score.
#[derive(Clone, Debug)]
pub(super) struct PerDie {
    /// The bounds that base dice are moved into.
    clamp: Option<(i64, i64)>,
    explosion: Option<ScalarExplosion>,
    /// Whether a compounded chain must be known as one value, and not only add to the total.
    needs_chains: bool,
    reroll: Option<Redraw>,
    selections: Selections,
    scoring: Option<Scoring>,
    /// Those that one drawn face can count as.
    values: RangeInclusive<i64>,
    method: TotalMethod,
    /// Set if the rest comes to no more than this.
    one_rule: Option<OneRule>,
}

/// What becomes of the values as they are drawn.
#[derive(Clone, Copy, Debug)]
enum TotalMethod {
    /// Each goes straight into the total.
    RunningTotal,
    /// There are few different ones, so counting each ranks them.
    Tally,
    /// They are listed, and then ranked.
    List,
}

#[derive(Clone, Copy, Debug)]
struct ScalarExplosion {
    trigger: Test,
    extras: ExtraDice,
    /// What is taken off each extra die.
    penalty: i64,
}

#[derive(Clone, Copy, Debug)]
struct Redraw {
    trigger: Test,
    extras: ExtraDice,
}

impl ScalarExplosion {
    fn new(recipe: &Recipe, trigger: Test, penalty: i64) -> Self {
        Self {
            trigger,
            extras: ExtraDice::new(recipe, trigger, recipe.faces, trigger),
            penalty,
        }
    }
}

impl Redraw {
    fn new(recipe: &Recipe, replacement: Replacement) -> Self {
        let trigger = replacement.trigger;
        Self {
            trigger,
            extras: ExtraDice::new(recipe, trigger, &replacement.faces, replacement.refused),
        }
    }
}

impl PerDie {
    /// The kernel for a recipe, unless it has a step or an order of steps that this one lacks.
    pub fn choose(recipe: &Recipe) -> Option<Self> {
        let faces = recipe.faces;
        let mut clamp = None;
        let mut explosion = None;
        let mut reroll = None::<Redraw>;
        let mut compounds = false;
        for step in recipe.making() {
            // Nothing here follows a reroll, and only a reroll follows an explosion.
            if reroll.is_some() {
                return None;
            }
            match *step {
                Step::Map(map @ (Map::AtLeast(_) | Map::AtMost(_))) if explosion.is_none() => {
                    let (low, high) = clamp.unwrap_or((faces.low(), faces.high()));
                    clamp = Some((map.change(low).ok()?, map.change(high).ok()?));
                }
                Step::Draw(Draw::Explode(
                    explode @ Explode {
                        when: _,
                        extras,
                        penetrates,
                    },
                )) if explosion.is_none() => {
                    explosion = Some(ScalarExplosion::new(
                        recipe,
                        explode.trigger(faces),
                        penetrates.into(),
                    ));
                    compounds = match extras {
                        Extras::Compounded => true,
                        Extras::Chained | Extras::Waves => false,
                    };
                }
                Step::Draw(Draw::Reroll(rule)) => {
                    reroll = Some(Redraw::new(recipe, rule.on(faces)))
                }
                Step::Draw(Draw::RerollAbove(rule)) => {
                    reroll = Some(Redraw::new(recipe, rule.on(faces)))
                }
                Step::Draw(
                    Draw::Explode(_)
                    | Draw::Wild(_)
                    | Draw::Unique(_)
                    | Draw::Landing(_)
                    | Draw::Wave(_),
                )
                | Step::Filter(_)
                | Step::Value(_)
                | Step::Map(_)
                | Step::Again(_)
                | Step::Select(_)
                | Step::Score(_)
                | Step::Show(_)
                | Step::Subtracted => return None,
            }
        }

        let (clamp_low, clamp_high) = clamp.unwrap_or((faces.low(), faces.high()));
        let lowest_face = faces
            .low()
            .checked_sub(explosion.map_or(0, |explosion| explosion.penalty))?;
        let values = lowest_face.min(clamp_low)..=faces.high().max(clamp_high);
        let needs_chains = compounds && (reroll.is_some() || !recipe.sums_every_die());
        let method = if needs_chains {
            TotalMethod::List
        } else if recipe.selections.is_empty() {
            TotalMethod::RunningTotal
        } else if values.end().abs_diff(*values.start()) < MAX_TALLIED as u64 {
            TotalMethod::Tally
        } else {
            TotalMethod::List
        };
        let one_rule = match (explosion, reroll) {
            _ if clamp.is_some() || !recipe.sums_every_die() => None,
            (
                Some(ScalarExplosion {
                    trigger,
                    extras,
                    penalty,
                }),
                None,
            ) => Some(OneRule {
                trigger,
                extras,
                penalty: Some(penalty),
            }),
            (None, Some(Redraw { trigger, extras })) => Some(OneRule {
                trigger,
                extras,
                penalty: None,
            }),
            (Some(_), Some(_)) | (None, None) => None,
        };
        let selections = recipe.selections.clone();
        let scoring = recipe.scoring;
        Some(Self {
            clamp,
            explosion,
            needs_chains,
            reroll,
            selections,
            scoring,
            values,
            method,
            one_rule,
        })
    }

    pub fn values(&self) -> RangeInclusive<i64> {
        self.values.clone()
    }

    pub fn explodes(&self) -> bool {
        self.explosion.is_some()
    }

    pub fn name(&self) -> ScalarKernels {
        match self.method {
            _ if self.one_rule.is_some() => ScalarKernels::ONE_RULE,
            TotalMethod::RunningTotal => ScalarKernels::RUNNING_TOTAL,
            TotalMethod::Tally => ScalarKernels::TALLY,
            TotalMethod::List => ScalarKernels::LIST,
        }
    }

    #[inline(always)]
    pub fn total<G: Generator>(
        &self,
        die: &RangeDie,
        count: u64,
        generator: &mut G,
        scratch: &mut Scratch,
    ) -> Option<i64> {
        if let Some(rule) = &self.one_rule {
            return rule.total(die, count, generator, &mut scratch.dice_left);
        }
        match (self.method, &self.scoring) {
            (TotalMethod::RunningTotal, None) => {
                self.running_total(die, count, generator, scratch, |value| value)
            }
            (TotalMethod::RunningTotal, Some(scoring)) => {
                self.running_total(die, count, generator, scratch, |value| scoring.worth(value))
            }
            (TotalMethod::Tally, _) => self.by_tally(die, count, generator, scratch),
            (TotalMethod::List, _) => self.by_list(die, count, generator, scratch),
        }
    }

    #[inline(always)]
    fn worth(&self, value: i64) -> i64 {
        self.scoring
            .as_ref()
            .map_or(value, |scoring| scoring.worth(value))
    }

    #[inline(never)]
    fn running_total<G: Generator>(
        &self,
        die: &RangeDie,
        count: u64,
        generator: &mut G,
        scratch: &mut Scratch,
        worth: impl Fn(i64) -> i64,
    ) -> Option<i64> {
        let mut total = 0;
        self.draw(
            die,
            count,
            generator,
            &mut scratch.dice_left,
            |value, stands| total += worth(value) * i64::from(stands),
        )?;
        Some(total)
    }

    #[inline(never)]
    fn by_tally<G: Generator>(
        &self,
        die: &RangeDie,
        count: u64,
        generator: &mut G,
        scratch: &mut Scratch,
    ) -> Option<i64> {
        let low = *self.values.start();
        let mut tally = [0_u64; MAX_TALLIED];
        let mut len = 0;
        self.draw(
            die,
            count,
            generator,
            &mut scratch.dice_left,
            |value, stands| {
                tally[(value - low) as usize % MAX_TALLIED] += u64::from(stands);
                len += u64::from(stands);
            },
        )?;
        let kept = self.selections.window(len);
        let mut total = 0;
        let mut below = 0;
        for (value, &dice) in (low..).zip(&tally[..=(self.values.end() - low) as usize]) {
            let kept_dice = (below + dice)
                .min(kept.end)
                .saturating_sub(below.max(kept.start));
            total += kept_dice as i64 * self.worth(value);
            below += dice;
        }
        Some(total)
    }

    #[inline(never)]
    fn by_list<G: Generator>(
        &self,
        die: &RangeDie,
        count: u64,
        generator: &mut G,
        scratch: &mut Scratch,
    ) -> Option<i64> {
        self.list(die, count, generator, scratch)?;
        let kept = self.selections.window(scratch.values.len() as u64);
        let kept = gather(scratch.values, kept);
        Some(
            scratch.values[kept]
                .iter()
                .map(|&value| self.worth(value))
                .sum(),
        )
    }

    /// Hands `take` every value, with whether it stands. That saves a branch on a random face.
    #[inline(always)]
    fn draw<G: Generator>(
        &self,
        die: &RangeDie,
        count: u64,
        generator: &mut G,
        dice_left: &mut u64,
        mut take: impl FnMut(i64, bool),
    ) -> Option<()> {
        let Some(reroll) = &self.reroll else {
            return self.explode(die, count, generator, dice_left, take);
        };
        let mut owed = 0;
        self.explode(
            die,
            count,
            generator,
            dice_left,
            #[inline(always)]
            |value, is_drawn| {
                let replaced = is_drawn & reroll.trigger.passes(value);
                owed += u64::from(replaced);
                take(value, is_drawn & !replaced);
            },
        )?;
        reroll.extras.pay(owed, generator, dice_left, |extra| {
            take(extra.face, extra.stops)
        })
    }

    #[inline(always)]
    fn explode<G: Generator>(
        &self,
        die: &RangeDie,
        count: u64,
        generator: &mut G,
        dice_left: &mut u64,
        mut take: impl FnMut(i64, bool),
    ) -> Option<()> {
        let Some(ScalarExplosion {
            trigger,
            extras,
            penalty,
        }) = &self.explosion
        else {
            self.base(die, count, generator, |value| take(value, true));
            return Some(());
        };
        let mut owed = 0;
        self.base(die, count, generator, |value| {
            owed += u64::from(trigger.passes(value));
            take(value, true);
        });
        extras.pay(owed, generator, dice_left, |extra| {
            take(extra.face - penalty, extra.is_drawn)
        })
    }

    #[inline(always)]
    fn base<G: Generator>(
        &self,
        die: &RangeDie,
        count: u64,
        generator: &mut G,
        mut take: impl FnMut(i64),
    ) {
        match self.clamp {
            None => die
                .packing
                .each(count, generator, |index| take(die.low + index as i64)),
            Some((low, high)) => die.packing.each(count, generator, |index| {
                take((die.low + index as i64).max(low).min(high))
            }),
        }
    }

    /// Lists the values that stand.
    #[inline(never)]
    fn list<G: Generator>(
        &self,
        die: &RangeDie,
        count: u64,
        generator: &mut G,
        scratch: &mut Scratch,
    ) -> Option<()> {
        let Scratch { values, dice_left } = scratch;
        values.clear();
        let Some(ScalarExplosion {
            trigger,
            extras,
            penalty,
        }) = self.explosion.filter(|_| self.needs_chains)
        else {
            return self.draw(die, count, generator, dice_left, |value, stands| {
                if stands {
                    values.push(value);
                }
            });
        };
        self.base(die, count, generator, |value| values.push(value));
        let owed = values
            .iter()
            .filter(|&&value| trigger.passes(value))
            .count();
        let mut exploded = values.iter_mut().filter(|value| trigger.passes(**value));
        let mut chain = 0;
        extras.pay(owed as u64, generator, dice_left, |extra| {
            chain += (extra.face - penalty) * i64::from(extra.is_drawn);
            if extra.stops
                && let Some(value) = exploded.next()
            {
                *value += std::mem::take(&mut chain);
            }
        })?;
        let Some(reroll) = &self.reroll else {
            return Some(());
        };
        let before = values.len();
        values.retain(|value| !reroll.trigger.passes(*value));
        reroll.extras.pay(
            (before - values.len()) as u64,
            generator,
            dice_left,
            |extra| {
                if extra.stops {
                    values.push(extra.face);
                }
            },
        )
    }
}
