//! Reading the values of flags.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use dicevm::{plain_form, printable};

use crate::args::{FacesFlag, NamesFlag, TargetFlag, WordsFlag};
use crate::numbers::{count, integer};

pub fn faces(text: &str) -> Result<FacesFlag, String> {
    plain_form(text)
        .split([',', ' '])
        .filter(|face| !face.is_empty())
        .map(integer)
        .collect::<Result<_, _>>()
        .map(FacesFlag)
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds: &f64| *seconds > 0.0 && seconds.is_finite())
        .ok_or("write a number of seconds above 0, such as 0.5")
}

pub fn positive_count(text: &str) -> Result<u64, String> {
    Some(count(text)?)
        .filter(|&count| count > 0)
        .ok_or_else(|| "there must be at least 1".to_owned())
}

/// A total, or else a word. What looks like a number of another kind is a mistake.
pub fn target(text: &str) -> Result<TargetFlag, String> {
    let word = text.trim().trim_matches(['"', '“', '”']);
    let is_word =
        word.contains(char::is_alphabetic) && !plain_form(word).parse().is_ok_and(f64::is_finite);
    let is_quoted = !word.is_empty() && word != text.trim();
    if is_word || is_quoted {
        Ok(TargetFlag::Word(word.to_owned()))
    } else {
        text.parse()
            .map(TargetFlag::Total)
            .map_err(|error| format!("{error}, or a word"))
    }
}

pub fn words(text: &str) -> Result<WordsFlag, &'static str> {
    let words = text
        .split([',', '，', '、', '<'])
        .map(|word| word.trim().trim_matches(['"', '“', '”']));
    let words: Vec<_> = words
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect();
    let distinct: std::collections::BTreeSet<_> =
        words.iter().map(|word| word.to_ascii_lowercase()).collect();
    if words.is_empty() || distinct.len() < words.len() {
        return Err("write each word once, from lowest to highest, as in miss,weak,strong");
    }
    Ok(WordsFlag(words))
}

pub fn label(text: &str) -> Result<(String, String), &'static str> {
    let (name, label) = text
        .split_once(['=', '＝'])
        .ok_or("write NAME=TEXT, as in ac='Armour class'")?;
    Ok((name.to_owned(), label.trim().to_owned()))
}

pub fn names(text: &str) -> Result<NamesFlag, String> {
    const EQUALS: [char; 2] = ['=', '＝'];
    let name = |entry: &str| match entry.split_once(EQUALS) {
        // `7..=9=hit`, as Rust writes a range.
        Some((from, rest))
            if plain_form(from).ends_with("..")
                && let Some((to, name)) = rest.split_once(EQUALS)
                && integer(to).is_ok()
                && !name.trim().is_empty() =>
        {
            Ok((totals(&format!("{from}{to}"))?, name.trim().to_owned()))
        }
        Some((range, name)) if !name.trim().is_empty() => {
            Ok((totals(range)?, name.trim().to_owned()))
        }
        _ => Err(
            "write TOTALS=NAME for each, with commas between, as in ..6=miss,7..9=graze,10..=hit"
                .to_owned(),
        ),
    };
    text.split([',', '，', '、'])
        .filter(|entry| !entry.trim().is_empty())
        .map(name)
        .collect::<Result<_, _>>()
        .map(NamesFlag)
}

/// `7`, `7..9`, `..6` or `10..`, and also `7-9` and `10+`, as rulebooks have them.
fn totals(text: &str) -> Result<RangeInclusive<i64>, String> {
    let plain = plain_form(text);
    let plain = plain.trim();
    let with_hyphen = || {
        plain
            .split_once('-')
            .filter(|(from, to)| !from.is_empty() && !to.is_empty())
    };
    let ends = plain
        .split_once("..")
        .or_else(|| Some((plain.strip_suffix('+')?, "")))
        .or_else(with_hyphen);
    let end = |text: &str, open| {
        if ends.is_some() && text.trim().is_empty() {
            Ok(open)
        } else {
            integer(text)
        }
    };
    let (from, to) = ends.unwrap_or((plain, plain));
    match (end(from, i64::MIN), end(to, i64::MAX)) {
        (Ok(from), Ok(to)) if from <= to => Ok(from..=to),
        (Ok(from), Ok(to)) => Err(format!("a range goes upward: write {to}..{from}")),
        _ => Err(format!(
            "`{}` is not a whole number, or a range such as 7..9, ..6 or 10..",
            printable(text.trim())
        )),
    }
}

pub fn shard(text: &str) -> Result<(u32, u32), &'static str> {
    let plain = plain_form(text);
    let numbers = plain
        .split_once('/')
        .and_then(|(index, parts)| index.trim().parse().ok().zip(parts.trim().parse().ok()));
    numbers
        .filter(|(index, parts)| (1..=*parts).contains(index))
        .ok_or("write I/N with I from 1 to N, as in 3/16")
}

pub fn svg_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if path
        .extension()
        .is_none_or(|extension| extension.eq_ignore_ascii_case("svg"))
    {
        Ok(path)
    } else {
        Err("charts are SVG, so the file's name should end in .svg")
    }
}
