//! What is worked out about a loop before any of its states.

use std::ops::Range;
use std::rc::Rc;

use super::saturation::limits_of_fields;
use crate::bytecode::blocks::Loop;
use crate::exact::chance::Chance;
use crate::exact::engine::Evaluator;
use crate::exact::engine::reads::Reads;
use crate::exact::engine::states::{Compilation, Draft, Routine};
use crate::{Fallible, LoopKind, Slots};

pub(in crate::exact::engine) struct LoopPlan {
    /// The test, unless it rolls dice.
    pub test: Option<Routine>,
    pub round: Rc<Routine>,
    /// The same for a round that is known to be the last, if that spares making a pool.
    pub last_round: Option<Rc<Routine>>,
    /// For each field of the state, whether anything reads it again. One that nothing reads is held as 0.
    pub is_needed: Vec<bool>,
    pub result_reads: Rc<Reads>,
    pub test_reads_state: bool,
    pub test_reads_rounds: bool,
    pub round_reads_rounds: bool,
}

impl LoopPlan {
    /// Whether what happens in a state is the same whenever the loop comes to it.
    pub fn is_steady(&self) -> bool {
        !self.test_reads_rounds && !self.round_reads_rounds
    }
}

impl<C: Chance> Evaluator<'_, C> {
    /// The plan of the loop with this `index`.
    pub(super) fn plan_of(&mut self, index: usize) -> Fallible<Rc<LoopPlan>> {
        let the_loop = &self.code.loops[index];
        // What stands in for a part of the loop may be in another place the next time.
        if self
            .stand_ins
            .any_within(the_loop.test.start..the_loop.next.end)
        {
            return self.make_plan(the_loop).map(Rc::new);
        }
        if let Some(known) = self.loop_plans.get(&index) {
            return Ok(known.clone());
        }
        let plan = Rc::new(self.make_plan(the_loop)?);
        self.loop_plans.insert(index, plan.clone());
        Ok(plan)
    }

    fn make_plan(&mut self, the_loop: &Loop) -> Fallible<LoopPlan> {
        let budget = self.budget;
        // The long run has no last round for a count to overflow in.
        let has_headroom = self.findings.has_headroom() || the_loop.kind == LoopKind::Forever;
        let test_reads = self.reads(&the_loop.test)?;
        let result_reads = self.reads(&the_loop.result)?;
        let test = if self.methods.draws(the_loop.test.clone()) {
            None
        } else {
            let draft =
                Compilation::of(self, self.code.result_of(&the_loop.test), &the_loop.state)?
                    .finish(&the_loop.test);
            Some(draft.giving(&[true], has_headroom, budget)?.0)
        };

        let draft = self.draft_of_round(the_loop, has_headroom)?;
        let read_by_result = fields_read(&result_reads, &the_loop.state);
        let mut is_needed = either(&read_by_result, &fields_read(&test_reads, &the_loop.state));
        let round = loop {
            let (round, is_read) = draft.giving(&is_needed, has_headroom, budget)?;
            let more = either(&is_needed, &is_read);
            if more == is_needed {
                break Rc::new(round);
            }
            is_needed = more;
        };

        let test_reads_state = test_reads.any_of(&the_loop.state);
        let pools = the_loop.state.numbers.len()..is_needed.len();
        let knows_last_round =
            !test_reads_state && test.is_some() && the_loop.kind == LoopKind::While;
        let last_round = if knows_last_round && is_needed[pools.clone()] != read_by_result[pools] {
            Some(Rc::new(
                draft.giving(&read_by_result, has_headroom, budget)?.0,
            ))
        } else {
            None
        };
        Ok(LoopPlan {
            test,
            round,
            last_round,
            is_needed,
            result_reads,
            test_reads_state,
            test_reads_rounds: test_reads.numbers.contains(&the_loop.rounds),
            round_reads_rounds: self
                .reads(&the_loop.next)?
                .numbers
                .contains(&the_loop.rounds),
        })
    }

    fn draft_of_round(&mut self, the_loop: &Loop, has_headroom: bool) -> Fallible<Draft> {
        let next: &Range<usize> = &the_loop.next;
        let limits = match &self.findings.bounds {
            Some(bounds) if has_headroom => {
                limits_of_fields(self.code, the_loop, bounds, self.budget)?
            }
            Some(_) | None => Vec::new(),
        };
        let mut round = Compilation::of(self, self.code.result_of(next), &the_loop.state)?;
        for limit in limits {
            round.clamp(limit.field, limit.operator, limit.value);
        }
        Ok(round.finish(next))
    }
}

/// For each field of a `state`, whether it is among the `reads`.
fn fields_read(reads: &Reads, state: &Slots) -> Vec<bool> {
    let numbers = state
        .numbers
        .clone()
        .map(|slot| reads.numbers.contains(&slot));
    numbers
        .chain(state.pools.clone().map(|slot| reads.pools.contains(&slot)))
        .collect()
}

fn either(these: &[bool], those: &[bool]) -> Vec<bool> {
    these
        .iter()
        .zip(those)
        .map(|(this, that)| this | that)
        .collect()
}
