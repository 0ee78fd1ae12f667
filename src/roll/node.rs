//! The tree of a roll, with each node's result.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use dicevm_compiler::tree::{Die, Function, Infix, Kind, NodeId, Prefix, Tree};
use dicevm_vm::{Binary, Compare, Failure, Numbering, Part, Selection, Step, Unary};

use super::outcomes::{OutcomeId, Outcomes};
use crate::Dialect;

/// A node in the tree of a roll. Parentheses and branches that were not taken have none.
///
/// ```
/// let roll = dicevm::Roller::new().trace_faces(&dicevm::compile("2d6+1")?, &[3, 5])?;
/// let sum = roll.tree();
/// assert_eq!((sum.name(), sum.total()), ("Add", Some(9)));
/// assert_eq!(sum.children()[0].values(), Some(vec![3, 5]));
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone)]
pub struct Node {
    outcomes: Arc<Outcomes>,
    id: NodeId,
    /// `None` inside a constant.
    outcome: Option<OutcomeId>,
}

impl Node {
    pub(super) fn root(outcomes: Outcomes) -> Self {
        Self { id: outcomes.program.tree().root, outcome: Some(0), outcomes: Arc::new(outcomes) }.unwrapped()
    }

    fn tree(&self) -> &Tree {
        self.outcomes.program.tree()
    }

    /// What the node does, such as `Add`, `Highest` or `If`.
    ///
    /// `Roll` is dice whose count and sides are written out, `Number` a literal or parameter, and
    /// `Name` a name. These three have no children.
    pub fn name(&self) -> &'static str {
        let tree = self.tree();
        match &tree[self.id].kind {
            Kind::Number | Kind::Decimal { .. } | Kind::Parameter => "Number",
            Kind::Name { .. } => "Name",
            _ if self.is_term() && self.children().is_empty() => "Roll",
            Kind::Dice { die: Die::Sides(_, Numbering::Signed) | Die::Faces(_), .. }
                if self.outcomes.program.dialect() == Dialect::Pydice =>
            {
                "FudgeDice"
            }
            Kind::Modified { step: Step::Wild { .. }, .. } => "WildDice",
            _ if self.is_term() => "Dice",
            Kind::Modified { step, .. } => step_name(step, self.outcomes.program.dialect() == Dialect::Pydice),
            Kind::Prefix(Prefix::Not, _) => "Not",
            Kind::Prefix(Prefix::Apply(Unary::NegateOdd), _) => "AddEvenSubOdd",
            Kind::Prefix(..) => "Negate",
            Kind::Infix { operator, .. } => infix_name(*operator),
            Kind::Call(function, _) => function_name(*function),
            Kind::List(_) => "Array",
            Kind::Group { .. } => "Group",
            Kind::If { .. } => "If",
            Kind::Let { .. } => "Let",
            _ => "Total",
        }
    }

    /// The bytes of the expression that the node is.
    pub fn span(&self) -> Range<usize> {
        self.tree()[self.id].span.range()
    }

    /// The node's result as a number. A step of exact arithmetic has none, nor has a comparison
    /// that `count` applies to each element.
    pub fn total(&self) -> Option<i64> {
        let total = self.outcome.map_or(self.tree()[self.id].value, |outcome| self.outcomes[outcome].total);
        total.filter(|_| !self.tree().is_fraction(self.id))
    }

    /// The kept elements, where the result is a pool or a list with no target.
    pub fn values(&self) -> Option<Vec<i64>> {
        self.outcomes.elements(self.outcome?)
    }

    /// The operands that were rolled, in written order. A chain of one operator is one node.
    pub fn children(&self) -> Vec<Node> {
        let tree = self.tree();
        let mut later = Vec::new();
        let mut first = self.clone();
        loop {
            let mut operands = first.operands();
            if !operands.first().is_some_and(|operand| self.absorbs(operand.id)) {
                later.extend(operands.into_iter().rev());
                break;
            }
            later.extend(operands.drain(1..).rev());
            first = operands.remove(0);
        }
        let is_written_out =
            self.is_term() && later.iter().all(|operand| matches!(tree[operand.id].kind, Kind::Number));
        later.into_iter().rev().filter(|_| !is_written_out).map(Node::unwrapped).collect()
    }

    fn operands(&self) -> Vec<Node> {
        let operands = self.outcomes.operands(self.id, self.outcome).into_iter();
        let is_constant = self.outcome.is_none() || self.tree()[self.id].value.is_some();
        operands
            .filter(|(_, outcome)| is_constant || outcome.is_some())
            .map(|(id, outcome)| Node { outcomes: self.outcomes.clone(), id, outcome })
            .collect()
    }

    /// Whether a first operand is shown as part of this node.
    fn absorbs(&self, operand: NodeId) -> bool {
        match (&self.tree()[self.id].kind, &self.tree()[operand].kind) {
            (Kind::Infix { operator, .. }, Kind::Infix { operator: inner, .. }) => operator == inner,
            (Kind::Modified { .. }, _) => self.tree()[operand].note.is_none(),
            _ => false,
        }
    }

    /// Whether the node is dice, with any modifiers that are shown as part of them.
    fn is_term(&self) -> bool {
        let mut id = self.id;
        while let Kind::Modified { pool, .. } = self.tree()[id].kind
            && self.absorbs(pool)
        {
            id = pool;
        }
        matches!(self.tree()[id].kind, Kind::Dice { .. })
    }

    fn unwrapped(mut self) -> Self {
        while matches!(
            self.tree()[self.id].kind,
            Kind::Parentheses(_) | Kind::Prefix(Prefix::Plus, _) | Kind::Hoisted { .. }
        ) {
            self = self.operands().remove(0);
        }
        self
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node")
            .field("name", &self.name())
            .field("span", &self.span())
            .field("total", &self.total())
            .finish_non_exhaustive()
    }
}

