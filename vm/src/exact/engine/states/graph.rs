//! The nodes of a routine and the moves between them, which are found as they are needed.

use std::rc::Rc;

use super::parts::Values;
use super::routine::{PartKind, Routine, Target};
use super::rows::RowTable;
use super::run::load;
use crate::Fallible;
use crate::exact::budget::{Budget, Reservation, Resource, price};
use crate::exact::chance::Chance;
use crate::exact::engine::Evaluator;
use crate::exact::halt::Halt;
use crate::exact::markov::{Links, NodeId};

/// The site at the end of the routine. Its nodes are results, which for a loop are the states that a round starts from.
pub(in crate::exact) const BOUNDARY: usize = 0;

/// The count of moves of a node that has not been expanded.
const UNKNOWN: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    site: u32,
    /// Its place among the nodes of that site.
    index: u32,
    first_move: u32,
    move_count: u32,
    /// The latest move that leads to it, so that a second one from the same node can join that.
    latest_move: u32,
}

pub(in crate::exact) struct Graph<'b, C> {
    pub routine: Rc<Routine>,
    pub registers: Vec<i64>,
    /// For each site, the values that its nodes hold, with the node beside each.
    tables: Vec<RowTable<'b>>,
    nodes: Vec<Node>,
    /// For each move.
    targets: Vec<NodeId>,
    chances: Vec<C>,
    /// The chance that was cut off from the moves of each node. It stops at the last that has any.
    tails: Vec<f64>,
    unexpanded: usize,
    /// The values of the node that is being looked for.
    held: Vec<i64>,
    budget: &'b Budget,
    memory: Reservation<'b>,
}

impl<'b, C: Chance> Graph<'b, C> {
    pub fn new(routine: Rc<Routine>, evaluator: &mut Evaluator<'b, C>) -> Result<Self, Halt> {
        let budget = evaluator.budget;
        budget.charge(routine.sites.len() + 2, price::ALLOCATION)?;
        Ok(Self {
            registers: routine.registers(evaluator)?,
            tables: routine
                .sites
                .iter()
                .map(|site| RowTable::new(site.held.len(), budget))
                .collect(),
            routine,
            nodes: Vec::new(),
            targets: Vec::new(),
            chances: Vec::new(),
            tails: Vec::new(),
            unexpanded: 0,
            held: Vec::new(),
            budget,
            memory: Reservation::empty(budget),
        })
    }

    /// How many sites there are. Unless the routine goes round, moves lead only to later ones or to the boundary.
    pub fn site_count(&self) -> usize {
        self.tables.len()
    }

    #[inline]
    pub fn site_of(&self, node: NodeId) -> usize {
        self.nodes[node as usize].site as usize
    }

    /// The place of a node among those of its site.
    #[inline]
    pub fn index_in_site(&self, node: NodeId) -> usize {
        self.nodes[node as usize].index as usize
    }

    /// The nodes of a `site`, in the order in which they were found.
    pub fn nodes_of(&self, site: usize) -> impl ExactSizeIterator<Item = NodeId> {
        let table = &self.tables[site];
        (0..table.len() as u32).map(|index| table.number(index))
    }

    /// The values that a node holds.
    #[inline]
    pub fn values(&self, node: NodeId) -> &[i64] {
        let Node { site, index, .. } = self.nodes[node as usize];
        self.tables[site as usize].row(index)
    }

    #[inline]
    pub fn is_expanded(&self, node: NodeId) -> bool {
        self.nodes[node as usize].move_count != UNKNOWN
    }

    pub fn expanded_count(&self) -> usize {
        self.nodes.len() - self.unexpanded
    }

    /// Whether the moves of every node are known, so that there are no more nodes to be found.
    pub fn is_whole(&self) -> bool {
        self.unexpanded == 0
    }

    #[inline]
    pub fn moves(&self, node: NodeId) -> std::ops::Range<usize> {
        let Node {
            first_move,
            move_count,
            ..
        } = self.nodes[node as usize];
        let count = if move_count == UNKNOWN { 0 } else { move_count };
        first_move as usize..(first_move + count) as usize
    }

