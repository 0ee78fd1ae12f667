//! The abstract machine: the same two stacks as a roll has, and one rule for each instruction.
//!
//! Every result goes through [`Interpreter::push`], which measures it for the lane width. So a new
//! instruction need only say what covers its result, what it costs, and whether it may fail.

use std::ops::Range;

use super::control::{Closing, LastBlock};
use super::cost::Cost;
use super::interval::Interval;
use super::loops::LoopNotes;
use super::number::AbstractNumber;
use super::pool::AbstractPool;
use super::work::WORK_PER_INSTRUCTION;
use super::{Analysis, Horizon, ProgramBounds, TermMean, TermNeeds};
use crate::limits::{STEPS_TO_RANK, STEPS_TO_SCAN};
use crate::{Binary, BlockOp, Code, NumberOp, Op, PoolOp};

/// What an instruction gives.
#[expect(
    clippy::large_enum_variant,
    reason = "numbers are by far the commoner, and a box would allocate for each"
)]
pub(super) enum AbstractValue {
    Number(AbstractNumber),
    Pool(Box<AbstractPool>),
}

impl From<AbstractNumber> for AbstractValue {
    fn from(number: AbstractNumber) -> Self {
        Self::Number(number)
    }
}

impl From<Interval> for AbstractValue {
    fn from(interval: Interval) -> Self {
        Self::Number(interval.into())
    }
}

impl From<AbstractPool> for AbstractValue {
    fn from(pool: AbstractPool) -> Self {
        Self::Pool(Box::new(pool))
    }
}

pub(super) struct Interpreter<'a, 'mean> {
    pub code: &'a Code,
    pub horizon: Horizon,
    pub term_mean: Option<TermMean<'mean>>,
    pub numbers: Vec<AbstractNumber>,
    pub pools: Vec<AbstractPool>,
    /// The values of the names in scope, by slot.
    pub named_numbers: Vec<AbstractNumber>,
    pub named_pools: Vec<AbstractPool>,
    /// Set if names are taken by cases. Past this work the cases are cut short, and the result is void.
    pub work_for_cases: Option<u64>,
    /// How many of the names in scope are being taken by cases.
    pub names_by_cases: usize,
    /// Indexed like `Code::terms`, or empty if they are not wanted.
    pub term_needs: Vec<TermNeeds>,
    /// If it is set, the rolls are those in which every round of a loop begins within this of 0.
    pub state_cap: Option<i128>,
    /// The bounds so far, if they are wanted.
    pub bounds: Option<ProgramBounds>,
    pub loops: LoopNotes,
    pub found: Analysis,
}

impl<'a, 'mean> Interpreter<'a, 'mean> {
    pub fn new(code: &'a Code, horizon: Horizon, term_mean: Option<TermMean<'mean>>) -> Self {
        let found = Analysis {
            total: Interval::exactly(0).into(),
            cost: Cost::default(),
            open_loops: None,
            widest: 1,
            rows: 0.0,
            widest_unchecked: 1,
            needs_whole_dice: false,
            may_fail: false,
            work: 0,
        };
        Self {
            code,
            horizon,
            term_mean,
            numbers: vec![],
            pools: vec![],
            named_numbers: vec![],
            named_pools: vec![],
            work_for_cases: None,
            names_by_cases: 0,
            term_needs: vec![],
            state_cap: None,
            bounds: None,
            loops: LoopNotes::default(),
            found,
        }
    }

    /// Runs the whole program, which leaves its total lowest on the stack.
    pub fn finish(mut self) -> Analysis {
        self.run(0..self.code.ops.len());
        Analysis {
            total: self.numbers[0],
            ..self.found
        }
    }

