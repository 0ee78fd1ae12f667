//! Exact arithmetic, rewritten as whole numerators and denominators. The VM has no fractions.
//!
//! `floor(a/2 + b/3)` becomes `(3a + 2b) / 6`. While denominators are constants, each rolled operand
//! is used once and in its place. A rolled denominator is needed twice, so it must be bound by a
//! `Let`. That would roll it before the operands to its left, so the rewriting then starts again and
//! binds every rolled operand, in order.

mod digits;
mod groups;
mod scaled;
mod whole;

use dicevm_vm::{Binary, Rounding, Site, Span, Unary};
use num_integer::Integer;

pub use self::digits::convergents;
use self::groups::EachDie;
pub use self::scaled::Denominator;
pub(crate) use self::whole::Whole;
use super::Checker;
use super::facts::{Fractional, NodeType};
use crate::ir::{Expr, ExprId, unnoted};
use crate::syntax::{Function, Infix, Kind, NodeId, Prefix};

const DIVIDE: Binary = Binary::Divide(Rounding::Down);
const DOWN: Whole = Whole::Rounded(Rounding::Down);

/// The denominator is always above 0, and may be used any number of times.
#[derive(Clone, Copy)]
struct RationalExpr {
    numerator: ExprId,
    denominator: ExprId,
}

/// A rolled value is needed twice, so the rewriting must start again.
struct NeedsNames;

type Rewritten<T> = Result<T, NeedsNames>;

/// Which operands are worked out exactly too. The others are whole numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RationalExtent {
    /// All that have a division or a decimal in them.
    AllFractions,
    Decimals,
}

struct Rewriter<'a, 'b> {
    checker: &'a mut Checker<'b>,
    /// Of the result.
    site: Site,
    reach: RationalExtent,
    /// The values to bind, in the order in which they are rolled. `None` on the first try.
    bound: Option<Vec<ExprId>>,
    each_die: Option<EachDie>,
    /// Whether a small rolled divisor gives way to a constant multiple of all its values.
    clears_divisors: bool,
}

impl<'b> Checker<'b> {
    /// The node `id` worked out exactly, and then made whole.
    pub(super) fn rounded(&mut self, id: NodeId, how: Whole, site: Site) -> ExprId {
        let id = self.syntax.unwrapped(id);
        if how == Whole::Scaled {
            return self.scaled(id, site);
        }
        self.rewrite(site, RationalExtent::AllFractions, |rewriter| {
            rewriter.whole_node(id, how)
        })
    }

    /// A product or quotient with a decimal, worked out exactly and rounded down.
    pub(super) fn scaled_by_decimal(&mut self, id: NodeId) -> ExprId {
        self.rewrite(self.site(id), RationalExtent::Decimals, |rewriter| {
            rewriter.whole_node(id, DOWN)
        })
    }

    /// `left // right`.
    pub(super) fn floor_divided(&mut self, left: NodeId, right: NodeId, site: Site) -> ExprId {
        self.rewrite(site, RationalExtent::AllFractions, |rewriter| {
            let left = rewriter.exactly(left)?;
            let right = rewriter.exactly(right)?;
            let quotient = rewriter.crosswise(left, right);
            Ok(rewriter.whole(quotient, DOWN, site))
        })
    }

    fn rewrite(
        &mut self,
        site: Site,
        reach: RationalExtent,
        work: impl Fn(&mut Rewriter<'_, 'b>) -> Rewritten<ExprId>,
    ) -> ExprId {
        let mut rewriter = Rewriter::new(self, site, reach);
        loop {
            match work(&mut rewriter) {
                Ok(result) => return rewriter.with_names(result),
                Err(NeedsNames) => rewriter.bound = Some(Vec::new()),
            }
        }
    }
}

impl<'a, 'b> Rewriter<'a, 'b> {
    fn new(checker: &'a mut Checker<'b>, site: Site, reach: RationalExtent) -> Self {
        Self {
            checker,
            site,
            reach,
            bound: None,
            each_die: None,
            clears_divisors: false,
        }
    }

    /// `result`, after the values that it shares have been bound.
    fn with_names(&mut self, result: ExprId) -> ExprId {
        let bound = self.bound.take().into_iter().flatten();
        bound.rfold(result, |body, value| {
            self.checker.ir.binding(value, body, self.site.span)
        })
    }

