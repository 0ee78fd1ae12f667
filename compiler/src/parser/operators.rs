//! The prefix and infix operators of the standard dialect, read by precedence.
//!
//! An operator waits on a stack until one that binds less tightly, or the end, completes its right
//! operand. So no chain of operators makes the parser recurse.

use dicevm_vm::{Binary, Compare, Fallible, Rounding, Span};
use smallvec::SmallVec;

use super::standard::starts_with_call;
use super::{Parser, Surroundings};
use crate::lexer::{self, Token};
use crate::syntax::{Infix, Kind, NodeId, OperatorDoubt, Prefix};

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Or,
    And,
    Not,
    Compare,
    Range,
    Sum,
    Product,
    Shift,
    Prefix,
    Power,
}

/// An infix operator that is next in the text.
#[derive(Clone, Copy)]
struct StandardOperator {
    infix: Infix,
    level: Precedence,
    /// The loosest operator that its right operand may hold.
    right_level: Precedence,
    len: usize,
}

/// An operator whose right operand is being read.
struct PendingOperator {
    operation: InfixOperation,
    written: Span,
    right_level: Precedence,
}

enum InfixOperation {
    Prefix(Prefix),
    Infix {
        left: NodeId,
        operator: Infix,
        doubt: Option<OperatorDoubt>,
    },
}

type Stack = SmallVec<[PendingOperator; 4]>;

