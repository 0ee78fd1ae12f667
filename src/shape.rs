//! What all the outcomes of one program have in common.

use serde::{Deserialize, Serialize};

use crate::{Outcome, Program};

/// What a result or a field is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FieldKind {
    Number,
    Word,
    List,
    /// A list of words.
    Words,
}

/// In a result file it is `"word"`, or `[["hits", "number"], ["glitch", "word"]]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum ResultShape {
    Single(FieldKind),
    Record(Vec<(String, FieldKind)>),
}

impl FieldKind {
    pub fn is_list(self) -> bool {
        matches!(self, Self::List | Self::Words)
    }

    fn of(value: &Outcome) -> Self {
        match value {
            Outcome::Number(_) | Outcome::Fraction(_) => Self::Number,
            Outcome::Word(_) => Self::Word,
            Outcome::List(_) => Self::List,
            Outcome::Words(_) => Self::Words,
            Outcome::Record(_) => unreachable!("no field is a record"),
        }
    }
}

impl ResultShape {
    pub const NUMBER: ResultShape = ResultShape::Single(FieldKind::Number);

    pub fn of(program: &Program) -> Self {
        if program.has_plain_total() {
            return Self::NUMBER;
        }
        match program.outcome_of(&blank_row(program)) {
            Outcome::Record(fields) => Self::Record(
                fields
                    .into_iter()
                    .map(|(name, value)| (name, FieldKind::of(&value)))
                    .collect(),
            ),
            single => Self::Single(FieldKind::of(&single)),
        }
    }

    /// Whether it is a list, and not a record.
    #[cfg(feature = "report")]
    pub fn is_list(&self) -> bool {
        matches!(self, Self::Single(kind) if kind.is_list())
    }

    pub fn is_number(&self) -> bool {
        *self == Self::NUMBER
    }

    /// The name and the kind of each field. What is not a record is its own one field, with no name.
    pub fn fields(&self) -> impl Iterator<Item = (Option<&str>, FieldKind)> {
        let (single, fields) = match self {
            Self::Single(kind) => (Some((None, *kind)), &[][..]),
            Self::Record(fields) => (None, &fields[..]),
        };
        single.into_iter().chain(
            fields
                .iter()
                .map(|(name, kind)| (Some(name.as_str()), *kind)),
        )
    }

    /// The name of the field that gives a record its total.
    #[cfg(feature = "report")]
    pub fn first_field(&self) -> Option<&str> {
        self.fields().next()?.0
    }

    /// Whether the total is only the place of a word, so that its mean and percentiles say nothing.
    pub fn total_is_a_place(&self) -> bool {
        matches!(self.fields().next(), Some((_, FieldKind::Word)))
    }
}

impl Outcome {
    /// The value of each of the [fields](Shape::fields) of its shape.
    pub(crate) fn into_values(self) -> impl Iterator<Item = Outcome> {
        let (single, fields) = match self {
            Self::Record(fields) => (None, fields),
            Self::Number(_)
            | Self::Fraction(_)
            | Self::Word(_)
            | Self::List(_)
            | Self::Words(_) => (Some(self), Vec::new()),
        };
        single
            .into_iter()
            .chain(fields.into_iter().map(|(_, value)| value))
    }
}

/// The shortest row of `program`: every number is 0, every word the first, and every list empty.
pub(crate) fn blank_row(program: &Program) -> Vec<i64> {
    vec![
        0;
        program
            .code()
            .record()
            .map_or(1, |fields| usize::from(fields.numbers)
                + usize::from(fields.pools))
    ]
}
