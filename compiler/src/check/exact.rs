//! The dialects in which all arithmetic is exact.
//!
//! A node that may be a fraction is left as it is until something needs a whole number of it: a count, a modifier or
//! the total. It is then *made whole*: `fraction` works it out and rounds it, and from there on it is a plain number.

use dicevm_vm::{
    Binary, Compare, Draw, Explode, FailureRule, Mark, Point, Reroll, Rounding, Score, Show, Site,
    Step,
};

use super::Checker;
use super::facts::{Fractional, TypeInfo};
use super::fraction::Whole;
use crate::dialect::ExactArithmetic;
use crate::ir::{ExprId, unnoted};
use crate::syntax::{Function, Infix, Kind, Modifier, NodeId, Prefix, WrittenDie};

impl Checker<'_> {
    /// Whether a node may be a fraction, given its operands.
    pub(super) fn fractions_in(&self, id: NodeId) -> Fractional {
        let has_fraction = |node: NodeId| self.facts[node].fractions != Fractional::None;
        let operands = self.syntax.operands(id);
        let any_operand = operands.iter().copied().any(has_fraction);
        let may_be_fraction = match self.syntax[id].kind {
            Kind::Decimal { .. }
            | Kind::Infix {
                operator: Infix::Apply(Binary::Divide(_)),
                ..
            } => true,
            Kind::Infix {
                operator: Infix::Apply(Binary::Power),
                ..
            }
            | Kind::Call(Function::Pow, _) => {
                any_operand
                    || self.facts[operands[1]]
                        .value
                        .is_some_and(|exponent| exponent < 0)
            }
            Kind::Group { ranking, .. } => any_operand && self.syntax[ranking].is_empty(),
            Kind::Parentheses(_)
            | Kind::Prefix(..)
            | Kind::Total { .. }
            | Kind::Use { .. }
            | Kind::Modified { .. }
            | Kind::Infix {
                operator: Infix::Apply(_),
                ..
            }
            | Kind::Call(Function::Abs | Function::Min | Function::Max, _) => any_operand,
            Kind::Number(_)
            | Kind::Parameter(_)
            | Kind::Dice { .. }
            | Kind::Infix { .. }
            | Kind::Call(..)
            | Kind::Name { .. }
            | Kind::List(_)
            | Kind::If { .. }
            | Kind::Let { .. }
            | Kind::Hoisted { .. }
            | Kind::Word(_)
            | Kind::Record(_)
            | Kind::Field { .. }
            | Kind::Bound { .. }
            | Kind::Given { .. }
            | Kind::Copies { .. }
            | Kind::For { .. }
            | Kind::Loop { .. }
            | Kind::Match { .. } => false,
        };
        if may_be_fraction {
            Fractional::Some
        } else {
            Fractional::None
        }
    }

    /// Rounds those operands of a node that must be whole.
    pub(super) fn round_operands(&mut self, id: NodeId, exact: &ExactArithmetic) {
        let syntax = self.syntax;
        if let Kind::Dice {
            count,
            die,
            modifiers,
            ..
        } = syntax[id].kind
        {
            count
                .into_iter()
                .for_each(|count| self.make_whole(count, exact.counts));
            match die {
                WrittenDie::Sides(sides, _) => self.make_whole(sides, exact.counts),
                WrittenDie::Custom(faces) => syntax[faces]
                    .iter()
                    .for_each(|&face| self.make_whole(face, Whole::Already)),
                WrittenDie::Fate { .. } => {}
            }
            self.round_numbers(&syntax[modifiers], exact, true);
        } else if let Kind::Modified { pool, modifiers } = syntax[id].kind {
            self.round_numbers(
                &syntax[modifiers],
                exact,
                self.facts[pool].fractions == Fractional::None,
            );
        } else if let Kind::Group { members, ranking } = syntax[id].kind
            && let [
                Modifier {
                    step: Step::Select(_),
                    ..
                },
                ..,
            ] = syntax[ranking]
        {
            self.round_numbers(&syntax[ranking], exact, true);
            syntax
                .summands(syntax[members][0])
                .iter()
                .for_each(|summand| self.make_whole(summand.node, Whole::Already));
        } else if let Kind::Call(Function::Matches(_), arguments) = syntax[id].kind {
            syntax[arguments][1..]
                .iter()
                .for_each(|&number| self.make_whole(number, Whole::Already));
        }
    }

    /// A compare point can be rounded to one that the same elements meet, if those `are_whole`.
    fn round_numbers(&mut self, modifiers: &[Modifier], exact: &ExactArithmetic, are_whole: bool) {
        for modifier in modifiers {
            for Point { compare, number } in points_of(modifier.step)
                .into_iter()
                .flatten()
                .filter(|_| are_whole)
            {
                match compare {
                    Compare::AtMost | Compare::Greater => {
                        self.make_whole(number, Whole::Rounded(Rounding::Down))
                    }
                    Compare::AtLeast | Compare::Less => {
                        self.make_whole(number, Whole::Rounded(Rounding::Up))
                    }
                    Compare::Equal | Compare::NotEqual => {}
                }
            }
            let how = if matches!(modifier.step, Step::Select(_)) {
                exact.counts
            } else {
                Whole::Already
            };
            modifier
                .step
                .numbers()
                .for_each(|number| self.make_whole(number, how));
        }
    }

    /// Makes a node a whole number, if it may be a fraction.
    pub(super) fn make_whole(&mut self, id: NodeId, how: Whole) {
        if self.facts[id].fractions == Fractional::None {
            return;
        }
        // A roll's tree has no nodes for these, so the result goes on what they hold.
        let inside = |&node: &NodeId| {
            if let Kind::Parentheses(inner)
            | Kind::Prefix(Prefix::Plus, inner)
            | Kind::Use { body: inner, .. } = self.syntax[node].kind
            {
                Some(inner)
            } else {
                None
            }
        };
        let nest: Vec<_> = std::iter::successors(Some(id), inside).collect();
        let core = nest[nest.len() - 1];
        let whole = self.rounded(core, how, self.site(core));
        for node in nest {
            self.facts.nodes[node as usize] = TypeInfo {
                is_rounded: node == core,
                ..self.number(whole)
            };
        }
    }

    /// An operator on whole numbers, as the dialect means it.
    #[inline]
    pub(super) fn operate(
        &mut self,
        operator: Binary,
        left: ExprId,
        right: ExprId,
        site: Site,
    ) -> ExprId {
        if operator != Binary::Remainder
            || !self
                .dialect
                .exact
                .as_ref()
                .is_some_and(|it| it.remainder_follows_dividend)
        {
            return self.ir.binary(operator, left, right, site);
        }
        let inner = unnoted(site.span);
        let span = self.ir[right].site.span;
        let values = [left, right].map(|value| self.ir.total(value, span));
        let [dividend, divisor, factor, whole] =
            [0, 1, 1, 0].map(|side| self.ir.load(values[side], span));
        let quotient = self.ir.binary(
            Binary::Divide(Rounding::TowardZero),
            dividend,
            divisor,
            inner,
        );
        let multiple = self.ir.binary(Binary::Multiply, quotient, factor, inner);
        let remainder = self.ir.binary(Binary::Subtract, whole, multiple, site);
        values.into_iter().rfold(remainder, |body, value| {
            self.ir.binding(value, body, site.span)
        })
    }
}

fn points_of(step: Step<NodeId>) -> [Option<Point<NodeId>>; 2] {
    if let Step::Score(Score {
        success, failure, ..
    }) = step
    {
        [
            Some(success),
            if let FailureRule::When(when) = failure {
                Some(when)
            } else {
                None
            },
        ]
    } else if let Step::Draw(
        Draw::Explode(Explode { when, .. }) | Draw::Reroll(Reroll { when, .. }),
    )
    | Step::Show(Show::Mark(Mark { when, .. })) = step
    {
        [when, None]
    } else {
        [None, None]
    }
}
