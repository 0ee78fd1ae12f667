//! `loop`, the one block that carries a state from round to round.
//!
//! A [`search`] finds bounds that cover the state in every round. One run of each part of the loop on
//! those bounds then covers every run of it, as for any other block.
//!
//! # Open loops
//!
//! A loop is *open* unless it is shown to end within the limits. Nothing is known of how rare its long
//! rolls are, so no [`Horizon`] cuts them off. But a roll that passes a limit fails, and need not be
//! covered. So the limits bound its rounds, and through them its state.
//!
//! The cost of a roll leaves out the rounds of open loops. [`OpenLoops`] has what one of them costs,
//! and an engine must count them as it goes.

mod endless;
pub(super) mod growth;
mod search;
mod state;

pub use self::endless::refuse_endless_loops;
use self::search::{Search, StateBounds};
use self::state::AbstractState;
use super::control::BlockResult;
use super::cost::Cost;
use super::interpreter::Interpreter;
use super::interval::{Interval, UNBOUNDED};
use super::work::WORK_PER_INSTRUCTION;
use super::{Analysis, Horizon, LoopBounds};
use crate::bytecode::blocks::{Loop, LoopKind};

/// What is known of the loops that may go on until they pass a limit.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OpenLoops {
    /// The most that a round of any of them costs, with its test, but not the rounds of an open loop in it.
    pub dearest_round: Cost,
}

/// What an analysis keeps of the loops that it has met.
#[derive(Default)]
pub(super) struct LoopNotes {
    pub is_searching: bool,
    /// Where the test starts, for each that cannot end.
    endless: Vec<usize>,
    /// Whether some divisor is always 0. Its quotient has no bounds, so a loop may only seem to be endless.
    pub divides_by_zero: bool,
}

impl Interpreter<'_, '_> {
    #[inline(never)]
    pub(super) fn run_loop(&mut self, index: usize) {
        let the_loop = &self.code.loops[index];
        let StateBounds {
            all,
            going,
            last,
            most_rounds,
        } = self.search(the_loop);
        let test = self
            .in_state(&all, |this| this.block(the_loop.test.clone()))
            .cost;
        self.charge(test, 1.0);
        let mut is_open = false;
        if let Some(going) = &going {
            let next = self
                .in_state(going, |this| this.block(the_loop.next.clone()))
                .cost;
            let round = next.plus(test, 1.0).plus(the_loop.cost.into(), 1.0);
            // Exact odds follow the rounds of the long run as they do those of an open loop.
            is_open = self.charge_rounds(
                round,
                most_rounds.filter(|_| the_loop.kind != LoopKind::Forever),
            );
        }
        if let Some(bounds) = self.bounds.as_mut().filter(|_| !self.loops.is_searching) {
            let numbers_going = going.map_or(Vec::new(), |going| going.numbers().to_vec());
            bounds.loops[index] = LoopBounds {
                numbers: all.numbers().to_vec(),
                numbers_going,
                pools: all.pools(),
                is_open,
            };
        }
        if last.is_none() && !self.loops.is_searching {
            self.loops.endless.push(the_loop.test.start);
        }
        let BlockResult { value, cost } = self.in_state(last.as_ref().unwrap_or(&all), |this| {
            this.block(the_loop.result.clone())
        });
        self.charge(cost, 1.0);
        // No roll is known to get this far.
        self.push_record(value.loose());
    }

    /// Pops the first state. The search tries states that no roll has, so only its work is kept.
    fn search(&mut self, the_loop: &Loop) -> StateBounds {
        let record = self.pop_record(the_loop.state.numbers.len(), the_loop.state.pools.len());
        let first = AbstractState::new(&record, Interval::exactly(0));
        let rounds_allowed = self.rounds_allowed(the_loop);
        let found = self.found;
        let term_mean = self.term_mean.take();
        let work_for_cases = self.work_for_cases.take();
        let is_inner = std::mem::replace(&mut self.loops.is_searching, true);
        let states = Search {
            interpreter: self,
            the_loop,
            first,
            rounds_allowed,
            is_inner,
        }
        .run();
        self.loops.is_searching = is_inner;
        self.term_mean = term_mean;
        self.work_for_cases = work_for_cases;
        self.found = Analysis {
            work: self.found.work,
            ..found
        };
        states
    }

    fn rounds_allowed(&self, the_loop: &Loop) -> i128 {
        let limits = self.code.limits;
        let round = the_loop.cost;
        let allowed = [
            limits.dice.checked_div(round.dice),
            limits.steps.checked_div(round.steps),
        ];
        match self.horizon {
            _ if the_loop.kind == LoopKind::Forever => UNBOUNDED,
            Horizon::Possible => UNBOUNDED,
            Horizon::Practical | Horizon::Rarer(_) => allowed
                .into_iter()
                .flatten()
                .min()
                .map_or(UNBOUNDED, i128::from),
        }
    }

    /// Charges the rounds of a loop if they are within the limits. Otherwise it notes that the loop is open, and says so.
    fn charge_rounds(&mut self, round: Cost, most_rounds: Option<i128>) -> bool {
        let whole = most_rounds.map(|rounds| Cost::default().plus(round, rounds as f64));
        if let Some(whole) = whole.filter(|whole| whole.is_within(&self.code.limits)) {
            self.charge(whole, 1.0);
            return false;
        }
        let open = self.found.open_loops.get_or_insert_default();
        open.dearest_round = open.dearest_round.max(round);
        // Exact odds see for themselves how faint the states become.
        self.found.cost.bits += round.bits;
        true
    }

    /// Gives a loop's names the values of `state`, for the time of `work`.
    fn in_state<R>(&mut self, state: &AbstractState, work: impl FnOnce(&mut Self) -> R) -> R {
        let numbers = self.named_numbers.len();
        let pools = self.named_pools.len();
        self.found.work += WORK_PER_INSTRUCTION * state.parts.len() as u64;
        self.bind(&state.record());
        let result = work(self);
        self.named_numbers.truncate(numbers);
        self.named_pools.truncate(pools);
        result
    }
}