    /// Indexed like its [targets](Links::targets).
    #[inline]
    pub fn chances(&self, node: NodeId) -> &[C] {
        &self.chances[self.moves(node)]
    }

    /// The chances of all the moves. [`moves`](Self::moves) indexes them.
    pub fn all_chances(&self) -> &[C] {
        &self.chances
    }

    /// The chance that was cut off from a node's moves.
    #[inline]
    pub fn tail(&self, node: NodeId) -> f64 {
        self.tails.get(node as usize).copied().unwrap_or(0.0)
    }

    /// The node that stands for one of an `other` graph, whose routine differs only in giving more of its result.
    pub fn counterpart(&self, other: &Self, node: NodeId) -> Fallible<Option<NodeId>> {
        let site = other.site_of(node);
        let is_held = |(register, _): &(&u32, &i64)| {
            self.routine.held_at(site).binary_search(register).is_ok()
        };
        let values = other
            .routine
            .held_at(site)
            .iter()
            .zip(other.values(node))
            .filter(is_held);
        self.tables[site].find(&values.map(|(_, &value)| value).collect::<Values>())
    }

    /// The node of the boundary that holds these `values`.
    pub fn boundary_node(&mut self, values: &[i64]) -> Fallible<NodeId> {
        self.held.clear();
        self.held.extend_from_slice(values);
        self.node_at(BOUNDARY as u32)
    }

    /// The node of a `site` that has the values in `held`.
    #[inline]
    fn node_at(&mut self, site: u32) -> Fallible<NodeId> {
        let table = &mut self.tables[site as usize];
        if let Some(known) = table.find(&self.held)? {
            return Ok(known);
        }
        let index = table.insert(&self.held, self.nodes.len())?;
        // It has room to grow, and whoever follows the graph keeps a chance for it.
        self.memory
            .grow(1, 3 * size_of::<Node>() / 2 + size_of::<C>())?;
        self.nodes.push(Node {
            site,
            index,
            first_move: 0,
            move_count: UNKNOWN,
            latest_move: 0,
        });
        self.unexpanded += 1;
        Ok(self.nodes.len() as NodeId - 1)
    }

    /// The node where the routine stops, if it goes on from the step `first` with the values in the registers.
    #[inline]
    fn next_node(
        &mut self,
        first: Target,
        evaluator: &mut Evaluator<'b, C>,
    ) -> Result<NodeId, Halt> {
        let site = self.routine.run(first, &mut self.registers, evaluator)?;
        self.held.clear();
        self.held.extend(
            self.routine.sites[site as usize]
                .held
                .iter()
                .map(|&register| self.registers[register as usize]),
        );
        Ok(self.node_at(site)?)
    }

    /// The node where the routine first stops, if it starts from these `inputs`.
    pub fn first_node(
        &mut self,
        inputs: &[i64],
        evaluator: &mut Evaluator<'b, C>,
    ) -> Result<NodeId, Halt> {
        load(&self.routine.inputs, inputs, &mut self.registers);
        self.next_node(0, evaluator)
    }

    /// Finds the move of a node of the boundary, which starts the routine again with this `chance`.
    pub fn expand_boundary(
        &mut self,
        node: NodeId,
        chance: C,
        evaluator: &mut Evaluator<'b, C>,
    ) -> Result<(), Halt> {
        let first_move = self.targets.len();
        if chance.is_possible() {
            let target = self.first_node(&Values::from_slice(self.values(node)), evaluator)?;
            self.add_move(first_move, target, &chance);
        }
        Ok(self.finish_moves(node, first_move)?)
    }

    /// Finds the moves of a node that is before a random part.
    pub fn expand(&mut self, node: NodeId, evaluator: &mut Evaluator<'b, C>) -> Result<(), Halt> {
        self.expand_to(node, None, evaluator)
    }

