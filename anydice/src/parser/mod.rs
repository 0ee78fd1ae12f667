//! From tokens to [`Code`], in one pass. It recurses only where the text nests, and reads chains in loops.

mod advice;
mod expressions;
mod statements;

use std::collections::BTreeMap;

use dicevm_vm::{ErrorKind, Fallible, Limits, Problem, Span, with_stack};

pub use self::advice::shortened;
use crate::code::{Address, Code, Instruction, Shape, Slot};
use crate::lexer::{self, Lexeme, Token};

pub fn parse(text: &str, limits: &Limits) -> Fallible<Code> {
    // Spans are 32 bits wide.
    let longest = limits.expansion.min(1 << 30);
    if text.len() > longest {
        let message =
            format!("this program is longer than {longest} bytes, which is the expansion limit");
        return Err(Problem::new(ErrorKind::Limit, message));
    }
    let mut parser = Parser {
        text,
        lexemes: lexer::tokens(text)?,
        next: 0,
        depth: 0,
        deepest: limits.nesting,
        code: Code::default(),
        slots: BTreeMap::new(),
        shapes: BTreeMap::new(),
    };
    parser.program()?;
    Ok(parser.code)
}

struct Parser<'a> {
    text: &'a str,
    lexemes: Vec<Lexeme>,
    /// The index of the next lexeme.
    next: usize,
    depth: usize,
    deepest: usize,
    code: Code,
    slots: BTreeMap<String, Slot>,
    shapes: BTreeMap<String, Shape>,
}

impl Parser<'_> {
    /// The lexeme so many places `ahead` of the next one, or the end.
    fn lexeme(&self, ahead: usize) -> &Lexeme {
        &self.lexemes[(self.next + ahead).min(self.lexemes.len() - 1)]
    }

    fn token(&self) -> &Token {
        &self.lexeme(0).token
    }

    fn span(&self) -> Span {
        self.lexeme(0).span
    }

    /// From the `first` span to the end of the last token.
    fn since(&self, first: Span) -> Span {
        Span {
            end: self.lexemes[self.next - 1].span.end,
            ..first
        }
    }

    /// Takes the next token, and gives its place.
    fn advance(&mut self) -> Span {
        let span = self.span();
        self.next += 1;
        span
    }

    fn is_word(&self, word: &str) -> bool {
        matches!(self.token(), Token::Word(next) if next == word)
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let is_next = self.is_word(word);
        self.next += usize::from(is_next);
        is_next
    }

    fn eat(&mut self, sign: char) -> bool {
        let is_next = *self.token() == Token::Sign(sign);
        self.next += usize::from(is_next);
        is_next
    }

    /// Takes a `sign` that must be next, as it is in the `example`.
    fn expect(&mut self, sign: char, example: &str) -> Fallible<()> {
        if self.eat(sign) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{sign}`, as in `{example}`")))
        }
    }

    /// Reads something that counts as one level of nesting.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        if self.depth >= self.deepest {
            let message = format!(
                "this is nested more than {} deep, which is the nesting limit",
                self.deepest
            );
            return Err(Problem::new(ErrorKind::Limit, message).at(self.span()));
        }
        self.depth += 1;
        let result = with_stack(|| read(self));
        self.depth -= 1;
        result
    }

    fn here(&self) -> Address {
        self.code.instructions.len() as Address
    }

    fn emit(&mut self, instruction: Instruction, span: Span) -> Address {
        self.code.instructions.push(instruction);
        self.code.spans.push(span);
        self.here() - 1
    }

    /// Has the jump at this `address` lead to the next instruction that is emitted.
    fn land(&mut self, address: Address) {
        let here = self.here();
        match &mut self.code.instructions[address as usize] {
            Instruction::Jump(target)
            | Instruction::JumpIfFalse(target)
            | Instruction::NextRound { exit: target, .. } => *target = here,
            other => unreachable!("{other:?} is no jump"),
        }
    }

    fn slot(&mut self, name: String) -> Slot {
        index_of(name, &mut self.slots, &mut self.code.variables)
    }

    fn shape(&mut self, words: &[String]) -> Shape {
        index_of(words.join(" "), &mut self.shapes, &mut self.code.shapes)
    }

    /// Takes the variable that is next, if one is.
    fn variable(&mut self) -> Option<Slot> {
        let Token::Variable(name) = self.token().clone() else {
            return None;
        };
        self.advance();
        Some(self.slot(name))
    }
}

/// The place of a `name` in a `list`, to which it is added if it is new.
fn index_of(name: String, indexes: &mut BTreeMap<String, u32>, list: &mut Vec<String>) -> u32 {
    *indexes.entry(name).or_insert_with_key(|name| {
        list.push(name.clone());
        list.len() as u32 - 1
    })
}
