//! Numbers as people write them in flags.

use dicevm::{plain_form, printable};

/// The letters that may end a count, each with the zeros that it stands for.
const SUFFIXES: [(char, &str); 5] = [('k', "3"), ('m', "6"), ('g', "9"), ('b', "9"), ('t', "12")];

/// A count such as `1000000`, `1_000_000`, `1e6`, `2.5k` or `1M`.
pub fn count(text: &str) -> Result<u64, String> {
    let malformed =
        || "write a whole number of 0 or more, such as 1000000, 1_000_000, 1e6 or 1M".to_owned();
    let plain = plain_form(text).trim().replace('_', "");
    let suffixed = SUFFIXES
        .into_iter()
        .find_map(|(suffix, zeros)| Some((plain.strip_suffix(suffix)?, zeros)));
    let (mantissa, exponent) = suffixed
        .or_else(|| plain.split_once('e'))
        .unwrap_or((&plain, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    if !is_digits(&digits) || !is_digits(exponent) {
        return Err(malformed());
    }
    // Digits fail to parse only if there are too many.
    let exponent = exponent.parse().unwrap_or(u32::MAX);
    // `1.000` is refused too: in much of the world, it is a thousand.
    let zeros = exponent
        .checked_sub(fraction.len() as u32)
        .ok_or_else(malformed)?;
    let scaled = digits
        .parse()
        .ok()
        .and_then(|digits: u64| digits.checked_mul(10_u64.checked_pow(zeros)?));
    scaled.ok_or_else(|| format!("this is too large; the most is {}, about 1.8e19", u64::MAX))
}

fn is_digits(text: &str) -> bool {
    let digits = text.strip_prefix('+').unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// A whole number, which may be typed in full-width digits or with a typographic minus.
pub fn integer(text: &str) -> Result<i64, String> {
    let number = plain_form(text).trim().parse();
    number.map_err(|_| {
        format!(
            "`{}` is not a whole number that fits in 64 bits",
            printable(text)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_in_every_form_and_never_rounded() {
        for text in [
            "1000000",
            "1_000_000",
            "1e6",
            "1M",
            "1m",
            "1000k",
            "0.001G",
            "１００００００",
            "0.1E7",
        ] {
            assert_eq!(count(text), Ok(1_000_000), "{text}");
        }
        for text in [
            "",
            "-1",
            "1.5",
            "1.000",
            "1,000",
            "1e20",
            "1e-3",
            "18446744073709551616",
            "1.0005k",
            "k",
        ] {
            assert!(count(text).is_err(), "{text}");
        }
    }
}
