//! The keyword arguments that say how text is compiled.

use std::sync::Arc;

use dicevm::{Advantage, Compiler, Dialect, param_name};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyMapping, PyString};

use crate::convert::refused;
use crate::limits::Limits;

#[derive(Clone, PartialEq, Eq, Hash, IntoPyObjectRef)]
pub enum Value {
    Number(i64),
    Text(String),
}

/// The settings that many texts share, and that are costly to read.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Game {
    pub rules: Vec<Arc<str>>,
    pub limits: dicevm::Limits,
}

/// The settings of one text.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Choices {
    pub dialect: Dialect,
    pub params: Vec<(String, Value)>,
    pub advantage: Option<Advantage>,
    pub is_critical: bool,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Settings {
    pub game: Game,
    pub choices: Choices,
}

/// Keywords that a call was given beyond those of its own.
pub type Keywords<'py> = Bound<'py, PyDict>;

/// The keywords that [`Settings::with`] does not take for parameters.
const SETTINGS: [&str; 6] = [
    "dialect",
    "rules",
    "limits",
    "advantage",
    "critical",
    "params",
];

/// Refuses any of the `keywords` that is neither a setting nor a parameter that `is_used`. It is probably misspelt.
pub fn refuse_unused(
    keywords: Option<&Keywords>,
    mut is_used: impl FnMut(&str) -> bool,
) -> PyResult<()> {
    for (keyword, _) in keywords.into_iter().flatten() {
        let keyword: &str = keyword.extract()?;
        if SETTINGS.contains(&keyword) || is_used(&param_name(keyword)) {
            continue;
        }
        let advice = match keyword {
            "seed" => {
                "Give a seed to `Roller(seed)`, or to a program's `roll`, `total`, `sample` or `simulate`".to_owned()
            }
            "key" => "Give a key to `Roller(key=…)`".to_owned(),
            "disadvantage" => r#"Write `advantage="disadvantage"`"#.to_owned(),
            _ => format!(
                "The settings are {}. Give values that the text may not use as `params={{…}}`",
                SETTINGS.join(", ")
            ),
        };
        return Err(PyTypeError::new_err(format!(
            "`{keyword}` is not an argument of this call, and the text does not use `@{keyword}`. {advice}"
        )));
    }
    Ok(())
}

impl Settings {
    /// Takes in some keywords. Any that names no setting is a parameter.
    pub fn with(mut self, keywords: Option<&Keywords>) -> PyResult<Self> {
        let Self { game, choices } = &mut self;
        for (name, value) in keywords.into_iter().flatten() {
            match name.extract()? {
                "rules" | "limits" | "params" if value.is_none() => {}
                "dialect" => choices.dialect = dialect(value.extract()?)?,
                "rules" => game.rules = rules(&value)?,
                "limits" => game.limits = value.cast::<Limits>()?.get().over(game.limits),
                "advantage" => choices.advantage = advantage(value.extract()?)?,
                // Any text is true, even the `"failure"` of `Roll.critical`.
                "critical" if value.is_instance_of::<PyString>() => {
                    return Err(PyTypeError::new_err(
                        "critical must be True or False, not a str",
                    ));
                }
                "critical" => choices.is_critical = value.is_truthy()?,
                "params" => {
                    for item in value.cast::<PyMapping>()?.items()? {
                        let (name, value): (String, Bound<PyAny>) = item.extract()?;
                        choices.set(&name, &value)?;
                    }
                }
                name => choices.set(name, &value)?,
            }
        }
        Ok(self)
    }

    /// The keywords that give these settings.
    pub fn keywords<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let Self {
            game: Game { rules, limits },
            choices:
                Choices {
                    dialect,
                    params,
                    advantage,
                    is_critical,
                },
        } = self;
        let keywords = PyDict::new(py);
        let values = PyDict::new(py);
        params
            .iter()
            .try_for_each(|(name, value)| values.set_item(name, value))?;
        keywords.set_item("dialect", dialect.name())?;
        keywords.set_item(
            "rules",
            rules.iter().map(|text| &**text).collect::<Vec<_>>(),
        )?;
        keywords.set_item("limits", Limits::all(*limits))?;
        keywords.set_item(
            "advantage",
            advantage.map(|advantage| advantage.to_string()),
        )?;
        keywords.set_item("critical", is_critical)?;
        keywords.set_item("params", values)?;
        Ok(keywords)
    }
}

