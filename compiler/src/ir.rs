//! The typed form between checking and lowering. No notation is left in it: no parentheses, groups,
//! functions, decimals or dialects.
//!
//! Each expression gives a number, a pool or a record. Where a number is needed a pool stands for its total,
//! and where a pool is needed a number is a list of one. Expressions live in one list, operands
//! first, and never change. Each is the operand of at most one that is lowered, so a value that is
//! needed twice is bound by [`Expr::Let`]. Constants are folded as expressions are added.

use std::collections::BTreeMap;
use std::ops::Index;

use dicevm_vm::{
    Binary, Compare, Faces, Fallible, LoopKind, Name, Numbering, Player, Problem, Regroup,
    RoundCost, Site, Span, Step, Unary,
};
use smallvec::SmallVec;

use crate::syntax::IdRange;

/// An expression's place in the [`Ir`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ExprId(u32);

impl ExprId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Number,
    Pool,
    Record,
}

/// Operands are worked out in the order of their fields.
#[derive(Clone, Debug)]
pub(crate) enum Expr {
    Constant(i64),
    Unary(Unary, ExprId),
    Binary(Binary, ExprId, ExprId),
    /// The total of a pool, or a number as it is.
    Total(ExprId),
    /// How many elements a pool has.
    Length(ExprId),
    /// How many elements compare so with the number. The number is rolled first unless `is_pool_first`.
    Count {
        pool: ExprId,
        compare: Compare,
        number: ExprId,
        is_pool_first: bool,
    },
    Nth {
        pool: ExprId,
        rank: ExprId,
    },
    Commonest(ExprId),
    /// Fresh dice: one if there is no `count`.
    Roll {
        count: Option<ExprId>,
        die: TypedDie,
    },
    /// A pool after one step, whose text is `written`. If it `extends_term`, the pool is fresh dice
    /// whose steps all have known numbers, and a kernel may roll them in one go.
    Modify {
        pool: ExprId,
        step: Step<ExprId>,
        written: Span,
        extends_term: bool,
    },
    /// A pool with every sign changed. Where only its total is read, that alone is negated.
    Negated(ExprId),
    List(IdRange<ExprId>),
    Join(ExprId, ExprId),
    Range(ExprId, ExprId),
    Regroup(Regroup, ExprId),
    Without(ExprId, ExprId),
    Deal {
        cards: ExprId,
        deck: ExprId,
    },
    /// The element of `options` that a player picks, or the pool of `count` of them.
    Choose {
        player: Player,
        count: Option<ExprId>,
        options: ExprId,
    },
    /// An error unless the last arm of a `match` `holds` its `subject`.
    Expect {
        subject: ExprId,
        holds: ExprId,
        is_word: bool,
    },
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    /// `value`, among the rolls in which `test` holds. The checker replaces each with branches in a loop of tries.
    Given {
        test: ExprId,
        value: ExprId,
    },
    Let {
        value: ExprId,
        body: ExprId,
    },
    /// What an enclosing `Let` bound this `value` to, or what a `Bound` holds.
    Load {
        value: ExprId,
    },
    /// A *holder*: a name that an `Unpack`, a `For` or a `Loop` binds. It is only ever loaded.
    Bound(Type),
    /// Each of the `items`, in the form in which its holder will take it.
    Record {
        holders: IdRange<ExprId>,
        items: IdRange<ExprId>,
    },
    /// `body`, with the fields of the `record` in their `holders`.
    Unpack {
        holders: IdRange<ExprId>,
        record: ExprId,
        body: ExprId,
    },
    For(Box<ForExpr>),
    Loop(Box<LoopExpr>),
    /// The results of so many `rounds` of `body`, whose text is `written`. Each is charged `cost` steps.
    Repeat {
        rounds: ExprId,
        body: ExprId,
        written: Span,
        cost: u64,
    },
    /// `body`, of whose operands these are rolled first.
    Hoist {
        operands: IdRange<ExprId>,
        body: ExprId,
    },
    /// What is an error if it is lowered. A decimal is one, until exact arithmetic replaces it.
    Refused(&'static str),
}

/// The list of each `value`, or the sum if that is a record.
#[derive(Clone, Debug)]
pub(crate) struct ForExpr {
    pub pool: ExprId,
    /// The holder of each element.
    pub element: ExprId,
    pub test: Option<ExprId>,
    pub value: ExprId,
    /// How many fields the value has, if it is a record.
    pub sums: u16,
    pub cost: RoundCost,
}

#[derive(Clone, Debug)]
pub(crate) struct LoopExpr {
    pub kind: LoopKind,
    /// Of the state, which `start` and `next` give.
    pub holders: IdRange<ExprId>,
    /// The holder of the number of rounds.
    pub rounds: ExprId,
    pub start: ExprId,
    pub test: ExprId,
    pub next: ExprId,
    pub result: ExprId,
    pub cost: RoundCost,
}

#[derive(Clone, Debug)]
pub(crate) enum TypedDie {
    Fixed(Faces),
    Rolled(ExprId, Numbering),
}

#[derive(Debug)]
pub(crate) struct TypedExpr {
    pub expr: Expr,
    pub gives: Type,
    pub site: Site,
}

#[derive(Default)]
pub(crate) struct Ir {
    all: SmallVec<[TypedExpr; 12]>,
    items: Vec<ExprId>,
    /// The expressions that fail whenever a roll reaches them, in order.
    doomed: Vec<(ExprId, Problem)>,
    /// The holders whose elements are shown in a result.
    pub shown: Vec<ExprId>,
    /// What the text calls the values that are bound. It is empty unless the program has states.
    pub names: BTreeMap<ExprId, Name>,
}

impl Index<ExprId> for Ir {
    type Output = TypedExpr;

