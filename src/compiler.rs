//! From text to a [`Program`].

use std::sync::Arc;

use dicevm_compiler::{Changes, Document, Rules, Settings, SourceMap, plain_form};

use crate::{Advantage, Dialect, Error, Limits, Program};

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
    pub(crate) text_parameters: Vec<(String, Arc<Document>)>,
    pub(crate) rules: Option<Arc<Rules>>,
    pub(crate) limits: Limits,
    /// Whether the host set the limits. If not, a reply has those of a public bot.
    pub(crate) has_limits: bool,
    pub(crate) default_die: Option<u64>,
    pub(crate) advantage: Option<Advantage>,
    pub(crate) is_critical: bool,
    is_literal: bool,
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
        let name = self.forget_param(name.as_ref());
        self.parameters.push((name, value));
        self
    }

    /// Gives `@name` the text of a number or of dice, in place of any value it had. That is one
    /// operand, and is rolled afresh at each mention. A fault in it is an error where it is used.
    ///
    /// ```
    /// let damage = dicevm::Compiler::new().param_text("weapon", "1d8+1").compile("@weapon * 2")?;
    /// assert_eq!(dicevm::Roller::new().trace_faces(&damage, &[3])?.total(), 8);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn param_text(mut self, name: impl AsRef<str>, text: impl AsRef<str>) -> Self {
        let name = self.forget_param(name.as_ref());
        let value = Document::new(&format!("@{name}"), text.as_ref());
        self.text_parameters.push((name, value));
        self
    }

    /// Returns the name in its plain form.
    fn forget_param(&mut self, name: &str) -> String {
        let name = param_name(name);
        self.parameters.retain(|(known, _)| *known != name);
        self.text_parameters.retain(|(known, _)| *known != name);
        name
    }

    /// Adds definitions that expressions of the standard dialect may use. They see those added
    /// before, and hide any of the same name. They do not count toward an expression's length.
    ///
    /// ```
    /// let compiler = dicevm::Compiler::new().rules("def check(bonus, dc) = 1d20 + bonus >= dc")?;
    /// assert!((compiler.compile("check(5, 16)")?.distribution()?.mean() - 0.5).abs() < 1e-12);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn rules(self, text: &str) -> Result<Self, Error> {
        self.rules_from("rules", text)
    }

    /// The same, for text that messages are to call `name`, such as that of its file.
    pub fn rules_from(mut self, name: &str, text: &str) -> Result<Self, Error> {
        let file = Document::new(name, text);
        let rules = Arc::make_mut(self.rules.get_or_insert_default());
        rules
            .add(file.clone(), &self.limits)
            .map_err(|problem| Error::in_rules(problem, file))?;
        Ok(self)
    }

    /// The prompts of a Roll20 formula, for a host to ask. Those inside a value or an answer come up once that is given.
    ///
    /// ```
    /// let roll20 = dicevm::Compiler::new().dialect(dicevm::Dialect::Roll20);
    /// let prompts = roll20.prompts("?{Roll|Normal,1d20|Advantage,2d20kh1} + ?{Bonus|0}")?;
    /// assert_eq!((prompts[0].name.as_str(), prompts[0].answers.join("/")), ("roll", "Normal/Advantage".into()));
    /// assert_eq!(prompts[1].answers, ["0"]);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn prompts(&self, text: &str) -> Result<Vec<crate::Prompt>, Error> {
        dicevm_compiler::prompts(text, &self.settings())
            .map_err(|problem| Error::new(problem, text, &SourceMap::default()))
    }

    /// The parameters of `text` that have no value, in order of first appearance.
    pub(crate) fn open_parameters(
        &self,
        text: &str,
    ) -> Result<Vec<dicevm_compiler::OpenParameter>, Error> {
        let mut map = SourceMap::default();
        dicevm_compiler::open_parameters(text, &self.settings(), &mut map)
            .map_err(|problem| Error::new(problem, text, &map))
    }

    /// The name of each definition that the rules give, in alphabetical order, with those of its arguments.
    pub fn definitions(&self) -> impl Iterator<Item = (&str, Vec<&str>)> {
        self.rules.iter().flat_map(|rules| rules.signatures())
    }

    /// Sets the limits that hold for compiling, and for all that is done with the program.
    pub fn limits(self, limits: Limits) -> Self {
        Self {
            limits,
            has_limits: true,
            ..self
        }
    }

    /// Lets a message for [`Roller::reply`](crate::Roller::reply) leave out a die's sides, as in `3d+2`, to mean these `sides`.
    pub fn default_die(self, sides: impl Into<Option<u64>>) -> Self {
        Self {
            default_die: sides.into(),
            ..self
        }
    }

    /// Makes the leftmost lone d20 two, of which one is kept. If it stands in a branch, so does the first
    /// of each other branch. Where there is none, nothing changes, and the program has a warning.
    ///
    /// ```
    /// use dicevm::{Advantage, Compiler, Roller};
    ///
    /// let attack = Compiler::new().advantage(Advantage::With).compile("d20+5")?;
    /// assert_eq!(Roller::new().trace_faces(&attack, &[4, 17])?.text(), "[4d, 17]+5");
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn advantage(self, advantage: impl Into<Option<Advantage>>) -> Self {
        Self {
            advantage: advantage.into(),
            ..self
        }
    }

    /// Doubles the dice in every term of the total, as a critical hit does. Dice that are a count, sides,
    /// a condition or a modifier's number stay as they are, as does a d20 that has advantage.
    ///
    /// ```
    /// let hit = dicevm::Compiler::new().critical(true).compile("2d6+3")?;
    /// assert_eq!(dicevm::Roller::new().trace_faces(&hit, &[1, 2, 5, 6])?.total(), 17);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn critical(self, is_critical: bool) -> Self {
        Self {
            is_critical,
            ..self
        }
    }

    /// Compiles even text that is likely to be misread, so that the tests can give the engines any random program.
    #[doc(hidden)]
    pub fn literal(self) -> Self {
        Self {
            is_literal: true,
            ..self
        }
    }

    /// Compiles one expression.
    pub fn compile(&self, text: &str) -> Result<Program, Error> {
        self.compile_field(text, None)
    }

    /// The same for one field of the result, if one is named.
    #[inline]
    pub(crate) fn compile_field(&self, text: &str, field: Option<&str>) -> Result<Program, Error> {
        self.compile_with(
            text,
            &Settings {
                field,
                ..self.settings()
            },
        )
    }

    /// Compiles with `settings` that may differ from this compiler's in their field, limits and changes.
    #[inline]
    pub(crate) fn compile_with(&self, text: &str, settings: &Settings) -> Result<Program, Error> {
        let mut map = SourceMap::default();
        match dicevm_compiler::compile(text, settings, &mut map) {
            Ok(compiled) => Ok(Program::new(text, map, self, settings.changes, compiled)),
            Err(problem) => Err(Error::new(problem, text, &map)),
        }
    }

    #[inline]
    pub(crate) fn settings(&self) -> Settings<'_> {
        Settings {
            dialect: self.dialect,
            parameters: &self.parameters,
            text_parameters: &self.text_parameters,
            rules: self.rules.as_deref().unwrap_or(Rules::none()),
            limits: &self.limits,
            changes: Changes {
                advantage: self.advantage.map(Advantage::keep),
                is_critical: self.is_critical,
            },
            is_literal: self.is_literal,
            field: None,
        }
    }
}

/// The name of a parameter as a program knows it: in lower case, and with no `@`.
pub fn param_name(name: &str) -> String {
    plain_form(name).trim().trim_start_matches('@').to_owned()
}
