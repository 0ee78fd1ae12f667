//! The operations of a tape while it is being made. Each result is a *node*, which never changes.
//!
//! Every node has bounds. They hold in the lanes that are active where the node is used. Other lanes hold junk, so no
//! operation may fail, or index out of range, because of a lane that is not in its mask.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::functions::Function;
use super::{Call, LoopTest, Operation, SlowOperation};
use crate::analysis::Interval;
use crate::batch::lanes::table::Table;

pub(super) type NodeId = usize;

/// A number or a mask in each lane, or a pool that is held in rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Value {
    Constant(i64),
    Node(NodeId),
}

pub(super) const ZERO: Value = Value::Constant(0);
pub(super) const ONE: Value = Value::Constant(1);
/// The mask of every lane.
pub(super) const ALL: Value = Value::Constant(-1);

impl Value {
    pub fn constant(self) -> Option<i64> {
        match self {
            Self::Constant(constant) => Some(constant),
            Self::Node(_) => None,
        }
    }

    pub fn node(self) -> Option<NodeId> {
        match self {
            Self::Constant(_) => None,
            Self::Node(node) => Some(node),
        }
    }
}

pub(super) type Inputs = SmallVec<[Value; 3]>;

pub(super) struct Node {
    pub operation: Operation,
    pub inputs: Inputs,
    pub bounds: Interval,
    pub is_pool: bool,
    /// Whether it must run even if nothing reads its result.
    pub has_effect: bool,
    pub function: Option<Function>,
}

impl Node {
    pub fn new(operation: Operation, inputs: &[Value], bounds: Interval) -> Self {
        Self {
            operation,
            inputs: inputs.into(),
            bounds,
            is_pool: false,
            has_effect: false,
            function: None,
        }
    }
}

/// A segment that has been ended by the test of a loop.
pub(super) struct EndedSegment {
    /// One past its last node.
    pub end: NodeId,
    /// Each field of the loop's state, with the node that gives its new value.
    pub assignments: Vec<(NodeId, NodeId)>,
    pub test: LoopTest<NodeId>,
}

#[derive(Default)]
pub(super) struct Graph {
    /// In the order in which they run.
    pub nodes: Vec<Node>,
    pub segments: Vec<EndedSegment>,
    /// The nodes of the current segment that can be shared. The map is only searched, so its order reaches no roll.
    shared: HashMap<(Operation, Inputs), NodeId>,
    shared_functions: HashMap<Function, NodeId>,
    pub results_worked_out: usize,
    pub tables: Vec<Table>,
    /// Each slow operation, with the instruction of the bytecode that it comes from.
    pub slow_operations: Vec<(SlowOperation, usize)>,
}

/// The first node is the mask of the live lanes, whichever segment is running.
pub(super) const LIVE_NODE: NodeId = 0;

impl Graph {
    pub fn new() -> Self {
        let mut graph = Self::default();
        graph.given(Interval::outer(-1, 0), false);
        graph
    }

    /// The first node of the segment that is being made.
    pub fn segment_start(&self) -> NodeId {
        self.segments.last().map_or(0, |segment| segment.end)
    }

