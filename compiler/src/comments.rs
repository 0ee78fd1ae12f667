//! Telling a comment from notation that was meant as part of the roll before it. All text here is in its plain form.

/// The letters of the modifiers of any dialect that take a number.
const MODIFIERS: &str = "k kh kl d dl dh p ph pl r ro rr ra e x xo mi ma min max cs cf df sf f mt ms t ie ir irr q ! !! !p";

/// The modifiers that need no number, and are not words.
const BARE_MODIFIERS: [&str; 7] = ["kh", "kl", "dl", "dh", "!", "!!", "!p"];

/// The words that people write for `+` and `-`.
const SIGN_WORDS: [&str; 2] = ["plus", "minus"];

/// What to write instead of a `comment` that was meant as part of the roll, which it `touches` or not.
pub(crate) fn lost_notation(comment: &str, touches: bool) -> Option<&'static str> {
    if touches && goes_on_as_notation(comment) {
        Some(
            "it touches the roll, but is not notation in this dialect; for a comment, put a space before it",
        )
    } else if starts_with_modifier(comment) {
        Some(
            "a modifier must touch its dice, and be one of this dialect's; for a label, put it in `[…]`",
        )
    } else if starts_with_dice(comment) {
        Some("to add those dice, put `+` before them; for a label, put them in `[…]`")
    } else if adds_an_amount(comment) {
        Some(
            "to add or subtract what it has, put the words between in a label, as in `1d8 [fire] + 3`",
        )
    } else {
        None
    }
}

/// Whether `text` that touches a roll could be more of it. The end of a sentence, or another script, could not.
fn goes_on_as_notation(text: &str) -> bool {
    let mut characters = text.chars();
    match characters.next() {
        Some('.') => starts_with_amount(characters.as_str()),
        Some(first) if first.is_ascii_alphanumeric() || "!<>=^*/%(@".contains(first) => true,
        Some(first) if first.is_ascii_punctuation() => {
            starts_with_amount(characters.as_str().trim_ascii_start())
        }
        Some(_) | None => false,
    }
}

fn starts_with_modifier(text: &str) -> bool {
    let first_word = text
        .split(|next: char| next.is_whitespace() || "+-".contains(next))
        .next()
        .unwrap_or_default();
    let mut after_letters = MODIFIERS
        .split(' ')
        .filter_map(|letters| text.strip_prefix(letters));
    BARE_MODIFIERS.contains(&first_word)
        || after_letters.any(|rest| {
            rest.trim_start_matches(['<', '>', '=', 'h', 'l'])
                .starts_with(is_digit)
        })
}

/// Whether `comment` has a sign with a number or dice after it, outside any label.
fn adds_an_amount(comment: &str) -> bool {
    let mut is_in_label = false;
    comment.char_indices().any(|(at, character)| {
        is_in_label = character == '[' || is_in_label && character != ']';
        let (before, from_here) = comment.split_at(at);
        !is_in_label && starts_with_signed_amount(from_here, before)
    })
}

fn starts_with_signed_amount(text: &str, before: &str) -> bool {
    let is_in_word = before.ends_with(char::is_alphanumeric);
    if let Some(after) = text.strip_prefix(['+', '-']) {
        let amount = after.trim_ascii_start();
        // `19-20` and `level-3` have a hyphen, and not a sign.
        let is_hyphen = is_in_word && text.starts_with('-') && amount.len() == after.len();
        return starts_with_dice(amount) || !is_hyphen && starts_with_amount(amount);
    }
    if is_in_word {
        return false;
    }
    let after_word = |word: &str| {
        text.strip_prefix(word)?
            .strip_prefix(' ')
            .map(str::trim_ascii_start)
    };
    SIGN_WORDS
        .into_iter()
        .filter_map(after_word)
        .any(starts_with_amount)
        || after_word("and").is_some_and(starts_with_dice)
}

/// Whether `text` starts with dice, or with a number that is not part of a word such as `2nd` or `1/2`.
pub(crate) fn starts_with_amount(text: &str) -> bool {
    let text = text.trim_start_matches(['(', '[']);
    let after_digits = text.trim_start_matches(is_digit);
    let is_number = after_digits.len() < text.len()
        && !after_digits.starts_with(|next: char| next.is_alphabetic() || next == '/');
    is_number || starts_with_dice(text)
}

pub(crate) fn starts_with_dice(text: &str) -> bool {
    let after_count = text.trim_start_matches(is_digit);
    let has_count = after_count.len() < text.len();
    after_count.strip_prefix('d').is_some_and(|sides| {
        let is_fate = has_count
            && sides
                .strip_prefix('f')
                .is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
        is_fate || sides.starts_with(is_digit) || sides.starts_with('%')
    })
}

pub(crate) fn has_dice(text: &str) -> bool {
    text.split(|character: char| !character.is_alphanumeric() && character != '%')
        .any(starts_with_dice)
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}
