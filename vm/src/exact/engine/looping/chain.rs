//! The states of a loop and the moves between them: a graph (`states`), with the verdict of the test on each state.

use std::rc::Rc;

use super::plan::LoopPlan;
use crate::bytecode::blocks::Loop;
use crate::exact::budget::price;
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::engine::Evaluator;
use crate::exact::engine::each::Verdict;
use crate::exact::engine::states::{BOUNDARY, Graph, Routine};
use crate::exact::halt::Halt;
use crate::exact::markov::{Chain, Links, NodeId};
use crate::exact::record::RecordDist;
use crate::{ErrorKind, LoopKind};

/// A *state* is a node of the graph's boundary. In a steady loop its move has the chance of passing the test.
pub(in crate::exact::engine) struct LoopChain<'b, C> {
    pub(super) the_loop: &'b Loop,
    pub(super) plan: Rc<LoopPlan>,
    pub(super) graph: Graph<'b, C>,
    /// For each state, unless the test reads the rounds.
    verdicts: Vec<Option<Verdict<C>>>,
    test_registers: Vec<i64>,
}

impl<'b, C: Chance> LoopChain<'b, C> {
    pub(super) fn new(
        the_loop: &'b Loop,
        plan: Rc<LoopPlan>,
        round: Rc<Routine>,
        evaluator: &mut Evaluator<'b, C>,
    ) -> Result<Self, Halt> {
        let mut chain = Self {
            the_loop,
            graph: Graph::new(round, evaluator)?,
            plan,
            verdicts: Vec::new(),
            test_registers: Vec::new(),
        };
        chain.bind_test(evaluator)?;
        Ok(chain)
    }

    /// Gives the test the values that the names outside the loop have now.
    pub(super) fn bind_test(&mut self, evaluator: &mut Evaluator<'b, C>) -> Result<(), Halt> {
        if let Some(test) = &self.plan.test {
            self.test_registers = test.registers(evaluator)?;
        }
        Ok(())
    }

    /// The state of each row of the `start`, with its chance.
    pub(super) fn first_states(
        &mut self,
        start: RecordDist<'b, C>,
        evaluator: &mut Evaluator<'b, C>,
    ) -> Result<Vec<(NodeId, C)>, Halt> {
        let mut rows = Vec::new();
        evaluator.for_each_outcome(
            &start.into(),
            self.the_loop.state.fields(),
            &mut |values, chance| {
                let needed = values
                    .iter()
                    .zip(&self.plan.is_needed)
                    .map(|(&value, &is_needed)| if is_needed { value } else { 0 });
                rows.push((needed.collect::<Vec<_>>(), chance));
            },
        )?;
        rows.into_iter()
            .map(|(values, chance)| Ok((self.graph.boundary_node(&values)?, chance)))
            .collect()
    }

    pub(super) fn is_state(&self, node: NodeId) -> bool {
        self.graph.site_of(node) == BOUNDARY
    }

    /// What the test says of a `state` after so many `rounds`.
    #[inline]
    pub(super) fn verdict(
        &mut self,
        state: NodeId,
        rounds: u64,
        evaluator: &mut Evaluator<'b, C>,
    ) -> Result<Verdict<C>, Halt> {
        let index = self.graph.index_in_site(state);
        if let Some(Some(known)) = self.verdicts.get(index) {
            return Ok(known.clone());
        }
        let verdict = self.run_test(state, rounds, evaluator)?;
        if !self.plan.test_reads_rounds {
            self.verdicts
                .resize(self.verdicts.len().max(index + 1), None);
            self.verdicts[index] = Some(verdict.clone());
        }
        Ok(verdict)
    }

    fn run_test(
        &mut self,
        state: NodeId,
        rounds: u64,
        evaluator: &mut Evaluator<'b, C>,
    ) -> Result<Verdict<C>, Halt> {
        let the_loop = self.the_loop;
        let values = self.graph.values(state);
        evaluator.budget.charge(1, price::OPERATION)?;
        if the_loop.kind == LoopKind::Forever {
            return Ok(Verdict::of(&Dist::Certain(1)));
        }
        let Some(test) = &self.plan.test else {
            let row = evaluator.row_of(values, the_loop.state.fields());
            let test = evaluator
                .repeated(|it| it.evaluate_in_loop(&the_loop.test, the_loop, &row, rounds))?;
            return Ok(evaluator.verdict(test)?);
        };
        self.test_registers[usize::from(the_loop.rounds)] = rounds as i64;
        Ok(Verdict::of(&Dist::Certain(test.number_for(
            values,
            &mut self.test_registers,
            evaluator,
        )?)))
    }

