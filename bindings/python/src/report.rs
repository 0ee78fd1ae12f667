//! The library's reports, which `dicevm.Report` has written out as each format is wanted.

use dicevm::report::{Notice, Refusal, Report, Request};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{helper, raised, refused, text_of};
use crate::settings::{Keywords, Settings, refuse_unused};
use crate::simulation::every_core;
use crate::waiting::interruptibly;

#[pyclass(module = "dicevm", frozen)]
pub struct Answer(Report);

#[pymethods]
impl Answer {
    /// The report in one format. `blocks` and `rows` are JSON.
    fn write(&self, py: Python, format: &str) -> PyResult<Option<String>> {
        let report = &self.0;
        py.detach(|| match format {
            "svg" => Ok(report.svg()),
            "text" => text_of(|out| report.write_text(out)).map(Some),
            "csv" => text_of(|out| report.write_csv(out)).map(Some),
            "json" => text_of(|out| report.write_json(out)).map(Some),
            "blocks" => {
                text_of(|out| dicevm::report::write_json_line(&report.blocks(false), out)).map(Some)
            }
            "rows" => text_of(|out| dicevm::report::write_json_line(&report.rows(), out)).map(Some),
            _ => Err(PyValueError::new_err("there is no such format")),
        })
    }
}

/// The `request` is JSON. With `rolls`, it is simulated.
#[pyfunction]
pub fn _report<'py>(
    request: &str,
    rolls: Option<u64>,
    seed: Option<u64>,
    settings: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyAny>> {
    let Settings { game, choices } = Settings::default().with(Some(settings))?;
    let request = Request::from_json(
        choices.applied_to(game.compiler().map_err(raised)?),
        request,
    );
    let request = request.map_err(raised)?;
    let threads = every_core()?;
    let report = interruptibly(settings.py(), move |cancellation| {
        let Some(rolls) = rolls else {
            return request.exact();
        };
        request.simulate(|mut simulation| {
            if let Some(seed) = seed {
                simulation = simulation.seed(seed);
            }
            let cancellation = cancellation.clone();
            simulation
                .count(rolls)
                .threads(threads)
                .cancel_when(move || cancellation.is_cancelled())
                .run()
        })
    })?;
    answered(settings.py(), Some(settings), report)
}

/// The `dicevm.Report` of a call that had these `keywords`. One with no results at all raises its first failure,
/// and so does a slip in the call: a keyword that no text uses, or a question that has no answer.
pub fn answered<'py>(
    py: Python<'py>,
    keywords: Option<&Keywords>,
    report: Result<Report, Refusal>,
) -> PyResult<Bound<'py, PyAny>> {
    let report = report.map_err(|refusal| refused("limit", &refusal.to_string()))?;
    for notice in report.notices() {
        match notice {
            Notice::Failure(failure) if report.is_empty() => {
                return Err(raised(failure.error().clone()));
            }
            Notice::UnusedParam(unused) => refuse_unused(keywords, |name| name != unused)?,
            _ if notice.is_unanswered() => return Err(refused("invalid", &notice.to_string())),
            _ => {}
        }
    }
    let notices: Vec<_> = report.notices().iter().map(Notice::to_string).collect();
    helper(py, "_report", "Report")?.call1((Answer(report), notices))
}
