//! Keeps the lanes busy while rolls take different numbers of rounds.
//!
//! Each segment of a tape has a queue of the rolls that are waiting for it. A block is filled from one queue, or with
//! new rolls. At the test of a loop its lanes part ways: the smaller group goes into a queue, and the larger goes straight
//! on. Once the block has wasted as much on empty lanes as a refill would cost, it goes into a queue too.
//!
//! # Why long rolls keep their chance
//!
//! Just as many rolls are started as were asked for, and each is run to its end. Every die is a fresh one, whichever
//! block a roll is in when it draws. A roll's position in the output is fixed when it starts, so the output is not
//! ordered by how long the rolls took.

use super::block::ColumnStacks;
use super::draw::sampler::ColumnSampler;
use super::lanes::column::Lane;
use super::machine::{Registers, TapeMachine};
use super::output::{BlockResults, Output};
use super::plan::ColumnPlan;
use super::queue::{Cargo, LaneSet, Queue};
use super::tape::{Carried, LIVE, POSITION};
use crate::simd::vectorized;
use crate::stream::{COST_TO_QUEUE_A_BLOCK, COST_TO_QUEUE_A_COLUMN, LANES};
use crate::{Code, Fallible, Simd};

/// The memory of the blocks whose lanes are `L`.
#[derive(Debug, Default)]
pub(super) struct LaneMemory<L> {
    registers: Registers<L>,
    pub stacks: ColumnStacks<L>,
    /// One for each segment. No roll waits for the first, so its queue holds the rolls that have ended.
    queues: Vec<Queue<L>>,
    /// For each position, where its roll is among those that have ended.
    order: Vec<u16>,
}

const ENDED: usize = 0;

/// Some rolls that are made together. A roll's position counts from the first of them.
pub(super) struct Progress {
    pub rolls: usize,
    pub started: usize,
    /// See [`TapeMachine::most_rounds`].
    pub most_rounds: i64,
}

/// How a stretch of work in lanes of one width has ended.
#[derive(PartialEq)]
pub(super) enum Ending {
    Finished,
    /// Every roll that has started is in a queue.
    NeedsWiderLanes,
}

/// The rolls that are in the registers.
#[derive(Clone, Copy)]
struct Block {
    segment: usize,
    lanes: LaneSet,
}

struct Scheduler<'a, 'sampler, L, O> {
    machine: TapeMachine<'a, 'sampler, L>,
    plan: &'a ColumnPlan,
    queues: &'a mut [Queue<L>],
    progress: &'a mut Progress,
    output: &'a mut O,
}

fn cargo<'a, O: Output>(plan: &ColumnPlan, carried: &'a Carried) -> Cargo<'a> {
    Cargo {
        carried,
        position: O::NEEDS_ORDER.then_some(POSITION),
        tracks_dice: plan.tracks_dice,
    }
}

impl<L: Lane> LaneMemory<L> {
    /// Takes over the rolls that are waiting in narrower lanes.
    pub fn take_over<N: Lane>(&mut self, narrower: &LaneMemory<N>) {
        self.queues = narrower.queues.iter().map(Queue::widened).collect();
    }