    #[inline]
    fn index(&self, id: ExprId) -> &TypedExpr {
        &self.all[id.index()]
    }
}

impl Index<IdRange<ExprId>> for Ir {
    type Output = [ExprId];

    fn index(&self, items: IdRange<ExprId>) -> &[ExprId] {
        items.within(&self.items)
    }
}

/// The site of an expression that a trace does not show.
#[inline]
pub(crate) fn unnoted(span: Span) -> Site {
    Site { span, note: None }
}

impl Ir {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ExprId> + ExactSizeIterator + use<> {
        (0..self.all.len() as u32).map(ExprId)
    }

    /// Adds an expression as it is, with no folding.
    #[inline(always)]
    pub fn add(&mut self, expr: Expr, site: Site) -> ExprId {
        let gives = self.type_of(&expr);
        self.all.push(TypedExpr { expr, gives, site });
        ExprId(self.all.len() as u32 - 1)
    }

    #[inline(always)]
    fn type_of(&self, expr: &Expr) -> Type {
        match *expr {
            Expr::Constant(_)
            | Expr::Unary(..)
            | Expr::Binary(..)
            | Expr::Total(_)
            | Expr::Length(_)
            | Expr::Count { .. }
            | Expr::Nth { .. }
            | Expr::Commonest(_)
            | Expr::Expect { .. }
            | Expr::Choose { count: None, .. }
            | Expr::Hoist { .. }
            | Expr::Refused(_) => Type::Number,
            Expr::Roll { .. }
            | Expr::Modify { .. }
            | Expr::Negated(_)
            | Expr::List(_)
            | Expr::Join(..)
            | Expr::Range(..)
            | Expr::Regroup(..)
            | Expr::Without(..)
            | Expr::Deal { .. }
            | Expr::Choose { count: Some(_), .. }
            | Expr::Repeat { .. } => Type::Pool,
            Expr::Record { .. } => Type::Record,
            Expr::Bound(gives) => gives,
            Expr::For(ref each) if self[each.value].gives == Type::Record => Type::Record,
            Expr::For(_) => Type::Pool,
            Expr::Loop(ref rounds) => self[rounds.result].gives,
            Expr::If {
                then, otherwise, ..
            } if self[then].gives == self[otherwise].gives => self[then].gives,
            Expr::If { .. } => Type::Number,
            Expr::Let { body: same, .. }
            | Expr::Unpack { body: same, .. }
            | Expr::Given { value: same, .. }
            | Expr::Load { value: same } => self[same].gives,
        }
    }

    /// What every slice of expressions indexes.
    pub fn items(&self) -> &[ExprId] {
        &self.items
    }

    pub fn add_items(&mut self, items: impl IntoIterator<Item = ExprId>) -> IdRange<ExprId> {
        IdRange::append(&mut self.items, items)
    }

    /// An expression's value, if that is known without rolling.
    #[inline]
    pub fn value(&self, id: ExprId) -> Option<i64> {
        if let Expr::Constant(value) = self[id].expr {
            Some(value)
        } else {
            None
        }
    }

