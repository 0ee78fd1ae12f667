//! A block of bytecode as a graph of states, for what must be worked out once for each of very many values.
//!
//! The rest of the engine holds a distribution in each slot. Here each value is one plain number, as in a roll, and
//! a pool is its number in a table. The block becomes a [`Routine`] of steps on registers. A *part* of it that rolls
//! dice is left to the rest of the engine, which lists that part's outcomes once for each value of what it reads.
//!
//! A *node* of the [`Graph`] is a routine that has stopped before such a part, with just the values that a later
//! step reads. It has a move for each outcome, to the node where the routine stops next. Paths that come to the same
//! values share a node. So two blows in a round cost the sum of their outcomes, and not the product.
//!
//! | File | Job |
//! | --- | --- |
//! | `routine` | The steps |
//! | `split` | Chooses which expressions are parts |
//! | `readings` | Lists a large pool by what is read of it |
//! | `compile` | Makes steps of the others |
//! | `stepping`, `order`, `options` | Do that for a game: its choices, and the blocks that go round them |
//! | `liveness` | Drops the steps whose results nothing reads, and finds what each node must hold |
//! | `run` | Runs steps |
//! | `parts`, `pools`, `sequences`, `rows` | Keep each list of outcomes, each pool, each ordered list and each row of values just once |
//! | `graph` | The nodes and their moves |

mod compile;
mod graph;
mod hashing;
mod liveness;
mod options;
mod order;
mod parts;
mod pools;
mod readings;
mod routine;
mod rows;
mod run;
mod sequences;
mod split;
mod stepping;

pub(super) use self::compile::{Compilation, Draft};
pub(super) use self::graph::{BOUNDARY, Graph};
pub(super) use self::parts::PartOutcomes;
pub(super) use self::pools::PoolTable;
pub(super) use self::routine::{ChoiceSite, PartKind, Role, Routine};
pub(super) use self::rows::RowTable;
pub(super) use self::sequences::Sequences;
