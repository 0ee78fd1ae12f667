//! What a roll of a program with a loop has spent, for those who must keep to a budget.

use super::mode::TotalOnly;
use super::{Machine, ScalarPlan};
use crate::limits::Allowance;
use crate::{Code, Fallible, Generator};

impl Machine {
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
