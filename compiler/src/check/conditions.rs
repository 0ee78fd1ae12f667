//! `VALUE given TEST`.
//!
//! A program that has one becomes a loop of *tries*. Each try gives the fields of the result and then a *flag*, which
//! is 1 if every test held. Where one fails, the try gives zeros. The loop goes on until the flag is 1.

use dicevm_vm::{Binary, Compare, Fallible, LoopKind, RoundCost, Site, Span};

use super::Checker;
use super::facts::{NodeType, TypeInfo};
use crate::ir::{Expr, ExprId, Ir, LoopExpr, Type, unnoted};
use crate::syntax::{IdRange, Kind, NodeId, Syntax};
use crate::warnings::ambiguous;

const MISPLACED: &str = "`given` can stand only where its value is the whole result. Here it has two meanings, with \
    different odds. To start the whole roll again, name the dice and put it last, as in \
    `let x = 1d6 in x + 1d8 given x > 2`. To roll just this part again, write \
    `loop (x: 1d6) while x <= 2 do (x: 1d6) give x`";

/// The holders of what a try gives. The last is that of the flag.
type TryFields = IdRange<ExprId>;

impl Checker<'_> {
    /// The node `id`, which is `value given test`.
    pub(super) fn given(&mut self, id: NodeId, value: NodeId, test: NodeId) -> Fallible<TypeInfo> {
        self.has_condition = true;
        self.refuse_target_as_condition(test)?;
        if let Some(record) = self.record_of(value) {
            return Ok(self.record_facts(record, false));
        }
        let given = Expr::Given {
            test: self.expr(test),
            value: self.expr(value),
        };
        let given = self.ir.add(given, unnoted(self.syntax[id].span));
        Ok(self.like(value, given))
    }

    /// Refuses a `given` whose value does not become the result.
    pub(super) fn refuse_misplaced_conditions(&self) -> Fallible<()> {
        let syntax = self.syntax;
        let mut is_result = vec![false; syntax.size()];
        is_result[syntax.root() as usize] = true;
        for id in (0..=syntax.root()).rev() {
            if is_result[id as usize] {
                for operand in results_of(syntax, id) {
                    is_result[operand as usize] = true;
                }
            } else if let Kind::Given { written, .. } = syntax[id].kind {
                return Err(ambiguous(written, MISPLACED));
            }
        }
        Ok(())
    }

    /// The loop of tries for a program's `result`, whose fields have these `holders` if it is a record.
    pub(super) fn with_retries(
        &mut self,
        result: ExprId,
        holders: Option<IdRange<ExprId>>,
    ) -> Fallible<ExprId> {
        let root = self.syntax.root();
        let span = self.syntax[root].span;
        let has_given = expressions_with_given(self.ir);
        // A constant may have taken another arm.
        if !has_given[result.index()] {
            return Ok(result);
        }
        let fields = holders.unwrap_or_else(|| {
            let total = self.new_holder(NodeType::Number, span);
            self.ir.add_items([total])
        });
        let try_fields = self.with_flag(fields, span);
        let next = self.flagged(result, try_fields, &has_given)?;

        let types: Vec<_> = self.ir[try_fields]
            .iter()
            .map(|&holder| self.ir[holder].gives)
            .collect();
        let state: Vec<_> = types
            .into_iter()
            .map(|gives| self.ir.add(Expr::Bound(gives), unnoted(span)))
            .collect();
        let mut loads: Vec<_> = state
            .iter()
            .map(|&holder| self.ir.load(holder, span))
            .collect();
        let flag = loads.pop().expect("a try has a flag");
        let state = self.ir.add_items(state);
        let tries = LoopExpr {
            kind: LoopKind::Retry,
            holders: state,
            rounds: self.new_holder(NodeType::Number, span),
            start: self.failure(state, span)?,
            test: self
                .ir
                .binary_with(Binary::Compare(Compare::Equal), flag, 0, unnoted(span)),
            next,
            result: if holders.is_some() {
                self.record(fields, loads, span)
            } else {
                loads[0]
            },
            cost: RoundCost {
                dice: 1,
                steps: self.cost_of(root),
            },
        };
        // A trace notes the number of tries under the number that is past the last node's.
        let site = Site {
            span,
            note: Some(root + 1),
        };
        Ok(self.ir.add(Expr::Loop(Box::new(tries)), site))
    }

    fn with_flag(&mut self, fields: IdRange<ExprId>, span: Span) -> TryFields {
        let mut holders = self.ir[fields].to_vec();
        holders.push(self.new_holder(NodeType::Number, span));
        self.ir.add_items(holders)
    }

    fn record(&mut self, holders: IdRange<ExprId>, items: Vec<ExprId>, span: Span) -> ExprId {
        let items = self.ir.add_items(items);
        self.ir.add(Expr::Record { holders, items }, unnoted(span))
    }

    /// What a try gives when a test fails.
    fn failure(&mut self, fields: TryFields, span: Span) -> Fallible<ExprId> {
        self.pay_for_fields(self.ir[fields].len(), span)?;
        let zeros = (0..self.ir[fields].len())
            .map(|_| self.ir.constant(0, span))
            .collect();
        Ok(self.record(fields, zeros, span))
    }

    /// What a try gives when it comes to a `value` that has no more tests.
    fn success(&mut self, value: ExprId, fields: TryFields) -> Fallible<ExprId> {
        let span = self.ir[value].site.span;
        self.pay_for_fields(self.ir[fields].len(), span)?;
        let flag = self.ir.constant(1, span);
        if self.ir[value].gives != Type::Record {
            return Ok(self.record(fields, vec![value, flag], span));
        }
        let mut holders = self.ir[fields].to_vec();
        holders.pop();
        let items = holders
            .iter()
            .map(|&holder| self.ir.load(holder, span))
            .chain([flag])
            .collect();
        let body = self.record(fields, items, span);
        let holders = self.ir.add_items(holders);
        Ok(self.ir.add(
            Expr::Unpack {
                holders,
                record: value,
                body,
            },
            unnoted(span),
        ))
    }

    /// A copy of `whole` that gives the `fields` of a try. A chain of branches can be long, so nothing recurses.
    fn flagged(
        &mut self,
        whole: ExprId,
        fields: TryFields,
        has_given: &[bool],
    ) -> Fallible<ExprId> {
        let ids: Vec<_> = self.ir.ids().take(has_given.len()).collect();
        let mut wanted = vec![None; ids.len()];
        wanted[whole.index()] = Some(fields);
        for &id in ids.iter().rev() {
            let Some(fields) = wanted[id.index()].filter(|_| has_given[id.index()]) else {
                continue;
            };
            for part in passed_on_by(self.ir, id).into_iter().flatten() {
                wanted[part.index()] = Some(fields);
            }
            if let Expr::Unpack {
                holders, record, ..
            } = self.ir[id].expr
            {
                let span = self.ir[id].site.span;
                wanted[record.index()] =
                    has_given[record.index()].then(|| self.with_flag(holders, span));
            }
        }
        let mut copies = ids.clone();
        for id in ids {
            copies[id.index()] = match wanted[id.index()] {
                Some(fields) if has_given[id.index()] => {
                    self.with_flagged_parts(id, fields, &copies, &wanted)?
                }
                Some(fields) => self.success(id, fields)?,
                None => id,
            };
        }
        Ok(copies[whole.index()])
    }

    /// The expression `id`, which has a `given`, made from the `copies` of its parts.
    fn with_flagged_parts(
        &mut self,
        id: ExprId,
        fields: TryFields,
        copies: &[ExprId],
        wanted: &[Option<TryFields>],
    ) -> Fallible<ExprId> {
        let copy = |part: ExprId| copies[part.index()];
        let site = self.ir[id].site;
        let expr = self.ir[id].expr.clone();
        let flagged = if let Expr::Given { test, value } = expr {
            Expr::If {
                condition: test,
                then: copy(value),
                otherwise: self.failure(fields, site.span)?,
            }
        } else if let Expr::If {
            condition,
            then,
            otherwise,
        } = expr
        {
            Expr::If {
                condition,
                then: copy(then),
                otherwise: copy(otherwise),
            }
        } else if let Expr::Let { value, body } = expr {
            Expr::Let {
                value,
                body: copy(body),
            }
        } else if let Expr::Loop(parts) = expr {
            Expr::Loop(Box::new(LoopExpr {
                result: copy(parts.result),
                ..*parts
            }))
        } else if let Expr::Unpack {
            holders,
            record,
            body,
        } = expr
        {
            let Some(inner_fields) = wanted[record.index()] else {
                return Ok(self.ir.add(
                    Expr::Unpack {
                        holders,
                        record,
                        body: copy(body),
                    },
                    site,
                ));
            };
            let flag = *self.ir[inner_fields].last().expect("a try has a flag");
            let condition = self.ir.load(flag, site.span);
            let body = Expr::If {
                condition,
                then: copy(body),
                otherwise: self.failure(fields, site.span)?,
            };
            Expr::Unpack {
                holders: inner_fields,
                record: copy(record),
                body: self.ir.add(body, unnoted(site.span)),
            }
        } else {
            let [only, _] = passed_on_by(self.ir, id);
            return Ok(copy(only.expect("it passes a `given` on")));
        };
        Ok(self.ir.add(flagged, site))
    }
}

