//! Checking calls of the built-in functions.

use dicevm_vm::{
    Binary, Choice, Compare, FailureRule, Fallible, Filter, Point, Regroup, Score, Selection, Site,
    Step, Unary, check_deal,
};

use super::facts::{Fractional, NodeType, PoolInfo, TypeInfo};
use super::{Checker, Whole};
use crate::ir::{Expr, ExprId, Type, unnoted};
use crate::syntax::{Function, Infix, Kind, NodeId};
use crate::warnings::{ambiguous, invalid};

#[derive(Clone, Copy)]
enum Arity {
    One,
    Two,
    Any,
}

/// How many arguments a function takes, and some that it could have.
fn signature(function: Function) -> (Arity, &'static str) {
    match function {
        Function::Min | Function::Max => (Arity::Any, "1d6, 2"),
        Function::Sum => (Arity::Any, "1..6"),
        Function::Without => (Arity::Two, "5d6, 1 | 6"),
        Function::Deal => (Arity::Two, "5, 1..52"),
        Function::Repeat => (Arity::Two, "6, 4d6kh3"),
        Function::Nth => (Arity::Two, "3d6, 1"),
        Function::Count => (Arity::One, "4d6 >= 5"),
        Function::Commonest
        | Function::Each
        | Function::Distinct
        | Function::Sets
        | Function::Runs => (Arity::One, "5d6"),
        Function::Abs => (Arity::One, "1d6 - 1d6"),
        Function::Pow => (Arity::Two, "1d6, 2"),
        Function::Matches(_) | Function::Choose(_) => (Arity::Any, ""),
        Function::Sign => (Arity::One, "1d6 - 3"),
        Function::Floor | Function::Ceil | Function::Round | Function::Trunc => {
            (Arity::One, "3d6 / 2")
        }
    }
}

