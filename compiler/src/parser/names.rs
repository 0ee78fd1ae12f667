//! Which names are in scope, and which words may be names.

use dicevm_vm::{ErrorKind, Fallible, Problem, Span};

use super::Parser;
use super::passage::Body;
use crate::lexer::{self, Token};
use crate::syntax::NodeId;

/// How many names may be in scope, beyond one for each level of nesting. Each use of a name searches
/// them all, and a file of rules has no length limit.
const MAX_NAMES: usize = 1_000;

/// What a name stands for.
#[derive(Clone)]
pub(super) enum NameMeaning {
    /// What this node gave.
    Value(NodeId),
    /// A `roll` argument, which is read again wherever it is named.
    Rolled(Body),
}

/// Names form chains from the innermost out, so a whole scope is just the place of its innermost name.
pub(super) type Scope = Option<usize>;

pub(super) struct Binding<'a> {
    name: &'a str,
    meaning: NameMeaning,
    outer: Scope,
    /// How many names are in scope, with this one.
    count: usize,
}

impl<'a> Parser<'a> {
    /// The names in scope, the innermost first.
    pub(super) fn names(&self) -> impl Iterator<Item = (&'a str, &NameMeaning)> {
        std::iter::successors(self.scope, |&place| self.bindings[place].outer)
            .map(|place| (self.bindings[place].name, &self.bindings[place].meaning))
    }

    /// Whether a word is a name or a definition here.
    pub(super) fn is_bound(&self, word: &str) -> bool {
        self.names().any(|(name, _)| name == word) || self.find_definition(word).is_some()
    }

    /// The scope that has these names inside the `outer` one.
    pub(super) fn scope_with(
        &mut self,
        outer: Scope,
        names: impl IntoIterator<Item = (&'a str, NameMeaning)>,
    ) -> Scope {
        names.into_iter().fold(outer, |outer, (name, meaning)| {
            let count = 1 + self.count_names(outer);
            self.bindings.push(Binding {
                name,
                meaning,
                outer,
                count,
            });
            Some(self.bindings.len() - 1)
        })
    }

    fn count_names(&self, scope: Scope) -> usize {
        scope.map_or(0, |place| self.bindings[place].count)
    }

    /// Reads something with more names in scope.
    pub(super) fn with_names<T>(
        &mut self,
        names: impl IntoIterator<Item = (&'a str, NodeId)>,
        read: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let outer = self.scope;
        self.scope = self.scope_with(
            outer,
            names
                .into_iter()
                .map(|(name, value)| (name, NameMeaning::Value(value))),
        );
        let most = MAX_NAMES.saturating_add(self.limits.nesting);
        if self.count_names(self.scope) > most {
            let message = format!("more than {most} names are in scope here, which is the limit");
            return Err(Problem::new(ErrorKind::Limit, message).at(self.next_span()));
        }
        let result = read(self);
        self.scope = outer;
        result
    }

    /// Reads the name that is next, which the `keyword` is to bind. It is written as in `form`.
    pub(super) fn new_name(&mut self, keyword: &str, form: &str) -> Fallible<(&'a str, Span)> {
        if self.next.token != Token::Letter {
            let message =
                format!("`{keyword}` needs a name that starts with a letter: write `{form}`");
            return Err(self.syntax(self.next_span(), message));
        }
        let name = lexer::word(self.rest());
        let written = self.take(name.len())?;
        self.refuse_as_name(name, written)?;
        Ok((name, written))
    }

    pub(super) fn refuse_as_name(&self, name: &str, written: Span) -> Fallible<()> {
        let reason = if lexer::starts_with_die(name) {
            "reads as dice"
        } else if lexer::keyword(name).is_some() {
            "is a keyword"
        } else {
            return Ok(());
        };
        Err(self.syntax(
            written,
            format!(
                "`{}` {reason}, so it cannot be a name",
                self.text.quote(written)
            ),
        ))
    }

    /// Reads the `=` after a name that is `written` as in `form`.
    pub(super) fn equals_sign(&mut self, written: Span, form: &str) -> Fallible<()> {
        if !self.rest().starts_with('=') || self.rest().starts_with("==") {
            return Err(self.cut_short(
                written,
                format!("`=` is missing after this name: write `{form}`"),
            ));
        }
        self.take(1).map(drop)
    }
}