impl Game {
    pub fn compiler(&self) -> Result<Compiler, dicevm::Error> {
        self.rules
            .iter()
            .try_fold(Compiler::new().limits(self.limits), |compiler, text| {
                compiler.rules(text)
            })
    }
}

impl Choices {
    fn set(&mut self, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
        let value = match value.extract() {
            Ok(number) => Value::Number(number),
            Err(_) if value.is_instance_of::<PyString>() => Value::Text(value.extract()?),
            // As text, these get the library's own reading, or its own error.
            Err(_) if value.is_instance_of::<PyInt>() => Value::Text(value.str()?.extract()?),
            Err(_) if value.is_instance_of::<PyFloat>() => {
                Value::Text(plain_digits(name, value.extract()?)?)
            }
            Err(_) => {
                let given = value.get_type().name()?;
                return Err(PyTypeError::new_err(format!(
                    "`@{name}` must be a number or dice as text, not {given}"
                )));
            }
        };
        let name = param_name(name);
        self.params.retain(|(known, _)| *known != name);
        self.params.push((name, value));
        Ok(())
    }

    /// The same choices, with no value for the parameter of this `name`.
    pub fn without(&self, name: &str) -> Self {
        let mut choices = self.clone();
        choices.params.retain(|(known, _)| known != name);
        choices
    }

    pub fn applied_to(&self, compiler: Compiler) -> Compiler {
        let compiler = compiler
            .dialect(self.dialect)
            .advantage(self.advantage)
            .critical(self.is_critical);
        self.params
            .iter()
            .fold(compiler, |compiler, (name, value)| match value {
                Value::Number(number) => compiler.param(name, *number),
                Value::Text(text) => compiler.param_text(name, text),
            })
    }
}

/// Python would write `1e-05`, which a formula reads as a 1, a modifier and a subtraction. Rust writes no exponent.
fn plain_digits(name: &str, number: f64) -> PyResult<String> {
    if !number.is_finite() {
        return Err(refused(
            "invalid",
            &format!("`@{name}` must be a finite number, not {number}"),
        ));
    }
    Ok(number.to_string())
}

fn dialect(name: &str) -> PyResult<Dialect> {
    name.parse()
        .map_err(|error: dicevm::ParseDialectError| PyValueError::new_err(error.to_string()))
}

fn advantage(name: Option<&str>) -> PyResult<Option<Advantage>> {
    let Some(name) = name else { return Ok(None) };
    let known = [Advantage::With, Advantage::Against]
        .into_iter()
        .find(|known| known.to_string() == name);
    known.map(Some).ok_or_else(|| {
        PyValueError::new_err(r#"advantage must be "advantage", "disadvantage" or None"#)
    })
}

/// A text, the path of a file, or several of those.
fn rules(given: &Bound<PyAny>) -> PyResult<Vec<Arc<str>>> {
    if given.is_instance_of::<PyString>() || given.hasattr("__fspath__")? {
        return Ok(vec![rules_text(given)?]);
    }
    given
        .try_iter()?
        .map(|source| rules_text(&source?))
        .collect()
}

fn rules_text(source: &Bound<PyAny>) -> PyResult<Arc<str>> {
    if let Ok(text) = source.cast::<PyString>() {
        return Ok(text.to_str()?.into());
    }
    let path = source
        .py()
        .import("pathlib")?
        .call_method1("Path", (source,))?;
    let bytes = path.call_method0("read_bytes")?;
    match encoding_rs::UTF_8.decode(bytes.extract()?) {
        (text, _, false) => Ok(text.into()),
        (_, _, true) => Err(refused(
            "invalid",
            &format!("{path} is not UTF-8, or UTF-16 with a byte-order mark"),
        )),
    }
}
