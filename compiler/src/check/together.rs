//! Modifiers that are written as usual ones, but come to a step whose numbers must be known: several rules that are in
//! force together, and an explosion that happens only once.

use dicevm_vm::{Choice, Draw, Effect, Fallible, Landing, Point, Step, Wave};

use super::Checker;
use super::facts::PoolInfo;
use crate::syntax::{KeptEnd, Manner, Modifier};
use crate::warnings::invalid;

impl Checker<'_> {
    /// The one modifier for a `run` of those that act on the `pool` together.
    #[inline]
    pub(super) fn as_one(&self, run: &[Modifier], pool: PoolInfo) -> Fallible<Modifier> {
        if let [
            alone @ Modifier {
                manner: Manner::Alone,
                ..
            },
        ] = run
        {
            Ok(*alone)
        } else {
            self.merged(run, pool)
        }
    }

    #[cold]
    fn merged(&self, run: &[Modifier], pool: PoolInfo) -> Fallible<Modifier> {
        let whole = run
            .iter()
            .fold(run[0].written, |whole, modifier| whole.to(modifier.written));
        let mut landing = Landing::default();
        for &Modifier {
            step,
            written,
            manner,
            ..
        } in run
        {
            let needs_number = |reason| {
                invalid(
                    written,
                    format!("`{}` needs {reason}", self.text.quote(written)),
                )
            };
            let known = step.try_map(|number| self.facts[number].value);
            match known
                .ok_or_else(|| needs_number("a number that is not rolled, as it is used here"))?
            {
                Step::Draw(Draw::Explode(explode)) if manner == Manner::Once => {
                    let choice = Choice::of(explode.when).map_err(|problem| problem.at(written))?;
                    return Ok(Modifier::new(
                        Wave {
                            choice,
                            effect: Effect::Add {
                                repeats: false,
                                cap: None,
                            },
                        }
                        .into(),
                        written,
                    ));
                }
                Step::Draw(Draw::Explode(explode)) => landing.set_explosion(explode),
                Step::Draw(Draw::Reroll(reroll)) => {
                    let lowest_face = self.face_at(KeptEnd::Lowest, pool).map(Point::equal_to);
                    let when = reroll
                        .when
                        .or(lowest_face)
                        .ok_or_else(|| needs_number("a compare point here"))?;
                    landing.reroll(when, reroll.once)
                }
                other @ (Step::Draw(_)
                | Step::Map(_)
                | Step::Again(_)
                | Step::Select(_)
                | Step::Filter(_)
                | Step::Score(_)
                | Step::Value(_)
                | Step::Show(_)
                | Step::Subtracted) => unreachable!("no parser joins {other:?}"),
            }
            .map_err(|problem| problem.at(written))?;
        }
        Ok(Modifier::new(landing.into(), whole))
    }
}