    pub fn add_node(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// A node that no operation makes, such as a field of a loop's state.
    pub fn given(&mut self, bounds: Interval, is_pool: bool) -> NodeId {
        self.add_node(Node {
            is_pool,
            ..Node::new(Operation::Given, &[], bounds)
        })
    }

    /// The entry of the last of the `runs` that starts at or under `subject`, or else of the first.
    pub fn look_up(&mut self, subject: Value, runs: impl Iterator<Item = (i64, i64)>) -> Value {
        let table = Table::new(runs, self.low(subject), self.high(subject));
        let (lowest, highest) = table.extremes();
        let operation = self.add_table(table);
        self.pure(
            operation,
            &[subject],
            Interval::outer(lowest.into(), highest.into()),
        )
    }

    pub fn add_table(&mut self, table: Table) -> Operation {
        self.tables.push(table);
        Operation::Table(self.tables.len() as u32 - 1)
    }

    /// Gives the index of the slow instruction that it will be.
    pub fn add_slow(&mut self, operation: SlowOperation, at: usize) -> u32 {
        self.slow_operations.push((operation, at));
        self.slow_operations.len() as u32 - 1
    }

    pub fn inputs_of(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.nodes[node]
            .inputs
            .iter()
            .filter_map(|input| input.node())
    }

    /// About how many simple operations this one is worth.
    pub fn cost_of(&self, operation: Operation) -> usize {
        match operation {
            Operation::Given | Operation::GuardRounds(_) => 0,
            Operation::Splat(_) | Operation::Copy | Operation::Guard => 1,
            Operation::Pair(_) | Operation::WithConstant(..) => 1,
            Operation::Select | Operation::ConstantIfSet(_) | Operation::ConstantIfClear(_) => 1,
            Operation::Die { .. } => 3,
            Operation::Index { .. } => 8,
            Operation::Table(table) => self.tables[table as usize].cost(),
            Operation::Slow(index) => match self.slow_operations[index as usize].0 {
                SlowOperation::Check(_) | SlowOperation::Call(Call::CheckOverflow(_)) => 1,
                SlowOperation::Call(_) => 12,
            },
        }
    }

    /// A number that depends only on its inputs, so that asking for it twice gives one node.
    pub fn pure(&mut self, operation: Operation, inputs: &[Value], bounds: Interval) -> Value {
        if let Some(constant) = bounds.constant() {
            return Value::Constant(constant);
        }
        let Some(function) = self.function(operation, inputs) else {
            return Value::Node(self.shared_node(operation, inputs, bounds));
        };
        let bounds = function.bounds().loose();
        if let Some(constant) = bounds.constant() {
            return Value::Constant(constant);
        }
        if let Some(known) = function
            .as_argument()
            .or_else(|| self.shared_functions.get(&function).copied())
        {
            return Value::Node(known);
        }
        let node = self.add_node(Node {
            function: Some(function.clone()),
            ..Node::new(operation, inputs, bounds)
        });
        self.shared_functions.insert(function, node);
        Value::Node(node)
    }

    fn shared_node(&mut self, operation: Operation, inputs: &[Value], bounds: Interval) -> NodeId {
        let next = self.nodes.len();
        let node = *self
            .shared
            .entry((operation, inputs.into()))
            .or_insert(next);
        if node == next {
            self.add_node(Node::new(operation, inputs, bounds));
        }
        node
    }

    /// An operation that is run only for its effect.
    pub fn effect(&mut self, operation: Operation, inputs: &[Value]) {
        let node = self.shared_node(operation, inputs, Interval::exactly(0));
        self.nodes[node].has_effect = true;
    }

    /// A node for a `value`, for the operations that read only registers.
    pub fn in_register(&mut self, value: Value) -> NodeId {
        match value {
            Value::Constant(constant) => {
                self.shared_node(Operation::Splat(constant), &[], Interval::exactly(constant))
            }
            Value::Node(node) => node,
        }
    }

    /// The operation and the inputs that gave a `value`, if that was in this segment. Looking further back would keep
    /// more values in the queues.
    pub fn definition(&self, value: Value) -> Option<(Operation, &[Value])> {
        let node = value.node().filter(|&node| node >= self.segment_start())?;
        Some((self.nodes[node].operation, &self.nodes[node].inputs))
    }

    pub fn bounds(&self, value: Value) -> Interval {
        match value {
            Value::Constant(constant) => Interval::exactly(constant).loose(),
            Value::Node(node) => self.nodes[node].bounds,
        }
    }

    pub fn low(&self, value: Value) -> i64 {
        self.bounds(value).low.clipped()
    }

    pub fn high(&self, value: Value) -> i64 {
        self.bounds(value).high.clipped()
    }

    pub fn end_segment(&mut self, assignments: Vec<(NodeId, NodeId)>, test: LoopTest<NodeId>) {
        self.segments.push(EndedSegment {
            end: self.nodes.len(),
            assignments,
            test,
        });
        self.shared.clear();
        self.shared_functions.clear();
    }
}
