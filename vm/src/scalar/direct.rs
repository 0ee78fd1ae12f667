//! The trace's kernels: terms that are drawn straight into the record, with no pool.
//!
//! They suit a term whose dice never change once they are written: plain dice, and dice that explode
//! in chains. They write what the plain rules would, from the same words, and fail with the same errors.

use super::record::Recorder;
use crate::bytecode::DiceTerm;
use crate::limits::Allowance;
use crate::random::{Packing, PartialWord};
use crate::{
    Binary, Code, Die, Draw, Explode, Extras, Faces, Fallible, Flags, Generator, Problem, Site,
    Step,
};

/// A term that can be drawn straight into the record.
pub(super) struct DirectTerm<'a> {
    faces: &'a Faces,
    packing: Packing,
    count: u64,
    explode: Option<&'a Explode>,
    /// Of the dice before any step.
    base: &'a Site,
    /// Of the finished pool.
    site: &'a Site,
}

impl<'a> DirectTerm<'a> {
    #[inline(always)]
    pub fn of(code: &'a Code, term: &'a DiceTerm, faces: &'a Faces, count: i64) -> Option<Self> {
        let packing = Packing::new(faces.size());
        let count = u64::try_from(count).ok()?;
        let (explode, site) = match code.steps_of(term) {
            [] => (None, &term.site),
            // Every base die is drawn before the first extra one, so they must all be in one word.
            [
                (
                    Step::Draw(Draw::Explode(
                        explode @ Explode {
                            when: _,
                            extras: Extras::Chained,
                            penetrates: _,
                        },
                    )),
                    site,
                ),
            ] if term.is_checked && term.site.note.is_none() && packing.fits_one_word(count) => {
                (Some(explode), site)
            }
            _ => return None,
        };
        let suits = site.note.is_some() && faces.listed().is_none();
        suits.then_some(Self {
            faces,
            packing,
            count,
            explode,
            base: &term.site,
            site,
        })
    }

    /// Rolls and notes the term, and returns its total.
    #[inline(always)]
    pub fn trace<G: Generator>(
        &self,
        generator: &mut G,
        allowance: &mut Allowance,
        record: &mut Recorder,
    ) -> Fallible<i64> {
        allowance
            .spend_dice(self.count)
            .map_err(|problem| problem.at(self.base.span))?;
        let total = match self.explode {
            None => self.plain(generator, record.open_pool()),
            Some(explode) => self
                .chains(explode, generator, allowance, record.open_pool())
                .map_err(|problem| problem.at(self.site.span))?,
        };
        record.pool(*self.site, &[], allowance.limits)?;
        i64::try_from(total).map_err(|_| Problem::overflow())
    }

    #[inline(always)]
    fn plain<G: Generator>(&self, generator: &mut G, dice: &mut Vec<Die>) -> i128 {
        // Pushing would store the length after each die.
        let start = dice.len();
        dice.reserve(self.count as usize + 1);
        dice.resize(start + self.count as usize, Die::new(0));
        let mut unwritten = dice[start..].iter_mut();
        let low = self.faces.low();
        let mut total = 0;
        self.packing.each(
            self.count,
            generator,
            #[inline(always)]
            |index| {
                let face = low.wrapping_add_unsigned(index);
                total += i128::from(face);
                unwritten
                    .next()
                    .into_iter()
                    .for_each(|die| die.value = face);
            },
        );
        total
    }

    #[inline(always)]
    fn chains<G: Generator>(
        &self,
        explode: &Explode,
        generator: &mut G,
        allowance: &mut Allowance,
        dice: &mut Vec<Die>,
    ) -> Fallible<i128> {
        let low = self.faces.low();
        let trigger = explode.trigger(self.faces);
        let flags = if explode.penetrates {
            Flags::EXPLODED | Flags::PENETRATED
        } else {
            Flags::EXPLODED
        };
        let mut base = PartialWord::EMPTY;
        let mut extra = PartialWord::EMPTY;
        let mut total = 0;
        for _ in 0..self.count {
            let mut face = low.wrapping_add_unsigned(base.next_die(&self.packing, generator));
            let mut value = face;
            while trigger.passes(face) {
                total += i128::from(value);
                dice.push(Die {
                    flags,
                    ..Die::new(value)
                });
                allowance.spend_dice(1)?;
                face = low.wrapping_add_unsigned(extra.next_die(&self.packing, generator));
                value = Binary::Subtract.apply(face, explode.penetrates.into())?;
            }
            total += i128::from(value);
            dice.push(Die::new(value));
        }
        Ok(total)
    }
}