/// The operands that become the result if the node `id` does, or that have it as a field.
pub(super) fn results_of(syntax: &Syntax, id: NodeId) -> Vec<NodeId> {
    let kind = syntax[id].kind;
    if let Kind::Parentheses(inner)
    | Kind::Let { body: inner, .. }
    | Kind::Use { body: inner, .. }
    | Kind::Given { value: inner, .. }
    | Kind::Field { record: inner, .. }
    | Kind::Loop {
        result: Some(inner),
        ..
    } = kind
    {
        vec![inner]
    } else if matches!(kind, Kind::If { .. } | Kind::Match { .. }) {
        syntax.operands(id)[1..].to_vec()
    } else {
        Vec::new()
    }
}

/// The parts of an expression whose value it gives as it is, or as the one field of a record.
fn passed_on_by(ir: &Ir, id: ExprId) -> [Option<ExprId>; 2] {
    let expr = &ir[id].expr;
    if let &Expr::If {
        then, otherwise, ..
    } = expr
    {
        [Some(then), Some(otherwise)]
    } else if let &(Expr::Given { value: part, .. }
    | Expr::Let { body: part, .. }
    | Expr::Unpack { body: part, .. }
    | Expr::Total(part)) = expr
    {
        [Some(part), None]
    } else if let Expr::Loop(parts) = expr {
        [Some(parts.result), None]
    } else if let &(Expr::Record { items, .. } | Expr::List(items)) = expr
        && let [only] = ir[items]
    {
        [Some(only), None]
    } else {
        [None, None]
    }
}

/// For each expression, whether its value may come from a `given`.
fn expressions_with_given(ir: &Ir) -> Vec<bool> {
    let mut has_given: Vec<bool> = Vec::with_capacity(ir.ids().len());
    for id in ir.ids() {
        let is_source = matches!(ir[id].expr, Expr::Given { .. })
            || matches!(ir[id].expr, Expr::Unpack { record, .. } if has_given[record.index()]);
        let mut parts = passed_on_by(ir, id).into_iter().flatten();
        has_given.push(is_source || parts.any(|part| has_given[part.index()]));
    }
    has_given
}
