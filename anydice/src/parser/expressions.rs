//! Expressions. Every binary operator groups to the left, and prefixes bind tightest of all.
//!
//! ```text
//! expr    = operand { operator operand }
//! operand = { "d" | "+" | "-" | "!" | "#" } ( INTEGER | VARIABLE | "(" expr ")" | "{" items "}" | "[" { WORD | expr } "]" )
//! item    = expr [ ".." expr ] [ ":" expr ]
//! ```

use dicevm_vm::{Fallible, Span};

use super::Parser;
use crate::code::{Arithmetic, Infix, Instruction, Prefix};
use crate::lexer::{Token, syntax_error};

impl Parser<'_> {
    /// Reads an expression, and gives its place.
    pub(super) fn expression(&mut self) -> Fallible<Span> {
        let first = self.span();
        // The operators whose right operands are being read, each with how tightly it binds.
        let mut waiting: Vec<(Infix, u8, Span)> = Vec::new();
        loop {
            self.operand()?;
            let next = self.infix();
            let is_complete =
                |last: &mut (Infix, u8, Span)| next.is_none_or(|(_, level)| level <= last.1);
            while let Some((operator, _, span)) = waiting.pop_if(is_complete) {
                self.emit(Instruction::Infix(operator), span);
            }
            let Some((operator, level)) = next else {
                return Ok(self.since(first));
            };
            waiting.push((operator, level, self.advance()));
        }
    }

    /// The operator that is next, and how tightly it binds.
    fn infix(&self) -> Option<(Infix, u8)> {
        let arithmetic = |operator, level| (Infix::Arithmetic(operator), level);
        Some(match *self.token() {
            Token::Sign('&') => arithmetic(Arithmetic::And, 0),
            Token::Sign('|') => arithmetic(Arithmetic::Or, 0),
            Token::Compare(compare) => (Infix::Compare(compare), 1),
            Token::Sign('+') => arithmetic(Arithmetic::Add, 2),
            Token::Sign('-') => arithmetic(Arithmetic::Subtract, 2),
            Token::Sign('*') => arithmetic(Arithmetic::Multiply, 3),
            Token::Sign('/') => arithmetic(Arithmetic::Divide, 3),
            Token::Sign('^') => arithmetic(Arithmetic::Power, 4),
            Token::Sign('@') => (Infix::At, 5),
            _ if self.is_word("d") => (Infix::Dice, 6),
            _ => return None,
        })
    }

    fn operand(&mut self) -> Fallible<()> {
        let mut prefixes = Vec::new();
        loop {
            let prefix = match self.token() {
                Token::Sign('+') => None,
                Token::Sign('-') => Some(Prefix::Negate),
                Token::Sign('!') => Some(Prefix::Not),
                Token::Sign('#') => Some(Prefix::Length),
                _ if self.is_word("d") => Some(Prefix::Die),
                _ => break,
            };
            let span = self.advance();
            prefixes.extend(prefix.map(|prefix| (prefix, span)));
        }
        self.atom()?;
        for (prefix, span) in prefixes.into_iter().rev() {
            self.emit(Instruction::Prefix(prefix), self.since(span));
        }
        Ok(())
    }

    fn atom(&mut self) -> Fallible<()> {
        let first = self.span();
        if let Some(slot) = self.variable() {
            self.emit(Instruction::Load(slot), first);
            return Ok(());
        }
        let read: fn(&mut Self, Span) -> Fallible<()> = match *self.token() {
            Token::Integer(number) => {
                self.advance();
                self.emit(Instruction::Number(number), first);
                return Ok(());
            }
            Token::Sign('(') => {
                |parser, opener| parser.expression().and_then(|_| parser.close(opener, ')'))
            }
            Token::Sign('{') => Self::sequence,
            Token::Sign('[') => Self::call,
            _ => return Err(self.no_operand()),
        };
        self.advance();
        self.nested(|parser| read(parser, first))
    }

    /// Takes the `closer` of the bracket at `opener`.
    fn close(&mut self, opener: Span, closer: char) -> Fallible<()> {
        if self.eat(closer) {
            Ok(())
        } else if *self.token() == Token::End || self.starts_output() {
            Err(syntax_error(
                opener,
                format!("this bracket is never closed; add a `{closer}`"),
            ))
        } else {
            Err(self.unexpected(&format!("an operator or `{closer}`")))
        }
    }

    fn sequence(&mut self, opener: Span) -> Fallible<()> {
        let mut items = 0;
        while items == 0 && *self.token() != Token::Sign('}') || items > 0 && self.eat(',') {
            let first = self.expression()?;
            if self.eat('…') {
                self.expression()?;
                self.emit(Instruction::Range, self.since(first));
            }
            if self.eat(':') {
                self.expression()?;
                self.emit(Instruction::Repeat, self.since(first));
            }
            items += 1;
        }
        self.close(opener, '}')?;
        self.emit(Instruction::Join(items), self.since(opener));
        Ok(())
    }

    fn call(&mut self, opener: Span) -> Fallible<()> {
        let mut words = Vec::new();
        let mut arguments = 0;
        while !matches!(self.token(), Token::Sign(']' | '}' | ')') | Token::End) {
            match self.token() {
                Token::Word(word) if word != "d" => {
                    words.push(word.clone());
                    self.advance();
                }
                _ => {
                    self.expression()?;
                    words.push("_".to_owned());
                    arguments += 1;
                }
            }
        }
        self.close(opener, ']')?;
        let shape = self.shape(&words);
        self.emit(Instruction::Call { shape, arguments }, self.since(opener));
        Ok(())
    }
}
