//! The parameters that a text leaves open, and the part that each plays in it.
//!
//! Most values change the program: they choose a kernel, fold a branch or make a spelling ambiguous. Two parts are
//! known not to, so that one program serves for every value. Both are read from the syntax, as the parser sees no values.

use std::collections::BTreeSet;

use dicevm_vm::{Binary, Fallible, Span};

use crate::syntax::{Infix, Kind, ModifierDoubt, NodeId, Summand, Syntax};
use crate::{DialectSpec, Prompt, Settings, SourceMap, lexer, parser, paste, text, warnings};

/// A parameter that has no value yet.
#[derive(Clone, Debug)]
pub struct OpenParameter {
    /// In its plain form.
    pub name: String,
    /// What all its uses have in common.
    pub role: Role,
}

/// What a parameter does, in the sum that is the whole expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is only added or subtracted, as in `1d20 + @bonus`. So it shifts the total by its value times this.
    Shift(i64),
    /// It is only the count of dice that are added or subtracted. These are the places of those dice, less their modifiers.
    Count(Vec<Span>),
    /// Anything else.
    Other,
}

/// The prompts that `source` comes to with the values in the `settings`, in order of first appearance.
pub fn prompts(source: &str, settings: &Settings) -> Fallible<Vec<Prompt>> {
    let dialect = DialectSpec::of(settings.dialect);
    let Some(spelling) = dialect.pastes else {
        return Ok(Vec::new());
    };
    let text = text::Text::new(source, dialect, settings.limits)?;
    Ok(paste::paste(&text, spelling, settings)?.1.prompts)
}

/// The parameters of `source` that the `settings` do not give, in order of first appearance.
pub fn open_parameters(
    source: &str,
    settings: &Settings,
    map: &mut SourceMap,
) -> Fallible<Vec<OpenParameter>> {
    let dialect = DialectSpec::of(settings.dialect);
    let text = text::Text::new(source, dialect, settings.limits)?;
    if let Some(spelling) = dialect.pastes {
        let missing = paste::paste(&text, spelling, settings)?
            .1
            .missing
            .into_iter();
        return Ok(missing
            .map(|missing| OpenParameter {
                name: missing.name,
                role: Role::Other,
            })
            .collect());
    }
    let texts = settings
        .rules
        .files()
        .iter()
        .map(|file| &*file.text.plain)
        .chain([&*text.plain]);
    let mut names: BTreeSet<_> = texts
        .flat_map(|text| text.split('@').skip(1))
        .map(lexer::dotted_word)
        .collect();
    let given = settings
        .parameters
        .iter()
        .map(|(name, _)| name)
        .chain(settings.text_parameters.iter().map(|(name, _)| name));
    given.for_each(|name| _ = names.remove(name.as_str()));

    // Any of them may be used, so the parser is given them all.
    let names = names
        .into_iter()
        .filter(|name| name.starts_with(char::is_alphabetic));
    let parameters: Vec<_> = settings
        .parameters
        .iter()
        .cloned()
        .chain(names.map(|name| (name.to_owned(), 0)))
        .collect();
    let with_all = Settings {
        parameters: &parameters,
        ..*settings
    };
    let syntax = parser::parse(
        &text,
        &with_all,
        map,
        &mut warnings::Warnings::new(dialect),
        None,
    )?;

    // A fraction may be rounded toward 0, so what is added to it is no shift.
    let has_fractions = dialect.exact.is_some();
    let mut roles = if has_fractions {
        vec![Role::Other; parameters.len()]
    } else {
        roles(&syntax, parameters.len())
    };
    let open = syntax
        .parameters
        .iter()
        .filter(|&&index| index >= settings.parameters.len());
    let describe = |&index: &usize| OpenParameter {
        name: parameters[index].0.clone(),
        role: std::mem::replace(&mut roles[index], Role::Other),
    };
    Ok(open.map(describe).collect())
}

/// The uses of one parameter.
#[derive(Clone, Default)]
struct Uses {
    all: usize,
    added: usize,
    subtracted: usize,
    as_count: Vec<Span>,
}

/// The role of each of so many `parameters`.
fn roles(syntax: &Syntax, parameters: usize) -> Vec<Role> {
    let mut uses = vec![Uses::default(); parameters];
    for id in 0..=syntax.root() {
        if let Kind::Parameter(index) = syntax[id].kind {
            uses[index].all += 1;
        }
    }
    for Summand {
        node,
        is_subtracted,
    } in all_summands(syntax)
    {
        if let Kind::Parameter(index) = syntax[node].kind {
            *(if is_subtracted {
                &mut uses[index].subtracted
            } else {
                &mut uses[index].added
            }) += 1;
        } else if let Kind::Dice { count: Some(count), bare, modifiers, die: _ } = syntax[unscaled(syntax, node)].kind
            && let Kind::Parameter(index) = syntax[syntax.unwrapped(count)].kind
            // Whether `(@n)d20>1d20` is refused depends on the count.
            && !syntax[modifiers].iter().any(|it| matches!(it.doubt, Some(ModifierDoubt::DropAfterPoint { .. })))
        {
            uses[index].as_count.push(bare);
        }
    }
    let role = |Uses {
                    all,
                    added,
                    subtracted,
                    as_count,
                }| match all {
        _ if all == added + subtracted => Role::Shift(added as i64 - subtracted as i64),
        _ if all == as_count.len() => Role::Count(as_count),
        _ => Role::Other,
    };
    uses.into_iter().map(role).collect()
}

/// A node without the literals that multiply it.
fn unscaled(syntax: &Syntax, mut node: NodeId) -> NodeId {
    let is_literal = |node: NodeId| matches!(syntax[node].kind, Kind::Number(_));
    while let Kind::Infix {
        operator: Infix::Apply(Binary::Multiply),
        left,
        right,
        doubt: None,
        ..
    } = syntax[node].kind
        && (is_literal(left) || is_literal(right))
    {
        node = syntax.unwrapped(if is_literal(left) { right } else { left });
    }
    node
}

/// The summands of the whole expression, with those of the sums in parentheses among them.
fn all_summands(syntax: &Syntax) -> Vec<Summand> {
    let mut sums: Vec<(NodeId, bool)> = vec![(syntax.root(), false)];
    let mut found = Vec::new();
    while let Some((sum, is_negated)) = sums.pop() {
        for Summand {
            node,
            is_subtracted,
        } in syntax.summands(sum)
        {
            let is_subtracted = is_subtracted != is_negated;
            if let Kind::Parentheses(inner) = syntax[node].kind {
                sums.push((inner, is_subtracted));
            } else {
                found.push(Summand {
                    node,
                    is_subtracted,
                });
            }
        }
    }
    found
}
