//! Advantage and disadvantage: the first lone d20 becomes two, of which one is kept.

use dicevm_vm::{Draw, Fallible, Numbering, Selection, Span, Step};

use super::{Keep, add_number, direction, meant, number_meant};
use crate::syntax::{Function, Kind, Manner, Modifier, Modifiers, NodeId, Syntax, WrittenDie};
use crate::warnings::{Warnings, ambiguous};
use crate::{DialectSpec, Settings};

/// The d20s that become two, in the order of the nodes. Refuses a roll that keeping one of two would not change as asked.
pub(super) fn d20s_to_change(
    syntax: &Syntax,
    keep: Keep,
    settings: &Settings,
    warnings: &mut Warnings,
) -> Fallible<Vec<NodeId>> {
    let follows_avrae = DialectSpec::of(settings.dialect).has_avrae_advantage;
    let is_lone_d20: Vec<_> = (0..=syntax.root())
        .map(|id| is_lone_d20(syntax, id, settings))
        .collect();
    let mut holds_one = Vec::with_capacity(syntax.size());
    for id in 0..=syntax.root() {
        holds_one.push(
            is_lone_d20[id as usize]
                || syntax
                    .operands(id)
                    .iter()
                    .any(|&part| holds_one[part as usize]),
        );
    }
    let d20s = first_d20s(syntax, &is_lone_d20, &holds_one);
    let name = if keep == Keep::Higher {
        "advantage"
    } else {
        "disadvantage"
    };
    let choices = "write `2d20kh1` to keep the higher of two, or `2d20kl1` for the lower";
    if d20s.is_empty() {
        let whole = syntax[syntax.root()].span;
        let message = format!("{name} changes nothing here, since there is no lone `d20`");
        let has_it_already = (0..=syntax.root()).any(|id| keeps_d20_so(syntax, id, keep, settings));
        if !follows_avrae && !has_it_already {
            return Err(ambiguous(
                whole,
                format!("{message}; roll without it, or {choices}"),
            ));
        }
        warnings.add_in_any_dialect(whole, message);
    } else if !follows_avrae {
        if let Some(id) = (0..=syntax.root()).find(|&id| ranks_d20s(syntax, id, &holds_one)) {
            let message = format!(
                "this already picks one of several d20s, so {name} is not clear; roll without it, or {choices}"
            );
            return Err(ambiguous(syntax[id].span, message));
        }
        if let Some(id) = direction::favouring_low(syntax, &d20s) {
            let message = format!(
                "a low d20 seems to be the better here, so {name} is not clear; roll without it, and {choices}"
            );
            return Err(ambiguous(syntax[id].span, message));
        }
    }
    Ok(d20s)
}

/// The first lone d20, or that of each branch if it stands in one. They are in the order of the nodes.
fn first_d20s(syntax: &Syntax, is_lone_d20: &[bool], holds_one: &[bool]) -> Vec<NodeId> {
    let mut found = Vec::new();
    let mut waiting = vec![syntax.root()];
    while let Some(id) = waiting.pop() {
        if is_lone_d20[id as usize] {
            found.push(id);
            continue;
        }
        let operands = syntax.operands(id);
        let is_in_branches = matches!(syntax[id].kind, Kind::If { .. } | Kind::Match { .. })
            && !holds_one[operands[0] as usize];
        let holders = operands
            .into_iter()
            .filter(|&part| holds_one[part as usize]);
        waiting.extend(holders.take(if is_in_branches { usize::MAX } else { 1 }));
    }
    found.sort_unstable();
    found
}

/// The count and the modifiers of a node that is a term of d20s.
fn as_d20s(syntax: &Syntax, id: NodeId, settings: &Settings) -> Option<(i64, Modifiers)> {
    let Kind::Dice {
        count,
        die: WrittenDie::Sides(sides, Numbering::FromOne),
        modifiers,
        ..
    } = syntax[id].kind
    else {
        return None;
    };
    let count = count.map_or(Some(1), |count| number_meant(syntax, count, settings))?;
    (number_meant(syntax, sides, settings) == Some(20)).then_some((count, modifiers))
}

fn is_lone_d20(syntax: &Syntax, id: NodeId, settings: &Settings) -> bool {
    let is_wild = |modifier: &Modifier| matches!(modifier.step, Step::Draw(Draw::Wild(_)));
    as_d20s(syntax, id, settings)
        .is_some_and(|(count, modifiers)| count == 1 && !syntax[modifiers].iter().any(is_wild))
}

/// Whether a node is d20s that lose their worse end, as `keep` would have it.
fn keeps_d20_so(syntax: &Syntax, id: NodeId, keep: Keep, settings: &Settings) -> bool {
    let keeps_so = |modifier: &Modifier| {
        let Step::Select(selection) = modifier.step else {
            return false;
        };
        let kept_of_three = selection.map(|_| 1).window(3);
        if keep == Keep::Higher {
            kept_of_three.end == 3
        } else {
            kept_of_three.start == 0
        }
    };
    as_d20s(syntax, id, settings)
        .is_some_and(|(_, modifiers)| syntax[modifiers].iter().any(keeps_so))
}

/// Whether a node picks among several lone d20s, as `max(1d20, 1d20)` and `{1d20, 1d20}kh1` do.
fn ranks_d20s(syntax: &Syntax, id: NodeId, holds_one: &[bool]) -> bool {
    let members = if let Kind::Call(Function::Max | Function::Min, members) = syntax[id].kind {
        members
    } else if let Kind::Modified { pool, modifiers } = syntax[id].kind
        && let Kind::Group { members, .. } | Kind::List(members) = meant(syntax, pool)
        && syntax[modifiers]
            .iter()
            .any(|modifier| matches!(modifier.step, Step::Select(_)))
    {
        members
    } else {
        return false;
    };
    syntax[members]
        .iter()
        .filter(|&&member| holds_one[member as usize])
        .count()
        > 1
}

/// Adds the keep after the modifiers that only decide what each die shows, such as rerolls. It comes
/// before an explosion, whose extra dice it would otherwise drop. Some dialects have it first of all.
pub(super) fn with_keep(
    tree: &mut Syntax,
    modifiers: Modifiers,
    keep: Keep,
    is_first: bool,
    bare: Span,
) -> Modifiers {
    let one = Some(add_number(tree, 1, bare));
    let (keep_high, keep_low) = if keep == Keep::Higher {
        (one, None)
    } else {
        (None, one)
    };
    let step = Selection::Ranks {
        keep_high,
        keep_low,
        drop_low: None,
        drop_high: None,
    }
    .into();
    let changes_a_face = |modifier: &&Modifier| {
        let properties = modifier.step.properties();
        matches!(modifier.step, Step::Draw(_) | Step::Map(_))
            && properties.treats_dice_apart
            && !properties.adds_dice
    };
    let mut all = tree[modifiers].to_vec();
    let place = if is_first {
        0
    } else {
        all.iter().take_while(changes_a_face).count()
    };
    if let Some(next) = all
        .get_mut(place)
        .filter(|next| next.manner == Manner::WithPrevious)
    {
        next.manner = Manner::Alone;
    }
    all.insert(place, Modifier::new(step, bare));
    tree.add_modifiers(all)
}
