//! The average that the crate `dicexp` prints, which is not the mean once there is a division.

use dicevm_vm::Binary;

use crate::TypeTable;
use crate::syntax::{Infix, Kind, NodeId, Prefix, Syntax, WrittenDie};

/// The expression's value with each die at its mean and `/` as real division, if that is finite and
/// the expression has only what that crate's notation has.
pub fn real_average(syntax: &Syntax, facts: &TypeTable) -> Option<f64> {
    let mut averages: Vec<f64> = Vec::with_capacity(syntax.size());
    for id in 0..=syntax.root() {
        let of = |operand: NodeId| averages[operand as usize];
        averages.push(match syntax[id].kind {
            Kind::Number(_) | Kind::Parameter(_) => facts[id].value? as f64,
            Kind::Dice {
                count,
                die: WrittenDie::Sides(sides, _),
                ..
            } => count.map_or(1.0, of) * (of(sides) + 1.0) / 2.0,
            Kind::Parentheses(inner)
            | Kind::Prefix(Prefix::Plus, inner)
            | Kind::Hoisted { body: inner, .. }
            | Kind::Use { body: inner, .. } => of(inner),
            Kind::Prefix(Prefix::Minus, inner) => 0.0 - of(inner),
            Kind::Infix {
                operator: Infix::Apply(Binary::Add),
                left,
                right,
                ..
            } => of(left) + of(right),
            Kind::Infix {
                operator: Infix::Apply(Binary::Subtract),
                left,
                right,
                ..
            } => of(left) - of(right),
            Kind::Infix {
                operator: Infix::Apply(Binary::Multiply),
                left,
                right,
                ..
            } => of(left) * of(right),
            Kind::Infix {
                operator: Infix::Apply(Binary::Divide(_)),
                left,
                right,
                ..
            } => of(left) / of(right),
            Kind::Decimal { .. }
            | Kind::Name { .. }
            | Kind::Dice { .. }
            | Kind::Modified { .. }
            | Kind::Total { .. }
            | Kind::Prefix(..)
            | Kind::Infix { .. }
            | Kind::List(_)
            | Kind::Group { .. }
            | Kind::Call(..)
            | Kind::If { .. }
            | Kind::Word(_)
            | Kind::Record(_)
            | Kind::Field { .. }
            | Kind::Bound { .. }
            | Kind::For { .. }
            | Kind::Loop { .. }
            | Kind::Match { .. }
            | Kind::Given { .. }
            | Kind::Copies { .. }
            | Kind::Let { .. } => return None,
        });
    }
    averages.pop().filter(|average| average.is_finite())
}
