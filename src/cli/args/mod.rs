//! The flags of every command.

mod common;
mod report;

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use dicevm::{Advantage, Compiler, Engine};

pub use self::common::Common;
pub use self::report::{ExpressionArgs, NamesFlag, ReportArgs, TargetFlag, WordsFlag};
use crate::numbers::count;
use crate::values::{faces, positive_count, seconds, shard};

/// Rolls RPG dice notation, simulates it billions of times, or works out its exact odds.
///
/// With no command, it rolls. With no expression either, it reads one a line from standard input,
/// or on a terminal starts a prompt.
#[derive(Parser)]
#[command(
    name = "dicevm",
    version,
    propagate_version = true,
    args_override_self = true,
    after_help = "\
Examples:
  dicevm 4d6kh3                          Roll once, and show the dice
  dicevm -a -r '2d20kh1 + 5'             Add the true range and average
  dicevm -p mod=5 -n 3 '1d20+@mod'       Roll three times, with a parameter
  dicevm dist '8d6!' --at-least 40       The exact chance of 40 or more
  dicevm sim '8d6!' -n 1e9               Roll a billion times, on every core
  dicevm --rules 5e.dice 'attack(7, 15)' Use the definitions in a file
  dicevm -d roll20 '{5d10!}>8'           Read the notation of another tool

Quote expressions that have ! * < > | ( ) { } or #, and put -- before one that starts with -."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub roll: RollArgs,
    #[command(flatten)]
    pub common: Common,
}

impl Cli {
    /// The command line. Exits if it is not valid.
    pub fn read() -> Self {
        let mut cli = Self::parse();
        if cli.command.is_some() {
            // To clap, a flag after the command's name hides its uses before it, such as an alias has.
            let local = |flag: clap::Arg| flag.global(false);
            let command = Self::command()
                .mut_arg("rules", local)
                .mut_arg("params", local);
            let before = command.ignore_errors(true).get_matches();
            restore(&mut cli.common.rules, &before, "rules");
            restore(&mut cli.common.params, &before, "params");
        }
        cli
    }
}

