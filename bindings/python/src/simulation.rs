//! `dicevm.Simulation`: the counts of many rolls.

use std::thread::available_parallelism;

use dicevm::report::Request;
use dicevm::{Compiler, Engine, Error, Estimate, Merger, Monitor, SimulationResult};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::convert::{Reduced, Weighted, helper, raised, refused, weighted};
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

impl Plan {
    pub fn run(self, py: Python, program: &dicevm::Program) -> PyResult<Result<SimulationResult, Error>> {
        self.run_with(py, dicevm::Simulation::new(program))
    }

    /// The outer error is a signal, which stops the run.
    pub fn run_with(self, py: Python, run: dicevm::Simulation<'static>) -> PyResult<Result<SimulationResult, Error>> {
        let monitor = Monitor::new();
        // A number of threads gets a pool of its own. The shared one would be dead in a forked child.
        let threads = if self.threads == 0 { available_parallelism()?.get() } else { self.threads };
        let mut run = run.count(self.rolls).threads(threads).engine(self.engine).monitor(&monitor);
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
        merger.add(&format!("parts[{index}]"), part?.cast::<Simulation>()?.get().0.clone()).map_err(raised)?;
    }
    if partial { merger.finish_partial() } else { merger.finish() }.map(Simulation).map_err(raised)
}

/// The counts of many rolls. A notebook shows them as a table and a chart.
#[pyclass(module = "dicevm", frozen)]
pub struct Simulation(pub SimulationResult);

fn estimate(py: Python<'_>, estimate: Estimate) -> PyResult<Bound<'_, PyAny>> {
    helper(py, "_records", "Estimate")?.call1((estimate.chance, estimate.low, estimate.high, estimate.is_coarse))
}

impl Simulation {
    /// The words of its text, including those that were never rolled. There are none if the text no longer compiles.
    fn words(&self) -> Vec<String> {
        let result = &self.0;
        let mut compiler = Compiler::new().dialect(result.dialect()).limits(result.limits());
        for (name, value) in result.params() {
            compiler = compiler.param(name, value);
        }
        for (name, text) in result.text_params() {
            compiler = compiler.param_text(name, text);
        }
        let compiler = result.rules().try_fold(compiler, |compiler, (name, text)| compiler.rules_from(name, text));
        match compiler.and_then(|compiler| compiler.compile(result.source())) {
            Ok(program) => program.words().map(str::to_owned).collect(),
            Err(_) => Vec::new(),
        }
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

    /// The mean total.
    #[getter]
    fn mean(&self) -> f64 {
        self.0.mean()
    }

    /// The 95% interval of the mean.
    #[getter]
    fn mean_interval(&self) -> (f64, f64) {
        self.0.mean_interval()
    }

    /// The variance of the total.
    #[getter]
    fn variance(&self) -> f64 {
        self.0.variance()
    }

    /// The standard deviation of the total.
    #[getter]
    fn std(&self) -> f64 {
        self.0.deviation()
    }

    /// The lowest total that was rolled.
    #[getter]
    fn min(&self) -> Option<i64> {
        self.0.min()
    }

    /// The highest total that was rolled.
    #[getter]
    fn max(&self) -> Option<i64> {
        self.0.max()
    }

    /// How often each total was rolled. Where `bin_width` is over 1, each key is the start of a bin.
    #[getter]
    fn histogram<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.0.histogram().iter().copied().into_py_dict(py)
    }

    /// How many totals share each entry of the histogram.
    #[getter]
    fn bin_width(&self) -> u64 {
        self.0.bin_width()
    }

    /// Each whole outcome with its count. It is an error if there were too many different ones to keep.
    #[getter]
    fn outcomes<'py>(&self, py: Python<'py>) -> Weighted<'py, u64> {
        let too_many = || refused("limit", "there were too many different outcomes to keep; see `histogram`");
        weighted(py, self.0.outcomes().ok_or_else(too_many)?)
    }

    /// The chance of one outcome. Of a record, only the fields that are given must match.
    fn chance<'py>(&self, outcome: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = outcome.py();
        let seen = helper(py, "_outcomes", "weight_of")?.call1((outcome, self.outcomes(py)?, self.words()))?;
        estimate(py, self.0.estimate(seen.extract()?))
    }

    /// The chance of this total, with its interval.
    fn exactly<'py>(&self, py: Python<'py>, total: i64) -> PyResult<Bound<'py, PyAny>> {
        self.between(py, total, total)
    }

    /// The chance of this total or more.
    fn at_least<'py>(&self, py: Python<'py>, total: i64) -> PyResult<Bound<'py, PyAny>> {
        estimate(py, self.0.at_least(total))
    }

    /// The chance of this total or less.
    fn at_most<'py>(&self, py: Python<'py>, total: i64) -> PyResult<Bound<'py, PyAny>> {
        estimate(py, self.0.at_most(total))
    }

    /// The chance of a total from `low` to `high`, with both ends.
    fn between<'py>(&self, py: Python<'py>, low: i64, high: i64) -> PyResult<Bound<'py, PyAny>> {
        estimate(py, self.0.within(low..=high))
    }

    /// The lowest total that `percent` in a hundred rolls did not pass.
    fn percentile(&self, percent: f64) -> Option<i64> {
        self.0.percentile(percent)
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
        let result = self.0.clone();
        report::written(py, move || Request::new(Compiler::new()).of_results([result]))
    }

    fn _repr_html_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.report(py)?.call_method0("_repr_html_")
    }

    fn __str__(&self, py: Python) -> PyResult<String> {
        self.report(py)?.str()?.extract()
    }

    fn __repr__(&self) -> String {
        format!("<Simulation of {}, {} rolls>", dicevm::printable(self.0.source()), self.0.count())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.to_json() == other.to_json()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, (String,)> {
        Ok((py.get_type::<Self>().getattr("from_json")?, (self.to_json(),)))
    }
}
