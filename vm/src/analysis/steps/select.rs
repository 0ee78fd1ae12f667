//! Keeps and drops.
//!
//! A selection changes no value, so the old bounds on an element still hold. The work is to bound
//! how many stay, and to see where a keep cuts the long end off an explosion.

use super::unless_rolled;
use crate::analysis::interval::{Interval, UNBOUNDED};
use crate::analysis::pool::{AbstractPool, ExplosionChain, union};
use crate::{Binary, Selection, TakenPart};

/// How many ranks from each end hold all that a selection keeps. `None` is no bound.
struct Depth {
    from_top: Option<i64>,
    from_bottom: Option<i64>,
}

impl AbstractPool {
    pub(super) fn select(&mut self, selection: Selection<Interval>) {
        let len = self.len();
        let Some(selection) = constant_selection(selection) else {
            // The pool was widened for the rolled number, and any part of it may stay.
            self.count = Interval::outer(0, len.high.value);
            return;
        };
        let kept = kept_count(selection, len);
        let mut element = match self.chain {
            Some(chain) => self.kept_of_chains(selection, chain),
            None => self.element(),
        };
        // Independent dice can all be at one end, and so can those that are kept. Others may not.
        if self.chain.is_some() || !self.is_independent {
            let grows = self.kept_total_grows(selection, kept);
            element = element.loose();
            let mut total = kept.loose().binary(Binary::Multiply, element);
            total.high.reached = grows && !total.high.is_finite();
            self.known_total = Some(total.into());
            self.is_independent = false;
        }
        self.count = kept;
        self.single = Some(element);
        self.chain = None;
    }

    /// Each group has one die that did not explode. With n groups, then, the n highest dice are no lower
    /// than such a die can be, and the n lowest are no higher.
    fn kept_of_chains(&self, selection: Selection, chain: ExplosionChain) -> Interval {
        let any = self.element();
        let stopped = union(self.single, Some(chain.last)).unwrap_or(any);
        let Depth {
            from_top,
            from_bottom,
        } = depth_of(selection);
        let is_shallow = |depth: Option<i64>| {
            depth.is_some_and(|depth| i128::from(depth) <= self.count.low.value)
        };
        let low = if is_shallow(from_top) {
            stopped.low
        } else {
            any.low
        };
        let high = if is_shallow(from_bottom) {
            stopped.high
        } else {
            any.high
        };
        Interval::outer(low.value, high.value)
    }

    /// Whether the kept total is known to pass any value.
    fn kept_total_grows(&self, selection: Selection, kept: Interval) -> bool {
        if let Some(chain) = self.chain {
            // A chain can add any number of positive dice, and there is no end to how many are kept.
            let adds_positive_dice = chain.middle.high.reached && chain.middle.high.value > 0;
            return adds_positive_dice && self.count.high.reached && !kept.high.is_finite();
        }
        // One element can pass any value, and the highest is always kept.
        let keeps_top = ends_of(self.len())
            .into_iter()
            .all(|len| selection.window(len).end == len);
        self.element().grows_without_bound() && keeps_top && kept.low.value > 0
    }
}

/// The selection, unless one of its numbers is rolled.
fn constant_selection(selection: Selection<Interval>) -> Option<Selection> {
    let constant = |amount| unless_rolled(amount, Interval::constant);
    Some(match selection {
        Selection::Ranks {
            keep_high,
            keep_low,
            drop_low,
            drop_high,
        } => Selection::Ranks {
            keep_high: constant(keep_high)?,
            keep_low: constant(keep_low)?,
            drop_low: constant(drop_low)?,
            drop_high: constant(drop_high)?,
        },
        Selection::Take { part, amount } => Selection::Take {
            part,
            amount: constant(amount)?,
        },
    })
}

/// The shortest and longest that a pool can be. No bound stands as 2 to the 63.
fn ends_of(len: Interval) -> [u64; 2] {
    [len.low.value as u64, len.high.value.min(1 << 63) as u64]
}

/// How many of `len` dice stay. More dice never leave fewer, so the ends of `len` give the ends.
fn kept_count(selection: Selection, len: Interval) -> Interval {
    // Keeping from both ends is the one exception: the two parts overlap less as the pool grows.
    if let Selection::Ranks {
        keep_high: Some(high),
        keep_low: Some(low),
        drop_low: _,
        drop_high: _,
    } = selection
        && len.constant().is_none()
    {
        return Interval::outer(0, high.min(low).max(0).into());
    }
    let [fewest, most] = ends_of(len).map(|len| {
        let window = selection.window(len);
        window.end - window.start
    });
    let has_bound = len.high.is_finite() || most < 1 << 62;
    let mut kept = Interval::outer(
        fewest.into(),
        if has_bound { most.into() } else { UNBOUNDED },
    );
    kept.low.reached = len.low.reached;
    kept.high.reached = len.high.reached;
    kept
}

fn depth_of(selection: Selection) -> Depth {
    match selection {
        Selection::Ranks {
            keep_high,
            keep_low,
            drop_low: _,
            drop_high: _,
        } => Depth {
            from_top: keep_high,
            from_bottom: keep_low,
        },
        Selection::Take { part, amount } => {
            // Any other amount says how many to drop.
            let kept = amount.filter(|&amount| amount >= 1);
            match part {
                TakenPart::Highest => Depth {
                    from_top: kept,
                    from_bottom: None,
                },
                TakenPart::Lowest => Depth {
                    from_top: None,
                    from_bottom: kept,
                },
                TakenPart::Middle => Depth {
                    from_top: None,
                    from_bottom: None,
                },
            }
        }
    }
}
