//! Ways to ask about the elements of a pool that would ask something else.

use dicevm_vm::{Binary, Draw, Explode, Fallible, Reroll, Span, Step, Unique};

use super::Review;
use crate::check::facts::NodeType;
use crate::syntax::{Function, Infix, Kind, NodeId, Prefix};
use crate::warnings::ambiguous;

impl Review<'_> {
    /// `count(p % 2 == 0)` and `count(p >= 3 and p <= 4)`. `count` applies only a lone comparison to each element.
    pub(super) fn refuse_counted_total(&self, argument: NodeId) -> Fallible<()> {
        let test = self.syntax.unwrapped(argument);
        let origin = self.outlines[test].origin;
        let is_test = match self.syntax[origin].kind {
            Kind::Infix {
                operator: Infix::Apply(Binary::Compare(_)),
                left,
                right,
                ..
            } if origin == test => {
                if self.facts[left].shape == NodeType::Pool
                    || self.facts[right].shape == NodeType::Pool
                {
                    return Ok(());
                }
                // A comparison of two numbers is counted rightly, as 1 or 0.
                return self
                    .summed_pool(test)
                    .map_or(Ok(()), |pool| self.refuse_as_counted(test, Some(pool)));
            }
            Kind::Infix {
                operator: Infix::Apply(Binary::Compare(_)) | Infix::And | Infix::Or,
                ..
            }
            | Kind::Prefix(Prefix::Not, _) => true,
            _ => false,
        };
        let summed_pool = if self.facts[test].shape == NodeType::Number {
            self.summed_pool(test)
        } else {
            None
        };
        // A sum of pools has a message of its own.
        let is_sum = self.outlines[test].pools_in_arithmetic > 1;
        if is_test || summed_pool.is_some() && !is_sum {
            return self.refuse_as_counted(test, summed_pool);
        }
        Ok(())
    }

    fn refuse_as_counted(&self, test: NodeId, summed_pool: Option<NodeId>) -> Fallible<()> {
        let message = match summed_pool {
            Some(pool) => {
                let pool = self.quote(pool);
                format!(
                    "this would use the total of `{pool}`, so `count` would give at most 1; to test each element, write `count(for x in {pool} where …)`"
                )
            }
            None => "this test is a single 1 or 0, so `count` would always give 1; leave `count` out, or test each element of a pool, as in `count(for x in 4d6 where x > 1 and x < 6)`".to_owned(),
        };
        Err(ambiguous(self.span(test), message))
    }

    /// The first pool of several elements whose total the operators and functions in `root` take.
    fn summed_pool(&self, root: NodeId) -> Option<NodeId> {
        let mut waiting = vec![root];
        while let Some(id) = waiting.pop() {
            let facts = self.facts[id];
            if facts.shape == NodeType::Pool && !facts.pool.is_one_die() {
                let origin = self.outlines[id].origin;
                // The name of an argument means nothing outside its definition.
                let is_in_sight = self.text.map.are_together(self.span(id), self.span(root));
                return Some(if is_in_sight { id } else { origin });
            }
            match self.syntax[id].kind {
                Kind::Use {
                    arguments, body, ..
                } if !self.syntax[arguments].is_empty() => waiting.push(body),
                Kind::Call(Function::Min | Function::Max, arguments)
                    if self.syntax[arguments].len() == 1 => {}
                Kind::Parentheses(_)
                | Kind::Prefix(..)
                | Kind::Infix {
                    operator: Infix::Apply(_) | Infix::And | Infix::Or,
                    ..
                }
                | Kind::Call(
                    Function::Abs
                    | Function::Min
                    | Function::Max
                    | Function::Floor
                    | Function::Ceil
                    | Function::Round,
                    _,
                ) => waiting.extend(self.syntax.operands(id).into_iter().rev()),
                _ => {}
            }
        }
        None
    }

    /// `count(4d6!>=5)`, where the comparison belongs to the explosion.
    pub(super) fn refuse_comparison_taken_by_modifier(&self, argument: NodeId) -> Fallible<()> {
        let term = self.syntax.unwrapped(argument);
        let (Kind::Dice { modifiers, .. } | Kind::Modified { modifiers, .. }) =
            self.syntax[term].kind
        else {
            return Ok(());
        };
        let span = self.span(term);
        let last = self.syntax[modifiers]
            .iter()
            .find(|modifier| modifier.written.end == span.end);
        // A modifier with a doubt has a bare number, as `r1` has, and so no comparison.
        let Some(last) = last.filter(|last| last.doubt.is_none()) else {
            return Ok(());
        };
        let Step::Draw(
            Draw::Explode(Explode {
                when: Some(point), ..
            })
            | Draw::Reroll(Reroll {
                when: Some(point), ..
            })
            | Draw::Unique(Unique {
                when: Some(point), ..
            }),
        ) = last.step
        else {
            return Ok(());
        };
        if self.facts[term].shape != NodeType::Pool {
            return Ok(());
        }
        let before_number = self.plain(Span {
            end: self.span(point.number).start,
            ..span
        });
        let dice = before_number.trim_end_matches(['<', '>', '=', ' ']);
        let message = format!(
            "`{}` is all one modifier, so this would count every die: write `count({dice} {} {})` to count those that compare so, or `let p = {} in count(p)` to count them all",
            self.text.quote(last.written),
            point.compare.symbol(),
            self.quote(point.number),
            self.quote(term)
        );
        Err(ambiguous(last.written, message))
    }

    /// `p[1]`, `sets(5d6)[1]` and `p[i]`, which are only labels. After dice, a number is a fair label: `1d4[2]`.
    #[inline]
    pub(super) fn refuse_indexes(&self) -> Fallible<()> {
        for &(operand, label) in &self.syntax.labels {
            let is_pool = matches!(self.facts[operand].shape, NodeType::Pool | NodeType::Shown);
            if !is_pool
                || matches!(
                    self.syntax[self.syntax.unwrapped(operand)].kind,
                    Kind::Dice { .. }
                )
            {
                continue;
            }
            let index = self.plain(label).trim().to_owned();
            let rank = match index.parse::<i64>() {
                Ok(number) => number.max(1).to_string(),
                Err(_) if self.is_computed_index(operand, label, &index) => index.clone(),
                Err(_) => continue,
            };
            let message = format!(
                "`[{index}]` would only be a label; for an element of a pool, counting from the highest, write `nth({}, {rank})`",
                self.quote(operand)
            );
            return Err(ambiguous(label, message));
        }
        Ok(())
    }

    /// Whether a `label` with this text reads as a number that is worked out. `fire[fire]` only labels a name by itself.
    fn is_computed_index(&self, operand: NodeId, label: Span, text: &str) -> bool {
        let is_names_and_numbers = self
            .syntax
            .labels_of_names
            .binary_search_by_key(&label.start, |known| known.start)
            .is_ok();
        is_names_and_numbers && text != self.plain(self.span(operand))
    }
}
