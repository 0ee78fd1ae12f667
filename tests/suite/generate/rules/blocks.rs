//! The forms that branch, bind names or go round.

use std::rc::Rc;

use super::{SHOWN_FIELD, Shape, WORD_FIELD, WORDS, Want};
use crate::generate::Chooser;
use crate::generate::kind::{Kind, Scope, scope_of_loop};
use crate::generate::tree::{Argument, Arm, Definition, Expr, dice, operator};

/// They are few, and one is a field too, so they often hide one another.
const NAMES: [&str; 3] = ["n", "k", "a"];

impl Chooser<'_> {
    pub(super) fn block(&mut self, want: &Want, depth: u32) -> Expr {
        match self.below(12) {
            0 | 1 => Expr::If(
                self.test(depth).into(),
                self.rule(want, depth).into(),
                self.rule(want, depth).into(),
            ),
            2 | 3 => self.matching(want, depth),
            4 | 5 => {
                let bound = self.want();
                let value = self.rule(&bound, depth);
                self.binding_of(value, want, depth + 1)
            }
            6 | 7 => self.call(want, depth),
            8 => self.field_of_record(want, depth),
            _ => self.looping(want, depth),
        }
    }

    fn within<T>(&mut self, scope: Scope, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let built = build(self);
        self.scope = outer;
        built
    }

    fn scope_with(&self, name: &str, kind: Kind) -> Scope {
        [self.scope.clone(), vec![(name.to_owned(), kind)]].concat()
    }

    fn binding_of(&mut self, value: Expr, want: &Want, depth: u32) -> Expr {
        let name = self.one_of(&NAMES);
        let body = self.within(self.scope_with(name, value.kind(&self.scope)), |inner| {
            inner.rule(want, depth)
        });
        Expr::Let(name, value.into(), body.into())
    }

    fn field_of_record(&mut self, want: &Want, depth: u32) -> Expr {
        let shape = match want {
            Want::Word => Shape::with(&[WORD_FIELD]),
            Want::Shown => Shape::with(&[SHOWN_FIELD]),
            _ => self.shape(),
        };
        let record = self.rule(&Want::Record(shape), depth + 1);
        match record
            .kind(&self.scope)
            .fields()
            .iter()
            .rfind(|(_, kind)| want.is_met_by(kind))
        {
            Some((name, _)) => Expr::Field(record.into(), name),
            None => self.binding_of(record, want, depth),
        }
    }

    fn matching(&mut self, want: &Want, depth: u32) -> Expr {
        let (subject, mut arms) = if self.below(4) == 3 {
            (
                Want::Word,
                (0..=self.below(3))
                    .map(|_| Arm::Word(self.one_of(&WORDS)))
                    .collect(),
            )
        } else {
            (
                Want::Number,
                (0..=self.below(2)).map(|_| self.arm()).collect::<Vec<_>>(),
            )
        };
        match self.below(8) {
            // With these arms alone, a roll may fail.
            7 => {}
            5 | 6 if subject == Want::Number => arms.extend([Arm::UpTo(2), Arm::From(3)]),
            _ => arms.push(Arm::Else),
        }
        let subject = self.rule(&subject, depth);
        Expr::Match(
            subject.into(),
            arms.into_iter()
                .map(|arm| (arm, self.rule(want, depth)))
                .collect(),
        )
    }

    fn arm(&mut self) -> Arm {
        let number = self.literal();
        let width = self.whole("1 2 0", "5 100");
        self.one_of(&[
            Arm::Number(number),
            Arm::Between(number, number + width),
            Arm::From(number),
            Arm::UpTo(number),
        ])
    }

    /// Each element gives a number or a record.
    pub(super) fn for_each(&mut self, each: &Want, depth: u32) -> Expr {
        let name = self.one_of(&NAMES);
        let pool = self.rule(&Want::Pool, depth).into();
        self.within(self.scope_with(name, Kind::Number), |inner| {
            let test = (inner.below(2) == 1).then(|| inner.test(depth).into());
            let needs_value = test.is_none() || *each != Want::Number;
            let value =
                (needs_value || inner.below(2) == 1).then(|| inner.rule(each, depth.max(1)).into());
            Expr::For {
                name,
                pool,
                test,
                value,
            }
        })
    }

    /// Every loop is sure to end: by counting its rounds, by a die, or by wearing a field down.
    fn looping(&mut self, want: &Want, depth: u32) -> Expr {
        let (mut shape, result) = match want {
            Want::Record(shape) if self.below(2) == 0 => (shape.outside_next(), None),
            Want::Record(shape) => (self.shape(), Some(Want::Record(shape.outside_next()))),
            _ => (self.shape(), Some(want.clone())),
        };
        let wears_down = shape.optional.first() == Some(&"a") && self.below(3) == 2;
        shape.optional.retain(|&name| name != "a" || !wears_down);
        let mut state = self.fields(&shape, depth.saturating_sub(1));
        let change = Want::Record(Shape {
            needed: Vec::new(),
            optional: state.iter().map(|field| field.0).collect(),
        });
        if wears_down {
            state.push(("a", self.few(0)));
        }
        self.within(scope_of_loop(&state, &self.scope), |inner| {
            let name = |name: &str| Expr::Name(name.to_owned());
            let mut next = inner.rule(&change, depth + 1);
            let mut test = if wears_down {
                let wear = Expr::Record(vec![("a", operator(name("a"), "-", dice(1, 2)))]);
                next = Expr::If(
                    operator(dice(1, 4), ">", Expr::Number(1)).into(),
                    wear.into(),
                    next.into(),
                );
                operator(name("a"), ">", Expr::Number(0))
            } else if inner.below(4) == 3 {
                operator(dice(1, 4), "==", Expr::Number(1))
            } else {
                operator(name("rounds"), "<", inner.few(0))
            };
            if inner.below(3) == 2 {
                test = operator(test, "and", inner.test(depth));
            }
            let result = result.map(|want| inner.rule(&want, depth).into());
            Expr::Loop {
                state,
                test: test.into(),
                next: next.into(),
                result,
            }
        })
    }

    fn call(&mut self, want: &Want, depth: u32) -> Expr {
        if let Some(call) = self.call_again(want, depth) {
            return call;
        }
        let mut arguments = Vec::new();
        let mut given = Vec::new();
        for &name in &NAMES[..self.one_of(&[1, 2, 0, 3])] {
            let want = self.want();
            let value = self.rule(&want, depth);
            arguments.push(Argument {
                name,
                is_named: false,
                is_rolled_afresh: self.below(2) == 1,
                kind: value.kind(&self.scope),
            });
            given.push(value);
        }
        let scope = arguments
            .iter()
            .map(|argument| (argument.name.to_owned(), argument.kind.clone()))
            .collect();
        let named_by_caller = std::mem::take(&mut self.named);
        let body = self.within(scope, |inner| inner.rule(want, depth.max(1)));
        let named = std::mem::replace(&mut self.named, named_by_caller);
        // A definition would not be in use if only a `roll` argument that is never named called it.
        for (at, (argument, value)) in arguments.iter_mut().zip(&given).enumerate() {
            let is_leaf = matches!(value, Expr::Number(_) | Expr::Word(_) | Expr::Parameter(..));
            argument.is_named = named.contains(&at);
            argument.is_rolled_afresh &= is_leaf || argument.is_named;
        }
        let definition = Rc::new(Definition {
            name: format!("rule{}", self.definitions.len()),
            arguments,
            body,
        });
        self.definitions.push((definition.clone(), want.clone()));
        Expr::Call(definition, given)
    }

    /// Another use of a definition, which may give it a pool where the first gave it a number.
    fn call_again(&mut self, want: &Want, depth: u32) -> Option<Expr> {
        let is_particular = |argument: &Argument| {
            matches!(argument.kind, Kind::Record(_))
                || argument.is_rolled_afresh && !argument.is_named
        };
        let fits = |(known, gives): &&(Rc<Definition>, Want)| {
            gives == want && !known.arguments.iter().any(is_particular)
        };
        let definition = self.definitions.iter().rfind(fits)?.0.clone();
        let given = definition
            .arguments
            .iter()
            .map(|argument| match argument.kind {
                Kind::Pool => self.true_pool(depth),
                Kind::Word => self.rule(&Want::Word, depth),
                Kind::Shown => self.rule(&Want::Shown, depth),
                Kind::Number | Kind::Record(_) => self.rule(&Want::Number, depth),
            });
        let given = given.collect();
        Some(Expr::Call(definition, given))
    }
}
