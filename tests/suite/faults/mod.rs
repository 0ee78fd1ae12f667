//! Kinds of fault that must stay fixed, each tested against the right value.

mod advice;
#[cfg(feature = "cli")]
mod input;
mod long_input;
#[cfg(feature = "cli")]
mod lost_work;
mod numbers;
#[cfg(feature = "cli")]
mod overwriting;
#[cfg(feature = "cli")]
mod reports;
