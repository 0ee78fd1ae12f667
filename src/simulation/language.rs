//! Telling whether saved rolls are still rolls of their text.
//!
//! A release may change what some text means, and a file of format 1 or 2 has no checksum to show that its
//! text was edited. So a result records the version of the language that it was rolled in. Before rolls
//! of two versions are put together, their counts are compared.

use std::collections::BTreeMap;

use super::outcomes::places_agree;
use crate::SimulationResult;

/// Raise this whenever text that compiled before comes to give other results.
pub(super) const LANGUAGE: u32 = 2;
/// The version of every result in format 1 or 2.
pub(super) const FIRST_LANGUAGE: u32 = 1;

/// A fair sample is this surprising, in nats, with a chance under e to the -50. Over a million totals,
/// rolls of one program are then taken for those of two about once in 1e15 comparisons.
const MAX_SURPRISE: f64 = 50.0;

/// Whether the rolls of `part` could have been picked at random from those of `whole`.
/// If both have as many rolls, their counts must be the very same.
pub(super) fn is_sample_of(part: &SimulationResult, whole: &SimulationResult) -> bool {
    if part.histogram.shift > whole.histogram.shift
        || !places_agree([&part.outcomes, &whole.outcomes])
    {
        return false;
    }
    let mut totals = BTreeMap::new();
    for &(total, rolls) in &part.histogram.bins {
        *totals.entry(whole.histogram.bin_of(total)).or_default() += rolls;
    }
    if !counts_fit(&totals, &whole.histogram.bins.iter().copied().collect()) {
        return false;
    }
    for (index, (name, _)) in whole.setup.shape.fields().enumerate() {
        let in_part = part.outcomes.values_of_field(index, name);
        let in_whole = whole.outcomes.values_of_field(index, name);
        if let (Some(in_part), Some(in_whole)) = (in_part, in_whole)
            && !counts_fit(&in_part, &in_whole)
        {
            return false;
        }
    }
    true
}

/// Compares the rolls of `part` with the rest of `whole`: how many have each value, and how many have it or less.
fn counts_fit<Value: Ord>(part: &BTreeMap<Value, u64>, whole: &BTreeMap<Value, u64>) -> bool {
    let is_in_whole =
        |(value, rolls): (&Value, &u64)| whole.get(value).is_some_and(|most| rolls <= most);
    if !part.iter().all(is_in_whole) {
        return false;
    }
    let all = LanguageSplit {
        in_part: part.values().sum(),
        in_whole: whole.values().sum(),
    };
    let mut at_most = LanguageSplit {
        in_part: 0,
        in_whole: 0,
    };
    for (value, &in_whole) in whole {
        let exactly = LanguageSplit {
            in_part: part.get(value).copied().unwrap_or(0),
            in_whole,
        };
        at_most.in_part += exactly.in_part;
        at_most.in_whole += exactly.in_whole;
        if exactly.is_uneven(all) || at_most.is_uneven(all) {
            return false;
        }
    }
    true
}

/// A count of some rolls, in the part and in the whole.
#[derive(Clone, Copy)]
struct LanguageSplit {
    in_part: u64,
    in_whole: u64,
}

impl LanguageSplit {
    /// Whether the part or the rest has a share of these rolls that chance does not explain.
    fn is_uneven(self, all: LanguageSplit) -> bool {
        let hits = self.in_whole as f64 / all.in_whole as f64;
        let misses = (all.in_whole - self.in_whole) as f64 / all.in_whole as f64;
        let surprise = |seen: u64, rolls: u64| {
            deviance(seen, hits * rolls as f64) + deviance(rolls - seen, misses * rolls as f64)
        };
        surprise(self.in_part, all.in_part) > MAX_SURPRISE
            || surprise(self.in_whole - self.in_part, all.in_whole - all.in_part) > MAX_SURPRISE
    }
}

/// One of the two terms in the exponent of the Chernoff bound, which also holds without replacement.
/// It is written so that counts of 1e18 lose no digits that matter.
fn deviance(seen: u64, expected: f64) -> f64 {
    if seen == 0 {
        return expected;
    }
    let excess = seen as f64 - expected;
    seen as f64 * (excess / expected).ln_1p() - excess
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fits(part: [u64; 2], whole: [u64; 2]) -> bool {
        counts_fit(&(0..).zip(part).collect(), &(0..).zip(whole).collect())
    }

    #[test]
    fn five_deviations_are_chance_and_twenty_are_not_at_any_count() {
        for deviation in [100_u64, 100_000, 500_000_000] {
            let half = 2 * deviation * deviation;
            let whole = [10 * half; 2];
            assert!(fits([half + 5 * deviation, half - 5 * deviation], whole));
            assert!(!fits([half + 20 * deviation, half - 20 * deviation], whole));
        }
    }

    #[test]
    fn a_part_as_large_as_the_whole_must_equal_it() {
        assert!(fits([500, 501], [500, 501]));
        assert!(!fits([501, 500], [500, 501]));
    }
}