    /// The step with its numbers, if they are all known.
    #[inline]
    pub fn known(&self, step: Step<ExprId>) -> Option<Step> {
        step.try_map(|number| self.value(number))
    }

    /// Whether a pool is fresh dice, after steps whose numbers are all known.
    #[inline]
    pub fn is_term(&self, id: ExprId) -> bool {
        matches!(
            self[id].expr,
            Expr::Roll { .. }
                | Expr::Modify {
                    extends_term: true,
                    ..
                }
        )
    }

    /// Records that the newest expression is sure to fail, if `check` did. That is no error yet,
    /// because it may stand in a branch that a roll never takes.
    #[inline]
    pub fn doom_unless<T>(&mut self, check: Fallible<T>, span: Span) {
        if let Err(problem) = check {
            self.doomed
                .push((ExprId(self.all.len() as u32 - 1), problem.at(span)));
        }
    }

    /// Why an expression is sure to fail, if it is.
    #[inline]
    pub fn doom_of(&self, id: ExprId) -> Option<&Problem> {
        let (doomed, problem) = self
            .doomed
            .get(self.doomed.partition_point(|&(doomed, _)| doomed < id))?;
        (*doomed == id).then_some(problem)
    }

    #[inline]
    pub fn constant(&mut self, value: i64, span: Span) -> ExprId {
        self.add(Expr::Constant(value), unnoted(span))
    }

    pub fn unary(&mut self, operator: Unary, operand: ExprId, site: Site) -> ExprId {
        let folded = self
            .value(operand)
            .map(|value| operator.apply(value))
            .transpose();
        if let Ok(Some(value)) = folded {
            return self.constant(value, site.span);
        }
        let id = self.add(Expr::Unary(operator, operand), site);
        self.doom_unless(folded, site.span);
        id
    }

    #[inline]
    pub fn binary(&mut self, operator: Binary, left: ExprId, right: ExprId, site: Site) -> ExprId {
        let tried = match (self.value(left), self.value(right)) {
            (Some(left), Some(right)) => match operator.apply(left, right) {
                Ok(value) => return self.constant(value, site.span),
                failed @ Err(_) => failed,
            },
            // With a left operand of 1, only the right one can be at fault.
            (None, Some(right)) if operator.divides() || operator == Binary::Power => {
                operator.apply(1, right)
            }
            _ => Ok(0),
        };
        let id = self.add(Expr::Binary(operator, left, right), site);
        self.doom_unless(tried, self.blame(operator, right, site).span);
        id
    }

    /// The site of an operator's instruction. A division fails because of its divisor.
    #[inline]
    pub fn blame(&self, operator: Binary, right: ExprId, site: Site) -> Site {
        if operator.divides() {
            Site {
                span: self[right].site.span,
                ..site
            }
        } else {
            site
        }
    }

    /// An operator with a constant on its right.
    pub fn binary_with(
        &mut self,
        operator: Binary,
        left: ExprId,
        right: i64,
        site: Site,
    ) -> ExprId {
        let right = self.constant(right, site.span);
        self.binary(operator, left, right, site)
    }

    pub fn conditional(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
        site: Site,
    ) -> ExprId {
        match (
            self.value(condition),
            self.value(then),
            self.value(otherwise),
        ) {
            (Some(0), Some(_), Some(value)) | (Some(_), Some(value), Some(_)) => {
                self.constant(value, site.span)
            }
            _ => self.add(
                Expr::If {
                    condition,
                    then,
                    otherwise,
                },
                site,
            ),
        }
    }

    /// A constant needs no binding, since [`load`](Self::load) repeats it.
    pub fn binding(&mut self, value: ExprId, body: ExprId, span: Span) -> ExprId {
        if self.value(value).is_some() {
            body
        } else {
            self.add(Expr::Let { value, body }, unnoted(span))
        }
    }

    pub fn load(&mut self, value: ExprId, span: Span) -> ExprId {
        match self.value(value) {
            Some(constant) => self.constant(constant, span),
            None => self.add(Expr::Load { value }, unnoted(span)),
        }
    }

    /// An expression's total as an expression of its own, whose text is `span`.
    pub fn total(&mut self, id: ExprId, span: Span) -> ExprId {
        match self.value(id) {
            Some(constant) => self.constant(constant, span),
            None => self.add(Expr::Total(id), unnoted(span)),
        }
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = ExprId>, site: Site) -> ExprId {
        let items = self.add_items(items);
        self.add(Expr::List(items), site)
    }
}
