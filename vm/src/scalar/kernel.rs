//! The scalar VM's kernels: a term's total without its pool.
//!
//! A kernel draws the same faces as the plain rules, in the same order. It only skips working out
//! which die each face belongs to, since the total depends on the values alone.

use smallvec::SmallVec;

use super::groups::Groups;
use super::one_word::OneWord;
use super::per_die::PerDie;
use crate::random::{Generator, Packing};
use crate::recipe::{EndDie, Recipe};
use crate::rules::faces::{Faces, Test};
use crate::rules::score::Scoring;
use crate::rules::source::Extreme;

bitflags::bitflags! {
    /// A set of the scalar VM's ways to a total, so that tests can see that they reach them all.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ScalarKernels: u32 {
        /// The whole program, with no interpreter.
        const LINEAR = 1;
        /// One plain die.
        const SINGLE = 1 << 1;
        /// The sum of plain dice.
        const SUM = 1 << 2;
        /// The score of plain dice.
        const SCORE = 1 << 3;
        /// The highest or lowest plain die, or the others.
        const END_DIE = 1 << 4;
        /// A running total of dice with rules of their own.
        const RUNNING_TOTAL = 1 << 5;
        /// Ranking by counting each value.
        const TALLY = 1 << 6;
        /// Ranking a list of the values.
        const LIST = 1 << 7;
        /// No kernel.
        const PLAIN_RULES = 1 << 8;
        /// The sum of plain dice with few sides, from a table.
        const GROUPED_SUM = 1 << 9;
        /// The same for a few dice, with no loop.
        const SHORT_SUM = 1 << 10;
        /// `END_DIE` for a few dice with few sides, with no loop.
        const SHORT_END_DIE = 1 << 11;
        /// The sum of dice with one explosion or one reroll.
        const ONE_RULE = 1 << 12;
    }
}

pub(super) type Values = SmallVec<[i64; 128]>;

/// What a kernel may change while it runs.
pub(super) struct Scratch<'a> {
    /// What the dice limit leaves for extra dice.
    pub dice_left: u64,
    /// Room for the values that are ranked.
    pub values: &'a mut Values,
}

/// How to roll one term.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    shape: KernelKind,
    /// No total is further from 0.
    pub largest: u64,
}

/// A die whose faces are consecutive.
#[derive(Clone, Copy, Debug)]
pub(super) struct RangeDie {
    pub packing: Packing,
    pub low: i64,
}

/// A few short matches are branches, where one long one would be a slow indirect jump.
#[derive(Clone, Debug)]
#[repr(u8)]
enum KernelKind {
    OneWord(OneWord),
    Plain(RangeDie, Plain),
    PerDie(RangeDie, Box<PerDie>),
}

/// What is wanted of any number of plain dice.
#[derive(Clone, Debug)]
#[repr(u8)]
enum Plain {
    /// With the table for the die, if it is small enough to have one.
    Sum(Option<&'static Groups>),
    Score(Scoring),
    EndDie(EndDie),
}

impl Kernel {
    /// The kernel for a term, if it has one.
    #[inline]
    pub fn choose(recipe: &Recipe, dice_limit: u64) -> Option<Self> {
        let faces = recipe.faces;
        if faces.listed().is_some() {
            return None;
        }
        let mut values = faces.low()..=faces.high();
        let mut most_dice = recipe.count.map_or(dice_limit, i64::unsigned_abs);
        let die = RangeDie::of(faces);
        let shape = if let Some(one_word) = OneWord::choose(recipe) {
            KernelKind::OneWord(one_word)
        } else if recipe.has_plain_dice() && recipe.selections.is_empty() {
            KernelKind::Plain(
                die,
                recipe
                    .scoring
                    .map_or(Plain::Sum(Groups::of(faces.size())), Plain::Score),
            )
        } else if let Some(end_die) = recipe.end_die() {
            KernelKind::Plain(die, Plain::EndDie(end_die))
        } else {
            let per_die = PerDie::choose(recipe)?;
            values = per_die.values();
            if per_die.explodes() {
                most_dice = dice_limit;
            }
            KernelKind::PerDie(die, Box::new(per_die))
        };
        let largest = values
            .start()
            .unsigned_abs()
            .max(values.end().unsigned_abs())
            .checked_mul(most_dice.max(1))?;
        // No sum can overflow, so the kernels need not check.
        (largest < 1 << 61).then(|| Self { shape, largest })
    }