/// Outside the pydice dialect, all the modifiers after a parenthesis are one node.
fn step_name(step: &Step<NodeId>, is_one_step: bool) -> &'static str {
    match step {
        _ if !is_one_step => "Modified",
        Step::Explode { .. } => "Explode",
        Step::Reroll { .. } => "Reroll",
        Step::RerollAbove { .. } => "ForceReroll",
        Step::Again { .. } => "Again",
        Step::Select(Selection::Take { part: Part::Highest, .. }) => "Highest",
        Step::Select(Selection::Take { part: Part::Lowest, .. }) => "Lowest",
        Step::Select(_) => "Middle",
        Step::Score { failure: Failure::Never, .. } => "Successes",
        Step::Score { .. } => "SuccessFail",
        _ => "Sort",
    }
}

fn infix_name(operator: Infix) -> &'static str {
    match operator {
        Infix::Apply(Binary::Add) => "Add",
        Infix::Apply(Binary::Subtract) => "Sub",
        Infix::Apply(Binary::Multiply) => "Mul",
        Infix::Apply(Binary::Remainder) => "Modulo",
        Infix::Apply(Binary::Power) => "Power",
        Infix::Apply(Binary::Compare(Compare::Equal)) => "Equal",
        Infix::Apply(Binary::Compare(Compare::NotEqual)) => "NotEqual",
        Infix::Apply(Binary::Compare(Compare::Less)) => "Less",
        Infix::Apply(Binary::Compare(Compare::AtMost)) => "AtMost",
        Infix::Apply(Binary::Compare(Compare::Greater)) => "Greater",
        Infix::Apply(Binary::Compare(Compare::AtLeast)) => "AtLeast",
        Infix::Apply(_) => "Div",
        Infix::Shift(false) => "ArrayAdd",
        Infix::Shift(true) => "ArraySub",
        Infix::Join => "Extend",
        Infix::And => "And",
        Infix::Or => "Or",
    }
}

fn function_name(function: Function) -> &'static str {
    match function {
        Function::Abs => "Abs",
        Function::Min => "Min",
        Function::Max => "Max",
        Function::Floor => "Floor",
        Function::Ceil => "Ceil",
        Function::Round => "Round",
        Function::Repeat => "Repeat",
        Function::Count => "Count",
        Function::Nth => "Nth",
        Function::Commonest => "Commonest",
    }
}
