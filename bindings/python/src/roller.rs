//! Where the dice come from: a `Roller`, or the hidden one of each thread.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, PoisonError, TryLockError};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyDict, PyString, PyTuple};

use crate::convert::{Number, Reduced, helper, raised};
use crate::fork::{between_forks, forks_so_far};
use crate::program::Program;
use crate::reply::Reply;
use crate::roll::Roll;
use crate::settings::Keywords;

struct Dice {
    roller: dicevm::Roller,
    /// If the system gave its key, the count of forks at that time. A child process takes a new key.
    keyed_at: Option<u64>,
}

impl Dice {
    fn fresh() -> Self {
        Self {
            roller: dicevm::Roller::new(),
            keyed_at: Some(forks_so_far()),
        }
    }

    #[inline]
    fn roller(&mut self) -> &mut dicevm::Roller {
        if self.keyed_at.is_some_and(|forks| forks != forks_so_far()) {
            *self = Self::fresh();
        }
        &mut self.roller
    }
}

thread_local!(static HIDDEN: RefCell<Dice> = RefCell::new(Dice::fresh()));

/// Runs `work` with a roller that has this seed, or else with the hidden one.
#[inline]
pub fn with_seed<T>(seed: Option<u64>, work: impl FnOnce(&mut dicevm::Roller) -> T) -> T {
    match seed {
        Some(seed) => work(&mut dicevm::Roller::seeded(seed)),
        None => HIDDEN.with_borrow_mut(|dice| work(dice.roller())),
    }
}

/// Runs `work` with this `roller`, or else with the hidden one, on a thread that does not hold the GIL.
pub fn with_detached<T>(roller: Option<&Roller>, work: impl FnOnce(&mut dicevm::Roller) -> T) -> T {
    // Beside the roller's own lock, a program takes some when it first prepares to fill.
    between_forks(|| match roller {
        Some(roller) => work(
            roller
                .0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .roller(),
        ),
        None => with_seed(None, work),
    })
}

/// Rolls `text` once, and keeps every die. The keywords are those of `compile`.
#[pyfunction(name = "roll")]
#[pyo3(signature = (text, /, *, seed=None, **settings))]
pub fn roll_text(
    text: &Bound<PyAny>,
    seed: Option<u64>,
    settings: Option<&Keywords>,
) -> PyResult<Roll> {
    Program::of(text, settings)?.traced(|program| with_seed(seed, |roller| roller.trace(program)))
}

/// A source of dice, which threads may share.
///
/// Nobody can predict its dice, unless it has a `seed`. With a `key` of 32 bytes, only someone who has the key can.
/// A seed or a key gives the same dice as in Rust, in every release.
#[pyclass(module = "dicevm", frozen, from_py_object)]
#[derive(Clone)]
pub struct Roller(Arc<Mutex<Dice>>);

impl Roller {
    fn of(dice: Dice) -> Self {
        Self(Arc::new(Mutex::new(dice)))
    }

    /// A roller that keeps its dice in every process and every copy.
    fn fixed(roller: dicevm::Roller) -> Self {
        Self::of(Dice {
            roller,
            keyed_at: None,
        })
    }

    fn with<T: Send>(&self, py: Python, work: impl FnOnce(&mut dicevm::Roller) -> T + Send) -> T {
        self.with_dice(py, |dice| work(dice.roller()))
    }

