//! The flags that every command takes, and the compiler that they describe.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use dicevm::{Compiler, Dialect, Limits};

use super::{Format, misuse};
use crate::habits::Habits;
use crate::numbers::count;
use crate::parameter::{self, Parameter};
use crate::rules_file;

/// The flags that every command takes.
#[derive(Args, Clone)]
#[command(next_help_heading = "Options of every command")]
pub struct Common {
    /// The notation to read [default: standard]
    #[arg(short, long, global = true, ignore_case = true, value_parser = dialect_name())]
    dialect: Option<Dialect>,
    /// Read definitions from a file (repeatable). A later one hides an earlier one of its name
    #[arg(long, global = true, value_name = "FILE")]
    pub rules: Vec<PathBuf>,
    /// A compiler with the definitions that have been read.
    #[arg(skip)]
    pub definitions: Compiler,
    /// The files that they were read from, by `--rules` or at the prompt.
    #[arg(skip)]
    pub rules_read: Vec<PathBuf>,
    /// Give @NAME a value: a number, or dice such as 1d8+1. For dist and sim, 1..6 or 4,6,8 or 1d8,2d6 sweeps it
    #[arg(short, long = "param", global = true, value_name = "NAME=VALUE")]
    pub params: Vec<Parameter>,
    /// The parameters that were set at the prompt, which an expression need not use
    #[arg(skip)]
    pub session_params: Vec<Parameter>,
    /// The most dice in one roll [default: 1048576]
    #[arg(short = 'D', long, global = true, value_name = "N", value_parser = count)]
    pub max_dice: Option<u64>,
    /// The most steps in one roll [default: 67108864, or 64 a die if that is more]
    #[arg(long, global = true, value_name = "N", value_parser = count, hide_short_help = true)]
    pub max_steps: Option<u64>,
    /// The most bytes of text that uses of definitions and parameters may add to an expression [default: 200000]
    #[arg(long, global = true, value_name = "N", value_parser = count, hide_short_help = true)]
    pub max_expansion: Option<u64>,
    /// The budget of work for exact odds, in multiplications [default: 2e9]
    #[arg(long, global = true, value_name = "N", value_parser = count, hide_short_help = true)]
    pub max_work: Option<u64>,
    /// The budget of memory for exact odds and for a report's results, in bytes [default: 150 MiB]
    #[arg(long, global = true, value_name = "N", value_parser = count, hide_short_help = true)]
    pub max_memory: Option<u64>,
    /// How to write results [default: text]
    #[arg(long, global = true, value_enum, ignore_case = true)]
    pub format: Option<Format>,
}

fn dialect_name() -> impl TypedValueParser<Value = Dialect> {
    let name = |&dialect: &Dialect| {
        PossibleValue::new(dialect.name()).aliases((dialect == Dialect::D20).then_some("avrae"))
    };
    PossibleValuesParser::new(Dialect::ALL.iter().map(name)).try_map(|name| name.parse::<Dialect>())
}

impl Common {
    pub fn dialect(&self) -> Dialect {
        self.dialect.unwrap_or(Dialect::Standard)
    }

    pub fn format(&self) -> Format {
        self.format.unwrap_or(Format::Text)
    }

