//! The linear solve over one cycle of a chain: sparse Gaussian elimination that never subtracts.
//!
//! The nodes are taken in turn. A move to an earlier node is replaced by where that node leads, so each node ends
//! with moves to later ones only. A move back to the node itself is dropped, and the others are divided by their sum.
//! The usual method would divide by 1 less that move, which loses digits where a cycle is left only rarely. This one
//! is from Grassmann, Taksar and Heyman, "Regenerative Analysis and Steady State Distributions for Markov Chains",
//! 1985. It keeps every chance to full precision, and serves for fractions as it is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Chain, NodeId};
use crate::exact::budget::{Budget, Reservation, price};
use crate::exact::chance::Chance;
use crate::{ErrorKind, Fallible, Problem};

const OUTSIDE: u32 = u32::MAX;

/// Long-run visits are scaled down when one passes this, so that none overflows.
const LARGEST_VISITS: f64 = 1e150;

/// What serves from one cycle to the next.
pub(in crate::exact) struct Elimination<'b> {
    /// For each node of the chain, its turn in the latest cycle.
    turns: Vec<u32>,
    node_count: usize,
    latest: Vec<NodeId>,
    budget: &'b Budget,
    deadline: u64,
}

/// Sparse rows, each of which has the turns of some nodes with their chances.
struct Rows<C> {
    entries: Vec<(u32, C)>,
    starts: Vec<usize>,
}

/// A cycle after elimination. Its lists are indexed by turn.
pub(in crate::exact) struct Factors<'b, C> {
    nodes: Vec<NodeId>,
    /// The chance with which each node's moves to earlier nodes were replaced.
    to_earlier: Rows<C>,
    /// Where each node leads once it has stopped coming back to itself.
    to_later: Rows<C>,
    /// The chance that each node does not come back to itself through earlier ones.
    pivots: Vec<C>,
    is_trap: bool,
    budget: &'b Budget,
    memory: Reservation<'b>,
}

/// The moves of the node whose turn it is.
struct WorkRow<C> {
    turn: u32,
    /// Indexed by turn.
    chances: Vec<C>,
    is_listed: Vec<bool>,
    earlier: BinaryHeap<Reverse<u32>>,
    others: Vec<u32>,
}

impl<C> Rows<C> {
    fn new() -> Self {
        Self {
            entries: Vec::new(),
            starts: vec![0],
        }
    }

    fn end_row(&mut self) {
        self.starts.push(self.entries.len());
    }

    fn row(&self, turn: usize) -> &[(u32, C)] {
        &self.entries[self.starts[turn]..self.starts[turn + 1]]
    }
}

impl<C: Chance> WorkRow<C> {
    #[inline]
    fn add(&mut self, turn: u32, chance: &C) {
        self.chances[turn as usize].add(chance);
        if !std::mem::replace(&mut self.is_listed[turn as usize], true) {
            if turn < self.turn {
                self.earlier.push(Reverse(turn))
            } else {
                self.others.push(turn)
            }
        }
    }

    fn take(&mut self, turn: u32) -> C {
        self.is_listed[turn as usize] = false;
        std::mem::take(&mut self.chances[turn as usize]).reduced()
    }
}

impl<'b> Elimination<'b> {
    /// For a chain of so many nodes. It gives up once the work that has been done passes the `deadline`.
    pub fn new(node_count: usize, budget: &'b Budget, deadline: u64) -> Self {
        Self {
            turns: Vec::new(),
            node_count,
            latest: Vec::new(),
            budget,
            deadline,
        }
    }

    /// Whether a node is in the latest cycle.
    pub fn is_in_cycle(&self, node: NodeId) -> bool {
        self.turns[node as usize] != OUTSIDE
    }

