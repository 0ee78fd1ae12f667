//! Numbers that are functions of one small number, such as all that a `match` works out from one die.
//!
//! The graph knows such a function's result for each value of its *argument*. So it has exact bounds, and is a constant
//! if they are equal: that is how the check of a `match` goes where its arms cover the die. Once the graph is whole,
//! a function that takes many operations is replaced by one comparison, or by a table.

use std::rc::Rc;

use super::graph::{Graph, Inputs, NodeId, Value};
use super::{LaneOp, Operation};
use crate::analysis::Interval;
use crate::batch::lanes::table::Table;

/// The most values that an argument may have.
const MAX_ARGUMENTS: i64 = 128;
/// The most results that are worked out for one tape.
const MAX_RESULTS: usize = 1 << 20;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Function {
    argument: NodeId,
    /// The argument's lowest value.
    first: i64,
    results: Rc<[i64]>,
}

impl Function {
    pub fn bounds(&self) -> Interval {
        let ends = [self.results.iter().min(), self.results.iter().max()];
        let [low, high] = ends.map(|end| end.copied().expect("it has results").into());
        Interval::outer(low, high)
    }

    /// The argument, if the function only gives that back.
    pub fn as_argument(&self) -> Option<NodeId> {
        let is_identity = self.runs().all(|(argument, result)| argument == result);
        is_identity.then_some(self.argument)
    }

    fn runs(&self) -> impl Iterator<Item = (i64, i64)> {
        let argument = |(index, &result): (usize, &i64)| (self.first + index as i64, result);
        self.results.iter().enumerate().map(argument)
    }

    /// One operation on the argument that gives the function, if there is one.
    fn as_operation(&self) -> Option<Operation> {
        let first_result = self.results[0];
        let (change, _) = self.runs().find(|&(_, result)| result != first_result)?;
        let candidates = [
            (LaneOp::Greater, change - 1),
            (LaneOp::Less, change),
            (LaneOp::Equal, change),
            (LaneOp::Add, first_result.wrapping_sub(self.first)),
        ];
        let gives_it = |&(op, constant): &(LaneOp, i64)| {
            self.runs()
                .all(|(argument, result)| op.apply(argument, constant) == result)
        };
        let (op, constant) = candidates.into_iter().find(gives_it)?;
        Some(Operation::WithConstant(op, constant))
    }
}

impl Graph {
    /// What is known of a node as a function: of an earlier argument, or else of itself.
    fn function_of(&self, node: NodeId) -> Option<Function> {
        if let Some(function) = &self.nodes[node].function
            && node >= self.segment_start()
        {
            return Some(function.clone());
        }
        let low = self.low(Value::Node(node));
        let high = self.high(Value::Node(node));
        // A wider number may not fit the narrowest lanes, which saturate the constants of comparisons.
        let is_small =
            low > -(1 << 14) && high < 1 << 14 && (0..MAX_ARGUMENTS).contains(&(high - low));
        is_small.then(|| Function {
            argument: node,
            first: low,
            results: (low..=high).collect(),
        })
    }

    /// The result of an operation as a function, if all its inputs are constants or functions of one argument.
    pub fn function(&mut self, operation: Operation, inputs: &[Value]) -> Option<Function> {
        let mut functions = inputs
            .iter()
            .filter_map(|input| input.node())
            .map(|node| self.function_of(node));
        let first = functions.next()??;
        let others: Vec<_> = functions.collect::<Option<_>>()?;
        let shares_argument = |other: &Function| {
            (other.argument, other.first, other.results.len())
                == (first.argument, first.first, first.results.len())
        };
        if self.results_worked_out > MAX_RESULTS || !others.iter().all(shares_argument) {
            return None;
        }
        self.results_worked_out += first.results.len();
        let result = |index: usize| {
            let mut functions = [&first].into_iter().chain(&others);
            let mut operands = [0; 3];
            for (operand, input) in operands.iter_mut().zip(inputs) {
                *operand = input
                    .constant()
                    .or_else(|| Some(functions.next()?.results[index]))?;
            }
            self.result_of(operation, operands)
        };
        let results = (0..first.results.len())
            .map(result)
            .collect::<Option<_>>()?;
        Some(Function { results, ..first })
    }

    /// What an operation gives in one lane, unless that is not decided by its operands.
    fn result_of(&self, operation: Operation, [a, b, c]: [i64; 3]) -> Option<i64> {
        let choose = |then, otherwise| if a == 0 { otherwise } else { then };
        Some(match operation {
            Operation::Pair(op) => op.apply(a, b),
            Operation::WithConstant(op, constant) => op.apply(a, constant),
            Operation::Select => choose(b, c),
            Operation::ConstantIfSet(then) => choose(then, b),
            Operation::ConstantIfClear(otherwise) => choose(b, otherwise),
            Operation::Table(table) => self.tables[table as usize].entry(a),
            Operation::Given | Operation::Splat(_) | Operation::Copy => return None,
            Operation::Die { .. } | Operation::Index { .. } | Operation::Guard => return None,
            Operation::GuardRounds(_) | Operation::Slow(_) => return None,
        })
    }

    /// Has each function worked out straight from its argument, where that is less work. `readers` counts, for each
    /// node, the needed nodes and results that read it.
    pub fn shorten_functions(&mut self, readers: &mut [usize]) {
        for node in (0..self.nodes.len()).rev() {
            let Some(function) = self.nodes[node]
                .function
                .clone()
                .filter(|_| readers[node] > 0)
            else {
                continue;
            };
            let spared = self.let_go(node, function.argument, readers);
            let saving: usize = spared
                .iter()
                .map(|&node| self.cost_of(self.nodes[node].operation))
                .sum();
            let mut shorter = function.as_operation().filter(|_| saving > 1);
            if shorter.is_none() {
                let table = Table::new(function.runs(), i64::MIN, i64::MAX);
                if table.cost() < saving {
                    shorter = Some(self.add_table(table));
                }
            }
            match shorter {
                Some(operation) => {
                    self.nodes[node].operation = operation;
                    self.nodes[node].inputs = Inputs::from_slice(&[Value::Node(function.argument)]);
                    readers[function.argument] += 1;
                }
                None => {
                    for input in spared.iter().flat_map(|&node| self.inputs_of(node)) {
                        readers[input] += 1;
                    }
                }
            }
        }
    }

    /// Takes the reads of a function's `node` off the counts. Gives it with every node after its `argument` that then
    /// has no reader.
    fn let_go(&self, node: NodeId, argument: NodeId, readers: &mut [usize]) -> Vec<NodeId> {
        // Looking further would make long chains quadratic, and finds that a table is better in any case.
        const MAX_LOOKED_AT: usize = 64;
        let mut spared = vec![node];
        let mut next = 0;
        while let Some(&reader) = spared.get(next) {
            next += 1;
            for input in self.inputs_of(reader) {
                readers[input] -= 1;
                if readers[input] == 0 && input != argument && spared.len() < MAX_LOOKED_AT {
                    spared.push(input);
                }
            }
        }
        spared
    }
}