    /// A quotient whose denominator may be used only once, and may have either sign.
    fn crosswise(&mut self, left: RationalExpr, right: RationalExpr) -> RationalExpr {
        let numerator = self.times(left.numerator, right.denominator);
        let denominator = self.times(right.numerator, left.denominator);
        RationalExpr {
            numerator,
            denominator: self.placed(denominator, self.span(right.numerator)),
        }
    }

    /// What is divided and rounded in the end. This one denominator is used once, and may have
    /// either sign, so a rolled divisor here needs no name.
    fn last_division(&mut self, id: NodeId) -> Rewritten<RationalExpr> {
        let Kind::Infix {
            operator: Infix::Apply(operator),
            left,
            right,
            ..
        } = self.checker.syntax[id].kind
        else {
            return self.exactly(id);
        };
        if operator != DIVIDE && self.reach == RationalExtent::AllFractions {
            return self.exactly(id);
        }
        if self.reach == RationalExtent::AllFractions {
            self.mark_as_exact(id);
        }
        let left = self.exactly(left)?;
        let right = self.exactly(right)?;
        if operator == DIVIDE {
            return Ok(self.crosswise(left, right));
        }
        let product = self.combine(operator, left, right)?;
        Ok(self.reduced(product))
    }

    /// Works a node out, operands first, on a stack of our own since chains can be long.
    fn exactly(&mut self, root: NodeId) -> Rewritten<RationalExpr> {
        enum RationalTask {
            Enter(NodeId),
            Leave { id: NodeId, first_operand: usize },
        }
        let mut visits = vec![RationalTask::Enter(root)];
        let mut results = Vec::new();
        while let Some(visit) = visits.pop() {
            match visit {
                RationalTask::Enter(id) if self.is_exact_step(id) => {
                    self.mark_as_exact(id);
                    visits.push(RationalTask::Leave {
                        id,
                        first_operand: results.len(),
                    });
                    visits.extend(
                        self.checker
                            .syntax
                            .operands(id)
                            .into_iter()
                            .rev()
                            .map(RationalTask::Enter),
                    );
                }
                RationalTask::Enter(id) => results.push(self.whole_operand(id)?),
                RationalTask::Leave { id, first_operand } => {
                    let result = self.step(id, &results[first_operand..])?;
                    results.truncate(first_operand);
                    let mut result = self.reduced(result);
                    result.numerator = self.placed(result.numerator, self.checker.syntax[id].span);
                    results.push(result);
                }
            }
        }
        Ok(results[0])
    }

    fn is_exact_step(&self, id: NodeId) -> bool {
        let span = |node: NodeId| self.checker.syntax[node].span;
        let holds = |term: NodeId| id > term && span(id).start <= span(term).start;
        match self.checker.facts[id].fractions {
            _ if self.each_die.as_ref().is_some_and(|each| holds(each.term)) => true,
            Fractional::None => false,
            Fractional::Decimal => true,
            Fractional::Some => self.reach == RationalExtent::AllFractions,
        }
    }

    fn mark_as_exact(&mut self, id: NodeId) {
        let facts = &mut self.checker.facts.nodes[id as usize];
        facts.is_exact_step = true;
        facts.shape = NodeType::Number;
    }

    fn whole_operand(&mut self, id: NodeId) -> Rewritten<RationalExpr> {
        let total = self.checker.total_as_written(id);
        let numerator = match &mut self.each_die {
            Some(each) => {
                let (rolled, read) = if id == each.term {
                    (self.checker.expr(id), each.element)
                } else {
                    (total, total)
                };
                if self.checker.ir.value(rolled).is_none() {
                    each.rolled.push(rolled);
                }
                self.checker.ir.load(read, self.site.span)
            }
            None if self.bound.is_some() => self.share(total)?,
            None => total,
        };
        Ok(RationalExpr {
            numerator,
            denominator: self.constant(1),
        })
    }

