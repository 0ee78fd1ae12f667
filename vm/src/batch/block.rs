//! One block of rolls: each instruction is matched once, then runs over all the lanes.

use std::ops::Range;

use super::Plan;
use super::arithmetic::{LaneCompare, binary, binary_with, unary};
use super::column::{Column, LANES, Lane};
use super::rows::Rows;
use super::stream::Supply;
use super::term::{Counts, not_random};
use crate::bytecode::Term;
use crate::limits::Allowance;
use crate::rules::dealer::Dealer;
use crate::rules::pool::Pool;
use crate::scalar::pools::roll_term;
use crate::{Code, Failure, Fallible, Modifier, Op, Sides, Source, Step, Unary, count_of, total, with_stack};

#[derive(Debug, Default)]
pub(super) struct Stacks<L> {
    /// The slots of `Let`, then the stack.
    numbers: Vec<Column<L>>,
    /// The same, and then one for scratch.
    pools: Vec<Rows<L>>,
    /// Scratch for the terms that are rolled in narrower lanes.
    narrow: Rows<i16>,
}

impl<L: Lane> Stacks<L> {
    pub fn fill(&mut self, code: &Code, plan: &Plan, supply: Supply, totals: &mut [i64]) -> Fallible<()> {
        // A branch keeps its first result on the stack while the second is rolled.
        let waiting = code.ops.iter().filter(|op| matches!(op, Op::If { .. })).count();
        self.numbers
            .resize(self.numbers.len().max(code.numbers.slots + code.numbers.stack + waiting + 1), Column::zero());
        self.pools.resize_with(self.pools.len().max(code.pools.slots + code.pools.stack + waiting + 1), Rows::default);
        let simd = supply.simd;
        let mut block = Block {
            code,
            plan,
            supply,
            numbers: &mut self.numbers,
            pools: &mut self.pools,
            narrow: &mut self.narrow,
            number_top: 0,
            pool_top: 0,
        };
        let mut active = Column::splat(!L::ZERO);
        for totals in totals.chunks_mut(LANES) {
            active.0[totals.len()..].fill(L::ZERO);
            (block.number_top, block.pool_top) = (code.numbers.slots, code.pools.slots);
            block.run(0..code.ops.len(), &active)?;
            let result = &block.numbers[code.numbers.slots];
            simd.run(
                #[inline(always)]
                || widen(result, totals),
            );
        }
        Ok(())
    }
}

#[inline(always)]
fn widen<L: Lane>(column: &Column<L>, totals: &mut [i64]) {
    for (total, &value) in totals.iter_mut().zip(&column.0) {
        *total = value.into();
    }
}

struct Block<'a, 'supply, L> {
    code: &'a Code,
    plan: &'a Plan,
    supply: Supply<'supply>,
    numbers: &'a mut [Column<L>],
    pools: &'a mut [Rows<L>],
    narrow: &'a mut Rows<i16>,
    /// The first free entries.
    number_top: usize,
    pool_top: usize,
}

/// The top two entries of a stack, the lower one first.
fn top_two<T>(stack: &mut [T], top: usize) -> (&mut T, &mut T) {
    let (below, above) = stack.split_at_mut(top - 1);
    (&mut below[top - 2], &mut above[0])
}

impl<L: Lane> Block<'_, '_, L> {
    /// Lanes that are not `active` compute junk, and raise no error.
    fn run(&mut self, block: Range<usize>, active: &Column<L>) -> Fallible<()> {
        let (code, simd) = (self.code, self.supply.simd);
        let mut at = block.start;
        while at < block.end {
            let mut next = at + 1;
            let done = match code.ops[at] {
                Op::RollTotal(term) => self.roll(term as usize, false, active),
                Op::BinaryWith(operator, right) => {
                    binary_with(operator, &mut self.numbers[self.number_top - 1], L::wrap(right.into()), active, simd)
                }
                Op::Binary(operator) => {
                    let (left, right) = top_two(self.numbers, self.number_top);
                    self.number_top -= 1;
                    binary(operator, left, right, active, simd)
                }
                _ => {
                    next = code.after(at);
                    self.execute(at, active)
                }
            };
            done.map_err(|problem| problem.at(code.sites[at].span))?;
            at = next;
        }
        Ok(())
    }

