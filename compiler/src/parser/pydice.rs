//! The dialect of the Python program `dice`, in which every operator has a level of its own.

use dicevm_vm::{
    Again, Binary, Compare, Explode, Extras, FailureRule, Fallible, Numbering, Point, Reroll,
    RerollAbove, Rounding, Score, Selection, Sort, Span, TakenPart, Wild,
};

use super::Parser;
use crate::lexer::Token;
use crate::syntax::{Infix, Kind, Modifier, NodeId, Prefix, WrittenDie};

#[derive(Clone, Copy, PartialEq, Eq)]
enum PydiceOperator {
    Infix(Infix),
    List,
    Prefix,
    Total,
    Modifier(Postfix),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Postfix {
    Sort,
    Failures,
    Successes,
    Again,
    Take(TakenPart),
    Reroll,
    RerollAbove,
    Explode,
}

/// The spellings of each operator, loosest first.
const LADDER: [(&[&str], PydiceOperator); 21] = [
    (&["|"], PydiceOperator::Infix(Infix::Join)),
    (&[","], PydiceOperator::List),
    (&["+"], PydiceOperator::Infix(Infix::Apply(Binary::Add))),
    (
        &["-"],
        PydiceOperator::Infix(Infix::Apply(Binary::Subtract)),
    ),
    (
        &["*"],
        PydiceOperator::Infix(Infix::Apply(Binary::Multiply)),
    ),
    (
        &["/"],
        PydiceOperator::Infix(Infix::Apply(Binary::Divide(Rounding::Down))),
    ),
    (
        &["%"],
        PydiceOperator::Infix(Infix::Apply(Binary::Remainder)),
    ),
    (&[".-"], PydiceOperator::Infix(Infix::SubtractFromEach)),
    (&[".+"], PydiceOperator::Infix(Infix::AddToEach)),
    (&[], PydiceOperator::Prefix),
    (&["s"], PydiceOperator::Modifier(Postfix::Sort)),
    (&["t"], PydiceOperator::Total),
    (&["f"], PydiceOperator::Modifier(Postfix::Failures)),
    (&["e"], PydiceOperator::Modifier(Postfix::Successes)),
    (&["a"], PydiceOperator::Modifier(Postfix::Again)),
    (
        &["m", "o"],
        PydiceOperator::Modifier(Postfix::Take(TakenPart::Middle)),
    ),
    (
        &["v", "l"],
        PydiceOperator::Modifier(Postfix::Take(TakenPart::Lowest)),
    ),
    (
        &["^", "h"],
        PydiceOperator::Modifier(Postfix::Take(TakenPart::Highest)),
    ),
    (&["r"], PydiceOperator::Modifier(Postfix::Reroll)),
    (&["rr"], PydiceOperator::Modifier(Postfix::RerollAbove)),
    (&["x"], PydiceOperator::Modifier(Postfix::Explode)),
];

const PREFIX_LEVEL: usize = 9;

impl Parser<'_> {
    /// Reads an expression of the operators from `loosest` up the ladder.
    pub(crate) fn pydice(&mut self, loosest: usize) -> Fallible<NodeId> {
        let mut left = self.pydice_prefixed()?;
        while let Some((level, operator, len)) = self
            .pydice_operator()
            .filter(|&(level, ..)| level >= loosest)
        {
            let written = self.take(len)?;
            left = match operator {
                PydiceOperator::Infix(infix) => {
                    let right = self.pydice_above(level)?;
                    self.add_infix(left, infix, written, right)
                }
                PydiceOperator::List => {
                    let mut items = vec![left, self.pydice_above(level)?];
                    while self.eat(Token::Comma)? {
                        items.push(self.pydice_above(level)?);
                    }
                    self.add_list(&items)
                }
                PydiceOperator::Total => {
                    let total = Kind::Total {
                        inner: left,
                        written,
                        takes_number: true,
                    };
                    self.tree.add(total, self.tree[left].span.to(written))
                }
                PydiceOperator::Modifier(postfix) => {
                    self.pydice_modifier(left, postfix, level, written)?
                }
                PydiceOperator::Prefix => unreachable!("it has no spelling after an operand"),
            };
        }
        Ok(left)
    }

    fn pydice_above(&mut self, level: usize) -> Fallible<NodeId> {
        self.pydice(level + 1)
    }

    /// The operator that is next, with its level and length.
    fn pydice_operator(&self) -> Option<(usize, PydiceOperator, usize)> {
        LADDER
            .iter()
            .enumerate()
            .rev()
            .find_map(|(level, (spellings, operator))| {
                spellings
                    .iter()
                    .find(|spelling| self.rest().starts_with(**spelling))
                    .map(|spelling| (level, *operator, spelling.len()))
            })
    }

    fn pydice_prefixed(&mut self) -> Fallible<NodeId> {
        let mut signs = Vec::new();
        while let Some((sign, len)) = self.sign() {
            signs.push((sign, self.take(len)?));
        }
        let operand = if signs.is_empty() {
            self.pydice_dice()?
        } else {
            self.pydice_above(PREFIX_LEVEL)?
        };
        Ok(signs
            .into_iter()
            .rfold(operand, |operand, (sign, written)| {
                self.add_prefix(sign, written, operand)
            }))
    }

