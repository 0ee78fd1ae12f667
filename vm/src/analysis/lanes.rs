//! What the batch VM needs of range analysis: the bounds of each instruction's result, and of each loop's state.
//!
//! An open loop may go on until it passes a limit, so its state can be very large, though it hardly ever is. So the
//! batch VM also asks how wide its lanes must be while every round starts with numbers within some *cap* of 0. It
//! checks that as it runs, and moves to wider lanes when it must.

use std::ops::Range;

use super::interpreter::Interpreter;
use super::interval::Interval;
use super::{Analysis, Horizon};
use crate::Code;
use crate::bytecode::tree::ValueType;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PoolBounds {
    pub min_len: u64,
    pub max_len: u64,
    /// The lowest and the highest that an element can be.
    pub low: i64,
    pub high: i64,
    /// The most rows that it takes in columns, where dropped dice leave gaps.
    pub rows: f64,
}

impl PoolBounds {
    pub(super) fn new(len: Interval, element: Interval, rows: f64) -> Self {
        let [min_len, max_len] = [len.low, len.high].map(|end| end.clipped().max(0) as u64);
        Self {
            min_len,
            max_len,
            low: element.low.clipped(),
            high: element.high.clipped(),
            rows,
        }
    }

    pub fn len(self) -> Interval {
        Interval::outer(self.min_len.into(), self.max_len.into())
    }

    pub fn element(self) -> Interval {
        Interval::outer(self.low.into(), self.high.into())
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(
            self.len().union(other.len()),
            self.element().union(other.element()),
            self.rows.max(other.rows),
        )
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LoopBounds {
    /// The numbers of its state and then its rounds, each time that its test is run.
    pub numbers: Vec<Interval>,
    /// The same whenever a round begins. It is empty if none can.
    pub numbers_going: Vec<Interval>,
    pub pools: Vec<PoolBounds>,
    /// Whether it may go on until it passes a limit.
    pub is_open: bool,
}

impl LoopBounds {
    /// Whether a round may begin with a number or a length that is further from 0 than `cap`.
    pub fn may_pass(&self, cap: i64) -> bool {
        self.numbers_going
            .iter()
            .any(|number| number.magnitude() > cap.into())
            || self.pools.iter().any(|pool| pool.max_len > cap as u64)
    }
}

#[derive(Clone, Copy, Debug)]
enum ResultBounds {
    Unreached,
    /// It only hands on the result of a block.
    Reached,
    /// Of a number, or of every number of a record.
    Number(Interval),
    Pool(PoolBounds),
}

#[derive(Debug)]
pub(crate) struct ProgramBounds {
    /// Indexed like the instructions.
    results: Vec<ResultBounds>,
    /// Indexed like `Code::loops`.
    pub(super) loops: Vec<LoopBounds>,
}

impl ProgramBounds {
    /// Whether some roll may enter a `block`.
    pub fn is_reached(&self, block: &Range<usize>) -> bool {
        !matches!(self.results[block.start], ResultBounds::Unreached)
    }

    pub fn number(&self, at: usize) -> Interval {
        let ResultBounds::Number(bounds) = self.results[at] else {
            unreachable!("the instruction gives a number")
        };
        bounds
    }

    /// The bounds of the number at `at`, if some roll may come to it and it does not only hand on a block's value.
    pub fn noted_number(&self, at: usize) -> Option<Interval> {
        if let ResultBounds::Number(bounds) = self.results[at] {
            Some(bounds)
        } else {
            None
        }
    }

    pub fn pool(&self, at: usize) -> PoolBounds {
        let ResultBounds::Pool(bounds) = self.results[at] else {
            unreachable!("the instruction gives a pool")
        };
        bounds
    }

    pub fn of_loop(&self, index: usize) -> &LoopBounds {
        &self.loops[index]
    }

    pub fn is_open(&self, index: usize) -> bool {
        self.loops[index].is_open
    }
}

/// Analyses the rolls in which each round of a loop begins with numbers and lengths within `cap` of 0, if there is one.
pub(crate) fn analyse_for_lanes(code: &Code, cap: Option<i64>) -> (Analysis, ProgramBounds) {
    let mut interpreter = Interpreter::new(code, Horizon::Practical, None);
    interpreter.state_cap = Some(cap.map_or(super::interval::UNBOUNDED, i128::from));
    interpreter.bounds = Some(ProgramBounds {
        results: vec![ResultBounds::Unreached; code.ops.len()],
        loops: vec![LoopBounds::default(); code.loops.len()],
    });
    interpreter.run(0..code.ops.len());
    (
        interpreter.found,
        interpreter.bounds.expect("they were asked for"),
    )
}

impl Interpreter<'_, '_> {
    /// Notes the result of the instruction at `at`, if it `is_finished`. A search tries states that no roll has.
    pub(super) fn note_result(&mut self, at: usize, is_finished: bool) {
        let Some(bounds) = self.bounds.as_mut().filter(|_| !self.loops.is_searching) else {
            return;
        };
        let gives = self.code.type_of(at);
        bounds.results[at] = match gives {
            _ if !is_finished => ResultBounds::Reached,
            ValueType::Pool => {
                let pool = self.pools.last().expect("it has pushed a pool");
                ResultBounds::Pool(PoolBounds::new(pool.len(), pool.element(), pool.rows))
            }
            ValueType::Number | ValueType::Record(_) => {
                let numbers =
                    &self.numbers[self.numbers.len() - usize::from(gives.fields().numbers)..];
                let union = numbers
                    .iter()
                    .map(|number| number.interval)
                    .reduce(Interval::union);
                union.map_or(ResultBounds::Reached, |union| {
                    ResultBounds::Number(union.loose())
                })
            }
        };
    }
}