    fn step(&mut self, id: NodeId, operands: &[RationalExpr]) -> Rewritten<RationalExpr> {
        let syntax = self.checker.syntax;
        match syntax[id].kind {
            Kind::Decimal {
                numerator,
                denominator,
            } => Ok(self.decimal(numerator, denominator)),
            Kind::Group { .. } => self.group(id, operands),
            Kind::Modified { modifiers, .. } => {
                Ok(self.modified(id, operands[0], &syntax[modifiers], &operands[1..]))
            }
            Kind::Call(function, _) => self.call(function, operands),
            Kind::Prefix(Prefix::Minus, _) => {
                Ok(self.with_sign_changed(Unary::Negate, operands[0]))
            }
            Kind::Infix {
                operator: Infix::Apply(operator),
                ..
            } => self.combine(operator, operands[0], operands[1]),
            Kind::Parentheses(_) | Kind::Prefix(..) | Kind::Total { .. } | Kind::Use { .. } => {
                Ok(operands[0])
            }
            Kind::Number(_)
            | Kind::Parameter(_)
            | Kind::Word(_)
            | Kind::Name { .. }
            | Kind::Bound { .. }
            | Kind::Given { .. }
            | Kind::Copies { .. }
            | Kind::Dice { .. }
            | Kind::Infix { .. }
            | Kind::List(_)
            | Kind::If { .. }
            | Kind::Let { .. }
            | Kind::Hoisted { .. }
            | Kind::Record(_)
            | Kind::Field { .. }
            | Kind::For { .. }
            | Kind::Loop { .. }
            | Kind::Match { .. } => {
                unreachable!("it is a whole operand, and no step of the arithmetic")
            }
        }
    }

    fn call(&mut self, function: Function, operands: &[RationalExpr]) -> Rewritten<RationalExpr> {
        let first = operands[0];
        if let Some(how) = Whole::of(function, self.checker.dialect.round()) {
            let numerator = self.whole(first, how, unnoted(self.site.span));
            return Ok(RationalExpr {
                numerator,
                denominator: self.constant(1),
            });
        }
        if function == Function::Abs {
            return Ok(self.with_sign_changed(Unary::Abs, first));
        }
        let operators = [
            (Function::Pow, Binary::Power),
            (Function::Min, Binary::Min),
            (Function::Max, Binary::Max),
        ];
        let (_, operator) = operators
            .into_iter()
            .find(|(known, _)| *known == function)
            .expect("it keeps fractions");
        operands[1..]
            .iter()
            .try_fold(first, |result, &next| self.combine(operator, result, next))
    }

    fn with_sign_changed(&mut self, operator: Unary, operand: RationalExpr) -> RationalExpr {
        RationalExpr {
            numerator: self.change(operator, operand.numerator),
            ..operand
        }
    }

    fn combine(
        &mut self,
        operator: Binary,
        left: RationalExpr,
        right: RationalExpr,
    ) -> Rewritten<RationalExpr> {
        let RationalExpr {
            numerator,
            denominator,
        } = match operator {
            Binary::Multiply if let Some(product) = self.product_with_fewer_digits(left, right) => {
                product
            }
            Binary::Multiply => RationalExpr {
                numerator: self.times(left.numerator, right.numerator),
                denominator: self.times(left.denominator, right.denominator),
            },
            Binary::Divide(_) if let Some(quotient) = self.quotient_by_small_roll(left, right) => {
                quotient
            }
            Binary::Divide(_) => self.quotient(left, right)?,
            Binary::Power => self.power(left, right)?,
            Binary::Add
            | Binary::Subtract
            | Binary::Remainder
            | Binary::Min
            | Binary::Max
            | Binary::Compare(_) => self.over_common_denominator(operator, left, right),
        };
        Ok(RationalExpr {
            numerator,
            denominator: self.share(denominator)?,
        })
    }

    fn quotient(&mut self, left: RationalExpr, right: RationalExpr) -> Rewritten<RationalExpr> {
        let divisor = self.share(right.numerator)?;
        let size = self.change(Unary::Abs, divisor);
        // This is also what refuses a divisor of 0.
        let sign = self.apply(DIVIDE, divisor, size);
        let factor = self.times(sign, right.denominator);
        // With a divisor of 0 the numerator fails, and the denominator must stay above 0.
        let size = if self.value(size) == Some(0) {
            self.constant(1)
        } else {
            size
        };
        Ok(RationalExpr {
            numerator: self.times(left.numerator, factor),
            denominator: self.times(left.denominator, size),
        })
    }

