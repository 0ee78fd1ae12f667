//! Words, records and their fields.
//!
//! ```text
//! record = "(" [ name ":" joined { "," name ":" joined } ] ")"
//! ```

use dicevm_vm::Fallible;

use super::passage::{ParseMode, TextOrigin};
use super::{Parser, Surroundings};
use crate::lexer::{self, Token};
use crate::syntax::{Kind, NodeId, WrittenField};

impl<'a> Parser<'a> {
    /// Reads the quoted word that is next.
    pub(super) fn quoted_word(&mut self) -> Fallible<NodeId> {
        let inside = &self.rest()[1..];
        let Some(len) = inside
            .find(['"', '\n', '\r'])
            .filter(|&len| inside[len..].starts_with('"'))
        else {
            return Err(self.syntax(
                self.next_span(),
                "this word is never closed; add a `\"` on the same line",
            ));
        };
        let position = self.next.start;
        let spelling = self.text.span(self.next.end, self.next.end + len);
        let span = self.take(len + 2)?;
        if len == 0 {
            return Err(self.syntax(span, "a word needs at least one character, as in `\"hit\"`"));
        }
        self.refuse_in_parameter("a word", span)?;
        if self.reading == ParseMode::SkimmingDefinition {
            return Ok(self.placeholder(span));
        }
        let file = if let TextOrigin::File(file) = self.setting.origin {
            file
        } else {
            usize::MAX
        };
        let word = self
            .tree
            .vocabulary
            .add_word(self.text.typed(spelling), (file, position));
        Ok(self.tree.add(Kind::Word(word), span))
    }

    /// Whether `()` or `(name:` is next.
    #[inline]
    pub(super) fn record_follows(&self) -> bool {
        if self.next.token != Token::Open {
            return false;
        }
        let inside = lexer::past_space_and_comments(&self.rest()[1..]);
        inside.starts_with(')')
            || inside.starts_with(char::is_alphabetic)
                && inside[lexer::word(inside).len()..]
                    .trim_ascii_start()
                    .starts_with(':')
    }

    /// Reads the record that is next. Its fields are returned too, each with its name.
    pub(super) fn record(&mut self) -> Fallible<(NodeId, Vec<(&'a str, WrittenField)>)> {
        let start = self.next.start;
        let context = Surroundings {
            tests: self.context.tests,
            has_commas: true,
            ends_at_range: false,
        };
        let named = self.bracketed(Token::Close, context, |parser| {
            let mut named = Vec::new();
            if parser.next.token != Token::Close {
                named.push(parser.field()?);
                while parser.eat(Token::Comma)? {
                    named.push(parser.field()?);
                }
            }
            Ok(named)
        })?;
        let fields = self.tree.add_fields(named.iter().map(|&(_, field)| field));
        Ok((
            self.tree.add(Kind::Record(fields), self.since(start)),
            named,
        ))
    }

    fn field(&mut self) -> Fallible<(&'a str, WrittenField)> {
        let name = lexer::word(self.rest());
        if self.next.token != Token::Letter || self.token_after(name.len()) != Token::Colon {
            let message = "each field of a record has a name, as in `(hits: 3, misses: 1)`; a list in one needs parentheses";
            return Err(self.cut_short(self.next_span(), message));
        }
        let written = self.take(name.len())?;
        self.bump()?;
        Ok((
            name,
            WrittenField {
                name: self.tree.vocabulary.add_field(name),
                written,
                value: self.joined()?,
            },
        ))
    }

    /// Reads any `.name` that touches the `record`, whose text began at `start`.
    #[inline]
    pub(super) fn field_of(&mut self, mut record: NodeId, start: usize) -> Fallible<NodeId> {
        while self.next.token == Token::Other
            && !self.spaced()
            && let Some(after) = self.rest().strip_prefix('.')
            && after.starts_with(char::is_alphabetic)
        {
            let name = lexer::word(after);
            let written = self.take(1 + name.len())?;
            let name = self.tree.vocabulary.add_field(name);
            record = self.tree.add(
                Kind::Field {
                    record,
                    name,
                    written,
                },
                self.since(start),
            );
            self.last_name_end = Some(self.last_end);
        }
        Ok(record)
    }
}
