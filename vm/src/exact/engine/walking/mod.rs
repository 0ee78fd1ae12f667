//! Works out a root (`method.rs`) by a walk (`exact/walk`).
//!
//! The root's instructions are *translated* into a circuit. A part that reads none of its pools is run by
//! the rest of the engine, and becomes a constant or a source. A part that a circuit cannot hold, such as dice
//! whose number was read from a pool, is a *residual*. Then the walk gives the joint odds of that part's
//! operands, which are its *readings*, and the root is run once for each set of them.
//!
//! A pool that has several cases, as exploding dice do, takes a walk for each.

mod blocks;
mod cases;
mod dice;
mod each;
mod reading;
mod translate;

use self::cases::Cases;
use self::reading::WalkOutput;
use self::translate::{Translator, Want};
use super::Evaluator;
use super::value::{ValueDist, ValueMixture};
use crate::exact::budget::price;
use crate::exact::chance::Chance;
use crate::exact::halt::Halt;
use crate::exact::walk::{Stop, WalkOutcomes, walk};

/// So small a walk is always finished.
const LEAST_ALLOWANCE: f64 = 500_000.0;
/// About how many times the work that floats take, listing takes in fractions.
const COST_OF_FRACTIONS: f64 = 20.0;

/// Why the odds of a root were not found.
pub(super) enum WalkFailure {
    OfWalk(Stop),
    /// As its residual parts were run.
    OfRoll(Halt),
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Failed(problem) => problem.into(),
            Halt::NeedsOrder => Self::Declined,
        }
    }
}

impl<'b, C: Chance> Evaluator<'b, C> {
    /// The value of a `root`. If it binds a pool and some expressions in its body are `wanted`, it is their record.
    pub(super) fn walk_each_case(
        &mut self,
        root: usize,
        wanted: &[usize],
    ) -> Result<ValueDist<'b, C>, WalkFailure> {
        let mut cases = Cases::default();
        let mut results = ValueMixture::with_tail(0.0, self.budget);
        loop {
            self.walk_case(root, wanted, &mut cases, &mut results)?;
            if !cases.advance() {
                return results
                    .finish()
                    .map_err(|problem| WalkFailure::OfRoll(problem.into()));
            }
        }
    }

    fn walk_case(
        &mut self,
        root: usize,
        wanted: &[usize],
        cases: &mut Cases,
        results: &mut ValueMixture<'b, C>,
    ) -> Result<(), WalkFailure> {
        let ops = self.code.extent(root);
        let budget = self.budget;
        let mut translator = Translator::new(self, root, cases);
        let (is_whole, readings, outcomes) =
            translator.walk(wanted).map_err(WalkFailure::OfWalk)?;
        let Translator { weight, tail, .. } = translator;

        let mut add_outcome = |mut row: &[i64], chance: &C| -> Result<(), Halt> {
            budget.charge(row.len() + 1, price::OPERATION)?;
            let value = if is_whole {
                readings[0].value(&mut row, budget)?
            } else {
                let stand_ins = readings
                    .iter()
                    .map(|reading| reading.stand_in(&mut row, budget));
                let stand_ins = stand_ins.collect::<Result<_, _>>()?;
                self.with_stand_ins(stand_ins, |it| it.evaluate(ops.clone()))?
            };
            Ok(results.add(&value, &weight.times(chance))?)
        };
        outcomes
            .for_each(&mut add_outcome)
            .map_err(WalkFailure::OfRoll)?;
        results.add_tail(weight.weigh(tail));
        Ok(())
    }
}

impl<'b, C: Chance> Translator<'_, 'b, C> {
    /// Whether the whole root was translated, its readings, and their outcomes.
    fn walk(
        &mut self,
        wanted: &[usize],
    ) -> Result<(bool, Vec<WalkOutput>, WalkOutcomes<'b, C>), Stop> {
        let whole = if wanted.is_empty() {
            self.translate(self.root, Want::Any)?
        } else {
            Some(self.record_of_readings(wanted)?)
        };
        let is_whole = whole.is_some();
        self.make_output(self.root, whole);
        let mut outputs = Vec::new();
        let readings = std::mem::take(&mut self.outputs)
            .into_iter()
            .map(|(at, value)| {
                WalkOutput::of(
                    &value,
                    self.code.extent(at),
                    &mut self.circuit,
                    &mut outputs,
                )
            });
        let readings = readings.collect::<Result<_, _>>()?;

        // A few dice with many faces can be quicker to list. So the walk gets the work that listing would take.
        let each_roll =
            2.0 * (self.steps_of_a_roll * 2.0 * price::OPERATION as f64 + price::LOOK_UP as f64);
        let listing = self.circuit.multisets()
            * each_roll
            * if C::IS_EXACT { COST_OF_FRACTIONS } else { 1.0 };
        let allowance = listing.max(LEAST_ALLOWANCE) as u64;
        match walk(&self.circuit, &outputs, &self.face_chances, allowance) {
            Err(Stop::Refused(_))
                if self
                    .evaluator
                    .budget
                    .check_work(allowance.into(), 1)
                    .is_ok() =>
            {
                Err(Stop::Declined)
            }
            outcomes => Ok((is_whole, readings, outcomes?)),
        }
    }
}
