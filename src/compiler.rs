//! From text to a [`Program`].

use dicevm_compiler::plain_form;

use crate::{Dialect, Error, Limits, Program};

/// Compiles `text` in the standard dialect, with the default limits.
pub fn compile(text: &str) -> Result<Program, Error> {
    Compiler::new().compile(text)
}

/// The settings that text is compiled with.
///
/// ```
/// use dicevm::{Compiler, Dialect, Limits};
///
/// let compiler = Compiler::new().dialect(Dialect::Pydice).limits(Limits::public_bot());
/// assert!(compiler.compile("6d6x5").is_ok());
/// assert!(compiler.compile("5000d6").is_err());
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Compiler {
    pub(crate) dialect: Dialect,
    pub(crate) parameters: Vec<(String, i64)>,
    pub(crate) limits: Limits,
}

impl Compiler {
    /// The standard dialect, no parameters and the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the language that text is read in.
    pub fn dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// Gives `@name` a value, in place of any it had. Letter case does not matter.
    pub fn param(mut self, name: impl AsRef<str>, value: i64) -> Self {
        let name = plain_form(name.as_ref()).trim().trim_start_matches('@').to_owned();
        self.parameters.retain(|(known, _)| *known != name);
        self.parameters.push((name, value));
        self
    }

    /// Sets the limits that hold for compiling, and for all that is done with the program.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Compiles one expression.
    pub fn compile(&self, text: &str) -> Result<Program, Error> {
        match dicevm_compiler::compile(text, self.dialect, &self.parameters, &self.limits) {
            Ok(compiled) => Ok(Program::new(text, self, compiled)),
            Err(problem) => Err(Error::new(problem, text)),
        }
    }
}
