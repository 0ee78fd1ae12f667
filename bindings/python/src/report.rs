//! The library's reports, written out for `dicevm.Report`.

use dicevm::report::{Notice, Refusal, Report, Request, View};
use dicevm::{Engine, Simulation};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{helper, raised, refused, text_of};
use crate::settings::{Keywords, Settings, refuse_unused};
use crate::simulation::Plan;
use crate::waiting::interruptibly;

/// What `dicevm.report` was asked, in the shapes that it has given them.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Question {
    series: Vec<(String, String)>,
    sweeps: Vec<(String, Sweep)>,
    chances: Vec<(String, Target)>,
    names: Vec<(i64, i64, String)>,
    view: Option<String>,
    fractions: bool,
    rolls: Option<u64>,
    seed: Option<u64>,
}

#[derive(FromPyObject)]
enum Sweep {
    Numbers(Vec<i64>),
    Texts(Vec<String>),
}

#[derive(FromPyObject)]
enum Target {
    Total(i64),
    Word(String),
}

#[pyfunction]
pub fn _report<'py>(question: Question, settings: &Bound<'py, PyDict>) -> PyResult<Bound<'py, PyAny>> {
    let (py, Settings { game, choices }) = (settings.py(), Settings::default().with(Some(settings))?);
    let (rolls, seed) = (question.rolls, question.seed);
    let request = question.put_in(Request::new(choices.applied_to(game.compiler().map_err(raised)?)))?;
    let Some(rolls) = rolls else { return written_for(py, Some(settings), move || request.exact()) };

    let (plan, counted) =
        (Plan { rolls, seed, shard: None, threads: 0, engine: Engine::Batch }, request.counted_totals());
    let mut draft = request.draft().map_err(over_limit)?;
    while let Some(job) = draft.next_job() {
        refuse_slips(Some(settings), draft.notices())?;
        let run = counted.iter().cloned().fold(Simulation::new(job.program()), Simulation::count_within);
        draft.add(job, plan.run_with(py, run)?).map_err(over_limit)?;
        py.check_signals()?;
    }
    written_for(py, Some(settings), move || Ok(draft.finish()))
}

impl Question {
    fn put_in(self, mut request: Request) -> PyResult<Request> {
        for (name, text) in self.series {
            request = request.named_expression(name, text);
        }
        for (name, sweep) in self.sweeps {
            request = match sweep {
                Sweep::Numbers(values) => request.sweep(name, values),
                Sweep::Texts(texts) => request.sweep_text(name, texts),
            };
        }
        for (name, target) in self.chances {
            request = match (view(&name)?, target) {
                (view, Target::Word(word)) => request.word(view, word),
                (View::AtLeast, Target::Total(total)) => request.at_least(total),
                (View::AtMost, Target::Total(total)) => request.at_most(total),
                (_, Target::Total(total)) => request.exactly(total),
            };
        }
        for (low, high, name) in self.names {
            request = request.name_totals(low..=high, name);
        }
        if let Some(name) = self.view {
            request = request.view(view(&name)?);
        }
        Ok(request.fractions(self.fractions))
    }
}

fn view(name: &str) -> PyResult<View> {
    match name {
        "exactly" => Ok(View::Exactly),
        "at_least" => Ok(View::AtLeast),
        "at_most" => Ok(View::AtMost),
        _ => Err(PyValueError::new_err(r#"view must be "exactly", "at_least" or "at_most""#)),
    }
}

fn over_limit(refusal: Refusal) -> PyErr {
    refused("limit", &refusal.to_string())
}

/// Raises the `notices` that show a slip in the call: a keyword that no text uses, or a word that none gives.
fn refuse_slips(keywords: Option<&Keywords>, notices: &[Notice]) -> PyResult<()> {
    for notice in notices {
        match notice {
            Notice::UnusedParam(unused) => refuse_unused(keywords, |name| name != unused)?,
            Notice::UnknownWord(_) => return Err(refused("invalid", &notice.to_string())),
            _ => {}
        }
    }
    Ok(())
}

/// Makes a report, and writes it in every format. One with no results at all raises its first failure.
pub fn written(
    py: Python<'_>,
    make: impl FnOnce() -> Result<Report, Refusal> + Send + 'static,
) -> PyResult<Bound<'_, PyAny>> {
    written_for(py, None, make)
}

/// The same, for a call that had these `keywords`.
fn written_for<'py>(
    py: Python<'py>,
    keywords: Option<&Keywords>,
    make: impl FnOnce() -> Result<Report, Refusal> + Send + 'static,
) -> PyResult<Bound<'py, PyAny>> {
    let (report, formats) = interruptibly(py, |_| {
        let report = make()?;
        let text = text_of(|out| report.write_text(out));
        let formats = (text, text_of(|out| report.write_csv(out)), text_of(|out| report.write_json(out)), report.svg());
        Ok((report, formats))
    })?
    .map_err(over_limit)?;
    let (text, csv, json, svg) = (formats.0?, formats.1?, formats.2?, formats.3);
    let failure = report.notices().iter().find_map(|notice| match notice {
        Notice::Failure(failure) => Some(failure.error()),
        _ => None,
    });
    if let Some(error) = failure.filter(|_| text.is_empty()) {
        return Err(raised(error.clone()));
    }
    refuse_slips(keywords, report.notices())?;
    let notices: Vec<_> = report.notices().iter().map(Notice::to_string).collect();
    helper(py, "_report", "Report")?.call1((text, csv, json, svg, notices))
}
