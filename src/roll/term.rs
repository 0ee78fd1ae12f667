//! The dice of one term.

use std::ops::Range;

use dicevm_compiler::NodeType;
use dicevm_vm::{Drawn, Flags, Span};

use super::results::{self, NodeResults};
use crate::{Die, Program};

/// The dice of one term, as they ended.
#[derive(Clone, Debug)]
pub struct Term {
    program: Program,
    span: Range<usize>,
    label: Option<Span>,
    dice: Vec<Die>,
    sides: Option<i64>,
    total: Option<i64>,
}

impl Term {
    pub(super) fn new(
        term: &results::RolledTerm,
        results: &NodeResults,
        history: &[Drawn],
    ) -> Self {
        let program = &results.program;
        let dice = results.dice(term.dice.clone());
        let has_numbers = !matches!(
            program.facts()[results[term.source].node].shape,
            NodeType::Word | NodeType::Words | NodeType::Record(_)
        );
        // The sign before a term is no part of it.
        let unsigned = |die: &dicevm_vm::Die| dicevm_vm::Die {
            flags: die.flags - Flags::SUBTRACTED,
            ..*die
        };
        Self {
            program: program.clone(),
            span: program.public_span(program.syntax()[term.node].span),
            label: term.label,
            dice: dice
                .iter()
                .map(|die| Die::with_history(die, history))
                .collect(),
            sides: results.sides(term),
            total: dicevm_vm::total(&dice.iter().map(unsigned).collect::<Vec<_>>())
                .ok()
                .filter(|_| has_numbers),
        }
    }

    /// The bytes of the expression that the term is, with its modifiers. For a term in the rules,
    /// they are the call that led to it.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The same place, counted in characters.
    pub fn char_span(&self) -> Range<usize> {
        self.program.in_characters(self.span())
    }

    /// The label that follows the term, or else the nearest one on something that holds it.
    /// This is the user's own text: escape it for wherever it goes.
    pub fn label(&self) -> Option<&str> {
        self.label.map(|label| self.program.text(label).trim())
    }

    /// Each die, dropped ones included.
    pub fn dice(&self) -> &[Die] {
        &self.dice
    }

    /// The `S` of `NdS`, written or rolled. Other dice, such as `dF` and `d{1,1,2}`, have none, nor have cards.
    pub fn sides(&self) -> Option<i64> {
        self.sides
    }

    /// The sum of its kept dice or, with a target, its successes less its failures.
    /// It is `None` for dice that show words or records, and for a sum that 64 bits cannot hold.
    pub fn total(&self) -> Option<i64> {
        self.total
    }
}
