//! Ranking the pool of every lane at once, without sorting.
//!
//! A few dice are peeled off an end by compare-and-exchange. For more, each lane finds the value
//! at its cut bit by bit, by counting the dice at or above a guess.

use std::ops::Range;

use super::column::{Column, Lane};
use super::rows::Rows;
use crate::rules::pool::Pool;
use crate::simd::vectorized;
use crate::stream::LANES;
use crate::{Selection, Simd, TakenPart};

/// Peeling costs a pass a die, and a search about this many.
const MAX_PEELED: u64 = 4;

/// Orders values so that the wanted end is the highest. `ABSENT` is the lowest either way.
#[inline(always)]
fn key<L: Lane, const HIGH: bool>(value: L) -> L {
    if HIGH { value } else { value.negated() }
}

/// What happens to the dice at an end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Keep,
    Drop,
}

/// Where a lane's best so many dice end.
struct Cut<L> {
    /// The key of the last of them.
    key: Column<L>,
    /// How many dice are strictly better.
    better: Column<L>,
}

impl<L: Lane> Rows<L> {
    /// Applies a selection whose numbers are the same in every lane.
    pub fn select(&mut self, selection: &Selection, simd: Simd) {
        if !self.has_holes {
            // Every lane has as many dice, so the work can be done at whichever end has fewer.
            let len = self.all().len() as u64;
            let Range { start, end } = selection.window(len);
            return match (start, len - end) {
                (low, 0) if end - start < low => self.trim::<true>(end - start, Fate::Keep, simd),
                (0, high) if end < high => self.trim::<false>(end, Fate::Keep, simd),
                (low, high) => self.drop_ends(low, high, simd),
            };
        }
        let amount = |amount: i64| amount.unsigned_abs();
        match *selection {
            Selection::Ranks {
                keep_high: None,
                keep_low: None,
                drop_low,
                drop_high,
            } => self.drop_ends(
                drop_low.map_or(0, amount),
                drop_high.map_or(0, amount),
                simd,
            ),
            Selection::Ranks {
                keep_high: Some(kept),
                keep_low: None,
                drop_low: None,
                drop_high: None,
            }
            | Selection::Take {
                part: TakenPart::Highest,
                amount: Some(kept @ 1..),
            } => self.trim::<true>(amount(kept), Fate::Keep, simd),
            Selection::Ranks {
                keep_high: None,
                keep_low: Some(kept),
                drop_low: None,
                drop_high: None,
            }
            | Selection::Take {
                part: TakenPart::Lowest,
                amount: Some(kept @ 1..),
            } => self.trim::<false>(amount(kept), Fate::Keep, simd),
            Selection::Ranks {
                keep_high: _,
                keep_low: _,
                drop_low: _,
                drop_high: _,
            }
            | Selection::Take { part: _, amount: _ } => {
                self.select_by_lane(&|_, len| selection.window(len), simd)
            }
        }
    }

    fn drop_ends(&mut self, low: u64, high: u64, simd: Simd) {
        if low > 0 {
            self.trim::<false>(low, Fate::Drop, simd);
        }
        if high > 0 {
            self.trim::<true>(high, Fate::Drop, simd);
        }
    }

    /// Keeps the ranks that `window` gives for each lane and its number of dice.
    pub fn select_by_lane(&mut self, window: &dyn Fn(usize, u64) -> Range<u64>, simd: Simd) {
        let mut high = vectorized!(simd, self.lengths());
        let mut low = Column::zero();
        for lane in 0..LANES {
            let len = high.0[lane].into() as u64;
            let kept = window(lane, len);
            low.0[lane] = L::wrap(kept.start as i64);
            high.0[lane] = L::wrap((len - kept.end) as i64);
        }
        if low.any() {
            self.trim_by_search::<false>(&low, Fate::Drop, simd);
        }
        if high.any() {
            self.trim_by_search::<true>(&high, Fate::Drop, simd);
        }
    }

    /// Keeps or drops the best `amount` dice.
    fn trim<const HIGH: bool>(&mut self, amount: u64, fate: Fate, simd: Simd) {
        let len = self.all().len();
        let amount = amount.min(len as u64);
        if amount > MAX_PEELED {
            return self.trim_by_search::<HIGH>(
                &Column::splat(L::saturate(amount as i64)),
                fate,
                simd,
            );
        }
        let amount = amount as usize;
        vectorized!(simd, {
            for peeled in 0..amount {
                // Kept dice gather at the front, and dropped ones at the back.
                let rows = self.all_mut();
                let split = if fate == Fate::Keep {
                    rows[peeled..].split_first_mut()
                } else {
                    rows[..len - peeled].split_last_mut()
                };
                let Some((best, others)) = split else { break };
                for other in others {
                    best.exchange(other, |a, b| {
                        let a = key::<L, HIGH>(a);
                        let b = key::<L, HIGH>(b);
                        (key::<L, HIGH>(a.max(b)), key::<L, HIGH>(a.min(b)))
                    });
                }
            }
        });
        self.truncate(if fate == Fate::Keep {
            amount
        } else {
            len - amount
        });
    }

    fn trim_by_search<const HIGH: bool>(&mut self, amount: &Column<L>, fate: Fate, simd: Simd) {
        vectorized!(simd, {
            let cut = self.search::<HIGH>(amount);
            let mut ties_wanted = *amount;
            ties_wanted.merge(&cut.better, L::minus);
            let flip = L::mask(fate == Fate::Drop);
            for row in self.all_mut() {
                for lane in 0..LANES {
                    let value = row.0[lane];
                    let cut = cut.key.0[lane];
                    let tie = L::mask(key::<L, HIGH>(value) == cut)
                        & L::mask(ties_wanted.0[lane] > L::ZERO);
                    ties_wanted.0[lane] = ties_wanted.0[lane].plus(tie);
                    let among_best = L::mask(key::<L, HIGH>(value) > cut) | tie;
                    row.0[lane] = (among_best ^ flip).choose(value, L::ABSENT);
                }
            }
        });
        self.has_holes = true;
    }

