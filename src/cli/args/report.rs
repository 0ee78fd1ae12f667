//! The flags that say what a report holds.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use dicevm::Total;
use dicevm::report::Goal;

use super::ChangeArgs;
use crate::values::{label, names, svg_path, target, words};

/// What `dist` and `sim` report on.
#[derive(Args)]
#[group(id = "input")]
pub struct ExpressionArgs {
    /// An expression, or 'NAME: EXPR'. Several are shown side by side. With none, standard input is read
    #[arg(value_name = "EXPR", allow_negative_numbers = true)]
    pub expressions: Vec<String>,
    /// Read a sheet of definitions and named rolls from a file, or from standard input for -
    #[arg(short, long, value_name = "PATH")]
    pub file: Vec<PathBuf>,
    #[command(flatten)]
    pub changes: ChangeArgs,
}

/// The flags of the report that `dist`, `sim` and `merge` share.
#[derive(Args)]
pub struct ReportArgs {
    /// Print just the chance of this total or word, or more (repeatable)
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = target)]
    pub at_least: Vec<TargetFlag>,
    /// Print just the chance of this total or word, or less (repeatable)
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = target)]
    pub at_most: Vec<TargetFlag>,
    /// Print just the chance of this total or word (repeatable)
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = target)]
    pub exactly: Vec<TargetFlag>,
    /// Show this one chance for every total. A sweep then has the whole table of each value
    #[arg(long, value_enum, ignore_case = true)]
    pub view: Option<ViewFlag>,
    /// Names for totals or ranges of them. Equal names are joined
    #[arg(long, value_name = "..6=miss,7..=hit", allow_hyphen_values = true, value_parser = names)]
    pub names: Vec<NamesFlag>,
    /// The order of the words, from lowest to highest, for --at-least and --at-most
    #[arg(long, value_name = "miss,weak,strong", value_parser = words)]
    pub order: Option<WordsFlag>,
    /// Report on this field of a record
    #[arg(long, value_name = "NAME")]
    pub field: Option<String>,
    /// Name the first swept value at which the asked chance, or else the mean, gets here
    #[arg(long, value_name = "90%", allow_negative_numbers = true)]
    pub reach: Option<Goal>,
    /// Which figure wins. It also names the best result
    #[arg(long, value_enum, ignore_case = true)]
    pub best: Option<BestFlag>,
    /// Also give each mean or chance as a share of that of this series
    #[arg(long, value_name = "NAME")]
    pub against: Option<String>,
    /// The heading of the report and its chart
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
    /// What headings and axes call a parameter, a field, mean or total (repeatable)
    #[arg(long, value_name = "NAME=TEXT", value_parser = label)]
    pub label: Vec<(String, String)>,
    /// Also draw a chart, with all the expressions overlaid
    #[arg(long, value_name = "FILE.svg", value_parser = svg_path)]
    pub plot: Option<PathBuf>,
    /// Let -o replace a file that is not this run's result, and --plot one that is not a chart. An input is never replaced
    #[arg(long)]
    pub force: bool,
}

#[derive(Clone)]
pub enum TargetFlag {
    Total(Total),
    Word(String),
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ViewFlag {
    Exactly,
    AtLeast,
    AtMost,
}

impl From<ViewFlag> for dicevm::report::View {
    fn from(view: ViewFlag) -> Self {
        match view {
            ViewFlag::Exactly => Self::Exactly,
            ViewFlag::AtLeast => Self::AtLeast,
            ViewFlag::AtMost => Self::AtMost,
        }
    }
}

#[derive(Clone)]
pub struct NamesFlag(pub Vec<(RangeInclusive<i64>, String)>);

#[derive(Clone)]
pub struct WordsFlag(pub Vec<String>);

#[derive(Clone, Copy, ValueEnum)]
pub enum BestFlag {
    Highest,
    Lowest,
}

impl From<BestFlag> for dicevm::report::Best {
    fn from(best: BestFlag) -> Self {
        match best {
            BestFlag::Highest => Self::Highest,
            BestFlag::Lowest => Self::Lowest,
        }
    }
}
