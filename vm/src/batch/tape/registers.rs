//! Turns a graph into a tape: drops the nodes that nothing needs, and gives each of the others a register.
//!
//! A node that outlives its segment has a register of its own, its *home*. So a block of rolls can go straight from one
//! segment to the next, and a queue need only save the homes that are still to be read. Other nodes share registers.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::graph::{Graph, LIVE_NODE, NodeId, Value};
use super::{
    Call, Carried, Instruction, LIVE, LoopTest, Operand, Operation, POSITION, Register, Segment,
    SlowInstruction, SlowOperation, Tape,
};

/// One segment of the graph, with only what is needed of it.
struct Outline {
    nodes: Range<NodeId>,
    assignments: Vec<(NodeId, NodeId)>,
    test: Option<LoopTest<NodeId>>,
    /// What is read once its nodes have run: the values that it assigns, and its test or the result.
    read_at_end: Vec<NodeId>,
}

/// The registers of one kind.
#[derive(Default)]
struct RegisterFile {
    count: Register,
    free: Vec<Register>,
}

impl RegisterFile {
    fn fresh(&mut self) -> Register {
        self.count += 1;
        self.count - 1
    }
}

struct Allocator<'a> {
    graph: &'a Graph,
    /// Indexed like the nodes.
    is_needed: Vec<bool>,
    registers: Vec<Register>,
    homes: BTreeSet<NodeId>,
    slow_instructions: Vec<SlowInstruction>,
    /// For numbers, and then for pools.
    files: [RegisterFile; 2],
}

/// Fills in the segments of a `tape`, whose result is these nodes.
pub(super) fn allocate(mut whole_graph: Graph, result: &[NodeId], tape: &mut Tape) {
    whole_graph.shorten_functions(&mut readers(&whole_graph, result));
    let graph = &whole_graph;
    let mut allocator = Allocator {
        graph,
        is_needed: readers(graph, result)
            .into_iter()
            .map(|readers| readers > 0)
            .collect(),
        slow_instructions: Vec::new(),
        registers: vec![LIVE; graph.nodes.len()],
        homes: BTreeSet::new(),
        files: [
            RegisterFile {
                count: POSITION + 1,
                free: Vec::new(),
            },
            RegisterFile::default(),
        ],
    };
    let outlines = allocator.outlines(result);
    let carried = allocator.carried_nodes(&outlines);
    let assigned = outlines
        .iter()
        .flat_map(|outline| &outline.assignments)
        .map(|(field, _)| field);
    allocator.homes = carried.iter().flatten().chain(assigned).copied().collect();
    for &node in &allocator.homes {
        allocator.registers[node] = allocator.files[usize::from(graph.nodes[node].is_pool)].fresh();
    }
    for (outline, carried_in) in outlines.iter().zip(&carried) {
        let instructions = allocator.instructions(outline, &read_later(outline, &carried));
        let register_of = |LoopTest { going, body, after }| LoopTest {
            going: allocator.registers[going],
            body,
            after,
        };
        tape.segments.push(Segment {
            cost: allocator
                .running(outline)
                .map(|node| graph.cost_of(graph.nodes[node].operation))
                .sum(),
            reads_live: allocator
                .running(outline)
                .flat_map(|node| graph.inputs_of(node))
                .any(|input| input == LIVE_NODE),
            instructions,
            carried: allocator.registers_of(carried_in),
            test: outline.test.map(register_of),
        });
    }
    tape.result = allocator.registers_of(result);
    [tape.number_registers, tape.pool_registers] = allocator.files.map(|file| file.count as usize);
    tape.slow_instructions = allocator.slow_instructions;
    tape.tables = whole_graph.tables;
}

