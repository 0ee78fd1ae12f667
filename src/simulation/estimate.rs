//! The 95% intervals of simulated chances and means.

use std::ops::RangeInclusive;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// 95% of a normal distribution is within this many deviations of its mean.
const Z: f64 = 1.959_963_984_540_054;

/// A chance as a simulation found it, with its 95% Wilson interval. A thing that was never seen
/// still has a `high` above 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The share of the rolls. If the estimate is coarse, it is only the middle of what that may be.
    pub chance: f64,
    /// The low end of the interval.
    pub low: f64,
    /// The high end of the interval.
    pub high: f64,
    /// Whether the totals start or end inside a bin, so that any number of its rolls may belong.
    /// The interval then allows for none of them and for all. Show it alone, without `chance`.
    pub is_coarse: bool,
}

impl Estimate {
    /// For something that is known to have been seen between so many times in `rolls`.
    pub(super) fn new(seen: RangeInclusive<u64>, rolls: u64) -> Self {
        let (fewest, most) = seen.into_inner();
        Self {
            chance: (fewest as f64).midpoint(most as f64) / rolls as f64,
            low: wilson(fewest, rolls).0,
            high: wilson(most, rolls).1,
            is_coarse: fewest != most,
        }
    }
}

/// The lowest and highest chances from which `seen` is no more than `Z` deviations away.
fn wilson(seen: u64, rolls: u64) -> (f64, f64) {
    let hits = seen as f64;
    let misses = (rolls - seen) as f64;
    let rolls = rolls as f64;
    let centre = hits + Z * Z / 2.0;
    let margin = Z * (hits * misses / rolls.max(1.0) + Z * Z / 4.0).sqrt();
    let scale = rolls + Z * Z;
    let low = if hits == 0.0 {
        0.0
    } else {
        (centre - margin) / scale
    };
    let high = if misses == 0.0 {
        1.0
    } else {
        (centre + margin) / scale
    };
    (low, high)
}

/// How far the interval of a mean reaches to each side, by Student's t.
pub(crate) fn margin_of_mean(variance: f64, rolls: u64) -> f64 {
    let rolls = rolls as f64;
    let deviations = match StudentsT::new(0.0, 1.0, rolls - 1.0) {
        Ok(t) if rolls < 1e4 => t.inverse_cdf(0.975),
        // For many rolls, the first term of its series about the normal is as good.
        _ => Z + (Z * Z * Z + Z) / (4.0 * rolls),
    };
    deviations * (variance / rolls).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilson_intervals_solve_the_score_equation() {
        for (seen, rolls) in [(0, 10), (1, 10), (81, 263), (0, 1_000_000), (999, 1_000)] {
            let share = seen as f64 / rolls as f64;
            let (low, high) = wilson(seen, rolls);
            for end in [low, high].into_iter().filter(|&end| end > 0.0) {
                assert!(
                    ((share - end).abs() / (end * (1.0 - end) / rolls as f64).sqrt() - Z).abs()
                        < 1e-9,
                    "{seen} of {rolls}"
                );
            }
            assert!(low <= share && share < high);
        }
    }
}
