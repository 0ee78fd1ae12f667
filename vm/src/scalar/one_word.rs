//! The scalar kernels for a few plain dice, which take one word and need no loop.
//!
//! These terms are the commonest and the quickest, so a loop's bookkeeping would be much of their cost.

use super::groups::Groups;
use super::kernel::ScalarKernels;
use crate::random::{Generator, Packing, extract};
use crate::recipe::{EndDie, Recipe};
use crate::rules::source::Extreme;

/// How to roll such a term.
#[derive(Clone, Debug)]
pub(super) struct OneWord {
    packing: Packing,
    /// The total when every die is at the end of its faces that `form` counts from.
    origin: i64,
    form: OneWordKind,
}

#[derive(Clone, Debug)]
#[repr(u8)]
enum OneWordKind {
    /// One die.
    Single,
    Sum(TwoGroups),
    /// The die at one end, or the others.
    EndDie(TwoGroups, EndDie),
}

#[derive(Clone, Copy, Debug)]
struct TwoGroups {
    table: &'static Groups,
    outcomes: [u64; 2],
}

impl OneWord {
    /// The kernel for a recipe whose faces are consecutive, if it is such a term.
    #[inline]
    pub fn choose(recipe: &Recipe) -> Option<Self> {
        let faces = recipe.faces;
        let count = recipe.count.filter(|&count| count > 0)?;
        let two_groups = || {
            let table = Groups::of(faces.size())?;
            Some(TwoGroups {
                table,
                outcomes: table.pair(count as u64)?,
            })
        };
        let (form, face, dice) = if recipe.has_plain_dice() && recipe.sums_every_die() {
            (
                if count == 1 {
                    OneWordKind::Single
                } else {
                    OneWordKind::Sum(two_groups()?)
                },
                faces.low(),
                count,
            )
        } else {
            let end_die = recipe.end_die()?;
            // The lowest die is the one furthest from the top face.
            let face = end_die.end.pick((faces.high(), faces.low()));
            (
                OneWordKind::EndDie(two_groups()?, end_die),
                face,
                if end_die.is_kept { 1 } else { count - 1 },
            )
        };
        Some(Self {
            packing: Packing::new(faces.size()),
            origin: face.checked_mul(dice)?,
            form,
        })
    }

    pub fn name(&self) -> ScalarKernels {
        match self.form {
            OneWordKind::Single => ScalarKernels::SINGLE,
            OneWordKind::Sum(_) => ScalarKernels::SHORT_SUM,
            OneWordKind::EndDie(..) => ScalarKernels::SHORT_END_DIE,
        }
    }

    #[inline(always)]
    pub fn total<G: Generator>(&self, generator: &mut G) -> i64 {
        let mut word = self.packing.fair_word(generator);
        let from_origin = match &self.form {
            OneWordKind::Single => self.packing.extract(&mut word) as i64,
            OneWordKind::Sum(TwoGroups {
                table,
                outcomes: [first, second],
            }) => {
                let first = table.digits_of(extract(&mut word, *first));
                let second = table.digits_of(extract(&mut word, *second));
                i64::from(first.sum) + i64::from(second.sum)
            }
            OneWordKind::EndDie(
                groups,
                EndDie {
                    end: Extreme::Highest,
                    is_kept,
                },
            ) => groups.furthest(word, *is_kept, |number, _| number),
            // Counting a group's number down from its last outcome turns each of its dice over.
            OneWordKind::EndDie(
                groups,
                EndDie {
                    end: Extreme::Lowest,
                    is_kept,
                },
            ) => -groups.furthest(word, *is_kept, |number, outcomes| outcomes - 1 - number),
        };
        self.origin + from_origin
    }
}

impl TwoGroups {
    /// The highest digit if it `is_kept`, or else the sum of the others.
    #[inline(always)]
    fn furthest(&self, mut word: u64, is_kept: bool, renumber: impl Fn(u64, u64) -> u64) -> i64 {
        let [first, second] = self.outcomes;
        let first = self
            .table
            .digits_of(renumber(extract(&mut word, first), first));
        let second = self
            .table
            .digits_of(renumber(extract(&mut word, second), second));
        let highest = i64::from(first.highest.max(second.highest));
        if is_kept {
            highest
        } else {
            i64::from(first.sum) + i64::from(second.sum) - highest
        }
    }
}