/// For each node, how many times the result, the tests, the effects and all that those need read it.
fn readers(graph: &Graph, result: &[NodeId]) -> Vec<usize> {
    let mut values_of_field = BTreeMap::<NodeId, Vec<NodeId>>::new();
    for &(field, value) in graph
        .segments
        .iter()
        .flat_map(|segment| &segment.assignments)
    {
        values_of_field.entry(field).or_default().push(value);
    }
    let mut waiting = result.to_vec();
    waiting.extend(graph.segments.iter().map(|segment| segment.test.going));
    waiting.extend((0..graph.nodes.len()).filter(|&node| graph.nodes[node].has_effect));
    let mut readers = vec![0; graph.nodes.len()];
    while let Some(node) = waiting.pop() {
        readers[node] += 1;
        if readers[node] == 1 {
            waiting.extend(graph.inputs_of(node));
            waiting.extend(values_of_field.get(&node).into_iter().flatten());
        }
    }
    readers
}

/// The nodes whose present values the segments after this one read.
fn read_later(outline: &Outline, carried: &[BTreeSet<NodeId>]) -> BTreeSet<NodeId> {
    let Some(test) = outline.test else {
        return BTreeSet::new();
    };
    let mut nodes = &carried[test.body] | &carried[test.after];
    for (field, _) in &outline.assignments {
        nodes.remove(field);
    }
    nodes
}

