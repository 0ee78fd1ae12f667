//! Errors and warnings: data first, rendered in one place.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use dicevm_compiler::{Document, Place, SourceMap, shortened};
use dicevm_vm::Problem;
use serde::{Serialize, Serializer};

use crate::printable::stand_in;
use crate::{ErrorKind, printable};

/// Why an expression could not be compiled, rolled or analysed.
///
/// ```
/// let error = dicevm::compile("2d6 + 1/0").unwrap_err();
/// assert_eq!(error.kind(), dicevm::ErrorKind::DivisionByZero);
/// assert_eq!(error.span(), Some(8..9));
/// assert_eq!(error.render(), "\
/// error: division by zero
///   |
/// 1 | 2d6 + 1/0
///   |         ^");
/// ```
#[derive(Clone, Debug)]
pub struct Error(Box<ErrorDetails>);

/// Something valid that is probably not what was meant. The roll goes ahead.
#[derive(Clone, Debug)]
pub struct Warning(ErrorDetails);

/// Where in a text of rules the cause of an error or a warning is, for an editor to mark.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlaceInRules<'a> {
    /// That text.
    pub text: &'a str,
    /// The bytes of the cause.
    pub span: Range<usize>,
    /// The message, without the words that say where.
    pub message: &'a str,
}

#[derive(Clone, Debug)]
struct ErrorDetails {
    problem: Problem,
    /// Its message, which also says where the cause is if that is not in the expression.
    message: Option<String>,
    /// The expression, as far as a rendering can need it.
    source: Box<str>,
    /// The cause, and then each call that led to it.
    trail: Vec<Place>,
    /// The characters of the whole expression. They are counted only where there is no trail.
    whole_length: usize,
    row: Option<usize>,
}

/// A report as the command's JSON has it.
#[derive(Serialize)]
struct ErrorJson<'a> {
    kind: &'a str,
    message: &'a str,
    start: usize,
    end: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<usize>,
}

/// How much text after the cause is kept, since input over the length limit may be of any size.
const KEPT_AFTER_SPAN: usize = 1_000;
/// Of a longer chain of calls, only the first so many and the last are shown.
const MAX_CALLS: usize = 4;

impl ErrorDetails {
    fn new(problem: Problem, source: &str, mut trail: Vec<Place>) -> Self {
        if trail.len() > MAX_CALLS + 2 {
            trail.drain(MAX_CALLS + 1..trail.len() - 1);
        }
        let in_source = trail.iter().filter(|place| place.document.is_none());
        let end = in_source
            .map(|place| place.span.range().end + KEPT_AFTER_SPAN)
            .max()
            .unwrap_or(0);
        let problem = problem.reworded(|message| printable(message).into_owned());
        let whole_length = if trail.is_empty() {
            source.chars().count()
        } else {
            0
        };
        let source = source[..source.floor_char_boundary(end)].into();
        let mut report = Self {
            problem,
            message: None,
            source,
            trail,
            whole_length,
            row: None,
        };
        report.message = report
            .whereabouts()
            .map(|place| format!("{} ({})", report.problem.message(), printable(&place)));
        report
    }

    fn of_expression(problem: Problem, source: &str, map: &SourceMap) -> Self {
        let trail = problem
            .span()
            .into_iter()
            .flat_map(|span| map.trail(span))
            .collect();
        Self::new(problem, source, trail)
    }

    fn text_of<'a>(&'a self, place: &'a Place) -> &'a str {
        place
            .document
            .as_ref()
            .map_or(&self.source, |document| document.text())
    }

    /// The file and line of the cause, and the call in the expression that led there.
    fn whereabouts(&self) -> Option<String> {
        let (cause, calls) = self.trail.split_first()?;
        let line = cause
            .document
            .as_ref()
            .map(|document| match document.name() {
                parameter if parameter.starts_with('@') => format!("in the value of `{parameter}`"),
                file => {
                    format!(
                        "in {file}, line {}",
                        1 + document.text()[..cause.span.range().start]
                            .matches('\n')
                            .count()
                    )
                }
            });
        let call = calls
            .last()
            .map(|call| shortened(&self.text_of(call)[call.span.range()]));
        let call = call
            .filter(|call| !call.starts_with('@'))
            .map(|call| format!("by way of `{call}`"));
        [line, call]
            .into_iter()
            .flatten()
            .reduce(|line, call| format!("{line}, {call}"))
    }