    fn with_dice<T: Send>(&self, py: Python, work: impl FnOnce(&mut Dice) -> T + Send) -> T {
        match self.0.try_lock() {
            Ok(mut dice) => work(&mut dice),
            Err(TryLockError::Poisoned(poisoned)) => work(&mut poisoned.into_inner()),
            // Another thread is sampling. Holding the lock while taking back the GIL would let a fork catch it locked.
            Err(TryLockError::WouldBlock) => py.detach(|| {
                between_forks(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
            }),
        }
    }
}

#[pymethods]
impl Roller {
    #[new]
    #[pyo3(signature = (seed=None, *, key=None))]
    fn new(seed: Option<u64>, key: Option<PyBackedBytes>) -> PyResult<Self> {
        match (seed, key) {
            (None, None) => Ok(Self::of(Dice::fresh())),
            (Some(seed), None) => Ok(Self::fixed(dicevm::Roller::seeded(seed))),
            (None, Some(key)) => match key[..].try_into() {
                Ok(key) => Ok(Self::fixed(dicevm::Roller::from_key(key))),
                Err(_) => Err(PyValueError::new_err(format!(
                    "a key has 32 bytes, not {}; `secrets.token_bytes(32)` makes one",
                    key.len()
                ))),
            },
            (Some(_), Some(_)) => Err(PyTypeError::new_err(
                "a roller takes a seed or a key, but not both",
            )),
        }
    }

    /// Rolls a text or a program once, and keeps every die.
    #[pyo3(signature = (what, /, **settings))]
    fn roll(&self, what: &Bound<PyAny>, settings: Option<&Keywords>) -> PyResult<Roll> {
        Program::of(what, settings)?
            .traced(|program| self.with(what.py(), |roller| roller.trace(program)))
    }

    /// Rolls with each die at its lowest face. Dice that explosions add stay random.
    #[pyo3(signature = (what, /, **settings))]
    fn roll_min(&self, what: &Bound<PyAny>, settings: Option<&Keywords>) -> PyResult<Roll> {
        Program::of(what, settings)?
            .traced(|program| self.with(what.py(), |roller| roller.trace_min(program)))
    }

    /// Rolls with each die at its highest face.
    #[pyo3(signature = (what, /, **settings))]
    fn roll_max(&self, what: &Bound<PyAny>, settings: Option<&Keywords>) -> PyResult<Roll> {
        Program::of(what, settings)?
            .traced(|program| self.with(what.py(), |roller| roller.trace_max(program)))
    }

    /// Rolls once, for the total alone.
    #[pyo3(signature = (what, /, **settings))]
    fn total(&self, what: &Bound<PyAny>, settings: Option<&Keywords>) -> PyResult<Number> {
        let program = Program::of(what, settings)?;
        let program = program.bound()?;
        self.with(what.py(), |roller| roller.roll_total(program))
            .map(Number)
            .map_err(raised)
    }

    /// As the function `reply`, with the dice of this roller.
    #[pyo3(signature = (message, /, *, default_die=None, **settings))]
    fn reply(
        &self,
        message: &Bound<PyString>,
        default_die: Option<u64>,
        settings: Option<&Keywords>,
    ) -> PyResult<Reply> {
        Reply::to(message, default_die, settings, |compiler, text| {
            self.with(message.py(), |roller| roller.reply(compiler, text))
        })
    }

    /// As `Program.sample`, with the dice of this roller.
    #[pyo3(signature = (what, /, size=None, *, out=None, **settings))]
    fn sample<'py>(
        this: &Bound<'py, Self>,
        what: &Bound<'py, PyAny>,
        size: Option<&Bound<'py, PyAny>>,
        out: Option<&Bound<'py, PyAny>>,
        settings: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        helper(this.py(), "_arrays", "sample")?.call1((this, what, size, out, settings))
    }

    /// All that decides the next dice, as text that any later release restores. Keep it from the players.
    #[getter]
    fn state(&self, py: Python) -> String {
        self.with(py, |roller| roller.state().to_string())
    }

    /// The roller that had this `state`.
    #[staticmethod]
    fn from_state(state: &str) -> PyResult<Self> {
        Ok(Self::fixed(dicevm::Roller::from_state(
            state.parse().map_err(raised)?,
        )))
    }

    /// A pool of workers pickles one roller for them all, so a copy of an unseeded roller must get dice of its own.
    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, Bound<'py, PyTuple>> {
        let class = py.get_type::<Self>();
        if self.with_dice(py, |dice| dice.keyed_at.is_some()) {
            Ok((class.into_any(), PyTuple::empty(py)))
        } else {
            Ok((
                class.getattr("from_state")?,
                PyTuple::new(py, [self.state(py)])?,
            ))
        }
    }
}