/// Puts the values that `flag` has in `before` in front of `values`, unless they are those very values.
fn restore<T: Clone + PartialEq + Send + Sync + 'static>(
    values: &mut Vec<T>,
    before: &clap::ArgMatches,
    flag: &str,
) {
    let earlier: Vec<T> = before
        .get_many(flag)
        .into_iter()
        .flatten()
        .cloned()
        .collect();
    if earlier != *values {
        values.splice(..0, earlier);
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Roll expressions, and show the dice (the default)
    #[command(after_help = "\
Examples:
  dicevm roll '2d6!' --faces 4,6,6,2     Show what given faces come to
  dicevm roll d20+5 --advantage          Two d20s, and the higher counts
  dicevm roll -q -n 6 4d6kh3             Six totals
  dicevm roll -f attacks.txt --format json")]
    Roll(RollArgs),
    /// Answer a player's chat message as a dice bot would, within the limits of a public one
    #[command(after_help = "\
Examples:
  dicevm reply '!r 6#4d6kh3; 1d20+5 adv shove'
  dicevm reply 'I swing [[1d20+5]] for [[2d6[fire]]]' --format json")]
    Reply(ReplyArgs),
    /// Work out exact odds
    #[command(after_help = "\
Examples:
  dicevm dist 4d6kh3                               The whole table
  dicevm dist '8d6!' --at-least 40                 One chance
  dicevm dist 4d6kh3 --exactly 18 --fractions      As a fraction
  dicevm dist 2d6 1d12 --plot axes.svg             Side by side, with a chart
  dicevm dist '(@n)d10>=8' -p n=1..8 --at-least 3  A sweep
  dicevm dist 'Sword: 2d6' 'Axe: 1d@s' -p s=8,12   Named builds, a column each
  dicevm dist '(@n)d6>=5' -p n=1..6 --view at-least
                                                   The whole table of each value")]
    Dist(DistArgs),
    /// Run a program of AnyDice, and report on its outputs
    #[command(after_help = "\
Examples:
  dicevm anydice stats.txt                         The table of every output
  dicevm anydice stats.txt --view at-least --plot stats.svg
  echo 'output [highest 3 of 4d6]' | dicevm anydice - --roll 6")]
    Anydice(AnyDiceArgs),
    /// Estimate odds by rolling, on every core
    #[command(after_help = "\
Examples:
  dicevm sim '8d6!' -n 1e9 --at-least 100
  dicevm sim '8d6!' -n 1e12 --seed 7 --shard 3/16 -o part3.json
  dicevm sim --resume part3.json")]
    Sim(Sim),
    /// Join the shards of a simulation into the report of the whole run
    #[command(after_help = "Example:\n  dicevm merge part*.json --at-least 100")]
    Merge(Merge),
    /// Time each engine on one thread
    #[command(after_help = "Example:\n  dicevm bench '8d6!' 4d6kh3 --engine batch")]
    Bench(Bench),
    /// Print the bytecode beside its source
    #[command(after_help = "Example:\n  dicevm disasm '(1d4)d6 + 2*3'")]
    Disasm {
        /// The expression
        #[arg(value_name = "EXPR", required = true, allow_negative_numbers = true)]
        expressions: Vec<String>,
    },
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  dicevm completions fish > ~/.config/fish/completions/dicevm.fish"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = "Example:\n  dicevm man | man -l -")]
    Man,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    /// One object a line
    Json,
    Csv,
    /// For Discord. Only rolls have it
    Markdown,
}

#[derive(Args, Clone, Default, PartialEq)]
pub struct RollArgs {
    /// What to roll. Words that only make sense together, as in `1d20 + 5` or `1d20 +5`, are one expression
    #[arg(value_name = "EXPR", allow_negative_numbers = true)]
    pub expressions: Vec<String>,
    /// Read one expression a line from a file, or from standard input for -. An indented line may continue the one before
    #[arg(short, long, value_name = "PATH")]
    pub file: Vec<PathBuf>,
    /// Fix the dice, so that the rolls can be repeated
    #[arg(short, long, value_name = "N")]
    pub seed: Option<u64>,
    /// Have the dice show these faces, in draw order
    #[arg(long, value_name = "4,6,-1", allow_hyphen_values = true, value_parser = faces, conflicts_with_all = ["min", "max"])]
    pub faces: Option<FacesFlag>,
    /// Roll each expression this many times
    #[arg(short = 'n', long, value_name = "N", value_parser = count)]
    pub count: Option<u64>,
    #[command(flatten)]
    pub changes: ChangeArgs,
    /// Print the total alone, or the word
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

#[derive(Args)]
pub struct AnyDiceArgs {
    /// The program's file, or - for standard input
    #[arg(value_name = "FILE")]
    pub file: PathBuf,
    /// Give chances as fractions in lowest terms
    #[arg(long)]
    pub fractions: bool,
    /// Roll each output this many times, in place of the report
    #[arg(long, value_name = "N", value_parser = count, conflicts_with_all = ["fractions", "ReportArgs"])]
    pub roll: Option<u64>,
    /// Fix those rolls, so that they can be repeated
    #[arg(short, long, value_name = "N", requires = "roll")]
    pub seed: Option<u64>,
    #[command(flatten)]
    pub report: ReportArgs,
}

#[derive(Args)]
pub struct ReplyArgs {
    /// The message
    #[arg(value_name = "TEXT", required = true, allow_negative_numbers = true)]
    pub message: Vec<String>,
    /// Fix the dice, so that the rolls can be repeated
    #[arg(short, long, value_name = "N")]
    pub seed: Option<u64>,
    /// The sides of a die that is written with none, as in `3d+2`
    #[arg(long, value_name = "SIDES", value_parser = positive_count)]
    pub default_die: Option<u64>,
    #[command(flatten)]
    pub changes: ChangeArgs,
}

#[derive(Args, Clone, Default, PartialEq)]
pub struct ChangeArgs {
    /// Roll the first lone d20 twice, and keep the higher
    #[arg(long, conflicts_with = "disadvantage")]
    pub advantage: bool,
    /// Roll the first lone d20 twice, and keep the lower
    #[arg(long)]
    pub disadvantage: bool,
    /// Double the dice in every term of the total
    #[arg(long)]
    pub critical: bool,
}

impl ChangeArgs {
    /// The `compiler`, with the changes that these flags ask for.
    pub fn applied_to(&self, compiler: Compiler) -> Compiler {
        let advantage = self
            .advantage
            .then_some(Advantage::With)
            .or(self.disadvantage.then_some(Advantage::Against));
        compiler.advantage(advantage).critical(self.critical)
    }
}

#[derive(Clone, PartialEq)]
pub struct FacesFlag(pub Vec<i64>);

#[derive(Args)]
pub struct DistArgs {
    #[command(flatten)]
    pub input: ExpressionArgs,
    /// Give chances as fractions in lowest terms. A roll that can go on without end has none
    #[arg(long)]
    pub fractions: bool,
    /// Show best play: what to pick at each `choose` and `rival`, and what a wrong pick costs
    #[arg(long)]
    pub choices: bool,
    #[command(flatten)]
    pub report: ReportArgs,
}

#[derive(Args)]
pub struct Sim {
    #[command(flatten)]
    pub input: ExpressionArgs,
    /// How many rolls the whole run has
    #[arg(short = 'n', long, value_name = "N", default_value = "10M", value_parser = positive_count)]
    pub count: u64,
    /// Fix the rolls [default: chosen, and printed]
    #[arg(short, long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many threads to use [default: every core]
    #[arg(short = 'j', long, value_name = "N")]
    pub threads: Option<usize>,
    /// Where totals come from. `table` samples the exact odds, and rolls no dice
    #[arg(long, default_value = "batch", ignore_case = true, value_parser = one_of(Engine::ALL, Engine::name))]
    pub engine: Engine,
    /// Print every total, one a line, in place of the report
    #[arg(long, conflicts_with_all = ["at_least", "at_most", "exactly", "names"])]
    pub raw: bool,
    /// Also save the result as JSON, with checkpoints on the way. A file that holds anything but this run is refused
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The time between checkpoints
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub checkpoint_every: f64,
    /// Roll what a saved result lacks, and save the whole in its place. The file says what the run is
    #[arg(long, value_name = "FILE", conflicts_with_all = ["expressions", "file", "count", "seed", "engine", "shard", "raw", "advantage", "disadvantage", "critical"])]
    pub resume: Option<PathBuf>,
    /// Resume the file of -o, which must be of this very run, or start if there is none
    #[arg(long = "continue", requires = "output", conflicts_with_all = ["resume", "raw"])]
    pub continues: bool,
    /// Roll only part I, from 1, of N. `merge` joins the parts
    #[arg(long, value_name = "I/N", requires = "seed", value_parser = shard)]
    pub shard: Option<(u32, u32)>,
    #[command(flatten)]
    pub report: ReportArgs,
}

#[derive(Args)]
pub struct Merge {
    /// What `sim` saved
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Go on without the shards that are missing or partial, and the results that a file has lost
    #[arg(long)]
    pub allow_partial: bool,
    /// Also save the joined result
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub report: ReportArgs,
}

#[derive(Args)]
pub struct Bench {
    /// What to time
    #[arg(value_name = "EXPR", required = true, allow_negative_numbers = true)]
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
    Cli::command()
        .error(
            clap::error::ErrorKind::ArgumentConflict,
            dicevm::printable(message),
        )
        .into()
}

/// Parses with `FromStr`, and gives clap the names for its help and completions.
fn one_of<T>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: std::error::Error + Send + Sync + 'static> + Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().map(|&value| name(value)))
        .try_map(|text| text.parse::<T>())
}
