//! What went wrong in a report, as data.

use std::fmt::{self, Write as _};
use std::io::{self, Write};
use std::ops::Range;
use std::str::Utf8Error;

use dicevm_vm::{Problem, Span};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::request::{MAX_EXPRESSIONS, MAX_POINTS, MAX_RESULTS};
use super::series::{Position, Series};
use super::voice::Voice;
use super::write_json_line;
use crate::{Dialect, Error, ErrorKind, Warning, printable};

/// Something that the reader of a report should be told, beside its results.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Notice {
    /// An expression is valid, but probably not what was meant.
    Warning(Warning),
    /// No expression uses the parameter of this name.
    UnusedParam(String),
    /// A result is missing.
    Failure(Failure),
    /// The rest of a sweep was left out, after ten failures or one that other values would not mend.
    SweepCutShort,
    /// A simulation of this expression had too many different outcomes to keep. It has its totals,
    /// and the counts of each field that has few enough values.
    TooManyOutcomes(String),
    /// The chance of this word was asked for, but it is neither a word of the results nor a name for totals.
    UnknownWord(String),
    /// An output of AnyDice is the empty die, so it has no series.
    EmptyOutput {
        /// The output's name.
        name: String,
        /// How many expressions come before it.
        series_before: usize,
    },
    /// Some other question has no answer, for this reason.
    Unanswered(String),
}

impl Notice {
    /// Whether a question was left without its answer, which a caller should treat as an error.
    pub fn is_unanswered(&self) -> bool {
        matches!(self, Self::UnknownWord(_) | Self::Unanswered(_))
    }

    /// Adds the notice for a `series` that lacks its outcomes, once for each expression.
    pub(super) fn add_if_outcomes_are_lost(series: &Series, notices: &mut Vec<Notice>) {
        let is_known =
            |notice: &Notice| matches!(notice, Self::TooManyOutcomes(expr) if *expr == series.expr);
        if !series.shape.is_number() && series.outcomes().is_none() && !notices.iter().any(is_known)
        {
            notices.push(Self::TooManyOutcomes(series.expr.clone()));
        }
    }
}

/// One line, without the place in the expression.
impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Warning(warning) => write!(f, "{warning}"),
            Self::UnusedParam(name) => write!(
                f,
                "`@{}` has a value, but no expression uses it",
                printable(name)
            ),
            Self::Failure(failure) => write!(f, "{}", failure.error),
            Self::UnknownWord(word) => write!(
                f,
                "`{}` is not a total, a name for totals or a word of each result, so it has no chance to show; \
                 of a record, choose a field with --field",
                printable(word)
            ),
            Self::EmptyOutput { name, .. } => write!(
                f,
                "`{}` is the empty die, which has no outcomes",
                printable(name)
            ),
            Self::Unanswered(reason) => f.write_str(reason),
            Self::SweepCutShort => write!(f, "the rest of this sweep is left out"),
            Self::TooManyOutcomes(expr) => write!(
                f,
                "`{}` has too many different outcomes to count, so only its totals and each field alone \
                 are counted",
                printable(expr).trim()
            ),
        }
    }
}

/// An error, with the expression that it came from.
#[derive(Clone, Debug)]
pub struct Failure {
    pub(super) expr: String,
    /// That of its series.
    pub(super) name: Option<String>,
    pub(super) error: Error,
    pub(super) origin: Option<NoticeOrigin>,
    /// That of its expression in the request, which a sweep of texts makes into several.
    pub(super) index: usize,
    pub(super) position: Position,
    /// The values of the swept parameters.
    pub(super) swept: Vec<(String, String)>,
    /// What the report knows of its cause, beyond the error.
    pub(super) note: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub(super) struct NoticeOrigin {
    pub file: String,
    pub line: usize,
}

impl Failure {
    /// The failure of `expr`.
    pub fn new(expr: impl Into<String>, error: Error) -> Self {
        Self {
            expr: expr.into(),
            name: None,
            error,
            origin: None,
            index: 0,
            position: Position::default(),
            swept: Vec::new(),
            note: None,
        }
    }

    /// The failure of a line of `bytes` that gave this `error` when read as UTF-8.
    pub fn not_utf8(bytes: &[u8], error: Utf8Error) -> Self {
        let shown = String::from_utf8_lossy(bytes);
        let mut problem = Problem::new(
            ErrorKind::Syntax,
            "this line is not UTF-8; save or send the text as UTF-8",
        );
        let start = shown.floor_char_boundary(error.valid_up_to());
        let end = shown.ceil_char_boundary(start + 1);
        if let (Ok(start), Ok(end)) = (start.try_into(), end.try_into()) {
            problem = problem.at(Span { start, end });
        }
        let error = Error::new(problem, &shown, &Default::default());
        Self::new(shown, error)
    }

