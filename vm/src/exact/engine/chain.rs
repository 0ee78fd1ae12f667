//! The states of a loop, and the moves between them: a Markov chain, which is found as it is followed.

use std::collections::HashMap;
use std::rc::Rc;

use super::each::Verdict;
use crate::Fallible;
use crate::exact::budget::{Budget, Reservation, price};
use crate::exact::chance::Chance;
use crate::exact::record::RecordDist;

pub(super) struct ChainState<'b, C> {
    pub row: Rc<[i64]>,
    /// What the loop's test says of it, once that has been worked out.
    pub test: Option<Verdict<C>>,
    /// The same for where a round takes it.
    pub moves: Option<Moves<'b, C>>,
}

pub(super) struct Moves<'b, C> {
    /// The number of each state that can come next, with its chance.
    pub to: Vec<(usize, C)>,
    pub tail: f64,
    _memory: Reservation<'b>,
}

pub(super) struct MarkovChain<'b, C> {
    /// Numbered in the order in which they were found.
    pub states: Vec<ChainState<'b, C>>,
    /// It is only searched, so its order reaches no sum.
    numbers: HashMap<Rc<[i64]>, usize>,
    budget: &'b Budget,
    memory: Reservation<'b>,
}

impl<'b, C: Chance> MarkovChain<'b, C> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            states: Vec::new(),
            numbers: HashMap::new(),
            budget,
            memory: Reservation::empty(budget),
        }
    }

    /// The moves to each row of `next`, which become states if they are new.
    pub fn moves_to(&mut self, next: &RecordDist<C>) -> Fallible<Moves<'b, C>> {
        let memory = self.budget.reserve(next.size(), size_of::<(usize, C)>())?;
        let mut to = Vec::with_capacity(next.size());
        for (row, chance) in next.outcomes() {
            to.push((self.number_of(row)?, chance));
        }
        Ok(Moves {
            to,
            tail: next.tail(),
            _memory: memory,
        })
    }

    fn number_of(&mut self, row: &[i64]) -> Fallible<usize> {
        self.budget
            .charge(price::ROW + price::ELEMENT * row.len() as u64, 1)?;
        if let Some(&number) = self.numbers.get(row) {
            return Ok(number);
        }
        self.budget.charge(1, price::LOOK_UP)?;
        // Twice its place in the list, which grows, and as much again for the map and for its chances.
        self.memory
            .grow(1, 3 * size_of::<ChainState<C>>() + size_of_val(row))?;
        let row: Rc<[i64]> = row.into();
        self.numbers.insert(row.clone(), self.states.len());
        self.states.push(ChainState {
            row,
            test: None,
            moves: None,
        });
        Ok(self.states.len() - 1)
    }

    /// Whether some state leads only to states that surely go on. What has not been worked out may lead
    /// to an end. What was cut off is too rare to end it within the limits.
    pub fn has_trap(&self) -> Fallible<bool> {
        let all_moves = || self.states.iter().map(ChainState::known_moves);
        let count: usize = all_moves().map(|to| to.len()).sum();
        self.budget
            .charge(count + 4 * self.states.len(), price::OPERATION)?;
        self.budget
            .check_memory(count + 4 * self.states.len(), 2 * size_of::<usize>())?;
        let mut sources = vec![Vec::new(); self.states.len()];
        for (from, to) in all_moves().enumerate() {
            to.iter().for_each(|&(to, _)| sources[to].push(from));
        }

        let mut may_end: Vec<_> = self
            .states
            .iter()
            .map(|state| !state.surely_goes_on())
            .collect();
        let mut unvisited: Vec<_> = (0..may_end.len()).filter(|&state| may_end[state]).collect();
        while let Some(state) = unvisited.pop() {
            let is_new = |&&source: &&usize| !std::mem::replace(&mut may_end[source], true);
            unvisited.extend(sources[state].iter().filter(is_new));
        }
        Ok(may_end.contains(&false))
    }

    /// Whether the known moves can lead from some state back to itself. States that no move leads to are
    /// taken away with their moves, again and again, and only a cycle can leave any behind.
    pub fn has_cycle(&self) -> Fallible<bool> {
        let mut ways_in = vec![0_usize; self.states.len()];
        for state in &self.states {
            self.budget
                .charge(state.known_moves().len() + 1, price::OPERATION)?;
            state
                .known_moves()
                .iter()
                .for_each(|&(to, _)| ways_in[to] += 1);
        }
        let mut unreached: Vec<_> = (0..ways_in.len())
            .filter(|&state| ways_in[state] == 0)
            .collect();
        while let Some(state) = unreached.pop() {
            for &(to, _) in self.states[state].known_moves() {
                ways_in[to] -= 1;
                if ways_in[to] == 0 {
                    unreached.push(to);
                }
            }
        }
        Ok(ways_in.iter().any(|&ways| ways > 0))
    }
}

impl<C: Chance> ChainState<'_, C> {
    fn known_moves(&self) -> &[(usize, C)] {
        self.moves.as_ref().map_or(&[], |moves| &moves.to)
    }

    fn surely_goes_on(&self) -> bool {
        self.moves.is_some()
            && self
                .test
                .as_ref()
                .is_some_and(|verdict| !verdict.fails.is_possible())
    }

    /// Whether some outcomes of its test or of its moves were cut off.
    pub fn has_tail(&self) -> bool {
        self.test.as_ref().is_some_and(|verdict| verdict.tail > 0.0)
            || self.moves.as_ref().is_some_and(|it| it.tail > 0.0)
    }
}

/// The chance of being in each state. Most have none, so the others are listed, in a fixed order.
#[derive(Default)]
pub(super) struct StateChances<C> {
    chances: Vec<C>,
    possible: Vec<usize>,
}

impl<C: Chance> StateChances<C> {
    #[inline]
    pub fn add(&mut self, state: usize, chance: C) {
        if state >= self.chances.len() {
            self.chances.resize(state + 1, C::ZERO);
        }
        if !self.chances[state].is_possible() && chance.is_possible() {
            self.possible.push(state);
        }
        self.chances[state].add(&chance);
    }

    pub fn is_empty(&self) -> bool {
        self.possible.is_empty()
    }

    /// Takes each possible state with its chance. All of them must be taken.
    pub fn drain(&mut self) -> impl Iterator<Item = (usize, C)> {
        self.possible
            .drain(..)
            .map(|state| (state, std::mem::take(&mut self.chances[state])))
    }
}