    #[inline(always)]
    fn push_number(&mut self) -> &mut Column<L> {
        self.number_top += 1;
        &mut self.numbers[self.number_top - 1]
    }

    #[inline(always)]
    fn pop_number(&mut self) -> Column<L> {
        self.number_top -= 1;
        self.numbers[self.number_top]
    }

    #[inline(always)]
    fn push_pool(&mut self) -> &mut Rows<L> {
        self.pool_top += 1;
        self.pools[self.pool_top - 1].clear();
        &mut self.pools[self.pool_top - 1]
    }

    /// Pops a pool, and lends it with the top number, which is pushed first if `fresh`.
    #[inline(always)]
    fn reduce(&mut self, fresh: bool) -> (&mut Rows<L>, &mut Column<L>) {
        self.pool_top -= 1;
        self.number_top += usize::from(fresh);
        (&mut self.pools[self.pool_top], &mut self.numbers[self.number_top - 1])
    }

    #[inline(never)]
    fn execute(&mut self, at: usize, active: &Column<L>) -> Fallible<()> {
        let (code, simd) = (self.code, self.supply.simd);
        match code.ops[at] {
            Op::RollPool(term) => self.roll(term as usize, true, active)?,
            Op::Modify(modifier) => self.modify(code.modifiers[modifier as usize], active)?,
            Op::Nth => {
                let (pool, rank) = self.reduce(false);
                pool.nth(rank, simd);
            }
            Op::Commonest => {
                let (pool, result) = self.reduce(true);
                pool.commonest(result, simd);
            }
            Op::If { .. } => with_stack(|| {
                simd.run(
                    #[inline(always)]
                    || self.branch(at, active),
                )
            })?,
            Op::Repeat { pool, .. } => with_stack(|| {
                simd.run(
                    #[inline(always)]
                    || self.repeat(at, pool, active),
                )
            })?,
            Op::Let { pool, slot, .. } => {
                if pool {
                    self.pool_top -= 1;
                    self.pools.swap(slot.into(), self.pool_top);
                } else {
                    self.numbers[usize::from(slot)] = self.pop_number();
                }
                with_stack(|| self.run(code.body(at), active))?;
            }
            op => simd.run(
                #[inline(always)]
                || self.execute_simple(op),
            ),
        }
        Ok(())
    }

    /// The instructions that cannot fail and have no kernel of their own.
    #[inline(always)]
    fn execute_simple(&mut self, op: Op) {
        match op {
            Op::Constant(value) => *self.push_number() = Column::splat(L::wrap(value.into())),
            Op::Large(index) => *self.push_number() = Column::splat(L::wrap(self.code.large[index as usize])),
            Op::Unary(operator) => self.numbers[self.number_top - 1].update(|value| unary(operator, value)),
            Op::Lift(above) => self.numbers[self.number_top - 1 - above as usize..self.number_top].rotate_left(1),
            Op::Load { pool: false, slot } => *self.push_number() = self.numbers[usize::from(slot)],
            Op::Load { pool: true, slot } => {
                self.push_pool();
                let (below, copy) = self.pools.split_at_mut(self.pool_top - 1);
                copy[0].extend(below[usize::from(slot)].all(), below[usize::from(slot)].has_holes);
            }
            Op::List(len) => {
                self.push_pool();
                self.number_top -= len as usize;
                self.pools[self.pool_top - 1].extend(&self.numbers[self.number_top..][..len as usize], false);
            }
            Op::Join => self.join(),
            Op::Total => {
                let (pool, total) = self.reduce(true);
                *total = Column::zero();
                pool.add_worth(None, total);
            }
            Op::Length => {
                let (pool, length) = self.reduce(true);
                *length = pool.lengths();
            }
            Op::Count(compare) => {
                let compare = LaneCompare::new(compare);
                let (pool, number) = self.reduce(false);
                *number = pool.count(number, |value, number| compare.holds(value, number) & value.present() != L::ZERO);
            }
            _ => unreachable!("the callers run the others"),
        }
    }

