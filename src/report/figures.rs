//! Numbers and chances as people like to read them, with only the digits that are sure.

use super::chance::{Chance, ChanceInterval};

/// The digits that a float is sure to hold.
const FLOAT_DIGITS: usize = 15;
/// The relative error that rounding is allowed to have left in an exact chance.
const ROUNDING: f64 = 1e-13;
/// A chance under this is written with an exponent.
const FAINT: f64 = 1e-5;

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// A total, or what stands for there being none.
pub fn bound(total: Option<crate::Total>, none: &str) -> String {
    total.map_or_else(|| none.to_owned(), |total| total.in_decimals(4))
}

/// Up to four decimals, and at least one. A number too large for any has an exponent.
pub fn decimal(number: f64) -> String {
    if number.is_nan() {
        return "-".to_owned();
    }
    let whole_digits = format!("{:.0}", number.abs()).len();
    if whole_digits >= FLOAT_DIGITS {
        return format!("{:e}", rounded(number, FLOAT_DIGITS));
    }
    let text = format!("{number:.*}", (FLOAT_DIGITS - whole_digits).min(4));
    match text.trim_end_matches('0') {
        "-0." => "0.0".to_owned(),
        whole if whole.ends_with('.') => format!("{whole}0"),
        text => text.to_owned(),
    }
}

/// A mean, with the margin of any 95% interval.
pub fn with_margin(mean: f64, interval: Option<ChanceInterval>) -> String {
    match interval.map(|interval| interval.high - mean) {
        Some(margin) if margin.is_finite() => format!(
            "{} ±{}",
            decimal(mean),
            decimal((margin * 1e4).ceil() / 1e4)
        ),
        Some(_) | None => decimal(mean),
    }
}

/// To so many significant digits.
pub fn rounded(number: f64, digits: usize) -> f64 {
    scientific(number, digits).parse().unwrap_or(number)
}

fn scientific(number: f64, digits: usize) -> String {
    format!("{number:.*e}", digits - 1)
}

/// As many digits, up to `most`, as are the same for every number in the interval.
fn sure_digits(ChanceInterval { low, high }: ChanceInterval, most: usize) -> Option<String> {
    let digits = (1..=most)
        .rev()
        .find(|&digits| scientific(low, digits) == scientific(high, digits))?;
    Some(scientific(low, digits))
}

/// A chance in percent. Only 0 is shown as 0%, and only 1 as 100%.
pub fn percent(chance: f64, decimals: usize) -> String {
    let least = 0.1_f64.powi(decimals as i32);
    // Rounding errors must not decide which way a half goes.
    let shown = (chance * 1e13).round() / 1e11;
    if chance.is_nan() {
        "-".to_owned()
    } else if chance > 0.0 && shown < least / 2.0 {
        format!("<{least:.decimals$}%")
    } else if chance < 1.0 && shown >= 100.0 - least / 2.0 {
        format!(">{:.decimals$}%", 100.0 - least)
    } else {
        format!("{shown:.decimals$}%")
    }
}

/// A chance for a table, with the longer side of any interval.
pub fn cell(chance: Chance) -> String {
    match (chance.number(), chance.interval()) {
        (Some(number), Some(ChanceInterval { low, high })) if !number.is_nan() => {
            let margin = (number - low).max(high - number) * 100.0;
            format!(
                "{} ±{:.2}",
                percent(number, 2),
                (margin * 100.0).ceil() / 100.0
            )
        }
        (Some(number), _) => percent(number, 2),
        (None, Some(ChanceInterval { low, high })) => {
            format!(
                "{:.2}% to {:.2}%",
                (low * 1e4).floor() / 100.0,
                (high * 1e4).ceil() / 100.0
            )
        }
        (None, None) => "-".to_owned(),
    }
}

