//! The instruction set and engines of [dicevm](https://docs.rs/dicevm). This crate has no stable API.
//!
//! One immutable [`Code`] is read by the scalar VM ([`Machine`]), the batch VM ([`Batch`]) and the
//! exact engine ([`odds`]), whose result an [`AliasTable`] samples. None of them knows any notation.
//! [`Prepared`] holds the code with the kernels that the two VMs chose for it.
//!
//! The scalar VM is always built. The features `batch` and `exact` add the other two engines.

// A new instruction, step or operator must fail to compile wherever it has not been handled.
#![deny(
    clippy::wildcard_enum_match_arm,
    clippy::match_wildcard_for_single_variants
)]
// The analysis and the rules answer some questions that only one engine asks.
#![cfg_attr(
    not(all(feature = "batch", feature = "exact", not(dicevm_rolls_only))),
    allow(dead_code, unused_imports, unused_macros)
)]

mod analysis;
#[cfg(feature = "batch")]
mod batch;
mod bytecode;
#[cfg(feature = "exact")]
mod exact;
#[cfg(feature = "batch")]
mod grouping;
mod limits;
mod pcg;
mod picks;
mod prepared;
mod problem;
mod random;
mod recipe;
mod rules;
mod scalar;
mod simd;
mod solved;
mod stack;
mod stream;
#[cfg(feature = "exact")]
mod table;
#[cfg(feature = "batch")]
mod tally;
mod xoshiro;

pub use analysis::loops::refuse_endless_loops;
pub use analysis::tail::TailWeight;
pub use analysis::{Bound, has_open_loop, may_pass_limits, most_work, outer_bounds};
#[cfg(feature = "batch")]
pub use batch::{Batch, BatchKernels, RolledTotals};
pub use bytecode::blocks::{Fields, Gather, LoopKind, RoundCost, Slots};
pub use bytecode::builder::{Builder, OpenBlock};
pub use bytecode::names::Name;
pub use bytecode::{BlockOp, Code, EndOp, Modifier, NumberOp, Op, Player, PoolOp, Sides, Site};
#[cfg(feature = "exact")]
pub use exact::algebra;
#[cfg(feature = "exact")]
pub use exact::cancellation::CancelFlag;
#[cfg(feature = "exact")]
pub use exact::far_tail::tail_weight;
#[cfg(feature = "exact")]
pub use exact::formula::{ROUNDING_ALLOWANCE, is_true_mean, mean_by_formula};
#[cfg(feature = "exact")]
pub use exact::fractions::{FractionOdds, LowestTerms, fraction_odds};
#[cfg(feature = "exact")]
pub use exact::games::{ColumnKind, OptionWorth, Place, StateColumn, Strategy, Subject, strategy};
#[cfg(feature = "exact")]
pub use exact::{Odds, odds, odds_methods};
#[cfg(feature = "batch")]
pub use grouping::{Grouping, RowGroup, add_column, are_small};
pub use limits::{Limits, Spent, check_count};
pub use pcg::Pcg;
pub use prepared::Prepared;
pub use problem::{ErrorKind, Fallible, Problem, Span};
pub use random::Generator;
pub use rules::again::Again;
pub use rules::arithmetic::{Binary, Compare, Rounding, Unary, count_of};
pub use rules::choice::{Choice, Filter};
pub use rules::explode::{Explode, Extras};
pub use rules::faces::{Faces, Numbering, Point, Test};
pub use rules::landing::Landing;
pub use rules::lists::{Regroup, check_choice, check_deal, no_arm_holds, range_len};
pub use rules::map::Map;
pub use rules::points::Points;
pub use rules::pool::{Die, Flags, total};
pub use rules::replay::{Drawn, FaceOrigin, Recording, Replay};
pub use rules::reroll::{Reroll, RerollAbove};
pub use rules::score::{FailureRule, Score};
pub use rules::select::{Selection, TakenPart};
pub use rules::show::{Mark, Show, Sort};
pub use rules::source::{Extreme, Listed, Prompted, Script, Source};
pub use rules::step::{Draw, Properties, Step, needs_one_kind};
pub use rules::unique::{Unique, too_few_faces};
pub use rules::valuation::{Counted, Deduction, Valuation};
pub use rules::wave::{Effect, Wave};
pub use rules::wild::Wild;
#[cfg(feature = "batch")]
pub use scalar::OpenCounts;
pub use scalar::record::{Noted, Recorder, TraceLog};
pub use scalar::{Machine, ScalarKernels};
pub use simd::Simd;
#[cfg(debug_assertions)]
pub use stack::depth::deepest_recursion;
pub use stack::with_stack;
pub use stream::{CHUNK, ROWS_GROUPED_AT_ONCE, SLICE, SLICE_WITH_LOOPS, STREAM};
#[cfg(feature = "exact")]
pub use table::AliasTable;
#[cfg(feature = "batch")]
pub use tally::Tally;
pub use xoshiro::Xoshiro;
