//! The order in which a circuit is worked out: each gate as soon as the counts that it needs are known.
//!
//! Each count that the outputs depend on is one *level*. So faces that the program cannot tell apart are
//! passed in one step. A gate of many inputs becomes a chain that takes them in the order of their levels.
//! Whatever is known after a level and still needed later is *carried*, and is the state of the walk.

use std::cmp::Reverse;
use std::ops::Range;

use super::Stop;
use super::circuit::{Circuit, Gate, WeightedWire, Wire, WireBounds};
use super::relevance::narrow_to_what_matters;
use super::source::SourceId;
use crate::exact::budget::{Reservation, price};
use crate::{Binary, Extreme};

/// A running total is kept as an array only if it spans at most so many values for each that its terms have.
const SPAN_PER_VALUE: u64 = 16;

/// A place in the list of nodes, and so of the values that they give.
pub(super) type NodeId = usize;

/// A gate of at most three inputs.
#[derive(Clone, Copy)]
pub(super) enum GateOperation {
    /// The count of its level. The same source's count at its last level is what was placed before.
    Count {
        before: NodeId,
    },
    /// Its bounds are its value.
    Constant,
    /// Two nodes, each times its scale.
    Add([(NodeId, i64); 2]),
    Extreme(Extreme, NodeId, NodeId),
    Reaches(NodeId, i64),
    Binary(Binary, NodeId, NodeId),
    Choose(NodeId, NodeId, NodeId),
}

impl GateOperation {
    fn inputs(self) -> [NodeId; 3] {
        match self {
            Self::Constant => [ZERO; 3],
            Self::Count { before: a } | Self::Reaches(a, _) => [a, ZERO, ZERO],
            Self::Add([(a, _), (b, _)]) | Self::Extreme(_, a, b) | Self::Binary(_, a, b) => {
                [a, b, ZERO]
            }
            Self::Choose(a, b, c) => [a, b, c],
        }
    }
}

const ZERO: NodeId = 0;
const ONE: NodeId = 1;

#[derive(Clone, Copy)]
pub(super) struct ScheduledGate {
    pub operation: GateOperation,
    /// Its value is clamped to these.
    pub bounds: WireBounds,
    /// From 1. Constants have 0.
    level: usize,
}

pub(super) struct FaceStage {
    pub source: SourceId,
    /// The places of the faces that it passes.
    pub faces: Range<usize>,
    /// Its `Operation::Count`.
    pub count: NodeId,
    /// The other nodes that become known, in an order that they can be worked out in.
    pub nodes: Vec<NodeId>,
    /// What it adds to the running total.
    pub gain: NodeId,
    pub carried: Vec<NodeId>,
}

pub(super) struct Schedule<'b> {
    pub nodes: Vec<ScheduledGate>,
    pub levels: Vec<FaceStage>,
    pub outputs: Vec<NodeId>,
    /// The output whose terms are not carried, but shift an array of chances. Its node is just its constant.
    pub running_total: Option<usize>,
    memory: Reservation<'b>,
}

#[derive(Clone, Copy)]
enum Order {
    /// All sources together, from the highest face down. This suits pools that are compared.
    ByFace,
    /// The same, but lone dice go first. This suits a rolled number that says how to read a pool.
    LoneDiceFirst,
    /// One source after another. This suits pools that are read apart.
    BySource,
}

impl<'b> Schedule<'b> {
    /// The order that promises the fewest states.
    pub fn of(circuit: &Circuit<'b>, outputs: &[Wire]) -> Result<Self, Stop> {
        let mut best = Self::in_order(Order::ByFace, circuit, outputs)?;
        let is_lone = |level: &FaceStage| circuit.sources[level.source].size == 1;
        let rivals = [
            (
                Order::LoneDiceFirst,
                !best.levels.is_sorted_by_key(|level| !is_lone(level)),
            ),
            (
                Order::BySource,
                !best.levels.is_sorted_by_key(|level| level.source),
            ),
        ];
        for (order, _) in rivals.into_iter().filter(|&(_, differs)| differs) {
            let rival = Self::in_order(order, circuit, outputs)?;
            if rival.most_states() < best.most_states() {
                best = rival;
            }
        }
        Ok(best)
    }

