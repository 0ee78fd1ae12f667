//! The modifiers of Roll20, which run in stages however they are written.

use dicevm_vm::{
    Compare, Draw, Explode, Extras, FailureRule, Fallible, Mark, Point, Reroll, Score, Sort, Step,
};

use super::{EQUAL_TO_ONE, Rank};
use crate::lexer::Token;
use crate::parser::Parser;
use crate::syntax::{Kind, Manner, Modifier, NodeId, Prefix};
use crate::warnings::invalid;

/// `>` and `<` take in their number.
const COMPARISONS: [(&str, Compare); 5] = [
    ("<=", Compare::AtMost),
    (">=", Compare::AtLeast),
    ("<", Compare::AtMost),
    (">", Compare::AtLeast),
    ("=", Compare::Equal),
];

#[derive(Clone, Copy)]
enum Roll20Modifier {
    Explode { extras: Extras, penetrates: bool },
    Reroll { once: bool },
    Rank(Rank),
    Mark { success: bool },
    Sort { descending: bool },
    Match { counts: bool },
}

/// The first that fits is taken.
const NAMES: [(&str, Roll20Modifier); 19] = [
    ("sd", Roll20Modifier::Sort { descending: true }),
    ("sa", Roll20Modifier::Sort { descending: false }),
    ("s", Roll20Modifier::Sort { descending: false }),
    (
        "!!p",
        Roll20Modifier::Explode {
            extras: Extras::Compounded,
            penetrates: true,
        },
    ),
    (
        "!!",
        Roll20Modifier::Explode {
            extras: Extras::Compounded,
            penetrates: false,
        },
    ),
    (
        "!p",
        Roll20Modifier::Explode {
            extras: Extras::Chained,
            penetrates: true,
        },
    ),
    (
        "!",
        Roll20Modifier::Explode {
            extras: Extras::Chained,
            penetrates: false,
        },
    ),
    ("ro", Roll20Modifier::Reroll { once: true }),
    ("r", Roll20Modifier::Reroll { once: false }),
    ("kl", Roll20Modifier::Rank(Rank::KeepLow)),
    ("kh", Roll20Modifier::Rank(Rank::KeepHigh)),
    ("k", Roll20Modifier::Rank(Rank::KeepHigh)),
    ("dh", Roll20Modifier::Rank(Rank::DropHigh)),
    ("dl", Roll20Modifier::Rank(Rank::DropLow)),
    ("d", Roll20Modifier::Rank(Rank::DropLow)),
    ("cs", Roll20Modifier::Mark { success: true }),
    ("cf", Roll20Modifier::Mark { success: false }),
    ("mt", Roll20Modifier::Match { counts: true }),
    ("m", Roll20Modifier::Match { counts: false }),
];

#[derive(Default)]
pub(super) struct Stages {
    /// Rerolls, and an explosion. They act together on each die as it lands.
    pub landing: Vec<Modifier>,
    pub keeps: Vec<Modifier>,
    pub target: Option<Modifier>,
    /// Marks and sorts.
    pub shown: Vec<Modifier>,
    /// For `mt`: how faces are compared, how many must be equal, and what they are compared with.
    pub matches: Option<(Compare, NodeId, Option<NodeId>)>,
}

impl Stages {
    pub fn in_order(mut self) -> Vec<Modifier> {
        self.landing
            .iter_mut()
            .skip(1)
            .for_each(|modifier| modifier.manner = Manner::WithPrevious);
        [
            self.landing,
            self.keeps,
            self.target.into_iter().collect(),
            self.shown,
        ]
        .concat()
    }
}

fn is_explosion(modifier: &Modifier) -> bool {
    matches!(modifier.step, Step::Draw(Draw::Explode(_)))
}

