//! Measuring text, and cutting it to fit.
//!
//! The reader's machine picks the font, so no width is known. The widths here are at or above those of
//! DejaVu Sans, the widest of the usual sans-serif fonts. In any other, labels only have more room.

use unicode_width::UnicodeWidthChar;

pub use crate::report::series::one_line;

#[derive(Clone, Copy)]
pub struct Font {
    pub size: i32,
    pub is_bold: bool,
}

pub const TITLE: Font = Font {
    size: 19,
    is_bold: true,
};
pub const HEADING: Font = Font {
    size: 13,
    is_bold: true,
};
pub const LABEL: Font = Font {
    size: 12,
    is_bold: false,
};
pub const SMALL: Font = Font {
    size: 10,
    is_bold: false,
};

/// Wherever series or outcomes are named, there is this much room for a [`LABEL`].
pub const NAME_WIDTH: i32 = 300;

impl Font {
    pub fn line_height(self) -> i32 {
        self.size * 3 / 2
    }

    pub fn width(self, text: &str) -> i32 {
        text.chars()
            .map(|character| self.advance(character))
            .sum::<f64>()
            .ceil() as i32
    }

    pub fn widest<'a>(self, texts: impl IntoIterator<Item = &'a String>) -> i32 {
        texts
            .into_iter()
            .map(|text| self.width(text))
            .max()
            .unwrap_or(0)
    }

    fn advance(self, character: char) -> f64 {
        ems(character) * f64::from(self.size) * if self.is_bold { 1.16 } else { 1.0 }
    }

    /// How many bytes from the start of `text` fit in `room`.
    fn fitting(self, text: &str, room: i32) -> usize {
        let mut width = 0.0;
        let overflows = |character| {
            width += self.advance(character);
            width > f64::from(room)
        };
        text.find(overflows).unwrap_or(text.len())
    }

    /// `text` on one line, with an ellipsis for what does not fit.
    pub fn shortened(self, text: &str, room: i32) -> String {
        let text = one_line(text);
        if self.fitting(&text, room) == text.len() {
            return text;
        }
        format!(
            "{}…",
            text[..self.fitting(&text, room - self.width("…"))].trim_end()
        )
    }

    /// `text` on up to `most` lines, which break at spaces where they can.
    pub fn wrapped(self, text: &str, room: i32, most: usize) -> Vec<String> {
        let text = one_line(text);
        let mut lines = Vec::new();
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let fitting = self.fitting(rest, room);
            if fitting == rest.len() || lines.len() + 1 == most {
                lines.push(self.shortened(rest, room));
                break;
            }
            let end = rest[..fitting]
                .rfind(' ')
                .filter(|&space| space > fitting / 2)
                .unwrap_or(fitting);
            lines.push(rest[..end].to_owned());
            rest = rest[end..].trim_start();
        }
        lines
    }
}

/// The most that a character is wide, as a share of the font's size.
fn ems(character: char) -> f64 {
    match character {
        ' ' | '.' | ',' | '\'' | 'i' | 'j' | 'l' => 0.36,
        ':' | ';' | '!' | '|' | '(' | ')' | '[' | ']' | '-' | '/' | 'f' | 'r' | 't' | 'I' => 0.44,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' => 1.0,
        'A'..='Z' | '+' | '=' | '<' | '>' | '~' | '^' | '#' | '&' | '±' => 0.84,
        ' '..='~' => 0.64,
        // Long dashes, ligatures of whole phrases, and cuneiform all claim to be one column wide.
        '\u{2e3a}' | '\u{2e3b}' | '\u{fdf0}'..='\u{fdfd}' | '\u{12000}'..='\u{1254f}' => 8.0,
        _ => match character.width() {
            // Some scripts have marks that take room beside their letter.
            Some(0) | None => 0.4,
            Some(1) if character < '\u{530}' => 1.1,
            Some(_) => 1.4,
        },
    }
}
