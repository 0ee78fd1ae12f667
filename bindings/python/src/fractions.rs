//! `dicevm.Fractions`: exact odds as `fractions.Fraction`.

use dicevm::{Fraction, Total};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{Number, Reduced, Weighted, helper, outcome, raised, wanted};
use crate::program::Program;
use crate::waiting::interruptibly;

type Object<'py> = PyResult<Bound<'py, PyAny>>;

/// The exact odds of a program, as `fractions.Fraction`.
#[pyclass(module = "dicevm", frozen)]
pub struct Fractions {
    odds: dicevm::Fractions,
    program: Program,
}

impl Fractions {
    pub fn of(py: Python, program: Program) -> PyResult<Self> {
        let bound = program.bound()?.clone();
        Ok(Self {
            odds: interruptibly(py, move |_| bound.fractions())?.map_err(raised)?,
            program,
        })
    }

    /// A `figure` of the totals, unless those are the places of words.
    fn of_amounts<'py>(
        &self,
        py: Python<'py>,
        figure: (String, String),
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        (!self.program.bound()?.total_is_a_word())
            .then(|| from_digits(py, figure))
            .transpose()
    }
}

fn from_digits(py: Python<'_>, digits: (String, String)) -> Object<'_> {
    helper(py, "_outcomes", "fraction")?.call1(digits)
}

fn chance<'py>(py: Python<'py>, chance: &Fraction) -> Object<'py> {
    from_digits(py, (chance.numerator(), chance.denominator()))
}

#[pymethods]
impl Fractions {
    /// The chance of each total, in ascending order.
    #[getter]
    fn pmf<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let pmf = PyDict::new(py);
        self.odds
            .totals()
            .try_for_each(|(total, it)| pmf.set_item(Number(total), chance(py, it)?))?;
        Ok(pmf)
    }

    /// Each whole outcome, such as a word or a record, with its chance.
    #[getter]
    fn outcomes<'py>(&self, py: Python<'py>) -> Weighted<'py, Bound<'py, PyAny>> {
        self.odds
            .outcomes()
            .map(|(value, it)| Ok((outcome(py, &value)?, chance(py, it)?)))
            .collect()
    }

    /// The mean total. It is `None` for words.
    #[getter]
    fn mean<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.of_amounts(py, self.odds.mean())
    }

    /// The variance of the total, likewise.
    #[getter]
    fn variance<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.of_amounts(py, self.odds.variance())
    }

    /// The chance that the tests of `given` hold, or `None` if there are none.
    #[getter]
    fn given<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.odds.given().map(|given| chance(py, given)).transpose()
    }

    /// The chance of one outcome. Of a record, only the fields that are given must match.
    fn chance<'py>(&self, outcome: &Bound<'py, PyAny>) -> Object<'py> {
        chance(
            outcome.py(),
            &self.odds.chance(&wanted(outcome)?).map_err(raised)?,
        )
    }

    /// The chance of this total.
    fn exactly<'py>(&self, py: Python<'py>, total: Number) -> Object<'py> {
        self.between(py, total, total)
    }

    /// The chance of this total or more.
    fn at_least<'py>(&self, py: Python<'py>, total: Number) -> Object<'py> {
        self.between(py, total, Number(Total::MAX))
    }

    /// The chance of this total or less.
    fn at_most<'py>(&self, py: Python<'py>, total: Number) -> Object<'py> {
        self.between(py, Number(Total::MIN), total)
    }

    /// The chance of a total from `low` to `high`, with both ends.
    fn between<'py>(&self, py: Python<'py>, low: Number, high: Number) -> Object<'py> {
        chance(py, &self.odds.within(low.0..=high.0))
    }

    /// A `DataFrame` with a row for each outcome, and its `chance`.
    fn to_pandas<'py>(&self, py: Python<'py>) -> Object<'py> {
        helper(py, "_outcomes", "frame")?.call1((self.outcomes(py)?, "chance"))
    }

    fn __repr__(&self) -> String {
        format!("<Fractions of {} outcomes>", self.odds.outcomes().len())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, (Program,)> {
        Ok((
            py.get_type::<Program>().getattr("fractions")?,
            (self.program.clone(),),
        ))
    }
}
