//! Whether a program can run in columns, and in which lanes.
//!
//! Columns count no dice and check no overflow: their arithmetic wraps. That is right only because
//! range analysis has bounded, beforehand, every number that the program can hold and all that it
//! can spend. The lanes are the narrowest that hold those bounds, with the two ends of the type to
//! spare. A program with no such bounds is rolled one by one, with every check.
//!
//! Explosions have no bound, so the analysis follows them only as far as fair dice go once in 1e30
//! rolls. The kernels count their rounds, and give an error rather than go further. So a lane that
//! counts never wraps, even with a generator that is not random.
//!
//! The state of a loop may have no useful bound. Such a program starts in narrow lanes all the same, with a guard on
//! that state, and moves to wider lanes if the guard finds a large number. Those are the *stages* of its plan.

use std::cell::LazyCell;
use std::fmt;

use super::draw::sampler::{WordBuffer, WordBuffers};
use super::kernels::ColumnTerm;
use super::modify::reads_die;
use super::tape::{Assumptions, Carried, Tape, translate};
use crate::LoopKind;
use crate::analysis::{Analysis, TermNeeds, analyse_for_lanes, needs_of_terms};
use crate::bytecode::{Code, DiceTerm};
use crate::recipe::Recipe;
use crate::stream::{
    LANES, MAX_POOL_BYTES, MAX_ROLLS_AT_ONCE, MIN_IN_COLUMNS, MIN_ROUNDS_IN_COLUMNS,
};

/// A cap that the states of ordinary games stay within.
const ORDINARY_STATE: i64 = 64;

/// How `fill` runs a program.
#[derive(Debug)]
pub(crate) enum BatchPlan {
    InColumns(Box<ColumnPlan>),
    RollByRoll { reason: &'static str },
}

#[derive(Debug)]
pub(crate) struct ColumnPlan {
    pub(super) tape: Tape,
    /// The narrowest first. The last has no cap.
    pub(super) stages: Vec<Stage>,
    /// Indexed like `Code::terms`.
    pub(super) terms: Vec<TermPlan>,
    /// Whether some modifier reads the die of its pool, so that each pool must be given one.
    pub(super) tracks_dice: bool,
    /// How many rolls may be under way, or have ended and wait for the others.
    pub(super) rolls_at_once: usize,
    has_open_loop: bool,
    /// One for each size of die, empty.
    pub(super) buffers: Vec<WordBuffer>,
}

/// How a term is rolled, from the quickest way to the slowest.
#[derive(Debug)]
pub(super) enum TermPlan {
    Kernel(Box<ColumnTerm>),
    StepByStep,
    LaneByLane,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Width {
    Bits16 = 16,
    Bits32 = 32,
    Bits64 = 64,
}

/// Lanes that are wide enough while every round of a loop begins with numbers within `cap` of 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stage {
    pub width: Width,
    pub cap: i64,
}

impl Width {
    /// No number in a lane may be this far from 0.
    fn edge(self) -> i64 {
        i64::MAX >> (64 - self as u32)
    }

    /// The narrowest lanes that hold numbers up to this far from 0.
    fn holding(widest: i128) -> Option<Self> {
        [Self::Bits16, Self::Bits32, Self::Bits64]
            .into_iter()
            .find(|width| widest < width.edge().into())
    }
}

impl ColumnPlan {
    /// The plan, or why the program cannot run in columns.
    fn new(code: &Code) -> Result<Self, &'static str> {
        if code
            .loops
            .iter()
            .any(|the_loop| the_loop.kind == LoopKind::Forever)
        {
            return Err("it draws a state from the long run of a loop");
        }
        let (found, bounds) = analyse_for_lanes(code, None);
        let stages = choose_stages(code, &found)?;
        if found.needs_whole_dice {
            return Err("a modifier on a built pool needs more than its values");
        }
        let tracks_dice = code.modifiers.iter().copied().any(reads_die);
        let may_overflow = Width::holding(found.widest).is_none();
        let assumed = Assumptions {
            bounds: &bounds,
            smallest_cap: stages[0].cap,
            may_overflow,
            tracks_dice,
        };
        let mut buffers = WordBuffers::default();
        let tape = translate(code, &assumed, &mut buffers)?;
        check_limits(code, &found, &tape)?;
        let widest = stages[stages.len() - 1].width;
        if !columns_fit(&tape, tape.max_rows, widest) {
            return Err("its pools are too large");
        }

        let needs = LazyCell::new(|| needs_of_terms(code));
        let plan_term = |(index, term): (usize, &DiceTerm)| {
            if let Some(kernel) =
                Recipe::of(code, term).and_then(|recipe| ColumnTerm::choose(&recipe, &mut buffers))
            {
                return TermPlan::Kernel(Box::new(kernel));
            }
            let TermNeeds { rows, whole_dice } = needs[index];
            // Plain dice are summed as they are drawn, or else are a pool of the tape, which is known to fit.
            let fits = term.steps.is_empty() || columns_fit(&tape, rows.max(tape.max_rows), widest);
            if fits && !whole_dice {
                TermPlan::StepByStep
            } else {
                TermPlan::LaneByLane
            }
        };
        let terms = code.terms.iter().enumerate().map(plan_term).collect();
        let bytes_of_a_result =
            columns_of(&tape.result, tape.max_rows) * f64::from(widest as u32 / 8);
        let rolls_at_once = match tape.segments.len() {
            1 => usize::MAX,
            _ => ((MAX_POOL_BYTES / 8.0 / bytes_of_a_result) as usize)
                .clamp(LANES, MAX_ROLLS_AT_ONCE),
        };
        let has_open_loop = found.open_loops.is_some();
        Ok(Self {
            tape,
            stages,
            terms,
            tracks_dice,
            rolls_at_once,
            has_open_loop,
            buffers: buffers.into_vec(),
        })
    }

