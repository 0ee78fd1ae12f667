//! Scores. An element becomes 1, -1 or 0, and a worth is left out only if no value can earn it.

use super::constant_point;
use crate::analysis::interval::Interval;
use crate::analysis::pool::{AbstractPool, union};
use crate::rules::score::Scoring;
use crate::{FailureRule, Score};

impl AbstractPool {
    pub(super) fn score(&mut self, score: Score<Interval>) {
        match self.scoring(score) {
            Some(scoring) => self.map_elements(|element| worth(element, scoring)),
            None => self.map_elements(|_| Interval::outer(-1, 1)),
        }
        self.is_weighted = true;
    }

    /// The tests of a score, unless they depend on a roll.
    fn scoring(&self, score: Score<Interval>) -> Option<Scoring> {
        let Score {
            success,
            failure,
            must_be_possible,
        } = score;
        let faces = self.die.faces();
        let failure = match failure {
            FailureRule::Never => FailureRule::Never,
            FailureRule::LowestFace if faces.is_none() => return None,
            FailureRule::LowestFace => FailureRule::LowestFace,
            FailureRule::When(when) => FailureRule::When(constant_point(when)?),
        };
        Some(
            Score {
                success: constant_point(success)?,
                failure,
                must_be_possible,
            }
            .on(faces),
        )
    }
}

fn worth(element: Interval, scoring: Scoring) -> Interval {
    let Scoring { success, failure } = scoring;
    let missed = element.passing(success.opposite());
    let values_by_worth = [
        (1, element.passing(success)),
        (-1, missed.and_then(|missed| missed.passing(failure))),
        (
            0,
            missed.and_then(|missed| missed.passing(failure.opposite())),
        ),
    ];
    let mut worths = None;
    for (worth, values) in values_by_worth {
        if let Some(values) = values {
            worths = union(
                worths,
                Some(Interval::exactly(worth).loose_unless(values.is_reached_anywhere())),
            );
        }
    }
    worths.unwrap_or(element)
}
