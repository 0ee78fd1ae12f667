//! The dialect of the Python package `d20`, which Avrae rolls with.
//!
//! ```text
//! operand   = number | parameter | ( [ count ] "d" sides | "(" [ members ] ")" ) { operation }
//! operation = operator selector
//! ```
//!
//! Operations run as they are written, but neighbours with the same operator are one.

use dicevm_vm::{
    Binary, Choice, Compare, Effect, Explode, Extras, Fallible, Filter, Map, Point, Reroll, Span,
    Step, Test, Wave,
};

use super::{Grammar, Rank, TabletopPrecedence};
use crate::lexer::Token;
use crate::parser::{Parser, Surroundings};
use crate::syntax::{Infix, Kind, Modifier, NodeId};

const fn comparison(symbol: &'static str, compare: Compare) -> super::Operator {
    (
        symbol,
        Infix::Apply(Binary::Compare(compare)),
        TabletopPrecedence::Compare,
    )
}

static GRAMMAR: Grammar = Grammar {
    operators: &[
        ("//", Infix::FloorDivide, TabletopPrecedence::Product),
        comparison("==", Compare::Equal),
        comparison("!=", Compare::NotEqual),
        comparison("<=", Compare::AtMost),
        comparison(">=", Compare::AtLeast),
        comparison("<", Compare::Less),
        comparison(">", Compare::Greater),
    ],
    operand: |parser| parser.d20_operand(),
    // As in `1d20 *sneaks*`.
    starts_comment: |parser| {
        parser
            .rest()
            .strip_prefix('*')
            .is_some_and(|after| !starts_operand(after))
    },
    has_usual_powers: true,
};