impl Parser<'_> {
    /// Reads operands and the operators around them, up to a `,` or `|`.
    #[inline]
    pub(super) fn infix(&mut self) -> Fallible<NodeId> {
        let first = self.operators()?;
        if self.next.token == Token::Letter {
            self.loosest_operators(first)
        } else {
            Ok(first)
        }
    }

    /// Reads any `of` and `given` after the `first` operand.
    fn loosest_operators(&mut self, first: NodeId) -> Fallible<NodeId> {
        let start = self.tree[first].span;
        let mut value = first;
        if self.eat_keyword("of")? {
            let copied = self.operators()?;
            let span = start.to(self.tree[copied].span);
            value = self.tree.add(
                Kind::Copies {
                    count: first,
                    value: copied,
                },
                span,
            );
        }
        while lexer::starts_with_word(self.rest(), "given") {
            let written = self.take("given".len())?;
            let test = self.within(
                Surroundings {
                    tests: true,
                    ..self.context
                },
                Self::operators,
            )?;
            let span = start.to(self.tree[test].span);
            value = self.tree.add(
                Kind::Given {
                    value,
                    test,
                    written,
                },
                span,
            );
        }
        Ok(value)
    }

    /// Reads a chain of the operators that have a [`Precedence`].
    fn operators(&mut self) -> Fallible<NodeId> {
        let mut stack = Stack::new();
        loop {
            self.prefixes(&mut stack)?;
            let mut operand = self.labelled_operand()?;
            let next = self.operator();
            while let Some(waiting) = stack.last()
                && next.is_none_or(|next| next.level < waiting.right_level)
            {
                if waiting.is_comparison()
                    && next.is_some_and(|next| next.level == Precedence::Compare)
                {
                    return Err(self.syntax(
                        self.next_span(),
                        "comparisons do not chain; join them with `and`, as in `let n = 1d20 in 5 < n and n < 10`",
                    ));
                }
                if waiting.is_range() && next.is_some_and(|next| next.level == Precedence::Range) {
                    return Err(self.syntax(
                        self.next_span(),
                        "ranges do not chain; join them with `|`, as in `1..3 | 7..9`",
                    ));
                }
                operand = self.complete(waiting, operand);
                stack.pop();
            }
            let Some(next) = next else { return Ok(operand) };
            if self.next.token == Token::Percent {
                self.refuse_percentage()?;
            }
            let operation = InfixOperation::Infix {
                left: operand,
                operator: next.infix,
                doubt: self.doubt_about(next),
            };
            stack.push(PendingOperator {
                operation,
                written: self.take(next.len)?,
                right_level: next.right_level,
            });
        }
    }

    #[inline]
    fn prefixes(&mut self, stack: &mut Stack) -> Fallible<()> {
        loop {
            let (prefix, len, right_level) = match self.sign() {
                Some((sign, len)) => (sign, len, Precedence::Prefix),
                None if lexer::starts_with_word(self.rest(), "not") => {
                    (Prefix::Not, "not".len(), Precedence::Not)
                }
                None => return Ok(()),
            };
            stack.push(PendingOperator {
                operation: InfixOperation::Prefix(prefix),
                written: self.take(len)?,
                right_level,
            });
        }
    }

    fn complete(&mut self, waiting: &PendingOperator, right: NodeId) -> NodeId {
        let written = waiting.written;
        match waiting.operation {
            InfixOperation::Prefix(prefix) => self.add_prefix(prefix, written, right),
            InfixOperation::Infix {
                left,
                operator,
                doubt,
            } => {
                let span = self.tree[left].span.to(self.tree[right].span);
                self.tree.add(
                    Kind::Infix {
                        operator,
                        left,
                        right,
                        written,
                        doubt,
                    },
                    span,
                )
            }
        }
    }

    fn doubt_about(&self, next: StandardOperator) -> Option<OperatorDoubt> {
        if next.level == Precedence::Compare && self.spaced() && !self.context.tests {
            Some(OperatorDoubt::SpacedComparison)
        } else if self.rest().starts_with('x') && !self.spaced() {
            Some(OperatorDoubt::TouchingX)
        } else {
            None
        }
    }

    /// The sign that is next, and its length.
    #[inline]
    pub(super) fn sign(&self) -> Option<(Prefix, usize)> {
        match self.next.token {
            Token::Minus => Some((Prefix::Minus, 1)),
            Token::Plus if self.rest().starts_with("+-") => Some((Prefix::PlusMinus, 2)),
            Token::Plus => Some((Prefix::Plus, 1)),
            _ => None,
        }
    }

    #[inline]
    fn operator(&self) -> Option<StandardOperator> {
        let len = self.next.end - self.next.start;
        let operator = |infix, level, right_level| StandardOperator {
            infix,
            level,
            right_level,
            len,
        };
        let sum = |binary| operator(Infix::Apply(binary), Precedence::Sum, Precedence::Product);
        let product =
            |binary| operator(Infix::Apply(binary), Precedence::Product, Precedence::Shift);
        let compare = |compare| {
            operator(
                Infix::Apply(Binary::Compare(compare)),
                Precedence::Compare,
                Precedence::Range,
            )
        };
        let is_word = |word| lexer::starts_with_word(self.rest(), word);
        Some(match self.next.token {
            Token::Plus => sum(Binary::Add),
            Token::Minus => sum(Binary::Subtract),
            Token::Star => product(Binary::Multiply),
            Token::Slash => product(Binary::Divide(Rounding::Down)),
            Token::Percent => product(Binary::Remainder),
            Token::Open if !self.spaced() => StandardOperator {
                len: 0,
                ..product(Binary::Multiply)
            },
            Token::StarStar => operator(
                Infix::Apply(Binary::Power),
                Precedence::Power,
                Precedence::Prefix,
            ),
            Token::DotPlus => operator(Infix::AddToEach, Precedence::Shift, Precedence::Prefix),
            Token::DotMinus => operator(
                Infix::SubtractFromEach,
                Precedence::Shift,
                Precedence::Prefix,
            ),
            Token::DotDot if !self.context.ends_at_range => {
                operator(Infix::Range, Precedence::Range, Precedence::Sum)
            }
            Token::Compare(comparison) => compare(comparison),
            Token::BangEqual => compare(Compare::NotEqual),
            Token::Letter if self.is_times() => product(Binary::Multiply),
            Token::Letter if is_word("and") => StandardOperator {
                len: 3,
                ..operator(Infix::And, Precedence::And, Precedence::Not)
            },
            Token::Letter if is_word("or") => StandardOperator {
                len: 2,
                ..operator(Infix::Or, Precedence::Or, Precedence::And)
            },
            _ => return None,
        })
    }

    /// Whether an `x` is next that is not the start of some stray word, such as `xp`.
    fn is_times(&self) -> bool {
        self.rest().strip_prefix('x').is_some_and(|after| {
            !after.starts_with(char::is_alphabetic)
                || lexer::starts_with_die(after)
                || starts_with_call(after)
                || self.is_bound(lexer::word(after))
        })
    }
}

impl PendingOperator {
    fn is_range(&self) -> bool {
        matches!(
            self.operation,
            InfixOperation::Infix {
                operator: Infix::Range,
                ..
            }
        )
    }

    fn is_comparison(&self) -> bool {
        matches!(
            self.operation,
            InfixOperation::Infix {
                operator: Infix::Apply(Binary::Compare(_)),
                ..
            }
        )
    }
}
