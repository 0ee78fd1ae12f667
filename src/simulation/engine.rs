//! The engines that a simulation can use, and their names.

use std::fmt;
use std::str::FromStr;

use dicevm_vm::Problem;

use crate::{Error, ErrorKind};

/// What a [`Simulation`](crate::Simulation) gets its totals from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// One roll at a time, as [`Roller::roll`](crate::Roller::roll) does.
    Scalar,
    /// Many rolls at a time, as [`Roller::fill`](crate::Roller::fill) does.
    #[default]
    Batch,
    /// Totals from a table of the exact odds, as [`Sampler`](crate::Sampler) gives. It rolls no dice.
    Table,
}

impl Engine {
    /// Every engine.
    pub const ALL: &[Engine] = &[Self::Scalar, Self::Batch, Self::Table];

    /// The name that the command line and result files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Batch => "batch",
            Self::Table => "table",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Reads a [`name`](Engine::name), in either case.
impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL
            .iter()
            .copied()
            .find(|engine| engine.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                let names: Vec<_> = Self::ALL.iter().map(|engine| engine.name()).collect();
                let message = format!(
                    "there is no engine `{name}`; the engines are {}",
                    names.join(", ")
                );
                Error::placeless(Problem::new(ErrorKind::Invalid, message))
            })
    }
}
