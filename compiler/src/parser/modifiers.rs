//! Reading the modifiers of the standard dialect.

use dicevm_vm::{
    Again, Compare, Explode, Extras, FailureRule, Fallible, Map, Mark, Point, Reroll, RerollAbove,
    Score, Selection, Sort, Span, Step, TakenPart, Unique,
};

use super::Parser;
use super::standard::starts_with_call;
use super::term::{Base, ParsedTerm, Row};
use crate::lexer::{self, Suffix, Token};
use crate::syntax::{KeptEnd, Kind, Manner, ModifierDoubt, NodeId, Prefix, WrittenDie};

/// A modifier's place in the order of running, and its step. `t` has no step.
type Meaning = (Row, Option<Step<NodeId>>);

impl Parser<'_> {
    /// Reads any modifiers after `base`, whose text began at `start`, and adds the whole term.
    #[inline]
    pub(super) fn modifiers(&mut self, base: Base, start: usize) -> Fallible<NodeId> {
        let mut term = ParsedTerm::new(base, start, self.since(start));
        if matches!(
            self.next.token,
            Token::Letter | Token::Other | Token::Compare(_) | Token::BangEqual
        ) {
            self.read_modifiers(&mut term)?;
        }
        self.add_term(&mut term)
    }

    fn read_modifiers(&mut self, term: &mut ParsedTerm) -> Fallible<()> {
        // After a parenthesis or a call, a comparison compares the total.
        let takes_target = !matches!(term.base, Base::Other(_));
        loop {
            let start = self.next.start;
            let (row, step) = match self.next.token {
                Token::Compare(_) | Token::BangEqual if self.spaced() => return Ok(()),
                Token::Compare(_) if !takes_target => return Ok(()),
                Token::BangEqual if !takes_target && term.modifiers.is_empty() => return Ok(()),
                Token::BangEqual if !term.is_group() => self.suffixed(term, Suffix::Explode, 1)?,
                Token::Compare(_) | Token::BangEqual => {
                    let Some(success) = self.point(term)? else {
                        return Ok(());
                    };
                    (
                        Row::Target,
                        Some(
                            Score {
                                success,
                                failure: FailureRule::Never,
                                must_be_possible: false,
                            }
                            .into(),
                        ),
                    )
                }
                _ => match self.suffix(term)? {
                    Some((Suffix::Failures, _))
                        if let Some(target) = term.target_without_failure() =>
                    {
                        self.add_failure(term, target)?;
                        continue;
                    }
                    Some((suffix, len)) => self.suffixed(term, suffix, len)?,
                    None => return Ok(()),
                },
            };
            self.admit(term, row, step, self.since(start))?;
        }
    }

    /// The modifier that is next and its length, unless the letters there mean something else.
    fn suffix(&mut self, term: &ParsedTerm) -> Fallible<Option<(Suffix, usize)>> {
        let rest = self.rest();
        let is_keyword = || lexer::keyword(rest).or(lexer::joining_word(rest)).is_some();
        let Some((mut suffix, mut len)) = lexer::suffix(rest).filter(|_| !is_keyword()) else {
            return Ok(None);
        };
        if suffix == Suffix::ExplodeOnce && lexer::keyword(&rest[1..]).is_some() {
            suffix = Suffix::Explode;
            len = 1;
        }
        // Where arithmetic is exact, `^` is a power.
        if rest.starts_with('^') && self.dialect.exact.is_some()
            || rest.starts_with('x') && self.x_multiplies(term)
        {
            return Ok(None);
        }
        if suffix == Suffix::Foreign {
            // `plus` only starts as `pl` does.
            let is_start_of_word = rest[len..].starts_with(char::is_alphabetic)
                && (self.spaced() || rest.starts_with('p'));
            if is_start_of_word && self.next.token == Token::Letter {
                return Ok(None);
            }
            return Err(self.foreign_modifier(self.written_dice(term), &rest[..len]));
        }
        // After a space, letters are a modifier only with a number, and `d6` is a die.
        if self.spaced()
            && self.next.token == Token::Letter
            && (suffix == Suffix::Drop || !has_argument(suffix, &rest[len..]))
        {
            return Ok(None);
        }
        Ok(Some((suffix, len)))
    }

    /// Whether the `x` that is next multiplies. Otherwise it explodes.
    fn x_multiplies(&mut self, term: &ParsedTerm) -> bool {
        let after = &self.rest()[1..];
        let operand = after.trim_ascii_start();
        let is_spaced_word = operand.len() < after.len()
            && operand.starts_with(char::is_alphabetic)
            && lexer::keyword(operand).is_none()
            && lexer::joining_word(operand).is_none_or(|word| self.is_bound(word));
        let operand_follows = matches!(
            lexer::token(operand).0,
            Token::Number | Token::Decimal | Token::At | Token::Open | Token::OpenBrace
        ) || lexer::starts_with_die(operand)
            || starts_with_call(operand)
            || is_spaced_word;
        if self.spaced() || operand_follows {
            return true;
        }
        match term.base {
            Base::Dice { .. } => false,
            Base::Group(_) => true,
            Base::Other(operand) => !self.is_written_as_pool(operand),
        }
    }

    /// The text of a term so far and its sides, if it is plain dice whose sides are written out.
    fn written_dice(&self, term: &ParsedTerm) -> Option<(String, i64)> {
        if let Base::Dice {
            die: WrittenDie::Sides(sides, dicevm_vm::Numbering::FromOne),
            ..
        } = term.base
            && let Kind::Number(sides) = self.tree[sides].kind
        {
            return Some((self.text.quote(term.bare), sides));
        }
        None
    }

    /// Reads a modifier of `len` bytes, and its number or compare point.
    fn suffixed(&mut self, term: &mut ParsedTerm, suffix: Suffix, len: usize) -> Fallible<Meaning> {
        let follows_point = term.point_end == Some(self.next.start);
        let may_be_not_equal = self.rest().starts_with("!=") && !self.rest().starts_with("!==");
        if suffix == Suffix::Explode && self.context.tests && may_be_not_equal {
            return Err(self.not_equal_or_explosion(term.start));
        }
        let name = self.take(len)?;
        let ranks = |keep_high, keep_low, drop_low, drop_high| {
            Selection::Ranks {
                keep_high,
                keep_low,
                drop_low,
                drop_high,
            }
            .into()
        };
        let explode = |when, extras, penetrates| {
            (
                Row::Explode,
                Explode {
                    when,
                    extras,
                    penetrates,
                }
                .into(),
            )
        };
        let take = |part, amount| (Row::Take, Selection::Take { part, amount }.into());
        let (row, step) = match suffix {
            Suffix::Min => (
                Row::Min,
                Map::AtLeast(self.needed_amount(name, Sign::Allowed)?).into(),
            ),
            Suffix::Max => (
                Row::Max,
                Map::AtMost(self.needed_amount(name, Sign::Allowed)?).into(),
            ),
            Suffix::Explode | Suffix::X => {
                explode(self.condition(term, suffix, name)?, Extras::Chained, false)
            }
            Suffix::ExplodeOnce => {
                term.manner = Manner::Once;
                explode(self.condition(term, suffix, name)?, Extras::Waves, false)
            }
            Suffix::Penetrate => {
                explode(self.condition(term, suffix, name)?, Extras::Chained, true)
            }
            Suffix::Compound => explode(
                self.condition(term, suffix, name)?,
                Extras::Compounded,
                false,
            ),
            Suffix::CompoundPenetrate => explode(
                self.condition(term, suffix, name)?,
                Extras::Compounded,
                true,
            ),
            Suffix::Reroll | Suffix::RerollOnce => {
                let when = self.condition(term, suffix, name)?;
                (
                    Row::Reroll,
                    Reroll {
                        when,
                        once: suffix == Suffix::RerollOnce,
                    }
                    .into(),
                )
            }
            Suffix::RerollAbove => (
                Row::Reroll,
                RerollAbove {
                    face: self.optional_amount(Sign::Refused)?,
                }
                .into(),
            ),
            Suffix::Unique | Suffix::UniqueOnce => {
                let when = self.condition(term, suffix, name)?;
                (
                    Row::Unique,
                    Unique {
                        when,
                        once: suffix == Suffix::UniqueOnce,
                    }
                    .into(),
                )
            }
            Suffix::Again => (
                Row::Again,
                Again {
                    face: self.optional_amount(Sign::Refused)?,
                }
                .into(),
            ),
            Suffix::KeepHigh => (
                Row::KeepHigh,
                ranks(Some(self.amount_or_one(name)?), None, None, None),
            ),
            Suffix::KeepLow => (
                Row::KeepLow,
                ranks(None, Some(self.amount_or_one(name)?), None, None),
            ),
            Suffix::DropLow => (
                Row::DropLow,
                ranks(None, None, Some(self.amount_or_one(name)?), None),
            ),
            Suffix::DropHigh => (
                Row::DropHigh,
                ranks(None, None, None, Some(self.amount_or_one(name)?)),
            ),
            Suffix::Drop => {
                let amount = self.needed_amount(name, Sign::Refused)?;
                if follows_point {
                    term.doubt = Some(ModifierDoubt::DropAfterPoint { name, amount });
                }
                (Row::DropLow, ranks(None, None, Some(amount), None))
            }
            Suffix::Highest => take(TakenPart::Highest, self.optional_amount(Sign::Allowed)?),
            Suffix::Lowest => take(TakenPart::Lowest, self.optional_amount(Sign::Allowed)?),
            Suffix::Middle => take(TakenPart::Middle, self.optional_amount(Sign::Allowed)?),
            Suffix::Failures if matches!(self.next.token, Token::Compare(_) | Token::BangEqual) => {
                let message = "`f` with a comparison counts failures against a target, which comes first, as in `10d10>=8f=1`";
                return Err(self.syntax(name, message));
            }
            Suffix::Successes | Suffix::Failures => {
                let success = Point {
                    compare: Compare::AtLeast,
                    number: self.needed_amount(name, Sign::Refused)?,
                };
                let failure = if suffix == Suffix::Failures {
                    FailureRule::LowestFace
                } else {
                    FailureRule::Never
                };
                (
                    Row::Target,
                    Score {
                        success,
                        failure,
                        must_be_possible: false,
                    }
                    .into(),
                )
            }
            Suffix::CriticalSuccess => (
                Row::CriticalSuccess,
                Mark {
                    when: self.condition(term, suffix, name)?,
                    success: true,
                }
                .into(),
            ),
            Suffix::CriticalFailure => (
                Row::CriticalFailure,
                Mark {
                    when: self.condition(term, suffix, name)?,
                    success: false,
                }
                .into(),
            ),
            Suffix::SortUp | Suffix::SortDown => (
                Row::Sort,
                Sort {
                    descending: suffix == Suffix::SortDown,
                }
                .into(),
            ),
            Suffix::Total => return Ok((Row::Total, None)),
            Suffix::Foreign => unreachable!("`suffix` refuses it"),
        };
        Ok((row, Some(step)))
    }

    /// Reads `f` and its compare point into the `target`th modifier of the term.
    fn add_failure(&mut self, term: &mut ParsedTerm, target: usize) -> Fallible<()> {
        let name = self.take(1)?;
        let when = match self.point(term)? {
            Some(when) => Some(when),
            None => self.condition(term, Suffix::Failures, name)?,
        };
        let when = when.ok_or_else(|| {
            self.syntax(
                name,
                "`f` needs a compare point that says what fails, as in `f=1` or `f<3`",
            )
        })?;
        let target = &mut term.modifiers[target];
        if let Some(Step::Score(score)) = &mut target.step {
            score.failure = FailureRule::When(when);
        }
        target.doubt = term.doubt.take();
        Ok(())
    }

    /// Reads the compare point that is next, if one is.
    fn point(&mut self, term: &mut ParsedTerm) -> Fallible<Option<Point<NodeId>>> {
        let compare = match self.next.token {
            Token::Compare(compare) => compare,
            Token::BangEqual => Compare::NotEqual,
            _ => return Ok(None),
        };
        let written = self.bump()?;
        let number = self
            .signed_amount(Sign::Allowed)?
            .ok_or_else(|| self.point_without_number(term.start, written))?;
        term.point_end = Some(self.last_end);
        Ok(Some(Point { compare, number }))
    }

    /// Reads the optional compare point of the modifier `name`, or a bare number in its place.
    fn condition(
        &mut self,
        term: &mut ParsedTerm,
        suffix: Suffix,
        name: Span,
    ) -> Fallible<Option<Point<NodeId>>> {
        if self.amount_follows() {
            let number = self.amount()?;
            term.doubt = Some(ModifierDoubt::BareNumber {
                name,
                number,
                end: default_end(suffix),
            });
            return Ok(Some(Point {
                compare: Compare::Equal,
                number,
            }));
        }
        let is_second_explosion = self.next.token == Token::BangEqual && suffix == Suffix::X;
        if self.spaced() || is_second_explosion {
            Ok(None)
        } else {
            self.point(term)
        }
    }

    /// Reads a modifier's number, if one is next.
    fn signed_amount(&mut self, sign: Sign) -> Fallible<Option<NodeId>> {
        let is_negative = sign == Sign::Allowed
            && self.next.token == Token::Minus
            && matches!(
                lexer::token(&self.rest()[1..]).0,
                Token::Number | Token::At | Token::Open | Token::Decimal
            );
        if is_negative {
            let minus = self.bump()?;
            let number = self.amount()?;
            Ok(Some(self.add_prefix(Prefix::Minus, minus, number)))
        } else if self.amount_follows() {
            self.amount().map(Some)
        } else {
            Ok(None)
        }
    }

    /// The same where the number may be left out, so that a spaced `-` subtracts.
    fn optional_amount(&mut self, sign: Sign) -> Fallible<Option<NodeId>> {
        self.signed_amount(if self.spaced() { Sign::Refused } else { sign })
    }

    fn amount_or_one(&mut self, name: Span) -> Fallible<NodeId> {
        Ok(self
            .optional_amount(Sign::Refused)?
            .unwrap_or_else(|| self.tree.add(Kind::Number(1), name)))
    }

    fn needed_amount(&mut self, name: Span, sign: Sign) -> Fallible<NodeId> {
        self.signed_amount(sign)?.ok_or_else(|| {
            self.syntax(
                name,
                format!("`{0}` needs a number, as in `{0}2`", self.text.quote(name)),
            )
        })
    }
}

/// Whether a `-` before a modifier's number is that number's sign.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    Allowed,
    Refused,
}

/// Whether the text `after` a modifier's letters starts with its number or compare point.
fn has_argument(suffix: Suffix, after: &str) -> bool {
    let takes_number = !matches!(suffix, Suffix::SortUp | Suffix::SortDown | Suffix::Total);
    let takes_sign = matches!(
        suffix,
        Suffix::Min | Suffix::Max | Suffix::Highest | Suffix::Lowest | Suffix::Middle
    );
    let amount_follows = after
        .trim_ascii_start()
        .starts_with(|next: char| next.is_ascii_digit() || "(@".contains(next));
    takes_number
        && (amount_follows
            || (takes_sign && after.starts_with('-'))
            || after.starts_with(['=', '<', '>', '!']))
}

fn default_end(suffix: Suffix) -> Option<KeptEnd> {
    if matches!(suffix, Suffix::Unique | Suffix::UniqueOnce) {
        None
    } else if matches!(
        suffix,
        Suffix::Reroll | Suffix::RerollOnce | Suffix::Failures | Suffix::CriticalFailure
    ) {
        Some(KeptEnd::Lowest)
    } else {
        Some(KeptEnd::Highest)
    }
}
