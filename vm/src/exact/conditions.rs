//! A program with a `given` is a loop of tries. Its odds are those of one try, divided by the chance that it passes.

use super::budget::Budget;
use super::chance::Chance;
use super::engine::ValueDist;
use super::record::{RecordDist, RecordMixture, Row};
use crate::bytecode::blocks::Loop;
use crate::{Code, ErrorKind, Fallible, Problem};

/// A try is worked out at most so often, with finer cuts each time, in the search for rolls that pass.
const MAX_ATTEMPTS: usize = 4;

/// How much finer the cuts become while no roll has been seen to pass.
const FINER: f64 = 1e-30;

/// The result among the tries that pass, and the chance that one does. `one_try` gives the record of a try.
pub(super) fn given_that_it_passes<'b, C: Chance>(
    code: &Code,
    tries: &Loop,
    budget: &'b Budget,
    mut one_try: impl FnMut() -> Fallible<RecordDist<'b, C>>,
) -> Fallible<(ValueDist<'b, C>, C)> {
    let flag = tries.state.numbers.len() - 1;
    for _ in 0..MAX_ATTEMPTS {
        let record = one_try()?;
        let passing = record.outcomes().filter(|(row, _)| row[flag] != 0);
        let chance = C::sum(passing.clone().map(|(_, chance)| chance)).reduced();
        let tail = if record.tail() > 0.0 {
            record.tail() / chance.to_f64()
        } else {
            0.0
        };
        if tail >= budget.largest_tail {
            // What was cut off grows by the division, so it must be cut that much further out.
            budget.refine_cuts(if chance.is_possible() {
                budget.largest_tail / tail / 10.0
            } else {
                FINER
            });
            continue;
        }
        if !chance.is_possible() {
            break;
        }
        let mut result = RecordMixture::with_tail(tail, budget);
        for (row, share) in passing {
            let mut row = Row::from_slice(row);
            row.remove(flag);
            result.add_row(row, share.over(&chance))?;
        }
        let result = result.finish()?;
        return Ok((
            if code.record().is_some() {
                result.into()
            } else {
                result.first_number(budget)?.into()
            },
            chance,
        ));
    }
    Err(never_holds().at(code.sites[tries.test.start - 1].span))
}

fn never_holds() -> Problem {
    Problem::new(
        ErrorKind::Endless,
        "the test of `given` never holds, or too rarely to be worked out",
    )
}
