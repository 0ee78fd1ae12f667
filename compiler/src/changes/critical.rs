//! Critical hits: twice the dice in each term of the total, and twice as many of them kept or dropped.
//!
//! Dice that decide something are left alone: a count, sides, a modifier's number or a condition.
//! Those that a name or a field holds are doubled only if no use of it decides anything.

use std::collections::HashMap;

use dicevm_vm::{Binary, Fallible, Selection, Span, Step};
use smallvec::SmallVec;

use super::{add_number, count_span, meant};
use crate::syntax::{
    FieldId, Function, Infix, Kind, Modifiers, NodeId, Prefix, Syntax, WrittenDie,
};
use crate::warnings::ambiguous;

/// What a node's result is used for. Of several uses, the greatest holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum DiceRole {
    Adds,
    Decides,
}

/// A node's result, or only one field of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CriticalPart {
    node: NodeId,
    field: Option<FieldId>,
}

impl CriticalPart {
    fn whole(node: NodeId) -> Self {
        Self { node, field: None }
    }
}

type Uses = SmallVec<[(CriticalPart, DiceRole); 4]>;

/// The terms to double, in the order of the nodes.
pub(super) fn terms_of_total(syntax: &Syntax) -> Vec<NodeId> {
    let loop_names = values_of_loop_names(syntax);
    let mut roles = HashMap::new();
    let mut waiting = vec![(CriticalPart::whole(syntax.root()), DiceRole::Adds)];
    // A role only ever rises, so each part is looked at twice at most, even around a loop.
    while let Some((part, role)) = waiting.pop() {
        if roles.get(&part).is_some_and(|&known| known >= role) {
            continue;
        }
        roles.insert(part, role);
        waiting.extend(uses(syntax, part, role));
        waiting.extend(
            loop_names
                .get(&part.node)
                .into_iter()
                .flatten()
                .map(|&value| (value, role)),
        );
    }
    let only_adds = |id| roles.get(&CriticalPart::whole(id)) == Some(&DiceRole::Adds);
    (0..=syntax.root())
        .filter(|&id| only_adds(id) && has_dice_that_add(syntax, id))
        .collect()
}

/// For each name of a loop's state, the fields that give it its first value and its next.
fn values_of_loop_names(syntax: &Syntax) -> HashMap<NodeId, [CriticalPart; 2]> {
    let mut values = HashMap::new();
    for id in 0..=syntax.root() {
        if let Kind::Loop {
            state, names, next, ..
        } = syntax[id].kind
            && let Kind::Record(fields) = meant(syntax, state)
        {
            for (&name, field) in syntax[names].iter().zip(&syntax[fields]) {
                values.insert(
                    name,
                    [state, next].map(|node| CriticalPart {
                        node,
                        field: Some(field.name),
                    }),
                );
            }
        }
    }
    values
}

