//! The flags of every command.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use dicevm::{Compiler, Dialect, Limits};
use dicevm_compiler::plain_form;

use crate::numbers::{count, integer};

/// Rolls RPG dice notation, simulates it billions of times, or works out its exact odds.
///
/// With no command, it rolls. With no expression either, it reads one a line from standard input,
/// or on a terminal starts a prompt.
#[derive(Parser)]
#[command(
    name = "dicevm",
    version,
    propagate_version = true,
    after_help = "\
Examples:
  dicevm 4d6kh3                          Roll once, and show the dice
  dicevm -a -r '2d20kh1 + 5'             Add the true range and average
  dicevm -p mod=5 -n 3 '1d20+@mod'       Roll three times, with a parameter
  dicevm dist '8d6!' --at-least 40       The exact chance of 40 or more
  dicevm sim '8d6!' -n 1e9               Roll a billion times, on every core
  dicevm -d pydice 6d6x5                 Read the notation of the Python program `dice`

Quote expressions that have ! * < > | ( ) { } or #, and put -- before one that starts with -."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub roll: Roll,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub enum Command {
    /// Roll expressions, and show the dice (the default)
    #[command(after_help = "\
Examples:
  dicevm roll '2d6!' --faces 4,6,6,2     Show what given faces come to
  dicevm roll -q -n 6 4d6kh3             Six totals
  dicevm roll -f attacks.txt --format json")]
    Roll(Roll),
    /// Time each engine on one thread
    #[command(after_help = "Example:\n  dicevm bench '8d6!' 4d6kh3 --engine batch")]
    Bench(Bench),
    /// Print the bytecode beside its source
    #[command(after_help = "Example:\n  dicevm disasm '(1d4)d6 + 2*3'")]
    Disasm {
        /// The expression
        #[arg(value_name = "EXPR", required = true)]
        expressions: Vec<String>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    /// One object a line
    Json,
    Csv,
}

/// The flags that every command takes.
#[derive(Args, Clone)]
#[command(next_help_heading = "Options of every command")]
pub struct Common {
    /// The notation to read
    #[arg(short, long, global = true, default_value = "standard", ignore_case = true, value_parser = one_of(Dialect::ALL, Dialect::name))]
    pub dialect: Dialect,
    /// Give @NAME a value. For dist and sim, FROM..TO sweeps it, ends included
    #[arg(short, long = "param", global = true, value_name = "NAME=VALUE", value_parser = parameter)]
    pub params: Vec<Parameter>,
    /// The most dice in one roll [default: 1048576]
    #[arg(short = 'D', long, global = true, value_name = "N", value_parser = count)]
    pub max_dice: Option<u64>,
    /// How to write results
    #[arg(long, global = true, value_enum, default_value = "text", ignore_case = true)]
    pub format: Format,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub values: RangeInclusive<i64>,
    pub is_sweep: bool,
}

impl Common {
    /// A compiler with each parameter at its first value.
    pub fn sweep_compiler(&self) -> Compiler {
        let mut limits = Limits::default();
        // That tool reads 0 as no setting.
        limits.dice = self.max_dice.filter(|&dice| dice > 0 || self.dialect != Dialect::Pydice).unwrap_or(limits.dice);
        let compiler = Compiler::new().dialect(self.dialect).limits(limits);
        self.params.iter().fold(compiler, |compiler, param| compiler.param(&param.name, *param.values.start()))
    }

    /// The compiler of a command that takes no sweeps.
    pub fn compiler(&self) -> anyhow::Result<Compiler> {
        match self.params.iter().find(|param| param.is_sweep) {
            Some(sweep) => {
                Err(misuse(&format!("only `dist` and `sim` can sweep a parameter; give `{}` one value", sweep.name)))
            }
            None => Ok(self.sweep_compiler()),
        }
    }
}

#[derive(Args, Clone, Default, PartialEq)]
pub struct Roll {
    /// What to roll. Words that only make sense together, as in `1d20 + 5`, are one expression
    #[arg(value_name = "EXPR")]
    pub expressions: Vec<String>,
    /// Read one expression a line from a file, or from standard input for -
    #[arg(short, long, value_name = "PATH")]
    pub file: Vec<PathBuf>,
    /// Fix the dice, so that the rolls can be repeated
    #[arg(short, long, value_name = "N")]
    pub seed: Option<u64>,
    /// Have the dice show these faces, in draw order
    #[arg(long, value_name = "4,6,-1", allow_hyphen_values = true, value_parser = faces, conflicts_with_all = ["min", "max"])]
    pub faces: Option<Faces>,
    /// Roll each expression this many times
    #[arg(short = 'n', long, value_name = "N", value_parser = count)]
    pub count: Option<u64>,
    /// Print the total alone
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Have each die show its lowest face that can stand
    #[arg(short, long)]
    pub min: bool,
    /// Have each die show its highest face that can stand
    #[arg(short = 'M', long)]
    pub max: bool,
    /// Add the lowest and highest totals there are
    #[arg(short, long)]
    pub range: bool,
    /// Add the mean total
    #[arg(short, long)]
    pub average: bool,
    /// Print the tree of the expression, with each node's result
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Clone, PartialEq)]
pub struct Faces(pub Vec<i64>);

#[derive(Args)]
pub struct Bench {
    /// What to time
    #[arg(value_name = "EXPR", required = true)]
    pub expressions: Vec<String>,
    /// How long to time each engine
    #[arg(long, default_value = "1", value_parser = seconds)]
    pub seconds: f64,
    /// Time only this engine
    #[arg(long, value_enum, ignore_case = true)]
    pub engine: Option<TimedEngine>,
    /// Fix the dice
    #[arg(short, long, value_name = "N")]
    pub seed: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TimedEngine {
    /// One roll at a time, for its total
    Scalar,
    /// One roll at a time, keeping every die
    Traced,
    /// Many rolls at a time, with SIMD
    Batch,
    /// Totals looked up in a table of the exact odds; it rolls no dice
    Table,
}

/// An error in how the command was called, which exits with status 2.
pub fn misuse(message: &str) -> anyhow::Error {
    Cli::command().error(clap::error::ErrorKind::ArgumentConflict, dicevm::printable(message)).into()
}

fn one_of<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|&value| name(value))).try_map(move |text| {
        all.iter().copied().find(|&value| name(value).eq_ignore_ascii_case(&text)).ok_or("not one of the names")
    })
}

pub fn parameter(text: &str) -> Result<Parameter, String> {
    let plain = plain_form(text);
    let (name, value) = plain.split_once('=').ok_or("write NAME=VALUE, as in mod=5")?;
    let name = name.trim().trim_start_matches('@');
    if !name.starts_with(char::is_alphabetic)
        || !name.chars().all(|character| character.is_alphabetic() || character.is_ascii_digit() || character == '_')
    {
        return Err("a name is a letter, then letters, digits or _".to_owned());
    }
    let sweep = value.split_once("..");
    let (from, to) = sweep.unwrap_or((value, value));
    let values = integer(from)?..=integer(to.trim_start_matches('='))?;
    if values.is_empty() {
        return Err(format!("a sweep goes upward: write {}..{}", values.end(), values.start()));
    }
    Ok(Parameter { name: name.to_owned(), values, is_sweep: sweep.is_some() })
}

fn faces(text: &str) -> Result<Faces, String> {
    plain_form(text).split([',', ' ']).filter(|face| !face.is_empty()).map(integer).collect::<Result<_, _>>().map(Faces)
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds: &f64| *seconds > 0.0 && seconds.is_finite())
        .ok_or("write a number of seconds above 0, such as 0.5")
}
