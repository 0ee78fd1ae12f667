//! `dicevm.Program`: compiled text, whose parameters may still be open.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use dicevm::{Compiler, Error, ErrorKind, Template};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::cache;
use crate::convert::{Number, Reduced, helper, raised, text_of};
use crate::fractions::Fractions;
use crate::limits::Limits;
use crate::odds::Odds;
use crate::roll::Roll;
use crate::roller::{Roller, with_detached, with_seed};
use crate::sample::{self, Rolled, Sample};
use crate::settings::{Keywords, Settings, refuse_unused};
use crate::simulation::{Plan, Simulation};
use crate::waiting::interruptibly;

pub struct Compiled {
    pub compiler: Compiler,
    settings: Settings,
    form: Form,
    /// The most dice and steps that a roll may take. It is found at the first `sample`, with the GIL held.
    most_work: OnceLock<u64>,
}

enum Form {
    Bound(dicevm::Program),
    /// The error says which parameters have no value.
    Open(Template, Error),
}

impl Compiled {
    pub fn new(text: &str, compiler: Compiler, settings: Settings) -> Result<Self, Error> {
        let form = match compiler.compile(text) {
            Ok(program) => Form::Bound(program),
            Err(error) if error.kind() == ErrorKind::Unbound => {
                Form::Open(compiler.template(text)?, error)
            }
            Err(error) => return Err(error),
        };
        Ok(Self {
            compiler,
            settings,
            form,
            most_work: OnceLock::new(),
        })
    }

    /// A `program` that this `compiler` has already made.
    pub fn bound(program: dicevm::Program, compiler: Compiler, settings: Settings) -> Self {
        Self {
            compiler,
            settings,
            form: Form::Bound(program),
            most_work: OnceLock::new(),
        }
    }

    /// About how many bytes it can come to hold.
    pub fn weight(&self) -> usize {
        match &self.form {
            Form::Bound(program) => program.weight().saturating_add(self.compiler.weight()),
            Form::Open(template, _) => template.weight().saturating_add(self.compiler.weight()),
        }
    }

    /// Whether the text uses the value that it was given for the parameter of this `name`.
    fn uses(&self, name: &str) -> bool {
        let template = match &self.form {
            Form::Bound(program) => return program_uses(program, name),
            Form::Open(template, _) => template,
        };
        // The open parameters' values do not change which others are used, so any that compile will do.
        if let Ok(program) = template.bind(&vec![1; template.params().len()]) {
            return program_uses(&program, name);
        }
        // Failing that, the parameter is used if it would be open without its value.
        let Settings { game, choices } = &self.settings;
        let without = game.compiler().and_then(|it| {
            choices
                .without(name)
                .applied_to(it)
                .template(template.source())
        });
        without.map_or(true, |template| template.params().any(|open| open == name))
    }

    fn most_work(&self, program: &dicevm::Program) -> u64 {
        *self.most_work.get_or_init(|| program.most_work())
    }
}

fn program_uses(program: &dicevm::Program, name: &str) -> bool {
    program.params_used().any(|(used, _)| used == name)
        || program.text_params().any(|(used, _)| used == name)
}

/// Compiles `text`. A parameter that is given no value stays open, and gets one at each call.
///
/// The keywords `dialect`, `rules`, `limits`, `advantage` and `critical` are settings. Any other is a
/// parameter that the text must use. `params` is a mapping of parameters that it need not use.
#[pyfunction]
#[pyo3(signature = (text, /, **settings))]
pub fn compile(text: &Bound<PyAny>, settings: Option<&Keywords>) -> PyResult<Program> {
    Program::of(text, settings)
}

#[pyfunction]
pub fn _restore(text: &Bound<PyAny>, settings: &Bound<PyDict>) -> PyResult<Program> {
    Program::of(text, Some(settings))
}

/// Compiled text. It never changes, so threads may share it. Its methods take values for its parameters as keywords.
#[pyclass(module = "dicevm", frozen, eq, hash)]
#[derive(Clone)]
pub struct Program(pub Arc<Compiled>);

impl Program {
    /// From a text or a program, and further settings.
    pub fn of(what: &Bound<PyAny>, settings: Option<&Keywords>) -> PyResult<Self> {
        if let Ok(text) = what.cast::<PyString>() {
            Self::compiled(text.to_str()?, Settings::default(), settings)
        } else if let Ok(program) = what.cast::<Self>() {
            program.get().bind(settings)
        } else {
            Err(PyTypeError::new_err(format!(
                "dice must be a str or a Program, not {}",
                what.get_type().name()?
            )))
        }
    }

    /// Compiles `text` with the `earlier` settings, as the `keywords` change them.
    fn compiled(text: &str, earlier: Settings, keywords: Option<&Keywords>) -> PyResult<Self> {
        let compiled = cache::compiled(text, earlier.with(keywords)?).map_err(raised)?;
        refuse_unused(keywords, |name| compiled.uses(name))?;
        Ok(Self(compiled))
    }

