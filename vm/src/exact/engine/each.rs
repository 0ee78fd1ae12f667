//! `for`: a test and a value for each element of a pool.
//!
//! Both are rolled afresh for each element, so what independent dice give is independent too. The block
//! is run once for each value of a group's die, and the results are mixed into what one such die gives.
//! The group then gives the sum of so many copies, or a list in which a binomial number of them passed.
//! Only a pool that has dropped dice is listed first, since the dice that it keeps depend on one another.

use std::ops::Range;
use std::rc::Rc;

use super::Evaluator;
use super::term::pool_of_copies;
use super::value::{ValueDist, ValueMixture};
use crate::bytecode::blocks::ForEach;
use crate::exact::budget::{Reservation, price};
use crate::exact::chance::Chance;
use crate::exact::dist::{CountChances, Dist, Mixture};
use crate::exact::halt::Halt;
use crate::exact::pool::{GroupedPool, PoolDist};
use crate::exact::record::RecordDist;
use crate::{Fallible, Gather, Op, PoolOp};

/// An element is compared with at most so many others, which bounds the work.
const MAX_KINDS: usize = 32;

/// One run of a `For`.
struct ForRun<'a> {
    each: &'a ForEach,
    /// Whether the same element may come up twice.
    elements_recur: bool,
    /// Whether only the length of the list is wanted. Each element that passes then adds 1 to a total.
    is_counted: bool,
}

/// The chances that a test holds and that it fails. Both are summed, so that a faint one is not lost.
#[derive(Clone, PartialEq)]
pub(super) struct Verdict<C> {
    pub holds: C,
    pub fails: C,
    pub tail: f64,
}

impl<C: Chance> Verdict<C> {
    pub fn of(test: &Dist<C>) -> Self {
        let mut verdict = Self {
            holds: C::ZERO,
            fails: C::ZERO,
            tail: test.tail(),
        };
        for (value, chance) in test.outcomes() {
            let side = if value != 0 {
                &mut verdict.holds
            } else {
                &mut verdict.fails
            };
            side.add(&chance);
        }
        verdict
    }
}

impl<'b, C: Chance> Evaluator<'b, C> {
    pub(super) fn for_each(&mut self, each: &ForEach) -> Result<ValueDist<'b, C>, Halt> {
        let pool = self.pop_pool();
        let budget = self.budget;
        let pool = self.elements(pool, each)?;
        let mut groups = 0;
        let mut is_certain = pool.cases().count() == 1;
        for (_, case) in pool.cases() {
            budget.charge(case.groups.len() + 1, price::ELEMENT)?;
            groups += case.groups.len();
            is_certain &= case
                .groups
                .iter()
                .all(|group| group.die.certain().is_some());
        }
        let is_counted = self.is_counted(each);
        let run = ForRun {
            each,
            elements_recur: groups > 1 && !is_certain,
            is_counted,
        };