    /// The first of these flags that was given and has a say in what is rolled.
    pub fn flag_that_shapes_rolls(&self) -> Option<&'static str> {
        let flags = [
            ("--dialect", self.dialect.is_some()),
            ("--rules", !self.rules.is_empty()),
            ("--param", !self.params.is_empty()),
            ("--max-dice", self.max_dice.is_some()),
            ("--max-steps", self.max_steps.is_some()),
            ("--max-expansion", self.max_expansion.is_some()),
        ];
        flags
            .into_iter()
            .find_map(|(flag, is_given)| is_given.then_some(flag))
    }

    /// Whether any flag was given that is about dicevm's own notation.
    pub fn has_own_language_flags(&self) -> bool {
        self.dialect() != Dialect::Standard || !self.rules.is_empty() || !self.params.is_empty()
    }

    pub fn limits(&self) -> Limits {
        self.limits_over(Limits::default())
    }

    /// The `usual` limits, as the flags change them.
    pub fn limits_over(&self, usual: Limits) -> Limits {
        let mut limits = usual;
        match self.max_dice {
            Some(0) if Habits::of(self.dialect()).zero_dice_is_no_setting => {}
            Some(dice) => limits.dice = dice,
            None => {}
        }
        limits.steps = self.max_steps.unwrap_or(
            limits
                .steps
                .max(limits.dice.saturating_mul(usual.steps / usual.dice)),
        );
        limits.expansion = self.max_expansion.map_or(limits.expansion, |bytes| {
            bytes.try_into().unwrap_or(usize::MAX)
        });
        limits.odds_work = self.max_work.unwrap_or(limits.odds_work);
        limits.odds_memory = self.max_memory.unwrap_or(limits.odds_memory);
        limits
    }

    /// Takes from the prompt's `session` each setting that these flags leave out.
    pub fn inherit(&mut self, session: &Self) {
        self.dialect = self.dialect.or(session.dialect);
        self.format = self.format.or(session.format);
        self.max_dice = self.max_dice.or(session.max_dice);
        self.max_steps = self.max_steps.or(session.max_steps);
        self.max_expansion = self.max_expansion.or(session.max_expansion);
        self.max_work = self.max_work.or(session.max_work);
        self.max_memory = self.max_memory.or(session.max_memory);
        self.session_params = [&session.session_params[..], &session.params].concat();
        self.definitions = session.definitions.clone();
        self.rules_read = session.rules_read.clone();
    }

    /// Checks the parameters and reads the rules files, before any compiler is asked for.
    pub fn prepare(&mut self) -> Result<()> {
        if Habits::of(self.dialect()).pastes_parameters {
            self.session_params
                .iter_mut()
                .chain(&mut self.params)
                .for_each(Parameter::keep_as_typed);
        } else if let Some((name, fault)) = self
            .params
            .iter()
            .find_map(|it| Some((&it.name, parameter::check_name(&it.name).err()?)))
        {
            return Err(misuse(&format!(
                "invalid name '{name}' for a parameter: {fault}"
            )));
        }
        if let Some(advice) = self
            .params
            .iter()
            .find_map(|param| self.misread_range(param))
        {
            return Err(misuse(&advice));
        }
        // A value that names a parameter is well formed. It is an error of each expression that uses it.
        for param in self
            .params
            .iter()
            .filter(|param| !dicevm::plain_form(&param.value.to_string()).contains('@'))
        {
            let name = &param.name;
            self.check(param).map_err(|error| {
                misuse(&format!(
                    "invalid value '{}' for `@{name}`: {error}",
                    param.value
                ))
            })?;
        }
        self.rules
            .clone()
            .iter()
            .try_for_each(|path| self.load(path))
    }

    /// Advice on a value such as `1-5`, unless values are pasted in, and so may be any text.
    pub fn misread_range(&self, param: &Parameter) -> Option<String> {
        if Habits::of(self.dialect()).pastes_parameters {
            None
        } else {
            param.dashed_range()
        }
    }

    /// Whether a parameter's dice are valid, though no expression may use them.
    pub fn check(&self, param: &Parameter) -> Result<(), dicevm::Error> {
        let pastes = Habits::of(self.dialect()).pastes_parameters;
        param
            .value
            .dice()
            .iter()
            .filter(|_| !pastes)
            .try_for_each(|text| {
                let compiler = Compiler::new()
                    .limits(self.limits())
                    .param_text(&param.name, text);
                let compile = |dialect| {
                    compiler
                        .clone()
                        .dialect(dialect)
                        .compile(&format!("@{}", param.name))
                        .map(drop)
                };
                compile(Dialect::Standard).or_else(|_| compile(self.dialect()))
            })
    }

    /// Adds the definitions of a rules file.
    pub fn load(&mut self, path: &Path) -> Result<()> {
        if self.dialect() != Dialect::Standard {
            return Err(misuse(&format!(
                "the {} dialect has no definitions, so it takes no rules",
                self.dialect().name()
            )));
        }
        self.definitions =
            self.with_rules(&path.display().to_string(), &rules_file::read(path)?)?;
        self.rules_read.push(path.to_owned());
        Ok(())
    }

    /// The definitions so far, and then those of `text`.
    pub fn with_rules(&self, name: &str, text: &str) -> Result<Compiler, dicevm::Error> {
        self.definitions
            .clone()
            .limits(self.limits())
            .rules_from(name, text)
    }

    /// A compiler with each parameter at its first value.
    pub fn sweep_compiler(&self) -> Compiler {
        let compiler = self
            .definitions
            .clone()
            .dialect(self.dialect())
            .limits(self.limits());
        self.session_params
            .iter()
            .chain(&self.params)
            .fold(compiler, |compiler, param| {
                param.value.bind(&param.name, compiler)
            })
    }

    /// The compiler of a command that takes no sweeps.
    pub fn compiler(&self) -> Result<Compiler> {
        match self.params.iter().find(|param| param.value.is_swept()) {
            Some(Parameter { name, value, .. }) => Err(misuse(&format!(
                "only `dist` and `sim` can sweep a parameter; give `{name}` one value, or write `{name}=({value})` for a list"
            ))),
            None => Ok(self.sweep_compiler()),
        }
    }
}
