//! Groups that have fractions in them, or that test each die after some arithmetic.

use dicevm_vm::{Binary, Compare, FailureRule, Point, RoundCost, Score, Site, Step};
use num_integer::Integer;

use super::{DIVIDE, RationalExpr, RationalExtent, Rewriter, Rewritten};
use crate::check::Checker;
use crate::check::facts::NodeType;
use crate::ir::{Expr, ExprId, ForExpr};
use crate::syntax::{Modifier, NodeId};

/// The term of a member whose arithmetic is done for each of its dice in turn.
pub(super) struct EachDie {
    pub term: NodeId,
    /// The holder of the die.
    pub element: ExprId,
    /// What is rolled once, before that, in order. The term's dice are among it.
    pub rolled: Vec<ExprId>,
}

impl Checker<'_> {
    /// The group `id`, as in `{3d6+1}>5`: a `for` over the dice of its `member`, which scores what each comes to.
    pub(in crate::check) fn each_die(
        &mut self,
        id: NodeId,
        member: NodeId,
        score: Score<NodeId>,
    ) -> ExprId {
        let site = self.site(id);
        let term = self.syntax.terms_in_arithmetic(member)[0];
        let element = self.new_holder(NodeType::Number, site.span);
        let each_die = Some(EachDie {
            term,
            element,
            rolled: Vec::new(),
        });
        let mut rewriter = Rewriter {
            checker: self,
            site,
            reach: RationalExtent::AllFractions,
            bound: Some(Vec::new()),
            each_die,
            clears_divisors: false,
        };
        let Ok(worth) = rewriter.worth(member, score) else {
            unreachable!("it has names from the start")
        };
        let value = rewriter.with_names(worth);
        let mut rolled = rewriter.each_die.map_or(Vec::new(), |it| it.rolled);

        // Adding 0 gives each die's worth an instruction, for a trace to note.
        let zero = self.ir.constant(0, site.span);
        let value = self.ir.add(Expr::Binary(Binary::Add, value, zero), site);

        let dice = self.expr(term);
        let pool = rolled
            .pop_if(|last| *last == dice)
            .unwrap_or_else(|| self.ir.load(dice, site.span));
        let cost = RoundCost {
            dice: 1,
            steps: self.cost_of(id),
        };
        let each = Expr::For(Box::new(ForExpr {
            pool,
            element,
            test: None,
            value,
            sums: 0,
            cost,
        }));
        let total = self.ir.add(each, site);
        rolled
            .into_iter()
            .rfold(total, |body, value| self.ir.binding(value, body, site.span))
    }
}

impl Rewriter<'_, '_> {
    /// What the `member` is worth against a target: 1, -1 or 0.
    fn worth(&mut self, member: NodeId, score: Score<NodeId>) -> Rewritten<ExprId> {
        let mut value = self.exactly(member)?;
        let FailureRule::When(failure) = score.failure else {
            return self.meets(value, score.success);
        };
        value.numerator = self.share(value.numerator)?;
        let succeeds = self.meets(value, score.success)?;
        let fails = self.meets(value, failure)?;
        let [one, two] = [1, 2].map(|number| self.constant(number));
        // A success is never also a failure.
        let twice = self.times(succeeds, two);
        let margin = self.apply(Binary::Subtract, twice, fails);
        Ok(self.apply(Binary::Min, margin, one))
    }

    fn meets(&mut self, value: RationalExpr, point: Point<NodeId>) -> Rewritten<ExprId> {
        let number = self.exactly(point.number)?;
        Ok(self
            .combine(Binary::Compare(point.compare), value, number)?
            .numerator)
    }

    /// A group, as the list of its members' numerators over one denominator.
    pub(super) fn group(
        &mut self,
        id: NodeId,
        members: &[RationalExpr],
    ) -> Rewritten<RationalExpr> {
        let mut denominator = self.constant(1);
        for member in members {
            let factor = match self.value(denominator).zip(self.value(member.denominator)) {
                Some((common, own)) => self.constant(own / own.gcd(&common)),
                None => member.denominator,
            };
            let product = self.times(denominator, factor);
            denominator = self.share(product)?;
        }
        let mut scaled = |member: &RationalExpr| {
            let factor = self.apply(DIVIDE, denominator, member.denominator);
            self.times(member.numerator, factor)
        };
        let numerators: Vec<_> = members.iter().map(&mut scaled).collect();
        Ok(RationalExpr {
            numerator: self.checker.ir.list(numerators, self.checker.site(id)),
            denominator,
        })
    }

    /// Such a `pool` after some `modifiers`, whose whole `numbers` are scaled to match it.
    pub(super) fn modified(
        &mut self,
        id: NodeId,
        mut pool: RationalExpr,
        modifiers: &[Modifier],
        numbers: &[RationalExpr],
    ) -> RationalExpr {
        let mut numbers = numbers.iter().map(|number| number.numerator);
        let scale = pool.denominator;
        for (index, modifier) in modifiers.iter().enumerate() {
            let is_amount = matches!(modifier.step, Step::Select(_));
            let mut step = modifier.step.map(|_| {
                let number = numbers.next().expect("each number is an operand");
                if is_amount {
                    number
                } else {
                    self.times(number, scale)
                }
            });
            if let Step::Filter(filter) = &mut step {
                filter.scale = Some(scale);
            } else if let Step::Score(score) = &mut step {
                if score.failure == FailureRule::LowestFace {
                    score.failure = FailureRule::When(Point {
                        compare: Compare::AtMost,
                        number: scale,
                    });
                }
                pool.denominator = self.constant(1);
            }
            let site = Site {
                note: (index + 1 == modifiers.len()).then_some(id),
                ..self.checker.site(id)
            };
            let modify = Expr::Modify {
                pool: pool.numerator,
                step,
                written: modifier.written,
                extends_term: false,
            };
            pool.numerator = self.checker.ir.add(modify, site);
        }
        pool
    }
}