        let result = self.repeated(|evaluator| {
            let mut gather = |case| match each.gather {
                Gather::List if !is_counted => Ok(evaluator.list_of(case, &run)?.into()),
                Gather::List | Gather::Total | Gather::Totals(_) => evaluator.sum_of(case, &run),
            };
            if let Some(only) = pool.only_case() {
                return gather(only);
            }
            let mut results = ValueMixture::with_tail(pool.tail, budget);
            for (chance, case) in pool.cases() {
                results.add(&gather(case)?, &chance)?;
            }
            Ok(results.finish()?)
        })?;
        if is_counted {
            return Ok(
                pool_of_copies(&Dist::Certain(0), &result.into_number(), None, budget)?.into(),
            );
        }
        Ok(result)
    }

    fn is_counted(&self, each: &ForEach) -> bool {
        each.gather == Gather::List
            && self.code.ops.get(each.value.end + 1) == Some(&Op::Pool(PoolOp::Length))
    }

    /// The `pool` as independent dice, none of them dropped.
    fn elements(
        &mut self,
        pool: Rc<PoolDist<'b, C>>,
        each: &ForEach,
    ) -> Fallible<Rc<PoolDist<'b, C>>> {
        if !self
            .reads(&(each.start()..each.value.end))?
            .numbers
            .contains(&each.slot)
        {
            let length = pool.reduce(|case| Ok(case.length()))?;
            return Ok(Rc::new(pool_of_copies(
                &Dist::Certain(0),
                &length,
                None,
                self.budget,
            )?));
        }
        if pool.cases().all(|(_, case)| case.keeps_all()) {
            Ok(pool)
        } else {
            Ok(Rc::new(pool.without_dropped()?))
        }
    }

    /// For each of the `elements`, the first of them that has just the same odds in a `for`.
    pub(super) fn first_alike(
        &mut self,
        each: &ForEach,
        elements: impl Iterator<Item = i64>,
    ) -> Result<Vec<i64>, Halt> {
        let run = ForRun {
            each,
            elements_recur: true,
            is_counted: self.is_counted(each),
        };
        let mut kinds = Vec::new();
        let mut firsts = Vec::new();
        for element in elements {
            let (verdict, value) = self.repeated(|it| it.try_element(element, &run))?;
            let value = value.map(|value| self.gathered(value, &run)).transpose()?;
            let odds = (verdict, value);
            self.budget.charge(
                kinds.len() * odds.1.as_ref().map_or(1, ValueDist::size),
                price::ELEMENT,
            )?;
            let first = kinds
                .iter()
                .find(|(_, known)| *known == odds)
                .map_or(element, |&(first, _)| first);
            if first == element && kinds.len() < MAX_KINDS {
                kinds.push((element, odds));
            }
            firsts.push(first);
        }
        Ok(firsts)
    }

    /// The verdict on one `element`, and its value if it can pass.
    fn try_element(
        &mut self,
        element: i64,
        run: &ForRun,
    ) -> Result<(Verdict<C>, Option<ValueDist<'b, C>>), Halt> {
        let evaluate = |evaluator: &mut Self, block: &Range<usize>| {
            if !run.elements_recur {
                return evaluator.evaluate_case(block.clone());
            }
            let reads = evaluator.reads(block)?;
            evaluator.evaluate_once(block.clone(), &reads)
        };
        self.budget.charge(1, price::ROW)?;
        self.with_number(element, |evaluator| {
            let test = run
                .each
                .test
                .as_ref()
                .map(|test| evaluate(evaluator, test))
                .transpose()?;
            let verdict = evaluator.verdict(test.unwrap_or(Dist::Certain(1).into()))?;
            // A value that is never rolled must raise no error.
            let value = if verdict.holds.is_possible() {
                Some(evaluate(evaluator, &run.each.value)?)
            } else {
                None
            };
            Ok((verdict, value))
        })
    }

    /// What an element that passes gives, if its `value` is this.
    fn gathered(&self, value: ValueDist<'b, C>, run: &ForRun) -> Fallible<ValueDist<'b, C>> {
        Ok(if run.is_counted {
            value.into_number().map(self.budget, |_| Ok(1))?.into()
        } else {
            value
        })
    }

    pub(super) fn verdict(&self, test: ValueDist<'b, C>) -> Fallible<Verdict<C>> {
        let test = test.into_number();
        self.budget.charge(test.size(), price::ELEMENT)?;
        Ok(Verdict::of(&test))
    }

    fn list_of(
        &mut self,
        elements: &GroupedPool<'b, C>,
        run: &ForRun,
    ) -> Result<PoolDist<'b, C>, Halt> {
        let budget = self.budget;
        // The groups that surely pass are one case, and only the others multiply the cases.
        let mut sure = GroupedPool::default();
        let mut unsure = Vec::new();
        let mut tail = 0.0;
        let mut memory = Reservation::empty(budget);
        for group in &elements.groups {
            let (verdict, value) = self.passing_value(&group.die, run)?;
            tail += verdict.tail * group.count as f64;
            let Some(value) = value else { continue };
            budget.charge(value.size(), price::ELEMENT)?;
            memory.grow(2, size_of_val(group))?;
            if !verdict.fails.is_possible() {
                sure = sure.with(&value, group.count);
            } else {
                unsure.push((value, group.count, verdict));
            }
        }

        let mut list = PoolDist::with_tail(tail, budget);
        list.push(C::ONE, sure)?;
        let mut passing = CountChances::default();
        for (value, count, verdict) in unsure {
            passing.set_binomial(count, &verdict.holds, &verdict.fails, budget)?;
            let mut longer = PoolDist::with_tail(tail, budget);
            for (chance, case) in list.cases() {
                for (count, share) in passing.outcomes() {
                    longer.push(chance.times(&share), case.clone().with(&value, count))?;
                }
            }
            list = longer;
        }
        Ok(list)
    }

    /// The verdict on one `die`, and what it gives if it passes.
    fn passing_value(
        &mut self,
        die: &Dist<C>,
        run: &ForRun,
    ) -> Result<(Verdict<C>, Option<Dist<'b, C>>), Halt> {
        if let Some(element) = die.certain() {
            let (verdict, value) = self.try_element(element, run)?;
            return Ok((verdict, value.map(ValueDist::into_number)));
        }
        let mut whole = Verdict {
            holds: C::ZERO,
            fails: C::ZERO,
            tail: die.tail(),
        };
        let mut passing = Mixture::new(self.budget);
        for (element, chance) in die.outcomes() {
            let (verdict, value) = self.try_element(element, run)?;
            whole.holds.add(&chance.times(&verdict.holds));
            whole.fails.add(&chance.times(&verdict.fails));
            whole.tail += chance.weigh(verdict.tail);
            value.map_or(Ok(()), |value| {
                passing.add(&value.into_number(), &chance.times(&verdict.holds))
            })?;
        }
        let value = whole
            .holds
            .is_possible()
            .then(|| passing.finish_given(&whole.holds))
            .transpose()?;
        Ok((whole, value))
    }

    fn sum_of(
        &mut self,
        elements: &GroupedPool<'b, C>,
        run: &ForRun,
    ) -> Result<ValueDist<'b, C>, Halt> {
        let budget = self.budget;
        let zero: ValueDist<C> = match run.each.gather {
            Gather::List | Gather::Total => Dist::Certain(0).into(),
            Gather::Totals(numbers) => RecordDist::zeros(numbers.into(), budget)?.into(),
        };
        let mut terms = Vec::new();
        let mut reach = SumRange::default();
        let mut memory = Reservation::empty(budget);
        for group in &elements.groups {
            let term = self.term_of(&group.die, &zero, run)?;
            reach.add(term.ends(budget)?, group.count);
            memory.grow(2, size_of::<(ValueDist<C>, u64)>())?;
            terms.push((term, group.count));
        }
        if terms.len() > 1 && reach.overflow_may_depend_on_order() {
            return Err(Halt::NeedsOrder);
        }
        Ok(terms.iter().try_fold(zero, |sum, (term, count)| {
            sum.plus_copies(term, *count, budget)
        })?)
    }

    /// What one `die` adds to the sum, which is `zero` where it fails the test.
    fn term_of(
        &mut self,
        die: &Dist<C>,
        zero: &ValueDist<'b, C>,
        run: &ForRun,
    ) -> Result<ValueDist<'b, C>, Halt> {
        let mut term = ValueMixture::with_tail(die.tail(), self.budget);
        for (element, chance) in die.outcomes() {
            let (verdict, value) = self.try_element(element, run)?;
            let value = value.map(|value| self.gathered(value, run)).transpose()?;
            if die.certain().is_some()
                && verdict.tail == 0.0
                && !(verdict.holds.is_possible() && verdict.fails.is_possible())
            {
                return Ok(value.unwrap_or_else(|| zero.clone()));
            }
            term.add_tail(chance.weigh(verdict.tail));
            value.map_or(Ok(()), |value| {
                term.add(&value, &chance.times(&verdict.holds))
            })?;
            if verdict.fails.is_possible() {
                term.add(zero, &chance.times(&verdict.fails))?;
            }
        }
        Ok(term.finish()?)
    }
}

/// How far below and above 0 a sum can get on its way, in any order of its terms.
#[derive(Default)]
struct SumRange {
    low: i128,
    high: i128,
}

impl SumRange {
    fn add(&mut self, [low, high]: [i64; 2], count: u64) {
        self.low = self
            .low
            .saturating_add(i128::from(low.min(0)) * i128::from(count));
        self.high = self
            .high
            .saturating_add(i128::from(high.max(0)) * i128::from(count));
    }

    /// A roll adds in the pool's order, so terms of both signs may overflow in one order and not in another.
    fn overflow_may_depend_on_order(&self) -> bool {
        self.low < 0 && self.high > 0 && (self.low < i64::MIN.into() || self.high > i64::MAX.into())
    }
}
