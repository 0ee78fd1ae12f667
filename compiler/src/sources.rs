//! Where each part of a program was written.
//!
//! A definition is inlined by reading its text again at each use. Every such reading gets spans of
//! its own, past the end of the expression, as if its text had been pasted there. So a span alone
//! tells which use it belongs to, and an error can name the chain of calls that led to it.

use std::sync::Arc;

use dicevm_vm::Span;

use crate::paste::Pasted;
use crate::text::{Text, shortened};

/// Text that an expression draws on: a file of rules, or the value of a parameter.
#[derive(Debug)]
pub struct Document {
    name: Box<str>,
    pub(crate) text: Text<'static>,
}

impl Document {
    /// Folds `text`, which messages will call `name`.
    pub fn new(name: &str, text: &str) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            text: Text::of_document(text),
        })
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.text.typed
    }
}

/// A run of bytes in the expression or in a document.
#[derive(Clone, Debug)]
pub struct Place {
    /// `None` for the expression itself.
    pub document: Option<Arc<Document>>,
    /// Within that text.
    pub span: Span,
}

/// One reading of a passage.
#[derive(Debug)]
struct Expansion {
    /// The spans that it was given.
    span: Span,
    written: Place,
    /// The call that led to it, if it does not stand directly in the expression.
    call: Option<Span>,
}

/// Every reading of a passage, in the order of their spans.
#[derive(Debug, Default)]
pub struct SourceMap {
    expansions: Vec<Expansion>,
    /// Where parameters were pasted in, all spans are of that text, and there are no passages.
    pub(crate) pasted: Option<Box<Pasted>>,
}

impl SourceMap {
    pub(crate) fn is_empty(&self) -> bool {
        self.expansions.is_empty()
    }

    /// Gives a passage fresh spans, past an expression of `main_len` bytes. Returns where they start.
    pub(crate) fn add(&mut self, main_len: usize, written: Place, call: Option<Span>) -> u32 {
        let start = self
            .expansions
            .last()
            .map_or(main_len as u32, |last| last.span.end)
            + 1;
        self.expansions.push(Expansion {
            span: Span {
                start,
                end: start + written.span.range().len() as u32,
            },
            written,
            call,
        });
        start
    }

    #[inline]
    fn expansion_of(&self, span: Span) -> Option<&Expansion> {
        self.expansions[..self
            .expansions
            .partition_point(|expansion| expansion.span.start <= span.start)]
            .last()
    }

    /// Whether both spans are in the expression itself, or in one reading of a passage.
    pub(crate) fn are_together(&self, first: Span, second: Span) -> bool {
        let start = |span| {
            self.expansion_of(span)
                .map(|expansion| expansion.span.start)
        };
        start(first) == start(second)
    }

    /// The expression with its parameters pasted in, if any were.
    pub fn pasted_text(&self) -> Option<&str> {
        self.pasted.as_ref().map(|pasted| &*pasted.text)
    }

    /// Where a span was written.
    pub fn place_of(&self, span: Span) -> Place {
        match self.expansion_of(span) {
            Some(expansion) => Place {
                document: expansion.written.document.clone(),
                span: expansion.as_written(span),
            },
            None => Place {
                document: None,
                span: self
                    .pasted
                    .as_ref()
                    .map_or(span, |pasted| pasted.as_typed(span)),
            },
        }
    }

    /// Where a span was written, and then each call that led there. The last is in the expression.
    pub fn trail(&self, span: Span) -> impl Iterator<Item = Place> {
        std::iter::successors(Some(span), |&span| self.expansion_of(span)?.call)
            .map(|span| self.place_of(span))
    }

    /// The call that all began with, or the span itself if it needed none.
    pub(crate) fn outermost_call(&self, span: Span) -> Span {
        std::iter::successors(Some(span), |&span| self.expansion_of(span)?.call)
            .last()
            .unwrap_or(span)
    }

    /// The bytes of the expression that are a span, or else the call that led to it.
    pub fn in_expression(&self, span: Span) -> Span {
        self.trail(span)
            .find(|place| place.document.is_none())
            .map_or(span, |place| place.span)
    }

    /// The text at a span of the expression `main`.
    #[inline]
    pub fn text<'a>(&'a self, main: &'a str, span: Span) -> &'a str {
        let main = self.pasted.as_ref().map_or(main, |pasted| &pasted.text);
        let Some(expansion) = self.expansion_of(span) else {
            return &main[span.range()];
        };
        let text = expansion
            .written
            .document
            .as_ref()
            .map_or(main, |document| document.text());
        &text[expansion.as_written(span).range()]
    }
}

impl Expansion {
    fn as_written(&self, span: Span) -> Span {
        let moved = |at: u32| at - self.span.start + self.written.span.start;
        Span {
            start: moved(span.start),
            end: moved(span.end),
        }
    }
}

/// An expression with all that it drew on.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub main: &'a str,
    pub map: &'a SourceMap,
}

impl Sources<'_> {
    /// The typed text at `span`, short enough for a message.
    pub fn quote(&self, span: Span) -> String {
        shortened(self.map.text(self.main, span))
    }
}
