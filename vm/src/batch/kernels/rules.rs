//! The steps that make a term's dice, in the one order that a term's own kernels know.
//! Any other order goes step by step, through `batch/modify`.

use crate::analysis::cost::most_repeats;
use crate::problem::{ErrorKind, Fallible, Problem};
use crate::recipe::Recipe;
use crate::rules::explode::{Explode, Extras};
use crate::rules::faces::{Faces, Test};
use crate::rules::map::Map;
use crate::rules::reroll::Replacement;
use crate::rules::step::{Draw, Step};

/// The fields are in the order in which they apply.
#[derive(Clone, Debug, Default)]
pub(super) struct DieRules {
    /// The bounds that base dice are moved into.
    pub clamp: Option<(i64, i64)>,
    pub explosion: Option<ColumnExplosion>,
    pub reroll: Option<Replacement>,
    /// Which dice stand twice.
    pub again: Option<Test>,
}

impl DieRules {
    /// The rules of a recipe, unless it has a step or an order of steps that the kernels lack.
    pub fn of(recipe: &Recipe) -> Option<Self> {
        #[derive(Clone, Copy, PartialEq, PartialOrd)]
        enum Stage {
            Clamp,
            Explode,
            Reroll,
            Again,
        }

        let faces = recipe.faces;
        let mut rules = Self::default();
        let mut last_stage = None;
        for step in recipe.making() {
            let stage = match *step {
                Step::Map(map @ (Map::AtLeast(_) | Map::AtMost(_))) => {
                    let (low, high) = rules.clamp.unwrap_or((faces.low(), faces.high()));
                    rules.clamp = Some((map.change(low).ok()?, map.change(high).ok()?));
                    Stage::Clamp
                }
                Step::Draw(Draw::Explode(explode)) => {
                    rules.explosion = Some(ColumnExplosion::new(explode, faces));
                    Stage::Explode
                }
                Step::Draw(Draw::Reroll(reroll)) => {
                    rules.reroll = Some(reroll.on(faces));
                    Stage::Reroll
                }
                Step::Draw(Draw::RerollAbove(reroll)) => {
                    rules.reroll = Some(reroll.on(faces));
                    Stage::Reroll
                }
                Step::Again(again) => {
                    rules.again = Some(again.trigger(Some(faces)));
                    Stage::Again
                }
                Step::Draw(Draw::Wild(_) | Draw::Unique(_) | Draw::Landing(_) | Draw::Wave(_))
                | Step::Filter(_)
                | Step::Value(_)
                | Step::Map(Map::Add(_) | Map::Subtract(_) | Map::Unary(_))
                | Step::Select(_)
                | Step::Score(_)
                | Step::Show(_)
                | Step::Subtracted => return None,
            };
            let is_in_order =
                last_stage < Some(stage) || last_stage == Some(stage) && stage == Stage::Clamp;
            if !is_in_order {
                return None;
            }
            last_stage = Some(stage);
        }
        Some(rules)
    }
}

/// An explosion on a given die. Where its extra dice stand does not matter to a total.
#[derive(Clone, Copy, Debug)]
pub(super) struct ColumnExplosion {
    pub trigger: Test,
    pub compounds: bool,
    /// What is taken off each extra die.
    pub penalty: i64,
    /// The chance that an extra die explodes too.
    pub goes_on: f64,
    /// The most extra dice that one die is ever seen to add.
    longest_chain: i64,
}

impl ColumnExplosion {
    fn new(explode: Explode, faces: &Faces) -> Self {
        let Explode {
            when: _,
            extras,
            penetrates,
        } = explode;
        let trigger = explode.trigger(faces);
        let goes_on = faces.passing(trigger) as f64 / faces.size() as f64;
        let compounds = match extras {
            Extras::Compounded => true,
            Extras::Chained | Extras::Waves => false,
        };
        Self {
            trigger,
            compounds,
            penalty: penetrates.into(),
            goes_on,
            longest_chain: 1 + most_repeats(1.0, goes_on) as i64,
        }
    }

    /// Refuses more rounds of extra dice than so many chains are ever seen to need. The lanes were
    /// chosen wide enough for that, and no wider.
    #[inline(always)]
    pub fn check_rounds(&self, rounds: i64, chains: i64) -> Fallible<()> {
        if rounds <= self.longest_chain {
            Ok(())
        } else {
            check_many_rounds(rounds, chains, self.goes_on)
        }
    }
}

/// The slow and full check of the rounds of so many chains, whose dice each explode with chance `goes_on`.
#[inline(never)]
pub(in crate::batch) fn check_many_rounds(rounds: i64, chains: i64, goes_on: f64) -> Fallible<()> {
    let beyond = (rounds - chains) as f64;
    let is_under_the_mean = beyond * (1.0 - goes_on) <= chains as f64 * goes_on;
    if is_under_the_mean || beyond <= most_repeats(chains as f64, goes_on) {
        Ok(())
    } else {
        Err(not_random())
    }
}

#[cold]
pub(in crate::batch) fn not_random() -> Problem {
    Problem::new(
        ErrorKind::Limit,
        "these dice went on past the limit of what fair dice do once in 1e30 rolls; is the generator random?",
    )
}
