//! The tokens of plain text. What letters mean depends on where they stand, so the parser reads
//! them as a [`Token::Letter`] first, and again as a [`Suffix`] or a word when it knows which.

use dicevm_vm::Compare;
use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    #[regex("[0-9]+")]
    Number,
    #[regex(r"[0-9]*\.[0-9]+")]
    Decimal,
    #[regex("[a-z]")]
    Letter,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("**")]
    StarStar,
    #[token("/")]
    Slash,
    #[token("%")]
    Percent,
    #[token("..")]
    DotDot,
    #[token(".+")]
    DotPlus,
    #[token(".-")]
    DotMinus,
    #[token("=", |_| Compare::Equal)]
    #[token("==", |_| Compare::Equal)]
    #[token("<>", |_| Compare::NotEqual)]
    #[token("<", |_| Compare::Less)]
    #[token("<=", |_| Compare::AtMost)]
    #[token(">", |_| Compare::Greater)]
    #[token(">=", |_| Compare::AtLeast)]
    Compare(Compare),
    /// Not equal, or an explosion and its compare point.
    #[token("!=")]
    BangEqual,
    #[token("=>")]
    #[token("=<")]
    ReversedCompare,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("[")]
    OpenLabel,
    #[token("#")]
    #[token("//")]
    Comment,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token(";")]
    Semicolon,
    #[token("\"")]
    Quote,
    #[token("|")]
    Bar,
    #[token("@")]
    At,
    /// Any other character.
    Other,
    End,
}

/// A modifier of the standard dialect. The longest one wins.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Suffix {
    #[token("min")]
    Min,
    #[token("max")]
    Max,
    #[token("!")]
    Explode,
    #[token("x")]
    X,
    #[token("xo")]
    #[token("!o")]
    ExplodeOnce,
    #[token("!!")]
    Compound,
    #[token("!p")]
    Penetrate,
    #[token("!!p")]
    CompoundPenetrate,
    #[token("r")]
    Reroll,
    #[token("ro")]
    RerollOnce,
    #[token("rr")]
    RerollAbove,
    #[token("u")]
    Unique,
    #[token("uo")]
    UniqueOnce,
    #[token("a")]
    Again,
    #[token("k")]
    #[token("kh")]
    KeepHigh,
    #[token("kl")]
    KeepLow,
    #[token("d")]
    Drop,
    #[token("dl")]
    DropLow,
    #[token("dh")]
    DropHigh,
    #[token("h")]
    #[token("^")]
    Highest,
    #[token("l")]
    #[token("v")]
    Lowest,
    #[token("m")]
    #[token("o")]
    Middle,
    #[token("e")]
    Successes,
    #[token("f")]
    Failures,
    #[token("cs")]
    CriticalSuccess,
    #[token("cf")]
    CriticalFailure,
    #[token("s")]
    #[token("sa")]
    SortUp,
    #[token("sd")]
    SortDown,
    #[token("t")]
    Total,
    /// Another tool's modifier, which would be misread as two of ours.
    #[regex("(mi|ma|ra)[0-9]+|p[hl][0-9]*|rro")]
    Foreign,
}

/// The token at the start of `text`, and its length.
#[inline]
pub(crate) fn token(text: &str) -> (Token, usize) {
    let mut lexer = Token::lexer(text);
    match lexer.next() {
        None => (Token::End, 0),
        Some(Ok(token)) => (token, lexer.span().end),
        Some(Err(())) => {
            let character = text.chars().next().unwrap_or_default();
            (
                if character.is_alphabetic() {
                    Token::Letter
                } else {
                    Token::Other
                },
                character.len_utf8(),
            )
        }
    }
}

/// The modifier at the start of `text`, and its length.
#[inline]
pub(crate) fn suffix(text: &str) -> Option<(Suffix, usize)> {
    let mut lexer = Suffix::lexer(text);
    Some((lexer.next()?.ok()?, lexer.span().end))
}

/// Whether a character can stand in a name or a parameter.
pub fn is_word_character(character: char) -> bool {
    character.is_alphabetic() || character.is_ascii_digit() || character == '_'
}

/// The word at the start of `text`.
pub(crate) fn word(text: &str) -> &str {
    &text[..text
        .find(|character| !is_word_character(character))
        .unwrap_or(text.len())]
}

/// The same for a parameter's name, which may have dots, each before a letter.
pub(crate) fn dotted_word(text: &str) -> &str {
    let mut len = word(text).len();
    while let Some(after) = text[len..]
        .strip_prefix('.')
        .filter(|after| after.starts_with(char::is_alphabetic))
    {
        len += 1 + word(after).len();
    }
    &text[..len]
}

/// `text` from its first token on.
pub(crate) fn past_space_and_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_ascii_start();
        if !text.starts_with('#') && !text.starts_with("//") {
            return text;
        }
        text = text.split_once('\n').map_or("", |(_, next_line)| next_line);
    }
}

/// Whether `text` starts with `word` as a whole word.
#[inline]
pub(crate) fn starts_with_word(text: &str, word: &str) -> bool {
    text.strip_prefix(word)
        .is_some_and(|rest| !rest.starts_with(is_word_character))
}

pub(crate) const KEYWORDS: [&str; 8] = ["and", "or", "not", "if", "then", "else", "let", "in"];

/// The keyword at the start of `text`.
#[inline]
pub(crate) fn keyword(text: &str) -> Option<&'static str> {
    KEYWORDS
        .into_iter()
        .find(|keyword| starts_with_word(text, keyword))
}

/// The word at the start of `text`, if it is a keyword only after an operand. Elsewhere it may be a name.
#[inline]
pub(crate) fn joining_word(text: &str) -> Option<&'static str> {
    [
        "where", "give", "given", "of", "while", "forever", "do", "def",
    ]
    .into_iter()
    .find(|word| starts_with_word(text, word))
}

/// Whether `text` starts with `d`, `u` or `w` and then sides.
#[inline]
pub(crate) fn starts_with_die(text: &str) -> bool {
    matches!(
        text.as_bytes(),
        [b'd' | b'u' | b'w', b'0'..=b'9' | b'%' | b'(' | b'@', ..] | [b'd', b'f' | b'{', ..]
    )
}
