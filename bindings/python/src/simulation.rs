//! `dicevm.Simulation`: the counts of many rolls.

use std::thread::available_parallelism;

use dicevm::report::Request;
use dicevm::{Compiler, Engine, Error, Estimate, Merger, Monitor, SimulationResult};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::convert::{Number, Reduced, Weighted, helper, raised, refused, wanted, weighted};
use crate::report;
use crate::waiting::interruptibly;

#[derive(Clone, Copy)]
pub struct Plan {
    pub rolls: u64,
    pub seed: Option<u64>,
    pub shard: Option<(u32, u32)>,
    pub threads: usize,
    pub engine: Engine,
}

/// A run that is given a number of threads gets a pool of its own. The shared one would be dead in a forked child.
pub fn every_core() -> PyResult<usize> {
    Ok(available_parallelism()?.get())
}

impl Plan {
    /// The outer error is a signal, which stops the run.
    pub fn run(
        self,
        py: Python,
        program: &dicevm::Program,
    ) -> PyResult<Result<SimulationResult, Error>> {
        let run = dicevm::Simulation::new(program);
        let monitor = Monitor::new();
        let threads = if self.threads == 0 {
            every_core()?
        } else {
            self.threads
        };
        let mut run = run
            .count(self.rolls)
            .threads(threads)
            .engine(self.engine)
            .monitor(&monitor);
        if let Some(seed) = self.seed {
            run = run.seed(seed);
        }
        if let Some((index, parts)) = self.shard {
            run = run.shard(index, parts);
        }
        let result = interruptibly(py, move |cancellation| {
            let cancellation = cancellation.clone();
            run.cancel_when(move || cancellation.is_cancelled()).run()
        });
        result.inspect_err(|_| drop(monitor.abandon()))
    }
}

/// Joins shards into exactly the result of one run. A missing shard is an error, unless `partial` is true.
#[pyfunction]
#[pyo3(signature = (parts, *, partial=false))]
pub fn merge(parts: &Bound<PyAny>, partial: bool) -> PyResult<Simulation> {
    let mut merger = Merger::new();
    for (index, part) in parts.try_iter()?.enumerate() {
        merger
            .add(
                &format!("parts[{index}]"),
                part?.cast::<Simulation>()?.get().0.clone(),
            )
            .map_err(raised)?;
    }
    if partial {
        merger.finish_partial()
    } else {
        merger.finish()
    }
    .map(Simulation)
    .map_err(raised)
}

/// The counts of many rolls. A notebook shows them as a table and a chart.
#[pyclass(module = "dicevm", frozen)]
pub struct Simulation(pub SimulationResult);

