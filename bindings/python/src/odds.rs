//! `dicevm.Odds`.

use dicevm::report::Request;
use dicevm::{Compiler, Distribution};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyTuple};

use crate::convert::{Number, Reduced, Weighted, helper, raised, wanted, weighted};
use crate::program::Program;
use crate::report;
use crate::roller::with_seed;
use crate::waiting::interruptibly;

/// The exact odds of a program. A notebook shows them as a table and a chart.
#[pyclass(module = "dicevm", frozen)]
pub struct Odds {
    odds: Distribution,
    subject: Subject,
}

/// What some odds are of.
enum Subject {
    Program(Program),
    /// The output of an AnyDice program that has this name.
    Output(String),
}

impl Odds {
    pub fn of(py: Python, program: Program) -> PyResult<Self> {
        let bound = program.bound()?.clone();
        Ok(Self {
            odds: interruptibly(py, move |_| bound.distribution())?.map_err(raised)?,
            subject: Subject::Program(program),
        })
    }

    pub fn of_output(name: String, odds: Distribution) -> Self {
        Self {
            odds,
            subject: Subject::Output(name),
        }
    }
}

/// Unpickles the odds of an output of AnyDice.
#[pyfunction]
pub fn _restore_odds(name: String, chances: Vec<(i64, f64)>) -> PyResult<Odds> {
    Ok(Odds::of_output(
        name,
        Distribution::from_weights(chances).map_err(raised)?,
    ))
}

#[pymethods]
impl Odds {
    /// What they are the odds of. It is `None` for an output of AnyDice.
    #[getter]
    fn program(&self) -> Option<Program> {
        match &self.subject {
            Subject::Program(program) => Some(program.clone()),
            Subject::Output(_) => None,
        }
    }

    /// A list of `size` totals, which are drawn from these odds with no dice being rolled.
    #[pyo3(signature = (size, /, *, seed=None))]
    fn sample(&self, size: usize, seed: Option<u64>) -> PyResult<Vec<i64>> {
        let sampler = self.odds.sampler().map_err(raised)?;
        let mut totals = Vec::new();
        totals
            .try_reserve_exact(size)
            .map_err(|error| PyMemoryError::new_err(error.to_string()))?;
        with_seed(seed, |roller| {
            totals.resize_with(size, || sampler.sample(roller))
        });
        Ok(totals)
    }

    /// The mean total. It is `None` for words, and where the tail that was cut off may have changed it.
    #[getter]
    fn mean(&self) -> Option<f64> {
        self.odds.sure_mean()
    }

    /// The variance of the total, likewise.
    #[getter]
    fn variance(&self) -> Option<f64> {
        self.odds.sure_variance()
    }

    /// The standard deviation of the total, likewise.
    #[getter]
    fn std(&self) -> Option<f64> {
        self.odds.sure_variance().map(f64::sqrt)
    }

    /// The chance that was cut off, where the rolls can go on for ever.
    #[getter]
    fn tail(&self) -> f64 {
        self.odds.tail()
    }

    /// The chance that the tests of `given` hold, or `None` if there are none.
    #[getter]
    fn given(&self) -> Option<f64> {
        self.odds.given()
    }

    /// Whether the tail is too light to move the mean.
    #[getter]
    fn mean_is_sure(&self) -> bool {
        self.odds.mean_is_sure()
    }

    /// The warnings of the program.
    #[getter]
    fn warnings(&self) -> Vec<&str> {
        match &self.subject {
            Subject::Program(program) => program.warnings(),
            Subject::Output(_) => Vec::new(),
        }
    }

    /// The chance of each total, in ascending order.
    #[getter]
    fn pmf<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.odds
            .totals()
            .map(|(total, chance)| (Number(total), chance))
            .into_py_dict(py)
    }

    /// Each whole outcome, such as a word or a record, with its chance.
    #[getter]
    fn outcomes<'py>(&self, py: Python<'py>) -> Weighted<'py, f64> {
        weighted(py, self.odds.outcomes())
    }

    /// The chance of one outcome. Of a record, only the fields that are given must match.
    fn chance(&self, outcome: &Bound<PyAny>) -> PyResult<f64> {
        self.odds.chance(&wanted(outcome)?).map_err(raised)
    }

    /// The chance of this total.
    fn exactly(&self, total: Number) -> f64 {
        self.odds.exactly(total.0)
    }

    /// The chance of this total or more.
    fn at_least(&self, total: Number) -> f64 {
        self.odds.at_least(total.0)
    }

    /// The chance of this total or less.
    fn at_most(&self, total: Number) -> f64 {
        self.odds.at_most(total.0)
    }

    /// The chance of a total from `low` to `high`, with both ends.
    fn between(&self, low: Number, high: Number) -> f64 {
        self.odds.within(low.0..=high.0)
    }

    /// The lowest total that `percent` in a hundred rolls do not pass.
    fn percentile(&self, percent: f64) -> Number {
        Number(self.odds.total_at(percent))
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
        let request = match &self.subject {
            Subject::Program(program) => {
                Request::new(program.0.compiler.clone()).expression(program.source())
            }
            Subject::Output(name) => {
                Request::new(Compiler::new()).distribution(name, self.odds.clone())
            }
        };
        report::answered(py, None, interruptibly(py, move |_| request.exact())?)
    }

    fn _repr_html_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.report(py)?.call_method0("_repr_html_")
    }

    fn __str__(&self, py: Python) -> PyResult<String> {
        self.report(py)?.str()?.extract()
    }

    fn __repr__(&self) -> String {
        let subject = match &self.subject {
            Subject::Program(program) => program.source(),
            Subject::Output(name) => name,
        };
        format!("<Odds of {}>", dicevm::printable(subject).trim())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, Bound<'py, PyTuple>> {
        Ok(match &self.subject {
            Subject::Program(program) => (
                py.get_type::<Program>().getattr("odds")?,
                (program.clone(),).into_pyobject(py)?,
            ),
            Subject::Output(name) => (
                helper(py, "_native", "_restore_odds")?,
                (name, self.odds.pmf()).into_pyobject(py)?,
            ),
        })
    }
}
