//! From syntax to the typed form: one pass over the nodes, operands first.
//!
//! Each node gets its [`Facts`] and the expression that works it out. What makes no sense is refused
//! here. `misreading` then refuses what makes sense, but is not likely to be what was meant.

mod ambiguity;
mod assemble;
mod calls;
mod choice;
mod conditions;
mod copies;
mod exact;
pub(crate) mod facts;
mod fraction;
mod games;
mod groups;
mod kinds;
mod misreading;
mod operators;
mod records;
mod results;
mod rounds;
mod symbols;
mod terms;
mod together;

use std::collections::{BTreeMap, BTreeSet};

use dicevm_vm::{Binary, Fallible, Limits, Name, Site, Span, Step};

use self::facts::{Fractional, NodeType, PoolInfo, RecordLayout, TypeInfo, TypeTable};
pub(crate) use self::fraction::Whole;
pub use self::fraction::{Denominator, convergents};
use crate::ir::{Expr, ExprId, Ir, Type, unnoted};
use crate::sources::Sources;
use crate::syntax::{
    BoundTo, Infix, Kind, Modifier, NodeId, OperatorDoubt, Syntax, Used, WrittenDie,
};
use crate::warnings::Warnings;
use crate::{DialectSpec, bindings};

/// What the checker reads.
#[derive(Clone, Copy)]
pub(crate) struct CheckerInput<'a> {
    pub syntax: &'a Syntax,
    pub text: Sources<'a>,
    pub dialect: &'a DialectSpec,
    pub parameters: &'a [(String, i64)],
    pub limits: &'a Limits,
    pub refuses_misreadings: bool,
    /// Whether a result that may be a fraction is to be a whole number of parts.
    pub is_scaled: bool,
}

/// Returns the facts of every node, and the expression of the whole.
#[inline]
pub(crate) fn check(
    input: CheckerInput,
    ir: &mut Ir,
    warnings: &mut Warnings,
) -> Fallible<(Box<TypeTable>, ExprId)> {
    // A field's type is needed before the round that changes it has been seen. So a pass that finds a word growing
    // into a pool of words fails, and the next starts from what it found.
    const MAX_PASSES: usize = 8;
    let mut growing_fields = BTreeSet::new();
    for _ in 1..MAX_PASSES {
        let known = growing_fields.len();
        let checked = check_once(input, ir, warnings, &mut growing_fields);
        if growing_fields.len() == known {
            return checked;
        }
        *ir = Ir::default();
    }
    check_once(input, ir, warnings, &mut growing_fields)
}

#[inline]
fn check_once(
    input: CheckerInput,
    ir: &mut Ir,
    warnings: &mut Warnings,
    growing_fields: &mut BTreeSet<NodeId>,
) -> Fallible<(Box<TypeTable>, ExprId)> {
    let CheckerInput {
        syntax,
        text,
        dialect,
        parameters,
        limits,
        refuses_misreadings,
        is_scaled,
    } = input;
    let mut checker = Checker {
        syntax,
        text,
        dialect,
        parameters,
        limits,
        facts: Box::default(),
        ir,
        warnings,
        named_records: BTreeMap::new(),
        inlined: Vec::new(),
        expanded: syntax.expanded,
        has_condition: false,
        has_choice: false,
        has_states: false,
        growing_fields,
    };
    checker.facts.nodes = Vec::with_capacity(syntax.size());
    if !text.map.is_empty() {
        checker.measure_inlined_text();
    }
    let mut is_all_numeric = true;
    for id in 0..=syntax.root() {
        if !is_all_numeric {
            checker.check_kinds(id)?;
        }
        if let Some(exact) = &dialect.exact {
            checker.round_operands(id, exact);
        }
        let mut facts = checker.node(id)?;
        if dialect.exact.is_some() {
            facts.fractions = checker.fractions_in(id);
        }
        is_all_numeric &= facts.shape.is_numeric();
        checker.facts.nodes.push(facts);
    }
    if let Some(exact) = &dialect.exact {
        checker.make_whole(
            syntax.root(),
            if is_scaled {
                Whole::Scaled
            } else {
                exact.total
            },
        );
    }
    if checker.has_condition {
        checker.refuse_misplaced_conditions()?;
    }
    if checker.has_choice {
        checker.refuse_meaningless_play()?;
    }
    if refuses_misreadings {
        misreading::refuse(syntax, &checker.facts, checker.ir, text, checker.warnings)?;
    }
    let result = checker.result(syntax.root())?;
    if checker.has_states {
        checker.note_names();
    }
    let mut facts = checker.facts;
    facts.held_as_pool = bindings::held_as_pool(ir);
    if !facts.noted_layouts.is_empty() {
        facts.holders = ir.items().to_vec();
    }
    Ok((facts, result))
}

