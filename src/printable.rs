//! Users' text, made safe to show.

use std::borrow::Cow;

/// `text` with nothing left in it that would steer a terminal or reorder the text around it.
///
/// Tabs and line breaks become spaces, and other such characters become visible ones, one for one.
/// Everything that this crate formats has been through it already.
///
/// ```
/// assert_eq!(dicevm::printable("fire\u{1b}[2J"), "fire␛[2J");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    if text
        .chars()
        .all(|character| stand_in(character) == character)
    {
        text.into()
    } else {
        text.chars().map(stand_in).collect()
    }
}

pub(crate) fn stand_in(character: char) -> char {
    match character {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        '\0'..='\u{1f}' => {
            char::from_u32(0x2400 + u32::from(character)).unwrap_or(char::REPLACEMENT_CHARACTER)
        }
        '\u{7f}'..='\u{9f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2066}'..='\u{2069}'
        | '\u{fffe}'
        | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}
