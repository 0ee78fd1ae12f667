//! The instructions `if`, `let` and `repeat`.
//!
//! Each is built from two parts. [`Interpreter::block`] runs a block once, for every roll that can
//! enter it, and [`Path::or`] covers the results of the ways that a roll may go.

use std::ops::Range;

use super::cost::Cost;
use super::interpreter::Interpreter;
use super::interval::Interval;
use super::pool::AbstractPool;
use super::record::AbstractRecord;
use super::work::WORK_PER_INSTRUCTION;
use crate::{RoundCost, Slots, Test, with_stack};

/// How many of a name's values are tried one by one. The rest are one more case.
const MAX_CASES: i128 = 40;
/// Names inside so many others that are taken by cases are not. Each level recurses, and multiplies the work.
const MAX_NAMES_BY_CASES: usize = 32;

/// The block that ends an instruction, which is still to be run.
pub(super) struct LastBlock {
    pub block: Range<usize>,
    pub closing: Closing,
}

/// What is left to do once that has run.
pub(super) enum Closing {
    Number,
    Pool,
    Unpack(Slots),
    Branch(Box<OpenBranch>),
}

/// An `if` whose last possible branch is running.
pub(super) struct OpenBranch {
    start: BlockStart,
    /// Whether some roll is known to take that branch.
    is_taken: bool,
    /// The first branch and its cost, if both are possible.
    first: Option<(Path, Cost)>,
}

/// How things stood before a block.
struct BlockStart {
    numbers: usize,
    pools: usize,
    cost: Cost,
}

/// What one run of a block gives, and what it spends.
pub(super) struct BlockResult {
    pub value: AbstractRecord,
    pub cost: Cost,
}

/// One of the ways that a roll may go.
pub(super) struct Path {
    pub value: AbstractRecord,
    /// Whether some roll is known to go this way. If not, nothing is known to be reached by it.
    pub is_taken: bool,
}

impl Path {
    /// Covers this path and any `earlier` ones.
    pub fn or(self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier else { return self };
        // The marks that remain all come from paths that are taken.
        Self {
            value: earlier.marked_if_taken().either(&self.marked_if_taken()),
            is_taken: true,
        }
    }

    fn marked_if_taken(self) -> AbstractRecord {
        if self.is_taken {
            self.value
        } else {
            self.value.loose()
        }
    }
}

impl Interpreter<'_, '_> {
    /// Runs a block, and pops all that it leaves. Its cost is left for the caller to charge.
    pub(super) fn block(&mut self, block: Range<usize>) -> BlockResult {
        let start = self.start_block();
        with_stack(|| self.run(block));
        self.end_block(start)
    }

    fn start_block(&mut self) -> BlockStart {
        BlockStart {
            numbers: self.numbers.len(),
            pools: self.pools.len(),
            cost: std::mem::take(&mut self.found.cost),
        }
    }

    fn end_block(&mut self, start: BlockStart) -> BlockResult {
        let value = self.pop_record(
            self.numbers.len() - start.numbers,
            self.pools.len() - start.pools,
        );
        // Moving a field is about as much work as an instruction.
        self.found.work += WORK_PER_INSTRUCTION
            * (value.numbers.len() + value.pools.len()).saturating_sub(1) as u64;
        BlockResult {
            value,
            cost: std::mem::replace(&mut self.found.cost, start.cost),
        }
    }

    pub(super) fn charge(&mut self, cost: Cost, times: f64) {
        self.found.cost = self.found.cost.plus(cost, times);
    }

    /// A roll takes one branch, so the union covers its value and the dearer branch its cost.
    /// A branch that no value of the condition leads to is never run.
    pub(super) fn begin_branch(&mut self, at: usize) -> LastBlock {
        let condition = self.pop_number().interval;
        let [then, otherwise] = self.code.branches(at);
        let is_zero = Test::equal_to(0);
        let mut first = None;
        let (block, leading_there) = match (
            condition.passing(is_zero.opposite()),
            condition.passing(is_zero),
        ) {
            (Some(holding), Some(failing)) => {
                let BlockResult { value, cost } = self.block(then);
                first = Some((
                    Path {
                        value,
                        is_taken: holding.is_reached_anywhere(),
                    },
                    cost,
                ));
                (otherwise, failing)
            }
            (Some(holding), None) => (then, holding),
            (None, Some(failing)) => (otherwise, failing),
            (None, None) => unreachable!("a condition is 0 or it is not"),
        };
        let is_taken = leading_there.is_reached_anywhere();
        let open = OpenBranch {
            start: self.start_block(),
            is_taken,
            first,
        };
        LastBlock {
            block,
            closing: Closing::Branch(Box::new(open)),
        }
    }

