//! The one place where the grammar asks what an operand is: `(2d6)x-1` explodes and then subtracts,
//! while `(2d6+3)x-1` multiplies by -1.

use dicevm_vm::Step;

use super::Parser;
use crate::syntax::{Function, Infix, Kind, NodeId, Prefix};

impl Parser<'_> {
    /// Whether a node is written as a pool. Each node is looked at once, and only if this is asked.
    pub(super) fn is_written_as_pool(&mut self, id: NodeId) -> bool {
        for next in self.pools.len() as NodeId..=id {
            let is_pool = |operand: NodeId| self.pools[operand as usize];
            let answer = match self.tree[next].kind {
                Kind::Dice { modifiers, .. } | Kind::Modified { modifiers, .. } => !self.tree
                    [modifiers]
                    .iter()
                    .any(|modifier| matches!(modifier.step, Step::Score(_))),
                Kind::List(_) | Kind::Group { .. } | Kind::Copies { .. } => true,
                Kind::Call(function, _) => function == Function::Repeat,
                Kind::Infix { operator, .. } => {
                    matches!(
                        operator,
                        Infix::Join | Infix::AddToEach | Infix::SubtractFromEach
                    )
                }
                Kind::Prefix(operator, operand) => operator != Prefix::Not && is_pool(operand),
                Kind::Parentheses(inner)
                | Kind::Name { value: inner }
                | Kind::Given { value: inner, .. }
                | Kind::Let { body: inner, .. }
                | Kind::Use { body: inner, .. } => is_pool(inner),
                Kind::If {
                    then, otherwise, ..
                } => is_pool(then) && is_pool(otherwise),
                Kind::Match { arms, .. } => self.tree[arms].iter().all(|arm| is_pool(arm.value)),
                // What these give is at most a list, which cannot explode.
                Kind::Field { .. } | Kind::Bound { .. } | Kind::For { .. } | Kind::Loop { .. } => {
                    false
                }
                Kind::Number(_)
                | Kind::Word(_)
                | Kind::Record(_)
                | Kind::Decimal { .. }
                | Kind::Parameter(_)
                | Kind::Total { .. }
                | Kind::Hoisted { .. } => false,
            };
            self.pools.push(answer);
        }
        self.pools[id as usize]
    }
}
