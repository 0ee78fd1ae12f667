//! The extra dice of explosions and rerolls, for the scalar kernels.
//!
//! The plain rules finish one die's explosion or reroll before the next die's. But every extra face
//! is drawn from the same die, so it is enough to count the dice that are still *owed* a face that
//! stops, and to draw until none is. The same faces come in the same order.

use super::kernel::RangeDie;
use crate::random::{Generator, PartialWord};
use crate::recipe::Recipe;
use crate::rules::faces::{Faces, Test};

/// The dice that pay what is owed.
#[derive(Clone, Copy, Debug)]
pub(super) struct ExtraDice {
    die: RangeDie,
    /// The faces that leave the debt as it was.
    goes_on: Test,
    /// How many dice are extracted between looks at the debt.
    stride: u64,
}

impl ExtraDice {
    /// For the dice of `recipe` that pass `trigger`.
    pub fn new(recipe: &Recipe, trigger: Test, faces: &Faces, goes_on: Test) -> Self {
        const LONGEST_STRIDE: u64 = 8;
        let share = |faces: &Faces, test| faces.passing(test) as f64 / faces.size() as f64;
        let owed = recipe.count.unwrap_or(1) as f64 * share(recipe.faces, trigger);
        let expected = owed / share(faces, goes_on.opposite());
        // One stride is then enough for most rolls. It changes the speed and never the dice.
        let stride = ((2.0 * expected + 1.0) as u64).clamp(1, LONGEST_STRIDE);
        Self {
            die: RangeDie::of(faces),
            goes_on,
            stride,
        }
    }

    /// Draws until `owed` faces have stopped, and hands each to `take`.
    ///
    /// A loop that ended on a random face would be mispredicted. So it goes by whole strides, and the
    /// dice past the last one owed come from the rest of the word, which would have been thrown away.
    #[inline(always)]
    pub fn pay<G: Generator>(
        &self,
        mut owed: u64,
        generator: &mut G,
        dice_left: &mut u64,
        mut take: impl FnMut(Extra),
    ) -> Option<()> {
        let mut word = PartialWord::EMPTY;
        while owed > 0 {
            let mut drawn = 0;
            for die in word.next_dice(self.stride, &self.die.packing, generator) {
                let face = self.die.low + die as i64;
                let is_drawn = owed > 0;
                let stops = is_drawn & !self.goes_on.passes(face);
                drawn += u64::from(is_drawn);
                owed -= u64::from(stops);
                take(Extra {
                    face,
                    is_drawn,
                    stops,
                });
            }
            *dice_left = dice_left.checked_sub(drawn)?;
        }
        Some(())
    }
}

/// One die of a stride.
pub(super) struct Extra {
    pub face: i64,
    /// False once nothing is owed.
    pub is_drawn: bool,
    /// Whether it pays for a die.
    pub stops: bool,
}

/// The kernel for the sum of dice with one explosion or one reroll, which is the usual case.
#[derive(Clone, Copy, Debug)]
pub(super) struct OneRule {
    pub trigger: Test,
    pub extras: ExtraDice,
    /// What is taken off each extra die of an explosion. `None` is a reroll.
    pub penalty: Option<i64>,
}

impl OneRule {
    #[inline(never)]
    pub fn total<G: Generator>(
        &self,
        die: &RangeDie,
        count: u64,
        generator: &mut G,
        dice_left: &mut u64,
    ) -> Option<i64> {
        let mut total = 0;
        let mut owed = 0;
        if let Some(penalty) = self.penalty {
            die.packing.each(count, generator, |index| {
                let face = die.low + index as i64;
                owed += u64::from(self.trigger.passes(face));
                total += face;
            });
            self.extras.pay(owed, generator, dice_left, |extra| {
                total += (extra.face - penalty) * i64::from(extra.is_drawn)
            })?;
        } else {
            die.packing.each(count, generator, |index| {
                let face = die.low + index as i64;
                let is_replaced = self.trigger.passes(face);
                owed += u64::from(is_replaced);
                total += face * i64::from(!is_replaced);
            });
            self.extras.pay(owed, generator, dice_left, |extra| {
                total += extra.face * i64::from(extra.stops)
            })?;
        }
        Some(total)
    }
}
