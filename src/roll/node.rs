//! The tree of a roll, with each node's result.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use dicevm_compiler::DialectSpec;
use dicevm_compiler::syntax::{
    Function, Infix, Kind, Modifier, NodeId, Prefix, Syntax, Used, WrittenDie,
};
use dicevm_vm::{
    Binary, Compare, Draw, FailureRule, Numbering, Player, Selection, Show, Step, TakenPart,
};

use super::results::{NodeResults, ReachedNode};
use crate::{NodeKind, Outcome};

/// A node in the tree of a roll. Parentheses and branches that were not taken have none.
///
/// ```
/// let roll = dicevm::Roller::new().trace_faces(&dicevm::compile("2d6+1")?, &[3, 5])?;
/// let sum = roll.tree();
/// assert_eq!((sum.kind().name(), sum.total()), ("Add", Some(9)));
/// assert_eq!(sum.children()[0].values(), Some(vec![3, 5]));
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone)]
pub struct Node {
    results: Arc<NodeResults>,
    /// It has no result inside a constant.
    reached: ReachedNode,
    is_read_as_pool: bool,
}

impl Node {
    pub(super) fn root(results: NodeResults) -> Self {
        Self {
            reached: results.root(),
            results: Arc::new(results),
            is_read_as_pool: false,
        }
        .unwrapped()
    }

    fn syntax(&self) -> &Syntax {
        self.results.program.syntax()
    }

    fn written(&self) -> Kind {
        self.syntax()[self.reached.node].kind
    }

    /// Whether its parent takes it as it is, and not as its total: the pool of a modifier or a
    /// sign, a side of `|`, an item of a list, the value of a `let`, or what `count`, `nth` or
    /// `commonest` looks through. The root has no parent, so it is not.
    pub fn is_read_as_pool(&self) -> bool {
        self.is_read_as_pool
    }

    /// What the node does.
    ///
    /// `Roll` is dice whose count and sides are written out, `Number` a literal or parameter, and
    /// `Name` a name. These three have no children.
    pub fn kind(&self) -> NodeKind {
        let names_each_modifier =
            DialectSpec::of(self.results.program.dialect()).names_each_modifier;
        match self.written() {
            Kind::Number(_) | Kind::Decimal { .. } | Kind::Parameter(_) => NodeKind::Number,
            Kind::Name { .. } | Kind::Bound { .. } => NodeKind::Name,
            Kind::Dice { .. } if self.shown_operands().is_empty() => NodeKind::Roll,
            Kind::Dice {
                die: WrittenDie::Sides(_, Numbering::Signed) | WrittenDie::Fate { .. },
                ..
            } if names_each_modifier => NodeKind::FudgeDice,
            Kind::Dice { modifiers, .. } => match self.syntax()[modifiers] {
                [
                    Modifier {
                        step: Step::Draw(Draw::Wild(_)),
                        ..
                    },
                ] => NodeKind::WildDice,
                _ => NodeKind::Dice,
            },
            Kind::Modified { modifiers, .. } if names_each_modifier => {
                step_kind(self.syntax()[modifiers][0].step)
            }
            Kind::Modified { .. } => NodeKind::Modified,
            Kind::Prefix(Prefix::Not, _) => NodeKind::Not,
            Kind::Prefix(Prefix::PlusMinus, _) => NodeKind::AddEvenSubOdd,
            Kind::Prefix(Prefix::Minus, _) => NodeKind::Negate,
            Kind::Infix { operator, .. } => infix_kind(operator),
            Kind::Call(function, _) => function_kind(function),
            Kind::List(_) => NodeKind::Array,
            Kind::Group { .. } => NodeKind::Group,
            Kind::If { .. } => NodeKind::If,
            Kind::Let { .. } => NodeKind::Let,
            Kind::Total { .. } => NodeKind::Total,
            Kind::Word(_) => NodeKind::Word,
            Kind::Record(_) => NodeKind::Record,
            Kind::Field { .. } => NodeKind::Field,
            Kind::For { .. } => NodeKind::For,
            Kind::Match { .. } => NodeKind::Match,
            Kind::Loop { .. } => NodeKind::Loop,
            Kind::Use { .. } => NodeKind::Call,
            Kind::Given { .. } => NodeKind::Given,
            Kind::Copies { .. } => NodeKind::Copies,
            Kind::Parentheses(_) | Kind::Prefix(Prefix::Plus, _) | Kind::Hoisted { .. } => {
                unreachable!("nodes are unwrapped")
            }
        }
    }

