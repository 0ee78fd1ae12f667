//! A roll's record, matched with the syntax tree: what each node gave, each time it was reached.
//!
//! Nothing is worked out again here. The record has each result, the branch that each `if` took and
//! how often each other block ran, under the node that they belong to.

use std::collections::BTreeMap;
use std::ops::Range;

use dicevm_compiler::NodeType;
use dicevm_compiler::syntax::{self, FieldId, Function, Kind, NodeId, Prefix, Used};
use dicevm_vm::{Die, Numbering, Span};
use smallvec::SmallVec;

use crate::{Outcome, Program};

/// Indexes `Results::all`.
pub(super) type ResultId = u32;

#[derive(Debug)]
pub(super) struct NodeResult {
    pub node: NodeId,
    /// Its descendants are the results after it and before this one.
    pub end: ResultId,
    /// `None` for the steps of exact arithmetic, and others that are never worked out alone.
    pub total: Option<i64>,
    pub link: ResultLink,
    /// Which of the terms it is.
    pub term: Option<u32>,
    /// Whether it or any of its descendants is a term or a choice.
    pub has_dice: bool,
}

#[derive(Clone, Debug)]
pub(super) enum ResultLink {
    None,
    /// The pool that was noted for it.
    Dice(Range<u32>),
    /// It gave what another did.
    Same(ResultId),
    /// It gave a record, whose fields are these of `Results::fields`.
    Fields(Range<u32>),
}

/// One field of a record that was noted.
#[derive(Debug)]
pub(super) struct ShownField {
    pub name: FieldId,
    pub shape: NodeType,
    pub total: Option<i64>,
    /// Its elements, if they were held.
    pub dice: Option<Range<u32>>,
}

#[derive(Debug)]
pub(super) struct RolledTerm {
    /// The last node that changed its dice.
    pub node: NodeId,
    /// The result that drew them.
    pub source: ResultId,
    /// As they ended, which may be after modifiers outside the term.
    pub dice: Range<u32>,
    /// In a group such as `{3d6+1}>5`, what each kept die was worth: 1, 0 or -1. Its flags do not say.
    pub worths: Vec<i64>,
    pub label: Option<Span>,
}

#[derive(Debug)]
pub(super) struct NodeResults {
    pub program: Program,
    /// Parents first. The parts of a constant, and branches not taken, have none.
    pub all: SmallVec<[NodeResult; 12]>,
    /// In the order in which their dice were drawn.
    pub terms: SmallVec<[RolledTerm; 4]>,
    pub dice: SmallVec<[Die; 16]>,
    pub fields: Vec<ShownField>,
    /// How many tries a `given` took. These are the results of the last.
    pub tries: u64,
}

impl std::ops::Index<ResultId> for NodeResults {
    type Output = NodeResult;

    fn index(&self, id: ResultId) -> &NodeResult {
        &self.all[id as usize]
    }
}

/// A node, with its result unless it was not rolled.
#[derive(Clone, Copy)]
pub(super) struct ReachedNode {
    pub node: NodeId,
    pub result: Option<ResultId>,
}

impl NodeResults {
    pub fn root(&self) -> ReachedNode {
        ReachedNode {
            node: self[0].node,
            result: Some(0),
        }
    }

    pub fn dice(&self, range: Range<u32>) -> &[Die] {
        &self.dice[range.start as usize..range.end as usize]
    }

    /// The term that a node is, if it is one that was rolled.
    pub fn term(&self, reached: ReachedNode) -> Option<&RolledTerm> {
        Some(&self.terms[self[reached.result?].term? as usize])
    }

    pub fn children(&self, parent: ResultId) -> impl Iterator<Item = ResultId> {
        let within = move |id: ResultId| (id < self[parent].end).then_some(id);
        std::iter::successors(within(parent + 1), move |&child| within(self[child].end))
    }

