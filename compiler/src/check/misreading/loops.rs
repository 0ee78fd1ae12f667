//! A field that the next state of a `loop` lacks keeps its value. A field that a named record lacks is 0. This is
//! where the two meet.

use dicevm_vm::Fallible;

use super::Review;
use crate::check::facts::NodeType;
use crate::syntax::{BoundTo, Kind, NodeId};
use crate::warnings::ambiguous;

impl Review<'_> {
    /// `do let r = (if c then (hp: hp-1) else (ac: ac-1)) in r`, which would set the other field to 0.
    ///
    /// A record that owes nothing to the state is a new state and not a change, so its zeros stand.
    #[inline]
    pub(super) fn refuse_fields_reset_by_a_name(&self) -> Fallible<()> {
        let mut reads_state = None;
        for id in 0..=self.syntax.root() {
            let Kind::Loop { next, .. } = self.syntax[id].kind else {
                continue;
            };
            for (name, value) in self.names_given_as(next) {
                let NodeType::Record(record) = self.facts[value].shape else {
                    continue;
                };
                let Some(field) = self
                    .facts
                    .fields(record)
                    .iter()
                    .find(|field| field.is_partial)
                else {
                    continue;
                };
                if reads_state.get_or_insert_with(|| self.nodes_that_read_a_state())[value as usize]
                {
                    let message = format!(
                        "a branch of `{}` has no `{}`, and a named record would make that 0, not leave it unchanged; put the branches straight after `do`, or give the field in every branch",
                        self.quote(name),
                        self.syntax.vocabulary.field(field.name)
                    );
                    return Err(ambiguous(self.span(name), message));
                }
            }
        }
        Ok(())
    }

    /// The names that may be a loop's `next` state, each with the value that it is bound to.
    fn names_given_as(&self, next: NodeId) -> Vec<(NodeId, NodeId)> {
        let mut names = Vec::new();
        let mut waiting = vec![next];
        while let Some(id) = waiting.pop() {
            match self.syntax[id].kind {
                Kind::Name { value } => names.push((id, self.outlines[value].origin)),
                Kind::Parentheses(inner)
                | Kind::Let { body: inner, .. }
                | Kind::Use { body: inner, .. } => {
                    waiting.push(inner);
                }
                Kind::If {
                    then, otherwise, ..
                } => waiting.extend([otherwise, then]),
                Kind::Match { arms, .. } => {
                    waiting.extend(self.syntax[arms].iter().rev().map(|arm| arm.value))
                }
                _ => {}
            }
        }
        names
    }

    /// For each node, whether its value depends on a field of a loop's state.
    fn nodes_that_read_a_state(&self) -> Vec<bool> {
        let mut reads_state: Vec<bool> = Vec::with_capacity(self.syntax.size());
        for id in 0..=self.syntax.root() {
            reads_state.push(match self.syntax[id].kind {
                Kind::Bound(bound_to) => matches!(bound_to, BoundTo::Field(_)),
                Kind::Name { value } => reads_state[value as usize],
                _ => self
                    .syntax
                    .operands(id)
                    .iter()
                    .any(|&operand| reads_state[operand as usize]),
            });
        }
        reads_state
    }
}
