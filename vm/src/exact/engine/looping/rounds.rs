//! Steps the chance of each state forward, a round at a time, until the loop can be solved or has all but ended.

use super::chain::LoopChain;
use crate::exact::budget::price;
use crate::exact::chance::{Chance, no_fractions};
use crate::exact::dist::FAINTEST;
use crate::exact::engine::Evaluator;
use crate::exact::engine::states::BOUNDARY;
use crate::exact::engine::value::{ValueDist, ValueMixture};
use crate::exact::halt::Halt;
use crate::exact::markov::{Components, Links, NodeId, Traps, Unsolved, visits};
use crate::exact::record::{RecordDist, RecordMixture};
use crate::{ErrorKind, Fallible, Problem};

/// A solve may always take so much work: about 10 ms.
const LEAST_FOR_A_SOLVE: u64 = 20_000_000;

/// A search for the states that have not been met may always take so much.
const LEAST_FOR_A_SEARCH: u64 = 100_000;

/// One run of a `Loop`.
pub(super) struct LoopRun<'a, 'b, C> {
    evaluator: &'a mut Evaluator<'b, C>,
    pub chain: LoopChain<'b, C>,
    work_before: u64,
    rounds: u64,
    /// The chance of passing the latest test, near enough.
    chance_going: f64,
    /// The chance under which the rolls that still go on are cut off.
    largest_cut: f64,
    /// The chances of the nodes that are still to have their turn.
    waiting: NodeChances<C>,
    /// The states that have passed the latest test.
    going: Vec<(NodeId, C)>,
    /// Those that have failed a test, and are not yet among the `endings`.
    ended: NodeChances<C>,
    /// What the result reads of the states that have ended, and are not yet in the `results`.
    endings: RecordMixture<'b, C>,
    results: ValueMixture<'b, C>,
    /// The work of the run before which no solve is tried again.
    next_solve: u64,
    /// How many nodes had been expanded at the last search for a trap.
    nodes_searched: usize,
}

impl<'a, 'b, C: Chance> LoopRun<'a, 'b, C> {
    pub fn new(evaluator: &'a mut Evaluator<'b, C>, chain: LoopChain<'b, C>) -> Self {
        let budget = evaluator.budget;
        // A loop that a roll runs only once can take a far larger share of the tail.
        let largest_cut = if evaluator.is_repeated {
            budget.largest_cut()
        } else {
            budget.largest_cut_of_a_loop() / evaluator.code.loops.len() as f64
        };
        Self {
            work_before: budget.work_done(),
            rounds: 0,
            chance_going: 1.0,
            largest_cut,
            waiting: NodeChances::new(chain.graph.site_count()),
            going: Vec::new(),
            ended: NodeChances::new(1),
            endings: RecordMixture::with_tail(0.0, budget),
            results: ValueMixture::with_tail(0.0, budget),
            next_solve: 0,
            nodes_searched: 0,
            evaluator,
            chain,
        }
    }