    /// Branches and names can form long chains. So the last block of each is run by this loop, while the
    /// instruction waits on a stack of our own.
    pub fn run(&mut self, block: Range<usize>) {
        let mut open: Vec<(Closing, Range<usize>)> = Vec::new();
        let mut rest = block;
        loop {
            if rest.is_empty() {
                let Some((closing, rest_outside)) = open.pop() else {
                    return;
                };
                self.close(closing);
                rest = rest_outside;
                continue;
            }
            let at = rest.start;
            rest.start = self.code.after(at);
            self.found.work += WORK_PER_INSTRUCTION;
            let last_block = self.begin(at);
            self.note_result(at, last_block.is_none());
            if let Some(LastBlock { block, closing }) = last_block {
                open.push((closing, std::mem::replace(&mut rest, block)));
            }
        }
    }

    /// Runs the instruction at `at`, but for any last block that it leaves to the caller.
    fn begin(&mut self, at: usize) -> Option<LastBlock> {
        match self.code.ops[at] {
            Op::Block(op) => return self.begin_blocks(at, op),
            Op::Record(fields) => self.make_record(fields),
            op @ (Op::Number(_)
            | Op::RollTotal(_)
            | Op::RollPool(_)
            | Op::Pool(_)
            | Op::Load { .. }) => self.execute(op),
            Op::End(_) => unreachable!("blocks are run without their closing instruction"),
        }
        None
    }

    fn begin_blocks(&mut self, at: usize, op: BlockOp) -> Option<LastBlock> {
        let code = self.code;
        match op {
            BlockOp::If { .. } => return Some(self.begin_branch(at)),
            BlockOp::Let {
                pool: true,
                slot: _,
            } => return Some(self.bind_pool(at)),
            BlockOp::Let {
                pool: false,
                slot: _,
            } => return self.bind_number(at),
            BlockOp::Unpack(index) => {
                return Some(self.unpack(&code.unpackings[index as usize], code.body(at)));
            }
            BlockOp::For(index) => self.for_each(&code.fors[index as usize]),
            BlockOp::Loop(index) => self.run_loop(index as usize),
            BlockOp::Repeat { pool, steps } => self.repeat(at, pool, steps),
        }
        None
    }

    /// Pops the operands of an instruction that gives a number or a pool, and pushes its result.
    #[inline(never)]
    fn execute(&mut self, op: Op) {
        let value: AbstractValue = match op {
            Op::Number(op) => {
                let number = self.number_of(op);
                return self.push_arithmetic(number);
            }
            Op::RollTotal(term) => self.roll(term as usize).total().into(),
            Op::RollPool(term) => self.roll(term as usize).into(),
            Op::Pool(op) => self.execute_on_pools(op),
            Op::Load { pool: false, slot } => {
                return self.push_arithmetic(self.named_numbers[usize::from(slot)]);
            }
            Op::Load { pool: true, slot } => {
                let copy = self.named_pools[usize::from(slot)].clone();
                self.found.cost.steps += copy.rows * STEPS_TO_RANK as f64;
                copy.into()
            }
            Op::Record(_) | Op::Block(_) | Op::End(_) => unreachable!("the caller runs these"),
        };
        self.push(value);
    }

    fn number_of(&mut self, op: NumberOp) -> AbstractNumber {
        match op {
            NumberOp::Constant(value) => self.constant(value),
            NumberOp::Unary(operator) => self.pop_number().unary(operator),
            NumberOp::Binary(operator) => {
                let right = self.pop_number();
                self.binary(operator, right)
            }
            NumberOp::BinaryWith(operator, right) => {
                let right = self.constant(right);
                self.binary(operator, right)
            }
            NumberOp::Expect { is_word: _ } => {
                self.found.may_fail |= self.pop_number().interval.may_be_zero();
                self.pop_number();
                Interval::exactly(0).into()
            }
        }
    }

