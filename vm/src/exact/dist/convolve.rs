//! The sum of two independent numbers whose values are consecutive: a convolution.
//!
//! Only sums and products of chances are used. With no subtraction nothing cancels, so even the
//! faintest chances keep their precision, which an FFT or a difference of running sums would lose.

use super::{Dist, Pmf};
use crate::exact::budget::{Budget, price};
use crate::exact::chance::Chance;
use crate::{Binary, Fallible};

/// Past this many faces, a sliding window is quicker than multiplying out.
pub(super) const fn widest_multiplied_die<C: Chance>() -> usize {
    if C::IS_EXACT { 5 } else { 24 }
}

/// Both must be dense.
pub(super) fn convolve<'b, C: Chance>(
    a: &Pmf<C>,
    b: &Pmf<C>,
    budget: &'b Budget,
) -> Fallible<Dist<'b, C>> {
    // If neither end overflows, nothing between them does.
    let mut first = Binary::Add.apply(a.first, b.first)?;
    Binary::Add.apply(a.last(), b.last())?;
    let len = a.chances.len() + b.chances.len() - 1;
    let memory = budget.reserve(len, size_of::<C>())?;
    budget.charge(
        len as u64 + price::ALLOCATION / price::ELEMENT,
        price::ELEMENT,
    )?;

    let mut chances = if a.is_uniform_and_wider_than(widest_multiplied_die::<C>()) {
        window_sums(&b.chances, a.chances.len(), &a.chances[0])
    } else if b.is_uniform_and_wider_than(widest_multiplied_die::<C>()) {
        window_sums(&a.chances, b.chances.len(), &b.chances[0])
    } else {
        multiply_out(&a.chances, &b.chances, budget)?
    };

    // Near an earlier cut the chances are too low anyway, and they would make every later sum slower.
    let mut tail = a.tail + b.tail;
    if tail > 0.0 {
        tail += cut_longer_end(&mut chances, &mut first, budget.largest_cut());
    }
    Ok(Dist::dense(first, chances, tail, memory))
}

/// Adds a shifted copy of one list for each chance of the other, whichever way round is less work.
fn multiply_out<C: Chance>(a: &[C], b: &[C], budget: &Budget) -> Fallible<Vec<C>> {
    let work = |outer: &[C], inner: &[C]| {
        let copies = outer.iter().filter(|chance| chance.is_possible()).count() as u64;
        copies.saturating_mul(inner.len() as u64 + price::ELEMENT)
    };
    let (outer, inner) = if work(a, b) <= work(b, a) {
        (a, b)
    } else {
        (b, a)
    };
    budget.charge(work(outer, inner), 1)?;
    let mut sums = vec![C::ZERO; a.len() + b.len() - 1];
    budget.simd.run(
        #[inline(always)]
        || {
            for (shift, chance) in outer.iter().enumerate() {
                if chance.is_possible() {
                    C::add_scaled(&mut sums[shift..], inner, chance);
                }
            }
        },
    );
    Ok(sums)
}

/// The sum of each `width` neighbouring chances, times `scale`: what adding a fair die comes to.
///
/// Cut the list into blocks of `width`. Each window is then a suffix of one block and a prefix of the
/// next. Both are running sums, so nothing is ever subtracted.
fn window_sums<C: Chance>(chances: &[C], width: usize, scale: &C) -> Vec<C> {
    let mut sums = vec![C::ZERO; chances.len() + width - 1];
    for (start, block) in (0..).step_by(width).zip(chances.chunks(width)) {
        let mut prefix = C::ZERO;
        for at in 0..width {
            prefix.add(block.get(at).unwrap_or(&C::ZERO));
            sums[start + at].add(&prefix.times(scale));
        }
        let mut suffix = C::ZERO;
        for at in (1..block.len()).rev() {
            suffix.add(&block[at]);
            sums[start + width + at - 1] = suffix.times(scale);
        }
    }
    sums
}

/// Drops at most `largest_cut` of chance from the end that is further from the peak, and returns how much.
fn cut_longer_end<C: Chance>(chances: &mut Vec<C>, first: &mut i64, largest_cut: f64) -> f64 {
    let peak = (0..chances.len())
        .max_by(|&a, &b| chances[a].to_f64().total_cmp(&chances[b].to_f64()))
        .unwrap_or(0);
    if peak <= chances.len() / 2 {
        let cut = Trimmed::from_end(chances[peak + 1..].iter().rev(), largest_cut);
        chances.truncate(chances.len() - cut.values);
        cut.chance
    } else {
        let cut = Trimmed::from_end(chances[..peak].iter(), largest_cut);
        chances.drain(..cut.values);
        *first += cut.values as i64;
        cut.chance
    }
}

/// What comes off one end of a distribution.
struct Trimmed {
    values: usize,
    chance: f64,
}

impl Trimmed {
    fn from_end<'a, C: Chance>(inward: impl Iterator<Item = &'a C>, largest_cut: f64) -> Self {
        let mut cut = Self {
            values: 0,
            chance: 0.0,
        };
        for chance in inward.map(C::to_f64) {
            if cut.chance + chance > largest_cut {
                break;
            }
            cut.values += 1;
            cut.chance += chance;
        }
        cut
    }
}
