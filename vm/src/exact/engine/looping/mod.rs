//! `loop`: the chance of each state is stepped forward a round at a time, and solved for where that can be done.
//!
//! What a round does depends only on the state, and on `rounds` if it reads that. So the moves of a state are worked
//! out just once, as a graph (`states`). The states that fail the test are set aside for the result.
//!
//! A loop is *steady* if neither its test nor its round reads `rounds`. If its result does not either, then once
//! every state is known, a linear solve (`markov`) says where the rolls that still go on will end. That leaves no
//! tail, and serves for fractions too. Any other loop is followed until its chance of going on is small enough to cut
//! off. Fractions can have no tail, so they refuse such a loop unless it ends by itself.

mod chain;
mod long_run;
mod plan;
mod rounds;
mod saturation;

use std::ops::Range;

pub(super) use self::chain::LoopChain;
pub(super) use self::plan::LoopPlan;
use self::rounds::LoopRun;
use super::Evaluator;
use super::value::{ValueDist, ValueMixture};
use crate::bytecode::blocks::Loop;
use crate::exact::budget::price;
use crate::exact::chance::Chance;
use crate::exact::halt::Halt;
use crate::exact::markov::{NodeId, Visits};
use crate::exact::record::{RecordDist, RecordMixture};
use crate::{Fallible, LoopKind};

impl<'b, C: Chance> Evaluator<'b, C> {
    /// Takes the first state of the loop with this `index`, and gives its result.
    pub(super) fn follow_loop(&mut self, index: usize) -> Result<ValueDist<'b, C>, Halt> {
        let the_loop = &self.code.loops[index];
        let start = self.pop_record();
        if the_loop.kind == LoopKind::Forever {
            let states = self.long_run(index, start)?;
            let mut results = ValueMixture::with_tail(states.tail(), self.budget);
            self.add_results(&mut results, the_loop, &states, 0)?;
            return Ok(results.finish()?);
        }
        let plan = self.plan_of(index)?;
        // `while rounds < n` is run for each value of `n`, with the same moves each time.
        let can_share_moves = plan.test_reads_rounds
            && !plan.round_reads_rounds
            && plan.last_round.is_none()
            && !self
                .stand_ins
                .any_within(the_loop.test.start..the_loop.next.end);
        let outer_names = if can_share_moves {
            Some(self.outer_names_of(&the_loop.next)?)
        } else {
            None
        };
        let chain = match self.shared_chains.remove(&index) {
            Some((names, mut chain)) if Some(&names) == outer_names.as_ref() => {
                chain.bind_test(self)?;
                chain
            }
            Some(_) | None => LoopChain::new(the_loop, plan.clone(), plan.round.clone(), self)?,
        };
        let mut run = LoopRun::new(self, chain);
        let result = run.follow(start)?;
        let chain = run.chain;
        if let Some(names) = outer_names.filter(|_| self.budget.has_spare_memory()) {
            self.shared_chains.insert(index, (names, chain));
        }
        Ok(result)
    }

    /// The values of the names that are bound now and that a `block` reads.
    fn outer_names_of(&mut self, block: &Range<usize>) -> Fallible<Vec<i64>> {
        let reads = self.reads(block)?;
        Ok(self.bindings.key(&reads))
    }

    /// The value of a `part` of a loop in one `state`.
    fn evaluate_in_loop(
        &mut self,
        part: &Range<usize>,
        the_loop: &Loop,
        state: &[i64],
        rounds: u64,
    ) -> Result<ValueDist<'b, C>, Halt> {
        self.budget.charge(1, price::ROW)?;
        self.with_row(state, &the_loop.state, |it| {
            it.with_number(rounds as i64, |it| it.evaluate_case(part.clone()))
        })
    }

    /// Adds what the result reads of a `state` to the `endings`.
    fn add_ending(
        &self,
        endings: &mut RecordMixture<'b, C>,
        chain: &LoopChain<'b, C>,
        state: NodeId,
        chance: C,
    ) -> Fallible<()> {
        let slots = &chain.the_loop.state;
        let row = self.row_of(chain.graph.values(state), slots.fields());
        self.budget.charge(row.len(), price::OPERATION)?;
        endings.add_row(chain.plan.result_reads.seen_of(&row, slots), chance)
    }

    /// Adds the result of each of the `endings`, after so many `rounds`, to the `results`.
    fn add_results(
        &mut self,
        results: &mut ValueMixture<'b, C>,
        the_loop: &Loop,
        endings: &RecordDist<'b, C>,
        rounds: u64,
    ) -> Result<(), Halt> {
        for (row, chance) in endings.outcomes() {
            let result = self.evaluate_in_loop(&the_loop.result, the_loop, row, rounds)?;
            results.add(&result, &chance)?;
        }
        Ok(())
    }

    /// Notes the least chance that a state of a loop had. A roll may come to a repeated loop's many times over.
    fn note_faintest(&self, chance: f64) {
        self.budget
            .note_faintest_state(if self.is_repeated { 0.0 } else { chance });
    }

    pub(super) fn note_visits(&self, visits: &Visits<C>) {
        if !C::IS_EXACT {
            let of_reached = visits
                .reached
                .iter()
                .map(|&node| visits.of_node[node as usize].to_f64());
            self.note_faintest(of_reached.fold(1.0, f64::min));
        }
    }
}
