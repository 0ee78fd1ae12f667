//! The dialects of the tabletops. Each has a file for its operands and modifiers, and this one has what they share.

mod d20;
mod foundry;
mod roll20;
mod roll20_modifiers;
mod rpg_dice_roller;
mod trailing;

use dicevm_vm::{Binary, Fallible, Numbering, Point, Problem, Rounding, Selection, Span, Step};

use super::Parser;
use crate::lexer::{self, Token};
use crate::syntax::{Function, Infix, Kind, Modifier, Modifiers, NodeId, Prefix, WrittenDie};
use crate::warnings::ambiguous;

/// How tightly an operator binds, loosest first. Only a power goes from the right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TabletopPrecedence {
    Compare,
    Sum,
    Product,
    Sign,
    Power,
}

type Operator = (&'static str, Infix, TabletopPrecedence);

const USUAL_OPERATORS: [Operator; 5] = [
    ("+", Infix::Apply(Binary::Add), TabletopPrecedence::Sum),
    ("-", Infix::Apply(Binary::Subtract), TabletopPrecedence::Sum),
    (
        "*",
        Infix::Apply(Binary::Multiply),
        TabletopPrecedence::Product,
    ),
    (
        "/",
        Infix::Apply(Binary::Divide(Rounding::Down)),
        TabletopPrecedence::Product,
    ),
    (
        "%",
        Infix::Apply(Binary::Remainder),
        TabletopPrecedence::Product,
    ),
];

/// The arithmetic of one dialect.
struct Grammar {
    /// Beside the usual ones, and tried before them.
    operators: &'static [Operator],
    operand: fn(&mut Parser) -> Fallible<NodeId>,
    /// Whether the operator that is next is only the start of a comment.
    starts_comment: fn(&Parser) -> bool,
    /// Whether it is known that `-2**2` is -4, and that `2**3**2` is 512.
    has_usual_powers: bool,
}

/// An operator whose right operand is being read.
struct PendingTabletopOperator {
    operation: TabletopOperation,
    written: Span,
    level: TabletopPrecedence,
}

enum TabletopOperation {
    Sign(Prefix),
    Infix(NodeId, Infix),
}

impl Parser<'_> {
    /// Reads operands and the operators around them. As in `operators`, no chain of those makes it recurse.
    fn arithmetic(&mut self, grammar: &Grammar) -> Fallible<NodeId> {
        let mut stack = Vec::new();
        loop {
            while let Token::Plus | Token::Minus = self.next.token {
                let sign = if self.next.token == Token::Plus {
                    Prefix::Plus
                } else {
                    Prefix::Minus
                };
                stack.push(PendingTabletopOperator {
                    operation: TabletopOperation::Sign(sign),
                    written: self.bump()?,
                    level: TabletopPrecedence::Sign,
                });
            }
            let leading_labels = std::mem::take(&mut self.labels);
            let mut operand = (grammar.operand)(self)?;
            self.tree.labels.extend(
                leading_labels
                    .into_iter()
                    .chain(self.labels.drain(..))
                    .map(|it| (operand, it)),
            );

            let mut operators = grammar.operators.iter().chain(&USUAL_OPERATORS);
            let next = operators
                .find(|it| self.rest().starts_with(it.0))
                .filter(|_| !(grammar.starts_comment)(self));
            let is_complete = |last: &mut PendingTabletopOperator| {
                next.is_none_or(|&(.., level)| {
                    level <= last.level && level < TabletopPrecedence::Power
                })
            };
            while let Some(PendingTabletopOperator {
                operation, written, ..
            }) = stack.pop_if(is_complete)
            {
                operand = match operation {
                    TabletopOperation::Sign(sign) => self.add_prefix(sign, written, operand),
                    TabletopOperation::Infix(left, operator) => {
                        self.add_infix(left, operator, written, operand)
                    }
                };
            }
            let Some(&(symbol, operator, level)) = next else {
                return Ok(operand);
            };
            if !grammar.has_usual_powers
                && stack
                    .last()
                    .is_some_and(|last| last.level >= TabletopPrecedence::Sign)
            {
                let message =
                    "it is not known which of these operators goes first there; add parentheses";
                return Err(ambiguous(self.next_span(), message));
            }
            stack.push(PendingTabletopOperator {
                operation: TabletopOperation::Infix(operand, operator),
                written: self.take(symbol.len())?,
                level,
            });
        }
    }

    /// Reads the first of these `spellings` that touches what came before, and gives what it means.
    fn touching<T: Copy>(&mut self, spellings: &[(&str, T)]) -> Fallible<Option<T>> {
        match spellings
            .iter()
            .find(|(spelling, _)| self.rest().starts_with(spelling))
            .filter(|_| !self.spaced())
        {
            Some(&(spelling, meaning)) => self.take(spelling.len()).map(|_| Some(meaning)),
            None => Ok(None),
        }
    }

    /// Reads the digits that touch what came before, if there are any. A point after them is not theirs.
    fn touching_digits(&mut self) -> Fallible<Option<(i64, Span)>> {
        let len = self.rest().bytes().take_while(u8::is_ascii_digit).count();
        if len == 0 || self.spaced() {
            return Ok(None);
        }
        let number = self.rest()[..len].parse().map_err(|_| self.too_large())?;
        Ok(Some((number, self.take(len)?)))
    }

    /// The same as a node.
    fn touching_literal(&mut self) -> Fallible<Option<NodeId>> {
        Ok(self
            .touching_digits()?
            .map(|(number, span)| self.tree.add(Kind::Number(number), span)))
    }

    /// Reads the number, the parenthesis or the call of one of these `functions` that is next.
    fn plain_operand(&mut self, functions: &[Function]) -> Fallible<NodeId> {
        match self.next.token {
            Token::Number => self.literal(),
            Token::Decimal => self.decimal(),
            Token::Open => self.parenthesised(self.dialect.parse_inside),
            Token::Letter => self.call_of(functions),
            _ => Err(self.missing_operand()),
        }
    }

    fn call_of(&mut self, functions: &[Function]) -> Fallible<NodeId> {
        let start = self.next.start;
        let word = lexer::word(self.rest());
        let function = functions
            .iter()
            .copied()
            .find(|function| function.name() == word);
        let is_call = self.token_after(word.len()) == Token::Open;
        let Some(function) = function.filter(|_| is_call) else {
            if !is_call || functions.is_empty() {
                return Err(self.missing_operand());
            }
            let span = self.text.span(start, start + word.len());
            let names: Vec<_> = functions.iter().map(|function| function.name()).collect();
            let found = self.text.quote(span);
            let names = names.join(", ");
            return Err(self.syntax(
                span,
                format!("there is no function `{found}`; those with exact results are {names}"),
            ));
        };
        self.take(word.len())?;
        let arguments = self.members(Token::Close, false)?;
        let arguments = self.tree.add_items(&arguments);
        Ok(self
            .tree
            .add(Kind::Call(function, arguments), self.since(start)))
    }

    /// Whether a `d` is next that starts a die and not a word. Some `letters` after it name dice too.
    fn die_is_next(&self, letters: &[char]) -> bool {
        self.rest().strip_prefix('d').is_some_and(|after| {
            after.starts_with(letters) || !after.starts_with(char::is_alphabetic)
        })
    }

    /// The die with these `sides`. No dice of no sides are worth 0, and are how a formula leaves a term out.
    fn die_of(&mut self, count: Option<NodeId>, sides: NodeId) -> WrittenDie {
        let is_zero = |node: NodeId| matches!(self.tree[node].kind, Kind::Number(0));
        let is_empty = count.is_some_and(is_zero) && is_zero(sides);
        WrittenDie::Sides(
            if is_empty {
                self.tree.add(Kind::Number(1), self.tree[sides].span)
            } else {
                sides
            },
            Numbering::FromOne,
        )
    }

    /// A die with these `faces`, whose text is `span`.
    fn listed_die(&mut self, faces: impl Iterator<Item = i64>, span: Span) -> WrittenDie {
        let faces: Vec<_> = faces
            .map(|face| self.tree.add(Kind::Number(face), span))
            .collect();
        WrittenDie::Custom(self.tree.add_items(&faces))
    }

    fn add_point(&mut self, point: Point, span: Span) -> Point<NodeId> {
        point.map(|number| self.tree.add(Kind::Number(number), span))
    }

    /// Adds a term whose text began at `start`.
    fn add_dice(
        &mut self,
        count: Option<NodeId>,
        die: WrittenDie,
        bare: Span,
        modifiers: Vec<Modifier>,
        start: usize,
    ) -> NodeId {
        let modifiers = self.tree.add_modifiers(modifiers);
        self.tree.add(
            Kind::Dice {
                count,
                die,
                bare,
                modifiers,
            },
            self.since(start),
        )
    }

    /// Adds a group of these `members`, whose text is `bare`, and the `modifiers` for their totals.
    fn add_group(&mut self, members: &[NodeId], bare: Span, modifiers: Vec<Modifier>) -> NodeId {
        let members = self.tree.add_items(members);
        let group = self.tree.add(
            Kind::Group {
                members,
                ranking: Modifiers::EMPTY,
            },
            bare,
        );
        self.add_after(group, modifiers)
    }

    /// Adds any `modifiers` that follow a `pool`, and have just been read.
    fn add_after(&mut self, pool: NodeId, modifiers: Vec<Modifier>) -> NodeId {
        if modifiers.is_empty() {
            return pool;
        }
        let span = self.tree[pool].span.to(self.since(self.last_end));
        let modifiers = self.tree.add_modifiers(modifiers);
        self.tree.add(Kind::Modified { pool, modifiers }, span)
    }

    /// The error for a modifier, read from `start`, that lacks what it `needs`, as `example` has it.
    #[cold]
    fn lacks(&self, start: usize, needs: &str, example: &str) -> Problem {
        let written = self.text.quote(self.since(start));
        self.syntax(
            self.since(start),
            format!("`{written}` needs {needs} straight after it, as in `{written}{example}`"),
        )
    }
}

/// A keep or a drop, at one end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rank {
    KeepHigh,
    KeepLow,
    DropLow,
    DropHigh,
}

impl Rank {
    fn of(self, amount: NodeId) -> Step<NodeId> {
        let [keep_high, keep_low, drop_low, drop_high] =
            [Self::KeepHigh, Self::KeepLow, Self::DropLow, Self::DropHigh]
                .map(|rank| (rank == self).then_some(amount));
        Selection::Ranks {
            keep_high,
            keep_low,
            drop_low,
            drop_high,
        }
        .into()
    }
}

const EQUAL_TO_ONE: Point = Point::equal_to(1);
