//! How the tool that each dialect comes from prints its results. All imitation of them is here.

use crate::{Dialect, plain_form};

pub struct Voice {
    pub line: ResultLine,
    /// Whether a range is written `-3-3`. Otherwise a hyphen is kept away from minus signs.
    pub always_hyphenates_range: bool,
    /// The decimals of an average, if it always has the same number.
    pub average_decimals: Option<usize>,
    /// Whether the root of a tree shows the total of its pool.
    pub totals_root: bool,
    /// Spells dice in a tree.
    pub spell_dice: fn(&str) -> String,
    /// What stands over an error, if it is shown as the bare expression with a caret.
    pub error_heading: Option<&'static str>,
}

/// The line that gives a roll's result.
pub enum ResultLine {
    /// `2d6: [3, 5] = 8`
    Trace,
    /// `[3, 5]`, or `Result: [3, 5]` over a tree.
    Values,
    /// `>>> 2d6 => 8`
    Arrow,
}

const STANDARD: Voice = Voice {
    line: ResultLine::Trace,
    always_hyphenates_range: false,
    average_decimals: None,
    totals_root: true,
    spell_dice: str::to_owned,
    error_heading: None,
};

const PYDICE: Voice = Voice {
    line: ResultLine::Values,
    totals_root: false,
    spell_dice: pydice_spelling,
    error_heading: Some("Whoops! Something went wrong:"),
    ..STANDARD
};

const DICEXP: Voice = Voice {
    line: ResultLine::Arrow,
    always_hyphenates_range: true,
    average_decimals: Some(1),
    ..STANDARD
};

static VOICES: [(Dialect, Voice); Dialect::ALL.len()] = [
    (Dialect::Standard, STANDARD),
    (Dialect::Pydice, PYDICE),
    (Dialect::Dicexp, DICEXP),
    (Dialect::D20, STANDARD),
    (Dialect::Roll20, STANDARD),
    (Dialect::Foundry, STANDARD),
    (Dialect::RpgDiceRoller, STANDARD),
];

impl Voice {
    /// The table is as long as the list of dialects, so a new one does not compile without a row.
    pub fn of(dialect: Dialect) -> &'static Self {
        VOICES
            .iter()
            .find(|(known, _)| *known == dialect)
            .map_or(&STANDARD, |(_, voice)| voice)
    }
}

/// That tool shows `d%` as `1d100`, and `2dF` as `2u1`.
fn pydice_spelling(dice: &str) -> String {
    let plain = plain_form(dice)
        .replace(' ', "")
        .replace('%', "100")
        .replace("df", "u1")
        .replace("uf", "u1");
    if plain.starts_with(char::is_alphabetic) {
        format!("1{plain}")
    } else {
        plain
    }
}
