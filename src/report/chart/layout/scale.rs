//! Round ends and ticks for a scale, and its figures in few digits.

use crate::report::chart::model::{AxisScale, Unit};
use crate::report::figures::rounded;

/// Under this, a float has too few digits to be divided into ticks.
const FAINTEST: f64 = 1e-300;

/// A scale that runs from one multiple of a round step to another.
pub struct Ruler {
    unit: Unit,
    step: f64,
    first: i64,
    last: i64,
}

impl Ruler {
    /// It has about `most` steps, or fewer.
    pub fn new(scale: &AxisScale, most: u8) -> Self {
        let mut low = scale.range.start;
        let mut high = scale.range.end;
        let largest = high.max(-low);
        if largest < FAINTEST {
            low = 0.0;
            high = 1.0;
        } else if high - low < largest * 1e-6 {
            low = low.min(0.0);
            high = high.max(0.0);
        }
        // The slack keeps a rounding error from adding a step.
        let least_step = (high - low) / f64::from(most) * (1.0 - 1e-9);
        let power = 10_f64.powi(least_step.log10().floor() as i32);
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .find(|digit| digit * power >= least_step)
            .unwrap_or(10.0)
            * power;
        let first = (low / step + 1e-9).floor() as i64;
        let last = (high / step - 1e-9).ceil() as i64;
        Self {
            unit: scale.unit,
            step,
            first,
            last,
        }
    }

    /// How far along it `number` is, from 0 to 1.
    pub fn share(&self, number: f64) -> f64 {
        ((number / self.step - self.first as f64) / (self.last - self.first) as f64).clamp(0.0, 1.0)
    }

    /// Each number that has a tick, with its label.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let (factor, sign) = match self.unit {
            Unit::Chance | Unit::Share => (100.0, "%"),
            Unit::Number => (1.0, ""),
        };
        let largest = self.last.max(-self.first) as f64 * self.step * factor;
        let tick = |index: i64| {
            let number = index as f64 * self.step;
            let shown = rounded(number * factor, 10);
            let is_plain = index == 0 || (1e-3..1e7).contains(&largest);
            (
                number,
                if is_plain {
                    format!("{shown}{sign}")
                } else {
                    format!("{shown:e}{sign}")
                },
            )
        };
        (self.first..=self.last).map(tick).collect()
    }
}

/// A figure for a tight spot. Only what is impossible is 0%, and only what is certain is 100%.
pub fn brief(number: f64, unit: Unit, decimals: usize) -> String {
    let least = 0.1_f64.powi(decimals as i32);
    // Rounding errors must not decide which way a half goes.
    let percent = rounded(number * 100.0, 12);
    match unit {
        Unit::Number if number.abs() >= 1e7 => format!("{number:.*e}", decimals + 1),
        Unit::Number if number.abs() < least / 2.0 => format!("{:.decimals$}", 0.0),
        Unit::Number => format!("{:.decimals$}", rounded(number, 12)),
        Unit::Chance if number == 0.0 || number == 1.0 => format!("{percent}%"),
        Unit::Chance if percent <= least / 2.0 => format!("<{least:.decimals$}%"),
        Unit::Chance if percent >= 100.0 - least / 2.0 => format!(">{:.decimals$}%", 100.0 - least),
        Unit::Chance | Unit::Share => format!("{percent:.decimals$}%"),
    }
}