/// What a `part` with this `role` uses, each with the role that this gives it.
fn uses(syntax: &Syntax, part: CriticalPart, role: DiceRole) -> Uses {
    let operands = syntax.operands(part.node);
    let decides = |node| (CriticalPart::whole(node), DiceRole::Decides);
    let gives = |node| (CriticalPart { node, ..part }, role);
    let all_but = |is_deciding: &dyn Fn(usize) -> bool| {
        let use_of = |(place, &operand)| {
            if is_deciding(place) {
                decides(operand)
            } else {
                gives(operand)
            }
        };
        operands.iter().enumerate().map(use_of).collect()
    };
    match syntax[part.node].kind {
        Kind::Name { value: body } | Kind::Let { body, .. } | Kind::Use { body, .. } => {
            Uses::from_iter([gives(body)])
        }
        Kind::Field { record, name, .. } => Uses::from_iter([(
            CriticalPart {
                node: record,
                field: Some(name),
            },
            role,
        )]),
        Kind::Record(fields) => {
            let read = syntax[fields]
                .iter()
                .filter(|field| part.field.is_none_or(|name| name == field.name));
            read.map(|field| (CriticalPart::whole(field.value), role))
                .collect()
        }
        Kind::Loop {
            test,
            result: Some(result),
            ..
        } => Uses::from_iter([decides(test), gives(result)]),
        Kind::Call(Function::Count, _)
            if let Kind::Infix {
                operator: Infix::Apply(Binary::Compare(_)),
                left,
                right,
                ..
            } = syntax[syntax.unwrapped(operands[0])].kind =>
        {
            let is_number_first =
                matches!(meant(syntax, left), Kind::Number(_) | Kind::Parameter(_));
            let (pool, number) = if is_number_first {
                (right, left)
            } else {
                (left, right)
            };
            Uses::from_iter([gives(pool), decides(number)])
        }
        Kind::Dice { .. }
        | Kind::Prefix(Prefix::Not, _)
        | Kind::Infix {
            operator: Infix::Apply(Binary::Compare(_)) | Infix::And | Infix::Or | Infix::Range,
            ..
        } => all_but(&|_| true),
        Kind::If { .. }
        | Kind::Match { .. }
        | Kind::Given { .. }
        | Kind::Copies { .. }
        | Kind::Call(Function::Repeat | Function::Deal, _) => all_but(&|place| place == 0),
        Kind::Call(Function::Choose(_), arguments) => {
            all_but(&|place| place + 1 < syntax[arguments].len())
        }
        Kind::Modified { .. }
        | Kind::Call(Function::Nth | Function::Without, _)
        | Kind::Infix {
            operator: Infix::AddToEach | Infix::SubtractFromEach,
            ..
        } => all_but(&|place| place > 0),
        Kind::Group { members, .. } => all_but(&|place| place >= syntax[members].len()),
        Kind::For { test: Some(_), .. } | Kind::Loop { .. } => all_but(&|place| place == 1),
        Kind::Number(_)
        | Kind::Decimal { .. }
        | Kind::Parameter(_)
        | Kind::Word(_)
        | Kind::Bound { .. }
        | Kind::Total { .. }
        | Kind::Parentheses(_)
        | Kind::Prefix(..)
        | Kind::Infix { .. }
        | Kind::List(_)
        | Kind::Call(..)
        | Kind::Hoisted { .. }
        | Kind::For { .. } => all_but(&|_| false),
    }
}

/// Whether a node is dice, and not a die with words on it.
fn has_dice_that_add(syntax: &Syntax, id: NodeId) -> bool {
    let Kind::Dice { die, .. } = syntax[id].kind else {
        return false;
    };
    let WrittenDie::Custom(faces) = die else {
        return true;
    };
    let mut face = meant(syntax, syntax[faces][0]);
    if let Kind::Copies { value, .. } = face {
        face = meant(syntax, value);
    }
    !matches!(face, Kind::Word(_))
}

/// For each node, whether its elements are the dice of `doubled` terms, so that its keeps and drops double too.
pub(super) fn doubled_pools(syntax: &Syntax, doubled: &[NodeId]) -> Fallible<Vec<bool>> {
    let mut is_doubled: Vec<bool> = Vec::with_capacity(syntax.size());
    for id in 0..=syntax.root() {
        let kind = syntax[id].kind;
        let operands = syntax.operands(id);
        let has_doubled = |nodes: &[NodeId]| nodes.iter().any(|&node| is_doubled[node as usize]);
        if picks_one_element(kind, &operands) && has_doubled(&operands[..1]) {
            let message = "a critical hit doubles these dice, but this would still take only one of them; \
                           write it with a keep, as in `2d6kh1`, or write out the doubled dice";
            return Err(ambiguous(syntax[id].span, message));
        }
        is_doubled.push(if let Kind::Dice { .. } = kind {
            doubled.binary_search(&id).is_ok()
        } else if let Kind::Group { members, ranking } = kind {
            !syntax[ranking].is_empty()
                && has_doubled(&syntax.terms_in_arithmetic(syntax[members][0]))
        } else {
            has_doubled(&sources_of_elements(kind, &operands))
        });
    }
    Ok(is_doubled)
}