    pub fn name(&self) -> ScalarKernels {
        match &self.shape {
            KernelKind::OneWord(one_word) => one_word.name(),
            KernelKind::Plain(_, Plain::Sum(Some(_))) => ScalarKernels::GROUPED_SUM,
            KernelKind::Plain(_, Plain::Sum(None)) => ScalarKernels::SUM,
            KernelKind::Plain(_, Plain::Score(_)) => ScalarKernels::SCORE,
            KernelKind::Plain(_, Plain::EndDie(_)) => ScalarKernels::END_DIE,
            KernelKind::PerDie(_, per_die) => per_die.name(),
        }
    }

    #[inline(always)]
    pub(super) fn one_word(&self) -> Option<&OneWord> {
        if let KernelKind::OneWord(one_word) = &self.shape {
            Some(one_word)
        } else {
            None
        }
    }

    /// The total of `count` dice, if they are few and plain, and so need no call.
    #[inline(always)]
    pub(super) fn quick_total<G: Generator>(&self, count: u64, generator: &mut G) -> Option<i64> {
        match &self.shape {
            KernelKind::Plain(die, Plain::Sum(Some(groups))) => Some(
                groups.short_sum(&die.packing, count, generator)? as i64 + die.low * count as i64,
            ),
            KernelKind::OneWord(one_word) => Some(one_word.total(generator)),
            KernelKind::Plain(..) | KernelKind::PerDie(..) => None,
        }
    }

    /// The total of `count` dice that have been paid for, or `None` if the extra dice are more than
    /// are left.
    #[inline(always)]
    pub(super) fn total<G: Generator>(
        &self,
        count: u64,
        generator: &mut G,
        scratch: &mut Scratch,
    ) -> Option<i64> {
        Some(match &self.shape {
            KernelKind::OneWord(one_word) => one_word.total(generator),
            KernelKind::Plain(die, Plain::Sum(Some(groups))) => {
                die.grouped_sum(groups, count, generator)
            }
            KernelKind::Plain(die, Plain::Sum(None)) => die.sum(count, generator),
            KernelKind::Plain(die, Plain::Score(scoring)) => die.score(scoring, count, generator),
            KernelKind::Plain(die, Plain::EndDie(end_die)) => {
                die.end_die(*end_die, count, generator)
            }
            KernelKind::PerDie(die, per_die) => per_die.total(die, count, generator, scratch)?,
        })
    }
}

impl RangeDie {
    pub fn of(faces: &Faces) -> Self {
        Self {
            packing: Packing::new(faces.size()),
            low: faces.low(),
        }
    }

    #[inline(never)]
    fn sum<G: Generator>(&self, count: u64, generator: &mut G) -> i64 {
        let mut sum = self.low * count as i64;
        self.packing
            .each(count, generator, |index| sum += index as i64);
        sum
    }

    #[inline(never)]
    fn grouped_sum<G: Generator>(&self, groups: &Groups, count: u64, generator: &mut G) -> i64 {
        self.low * count as i64 + groups.sum(&self.packing, count, generator) as i64
    }

    #[inline(never)]
    fn end_die<G: Generator>(
        &self,
        EndDie { end, is_kept }: EndDie,
        count: u64,
        generator: &mut G,
    ) -> i64 {
        // Flipping the bits reverses the order, so one loop finds either end.
        let flip = match end {
            Extreme::Highest => 0,
            Extreme::Lowest => -1,
        };
        let mut sum = self.low * count as i64;
        let mut best = i64::MIN;
        self.packing.each(count, generator, |index| {
            sum += index as i64;
            best = best.max(index as i64 ^ flip);
        });
        let end_die = self.low + (best ^ flip);
        if is_kept { end_die } else { sum - end_die }
    }

    #[inline(never)]
    fn score<G: Generator>(&self, scoring: &Scoring, count: u64, generator: &mut G) -> i64 {
        let mut score = 0;
        if scoring.failure == Test::NEVER {
            // Inverting once, at the end, leaves one comparison for each die.
            let inside = Test {
                inverted: false,
                ..scoring.success
            };
            self.packing.each(count, generator, |index| {
                score += i64::from(inside.passes(self.low + index as i64))
            });
            if scoring.success.inverted {
                score = count as i64 - score;
            }
        } else {
            self.packing.each(count, generator, |index| {
                score += scoring.worth(self.low + index as i64)
            });
        }
        score
    }
}
