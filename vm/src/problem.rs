//! What went wrong, and where in the source.

use std::ops::Range;

/// A run of bytes in the text as it was typed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        }
    }

    /// The span as an index into the text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The kind of an error, for programs that treat some differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not valid notation.
    Syntax,
    /// The text has two likely readings. The message spells both.
    Ambiguous,
    /// A name or parameter has no value.
    Unbound,
    /// A value makes no sense where it stands, such as a die with no sides.
    Invalid,
    /// A division or remainder by zero.
    DivisionByZero,
    /// A number does not fit in 64 bits.
    Overflow,
    /// An explosion or reroll that could never stop, or exact fractions of endlessly many rolls.
    Endless,
    /// One of the host's limits was passed.
    Limit,
    /// Scripted faces do not fit the dice.
    Faces,
    /// Exact odds would take more work or memory than the budget allows.
    Budget,
    /// A simulation's result file cannot be read or merged.
    ResultFile,
    /// The host cancelled the exact odds.
    Cancelled,
    /// A call that gives only an integer was asked for a total that may be a fraction.
    Fraction,
}

impl ErrorKind {
    /// Its name in snake case, such as `division_by_zero`. It stays the same in every release.
    pub fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Ambiguous => "ambiguous",
            Self::Unbound => "unbound",
            Self::Invalid => "invalid",
            Self::DivisionByZero => "division_by_zero",
            Self::Overflow => "overflow",
            Self::Endless => "endless",
            Self::Limit => "limit",
            Self::Faces => "faces",
            Self::Budget => "budget",
            Self::ResultFile => "result_file",
            Self::Cancelled => "cancelled",
            Self::Fraction => "fraction",
        }
    }
}

/// An error or warning, without the source text. One pointer wide.
#[derive(Clone, Debug)]
pub struct Problem(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    span: Option<Span>,
    is_unfinished: bool,
}

/// A value, or the problem that prevented it.
pub type Fallible<T> = Result<T, Problem>;

impl Problem {
    /// A problem with no place yet.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            span: None,
            is_unfinished: false,
        }))
    }

    /// Places the problem, unless something closer to the cause already has.
    #[cold]
    pub fn at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    /// The same problem in other words.
    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.message = reword(&self.0.message);
        self
    }

    /// Says whether the text only ended too soon.
    pub fn unfinished_if(mut self, is_unfinished: bool) -> Self {
        self.0.is_unfinished = is_unfinished;
        self
    }

    /// Whether more text could put it right.
    pub fn is_unfinished(&self) -> bool {
        self.0.is_unfinished
    }

    /// What kind of problem it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What is wrong, in a sentence.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where the cause is, if it has one place.
    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    #[cold]
    pub(crate) fn overflow() -> Self {
        Self::new(
            ErrorKind::Overflow,
            "overflow: the result does not fit in 64 bits (about 9.2e18 either way)",
        )
    }
}
