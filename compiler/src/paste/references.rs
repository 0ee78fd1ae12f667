//! Finding the parameters in a text, as each dialect spells them.

use std::ops::Range;

use super::{Spelling, entities};

/// A parameter, by its place in the plain text.
pub(super) struct Reference<'a> {
    pub whole: Range<usize>,
    pub name: &'a str,
    pub is_prompt: bool,
    /// What a prompt offers: nothing, its default, or a menu whose first entry is the default.
    pub entries: Vec<ParameterValue>,
}

/// One of the answers that a prompt offers.
pub(super) struct ParameterValue {
    pub label: Range<usize>,
    pub value: Range<usize>,
}

/// A parameter whose opening `@{` or `?{` is at this place, and has no `}`.
pub(super) struct Unclosed(pub usize);

/// The first parameter in the `plain` text from `start` on.
pub(super) fn next(
    plain: &str,
    start: usize,
    spelling: Spelling,
) -> Result<Option<Reference<'_>>, Unclosed> {
    match spelling {
        Spelling::Braces => next_in_braces(plain, start),
        Spelling::Dotted => Ok(next_dotted(plain, start)),
    }
}

/// Labels and the comment are only text.
fn next_dotted(plain: &str, mut start: usize) -> Option<Reference<'_>> {
    loop {
        let at = start + plain[start..].find(['@', '#', '['])?;
        let (mark, after) = plain[at..].split_at(1);
        let is_name = |character: char| character.is_alphanumeric() || "_.-".contains(character);
        let name = &after[..after
            .find(|character| !is_name(character))
            .unwrap_or(after.len())];
        start = at + 1;
        match mark {
            "@" if !name.is_empty() => {
                return Some(Reference {
                    whole: at..start + name.len(),
                    name,
                    is_prompt: false,
                    entries: Vec::new(),
                });
            }
            "[" if after.starts_with('[') => start += 1,
            "[" => start += after.find(']')?,
            "#" => start += after.find('\n')?,
            _ => {}
        }
    }
}

fn next_in_braces(plain: &str, from: usize) -> Result<Option<Reference<'_>>, Unclosed> {
    let mut pairs = plain.as_bytes()[from..].windows(2);
    let Some(offset) = pairs.position(|pair| pair == b"@{" || pair == b"?{") else {
        return Ok(None);
    };
    let start = from + offset;
    let inside = start + "@{".len();
    let end = outside_braces(plain, inside..plain.len(), b'}')
        .next()
        .ok_or(Unclosed(start))?;

    let is_prompt = plain[start..].starts_with('?');
    let mut part_ends: Vec<_> = outside_braces(plain, inside..end, b'|')
        .filter(|_| is_prompt)
        .collect();
    part_ends.push(end);
    let is_menu = part_ends.len() > 2;
    let entry = |ends: &[usize]| {
        let whole = ends[0] + 1..ends[1];
        match outside_braces(plain, whole.clone(), b',')
            .next()
            .filter(|_| is_menu)
        {
            Some(comma) => ParameterValue {
                label: whole.start..comma,
                value: comma + 1..whole.end,
            },
            None => ParameterValue {
                label: whole.clone(),
                value: whole,
            },
        }
    };
    let entries = part_ends.windows(2).map(entry).collect();
    Ok(Some(Reference {
        whole: start..end + 1,
        name: plain[inside..part_ends[0]].trim(),
        is_prompt,
        entries,
    }))
}

/// The places of a `sign` that no braces `within` some text hold. A brace may be written as an entity.
fn outside_braces(plain: &str, within: Range<usize>, sign: u8) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    within.filter(move |&at| {
        let byte = plain.as_bytes()[at];
        let was_outside = depth == 0;
        match if byte == b'&' {
            entities::innermost(&plain[at..])
        } else {
            char::from(byte)
        } {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        was_outside && byte == sign
    })
}
