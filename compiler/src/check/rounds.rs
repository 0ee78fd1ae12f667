//! Checking `for`, `loop` and `repeat`.

use dicevm_vm::{ErrorKind, Fallible, LoopKind, Problem, RoundCost, Site, Span, check_count};

use super::Checker;
use super::assemble::RecordTarget;
use super::facts::{FieldInfo, NodeType, PoolInfo, RecordId, RecordLayout, TypeInfo};
use crate::ir::{Expr, ExprId, ForExpr, LoopExpr};
use crate::syntax::{BoundTo, Kind, NodeId};
use crate::warnings::invalid;

impl Checker<'_> {
    /// The steps that one round of a node is charged. Its work and its text in a trace both grow with
    /// the length of what was written, and of the definitions that this uses.
    pub(super) fn cost_of(&self, id: NodeId) -> u64 {
        let written = self.syntax.with_labels(id, self.text.map).range().len() as u64;
        written + self.inlined.get(id as usize).unwrap_or(&0)
    }

    /// For each node, the bytes of the text from elsewhere that stands in it.
    pub(super) fn measure_inlined_text(&mut self) {
        for id in 0..=self.syntax.root() {
            let body = if let Kind::Use { body, .. } = self.syntax[id].kind {
                Some(body)
            } else {
                None
            };
            let inlined = body.map_or(0, |body| self.syntax[body].span.range().len() as u64);
            let within: u64 = self
                .syntax
                .operands(id)
                .iter()
                .map(|&operand| self.inlined[operand as usize])
                .sum();
            self.inlined.push(inlined + within);
        }
    }

    pub(super) fn repeat(
        &mut self,
        rounds: NodeId,
        body: NodeId,
        site: Site,
    ) -> Fallible<TypeInfo> {
        if let Some(sum) = self.sum_of_records(body)? {
            return Ok(sum);
        }
        let written = self.syntax.with_labels(body, self.text.map);
        let repeat = self.repeat_of(rounds, self.expr(body), written, self.cost_of(body), site);
        self.list_like(body, repeat, self.facts[rounds].value)
    }

    pub(super) fn repeat_of(
        &mut self,
        rounds: NodeId,
        body: ExprId,
        written: Span,
        cost: u64,
        site: Site,
    ) -> ExprId {
        let repeat = self.ir.add(
            Expr::Repeat {
                rounds: self.expr(rounds),
                body,
                written,
                cost,
            },
            site,
        );
        let known = self.facts[rounds].value.unwrap_or(0);
        self.ir.doom_unless(
            check_count("rounds", known, self.limits),
            self.syntax[rounds].span,
        );
        repeat
    }

    /// The node `id`, which a name of a `for` or `loop` is bound to. A pool in one is a list of any length.
    pub(super) fn bound(&mut self, id: NodeId, bound_to: BoundTo) -> TypeInfo {
        let shape = match bound_to {
            BoundTo::Element(pool) if self.facts[pool].shape.has_words() => NodeType::Word,
            BoundTo::Element(_) | BoundTo::Rounds => NodeType::Number,
            BoundTo::Field(_) if self.growing_fields.contains(&id) => NodeType::Words,
            BoundTo::Field(start) => self.facts[start].shape,
        };
        let holder = self.new_holder(shape, self.syntax[id].span);
        self.of_shape(shape, holder, PoolInfo::list(None))
    }

    /// The facts of a list, of the given length if that is known, whose elements are like the node `element`.
    fn list_like(&self, element: NodeId, list: ExprId, len: Option<i64>) -> Fallible<TypeInfo> {
        let facts = Self::pool(list, PoolInfo::list(len));
        if self.facts[element].shape == NodeType::Word {
            return Ok(TypeInfo {
                shape: NodeType::Words,
                ..facts
            });
        }
        self.need_numeric(element).map(|()| facts)
    }

    pub(super) fn for_each(
        &mut self,
        id: NodeId,
        pool: NodeId,
        test: Option<NodeId>,
        value: NodeId,
    ) -> Fallible<TypeInfo> {
        if !self.facts[pool].shape.has_words() {
            self.need_numeric(pool)?;
        }
        if let Some(test) = test {
            self.need_numeric(test)?;
            self.refuse_target_as_condition(test)?;
        }
        if let Some(sum) = self.sum_of_records(value)? {
            return Ok(sum);
        }
        let each = Expr::For(Box::new(self.for_with(id, self.expr(value))));
        let list = self.ir.add(each, self.site(id));
        self.list_like(value, list, None)
    }

    /// The `for` that is the node `id`, given the expression of its value.
    pub(super) fn for_with(&self, id: NodeId, value_expr: ExprId) -> ForExpr {
        let Kind::For {
            element,
            pool,
            test,
            value,
        } = self.syntax[id].kind
        else {
            unreachable!("it is a `for`")
        };
        let cost = RoundCost {
            dice: 1,
            steps: test.map_or(0, |test| self.cost_of(test)) + self.cost_of(value),
        };
        let pool = self.expr(pool);
        let element = self.expr(element);
        let test = test.map(|test| self.expr(test));
        ForExpr {
            pool,
            element,
            test,
            value: value_expr,
            sums: 0,
            cost,
        }
    }

    pub(super) fn state_loop(&mut self, id: NodeId) -> Fallible<TypeInfo> {
        let Kind::Loop { test, result, .. } = self.syntax[id].kind else {
            unreachable!("it is a `loop`")
        };
        self.refuse_target_as_condition(test)?;
        self.has_states = true;
        self.next_state(id)?;
        let Some(result) = result else {
            let state = self.state_of(id)?;
            return Ok(self.record_facts(state, false));
        };
        if let Some(record) = self.record_of(result) {
            let record = self.with_final_types(record)?;
            return Ok(self.record_facts(record, false));
        }
        let rounds = self.lower_loop(id, |checker, _| Ok(checker.expr(result)))?;
        Ok(self.of_shape(self.facts[result].shape, rounds, PoolInfo::list(None)))
    }

    /// The fields of the loop `id`, as its names hold them.
    fn state_of(&mut self, id: NodeId) -> Fallible<RecordId> {
        let Kind::Loop { state, names, .. } = self.syntax[id].kind else {
            unreachable!("it is a `loop`")
        };
        let start = self.record_of(state).expect("the parser reads a record");
        if self.growing_fields.is_empty() {
            return Ok(start);
        }
        let mut fields = self.facts.fields(start).to_vec();
        for (field, name) in fields.iter_mut().zip(&self.syntax[names]) {
            if self.growing_fields.contains(name) {
                field.shape = NodeType::Words;
            }
        }
        self.add_record(fields)
    }

    /// The fields of the loop `id`, as its next state gives them: a pool there may be given only a total.
    fn next_state(&mut self, id: NodeId) -> Fallible<RecordId> {
        let Kind::Loop { names, next, .. } = self.syntax[id].kind else {
            unreachable!("it is a `loop`")
        };
        let state = self.state_of(id)?;
        let Some(given) = self.record_of(next) else {
            let example = self
                .facts
                .fields(state)
                .first()
                .map_or("n", |field| self.field_name(field.name));
            let text = self.quote(next);
            let kind = self.facts[next].shape.noun();
            let message = format!(
                "`do` needs a record of the fields that change, as in `({example}: …)`, but `{text}` is {kind}"
            );
            return Err(invalid(self.syntax[next].span, message));
        };
        let mut fields = self.facts.fields(state).to_vec();
        let mut mismatch = None;
        for FieldInfo {
            name,
            shape,
            written,
            ..
        } in self.facts.fields(given).to_vec()
        {
            let Some(place) = fields.iter().position(|field| field.name == name) else {
                return Err(self.no_such_field("the state of this loop", name, written, state));
            };
            let was = fields[place].shape;
            let grows = was == NodeType::Word && shape == NodeType::Words;
            if grows {
                self.growing_fields.insert(self.syntax[names][place]);
            }
            match was.beside(shape).filter(|_| !grows) {
                Some(either) => fields[place].shape = either,
                None => {
                    let name = self.field_name(name);
                    let message = format!(
                        "`{name}` starts as {}, so it cannot become {}",
                        was.noun(),
                        shape.noun()
                    );
                    mismatch = mismatch.or(Some(invalid(written, message)));
                }
            }
        }
        if let Some(problem) = mismatch {
            return Err(problem);
        }
        self.add_record(fields)
    }

    /// The expression of the loop `id`. Its `result` is built given the layout of its state.
    pub(super) fn lower_loop(
        &mut self,
        id: NodeId,
        result: impl FnOnce(&mut Self, RecordLayout) -> Fallible<ExprId>,
    ) -> Fallible<ExprId> {
        let Kind::Loop {
            state,
            names,
            test,
            next,
            is_forever,
            ..
        } = self.syntax[id].kind
        else {
            unreachable!("it is a `loop`")
        };
        let (&rounds, fields) = self.syntax[names].split_last().expect("`rounds` is a name");
        let holders = self
            .ir
            .add_items(fields.iter().map(|&field| self.facts[field].expr));
        let layout = RecordLayout {
            record: self.state_of(id)?,
            holders,
        };
        let changes = RecordTarget {
            layout: RecordLayout {
                record: self.next_state(id)?,
                holders,
            },
            keeps_missing: true,
        };
        let parts = LoopExpr {
            kind: if is_forever {
                LoopKind::Forever
            } else {
                LoopKind::While
            },
            holders,
            rounds: self.expr(rounds),
            start: self.assemble(state, layout.with_zeros())?,
            test: self.expr(test),
            next: self.assemble(next, changes)?,
            result: result(self, layout)?,
            cost: RoundCost {
                dice: 1,
                steps: self.cost_of(test) + self.cost_of(next),
            },
        };
        let expr = self.ir.add(Expr::Loop(Box::new(parts)), self.site(id));
        if self.facts[test].value.is_some_and(|always| always != 0) {
            let endless = Problem::new(
                ErrorKind::Endless,
                "this test always holds, so the loop would never end",
            );
            self.ir
                .doom_unless(Err::<(), _>(endless), self.syntax[test].span);
        }
        Ok(expr)
    }
}
