//! Tests of the library and the command, as their users see them. One binary links quickest.

mod cases;
#[cfg(feature = "cli")]
mod command;
mod fairness;
mod messages;
mod statistics;