struct Checker<'a> {
    syntax: &'a Syntax,
    text: Sources<'a>,
    dialect: &'a DialectSpec,
    parameters: &'a [(String, i64)],
    limits: &'a Limits,
    /// Of the nodes so far.
    facts: Box<TypeTable>,
    ir: &'a mut Ir,
    warnings: &'a mut Warnings,
    /// How names hold the nodes that are records.
    named_records: BTreeMap<NodeId, RecordLayout>,
    /// Indexed like the nodes, or empty if nothing is inlined: the bytes that are inlined in each.
    inlined: Vec<u64>,
    /// How much of the expansion limit has been taken.
    expanded: usize,
    /// Whether any node is a `given`.
    has_condition: bool,
    /// Whether any node is a `choose` or a `rival`.
    has_choice: bool,
    /// Whether any node is one whose odds are found state by state.
    has_states: bool,
    /// The names of loops' fields that start as one word, but have been seen to become pools of words.
    growing_fields: &'a mut BTreeSet<NodeId>,
}

const LOOSE_DECIMAL: &str = "a decimal can only multiply or divide, as in `1d8*1.5`, or stand inside `floor`, `ceil` or `round`";

impl Checker<'_> {
    #[inline(always)]
    fn node(&mut self, id: NodeId) -> Fallible<TypeInfo> {
        let syntax = self.syntax;
        let site = self.site(id);
        let span = site.span;
        Ok(match syntax[id].kind {
            Kind::Number(value) => self.constant(value, span),
            Kind::Parameter(index) => self.constant(self.parameters[index].1, span),
            Kind::Decimal { .. } => {
                let refused = self.ir.add(Expr::Refused(LOOSE_DECIMAL), unnoted(span));
                TypeInfo {
                    fractions: Fractional::Decimal,
                    ..self.number(refused)
                }
            }
            Kind::Word(word) => TypeInfo {
                shape: NodeType::Word,
                ..self.constant(syntax.vocabulary.number_of(word), span)
            },
            Kind::Name { value } => self.name(id, value)?,
            Kind::Bound(bound_to) => self.bound(id, bound_to),
            Kind::Given { value, test, .. } => self.given(id, value, test)?,
            Kind::Copies { count, value } => self.copies(id, count, value)?,
            Kind::Dice {
                count,
                die: WrittenDie::Custom(faces),
                modifiers,
                ..
            } if syntax[faces]
                .iter()
                .any(|&face| !self.facts[face].shape.is_numeric()) =>
            {
                let faces = self.faces_with_copies(faces)?;
                self.symbol_dice(id, count, &faces, &syntax[modifiers])?
            }
            Kind::Dice {
                count,
                die,
                bare,
                modifiers,
            } => self.dice(id, count, die, bare, &syntax[modifiers])?,
            Kind::Modified { pool, modifiers } => self.modified(id, pool, &syntax[modifiers])?,
            Kind::Total {
                inner,
                written,
                takes_number,
            } => {
                if !takes_number {
                    self.refuse_number(inner, written)?;
                }
                let total = self.ir.total(self.expr(inner), span);
                self.number(total)
            }
            Kind::Parentheses(inner) if self.record_of(inner).is_some() => self.facts[inner],
            Kind::Parentheses(inner) => {
                let inside = self.facts[inner];
                let same = self.like(inner, self.expr(inner));
                TypeInfo {
                    pool: PoolInfo {
                        term: inside.pool.term,
                        ..same.pool
                    },
                    fractions: inside.fractions,
                    ..same
                }
            }
            Kind::Prefix(operator, operand) => self.prefix(operator, operand, site),
            Kind::Infix {
                operator,
                left,
                right,
                written,
                doubt,
            } => {
                if let (
                    Some(OperatorDoubt::SpacedComparison),
                    Infix::Apply(Binary::Compare(compare)),
                ) = (doubt, operator)
                {
                    self.refuse_spaced_target(left, compare, right)?;
                }
                self.infix(id, operator, [left, right], written)?
            }
            Kind::List(items) => self.list(&syntax[items], site),
            Kind::Group { members, ranking } => match &syntax[ranking] {
                [] => self.list(&syntax[members], site),
                &[
                    Modifier {
                        step: Step::Score(score),
                        ..
                    },
                ] => {
                    let score = self.each_die(id, syntax[members][0], score);
                    self.number(score)
                }
                ranking => self.ranked_group(id, syntax[members][0], ranking)?,
            },
            Kind::Call(function, arguments) => self.call(id, function, &syntax[arguments])?,
            Kind::Record(fields) => self.written_record(&syntax[fields])?,
            Kind::Field {
                record,
                name,
                written,
            } => self.field(id, record, name, written)?,
            Kind::If {
                condition,
                then,
                otherwise,
            } => self.conditional(id, condition, [then, otherwise])?,
            Kind::Match { subject, arms } => self.choice(id, subject, arms)?,
            Kind::For {
                pool, test, value, ..
            } => self.for_each(id, pool, test, value)?,
            Kind::Loop { .. } => self.state_loop(id)?,
            Kind::Let { value, body, .. } => self.binding(&[value], body, span)?,
            Kind::Use {
                of,
                arguments,
                body,
            } => {
                if of == Used::Parameter {
                    self.need_numeric(body)?;
                }
                self.binding(&syntax[arguments], body, span)?
            }
            Kind::Hoisted { groups, body } => {
                let operands = self
                    .ir
                    .add_items(syntax[groups].iter().map(|&group| self.facts[group].expr));
                let hoist = self.ir.add(
                    Expr::Hoist {
                        operands,
                        body: self.expr(body),
                    },
                    unnoted(span),
                );
                self.number(hoist)
            }
        })
    }

    /// What the whole program leaves.
    #[inline]
    fn result(&mut self, root: NodeId) -> Fallible<ExprId> {
        let (result, holders) = match self.facts[root].shape {
            NodeType::Number | NodeType::Pool | NodeType::Scored | NodeType::Word => {
                (self.expr(root), None)
            }
            NodeType::Shown | NodeType::Words => self.shown_result(root),
            NodeType::Record(record) => self.record_result(root, record)?,
        };
        if self.has_condition {
            self.with_retries(result, holders)
        } else {
            Ok(result)
        }
    }

    fn name(&mut self, id: NodeId, value: NodeId) -> Fallible<TypeInfo> {
        if self.record_of(value).is_some() {
            let record = self.layout_of_name(value)?.record;
            return Ok(TypeInfo {
                shape: NodeType::Record(record),
                ..self.facts[value]
            });
        }
        let load = if matches!(self.syntax[value].kind, Kind::Bound { .. }) {
            // No node has given this value, so a trace must note it here.
            self.ir.add(
                Expr::Load {
                    value: self.expr(value),
                },
                self.site(id),
            )
        } else {
            self.ir.load(self.expr(value), self.syntax[id].span)
        };
        Ok(self.like(value, load))
    }

    /// Notes what each value that is bound is called, for messages about states.
    fn note_names(&mut self) {
        for id in 0..=self.syntax.root() {
            let node = self.syntax[id];
            let value = if let (Kind::Name { .. } | Kind::Field { .. }, &Expr::Load { value }) =
                (node.kind, &self.ir[self.expr(id)].expr)
            {
                value
            } else if matches!(
                node.kind,
                Kind::Bound(BoundTo::Field(_) | BoundTo::Element(_))
            ) {
                self.expr(id)
            } else {
                continue;
            };
            let name = || Name {
                text: self.text.quote(node.span).into(),
                has_words: self.facts[id].shape.has_words(),
            };
            self.ir.names.entry(value).or_insert_with(name);
        }
    }

    /// `body`, after names are bound to the `values`.
    fn binding(&mut self, values: &[NodeId], body: NodeId, span: Span) -> Fallible<TypeInfo> {
        let inside = self.facts[body];
        if self.record_of(body).is_some() {
            let needs_no_roll = |&value: &NodeId| {
                self.facts[value].value.is_some() || self.facts[value].is_constant_record
            };
            return Ok(TypeInfo {
                is_constant_record: inside.is_constant_record && values.iter().all(needs_no_roll),
                ..inside
            });
        }
        let binding = self.bind(values, inside.expr, span)?;
        Ok(self.like(body, binding))
    }

    /// The site of an expression whose result a trace shows as that of the node.
    #[inline]
    fn site(&self, id: NodeId) -> Site {
        Site {
            span: self.syntax[id].span,
            note: Some(id),
        }
    }

    #[inline]
    fn expr(&self, id: NodeId) -> ExprId {
        self.facts[id].expr
    }

    /// A node's total, as an expression whose text has the node's parentheses, for errors to point at.
    fn total_as_written(&mut self, id: NodeId) -> ExprId {
        self.ir.total(self.expr(id), self.syntax[id].span)
    }

    fn quote(&self, id: NodeId) -> String {
        self.text.quote(self.syntax[id].span)
    }

    #[inline]
    fn constant(&mut self, value: i64, span: Span) -> TypeInfo {
        let constant = self.ir.constant(value, span);
        self.number(constant)
    }

    #[inline]
    fn number(&self, expr: ExprId) -> TypeInfo {
        TypeInfo {
            shape: NodeType::Number,
            value: self.ir.value(expr),
            ..Self::pool(expr, PoolInfo::default())
        }
    }

    #[inline]
    fn pool(expr: ExprId, pool: PoolInfo) -> TypeInfo {
        TypeInfo {
            shape: NodeType::Pool,
            value: None,
            is_exact_step: false,
            is_rounded: false,
            is_constant_record: false,
            expr,
            pool,
            fractions: Fractional::None,
        }
    }

    #[inline]
    fn number_or_pool(&self, expr: ExprId, pool: PoolInfo) -> TypeInfo {
        match self.ir[expr].gives {
            Type::Number | Type::Record => self.number(expr),
            Type::Pool => Self::pool(expr, pool),
        }
    }

    /// The facts of an expression that gives what the node `inner` does.
    #[inline]
    fn like(&self, inner: NodeId, expr: ExprId) -> TypeInfo {
        self.of_shape(
            self.facts[inner].shape,
            expr,
            PoolInfo {
                term: None,
                ..self.facts[inner].pool
            },
        )
    }
}
