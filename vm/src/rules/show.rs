//! Steps that change only how the dice are shown: `cs`, `cf`, `sa` and `sd`.

use super::faces::{Faces, Point, Test};
use super::pool::{Die, Flags, Pool};

/// A step that leaves the total as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each rule's own type describes it")]
pub enum Show<N = i64> {
    Mark(Mark<N>),
    Sort(Sort),
}

/// Flags critical successes or failures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark<N = i64> {
    /// Which dice are flagged. `None` is the top face for a success, and the lowest for a failure.
    pub when: Option<Point<N>>,
    /// Whether they are successes.
    pub success: bool,
}

/// Orders the dice by value. Equal dice keep their order, in both directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort {
    /// Whether the highest comes first.
    pub descending: bool,
}

impl<N> Mark<N> {
    pub(super) fn map<M>(self, convert: impl FnMut(N) -> M) -> Mark<M> {
        let Self { when, success } = self;
        Mark {
            when: when.map(|when| when.map(convert)),
            success,
        }
    }
}

impl Mark {
    /// The values that are flagged. A list has no faces, so it needs `when`.
    pub fn trigger(&self, faces: Option<&Faces>) -> Test {
        let Self { when, success } = *self;
        match (when, faces) {
            (Some(when), _) => when.test(),
            (None, Some(faces)) => Test::equal_to(if success { faces.high() } else { faces.low() }),
            (None, None) => Test::NEVER,
        }
    }

    pub(super) fn apply(&self, pool: &mut Pool) {
        let trigger = self.trigger(pool.faces.as_ref());
        let flag = if self.success {
            Flags::CRITICAL_SUCCESS
        } else {
            Flags::CRITICAL_FAILURE
        };
        for die in pool.dice.iter_mut().filter(|die| trigger.passes(die.value)) {
            die.flags |= flag;
        }
    }
}

impl Sort {
    /// Orders `dice`.
    pub fn apply(self, dice: &mut [Die]) {
        let Self { descending } = self;
        // Flipping the bits reverses the order, and cannot overflow.
        dice.sort_by_key(|die| if descending { !die.value } else { die.value });
    }
}
