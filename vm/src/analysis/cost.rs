//! Upper bounds on what a roll spends.

use crate::{Limits, RoundCost};

/// The logarithm of a chance that is too small ever to be seen: about 1e-30.
pub(super) const NEGLIGIBLE: f64 = -69.0;

/// The most that one roll spends, short of a chance too small ever to be seen.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    /// Against the dice limit.
    pub dice: f64,
    /// Against the step limit.
    pub steps: f64,
    /// No outcome is rarer than 2 to the minus this.
    pub bits: f64,
}

impl From<RoundCost> for Cost {
    fn from(round: RoundCost) -> Self {
        Self {
            dice: round.dice as f64,
            steps: round.steps as f64,
            bits: 0.0,
        }
    }
}

impl Cost {
    pub fn plus(self, other: Cost, times: f64) -> Cost {
        // Blocks in blocks can cost more than a float holds, and 0 times that is not a number.
        if times == 0.0 {
            return self;
        }
        Cost {
            dice: self.dice + other.dice * times,
            steps: self.steps + other.steps * times,
            bits: self.bits + other.bits * times,
        }
    }

    pub fn max(self, other: Cost) -> Cost {
        Cost {
            dice: self.dice.max(other.dice),
            steps: self.steps.max(other.steps),
            bits: self.bits.max(other.bits),
        }
    }

    pub fn is_within(self, limits: &Limits) -> bool {
        self.dice <= limits.dice as f64 && self.steps <= limits.steps as f64
    }

    /// Charges for `dice` draws of a die with `size` faces.
    pub fn draw(&mut self, dice: f64, size: f64) {
        self.dice += dice;
        self.bits += dice * libm::log2(size.max(1.0));
    }
}

/// The most draws that go on, with chance `goes_on` each, before `stops` of them have not.
///
/// This is Chernoff's bound for the negative binomial. `libm` gives the same on every machine.
pub(crate) fn most_repeats(stops: f64, goes_on: f64) -> f64 {
    most_repeats_short_of(NEGLIGIBLE, stops, goes_on)
}

/// The same, short of a chance whose logarithm is `rarest`.
pub(super) fn most_repeats_short_of(rarest: f64, stops: f64, goes_on: f64) -> f64 {
    if stops < 1.0 || goes_on <= 0.0 {
        return 0.0;
    }
    let stop = (1.0 - goes_on).max(1e-20);
    let log_chance = |repeats: f64| {
        stops * libm::log(stop * (stops + repeats) / stops)
            + repeats * (libm::log1p(-stop) + libm::log1p(stops / repeats))
    };
    let mean = stops * goes_on / stop;
    let mut margin = 8.0;
    while log_chance(mean + margin) > rarest && margin < 1e30 {
        margin *= 1.125;
    }
    (mean + margin).ceil()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_on_repeats_is_safe_and_close() {
        for goes_on in [0.001_f64, 1.0 / 6.0, 0.5, 0.99] {
            let needed = NEGLIGIBLE / goes_on.ln();
            let bound = most_repeats(1.0, goes_on);
            assert!(
                needed <= bound && bound < needed * 1.4 + 8.0,
                "{bound} for {goes_on}"
            );
        }
        let mean = 200_000.0;
        let deviation = 490.0;
        let margin = (most_repeats(1e6, 1.0 / 6.0) - mean) / deviation;
        assert!((11.4..14.0).contains(&margin), "{margin} deviations");
    }
}
