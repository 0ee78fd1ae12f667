//! Text that is valid here, but was more likely written for another tool, where it means something else.

use dicevm_vm::{
    Binary, Compare, Draw, Fallible, Mark, Point, RerollAbove, Score, Selection, Show, Span, Step,
    TakenPart,
};

use super::Review;
use crate::check::facts::{NodeType, PoolInfo};
use crate::syntax::{Infix, Kind, Modifier, ModifierDoubt, NodeId, OperatorDoubt};
use crate::warnings::ambiguous;

impl Review<'_> {
    /// Looks at one of `all` the modifiers of the node `id`, which is applied to `pool`.
    #[inline]
    pub(super) fn judge_other_tools_meaning(
        &mut self,
        id: NodeId,
        pool: PoolInfo,
        modifier: &Modifier,
        all: &[Modifier],
    ) -> Fallible<()> {
        if let Some(ModifierDoubt::DropAfterPoint { name, amount }) = modifier.doubt {
            return self.refuse_roll_as_target(name, amount);
        }
        match modifier.step {
            Step::Show(Show::Mark(Mark {
                when: Some(point), ..
            })) => self.warn_of_mark(pool, point, modifier.written),
            Step::Score(score) => self.warn_of_e(pool, score, modifier.written),
            Step::Draw(Draw::RerollAbove(RerollAbove { face: None })) => {
                self.refuse_rr_with_point(modifier, all)?
            }
            Step::Draw(Draw::Reroll(_)) if modifier.doubt.is_some() => {
                self.refuse_capped_reroll(modifier, all)?
            }
            Step::Select(Selection::Take {
                part: TakenPart::Middle,
                amount: None,
            }) => self.refuse_m_pair(id, modifier)?,
            _ => {}
        }
        Ok(())
    }

    /// The target among `all` the modifiers that is written as a comparison and starts `at` this byte.
    fn target_at(&self, at: u32, all: &[Modifier]) -> Option<(Compare, Span)> {
        let next = all.iter().find(|next| next.written.start == at)?;
        let Step::Score(score) = next.step else {
            return None;
        };
        if self.plain(next.written).starts_with(char::is_alphabetic) {
            return None;
        }
        Some((score.success.compare, next.written))
    }

    /// `8d10>1d6`, where `name` is the last `d`. No die has one side, so `4d6r=1d1` plainly drops one.
    fn refuse_roll_as_target(&self, name: Span, amount: NodeId) -> Fallible<()> {
        if self.literal(amount) == Some(1) {
            return Ok(());
        }
        let drop = name.to(self.span(amount));
        let amount = self.quote(amount);
        let message = format!(
            "`d{amount}` would drop dice here, but looks like part of a roll: put that roll in parentheses, as in `>(1d{amount})`, or write `dl{amount}` to drop dice"
        );
        Err(ambiguous(drop, message))
    }

    /// `4d6rr<3`.
    fn refuse_rr_with_point(&self, reroll: &Modifier, all: &[Modifier]) -> Fallible<()> {
        let Some((_, target)) = self.target_at(reroll.written.end, all) else {
            return Ok(());
        };
        let point = self.plain(target);
        let message = format!(
            "`rr{point}` is `rr` and then a target here, but rerolls on `{point}` in `foundry` and `d20`: write `r{point}` to reroll, or `rr1{point}` to count dice"
        );
        Err(ambiguous(reroll.written.to(target), message))
    }

    /// `2d6r1=1`. Nobody caps a reroll of high faces, so `10d10r1>=8` plainly rerolls ones and then counts.
    fn refuse_capped_reroll(&self, reroll: &Modifier, all: &[Modifier]) -> Fallible<()> {
        let Some((Compare::Equal | Compare::Less | Compare::AtMost, target)) =
            self.target_at(reroll.written.end, all)
        else {
            return Ok(());
        };
        let written = self.plain(reroll.written);
        let letters = written.trim_end_matches(|last: char| !last.is_alphabetic());
        let point = self.plain(target);
        let message = format!(
            "`{written}{point}` is a reroll and then a target here, but a reroll with a cap in `foundry`: write `ro{point}` to reroll with no cap, or `{letters}=1{point}` to count dice"
        );
        Err(ambiguous(reroll.written.to(target), message))
    }

    /// `6d6mt` and `3d6ms<10`, which start with the `m` that keeps the middle dice of the node `id`.
    fn refuse_m_pair(&self, id: NodeId, middle: &Modifier) -> Fallible<()> {
        let rest = self.plain(Span {
            start: middle.written.start,
            ..self.span(id)
        });
        let meaning = if rest.starts_with("mt") {
            "`mt` keeps the middle dice here, but counts matching faces in `roll20`: write `count(sets(…) >= 2)` for that"
        } else if rest
            .strip_prefix("ms")
            .is_some_and(|after| after.starts_with(['<', '>', '=']))
        {
            "`ms` keeps the middle dice here, but is the margin of success in `foundry`: subtract the target for that"
        } else {
            return Ok(());
        };
        Err(ambiguous(
            middle.written,
            format!("{meaning}, or write `m` alone to keep the middle dice"),
        ))
    }

    /// `6d6x5`, which multiplies here and explodes in other tools.
    pub(super) fn refuse_x_before_face(&self, product: NodeId) -> Fallible<()> {
        let Kind::Infix {
            left,
            right,
            written,
            doubt: Some(OperatorDoubt::TouchingX),
            ..
        } = self.syntax[product].kind
        else {
            return Ok(());
        };
        let Some(face) = self.literal(right) else {
            return Ok(());
        };
        let Some(faces) = self.written_faces(self.facts[left].pool) else {
            return Ok(());
        };
        let is_in_upper_half =
            2 * i128::from(face) >= i128::from(faces.low()) + i128::from(faces.high());
        if self.facts[left].shape != NodeType::Pool || !faces.has(face) || !is_in_upper_half {
            return Ok(());
        }
        let dice = self.quote(left);
        let message = format!(
            "`x{face}` multiplies here, but explodes in other tools: write `{dice}*{face}` to multiply, or `{dice}!>={face}` to explode"
        );
        Err(ambiguous(written.to(self.span(right)), message))
    }

    /// `1d8x3=8`.
    pub(super) fn refuse_capped_explosion(&self, comparison: NodeId) -> Fallible<()> {
        let Kind::Infix {
            left: product,
            right: face,
            written,
            ..
        } = self.syntax[comparison].kind
        else {
            return Ok(());
        };
        let Kind::Infix {
            operator: Infix::Apply(Binary::Multiply),
            left,
            right,
            doubt,
            ..
        } = self.syntax[product].kind
        else {
            return Ok(());
        };
        let touches =
            doubt == Some(OperatorDoubt::TouchingX) && self.span(right).end == written.start;
        // `3d6x5>=60` is about the product, since 60 is no face.
        let faces = self.written_faces(self.facts[left].pool);
        let is_no_face = self
            .literal(face)
            .zip(faces)
            .is_some_and(|(face, faces)| !faces.has(face));
        if !touches || is_no_face || self.facts[left].shape != NodeType::Pool {
            return Ok(());
        }
        let dice = self.quote(left);
        let factor = self.quote(right);
        let point = format!("{}{}", self.plain(written), self.quote(face));
        let message = format!(
            "`x{factor}{point}` multiplies and compares here, but explodes with a cap in `foundry`: write `{dice}!{point}` to explode, or `{dice}*{factor}{point}` to multiply"
        );
        Err(ambiguous(written, message))
    }

    /// `1d100cs<21`. It only marks dice, as it is defined to, but so many of them that a count may have been meant.
    fn warn_of_mark(&mut self, pool: PoolInfo, point: Point<NodeId>, written: Span) {
        let Some(faces) = pool.faces(self.ir) else {
            return;
        };
        let Some(number) = self.facts[point.number].value else {
            return;
        };
        let marked_faces = faces.passing(point.map(|_| number).test());
        let is_like_a_target =
            2 * u128::from(marked_faces) >= faces.size().into() || faces.size() == 100;
        if is_like_a_target && marked_faces < faces.size() {
            let mark = self.plain(written);
            let point = format!("{}{number}", point.compare.symbol());
            self.warnings.add(written, || {
                format!(
                    "`{mark}` only marks dice here, but counts them in `foundry`: write `{point}` in its place to count"
                )
            });
        }
    }

    /// `2d8e8`, which counts dice, as it is defined to.
    fn warn_of_e(&mut self, pool: PoolInfo, score: Score<NodeId>, written: Span) {
        let Some(top) = pool.faces(self.ir).map(|faces| faces.high()) else {
            return;
        };
        if self.facts[score.success.number].value == Some(top)
            && self.plain(written).starts_with('e')
        {
            self.warnings.add(written, || {
                format!("`e{top}` counts dice here, but explodes in `d20`: write `!` to explode, or `={top}` to count")
            });
        }
    }
}
