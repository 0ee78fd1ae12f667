//! The stream number, and every constant that decides which totals a seed gives to `fill` and `sim`.
//!
//! Most of these look like mere tuning, but each chooses a kernel or the order in which words are
//! used. A change to any of them needs a new [`STREAM`]. So does a change to a batch kernel's order
//! of drawing, or to the precision of range analysis, which picks the width of the lanes.
//! `tests/pinned/kernels.snap` has programs on both sides of these thresholds.
//!
//! A seeded `roll` depends on none of this. It follows the draw rule of `random.rs`, which never changes.

/// Raised whenever a seed gives other totals than it did, so that such results are never merged.
pub const STREAM: u32 = 3;

/// The rolls in a chunk of a simulation, which has a generator of its own. Result files count in these.
pub const CHUNK: u64 = 1 << 16;
/// The totals that a simulation asks of one `fill`. Words that a call leaves unused are discarded.
pub const SLICE: usize = 4_096;
/// A program with a loop is asked for more at a time, since lanes stand empty while its last rolls end.
pub const SLICE_WITH_LOOPS: usize = 1 << 16;
/// `fill_with` finds the rows that have equal values among so many at a time.
pub const ROWS_GROUPED_AT_ONCE: usize = 1 << 15;
/// Counts up to this, which is all ones, are rolled side by side by `fill_with`. Rows with more dice are grouped.
pub(crate) const MAX_OPEN_COUNT: u64 = 31;

/// The rolls in a block: enough to hide the cost of choosing an instruction, and few enough
/// that the longest explosion among them stays short.
pub(crate) const LANES: usize = 256;
/// For fewer totals than this, most of a block would be thrown away, so they are rolled one by one.
pub(crate) const MIN_IN_COLUMNS: usize = 16;
/// The most memory that the pools and numbers of a block may take. Past it, rolls are made one by one.
pub(crate) const MAX_POOL_BYTES: f64 = (64 << 20) as f64;

/// The xoshiro256++ streams that take turns to give a word.
pub(crate) const XOSHIRO_STREAMS: usize = 8;
/// Replacing a rejected pair of 16-bit words takes about as long as this many fresh pairs.
pub(crate) const COST_OF_A_REJECTION: f64 = 150.0;

/// When this few lanes still have dice to explode, they take turns and no longer draw whole columns.
pub(crate) const MAX_STRAGGLERS: usize = 20;
/// Each kept die costs a step for every die drawn. Past this many, searching for the cut is quicker.
pub(crate) const MAX_KEPT_IN_BYTES: usize = 16;
/// A pool of more dice than this is laid across the lanes to be ranked, one roll at a time.
/// That keeps it to its own size in memory.
pub(crate) const MAX_RANKED_ROWS: i64 = 1024;
/// Each unique die is compared with every earlier one. Past this many, a hash set in each lane is quicker.
pub(crate) const MAX_UNIQUE_DICE: i64 = 600;

/// `without` compares each element of one pool with each of the other. If both have more than this,
/// counting them in each lane is quicker.
pub(crate) const MAX_ROWS_COMPARED: usize = 200;

/// The most rolls that are in the queues, or have ended and wait for the others. A position among them fits 16 bits.
pub(crate) const MAX_ROLLS_AT_ONCE: usize = 1 << 16;
/// What it costs to move a block through a queue, in simple operations, beside the cost for each of its columns.
pub(crate) const COST_TO_QUEUE_A_BLOCK: usize = 6;
pub(crate) const COST_TO_QUEUE_A_COLUMN: usize = 4;
/// If the limits may allow an open loop fewer rounds than this, they are near, and rolls are made one by one.
pub(crate) const MIN_ROUNDS_IN_COLUMNS: f64 = 1_024.0;

/// The largest total of a piece of a large term: half of what a 16-bit lane holds, which leaves room
/// for the difference of two values.
pub(crate) const LARGEST_PIECE_TOTAL: f64 = 16_000.0;
/// Widening a piece's total costs about as much as a few dice, so smaller pieces do not pay.
pub(crate) const MIN_IN_A_PIECE: i64 = 8;
/// The same, where the end die of each piece must be merged too.
pub(crate) const MIN_IN_A_PIECE_WITH_END_DIE: i64 = 32;
