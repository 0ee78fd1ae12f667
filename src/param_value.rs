//! The value of a parameter as people type it: a number, dice, or a sweep over several of either.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::str::FromStr;

use crate::{Compiler, plain_form, printable};

/// What the command's `-p NAME=` may be followed by.
///
/// ```
/// use dicevm::ParamValue;
///
/// assert_eq!("10..22:4".parse(), Ok(ParamValue::Sweep(vec![(10..=22, 4)])));
/// assert_eq!("1d8+1".parse(), Ok(ParamValue::Dice("1d8+1".into())));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum ParamValue {
    /// One whole number.
    Number(i64),
    /// Text that is rolled afresh at each mention.
    Dice(String),
    /// The numbers of each range in turn, each with its step.
    Sweep(Vec<(RangeInclusive<i64>, usize)>),
    /// Each of some dice in turn.
    DiceSweep(Vec<String>),
}

impl ParamValue {
    /// Whether it stands for several values in turn.
    pub fn is_swept(&self) -> bool {
        matches!(self, Self::Sweep(_) | Self::DiceSweep(_))
    }

    /// The texts that it has the compiler read.
    pub fn dice(&self) -> &[String] {
        match self {
            Self::Dice(text) => std::slice::from_ref(text),
            Self::DiceSweep(texts) => texts,
            Self::Number(_) | Self::Sweep(_) => &[],
        }
    }

    /// Its numbers, in turn.
    pub fn numbers(&self) -> impl Iterator<Item = i64> {
        let ranges = match self {
            &Self::Number(number) => vec![(number..=number, 1)],
            Self::Sweep(ranges) => ranges.clone(),
            Self::Dice(_) | Self::DiceSweep(_) => Vec::new(),
        };
        ranges
            .into_iter()
            .flat_map(|(values, step)| values.step_by(step.max(1)))
    }

    /// `compiler` with this as the parameter `name`, at its first value if it is swept.
    pub fn bind(&self, name: &str, compiler: Compiler) -> Compiler {
        match (self.numbers().next(), self.dice().first()) {
            (Some(number), _) => compiler.param(name, number),
            (None, Some(text)) => compiler.param_text(name, text),
            (None, None) => compiler,
        }
    }

    /// Advice on a value of `name` such as `1-5`, which rulebooks write for a range, but which would be the number -4.
    pub fn dashed_range(&self, name: &str) -> Option<String> {
        self.dice().iter().find_map(|text| {
            let plain = plain_form(text);
            let plain = plain.trim();
            // The first character may be the sign of the first number.
            let (dash, _) = plain.match_indices('-').find(|&(at, _)| at > 0)?;
            let from = integer(&plain[..dash]).ok()?;
            let to = integer(&plain[dash + 1..]).ok()?;
            let difference = i128::from(from) - i128::from(to);
            let range = format!("{}..{}", from.min(to), from.max(to));
            Some(format!(
                "`{plain}` for `@{name}` may be a range or a subtraction; write `{range}` to sweep it, \
                 `({range})` for a list, or `{difference}`"
            ))
        })
    }

    /// Takes `NAME=VALUE` apart: the plain name before the first `=` that is not in brackets, and what was typed after it.
    pub fn split_name(text: &str) -> Result<(String, &str), &'static str> {
        const USAGE: &str = "write NAME=VALUE, as in mod=5 or weapon=1d8+1";
        let outside = outside_brackets(text)
            .find(|(_, plain)| plain == "=")
            .map(|(sign, _)| sign);
        let sign = outside
            .or_else(|| equals_after_open_bracket(text))
            .ok_or(USAGE)?;
        let name = plain_form(&text[..sign.start]);
        let name = name.trim().trim_start_matches('@');
        let name = name
            .strip_prefix('{')
            .and_then(|name| name.strip_suffix('}'))
            .unwrap_or(name)
            .trim()
            .to_owned();
        if name.is_empty() {
            Err(USAGE)
        } else {
            Ok((name, text[sign.end..].trim()))
        }
    }
}

/// A prompt of Roll20 may open a bracket that it never closes. The value then starts after the first `=`
/// that no later bracket closes around.
fn equals_after_open_bracket(text: &str) -> Option<Range<usize>> {
    let mut first_sign = None;
    // Read from the end, a closing bracket starts a pair.
    let mut depth = 0_usize;
    for (at, character) in text.char_indices().rev() {
        let place = at..at + character.len_utf8();
        match plain_form(&text[place.clone()]).as_str() {
            ")" | "}" | "]" => depth += 1,
            "(" | "{" | "[" => depth = depth.saturating_sub(1),
            "=" if depth == 0 => first_sign = Some(place),
            _ => {}
        }
    }
    first_sign
}

