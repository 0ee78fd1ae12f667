//! The dialect of the crate `dicexp`: plain dice, and four operators.

use dicevm_vm::{Binary, Fallible, Numbering, Rounding};

use super::Parser;
use crate::lexer::Token;
use crate::syntax::{Infix, Kind, Modifiers, NodeId, Prefix, WrittenDie};

/// What has been read between one pair of parentheses.
#[derive(Default)]
struct ParenthesisLevel {
    /// The parentheses that roll dice. That tool draws these before the dice outside them.
    groups: Vec<NodeId>,
    has_dice: bool,
    /// Whether that differs from drawing left to right.
    is_reordered: bool,
}

impl Parser<'_> {
    pub(crate) fn dicexp(&mut self) -> Fallible<NodeId> {
        self.dicexp_sum(&mut ParenthesisLevel::default())
    }

    fn dicexp_sum(&mut self, level: &mut ParenthesisLevel) -> Fallible<NodeId> {
        let mut sum = self.dicexp_product(level)?;
        while let Token::Plus | Token::Minus = self.next.token {
            let operator = if self.next.token == Token::Plus {
                Binary::Add
            } else {
                Binary::Subtract
            };
            let written = self.bump()?;
            let right = self.dicexp_product(level)?;
            sum = self.add_infix(sum, Infix::Apply(operator), written, right);
        }
        if !level.is_reordered {
            return Ok(sum);
        }
        let groups = self.tree.add_items(&level.groups);
        Ok(self
            .tree
            .add(Kind::Hoisted { groups, body: sum }, self.tree[sum].span))
    }

    fn dicexp_product(&mut self, level: &mut ParenthesisLevel) -> Fallible<NodeId> {
        let mut product = self.dicexp_signed(level)?;
        loop {
            let (operator, len) = match self.next.token {
                Token::Star => (Binary::Multiply, 1),
                Token::Letter if self.rest().starts_with('x') => (Binary::Multiply, 1),
                Token::Open => (Binary::Multiply, 0),
                Token::Slash => (Binary::Divide(Rounding::TowardZero), 1),
                _ => return Ok(product),
            };
            let written = self.take(len)?;
            let right = self.dicexp_signed(level)?;
            product = self.add_infix(product, Infix::Apply(operator), written, right);
        }
    }

    fn dicexp_signed(&mut self, level: &mut ParenthesisLevel) -> Fallible<NodeId> {
        let mut signs = Vec::new();
        while let Token::Plus | Token::Minus = self.next.token {
            let sign = if self.next.token == Token::Plus {
                Prefix::Plus
            } else {
                Prefix::Minus
            };
            signs.push((sign, self.bump()?));
        }
        let operand = self.dicexp_dice(level)?;
        Ok(signs
            .into_iter()
            .rfold(operand, |operand, (sign, written)| {
                self.add_prefix(sign, written, operand)
            }))
    }

    fn dicexp_dice(&mut self, level: &mut ParenthesisLevel) -> Fallible<NodeId> {
        let start = self.next.start;
        let count = if self.rest().starts_with('d') {
            None
        } else {
            Some(self.dicexp_atom(level)?)
        };
        if let Some(operand) = count.filter(|_| !self.rest().starts_with('d')) {
            return Ok(operand);
        }
        self.take(1)?;
        let sides = self.sides(start, Self::amount_follows, |parser| {
            parser.dicexp_atom(level)
        })?;
        level.has_dice = true;
        let die = WrittenDie::Sides(sides, Numbering::FromOne);
        let bare = self.since(start);
        Ok(self.tree.add(
            Kind::Dice {
                count,
                die,
                bare,
                modifiers: Modifiers::EMPTY,
            },
            bare,
        ))
    }

    fn dicexp_atom(&mut self, level: &mut ParenthesisLevel) -> Fallible<NodeId> {
        match self.next.token {
            Token::Number => self.literal(),
            Token::At => self.parameter(),
            Token::Open => {
                let mut inside = ParenthesisLevel::default();
                let group = self.parenthesised(|parser| parser.dicexp_sum(&mut inside))?;
                if inside.has_dice || !inside.groups.is_empty() {
                    level.groups.push(group);
                    level.is_reordered |= level.has_dice;
                }
                Ok(group)
            }
            _ => Err(self.missing_operand()),
        }
    }
}
