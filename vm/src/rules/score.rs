//! Counting successes and failures: `>=8`, `f=1`, `e5` and `f5`.

use super::arithmetic::Compare;
use super::faces::{Faces, Point, Test};
use super::pool::{Flags, Pool};
use crate::problem::{ErrorKind, Fallible, Problem};

/// Makes each die worth 1, -1 or 0. A die that both succeeds and fails is a success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score<N = i64> {
    /// Which dice are worth 1.
    pub success: Point<N>,
    /// Which dice are worth -1.
    pub failure: FailureRule<N>,
    /// Whether a target above the top face is an error.
    pub must_be_possible: bool,
}

/// Which dice count against a score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureRule<N = i64> {
    /// None do.
    Never,
    /// Those on the lowest face, or at 1 or less in a list.
    LowestFace,
    /// Those that meet a compare point.
    When(Point<N>),
}

/// What a [`Score`] comes to on a given die: the tests that make it worth 1 or -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scoring {
    pub success: Test,
    pub failure: Test,
}

impl Scoring {
    #[inline(always)]
    pub fn worth(&self, value: i64) -> i64 {
        let success = self.success.passes(value);
        i64::from(success) - i64::from(!success & self.failure.passes(value))
    }
}

impl<N> Score<N> {
    pub(super) fn map<M>(self, mut convert: impl FnMut(N) -> M) -> Score<M> {
        let Self {
            success,
            failure,
            must_be_possible,
        } = self;
        let success = success.map(&mut convert);
        let failure = match failure {
            FailureRule::Never => FailureRule::Never,
            FailureRule::LowestFace => FailureRule::LowestFace,
            FailureRule::When(when) => FailureRule::When(when.map(convert)),
        };
        Score {
            success,
            failure,
            must_be_possible,
        }
    }
}

impl Score {
    pub(super) fn check(&self, faces: Option<&Faces>) -> Fallible<()> {
        let Self {
            success,
            failure: _,
            must_be_possible,
        } = *self;
        match faces {
            Some(faces) if must_be_possible && success.number > faces.high() => Err(Problem::new(
                ErrorKind::Invalid,
                format!("no {faces} can reach {}", success.number),
            )),
            _ => Ok(()),
        }
    }

    pub(crate) fn on(&self, faces: Option<&Faces>) -> Scoring {
        let Self {
            success,
            failure,
            must_be_possible: _,
        } = *self;
        let failure = match failure {
            FailureRule::Never => Test::NEVER,
            FailureRule::LowestFace => Test::new(Compare::AtMost, faces.map_or(1, Faces::low)),
            FailureRule::When(when) => when.test(),
        };
        Scoring {
            success: success.test(),
            failure,
        }
    }

    pub(super) fn apply(&self, pool: &mut Pool) {
        let scoring = self.on(pool.faces.as_ref());
        for die in &mut pool.dice {
            let worth = scoring.worth(die.value);
            die.flags.insert(Flags::SCORED);
            die.flags.set(Flags::SUCCESS, worth > 0);
            die.flags.set(Flags::FAILURE, worth < 0);
        }
    }
}
