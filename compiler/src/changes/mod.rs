//! Advantage and critical hits: a pass from syntax to syntax, between parsing and checking.
//!
//! It gives the tree that the longer spelling would have, so no later stage knows of it.

mod advantage;
mod critical;
mod direction;

use dicevm_vm::{Fallible, Span};

use crate::syntax::{Kind, NodeId, Syntax};
use crate::warnings::Warnings;
use crate::{DialectSpec, Settings};

/// What the host asks of an expression, beyond its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Which of two d20s counts in place of the first lone one.
    pub advantage: Option<Keep>,
    /// Whether the terms of the total have twice their dice.
    pub is_critical: bool,
}

impl Changes {
    /// With the advantage that the text itself asks for. Advantage and disadvantage cancel.
    #[inline]
    pub(crate) fn with_written(self, written: Option<Keep>) -> Self {
        let advantage = match (self.advantage, written) {
            (Some(asked), Some(written)) if asked != written => None,
            (asked, written) => asked.or(written),
        };
        Self { advantage, ..self }
    }
}

/// Which of two dice counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Keep {
    Higher,
    Lower,
}

#[cold]
pub(crate) fn apply(
    changes: Changes,
    syntax: Box<Syntax>,
    settings: &Settings,
    warnings: &mut Warnings,
) -> Fallible<Box<Syntax>> {
    let d20s = match changes.advantage {
        Some(keep) => advantage::d20s_to_change(&syntax, keep, settings, warnings)?,
        None => Vec::new(),
    };
    let mut doubled = if changes.is_critical {
        critical::terms_of_total(&syntax)
    } else {
        Vec::new()
    };
    if changes.is_critical && doubled.is_empty() {
        let message = "a critical hit changes nothing here, since no dice only add to the total";
        warnings.add_in_any_dialect(syntax[syntax.root()].span, message.to_owned());
    }
    // A d20 with advantage is an attack and not damage, so it is not doubled as well.
    doubled.retain(|id| d20s.binary_search(id).is_err());
    let is_doubled = critical::doubled_pools(&syntax, &doubled)?;

    let keeps_first = DialectSpec::of(settings.dialect).has_avrae_advantage;
    syntax.rewritten(|tree, id, mut kind| {
        if let Kind::Dice {
            count,
            bare,
            modifiers,
            ..
        } = &mut kind
        {
            if let Some(keep) = changes
                .advantage
                .filter(|_| d20s.binary_search(&id).is_ok())
            {
                *count = Some(add_number(tree, 2, count_span(tree, *count, *bare)));
                *modifiers = advantage::with_keep(tree, *modifiers, keep, keeps_first, *bare);
            } else if is_doubled[id as usize] {
                let dice = count.map_or(Some(1), |count| number_meant(tree, count, settings));
                *count = Some(critical::twice(tree, *count, *bare));
                *modifiers = critical::keeping_twice(tree, *modifiers, dice)?;
            }
        } else if let Kind::Modified { modifiers, .. }
        | Kind::Group {
            ranking: modifiers, ..
        } = &mut kind
            && is_doubled[id as usize]
        {
            *modifiers = critical::keeping_twice(tree, *modifiers, None)?;
        }
        Ok(kind)
    })
}

fn add_number(tree: &mut Syntax, number: i64, span: Span) -> NodeId {
    tree.add(Kind::Number(number), span)
}

/// The text of the count of the dice whose text is `bare`, which is empty if none was written.
fn count_span(tree: &Syntax, count: Option<NodeId>, bare: Span) -> Span {
    count.map_or(
        Span {
            end: bare.start,
            ..bare
        },
        |count| tree[count].span,
    )
}

/// What a node stands for, past parentheses, names and calls.
fn meant(syntax: &Syntax, mut id: NodeId) -> Kind {
    while let Kind::Parentheses(inner)
    | Kind::Name { value: inner }
    | Kind::Use { body: inner, .. } = syntax[id].kind
    {
        id = inner;
    }
    syntax[id].kind
}

/// The number that a node stands for, if that is a literal or a parameter.
fn number_meant(syntax: &Syntax, id: NodeId, settings: &Settings) -> Option<i64> {
    let kind = meant(syntax, id);
    if let Kind::Number(number) = kind {
        Some(number)
    } else if let Kind::Parameter(index) = kind {
        Some(settings.parameters[index].1)
    } else {
        None
    }
}
