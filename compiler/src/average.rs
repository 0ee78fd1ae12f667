//! The average that the crate `dicexp` prints, which is not the mean once there is a division.

use dicevm_vm::{Binary, with_stack};

use crate::tree::{Die, Infix, Kind, NodeId, Prefix, Tree};

/// The expression's value with each die at its mean and `/` as real division, if that is finite.
pub fn real_average(tree: &Tree) -> Option<f64> {
    walk(tree, tree.root).filter(|average| average.is_finite())
}

fn walk(tree: &Tree, id: NodeId) -> Option<f64> {
    let of = |id| with_stack(|| walk(tree, id));
    Some(match tree[id].kind {
        Kind::Number | Kind::Parameter => tree[id].value? as f64,
        Kind::Dice { count, die: Die::Sides(sides, _) } => count.map_or(Some(1.0), of)? * (of(sides)? + 1.0) / 2.0,
        Kind::Parentheses(inner) | Kind::Prefix(Prefix::Plus, inner) | Kind::Hoisted { body: inner, .. } => of(inner)?,
        Kind::Prefix(_, inner) => 0.0 - of(inner)?,
        Kind::Infix { operator: Infix::Apply(operator), left, right, .. } => match operator {
            Binary::Add => of(left)? + of(right)?,
            Binary::Subtract => of(left)? - of(right)?,
            Binary::Multiply => of(left)? * of(right)?,
            _ => of(left)? / of(right)?,
        },
        _ => return None,
    })
}
