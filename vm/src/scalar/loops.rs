//! What others ask of the scalar VM for a program with a loop: to finish a loop that a lane of the
//! batch VM has begun, and to say what a roll has spent.

use super::mode::TotalOnly;
use super::{Machine, ScalarPlan};
use crate::bytecode::blocks::Loop;
use crate::limits::Allowance;
use crate::rules::pool::Pool;
use crate::{Code, Fallible, Generator};

impl Machine {
    /// The values of the names, by slot: the numbers, and the pools.
    pub(crate) fn slots(&mut self, code: &Code) -> (&mut [i64], &mut [Pool]) {
        self.make_room(code);
        (
            &mut self.numbers[..code.numbers.slots],
            self.pools.slots(code),
        )
    }

    /// Runs a loop whose test has just held, until it does not. The last state is left in its slots.
    pub(crate) fn finish_loop(
        &mut self,
        code: &Code,
        plan: &ScalarPlan,
        the_loop: &Loop,
        mut generator: &mut dyn Generator,
        allowance: &mut Allowance,
    ) -> Fallible<()> {
        allowance.spend(the_loop.cost, 1)?;
        let rounds = the_loop.next.start..the_loop.result.start;
        self.run_block(
            code,
            rounds,
            &mut total_only(plan, &mut generator),
            allowance,
        )
        .map(drop)
    }

    /// Rolls for the total, and adds the dice, steps and instructions that it took to `work`.
    pub(crate) fn roll_counting_work(
        &mut self,
        code: &Code,
        plan: &ScalarPlan,
        mut generator: &mut dyn Generator,
        work: &mut u64,
    ) -> Fallible<i64> {
        let mut left = Allowance::new(&code.limits);
        let total = self.run_within(code, &mut total_only(plan, &mut generator), &mut left)?;
        *work += (code.limits.dice - left.dice)
            + (code.limits.steps - left.steps)
            + code.ops.len() as u64;
        Ok(total)
    }
}

fn total_only<'a, G>(plan: &'a ScalarPlan, generator: &'a mut G) -> TotalOnly<'a, G> {
    let ScalarPlan::Interpreted(kernels) = plan else {
        unreachable!("a program with a loop is interpreted")
    };
    TotalOnly { generator, kernels }
}