    fn power(
        &mut self,
        mut base: RationalExpr,
        mut exponent: RationalExpr,
    ) -> Rewritten<RationalExpr> {
        if self.checker.dialect.exact.is_some()
            && self
                .value(exponent.numerator)
                .is_some_and(|exponent| exponent < 0)
        {
            let one = RationalExpr {
                numerator: self.constant(1),
                denominator: self.constant(1),
            };
            base = self.combine(DIVIDE, one, base)?;
            exponent.numerator = self.change(Unary::Negate, exponent.numerator);
        }
        let mut exponent = if self.value(exponent.denominator) == Some(1) {
            exponent.numerator
        } else {
            let reason = "an exponent must be a whole number; round it first with `floor`";
            let refused = self
                .checker
                .ir
                .add(Expr::Refused(reason), unnoted(self.site.span));
            self.share(refused)?
        };
        let mut denominator = base.denominator;
        if self.value(denominator) != Some(1) {
            exponent = self.share(exponent)?;
            denominator = self.apply(Binary::Power, denominator, exponent);
        }
        Ok(RationalExpr {
            numerator: self.apply(Binary::Power, base.numerator, exponent),
            denominator,
        })
    }

    fn over_common_denominator(
        &mut self,
        operator: Binary,
        left: RationalExpr,
        right: RationalExpr,
    ) -> RationalExpr {
        let (left_scale, right_scale) = match self
            .value(left.denominator)
            .zip(self.value(right.denominator))
        {
            Some((left, right)) => (
                self.constant(right / left.gcd(&right)),
                self.constant(left / left.gcd(&right)),
            ),
            None => (right.denominator, left.denominator),
        };
        let scaled_left = self.times(left.numerator, left_scale);
        let scaled_right = self.times(right.numerator, right_scale);
        let is_whole = matches!(operator, Binary::Compare(_));
        RationalExpr {
            numerator: self.apply(operator, scaled_left, scaled_right),
            denominator: if is_whole {
                self.constant(1)
            } else {
                self.times(left.denominator, left_scale)
            },
        }
    }

    fn reduced(&mut self, fraction: RationalExpr) -> RationalExpr {
        let Some((numerator, denominator)) = self
            .value(fraction.numerator)
            .zip(self.value(fraction.denominator))
        else {
            return fraction;
        };
        let common = (numerator % denominator).gcd(&denominator);
        RationalExpr {
            numerator: self.constant(numerator / common),
            denominator: self.constant(denominator / common),
        }
    }

    /// Gives a constant its place in the text, where an error will point if it is a divisor of 0.
    fn placed(&mut self, id: ExprId, span: Span) -> ExprId {
        self.value(id)
            .map_or(id, |value| self.checker.ir.constant(value, span))
    }

    /// An expression for the value of `id` that may be used any number of times.
    fn share(&mut self, id: ExprId) -> Rewritten<ExprId> {
        if matches!(
            self.checker.ir[id].expr,
            Expr::Constant(_) | Expr::Load { .. }
        ) {
            return Ok(id);
        }
        self.bound.as_mut().ok_or(NeedsNames)?.push(id);
        Ok(self.checker.ir.load(id, self.span(id)))
    }

    fn value(&self, id: ExprId) -> Option<i64> {
        self.checker.ir.value(id)
    }

    fn span(&self, id: ExprId) -> Span {
        self.checker.ir[id].site.span
    }

    fn constant(&mut self, value: i64) -> ExprId {
        self.checker.ir.constant(value, self.site.span)
    }

    fn change(&mut self, operator: Unary, operand: ExprId) -> ExprId {
        self.checker
            .ir
            .unary(operator, operand, unnoted(self.span(operand)))
    }

    fn apply(&mut self, operator: Binary, left: ExprId, right: ExprId) -> ExprId {
        let span = self.span(left).to(self.span(right));
        self.checker.operate(operator, left, right, unnoted(span))
    }

    fn times(&mut self, left: ExprId, right: ExprId) -> ExprId {
        match (self.value(left), self.value(right)) {
            (_, Some(1)) => left,
            (Some(1), _) => right,
            _ => self.apply(Binary::Multiply, left, right),
        }
    }
}
