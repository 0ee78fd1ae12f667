//! What may keep a step from running: an error, or a need that columns cannot meet.

use crate::analysis::interval::Interval;
use crate::analysis::pool::AbstractPool;
use crate::stream::MAX_UNIQUE_DICE;
use crate::{
    Again, Draw, Effect, Explode, Extras, Faces, FailureRule, Filter, Mark, Reroll, RerollAbove,
    Score, Show, Sort, Step, Unique, Wave, Wild,
};

impl AbstractPool {
    /// Whether `step` may be an error on this pool.
    ///
    /// The step's own check is tried with its numbers at each end. The match has what that can miss.
    pub fn may_refuse(&self, step: Step<Interval>) -> bool {
        // What a step refuses on one die, it refuses on a die that has only some of those faces.
        let faces = self.die.faces().or(self.smallest_die.as_ref());
        let lowest = step.map(|number| number.low.clipped());
        let highest = step.map(|number| number.high.clipped());
        if lowest.check(faces).is_err() || highest.check(faces).is_err() {
            return true;
        }
        match lowest {
            Step::Draw(draw) => {
                faces.is_none_or(|faces| self.may_never_end(draw, faces, lowest != highest))
            }
            Step::Score(Score {
                success: _,
                failure: _,
                must_be_possible,
            }) => must_be_possible && faces.is_none(),
            Step::Map(_)
            | Step::Again(_)
            | Step::Select(_)
            | Step::Filter(_)
            | Step::Value(_)
            | Step::Show(_)
            | Step::Subtracted => false,
        }
    }

    fn may_never_end(&self, draw: Draw, faces: &Faces, has_rolled_number: bool) -> bool {
        match draw {
            Draw::Unique(
                unique @ Unique {
                    when: _,
                    once: false,
                },
            ) => {
                let takes_every_face =
                    has_rolled_number || faces.passing(unique.trigger()) == faces.size();
                takes_every_face && self.len().high.value > faces.distinct().into()
            }
            Draw::Landing(_) => false,
            Draw::Wave(wave) => wave.check_end(faces).is_err(),
            Draw::Unique(Unique {
                when: _,
                once: true,
            })
            | Draw::Wild(Wild { explodes: _ })
            | Draw::Explode(Explode {
                when: _,
                extras: _,
                penetrates: _,
            })
            | Draw::Reroll(Reroll { when: _, once: _ })
            | Draw::RerollAbove(RerollAbove { face: _ }) => {
                // On these dice, a number between the ends can match every face though neither end does.
                has_rolled_number && (faces.listed().is_some() || faces.size() == 1)
            }
        }
    }

    /// Whether `step` needs more than a pool keeps in columns: a value for each element, and each lane's die.
    pub fn needs_whole_dice(&self, step: Step<Interval>) -> bool {
        // The column of a weighted die holds what it counts as, and no longer its face.
        let needs_more = match step {
            Step::Score(Score {
                success: _,
                failure,
                must_be_possible,
            }) => {
                let reads_die = must_be_possible || failure == FailureRule::LowestFace;
                self.is_weighted || reads_die && self.has_varying_list
            }
            Step::Draw(Draw::Unique(Unique { when: _, once })) => {
                self.is_weighted
                    || once && !self.is_in_order
                    || self.len().high.value > MAX_UNIQUE_DICE.into()
            }
            Step::Draw(Draw::Landing(_)) => self.is_weighted || self.die.faces().is_none(),
            Step::Draw(Draw::Wave(wave @ Wave { choice, effect })) => {
                let needs_order = matches!(effect, Effect::ReplaceOnce { cap: Some(_) });
                let may_fail = self
                    .die
                    .faces()
                    .is_none_or(|faces| wave.check_end(faces).is_err());
                self.is_weighted
                    || choice.has_ranks()
                    || may_fail
                    || needs_order && !self.is_in_order
            }
            Step::Filter(Filter {
                choice,
                keeps: _,
                scale,
            }) => {
                self.is_weighted
                    || choice.has_ranks()
                    || scale.is_some_and(|scale| scale.constant().is_none())
            }
            Step::Draw(Draw::Wild(Wild { explodes: _ })) => self.is_weighted || !self.is_in_order,
            Step::Draw(Draw::Explode(_) | Draw::Reroll(_) | Draw::RerollAbove(_))
            | Step::Map(_)
            | Step::Again(Again { face: _ })
            | Step::Select(_)
            | Step::Value(_) => self.is_weighted,
            Step::Show(
                Show::Mark(Mark {
                    when: _,
                    success: _,
                })
                | Show::Sort(Sort { descending: _ }),
            )
            | Step::Subtracted => false,
        };
        needs_more || self.has_varying_list && step.properties().needs_faces
    }
}

/// Whether columns leave the dice in the order that the plain rule does.
pub(super) fn keeps_order(step: Step<Interval>) -> bool {
    match step {
        Step::Draw(Draw::Explode(Explode {
            when: _,
            extras,
            penetrates: _,
        })) => match extras {
            Extras::Waves | Extras::Compounded => true,
            Extras::Chained => false,
        },
        Step::Draw(Draw::Landing(_)) => !step.properties().adds_dice,
        Step::Draw(Draw::Reroll(_) | Draw::RerollAbove(_) | Draw::Unique(_) | Draw::Wave(_))
        | Step::Filter(_)
        | Step::Value(_)
        | Step::Map(_)
        | Step::Score(_)
        | Step::Show(Show::Mark(_))
        | Step::Subtracted => true,
        Step::Draw(Draw::Wild(_))
        | Step::Again(_)
        | Step::Select(_)
        | Step::Show(Show::Sort(_)) => false,
    }
}
