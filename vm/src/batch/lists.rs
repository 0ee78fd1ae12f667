//! The instructions that make a list that is held in rows.
//!
//! # Why the order of a pool's rows does not matter
//!
//! `for`, `without` and `deal` are defined on a pool's order, which columns do not keep. But in any
//! order they give the same values with the same chances. `for` treats each element apart from the
//! others, `without` takes out equal values, and a fair deal is fair from any order of the deck.
//! Only the order of the result differs, and nothing can tell. The steps that read an order (`uo`
//! and `w`) need dice, and refuse a list. A list that is shown is sorted.

use super::block::{BlockMachine, top_two};
use super::draw::uniform::Uniform;
use super::lanes::column::{Column, Lane};
use crate::simd::vectorized;
use crate::stream::LANES;
use crate::{Fallible, check_deal};

impl<L: Lane> BlockMachine<'_, '_, L> {
    /// Makes a pool on the stack a plain list, with no more rows than its longest active lane needs.
    #[inline(never)]
    pub(super) fn make_list(&mut self, pool: usize, active: &Column<L>) {
        self.forget_die(pool);
        self.pools[pool].shrink(active, self.sampler.simd);
    }

    #[inline(never)]
    pub(super) fn range(&mut self, active: &Column<L>) {
        vectorized!(self.sampler.simd, {
            let mut lengths = self.pop_number();
            let from = self.pop_number();
            lengths.merge_two(&from, active, |to, from, active| {
                to.minus(from).plus(L::ONE) & L::mask(to >= from) & active
            });
            let longest = lengths.fold(L::ZERO, L::max);
            let list = self.push_pool();
            for index in (0..longest.into()).map(L::wrap) {
                list.grow().merge(&from, |_, from| from.plus(index));
            }
            list.cut_to(&lengths, active);
        })
    }

    #[inline(never)]
    pub(super) fn without(&mut self, active: &Column<L>) {
        self.make_list(self.pool_top - 2, active);
        let (list, unwanted) = top_two(self.pools, self.pool_top);
        list.take_out(unwanted, active, self.sampler.simd);
        self.pool_top -= 1;
    }

    /// The first steps of a Fisher-Yates shuffle in each lane: row `dealt` trades places with a fair
    /// choice among the rows from there on. So a card takes as long from any size of deck.
    #[inline(never)]
    pub(super) fn deal(&mut self, active: &Column<L>) -> Fallible<()> {
        let simd = self.sampler.simd;
        self.forget_die(self.pool_top - 1);
        vectorized!(simd, {
            let (cards, most) = self.pop_counts("cards", active)?;
            let deck = &mut self.pools[self.pool_top - 1];
            let sizes = deck.close_gaps(active, simd);
            let mut too_few = cards;
            too_few.merge(&sizes, |cards, size| L::mask(cards > size));
            if too_few.any() {
                too_few
                    .nonzero_lanes()
                    .try_for_each(|at| check_deal(cards.0[at].into(), sizes.0[at].into() as u64))?;
            }
            let mut places = Column::zero();
            for dealt in 0..most {
                // A lane that wants no more cards has one choice, which moves nothing.
                let mut left = sizes;
                let done = L::wrap(dealt);
                left.merge(&cards, |size, cards| {
                    L::mask(cards > done).choose(size.minus(done), L::ONE)
                });
                Uniform::new(&left, |size| size).draw(self.sampler.generator, &mut places);
                let undealt = &mut deck.all_mut()[dealt as usize..];
                for lane in 0..LANES {
                    let top = undealt[0].0[lane];
                    undealt[0].0[lane] = std::mem::replace(
                        &mut undealt[places.0[lane].into() as usize].0[lane],
                        top,
                    );
                }
            }
            deck.cut_to(&cards, active);
            Ok(())
        })
    }
}
