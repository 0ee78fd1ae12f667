//! Why work on distributions stops short of a result.

use crate::{ErrorKind, Problem, Span};

pub(super) enum Halt {
    /// A roll can fail, or the budget has run out. There are no odds.
    Failed(Problem),
    /// The result depends on the order of a pool, which is not kept. Brute force can still find the odds.
    NeedsOrder,
}

impl Halt {
    /// Places a failure, unless something closer to the cause already has. Where the budget happens to run
    /// out says nothing of the cause, so that is left to `engine/blame.rs`.
    pub fn at(self, span: Span) -> Self {
        match self {
            Self::Failed(problem) if problem.kind() != ErrorKind::Budget => {
                Self::Failed(problem.at(span))
            }
            Self::Failed(_) | Self::NeedsOrder => self,
        }
    }

    /// The error, where brute force cannot take over.
    pub fn into_problem(self) -> Problem {
        match self {
            Self::Failed(problem) => problem,
            Self::NeedsOrder => Problem::new(
                ErrorKind::Invalid,
                "this depends on the order or the signs of a pool's dice, which cannot be followed here; give the pool's total or count a name first",
            ),
        }
    }
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        Self::Failed(problem)
    }
}