    /// The place that callers are told of: the first in the expression, or else that in the rules.
    fn place(&self) -> Option<&Place> {
        self.trail
            .iter()
            .find(|place| place.document.is_none())
            .or(self.trail.first())
    }

    fn place_in_rules(&self) -> Option<PlaceInRules<'_>> {
        let cause = self.trail.first()?;
        let document = cause.document.as_ref()?;
        let is_value_of_parameter = document.name().starts_with('@');
        (!is_value_of_parameter).then(|| PlaceInRules {
            text: document.text(),
            span: cause.span.range(),
            message: self.problem.message(),
        })
    }

    fn span(&self) -> Option<Range<usize>> {
        self.place().map(|place| place.span.range())
    }

    fn char_span(&self) -> Option<Range<usize>> {
        let place = self.place()?;
        let characters = |bytes: u32| self.text_of(place)[..bytes as usize].chars().count();
        Some(characters(place.span.start)..characters(place.span.end))
    }

    fn render(&self, level: Level, origin: Option<(&str, usize)>) -> String {
        let document_of = |place: &Place| place.document.as_ref().map(Arc::as_ptr);
        let mut group = Group::with_title(level.primary_title(self.problem.message()));
        let mut kind = AnnotationKind::Primary;
        for places in self
            .trail
            .chunk_by(|one, next| document_of(one) == document_of(next))
        {
            let text = self.text_of(&places[0]);
            let shown_len = |bytes: u32| {
                text[..bytes as usize]
                    .chars()
                    .map(|character| shown(character).len_utf8())
                    .sum()
            };
            let mut snippet = Snippet::source(text.chars().map(shown).collect::<String>());
            for place in places {
                let label = (kind == AnnotationKind::Context).then_some("used here");
                snippet = snippet.annotation(
                    kind.span(shown_len(place.span.start)..shown_len(place.span.end))
                        .label(label),
                );
                kind = AnnotationKind::Context;
            }
            group = group.element(
                match places[0]
                    .document
                    .as_ref()
                    .map(|document| (document.name(), 1))
                    .or(origin)
                {
                    Some((name, line)) => snippet.path(printable(name)).line_start(line),
                    None => snippet,
                },
            );
        }
        Renderer::plain().render(&[group])
    }
}

/// A character as a rendering shows it.
fn shown(character: char) -> char {
    if character == '\n' {
        character
    } else {
        stand_in(character)
    }
}

macro_rules! reports {
    ($type:ident, $level:expr) => {
        impl $type {
            /// What is wrong and, where there is a likely fix, how to write it.
            pub fn message(&self) -> &str {
                self.0
                    .message
                    .as_deref()
                    .unwrap_or(self.0.problem.message())
            }

            /// The bytes of the expression that are the cause, if it has one place. For a cause in the rules, it is the
            /// call that led there; but an error of [`Compiler::rules`](crate::Compiler::rules) has a place in that text.
            pub fn span(&self) -> Option<Range<usize>> {
                self.0.span()
            }

            /// The same place, counted in characters.
            pub fn char_span(&self) -> Option<Range<usize>> {
                self.0.char_span()
            }

            /// The cause itself, if that is in the rules.
            ///
            /// ```
            /// let compiler = dicevm::Compiler::new().rules("def harm = 2d0")?;
            /// let error = compiler.compile("1 + harm").unwrap_err();
            /// assert_eq!(error.span(), Some(4..8));
            /// assert_eq!(error.place_in_rules().map(|place| &place.text[place.span]), Some("0"));
            /// # Ok::<(), dicevm::Error>(())
            /// ```
            pub fn place_in_rules(&self) -> Option<PlaceInRules<'_>> {
                self.0.place_in_rules()
            }

            /// The message, and the expression with a caret under the cause and each call that led there.
            pub fn render(&self) -> String {
                self.0.render($level, None)
            }

            /// The same, for an expression that stands on a `line` of the file `name`.
            pub fn render_in(&self, name: &str, line: usize) -> String {
                self.0.render($level, Some((name, line)))
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.message())
            }
        }

        /// Two are equal if they have the same kind, message and span.
        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                self.0.problem.kind() == other.0.problem.kind()
                    && self.message() == other.message()
                    && self.span() == other.span()
            }
        }

        impl Eq for $type {}

        /// Its `kind` and `message`, with `start` and `end` in characters. If it has no place, those cover the whole expression.
        /// An error that has a [`row`](Error::row) gives that too.
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let Range { start, end } = self.char_span().unwrap_or(0..self.0.whole_length);
                ErrorJson {
                    kind: self.0.problem.kind().name(),
                    message: self.message(),
                    start,
                    end,
                    row: self.0.row,
                }
                .serialize(serializer)
            }
        }
    };
}

