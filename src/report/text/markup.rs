//! Keeping a user's words from becoming HTML, a link or an image where a report is shown as Markdown.

/// `text` with a backslash before each sign that could start such markup. Reports are also read as plain
/// text, so the signs of an ordinary expression, as in `hp<max` or `2d6*3`, are left as they are.
pub fn inert(text: &str) -> String {
    // A tag must be closed, unless it starts a line.
    let last_closing = text.rfind('>');
    let line_start = text.len() - text.trim_start().len();
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let after = &text[at + character.len_utf8()..];
        let needs_backslash = match character {
            '<' => {
                let may_be_tag = after
                    .starts_with(|next: char| next.is_ascii_alphabetic() || "/!?".contains(next));
                may_be_tag && (at == line_start || last_closing > Some(at))
            }
            '(' => text[..at].ends_with(']'),
            // The user's own backslash would cancel one that is added after it.
            '\\' => after.starts_with(|next: char| next.is_ascii_punctuation()),
            _ => false,
        };
        if needs_backslash {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