fn estimate(py: Python<'_>, estimate: Estimate) -> PyResult<Bound<'_, PyAny>> {
    helper(py, "_records", "Estimate")?.call1((
        estimate.chance,
        estimate.low,
        estimate.high,
        estimate.is_coarse,
    ))
}

impl Simulation {
    /// A `figure` of the totals, unless those are the places of words.
    fn of_amounts<T>(&self, figure: T) -> Option<T> {
        (!self.0.total_is_a_word()).then_some(figure)
    }
}

#[pymethods]
impl Simulation {
    /// The text that was rolled.
    #[getter]
    fn source(&self) -> &str {
        self.0.source()
    }

    /// How many rolls it holds.
    #[getter]
    fn count(&self) -> u64 {
        self.0.count()
    }

    /// The seed, which the system chose if none was given.
    #[getter]
    fn seed(&self) -> u64 {
        self.0.seed()
    }

    /// Which part of how many it is, if it is a shard.
    #[getter]
    fn shard(&self) -> Option<(u32, u32)> {
        self.0.shard()
    }

    /// Whether some of its rolls are missing.
    #[getter]
    fn is_partial(&self) -> bool {
        self.0.is_partial()
    }

    /// The mean total. It is `None` for words, as are the next three.
    #[getter]
    fn mean(&self) -> Option<f64> {
        self.of_amounts(self.0.mean())
    }

    /// The 95% interval of the mean.
    #[getter]
    fn mean_interval(&self) -> Option<(f64, f64)> {
        self.of_amounts(self.0.mean_interval())
    }

    /// The variance of the total.
    #[getter]
    fn variance(&self) -> Option<f64> {
        self.of_amounts(self.0.variance())
    }

    /// The standard deviation of the total.
    #[getter]
    fn std(&self) -> Option<f64> {
        self.of_amounts(self.0.deviation())
    }

    /// The lowest total that was rolled.
    #[getter]
    fn min(&self) -> Option<Number> {
        self.0.lowest().map(Number)
    }

    /// The highest total that was rolled.
    #[getter]
    fn max(&self) -> Option<Number> {
        self.0.highest().map(Number)
    }

    /// How often each total was rolled. Where `bin_width` is over 1, each key is the start of a bin.
    #[getter]
    fn histogram<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.0
            .totals()
            .map(|(total, count)| (Number(total), count))
            .into_py_dict(py)
    }

    /// How many totals share each entry of the histogram.
    #[getter]
    fn bin_width(&self) -> u64 {
        self.0.bin_width()
    }

    /// Each whole outcome with its count. It is an error if there were too many different ones to keep.
    #[getter]
    fn outcomes<'py>(&self, py: Python<'py>) -> Weighted<'py, u64> {
        let too_many = || {
            refused(
                "limit",
                "there were too many different outcomes to keep; see `histogram`",
            )
        };
        weighted(py, self.0.outcomes().ok_or_else(too_many)?)
    }

    /// The chance of one outcome. Of a record, only the fields that are given must match.
    fn chance<'py>(&self, outcome: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        estimate(
            outcome.py(),
            self.0.chance(&wanted(outcome)?).map_err(raised)?,
        )
    }

    /// The chance of this total, with its interval.
    fn exactly<'py>(&self, py: Python<'py>, total: Number) -> PyResult<Bound<'py, PyAny>> {
        self.between(py, total, total)
    }

    /// The chance of this total or more.
    fn at_least<'py>(&self, py: Python<'py>, total: Number) -> PyResult<Bound<'py, PyAny>> {
        estimate(py, self.0.at_least(total.0))
    }

    /// The chance of this total or less.
    fn at_most<'py>(&self, py: Python<'py>, total: Number) -> PyResult<Bound<'py, PyAny>> {
        estimate(py, self.0.at_most(total.0))
    }

    /// The chance of a total from `low` to `high`, with both ends.
    fn between<'py>(
        &self,
        py: Python<'py>,
        low: Number,
        high: Number,
    ) -> PyResult<Bound<'py, PyAny>> {
        estimate(py, self.0.within(low.0..=high.0))
    }

    /// The lowest total that `percent` in a hundred rolls did not pass. It is `None` if a bin hides it.
    fn percentile(&self, percent: f64) -> Option<Number> {
        self.0
            .percentile_range(percent)
            .filter(|it| it.start() == it.end())
            .map(|it| Number(*it.start()))
    }

    /// A `DataFrame` with a row for each outcome, and its `count`.
    fn to_pandas<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        helper(py, "_outcomes", "frame")?.call1((self.outcomes(py)?, "count"))
    }

    /// One line of a result file, which `dicevm merge` reads too.
    fn to_json(&self) -> String {
        self.0.to_json()
    }

    /// Reads one line of a result file.
    #[staticmethod]
    fn from_json(text: &str) -> PyResult<Self> {
        SimulationResult::from_json(text).map(Self).map_err(raised)
    }

    /// The table and the chart.
    fn report<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        report::answered(
            py,
            None,
            py.detach(|| Request::new(Compiler::new()).of_results([self.0.clone()])),
        )
    }

    fn _repr_html_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.report(py)?.call_method0("_repr_html_")
    }

    fn __str__(&self, py: Python) -> PyResult<String> {
        self.report(py)?.str()?.extract()
    }

    fn __repr__(&self) -> String {
        format!(
            "<Simulation of {}, {} rolls>",
            dicevm::printable(self.0.source()),
            self.0.count()
        )
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.to_json() == other.to_json()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, (String,)> {
        Ok((
            py.get_type::<Self>().getattr("from_json")?,
            (self.to_json(),),
        ))
    }
}
