//! `loop` in columns.
//!
//! The lanes go round together, and one whose test fails keeps its state from then on. A round takes as
//! long for one lane as for all. So when few are left, each is handed to the scalar VM with its state,
//! and goes on from where it was. No lane is ever rolled again, so long rolls keep their true chance.
//!
//! Range analysis covers the state of every roll that stays within the limits, so no lane wraps.
//! It cannot show that an *open* loop stays within them: `ledger` sees to that.

mod ledger;

use self::ledger::{LedgerPlan, RoundLedger};
use super::block::BlockMachine;
use super::kernels::not_random;
use super::lanes::column::{Column, Lane};
use super::plan::ColumnPlan;
use crate::analysis::Analysis;
use crate::bytecode::blocks::Loop;
use crate::limits::Allowance;
use crate::scalar::{self, Machine};
use crate::stream::{LANES, MAX_STRAGGLERS_IN_A_LOOP};
use crate::{Code, Fallible};

/// How a program's loops are run.
#[derive(Debug)]
pub(super) struct LoopPlan {
    scalar: scalar::ScalarPlan,
    /// Indexed like `Code::loops`: the slots of the pools that each reads from outside it.
    outer_pools: Vec<Vec<u16>>,
    /// When no more lanes than this are left in a loop, the scalar VM finishes them.
    most_stragglers: usize,
    /// Only open loops need one.
    ledger: Option<LedgerPlan>,
}

impl LoopPlan {
    /// The plan, or why the loops cannot run in columns.
    pub fn new(code: &Code, found: &Analysis, tracks_dice: bool) -> Result<Self, &'static str> {
        let outer_pools: Vec<_> = code
            .loops
            .iter()
            .map(|the_loop| code.outer_pools(the_loop))
            .collect();
        // A pool is handed over as the list of its values.
        let can_hand_over = !tracks_dice || outer_pools.iter().all(Vec::is_empty);
        let ledger = found.open_loops.map(|open| {
            LedgerPlan::new(code, found.cost, open)
                .filter(|_| can_hand_over)
                .ok_or("a loop may pass a limit")
        });
        Ok(Self {
            scalar: scalar::ScalarPlan::new(code),
            outer_pools,
            most_stragglers: if can_hand_over {
                MAX_STRAGGLERS_IN_A_LOOP
            } else {
                0
            },
            ledger: ledger.transpose()?,
        })
    }

    /// How many rolls of a fill are left to the scalar VM. The `ledger` says why.
    pub fn rolls_made_singly(&self) -> usize {
        self.ledger.is_some().into()
    }
}

/// What loops keep beside the stacks.
#[derive(Debug, Default)]
pub(super) struct LoopMemory {
    /// Made when it is first needed, since it is large.
    machine: Option<Box<Machine>>,
    ledger: RoundLedger,
}

impl LoopMemory {
    pub fn start_block(&mut self, plan: &ColumnPlan) {
        if let Some(LoopPlan {
            ledger: Some(ledger),
            ..
        }) = plan.loops.as_deref()
        {
            self.ledger.open(ledger);
        }
    }
}

