//! Checking `if` and `match`. A `match` becomes a name for its subject and a chain of `if`s.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use dicevm_vm::{Binary, Compare, Fallible, Span, no_arm_holds};

use super::Checker;
use super::facts::{NodeType, PoolInfo, TypeInfo};
use crate::ir::{Expr, ExprId, unnoted};
use crate::syntax::{Arm, Arms, Kind, NodeId, Pattern};
use crate::warnings::invalid;

type Totals = RangeInclusive<i64>;

/// The totals that the arms so far hold, as runs that do not touch: the last of each, by its first.
#[derive(Default)]
pub(super) struct Covered(BTreeMap<i64, i64>);

impl Covered {
    pub fn holds_all(&self, totals: &Totals) -> bool {
        totals.is_empty()
            || self
                .0
                .range(..=totals.start())
                .next_back()
                .is_some_and(|(_, last)| last >= totals.end())
    }

    pub fn add(&mut self, totals: Totals) {
        if totals.is_empty() {
            return;
        }
        let (mut from, mut to) = totals.into_inner();
        while let Some((&first, &last)) = self.0.range(..=to.saturating_add(1)).next_back()
            && last >= from.saturating_sub(1)
        {
            self.0.remove(&first);
            from = from.min(first);
            to = to.max(last);
        }
        self.0.insert(from, to);
    }
}

