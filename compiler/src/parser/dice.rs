//! The dice of the standard dialect, up to their modifiers.

use dicevm_vm::{Fallible, Numbering};

use super::Parser;
use super::term::Base;
use crate::lexer::{self, Token};
use crate::syntax::{Kind, NodeId, WrittenDie};

impl Parser<'_> {
    /// Whether a die is next, for the count that began at `start`.
    #[inline]
    pub(super) fn die_follows(&self, start: usize, after_parenthesis: bool) -> bool {
        if self.next.token != Token::Letter || self.spaced() && start != self.setting.first {
            return false;
        }
        let rest = self.rest();
        // Nothing but a die can touch a plain count, so its sides may be missing or spaced.
        let must_be_die = || {
            rest.starts_with(['d', 'u', 'w'])
                && !after_parenthesis
                && lexer::joining_word(rest).is_none()
                && (!self.spaced() || lexer::starts_with_word(rest, "d"))
        };
        lexer::starts_with_die(rest) || must_be_die()
    }

    /// Reads from the letter of a die to the end of its modifiers.
    pub(super) fn dice(&mut self, count: Option<NodeId>, start: usize) -> Fallible<NodeId> {
        let letter = self.rest().as_bytes()[0];
        let written = self.take(1)?;
        let die = match self.next.token {
            Token::Letter if letter != b'w' && self.rest().starts_with('f') && !self.spaced() => {
                self.fate()?
            }
            Token::OpenBrace if letter == b'd' => {
                let faces = self.members(Token::CloseBrace, false)?;
                self.refuse_range_of_faces(&faces)?;
                WrittenDie::Custom(self.tree.add_items(&faces))
            }
            _ => {
                let sides = self.sides(start, Self::amount_follows, Self::amount)?;
                WrittenDie::Sides(
                    sides,
                    if letter == b'u' {
                        Numbering::Signed
                    } else {
                        Numbering::FromOne
                    },
                )
            }
        };
        if letter == b'w'
            && self.dialect.gives_advice
            && self.text.typed(written).starts_with(['W', 'Ｗ'])
        {
            return Err(self.wild_or_german(start, written));
        }
        self.modifiers(
            Base::Dice {
                count,
                die,
                is_wild: letter == b'w',
            },
            start,
        )
    }

    /// Reads `%`, or else what `read` finds if `follows` says that it is there.
    #[inline]
    pub(super) fn sides(
        &mut self,
        start: usize,
        follows: impl FnOnce(&Self) -> bool,
        read: impl FnOnce(&mut Self) -> Fallible<NodeId>,
    ) -> Fallible<NodeId> {
        if self.next.token == Token::Percent {
            let span = self.bump()?;
            return Ok(self.tree.add(Kind::Number(100), span));
        }
        if follows(self) {
            return read(self);
        }
        if let Some(sides) = self.default_sides() {
            return Ok(sides);
        }
        let dice = self.since(start);
        Err(self.syntax(
            dice,
            format!(
                "`{0}` needs a number of sides, as in `{0}6`",
                self.text.quote(dice)
            ),
        ))
    }

    fn fate(&mut self) -> Fallible<WrittenDie> {
        self.take(1)?;
        if self.next.token != Token::Decimal || self.spaced() {
            return Ok(WrittenDie::Fate { blanks: 1 });
        }
        let blanks = match &self.plain[self.next.start..self.next.end] {
            ".1" => 4,
            ".2" => 1,
            _ => return Err(self.syntax(self.next_span(), "Fate dice are `dF`, `dF.2` or `dF.1`")),
        };
        self.bump()?;
        Ok(WrittenDie::Fate { blanks })
    }
}