    /// Finds each lane's `amount`-th best die. A lane with fewer gets a key at or under them all.
    #[inline(always)]
    fn search<const HIGH: bool>(&self, amount: &Column<L>) -> Cut<L> {
        let (low, high) = self.extremes().unwrap_or((L::ZERO, L::ZERO));
        let spread: i64 = high.into().wrapping_sub(low.into());
        let mut cut = Cut {
            key: Column::splat(key::<L, HIGH>(if HIGH { low } else { high })),
            better: Column::zero(),
        };
        for bit in (0..64 - spread.leading_zeros()).rev() {
            let step = L::saturate(1 << bit.min(62));
            let mut just_under = cut.key;
            just_under.update(|key| key.saturating_plus(step).minus(L::ONE));
            let at_least = self.count(&just_under, |value, just_under| {
                key::<L, HIGH>(value) > just_under
            });
            for lane in 0..LANES {
                let enough = L::mask(at_least.0[lane] >= amount.0[lane]);
                cut.key.0[lane] = enough.choose(just_under.0[lane].plus(L::ONE), cut.key.0[lane]);
                cut.better.0[lane] = enough.choose(cut.better.0[lane], at_least.0[lane]);
            }
        }
        cut
    }

    /// Replaces each lane's `rank` with its die of that rank from the highest, or 0.
    pub fn nth(&mut self, rank: &mut Column<L>, simd: Simd) {
        let (least, most) = vectorized!(
            simd,
            (
                rank.fold(L::MAX, L::min).into(),
                rank.fold(L::ABSENT, L::max).into()
            )
        );
        if least == most && (1..=MAX_PEELED as i64).contains(&most) {
            self.trim::<true>(most as u64, Fate::Keep, simd);
            let found = self.all().get(most as usize - 1);
            return vectorized!(
                simd,
                match found {
                    Some(row) => rank.merge(row, |_, value| value & value.present()),
                    None => *rank = Column::zero(),
                }
            );
        }
        vectorized!(simd, {
            let cut = self.search::<true>(rank);
            rank.merge_two(&cut.key, &self.lengths(), |rank, value, len| {
                value & L::mask(rank > L::ZERO) & L::mask(rank <= len)
            });
        });
    }

    /// Each lane's most frequent value: the higher on a tie, and 0 for no dice.
    pub fn commonest(&self, result: &mut Column<L>, simd: Simd) {
        const MAX_CANDIDATES: u64 = 200;
        vectorized!(simd, {
            *result = Column::zero();
            let Some((low, high)) = self.extremes() else {
                return;
            };
            let values = high.into().abs_diff(low.into()).saturating_add(1);
            let dice = self.all().len() as u64;
            if values.min(dice) > MAX_CANDIDATES {
                let mut pool = Pool::default();
                for lane in 0..LANES {
                    pool.list(self.lane(lane));
                    result.0[lane] = L::wrap(pool.commonest());
                }
                return;
            }
            let mut most = Column::zero();
            for index in 0..values.min(dice) {
                let candidate = if values < dice {
                    Column::splat(low.plus(L::wrap(index as i64)))
                } else {
                    self.all()[index as usize]
                };
                let count = self.count(&candidate, |value, candidate| value == candidate);
                for lane in 0..LANES {
                    let value = candidate.0[lane];
                    let count = count.0[lane] & candidate.0[lane].present();
                    let ties_higher = L::mask(count == most.0[lane])
                        & L::mask(count > L::ZERO)
                        & L::mask(value > result.0[lane]);
                    result.0[lane] =
                        (L::mask(count > most.0[lane]) | ties_higher).choose(value, result.0[lane]);
                    most.0[lane] = most.0[lane].max(count);
                }
            }
        });
    }

    /// Takes the lanes as one large pool, and gives the worth of the ranks that `window` keeps.
    /// A lane can hold the worth of `rows_per_sum` dice.
    pub fn worth_across_lanes(
        &self,
        window: &dyn Fn(u64) -> Range<u64>,
        rows_per_sum: usize,
        worth: impl Fn(L) -> L,
        simd: Simd,
    ) -> i64 {
        vectorized!(simd, {
            let Some((low, high)) = self.extremes() else {
                return 0;
            };
            let len = self.lengths().sum() as u64;
            let kept = window(len);
            let mut total = 0_i64;
            // The kept dice are the best so many, less the best so many fewer.
            for (amount, sign) in [(len - kept.start, 1), (len - kept.end, -1)] {
                if amount == 0 {
                    continue;
                }
                let amount = amount as i64;
                let mut cut = low;
                let mut better = 0;
                for bit in (0..64 - high.into().wrapping_sub(low.into()).leading_zeros()).rev() {
                    let guess = cut.saturating_plus(L::saturate(1 << bit.min(62)));
                    let at_least = self
                        .count(&Column::splat(guess.minus(L::ONE)), |value, under| {
                            value > under
                        })
                        .sum();
                    if at_least >= amount {
                        cut = guess
                    } else {
                        better = at_least
                    }
                }
                let mut best = (amount - better).wrapping_mul(worth(cut).into());
                for rows in self.all().chunks(rows_per_sum) {
                    let mut sum: Column<L> = Column::zero();
                    for row in rows {
                        sum.merge(row, |sum, value| {
                            sum.plus(worth(value) & L::mask(value > cut))
                        });
                    }
                    best = best.wrapping_add(sum.sum());
                }
                total = total.wrapping_add(best.wrapping_mul(sign));
            }
            total
        })
    }
}
