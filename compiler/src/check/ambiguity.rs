//! Text that has two likely readings, given its values. Each is refused with both spellings, never
//! guessed at.

use dicevm_vm::{
    Compare, Draw, Explode, Fallible, Mark, Numbering, Reroll, Show, Span, Step, Unique,
};

use super::Checker;
use super::facts::{NodeType, PoolInfo};
use crate::ir::{self, Expr};
use crate::syntax::{KeptEnd, Kind, Modifier, ModifierDoubt, NodeId};
use crate::warnings::ambiguous;

impl Checker<'_> {
    /// `pool` is what the modifiers follow, and `term` is its text with all of them.
    pub(super) fn judge_modifier(
        &self,
        doubt: ModifierDoubt,
        modifier: &Modifier,
        pool: PoolInfo,
        term: Span,
    ) -> Fallible<()> {
        match doubt {
            ModifierDoubt::BareNumber { name, number, end } => {
                self.refuse_bare_number(pool, modifier.step, name, number, end)
            }
            ModifierDoubt::DropAfterPoint { name, amount } => {
                self.refuse_drop_as_die(pool, term, name, amount)
            }
        }
    }

    /// `10d10 >= 8` and `2d6ro < 3`.
    pub(super) fn refuse_spaced_target(
        &self,
        left: NodeId,
        compare: Compare,
        right: NodeId,
    ) -> Fallible<()> {
        let facts = self.facts[left];
        let span = self.syntax[left].span;
        let (Kind::Dice { modifiers, .. }, Some(number)) =
            (self.syntax[left].kind, self.facts[right].value)
        else {
            return Ok(());
        };
        if !self.syntax.is_literal(right) {
            return Ok(());
        }
        if facts.shape != NodeType::Pool
            || !facts
                .pool
                .faces(self.ir)
                .is_some_and(|faces| faces.has(number))
        {
            return Ok(());
        }
        let dice = self.quote(left);
        let point = format!("{}{number}", compare.symbol());
        let touching = match self.syntax[modifiers]
            .iter()
            .rfind(|modifier| lacks_point(modifier.step))
        {
            Some(&Modifier { written, .. }) => {
                let before = self.text.quote(Span {
                    end: written.end,
                    ..span
                });
                let after = self.text.quote(Span {
                    start: written.end,
                    ..span
                });
                format!(
                    "`{before}{point}{after}` to give `{}` a compare point",
                    self.text.quote(written)
                )
            }
            None if facts.pool.is_one_die() => return Ok(()),
            None => format!("`{dice}{point}` to count the dice that meet it"),
        };
        Err(ambiguous(
            span.to(self.syntax[right].span),
            format!(
                "this comparison is ambiguous: write {touching}, or `({dice}){point}` to compare the total"
            ),
        ))
    }

    /// `if 2d6>=5 then`.
    pub(super) fn refuse_target_as_condition(&self, condition: NodeId) -> Fallible<()> {
        let target = self.syntax.unwrapped(condition);
        let facts = self.facts[target];
        let span = self.syntax[target].span;
        let (Kind::Dice { modifiers, .. } | Kind::Modified { modifiers, .. }) =
            self.syntax[target].kind
        else {
            return Ok(());
        };
        if facts.pool.is_one_die() {
            return Ok(());
        }
        for modifier in &self.syntax[modifiers] {
            if let Step::Score(score) = modifier.step {
                let whole = self.quote(target);
                let dice = self.text.quote(Span {
                    end: modifier.written.start,
                    ..span
                });
                let point = format!(
                    "{} {}",
                    score.success.compare.symbol(),
                    self.quote(score.success.number)
                );
                let message = format!(
                    "`{whole}` counts dice, which is ambiguous as a condition: write `{dice} {point}` to compare the total, or `count({whole}) > 0` to ask whether any die meets it"
                );
                return Err(ambiguous(span, message));
            }
        }
        Ok(())
    }

    /// `1d20>1d20`, where `name` is the last `d`.
    fn refuse_drop_as_die(
        &self,
        pool: PoolInfo,
        term: Span,
        name: Span,
        amount: NodeId,
    ) -> Fallible<()> {
        if !pool.is_fixed
            || self.facts[amount]
                .value
                .is_none_or(|dropped| dropped < pool.fewest as i64)
        {
            return Ok(());
        }
        let drop = name.to(self.syntax[amount].span);
        let typed = crate::plain_form(&self.text.quote(Span {
            end: drop.end,
            ..term
        }));
        let end = typed.rfind(['<', '>', '=']).map_or(0, |last| last + 1);
        let (dice, compare) =
            typed[..end].split_at(typed[..end].trim_end_matches(['<', '>', '=']).len());
        let other = &typed[end..];
        let dropped = self.quote(amount);
        let message = format!(
            "`d{dropped}` here would drop every die: write `{dice} {compare} {other}` to compare two rolls"
        );
        Err(ambiguous(drop, message))
    }

    /// `4d6r2` and `3d6!5`. Tools disagree on these, but not on the face that is the default anyway.
    fn refuse_bare_number(
        &self,
        pool: PoolInfo,
        step: Step<NodeId>,
        name: Span,
        number: NodeId,
        end: Option<KeptEnd>,
    ) -> Fallible<()> {
        let default = end.and_then(|end| self.face_at(end, pool));
        if default.is_some() && self.facts[number].value == default {
            return Ok(());
        }
        let modifier = self.text.quote(name);
        let face = self.quote(number);
        let choices = if matches!(step, Step::Draw(Draw::Reroll(Reroll { once: false, .. }))) {
            format!(
                "`r={face}` to reroll that face, `r<={face}` to reroll it and all below, or `ro<={face}` to do that only once"
            )
        } else if end == Some(KeptEnd::Lowest) {
            format!(
                "`{modifier}={face}` for that face alone, or `{modifier}<={face}` for it and all below"
            )
        } else {
            format!(
                "`{modifier}={face}` for that face alone, or `{modifier}>={face}` for it and all above"
            )
        };
        let message = format!("tools disagree on what `{modifier}{face}` means: write {choices}");
        Err(ambiguous(name.to(self.syntax[number].span), message))
    }

    /// The face at one end of a pool's dice. Dice that cannot be seen are taken to count from 1.
    pub(super) fn face_at(&self, end: KeptEnd, pool: PoolInfo) -> Option<i64> {
        let is_signed = pool.term.is_some_and(|term| {
            matches!(
                self.ir[term.roll].expr,
                Expr::Roll {
                    die: ir::TypedDie::Rolled(_, Numbering::Signed),
                    ..
                }
            )
        });
        match (end, pool.faces(self.ir)) {
            (KeptEnd::Lowest, Some(faces)) => Some(faces.low()),
            (KeptEnd::Highest, Some(faces)) => Some(faces.high()),
            (KeptEnd::Lowest, None) if !is_signed => Some(1),
            (KeptEnd::Lowest | KeptEnd::Highest, None) => None,
        }
    }
}

/// Whether a modifier could take a compare point and has none.
fn lacks_point(step: Step<NodeId>) -> bool {
    matches!(
        step,
        Step::Draw(
            Draw::Explode(Explode { when: None, .. })
                | Draw::Reroll(Reroll { when: None, .. })
                | Draw::Unique(Unique { when: None, .. })
        ) | Step::Show(Show::Mark(Mark { when: None, .. }))
    )
}