    /// A node's operands. Those of a `repeat`, `for` or `loop` that was rolled have each round.
    pub fn operands(
        &self,
        ReachedNode { node, result }: ReachedNode,
    ) -> SmallVec<[ReachedNode; 4]> {
        let syntax = self.program.syntax();
        let mut children = result
            .into_iter()
            .flat_map(|result| self.children(result))
            .peekable();
        if result.is_some()
            && matches!(
                syntax[node].kind,
                Kind::Call(Function::Repeat, _) | Kind::For { .. } | Kind::Loop { .. }
            )
        {
            return children
                .map(|child| ReachedNode {
                    node: self[child].node,
                    result: Some(child),
                })
                .collect();
        }
        let reach = |node| ReachedNode {
            node,
            result: children.next_if(|&child| self[child].node == node),
        };
        syntax.operands(node).into_iter().map(reach).collect()
    }

    /// All the operands of a constant, and of anything else those that were rolled.
    pub fn operands_in_play(&self, reached: ReachedNode) -> SmallVec<[ReachedNode; 4]> {
        let is_constant =
            reached.result.is_none() || self.program.facts()[reached.node].value.is_some();
        let mut operands = self.operands(reached);
        operands.retain(|operand| is_constant || operand.result.is_some());
        operands
    }

    /// A node's result as a number, if that was worked out on its own.
    pub fn total(&self, reached: ReachedNode) -> Option<i64> {
        let facts = self.program.facts()[reached.node];
        if facts.shape == NodeType::Words {
            return Some(self.elements(reached.result?)?.len() as i64);
        }
        reached
            .result
            .map_or(facts.value, |result| self[result].total)
            .filter(|_| !facts.is_exact_step)
    }

    /// The `S` of a term that is `NdS`.
    pub fn sides(&self, term: &RolledTerm) -> Option<i64> {
        let dice = ReachedNode {
            node: self[term.source].node,
            result: Some(term.source),
        };
        let Kind::Dice {
            die: syntax::WrittenDie::Sides(sides, Numbering::FromOne),
            ..
        } = self.program.syntax()[dice.node].kind
        else {
            return None;
        };
        self.total(
            self.operands(dice)
                .into_iter()
                .find(|operand| operand.node == sides)?,
        )
    }

    /// What a result gave, if that was worked out on its own.
    pub fn outcome(&self, mut id: ResultId) -> Option<Outcome> {
        let shape = self.program.facts()[self[id].node].shape;
        match shape {
            NodeType::Number | NodeType::Pool | NodeType::Scored | NodeType::Word => {
                Some(self.program.single_outcome(shape, self[id].total?))
            }
            NodeType::Shown | NodeType::Words => {
                Some(self.program.list_outcome(shape, self.elements(id)?))
            }
            NodeType::Record(_) => {
                while let ResultLink::Same(same) = self[id].link {
                    id = same;
                }
                let ResultLink::Fields(fields) = &self[id].link else {
                    return None;
                };
                let fields = self.fields[fields.start as usize..fields.end as usize].iter();
                fields
                    .map(|field| self.field_outcome(field))
                    .collect::<Option<_>>()
                    .map(Outcome::Record)
            }
        }
    }

    /// A pool whose elements were held is shown as a list, since they are what matters of it.
    fn field_outcome(&self, field: &ShownField) -> Option<(String, Outcome)> {
        let value = match &field.dice {
            Some(dice) => self.program.list_outcome(
                field.shape,
                self.dice(dice.clone())
                    .iter()
                    .map(|die| die.value)
                    .collect(),
            ),
            None => self.program.single_outcome(field.shape, field.total?),
        };
        Some((
            self.program
                .syntax()
                .vocabulary
                .field(field.name)
                .to_owned(),
            value,
        ))
    }

    /// What a member of a list or a group came to, unless its text already shows that.
    pub fn result_worth_showing(&self, member: ReachedNode) -> Option<Outcome> {
        let id = member.result.filter(|&id| self[id].has_dice)?;
        let is_one_die = self.term(member).is_some_and(|term| {
            matches!(self.dice(term.dice.clone()), [die] if Some(die.value) == self[id].total)
        });
        let facts = self.program.facts()[member.node];
        let ends_with_result = matches!(
            self.program.syntax()[member.node].kind,
            Kind::Use {
                of: Used::Definition { .. },
                ..
            } | Kind::Loop { .. }
        ) || self.term(member).is_some() && facts.shape == NodeType::Word;
        if is_one_die || ends_with_result || facts.is_exact_step || facts.is_rounded {
            return None;
        }
        self.outcome(id)
    }

