//! A chance, with how well it is known.
//!
//! A float cannot say whether a thing can happen. A sum of chances may fall just short of 1 for a
//! certainty, or round up to 1 for what is not one, and a total that is too faint to be listed adds
//! up to 0. So that question is answered from the totals and their bounds, and kept beside the number.

use crate::Estimate;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chance {
    Impossible,
    Certain,
    /// From exact odds: it is `listed`, and up to `unlisted` more from the totals that were cut off.
    Possible {
        listed: f64,
        unlisted: f64,
    },
    /// A share of a simulation's rolls, with its 95% interval if it has one.
    Simulated {
        share: f64,
        interval: Option<ChanceInterval>,
    },
    /// A simulation's bins hide the share, and tell only this much.
    Binned(ChanceInterval),
}

/// In JSON, it is a pair.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(into = "(f64, f64)")]
pub struct ChanceInterval {
    pub low: f64,
    pub high: f64,
}

impl From<ChanceInterval> for (f64, f64) {
    fn from(ChanceInterval { low, high }: ChanceInterval) -> Self {
        (low, high)
    }
}

impl Chance {
    pub fn counted(estimate: Estimate) -> Self {
        Self::Simulated {
            share: estimate.chance,
            interval: Some(ChanceInterval {
                low: estimate.low,
                high: estimate.high,
            }),
        }
    }

    /// The chance as one number, if there is one. From exact odds, it is 0 only for what is
    /// impossible and 1 only for what is certain: any other is rounded away from those.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Impossible => Some(0.0),
            Self::Certain => Some(1.0),
            Self::Possible {
                listed,
                unlisted: _,
            } => Some(listed.clamp(f64::MIN_POSITIVE, 1.0_f64.next_down())),
            Self::Simulated { share, interval: _ } => Some(share),
            Self::Binned(_) => None,
        }
    }

    /// What the chance is under, where that is all that is known of it.
    pub fn under(self) -> Option<f64> {
        match self {
            Self::Possible { listed, unlisted } => (listed == 0.0).then_some(unlisted),
            Self::Impossible | Self::Certain | Self::Simulated { .. } | Self::Binned(_) => None,
        }
    }

    pub fn interval(self) -> Option<ChanceInterval> {
        match self {
            Self::Impossible | Self::Certain | Self::Possible { .. } => None,
            Self::Simulated { share: _, interval } => interval,
            Self::Binned(interval) => Some(interval),
        }
    }
}
