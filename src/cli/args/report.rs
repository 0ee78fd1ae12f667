//! The flags that say what a report holds.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::values::{names, svg_path, target};

/// What `dist` and `sim` report on.
#[derive(Args)]
#[group(id = "input")]
pub struct Expressions {
    /// An expression, or 'NAME: EXPR'. Several are shown side by side. With none, standard input is read
    #[arg(value_name = "EXPR", allow_negative_numbers = true)]
    pub expressions: Vec<String>,
    /// Read one expression a line from a file, or from standard input for -. An indented line may continue the one before
    #[arg(short, long, value_name = "PATH")]
    pub file: Vec<PathBuf>,
}

/// The flags of the report that `dist`, `sim` and `merge` share.
#[derive(Args)]
pub struct Report {
    /// Print just the chance of this total or word, or more (repeatable)
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = target)]
    pub at_least: Vec<Target>,
    /// Print just the chance of this total or word, or less (repeatable)
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = target)]
    pub at_most: Vec<Target>,
    /// Print just the chance of this total or word (repeatable)
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = target)]
    pub exactly: Vec<Target>,
    /// Show this one chance for every total. A sweep then has the whole table of each value
    #[arg(long, value_enum, ignore_case = true)]
    pub view: Option<View>,
    /// Names for totals or ranges of them. Equal names are joined
    #[arg(long, value_name = "..6=miss,7..=hit", allow_hyphen_values = true, value_parser = names)]
    pub names: Vec<Names>,
    /// Also draw a chart, with all the expressions overlaid
    #[arg(long, value_name = "FILE.svg", value_parser = svg_path)]
    pub plot: Option<PathBuf>,
    /// Let -o replace a file that is not this run's result, and --plot one that is not a chart. An input is never replaced
    #[arg(long)]
    pub force: bool,
}

#[derive(Clone)]
pub enum Target {
    Total(i64),
    Word(String),
}

#[derive(Clone, Copy, ValueEnum)]
pub enum View {
    Exactly,
    AtLeast,
    AtMost,
}

impl From<View> for dicevm::report::View {
    fn from(view: View) -> Self {
        match view {
            View::Exactly => Self::Exactly,
            View::AtLeast => Self::AtLeast,
            View::AtMost => Self::AtMost,
        }
    }
}

#[derive(Clone)]
pub struct Names(pub Vec<(RangeInclusive<i64>, String)>);
