//! How often each word, list or record came up.
//!
//! Whole outcomes are kept while the different ones fit in [`MAX_BYTES`]. Past that, each field is
//! counted on its own in an equal share, and a field that outgrows its share is given up.
//!
//! What fits depends on nothing but which outcomes there are, and no part of a run has more of them
//! than the whole. So a run ends with the same counts however it is divided.

use std::collections::BTreeMap;

use crate::Outcome;

/// These four are part of the result file's format, since shards must agree on them.
pub(super) const MAX_BYTES: usize = 64 << 20;
/// With this, there are too few outcomes for their totals to go into bins.
pub(super) const BYTES_PER_OUTCOME: usize = 72;
pub(super) const BYTES_PER_FIELD: usize = 80;
pub(super) const BYTES_PER_ELEMENT: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum OutcomeCounts {
    /// A result that is a plain number has none, since its histogram says it all.
    Whole(RowCounts),
    /// The values of each field, or `None` for too many. A list is taken as its own one field.
    ByField(Vec<Option<RowCounts>>),
}

/// Outcomes in the order of their totals. The values of any field but the first have a total of 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct RowCounts {
    rolls: BTreeMap<(i64, Outcome), u64>,
    bytes: usize,
}

impl RowCounts {
    pub(super) fn add(&mut self, total: i64, outcome: Outcome, rolls: u64) {
        let bytes = bytes_of(&outcome);
        *self.rolls.entry((total, outcome)).or_insert_with(|| {
            self.bytes += bytes;
            0
        }) += rolls;
    }

    /// Each total, outcome and count.
    pub fn iter(&self) -> impl Iterator<Item = (i64, &Outcome, u64)> {
        self.rolls
            .iter()
            .map(|((total, outcome), rolls)| (*total, outcome, *rolls))
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Default for OutcomeCounts {
    fn default() -> Self {
        Self::Whole(RowCounts::default())
    }
}

impl OutcomeCounts {
    pub fn add(&mut self, total: i64, outcome: Outcome, rolls: u64) {
        match self {
            Self::Whole(counts) => {
                let fields = if let Outcome::Record(fields) = &outcome {
                    fields.len()
                } else {
                    1
                };
                counts.add(total, outcome, rolls);
                if counts.bytes > MAX_BYTES {
                    self.split(fields);
                }
            }
            Self::ByField(_) => {
                for (field, value) in outcome.into_values().enumerate() {
                    self.add_to_field(field, total, value, rolls);
                }
            }
        }
    }

    /// From now on, so many `fields` are counted each on its own.
    pub fn split(&mut self, fields: usize) {
        let Self::Whole(counts) = self else { return };
        let whole = std::mem::take(counts);
        *self = Self::ByField(vec![Some(RowCounts::default()); fields]);
        whole
            .rolls
            .into_iter()
            .for_each(|((total, outcome), rolls)| self.add(total, outcome, rolls));
    }

    /// The outcomes have been [`split`](Self::split).
    pub fn add_to_field(&mut self, field: usize, total: i64, value: Outcome, rolls: u64) {
        let Self::ByField(fields) = self else { return };
        let share = MAX_BYTES / fields.len();
        if let Some(counts) = &mut fields[field] {
            counts.add(if field == 0 { total } else { 0 }, value, rolls);
        }
        fields[field].take_if(|counts| counts.bytes > share);
    }

    /// Likewise.
    pub fn give_up_field(&mut self, field: usize) {
        if let Self::ByField(fields) = self {
            fields[field] = None;
        }
    }

    /// `other` has the same shape.
    pub fn add_all(&mut self, other: OutcomeCounts) {
        match other {
            Self::Whole(counts) => {
                counts
                    .rolls
                    .into_iter()
                    .for_each(|((total, outcome), rolls)| self.add(total, outcome, rolls));
            }
            Self::ByField(fields) => {
                self.split(fields.len());
                for (field, counts) in fields.into_iter().enumerate() {
                    let Some(counts) = counts else {
                        self.give_up_field(field);
                        continue;
                    };
                    for ((total, value), rolls) in counts.rolls {
                        self.add_to_field(field, total, value, rolls);
                    }
                }
            }
        }
    }

    /// The count of each value of the field at `index`, which is called `name`. It is `None` if they were not kept.
    pub fn values_of_field(
        &self,
        index: usize,
        name: Option<&str>,
    ) -> Option<BTreeMap<&Outcome, u64>> {
        let counts = match self {
            Self::Whole(counts) => counts,
            Self::ByField(fields) => fields.get(index)?.as_ref()?,
        };
        let mut values = BTreeMap::new();
        for (_, outcome, rolls) in counts.iter() {
            let value = name.and_then(|name| outcome.field(name)).unwrap_or(outcome);
            *values.entry(value).or_default() += rolls;
        }
        Some(values)
    }

    /// The counts whose totals are those of the rolls.
    pub fn with_totals(&self) -> Option<&RowCounts> {
        match self {
            Self::Whole(counts) => Some(counts),
            Self::ByField(fields) => fields.first()?.as_ref(),
        }
    }
}

/// Whether the words that give totals have one place each, and one to a place, in all the `parts`.
pub(super) fn places_agree<'a>(parts: impl IntoIterator<Item = &'a OutcomeCounts>) -> bool {
    let mut places = BTreeMap::new();
    let mut words = BTreeMap::new();
    parts
        .into_iter()
        .filter_map(OutcomeCounts::with_totals)
        .flat_map(RowCounts::iter)
        .all(|(total, outcome, _)| {
            let Some(Outcome::Word(word)) = first_value(outcome) else {
                return true;
            };
            *places.entry(word).or_insert(total) == total
                && *words.entry(total).or_insert(word) == word
        })
}

/// The value that gives an outcome its total. An empty record has none.
pub(super) fn first_value(outcome: &Outcome) -> Option<&Outcome> {
    match outcome {
        Outcome::Record(fields) => fields.first().map(|(_, value)| value),
        single => Some(single),
    }
}

/// About the memory that a counted outcome takes, and the same on every machine.
fn bytes_of(outcome: &Outcome) -> usize {
    fn contents(value: &Outcome) -> usize {
        match value {
            Outcome::Number(_) | Outcome::Fraction(_) => 0,
            Outcome::Word(word) => word.len(),
            Outcome::List(values) => BYTES_PER_ELEMENT * values.len(),
            Outcome::Words(words) => words
                .iter()
                .map(|word| size_of::<String>() + word.len())
                .sum(),
            Outcome::Record(fields) => fields
                .iter()
                .map(|(name, value)| BYTES_PER_FIELD + name.len() + contents(value))
                .sum(),
        }
    }
    BYTES_PER_OUTCOME + contents(outcome)
}