impl Checker<'_> {
    pub(super) fn conditional(
        &mut self,
        id: NodeId,
        condition: NodeId,
        branches: [NodeId; 2],
    ) -> Fallible<TypeInfo> {
        self.refuse_target_as_condition(condition)?;
        let shape = self.shape_of_branches(&branches)?;
        if let NodeType::Record(record) = shape {
            return Ok(self.record_facts(record, false));
        }
        let [then, otherwise] = branches.map(|branch| self.expr_as(branch, shape));
        let choice = self
            .ir
            .conditional(self.expr(condition), then, otherwise, self.site(id));
        Ok(self.of_branches(shape, choice, &branches))
    }

    fn of_branches(&self, shape: NodeType, choice: ExprId, branches: &[NodeId]) -> TypeInfo {
        let is_dice = branches
            .iter()
            .any(|&branch| self.facts[branch].pool.is_dice);
        self.of_shape(
            shape,
            choice,
            PoolInfo {
                is_dice,
                ..PoolInfo::default()
            },
        )
    }

    pub(super) fn choice(&mut self, id: NodeId, subject: NodeId, arms: Arms) -> Fallible<TypeInfo> {
        if self.facts[subject].shape != NodeType::Word {
            self.need_numeric(subject)?;
        }
        let mut covered = Covered::default();
        let mut chosen = None;
        for arm in &self.syntax[arms] {
            let runs = self.runs_held(subject, arm)?;
            if runs.iter().all(|totals| covered.holds_all(totals)) {
                let reason = if runs.iter().all(Totals::is_empty) {
                    "its range is empty"
                } else {
                    "earlier arms hold all that it does"
                };
                self.warnings
                    .add(arm.written, || format!("this arm is never taken: {reason}"));
            }
            chosen = chosen.or(self.facts[subject]
                .value
                .filter(|known| runs.iter().any(|totals| totals.contains(known)))
                .map(|_| arm.value));
            runs.into_iter().for_each(|totals| covered.add(totals));
        }
        let values: Vec<_> = self.syntax[arms].iter().map(|arm| arm.value).collect();
        let shape = self.shape_of_branches(&values)?;
        if let NodeType::Record(record) = shape {
            return Ok(self.record_facts(record, false));
        }
        let mut choice = match chosen
            .and_then(|arm| self.facts[arm].value)
            .filter(|_| shape != NodeType::Words)
        {
            Some(constant) => self.ir.constant(constant, self.syntax[id].span),
            None => self.lower_match(id, subject, arms, |checker, arm| {
                Ok(checker.expr_as(arm, shape))
            })?,
        };
        if shape == NodeType::Number {
            // An arm after `else` is never lowered, but its kind counts too.
            choice = self.ir.total(choice, self.syntax[id].span);
        }
        Ok(self.of_branches(shape, choice, &values))
    }

    /// The totals that each pattern of an `arm` holds.
    fn runs_held(&self, subject: NodeId, arm: &Arm) -> Fallible<Vec<Totals>> {
        self.syntax[arm.patterns]
            .iter()
            .map(|&pattern| self.totals_held(subject, arm, pattern))
            .collect()
    }

    fn totals_held(&self, subject: NodeId, arm: &Arm, pattern: Pattern) -> Fallible<Totals> {
        let is_word = self.facts[subject].shape == NodeType::Word;
        let constant = |bound: NodeId| {
            let facts = self.facts[bound];
            let span = self.syntax[bound].span;
            let text = self.quote(bound);
            if matches!(
                self.syntax[self.syntax.unwrapped(bound)].kind,
                Kind::List(_) | Kind::Group { .. }
            ) {
                return Err(invalid(
                    span,
                    "an arm for several values has `|` between them, as in `7 | 11:`",
                ));
            }
            if is_word != (facts.shape == NodeType::Word) {
                let subject = self.facts[subject].shape.noun();
                let kind = facts.shape.noun();
                return Err(invalid(
                    span,
                    format!("this `match` is on {subject}, but the arm `{text}` is {kind}"),
                ));
            }
            facts.value.ok_or_else(|| {
                invalid(
                    span,
                    format!("an arm must need no roll, but `{text}` does; compare with `if`"),
                )
            })
        };
        match pattern {
            Pattern::Else => Ok(i64::MIN..=i64::MAX),
            Pattern::Equal(only) => constant(only).map(|only| only..=only),
            Pattern::Between(..) if is_word => Err(invalid(
                arm.written,
                "words have no order, so they make no range; put `|` between them",
            )),
            Pattern::Between(from, to) => {
                Ok(from.map_or(Ok(i64::MIN), constant)?..=to.map_or(Ok(i64::MAX), constant)?)
            }
        }
    }

    /// The expression of the `match` that is the node `id`, given that of each arm's value.
    pub(super) fn lower_match(
        &mut self,
        id: NodeId,
        subject: NodeId,
        arms: Arms,
        mut value_of: impl FnMut(&mut Self, NodeId) -> Fallible<ExprId>,
    ) -> Fallible<ExprId> {
        let site = self.site(id);
        let mut covered = Covered::default();
        let mut tried = Vec::new();
        for arm in self.syntax.tried_arms(arms) {
            let runs = self.runs_held(subject, arm)?;
            runs.iter().for_each(|totals| covered.add(totals.clone()));
            tried.push((runs, value_of(self, arm.value)?));
        }
        let rolled = self.expr(subject);
        let is_word = self.facts[subject].shape == NodeType::Word;
        let (last, mut otherwise) = tried.pop().expect("the parser reads at least one arm");
        if !covered.holds_all(&(i64::MIN..=i64::MAX)) {
            let subject = self.ir.load(rolled, site.span);
            let holds = self.any_holds(rolled, last, site.span);
            let expect = self.ir.add(
                Expr::Expect {
                    subject,
                    holds,
                    is_word,
                },
                unnoted(site.span),
            );
            otherwise = self.ir.binding(expect, otherwise, site.span);
        }
        for (runs, then) in tried.into_iter().rev() {
            let condition = self.any_holds(rolled, runs, site.span);
            otherwise = self.ir.add(
                Expr::If {
                    condition,
                    then,
                    otherwise,
                },
                site,
            );
        }
        if let Some(known) = self.facts[subject]
            .value
            .filter(|&known| !covered.holds_all(&(known..=known)))
        {
            self.ir
                .doom_unless(Err::<(), _>(no_arm_holds(known, is_word)), site.span);
        }
        Ok(self.ir.binding(rolled, otherwise, site.span))
    }

    /// Whether the name that is bound to `subject` is in any of these `runs`.
    fn any_holds(&mut self, subject: ExprId, runs: Vec<Totals>, span: Span) -> ExprId {
        let tests: Vec<_> = runs
            .into_iter()
            .map(|totals| self.holds(subject, totals, span))
            .collect();
        let either = |one, other| self.ir.binary(Binary::Max, one, other, unnoted(span));
        tests
            .into_iter()
            .reduce(either)
            .expect("an arm has a pattern")
    }

    /// Whether the name that is bound to `subject` is among these `totals`.
    fn holds(&mut self, subject: ExprId, totals: Totals, span: Span) -> ExprId {
        let mut compare = |compare, number| {
            let load = self.ir.load(subject, span);
            self.ir
                .binary_with(Binary::Compare(compare), load, number, unnoted(span))
        };
        match totals.into_inner() {
            (from, to) if from == to => compare(Compare::Equal, from),
            (i64::MIN, to) => compare(Compare::AtMost, to),
            (from, i64::MAX) => compare(Compare::AtLeast, from),
            (from, to) => {
                let above = compare(Compare::AtLeast, from);
                let below = compare(Compare::AtMost, to);
                self.ir.binary(Binary::Min, above, below, unnoted(span))
            }
        }
    }
}
