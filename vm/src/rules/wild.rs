//! The wild die: `w`. It is the last die of its pool, and its face has one of four effects.
//!
//! | It shows | Effect |
//! | --- | --- |
//! | 1 | It and the best other die count 0. One more die is drawn, and on a 1 every die counts 0 |
//! | Its top face, and it `explodes` | Dice are added until one shows less |
//! | Its top face otherwise | The best other die is raised to the top face |
//! | Anything else | None |

use super::faces::Faces;
use super::pool::{Dice, Die, Flags};
use super::source::{Context, DieSampler};
use crate::problem::Fallible;

/// Makes the last die wild.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wild {
    /// Whether its top face draws more dice, and does not raise the best other die.
    pub explodes: bool,
}

impl Wild {
    pub(super) fn apply(
        self,
        dice: &mut Dice,
        faces: &Faces,
        context: &mut Context,
    ) -> Fallible<()> {
        let Self { explodes } = self;
        let top = faces.high();
        let Some((wild, others)) = dice.split_last_mut() else {
            return Ok(());
        };
        if top == 1 || context.forced().is_some() {
            return Ok(());
        }
        let mut sampler = DieSampler::of(faces);
        wild.flags |= Flags::WILD;
        // Reversed, so that the leftmost wins a tie.
        let best_other = others.iter_mut().rev().max_by_key(|die| die.value);
        if wild.value == 1 {
            overrule(wild, 0);
            if let Some(best) = best_other {
                overrule(best, 0);
            }
            if context.draw(&mut sampler)? == 1 {
                dice.iter_mut().for_each(|die| overrule(die, 0));
            }
        } else if wild.value == top && explodes {
            while let Some(last) = dice.last_mut().filter(|last| last.value == top) {
                last.flags |= Flags::EXPLODED;
                let face = context.draw(&mut sampler)?;
                dice.push(context.new_die(face));
            }
        } else if wild.value == top
            && let Some(best) = best_other
        {
            overrule(best, top);
        }
        Ok(())
    }
}

fn overrule(die: &mut Die, value: i64) {
    die.value = value;
    die.flags = Flags::WILD | (die.flags & Flags::REPLAYED);
}
