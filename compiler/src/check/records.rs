//! Which fields a record has, and of what kinds.
//!
//! A node that is a record gets no expression of its own. What its fields must be, and what stands
//! in for one that it lacks, depends on where it ends up. So `assemble` builds it for whatever takes it.

use dicevm_vm::{Binary, ErrorKind, Fallible, Problem, Span};

use super::Checker;
use super::facts::{FieldInfo, NodeType, PoolInfo, RecordId, TypeInfo};
use crate::ir::{Expr, unnoted};
use crate::parser::passage::too_much_code;
use crate::syntax::{FieldId, NodeId, WrittenField};
use crate::warnings::invalid;

/// Fields are found by going through them all, which this keeps quick.
const MAX_FIELDS: usize = 256;

impl<'a> Checker<'a> {
    pub(super) fn field_name(&self, name: FieldId) -> &'a str {
        self.syntax.vocabulary.field(name)
    }

    /// Counts so many `fields` that are listed or copied against the expansion limit.
    pub(super) fn pay_for_fields(&mut self, fields: usize, span: Span) -> Fallible<()> {
        self.expanded += fields;
        if self.expanded > self.limits.expansion {
            return Err(too_much_code(self.limits).at(self.text.map.outermost_call(span)));
        }
        Ok(())
    }

    pub(super) fn add_record(&mut self, fields: Vec<FieldInfo>) -> Fallible<RecordId> {
        if let Some(last) = fields.last() {
            self.pay_for_fields(fields.len(), last.written)?;
        }
        self.facts.records.push(fields.into());
        Ok(RecordId(self.facts.records.len() as u32 - 1))
    }

    /// The facts of a node that is this `record`.
    pub(super) fn record_facts(&mut self, record: RecordId, is_constant_record: bool) -> TypeInfo {
        let none = self.ir.add(
            Expr::Refused("a record cannot stand here"),
            unnoted(Span::default()),
        );
        TypeInfo {
            shape: NodeType::Record(record),
            is_constant_record,
            ..self.number(none)
        }
    }

    /// The record that a node is, if it is one.
    #[inline]
    pub(super) fn record_of(&self, id: NodeId) -> Option<RecordId> {
        if let NodeType::Record(record) = self.facts[id].shape {
            Some(record)
        } else {
            None
        }
    }

    pub(super) fn written_record(&mut self, written: &[WrittenField]) -> Fallible<TypeInfo> {
        let mut fields: Vec<FieldInfo> = Vec::new();
        for &WrittenField {
            name,
            written,
            value,
        } in written
        {
            let TypeInfo {
                shape,
                value: constant,
                ..
            } = self.facts[value];
            if fields.iter().any(|field| field.name == name) {
                return Err(invalid(
                    written,
                    format!(
                        "this record has two fields named `{}`",
                        self.field_name(name)
                    ),
                ));
            }
            if matches!(shape, NodeType::Record(_)) {
                return Err(invalid(
                    self.syntax[value].span,
                    "a field cannot be a record; give its fields names of their own",
                ));
            }
            let shape = if shape == NodeType::Scored {
                NodeType::Number
            } else {
                shape
            };
            push_field(
                &mut fields,
                FieldInfo {
                    name,
                    shape,
                    written,
                    is_partial: false,
                    value: constant,
                },
            )?;
        }
        let is_constant = fields.iter().all(|field| field.value.is_some());
        let record = self.add_record(fields)?;
        Ok(self.record_facts(record, is_constant))
    }

    /// All the fields of the `branches`, in order of first appearance. Those that some lack are partial.
    pub(super) fn record_of_branches(&mut self, branches: &[NodeId]) -> Fallible<RecordId> {
        let (mut fields, mut branches_with): (Vec<FieldInfo>, Vec<usize>) = Default::default();
        for &branch in branches {
            let record = self
                .record_of(branch)
                .ok_or_else(|| self.mixed_branches(self.facts[branches[0]].shape, branch))?;
            self.pay_for_fields(self.facts.fields(record).len(), self.syntax[branch].span)?;
            for field in self.facts.fields(record) {
                let Some(place) = fields.iter().position(|known| known.name == field.name) else {
                    push_field(&mut fields, *field)?;
                    branches_with.push(1);
                    continue;
                };
                let known = &mut fields[place];
                known.shape = known.shape.beside(field.shape).ok_or_else(|| {
                    let name = self.field_name(field.name);
                    let here = field.shape.noun();
                    let earlier = known.shape.noun();
                    invalid(
                        field.written,
                        format!("`{name}` is {here} here, but {earlier} in an earlier branch"),
                    )
                })?;
                known.is_partial |= field.is_partial;
                branches_with[place] += 1;
            }
        }
        for (field, with) in fields.iter_mut().zip(branches_with) {
            field.is_partial |= with < branches.len();
        }
        self.add_record(fields)
    }

    /// A record as it is anywhere but in a loop's next state: a field that a branch lacks is 0 there.
    pub(super) fn with_final_types(&mut self, record: RecordId) -> Fallible<RecordId> {
        if self
            .facts
            .fields(record)
            .iter()
            .all(|field| !field.is_partial)
        {
            return Ok(record);
        }
        let final_field =
            |field: &FieldInfo| match (field.is_partial, field.shape.beside(NodeType::Number)) {
                (false, _) => Ok(*field),
                (true, Some(shape)) => Ok(FieldInfo {
                    shape,
                    is_partial: false,
                    ..*field
                }),
                (true, None) => {
                    let name = self.field_name(field.name);
                    let kind = field.shape.noun();
                    Err(invalid(
                        field.written,
                        format!("`{name}` is {kind}, so every branch must have it"),
                    ))
                }
            };
        let fields = self
            .facts
            .fields(record)
            .iter()
            .map(final_field)
            .collect::<Fallible<_>>()?;
        self.add_record(fields)
    }

    /// A record's fields as totals, which is how records are added.
    pub(super) fn totals(&mut self, record: RecordId) -> Fallible<RecordId> {
        let total = |field: &FieldInfo| {
            if field.shape.is_numeric() {
                return Ok(FieldInfo {
                    shape: NodeType::Number,
                    is_partial: false,
                    ..*field
                });
            }
            let name = self.field_name(field.name);
            let kind = field.shape.noun();
            Err(invalid(
                field.written,
                format!("records are added field by field, but `{name}` is {kind}"),
            ))
        };
        let fields = self
            .facts
            .fields(record)
            .iter()
            .map(total)
            .collect::<Fallible<_>>()?;
        self.add_record(fields)
    }

    /// The facts of a node that sums any number of values of `body`, if that is a record.
    pub(super) fn sum_of_records(&mut self, body: NodeId) -> Fallible<Option<TypeInfo>> {
        let Some(record) = self.record_of(body) else {
            return Ok(None);
        };
        let totals = self.totals(record)?;
        Ok(Some(self.record_facts(totals, false)))
    }

    /// `left + right` or `left - right`, where both are these `records`.
    pub(super) fn record_sum(
        &mut self,
        operator: Binary,
        operands: [NodeId; 2],
        records: [RecordId; 2],
    ) -> Fallible<TypeInfo> {
        let left = self.totals(records[0])?;
        let right = self.totals(records[1])?;
        let mut fields = self.facts.fields(left).to_vec();
        for added in self.facts.fields(right) {
            let place = fields
                .iter()
                .position(|field| field.name == added.name)
                .unwrap_or(fields.len());
            if place == fields.len() {
                push_field(
                    &mut fields,
                    FieldInfo {
                        value: Some(0),
                        ..*added
                    },
                )?;
            }
            let values = fields[place].value.zip(added.value);
            fields[place].value = values.and_then(|(left, right)| operator.apply(left, right).ok());
        }
        let is_constant = operands
            .iter()
            .all(|&operand| self.facts[operand].is_constant_record)
            && fields.iter().all(|field| field.value.is_some());
        let record = self.add_record(fields)?;
        Ok(self.record_facts(record, is_constant))
    }

    /// The node `id`, which is `holder.name`.
    pub(super) fn field(
        &mut self,
        id: NodeId,
        holder: NodeId,
        name: FieldId,
        written: Span,
    ) -> Fallible<TypeInfo> {
        let site = self.site(id);
        let wanted = self.field_name(name);
        let Some(record) = self.record_of(holder) else {
            let text = self.quote(holder);
            let kind = self.facts[holder].shape.noun();
            return Err(invalid(
                written,
                format!("`.{wanted}` reads a field of a record, but `{text}` is {kind}"),
            ));
        };
        let record = self.with_final_types(record)?;
        let fields = self.facts.fields(record);
        let Some(place) = fields.iter().position(|field| field.name == name) else {
            return Err(self.no_such_field("this record", name, written, record));
        };
        let FieldInfo { shape, value, .. } = fields[place];
        let expr = match value.filter(|_| self.facts[holder].is_constant_record) {
            Some(constant) => self.ir.constant(constant, site.span),
            None => self.read_field(holder, place, site)?,
        };
        Ok(self.of_shape(shape, expr, PoolInfo::list(None)))
    }

    /// The error for a field that is not among those of the `record`, which a message calls `owner`.
    pub(super) fn no_such_field(
        &self,
        owner: &str,
        name: FieldId,
        written: Span,
        record: RecordId,
    ) -> Problem {
        const MAX_LISTED: usize = 12;
        let fields = self.facts.fields(record);
        let names: Vec<_> = fields
            .iter()
            .take(MAX_LISTED)
            .map(|field| self.field_name(field.name))
            .collect();
        let names = if names.is_empty() {
            "none".to_owned()
        } else {
            names.join(", ")
        };
        let more = if fields.len() > MAX_LISTED {
            ", …"
        } else {
            ""
        };
        invalid(
            written,
            format!(
                "{owner} has no field `{}`; it has {names}{more}",
                self.field_name(name)
            ),
        )
    }
}

fn push_field(fields: &mut Vec<FieldInfo>, field: FieldInfo) -> Fallible<()> {
    if fields.len() == MAX_FIELDS {
        let message =
            format!("this makes a record of more than {MAX_FIELDS} fields, which is the limit");
        return Err(Problem::new(ErrorKind::Limit, message).at(field.written));
    }
    fields.push(field);
    Ok(())
}
