//! The library's values as Python's.

use dicevm::{Error, Outcome, Total};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

/// A name from the half of the package that is written in Python.
pub fn helper<'py>(py: Python<'py>, module: &str, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import(format!("dicevm.{module}"))?.getattr(name)
}

pub fn raised(error: Error) -> PyErr {
    raised_in_rows(&error, 0)
}

/// The same, for an error in some rows of a column, which start at `first`.
#[cold]
pub fn raised_in_rows(error: &Error, first: usize) -> PyErr {
    let span = error.char_span().map(|span| (span.start, span.end));
    let mut text = error.render();
    let mut message = error.message().to_owned();
    if let Some(row) = error.row() {
        let renumbered =
            |text: &str| text.replacen(&format!("row {row}:"), &format!("row {}:", first + row), 1);
        text = renumbered(&text);
        message = renumbered(&message);
    }
    dice_error(
        &text,
        error.kind().name(),
        &message,
        span,
        error.row().map(|row| first + row),
    )
}

/// An error that has no place in an expression.
pub fn refused(kind: &str, message: &str) -> PyErr {
    dice_error(message, kind, message, None, None)
}

fn dice_error(
    text: &str,
    kind: &str,
    message: &str,
    span: Option<(usize, usize)>,
    row: Option<usize>,
) -> PyErr {
    Python::attach(|py| {
        let error = helper(py, "_errors", "DiceError")
            .and_then(|class| class.call1((text, kind, message, span, row)));
        error.map_or_else(|failure| failure, PyErr::from_value)
    })
}

/// A total: an `int` where it is whole, and otherwise a `float`. A `Fraction` may be given too.
#[derive(Clone, Copy)]
pub struct Number(pub Total);

impl<'py> IntoPyObject<'py> for Number {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    #[inline]
    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        self.0.whole().map_or_else(
            || self.0.to_f64().into_bound_py_any(py),
            |whole| whole.into_bound_py_any(py),
        )
    }
}

impl FromPyObject<'_, '_> for Number {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match value.extract::<i64>() {
            Ok(whole) => Ok(Self(whole.into())),
            Err(_) => Some(value.extract::<f64>()?)
                .filter(|number| !number.is_nan())
                .map(|number| Self(number.into()))
                .ok_or_else(|| PyTypeError::new_err("a total cannot be NaN")),
        }
    }
}

/// The outcome that a caller asks about, in any of the forms that [`outcome`] gives.
pub fn wanted(value: &Bound<PyAny>) -> PyResult<Outcome> {
    if let Ok(record) = value.cast::<PyDict>() {
        let field = |(name, value): (Bound<PyAny>, Bound<PyAny>)| {
            Ok((name.extract()?, wanted_field(&value)?))
        };
        return record
            .iter()
            .map(field)
            .collect::<PyResult<_>>()
            .map(Outcome::Record);
    }
    wanted_field(value)
}

fn wanted_field(value: &Bound<PyAny>) -> PyResult<Outcome> {
    let word = value.extract().map(Outcome::Word);
    word.or_else(|_| value.extract().map(Outcome::List))
        .or_else(|_| value.extract().map(Outcome::Words))
        .or_else(|_| value.extract().map(|Number(total)| total.into()))
}

/// A number, a `str`, a `tuple` of either, or a `dict` of those.
pub fn outcome<'py>(py: Python<'py>, value: &Outcome) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Outcome::Number(number) => number.into_bound_py_any(py),
        Outcome::Fraction(total) => Number(*total).into_pyobject(py),
        Outcome::Word(word) => word.into_bound_py_any(py),
        Outcome::List(values) => Ok(PyTuple::new(py, values)?.into_any()),
        Outcome::Words(words) => Ok(PyTuple::new(py, words)?.into_any()),
        Outcome::Record(fields) => {
            let record = PyDict::new(py);
            fields
                .iter()
                .try_for_each(|(name, field)| record.set_item(name, outcome(py, field)?))?;
            Ok(record.into_any())
        }
        other => other.to_string().into_bound_py_any(py),
    }
}

/// Each outcome with its chance or its count.
pub type Weighted<'py, T> = PyResult<Vec<(Bound<'py, PyAny>, T)>>;

pub fn weighted<T>(
    py: Python<'_>,
    outcomes: impl IntoIterator<Item = (Outcome, T)>,
) -> Weighted<'_, T> {
    outcomes
        .into_iter()
        .map(|(value, weight)| Ok((outcome(py, &value)?, weight)))
        .collect()
}

/// What `__reduce__` gives to `pickle`: a function, and its arguments.
pub type Reduced<'py, T> = PyResult<(Bound<'py, PyAny>, T)>;

pub fn text_of(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> PyResult<String> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    Ok(String::from_utf8(bytes)?)
}