    /// Makes rolls until all have gone to the `output`, or until a guarded number passes the `cap`.
    pub fn roll<O: Output>(
        &mut self,
        code: &Code,
        plan: &ColumnPlan,
        cap: i64,
        sampler: ColumnSampler,
        progress: &mut Progress,
        output: &mut O,
    ) -> Fallible<Ending> {
        let tape = &plan.tape;
        self.registers.make_room(tape);
        if progress.started == 0 && tape.segments.len() > 1 {
            self.queues.resize_with(tape.segments.len(), Queue::default);
            for (queue, segment) in self.queues.iter_mut().zip(&tape.segments) {
                queue.reset(cargo::<O>(plan, &segment.carried));
            }
            self.queues[ENDED].reset(cargo::<O>(plan, &tape.result));
        }
        let simd = sampler.simd;
        let block = self.stacks.machine(code, plan, sampler);
        let machine = TapeMachine {
            registers: &mut self.registers,
            block,
            cap: L::saturate(cap),
            needs_wider_lanes: false,
            live: LaneSet::first(0),
            most_rounds: progress.most_rounds,
        };
        let mut scheduler = Scheduler {
            machine,
            plan,
            queues: &mut self.queues,
            progress,
            output,
        };
        if tape.segments.len() == 1 {
            return vectorized!(simd, scheduler.roll_straight_through());
        }
        vectorized!(simd, {
            while let Some(block) = scheduler.next_block() {
                scheduler.follow(block)?;
                if scheduler.machine.needs_wider_lanes {
                    scheduler.progress.most_rounds = scheduler.machine.most_rounds;
                    return Ok(Ending::NeedsWiderLanes);
                }
            }
            scheduler.put_ended_rolls(&mut self.order);
            Ok(Ending::Finished)
        })
    }
}

