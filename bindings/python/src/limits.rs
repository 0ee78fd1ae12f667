//! `dicevm.Limits`.

use std::hash::{Hash, Hasher};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::convert::Reduced;

/// What text may ask for. A limit that is not given stays as the program has it, or else has its default.
#[pyclass(module = "dicevm", frozen, eq, hash)]
pub struct Limits {
    /// Each limit that was not given has its default here.
    values: dicevm::Limits,
    given: [bool; FIELDS.len()],
}

/// One limit, by its name in Python.
struct Field {
    name: &'static str,
    get: fn(&dicevm::Limits) -> u64,
    set: fn(&mut dicevm::Limits, u64),
}

const FIELDS: [Field; 7] = [
    Field {
        name: "length",
        get: |it| it.length as u64,
        set: |it, value| it.length = as_size(value),
    },
    Field {
        name: "nesting",
        get: |it| it.nesting as u64,
        set: |it, value| it.nesting = as_size(value),
    },
    Field {
        name: "expansion",
        get: |it| it.expansion as u64,
        set: |it, value| it.expansion = as_size(value),
    },
    Field {
        name: "dice",
        get: |it| it.dice,
        set: |it, value| it.dice = value,
    },
    Field {
        name: "steps",
        get: |it| it.steps,
        set: |it, value| it.steps = value,
    },
    Field {
        name: "odds_work",
        get: |it| it.odds_work,
        set: |it, value| it.odds_work = value,
    },
    Field {
        name: "odds_memory",
        get: |it| it.odds_memory,
        set: |it, value| it.odds_memory = value,
    },
];

fn as_size(value: u64) -> usize {
    value.try_into().unwrap_or(usize::MAX)
}

impl Limits {
    /// Limits in which every one is given.
    pub fn all(values: dicevm::Limits) -> Self {
        Self {
            values,
            given: [true; FIELDS.len()],
        }
    }

    /// The `earlier` limits, with those that were given here in their places.
    pub fn over(&self, mut earlier: dicevm::Limits) -> dicevm::Limits {
        for (field, value) in self.given_values() {
            (field.set)(&mut earlier, value);
        }
        earlier
    }

    fn given_values(&self) -> impl Iterator<Item = (&'static Field, u64)> {
        let given = FIELDS
            .iter()
            .zip(self.given)
            .filter(|&(_, is_given)| is_given);
        given.map(|(field, _)| (field, (field.get)(&self.values)))
    }
}

#[pymethods]
impl Limits {
    #[new]
    #[pyo3(signature = (**changes))]
    fn new(changes: Option<&Bound<PyDict>>) -> PyResult<Self> {
        Self {
            values: dicevm::Limits::default(),
            given: [false; FIELDS.len()],
        }
        .replace(changes)
    }

    /// Tight limits for a bot in a public channel.
    #[staticmethod]
    fn public_bot() -> Self {
        Self::all(dicevm::Limits::public_bot())
    }

    /// A copy with some limits changed.
    #[pyo3(signature = (**changes))]
    fn replace(&self, changes: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let mut changed = Self { ..*self };
        for (name, value) in changes.into_iter().flatten() {
            let name: &str = name.extract()?;
            let Some(index) = FIELDS.iter().position(|field| field.name == name) else {
                let known = FIELDS.map(|field| field.name).join(", ");
                return Err(PyTypeError::new_err(format!(
                    "there is no limit `{name}`; the limits are {known}"
                )));
            };
            (FIELDS[index].set)(&mut changed.values, value.extract()?);
            changed.given[index] = true;
        }
        Ok(changed)
    }

    /// Each limit by its name, with the default for any that was not given.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        FIELDS
            .map(|field| (field.name, (field.get)(&self.values)))
            .into_py_dict(py)
    }

    fn __repr__(&self) -> String {
        let each: Vec<_> = self
            .given_values()
            .map(|(field, value)| format!("{}={value}", field.name))
            .collect();
        format!("Limits({})", each.join(", "))
    }

    #[staticmethod]
    fn _from_dict(limits: &Bound<PyDict>) -> PyResult<Self> {
        Self::new(Some(limits))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, (Bound<'py, PyDict>,)> {
        let given = self
            .given_values()
            .map(|(field, value)| (field.name, value))
            .into_py_dict(py)?;
        Ok((py.get_type::<Self>().getattr("_from_dict")?, (given,)))
    }
}

/// Only the values count, so a program's limits equal those that it was compiled with.
impl PartialEq for Limits {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

impl Hash for Limits {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.values.hash(state);
    }
}
