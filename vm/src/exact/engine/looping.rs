//! `loop`: the chance of each state is stepped forward, a round at a time.
//!
//! What a round does depends only on the state, and on `rounds` if it reads that. So all the paths that
//! reach one state after as many rounds merge, and the test and the moves of a state are worked out just
//! once unless they read `rounds`. The states that fail the test are set aside for the result. Once the
//! chance of still going is small enough, it is cut off as the tail.
//!
//! Fractions can have no tail, so they follow a loop until no roll goes on. They refuse one that can come
//! back to a state. One that only counts upward never does, and is refused once its chance of going on is faint.

use std::ops::Range;
use std::rc::Rc;

use super::Evaluator;
use super::chain::{ChainState, MarkovChain, StateChances};
use super::each::Verdict;
use super::reads::Reads;
use super::value::{ValueDist, ValueMixture};
use crate::bytecode::blocks::Loop;
use crate::exact::budget::price;
use crate::exact::chance::{Chance, no_fractions};
use crate::exact::dist::FAINTEST;
use crate::exact::halt::Halt;
use crate::exact::record::RecordMixture;
use crate::{ErrorKind, Fallible, Problem};

/// One run of a `Loop`.
struct LoopRun<'a, 'b, C> {
    evaluator: &'a mut Evaluator<'b, C>,
    parts: &'b Loop,
    test_reads_rounds: bool,
    next_reads_rounds: bool,
    result_reads: Rc<Reads>,
    chain: MarkovChain<'b, C>,
    /// Whether the chain has gained moves since it was last searched for a trap.
    has_grown: bool,
    rounds: u64,
    /// The chance of passing the latest test, near enough.
    chance_going: f64,
    /// The states that are about to be tested.
    arrived: StateChances<C>,
    /// Those that have passed the test.
    going: StateChances<C>,
    /// Those that have failed it, and are not yet in the `results`.
    ended: StateChances<C>,
    results: ValueMixture<'b, C>,
}