    /// The bytes of the expression that the node is. For a node in the rules, they are the call that led to it.
    pub fn span(&self) -> Range<usize> {
        self.results
            .program
            .public_span(self.syntax()[self.reached.node].span)
    }

    /// The same place, counted in characters.
    pub fn char_span(&self) -> Range<usize> {
        self.results.program.in_characters(self.span())
    }

    /// The node as it was written, whether in the expression, the rules or a parameter.
    pub fn text(&self) -> &str {
        self.results
            .program
            .text(self.syntax()[self.reached.node].span)
    }

    /// The node's whole result, where it has a [`total`](Self::total). A record has the fields of whatever took it.
    pub fn outcome(&self) -> Option<Outcome> {
        let program = &self.results.program;
        let total = self.total()?;
        let constant = || program.single_outcome(program.facts()[self.reached.node].shape, total);
        self.reached
            .result
            .map_or_else(|| Some(constant()), |id| self.results.outcome(id))
    }

    /// The node's result as a number. A step of exact arithmetic has none, nor has a comparison
    /// that `count` applies to each element.
    pub fn total(&self) -> Option<i64> {
        self.results.total(self.reached)
    }

    /// The kept elements, where the result is a pool or a list with no target.
    pub fn values(&self) -> Option<Vec<i64>> {
        self.results.numbers(self.reached.result?)
    }

    /// The operands that were rolled, in written order. A chain of one operator is one node.
    pub fn children(&self) -> Vec<Node> {
        let kind = self.kind();
        let children = self.shown_operands();
        let count = children.len();
        children
            .into_iter()
            .enumerate()
            .map(|(index, child)| Node {
                is_read_as_pool: kind.reads_as_pool(index, index + 1 == count),
                ..child
            })
            .collect()
    }

    fn shown_operands(&self) -> Vec<Node> {
        // Gathered backward, since a chain of one operator goes on through each first operand.
        let mut backward = self.operands();
        backward.reverse();
        while let Some(first) = backward.pop_if(|first| self.is_same_operator(first)) {
            backward.extend(first.operands().into_iter().rev());
        }
        let is_literal = |operand: &Node| matches!(operand.written(), Kind::Number(_));
        if matches!(self.written(), Kind::Dice { .. }) && backward.iter().all(is_literal) {
            return Vec::new();
        }
        backward.into_iter().rev().map(Node::unwrapped).collect()
    }

    fn operands(&self) -> Vec<Node> {
        let operands = self.results.operands_in_play(self.reached).into_iter();
        operands
            .map(|reached| Node {
                results: self.results.clone(),
                reached,
                is_read_as_pool: false,
            })
            .collect()
    }

    fn is_same_operator(&self, other: &Node) -> bool {
        matches!((self.written(), other.written()), (Kind::Infix { operator, .. }, Kind::Infix { operator: other, .. }) if operator == other)
    }

    fn unwrapped(mut self) -> Self {
        while matches!(
            self.written(),
            Kind::Parentheses(_)
                | Kind::Prefix(Prefix::Plus, _)
                | Kind::Hoisted { .. }
                | Kind::Use {
                    of: Used::Argument | Used::Parameter,
                    ..
                }
        ) {
            self = self.operands().remove(0);
        }
        self
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node")
            .field("kind", &self.kind())
            .field("span", &self.span())
            .field("total", &self.total())
            .finish_non_exhaustive()
    }
}

