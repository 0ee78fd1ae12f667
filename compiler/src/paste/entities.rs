//! The HTML entities with which Roll20's users hide a sign from the prompt around it, as `&#125;` hides `}`.

/// The signs that a formula can use, and that have names.
const NAMED: [(&str, char); 17] = [
    ("amp", '&'),
    ("comma", ','),
    ("vert", '|'),
    ("verbar", '|'),
    ("verticalline", '|'),
    ("lbrace", '{'),
    ("lcub", '{'),
    ("rbrace", '}'),
    ("rcub", '}'),
    ("lbrack", '['),
    ("rbrack", ']'),
    ("lpar", '('),
    ("rpar", ')'),
    ("lt", '<'),
    ("gt", '>'),
    ("commat", '@'),
    ("quest", '?'),
];

/// No entity that is read here is longer.
const LONGEST: usize = 16;

/// The character of the entity whose `&` came just before `text`, and the text after the entity.
fn read(text: &str) -> Option<(char, &str)> {
    let end = text.bytes().take(LONGEST).position(|byte| byte == b';')?;
    let name = text[..end].to_ascii_lowercase();
    let character = if let Some(digits) = name.strip_prefix("#x") {
        char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
    } else if let Some(digits) = name.strip_prefix('#') {
        char::from_u32(digits.parse().ok()?)?
    } else {
        NAMED.iter().find(|(known, _)| *known == name)?.1
    };
    Some((character, &text[end + 1..]))
}

/// `text` with each entity decoded once, so that `&amp;#125;` becomes `&#125;`.
pub(super) fn decoded(mut text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    while let Some((before, after_mark)) = text.split_once('&') {
        let (character, rest) = read(after_mark).unwrap_or(('&', after_mark));
        decoded.push_str(before);
        decoded.push(character);
        text = rest;
    }
    decoded + text
}

/// What the `&` that starts `text` stands for, once it has been decoded as often as it can be.
pub(super) fn innermost(text: &str) -> char {
    let mut rest = &text[1..];
    while let Some((character, after)) = read(rest) {
        if character != '&' {
            return character;
        }
        rest = after;
    }
    '&'
}