fn starts_operand(text: &str) -> bool {
    let text = text.trim_ascii_start();
    let is_sides = |next: char| next.is_ascii_digit() || next == '%';
    text.is_empty()
        || text.starts_with(|next: char| next.is_ascii_digit() || "(.+-@".contains(next))
        || text
            .strip_prefix('d')
            .is_some_and(|after| after.starts_with(is_sides))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum D20Operator {
    Keep,
    Drop,
    RerollOnce,
    Reroll,
    AddOne,
    Explode,
    Minimum,
    Maximum,
}

/// A parenthesis takes only the first two.
const OPERATORS: [(&str, D20Operator); 8] = [
    ("k", D20Operator::Keep),
    ("p", D20Operator::Drop),
    ("ro", D20Operator::RerollOnce),
    ("rr", D20Operator::Reroll),
    ("ra", D20Operator::AddOne),
    ("e", D20Operator::Explode),
    ("mi", D20Operator::Minimum),
    ("ma", D20Operator::Maximum),
];

#[derive(Clone, Copy)]
enum Selector {
    Value(Compare),
    Highest,
    Lowest,
}

const SELECTORS: [(&str, Selector); 4] = [
    ("h", Selector::Highest),
    ("l", Selector::Lowest),
    ("<", Selector::Value(Compare::Less)),
    (">", Selector::Value(Compare::Greater)),
];

struct D20Operation {
    operator: D20Operator,
    selectors: Vec<(Selector, i64)>,
    written: Span,
}

impl Parser<'_> {
    pub(crate) fn d20(&mut self) -> Fallible<NodeId> {
        let expression = self.d20_arithmetic()?;
        self.trailing_comment(0, self.plain.len())?;
        Ok(expression)
    }

    pub(crate) fn d20_arithmetic(&mut self) -> Fallible<NodeId> {
        self.arithmetic(&GRAMMAR)
    }

    /// Whether the next `len` bytes were typed in lower case, as this dialect's letters must be.
    fn is_lower_case(&self, len: usize) -> bool {
        let end = self.plain.ceil_char_boundary(self.next.start + len);
        !self
            .text
            .typed(self.text.span(self.next.start, end))
            .contains(char::is_uppercase)
    }

    fn d20_operand(&mut self) -> Fallible<NodeId> {
        let start = self.next.start;
        let die_is_next = |parser: &Self| parser.die_is_next(&[]) && parser.is_lower_case(1);
        match self.next.token {
            Token::Open => self.set(),
            Token::At => self.parameter(),
            Token::Letter if die_is_next(self) => self.d20_dice(None, start),
            Token::Number => {
                let number = self.literal()?;
                if !self.spaced() && die_is_next(self) {
                    return self.d20_dice(Some(number), start);
                }
                // `2.` is 2.
                self.touching(&[(".", ())])?;
                Ok(number)
            }
            _ => self.plain_operand(&[]),
        }
    }

    fn d20_dice(&mut self, count: Option<NodeId>, start: usize) -> Fallible<NodeId> {
        self.take(1)?;
        let (die, ends) = if self.touching(&[("%", ())])?.is_some() {
            (
                self.listed_die((0..100).step_by(10), self.since(start)),
                (0, 90),
            )
        } else {
            let (sides, span) = self
                .touching_digits()?
                .ok_or_else(|| self.lacks(start, "its sides in digits", "6"))?;
            let node = self.tree.add(Kind::Number(sides), span);
            (self.die_of(count, node), (1, sides))
        };
        let bare = self.since(start);
        let modifiers = self.operations(&OPERATORS, Some(ends))?;
        Ok(self.add_dice(count, die, bare, modifiers, start))
    }

    /// Plain parentheses pass their operations on to any dice or set in them. Anything else is a set of one.
    fn set(&mut self) -> Fallible<NodeId> {
        let start = self.next.start;
        let (members, has_comma) =
            self.bracketed(Token::Close, Surroundings::default(), |parser| {
                let mut members = Vec::new();
                let mut has_comma = false;
                while parser.next.token != Token::Close {
                    members.push(parser.d20_arithmetic()?);
                    if !parser.eat(Token::Comma)? {
                        break;
                    }
                    has_comma = true;
                }
                Ok((members, has_comma))
            })?;
        let bare = self.since(start);
        let modifiers = self.operations(&OPERATORS[..2], None)?;
        let is_pool = |node| {
            matches!(
                self.tree[self.tree.unwrapped(node)].kind,
                Kind::Dice { .. } | Kind::Group { .. } | Kind::Modified { .. }
            )
        };
        match members[..] {
            [inner] if !has_comma && (modifiers.is_empty() || is_pool(inner)) => {
                let parentheses = self.tree.add(Kind::Parentheses(inner), bare);
                Ok(self.add_after(parentheses, modifiers))
            }
            _ => Ok(self.add_group(&members, bare, modifiers)),
        }
    }

    /// Reads any operations, on dice whose faces have these `ends`.
    fn operations(
        &mut self,
        operators: &[(&str, D20Operator)],
        ends: Option<(i64, i64)>,
    ) -> Fallible<Vec<Modifier>> {
        let mut operations: Vec<D20Operation> = Vec::new();
        loop {
            let start = self.next.start;
            let operator = if self.is_lower_case(2) {
                self.touching(operators)?
            } else {
                None
            };
            let Some(operator) = operator else { break };
            let is_clamp = matches!(operator, D20Operator::Minimum | D20Operator::Maximum);
            let selector = self.touching(if is_clamp { &[] } else { &SELECTORS })?;
            let (number, _) = self
                .touching_digits()?
                .ok_or_else(|| self.lacks(start, "a number", "2"))?;
            let selector = (selector.unwrap_or(Selector::Value(Compare::Equal)), number);
            let written = self.since(start);
            match operations.last_mut() {
                Some(last) if last.operator == operator && !is_clamp => {
                    last.selectors.push(selector);
                    last.written = last.written.to(written);
                }
                _ => operations.push(D20Operation {
                    operator,
                    selectors: vec![selector],
                    written,
                }),
            }
        }
        let mut modifier = |operation: &D20Operation| {
            let step = self
                .usual_step(operation, ends)
                .map_or_else(|| general_step(operation), Ok);
            Ok(Modifier::new(
                step.map_err(|problem| problem.at(operation.written))?,
                operation.written,
            ))
        };
        operations.iter().map(&mut modifier).collect()
    }

    /// The step for an operation that other dialects have too, and that so has the quickest kernels.
    fn usual_step(
        &mut self,
        operation: &D20Operation,
        ends: Option<(i64, i64)>,
    ) -> Option<Step<NodeId>> {
        let &[(selector, number)] = &operation.selectors[..] else {
            return None;
        };
        let mut node = || self.tree.add(Kind::Number(number), operation.written);
        // What would never end is an error here only once a die is picked, and the usual steps refuse it at once.
        let ends_somewhere = |compare| {
            let stops = Test::new(compare, number).opposite();
            ends.is_some_and(|(low, high)| stops.passes(low) || stops.passes(high))
        };
        let mut point = |compare| {
            Some(Point {
                compare,
                number: node(),
            })
        };
        Some(match (operation.operator, selector) {
            (D20Operator::RerollOnce, Selector::Value(compare)) => Reroll {
                when: point(compare),
                once: true,
            }
            .into(),
            (D20Operator::Reroll, Selector::Value(compare)) if ends_somewhere(compare) => Reroll {
                when: point(compare),
                once: false,
            }
            .into(),
            (D20Operator::Explode, Selector::Value(compare)) if ends_somewhere(compare) => {
                Explode {
                    when: point(compare),
                    extras: Extras::Waves,
                    penetrates: false,
                }
                .into()
            }
            (D20Operator::Keep, Selector::Highest) => Rank::KeepHigh.of(node()),
            (D20Operator::Keep, Selector::Lowest) => Rank::KeepLow.of(node()),
            (D20Operator::Drop, Selector::Highest) => Rank::DropHigh.of(node()),
            (D20Operator::Drop, Selector::Lowest) => Rank::DropLow.of(node()),
            (D20Operator::Minimum, _) => Map::AtLeast(node()).into(),
            (D20Operator::Maximum, _) => Map::AtMost(node()).into(),
            _ => return None,
        })
    }
}

fn general_step(operation: &D20Operation) -> Fallible<Step<NodeId>> {
    let mut choice = Choice::default();
    for &(selector, number) in &operation.selectors {
        let dice = u32::try_from(number).unwrap_or(u32::MAX);
        match selector {
            Selector::Value(compare) => choice.points.push(Point { compare, number })?,
            Selector::Highest => choice.highest = choice.highest.max(dice),
            Selector::Lowest => choice.lowest = choice.lowest.max(dice),
        }
    }
    let wave = |effect| Wave { choice, effect }.into();
    Ok(match operation.operator {
        D20Operator::Keep | D20Operator::Drop => Filter {
            choice,
            keeps: operation.operator == D20Operator::Keep,
            scale: None,
        }
        .into(),
        D20Operator::RerollOnce => wave(Effect::ReplaceOnce { cap: None }),
        D20Operator::Reroll => wave(Effect::ReplaceUntilNone),
        D20Operator::AddOne => wave(Effect::Add {
            repeats: false,
            cap: Some(1),
        }),
        D20Operator::Explode => wave(Effect::Add {
            repeats: true,
            cap: None,
        }),
        D20Operator::Minimum | D20Operator::Maximum => unreachable!("a clamp is a usual step"),
    })
}
