//! Filling arrays, a slice at a time, so that Ctrl-C is seen. `_arrays.py` has checked the arrays.
//!
//! A seeded sample depends on the size of its slices, so they cannot shrink when rolls are slow.
//! Slow rolls are made on another thread instead, while this one watches for signals.

use std::time::Instant;

use dicevm::{Error, Program, Template};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::convert::{outcome, raised, raised_in_rows};
use crate::roller::{Roller, with_detached};
use crate::waiting::{PATIENCE, interruptibly};

const SLICE: usize = 4_096;
/// Rows that have their own values are grouped by those, which pays more in a longer slice.
const SLICE_WITH_VALUES: usize = 32_768;
/// Another thread cannot borrow the arrays, so it gets copies of this many rows at a time. It is whole slices.
const ROWS_COPIED_AT_ONCE: usize = 8 * SLICE_WITH_VALUES;
/// A slice that may take more dice and steps than this is slow. They take about a tenth of a second at worst.
const MAX_WORK_IN_A_QUICK_SLICE: u64 = 20_000_000;

/// What each row is a roll of.
#[derive(Clone)]
pub enum Rolled {
    Program(Program),
    /// Each row has a value for each parameter.
    Template(Template),
}

/// One call of `sample`.
#[derive(Clone)]
pub struct Sample {
    pub rolled: Rolled,
    /// `None` is the hidden roller of whichever thread rolls.
    pub roller: Option<Roller>,
    /// The most dice and steps that one roll may take.
    pub most_work: u64,
}

/// An error, with the first row of the slice that had it.
type Failure = (Error, usize);

impl Sample {
    /// Fills `totals`. The `columns` have the values of a template's parameters.
    pub fn fill(
        &self,
        columns: &[PyReadonlyArray1<i64>],
        totals: &Bound<PyArray1<i64>>,
    ) -> PyResult<()> {
        let py = totals.py();
        let columns = columns
            .iter()
            .map(|column| column.as_slice())
            .collect::<Result<Vec<_>, _>>()?;
        let mut borrowed = totals.try_readwrite()?;
        let totals = borrowed.as_slice_mut()?;
        if is_slow(self.most_work, totals.len().min(self.slice_len())) {
            self.fill_on_another_thread(py, &columns, totals)
        } else {
            self.fill_on_this_thread(py, &columns, totals)
        }
    }

    fn slice_len(&self) -> usize {
        match self.rolled {
            Rolled::Program(_) => SLICE,
            Rolled::Template(_) => SLICE_WITH_VALUES,
        }
    }

    fn fill_on_this_thread(
        &self,
        py: Python,
        columns: &[&[i64]],
        totals: &mut [i64],
    ) -> PyResult<()> {
        let mut signals = Ok(());
        let mut last_look = Instant::now();
        let is_interrupted = || {
            if last_look.elapsed() > PATIENCE {
                signals = Python::attach(|py| py.check_signals());
                last_look = Instant::now();
            }
            signals.is_err()
        };
        let filled = py.detach(|| self.fill_slices(columns, totals, is_interrupted));
        filled.map_err(|(error, first)| raised_in_rows(&error, first))?;
        signals
    }

    fn fill_on_another_thread(
        &self,
        py: Python,
        columns: &[&[i64]],
        totals: &mut [i64],
    ) -> PyResult<()> {
        for (index, totals) in totals.chunks_mut(ROWS_COPIED_AT_ONCE).enumerate() {
            let first = index * ROWS_COPIED_AT_ONCE;
            let copies: Vec<_> = rows_of(columns, first, totals.len())
                .into_iter()
                .map(<[i64]>::to_vec)
                .collect();
            let mut rolled = vec![0; totals.len()];
            let sample = self.clone();
            let filled = interruptibly(py, move |cancellation| {
                let columns: Vec<_> = copies.iter().map(Vec::as_slice).collect();
                sample
                    .fill_slices(&columns, &mut rolled, || cancellation.is_cancelled())
                    .map(|()| rolled)
            })?;
            let rolled = filled
                .map_err(|(error, first_in_copy)| raised_in_rows(&error, first + first_in_copy))?;
            totals.copy_from_slice(&rolled);
            py.check_signals()?;
        }
        Ok(())
    }

    /// This runs without the GIL. It leaves off after any slice if it `should_stop`.
    fn fill_slices(
        &self,
        columns: &[&[i64]],
        totals: &mut [i64],
        mut should_stop: impl FnMut() -> bool,
    ) -> Result<(), Failure> {
        for (index, totals) in totals.chunks_mut(self.slice_len()).enumerate() {
            let first = index * self.slice_len();
            let filled = with_detached(self.roller.as_ref(), |roller| match &self.rolled {
                Rolled::Program(program) => roller.fill(program, totals),
                Rolled::Template(template) => {
                    roller.fill_with(template, &rows_of(columns, first, totals.len()), totals)
                }
            });
            filled.map_err(|error| (error, first))?;
            if should_stop() {
                break;
            }
        }
        Ok(())
    }
}

/// So many `rows` of each column, from the `first`. A column that is too short becomes empty, which the library refuses.
fn rows_of<'a>(columns: &[&'a [i64]], first: usize, rows: usize) -> Vec<&'a [i64]> {
    columns
        .iter()
        .map(|column| column.get(first..first + rows).unwrap_or_default())
        .collect()
}

fn is_slow(most_work: u64, rolls: usize) -> bool {
    most_work.saturating_mul(rolls as u64) > MAX_WORK_IN_A_QUICK_SLICE
}

/// An array for each field of a few rolls, under `None` where the result is no record.
pub fn columns<'py>(
    py: Python<'py>,
    roller: Option<Roller>,
    program: Program,
    most_work: u64,
    rolls: usize,
) -> PyResult<Bound<'py, PyDict>> {
    if program.may_end_on_fraction() {
        let mut values = vec![0.0; rolls];
        let fill = move || {
            with_detached(roller.as_ref(), |it| it.fill_values(&program, &mut values))
                .map(|()| values)
        };
        let values = if is_slow(most_work, rolls) {
            interruptibly(py, move |_| fill())?
        } else {
            py.detach(fill)
        };
        return [(
            None::<&str>,
            PyArray1::from_vec(py, values.map_err(raised)?),
        )]
        .into_py_dict(py);
    }
    let roll = move || with_detached(roller.as_ref(), |roller| roller.columns(&program, rolls));
    let columns = if is_slow(most_work, rolls) {
        interruptibly(py, move |_| roll())?
    } else {
        py.detach(roll)
    };
    let arrays = PyDict::new(py);
    for column in columns.map_err(raised)? {
        if column.outcomes.is_empty() {
            arrays.set_item(column.name, PyArray1::from_vec(py, column.numbers))?;
        } else {
            let objects = column
                .outcomes
                .iter()
                .map(|value| Ok(outcome(py, value)?.unbind()));
            arrays.set_item(
                column.name,
                PyArray1::from_vec(py, objects.collect::<PyResult<_>>()?),
            )?;
        }
    }
    Ok(arrays)
}