    /// Gives each node of a `cycle` its turn: the furthest from the first node go first. A node's moves then stay
    /// among nodes that are about as far, which keeps the rows short.
    fn take_turns<C>(&mut self, chain: &impl Chain<C>, cycle: &[NodeId]) {
        const WAITING: u32 = OUTSIDE - 1;
        self.turns.resize(self.node_count, OUTSIDE);
        for node in self.latest.drain(..) {
            self.turns[node as usize] = OUTSIDE;
        }
        cycle
            .iter()
            .for_each(|&node| self.turns[node as usize] = WAITING);
        let mut searched = 0;
        // Under a strategy, the first node may not lead to all the others.
        for &root in cycle {
            let mut found = std::slice::from_ref(&root);
            loop {
                for &node in found {
                    if self.turns[node as usize] == WAITING {
                        self.turns[node as usize] = (cycle.len() - 1 - self.latest.len()) as u32;
                        self.latest.push(node);
                    }
                }
                let Some(&node) = self.latest.get(searched) else {
                    break;
                };
                searched += 1;
                found = chain.targets(node);
            }
        }
        self.latest.reverse();
    }

    /// The factors of a `cycle`, unless that takes past the deadline.
    pub fn factors<C: Chance>(
        &mut self,
        chain: &impl Chain<C>,
        cycle: &[NodeId],
    ) -> Fallible<Option<Factors<'b, C>>> {
        let budget = self.budget;
        budget.charge(cycle.len() + 8, price::ROW)?;
        self.take_turns(chain, cycle);
        let mut factors = Factors {
            nodes: self.latest.clone(),
            to_earlier: Rows::new(),
            to_later: Rows::new(),
            pivots: Vec::with_capacity(cycle.len()),
            is_trap: true,
            budget,
            memory: budget.reserve(cycle.len(), 4 * size_of::<C>() + 4 * size_of::<usize>())?,
        };
        let mut row = WorkRow {
            turn: 0,
            chances: vec![C::ZERO; cycle.len()],
            is_listed: vec![false; cycle.len()],
            earlier: BinaryHeap::new(),
            others: Vec::new(),
        };
        // For each node so far, the chance that it leaves the cycle before it comes to a later node.
        let mut exits = Vec::with_capacity(cycle.len());
        for (turn, &node) in (0..).zip(&self.latest) {
            if budget.work_done() > self.deadline {
                return Ok(None);
            }
            row.turn = turn;
            let mut exit = chain.leaving(node);
            budget.charge(chain.targets(node).len(), 2 * price::ELEMENT)?;
            for (&target, chance) in chain.targets(node).iter().zip(chain.chances(node)) {
                match self.turns[target as usize] {
                    OUTSIDE => exit.add(chance),
                    turn => row.add(turn, chance),
                }
            }
            factors.is_trap &= !exit.is_possible();
            factors.eliminate(&mut row, exit, &mut exits)?;
        }
        let solvable = factors.pivots.len() - usize::from(factors.is_trap);
        if !factors.pivots[..solvable].iter().all(C::is_possible) {
            return Err(too_rare());
        }
        Ok(Some(factors))
    }
}