    /// The same, but a choice that has a `pick` gets just the move of the option with that index.
    pub fn expand_to(
        &mut self,
        node: NodeId,
        pick: Option<usize>,
        evaluator: &mut Evaluator<'b, C>,
    ) -> Result<(), Halt> {
        let routine = self.routine.clone();
        let site = &routine.sites[self.site_of(node)];
        let part = &routine.parts[site.part.expect("only the boundary has no part") as usize];
        let held = Values::from_slice(self.values(node));
        load(&site.held, &held, &mut self.registers);
        let listed = evaluator.list_outcomes(part, &self.registers)?;
        self.budget
            .check_memory(listed.outcomes.len(), size_of::<(NodeId, C)>())?;
        let first_move = self.targets.len();
        let is_choice = matches!(part.kind, PartKind::Choice(_));
        let first = listed.outcomes.start;
        for outcome in pick.map_or(listed.outcomes, |pick| first + pick..first + pick + 1) {
            let outputs =
                &evaluator.part_outcomes[part.outcomes].values[outcome * part.outputs.len()..];
            load(&site.held, &held, &mut self.registers);
            load(&part.outputs, outputs, &mut self.registers);
            let target = self.next_node(site.resume, evaluator)?;
            // Each option keeps a move of its own, even if another leads to the same node.
            let first_to_join = if is_choice {
                self.targets.len()
            } else {
                first_move
            };
            self.add_move(
                first_to_join,
                target,
                &evaluator.part_outcomes[part.outcomes].chances[outcome],
            );
        }
        if listed.tail > 0.0 {
            self.tails
                .resize(self.tails.len().max(node as usize + 1), 0.0);
            self.tails[node as usize] = listed.tail;
        }
        Ok(self.finish_moves(node, first_move)?)
    }

    /// The options of a node that is before a choice. They are indexed like its moves.
    pub fn options<'e>(
        &self,
        node: NodeId,
        registers: &mut [i64],
        evaluator: &'e mut Evaluator<'b, C>,
    ) -> Result<&'e [i64], Halt> {
        let site = &self.routine.sites[self.site_of(node)];
        let part = &self.routine.parts[site.part.expect("a choice is a part") as usize];
        load(&site.held, self.values(node), registers);
        let listed = evaluator.list_outcomes(part, registers)?;
        Ok(&evaluator.part_outcomes[part.outcomes].values[listed.outcomes])
    }

    /// Adds to the moves from the `first` on, which are those of one node.
    #[inline]
    fn add_move(&mut self, first: usize, target: NodeId, chance: &C) {
        let latest = &mut self.nodes[target as usize].latest_move;
        if *latest as usize >= first && self.targets.get(*latest as usize) == Some(&target) {
            return self.chances[*latest as usize].add(chance);
        }
        *latest = self.targets.len() as u32;
        self.targets.push(target);
        self.chances.push(chance.clone());
    }

    fn finish_moves(&mut self, node: NodeId, first_move: usize) -> Fallible<()> {
        let move_count = self.targets.len() - first_move;
        self.budget
            .charge(price::ROW + price::OPERATION * move_count as u64, 1)?;
        self.memory
            .grow(move_count, 3 * (size_of::<NodeId>() + size_of::<C>()) / 2)?;
        if self.targets.len() > u32::MAX as usize / 2 {
            return Err(Resource::Memory.exhausted());
        }
        let node = &mut self.nodes[node as usize];
        node.first_move = first_move as u32;
        node.move_count = move_count as u32;
        self.unexpanded -= 1;
        Ok(())
    }

    /// For each value that the nodes of a `site` hold, about how many different ones there are.
    pub fn variety(&self, site: usize) -> Vec<usize> {
        /// Spread over all the nodes, so many are enough to tell which value varies most.
        const SAMPLES: usize = 1 << 16;
        let table = &self.tables[site];
        let rows = (0..table.len() as u32)
            .step_by(table.len() / SAMPLES + 1)
            .map(|index| table.row(index));
        let variety = |place: usize| {
            rows.clone()
                .map(|row| row[place])
                .collect::<hashbrown::HashSet<_>>()
                .len()
        };
        (0..table.width()).map(variety).collect()
    }
}

impl<C: Chance> Links for Graph<'_, C> {
    fn node_count(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    fn targets(&self, node: NodeId) -> &[NodeId] {
        &self.targets[self.moves(node)]
    }
}
