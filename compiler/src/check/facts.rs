//! What the checker knows of each node, without rolling.

use std::collections::BTreeMap;
use std::ops::Index;

use dicevm_vm::{Faces, Selection, Span, Step};

use crate::ir::{Expr, ExprId, Ir, TypedDie};
use crate::syntax::{FieldId, IdRange, NodeId};

/// The [`TypeInfo`] of every node of a syntax tree.
#[derive(Debug, Default)]
pub struct TypeTable {
    pub(super) nodes: Vec<TypeInfo>,
    pub(super) records: Vec<Box<[FieldInfo]>>,
    /// The fields of the program's result, if that is a record.
    pub(super) result: Option<RecordId>,
    /// The records that a trace notes for each node, in order.
    pub(super) noted_layouts: BTreeMap<NodeId, Vec<RecordLayout>>,
    /// What `Layout::holders` index, once there is such a note.
    pub(super) holders: Vec<ExprId>,
    /// If the result may be a fraction that is shown: its numerator and denominator, where they need no roll.
    /// A trace notes those that do, in that order, under the number that is past the last node's.
    pub fraction: Option<[Option<i64>; 2]>,
    /// What the result must be divided by, if it was checked as a whole number of parts.
    pub(crate) denominator: Option<super::Denominator>,
    /// Beside the expressions, as `bindings` finds it.
    pub(crate) held_as_pool: Vec<bool>,
}

impl TypeTable {
    pub(super) fn fields(&self, record: RecordId) -> &[FieldInfo] {
        &self.records[record.0 as usize]
    }

    /// Whether the first field of a result is a number or a word, and so serves as its total.
    pub(super) fn starts_with_total(&self, result: RecordId) -> bool {
        self.fields(result)
            .first()
            .is_some_and(|field| !field.shape.is_list())
    }

    /// If the program's result is a record: its fields, and how many numbers of its row come before them.
    pub fn result_fields(&self) -> Option<(&[FieldInfo], usize)> {
        self.result.map(|result| {
            (
                self.fields(result),
                usize::from(!self.starts_with_total(result)),
            )
        })
    }

    /// Each record that a trace notes for a node, as its fields and whether each is noted as a pool.
    /// Those that are come after all the others. The last record is what the node gave.
    pub fn noted_records(
        &self,
        id: NodeId,
    ) -> impl Iterator<Item = impl Iterator<Item = (FieldInfo, bool)>> {
        self.noted_layouts
            .get(&id)
            .into_iter()
            .flatten()
            .map(|layout| {
                let is_pool = layout
                    .holders
                    .within(&self.holders)
                    .iter()
                    .map(|holder| self.held_as_pool[holder.index()]);
                self.fields(layout.record).iter().copied().zip(is_pool)
            })
    }
}

impl Index<NodeId> for TypeTable {
    type Output = TypeInfo;

    #[inline]
    fn index(&self, id: NodeId) -> &TypeInfo {
        &self.nodes[id as usize]
    }
}

/// What is known of one node.
#[derive(Clone, Copy, Debug)]
pub struct TypeInfo {
    /// What it gives.
    pub shape: NodeType,
    /// Its value, if that is known without rolling.
    pub value: Option<i64>,
    /// Whether it is a step of exact arithmetic, whose result need not be whole.
    pub is_exact_step: bool,
    /// Whether it is such arithmetic that has been made whole. A trace notes that last.
    pub is_rounded: bool,
    /// Whether it is a record that needs no roll, so that each field has its value.
    pub(super) is_constant_record: bool,
    /// What works it out, unless it is a record.
    pub(crate) expr: ExprId,
    pub(super) pool: PoolInfo,
    pub(super) fractions: Fractional,
}

impl TypeInfo {
    /// The term that the node is, under modifiers and parentheses.
    pub fn term(&self) -> Option<NodeId> {
        self.pool.term.map(|term| term.node)
    }
}

/// What a node gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeType {
    /// A number.
    Number,
    /// A pool, which stands for its total where a number is needed.
    Pool,
    /// A pool with a target. It is a number, but `count` and a group's keeps still see the dice.
    Scored,
    /// A word, which is its number in the vocabulary.
    Word,
    /// A pool of words. It has no total.
    Words,
    /// `each(p)`.
    Shown,
    /// A record.
    Record(RecordId),
}