/// The same for a contest. A simulated one has no interval to show that 0% is not "never".
pub fn contest_cell(chance: Chance) -> String {
    match chance {
        Chance::Impossible => "never".to_owned(),
        Chance::Simulated {
            share: 0.0,
            interval: _,
        } => "not seen".to_owned(),
        Chance::Simulated {
            share: 1.0,
            interval: _,
        } => "always seen".to_owned(),
        Chance::Certain
        | Chance::Possible { .. }
        | Chance::Simulated { .. }
        | Chance::Binned(_) => cell(chance),
    }
}

/// A chance on its own, with all the digits that matter.
pub fn in_full(chance: Chance) -> String {
    let from_to = |ChanceInterval { low, high }| {
        format!("95% interval {} to {}", precise(low), precise(high))
    };
    match chance {
        Chance::Impossible => precise(0.0),
        Chance::Certain => precise(1.0),
        Chance::Possible { listed, unlisted } => possible(listed, unlisted),
        Chance::Simulated {
            share,
            interval: Some(interval),
        } => format!("{} ({})", precise(share), from_to(interval)),
        Chance::Simulated {
            share,
            interval: None,
        } => precise(share),
        Chance::Binned(interval) => format!(
            "{} (a bin holds totals on both sides of it)",
            from_to(interval)
        ),
    }
}

fn precise(chance: f64) -> String {
    if chance > 0.0 && chance < FAINT {
        scientific(chance * 100.0, 4) + "%"
    } else {
        percent(chance, 4)
    }
}

/// The tail that was cut off may belong to this chance, which matters where the chance is as faint.
fn possible(listed: f64, unlisted: f64) -> String {
    let most = listed + unlisted;
    // Two digits may round a number by a twentieth of itself, and a bound must stay a bound.
    let ceiling = scientific(most * 100.0 * 1.05, 2);
    if listed == 0.0 {
        return format!("under {ceiling}%");
    }
    let percent = if unlisted < listed * 1e-7 {
        precise(listed.min(1.0_f64.next_down()))
    } else if let Some(digits) = sure_digits(
        ChanceInterval {
            low: listed * 100.0,
            high: most * 100.0,
        },
        4,
    ) {
        digits + "%"
    } else {
        return format!(
            "between {}% and {ceiling}%",
            scientific(listed * 100.0 * 0.95, 2)
        );
    };
    match one_in(listed, most) {
        Some(rolls) => format!("{percent} (1 in {rolls})"),
        None => percent,
    }
}

/// How many rolls it takes, on average, to see a rare thing whose chance is from `least` to `most`.
fn one_in(least: f64, most: f64) -> Option<String> {
    if least <= 1e-15 || least >= 0.01 {
        return None;
    }
    let rolls = ChanceInterval {
        low: (1.0 - ROUNDING) / most,
        high: (1.0 + ROUNDING) / least,
    };
    if rolls.low.round() == rolls.high.round() || rolls.high - rolls.low < 0.01 {
        Some(grouped((1.0 / least).round() as u64))
    } else {
        sure_digits(rolls, format!("{:.0}", rolls.low).len() - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_for_reading() {
        assert_eq!(
            [0, 999, 1_000, 1_234_567].map(grouped),
            ["0", "999", "1,000", "1,234,567"]
        );
        assert_eq!(
            [7.0, 10.5, 12.244_598, -0.000_01].map(decimal),
            ["7.0", "10.5", "12.2446", "0.0"]
        );
        assert_eq!(
            [1e13 + 0.31, 1e18, 2_f64.powi(62)].map(decimal),
            ["10000000000000.3", "1e18", "4.61168601842739e18"]
        );
    }

    #[test]
    fn only_0_and_1_are_shown_as_0_and_100_percent() {
        let chances = [0.0, 1e-300, 0.000_06, 0.999_94, 1.0_f64.next_down(), 1.0];
        assert_eq!(
            chances.map(|chance| percent(chance, 2)),
            ["0.00%", "<0.01%", "0.01%", "99.99%", ">99.99%", "100.00%"]
        );
    }
}