    fn execute_on_pools(&mut self, op: PoolOp) -> AbstractValue {
        match op {
            PoolOp::Modify(modifier) => self.modify(self.code.modifiers[modifier as usize]).into(),
            PoolOp::List(len) => {
                self.found.cost.dice += f64::from(len);
                AbstractPool::list(&self.numbers.split_off(self.numbers.len() - len as usize))
                    .into()
            }
            PoolOp::Join => {
                let right = self.read_pool(STEPS_TO_SCAN);
                self.pop_pool().join(&right).into()
            }
            PoolOp::Total => self.read_pool(STEPS_TO_SCAN).total().into(),
            PoolOp::Length => self.read_pool(STEPS_TO_SCAN).len().into(),
            PoolOp::Count(_) => {
                self.pop_number();
                Interval::outer(0, self.read_pool(STEPS_TO_SCAN).len().high.value).into()
            }
            PoolOp::Nth => {
                let rank = self.pop_number().interval;
                self.read_pool(STEPS_TO_RANK).ranked(rank).into()
            }
            // Like the highest, it is some element, or 0 if there is none.
            PoolOp::Commonest => self
                .read_pool(STEPS_TO_RANK)
                .ranked(Interval::exactly(1))
                .into(),
            PoolOp::Range => self.range().into(),
            PoolOp::Regroup(regroup) => self.read_list(STEPS_TO_RANK).regrouped(regroup).into(),
            PoolOp::Without => self.without().into(),
            PoolOp::Deal => self.deal().into(),
            PoolOp::Choose {
                player: _,
                takes_count: true,
            } => self.deal().into(),
            PoolOp::Choose {
                player: _,
                takes_count: false,
            } => self.choose_one().into(),
        }
    }

    fn binary(&mut self, operator: Binary, right: AbstractNumber) -> AbstractNumber {
        let left = self.pop_number();
        self.found.may_fail |= left.interval.may_fail(operator, right.interval);
        let is_zero = right.interval.low.value == 0 && right.interval.high.value == 0;
        self.loops.divides_by_zero |=
            is_zero && matches!(operator, Binary::Divide(_) | Binary::Remainder);
        left.binary(operator, right)
    }

    fn constant(&mut self, value: i64) -> AbstractNumber {
        self.measure(Interval::exactly(value));
        Interval::exactly(value).into()
    }

    pub fn push(&mut self, value: AbstractValue) {
        match value {
            AbstractValue::Number(number) => {
                self.measure(number.interval);
                self.numbers.push(number);
            }
            AbstractValue::Pool(pool) => {
                self.measure_pool(&pool);
                self.found.rows = self.found.rows.max(pool.rows);
                self.pools.push(*pool);
            }
        }
    }

    /// Pushes the result of plain arithmetic, or a number that is only handed on.
    pub fn push_arithmetic(&mut self, number: AbstractNumber) {
        self.found.widest = self.found.widest.max(number.interval.magnitude());
        self.numbers.push(number);
    }

    pub fn pop_number(&mut self) -> AbstractNumber {
        self.numbers.pop().expect("the builder checked the stacks")
    }

    pub fn pop_pool(&mut self) -> AbstractPool {
        self.pools.pop().expect("the builder checked the stacks")
    }

    /// Pops a pool that is read at `steps` for each element.
    pub fn read_pool(&mut self, steps: u64) -> AbstractPool {
        let pool = self.pop_pool();
        self.found.cost.steps += pool.rows * steps as f64;
        pool
    }

    /// A count of dice or rounds, which is popped unless it is `known`.
    pub fn count(&mut self, known: Option<i64>) -> AbstractNumber {
        let count = match known {
            Some(count) => self.constant(count),
            None => self.pop_number(),
        };
        self.found.may_fail |= count.interval.low.value < 0;
        count.as_count()
    }

    /// Notes that a lane must hold these values.
    pub fn measure(&mut self, interval: Interval) {
        self.found.widest = self.found.widest.max(interval.magnitude());
        self.found.widest_unchecked = self.found.widest_unchecked.max(interval.magnitude());
    }

    /// Notes that a lane must hold any element, their number, and the difference of two, to rank them.
    pub fn measure_pool(&mut self, pool: &AbstractPool) {
        let element = pool.element();
        self.measure(element);
        self.measure(pool.len());
        self.measure(element.binary(Binary::Subtract, element));
    }
}