impl<'a, L: Lane, O: Output> Scheduler<'a, '_, L, O> {
    /// A tape with no loops needs no queues.
    #[inline(always)]
    fn roll_straight_through(&mut self) -> Fallible<Ending> {
        self.set_live(LaneSet::first(LANES));
        while self.progress.started < self.progress.rolls {
            let lanes = LANES.min(self.progress.rolls - self.progress.started);
            if lanes < LANES {
                self.set_live(LaneSet::first(lanes));
            }
            self.progress.started += lanes;
            self.machine.run(&self.plan.tape.segments[0].instructions)?;
            self.put(lanes);
        }
        Ok(Ending::Finished)
    }

    #[inline(always)]
    fn set_live(&mut self, lanes: LaneSet) {
        self.machine.live = lanes;
        lanes.write_mask(&mut self.machine.registers.numbers[LIVE as usize]);
    }

    /// Hands the results in the first so many `lanes` to the output.
    #[inline(always)]
    fn put(&mut self, lanes: usize) {
        let tape = &self.plan.tape;
        let results = BlockResults {
            registers: self.machine.registers,
            result: &tape.result,
            lanes,
            bonus: L::wrap(tape.bonus),
        };
        self.output.put(results, self.machine.block.sampler.simd);
    }

    #[inline(always)]
    fn cargo_for(&self, segment: usize) -> Cargo<'a> {
        let tape = &self.plan.tape;
        cargo::<O>(
            self.plan,
            if segment == ENDED {
                &tape.result
            } else {
                &tape.segments[segment].carried
            },
        )
    }

    /// Fills the registers. A full queue goes first, and the latest of those, so that the queues stay short. Once every
    /// roll has started, the earliest queue goes first, so that its rolls join those that are waiting further on.
    #[inline(always)]
    fn next_block(&mut self) -> Option<Block> {
        let mut segments = 1..self.queues.len();
        let segment = match segments
            .clone()
            .rfind(|&segment| self.queues[segment].len() >= LANES)
        {
            Some(full) => full,
            None if self.progress.started < self.progress.rolls => return Some(self.start_rolls()),
            None => segments.find(|&segment| self.queues[segment].len() > 0)?,
        };
        let cargo = self.cargo_for(segment);
        let lanes = self.queues[segment].pop(self.machine.registers, cargo);
        Some(Block {
            segment,
            lanes: LaneSet::first(lanes),
        })
    }

    #[inline(always)]
    fn start_rolls(&mut self) -> Block {
        let lanes = LANES.min(self.progress.rolls - self.progress.started);
        if O::NEEDS_ORDER {
            let positions = &mut self.machine.registers.numbers[POSITION as usize];
            for (position, lane) in (self.progress.started..).zip(&mut positions.0) {
                *lane = L::wrap(position as i64);
            }
        }
        self.progress.started += lanes;
        Block {
            segment: 0,
            lanes: LaneSet::first(lanes),
        }
    }

    /// Runs a block from segment to segment, until all its rolls have ended or gone into queues.
    #[inline(always)]
    fn follow(&mut self, mut block: Block) -> Fallible<()> {
        let segments = &self.plan.tape.segments;
        let simd = self.machine.block.sampler.simd;
        // In lanes times operations.
        let mut wasted = 0;
        loop {
            self.machine.live = block.lanes;
            if segments[block.segment].reads_live {
                self.set_live(block.lanes);
            }
            self.machine.most_rounds += 1;
            self.machine.run(&segments[block.segment].instructions)?;
            let Some(test) = segments[block.segment].test else {
                self.end_rolls(block.lanes);
                return Ok(());
            };
            let going = LaneSet::of(&self.machine.registers.numbers[test.going as usize], simd)
                .among(block.lanes);
            let body = Block {
                segment: test.body,
                lanes: going,
            };
            let after = Block {
                segment: test.after,
                lanes: block.lanes.without(going),
            };
            let goes_round = body.lanes.len() >= after.lanes.len();
            let (larger, smaller) = if goes_round {
                (body, after)
            } else {
                (after, body)
            };
            self.enqueue(smaller);

            let can_refill = self.progress.started < self.progress.rolls
                || self.queues[larger.segment].len() > 0
                || !goes_round;
            if can_refill {
                wasted += (LANES - larger.lanes.len()) * segments[larger.segment].cost;
            }
            if wasted > LANES * self.cost_to_queue(larger.segment) || self.machine.needs_wider_lanes
            {
                self.enqueue(larger);
                return Ok(());
            }
            block = larger;
        }
    }

    #[inline(always)]
    fn cost_to_queue(&self, segment: usize) -> usize {
        let carried = &self.plan.tape.segments[segment].carried;
        let rows: usize = carried
            .pools
            .iter()
            .map(|&pool| self.machine.registers.pools[pool as usize].rows.all().len())
            .sum();
        COST_TO_QUEUE_A_BLOCK + COST_TO_QUEUE_A_COLUMN * (carried.numbers.len() + rows)
    }

    #[inline(always)]
    fn enqueue(&mut self, block: Block) {
        if block.lanes.len() > 0 {
            let cargo = self.cargo_for(block.segment);
            push(
                &mut self.queues[block.segment],
                block.lanes,
                self.machine.registers,
                cargo,
                self.machine.block.sampler.simd,
            );
        }
    }

    #[inline(always)]
    fn end_rolls(&mut self, lanes: LaneSet) {
        if !O::NEEDS_ORDER && lanes.len() == LANES {
            return self.put(LANES);
        }
        self.enqueue(Block {
            segment: ENDED,
            lanes,
        });
    }

    #[inline(always)]
    fn put_ended_rolls(&mut self, order: &mut Vec<u16>) {
        let cargo = self.cargo_for(ENDED);
        if !O::NEEDS_ORDER {
            while self.queues[ENDED].len() > 0 {
                let lanes = self.queues[ENDED].pop(self.machine.registers, cargo);
                self.put(lanes);
            }
            return;
        }
        assert_eq!(
            self.queues[ENDED].len(),
            self.progress.rolls,
            "every roll has ended"
        );
        order.resize(self.progress.rolls, 0);
        for (index, position) in self.queues[ENDED].positions().enumerate() {
            order[position] = index as u16;
        }
        for indices in order.chunks(LANES) {
            self.queues[ENDED].gather(indices, self.machine.registers, cargo);
            self.put(indices.len());
        }
    }
}

/// Apart from its callers, so that there is one copy of it for each width.
#[inline(never)]
fn push<L: Lane>(
    queue: &mut Queue<L>,
    lanes: LaneSet,
    registers: &Registers<L>,
    cargo: Cargo,
    simd: Simd,
) {
    vectorized!(simd, queue.push(lanes, registers, cargo, simd))
}
