//! The list of warnings that parsing and checking add to.

use std::sync::Arc;

use dicevm_vm::{ErrorKind, Problem, Span};

use crate::DialectSpec;
use crate::sources::SourceMap;

/// More would only bury the first.
const MAX_WARNINGS: usize = 10;

pub(crate) struct Warnings {
    found: Vec<Problem>,
    room: usize,
}

impl Warnings {
    pub fn new(dialect: &DialectSpec) -> Self {
        Self {
            found: Vec::new(),
            room: if dialect.gives_advice {
                MAX_WARNINGS
            } else {
                0
            },
        }
    }

    /// Whether it is worth looking for another.
    #[inline]
    pub fn has_room(&self) -> bool {
        self.found.len() < self.room
    }

    /// Warns even where the dialect gives no advice.
    pub fn add_in_any_dialect(&mut self, span: Span, message: String) {
        self.found
            .extend((self.found.len() < MAX_WARNINGS).then(|| ambiguous(span, message)));
    }

    pub fn add(&mut self, span: Span, message: impl FnOnce() -> String) {
        if self.has_room() {
            self.found.push(ambiguous(span, message()));
        }
    }

    #[inline]
    pub fn in_text_order(mut self, map: &SourceMap) -> Vec<Problem> {
        // A definition gives the same warning at each use.
        let mut seen = Vec::new();
        self.found.retain(|warning| {
            let place = warning.span().map(|span| map.place_of(span));
            let key = (
                place.map(|place| (place.document.as_ref().map(Arc::as_ptr), place.span)),
                warning.message().to_owned(),
            );
            let is_new = !seen.contains(&key);
            seen.push(key);
            is_new
        });
        self.found
            .sort_by_key(|warning| warning.span().map(|span| map.in_expression(span).start));
        self.found
    }
}

/// The error or warning for text that has two likely readings.
pub(crate) fn ambiguous(span: Span, message: impl Into<String>) -> Problem {
    Problem::new(ErrorKind::Ambiguous, message).at(span)
}

/// The error for text that parses but makes no sense.
pub(crate) fn invalid(span: Span, message: impl Into<String>) -> Problem {
    Problem::new(ErrorKind::Invalid, message).at(span)
}