    /// What a choice picked. Several numbers are a list, since they are what matters of it.
    pub fn pick(&self, id: ResultId) -> Option<Outcome> {
        self.numbers(id)
            .map(Outcome::List)
            .or_else(|| self.outcome(id))
    }

    /// The [`elements`](Self::elements) of a result, unless they are words.
    pub fn numbers(&self, id: ResultId) -> Option<Vec<i64>> {
        self.elements(id)
            .filter(|_| self.program.facts()[self[id].node].shape != NodeType::Words)
    }

    /// The kept elements of a result that is a pool, unless only its total was held.
    fn elements(&self, id: ResultId) -> Option<Vec<i64>> {
        enum ResultTask {
            Add(ResultId),
            /// All the elements of the result have been added, from `start` on.
            Finish {
                id: ResultId,
                start: usize,
            },
        }
        let syntax = self.program.syntax();
        let facts = self.program.facts();
        let is_pool = |id: ResultId| {
            matches!(
                facts[self[id].node].shape,
                NodeType::Pool | NodeType::Shown | NodeType::Words
            )
        };
        if !is_pool(id) {
            return None;
        }
        let mut elements = Vec::new();
        // Names can reach one result in very many ways, so each is gone through only once.
        let mut finished: BTreeMap<ResultId, Vec<i64>> = BTreeMap::new();
        let mut tasks = vec![ResultTask::Add(id)];
        while let Some(task) = tasks.pop() {
            match task {
                ResultTask::Add(id) if !is_pool(id) => elements.extend(self[id].total),
                ResultTask::Add(id) => match (&self[id].link, syntax[self[id].node].kind) {
                    (ResultLink::Dice(dice), _) => elements.extend(
                        self.dice(dice.clone())
                            .iter()
                            .filter(|die| die.is_kept())
                            .map(|die| die.value),
                    ),
                    (ResultLink::Same(value), Kind::Name { .. })
                        if let Some(known) = finished.get(value) =>
                    {
                        elements.extend(known)
                    }
                    (&ResultLink::Same(same), _) => tasks.extend([
                        ResultTask::Finish {
                            id,
                            start: elements.len(),
                        },
                        ResultTask::Add(same),
                    ]),
                    (ResultLink::None, Kind::Call(Function::Repeat, _)) => elements.extend(
                        self.children(id)
                            .skip(1)
                            .filter_map(|round| self[round].total),
                    ),
                    (ResultLink::None, Kind::For { value, .. }) => {
                        let given = self.children(id).filter(|&child| self[child].node == value);
                        elements.extend(given.filter_map(|child| self[child].total))
                    }
                    (ResultLink::None, Kind::Name { .. } | Kind::Field { .. })
                    | (ResultLink::Fields(_), _) => {
                        return None;
                    }
                    (ResultLink::None, _) => {
                        tasks.push(ResultTask::Finish {
                            id,
                            start: elements.len(),
                        });
                        let first = tasks.len();
                        tasks.extend(self.children(id).map(ResultTask::Add));
                        tasks[first..].reverse();
                    }
                },
                ResultTask::Finish { id, start } => {
                    match (&self[id].link, syntax[self[id].node].kind) {
                        (&ResultLink::Same(value), Kind::Name { .. }) => {
                            drop(finished.insert(value, elements[start..].to_vec()))
                        }
                        // Where only its total was read, a negated pool was never built.
                        (ResultLink::None, Kind::Prefix(Prefix::Minus, _)) => elements[start..]
                            .iter_mut()
                            .for_each(|element| *element = element.saturating_neg()),
                        _ => {}
                    }
                }
            }
        }
        Some(elements)
    }
}