    /// Over all the levels, if the carried values did not depend on one another.
    fn most_states(&self) -> f64 {
        let values = |&node: &NodeId| self.nodes[node].bounds.span() as f64 + 1.0;
        self.levels
            .iter()
            .map(|level| level.carried.iter().map(values).product::<f64>())
            .sum()
    }

    fn in_order(order: Order, circuit: &Circuit<'b>, outputs: &[Wire]) -> Result<Self, Stop> {
        let memory = Reservation::empty(circuit.budget);
        let nodes = Vec::with_capacity(2 * circuit.gates.len() + 2);
        let levels = Vec::new();
        let mut schedule = Self {
            nodes,
            levels,
            outputs: Vec::new(),
            running_total: None,
            memory,
        };
        schedule.constant(0);
        schedule.constant(1);
        schedule.running_total = widest_dense_sum(circuit, outputs);

        let is_needed = needed(circuit, outputs, schedule.running_total);
        let mut node_of = vec![ZERO; circuit.gates.len()];
        schedule.add_levels(order, circuit, &is_needed, &mut node_of);
        for (wire, (gate, bounds)) in circuit
            .gates
            .iter()
            .enumerate()
            .filter(|&(wire, _)| is_needed[wire])
        {
            let before = schedule.nodes.len();
            node_of[wire] = schedule
                .add_gate(gate, *bounds, &node_of)
                .unwrap_or(node_of[wire]);
            schedule.pay(circuit, schedule.nodes.len() - before + 1)?;
        }
        for (place, &wire) in outputs.iter().enumerate() {
            let node = match &circuit.gates[wire.index()].0 {
                Gate::Sum { constant, terms } if schedule.running_total == Some(place) => {
                    schedule.pay(circuit, terms.len())?;
                    schedule.add_gains(terms, &node_of);
                    schedule.constant(*constant)
                }
                Gate::Count { .. }
                | Gate::Constant(_)
                | Gate::Sum { .. }
                | Gate::Extreme(..)
                | Gate::Reaches(..)
                | Gate::Binary(..)
                | Gate::Choose(..) => node_of[wire.index()],
            };
            schedule.outputs.push(node);
        }
        let gains = schedule.levels.iter().map(|level| level.gain);
        narrow_to_what_matters(
            &mut schedule.nodes,
            gains.chain(schedule.outputs.iter().copied()),
        );
        schedule.find_what_is_carried(circuit)?;
        Ok(schedule)
    }

    fn pay(&mut self, circuit: &Circuit, nodes: usize) -> Result<(), Stop> {
        circuit.budget.charge(nodes, price::ROW)?;
        Ok(self.memory.grow(
            nodes,
            2 * size_of::<ScheduledGate>() + size_of::<FaceStage>(),
        )?)
    }

    fn add_levels(
        &mut self,
        order: Order,
        circuit: &Circuit,
        is_needed: &[bool],
        node_of: &mut [NodeId],
    ) {
        let mut counts = Vec::new();
        for (wire, (gate, bounds)) in circuit
            .gates
            .iter()
            .enumerate()
            .filter(|&(wire, _)| is_needed[wire])
        {
            if let Gate::Count { source, faces } = *gate {
                let face = Reverse(circuit.sources[source].faces[faces - 1]);
                let place = match order {
                    Order::ByFace => (0, face, source),
                    Order::LoneDiceFirst => {
                        (usize::from(circuit.sources[source].size > 1), face, source)
                    }
                    Order::BySource => (source, face, source),
                };
                counts.push((place, faces, wire, *bounds));
            }
        }
        counts.sort_unstable_by_key(|&(place, ..)| place);

        let mut last_of_source = vec![(ZERO, 0); circuit.sources.len()];
        for ((_, _, source), faces, wire, bounds) in counts {
            let (before, passed) = last_of_source[source];
            let count = self.nodes.len();
            self.nodes.push(ScheduledGate {
                operation: GateOperation::Count { before },
                bounds,
                level: self.levels.len() + 1,
            });
            let nodes = Vec::new();
            let carried = Vec::new();
            self.levels.push(FaceStage {
                source,
                faces: passed..faces,
                count,
                nodes,
                gain: ZERO,
                carried,
            });
            last_of_source[source] = (count, faces);
            node_of[wire] = count;
        }
    }

