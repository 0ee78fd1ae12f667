//! One roll against another.

use serde::Serialize;

use super::Distribution;
use crate::Total;

/// The chances that one total is above, equal to and below another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contest {
    /// The chance that it is higher.
    pub beats: f64,
    /// The chance that the two are equal.
    pub ties: f64,
    /// The chance that it is lower.
    pub loses: f64,
}

impl Distribution {
    /// How this total stands against that of an independent `other` roll.
    ///
    /// ```
    /// let [stealth, perception] = ["1d20+5", "1d20+2"].map(|text| dicevm::compile(text)?.distribution());
    /// let contest = stealth?.against(&perception?);
    /// assert!((contest.beats - 0.6175).abs() < 1e-12);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn against(&self, other: &Distribution) -> Contest {
        // Each is summed on its own, so that a faint one keeps its digits.
        let ties = self.totals().fold(0.0, |sum, (total, chance)| {
            sum + chance * other.listed_at(total)
        });
        Contest {
            beats: self.beats(other),
            ties,
            loses: other.beats(self),
        }
    }

    fn listed_at(&self, total: Total) -> f64 {
        self.listed_within(&self.scale.keys(total..=total))
    }

    fn beats(&self, other: &Distribution) -> f64 {
        if self.bounds().span().start() > other.bounds().span().end() {
            return 1.0;
        }
        let other_is_under = |total: Total| {
            let first_not_under = *other.scale.keys(total..=Total::MAX).start();
            first_not_under
                .checked_sub(1)
                .map_or(0.0, |last| other.listed_within(&(i64::MIN..=last)))
        };
        let sum = self.totals().fold(0.0, |sum, (total, chance)| {
            sum + chance * other_is_under(total)
        });
        let can_beat = self.bounds().span().end() > other.bounds().span().start();
        sum.clamp(
            if can_beat { f64::MIN_POSITIVE } else { 0.0 },
            1_f64.next_down(),
        )
    }
}
