//! Arms of a `match` that would never be taken as they were meant.

use dicevm_vm::{Binary, Fallible};

use super::Review;
use crate::check::choice::Covered;
use crate::syntax::{Arm, Infix, Kind, NodeId, Pattern, Prefix};
use crate::warnings::ambiguous;

impl Review<'_> {
    pub(super) fn refuse_misread_arms(&self, arms: &[Arm]) -> Fallible<()> {
        // What a parameter's arm holds varies, so only the arms of literals are held against one another.
        let mut covered = Covered::default();
        let patterns = arms.iter().flat_map(|arm| {
            self.syntax[arm.patterns]
                .iter()
                .map(move |&pattern| (arm, pattern))
        });
        for (arm, pattern) in patterns {
            if let Pattern::Equal(value) = pattern {
                self.refuse_arm_as_arithmetic(value)?;
            }
            let Some((from, to)) = self.written_ends(pattern) else {
                continue;
            };
            // An `else` after arms that hold everything is only a precaution.
            if pattern != Pattern::Else && covered.holds_all(&(from..=to)) {
                let message = if from > to {
                    format!(
                        "this arm is never taken, since a range goes upward: write `{to}..{from}`"
                    )
                } else if self.syntax[arm.patterns].len() > 1 {
                    "this arm has a value that an earlier part of the `match` holds already"
                        .to_owned()
                } else {
                    "this arm is never taken, since earlier arms hold all that it does; put it before them".to_owned()
                };
                return Err(ambiguous(arm.written, message));
            }
            covered.add(from..=to);
        }
        Ok(())
    }

    /// The lowest and highest that an arm holds, if it is written in literals or a word.
    fn written_ends(&self, pattern: Pattern) -> Option<(i64, i64)> {
        let end = |id: NodeId| match self.syntax[id].kind {
            Kind::Word(_) => self.facts[id].value,
            _ => self.literal(id),
        };
        match pattern {
            Pattern::Else => Some((i64::MIN, i64::MAX)),
            Pattern::Equal(value) => end(value).map(|value| (value, value)),
            Pattern::Between(from, to) => from
                .map_or(Some(i64::MIN), end)
                .zip(to.map_or(Some(i64::MAX), end)),
        }
    }

    /// `7-9` and `7 or 11`, each of which would be worked out to one number.
    fn refuse_arm_as_arithmetic(&self, value: NodeId) -> Fallible<()> {
        let inner = self.syntax.unwrapped(value);
        let message = if let Some((from, to)) = self.dashed_range(inner) {
            // Tables for a d100 write 100 as `00`.
            let to = if to == 0 && from > 0 { 100 } else { to };
            format!(
                "`{}` would subtract: write `{}..{}` for a range",
                self.quote(inner),
                from.min(to),
                from.max(to)
            )
        } else if matches!(
            self.syntax[inner].kind,
            Kind::Infix {
                operator: Infix::And | Infix::Or | Infix::Apply(Binary::Compare(_)),
                ..
            } | Kind::Prefix(Prefix::Not, _)
        ) {
            format!(
                "`{}` is a test, so this arm would hold only 1 or 0; put `|` between the values, as in `match(2d6, 7 | 11: 1, else: 0)`",
                self.quote(inner)
            )
        } else {
            return Ok(());
        };
        Err(ambiguous(self.span(value), message))
    }
}