impl<'a, L: Lane> BlockMachine<'a, '_, L> {
    #[inline(always)]
    pub(super) fn run_loop(&mut self, index: usize, active: &Column<L>) -> Fallible<()> {
        let the_loop = &self.code.loops[index];
        let plan = self.loop_plan();
        self.bind(&the_loop.state);
        self.numbers[usize::from(the_loop.rounds)] = Column::zero();
        let mut live = *active;
        let mut rounds = 0;
        let stragglers = loop {
            self.run(the_loop.test.clone(), &live)?;
            live = self.pop_condition(&live);
            // A mask is -1.
            let lanes = live.fold(L::ZERO, L::minus).into() as usize;
            if lanes <= plan.most_stragglers
                || plan.ledger.is_some() && !self.loops.ledger.allows_a_round()
            {
                break lanes;
            }
            self.run(the_loop.next.clone(), &live)?;
            self.replace_state(the_loop, &live);
            rounds += 1;
        };
        if let Some(ledger) = &plan.ledger {
            let rounds = &self.numbers[usize::from(the_loop.rounds)];
            self.loops
                .ledger
                .charge(rounds, ledger.least_round_costs[index], &self.code.limits)?;
        }
        let mut lanes = [0; LANES];
        live.list_nonzero(&mut lanes);
        for &lane in &lanes[..stragglers] {
            self.finish_lane(index, lane, rounds)?;
        }
        self.run(the_loop.result.clone(), active)
    }

    fn loop_plan(&self) -> &'a LoopPlan {
        self.plan
            .loops
            .as_ref()
            .expect("a program with loops has a plan for them")
    }

    /// Pops the next state into the lanes that are `live`, and counts their round.
    #[inline(always)]
    fn replace_state(&mut self, the_loop: &Loop, live: &Column<L>) {
        self.number_top -= the_loop.state.numbers.len();
        let (slots, next) = self.numbers.split_at_mut(self.number_top);
        for (slot, next) in the_loop.state.numbers.clone().zip(next) {
            slots[usize::from(slot)]
                .merge_two(next, live, |last, next, live| live.choose(next, last));
        }
        slots[usize::from(the_loop.rounds)].merge(live, L::minus);

        self.pool_top -= the_loop.state.pools.len();
        let (slots, next) = self.pools.split_at_mut(self.pool_top);
        for (slot, next) in the_loop.state.pools.clone().zip(next) {
            next.keep_or(live, &slots[usize::from(slot)]);
            std::mem::swap(next, &mut slots[usize::from(slot)]);
        }
    }

    /// Has the scalar VM finish the loop for one lane, which has done so many `rounds`.
    #[inline(never)]
    fn finish_lane(&mut self, index: usize, lane: usize, rounds: i64) -> Fallible<()> {
        let code = self.code;
        let plan = self.loop_plan();
        let the_loop = &code.loops[index];
        let LoopMemory { machine, ledger } = &mut *self.loops;
        let machine = machine.get_or_insert_default();
        let rounds_slot = usize::from(the_loop.rounds);
        let (numbers, pools) = machine.slots(code);
        for (number, column) in numbers.iter_mut().zip(&self.numbers[..rounds_slot]) {
            *number = column.0[lane].into();
        }
        numbers[rounds_slot] = rounds;
        for slot in plan.outer_pools[index]
            .iter()
            .copied()
            .chain(the_loop.state.pools.clone())
            .map(usize::from)
        {
            pools[slot].list(self.pools[slot].lane(lane));
        }

        let mut allowance = Allowance::new(&code.limits);
        if plan.ledger.is_some() {
            ledger.lend(lane, &mut allowance);
        }
        machine.finish_loop(
            code,
            &plan.scalar,
            the_loop,
            self.sampler.generator,
            &mut allowance,
        )?;
        if plan.ledger.is_some() {
            ledger.take_back(lane, &allowance);
        }

        let (numbers, pools) = machine.slots(code);
        for slot in the_loop.state.numbers.clone().map(usize::from) {
            self.numbers[slot].0[lane] = in_a_lane(numbers[slot])?;
        }
        // Lanes need not be wide enough for the rounds unless something reads them.
        self.numbers[rounds_slot].0[lane] = L::wrap(numbers[rounds_slot]);
        for slot in the_loop.state.pools.clone().map(usize::from) {
            let rows = &mut self.pools[slot];
            rows.has_holes = true;
            rows.all_mut()
                .iter_mut()
                .for_each(|row| row.0[lane] = L::ABSENT);
            for (row, value) in pools[slot].kept().enumerate() {
                rows.set(lane, row, in_a_lane(value)?);
            }
        }
        Ok(())
    }
}

/// A value fits unless an explosion went further than fair dice do.
fn in_a_lane<L: Lane>(value: i64) -> Fallible<L> {
    Some(L::wrap(value))
        .filter(|&lane| lane.into() == value && lane != L::ABSENT)
        .ok_or_else(not_random)
}
