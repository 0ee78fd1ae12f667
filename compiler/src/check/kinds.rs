//! Where a word, a record or a shown pool may stand. Everything else takes only numbers and pools.

use dicevm_vm::{Binary, Compare, Fallible, Problem};

use super::Checker;
use super::facts::{NodeType, PoolInfo, TypeInfo};
use crate::ir::{ExprId, unnoted};
use crate::syntax::{Function, Infix, Kind, NodeId};
use crate::warnings::invalid;

impl NodeType {
    /// Whether it can stand where a number is needed.
    #[inline]
    pub(super) fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Pool | Self::Scored)
    }

    /// Whether it can stand where a pool of words is needed.
    pub(super) fn has_words(self) -> bool {
        matches!(self, Self::Word | Self::Words)
    }

    /// What a message calls it.
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Number | Self::Scored => "a number",
            Self::Pool => "a pool",
            Self::Word => "a word",
            Self::Words => "a pool of words",
            Self::Shown => "the list of `each(…)`",
            Self::Record(_) => "a record",
        }
    }

    /// The kind of a value that may be either of two. Neither is a record.
    pub(super) fn beside(self, other: Self) -> Option<Self> {
        if self == other && self != Self::Scored {
            Some(self)
        } else if self.has_words() && other.has_words() {
            Some(Self::Words)
        } else {
            (self.is_numeric() && other.is_numeric()).then_some(Self::Number)
        }
    }
}