fn picks_one_element(kind: Kind, operands: &[NodeId]) -> bool {
    matches!(kind, Kind::Call(Function::Nth | Function::Commonest, _)) && !operands.is_empty()
        || matches!(kind, Kind::Call(Function::Max | Function::Min, _)) && operands.len() == 1
}

/// The nodes whose elements a node of this `kind` passes on.
fn sources_of_elements(kind: Kind, operands: &[NodeId]) -> SmallVec<[NodeId; 4]> {
    if let Kind::Name { value: inner }
    | Kind::Parentheses(inner)
    | Kind::Modified { pool: inner, .. }
    | Kind::For { pool: inner, .. }
    | Kind::Infix {
        operator: Infix::AddToEach | Infix::SubtractFromEach,
        left: inner,
        ..
    }
    | Kind::Let { body: inner, .. }
    | Kind::Use { body: inner, .. }
    | Kind::Given { value: inner, .. }
    | Kind::Hoisted { body: inner, .. } = kind
    {
        SmallVec::from_slice(&[inner])
    } else if matches!(kind, Kind::If { .. } | Kind::Match { .. }) {
        operands[1..].into()
    } else if matches!(
        kind,
        Kind::Infix {
            operator: Infix::Join,
            ..
        }
    ) {
        operands.into()
    } else {
        SmallVec::new()
    }
}

/// The `modifiers` of a doubled pool, which keep and drop twice as many. The pool had so many `dice`, if that is known.
pub(super) fn keeping_twice(
    tree: &mut Syntax,
    modifiers: Modifiers,
    dice: Option<i64>,
) -> Fallible<Modifiers> {
    let mut all = tree[modifiers].to_vec();
    for modifier in &mut all {
        let written = modifier.written;
        if let Step::Select(Selection::Ranks {
            keep_high,
            keep_low,
            drop_low,
            drop_high,
        }) = &mut modifier.step
        {
            for amount in [keep_high, keep_low, drop_low, drop_high]
                .into_iter()
                .flatten()
            {
                *amount = twice(tree, Some(*amount), written);
            }
        } else if let Step::Select(Selection::Take { part, amount }) = &mut modifier.step {
            if amount.is_none() {
                let message = "a critical hit doubles how many dice this keeps, so write that number after it";
                let dice = dice.ok_or_else(|| ambiguous(written, message))?.max(0) as u64;
                let kept = Selection::Take {
                    part: *part,
                    amount: None,
                }
                .window(dice);
                *amount = Some(add_number(tree, (kept.end - kept.start) as i64, written));
            }
            *amount = Some(twice(tree, *amount, written));
        } else if let Step::Filter(filter) = &mut modifier.step {
            filter.choice.highest = filter.choice.highest.saturating_mul(2);
            filter.choice.lowest = filter.choice.lowest.saturating_mul(2);
        }
    }
    Ok(tree.add_modifiers(all))
}

/// Adds a node that is twice the `count` of the dice whose text is `bare`.
pub(super) fn twice(tree: &mut Syntax, count: Option<NodeId>, bare: Span) -> NodeId {
    let span = count_span(tree, count, bare);
    let Some(count) = count else {
        return add_number(tree, 2, span);
    };
    if let Kind::Number(number) = tree[count].kind
        && let Some(doubled) = number.checked_mul(2)
    {
        return add_number(tree, doubled, span);
    }
    // The total is taken first, so that a division in the count is rounded as it was.
    let written = Span {
        start: span.end,
        ..span
    };
    let left = tree.add(
        Kind::Total {
            inner: count,
            written,
            takes_number: true,
        },
        span,
    );
    let right = add_number(tree, 2, span);
    tree.add(
        Kind::Infix {
            operator: Infix::Apply(Binary::Multiply),
            left,
            right,
            written,
            doubt: None,
        },
        span,
    )
}