    /// The failure of text that is refused as a whole before it is compiled, for the reason in `message`.
    pub fn refused(expr: &str, message: impl Into<String>) -> Self {
        let mut problem = Problem::new(ErrorKind::Syntax, message);
        if let Ok(end) = expr.len().try_into() {
            problem = problem.at(Span { start: 0, end });
        }
        Self::new(expr, Error::new(problem, expr, &Default::default()))
    }

    /// Says that the expression stood on a line of a file.
    #[must_use]
    pub fn in_file(self, file: impl Into<String>, line: usize) -> Self {
        Self {
            origin: Some(NoticeOrigin {
                file: file.into(),
                line,
            }),
            ..self
        }
    }

    /// What went wrong.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The index of its expression in the request.
    pub fn expression_index(&self) -> usize {
        self.index
    }

    /// The text of that expression.
    pub fn expression(&self) -> &str {
        &self.expr
    }

    /// The values of the swept parameters, such as `@n=3 @sides=6`. It is empty where there is no sweep.
    pub fn swept_values(&self) -> String {
        let values: Vec<_> = self
            .swept
            .iter()
            .map(|(name, value)| format!("@{name}={value}"))
            .collect();
        printable(&values.join(" ")).into_owned()
    }

    /// The error for people, as the tool of `dialect` would word it, with the values of any sweep.
    pub fn render(&self, dialect: Dialect) -> String {
        let error = &self.error;
        let mut text = match (&self.origin, Voice::of(dialect).error_heading) {
            (Some(NoticeOrigin { file, line }), _) if error.span().is_some() => {
                error.render_in(file, *line)
            }
            (Some(NoticeOrigin { file, line }), _) => {
                format!("{}\n --> {}:{line}", error.render(), printable(file))
            }
            (None, Some(heading)) => {
                let shown = printable(&self.expr);
                let column = shown
                    .chars()
                    .take(self.characters().start)
                    .collect::<String>()
                    .width();
                format!("{heading}\n{shown}\n{}^ {error}", " ".repeat(column))
            }
            (None, None) => error.render(),
        };
        if let Some(name) = &self.name {
            let _ = write!(text, "\n  = in the series `{}`", printable(name));
        }
        if !self.swept.is_empty() {
            let _ = write!(text, "\n  = with {}", self.swept_values());
        }
        if let Some(note) = self.note {
            let _ = write!(text, "\n  = note: {note}");
        }
        text
    }

    /// Writes the line of JSON that stands in place of a result.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct NoticeLine<'a> {
            expr: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            name: Option<&'a str>,
            error: Cause<'a>,
            #[serde(skip_serializing_if = "Option::is_none")]
            line: Option<usize>,
        }
        #[derive(Serialize)]
        struct Cause<'a> {
            kind: &'a str,
            message: &'a str,
            start: usize,
            end: usize,
        }
        let Range { start, end } = self.characters();
        let error = Cause {
            kind: self.error.kind().name(),
            message: self.error.message(),
            start,
            end,
        };
        let line = self.origin.as_ref().map(|origin| origin.line);
        write_json_line(
            &NoticeLine {
                expr: &self.expr,
                name: self.name.as_deref(),
                error,
                line,
            },
            out,
        )
    }

    /// The place of the cause, or else the whole expression.
    fn characters(&self) -> Range<usize> {
        self.error
            .char_span()
            .unwrap_or_else(|| 0..self.expr.chars().count())
    }
}

/// Why a request gives no report at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// More than three parameters are swept.
    TooManySweeps,
    /// The sweeps have more than 10,000 sets of values.
    TooManyValues,
    /// There are more than 1,000 expressions, counting one again for each text that a sweep gives it.
    TooManyExpressions,
    /// There would be more than 50,000 results.
    TooManyResults,
    /// The results together pass [`Limits::odds_memory`](crate::Limits::odds_memory).
    OverMemoryBudget,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooManySweeps => write!(f, "at most three parameters can be swept at once"),
            Self::TooManyValues => {
                write!(
                    f,
                    "this sweep has more than {MAX_POINTS} sets of values, which is the limit"
                )
            }
            Self::TooManyExpressions => {
                write!(
                    f,
                    "a report has a limit of {MAX_EXPRESSIONS} expressions side by side"
                )
            }
            Self::TooManyResults => {
                write!(
                    f,
                    "a report has a limit of {MAX_RESULTS} results, one for each expression and set of values"
                )
            }
            Self::OverMemoryBudget => {
                write!(
                    f,
                    "this report would pass the budget of memory; ask for fewer results at a time"
                )
            }
        }
    }
}

impl std::error::Error for Refusal {}
