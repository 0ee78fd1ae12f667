//! The kind of a tree, as the manual gives it. The tree is taken to be well formed.

use super::tree::{Expr, Fields};

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number,
    Pool,
    Word,
    Shown,
    Record(Fields<Kind>),
}

/// A later name hides an earlier one.
pub type Scope = Vec<(String, Kind)>;

pub fn field<'a, T>(fields: &'a [(&'static str, T)], name: &str) -> Option<&'a T> {
    fields
        .iter()
        .find(|(known, _)| *known == name)
        .map(|(_, value)| value)
}

impl Kind {
    /// None, unless it is a record.
    pub fn fields(&self) -> &[(&'static str, Kind)] {
        if let Self::Record(fields) = self {
            fields
        } else {
            &[]
        }
    }

    /// The kind of two branches. A pool beside a number is its total, and a missing field is a number.
    fn beside(self, other: Self) -> Self {
        let (Self::Record(ours), Self::Record(theirs)) = (&self, &other) else {
            return if self == other { self } else { Self::Number };
        };
        let all = ours.iter().chain(
            theirs
                .iter()
                .filter(|(name, _)| field(ours, name).is_none()),
        );
        let kind_in = |fields, name| field(fields, name).cloned().unwrap_or(Self::Number);
        Self::Record(
            all.map(|&(name, _)| (name, kind_in(ours, name).beside(kind_in(theirs, name))))
                .collect(),
        )
    }

    /// The kind of many of these: the sum of records, or else the list of totals.
    fn gathered(self) -> Self {
        if let Self::Record(_) = self {
            self.beside(Self::Record(Vec::new()))
        } else {
            Self::Pool
        }
    }
}

/// What the test, the next state and the result of a loop see.
pub fn scope_of_loop(state: &Fields<Expr>, outer: &Scope) -> Scope {
    let fields = state
        .iter()
        .map(|(name, value)| (name.to_string(), value.kind(outer)));
    outer
        .iter()
        .cloned()
        .chain(fields)
        .chain([("rounds".to_owned(), Kind::Number)])
        .collect()
}

impl Expr {
    pub fn kind(&self, scope: &Scope) -> Kind {
        let with = |name: &str, kind| [scope.clone(), vec![(name.to_owned(), kind)]].concat();
        let record = |fields: &Fields<Expr>| {
            Kind::Record(
                fields
                    .iter()
                    .map(|(name, value)| (*name, value.kind(scope)))
                    .collect(),
            )
        };
        match self {
            Self::Number(_) | Self::Count(..) => Kind::Number,
            Self::Word(_) => Kind::Word,
            Self::Name(name) => scope
                .iter()
                .rfind(|(known, _)| known == name)
                .unwrap()
                .1
                .clone(),
            Self::Parameter(_, value) => value.kind(scope),
            Self::Notation(_, kind) => kind.clone(),
            Self::Dice(..) | Self::Keep(..) | Self::Operator(_, "," | "|" | "..", _) => Kind::Pool,
            Self::SymbolDice(_, faces) => faces
                .iter()
                .map(|face| face.kind(scope))
                .reduce(Kind::beside)
                .unwrap(),
            Self::Operator(left, _, right) => match left.kind(scope) {
                record @ Kind::Record(_) => record.beside(right.kind(scope)).gathered(),
                _ => Kind::Number,
            },
            Self::Function("each", _) => Kind::Shown,
            Self::Function("repeat", arguments) => arguments[1].kind(scope).gathered(),
            Self::Function("distinct" | "sets" | "runs" | "without" | "deal", _) => Kind::Pool,
            Self::Function(..) => Kind::Number,
            Self::Record(fields) => record(fields),
            Self::Field(record, name) => field(record.kind(scope).fields(), name).unwrap().clone(),
            Self::If(_, then, otherwise) => then.kind(scope).beside(otherwise.kind(scope)),
            Self::Match(_, arms) => arms
                .iter()
                .map(|(_, value)| value.kind(scope))
                .reduce(Kind::beside)
                .unwrap(),
            Self::Let(name, value, body) => body.kind(&with(name, value.kind(scope))),
            Self::For {
                name,
                value: Some(value),
                ..
            } => value.kind(&with(name, Kind::Number)).gathered(),
            Self::For { value: None, .. } => Kind::Pool,
            Self::Loop {
                state,
                result: Some(result),
                ..
            } => result.kind(&scope_of_loop(state, scope)),
            Self::Loop {
                state,
                result: None,
                ..
            } => record(state),
            Self::Call(definition, given) => {
                let arguments = definition.arguments.iter().zip(given);
                let scope = arguments
                    .map(|(argument, value)| (argument.name.to_owned(), value.kind(scope)));
                definition.body.kind(&scope.collect())
            }
        }
    }
}
