//! The text around and between the tokens of a roll: a chat command, labels and comments.

use dicevm_vm::Fallible;

use super::Parser;
use crate::lexer::Token;

impl Parser<'_> {
    /// Where the roll starts, past a chat command. `[[…]]` around the whole is left out too.
    #[inline]
    pub(super) fn past_opening(&mut self) -> usize {
        let start = self.past_command(0);
        if self.dialect.may_be_in_brackets
            && let Some(inside) = self.plain[start..].trim_ascii().strip_prefix("[[")
            && inside.ends_with("]]")
        {
            self.plain = &self.plain[..self.plain.trim_ascii_end().len() - "]]".len()];
            return self.past_command(self.plain.len() - (inside.len() - "]]".len()));
        }
        start
    }

    /// The place after any chat command that is next `at` this one.
    #[inline]
    pub(super) fn past_command(&self, at: usize) -> usize {
        let text = self.plain[at..].trim_ascii_start();
        if !text.starts_with(['/', '!', '.']) {
            return at;
        }
        let mut after = self
            .dialect
            .commands
            .iter()
            .copied()
            .flatten()
            .filter_map(|command| text.strip_prefix(command));
        after
            .find(|rest| !rest.starts_with(char::is_alphabetic))
            .map_or(at, |rest| self.plain.len() - rest.len())
    }

    /// Reads a label, a comment or an option, if one is next, and returns where it ends.
    #[inline]
    pub(super) fn aside(&mut self) -> Fallible<Option<usize>> {
        if !matches!(
            self.next.token,
            Token::OpenLabel | Token::Comment | Token::Slash | Token::Other
        ) {
            return Ok(None);
        }
        let dialect = self.dialect;
        let rest = self.rest();
        if self.next.token == Token::OpenLabel && dialect.has_labels && !self.inline_roll_follows()
        {
            self.label().map(Some)
        } else if let Some(comment) = dialect
            .comments
            .iter()
            .find(|comment| rest.starts_with(comment.opener))
        {
            self.comment(comment).map(Some)
        } else {
            Ok(None)
        }
    }

    pub(super) fn inline_roll_follows(&self) -> bool {
        self.dialect.has_inline_rolls && self.rest().starts_with("[[")
    }

    #[cold]
    fn label(&mut self) -> Fallible<usize> {
        let len = self.rest().find(']').ok_or_else(|| {
            self.syntax(self.next_span(), "this label is never closed; add a `]`")
        })?;
        self.labels
            .push(self.text.span(self.next.end, self.next.start + len));
        self.last_label_end = self.next.start + len + 1;
        Ok(self.last_label_end)
    }

    #[cold]
    fn comment(
        &mut self,
        &Comment {
            opener,
            closer,
            is_kept,
        }: &Comment,
    ) -> Fallible<usize> {
        if self.dialect.gives_advice {
            self.refuse_comment_as_operator()?;
        }
        let start = self.next.start + opener.len();
        let inside = &self.plain[start..];
        let len = match closer {
            None => inside.find('\n').unwrap_or(inside.len()),
            Some(closer) => inside.find(closer).ok_or_else(|| {
                self.syntax(
                    self.next_span(),
                    format!("this `{opener}` is never closed; add a `{closer}`"),
                )
            })?,
        };
        if is_kept && !self.is_expanding {
            self.tree.comments.push(self.text.span(start, start + len));
        }
        Ok(start + len + closer.map_or(0, str::len))
    }
}

/// A way to write a comment.
pub(crate) struct Comment {
    opener: &'static str,
    /// With `None`, it ends with its line.
    closer: Option<&'static str>,
    /// Whether the program carries its text.
    is_kept: bool,
}

impl Comment {
    pub const HASH: Self = Self {
        opener: "#",
        closer: None,
        is_kept: true,
    };
    pub const SLASHES: Self = Self {
        opener: "//",
        ..Self::HASH
    };
    pub const BLOCK: Self = Self {
        opener: "/*",
        closer: Some("*/"),
        is_kept: true,
    };
    /// Roll20's `&{tracker}`.
    pub const OPTION: Self = Self {
        opener: "&{",
        closer: Some("}"),
        is_kept: false,
    };
}
