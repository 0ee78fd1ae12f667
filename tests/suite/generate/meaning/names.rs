//! The names that a part of a tree sees.

use super::value::Value;
use crate::generate::kind::Kind;
use crate::generate::tree::Expr;

#[derive(Clone)]
pub enum Binding<'a> {
    Rolled(Value),
    /// An argument marked `roll`, with its caller's names.
    Afresh(&'a Expr, Names<'a>),
    /// In a branch that is only looked at.
    Unrolled(Kind),
}

/// A later name hides an earlier one.
#[derive(Clone, Default)]
pub struct Names<'a>(Vec<(&'static str, Binding<'a>)>);

impl<'a> Names<'a> {
    pub fn get(&self, name: &str) -> &Binding<'a> {
        &self.0.iter().rfind(|(known, _)| *known == name).unwrap().1
    }

    pub fn and(mut self, name: &'static str, binding: Binding<'a>) -> Self {
        self.0.push((name, binding));
        self
    }

    pub fn with(&self, values: impl IntoIterator<Item = (&'static str, Value)>) -> Self {
        values
            .into_iter()
            .fold(self.clone(), |names, (name, value)| {
                names.and(name, Binding::Rolled(value))
            })
    }

    pub fn kind_of(&self, tree: &Expr) -> Kind {
        let kind = |binding: &Binding| match binding {
            Binding::Rolled(value) => value.kind(),
            Binding::Afresh(tree, names) => names.kind_of(tree),
            Binding::Unrolled(kind) => kind.clone(),
        };
        tree.kind(
            &self
                .0
                .iter()
                .map(|(name, binding)| (name.to_string(), kind(binding)))
                .collect(),
        )
    }

    /// The kind of each branch that may give `tree` its value.
    pub fn branches(&self, tree: &'a Expr) -> Vec<Kind> {
        let unrolled = |value| Binding::Unrolled(self.kind_of(value));
        match tree {
            Expr::If(_, then, otherwise) => {
                [self.branches(then), self.branches(otherwise)].concat()
            }
            Expr::Match(_, arms) => arms
                .iter()
                .flat_map(|(_, value)| self.branches(value))
                .collect(),
            Expr::Let(name, value, body) => self.clone().and(name, unrolled(value)).branches(body),
            Expr::Name(name) => match self.get(name) {
                Binding::Afresh(tree, names) => names.branches(tree),
                Binding::Rolled(_) | Binding::Unrolled(_) => vec![self.kind_of(tree)],
            },
            Expr::Call(definition, given) => {
                let bindings = definition
                    .arguments
                    .iter()
                    .zip(given)
                    .map(|(argument, value)| {
                        let afresh = Binding::Afresh(value, self.clone());
                        (
                            argument.name,
                            if argument.is_rolled_afresh {
                                afresh
                            } else {
                                unrolled(value)
                            },
                        )
                    });
                Self(bindings.collect()).branches(&definition.body)
            }
            _ => vec![self.kind_of(tree)],
        }
    }
}
