//! `loop … forever`: the share of the rounds that each state has in the long run.

use super::chain::LoopChain;
use crate::exact::chance::Chance;
use crate::exact::engine::Evaluator;
use crate::exact::halt::Halt;
use crate::exact::markov::{Traps, visits};
use crate::exact::record::{RecordDist, RecordMixture};

impl<'b, C: Chance> Evaluator<'b, C> {
    /// The long-run state of the loop with this `index`. The fields that its result does not read are blank.
    pub(in crate::exact) fn long_run(
        &mut self,
        index: usize,
        start: RecordDist<'b, C>,
    ) -> Result<RecordDist<'b, C>, Halt> {
        let work_before = self.budget.work_done();
        let plan = self.plan_of(index)?;
        let mut chain = LoopChain::new(
            &self.code.loops[index],
            plan.clone(),
            plan.round.clone(),
            self,
        )?;
        self.shares_of_states(&mut chain, start)
            .map_err(|halt| chain.blamed(halt, work_before, self))
    }

    fn shares_of_states(
        &mut self,
        chain: &mut LoopChain<'b, C>,
        start: RecordDist<'b, C>,
    ) -> Result<RecordDist<'b, C>, Halt> {
        let mut shares = RecordMixture::with_tail(start.tail(), self.budget);
        let starts = chain.first_states(start, self)?;
        chain.explore(u64::MAX, self)?;
        let is_state = |node| chain.is_state(node);
        let Ok(visits) = visits(
            chain,
            &starts,
            Traps::ShareAmong(&is_state),
            self.budget,
            u64::MAX,
        )?
        else {
            unreachable!("there is no deadline, and traps are welcome")
        };
        self.note_visits(&visits);
        for &node in &visits.reached {
            shares.tail += visits.of_node[node as usize].weigh(chain.tail(node));
        }
        for &state in visits.trapped.iter().filter(|&&node| is_state(node)) {
            self.add_ending(
                &mut shares,
                chain,
                state,
                visits.of_node[state as usize].clone(),
            )?;
        }
        Ok(shares.finish()?)
    }
}
