//! Building the expression of a record, for whatever takes it.
//!
//! The taker has a [`Layout`]: the fields that it wants, each with a name that will hold it. The walk
//! goes down through all that only passes a record on, such as branches and the bodies of definitions.
//! At each *leaf*, where a record is made, it makes one of just the wanted fields. So branches always
//! agree, and a field that one lacks costs only a constant or a load.

use dicevm_vm::{Binary, Compare, Fallible, RoundCost, Site, Span, with_stack};

use super::Checker;
use super::facts::{FieldInfo, NodeType, RecordId, RecordLayout};
use crate::ir::{Expr, ExprId, ForExpr, Type, unnoted};
use crate::syntax::{FieldId, Function, Infix, Kind, NodeId, WrittenField};
use crate::warnings::invalid;

/// The record that is wanted.
#[derive(Clone, Copy)]
pub(super) struct RecordTarget {
    pub layout: RecordLayout,
    /// Whether a field that a leaf lacks keeps the value that its holder has. Otherwise it is 0.
    pub keeps_missing: bool,
}

impl RecordLayout {
    pub(super) fn with_zeros(self) -> RecordTarget {
        RecordTarget {
            layout: self,
            keeps_missing: false,
        }
    }
}

impl Checker<'_> {
    /// Fresh holders for the fields of a record.
    pub(super) fn new_layout(&mut self, record: RecordId) -> Fallible<RecordLayout> {
        let record = self.with_final_types(record)?;
        let fields = self.facts.fields(record).to_vec();
        let holders: Vec<_> = fields
            .iter()
            .map(|field| self.new_holder(field.shape, field.written))
            .collect();
        Ok(RecordLayout {
            record,
            holders: self.ir.add_items(holders),
        })
    }

    pub(super) fn new_holder(&mut self, shape: NodeType, span: Span) -> ExprId {
        let gives = if matches!(shape, NodeType::Pool) || shape.is_list() {
            Type::Pool
        } else {
            Type::Number
        };
        let holder = self.ir.add(Expr::Bound(gives), unnoted(span));
        if shape.is_list() {
            self.ir.shown.push(holder);
        }
        holder
    }

    /// A layout for just the fields of the record that a node is.
    fn own_layout(&mut self, id: NodeId) -> Fallible<RecordLayout> {
        self.new_layout(self.record_of(id).expect("the node is a record"))
    }

    /// The same, with every field as its total.
    pub(super) fn layout_of_totals(&mut self, id: NodeId) -> Fallible<RecordLayout> {
        let totals = self.totals(self.record_of(id).expect("the node is a record"))?;
        self.new_layout(totals)
    }

    /// The layout in which a name holds the record that is its `value`.
    pub(super) fn layout_of_name(&mut self, value: NodeId) -> Fallible<RecordLayout> {
        if let Some(&layout) = self.named_records.get(&value) {
            return Ok(layout);
        }
        let layout = self.own_layout(value)?;
        self.named_records.insert(value, layout);
        Ok(layout)
    }

    /// `body`, with a name bound to each of `values` in turn.
    #[inline]
    pub(super) fn bind(
        &mut self,
        values: &[NodeId],
        mut body: ExprId,
        span: Span,
    ) -> Fallible<ExprId> {
        for &value in values.iter().rev() {
            body = if self.record_of(value).is_some() {
                let layout = self.layout_of_name(value)?;
                let record = self.assemble(value, layout.with_zeros())?;
                self.unpack(layout, record, body, span)
            } else {
                self.ir.binding(self.expr(value), body, span)
            };
        }
        Ok(body)
    }

    pub(super) fn unpack(
        &mut self,
        layout: RecordLayout,
        record: ExprId,
        body: ExprId,
        span: Span,
    ) -> ExprId {
        self.ir.add(
            Expr::Unpack {
                holders: layout.holders,
                record,
                body,
            },
            unnoted(span),
        )
    }

    /// The field at this `place` in the record that is the node `holder`.
    pub(super) fn read_field(
        &mut self,
        holder: NodeId,
        place: usize,
        site: Site,
    ) -> Fallible<ExprId> {
        let name = if let Kind::Name { value } = self.syntax[self.syntax.unwrapped(holder)].kind {
            Some(value)
        } else {
            None
        };
        let layout = if let Some(value) = name {
            self.layout_of_name(value)?
        } else {
            self.own_layout(holder)?
        };
        let load = self.ir.add(
            Expr::Load {
                value: self.ir[layout.holders][place],
            },
            site,
        );
        if name.is_some() {
            return Ok(load);
        }
        let record = self.assemble(holder, layout.with_zeros())?;
        Ok(self.unpack(layout, record, load, site.span))
    }

    /// The expression of a node that is a record.
    pub(super) fn assemble(&mut self, id: NodeId, target: RecordTarget) -> Fallible<ExprId> {
        with_stack(|| self.assemble_here(id, target))
    }

    fn assemble_here(&mut self, id: NodeId, target: RecordTarget) -> Fallible<ExprId> {
        let syntax = self.syntax;
        let site = self.site(id);
        match syntax[id].kind {
            Kind::Parentheses(inner) => self.assemble(inner, target),
            Kind::Let { value, body, .. } => {
                let body = self.assemble(body, target)?;
                self.bind(&[value], body, site.span)
            }
            Kind::Use {
                arguments, body, ..
            } => {
                let body = self.assemble(body, target)?;
                self.bind(&syntax[arguments], body, site.span)
            }
            Kind::If { .. } => self.assemble_branches(id, target),
            Kind::Given { value, test, .. } => {
                let value = self.assemble(value, target)?;
                Ok(self.ir.add(
                    Expr::Given {
                        test: self.expr(test),
                        value,
                    },
                    unnoted(site.span),
                ))
            }
            Kind::Copies { .. } => Err(invalid(
                site.span,
                "copies of a record can only be the faces of a die",
            )),
            Kind::Call(Function::Max, arguments) => {
                self.assemble_best(&syntax[arguments], Compare::Greater, target, site)
            }
            Kind::Call(Function::Min, arguments) => {
                self.assemble_best(&syntax[arguments], Compare::Less, target, site)
            }
            Kind::Match { subject, arms } => self.lower_match(id, subject, arms, |checker, arm| {
                checker.assemble(arm, target)
            }),
            Kind::Record(fields) => self.assemble_written(&syntax[fields], target, site),
            Kind::Name { value } => {
                let named = self.layout_of_name(value)?;
                self.copy(named, target, site)
            }
            Kind::Infix { .. } => self.assemble_sum(id, target),
            Kind::Loop { .. } | Kind::For { .. } | Kind::Call(..) | Kind::Dice { .. } => {
                self.assemble_rounds(id, target)
            }
            Kind::Number(_)
            | Kind::Decimal { .. }
            | Kind::Parameter(_)
            | Kind::Modified { .. }
            | Kind::Total { .. }
            | Kind::Prefix(..)
            | Kind::List(_)
            | Kind::Group { .. }
            | Kind::Hoisted { .. }
            | Kind::Word(_)
            | Kind::Field { .. }
            | Kind::Bound { .. } => unreachable!("it is never a record"),
        }
    }

    /// Makes the target's record, from the value that `given` has for each name. A trace notes it at `site`.
    pub(super) fn make_record(
        &mut self,
        RecordTarget {
            layout,
            keeps_missing,
        }: RecordTarget,
        site: Site,
        mut given: impl FnMut(&mut Self, FieldId) -> Option<ExprId>,
    ) -> Fallible<ExprId> {
        let fields = self.facts.fields(layout.record).to_vec();
        self.pay_for_fields(fields.len(), site.span)?;
        let mut items = Vec::with_capacity(fields.len());
        for (place, FieldInfo { name, shape, .. }) in fields.into_iter().enumerate() {
            items.push(match given(self, name) {
                Some(pool) if shape == NodeType::Number && self.ir[pool].gives == Type::Pool => {
                    self.ir.total(pool, site.span)
                }
                Some(value) => value,
                None if keeps_missing => self.ir.load(self.ir[layout.holders][place], site.span),
                None => self.ir.constant(0, site.span),
            });
        }
        self.note_fields(site, layout);
        let items = self.ir.add_items(items);
        Ok(self.ir.add(
            Expr::Record {
                holders: layout.holders,
                items,
            },
            site,
        ))
    }

    fn note_fields(&mut self, site: Site, layout: RecordLayout) {
        if let Some(node) = site.note {
            self.facts
                .noted_layouts
                .entry(node)
                .or_default()
                .push(layout);
        }
    }

    fn load_field(&mut self, layout: RecordLayout, name: FieldId, span: Span) -> Option<ExprId> {
        let place = self
            .facts
            .fields(layout.record)
            .iter()
            .position(|field| field.name == name)?;
        Some(self.ir.load(self.ir[layout.holders][place], span))
    }

    /// Makes the target's record from one that is held in the layout `from`.
    pub(super) fn copy(
        &mut self,
        from: RecordLayout,
        target: RecordTarget,
        site: Site,
    ) -> Fallible<ExprId> {
        self.make_record(target, site, |checker, name| {
            checker.load_field(from, name, site.span)
        })
    }

    /// Fields are rolled as they are written. If the target has them in another order, they are bound first.
    fn assemble_written(
        &mut self,
        fields: &[WrittenField],
        target: RecordTarget,
        site: Site,
    ) -> Fallible<ExprId> {
        let is_rolled = |field: &&WrittenField| {
            !matches!(
                self.ir[self.expr(field.value)].expr,
                Expr::Constant(_) | Expr::Load { .. }
            )
        };
        let rolled: Vec<WrittenField> = fields.iter().filter(is_rolled).copied().collect();
        let wanted = self.facts.fields(target.layout.record);
        let is_in_order = rolled
            .iter()
            .map(|field| wanted.iter().position(|wanted| wanted.name == field.name))
            .is_sorted();
        let bound: Vec<_> = if is_in_order {
            Vec::new()
        } else {
            rolled.iter().map(|field| field.value).collect()
        };
        let record = self.make_record(target, site, |checker, name| {
            let value = fields.iter().find(|field| field.name == name)?.value;
            let expr = checker.expr(value);
            Some(if bound.contains(&value) {
                checker.ir.load(expr, site.span)
            } else {
                expr
            })
        })?;
        self.bind(&bound, record, site.span)
    }

    /// An `if`, with every `else if` after it.
    fn assemble_branches(&mut self, mut id: NodeId, target: RecordTarget) -> Fallible<ExprId> {
        let mut chain = Vec::new();
        while let Kind::If {
            condition,
            then,
            otherwise,
        } = self.syntax[id].kind
        {
            chain.push((
                self.expr(condition),
                self.assemble(then, target)?,
                self.site(id),
            ));
            id = otherwise;
        }
        let last = self.assemble(id, target)?;
        let branch = |otherwise, (condition, then, site)| {
            self.ir.add(
                Expr::If {
                    condition,
                    then,
                    otherwise,
                },
                site,
            )
        };
        Ok(chain.into_iter().rev().fold(last, branch))
    }

    /// A chain of `+` and `-`. Each sum so far is a record, so that exact odds merge its equal values.
    fn assemble_sum(&mut self, whole: NodeId, target: RecordTarget) -> Fallible<ExprId> {
        let mut chain = Vec::new();
        let mut first = whole;
        while let Kind::Infix {
            operator: Infix::Apply(operator),
            left,
            right,
            ..
        } = self.syntax[first].kind
        {
            chain.push((first, operator, right));
            first = left;
        }
        let mut left = self.layout_of_totals(first)?;
        let mut so_far = self.assemble(first, left.with_zeros())?;
        for (id, operator, added) in chain.into_iter().rev() {
            let site = self.site(id);
            let right = self.layout_of_totals(added)?;
            let added = self.assemble(added, right.with_zeros())?;
            let wanted = if id == whole {
                target
            } else {
                self.layout_of_totals(id)?.with_zeros()
            };
            let sum = self.make_record(wanted, site, |checker, name| {
                checker.add_fields(operator, [left, right], name, site.span)
            })?;
            let sum = self.unpack(right, added, sum, site.span);
            so_far = self.unpack(left, so_far, sum, site.span);
            left = wanted.layout;
        }
        Ok(so_far)
    }

    fn add_fields(
        &mut self,
        operator: Binary,
        layouts: [RecordLayout; 2],
        name: FieldId,
        span: Span,
    ) -> Option<ExprId> {
        match layouts.map(|layout| self.load_field(layout, name, span)) {
            [left, None] => left,
            [None, right] if operator == Binary::Add => right,
            [left, Some(right)] => {
                let left = left.unwrap_or_else(|| self.ir.constant(0, span));
                Some(self.ir.binary(operator, left, right, unnoted(span)))
            }
        }
    }

    /// The `max` or `min` of some `records`. A later one wins only if its first field `beats` that of the best so far.
    fn assemble_best(
        &mut self,
        records: &[NodeId],
        beats: Compare,
        target: RecordTarget,
        site: Site,
    ) -> Fallible<ExprId> {
        let span = site.span;
        let fields = self.record_of_branches(records)?;
        let mut best = self.new_layout(fields)?;
        let mut so_far = self.assemble(records[0], best.with_zeros())?;
        for &record in &records[1..] {
            let rival = self.new_layout(fields)?;
            let winner = self.new_layout(fields)?;
            let [rival_key, best_key] =
                [rival, best].map(|layout| self.ir.load(self.ir[layout.holders][0], span));
            let pick = Expr::If {
                condition: self.ir.binary(
                    Binary::Compare(beats),
                    rival_key,
                    best_key,
                    unnoted(span),
                ),
                then: self.copy(rival, winner.with_zeros(), unnoted(span))?,
                otherwise: self.copy(best, winner.with_zeros(), unnoted(span))?,
            };
            let pick = self.ir.add(pick, unnoted(span));
            let record = self.assemble(record, rival.with_zeros())?;
            let pick = self.unpack(rival, record, pick, span);
            so_far = self.unpack(best, so_far, pick, span);
            best = winner;
        }
        let copy = self.copy(best, target, site)?;
        Ok(self.unpack(best, so_far, copy, span))
    }

    /// A record that comes of rounds. Those make just its own fields, which may then need copying.
    fn assemble_rounds(&mut self, id: NodeId, target: RecordTarget) -> Fallible<ExprId> {
        let own = self.own_layout(id)?;
        let site = self.site(id);
        let slots = |layout: RecordLayout| {
            let names = self
                .facts
                .fields(layout.record)
                .iter()
                .map(|field| field.name);
            names.zip(
                self.ir[layout.holders]
                    .iter()
                    .map(|&holder| self.ir[holder].gives),
            )
        };
        if slots(own).eq(slots(target.layout)) {
            return self.rounds_in(id, target.layout);
        }
        let record = self.rounds_in(id, own)?;
        let copy = self.copy(own, target, site)?;
        Ok(self.unpack(own, record, copy, site.span))
    }

    fn rounds_in(&mut self, id: NodeId, layout: RecordLayout) -> Fallible<ExprId> {
        let syntax = self.syntax;
        let site = self.site(id);
        let kind = syntax[id].kind;
        if let Kind::Loop { result, .. } = kind {
            return self.lower_loop(id, |checker, state| match result {
                Some(result) => checker.assemble(result, layout.with_zeros()),
                None => checker.copy(state, layout.with_zeros(), site),
            });
        }
        let each = if let Kind::For { value, .. } = kind {
            let value = self.assemble(value, layout.with_zeros())?;
            self.for_with(id, value)
        } else if let Kind::Call(Function::Repeat, arguments) = kind {
            self.repeated_record(
                syntax[arguments][0],
                syntax[arguments][1],
                layout,
                site.span,
            )?
        } else {
            self.record_dice(id, layout)?
        };
        self.note_fields(site, layout);
        Ok(self.ir.add(
            Expr::For(Box::new(ForExpr {
                sums: self.ir[layout.holders].len() as u16,
                ..each
            })),
            site,
        ))
    }

    /// `repeat` goes through a list of so many zeros, which pays for the rounds.
    fn repeated_record(
        &mut self,
        rounds: NodeId,
        body: NodeId,
        layout: RecordLayout,
        span: Span,
    ) -> Fallible<ForExpr> {
        let zero = self.ir.constant(0, span);
        let pool = self.repeat_of(rounds, zero, span, 0, unnoted(span));
        let cost = RoundCost {
            dice: 0,
            steps: self.cost_of(body),
        };
        let element = self.new_holder(NodeType::Number, span);
        let value = self.assemble(body, layout.with_zeros())?;
        Ok(ForExpr {
            pool,
            element,
            test: None,
            value,
            sums: 0,
            cost,
        })
    }
}