impl FromStr for ParamValue {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        match &items(typed)[..] {
            [_] if !is_range(typed) => {
                Ok(integer(typed).map_or_else(|_| Self::Dice(typed.to_owned()), Self::Number))
            }
            items => sweep(items),
        }
    }
}

fn integer(text: &str) -> Result<i64, String> {
    let number = plain_form(text).trim().parse();
    number.map_err(|_| {
        format!(
            "`{}` is not a whole number that fits in 64 bits",
            printable(text)
        )
    })
}

fn sweep(items: &[&str]) -> Result<ParamValue, String> {
    let items: Vec<_> = items
        .iter()
        .map(|item| item.trim())
        .filter(|item| !item.is_empty())
        .collect();
    let is_thousands =
        |item: &&str| integer(item).is_ok() && matches!(plain_form(item).as_bytes(), [b'0', _, _]);
    if items.is_empty() {
        Err("give the values of a sweep, as in 4,6,8".to_owned())
    } else if items[1..].iter().any(is_thousands) {
        Err("commas part the values of a sweep: write a number without them".to_owned())
    } else if items.iter().any(|item| is_range(item))
        || items.iter().all(|item| integer(item).is_ok())
    {
        items
            .into_iter()
            .map(range)
            .collect::<Result<_, _>>()
            .map(ParamValue::Sweep)
    } else {
        Ok(ParamValue::DiceSweep(
            items.into_iter().map(str::to_owned).collect(),
        ))
    }
}

fn is_range(item: &str) -> bool {
    outside_brackets(item)
        .map(|(_, plain)| plain)
        .collect::<String>()
        .contains("..")
}

/// `FROM..TO`, `FROM..TO:STEP`, or one number.
fn range(item: &str) -> Result<(RangeInclusive<i64>, usize), String> {
    let plain = plain_form(item);
    let (ends, step) = plain.split_once(':').unwrap_or((&plain, "1"));
    let step = step
        .trim()
        .parse()
        .ok()
        .filter(|&step| step > 0)
        .ok_or("a step is 1 or more, as in 10..22:2")?;
    let (from, to) = ends.split_once("..").unwrap_or((ends, ends));
    let end = |text| integer(text).map_err(|fault| format!("{fault}: write FROM..TO for a sweep"));
    let from = end(from)?;
    let to = end(to.trim_start_matches('='))?;
    if from > to {
        Err(format!("a sweep goes upward: write {to}..{from}"))
    } else {
        Ok((from..=to, step))
    }
}

/// `typed`, cut at each comma that is outside brackets.
fn items(typed: &str) -> Vec<&str> {
    let mut items = Vec::new();
    let mut start = 0;
    for (comma, _) in outside_brackets(typed).filter(|(_, plain)| plain == "," || plain == "、") {
        items.push(&typed[start..comma.start]);
        start = comma.end;
    }
    items.push(&typed[start..]);
    items
}

/// The place and the plain form of each character that no brackets of any kind hold.
fn outside_brackets(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let mut depth = 0_usize;
    text.char_indices().filter_map(move |(at, character)| {
        let place = at..at + character.len_utf8();
        let plain = plain_form(&text[place.clone()]);
        match plain.as_str() {
            "(" | "{" | "[" => depth += 1,
            ")" | "}" | "]" => depth = depth.saturating_sub(1),
            _ => {}
        }
        (depth == 0).then_some((place, plain))
    })
}

/// As it is written after `=`.
impl fmt::Display for ParamValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range =
            |(values, step): &(RangeInclusive<i64>, usize)| match (values.start(), values.end()) {
                (from, to) if from == to => from.to_string(),
                (from, to) if *step > 1 => format!("{from}..{to}:{step}"),
                (from, to) => format!("{from}..{to}"),
            };
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Dice(text) => f.write_str(text),
            Self::Sweep(ranges) => {
                f.write_str(&ranges.iter().map(range).collect::<Vec<_>>().join(","))
            }
            Self::DiceSweep(texts) => f.write_str(&texts.join(",")),
        }
    }
}