    /// The result of the loop, if it begins in this state.
    pub fn follow(&mut self, start: RecordDist<'b, C>) -> Result<ValueDist<'b, C>, Halt> {
        match self.go_round(start) {
            // Floats would have stopped by now, so the likely cause is the loop and not what it ran into.
            Err(Halt::Failed(problem)) if self.seems_endless(self.largest_cut) => {
                Err(Halt::Failed(if problem.kind() == ErrorKind::Budget {
                    problem.reworded(|cause| format!("{}, and {cause}", self.still_going()))
                } else {
                    no_fractions(&self.still_going())
                }))
            }
            Err(halt) => Err(self.chain.blamed(halt, self.work_before, self.evaluator)),
            Ok(()) => Ok(std::mem::replace(
                &mut self.results,
                ValueMixture::with_tail(0.0, self.evaluator.budget),
            )
            .finish()?),
        }
    }

    fn go_round(&mut self, start: RecordDist<'b, C>) -> Result<(), Halt> {
        self.results.add_tail(start.tail());
        for (state, chance) in self.chain.first_states(start, self.evaluator)? {
            self.waiting.add(state, chance, || BOUNDARY);
        }
        loop {
            self.evaluator
                .budget
                .charge(self.chain.graph.site_count() + 8, price::OPERATION)?;
            self.test_states()?;
            let is_faint = !C::IS_EXACT && self.chance_going < self.largest_cut
                || self.seems_endless(FAINTEST);
            let is_solved =
                self.going.is_empty() || self.can_be_solved() && self.try_to_solve(is_faint)?;
            if is_solved || is_faint || self.result_reads_rounds() {
                self.give_results()?;
            }
            if is_solved {
                return Ok(());
            }
            if is_faint || self.rounds.is_power_of_two() {
                self.check_cycles()?;
            }
            if is_faint && C::IS_EXACT {
                return Err(no_fractions(&self.still_going()).into());
            }
            if is_faint {
                self.results.add_tail(self.chance_going);
                return Ok(());
            }
            self.take_round()?;
        }
    }

    fn result_reads_rounds(&self) -> bool {
        self.chain
            .plan
            .result_reads
            .numbers
            .contains(&self.chain.the_loop.rounds)
    }

    fn can_be_solved(&self) -> bool {
        self.chain.plan.is_steady() && !self.result_reads_rounds()
    }

    /// Whether fractions have followed a loop that is not known to end until its chance of going on is `faint`.
    fn seems_endless(&self, faint: f64) -> bool {
        C::IS_EXACT && self.evaluator.budget.has_open_loop && self.chance_going < faint
    }

    fn still_going(&self) -> String {
        format!(
            "this `loop` can still go on after {} rounds, with no end in sight",
            self.rounds
        )
    }

    /// Sorts the states that have arrived into those that go on and those that end.
    fn test_states(&mut self) -> Result<(), Halt> {
        let mut arrived = std::mem::take(&mut self.waiting.possible[BOUNDARY]);
        self.evaluator
            .budget
            .charge(arrived.len(), price::OPERATION)?;
        let mut same_for_all = None;
        let mut chance_going = 0.0;
        let mut faintest = 1.0_f64;
        self.going.clear();
        for state in arrived.drain(..) {
            let chance = self.waiting.take(state);
            if !C::IS_EXACT {
                faintest = faintest.min(chance.to_f64());
                if chance.to_f64() < FAINTEST {
                    self.results.add_tail(chance.to_f64());
                    continue;
                }
            }
            let verdict = match same_for_all.clone() {
                Some(verdict) => verdict,
                None => self.chain.verdict(state, self.rounds, self.evaluator)?,
            };
            self.ended
                .add(state, chance.times(&verdict.fails), || BOUNDARY);
            self.results.add_tail(chance.weigh(verdict.tail));
            if self.chain.plan.is_steady() {
                self.chain.expand(state, self.evaluator)?;
            }
            if verdict.holds.is_possible() {
                let goes = chance.times(&verdict.holds);
                chance_going += goes.to_f64();
                // The move of a steady loop's state has the chance of passing in it.
                self.going.push((
                    state,
                    if self.chain.plan.is_steady() {
                        chance
                    } else {
                        goes
                    },
                ));
            }
            same_for_all = Some(verdict).filter(|_| !self.chain.plan.test_reads_state);
        }
        self.waiting.possible[BOUNDARY] = arrived;
        self.chance_going = chance_going;
        self.evaluator.note_faintest(faintest);
        Ok(())
    }

    /// Takes the states that go on through one round.
    fn take_round(&mut self) -> Result<(), Halt> {
        self.change_graph_if_due()?;
        for index in 0..self.going.len() {
            let (state, chance) = self.going[index].clone();
            self.pass_on(state, &chance)?;
        }
        for site in BOUNDARY + 1..self.chain.graph.site_count() {
            let mut nodes = std::mem::take(&mut self.waiting.possible[site]);
            for node in nodes.drain(..) {
                let chance = self.waiting.take(node);
                self.pass_on(node, &chance)?;
            }
            self.waiting.possible[site] = nodes;
        }
        self.rounds += 1;
        Ok(())
    }

    /// Shares the `chance` of a node among those that come next.
    #[inline]
    fn pass_on(&mut self, node: NodeId, chance: &C) -> Result<(), Halt> {
        self.chain.expand(node, self.evaluator)?;
        let graph = &self.chain.graph;
        let targets = graph.targets(node);
        self.evaluator
            .budget
            .charge(price::OPERATION + price::MOVE * targets.len() as u64, 1)?;
        for (&target, share) in targets.iter().zip(graph.chances(node)) {
            self.waiting
                .add(target, chance.times(share), || graph.site_of(target));
        }
        if graph.tail(node) > 0.0 {
            self.results.add_tail(chance.weigh(graph.tail(node)));
        }
        Ok(())
    }

    /// Starts a new graph, if the moves that are known are not those of the coming round.
    fn change_graph_if_due(&mut self) -> Result<(), Halt> {
        let plan = self.chain.plan.clone();
        let next_test_fails = |run: &mut Self| {
            let verdict = run
                .chain
                .verdict(run.going[0].0, run.rounds + 1, run.evaluator);
            verdict.is_ok_and(|verdict| !verdict.holds.is_possible())
        };
        let round = match &plan.last_round {
            Some(last_round) if !plan.is_steady() && next_test_fails(self) => last_round,
            Some(_) | None if plan.round_reads_rounds => &plan.round,
            Some(_) | None => return Ok(()),
        };
        self.set_aside_ended()?;
        let mut chain = LoopChain::new(
            self.chain.the_loop,
            plan.clone(),
            round.clone(),
            self.evaluator,
        )?;
        chain.graph.registers[usize::from(chain.the_loop.rounds)] = self.rounds as i64;
        for (state, _) in &mut self.going {
            *state = chain.graph.boundary_node(self.chain.graph.values(*state))?;
        }
        self.chain = chain;
        Ok(())
    }

    /// Ends all the rolls that still go on, if every state is known and that is not too much work. If they are
    /// `about_to_be_cut`, it first looks a little way for the states that have not been met.
    fn try_to_solve(&mut self, about_to_be_cut: bool) -> Result<bool, Halt> {
        let budget = self.evaluator.budget;
        let work = budget.work_done() - self.work_before;
        if about_to_be_cut
            && self
                .chain
                .explore(
                    budget.work_done() + work / 8 + LEAST_FOR_A_SEARCH,
                    self.evaluator,
                )
                .is_err()
        {
            // A count that has no bound overflows in the end, but only in rolls that are far too rare to matter.
            return Ok(false);
        }
        if !self.chain.graph.is_whole() || work < self.next_solve {
            return Ok(false);
        }
        let allowance = work.saturating_mul(3).max(LEAST_FOR_A_SOLVE);
        self.next_solve = work.saturating_add(2 * allowance);
        let deadline = if C::IS_EXACT {
            u64::MAX
        } else {
            budget.work_done().saturating_add(allowance)
        };

        // These states have had their test, so the rolls start from where they lead.
        let graph = &self.chain.graph;
        let first_move = |(state, chance): &(NodeId, C)| {
            (
                graph.targets(*state)[0],
                chance.times(&graph.chances(*state)[0]),
            )
        };
        let starts: Vec<_> = self.going.iter().map(first_move).collect();
        let visits = match visits(&self.chain, &starts, Traps::Refuse, budget, deadline) {
            Ok(Ok(visits)) => visits,
            Ok(Err(Unsolved::Trapped)) => return Err(self.trapped().into()),
            Ok(Err(Unsolved::TooSlow)) => return Ok(false),
            // The rounds need less memory.
            Err(problem) if problem.kind() == ErrorKind::Budget && !C::IS_EXACT => {
                return Ok(false);
            }
            Err(problem) => return Err(problem.into()),
        };
        self.evaluator.note_visits(&visits);
        for &node in &visits.reached {
            let visits = &visits.of_node[node as usize];
            self.ended
                .add(node, visits.times(&self.chain.ending(node)), || BOUNDARY);
            self.results.add_tail(visits.weigh(self.chain.tail(node)));
        }
        Ok(true)
    }

    fn set_aside_ended(&mut self) -> Fallible<()> {
        for state in std::mem::take(&mut self.ended.possible[BOUNDARY]) {
            self.evaluator.add_ending(
                &mut self.endings,
                &self.chain,
                state,
                self.ended.take(state),
            )?;
        }
        Ok(())
    }

    /// Moves the states that have ended into the results. Those that the result cannot tell apart go as one.
    fn give_results(&mut self) -> Result<(), Halt> {
        self.set_aside_ended()?;
        let endings = std::mem::replace(
            &mut self.endings,
            RecordMixture::with_tail(0.0, self.evaluator.budget),
        );
        self.evaluator.add_results(
            &mut self.results,
            self.chain.the_loop,
            &endings.finish()?,
            self.rounds,
        )
    }

    /// Refuses a trap, and in fractions any cycle that no solve will take. Where a part reads `rounds`, a state that
    /// goes on now may end later, so only a limit stops such a loop.
    fn check_cycles(&mut self) -> Fallible<()> {
        let chain = &self.chain;
        if !chain.plan.is_steady() || chain.graph.expanded_count() == self.nodes_searched {
            return Ok(());
        }
        self.nodes_searched = chain.graph.expanded_count();
        let components =
            Components::of(chain, chain.graph.nodes_of(BOUNDARY), self.evaluator.budget)?;
        let mut has_cycle = false;
        for cycle in components
            .iter()
            .filter(|component| Components::is_cycle(chain, component))
        {
            has_cycle = true;
            let mut members = cycle.to_vec();
            members.sort_unstable();
            let stays = |&node: &NodeId| {
                !chain.ending(node).is_possible()
                    && chain
                        .targets(node)
                        .iter()
                        .all(|it| members.binary_search(it).is_ok())
            };
            if cycle.iter().all(stays) {
                return Err(self.trapped());
            }
        }
        if C::IS_EXACT && has_cycle && !self.can_be_solved() {
            return Err(no_fractions(
                "this `loop` counts its rounds, and can come back to the same state again and again",
            ));
        }
        Ok(())
    }

    /// What was cut off is too rare to end a loop within the limits.
    fn trapped(&self) -> Problem {
        let has_tail =
            (0..self.chain.node_count() as NodeId).any(|node| self.chain.tail(node) > 0.0);
        let never = if has_tail { "all but never" } else { "never" };
        Problem::new(
            ErrorKind::Endless,
            format!("this `loop` can reach a state from which it {never} ends"),
        )
    }
}

/// The chance of each node. Most have none, so the others are listed, in a fixed order.
struct NodeChances<C> {
    chances: Vec<C>,
    /// For each site.
    possible: Vec<Vec<NodeId>>,
}

impl<C: Chance> NodeChances<C> {
    fn new(sites: usize) -> Self {
        Self {
            chances: Vec::new(),
            possible: vec![Vec::new(); sites],
        }
    }

    #[inline]
    fn add(&mut self, node: NodeId, chance: C, site: impl FnOnce() -> usize) {
        if node as usize >= self.chances.len() {
            self.chances.resize(node as usize + 1, C::ZERO);
        }
        let sum = &mut self.chances[node as usize];
        if !sum.is_possible() && chance.is_possible() {
            self.possible[site()].push(node);
        }
        sum.add(&chance);
    }

    /// The chance of a node that has been taken off its list.
    #[inline]
    fn take(&mut self, node: NodeId) -> C {
        std::mem::take(&mut self.chances[node as usize])
    }
}
