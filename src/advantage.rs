//! Advantage and disadvantage.

use std::fmt;

use dicevm_compiler::Keep;
use serde::{Deserialize, Serialize};

/// Which of two d20s counts, for [`Compiler::advantage`](crate::Compiler::advantage).
/// It displays as `advantage` or `disadvantage`, and serde has it as `"with"` or `"against"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Advantage {
    /// The higher.
    With,
    /// The lower.
    Against,
}

impl Advantage {
    pub(crate) fn of(keep: Keep) -> Self {
        match keep {
            Keep::Higher => Self::With,
            Keep::Lower => Self::Against,
        }
    }

    pub(crate) fn keep(self) -> Keep {
        match self {
            Self::With => Keep::Higher,
            Self::Against => Keep::Lower,
        }
    }
}

impl fmt::Display for Advantage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::With => "advantage",
            Self::Against => "disadvantage",
        })
    }
}