    #[inline(always)]
    fn join(&mut self) {
        let (left, right) = top_two(self.pools, self.pool_top);
        left.extend(right.all(), right.has_holes);
        self.pool_top -= 1;
    }

    /// Pops a count of dice or rounds, which is 0 in the lanes that are not active.
    #[inline(always)]
    fn pop_counts(&mut self, what: &'static str, active: &Column<L>) -> Fallible<(Column<L>, i64)> {
        let mut counts = self.pop_number();
        counts.merge(active, |count, active| count & active);
        count_of(what, counts.fold(L::ZERO, L::min).into())?;
        Ok((counts, counts.fold(L::ZERO, L::max).into()))
    }

    #[inline(always)]
    fn roll(&mut self, index: usize, into_pool: bool, active: &Column<L>) -> Fallible<()> {
        let (code, plan) = (self.code, self.plan);
        let term = &code.terms[index];
        let Some(kernel) = &plan.terms[index] else {
            return self.roll_lane_by_lane(term, into_pool, active);
        };
        let rolled;
        let counts = match term.count {
            Some(count) => count_of("dice", count).map(|_| Counts { most: count, each: None }),
            None => {
                rolled = self.supply.simd.run(
                    #[inline(always)]
                    || self.pop_counts("dice", active),
                );
                rolled.as_ref().map(|(each, most)| Counts { most: *most, each: Some(each) }).map_err(Clone::clone)
            }
        }
        .map_err(|problem| problem.at(term.site.span))?;
        let rows = &mut self.pools[self.pool_top];
        if into_pool {
            self.pool_top += 1;
            return kernel.pool(code, counts, &mut self.supply, rows);
        }
        self.number_top += 1;
        let total = &mut self.numbers[self.number_top - 1];
        if size_of::<L>() > size_of::<i16>()
            && let Some(done) = kernel.narrow_total(code, counts, active, &mut self.supply, self.narrow, total)
        {
            return done;
        }
        kernel.total(code, counts, active, &mut self.supply, rows, total)
    }

    #[inline(never)]
    fn roll_lane_by_lane(&mut self, term: &Term, into_pool: bool, active: &Column<L>) -> Fallible<()> {
        let sides = matches!(term.sides, Sides::Rolled(_)).then(|| self.pop_number());
        let counts = term.count.map_or_else(|| self.pop_number(), |count| Column::splat(L::wrap(count)));
        if into_pool {
            self.push_pool();
        } else {
            self.push_number();
        }
        let narrow = |value: i64| {
            Some(L::wrap(value)).filter(|&lane| lane.into() == value && lane != L::ABSENT).ok_or_else(not_random)
        };
        let mut pool = Pool::default();
        for lane in (0..LANES).filter(|&lane| active.0[lane] != L::ZERO) {
            let mut dealer = Dealer {
                source: Source::Random(self.supply.generator),
                allowance: &mut Allowance::new(&self.code.limits),
            };
            roll_term(
                self.code,
                term,
                (counts.0[lane].into(), sides.as_ref().map(|sides| sides.0[lane].into())),
                &mut pool,
                &mut dealer,
                None,
            )?;
            if into_pool {
                for (row, die) in pool.dice.iter().filter(|die| die.is_kept()).enumerate() {
                    self.pools[self.pool_top - 1].set(lane, row, narrow(total(&[*die])?)?);
                }
            } else {
                self.numbers[self.number_top - 1].0[lane] = narrow(total(&pool.dice)?)?;
            }
        }
        Ok(())
    }