impl<C: Chance> Factors<'_, C> {
    /// Adds the factors of a `row`, whose node leaves the cycle at once with the chance `exit`.
    fn eliminate(&mut self, row: &mut WorkRow<C>, mut exit: C, exits: &mut Vec<C>) -> Fallible<()> {
        let entries_before = self.to_earlier.entries.len() + self.to_later.entries.len();
        while let Some(Reverse(earlier)) = row.earlier.pop() {
            let weight = row.take(earlier);
            let onward = self.to_later.row(earlier as usize);
            self.budget
                .charge(price::OPERATION + price::MOVE * onward.len() as u64, 1)?;
            for (later, chance) in onward {
                row.add(*later, &weight.times(chance));
            }
            exit.add(&weight.times(&exits[earlier as usize]));
            self.to_earlier.entries.push((earlier, weight));
        }
        self.to_earlier.end_row();

        let first = self.to_later.entries.len();
        while let Some(turn) = row.others.pop() {
            let chance = row.take(turn);
            if turn != row.turn {
                self.to_later.entries.push((turn, chance));
            }
        }
        let later = &mut self.to_later.entries[first..];
        self.budget.charge(later.len(), 2 * price::ELEMENT)?;
        let pivot = C::sum(
            later
                .iter()
                .map(|(_, chance)| chance.clone())
                .chain([exit.clone()]),
        )
        .reduced();
        if pivot.is_possible() {
            later
                .iter_mut()
                .for_each(|(_, chance)| *chance = chance.over(&pivot).reduced());
            exit = exit.over(&pivot).reduced();
        }
        self.to_later.end_row();
        exits.push(exit);
        self.pivots.push(pivot);
        let entries = self.to_earlier.entries.len() + self.to_later.entries.len();
        self.memory
            .grow(entries - entries_before, 2 * size_of::<(u32, C)>())
    }

    /// The nodes of the cycle, in turn.
    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    /// Whether no roll leaves the cycle.
    pub fn is_trap(&self) -> bool {
        self.is_trap
    }

    fn charge_for_a_pass(&self) -> Fallible<()> {
        let entries = self.to_earlier.entries.len() + self.to_later.entries.len();
        self.budget
            .charge(entries + 4 * self.nodes.len(), price::MOVE)
    }

    /// The mean visits to each node, given the chance that flows into each from outside.
    pub fn visits(&self, mut flow: Vec<C>) -> Fallible<Vec<C>> {
        self.charge_for_a_pass()?;
        for turn in 0..flow.len() {
            let own = flow[turn].reduced();
            for (later, chance) in self.to_later.row(turn) {
                flow[*later as usize].add(&own.times(chance));
            }
        }
        for turn in (0..flow.len()).rev() {
            self.count_returns(turn, &mut flow);
            if !C::IS_EXACT && !flow[turn].to_f64().is_finite() {
                return Err(too_rare());
            }
        }
        Ok(flow)
    }

    /// Turns the `flow` into the node at this `turn` into its visits, and hands those back to earlier nodes.
    fn count_returns(&self, turn: usize, flow: &mut [C]) {
        // Only the last node of a trap has no pivot.
        if self.pivots[turn].is_possible() {
            flow[turn] = flow[turn].over(&self.pivots[turn]).reduced();
        }
        let own = flow[turn].clone();
        for (earlier, chance) in self.to_earlier.row(turn) {
            flow[*earlier as usize].add(&own.times(chance));
        }
    }

    /// The long-run visits to each node of a trap. Those of the nodes that `count` add up to `whole`.
    pub fn long_run(&self, whole: &C, counts: &dyn Fn(NodeId) -> bool) -> Fallible<Vec<C>> {
        self.charge_for_a_pass()?;
        let mut visits = vec![C::ZERO; self.nodes.len()];
        visits[self.nodes.len() - 1] = C::ONE;
        for turn in (0..visits.len()).rev() {
            self.count_returns(turn, &mut visits);
            if !C::IS_EXACT && visits[turn].to_f64() > LARGEST_VISITS {
                self.charge_for_a_pass()?;
                let largest = visits[turn].clone();
                visits
                    .iter_mut()
                    .for_each(|visits| *visits = visits.over(&largest));
            }
        }
        let counted = self
            .nodes
            .iter()
            .zip(&visits)
            .filter(|&(&node, _)| counts(node));
        let sum = C::sum(counted.map(|(_, visits)| visits.clone())).reduced();
        if !C::IS_EXACT && !sum.to_f64().is_normal() {
            return Err(too_rare());
        }
        Ok(visits
            .iter()
            .map(|visits| visits.times(whole).over(&sum).reduced())
            .collect())
    }
}

impl Factors<'_, f64> {
    /// The mean value of leaving the cycle, from each node. Each starts with what its own moves out of it are worth.
    pub fn values(&self, mut values: Vec<f64>) -> Fallible<Vec<f64>> {
        self.charge_for_a_pass()?;
        let weighed = |row: &[(u32, f64)], values: &[f64]| -> f64 {
            row.iter()
                .map(|&(turn, chance)| chance * values[turn as usize])
                .sum()
        };
        for turn in 0..values.len() {
            values[turn] =
                (values[turn] + weighed(self.to_earlier.row(turn), &values)) / self.pivots[turn];
        }
        for turn in (0..values.len()).rev() {
            values[turn] += weighed(self.to_later.row(turn), &values);
        }
        Ok(values)
    }
}

fn too_rare() -> Problem {
    Problem::new(
        ErrorKind::Endless,
        "this `loop` has states that it all but never leaves, with a chance under 1e-300",
    )
}