    fn pydice_operand_follows(&self) -> bool {
        matches!(self.next.token, Token::Number | Token::Open | Token::At)
            || self.rest().starts_with(['d', 'u', 'w'])
    }

    fn pydice_atom(&mut self) -> Fallible<NodeId> {
        match self.next.token {
            Token::Number => self.literal(),
            Token::At => self.parameter(),
            Token::Open => self.parenthesised(|parser| parser.pydice(0)),
            _ if self.pydice_operand_follows() => self.pydice_dice(),
            _ => Err(self.missing_operand()),
        }
    }

    fn pydice_dice(&mut self) -> Fallible<NodeId> {
        let start = self.next.start;
        let is_die = |parser: &Self| parser.rest().starts_with(['d', 'u', 'w']);
        let count = if is_die(self) {
            None
        } else {
            Some(self.pydice_atom()?)
        };
        if let Some(operand) = count.filter(|_| !is_die(self)) {
            return Ok(operand);
        }
        let letter = self.rest().as_bytes()[0];
        self.take(1)?;
        let die = if letter != b'w' && self.rest().starts_with('f') {
            self.take(1)?;
            WrittenDie::Fate { blanks: 1 }
        } else {
            // A die with no count takes dice for its sides: `d10d2` is `d(10d2)`.
            let read: fn(&mut Self) -> _ = if count.is_none() {
                Self::pydice_dice
            } else {
                Self::pydice_atom
            };
            let sides = self.sides(start, Self::pydice_operand_follows, |parser| {
                if is_die(parser) {
                    parser.nested(parser.context, read)
                } else {
                    read(parser)
                }
            })?;
            WrittenDie::Sides(
                sides,
                if letter == b'u' {
                    Numbering::Signed
                } else {
                    Numbering::FromOne
                },
            )
        };
        let bare = self.since(start);
        let wild = Modifier::new(Wild { explodes: true }.into(), bare);
        let modifiers = self.tree.add_modifiers((letter == b'w').then_some(wild));
        Ok(self.tree.add(
            Kind::Dice {
                count,
                die,
                bare,
                modifiers,
            },
            bare,
        ))
    }

    fn pydice_modifier(
        &mut self,
        pool: NodeId,
        postfix: Postfix,
        level: usize,
        name: Span,
    ) -> Fallible<NodeId> {
        let number = self.pydice_number(postfix, level)?;
        let written = number.map_or(name, |number| name.to(self.tree[number].span));
        let point = |compare| number.map(|number| Point { compare, number });
        let score = |failure| match point(Compare::AtLeast) {
            Some(success) => Ok(Score {
                success,
                failure,
                must_be_possible: true,
            }),
            None => Err(self.syntax(
                name,
                format!(
                    "`{0}` needs a number, as in `4d6{0}5`",
                    self.text.quote(name)
                ),
            )),
        };
        let step = match postfix {
            Postfix::Successes => score(FailureRule::Never)?.into(),
            Postfix::Failures => score(FailureRule::LowestFace)?.into(),
            Postfix::Again => Again { face: number }.into(),
            Postfix::Take(part) => Selection::Take {
                part,
                amount: number,
            }
            .into(),
            Postfix::Reroll => Reroll {
                when: point(Compare::AtMost),
                once: true,
            }
            .into(),
            Postfix::RerollAbove => RerollAbove { face: number }.into(),
            Postfix::Explode => Explode {
                when: point(Compare::AtLeast),
                extras: Extras::Waves,
                penetrates: false,
            }
            .into(),
            Postfix::Sort => Sort { descending: false }.into(),
        };
        let takes_number = number.is_some()
            && matches!(
                postfix,
                Postfix::Successes | Postfix::Failures | Postfix::Again
            );
        let modifiers = self.tree.add_modifiers([Modifier {
            takes_number,
            ..Modifier::new(step, written)
        }]);
        Ok(self.tree.add(
            Kind::Modified { pool, modifiers },
            self.tree[pool].span.to(written),
        ))
    }

    /// Reads the number of a modifier, if it has one.
    fn pydice_number(&mut self, postfix: Postfix, level: usize) -> Fallible<Option<NodeId>> {
        let is_signed = matches!(postfix, Postfix::Take(_))
            && !self.spaced()
            && self
                .rest()
                .strip_prefix('-')
                .is_some_and(|after| after.starts_with(|next: char| next.is_ascii_digit()));
        if is_signed {
            let sign = self.bump()?;
            let amount = self.pydice_dice()?;
            Ok(Some(self.add_prefix(Prefix::Minus, sign, amount)))
        } else if postfix != Postfix::Sort && self.pydice_operand_follows() {
            self.pydice_above(level).map(Some)
        } else {
            Ok(None)
        }
    }
}
