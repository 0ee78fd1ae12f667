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
//! A loop may have no bound on what it spends. Then its rounds are counted as they run: see `loops`.

use std::cell::LazyCell;
use std::fmt;

use super::draw::sampler::{WordBuffer, WordBuffers};
use super::kernels::ColumnTerm;
use super::loops::LoopPlan;
use super::modify::reads_die;
use crate::analysis::{Analysis, Horizon, TermNeeds, WaitingValues, analyse, needs_of_terms};
use crate::bytecode::{Code, DiceTerm, NumberOp, Op};
use crate::recipe::Recipe;
use crate::rules::arithmetic::Binary;
use crate::stream::{LANES, MAX_POOL_BYTES, MIN_IN_COLUMNS};

/// How `fill` runs a program.
#[derive(Debug)]
pub(crate) enum BatchPlan {
    InColumns(ColumnPlan),
    RollByRoll { reason: &'static str },
}

#[derive(Debug)]
pub(crate) struct ColumnPlan {
    pub(super) width: Width,
    /// Indexed like `Code::terms`.
    pub(super) terms: Vec<TermPlan>,
    /// Whether some modifier reads the die of its pool, so that each pool must be given one.
    pub(super) tracks_dice: bool,
    /// What the last instruction adds, if it does no more. That is added as the totals are written out.
    pub(super) bonus: Option<i64>,
    /// If the program has any.
    pub(super) loops: Option<Box<LoopPlan>>,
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

impl ColumnPlan {
    /// The plan, or why the program cannot run in columns.
    fn new(code: &Code) -> Result<Self, &'static str> {
        let found = analyse(code, Horizon::Practical, None);
        let width = choose_width(code, &found)?;
        let tracks_dice = code.modifiers.iter().copied().any(reads_die);
        let loops = (!code.loops.is_empty())
            .then(|| LoopPlan::new(code, &found, tracks_dice).map(Box::new))
            .transpose()?;
        let mut buffers = WordBuffers::default();
        let needs = LazyCell::new(|| needs_of_terms(code));
        let plan_term = |(index, term): (usize, &DiceTerm)| {
            if let Some(kernel) =
                Recipe::of(code, term).and_then(|recipe| ColumnTerm::choose(&recipe, &mut buffers))
            {
                return TermPlan::Kernel(Box::new(kernel));
            }
            let TermNeeds { rows, whole_dice } = needs[index];
            // Plain dice are summed as they are drawn, or else are on the stack, which is known to fit.
            let fits = term.steps.is_empty() || columns_fit(code, rows, found.waiting, width);
            if fits && !whole_dice {
                TermPlan::StepByStep
            } else {
                TermPlan::LaneByLane
            }
        };
        let terms = code.terms.iter().enumerate().map(plan_term).collect();
        Ok(Self {
            width,
            terms,
            tracks_dice,
            bonus: final_bonus(code),
            loops,
            buffers: buffers.into_vec(),
        })
    }
}

impl BatchPlan {
    pub fn new(code: &Code) -> Self {
        ColumnPlan::new(code).map_or_else(|reason| Self::RollByRoll { reason }, Self::InColumns)
    }

    /// The plan for columns, if they serve for so many rolls, and how many of the rolls they make.
    pub fn columns_for(&self, rolls: usize) -> Option<(&ColumnPlan, usize)> {
        match self {
            Self::InColumns(plan) => (rolls >= MIN_IN_COLUMNS).then(|| {
                (
                    plan,
                    rolls
                        - plan
                            .loops
                            .as_ref()
                            .map_or(0, |loops| loops.rolls_made_singly()),
                )
            }),
            Self::RollByRoll { reason: _ } => None,
        }
    }
}

/// The constant that the last instruction adds, where that stands in no block.
fn final_bonus(code: &Code) -> Option<i64> {
    let last = code.ops[code.result];
    if let Op::Number(NumberOp::BinaryWith(Binary::Add, bonus)) = last {
        Some(bonus)
    } else if let Op::Number(NumberOp::BinaryWith(Binary::Subtract, penalty)) = last {
        penalty.checked_neg()
    } else {
        None
    }
}

/// The narrowest lanes that are safe, or why none are.
fn choose_width(code: &Code, found: &Analysis) -> Result<Width, &'static str> {
    let width = match found.widest {
        widest if widest < i16::MAX.into() => Width::Bits16,
        widest if widest < i32::MAX.into() => Width::Bits32,
        widest if widest < i64::MAX.into() => Width::Bits64,
        _ => return Err("a number may overflow"),
    };
    if !found.cost.is_within(&code.limits) || found.rows > code.limits.dice as f64 {
        return Err("a roll may pass a limit");
    }
    if found.needs_whole_dice {
        return Err("a modifier on a built pool needs more than its values");
    }
    if !columns_fit(code, found.rows, found.waiting, width) {
        return Err("its pools are too large");
    }
    Ok(width)
}

/// Whether there is memory for the program's numbers, and for each of its pools to have so many rows.
fn columns_fit(code: &Code, rows: f64, waiting: WaitingValues, width: Width) -> bool {
    let numbers = code.numbers.stack + code.numbers.slots + waiting.numbers;
    let pools = code.pools.stack + code.pools.slots + waiting.pools + 1;
    // Even an empty pool has two columns for its die, and room for four rows.
    (numbers as f64 + pools as f64 * (rows + 6.0)) * (LANES * width as usize / 8) as f64
        <= MAX_POOL_BYTES
}

impl fmt::Display for BatchPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plan = match self {
            Self::InColumns(plan) => plan,
            Self::RollByRoll { reason } => return write!(f, "roll by roll, because {reason}"),
        };
        write!(f, "in columns of {}-bit lanes", plan.width as u32)?;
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
