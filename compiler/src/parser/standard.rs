//! The expressions of the standard dialect.
//!
//! ```text
//! program = { "def" name [ "(" [ "roll" ] name { "," [ "roll" ] name } ")" ] "=" joined [ ";" ] } joined
//! joined  = listed { "|" listed }
//! listed  = infix { "," infix }
//! infix   = chain [ "of" chain ] { "given" chain }
//! chain   = { prefix } operand { operator { prefix } operand }
//! operand = ( number | parameter | name | word | dice | record | "(" joined ")" | "{" members "}" | call | form )
//!           { modifier } { "." name } { label }
//! dice    = [ count ] ( "d" | "u" | "w" ) sides
//! ```

use dicevm_vm::Fallible;
use smallvec::SmallVec;

use super::names::NameMeaning;
use super::term::Base;
use super::{Parser, Surroundings};
use crate::lexer::{self, Token};
use crate::syntax::{Function, Infix, Kind, NodeId};

type Nodes = SmallVec<[NodeId; 4]>;

impl Parser<'_> {
    pub(crate) fn joined(&mut self) -> Fallible<NodeId> {
        let mut left = self.listed()?;
        while self.next.token == Token::Bar {
            let written = self.bump()?;
            let right = self.listed()?;
            left = self.add_infix(left, Infix::Join, written, right);
        }
        Ok(left)
    }

    #[inline]
    fn listed(&mut self) -> Fallible<NodeId> {
        let first = self.infix()?;
        if self.next.token != Token::Comma || self.context.has_commas {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.next.token == Token::Comma {
            self.refuse_thousands_separator()?;
            self.refuse_decimal_comma()?;
            self.bump()?;
            items.push(self.infix()?);
        }
        Ok(self.add_list(&items))
    }

    /// The arguments of a call, or the members of a group.
    pub(super) fn members(&mut self, closer: Token, tests: bool) -> Fallible<Nodes> {
        self.bracketed(
            closer,
            Surroundings {
                tests: tests || self.context.tests,
                has_commas: true,
                ends_at_range: false,
            },
            |parser| {
                let mut members = Nodes::from_slice(&[(parser.dialect.parse_inside)(parser)?]);
                while parser.eat(Token::Comma)? {
                    members.push((parser.dialect.parse_inside)(parser)?);
                }
                Ok(members)
            },
        )
    }

    pub(super) fn labelled_operand(&mut self) -> Fallible<NodeId> {
        if let Some(&label) = self.labels.first() {
            return Err(self.syntax(
                label,
                "a label goes after the dice or number that it names, as in `2d6 [fire]`",
            ));
        }
        let start = self.next.start;
        let operand = self.operand()?;
        let operand = self.field_of(operand, start)?;
        for label in std::mem::take(&mut self.labels) {
            if self.reads_as_index(self.text.typed(label)) {
                self.tree.labels_of_names.push(label);
            }
            self.tree.labels.push((operand, label));
        }
        Ok(operand)
    }

    #[inline]
    pub(super) fn operand(&mut self) -> Fallible<NodeId> {
        let start = self.next.start;
        match self.next.token {
            Token::Open if self.record_follows() => Ok(self.record()?.0),
            Token::Quote => self.quoted_word(),
            Token::Number | Token::At | Token::Open => {
                let is_parenthesised = self.next.token == Token::Open;
                let operand = self.amount()?;
                if self.die_follows(start, is_parenthesised) {
                    return self.dice(Some(operand), start);
                }
                if is_parenthesised {
                    self.modifiers(Base::Other(operand), start)
                } else {
                    Ok(operand)
                }
            }
            Token::Decimal => self.decimal(),
            Token::OpenBrace => {
                let members = self.members(Token::CloseBrace, false)?;
                let members = self.tree.add_items(&members);
                self.modifiers(Base::Group(members), start)
            }
            Token::Letter if lexer::starts_with_die(self.rest()) => self.dice(None, start),
            Token::Letter => self.word(start),
            _ => Err(self.missing_operand()),
        }
    }

    /// Whether a literal, a parameter or a parenthesis is next.
    #[inline]
    pub(super) fn amount_follows(&self) -> bool {
        matches!(
            self.next.token,
            Token::Number | Token::At | Token::Open | Token::Decimal
        )
    }

    /// Reads the count, sides or modifier's number that is next.
    #[inline]
    pub(super) fn amount(&mut self) -> Fallible<NodeId> {
        match self.next.token {
            Token::Number => self.literal(),
            Token::At => self.parameter(),
            Token::Decimal if self.dialect.exact.is_some() => self.decimal(),
            Token::Decimal => Err(self.syntax(self.next_span(), "a whole number is needed here")),
            _ => {
                let waiting = std::mem::take(&mut self.labels);
                let inner = self.parenthesised(self.dialect.parse_inside)?;
                self.labels.insert_from_slice(0, &waiting);
                Ok(inner)
            }
        }
    }

    pub(super) fn decimal(&mut self) -> Fallible<NodeId> {
        let (whole, fraction) = self.plain[self.next.start..self.next.end]
            .split_once('.')
            .unwrap_or_default();
        let fraction = fraction.trim_end_matches('0');
        let numerator = format!("0{whole}{fraction}")
            .parse()
            .map_err(|_| self.too_large())?;
        let denominator = 10_i64
            .checked_pow(fraction.len() as u32)
            .ok_or_else(|| self.too_large())?;
        let span = self.bump()?;
        if !self.spaced() && lexer::starts_with_die(self.rest()) {
            return Err(self.syntax(span, "the number of dice must be a whole number"));
        }
        Ok(self.tree.add(
            Kind::Decimal {
                numerator,
                denominator,
            },
            span,
        ))
    }

    fn word(&mut self, start: usize) -> Fallible<NodeId> {
        let word = lexer::word(self.rest());
        let meaning = self
            .names()
            .find(|&(name, _)| name == word)
            .map(|(_, meaning)| meaning.clone());
        if let Some(meaning) = meaning {
            let span = self.take(word.len())?;
            self.last_name_end = Some(self.last_end);
            return match meaning {
                NameMeaning::Value(value) => Ok(self.tree.add(Kind::Name { value }, span)),
                NameMeaning::Rolled(passage) => self.use_argument(&passage, span),
            };
        }
        if let Some(place) = self.find_definition(word) {
            return self.use_definition(place, word);
        }
        match word {
            "if" => self.nested(self.context, Self::conditional),
            "let" => self.nested(self.context, Self::binding),
            "for" => self.nested(self.context, Self::for_each),
            "loop" => self.nested(self.context, Self::state_loop),
            "match" => self.choice(),
            "d" => self.dice(None, start),
            "u" | "w"
                if self.rest()[1..]
                    .trim_ascii_start()
                    .starts_with(|next: char| next.is_ascii_digit()) =>
            {
                self.dice(None, start)
            }
            _ if let Some(function) = Function::named(word) => self.call(function, start),
            _ => Err(self.unknown_word(word)),
        }
    }

    fn call(&mut self, function: Function, start: usize) -> Fallible<NodeId> {
        let name = self.take(function.name().len())?;
        if self.next.token != Token::Open {
            return Err(self.syntax(
                name,
                format!(
                    "`{0}` is a function, and needs parentheses: `{0}(…)`",
                    function.name()
                ),
            ));
        }
        let arguments = self.members(Token::Close, function == Function::Count)?;
        let arguments = self.tree.add_items(&arguments);
        let call = self
            .tree
            .add(Kind::Call(function, arguments), self.since(start));
        if function.gives_number() && !self.spaced() && lexer::starts_with_die(self.rest()) {
            return self.dice(Some(call), start);
        }
        self.modifiers(Base::Other(call), start)
    }
}

pub(super) fn starts_with_call(text: &str) -> bool {
    Function::ALL.iter().any(|function| {
        text.strip_prefix(function.name())
            .is_some_and(|after| after.starts_with('('))
    })
}