    /// The node of a gate, or `None` for a count, which has one already.
    fn add_gate(&mut self, gate: &Gate, bounds: WireBounds, node_of: &[NodeId]) -> Option<NodeId> {
        let node = |wire: Wire| node_of[wire.index()];
        let operation = match *gate {
            Gate::Count {
                source: _,
                faces: _,
            } => return None,
            Gate::Constant(_) => GateOperation::Constant,
            Gate::Reaches(wire, value) => GateOperation::Reaches(node(wire), value),
            Gate::Binary(operator, left, right) => {
                GateOperation::Binary(operator, node(left), node(right))
            }
            Gate::Choose(bit, then, otherwise) => {
                GateOperation::Choose(node(bit), node(then), node(otherwise))
            }
            Gate::Sum {
                constant,
                ref terms,
            } => {
                let mut terms = self.by_level(terms, node_of);
                // The constant goes last, so that it does not make a copy of the first term to be carried.
                if constant != 0 {
                    terms.push((ONE, constant));
                }
                self.sum_of(&terms)
            }
            Gate::Extreme(end, ref wires) => {
                let mut inputs: Vec<_> = wires.iter().copied().map(node).collect();
                inputs.sort_by_key(|&input| self.nodes[input].level);
                let last = inputs.pop().expect("an extreme has several inputs");
                let others = inputs.into_iter().reduce(|so_far, input| {
                    let a = self.nodes[so_far].bounds;
                    let b = self.nodes[input].bounds;
                    let better = |a: i64, b: i64| end.pick((a.min(b), a.max(b)));
                    let bounds = WireBounds {
                        low: better(a.low, b.low),
                        high: better(a.high, b.high),
                    };
                    self.add(GateOperation::Extreme(end, so_far, input), bounds)
                });
                GateOperation::Extreme(end, others.unwrap_or(last), last)
            }
        };
        Some(self.add(operation, bounds))
    }

    fn by_level(&self, terms: &[WeightedWire], node_of: &[NodeId]) -> Vec<(NodeId, i64)> {
        let mut terms: Vec<_> = terms
            .iter()
            .map(|term| (node_of[term.wire.index()], term.scale))
            .collect();
        terms.sort_by_key(|&(node, _)| self.nodes[node].level);
        terms
    }

    /// Adds a chain for all but the last of one or more `terms`, and returns the operation that ends it.
    fn sum_of(&mut self, terms: &[(NodeId, i64)]) -> GateOperation {
        let (&last, others) = terms.split_last().expect("a sum has a term");
        let others = others
            .iter()
            .copied()
            .reduce(|so_far, term| (self.add_sum(GateOperation::Add([so_far, term])), 1));
        GateOperation::Add([others.unwrap_or((ZERO, 1)), last])
    }

    /// Adds part of a sum that the circuit has shown not to overflow.
    fn add_sum(&mut self, operation: GateOperation) -> NodeId {
        let GateOperation::Add(terms) = operation else {
            unreachable!("only sums come here")
        };
        let [a, b] = terms.map(|(node, scale)| self.nodes[node].bounds.scaled(scale));
        self.add(
            operation,
            WireBounds {
                low: (a[0] + b[0]) as i64,
                high: (a[1] + b[1]) as i64,
            },
        )
    }

