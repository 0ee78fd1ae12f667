//! Numbers as people write them in flags, and as they like to read them.

/// A count such as `1000000`, `1_000_000`, `1e6`, `2.5k` or `1M`.
pub fn count(text: &str) -> Result<u64, String> {
    let plain = dicevm_compiler::plain_form(text).trim().replace('_', "");
    let suffixes = [('k', 3), ('m', 6), ('g', 9), ('b', 9), ('t', 12)];
    let suffixed = suffixes.into_iter().find_map(|(suffix, zeros)| Some((plain.strip_suffix(suffix)?, Some(zeros))));
    let (mantissa, zeros) = suffixed
        .or_else(|| plain.split_once('e').map(|(mantissa, zeros)| (mantissa, zeros.parse().ok())))
        .unwrap_or((&plain, Some(0_u32)));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    // In much of the world, `1.000` is a thousand.
    let scaled = || {
        format!("{whole}{fraction}")
            .parse::<u64>()
            .ok()?
            .checked_mul(10_u64.checked_pow(zeros?.checked_sub(fraction.len() as u32)?)?)
    };
    scaled().ok_or_else(|| "write a whole number of 0 or more, such as 1000000, 1_000_000, 1e6 or 1M".to_owned())
}

/// A whole number, which may be typed in full-width digits or with a typographic minus.
pub fn integer(text: &str) -> Result<i64, String> {
    dicevm_compiler::plain_form(text)
        .trim()
        .parse()
        .map_err(|_| format!("`{}` is not a whole number that fits in 64 bits", dicevm::printable(text)))
}

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A number, or what stands for there being none.
pub fn bound(number: Option<i64>, none: &str) -> String {
    number.map_or_else(|| none.to_owned(), |number| number.to_string())
}

/// Up to four decimals, and at least one.
pub fn decimal(number: f64) -> String {
    if number.is_nan() {
        return "-".to_owned();
    }
    let text = format!("{number:.4}");
    let text = text.trim_end_matches('0');
    let text = if text == "-0." { "0." } else { text };
    format!("{text}{}", if text.ends_with('.') { "0" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_in_every_form_and_never_rounded() {
        for text in ["1000000", "1_000_000", "1e6", "1M", "1m", "1000k", "0.001G", "１００００００", "0.1E7"] {
            assert_eq!(count(text), Ok(1_000_000), "{text}");
        }
        for text in ["", "-1", "1.5", "1.000", "1,000", "1e20", "1e-3", "18446744073709551616", "1.0005k", "k"] {
            assert!(count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn numbers_are_written_for_reading() {
        assert_eq!([0, 999, 1_000, 1_234_567].map(grouped), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([7.0, 10.5, 12.244_598, -0.000_01].map(decimal), ["7.0", "10.5", "12.2446", "0.0"]);
    }
}
