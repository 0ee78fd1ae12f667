//! The dialect of the JavaScript library rpg-dice-roller: the terms and groups of the standard dialect, in other arithmetic.

use dicevm_vm::{Binary, Fallible};

use super::{Grammar, TabletopPrecedence};
use crate::lexer::{self, Token};
use crate::parser::Parser;
use crate::syntax::{Function, Infix, NodeId};

static GRAMMAR: Grammar = Grammar {
    operators: &[
        ("**", Infix::Apply(Binary::Power), TabletopPrecedence::Power),
        ("^", Infix::Apply(Binary::Power), TabletopPrecedence::Power),
    ],
    operand: |parser| parser.rpg_dice_roller_operand(),
    starts_comment: |_| false,
    has_usual_powers: true,
};

const FUNCTIONS: [Function; 8] = {
    use Function::*;
    [Abs, Ceil, Floor, Round, Sign, Min, Max, Pow]
};

impl Parser<'_> {
    pub(crate) fn rpg_dice_roller(&mut self) -> Fallible<NodeId> {
        self.arithmetic(&GRAMMAR)
    }

    fn rpg_dice_roller_operand(&mut self) -> Fallible<NodeId> {
        match self.next.token {
            Token::Letter if !lexer::starts_with_die(self.rest()) => self.call_of(&FUNCTIONS),
            Token::Open if self.record_follows() => self.parenthesised(Self::rpg_dice_roller),
            Token::Quote => Err(self.missing_operand()),
            _ => self.operand(),
        }
    }
}
