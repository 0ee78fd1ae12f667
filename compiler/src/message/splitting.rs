//! Where each roll of a message starts and ends.

use std::ops::Range;

use dicevm_vm::{ErrorKind, Fallible, Problem};

use super::{Parsed, Reader};
use crate::comments::{has_dice, starts_with_dice};
use crate::lexer;

/// Operators that prose has too, as in `2d6 of fire` and `1d20, to hit`.
const ALSO_PROSE: [&str; 5] = [" and ", " or ", " of ", " given ", ", "];

impl Reader<'_> {
    /// Whether the message from `start` on is a sentence with rolls in it. Roll20's formulas may hold `[[…]]` too.
    pub(super) fn is_sentence(&self, start: usize) -> bool {
        let text = self.plain[start..].trim_start();
        let is_formula = starts_with_dice(text) || text.starts_with(['(', '{', '/', '@']);
        let Some((before, _)) = text.split_once("[[") else {
            return false;
        };
        let is_operand = before.trim_end().ends_with(['+', '-', '*', '/', '(', 'd']);
        !(is_formula && (is_operand || self.dialect.has_inline_rolls))
    }

    /// The next `[[…]]` from `at` on. Labels may stand inside it, so its brackets are counted.
    pub(super) fn next_inline_roll(&self, at: usize) -> Fallible<Option<Range<usize>>> {
        let Some(start) = self.plain[at..].find("[[").map(|offset| at + offset) else {
            return Ok(None);
        };
        let mut depth = 0;
        let last = self.plain[start..].find(|character| {
            depth += i32::from(character == '[') - i32::from(character == ']');
            depth == 0
        });
        match last.map(|last| start..start + last + 1) {
            Some(inline) if self.plain[inline.clone()].ends_with("]]") => Ok(Some(inline)),
            _ => Err(
                Problem::new(ErrorKind::Syntax, "this `[[` is never closed; add a `]]`")
                    .at(self.span(start..start + "[[".len())),
            ),
        }
    }

    /// The first line break or `;` in a `range`, or else its end. A `;` in a label, a word or braces does not count.
    pub(super) fn separator_after(&self, range: Range<usize>) -> usize {
        let text = &self.plain.as_bytes()[..range.end];
        let mut at = range.start;
        while let Some(&byte) = text.get(at) {
            let closer = match byte {
                b';' | b'\n' | b'\r' => return at,
                b'[' => Some(b']'),
                b'{' => Some(b'}'),
                b'"' => Some(b'"'),
                _ => None,
            };
            at += 1;
            // A bracket that is not closed on its line may be part of a comment, so it hides nothing.
            if let Some(closer) = closer {
                let mut line = text[at..].iter().take_while(|byte| !b"\n\r".contains(byte));
                at += line
                    .position(|&byte| byte == closer)
                    .map_or(0, |len| len + 1);
            }
        }
        range.end
    }

    /// Where the roll that starts with this `line` ends, at the `limit` or before it, and how it parses.
    pub(super) fn extent(&self, line: Range<usize>, limit: usize) -> (usize, Parsed) {
        let start = line.start;
        let mut end = line.end;
        let mut parsed = self.parse(line);
        // A definition, an open bracket or a last operator asks for more.
        if end < limit && parsed.syntax.as_ref().is_err_and(Problem::is_unfinished) {
            let expression_end = self.parse(start..limit).end;
            end = self
                .trimmed(start..self.separator_after(expression_end..limit))
                .end;
            parsed = self.parse(start..end);
        }
        if parsed.syntax.is_err()
            && let Some(shorter) = self.before_prose(start..end)
        {
            parsed = shorter;
        }
        let Ok(syntax) = &parsed.syntax else {
            return (end, parsed);
        };
        if parsed.leftover.is_some() || !syntax.comments.is_empty() {
            end = self.end_of_comment(end, limit);
        }
        (end, parsed)
    }

    /// How the start of a `range` parses, if it is followed by prose that only seemed to start with an operator.
    fn before_prose(&self, range: Range<usize>) -> Option<Parsed> {
        let text = &self.plain[range.clone()];
        let at = ALSO_PROSE.iter().filter_map(|word| text.find(word)).min()?;
        let (expression, prose) = text.split_at(at);
        // After a test, `and` may well have been meant as the operator.
        let is_test = expression.contains(['<', '>', '=']);
        if is_test
            || prose
                .contains(|character: char| character.is_ascii_digit() || "@(".contains(character))
        {
            return None;
        }
        let parsed = self.parse(range.start..range.start + at);
        (parsed.syntax.is_ok() && parsed.leftover.is_none()).then(|| Parsed {
            leftover: Some(self.trimmed(range.start + at..range.end).start),
            ..parsed
        })
    }

    /// A comment that has come as far as `end` goes on past each `;` that no roll follows.
    fn end_of_comment(&self, mut end: usize, limit: usize) -> usize {
        loop {
            let separator = self.separator_after(end..limit);
            if !self.plain[separator..limit].starts_with(';') {
                return end;
            }
            let next = self.trimmed(separator + 1..self.separator_after(separator + 1..limit));
            if !self.is_prose(&self.plain[next.clone()]) {
                return end;
            }
            end = next.end;
        }
    }

    fn is_prose(&self, text: &str) -> bool {
        let mut words = text.split(|character| !lexer::is_word_character(character));
        let first_word = words.find(|word| word.starts_with(char::is_alphabetic));
        let is_default_die =
            lexer::word(text).trim_start_matches(|digit: char| digit.is_ascii_digit()) == "d";
        first_word.is_some_and(|word| !self.is_definition(word))
            && !has_dice(text)
            && !is_default_die
            && !text.starts_with(['@', '(', '{'])
    }
}