    #[inline]
    pub fn bound(&self) -> PyResult<&dicevm::Program> {
        match &self.0.form {
            Form::Bound(program) => Ok(program),
            Form::Open(_, error) => Err(raised(error.clone())),
        }
    }

    pub fn traced(
        self,
        trace: impl FnOnce(&dicevm::Program) -> Result<dicevm::Roll, Error>,
    ) -> PyResult<Roll> {
        Ok(Roll {
            roll: trace(self.bound()?).map_err(raised)?,
            program: self,
        })
    }

    /// The template and its values, if the keywords are just a whole number for each open parameter.
    fn as_template(&self, params: Option<&Keywords>) -> Option<(&Template, Vec<i64>)> {
        let Form::Open(template, _) = &self.0.form else {
            return None;
        };
        let params = params.filter(|params| params.len() == template.params().len())?;
        let values = template
            .params()
            .map(|name| params.get_item(name).ok()??.extract().ok());
        Some((template, values.collect::<Option<_>>()?))
    }
}

#[pymethods]
impl Program {
    /// The text, as it was given.
    #[getter]
    pub fn source(&self) -> &str {
        match &self.0.form {
            Form::Bound(program) => program.source(),
            Form::Open(template, _) => template.source(),
        }
    }

    /// The name of its dialect.
    #[getter]
    fn dialect(&self) -> &str {
        self.0.settings.choices.dialect.name()
    }

    /// The limits that it was compiled with.
    #[getter]
    fn limits(&self) -> Limits {
        Limits::all(self.0.settings.game.limits)
    }

    /// The lower-case names of the parameters that have no value yet.
    #[getter]
    fn open_params(&self) -> Vec<&str> {
        match &self.0.form {
            Form::Bound(_) => Vec::new(),
            Form::Open(template, _) => template.params().collect(),
        }
    }

    /// What is valid in it but probably not meant. There are none while parameters are open.
    #[getter]
    pub fn warnings(&self) -> Vec<&str> {
        match &self.0.form {
            Form::Bound(program) => program
                .warnings()
                .iter()
                .map(|warning| warning.message())
                .collect(),
            Form::Open(..) => Vec::new(),
        }
    }

    /// The same text with further parameters or settings. Limits that are not named again stay as they are.
    #[pyo3(signature = (**settings))]
    fn bind(&self, settings: Option<&Keywords>) -> PyResult<Self> {
        if settings.is_none_or(|settings| settings.is_empty()) {
            return Ok(self.clone());
        }
        Self::compiled(self.source(), self.0.settings.clone(), settings)
    }

    /// Rolls once, and keeps every die.
    #[pyo3(signature = (*, seed=None, **params))]
    fn roll(&self, seed: Option<u64>, params: Option<&Keywords>) -> PyResult<Roll> {
        self.bind(params)?
            .traced(|program| with_seed(seed, |roller| roller.trace(program)))
    }

    /// Rolls once, for the total alone.
    #[pyo3(signature = (*, seed=None, **params))]
    fn total(&self, seed: Option<u64>, params: Option<&Keywords>) -> PyResult<Number> {
        if params.is_none() {
            let program = self.bound()?;
            return with_seed(seed, |roller| roller.roll_total(program))
                .map(Number)
                .map_err(raised);
        }
        let of_template = |(template, values): (_, Vec<i64>)| {
            with_seed(seed, |it| it.roll_with(template, &values))
        };
        match self.as_template(params).map(of_template) {
            Some(Ok(total)) => Ok(Number(total.into())),
            Some(Err(error)) if error.kind() != ErrorKind::Fraction => Err(raised(error)),
            Some(Err(_)) | None => self.bind(params)?.total(seed, None),
        }
    }

    /// The roll whose dice show `faces`, in the order in which they are drawn.
    #[pyo3(signature = (faces, /, **params))]
    fn replay(&self, faces: Vec<i64>, params: Option<&Keywords>) -> PyResult<Roll> {
        self.bind(params)?
            .traced(|program| with_seed(None, |roller| roller.trace_faces(program, &faces)))
    }