impl Checker<'_> {
    /// Refuses any operand of a node that is of a kind which it cannot take.
    pub(super) fn check_kinds(&self, id: NodeId) -> Fallible<()> {
        let shape = |operand: NodeId| self.facts[operand].shape;
        let numeric = match self.syntax[id].kind {
            Kind::Infix {
                operator: Infix::Apply(Binary::Add | Binary::Subtract),
                left,
                right,
                ..
            } if matches!(
                (shape(left), shape(right)),
                (NodeType::Record(_), NodeType::Record(_))
            ) =>
            {
                None
            }
            Kind::Infix {
                operator: Infix::Apply(Binary::Compare(Compare::Equal | Compare::NotEqual)),
                left,
                right,
                ..
            } if shape(left).has_words() && shape(right).has_words() => None,
            Kind::Call(Function::Repeat, arguments)
                if let [rounds, body] = self.syntax[arguments]
                    && (shape(body).has_words() || matches!(shape(body), NodeType::Record(_))) =>
            {
                Some(rounds)
            }
            Kind::Call(Function::Min | Function::Max, arguments)
                if self.are_records(&self.syntax[arguments]) =>
            {
                None
            }
            Kind::Call(Function::Choose(_), arguments)
                if self.are_words(&self.syntax[arguments]) =>
            {
                None
            }
            Kind::Call(Function::Deal | Function::Choose(_), arguments)
                if let [cards, deck] = self.syntax[arguments]
                    && shape(deck).has_words() =>
            {
                Some(cards)
            }

            Kind::Call(
                Function::Count | Function::Sets | Function::Distinct | Function::Each,
                arguments,
            ) if self.are_words(&self.syntax[arguments]) => None,
            Kind::Call(Function::Without, _)
            | Kind::List(_)
            | Kind::Infix {
                operator: Infix::Join,
                ..
            } if self.are_words(&self.syntax.operands(id)) => None,
            Kind::Group { members, ranking }
                if self.syntax[ranking].is_empty() && self.are_words(&self.syntax[members]) =>
            {
                None
            }
            Kind::If { condition, .. }
            | Kind::Loop {
                test: condition, ..
            }
            | Kind::Given {
                test: condition, ..
            } => Some(condition),
            Kind::Copies { count, .. } => Some(count),
            Kind::Number(_)
            | Kind::Decimal { .. }
            | Kind::Parameter(_)
            | Kind::Name { .. }
            | Kind::Word(_)
            | Kind::Bound { .. }
            | Kind::Parentheses(_)
            | Kind::Let { .. }
            | Kind::Record(_)
            | Kind::Field { .. }
            | Kind::For { .. }
            | Kind::Match { .. }
            | Kind::Use { .. } => None,
            Kind::Dice { .. }
            | Kind::Modified { .. }
            | Kind::Total { .. }
            | Kind::Prefix(..)
            | Kind::Infix { .. }
            | Kind::List(_)
            | Kind::Group { .. }
            | Kind::Call(..)
            | Kind::Hoisted { .. } => {
                return self
                    .syntax
                    .operands(id)
                    .into_iter()
                    .try_for_each(|operand| self.need_numeric(operand));
            }
        };
        numeric.map_or(Ok(()), |operand| self.need_numeric(operand))
    }

    /// Whether each node is a word or a pool of words.
    pub(super) fn are_words(&self, nodes: &[NodeId]) -> bool {
        nodes.iter().all(|&node| self.facts[node].shape.has_words())
    }

    /// Whether there are several nodes, and each is a record.
    pub(super) fn are_records(&self, nodes: &[NodeId]) -> bool {
        nodes.len() > 1 && nodes.iter().all(|&node| self.record_of(node).is_some())
    }

    /// The expression of a node that must give this `shape`. A word then serves as a pool of one.
    pub(super) fn expr_as(&mut self, id: NodeId, shape: NodeType) -> ExprId {
        if shape == NodeType::Words && self.facts[id].shape == NodeType::Word {
            return self.ir.list([self.expr(id)], unnoted(self.syntax[id].span));
        }
        self.expr(id)
    }

    pub(super) fn need_numeric(&self, id: NodeId) -> Fallible<()> {
        let shape = self.facts[id].shape;
        let advice = match shape {
            NodeType::Number | NodeType::Pool | NodeType::Scored => return Ok(()),
            NodeType::Word => {
                "a word can only be compared with a word, by `==`, `<>` or `match`".to_owned()
            }
            NodeType::Words => {
                let advice = "words have no total or order; count them, as in `count(3d{\"hit\", \"miss\"} == \"hit\")`";
                advice.to_owned()
            }
            NodeType::Shown => "use `each` only on the result, or on a field of it".to_owned(),
            NodeType::Record(record) => {
                let field = self
                    .facts
                    .fields(record)
                    .first()
                    .map_or("name", |field| self.field_name(field.name));
                format!("records only add to records; `.{field}` after one reads a field")
            }
        };
        let message = format!(
            "`{}` is {}, but a number or dice must stand here: {advice}",
            self.quote(id),
            shape.noun()
        );
        Err(invalid(self.syntax[id].span, message))
    }

    /// The error for a `branch` whose kind is not that of an `earlier` one.
    pub(super) fn mixed_branches(&self, earlier: NodeType, branch: NodeId) -> Problem {
        let text = self.quote(branch);
        let kind = self.facts[branch].shape.noun();
        let earlier = earlier.noun();
        let message = format!(
            "all branches must be of one kind, but `{text}` is {kind} and an earlier one is {earlier}"
        );
        invalid(self.syntax[branch].span, message)
    }

    /// The kind that any one of these `branches` gives. None is a record, unless the first is.
    pub(super) fn shape_of_branches(&mut self, branches: &[NodeId]) -> Fallible<NodeType> {
        let first = self.facts[branches[0]].shape;
        if matches!(first, NodeType::Record(_)) {
            return self.record_of_branches(branches).map(NodeType::Record);
        }
        branches.iter().try_fold(first, |so_far, &branch| {
            so_far
                .beside(self.facts[branch].shape)
                .ok_or_else(|| self.mixed_branches(so_far, branch))
        })
    }

    /// The facts of an expression that gives this kind, which is not a record.
    #[inline]
    pub(super) fn of_shape(&self, shape: NodeType, expr: ExprId, pool: PoolInfo) -> TypeInfo {
        let facts = self.number_or_pool(expr, pool);
        if shape.is_numeric() {
            facts
        } else {
            TypeInfo { shape, ..facts }
        }
    }
}
