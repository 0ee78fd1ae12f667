//! Tests of the library and the command, as their users see them. One binary links quickest.

mod advantage;
#[cfg(feature = "cli")]
mod anydice;
mod bound_pools;
mod cancellation;
mod cases;
#[cfg(feature = "report")]
mod charts;
mod columns;
#[cfg(feature = "cli")]
mod command;
mod conveniences;
mod counting;
mod coverage;
mod dialects;
#[cfg(feature = "cli")]
mod docs;
mod exact;
mod exact_rules;
mod explained;
mod fairness;
mod faults;
mod fractions;
mod generate;
mod inner;
mod keys;
mod limits;
mod lists_in_columns;
mod long_chains;
mod loops;
mod markdown_length;
mod messages;
mod misreading;
mod odds_in_fractions;
mod outcomes;
mod pinned;
mod properties;
mod questions;
mod replies;
mod rules;
#[cfg(feature = "cli")]
mod rules_files;
mod saving;
mod simulation;
mod states;
mod statistics;
mod streams;
mod templates;
mod whole_rules;