    fn close_branch(&mut self, open: OpenBranch) {
        let BlockResult { value, cost } = self.end_block(open.start);
        let (first_path, first_cost) = open.first.unzip();
        self.charge(first_cost.unwrap_or_default().max(cost), 1.0);
        self.push_record(
            Path {
                value,
                is_taken: open.is_taken,
            }
            .or(first_path)
            .value,
        );
    }

    /// The result of a name's body stays where it is, so a long chain of names does not move a large record again and again.
    #[inline(never)]
    pub(super) fn close(&mut self, closing: Closing) {
        match closing {
            Closing::Number => drop(self.named_numbers.pop()),
            Closing::Pool => drop(self.named_pools.pop()),
            Closing::Unpack(slots) => self.unbind(&slots),
            Closing::Branch(open) => self.close_branch(*open),
        }
    }

    pub(super) fn bind_pool(&mut self, at: usize) -> LastBlock {
        let pool = self.pop_pool().shared();
        self.named_pools.push(pool);
        LastBlock {
            block: self.code.body(at),
            closing: Closing::Pool,
        }
    }

    /// Leaves the body to the caller, unless it runs that itself for each case of the number.
    pub(super) fn bind_number(&mut self, at: usize) -> Option<LastBlock> {
        let number = self.pop_number();
        let has_cases = self.work_for_cases.is_some() && number.interval.constant().is_none();
        if has_cases && self.names_by_cases < MAX_NAMES_BY_CASES {
            self.names_by_cases += 1;
            self.run_body_by_cases(at, number.interval);
            self.names_by_cases -= 1;
            return None;
        }
        self.named_numbers.push(number.shared());
        Some(LastBlock {
            block: self.code.body(at),
            closing: Closing::Number,
        })
    }

    #[inline(never)]
    fn run_body_by_cases(&mut self, at: usize, whole: Interval) {
        let mut paths = None;
        self.by_cases(whole, |this, is_taken| {
            let BlockResult { value, cost } = this.block(this.code.body(at));
            this.charge(cost, 1.0);
            paths = Some(Path { value, is_taken }.or(paths.take()));
        });
        self.push_record(paths.expect("an interval holds at least one value").value);
    }

    /// Names each case of a number in turn, and tells `run` whether some roll is known to have it.
    /// The cases cover the `whole` interval. Without work for cases there is just one.
    ///
    /// An interval alone cannot tell that both uses of a name are one number: `a - a` is not seen to be
    /// 0. With a case for each value, it is.
    pub(super) fn by_cases(&mut self, whole: Interval, mut run: impl FnMut(&mut Self, bool)) {
        let mut low = whole.low.value;
        while low <= whole.high.value {
            let high = if self.is_a_case_of_its_own(low, whole) {
                low
            } else {
                whole.high.value
            };
            let case = Interval::outer(low, high);
            self.named_numbers.push(case.shared().into());
            run(
                self,
                case.constant().is_some_and(|value| whole.reaches(value)),
            );
            self.named_numbers.pop();
            if self
                .work_for_cases
                .is_some_and(|allowed| self.found.work > allowed)
            {
                break;
            }
            low = high + 1;
        }
    }

    fn is_a_case_of_its_own(&self, value: i128, whole: Interval) -> bool {
        let is_among_the_first = whole.low.is_finite() && value - whole.low.value < MAX_CASES;
        self.work_for_cases.is_some() && is_among_the_first && value < i64::MAX.into()
    }

    /// The rounds carry nothing from one to the next, so one run of the body covers them all.
    #[inline(never)]
    pub(super) fn repeat(&mut self, at: usize, into_pool: bool, steps: u64) {
        let rounds = self.count(None);
        let BlockResult { value, cost } = self.block(self.code.body(at));
        let round = cost.plus(RoundCost { dice: 1, steps }.into(), 1.0);
        self.charge(round, rounds.interval.high.value as f64);
        let results = AbstractPool::results(rounds, value.number());
        self.push(if into_pool {
            results.into()
        } else {
            results.total().into()
        });
    }
}