impl NodeType {
    /// Whether a result of this type shows its elements.
    pub fn is_list(self) -> bool {
        matches!(self, Self::Words | Self::Shown)
    }
}

/// A list of fields in the [`TypeTable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecordId(pub(super) u32);

/// What is known of one field of a record.
#[derive(Clone, Copy, Debug)]
pub struct FieldInfo {
    /// Its name.
    pub name: FieldId,
    /// What it holds.
    pub shape: NodeType,
    /// Where its name is first written.
    pub(super) written: Span,
    /// Whether some branch lacks it.
    pub(super) is_partial: bool,
    /// Its value, which means something only in a constant record.
    pub(super) value: Option<i64>,
}

/// The fields of a record, each with the name that holds it.
#[derive(Clone, Copy, Debug)]
pub(super) struct RecordLayout {
    pub record: RecordId,
    pub holders: IdRange<ExprId>,
}

/// What exact arithmetic would find in a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fractional {
    None,
    /// It is a decimal, under any signs and parentheses.
    Decimal,
    /// It has a division or a decimal in it.
    Some,
}

/// What is known of a pool from its text.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PoolInfo {
    /// Whether its elements may be dice of one kind.
    pub is_dice: bool,
    /// Whether `of` made it, so that a list takes its elements and not its total.
    pub is_flat: bool,
    /// The term that it is, under modifiers and parentheses.
    pub term: Option<TermInfo>,
    /// The fewest elements that it keeps.
    pub fewest: u64,
    /// Whether it always keeps just that many.
    pub is_fixed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TermInfo {
    pub node: NodeId,
    /// Its dice, before any step.
    pub roll: ExprId,
}

/// More elements than any pool has. What a selection does to so many, it does to any large pool.
pub(super) const VERY_MANY: u64 = u32::MAX as u64;

/// How many of `len` elements a selection keeps.
pub(super) fn kept(selection: Selection, len: u64) -> u64 {
    let window = selection.window(len);
    window.end - window.start
}

impl PoolInfo {
    /// Of a list with so many elements, if that is known.
    pub fn list(len: Option<i64>) -> Self {
        Self {
            is_dice: false,
            is_flat: false,
            term: None,
            fewest: len.unwrap_or(0).max(0) as u64,
            is_fixed: len.is_some(),
        }
    }

    /// The faces of the term that it is, if they need no roll.
    #[inline]
    pub fn faces(self, ir: &Ir) -> Option<&Faces> {
        if let Expr::Roll {
            die: TypedDie::Fixed(faces),
            ..
        } = &ir[self.term?.roll].expr
        {
            Some(faces)
        } else {
            None
        }
    }

    pub fn is_one_die(self) -> bool {
        self.is_fixed && self.fewest == 1
    }

    pub fn joined(self, other: Self) -> Self {
        Self {
            is_dice: self.is_dice && other.is_dice,
            is_flat: self.is_flat || other.is_flat,
            term: None,
            fewest: self.fewest.saturating_add(other.fewest),
            is_fixed: self.is_fixed && other.is_fixed,
        }
    }

    /// After a step, which is `known` if its numbers are.
    #[inline]
    pub fn after<N>(self, step: &Step<N>, known: Option<Step>) -> Self {
        if let Some(Step::Select(selection)) = known {
            let of_fewest = kept(selection, self.fewest);
            let of_many = kept(selection, VERY_MANY);
            let fewest = if self.is_fixed {
                of_fewest
            } else {
                of_fewest.min(of_many)
            };
            Self {
                fewest,
                is_fixed: self.is_fixed || of_fewest == of_many,
                ..self
            }
        } else if matches!(step, Step::Select(_) | Step::Filter(_)) {
            Self {
                fewest: 0,
                is_fixed: false,
                ..self
            }
        } else {
            Self {
                is_fixed: self.is_fixed && !step.properties().adds_dice,
                ..self
            }
        }
    }
}