impl<'b, C: Chance> Evaluator<'b, C> {
    pub(super) fn follow_loop(&mut self, parts: &'b Loop) -> Result<ValueDist<'b, C>, Halt> {
        let start = self.pop_record();
        let budget = self.budget;
        // A loop that a roll runs only once can take a far larger share of the tail.
        let largest_cut = if self.is_repeated {
            budget.largest_cut
        } else {
            budget.largest_tail / 10.0 / self.code.loops.len() as f64
        };
        let mut run = LoopRun {
            test_reads_rounds: self.reads(&parts.test)?.numbers.contains(&parts.rounds),
            next_reads_rounds: self.reads(&parts.next)?.numbers.contains(&parts.rounds),
            result_reads: self.reads(&parts.result)?,
            evaluator: self,
            parts,
            chain: MarkovChain::new(budget),
            has_grown: false,
            rounds: 0,
            chance_going: 1.0,
            arrived: StateChances::default(),
            going: StateChances::default(),
            ended: StateChances::default(),
            results: ValueMixture::with_tail(start.tail(), budget),
        };
        for (state, chance) in run.chain.moves_to(&start)?.to {
            run.arrived.add(state, chance);
        }
        run.follow(largest_cut)
    }
}

impl<'b, C: Chance> LoopRun<'_, 'b, C> {
    fn follow(mut self, largest_cut: f64) -> Result<ValueDist<'b, C>, Halt> {
        match self.go_round(largest_cut) {
            // Floats would have stopped by now, so the likely cause is the loop and not what it ran into.
            Err(Halt::Failed(problem)) if self.seems_endless(largest_cut) => {
                Err(Halt::Failed(if problem.kind() == ErrorKind::Budget {
                    problem.reworded(|cause| format!("{}, and {cause}", self.still_going()))
                } else {
                    no_fractions(&self.still_going())
                }))
            }
            Err(halt) => Err(halt),
            Ok(()) => Ok(self.results.finish()?),
        }
    }

    fn go_round(&mut self, largest_cut: f64) -> Result<(), Halt> {
        loop {
            self.evaluator.budget.charge(1, price::ALLOCATION)?;
            self.test_states()?;
            let is_last = if C::IS_EXACT {
                self.going.is_empty()
            } else {
                self.chance_going < largest_cut
            };
            if is_last || self.result_reads.numbers.contains(&self.parts.rounds) {
                self.give_results()?;
            }
            if is_last || self.rounds.is_power_of_two() {
                self.check_for_trap()?;
            }
            if is_last {
                self.results.add_tail(self.chance_going);
                return Ok(());
            }
            if self.seems_endless(FAINTEST) {
                return Err(no_fractions(&self.still_going()).into());
            }
            self.move_states()?;
        }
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
        let mut arrived = std::mem::take(&mut self.arrived);
        let mut going = 0.0;
        for (state, chance) in arrived.drain() {
            self.evaluator.budget.charge(1, price::OPERATION)?;
            if !C::IS_EXACT && chance.to_f64() < FAINTEST {
                self.results.add_tail(chance.to_f64());
                continue;
            }
            let verdict = self.test_of(state)?;
            let goes = chance.times(&verdict.holds);
            let ends = chance.times(&verdict.fails);
            going += goes.to_f64();
            self.going.add(state, goes);
            self.ended.add(state, ends);
            self.results.add_tail(chance.weigh(verdict.tail));
        }
        self.arrived = arrived;
        self.chance_going = going;
        Ok(())
    }

    fn test_of(&mut self, state: usize) -> Result<Verdict<C>, Halt> {
        if let Some(known) = self.chain.states[state]
            .test
            .as_ref()
            .filter(|_| !self.test_reads_rounds)
        {
            return Ok(known.clone());
        }
        let test = self.evaluate_part(&self.parts.test, state)?;
        Ok(self.chain.states[state]
            .test
            .insert(self.evaluator.verdict(test)?)
            .clone())
    }

    /// Takes the states that go on through one round.
    fn move_states(&mut self) -> Result<(), Halt> {
        let mut going = std::mem::take(&mut self.going);
        for (state, chance) in going.drain() {
            let moves = match self.chain.states[state]
                .moves
                .take()
                .filter(|_| !self.next_reads_rounds)
            {
                Some(known) => known,
                None => {
                    let next = self.evaluate_part(&self.parts.next, state)?;
                    self.has_grown = true;
                    self.chain.moves_to(&next.into_record())?
                }
            };
            self.evaluator
                .budget
                .charge(price::OPERATION + price::MOVE * moves.to.len() as u64, 1)?;
            moves
                .to
                .iter()
                .for_each(|(to, share)| self.arrived.add(*to, chance.times(share)));
            self.results.add_tail(chance.weigh(moves.tail));
            self.chain.states[state].moves = Some(moves);
        }
        self.going = going;
        self.rounds += 1;
        Ok(())
    }

    /// The value of the test or of the next state, in one `state`.
    fn evaluate_part(
        &mut self,
        part: &Range<usize>,
        state: usize,
    ) -> Result<ValueDist<'b, C>, Halt> {
        let row = &self.chain.states[state].row;
        self.evaluator
            .repeated(|it| it.evaluate_in_loop(part, self.parts, row, self.rounds))
    }

    /// Moves the states that have ended into the results. Those that the result cannot tell apart go as one.
    fn give_results(&mut self) -> Result<(), Halt> {
        if self.ended.is_empty() {
            return Ok(());
        }
        let mut endings = RecordMixture::with_tail(0.0, self.evaluator.budget);
        for (state, chance) in self.ended.drain() {
            let row = &self.chain.states[state].row;
            self.evaluator.budget.charge(row.len(), price::OPERATION)?;
            endings.add_row(self.result_reads.seen_of(row, &self.parts.state), chance)?;
        }
        for (row, chance) in endings.finish()?.outcomes() {
            let result = self.evaluator.evaluate_in_loop(
                &self.parts.result,
                self.parts,
                row,
                self.rounds,
            )?;
            self.results.add(&result, &chance)?;
        }
        Ok(())
    }

    /// Where a part reads `rounds`, a state that goes on now may end later. Only a limit stops such a loop.
    fn check_for_trap(&mut self) -> Fallible<()> {
        let is_steady = !self.test_reads_rounds && !self.next_reads_rounds;
        if !is_steady || !std::mem::take(&mut self.has_grown) {
            return Ok(());
        }
        if self.chain.has_trap()? {
            let never = if self.chain.states.iter().any(ChainState::has_tail) {
                "all but never"
            } else {
                "never"
            };
            let message = format!("this `loop` can reach a state from which it {never} ends");
            return Err(Problem::new(ErrorKind::Endless, message));
        }
        if C::IS_EXACT && self.chain.has_cycle()? {
            return Err(no_fractions(
                "this `loop` can come back to the same state again and again",
            ));
        }
        Ok(())
    }
}

impl<'b, C: Chance> Evaluator<'b, C> {
    fn evaluate_in_loop(
        &mut self,
        part: &Range<usize>,
        parts: &Loop,
        state: &[i64],
        rounds: u64,
    ) -> Result<ValueDist<'b, C>, Halt> {
        self.budget.charge(1, price::ROW)?;
        self.with_row(state, &parts.state, |it| {
            it.with_number(rounds as i64, |it| it.evaluate_case(part.clone()))
        })
    }
}