/// The kind of a modifier that is a node of its own.
fn step_kind(step: Step<NodeId>) -> NodeKind {
    match step {
        Step::Draw(Draw::Explode(_)) => NodeKind::Explode,
        Step::Draw(Draw::Reroll(_)) => NodeKind::Reroll,
        Step::Draw(Draw::RerollAbove(_)) => NodeKind::ForceReroll,
        Step::Again(_) => NodeKind::Again,
        Step::Select(Selection::Take {
            part: TakenPart::Highest,
            ..
        }) => NodeKind::Highest,
        Step::Select(Selection::Take {
            part: TakenPart::Lowest,
            ..
        }) => NodeKind::Lowest,
        Step::Select(Selection::Take {
            part: TakenPart::Middle,
            ..
        }) => NodeKind::Middle,
        Step::Score(score) if score.failure == FailureRule::Never => NodeKind::Successes,
        Step::Score(_) => NodeKind::SuccessFail,
        Step::Show(Show::Sort(_)) => NodeKind::Sort,
        Step::Draw(Draw::Wild(_) | Draw::Unique(_) | Draw::Landing(_) | Draw::Wave(_))
        | Step::Filter(_)
        | Step::Value(_)
        | Step::Map(_)
        | Step::Select(Selection::Ranks { .. })
        | Step::Show(Show::Mark(_))
        | Step::Subtracted => NodeKind::Modified,
    }
}

fn infix_kind(operator: Infix) -> NodeKind {
    match operator {
        Infix::Apply(Binary::Add) => NodeKind::Add,
        Infix::Apply(Binary::Subtract) => NodeKind::Sub,
        Infix::Apply(Binary::Multiply) => NodeKind::Mul,
        Infix::Apply(Binary::Remainder) => NodeKind::Modulo,
        Infix::Apply(Binary::Power) => NodeKind::Power,
        Infix::Apply(Binary::Compare(Compare::Equal)) => NodeKind::Equal,
        Infix::Apply(Binary::Compare(Compare::NotEqual)) => NodeKind::NotEqual,
        Infix::Apply(Binary::Compare(Compare::Less)) => NodeKind::Less,
        Infix::Apply(Binary::Compare(Compare::AtMost)) => NodeKind::AtMost,
        Infix::Apply(Binary::Compare(Compare::Greater)) => NodeKind::Greater,
        Infix::Apply(Binary::Compare(Compare::AtLeast)) => NodeKind::AtLeast,
        Infix::Apply(Binary::Divide(_)) | Infix::FloorDivide => NodeKind::Div,
        Infix::Apply(Binary::Min) => NodeKind::Min,
        Infix::Apply(Binary::Max) => NodeKind::Max,
        Infix::AddToEach => NodeKind::ArrayAdd,
        Infix::SubtractFromEach => NodeKind::ArraySub,
        Infix::Range => NodeKind::Range,
        Infix::Join => NodeKind::Extend,
        Infix::And => NodeKind::And,
        Infix::Or => NodeKind::Or,
    }
}

fn function_kind(function: Function) -> NodeKind {
    match function {
        Function::Abs => NodeKind::Abs,
        Function::Min => NodeKind::Min,
        Function::Max => NodeKind::Max,
        Function::Floor => NodeKind::Floor,
        Function::Ceil => NodeKind::Ceil,
        Function::Round => NodeKind::Round,
        Function::Repeat => NodeKind::Repeat,
        Function::Count => NodeKind::Count,
        Function::Nth => NodeKind::Nth,
        Function::Commonest => NodeKind::Commonest,
        Function::Each => NodeKind::Each,
        Function::Distinct => NodeKind::Distinct,
        Function::Sets => NodeKind::Sets,
        Function::Runs => NodeKind::Runs,
        Function::Without => NodeKind::Without,
        Function::Deal => NodeKind::Deal,
        Function::Choose(Player::Own) => NodeKind::Choose,
        Function::Choose(Player::Rival) => NodeKind::Rival,
        Function::Sum => NodeKind::Sum,
        Function::Trunc => NodeKind::Trunc,
        Function::Sign => NodeKind::Sign,
        Function::Pow => NodeKind::Power,
        Function::Matches(_) => NodeKind::Matches,
    }
}