    /// Columns charge an open loop only the least that its rounds can cost. So a fill starts with a single roll, which
    /// counts everything: what always passes a limit then fails at once, and with the error that `roll` gives.
    pub fn needs_a_single_roll(&self) -> bool {
        self.has_open_loop
    }
}

impl BatchPlan {
    pub fn new(code: &Code) -> Self {
        match ColumnPlan::new(code) {
            Ok(plan) => Self::InColumns(Box::new(plan)),
            Err(reason) => Self::RollByRoll { reason },
        }
    }

    /// The plan for columns, if they serve for so many rolls.
    pub fn columns_for(&self, rolls: usize) -> Option<&ColumnPlan> {
        match self {
            Self::InColumns(plan) if rolls >= MIN_IN_COLUMNS => Some(plan),
            Self::InColumns(_) | Self::RollByRoll { reason: _ } => None,
        }
    }
}

/// Each width of lanes that the program can run in for a while, and then the narrowest that is always safe.
fn choose_stages(code: &Code, found: &Analysis) -> Result<Vec<Stage>, &'static str> {
    // The rounds of an open loop are counted in a lane.
    let most_rounds = if found.open_loops.is_some() {
        code.limits.dice.min(1 << 62) + 1
    } else {
        0
    };
    let safe = Width::holding(found.widest.max(most_rounds.into()));
    let mut stages = Vec::new();
    let mut smallest_cap = ORDINARY_STATE;
    for width in [Width::Bits16, Width::Bits32] {
        if code.loops.is_empty() || safe.is_some_and(|safe| safe as u32 <= width as u32) {
            break;
        }
        let edge = width.edge();
        let fits = |&cap: &i64| {
            cap >= smallest_cap && analyse_for_lanes(code, Some(cap)).0.widest < edge.into()
        };
        if let Some(cap) = [edge / 2, edge / 8, edge / 64, edge.isqrt() * 3 / 4]
            .into_iter()
            .find(fits)
        {
            stages.push(Stage { width, cap });
            // The next stage must take whatever these lanes hold.
            smallest_cap = edge;
        }
    }
    // Checking each operation for overflow is slow, so it pays only if most rolls never come to it.
    let can_check = !stages.is_empty() && Width::holding(found.widest_unchecked).is_some();
    let width = safe
        .or(can_check.then_some(Width::Bits64))
        .ok_or("a number may overflow")?;
    stages.push(Stage {
        width,
        cap: i64::MAX,
    });
    Ok(stages)
}

/// Refuses a program whose rolls may well pass a limit, since columns would not notice.
fn check_limits(code: &Code, found: &Analysis, tape: &Tape) -> Result<(), &'static str> {
    let limits = &code.limits;
    let check = |found: &Analysis| {
        if !found.cost.is_within(limits) || found.rows > limits.dice as f64 {
            return Err("a roll may pass a limit");
        }
        let round = found.open_loops.unwrap_or_default().dearest_round;
        if found
            .cost
            .plus(round, MIN_ROUNDS_IN_COLUMNS)
            .is_within(limits)
        {
            Ok(())
        } else {
            Err("a loop may pass a limit")
        }
    };
    // A round that takes as long in any state does no harm in a large one, such as a list that has grown very long.
    if tape.has_varying_work || code.loops.is_empty() {
        return check(found);
    }
    check(found).or_else(|_| check(&analyse_for_lanes(code, Some(ORDINARY_STATE)).0))
}

fn columns_of(carried: &Carried, rows: f64) -> f64 {
    1.0 + carried.numbers.len() as f64 + carried.pools.len() as f64 * (rows + 2.0)
}

/// Whether there is memory for the registers and the queues, if each pool has so many rows.
fn columns_fit(tape: &Tape, rows: f64, width: Width) -> bool {
    // A call copies up to two pools, and works in a third. Even an empty pool has its die, and room for four rows.
    let in_registers =
        tape.number_registers as f64 + (tape.pool_registers + 3) as f64 * (rows + 6.0);
    // A queue seldom holds more than two blocks, and has room for one more.
    let in_queues: f64 = tape.segments[1..]
        .iter()
        .map(|segment| 3.0 * columns_of(&segment.carried, rows))
        .sum();
    (in_registers + in_queues) * (LANES * width as usize / 8) as f64 <= MAX_POOL_BYTES
}

impl fmt::Display for BatchPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plan = match self {
            Self::InColumns(plan) => plan,
            Self::RollByRoll { reason } => return write!(f, "roll by roll, because {reason}"),
        };
        write!(f, "in columns of {}-bit lanes", plan.stages[0].width as u32)?;
        if plan.stages.len() > 1 {
            write!(f, ", which widen if a loop's state grows large")?;
        }
        match plan
            .terms
            .iter()
            .filter(|term| matches!(term, TermPlan::LaneByLane))
            .count()
        {
            0 => Ok(()),
            terms => write!(f, ", with {terms} of its terms rolled lane by lane"),
        }
    }
}
