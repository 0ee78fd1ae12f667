//! The natural 20 and the natural 1.

use dicevm_compiler::syntax::{Function, Kind};
use serde::Serialize;

use super::results::{NodeResults, ReachedNode, ResultLink, RolledTerm};
use crate::{Die, Flag, Roll};

/// A natural 20 or 1. Serde writes it as `"success"` or `"failure"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Critical {
    /// A 20.
    Success,
    /// A 1.
    Failure,
}

impl Roll {
    /// Whether the roll starts with d20s of which one is kept, and that shows 20 or 1. This is Avrae's rule,
    /// so `5+1d20` is never critical. A die that `min` or `max` changed shows what they made of it.
    ///
    /// ```
    /// let attack = dicevm::compile("2d20kh1+5")?;
    /// let roll = dicevm::Roller::new().trace_faces(&attack, &[1, 20])?;
    /// assert_eq!(roll.critical(), Some(dicevm::Critical::Success));
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn critical(&self) -> Option<Critical> {
        let (results, history) = self.results_with_history();
        let d20s = leading_term(&results).filter(|term| results.sides(term) == Some(20))?;
        let mut kept = results
            .dice(d20s.dice.clone())
            .iter()
            .filter(|die| die.is_kept());
        let (Some(die), None) = (kept.next(), kept.next()) else {
            return None;
        };
        let die = Die::with_history(die, history);
        match if die.has(Flag::Raised) || die.has(Flag::Lowered) {
            die.value()
        } else {
            die.natural()
        } {
            20 => Some(Critical::Success),
            1 => Some(Critical::Failure),
            _ => None,
        }
    }
}

/// The term that the expression starts with, unless it was dropped. A call starts with what its body does.
fn leading_term(results: &NodeResults) -> Option<&RolledTerm> {
    let mut reached = results.root();
    loop {
        let kind = results.program.syntax()[reached.node].kind;
        if matches!(kind, Kind::Dice { .. }) {
            return results.term(reached);
        }
        let operands = results.operands(reached);
        let leading = *if matches!(kind, Kind::Use { .. }) {
            operands.last()
        } else {
            operands.first()
        }?;
        if drops_first_member(results, reached, &operands) {
            return None;
        }
        reached = leading;
    }
}

/// Whether a node picks among several members, as `{1d20, 1d20}kh1` and `max(1d20, 1d20)` do, and left out the first.
fn drops_first_member(
    results: &NodeResults,
    reached: ReachedNode,
    operands: &[ReachedNode],
) -> bool {
    let syntax = results.program.syntax();
    match (
        syntax[reached.node].kind,
        reached.result.map(|result| &results[result].link),
    ) {
        (Kind::Call(Function::Min | Function::Max, _), _) if operands.len() > 1 => results
            .total(reached)
            .zip(results.total(operands[0]))
            .is_some_and(|(picked, first)| picked != first),
        (Kind::Modified { pool, .. }, Some(ResultLink::Dice(totals)))
            if matches!(
                syntax[syntax.unwrapped(pool)].kind,
                Kind::Group { .. } | Kind::List(_)
            ) =>
        {
            results
                .dice(totals.clone())
                .iter()
                .any(|total| total.place == 0 && !total.is_kept())
        }
        _ => false,
    }
}
