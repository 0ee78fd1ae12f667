//! `dicevm.Odds`, and exact fractions.

use dicevm::report::Request;
use dicevm::{Distribution, Fraction};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::convert::{Reduced, Weighted, helper, raised, weighted};
use crate::program::Program;
use crate::report;
use crate::waiting::interruptibly;

/// The exact odds of a program. A notebook shows them as a table and a chart.
#[pyclass(module = "dicevm", frozen)]
pub struct Odds {
    odds: Distribution,
    /// What they are the odds of.
    #[pyo3(get)]
    program: Program,
}

impl Odds {
    pub fn of(py: Python, program: Program) -> PyResult<Self> {
        let bound = program.bound()?.clone();
        Ok(Self { odds: interruptibly(py, move |_| bound.distribution())?.map_err(raised)?, program })
    }
}

#[pymethods]
impl Odds {
    /// The mean total.
    #[getter]
    fn mean(&self) -> f64 {
        self.odds.mean()
    }

    /// The variance of the total.
    #[getter]
    fn variance(&self) -> f64 {
        self.odds.variance()
    }

    /// The standard deviation of the total.
    #[getter]
    fn std(&self) -> f64 {
        self.odds.deviation()
    }

    /// The chance that was cut off, where the rolls can go on for ever.
    #[getter]
    fn tail(&self) -> f64 {
        self.odds.tail()
    }

    /// Whether that tail is too light to move the mean.
    #[getter]
    fn mean_is_sure(&self) -> bool {
        self.odds.mean_is_sure()
    }

    /// The warnings of the program, and one if its totals lose a fraction.
    #[getter]
    fn warnings(&self) -> Vec<String> {
        let program = self.odds.program();
        program.warnings().iter().cloned().chain(program.lost_fraction()).map(|it| it.to_string()).collect()
    }

    /// The chance of each total, in ascending order.
    #[getter]
    fn pmf<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.odds.pmf().iter().copied().into_py_dict(py)
    }

    /// Each whole outcome, such as a word or a record, with its chance.
    #[getter]
    fn outcomes<'py>(&self, py: Python<'py>) -> Weighted<'py, f64> {
        weighted(py, self.odds.outcomes())
    }

    /// The chance of one outcome. Of a record, only the fields that are given must match.
    fn chance<'py>(&self, outcome: &Bound<'py, PyAny>) -> PyResult<f64> {
        let py = outcome.py();
        let words: Vec<_> = self.odds.program().words().collect();
        helper(py, "_outcomes", "weight_of")?.call1((outcome, self.outcomes(py)?, words))?.extract()
    }

    /// The chance of this total.
    fn exactly(&self, total: i64) -> f64 {
        self.odds.exactly(total)
    }

    /// The chance of this total or more.
    fn at_least(&self, total: i64) -> f64 {
        self.odds.at_least(total)
    }

    /// The chance of this total or less.
    fn at_most(&self, total: i64) -> f64 {
        self.odds.at_most(total)
    }

    /// The chance of a total from `low` to `high`, with both ends.
    fn between(&self, low: i64, high: i64) -> f64 {
        self.odds.within(low..=high)
    }

    /// The lowest total that `percent` in a hundred rolls do not pass.
    fn percentile(&self, percent: f64) -> i64 {
        self.odds.percentile(percent)
    }

    /// The chances that this beats, ties with and loses to an independent roll of `other`.
    fn against<'py>(&self, py: Python<'py>, other: &Self) -> PyResult<Bound<'py, PyAny>> {
        let contest = self.odds.against(&other.odds);
        helper(py, "_records", "Contest")?.call1((contest.beats, contest.ties, contest.loses))
    }

    /// A `DataFrame` with a row for each outcome, and its `chance`.
    fn to_pandas<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        helper(py, "_outcomes", "frame")?.call1((self.outcomes(py)?, "chance"))
    }

    /// The table and the chart.
    fn report<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let request = Request::new(self.program.0.compiler.clone()).expression(self.program.source());
        report::written(py, move || request.exact())
    }

    fn _repr_html_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.report(py)?.call_method0("_repr_html_")
    }

    fn __str__(&self, py: Python) -> PyResult<String> {
        self.report(py)?.str()?.extract()
    }

    fn __repr__(&self) -> String {
        format!("<Odds of {}>", self.odds.program())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, (Program,)> {
        Ok((py.get_type::<Program>().getattr("odds")?, (self.program.clone(),)))
    }
}

pub fn fractions(py: Python<'_>, program: dicevm::Program) -> PyResult<Bound<'_, PyAny>> {
    let words: Vec<_> = program.words().map(str::to_owned).collect();
    let fractions = interruptibly(py, move |_| program.fractions())?.map_err(raised)?;
    let digits = |chance: &Fraction| (chance.numerator(), chance.denominator());
    let pmf: Vec<_> = fractions.pmf().iter().map(|(total, chance)| (total, digits(chance))).collect();
    let outcomes = weighted(py, fractions.outcomes().map(|(outcome, chance)| (outcome, digits(chance))))?;
    helper(py, "_fractions", "from_digits")?.call1((pmf, outcomes, words))
}
