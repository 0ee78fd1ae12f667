//! Finite Markov chains: how often each node is visited before a roll leaves the chain.
//!
//! The nodes fall into *components*, within each of which every node can lead to every other. Chance flows through
//! those one at a time. Most are one node that cannot come back to itself, and need only a multiplication. Each of the
//! others is a *cycle*, and takes a linear solve of its own size.

mod components;
mod elimination;

pub(super) use self::components::Components;
pub(super) use self::elimination::Elimination;
use super::budget::{Budget, price};
use super::chance::Chance;
use crate::Fallible;

/// A node's place in its chain.
pub(super) type NodeId = u32;

/// Which nodes lead to which.
pub(super) trait Links {
    fn node_count(&self) -> usize;

    /// The nodes that can come next.
    fn targets(&self, node: NodeId) -> &[NodeId];
}

/// The same, with chances. Those of a node add up to 1.
pub(super) trait Chain<C>: Links {
    /// Indexed like its [targets](Links::targets).
    fn chances(&self, node: NodeId) -> &[C];

    /// The chance that nothing comes next.
    fn leaving(&self, node: NodeId) -> C;
}

/// Why the visits were not counted.
pub(super) enum Unsolved {
    /// The work passed the deadline.
    TooSlow,
    /// A roll can come to a cycle that it never leaves.
    Trapped,
}

/// What to do about a cycle that no roll leaves.
pub(super) enum Traps<'a> {
    Refuse,
    /// Share out the chance of coming to it by its long-run visits, among the nodes for which this holds.
    ShareAmong(&'a dyn Fn(NodeId) -> bool),
}

/// The mean number of visits to each node.
pub(super) struct Visits<C> {
    /// Indexed by the node. For the nodes of a trap, it is their share of the long run.
    pub of_node: Vec<C>,
    /// The nodes that the `starts` lead to.
    pub reached: Vec<NodeId>,
    /// Those of them that are in traps.
    pub trapped: Vec<NodeId>,
}

/// The visits of a roll that begins at one of the `starts`, by their chances.
pub(super) fn visits<C: Chance>(
    chain: &impl Chain<C>,
    starts: &[(NodeId, C)],
    traps: Traps,
    budget: &Budget,
    deadline: u64,
) -> Fallible<Result<Visits<C>, Unsolved>> {
    let components = Components::of(chain, starts.iter().map(|&(node, _)| node), budget)?;
    let _memory = budget.reserve(chain.node_count(), size_of::<C>() + size_of::<NodeId>())?;
    // Until its component has its turn, a node has just the chance that flows into it.
    let mut of_node = vec![C::ZERO; chain.node_count()];
    for (node, chance) in starts {
        of_node[*node as usize].add(chance);
    }
    let mut elimination = Elimination::new(chain.node_count(), budget, deadline);
    let mut trapped = Vec::new();
    for component in components.iter().rev() {
        if !Components::is_cycle(chain, component) {
            flow_out(chain, component[0], &mut of_node, |_| true, budget)?;
            continue;
        }
        let Some(factors) = elimination.factors(chain, component)? else {
            return Ok(Err(Unsolved::TooSlow));
        };
        let inflow = factors
            .nodes()
            .iter()
            .map(|&node| std::mem::take(&mut of_node[node as usize]));
        let visits = match (factors.is_trap(), &traps) {
            (false, _) => factors.visits(inflow.collect())?,
            (true, Traps::Refuse) => return Ok(Err(Unsolved::Trapped)),
            (true, Traps::ShareAmong(counts)) => {
                trapped.extend(component);
                factors.long_run(&C::sum(inflow), counts)?
            }
        };
        for (&node, visits) in factors.nodes().iter().zip(visits) {
            of_node[node as usize] = visits;
        }
        for &node in component {
            flow_out(
                chain,
                node,
                &mut of_node,
                |target| !elimination.is_in_cycle(target),
                budget,
            )?;
        }
    }
    Ok(Ok(Visits {
        of_node,
        reached: components.into_nodes(),
        trapped,
    }))
}

/// Hands the visits of a `node` on to those of its targets that are `wanted`.
#[inline]
fn flow_out<C: Chance>(
    chain: &impl Chain<C>,
    node: NodeId,
    visits: &mut [C],
    wanted: impl Fn(NodeId) -> bool,
    budget: &Budget,
) -> Fallible<()> {
    let targets = chain.targets(node);
    budget.charge(price::OPERATION + price::MOVE * targets.len() as u64, 1)?;
    let own = visits[node as usize].clone();
    for (&target, chance) in targets.iter().zip(chain.chances(node)) {
        if wanted(target) {
            visits[target as usize].add(&own.times(chance));
        }
    }
    Ok(())
}