impl Allocator<'_> {
    fn outlines(&self, result: &[NodeId]) -> Vec<Outline> {
        let mut outlines = Vec::new();
        let mut start = 0;
        for segment in &self.graph.segments {
            let assignments: Vec<_> = segment
                .assignments
                .iter()
                .copied()
                .filter(|&(field, _)| self.is_needed[field])
                .collect();
            let read_at_end = assignments
                .iter()
                .map(|&(_, value)| value)
                .chain([segment.test.going])
                .collect();
            outlines.push(Outline {
                nodes: start..segment.end,
                assignments,
                test: Some(segment.test),
                read_at_end,
            });
            start = segment.end;
        }
        outlines.push(Outline {
            nodes: start..self.graph.nodes.len(),
            assignments: Vec::new(),
            test: None,
            read_at_end: result.to_vec(),
        });
        outlines
    }

    /// The nodes of a segment that become instructions.
    fn running(&self, outline: &Outline) -> impl Iterator<Item = NodeId> {
        outline.nodes.clone().filter(|&node| {
            self.is_needed[node] && self.graph.nodes[node].operation != Operation::Given
        })
    }

    /// For each segment, the nodes that must have their values when it starts. The sets grow until they are stable.
    fn carried_nodes(&self, outlines: &[Outline]) -> Vec<BTreeSet<NodeId>> {
        let mut carried = vec![BTreeSet::new(); outlines.len()];
        let mut has_grown = outlines.len() > 1;
        while std::mem::take(&mut has_grown) {
            for (index, outline) in outlines.iter().enumerate().rev() {
                let mut nodes = read_later(outline, &carried);
                nodes.extend(&outline.read_at_end);
                nodes.extend(
                    self.running(outline)
                        .flat_map(|node| self.graph.inputs_of(node)),
                );
                for made_here in self.running(outline).chain([LIVE_NODE]) {
                    nodes.remove(&made_here);
                }
                has_grown |= nodes.len() > carried[index].len();
                carried[index] = nodes;
            }
        }
        carried
    }

    fn instructions(
        &mut self,
        outline: &Outline,
        read_later: &BTreeSet<NodeId>,
    ) -> Vec<Instruction> {
        let running: Vec<_> = self.running(outline).collect();
        let mut last_reader = BTreeMap::new();
        for &node in &running {
            last_reader.extend(self.graph.inputs_of(node).map(|input| (input, node)));
        }
        last_reader.extend(
            read_later
                .iter()
                .chain(&outline.read_at_end)
                .map(|&node| (node, NodeId::MAX)),
        );
        let field_of: BTreeMap<_, _> = outline
            .assignments
            .iter()
            .map(|&(field, value)| (value, field))
            .collect();

        let mut instructions = Vec::new();
        let mut borrowed = BTreeSet::new();
        for node in running {
            // A new state goes straight to its field's register, if the old one has been read for the last time.
            // Only a call needs its output apart from its inputs.
            let may_overwrite_inputs =
                !matches!(self.graph.nodes[node].operation, Operation::Slow(_));
            let is_spent = |old: &NodeId| {
                last_reader
                    .get(old)
                    .is_none_or(|&reader| reader < node || reader == node && may_overwrite_inputs)
            };
            let spent_inputs: Vec<_> = self
                .graph
                .inputs_of(node)
                .filter(|input| last_reader[input] == node)
                .collect();
            if may_overwrite_inputs {
                self.release(&spent_inputs, &mut borrowed);
            }
            if self.homes.contains(&node) {
                // It has its register already.
            } else if let Some(field) = field_of.get(&node).copied().filter(is_spent) {
                self.registers[node] = self.registers[field];
            } else {
                let file = &mut self.files[usize::from(self.graph.nodes[node].is_pool)];
                self.registers[node] = file.free.pop().unwrap_or_else(|| file.fresh());
                borrowed.insert(node);
            }
            instructions.push(self.instruction(node, &spent_inputs));
            self.release(&spent_inputs, &mut borrowed);
            if !last_reader.contains_key(&node) {
                self.release(&[node], &mut borrowed);
            }
        }
        for &(field, value) in &outline.assignments {
            if self.registers[field] != self.registers[value] {
                instructions.push(self.assignment(field, value, !read_later.contains(&value)));
            }
        }
        self.release(&Vec::from_iter(borrowed.iter().copied()), &mut borrowed);
        instructions
    }

    /// Frees the registers that these `nodes` have `borrowed`.
    fn release(&mut self, nodes: &[NodeId], borrowed: &mut BTreeSet<NodeId>) {
        for &node in nodes {
            if borrowed.remove(&node) {
                self.files[usize::from(self.graph.nodes[node].is_pool)]
                    .free
                    .push(self.registers[node]);
            }
        }
    }

    fn instruction(&mut self, node: NodeId, spent_inputs: &[NodeId]) -> Instruction {
        let graph = self.graph;
        let values = &graph.nodes[node].inputs;
        let mut operation = graph.nodes[node].operation;
        if let Operation::Slow(index) | Operation::GuardRounds(index) = &mut operation {
            let operand = |(index, &value): (usize, &Value)| match value {
                Value::Constant(constant) => Operand::Constant(constant),
                Value::Node(input) if graph.nodes[input].is_pool => {
                    let is_last_use =
                        spent_inputs.contains(&input) && !values[index + 1..].contains(&value);
                    Operand::Pool {
                        register: self.registers[input],
                        is_last_use,
                    }
                }
                Value::Node(input) => Operand::Number(self.registers[input]),
            };
            let operands = values.iter().enumerate().skip(1).map(operand).collect();
            let (operation, at) = graph.slow_operations[*index as usize];
            *index = self.add_slow(SlowInstruction {
                operation,
                at,
                operands,
            });
        }
        let register_at = |index: usize| {
            values
                .get(index)
                .and_then(|value| value.node())
                .map_or(LIVE, |input| self.registers[input])
        };
        Instruction {
            operation,
            output: self.registers[node],
            inputs: std::array::from_fn(register_at),
        }
    }

    fn add_slow(&mut self, instruction: SlowInstruction) -> u32 {
        self.slow_instructions.push(instruction);
        self.slow_instructions.len() as u32 - 1
    }

    fn assignment(&mut self, field: NodeId, value: NodeId, is_last_use: bool) -> Instruction {
        let output = self.registers[field];
        let register = self.registers[value];
        if !self.graph.nodes[field].is_pool {
            return Instruction {
                operation: Operation::Copy,
                output,
                inputs: [register; 3],
            };
        }
        let copy = self.add_slow(SlowInstruction {
            operation: SlowOperation::Call(Call::CopyPool),
            at: 0,
            operands: [Operand::Pool {
                register,
                is_last_use,
            }]
            .into(),
        });
        Instruction {
            operation: Operation::Slow(copy),
            output,
            inputs: [LIVE; 3],
        }
    }

    fn registers_of<'n>(&self, nodes: impl IntoIterator<Item = &'n NodeId>) -> Carried {
        let mut carried = Carried::default();
        for &node in nodes {
            let registers = if self.graph.nodes[node].is_pool {
                &mut carried.pools
            } else {
                &mut carried.numbers
            };
            registers.push(self.registers[node]);
        }
        carried
    }
}