    /// Finds the moves of a node, if they are not known.
    #[inline]
    pub(super) fn expand(
        &mut self,
        node: NodeId,
        evaluator: &mut Evaluator<'b, C>,
    ) -> Result<(), Halt> {
        if self.graph.is_expanded(node) {
            return Ok(());
        }
        if !self.is_state(node) {
            return self.graph.expand(node, evaluator);
        }
        let chance = if self.plan.is_steady() {
            self.verdict(node, 0, evaluator)?.holds
        } else {
            C::ONE
        };
        self.graph.expand_boundary(node, chance, evaluator)
    }

    /// Expands every node of a steady loop, or as many as it can until the work that has been done passes `deadline`.
    pub(super) fn explore(
        &mut self,
        deadline: u64,
        evaluator: &mut Evaluator<'b, C>,
    ) -> Result<(), Halt> {
        let mut node = 0;
        while !self.graph.is_whole() && evaluator.budget.work_done() < deadline {
            self.expand(node, evaluator)?;
            node += 1;
        }
        Ok(())
    }

    fn known_verdict(&self, node: NodeId) -> Option<&Verdict<C>> {
        self.verdicts
            .get(self.graph.index_in_site(node))
            .filter(|_| self.is_state(node))?
            .as_ref()
    }

    /// The chance that a steady loop ends when it comes to a node.
    pub(super) fn ending(&self, node: NodeId) -> C {
        self.known_verdict(node)
            .map_or(C::ZERO, |verdict| verdict.fails.clone())
    }

    /// The chance that was cut off from a node's test and moves.
    pub(super) fn tail(&self, node: NodeId) -> f64 {
        self.graph.tail(node) + self.known_verdict(node).map_or(0.0, |verdict| verdict.tail)
    }

    /// Says of a refusal by the budget how large the loop had grown, unless some part of it took most of the work.
    #[cold]
    pub(super) fn blamed(
        &self,
        halt: Halt,
        work_before: u64,
        evaluator: &Evaluator<'b, C>,
    ) -> Halt {
        /// With fewer states than this, it is their rounds or their moves that cost.
        const MANY_STATES: usize = 1_000;
        let Halt::Failed(problem) = halt else {
            return halt;
        };
        let states = self.graph.nodes_of(BOUNDARY).len();
        let is_to_blame = problem.kind() == ErrorKind::Budget
            && problem.span().is_none()
            && evaluator.budget.was_mostly_after(work_before);
        if !is_to_blame || states < MANY_STATES {
            return problem.into();
        }
        let at = self.the_loop.test.start - 1;
        let state = &self.the_loop.state;
        let slots = state
            .numbers
            .clone()
            .map(|slot| (false, slot))
            .chain(state.pools.clone().map(|slot| (true, slot)));
        let names = slots.map(|(is_pool, slot)| evaluator.code.name_of(at, is_pool, slot));
        let size = crate::exact::engine::blame::size_in_words(
            states,
            names.zip(self.graph.variety(BOUNDARY)),
        );
        problem
            .reworded(|refusal| {
                format!("{refusal}; most of it goes on this loop, which has {size}")
            })
            .at(evaluator.code.sites[at].span)
            .into()
    }
}

impl<C: Chance> Links for LoopChain<'_, C> {
    fn node_count(&self) -> usize {
        self.graph.node_count()
    }

    #[inline]
    fn targets(&self, node: NodeId) -> &[NodeId] {
        self.graph.targets(node)
    }
}

/// What was cut off is left out, so the other chances of its node grow by that share.
impl<C: Chance> Chain<C> for LoopChain<'_, C> {
    #[inline]
    fn chances(&self, node: NodeId) -> &[C] {
        self.graph.chances(node)
    }

    fn leaving(&self, node: NodeId) -> C {
        self.ending(node)
    }
}
