//! Bytecode with what the rolling engines work out about it beforehand.

use crate::analysis::{Horizon, analyse};
use crate::bytecode::Code;
use crate::problem::Fallible;
use crate::random::Generator;
use crate::scalar::{self, Machine};

/// [`Code`], and each rolling engine's choice of kernels for it.
#[derive(Debug)]
pub struct Prepared {
    code: Box<Code>,
    pub(crate) scalar: scalar::ScalarPlan,
    /// Worked out on the first `fill`, which keeps compiling quick for a single roll.
    #[cfg(feature = "batch")]
    pub(crate) batch: std::sync::OnceLock<Box<crate::batch::BatchPlan>>,
}

impl Prepared {
    /// Chooses the scalar VM's kernels.
    #[inline]
    pub fn new(code: Box<Code>) -> Self {
        Self {
            scalar: scalar::ScalarPlan::new(&code),
            code,
            #[cfg(feature = "batch")]
            batch: Default::default(),
        }
    }

    /// The bytecode.
    #[inline]
    pub fn code(&self) -> &Code {
        &self.code
    }

    /// Rolls once for the total.
    #[inline(always)]
    pub fn roll<G: Generator>(&self, machine: &mut Machine, generator: &mut G) -> Fallible<i64> {
        machine.roll(&self.code, &self.scalar, generator)
    }

    /// Rolls a program that has a loop, and adds to `work` what that took, in the units of [`most_work`](crate::most_work).
    pub fn roll_counting_work(
        &self,
        machine: &mut Machine,
        generator: &mut dyn Generator,
        work: &mut u64,
    ) -> Fallible<i64> {
        machine.roll_counting_work(&self.code, &self.scalar, generator, work)
    }

    /// Rolls once, and appends the row of the result. That of a plain number is just the number.
    pub fn roll_row<G: Generator>(
        &self,
        machine: &mut Machine,
        generator: &mut G,
        rows: &mut Vec<i64>,
    ) -> Fallible<()> {
        let total = self.roll(machine, generator)?;
        match self.code.record() {
            Some(fields) => machine.append_row(&self.code, fields, rows),
            None => rows.push(total),
        }
        Ok(())
    }

    /// Whether every value that a roll passes through is within 2^62 of 0, short of a chance under 1e-30.
    pub fn has_headroom(&self) -> bool {
        self.scalar.is_linear() || analyse(&self.code, Horizon::Practical, None).widest < 1 << 62
    }

    /// The kernels that `roll` has for the program.
    pub fn scalar_kernels(&self) -> scalar::ScalarKernels {
        self.scalar.kernels()
    }
}
