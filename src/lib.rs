//! Compile RPG dice notation once, then roll it millions of times or work out its exact odds.
//!
//! ```
//! use dicevm::{Compiler, Roller};
//!
//! let fireball = dicevm::compile("8d6!")?;
//! let attack = Compiler::new().param("mod", 5).compile("1d20+@mod")?;
//!
//! // One roll, for its total or with every die.
//! let mut roller = Roller::seeded(42);
//! let damage = roller.roll(&fireball)?;
//! assert!(damage >= 8);
//! let roll = roller.trace_faces(&attack, &[14])?;
//! assert_eq!(roll.to_string(), "1d20+@mod: [14]+5 = 19");
//!
//! // Many rolls at once, with SIMD.
//! let mut totals = vec![0; 100_000];
//! roller.fill(&fireball, &mut totals)?;
//!
//! // The exact odds, and a simulation on every core.
//! let odds = fireball.distribution()?;
//! assert!((odds.mean() - 33.6).abs() < 1e-9);
//! let run = dicevm::Simulation::new(&fireball).count(1_000_000).seed(7).run()?;
//! assert!((run.at_least(40).chance - odds.at_least(40)).abs() < 0.002);
//! # Ok::<(), dicevm::Error>(())
//! ```
//!
//! No text makes the library panic, hang or overflow: it gives a result or an [`Error`], within
//! the [`Limits`] that the host sets.
//!
//! # Features
//!
//! - `anydice` (with `cli`): the function `anydice`, which runs programs of AnyDice.
//! - `cli` (default): the `dicevm` command.
//! - `report` (with `cli`): the module `report`, which has the command's tables and charts.
//! - `threads` (default): simulations use every core.

mod advantage;
#[cfg(feature = "anydice")]
mod anydice;
mod cancellation;
mod columns;
mod compiler;
mod distribution;
mod error;
mod fractions;
mod generator;
mod outcome;
mod param_value;
mod printable;
mod program;
mod reply;
#[cfg(feature = "report")]
pub mod report;
mod roll;
mod roller;
mod saving;
mod shape;
mod sheet;
mod simulation;
mod strategy;
mod summary;
mod template;
mod total;
mod weight;

pub use advantage::Advantage;
#[cfg(feature = "anydice")]
pub use anydice::{AnyDice, AnyDiceOutput, anydice};
pub use cancellation::Cancellation;
pub use columns::Column;
pub use compiler::{Compiler, compile, param_name};
pub use dicevm_compiler::{Dialect, ParseDialectError, Prompt, is_anydice, plain_form};
pub use dicevm_vm::{ErrorKind, Generator, Limits};
pub use distribution::{Contest, Distribution, Sampler};
pub use error::{Error, PlaceInRules, Warning};
pub use fractions::{Fraction, Fractions};
pub use generator::{DefaultGenerator, FromRng, simd_level};
pub use outcome::Outcome;
pub use param_value::ParamValue;
pub use printable::printable;
pub use program::Program;
pub use reply::Reply;
pub use roll::{Critical, Die, Flag, Node, NodeKind, Part, Piece, Roll, Term, markdown_text};
pub use roller::Roller;
pub use saving::{RollerState, SavedProgram};
pub use sheet::{Sheet, SheetRoll, is_comment};
pub use simulation::{Engine, Estimate, Merger, Monitor, Simulation, SimulationResult};
pub use strategy::{Choice, Strategy, StrategyRow};
pub use summary::{Average, Bounds};
pub use template::Template;
pub use total::Total;

/// Has the Rust examples of the README and the manual run as doctests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/fairness.md")]
#[doc = include_str!("../docs/limits.md")]
#[doc = include_str!("../docs/coming-from.md")]
#[doc = include_str!("../docs/rules.md")]
#[doc = include_str!("../docs/best-play.md")]
#[doc = include_str!("../docs/bots.md")]
#[doc = include_str!("../docs/saving.md")]
struct Manual;