    /// Gives each level the sum of those `terms` of the running total that it learns.
    fn add_gains(&mut self, terms: &[WeightedWire], node_of: &[NodeId]) {
        let terms = self.by_level(terms, node_of);
        let levels: Vec<_> = terms
            .iter()
            .map(|&(node, _)| self.nodes[node].level)
            .collect();
        let mut rest = &terms[..];
        for same_level in levels.chunk_by(|a, b| a == b) {
            let sum = self.sum_of(
                rest.split_off(..same_level.len())
                    .expect("each term has a level"),
            );
            self.levels[same_level[0] - 1].gain = self.add_sum(sum);
        }
    }

    fn constant(&mut self, value: i64) -> NodeId {
        self.add(GateOperation::Constant, WireBounds::only(value))
    }

    fn add(&mut self, operation: GateOperation, bounds: WireBounds) -> NodeId {
        let level_of = |input: NodeId| self.nodes.get(input).map_or(0, |node| node.level);
        let node = self.nodes.len();
        let level = operation
            .inputs()
            .map(level_of)
            .into_iter()
            .fold(0, usize::max);
        self.nodes.push(ScheduledGate {
            operation,
            bounds,
            level,
        });
        if level > 0 {
            self.levels[level - 1].nodes.push(node);
        }
        node
    }

    fn find_what_is_carried(&mut self, circuit: &Circuit) -> Result<(), Stop> {
        let mut last_read: Vec<_> = self.nodes.iter().map(|node| node.level).collect();
        for node in &self.nodes {
            node.operation
                .inputs()
                .into_iter()
                .for_each(|input| last_read[input] = last_read[input].max(node.level));
        }
        self.outputs
            .iter()
            .for_each(|&output| last_read[output] = self.levels.len() + 1);

        let varying = self
            .nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| node.bounds.span() > 0);
        let carried: usize = varying
            .clone()
            .map(|(id, node)| last_read[id] - node.level)
            .sum();
        circuit.budget.charge(carried, price::ELEMENT)?;
        self.memory.grow(carried, 2 * size_of::<NodeId>())?;
        for (id, node) in varying {
            self.levels[node.level - 1..last_read[id] - 1]
                .iter_mut()
                .for_each(|level| level.carried.push(id));
        }
        Ok(())
    }
}

/// The place among the `outputs` of the widest sum whose values are likely to lie close together.
fn widest_dense_sum(circuit: &Circuit, outputs: &[Wire]) -> Option<usize> {
    let dense_span = |wire: Wire| {
        let (Gate::Sum { constant: _, terms }, bounds) = &circuit.gates[wire.index()] else {
            return None;
        };
        let values = terms
            .iter()
            .map(|term| circuit.bounds(term.wire).span() + 1)
            .fold(0, u64::saturating_add);
        (bounds.span() <= values.saturating_mul(SPAN_PER_VALUE)).then_some(bounds.span())
    };
    let spans = outputs
        .iter()
        .enumerate()
        .filter_map(|(place, &wire)| Some((dense_span(wire)?, place)));
    spans.max().map(|(_, place)| place)
}

/// For each wire, whether an output depends on it. The running total needs only its terms.
fn needed(circuit: &Circuit, outputs: &[Wire], running_total: Option<usize>) -> Vec<bool> {
    let mut is_needed = vec![false; circuit.gates.len()];
    for (place, wire) in outputs.iter().enumerate() {
        if running_total == Some(place) {
            circuit.gates[wire.index()]
                .0
                .for_each_input(|input| is_needed[input.index()] = true);
        } else {
            is_needed[wire.index()] = true;
        }
    }
    for (wire, (gate, _)) in circuit.gates.iter().enumerate().rev() {
        if is_needed[wire] {
            gate.for_each_input(|input| is_needed[input.index()] = true);
        }
    }
    is_needed
}
