//! The strongly connected components of a chain, by Tarjan's method. A path can be a million nodes long, so the
//! search keeps a stack of its own.

use super::{Links, NodeId};
use crate::Fallible;
use crate::exact::budget::{Budget, Reservation, price};

const UNSEEN: u32 = u32::MAX;
/// Above the number of any node that is still open, so that it never lowers one.
const FINISHED: u32 = u32::MAX - 1;

/// Each comes before any that leads to it.
pub(in crate::exact) struct Components<'b> {
    nodes: Vec<NodeId>,
    /// Where each component starts among the nodes, and then where the last ends.
    starts: Vec<u32>,
    _memory: Reservation<'b>,
}

/// A node on the path of the search.
struct Visit {
    node: NodeId,
    /// Its place among the open nodes.
    place: u32,
    /// The earliest open node that it is known to lead to.
    earliest: u32,
    targets_seen: u32,
}

impl<'b> Components<'b> {
    /// The components that the `roots` lead to.
    pub fn of(
        links: &impl Links,
        roots: impl IntoIterator<Item = NodeId>,
        budget: &'b Budget,
    ) -> Fallible<Self> {
        let memory = budget.reserve(
            links.node_count(),
            4 * size_of::<u32>() + size_of::<Visit>() / 2,
        )?;
        budget.charge(links.node_count(), 1)?;
        let mut components = Self {
            nodes: Vec::new(),
            starts: vec![0],
            _memory: memory,
        };
        // The nodes that have been seen and are in no component yet, and the place of each node among those.
        let mut open = Vec::new();
        let mut places = vec![UNSEEN; links.node_count()];
        let mut path: Vec<Visit> = Vec::new();
        for root in roots {
            let mut next = (places[root as usize] == UNSEEN).then_some(root);
            loop {
                if let Some(node) = next.take() {
                    budget.charge(
                        price::OPERATION + price::ELEMENT * links.targets(node).len() as u64,
                        1,
                    )?;
                    let place = open.len() as u32;
                    places[node as usize] = place;
                    open.push(node);
                    path.push(Visit {
                        node,
                        place,
                        earliest: place,
                        targets_seen: 0,
                    });
                }
                let Some(visit) = path.last_mut() else { break };
                next = visit.next_unseen(links.targets(visit.node), &places);
                if next.is_some() {
                    continue;
                }
                let Visit {
                    place, earliest, ..
                } = path.pop().expect("it was just looked at");
                if earliest == place {
                    components.close(&mut open, place, &mut places);
                } else if let Some(parent) = path.last_mut() {
                    parent.earliest = parent.earliest.min(earliest);
                }
            }
        }
        Ok(components)
    }

    /// Makes a component of the `open` nodes from the `first` on.
    fn close(&mut self, open: &mut Vec<NodeId>, first: u32, places: &mut [u32]) {
        for node in open.drain(first as usize..) {
            places[node as usize] = FINISHED;
            self.nodes.push(node);
        }
        self.starts.push(self.nodes.len() as u32);
    }

    /// The nodes of each component. The first is the one by which the search came into it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[NodeId]> {
        self.starts
            .windows(2)
            .map(|ends| &self.nodes[ends[0] as usize..ends[1] as usize])
    }

    pub fn into_nodes(self) -> Vec<NodeId> {
        self.nodes
    }

    /// Whether a roll can come back to the nodes of a `component`.
    pub fn is_cycle(links: &impl Links, component: &[NodeId]) -> bool {
        component.len() > 1 || links.targets(component[0]).contains(&component[0])
    }
}

impl Visit {
    /// Goes on through its node's `targets`, as far as one that has not been seen.
    #[inline]
    fn next_unseen(&mut self, targets: &[NodeId], places: &[u32]) -> Option<NodeId> {
        for &target in &targets[self.targets_seen as usize..] {
            self.targets_seen += 1;
            match places[target as usize] {
                UNSEEN => return Some(target),
                place => self.earliest = self.earliest.min(place),
            }
        }
        None
    }
}
