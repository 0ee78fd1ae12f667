//! The dialect of Foundry VTT.
//!
//! ```text
//! operand = ( dice | "{" members "}" ) { modifier } [ "ms" number ] | number | "(" formula ")" | call
//! ```
//!
//! Modifiers run as they are written. One that counts comes last, or last but for a deduction.

use dicevm_vm::{
    Binary, Choice, Compare, Counted, Deduction, Draw, Effect, Explode, Extras, FailureRule,
    Fallible, Map, Point, Problem, Reroll, Score, Span, Step, Valuation, Wave,
};

use super::{EQUAL_TO_ONE, Grammar, Rank};
use crate::lexer::Token;
use crate::parser::Parser;
use crate::syntax::{Function, Infix, Kind, Modifier, NodeId, WrittenDie};
use crate::warnings::{ambiguous, invalid};

static GRAMMAR: Grammar = Grammar {
    operators: &[],
    operand: |parser| parser.foundry_operand(),
    starts_comment: |_| false,
    has_usual_powers: true,
};

const FUNCTIONS: [Function; 9] = {
    use Function::*;
    [Abs, Ceil, Floor, Round, Trunc, Sign, Min, Max, Pow]
};

const COMPARISONS: [(&str, Compare); 5] = [
    ("<=", Compare::AtMost),
    (">=", Compare::AtLeast),
    ("<", Compare::Less),
    (">", Compare::Greater),
    ("=", Compare::Equal),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum FoundryModifier {
    Draw(DrawModifier),
    Rank(Rank),
    Minimum,
    Maximum,
    Count(Counting),
    Deduct { is_of_value: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum DrawModifier {
    RerollOnce,
    Reroll,
    Explode,
    ExplodeOnce,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Counting {
    Successes,
    Failures,
    Side,
    Even,
    Odd,
}

/// The number of a modifier.
#[derive(Clone, Copy)]
enum Amount {
    Written(i64),
    /// A parenthesis that holds more than a number.
    Computed(NodeId),
}

/// The first that fits is taken.
const NAMES: [(&str, FoundryModifier); 19] = [
    ("rr", FoundryModifier::Draw(DrawModifier::Reroll)),
    ("r", FoundryModifier::Draw(DrawModifier::RerollOnce)),
    ("xo", FoundryModifier::Draw(DrawModifier::ExplodeOnce)),
    ("x", FoundryModifier::Draw(DrawModifier::Explode)),
    ("kl", FoundryModifier::Rank(Rank::KeepLow)),
    ("kh", FoundryModifier::Rank(Rank::KeepHigh)),
    ("k", FoundryModifier::Rank(Rank::KeepHigh)),
    ("df", FoundryModifier::Deduct { is_of_value: false }),
    ("sf", FoundryModifier::Deduct { is_of_value: true }),
    ("dh", FoundryModifier::Rank(Rank::DropHigh)),
    ("dl", FoundryModifier::Rank(Rank::DropLow)),
    ("d", FoundryModifier::Rank(Rank::DropLow)),
    ("min", FoundryModifier::Minimum),
    ("max", FoundryModifier::Maximum),
    ("cs", FoundryModifier::Count(Counting::Successes)),
    ("cf", FoundryModifier::Count(Counting::Failures)),
    ("c", FoundryModifier::Count(Counting::Side)),
    ("even", FoundryModifier::Count(Counting::Even)),
    ("odd", FoundryModifier::Count(Counting::Odd)),
];

impl Parser<'_> {
    pub(crate) fn foundry(&mut self) -> Fallible<NodeId> {
        let formula = self.arithmetic(&GRAMMAR)?;
        let advice = match self.next.token {
            Token::Compare(_) => {
                "a comparison belongs to a modifier here; to count the dice that meet it, put `cs` before it"
            }
            Token::Other | Token::BangEqual if self.rest().starts_with('!') => {
                "dice explode with `x` here"
            }
            Token::Letter if self.spaced() => {
                "a modifier must touch its dice, and a comment starts with `#`"
            }
            _ => return Ok(formula),
        };
        Err(self
            .leftover()
            .reworded(|message| format!("{message}: {advice}")))
    }

    fn foundry_operand(&mut self) -> Fallible<NodeId> {
        const DICE: [char; 2] = ['f', 'c'];
        let start = self.next.start;
        if self.next.token == Token::OpenBrace {
            return self.foundry_pool();
        }
        let count = if self.die_is_next(&DICE) {
            None
        } else {
            Some(self.plain_operand(&FUNCTIONS)?)
        };
        if let Some(operand) = count.filter(|_| self.spaced() || !self.die_is_next(&DICE)) {
            return Ok(operand);
        }
        self.take(1)?;
        let die = match self.touching(&[("f", 'f'), ("c", 'c'), ("%", '%')])? {
            Some('f') => WrittenDie::Fate { blanks: 1 },
            Some('c') => self.listed_die(0..2, self.since(start)),
            Some(_) => {
                let hundred = self.tree.add(Kind::Number(100), self.since(start));
                self.die_of(count, hundred)
            }
            None if !self.spaced() && matches!(self.next.token, Token::Number | Token::Open) => {
                let sides = self.plain_operand(&[])?;
                self.die_of(count, sides)
            }
            None => return Err(self.lacks(start, "a whole number of sides", "6")),
        };
        let bare = self.since(start);
        let modifiers = self.foundry_modifiers()?;
        let dice = self.add_dice(count, die, bare, modifiers, start);
        self.margin_of_success(dice)
    }

    fn foundry_pool(&mut self) -> Fallible<NodeId> {
        let start = self.next.start;
        let members = self.members(Token::CloseBrace, false)?;
        let bare = self.since(start);
        let modifiers = self.foundry_modifiers()?;
        if let Some(unfit) = modifiers
            .iter()
            .find(|it| !matches!(it.step, Step::Select(_) | Step::Score(_)))
        {
            return Err(invalid(
                unfit.written,
                "a pool takes only keeps, drops, and `cs` or `cf` with a comparison",
            ));
        }
        Ok(self.add_group(&members, bare, modifiers))
    }

    /// `ms10`, which is only a subtraction.
    fn margin_of_success(&mut self, dice: NodeId) -> Fallible<NodeId> {
        let start = self.next.start;
        if self.touching(&[("ms", ())])?.is_none() {
            return Ok(dice);
        }
        if let Some(Compare::Less | Compare::AtMost) = self.touching(&COMPARISONS)? {
            let message = "it is not known which way round this margin is there; write the subtraction, as in `10 - 3d6`";
            return Err(ambiguous(self.since(start), message));
        }
        let written = self.since(start);
        let target = self.foundry_amount(start)?;
        let target = self.add_amount(
            target,
            Span {
                start: written.end,
                ..self.since(start)
            },
        );
        Ok(self.add_infix(dice, Infix::Apply(Binary::Subtract), written, target))
    }

    fn foundry_modifiers(&mut self) -> Fallible<Vec<Modifier>> {
        let mut modifiers = Vec::new();
        let mut valuation: Option<(Valuation, Span)> = None;
        let mut computed_score: Option<Modifier> = None;
        loop {
            let start = self.next.start;
            let names = if self.rest().starts_with("xodd") {
                &NAMES[3..]
            } else {
                &NAMES
            };
            let Some(name) = self.touching(names)? else {
                break;
            };
            if let Some(score) = computed_score {
                return Err(self.after_counting(start, score.written));
            }
            let step = match (name, valuation) {
                (
                    FoundryModifier::Deduct { is_of_value },
                    None
                    | Some((
                        Valuation {
                            counted: _,
                            deduction: None,
                        },
                        _,
                    )),
                ) => {
                    let when = self
                        .foundry_point(start)?
                        .ok_or_else(|| self.lacks(start, "a comparison", "=1"))?;
                    let when = self.written_out(when)?;
                    let (counted, written) = valuation
                        .map_or((None, self.since(start)), |(it, span)| (it.counted, span));
                    let deduction = Some(Deduction { when, is_of_value });
                    valuation = Some((
                        Valuation { counted, deduction },
                        written.to(self.since(start)),
                    ));
                    continue;
                }
                (_, Some((_, counting))) => return Err(self.after_counting(start, counting)),
                (FoundryModifier::Count(counting), None) => {
                    let takes_point = !matches!(counting, Counting::Even | Counting::Odd);
                    let point = if takes_point {
                        self.foundry_point(start)?
                    } else {
                        None
                    };
                    if let Some(Point {
                        compare,
                        number: Amount::Computed(number),
                    }) = point
                    {
                        let success = Point { compare, number };
                        let score = Score {
                            success,
                            failure: FailureRule::Never,
                            must_be_possible: false,
                        };
                        computed_score = Some(Modifier::new(score.into(), self.since(start)));
                        continue;
                    }
                    let point = point.map(|point| self.written_out(point)).transpose()?;
                    let counted = Some(self.counted(counting, point, start)?);
                    valuation = Some((
                        Valuation {
                            counted,
                            deduction: None,
                        },
                        self.since(start),
                    ));
                    continue;
                }
                (FoundryModifier::Draw(drawing), None) => self.drawing(drawing, start)?,
                (FoundryModifier::Rank(rank), None) => {
                    let amount = self.touching_amount()?.unwrap_or(Amount::Written(1));
                    rank.of(self.add_amount(amount, self.since(start)))
                }
                (FoundryModifier::Minimum | FoundryModifier::Maximum, None) => {
                    let bound = self.foundry_amount(start)?;
                    let bound = self.add_amount(bound, self.since(start));
                    if name == FoundryModifier::Minimum {
                        Map::AtLeast(bound)
                    } else {
                        Map::AtMost(bound)
                    }
                    .into()
                }
            };
            modifiers.push(Modifier::new(step, self.since(start)));
        }
        self.keep_wave_order(&mut modifiers)?;
        modifiers.extend(computed_score);
        modifiers.extend(
            valuation
                .map(|(valuation, span)| Modifier::new(self.counting_step(valuation, span), span)),
        );
        Ok(modifiers)
    }

    #[cold]
    fn after_counting(&self, start: usize, counting: Span) -> Problem {
        let written = self.text.quote(self.since(start));
        let counting = self.text.quote(counting);
        let message = format!(
            "it is not known what `{written}` does after `{counting}` there; write `{counting}` last"
        );
        ambiguous(self.since(start), message)
    }

    /// Reads the digits or the parenthesis that touches what came before, if either does.
    fn touching_amount(&mut self) -> Fallible<Option<Amount>> {
        if self.spaced() || self.next.token != Token::Open {
            return Ok(self
                .touching_digits()?
                .map(|(number, _)| Amount::Written(number)));
        }
        let mark = self.tree.mark();
        let node = self.plain_operand(&[])?;
        let Kind::Number(number) = self.tree[self.tree.unwrapped(node)].kind else {
            return Ok(Some(Amount::Computed(node)));
        };
        self.tree.rewind(mark);
        Ok(Some(Amount::Written(number)))
    }

    /// Reads the number of a modifier that began at `start`.
    fn foundry_amount(&mut self, start: usize) -> Fallible<Amount> {
        let amount = match self.touching(&[("-", ())])? {
            Some(()) => self
                .touching_digits()?
                .map(|(number, _)| Amount::Written(-number)),
            None => self.touching_amount()?,
        };
        amount.ok_or_else(|| self.lacks(start, "a number", "3"))
    }

    fn add_amount(&mut self, amount: Amount, span: Span) -> NodeId {
        match amount {
            Amount::Written(number) => self.tree.add(Kind::Number(number), span),
            Amount::Computed(node) => node,
        }
    }

    /// Reads a comparison and its number, or a bare number, if either is next.
    fn foundry_point(&mut self, start: usize) -> Fallible<Option<Point<Amount>>> {
        Ok(match self.touching(&COMPARISONS)? {
            Some(compare) => Some(Point {
                compare,
                number: self.foundry_amount(start)?,
            }),
            None => self.touching_amount()?.map(|number| Point {
                compare: Compare::Equal,
                number,
            }),
        })
    }

    /// The `point` of a modifier whose rule holds its number, which so cannot be worked out in the roll.
    fn written_out(&self, point: Point<Amount>) -> Fallible<Point> {
        match point.number {
            Amount::Written(number) => Ok(Point {
                compare: point.compare,
                number,
            }),
            Amount::Computed(node) => Err(invalid(
                self.tree[node].span,
                "this modifier takes only a whole number or a parameter",
            )),
        }
    }

    fn counted(&self, counting: Counting, point: Option<Point>, start: usize) -> Fallible<Counted> {
        Ok(match counting {
            Counting::Successes => point.map_or(Counted::TopFace, Counted::Meeting),
            Counting::Failures => Counted::Meeting(point.unwrap_or(EQUAL_TO_ONE)),
            Counting::Side => {
                Counted::Meeting(point.ok_or_else(|| self.lacks(start, "a side", "1"))?)
            }
            Counting::Even => Counted::Even,
            Counting::Odd => Counted::Odd,
        })
    }

    /// A plain score has quicker kernels. It serves unless a die can both count and be deducted.
    fn counting_step(&mut self, valuation: Valuation, span: Span) -> Step<NodeId> {
        let Some(Counted::Meeting(success)) = valuation.counted else {
            return valuation.into();
        };
        let overlaps = |failure: Point| {
            let near = |number: i64| [number.saturating_sub(1), number, number.saturating_add(1)];
            let mut values = near(success.number).into_iter().chain(near(failure.number));
            values.any(|value| success.test().passes(value) && failure.test().passes(value))
        };
        let failure = match valuation.deduction {
            None => FailureRule::Never,
            Some(Deduction {
                when,
                is_of_value: false,
            }) if !overlaps(when) => FailureRule::When(self.add_point(when, span)),
            Some(_) => return valuation.into(),
        };
        Score {
            success: self.add_point(success, span),
            failure,
            must_be_possible: false,
        }
        .into()
    }

    fn drawing(&mut self, drawing: DrawModifier, start: usize) -> Fallible<Step<NodeId>> {
        let is_bare = matches!(self.next.token, Token::Number);
        let mut cap = None;
        let mut when = self.foundry_point(start)?;
        if is_bare && !self.spaced() && matches!(self.next.token, Token::Compare(_)) {
            let bare = when.map(|bare| self.written_out(bare)).transpose()?;
            cap = bare.map(|bare| u32::try_from(bare.number).unwrap_or(u32::MAX));
            when = self.foundry_point(start)?;
        }
        let span = self.since(start);
        let rerolls = matches!(drawing, DrawModifier::RerollOnce | DrawModifier::Reroll);
        let when = when.or(rerolls.then_some(EQUAL_TO_ONE.map(Amount::Written)));
        let mut point = || when.map(|when| when.map(|amount| self.add_amount(amount, span)));
        let effect = match (drawing, cap) {
            (DrawModifier::RerollOnce | DrawModifier::Reroll, None) => {
                return Ok(Reroll {
                    when: point(),
                    once: drawing == DrawModifier::RerollOnce,
                }
                .into());
            }
            (DrawModifier::Explode, None) => {
                return Ok(Explode {
                    when: point(),
                    extras: Extras::Waves,
                    penetrates: false,
                }
                .into());
            }
            (DrawModifier::Reroll, Some(_)) => {
                return Err(ambiguous(
                    span,
                    "it is not known what a cap on `rr` does there",
                ));
            }
            (DrawModifier::RerollOnce, Some(_)) => Effect::ReplaceOnce { cap },
            (DrawModifier::Explode | DrawModifier::ExplodeOnce, _) => Effect::Add {
                repeats: drawing == DrawModifier::Explode,
                cap,
            },
        };
        let when = when.map(|when| self.written_out(when)).transpose()?;
        Ok(Wave {
            choice: Choice::of(when).map_err(|problem| problem.at(span))?,
            effect,
        }
        .into())
    }

    /// The usual `rr` finishes each die in turn. That gives the same values as waves, but in other places, which
    /// only a later reroll with a cap can tell.
    fn keep_wave_order(&self, modifiers: &mut [Modifier]) -> Fallible<()> {
        let reads_order = |it: &Modifier| {
            matches!(
                it.step,
                Step::Draw(Draw::Wave(Wave {
                    effect: Effect::ReplaceOnce { .. },
                    ..
                }))
            )
        };
        let last = modifiers.iter().rposition(reads_order).unwrap_or(0);
        for modifier in &mut modifiers[..last] {
            if let Step::Draw(Draw::Reroll(Reroll {
                when: Some(Point { compare, number }),
                once: false,
            })) = modifier.step
                && let Kind::Number(number) = self.tree[number].kind
            {
                let choice = Choice::of(Some(Point { compare, number }))
                    .map_err(|problem| problem.at(modifier.written))?;
                modifier.step = Wave {
                    choice,
                    effect: Effect::ReplaceUntilNone,
                }
                .into();
            }
        }
        Ok(())
    }
}
