//! `dicevm.reply`: from a player's chat message to what a bot sends back.

use std::sync::Arc;

use dicevm::Compiler;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyList, PyString};

use crate::cache;
use crate::convert::raised;
use crate::program::{Compiled, Program};
use crate::roll::Roll;
use crate::roller::with_seed;
use crate::settings::{Keywords, Settings, refuse_unused};

/// Rolls all that a player's `message` asks for: repeats, several rolls, comments, `adv`, and rolls in `[[…]]`.
///
/// It never raises on a player's text. The keywords are the settings of `compile`, with parameters only in `params`.
/// Each limit that is not given is a public bot's. A die that is written with no sides has those of `default_die`.
#[pyfunction]
#[pyo3(signature = (message, /, *, seed=None, default_die=None, **settings))]
pub fn reply(
    message: &Bound<PyString>,
    seed: Option<u64>,
    default_die: Option<u64>,
    settings: Option<&Keywords>,
) -> PyResult<Reply> {
    Reply::to(message, default_die, settings, |compiler, message| {
        with_seed(seed, |roller| roller.reply(compiler, message))
    })
}

/// `text` as Markdown that shows just that text, so long as it does not start a line. It mentions nobody.
#[pyfunction]
#[pyo3(signature = (text, /))]
pub fn markdown_text(text: &Bound<PyString>) -> String {
    dicevm::markdown_text(&text.to_string_lossy())
}

/// The answer to a chat message. `str()` gives its `markdown`.
#[pyclass(module = "dicevm", frozen)]
pub struct Reply {
    reply: dicevm::Reply,
    compiler: Compiler,
    settings: Settings,
    /// Most bots only send the Markdown, so these are made when they are first asked for.
    rolls: PyOnceLock<Py<PyList>>,
}

impl Reply {
    pub fn to(
        message: &Bound<PyString>,
        default_die: Option<u64>,
        keywords: Option<&Keywords>,
        answer: impl FnOnce(&Compiler, &str) -> dicevm::Reply,
    ) -> PyResult<Self> {
        // Which parameters a message uses is up to the player, so a misspelt setting could not be told from one.
        refuse_unused(keywords, |_| false)?;
        let mut settings = Settings::default();
        settings.game.limits = dicevm::Limits::public_bot();
        let settings = settings.with(keywords)?;
        let compiler = cache::compiler(&settings)
            .map_err(raised)?
            .default_die(default_die);
        // A message that was cut between the halves of a surrogate pair is still answered.
        let reply = answer(&compiler, &message.to_string_lossy());
        Ok(Self {
            reply,
            compiler,
            settings,
            rolls: PyOnceLock::new(),
        })
    }

    fn roll(&self, roll: &dicevm::Roll) -> Roll {
        let program = roll.program();
        let mut settings = self.settings.clone();
        settings.choices.advantage = program.advantage();
        settings.choices.is_critical = program.is_critical();
        let compiler = settings.choices.applied_to(self.compiler.clone());
        Roll {
            roll: roll.clone(),
            program: Program(Arc::new(Compiled::bound(
                program.clone(),
                compiler,
                settings,
            ))),
        }
    }
}

#[pymethods]
impl Reply {
    /// What to send. It is never empty, has at most 2,000 characters, and mentions nobody.
    #[getter]
    fn markdown(&self) -> &str {
        &self.reply.markdown
    }

    /// Every roll, in order. There are none after an error.
    #[getter]
    fn rolls(&self, py: Python) -> PyResult<&Py<PyList>> {
        self.rolls.get_or_try_init(py, || {
            PyList::new(py, self.reply.rolls.iter().map(|roll| self.roll(roll))).map(Bound::unbind)
        })
    }

    /// `None`, or the `DiceError` that `markdown` explains to the player.
    #[getter]
    fn error(&self) -> Option<PyErr> {
        self.reply.error.clone().map(raised)
    }

    fn __str__(&self) -> &str {
        self.markdown()
    }

    fn __repr__(&self) -> String {
        format!("<Reply {:?}>", self.markdown())
    }
}
