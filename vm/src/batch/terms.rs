//! The instructions that roll a term: by its kernel, step by step, or lane by lane, as the plan says.

use super::block::BlockMachine;
use super::kernels::{BatchKernels, DiceCounts, not_random};
use super::lanes::column::{Column, Lane};
use super::modify::{PoolDie, TermInSteps};
use super::plan::TermPlan;
use crate::bytecode::DiceTerm;
use crate::limits::Allowance;
use crate::rules::pool::Pool;
use crate::rules::source::Context;
use crate::scalar::pools::roll_term;
use crate::simd::vectorized;
use crate::{Fallible, Sides, Source, count_of, total};

impl<L: Lane> BlockMachine<'_, '_, L> {
    /// Pops a count of dice or rounds, which is 0 in the lanes that are not active.
    #[inline(always)]
    pub(super) fn pop_counts(
        &mut self,
        what: &'static str,
        active: &Column<L>,
    ) -> Fallible<(Column<L>, i64)> {
        let mut counts = self.pop_number();
        counts.merge(active, |count, active| count & active);
        count_of(what, counts.fold(L::ZERO, L::min).into())?;
        Ok((counts, counts.fold(L::ZERO, L::max).into()))
    }

    /// How many dice each lane rolls. A rolled count is popped into `rolled`.
    #[inline(always)]
    fn counts<'c>(
        &mut self,
        term: &DiceTerm,
        active: &Column<L>,
        rolled: &'c mut Option<Column<L>>,
    ) -> Fallible<DiceCounts<'c, L>> {
        let counts = match term.count {
            Some(count) => count_of("dice", count).map(|_| DiceCounts {
                most: count,
                each: None,
            }),
            None => vectorized!(self.sampler.simd, self.pop_counts("dice", active)).map(
                |(each, most)| DiceCounts {
                    most,
                    each: Some(&*rolled.insert(each)),
                },
            ),
        };
        counts.map_err(|problem| problem.at(term.site.span))
    }

    pub(super) fn roll_total(&mut self, index: usize, active: &Column<L>) -> Fallible<()> {
        let term = &self.code.terms[index];
        match self.plan.terms[index] {
            TermPlan::Kernel(_) => unreachable!("a kernel writes straight to its register"),
            TermPlan::StepByStep => self.roll_step_by_step(term, false, active),
            TermPlan::LaneByLane => self.roll_lane_by_lane(term, false, active),
        }
    }

    pub(super) fn roll_pool(&mut self, index: usize, active: &Column<L>) -> Fallible<()> {
        let term = &self.code.terms[index];
        let kernel = match &self.plan.terms[index] {
            TermPlan::Kernel(kernel) => kernel,
            TermPlan::StepByStep => return self.roll_step_by_step(term, true, active),
            TermPlan::LaneByLane => return self.roll_lane_by_lane(term, true, active),
        };
        if self.plan.tracks_dice {
            self.pop_die(term, active)?;
        }
        let mut rolled = None;
        let counts = self.counts(term, active, &mut rolled)?;
        self.pool_top += 1;
        *self.kernels_run |= kernel.pool(
            counts,
            &mut self.sampler,
            &mut self.pools[self.pool_top - 1],
        )?;
        Ok(())
    }

    /// Gives the term's die to the pool above the top of the stack. Rolled sides are popped.
    fn pop_die(&mut self, term: &DiceTerm, active: &Column<L>) -> Fallible<()> {
        vectorized!(self.sampler.simd, {
            self.dice[self.pool_top] = match &term.sides {
                Sides::Fixed(faces) => PoolDie::fixed(faces),
                Sides::Rolled(numbering) => PoolDie::rolled(*numbering, &self.pop_number(), active)
                    .map_err(|problem| problem.at(term.site.span))?,
            };
            Ok(())
        })
    }

    #[inline(never)]
    fn roll_step_by_step(
        &mut self,
        term: &DiceTerm,
        into_pool: bool,
        active: &Column<L>,
    ) -> Fallible<()> {
        self.pop_die(term, active)?;
        let mut rolled = None;
        let in_steps = TermInSteps {
            counts: self.counts(term, active, &mut rolled)?,
            steps: self.code.steps_of(term),
            die: &mut self.dice[self.pool_top],
            rows: &mut self.pools[self.pool_top],
            total: (!into_pool).then(|| &mut self.numbers[self.number_top]),
        };
        *self.kernels_run |= in_steps.roll(active, &mut self.sampler)?;
        if into_pool {
            self.pool_top += 1;
        } else {
            self.number_top += 1;
        }
        Ok(())
    }

    #[inline(never)]
    fn roll_lane_by_lane(
        &mut self,
        term: &DiceTerm,
        into_pool: bool,
        active: &Column<L>,
    ) -> Fallible<()> {
        *self.kernels_run |= BatchKernels::LANE_BY_LANE;
        let sides =
            matches!(term.sides, Sides::Rolled(_)).then(|| self.numbers[self.number_top - 1]);
        self.pop_die(term, active)?;
        let counts = term
            .count
            .map_or_else(|| self.pop_number(), |count| Column::splat(L::wrap(count)));
        if into_pool {
            if self
                .code
                .steps_of(term)
                .iter()
                .any(|(step, _)| !step.properties().keeps_faces)
            {
                self.dice[self.pool_top] = PoolDie::none();
            }
            self.pools[self.pool_top].clear();
            self.pool_top += 1;
        } else {
            self.push_number();
        }
        let narrow = |value: i64| {
            Some(L::wrap(value))
                .filter(|&lane| lane.into() == value && lane != L::ABSENT)
                .ok_or_else(not_random)
        };
        let mut pool = Pool::default();
        for lane in active.nonzero_lanes() {
            let mut context = Context {
                source: Source::Random(self.sampler.generator),
                allowance: &mut Allowance::new(&self.code.limits),
            };
            roll_term(
                self.code,
                term,
                (
                    counts.0[lane].into(),
                    sides.as_ref().map(|sides| sides.0[lane].into()),
                ),
                &mut pool,
                &mut context,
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
}
