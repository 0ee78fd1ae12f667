//! Which way a d20 is good for whoever rolls it, as far as the text says.

use dicevm_vm::{Binary, Compare, Step};

use super::meant;
use crate::syntax::{Infix, Kind, NodeId, Prefix, Syntax};

/// How a result moves as the d20 rises: 1 if it rises too, -1 if it falls, and 0 if neither is known.
type Slope = i8;

/// The node that favours a low roll of the `d20s`, if no other favours a high one.
pub(super) fn favouring_low(syntax: &Syntax, d20s: &[NodeId]) -> Option<NodeId> {
    let mut slopes: Vec<Slope> = Vec::with_capacity(syntax.size());
    // For each comparison, how its chance to be true moves.
    let mut tests: Vec<Slope> = vec![0; syntax.size()];
    for id in 0..=syntax.root() {
        let slope_of = |node: NodeId| slopes[node as usize];
        let kind = syntax[id].kind;
        let slope = if let Kind::Dice { modifiers, .. } = kind {
            let target = syntax[modifiers]
                .iter()
                .find_map(|modifier| target_of(&modifier.step));
            Slope::from(d20s.binary_search(&id).is_ok()) * target.map_or(1, slope_of_test)
        } else if let Kind::Modified { pool, modifiers } = kind {
            slope_of(pool)
                * syntax[modifiers]
                    .iter()
                    .find_map(|modifier| target_of(&modifier.step))
                    .map_or(1, slope_of_test)
        } else if let Kind::Infix {
            operator: Infix::Apply(Binary::Compare(compare)),
            left,
            right,
            ..
        } = kind
        {
            tests[id as usize] =
                slope_of_test(compare) * (slope_of(left) - slope_of(right)).signum();
            0
        } else if let Kind::Infix {
            operator: Infix::Apply(Binary::Subtract),
            left,
            right,
            ..
        } = kind
        {
            (slope_of(left) - slope_of(right)).signum()
        } else if let Kind::Prefix(Prefix::Minus, operand) = kind {
            -slope_of(operand)
        } else if let Kind::Prefix(Prefix::Not, operand) = kind {
            tests[syntax.unwrapped(operand) as usize] *= -1;
            0
        } else if let Kind::If {
            condition,
            then,
            otherwise,
        } = kind
        {
            // The test of `if r < 12 then 0 else 2d6` is for a miss.
            if matches!(meant(syntax, then), Kind::Number(0)) {
                tests[syntax.unwrapped(condition) as usize] *= -1;
            }
            tests[id as usize] = slope_of(condition);
            (slope_of(then) + slope_of(otherwise)).signum()
        } else if let Kind::Name { value: inner }
        | Kind::Let { body: inner, .. }
        | Kind::Given { value: inner, .. }
        | Kind::Use { body: inner, .. } = kind
        {
            slope_of(inner)
        } else {
            syntax
                .operands(id)
                .iter()
                .map(|&operand| i64::from(slope_of(operand)))
                .sum::<i64>()
                .signum() as Slope
        };
        slopes.push(slope);
    }
    let root = syntax.root() as usize;
    tests[root] += slopes[root];
    let favours_high = tests.iter().any(|&slope| slope > 0);
    tests
        .iter()
        .position(|&slope| slope < 0)
        .filter(|_| !favours_high)
        .map(|id| id as NodeId)
}

fn target_of(step: &Step<NodeId>) -> Option<Compare> {
    if let Step::Score(score) = step {
        Some(score.success.compare)
    } else {
        None
    }
}

fn slope_of_test(compare: Compare) -> Slope {
    match compare {
        Compare::Greater | Compare::AtLeast => 1,
        Compare::Less | Compare::AtMost => -1,
        Compare::Equal | Compare::NotEqual => 0,
    }
}
