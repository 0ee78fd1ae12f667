//! What a whole program leaves where that is a record or a list: a record whose first number is its total.

use dicevm_vm::{Fallible, Span};

use super::Checker;
use super::facts::{FieldInfo, NodeType, RecordId};
use crate::ir::{Expr, ExprId, unnoted};
use crate::syntax::{IdRange, NodeId};

/// The expression of a result, and the holders of its fields if it is a record.
pub(super) type ProgramResult = (ExprId, Option<IdRange<ExprId>>);

impl Checker<'_> {
    /// The result where the `root` is a record.
    pub(super) fn record_result(
        &mut self,
        root: NodeId,
        record: RecordId,
    ) -> Fallible<ProgramResult> {
        let record = self.with_final_types(record)?;
        let span = self.syntax[root].span;
        let as_result = |field: &FieldInfo| FieldInfo {
            shape: field.shape.beside(NodeType::Number).unwrap_or(field.shape),
            ..*field
        };
        let record = self.add_record(self.facts.fields(record).iter().map(as_result).collect())?;
        self.facts.result = Some(record);
        let layout = self.new_layout(record)?;
        let result = self.assemble(root, layout.with_zeros())?;
        if self.facts.starts_with_total(record) {
            return Ok((result, Some(layout.holders)));
        }
        let shapes = self.facts.fields(record).iter().map(|field| field.shape);
        let fields: Vec<_> = self.ir[layout.holders]
            .iter()
            .copied()
            .zip(shapes)
            .collect();
        let (with_total, holders) = self.after_total(&fields, span);
        Ok((self.unpack(layout, result, with_total, span), holders))
    }

    /// The result where the `root` is `each(…)` or a pool of words.
    pub(super) fn shown_result(&mut self, root: NodeId) -> ProgramResult {
        let shape = self.facts[root].shape;
        let span = self.syntax[root].span;
        let holder = self.new_holder(shape, span);
        let holders = self.ir.add_items([holder]);
        let items = self.ir.add_items([self.expr(root)]);
        let record = self.ir.add(Expr::Record { holders, items }, unnoted(span));
        let (body, with_total) = self.after_total(&[(holder, shape)], span);
        (
            self.ir.add(
                Expr::Unpack {
                    holders,
                    record,
                    body,
                },
                unnoted(span),
            ),
            with_total,
        )
    }

    /// The record of some bound `fields`, after the total of the first, or else 0. Words are only counted.
    fn after_total(&mut self, fields: &[(ExprId, NodeType)], span: Span) -> ProgramResult {
        let total = match fields.first() {
            Some(&(first, NodeType::Words)) => {
                let words = self.ir.load(first, span);
                self.ir.add(Expr::Length(words), unnoted(span))
            }
            Some(&(first, _)) => self.ir.load(first, span),
            None => self.ir.constant(0, span),
        };
        let mut holders = vec![self.new_holder(NodeType::Number, span)];
        let mut items = vec![total];
        for &(value, shape) in fields {
            holders.push(self.new_holder(shape, span));
            items.push(self.ir.load(value, span));
        }
        let holders = self.ir.add_items(holders);
        let items = self.ir.add_items(items);
        (
            self.ir.add(Expr::Record { holders, items }, unnoted(span)),
            Some(holders),
        )
    }
}