    /// The plan has ruled out the steps that draw or need the dice's faces.
    #[inline(never)]
    fn modify(&mut self, modifier: Modifier, active: &Column<L>) -> Fallible<()> {
        let simd = self.supply.simd;
        let rolled = modifier.rolled();
        self.number_top -= rolled;
        let step =
            modifier.filled(&self.numbers[self.number_top..][..rolled], |known| Column::splat(L::saturate(known)));
        let pool = &mut self.pools[self.pool_top - 1];
        match (modifier.try_map(|known| known), &step) {
            (Some(Step::Select(selection)), _) => {
                selection.check()?;
                pool.select(&selection, simd);
            }
            (_, Step::Select(selection)) => {
                let in_lane = |lane: usize| selection.map(|amounts| amounts.0[lane].into());
                (0..LANES).filter(|&lane| active.0[lane] != L::ZERO).try_for_each(|lane| in_lane(lane).check())?;
                pool.select_by_lane(&|lane, len| in_lane(lane).window(len), simd);
            }
            _ => simd.run(
                #[inline(always)]
                || change_values(pool, &step),
            ),
        }
        Ok(())
    }

    #[inline(always)]
    fn branch(&mut self, at: usize, active: &Column<L>) -> Fallible<()> {
        let condition = self.pop_number();
        let (mut then, mut otherwise) = (*active, *active);
        then.merge(&condition, |active, condition| active & L::mask(condition != L::ZERO));
        otherwise.merge(&then, |active, then| active & !then);
        let [then_block, else_block] = self.code.branches(at);
        if !otherwise.any() {
            return self.run(then_block, &then);
        }
        if !then.any() {
            return self.run(else_block, &otherwise);
        }
        let numbers = self.number_top;
        self.run(then_block, &then)?;
        self.run(else_block, &otherwise)?;
        if self.number_top > numbers {
            let (first, second) = top_two(self.numbers, self.number_top);
            first.merge_two(second, &then, |first, second, then| then.choose(first, second));
            self.number_top -= 1;
        } else {
            let (first, second) = top_two(self.pools, self.pool_top);
            first.keep_lanes(&then);
            second.keep_lanes(&otherwise);
            self.join();
        }
        Ok(())
    }

    #[inline(always)]
    fn repeat(&mut self, at: usize, into_pool: bool, active: &Column<L>) -> Fallible<()> {
        let (rounds, most) = self.pop_counts("rounds", active)?;
        let mut total = Column::zero();
        if into_pool {
            self.push_pool().has_holes = rounds.find(active, |rounds| rounds.into() != most).is_some();
        }
        for round in 0..most {
            let mut live = rounds;
            live.update(|rounds| L::mask(rounds > L::wrap(round)));
            self.run(self.code.body(at), &live)?;
            self.number_top -= 1;
            let result = &self.numbers[self.number_top];
            if into_pool {
                self.pools[self.pool_top - 1]
                    .grow()
                    .merge_two(result, &live, |_, result, live| live.choose(result, L::ABSENT));
            } else {
                total.merge_two(result, &live, |total, result, live| total.plus(result & live));
            }
        }
        if !into_pool {
            *self.push_number() = total;
        }
        Ok(())
    }
}

#[inline(always)]
fn change_values<L: Lane>(pool: &mut Rows<L>, step: &Step<Column<L>>) {
    match step {
        Step::AtLeast(low) => pool.change(low, L::max),
        Step::AtMost(high) => pool.change(high, L::min),
        Step::Shift { by, down: false } => pool.change(by, L::plus),
        Step::Shift { by, down: true } => pool.change(by, L::minus),
        Step::Each(operator) => pool.change(&Column::zero(), |value, _| unary(*operator, value)),
        Step::Subtracted => pool.change(&Column::zero(), |value, _| unary(Unary::Negate, value)),
        Step::Again { face: Some(face) } => pool.double(pool.all().len(), face, |value, face| L::mask(value == face)),
        Step::Score { success, failure, .. } => {
            let succeeds = LaneCompare::new(success.compare);
            let (failure, counts) =
                if let Failure::When(failure) = failure { (failure, !L::ZERO) } else { (success, L::ZERO) };
            let fails = LaneCompare::new(failure.compare);
            for row in pool.all_mut() {
                row.merge_two(&success.number, &failure.number, |value, success, failure| {
                    value.present().choose(
                        succeeds.holds(value, success).choose(L::ONE, fails.holds(value, failure) & counts),
                        value,
                    )
                });
            }
        }
        _ => debug_assert!(step.is_cosmetic()),
    }
}
