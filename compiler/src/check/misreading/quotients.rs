//! Each division rounds down where it stands. These are the places where its fraction was meant to be kept.

use dicevm_vm::{Binary, Fallible};

use super::Review;
use crate::check::facts::Fractional;
use crate::syntax::{Function, Infix, Kind, NodeId, Prefix};
use crate::warnings::ambiguous;

impl Review<'_> {
    /// `8d6*(1/2)` and `(@hp/100)*2d8`, where a `factor` that needs no roll has been rounded before it multiplies.
    /// A rolled one, as in `(1d6/2)*10`, is a die of its own and is left alone.
    pub(super) fn refuse_rounded_factor(
        &self,
        product: NodeId,
        factor: NodeId,
        other: NodeId,
    ) -> Fallible<()> {
        if self.outlines[factor].rounding.is_none() || self.facts[factor].value.is_none() {
            return Ok(());
        }
        let message = if let Some(step) = self.rounding_written_in(factor) {
            let rounded = self.quote(step);
            let rounded_last = match self.syntax[step].kind {
                Kind::Infix {
                    operator: Infix::Apply(Binary::Divide(_)),
                    left,
                    right,
                    ..
                } if step == self.syntax.unwrapped(factor) => {
                    format!(
                        "{}*{}/{}",
                        self.quote(other),
                        self.quote(left),
                        self.quote(right)
                    )
                }
                _ => format!("floor({})", self.quote(product)),
            };
            format!(
                "`{rounded}` would round down before it multiplies: write `{rounded_last}` to round last, or `floor({rounded})` to round first"
            )
        } else if let Some(step) = self.fraction_named_by(factor, other) {
            let name = self.quote(factor);
            let rounded = self.quote(step);
            format!(
                "`{name}` is `{rounded}`, which would round down before it multiplies: multiply first and divide last, as in `8d6*1/2`, or write `floor({name})` to round first"
            )
        } else {
            return Ok(());
        };
        Err(ambiguous(self.span(factor), message))
    }

    /// The step that rounds in the text of a `factor`, under its parentheses, signs and sums: `(1 + @bonus/100)`.
    fn rounding_written_in(&self, factor: NodeId) -> Option<NodeId> {
        let mut waiting = vec![factor];
        while let Some(id) = waiting.pop() {
            if self.outlines[id].rounding == Some(id) {
                return Some(id);
            }
            match self.syntax[id].kind {
                Kind::Parentheses(inner) | Kind::Prefix(Prefix::Plus | Prefix::Minus, inner) => {
                    waiting.push(inner)
                }
                Kind::Infix {
                    operator: Infix::Apply(Binary::Add | Binary::Subtract),
                    left,
                    right,
                    ..
                } => {
                    waiting.extend([right, left]);
                }
                _ => {}
            }
        }
        None
    }

    /// The step that rounds, where a `factor` is a name for it that is likely to be a share of the `other` factor.
    /// A name such as `modifier(15)`, for `(score - 10)/2`, is a whole number in its own right when it scales a constant.
    fn fraction_named_by(&self, factor: NodeId, other: NodeId) -> Option<NodeId> {
        let origin = self.outlines[factor].origin;
        let is_share =
            self.facts[other].value.is_none() || self.outlines[origin].is_literal_arithmetic;
        if is_share && self.outlines[origin].rounding == Some(origin) {
            Some(origin)
        } else {
            None
        }
    }

    /// `def half(x) = x/2; ceil(half(5))`, where the `function` has nothing left to round.
    pub(super) fn refuse_rounding_too_late(
        &self,
        function: Function,
        argument: NodeId,
    ) -> Fallible<()> {
        let Some(step) = self.outlines[argument].rounding else {
            return Ok(());
        };
        if self.facts[argument].fractions != Fractional::None {
            return Ok(());
        }
        let name = function.name();
        let rounded = self.quote(step);
        let message = format!(
            "`{rounded}` has rounded down before `{name}` sees it, since a fraction does not pass through a name or a branch: write `{name}({rounded})` where it stands, and leave this `{name}` out"
        );
        Err(ambiguous(self.span(argument), message))
    }
}
