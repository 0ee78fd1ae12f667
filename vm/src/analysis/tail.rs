//! What the rolls that exact odds leave out can do to a mean and a variance.
//!
//! The chance of those rolls is tiny, but their totals may be huge: `3**count(1d4!)` has a mean of 9,
//! and the rolls that are kept give only 8.996. So they are taken in shells, each far rarer than the one
//! before. Range analysis to a shell's horizon bounds how far its totals can be from the centre, and
//! the shell weighs at most its chance times that distance. Past the last horizon, a total still fits
//! in 64 bits.

use super::{Horizon, analyse_and_charge};
use crate::Code;

/// The outer edge of each shell.
const SHELLS: [Horizon; 3] = [Horizon::Rarer(-46.0), Horizon::Practical, Horizon::FARTHEST];

/// The most that the rolls left out can add to, or take from, each moment.
#[derive(Clone, Copy, Debug)]
pub struct TailWeight {
    /// Of the mean.
    pub mean: f64,
    /// Of the variance.
    pub variance: f64,
}

impl TailWeight {
    /// Takes in rolls of this `chance`, which are no further from the centre than `distance`.
    pub(crate) fn add(&mut self, chance: f64, distance: f64) {
        self.mean += chance * distance;
        self.variance += chance * distance * distance;
    }
}

/// The weight of any rolls that do not fail and whose chance is at most `tail`, measured from the total `centre`.
/// The tests of any `given` hold with the chance `given`.
pub(crate) fn weight_by_shells(
    code: &Code,
    tail: f64,
    given: f64,
    centre: i64,
    work_left: &mut u64,
) -> TailWeight {
    let mut weight = TailWeight {
        mean: 0.0,
        variance: 0.0,
    };
    let mut chance = tail;
    for horizon in SHELLS {
        let found = analyse_and_charge(code, horizon, work_left);
        let low = found.total.interval.low.value;
        let high = found.total.interval.high.value;
        weight.add(
            chance,
            low.abs_diff(centre.into())
                .max(high.abs_diff(centre.into())) as f64,
        );
        // A roll has fewer runs of extra dice than it has dice, and any one of them may pass the horizon.
        chance = chance.min(found.most_cost(&code.limits).dice * horizon.chance() / given);
    }
    weight.add(chance, u64::MAX as f64);
    weight
}
