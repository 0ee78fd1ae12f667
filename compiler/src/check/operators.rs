//! Checking prefix and infix operators.

use dicevm_vm::{Binary, Compare, Fallible, Map, Rounding, Site, Span, Unary, range_len};

use super::Checker;
use super::facts::{Fractional, NodeType, PoolInfo, TypeInfo};
use crate::ir::{Expr, ExprId, unnoted};
use crate::syntax::{Infix, NodeId, Prefix};
use crate::warnings::invalid;

impl Checker<'_> {
    pub(super) fn prefix(&mut self, operator: Prefix, operand: NodeId, site: Site) -> TypeInfo {
        let TypeInfo {
            expr,
            shape,
            fractions,
            pool,
            ..
        } = self.facts[operand];
        let pool = PoolInfo { term: None, ..pool };
        match (operator, shape) {
            (Prefix::Plus, _) => TypeInfo {
                fractions,
                ..self.like(operand, expr)
            },
            (Prefix::Minus, NodeType::Pool) => Self::pool(
                self.ir.add(Expr::Negated(expr), site),
                PoolInfo {
                    is_dice: false,
                    ..pool
                },
            ),
            (Prefix::Minus, _) => {
                let negated = self.ir.unary(Unary::Negate, expr, site);
                TypeInfo {
                    fractions,
                    ..self.number(negated)
                }
            }
            (Prefix::PlusMinus, NodeType::Pool) => Self::pool(
                self.map_each(expr, Map::Unary(Unary::NegateOdd), site),
                pool,
            ),
            (Prefix::PlusMinus, _) => {
                let negated = self.ir.unary(Unary::NegateOdd, expr, site);
                self.number(negated)
            }
            (Prefix::Not, _) => {
                let is_zero = self
                    .ir
                    .binary_with(Binary::Compare(Compare::Equal), expr, 0, site);
                self.number(is_zero)
            }
        }
    }

    #[inline]
    pub(super) fn infix(
        &mut self,
        id: NodeId,
        operator: Infix,
        [left, right]: [NodeId; 2],
        written: Span,
    ) -> Fallible<TypeInfo> {
        let site = self.site(id);
        match operator {
            Infix::Apply(binary)
                if let [Some(first), Some(second)] =
                    [left, right].map(|side| self.record_of(side)) =>
            {
                self.record_sum(binary, [left, right], [first, second])
            }
            // `count` takes the two sides of such a comparison, and nothing else can use it.
            Infix::Apply(_)
                if [left, right]
                    .iter()
                    .any(|&side| self.facts[side].shape == NodeType::Words) =>
            {
                let reason = "a pool of words is not one word; to ask how many of them match, count them, as in `count(3d{\"hit\", \"miss\"} == \"hit\")`";
                let refused = self.ir.add(Expr::Refused(reason), unnoted(site.span));
                Ok(self.number(refused))
            }
            Infix::Range => Ok(self.range(left, right, site)),
            Infix::Apply(binary) => Ok(self.arithmetic(id, binary, left, right)),
            Infix::FloorDivide => {
                let quotient = self.floor_divided(left, right, site);
                Ok(self.number(quotient))
            }
            Infix::And => Ok(self.logic(self.expr(left), right, 0, site)),
            Infix::Or => {
                let is_zero = self.ir.binary_with(
                    Binary::Compare(Compare::Equal),
                    self.expr(left),
                    0,
                    unnoted(site.span),
                );
                Ok(self.logic(is_zero, right, 1, site))
            }
            Infix::AddToEach => self.shift(left, Map::Add(self.expr(right)), '+', written, site),
            Infix::SubtractFromEach => {
                self.shift(left, Map::Subtract(self.expr(right)), '-', written, site)
            }
            Infix::Join => {
                let mut joined = self.join(self.facts[left], self.facts[right], site.span);
                joined.pool.is_dice &= self.dialect.join_keeps_faces;
                Ok(self.with_elements_of(left, joined))
            }
        }
    }

    #[inline]
    fn arithmetic(
        &mut self,
        id: NodeId,
        operator: Binary,
        left: NodeId,
        right: NodeId,
    ) -> TypeInfo {
        let operands = [self.facts[left].fractions, self.facts[right].fractions];
        let is_division = operator == Binary::Divide(Rounding::Down);
        let scales_by_decimal = match operands {
            [Fractional::Decimal, _] => operator == Binary::Multiply,
            [_, Fractional::Decimal] => operator == Binary::Multiply || is_division,
            _ => false,
        };
        let expr = if scales_by_decimal {
            self.scaled_by_decimal(id)
        } else {
            let right = if operator.divides() {
                self.total_as_written(right)
            } else {
                self.expr(right)
            };
            self.operate(operator, self.expr(left), right, self.site(id))
        };
        let fractions = if is_division || operands != [Fractional::None; 2] {
            Fractional::Some
        } else {
            Fractional::None
        };
        TypeInfo {
            fractions,
            ..self.number(expr)
        }
    }

    fn range(&mut self, from: NodeId, to: NodeId, site: Site) -> TypeInfo {
        let range = self
            .ir
            .add(Expr::Range(self.expr(from), self.expr(to)), site);
        let ends = self.facts[from].value.zip(self.facts[to].value);
        let len = ends
            .map(|(from, to)| range_len(from, to, self.limits))
            .transpose();
        let facts = PoolInfo::list(len.as_ref().ok().and_then(|&len| len?.try_into().ok()));
        self.ir.doom_unless(len, site.span);
        Self::pool(range, facts)
    }

    /// `and` and `or`: the truth of `right` if `is_open`, and otherwise what the left has `decided`.
    fn logic(&mut self, is_open: ExprId, right: NodeId, decided: i64, site: Site) -> TypeInfo {
        let truth = self.ir.binary_with(
            Binary::Compare(Compare::NotEqual),
            self.expr(right),
            0,
            site,
        );
        // A trace notes the result in either branch, so a constant is noted here too.
        let truth = self
            .ir
            .value(truth)
            .map_or(truth, |truth| self.ir.add(Expr::Constant(truth), site));
        let decided = self.ir.add(Expr::Constant(decided), site);
        let result = self.ir.conditional(is_open, truth, decided, site);
        self.number(result)
    }

    fn shift(
        &mut self,
        pool: NodeId,
        by: Map<ExprId>,
        sign: char,
        written: Span,
        site: Site,
    ) -> Fallible<TypeInfo> {
        let facts = self.facts[pool];
        if facts.shape != NodeType::Pool {
            let message = format!(
                "`.{sign}` shifts each element of a pool, but this is a number; use `{sign}`"
            );
            return Err(invalid(written, message));
        }
        Ok(Self::pool(
            self.map_each(facts.expr, by, site),
            PoolInfo {
                is_dice: false,
                term: None,
                ..facts.pool
            },
        ))
    }

    fn map_each(&mut self, pool: ExprId, map: Map<ExprId>, site: Site) -> ExprId {
        self.ir.add(
            Expr::Modify {
                pool,
                step: map.into(),
                written: site.span,
                extends_term: false,
            },
            site,
        )
    }

    /// A trace does not note a join: a chain of them would hold each die many times over.
    pub(super) fn join(&mut self, left: TypeInfo, right: TypeInfo, span: Span) -> TypeInfo {
        let elements = |side: TypeInfo| {
            if matches!(side.shape, NodeType::Pool | NodeType::Words) {
                side.pool
            } else {
                PoolInfo::list(Some(1))
            }
        };
        let join = self
            .ir
            .add(Expr::Join(left.expr, right.expr), unnoted(span));
        Self::pool(join, elements(left).joined(elements(right)))
    }
}
