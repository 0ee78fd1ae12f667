//! Counting records and lists as the VM gives them, each as a row of numbers.
//!
//! This follows [`Outcomes`]: whole rows first, and then each field on its own. A row does not tell
//! how long its words are, so it is charged no more than its outcome would be. What is given up
//! here would therefore be given up there too.

use super::outcomes::{
    BYTES_PER_ELEMENT, BYTES_PER_FIELD, BYTES_PER_OUTCOME, MAX_BYTES, OutcomeCounts,
};
use super::row_table::RowTable;
use crate::shape::{FieldKind, ResultShape, blank_row};
use crate::{Outcome, Program};

pub(super) struct RowCounter {
    /// It is `None` once there are too many.
    whole: Option<RowTable>,
    /// These count only from then on.
    fields: Vec<FieldCounter>,
    /// Where the lists of a row start, each after its length.
    first_list: usize,
}

struct FieldCounter {
    kind: FieldKind,
    /// Where a number or a word is in a row.
    column: usize,
    /// It is `None` once there are too many.
    values: Option<RowTable>,
}

impl RowCounter {
    /// `None` unless the results of `program` are records or lists.
    pub fn new(program: &Program) -> Option<Self> {
        let first_list = usize::from(program.code().record()?.numbers);
        let shape = ResultShape::of(program);
        let kinds: Vec<_> = shape.fields().map(|(_, kind)| kind).collect();
        // The total may stand before the first of them.
        let mut column = first_list - kinds.iter().filter(|kind| !kind.is_list()).count();
        let field = |&kind: &FieldKind| {
            let own_values = usize::from(!kind.is_list());
            let values = RowTable::new(
                BYTES_PER_OUTCOME - BYTES_PER_ELEMENT * own_values,
                MAX_BYTES / kinds.len(),
            );
            column += own_values;
            FieldCounter {
                kind,
                column: column - own_values,
                values: Some(values),
            }
        };
        let fields = kinds.iter().map(field).collect();

        let names = shape.fields().filter_map(|(name, _)| name);
        let blank_bytes = BYTES_PER_OUTCOME
            + names
                .map(|name| BYTES_PER_FIELD + name.len())
                .sum::<usize>();
        let whole = RowTable::new(
            blank_bytes - BYTES_PER_ELEMENT * blank_row(program).len(),
            MAX_BYTES,
        );
        Some(Self {
            whole: Some(whole),
            fields,
            first_list,
        })
    }

    #[inline]
    pub fn add(&mut self, row: &[i64], rolls: u64) {
        match self.whole.as_mut().map(|whole| whole.add(row, rolls)) {
            Some(true) => {}
            Some(false) => self.split(),
            None => self.add_by_field(row, rolls),
        }
    }

    fn split(&mut self) {
        let Some(whole) = self.whole.take() else {
            return;
        };
        whole
            .rows()
            .for_each(|(row, rolls)| self.add_by_field(row, rolls));
    }

    fn add_by_field(&mut self, row: &[i64], rolls: u64) {
        let mut lists = &row[self.first_list..];
        for field in &mut self.fields {
            let value;
            if field.kind.is_list() {
                (value, lists) = lists[1..].split_at(lists[0] as usize);
            } else {
                value = &row[field.column..=field.column];
            }
            field.add(value, rolls);
        }
    }

    /// Moves the counts of `other` here, and has it give up what has been given up here.
    pub fn take_from(&mut self, other: &mut RowCounter) {
        if let Some(whole) = &mut other.whole {
            whole.rows().for_each(|(row, rolls)| self.add(row, rolls));
            whole.clear();
        }
        if self.whole.is_some() && other.whole.is_some() {
            return;
        }
        self.split();
        other.split();
        for (ours, theirs) in self.fields.iter_mut().zip(&mut other.fields) {
            if let Some(values) = &mut theirs.values {
                values
                    .rows()
                    .for_each(|(value, rolls)| ours.add(value, rolls));
                values.clear();
            }
            if ours.values.is_none() || theirs.values.is_none() {
                ours.values = None;
                theirs.values = None;
            }
        }
    }

    /// Whether nothing is counted any more, so that rows need not be added.
    pub fn has_given_up(&self) -> bool {
        self.whole.is_none() && self.fields.iter().all(|field| field.values.is_none())
    }

    pub fn add_to(&self, outcomes: &mut OutcomeCounts, program: &Program) {
        if let Some(whole) = &self.whole {
            return whole
                .rows()
                .for_each(|(row, rolls)| outcomes.add(row[0], program.outcome_of(row), rolls));
        }
        outcomes.split(self.fields.len());
        for (
            index,
            FieldCounter {
                kind,
                column: _,
                values,
            },
        ) in self.fields.iter().enumerate()
        {
            let Some(values) = values else {
                outcomes.give_up_field(index);
                continue;
            };
            for (value, rolls) in values.rows() {
                let outcome = match kind {
                    FieldKind::Number => Outcome::Number(value[0]),
                    FieldKind::Word => {
                        program.single_outcome(dicevm_compiler::NodeType::Word, value[0])
                    }
                    FieldKind::List => Outcome::List(value.to_vec()),
                    FieldKind::Words => {
                        program.list_outcome(dicevm_compiler::NodeType::Words, value.to_vec())
                    }
                };
                // Only the first field's is used, and that fits.
                let total = if *kind == FieldKind::Words {
                    value.len() as i64
                } else {
                    value.iter().copied().fold(0, i64::wrapping_add)
                };
                outcomes.add_to_field(index, total, outcome, rolls);
            }
        }
    }
}

impl FieldCounter {
    #[inline]
    fn add(&mut self, value: &[i64], rolls: u64) {
        if self
            .values
            .as_mut()
            .is_some_and(|values| !values.add(value, rolls))
        {
            self.values = None;
        }
    }
}
