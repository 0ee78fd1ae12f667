//! The mean of a total as sums and products of the means of its terms, with no need for its whole
//! distribution. Range analysis does the arithmetic, and asks this engine about terms that have steps.

use super::budget_for;
use super::dist::Dist;
use super::engine::term_total;
use crate::analysis::mean::Mean;
use crate::analysis::{Horizon, analyse, may_fail};
use crate::bytecode::DiceTerm;
use crate::{Code, Sides};

/// The share of a sum over a distribution that is allowed for rounding, in its chances and in the sum.
pub const ROUNDING_ALLOWANCE: f64 = 1e-13;

/// Whether a mean that may be off by `error` counts as the true one: to nine digits, or to nine
/// decimal places if it is under 1.
pub fn is_true_mean(mean: f64, error: f64) -> bool {
    error <= 1e-9 * mean.abs().max(1.0)
}

/// The true mean, where a formula gives it and no roll can fail. The work is taken from `work_left`.
pub fn mean_by_formula(code: &Code, work_left: &mut u64) -> Option<f64> {
    // The optimiser would take the closure below for the analysis's only one, and so keep all that it calls.
    if cfg!(dicevm_rolls_only) || may_fail(code, work_left) {
        return None;
    }
    let budget = budget_for(
        code,
        &analyse(code, Horizon::Practical, None),
        code.limits.with_odds_work(*work_left),
    );
    let mut term_mean = |term: &DiceTerm, count: i64, largest: f64| {
        let Sides::Fixed(faces) = &term.sides else {
            return None;
        };
        let total = term_total(code, term, faces, &Dist::Certain(count), &budget).ok()?;
        Some(mean_of(&total, largest))
    };
    let mean = analyse(code, Horizon::FARTHEST, Some(&mut term_mean))
        .total
        .mean;
    *work_left -= budget.work_done();
    mean.filter(|mean| is_true_mean(mean.value, mean.error))
        .map(|mean| mean.value)
}

/// The mean of `total`, which is no further from 0 than `largest` even where it was cut off.
fn mean_of(total: &Dist<f64>, largest: f64) -> Mean {
    let mut mean = 0.0;
    let mut mean_size = 0.0;
    let mut whole_chance = 0.0;
    for (value, chance) in total.outcomes() {
        mean += value as f64 * chance;
        mean_size += (value as f64).abs() * chance;
        whole_chance += chance;
    }
    let rounding = ROUNDING_ALLOWANCE + f64::abs(whole_chance - 1.0);
    Mean::within(mean, rounding * mean_size + total.tail() * largest)
}
