//! Every keep and drop, as one window over the ranks of a pool.

use std::ops::Range;

use super::arithmetic::count_of;
use super::pool::Pool;
use super::rank::drop_outside;
use crate::problem::Fallible;

/// Which dice `h`, `l` and `m` keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum TakenPart {
    Highest,
    Lowest,
    Middle,
}

/// A choice of dice by rank. `N` is how its numbers are given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum Selection<N = i64> {
    /// `kh`, `kl`, `dl` and `dh`, each ranking the same dice. A die stays if all of them leave it.
    Ranks {
        keep_high: Option<N>,
        keep_low: Option<N>,
        drop_low: Option<N>,
        drop_high: Option<N>,
    },
    /// `h`, `l` and `m`. A negative amount drops that many, and 0 does nothing.
    Take { part: TakenPart, amount: Option<N> },
}

impl<N> Selection<N> {
    /// The same selection with other amounts.
    pub fn map<M>(&self, mut convert: impl FnMut(&N) -> M) -> Selection<M> {
        let mut convert = |amount: &Option<N>| amount.as_ref().map(&mut convert);
        match self {
            Self::Ranks {
                keep_high,
                keep_low,
                drop_low,
                drop_high,
            } => Selection::Ranks {
                keep_high: convert(keep_high),
                keep_low: convert(keep_low),
                drop_low: convert(drop_low),
                drop_high: convert(drop_high),
            },
            Self::Take { part, amount } => Selection::Take {
                part: *part,
                amount: convert(amount),
            },
        }
    }
}

impl Selection {
    /// Refuses a negative number of dice to keep or drop.
    pub fn check(&self) -> Fallible<()> {
        match *self {
            Self::Ranks {
                keep_high,
                keep_low,
                drop_low,
                drop_high,
            } => {
                for amount in [keep_high, keep_low, drop_low, drop_high]
                    .into_iter()
                    .flatten()
                {
                    count_of("dice to keep or drop", amount)?;
                }
                Ok(())
            }
            Self::Take { part: _, amount: _ } => Ok(()),
        }
    }

    /// The ranks that stay out of `len` dice, counting from the lowest.
    #[inline]
    pub fn window(&self, len: u64) -> Range<u64> {
        let at_most_all = |amount: i64| (amount.max(0) as u64).min(len);
        match *self {
            Self::Ranks {
                keep_high,
                keep_low,
                drop_low,
                drop_high,
            } => {
                let start =
                    (len - keep_high.map_or(len, at_most_all)).max(drop_low.map_or(0, at_most_all));
                let end = keep_low
                    .map_or(len, at_most_all)
                    .min(len - drop_high.map_or(0, at_most_all));
                start.min(end)..end
            }
            Self::Take { part, amount } => {
                let kept = match amount {
                    None => len
                        .saturating_sub(if part == TakenPart::Middle { 2 } else { 1 })
                        .max(1)
                        .min(len),
                    Some(amount @ 1..) => at_most_all(amount),
                    Some(dropped) => len.saturating_sub(dropped.unsigned_abs()),
                };
                let start = match part {
                    TakenPart::Highest => len - kept,
                    TakenPart::Lowest => 0,
                    TakenPart::Middle => (len - kept).div_ceil(2),
                };
                start..start + kept
            }
        }
    }

    /// What stays of the ranks in `window`.
    pub fn narrow(&self, window: Range<u64>) -> Range<u64> {
        let kept = self.window(window.end - window.start);
        window.start + kept.start..window.start + kept.end
    }

    /// Equal values rank by position, so the leftmost is the lowest.
    pub(super) fn apply(&self, pool: &mut Pool) {
        let len = pool.kept().count() as u64;
        let window = self.window(len);
        if window != (0..len) {
            drop_outside(&mut pool.dice, window);
        }
    }
}