    /// Many rolls, as a numpy array of `int64`, or of `float64` if they may be fractions. `out` is an array to fill.
    ///
    /// A parameter may be an array, with a value for each roll. Words and lists come as arrays of
    /// objects, and a record as a `dict` with an array for each field.
    #[pyo3(signature = (size=None, *, seed=None, out=None, **params))]
    fn sample<'py>(
        this: &Bound<'py, Self>,
        size: Option<&Bound<'py, PyAny>>,
        seed: Option<u64>,
        out: Option<&Bound<'py, PyAny>>,
        params: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let roller = seed
            .map(|seed| this.py().get_type::<Roller>().call1((seed,)))
            .transpose()?;
        helper(this.py(), "_arrays", "sample")?.call1((roller, this, size, out, params))
    }

    /// The lowest and highest totals, with `None` where there is no end.
    #[pyo3(signature = (**params))]
    fn bounds<'py>(
        &self,
        py: Python<'py>,
        params: Option<&Keywords>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let program = self.bind(params)?.bound()?.clone();
        let bounds = interruptibly(py, move |_| program.bounds())?;
        helper(py, "_records", "Bounds")?.call1((
            bounds.lowest.map(Number),
            bounds.highest.map(Number),
            bounds.exact,
        ))
    }

    /// The mean total, and whether it is exact or estimated. It is `None` for words.
    #[pyo3(signature = (**params))]
    fn average<'py>(
        &self,
        py: Python<'py>,
        params: Option<&Keywords>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let program = self.bind(params)?.bound()?.clone();
        if program.total_is_a_word() {
            return Ok(None);
        }
        let average = interruptibly(py, move |_| program.average())?.map_err(raised)?;
        helper(py, "_records", "Average")?
            .call1((average.value, average.exact, average.interval))
            .map(Some)
    }

    /// The exact odds, as floats.
    #[pyo3(signature = (**params))]
    fn odds(&self, py: Python, params: Option<&Keywords>) -> PyResult<Odds> {
        Odds::of(py, self.bind(params)?)
    }

    /// The exact odds as `fractions.Fraction`. It is an error if the rolls can go on for ever.
    #[pyo3(signature = (**params))]
    fn fractions(&self, py: Python, params: Option<&Keywords>) -> PyResult<Fractions> {
        Fractions::of(py, self.bind(params)?)
    }

    /// Counts `rolls` rolls, on every core unless `threads` is given.
    ///
    /// `shard=(i, n)` rolls only part `i` of `n`, from 1. It needs a seed, and `merge` joins the parts.
    #[pyo3(signature = (rolls=10_000_000, *, seed=None, shard=None, threads=0, engine="batch", **params))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn simulate(
        &self,
        py: Python,
        rolls: u64,
        seed: Option<u64>,
        shard: Option<(u32, u32)>,
        threads: usize,
        engine: &str,
        params: Option<&Keywords>,
    ) -> PyResult<Simulation> {
        let plan = Plan {
            rolls,
            seed,
            shard,
            threads,
            engine: engine.parse().map_err(raised)?,
        };
        let program = self.bind(params)?.bound()?.clone();
        // The first fill prepares the program under a lock. The simulation's threads must not hold that at a fork.
        py.detach(|| with_detached(None, |roller| roller.fill_values(&program, &mut [])))
            .map_err(raised)?;
        plan.run(py, &program)?.map(Simulation).map_err(raised)
    }

    #[getter]
    fn _has_plain_total(&self) -> PyResult<bool> {
        Ok(self.bound()?.has_plain_total())
    }

    #[getter]
    fn _may_end_on_fraction(&self) -> PyResult<bool> {
        Ok(self.bound()?.may_end_on_fraction())
    }

    /// The `columns` have the values of the open parameters. The `extremes` are the rows of those that may be slowest.
    fn _fill(
        &self,
        roller: Option<Roller>,
        totals: &Bound<numpy::PyArray1<i64>>,
        columns: Vec<numpy::PyReadonlyArray1<i64>>,
        extremes: Vec<Vec<i64>>,
    ) -> PyResult<()> {
        let sample = match &self.0.form {
            Form::Open(template, _) if !columns.is_empty() => {
                let work_of =
                    |values: &Vec<i64>| template.bind(values).map_or(u64::MAX, |it| it.most_work());
                let most_work = extremes.iter().map(work_of).max().unwrap_or(u64::MAX);
                Sample {
                    rolled: Rolled::Template(template.clone()),
                    roller,
                    most_work,
                }
            }
            _ => {
                let program = self.bound()?;
                Sample {
                    rolled: Rolled::Program(program.clone()),
                    roller,
                    most_work: self.0.most_work(program),
                }
            }
        };
        sample.fill(&columns, totals)
    }

    fn _columns<'py>(
        &self,
        py: Python<'py>,
        roller: Option<Roller>,
        rolls: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        let program = self.bound()?;
        sample::columns(
            py,
            roller,
            program.clone(),
            self.0.most_work(program),
            rolls,
        )
    }

    /// Best play: a `dict` for each `choose` and `rival`, with the fields of the command's JSON.
    #[pyo3(signature = (**params))]
    fn strategy<'py>(
        &self,
        py: Python<'py>,
        params: Option<&Keywords>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let bound = self.bind(params)?.bound()?.clone();
        let strategy = interruptibly(py, move |_| bound.strategy())?.map_err(raised)?;
        let json = text_of(|out| dicevm::report::write_json_line(&strategy, out))?;
        py.import("json")?.call_method1("loads", (json,))
    }

    #[staticmethod]
    fn _param_name(name: &str) -> String {
        dicevm::param_name(name)
    }

    pub fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!(
            "Program({})",
            PyString::new(py, self.source()).repr()?
        ))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, (String, Bound<'py, PyDict>)> {
        Ok((
            helper(py, "_native", "_restore")?,
            (self.source().to_owned(), self.0.settings.keywords(py)?),
        ))
    }
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        self.source() == other.source() && self.0.settings == other.0.settings
    }
}

impl Hash for Program {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.source().hash(state);
    }
}