fn check_arity(function: Function, given: usize, site: Site) -> Fallible<()> {
    let (arity, example) = signature(function);
    let (fits, wanted) = match arity {
        Arity::One => (given == 1, "one argument"),
        Arity::Two => (given == 2, "two arguments"),
        Arity::Any => return Ok(()),
    };
    if fits {
        return Ok(());
    }
    let name = function.name();
    Err(invalid(
        site.span,
        format!("`{name}` takes {wanted}, as in `{name}({example})`, but it has {given}"),
    ))
}

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        id: NodeId,
        function: Function,
        arguments: &[NodeId],
    ) -> Fallible<TypeInfo> {
        let site = self.site(id);
        check_arity(function, arguments.len(), site)?;
        let first = self.expr(arguments[0]);
        let expr = match function {
            Function::Min | Function::Max if self.are_records(arguments) => {
                return self.best_record(function, arguments, site);
            }
            Function::Each if self.are_words(arguments) => {
                let words = self.expr_as(arguments[0], NodeType::Words);
                return Ok(self.of_shape(NodeType::Words, words, PoolInfo::list(None)));
            }
            Function::Repeat => return self.repeat(arguments[0], arguments[1], site),
            Function::Each => return Ok(self.shown(first, site)),
            Function::Distinct => {
                let list = self.new_list(Expr::Regroup(Regroup::Distinct, first), site);
                return Ok(self.with_elements_of(arguments[0], list));
            }
            Function::Sets => return Ok(self.new_list(Expr::Regroup(Regroup::Sets, first), site)),
            Function::Runs => return Ok(self.new_list(Expr::Regroup(Regroup::Runs, first), site)),
            Function::Without => {
                let list = self.new_list(Expr::Without(first, self.expr(arguments[1])), site);
                return Ok(self.with_elements_of(arguments[0], list));
            }
            Function::Deal => return Ok(self.deal(arguments[0], arguments[1], site)),
            Function::Choose(player) => return self.choose(player, arguments, site),
            Function::Min | Function::Max
                if arguments.len() == 1 && self.dialect.exact.is_some() =>
            {
                self.ir.binary_with(Binary::Add, first, 0, site)
            }
            Function::Min | Function::Max if arguments.len() == 1 => {
                return Ok(self.end_element(function, first, site));
            }
            Function::Abs => self.ir.unary(Unary::Abs, first, site),
            // Adding 0 gives the call an instruction, for a trace to note.
            Function::Sum if arguments.len() == 1 => {
                self.ir.binary_with(Binary::Add, first, 0, site)
            }
            Function::Sum => self.fold_totals(Binary::Add, arguments, site),
            Function::Min => self.fold_totals(Binary::Min, arguments, site),
            Function::Max => self.fold_totals(Binary::Max, arguments, site),
            Function::Floor
            | Function::Ceil
            | Function::Round
            | Function::Trunc
            | Function::Sign => {
                let how =
                    Whole::of(function, self.dialect.round()).expect("it makes a whole number");
                self.rounded(arguments[0], how, site)
            }
            Function::Pow => self
                .ir
                .binary(Binary::Power, first, self.expr(arguments[1]), site),
            Function::Matches(compare) => self.matches(arguments, compare, site)?,
            Function::Count => self.count(arguments[0], site)?,
            Function::Nth => self.ir.add(
                Expr::Nth {
                    pool: first,
                    rank: self.expr(arguments[1]),
                },
                site,
            ),
            Function::Commonest => self.ir.add(Expr::Commonest(first), site),
        };
        let keeps_fractions = matches!(function, Function::Abs | Function::Min | Function::Max)
            && arguments
                .iter()
                .any(|&argument| self.facts[argument].fractions != Fractional::None);
        Ok(TypeInfo {
            fractions: if keeps_fractions {
                Fractional::Some
            } else {
                Fractional::None
            },
            ..self.number(expr)
        })
    }

    fn new_list(&mut self, expr: Expr, site: Site) -> TypeInfo {
        Self::pool(self.ir.add(expr, site), PoolInfo::list(None))
    }

    fn shown(&mut self, inner: ExprId, site: Site) -> TypeInfo {
        let pool = if self.ir[inner].gives == Type::Pool {
            inner
        } else {
            self.ir.list([inner], unnoted(site.span))
        };
        self.of_shape(NodeType::Shown, pool, PoolInfo::list(None))
    }

    fn deal(&mut self, cards: NodeId, deck: NodeId, site: Site) -> TypeInfo {
        let hand = self.ir.add(
            Expr::Deal {
                cards: self.expr(cards),
                deck: self.expr(deck),
            },
            site,
        );
        let known = self.facts[cards].value;
        let size = self.facts[deck].pool;
        let most = if size.is_fixed { size.fewest } else { u64::MAX };
        self.ir
            .doom_unless(check_deal(known.unwrap_or(0), most), site.span);
        self.hand_from(deck, hand, known)
    }

    /// The facts of a `hand` of so many cards from a `deck`. One word is a word, and not a pool.
    pub(super) fn hand_from(&mut self, deck: NodeId, hand: ExprId, cards: Option<i64>) -> TypeInfo {
        if cards == Some(1) && self.facts[deck].shape.has_words() {
            let word = self.ir.total(hand, self.ir[hand].site.span);
            return self.of_shape(NodeType::Word, word, PoolInfo::default());
        }
        self.with_elements_of(deck, Self::pool(hand, PoolInfo::list(cards)))
    }

    /// The facts of a `list` whose elements come from the node `source`, and so are words if those are.
    pub(super) fn with_elements_of(&self, source: NodeId, list: TypeInfo) -> TypeInfo {
        if self.facts[source].shape.has_words() {
            TypeInfo {
                shape: NodeType::Words,
                ..list
            }
        } else {
            list
        }
    }

    /// `min` or `max` of some `records`, which `assemble` builds.
    fn best_record(
        &mut self,
        function: Function,
        records: &[NodeId],
        site: Site,
    ) -> Fallible<TypeInfo> {
        let record = self.record_of_branches(records)?;
        let record = self.with_final_types(record)?;
        let first_name = |record| self.facts.fields(record).first().map(|field| field.name);
        let start_alike = records
            .iter()
            .all(|&it| self.record_of(it).and_then(first_name) == first_name(record));
        if !start_alike
            || !self
                .facts
                .fields(record)
                .first()
                .is_some_and(|field| field.shape.is_numeric())
        {
            let message = format!(
                "`{}` compares records by their first field, so each must start with the same field, and that must be a number",
                function.name()
            );
            return Err(invalid(site.span, message));
        }
        Ok(self.record_facts(record, false))
    }

    /// How many faces show on at least so many dice, of those that compare so with any last argument.
    fn matches(&mut self, arguments: &[NodeId], compare: Compare, site: Site) -> Fallible<ExprId> {
        let mut pool = self.expr(arguments[0]);
        let inner = unnoted(site.span);
        if let Some(&bound) = arguments.get(2) {
            let written = self.syntax[bound].span;
            let number = self.facts[bound]
                .value
                .ok_or_else(|| invalid(written, "`mt` needs a number that is not rolled here"))?;
            let choice = Choice::of(Some(Point { compare, number }))
                .map_err(|problem| problem.at(written))?;
            let step = Filter {
                choice,
                keeps: true,
                scale: None,
            }
            .into();
            pool = self.ir.add(
                Expr::Modify {
                    pool,
                    step,
                    written,
                    extends_term: false,
                },
                inner,
            );
        }
        let pool = self.ir.add(Expr::Regroup(Regroup::Sets, pool), inner);
        let number = self.expr(arguments[1]);
        Ok(self.ir.add(
            Expr::Count {
                pool,
                compare: Compare::AtLeast,
                number,
                is_pool_first: true,
            },
            site,
        ))
    }

    /// `min` or `max` of one pool. Fresh dice keep that element, so that a kernel can roll them.
    fn end_element(&mut self, function: Function, pool: ExprId, site: Site) -> TypeInfo {
        let one = self.ir.constant(1, site.span);
        let extends_term = self.ir.is_term(pool);
        let element = if self.ir[pool].gives == Type::Number {
            pool
        } else if function == Function::Max && !extends_term {
            let highest = self.ir.add(Expr::Nth { pool, rank: one }, site);
            return self.number(highest);
        } else {
            let (keep_high, keep_low) = if function == Function::Max {
                (Some(one), None)
            } else {
                (None, Some(one))
            };
            let step = Selection::Ranks {
                keep_high,
                keep_low,
                drop_low: None,
                drop_high: None,
            }
            .into();
            self.ir.add(
                Expr::Modify {
                    pool,
                    step,
                    written: site.span,
                    extends_term,
                },
                unnoted(site.span),
            )
        };
        // Adding 0 gives the call an instruction, for a trace to note.
        let element = self.ir.binary_with(Binary::Add, element, 0, site);
        self.number(element)
    }

    /// `min`, `max` or `sum` of two or more totals.
    fn fold_totals(&mut self, operator: Binary, arguments: &[NodeId], site: Site) -> ExprId {
        let mut so_far = self.expr(arguments[0]);
        for (index, &next) in arguments.iter().enumerate().skip(1) {
            let site = if index + 1 == arguments.len() {
                site
            } else {
                unnoted(site.span)
            };
            so_far = self.ir.binary(operator, so_far, self.expr(next), site);
        }
        so_far
    }

    /// How many elements pass a comparison or meet a target, or else how many there are.
    fn count(&mut self, argument: NodeId, site: Site) -> Fallible<ExprId> {
        let argument = self.syntax.unwrapped(argument);
        if let Some((left, compare, right)) = self.comparison(argument) {
            let is_pool =
                |side: NodeId| matches!(self.facts[side].shape, NodeType::Pool | NodeType::Words);
            if [left, right].map(|side| self.facts[side].shape) == [NodeType::Words; 2] {
                return Err(invalid(
                    site.span,
                    "each word of a pool can be compared with one word, but not with a pool of them",
                ));
            }
            let is_pool_first = is_pool(left) || !is_pool(right);
            let (pool, compare, number) = if is_pool_first {
                (left, compare, right)
            } else {
                (right, compare.mirrored(), left)
            };
            let count = Expr::Count {
                pool: self.expr(pool),
                compare,
                number: self.expr(number),
                is_pool_first,
            };
            return Ok(self.ir.add(count, site));
        }
        if let Kind::Infix {
            operator: Infix::Join,
            right,
            written,
            ..
        } = self.syntax[argument].kind
            && (self.facts[right].shape == NodeType::Scored || self.comparison(right).is_some())
        {
            let message = "this comparison reaches only the last of the joined pools; put the pools in parentheses, as in `count((2d6 | 1d4) >= 3)`";
            return Err(ambiguous(written, message));
        }
        if self.facts[argument].shape == NodeType::Scored {
            let successes = self.without_failures(self.dice_of(argument).expr);
            // Adding 0 gives the call an instruction, for a trace to note.
            return Ok(self.ir.binary_with(Binary::Add, successes, 0, site));
        }
        Ok(self.ir.add(Expr::Length(self.expr(argument)), site))
    }

    fn comparison(&self, id: NodeId) -> Option<(NodeId, Compare, NodeId)> {
        if let Kind::Infix {
            operator: Infix::Apply(Binary::Compare(compare)),
            left,
            right,
            ..
        } = self.syntax[id].kind
        {
            return Some((left, compare, right));
        }
        None
    }

    /// A pool with a target, in which no die counts against the successes. Only marks and a sort
    /// can follow a target, so this looks through at most three steps.
    fn without_failures(&mut self, scored: ExprId) -> ExprId {
        let site = self.ir[scored].site;
        let Expr::Modify {
            mut pool,
            mut step,
            written,
            extends_term,
        } = self.ir[scored].expr
        else {
            return scored;
        };
        if let Step::Score(score) = step {
            let failure = match score.failure {
                FailureRule::Never => return scored,
                // Its dice are still drawn, so that those after them stay the same. No value is less.
                FailureRule::When(Point { number, .. }) if self.ir.value(number).is_none() => {
                    let number =
                        self.ir
                            .binary_with(Binary::Min, number, i64::MIN, unnoted(written));
                    FailureRule::When(Point {
                        compare: Compare::Less,
                        number,
                    })
                }
                FailureRule::When(_) | FailureRule::LowestFace => FailureRule::Never,
            };
            step = Score { failure, ..score }.into();
        } else {
            pool = self.without_failures(pool);
        }
        self.ir.add(
            Expr::Modify {
                pool,
                step,
                written,
                extends_term,
            },
            site,
        )
    }
}