impl Parser<'_> {
    pub(super) fn roll20_modifiers(&mut self) -> Fallible<Stages> {
        let mut stages = Stages::default();
        loop {
            let start = self.next.start;
            // In `4d6sd1`, the `d` drops a die.
            let sorts_and_drops = self.rest().strip_prefix("sd").is_some_and(|after| {
                after.starts_with(|it: char| it.is_ascii_digit() || "hl".contains(it))
            });
            let is_second = if let Some(name) =
                self.touching(&NAMES[usize::from(sorts_and_drops)..])?
            {
                self.roll20_modifier(name, start, &mut stages)?
            } else if let Some(success) = self.signed_point(start)? {
                let score = Score {
                    success,
                    failure: FailureRule::Never,
                    must_be_possible: false,
                };
                stages
                    .target
                    .replace(Modifier::new(score.into(), self.since(start)))
                    .is_some()
                    || stages.matches.is_some()
            } else if let Some(Modifier {
                step: Step::Score(score),
                written,
                ..
            }) = &mut stages.target
                && self.touching(&[("f", ())])?.is_some()
            {
                let when = self
                    .roll20_point(start)?
                    .ok_or_else(|| self.lacks(start, "a compare point", "1"))?;
                *written = written.to(self.since(start));
                std::mem::replace(&mut score.failure, FailureRule::When(when)) != FailureRule::Never
            } else {
                return Ok(stages);
            };
            if is_second {
                let written = self.text.quote(self.since(start));
                return Err(invalid(
                    self.since(start),
                    format!("`{written}` is a second modifier of its kind"),
                ));
            }
        }
    }

    /// Reads the rest of a modifier into its stage. Returns whether that already had the one of its kind.
    fn roll20_modifier(
        &mut self,
        name: Roll20Modifier,
        start: usize,
        stages: &mut Stages,
    ) -> Fallible<bool> {
        let (stage, step) = match name {
            Roll20Modifier::Explode { extras, penetrates } => (
                &mut stages.landing,
                Explode {
                    when: self.roll20_point(start)?,
                    extras,
                    penetrates,
                }
                .into(),
            ),
            Roll20Modifier::Reroll { once } => {
                let when = self
                    .roll20_point(start)?
                    .unwrap_or_else(|| self.add_point(EQUAL_TO_ONE, self.since(start)));
                (
                    &mut stages.landing,
                    Reroll {
                        when: Some(when),
                        once,
                    }
                    .into(),
                )
            }
            Roll20Modifier::Rank(rank) => (&mut stages.keeps, rank.of(self.amount_or(1, start)?)),
            Roll20Modifier::Mark { success } => (
                &mut stages.shown,
                Mark {
                    when: self.roll20_point(start)?,
                    success,
                }
                .into(),
            ),
            Roll20Modifier::Sort { descending } => (&mut stages.shown, Sort { descending }.into()),
            Roll20Modifier::Match { counts } => {
                let least = self.amount_or(2, start)?;
                let point = self.signed_point(start)?;
                let matches = (
                    point.map_or(Compare::Equal, |it| it.compare),
                    least,
                    point.map(|it| it.number),
                );
                // Plain `m` only highlights there.
                return Ok(counts
                    && (stages.matches.replace(matches).is_some() || stages.target.is_some()));
            }
        };
        stage.push(Modifier::new(step, self.since(start)));
        Ok(matches!(name, Roll20Modifier::Explode { .. })
            && stage.iter().filter(|it| is_explosion(it)).count() > 1)
    }

    fn amount_or(&mut self, default: i64, start: usize) -> Fallible<NodeId> {
        Ok(self
            .bare_amount()?
            .unwrap_or_else(|| self.tree.add(Kind::Number(default), self.since(start))))
    }

    /// Reads the number or inline roll that touches a modifier, if one does.
    fn bare_amount(&mut self) -> Fallible<Option<NodeId>> {
        if !self.spaced() && self.inline_roll_follows() {
            self.roll20_amount().map(Some)
        } else {
            self.touching_literal()
        }
    }

    fn roll20_point(&mut self, start: usize) -> Fallible<Option<Point<NodeId>>> {
        match self.bare_amount()? {
            Some(number) => Ok(Some(Point {
                compare: Compare::Equal,
                number,
            })),
            None => self.signed_point(start),
        }
    }

    /// Reads a compare point that has its sign, if one is next.
    fn signed_point(&mut self, start: usize) -> Fallible<Option<Point<NodeId>>> {
        let Some(compare) = self.touching(&COMPARISONS)? else {
            return Ok(None);
        };
        let minus = if self.next.token == Token::Minus {
            Some(self.bump()?)
        } else {
            None
        };
        if !self.roll20_amount_follows() {
            return Err(self.lacks(start, "a number", "3"));
        }
        let number = self.roll20_amount()?;
        Ok(Some(Point {
            compare,
            number: minus.map_or(number, |minus| {
                self.add_prefix(Prefix::Minus, minus, number)
            }),
        }))
    }
}
