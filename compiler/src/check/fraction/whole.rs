//! The ways from a fraction to a whole number.

use dicevm_vm::{Binary, Rounding, Site};

use super::{RationalExpr, Rewriter, Rewritten};
use crate::ir::{Expr, ExprId, unnoted};
use crate::syntax::{Function, NodeId};

/// How a number that may be a fraction becomes a whole one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Whole {
    Rounded(Rounding),
    /// To the nearest, with halves up.
    HalvesUp,
    /// -1, 0 or 1.
    Sign,
    /// It is an error unless it is known to be whole.
    Already,
    /// Rounded down, while a trace notes the fraction itself.
    Shown,
    /// Multiplied by a denominator that serves for every roll.
    Scaled,
}

impl Whole {
    /// What a function does, if it makes a whole number. `round` is as the dialect has it.
    pub fn of(function: Function, round: Whole) -> Option<Self> {
        let all = [
            (Function::Floor, Self::Rounded(Rounding::Down)),
            (Function::Ceil, Self::Rounded(Rounding::Up)),
            (Function::Trunc, Self::Rounded(Rounding::TowardZero)),
            (Function::Round, round),
            (Function::Sign, Self::Sign),
        ];
        all.into_iter()
            .find_map(|(known, whole)| (known == function).then_some(whole))
    }
}

impl Rewriter<'_, '_> {
    pub(super) fn whole_node(&mut self, id: NodeId, how: Whole) -> Rewritten<ExprId> {
        let fraction = match how {
            Whole::Rounded(_) | Whole::Shown => self.last_division(id)?,
            Whole::HalvesUp | Whole::Sign | Whole::Already | Whole::Scaled => self.exactly(id)?,
        };
        Ok(self.whole(fraction, how, self.site))
    }

    pub(super) fn whole(&mut self, fraction: RationalExpr, how: Whole, site: Site) -> ExprId {
        let RationalExpr {
            mut numerator,
            mut denominator,
        } = fraction;
        let rounding = match how {
            Whole::Rounded(rounding) => rounding,
            Whole::HalvesUp => {
                let two = self.constant(2);
                let doubled = self.times(numerator, two);
                numerator = self.apply(Binary::Add, doubled, denominator);
                denominator = self.times(denominator, two);
                Rounding::Down
            }
            Whole::Sign => {
                let at_most_one =
                    self.checker
                        .ir
                        .binary_with(Binary::Min, numerator, 1, unnoted(site.span));
                return self
                    .checker
                    .ir
                    .binary_with(Binary::Max, at_most_one, -1, site);
            }
            Whole::Already if self.value(denominator) != Some(1) => {
                let reason = "a whole number is needed here, and this may be a fraction; round it with `floor`";
                return self
                    .checker
                    .ir
                    .add(Expr::Refused(reason), unnoted(site.span));
            }
            Whole::Already => Rounding::Down,
            Whole::Scaled => unreachable!("a scaled result is not divided"),
            Whole::Shown => {
                [numerator, denominator] = self.noted([numerator, denominator]);
                Rounding::Down
            }
        };
        self.checker
            .ir
            .binary(Binary::Divide(rounding), numerator, denominator, site)
    }

    /// Has a trace note those parts of the result that are rolled, unless it is sure to be whole.
    fn noted(&mut self, parts: [ExprId; 2]) -> [ExprId; 2] {
        let known = parts.map(|part| self.value(part));
        match known {
            [_, Some(1 | -1)] => return parts,
            [Some(numerator), Some(denominator)]
                if numerator.checked_rem(denominator) == Some(0) =>
            {
                return parts;
            }
            _ => self.checker.facts.fraction = Some(known),
        }
        let note = Some(self.checker.syntax.size() as NodeId);
        // Adding 0 gives each an instruction of its own.
        parts.map(|part| {
            self.checker.ir.binary_with(
                Binary::Add,
                part,
                0,
                Site {
                    span: self.span(part),
                    note,
                },
            )
        })
    }
}