reports!(Error, Level::ERROR);
reports!(Warning, Level::WARNING);

impl Error {
    #[cold]
    pub(crate) fn new(problem: Problem, source: &str, map: &SourceMap) -> Self {
        Self(Box::new(ErrorDetails::of_expression(problem, source, map)))
    }

    /// An error that has no place.
    pub(crate) fn placeless(problem: Problem) -> Self {
        Self(Box::new(ErrorDetails::new(problem, "", Vec::new())))
    }

    pub(crate) fn in_rules(problem: Problem, file: Arc<Document>) -> Self {
        let cause = problem.span().map(|span| Place {
            document: Some(file),
            span,
        });
        Self(Box::new(ErrorDetails::new(
            problem,
            "",
            cause.into_iter().collect(),
        )))
    }

    /// Whether the text only ended too soon, so that a prompt may ask for another line.
    pub fn is_unfinished(&self) -> bool {
        self.0.problem.is_unfinished()
    }

    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.problem.kind()
    }

    /// The row of the columns given to `fill_with` whose values were at fault, counted from 0.
    pub fn row(&self) -> Option<usize> {
        self.0.row
    }

    /// The error of one roll in a chat `message`. `typed_at` gives the byte of the message for each byte of the roll.
    #[cold]
    pub(crate) fn in_message(self, message: &str, typed_at: impl Fn(usize) -> usize) -> Self {
        let ErrorDetails {
            problem, mut trail, ..
        } = *self.0;
        for place in trail.iter_mut().filter(|place| place.document.is_none()) {
            place.span.start = typed_at(place.span.start as usize) as u32;
            place.span.end = typed_at(place.span.end as usize) as u32;
        }
        Self(Box::new(ErrorDetails::new(problem, message, trail)))
    }

    /// Blames a row, and starts the message with it.
    #[cold]
    pub(crate) fn in_row(self, row: usize) -> Self {
        let with_row = |message: &str| format!("row {row}: {message}");
        let problem = self.0.problem.reworded(with_row);
        let message = self.0.message.as_deref().map(with_row);
        Self(Box::new(ErrorDetails {
            problem,
            message,
            row: Some(row),
            ..*self.0
        }))
    }
}

impl std::error::Error for Error {}

impl Warning {
    pub(crate) fn new(problem: Problem, source: &str, map: &SourceMap) -> Self {
        Self(ErrorDetails::of_expression(problem, source, map))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{json, to_value};

    use crate::Compiler;

    #[test]
    fn a_row_leads_the_message_in_every_form() {
        let plain = crate::compile("1/0").unwrap_err();
        assert_eq!(plain.row(), None);
        assert_eq!(
            to_value(&plain).unwrap(),
            json!({"kind": "division_by_zero", "message": "division by zero", "start": 2, "end": 3})
        );

        let error = plain.in_row(0);
        assert_eq!(error.row(), Some(0));
        assert!(
            error
                .render()
                .starts_with("error: row 0: division by zero\n")
        );
        assert_eq!(
            to_value(&error).unwrap(),
            json!({"kind": "division_by_zero", "message": "row 0: division by zero", "start": 2, "end": 3, "row": 0})
        );

        let in_value = Compiler::new()
            .param_text("x", "1/0")
            .compile("@x")
            .unwrap_err()
            .in_row(7);
        assert_eq!(
            in_value.message(),
            "row 7: division by zero (in the value of `@x`)"
        );
    }
}
