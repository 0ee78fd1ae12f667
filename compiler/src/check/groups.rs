//! A group of one member with a keep or drop, such as `{4d6+3d8+2}kh4`. It ranks the single dice of
//! all the member's terms together, and then adds the member's numbers.

use dicevm_vm::{Binary, Fallible, Span, Step};

use super::Checker;
use super::facts::{PoolInfo, TypeInfo};
use crate::ir::{Expr, unnoted};
use crate::syntax::{Kind, Modifier, NodeId, Summand};
use crate::warnings::invalid;

const NOT_A_SUM: &str = "a group of one member keeps or drops single dice, so the member must be dice and numbers joined by `+` or `-`";

impl Checker<'_> {
    /// A trace has two notes for such a group: the ranked dice, and then the list of its one total.
    pub(super) fn ranked_group(
        &mut self,
        id: NodeId,
        member: NodeId,
        ranking: &[Modifier],
    ) -> Fallible<TypeInfo> {
        let site = self.site(id);
        let written = ranking[0].written;
        let summands = self.syntax.summands(member);
        let is_inline_roll = |node: NodeId| {
            self.dialect.has_inline_rolls && matches!(self.syntax[node].kind, Kind::Total { .. })
        };
        // An inline roll is drawn in its place but added last, so then every summand is bound in turn.
        let needs_names = summands
            .iter()
            .any(|it| is_inline_roll(it.node) && self.facts[it.node].value.is_none());
        let is_number: Vec<_> = summands
            .iter()
            .map(|it| is_inline_roll(it.node) || self.facts[it.node].value.is_some())
            .collect();

        let mut all_dice = None;
        let mut numbers = Vec::new();
        let mut bound = Vec::new();
        for (summand, is_number) in summands.into_iter().zip(is_number) {
            let mut part = if is_number {
                self.facts[summand.node]
            } else {
                self.signed_dice(summand, written)?
            };
            if needs_names {
                bound.push(part.expr);
                part.expr = self.ir.load(part.expr, site.span);
            }
            if is_number {
                numbers.push((
                    if summand.is_subtracted {
                        Binary::Subtract
                    } else {
                        Binary::Add
                    },
                    part.expr,
                ));
            } else {
                all_dice = Some(all_dice.map_or(part, |earlier| {
                    self.join(earlier, part, self.syntax[member].span)
                }));
            }
        }
        let mut ranked = all_dice.ok_or_else(|| invalid(written, NOT_A_SUM))?;
        for (index, modifier) in ranking.iter().enumerate() {
            if let Some(doubt) = modifier.doubt {
                self.judge_modifier(doubt, modifier, PoolInfo::list(Some(1)), site.span)?;
            }
            ranked = self.apply(
                ranked,
                modifier,
                false,
                if index + 1 == ranking.len() {
                    site
                } else {
                    unnoted(site.span)
                },
            )?;
        }

        let add =
            |total, (operator, number)| self.ir.binary(operator, total, number, unnoted(site.span));
        let total = numbers.into_iter().fold(ranked.expr, add);
        let total = bound
            .into_iter()
            .rfold(total, |body, value| self.ir.binding(value, body, site.span));
        Ok(Self::pool(
            self.ir.list([total], site),
            PoolInfo::list(Some(1)),
        ))
    }

    fn signed_dice(
        &mut self,
        Summand {
            node,
            is_subtracted,
        }: Summand,
        ranking: Span,
    ) -> Fallible<TypeInfo> {
        if !matches!(self.syntax[node].kind, Kind::Dice { .. }) {
            return Err(invalid(ranking, NOT_A_SUM));
        }
        let mut dice = self.dice_of(node);
        let written = self.syntax[node].span;
        if is_subtracted {
            let subtracted = Expr::Modify {
                pool: dice.expr,
                step: Step::Subtracted,
                written,
                extends_term: false,
            };
            dice.expr = self.ir.add(subtracted, unnoted(written));
        }
        Ok(dice)
    }
}
