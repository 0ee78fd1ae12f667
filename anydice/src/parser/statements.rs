//! Statements. They have no separator: an expression takes all that it can, and the next statement starts there.
//!
//! ```text
//! statement = VARIABLE ":" expr | if | "loop" VARIABLE "over" expr block | top | "result" ":" expr
//! if        = "if" expr block [ "else" ( if | block ) ]
//! top       = "output" expr [ "named" TEXT ] | "set" TEXT "to" ( TEXT | expr ) | "function" ":" { WORD | parameter } block
//! parameter = VARIABLE [ ":" ( "n" | "s" | "d" | "?" ) ]
//! ```

use dicevm_vm::{Fallible, Span};

use super::Parser;
use crate::code::{Function, Instruction, NamePart, Order, Type};
use crate::lexer::{Token, syntax_error};

/// Where a statement stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Top,
    InFunction,
}

impl Parser<'_> {
    pub(super) fn program(&mut self) -> Fallible<()> {
        while *self.token() != Token::End {
            self.statement(Place::Top)?;
        }
        self.emit(Instruction::End, self.span());
        Ok(())
    }

    fn statement(&mut self, place: Place) -> Fallible<()> {
        let first = self.span();
        if self.lexeme(1).token == Token::Sign(':')
            && let Some(slot) = self.variable()
        {
            self.advance();
            self.expression()?;
            self.emit(Instruction::Store(slot), first);
            return Ok(());
        }
        let Token::Word(keyword) = self.token().clone() else {
            return Err(self.no_statement(place == Place::InFunction));
        };
        let read: fn(&mut Self, Span, Place) -> Fallible<()> = match (&*keyword, place) {
            ("if", _) => Self::conditional,
            ("loop", _) => Self::repetition,
            ("output", Place::Top) => Self::output,
            ("set", Place::Top) => Self::setting,
            ("function", Place::Top) => Self::function,
            ("result", Place::InFunction) => Self::result,
            ("output" | "set" | "function", Place::InFunction) => {
                let message = format!(
                    "`{keyword}` cannot stand inside a function; a function gives its value with `result:`, and ends with `}}`"
                );
                return Err(syntax_error(first, message));
            }
            ("result", Place::Top) => {
                return Err(syntax_error(
                    first,
                    "`result:` stands only inside a function; outside one, write `output`",
                ));
            }
            _ => return Err(self.no_statement(place == Place::InFunction)),
        };
        self.advance();
        read(self, first, place)
    }

    fn block(&mut self, place: Place) -> Fallible<()> {
        let opener = self.span();
        self.expect('{', "if X > 3 { … }")?;
        self.nested(|parser| {
            while !parser.eat('}') {
                if *parser.token() == Token::End {
                    return Err(syntax_error(opener, "this `{` is never closed; add a `}`"));
                }
                parser.statement(place)?;
            }
            Ok(())
        })
    }

    fn conditional(&mut self, _: Span, place: Place) -> Fallible<()> {
        let mut exits = Vec::new();
        loop {
            let condition = self.expression()?;
            let if_false = self.emit(Instruction::JumpIfFalse(0), condition);
            self.block(place)?;
            let has_else = self.eat_word("else");
            if has_else {
                exits.push(self.emit(Instruction::Jump(0), condition));
            }
            self.land(if_false);
            if !has_else {
                break;
            }
            if !self.eat_word("if") {
                self.block(place)?;
                break;
            }
        }
        exits.into_iter().for_each(|exit| self.land(exit));
        Ok(())
    }

    fn repetition(&mut self, _: Span, place: Place) -> Fallible<()> {
        let variable = self.variable().filter(|_| self.eat_word("over"));
        let variable = variable.ok_or_else(|| {
            self.unexpected("a variable and `over`, as in `loop N over {1..6} { … }`")
        })?;
        let sequence = self.expression()?;
        self.emit(Instruction::StartLoop, sequence);
        let round = self.emit(Instruction::NextRound { variable, exit: 0 }, sequence);
        self.block(place)?;
        self.emit(Instruction::Jump(round), sequence);
        self.land(round);
        Ok(())
    }

    fn result(&mut self, _: Span, _: Place) -> Fallible<()> {
        self.expect(':', "result: N + 1")?;
        let value = self.expression()?;
        self.emit(Instruction::Return, value);
        if matches!(self.token(), Token::Sign('}') | Token::End) {
            Ok(())
        } else {
            Err(self.unexpected("`}`, since `result:` comes last in its block"))
        }
    }

    fn output(&mut self, first: Span, _: Place) -> Fallible<()> {
        self.expression()?;
        let mut name = None;
        if self.eat_word("named") {
            let text = self
                .quoted()
                .ok_or_else(|| self.unexpected("a name in double quotes"))?;
            let parts = self.name_parts(&self.text[text.range()]);
            name = Some(self.code.names.len() as u32);
            self.code.names.push(parts);
        }
        self.emit(Instruction::Output(name), self.since(first));
        Ok(())
    }

    /// A name, in which each `[VARIABLE]` is to be filled in.
    fn name_parts(&mut self, name: &str) -> Vec<NamePart> {
        let is_variable = |text: &str| {
            !text.is_empty()
                && text
                    .bytes()
                    .all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        };
        let mut pieces = name.split('[');
        let mut parts = vec![NamePart::Text(pieces.next().unwrap_or_default().to_owned())];
        for piece in pieces {
            match piece.split_once(']') {
                Some((variable, text)) if is_variable(variable) => {
                    parts.extend([
                        NamePart::Variable(self.slot(variable.to_owned())),
                        NamePart::Text(text.to_owned()),
                    ]);
                }
                _ => parts.push(NamePart::Text(format!("[{piece}"))),
            }
        }
        parts
    }

    /// Takes the text in quotes that is next, if any is.
    fn quoted(&mut self) -> Option<Span> {
        let &Token::Text(inside) = self.token() else {
            return None;
        };
        self.advance();
        Some(inside)
    }

    fn setting(&mut self, first: Span, _: Place) -> Fallible<()> {
        let name = self.quoted().filter(|_| self.eat_word("to"));
        let name = name.ok_or_else(|| {
            self.unexpected("a setting and `to`, as in `set \"explode depth\" to 4`")
        })?;
        let instruction = match &self.text[name.range()] {
            "position order" => match self.quoted().map(|order| &self.text[order.range()]) {
                Some("highest first") => Instruction::SetOrder(Order::HighestFirst),
                Some("lowest first") => Instruction::SetOrder(Order::LowestFirst),
                _ => {
                    return Err(syntax_error(
                        self.since(first),
                        "the position order is \"highest first\" or \"lowest first\"",
                    ));
                }
            },
            "explode depth" => self.expression().map(|_| Instruction::SetExplodeDepth)?,
            "maximum function depth" => self.expression().map(|_| Instruction::SetFunctionDepth)?,
            _ => {
                let message = "there is no such setting; there are \"position order\", \"explode depth\" and \"maximum function depth\"";
                return Err(syntax_error(name, message));
            }
        };
        self.emit(instruction, self.since(first));
        Ok(())
    }

    fn function(&mut self, first: Span, _: Place) -> Fallible<()> {
        self.expect(':', "function: twice N:n { result: 2 * N }")?;
        let mut words = Vec::new();
        let mut slots = Vec::new();
        let mut types = Vec::new();
        while *self.token() != Token::Sign('{') {
            if let Some(slot) = self.variable() {
                words.push("_".to_owned());
                slots.push(slot);
                types.push(self.parameter_type()?);
            } else if let Token::Word(word) = self.token() {
                words.push(word.clone());
                self.advance();
            } else {
                return Err(
                    self.unexpected("`{`, a word in small letters, or a parameter in capitals")
                );
            }
        }
        let heading = self.since(first);
        let shape = self.shape(&words);
        self.emit(
            Instruction::Define(self.code.functions.len() as u32),
            heading,
        );
        let past_body = self.emit(Instruction::Jump(0), heading);
        let body = self.here();
        self.code.functions.push(Function {
            shape,
            slots,
            types,
            body,
        });
        self.block(Place::InFunction)?;
        self.emit(Instruction::ReturnEmpty, heading);
        self.land(past_body);
        Ok(())
    }

    fn parameter_type(&mut self) -> Fallible<Type> {
        if !self.eat(':') || self.eat('?') {
            return Ok(Type::Any);
        }
        let types = [
            ("n", Type::Number),
            ("s", Type::Sequence),
            ("d", Type::Dice),
        ];
        let found = types.into_iter().find(|(letter, _)| self.eat_word(letter));
        found
            .map(|(_, it)| it)
            .ok_or_else(|| self.unexpected("`n` for a number, `s` for a sequence or `d` for dice"))
    }
}
