//! The batch VM: the same bytecode, with a column of rolls in each slot of the stack.
//!
//! It gives exactly the scalar VM's distribution and draws every die, but not in that VM's order.

mod arithmetic;
mod block;
mod column;
mod entangled;
mod fused;
mod large;
mod rank;
mod rows;
mod stream;
mod term;
mod words;

use std::collections::BTreeMap;

use self::block::Stacks;
use self::column::LANES;
use self::stream::{Stream, Supply};
use self::term::ColumnTerm;
use crate::analysis::{Horizon, survey};
use crate::bytecode::recipe::Recipe;
use crate::{Code, Fallible, Generator, Machine, Simd};

/// For fewer totals than this, most of a block would be thrown away.
const FEWEST_IN_COLUMNS: usize = 16;
/// The most memory that the pools of a block may take.
const MOST_POOL_BYTES: f64 = (64 << 20) as f64;

#[derive(Clone, Copy, Debug)]
enum Width {
    Bits16,
    Bits32,
    Bits64,
}

/// How a program runs in columns.
#[derive(Debug)]
pub(crate) struct Plan {
    /// The lanes, or why the scalar VM must run the program instead.
    width: Result<Width, &'static str>,
    /// Beside `Code::terms`. A term with no column kernel is rolled lane by lane.
    terms: Vec<Option<ColumnTerm>>,
    /// One for each size of die.
    streams: Vec<Stream>,
}

impl Plan {
    fn of(code: &Code) -> &Plan {
        code.plan.get_or_init(|| Box::new(Plan::new(code)))
    }

    fn new(code: &Code) -> Self {
        let width = choose_width(code);
        let mut streams = Vec::new();
        let mut by_size = BTreeMap::new();
        let mut stream_for = |size| {
            *by_size.entry(size).or_insert_with(|| {
                streams.push(Stream::new(size));
                streams.len() - 1
            })
        };
        // The faces of a branch that is never taken need not fit any lane.
        let fits = |recipe: &Recipe| width.is_ok() && recipe.faces.high().checked_sub(recipe.faces.low()).is_some();
        let terms = code
            .terms
            .iter()
            .map(|term| ColumnTerm::new(code, term.count, Recipe::of(code, term).filter(fits)?, &mut stream_for))
            .collect();
        Self { width, terms, streams }
    }
}

/// Columns count no dice and check no overflow, so they run only what is shown to need neither.
fn choose_width(code: &Code) -> Result<Width, &'static str> {
    let found = survey(code, Horizon::Seen, None);
    let (width, bytes) = match found.widest {
        widest if widest < i16::MAX.into() => (Width::Bits16, 2),
        widest if widest < i32::MAX.into() => (Width::Bits32, 4),
        widest if widest < i64::MAX.into() => (Width::Bits64, 8),
        _ => return Err("a number may overflow"),
    };
    if found.cost.dice.max(found.rows) > code.limits.dice as f64 || found.cost.steps > code.limits.steps as f64 {
        return Err("a roll may pass a limit");
    }
    if found.needs_whole_dice {
        return Err("a modifier on a built pool needs more than its values");
    }
    if found.rows * ((code.pools.stack + code.pools.slots + 1) * LANES * bytes) as f64 > MOST_POOL_BYTES {
        return Err("its pools are too large");
    }
    Ok(width)
}

/// The stacks of the batch VM, kept between calls.
#[derive(Debug)]
pub struct Batch {
    simd: Simd,
    streams: Vec<Stream>,
    narrow: Stacks<i16>,
    middle: Stacks<i32>,
    wide: Stacks<i64>,
    scalar: Machine,
}

impl Batch {
    /// A batch VM that uses this SIMD level. Its output is the same at every level.
    pub fn new(simd: Simd) -> Self {
        Self {
            simd,
            streams: Vec::new(),
            narrow: Stacks::default(),
            middle: Stacks::default(),
            wide: Stacks::default(),
            scalar: Machine::default(),
        }
    }

    /// How `fill` runs `code`, and why, in words.
    pub fn strategy(code: &Code) -> String {
        let plan = Plan::of(code);
        let bits = match plan.width {
            Ok(Width::Bits16) => 16,
            Ok(Width::Bits32) => 32,
            Ok(Width::Bits64) => 64,
            Err(reason) => return format!("roll by roll, because {reason}"),
        };
        match plan.terms.iter().filter(|term| term.is_none()).count() {
            0 => format!("in columns of {bits}-bit lanes"),
            terms => format!("in columns of {bits}-bit lanes, with {terms} of its terms rolled lane by lane"),
        }
    }

    /// Fills `totals` with independent rolls.
    pub fn fill(&mut self, code: &Code, mut generator: &mut dyn Generator, totals: &mut [i64]) -> Fallible<()> {
        let plan = Plan::of(code);
        let Some(width) = plan.width.ok().filter(|_| totals.len() >= FEWEST_IN_COLUMNS) else {
            return totals
                .iter_mut()
                .try_for_each(|total| self.scalar.roll(code, &mut generator).map(|rolled| *total = rolled));
        };
        self.streams.clone_from(&plan.streams);
        let supply = Supply { streams: &mut self.streams, generator, simd: self.simd };
        match width {
            Width::Bits16 => self.narrow.fill(code, plan, supply, totals),
            Width::Bits32 => self.middle.fill(code, plan, supply, totals),
            Width::Bits64 => self.wide.fill(code, plan, supply, totals),
        }
    }
}
