//! `dicevm roll`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use dicevm::report::RollReport;
use dicevm::{Compiler, Error, Outcome, Program, Roll, Roller, Total, printable};
use serde::Serialize;

use crate::answers::Answers;
use crate::args::{self, Common, Format, misuse};
use crate::colours;
use crate::console::Console;
use crate::habits::Habits;
use crate::input::{self, InputLine};
use crate::script;

pub fn run(args: &args::RollArgs, common: &Common, console: &mut Console) -> Result<()> {
    run_with(
        &mut args.seed.map_or_else(Roller::new, Roller::seeded),
        args,
        common,
        console,
    )
}

pub fn run_with(
    roller: &mut Roller,
    args: &args::RollArgs,
    common: &Common,
    console: &mut Console,
) -> Result<()> {
    if args.quiet && (args.average || args.range) {
        return Err(misuse(
            "--quiet prints the total alone, so it cannot go with --average or --range",
        ));
    }
    if args.verbose && common.format() == Format::Markdown {
        return Err(misuse("Markdown has no place for the tree of --verbose"));
    }
    let habits = Habits::of(common.dialect());
    if args.min && args.max && !habits.min_overrides_max {
        return Err(misuse("--min and --max cannot go together"));
    }
    console.voice = common.dialect();
    let compiler = args.changes.applied_to(common.compiler()?);
    let entries = input::from_arguments(&args.expressions, &compiler, common.dialect())?;
    let reads_stdin = args.expressions.is_empty() && args.file.is_empty();
    let mut paths: Vec<_> = args.file.iter().map(PathBuf::as_path).collect();
    if reads_stdin {
        paths.push(Path::new("-"));
    }

    // A misspelt answer is refused before any roll, unless some text can be read only once, as that of a pipe.
    let mut answers = Answers::new(common);
    entries.iter().for_each(|entry| answers.note(&entry.text));
    if paths.iter().all(|path| answers.note_file(path)) {
        answers.check()?;
    }

    let mut rolling = Rolling {
        args,
        compiler,
        answers,
        roller,
        console,
    };
    entries
        .iter()
        .try_for_each(|entry| rolling.entry(entry, rolling.compiler.compile(&entry.text)))?;
    let mut lines = 0;
    for path in paths {
        lines += rolling.file(path)?;
    }
    if reads_stdin && lines == 0 && !habits.takes_empty_input {
        return Err(misuse("there is nothing to roll; try `dicevm 2d6+3`"));
    }
    rolling.answers.check()
}

struct Rolling<'a> {
    args: &'a args::RollArgs,
    compiler: Compiler,
    answers: Answers,
    roller: &'a mut Roller,
    console: &'a mut Console,
}

#[derive(Serialize)]
struct Quiet<'a> {
    expr: &'a str,
    total: Total,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<&'a Outcome>,
}

/// A total, or a word without its quotes.
pub fn unquoted(headline: &Outcome) -> String {
    if let Outcome::Word(word) = headline {
        printable(word).into_owned()
    } else {
        headline.to_string()
    }
}

impl Rolling<'_> {
    /// Rolls each line, and counts them. A file that cannot be read is reported, and is not the end.
    fn file(&mut self, path: &Path) -> Result<usize> {
        let is_stdin = path == Path::new("-");
        let mut lines = 0;
        let mut can_write = true;
        let compiler = self.compiler.clone();
        let outcome = script::for_each(path, &|text: &str| compiler.compile(text), |line| {
            lines += 1;
            let mut written = match line {
                Ok((entry, program)) => {
                    self.answers.note(&entry.text);
                    self.entry(&entry, program)
                }
                Err(failure) => self.console.failed_result(&failure),
            };
            // A program at the other end of a pipe may wait for each answer.
            if is_stdin {
                written = written.and_then(|()| self.console.flush());
            }
            can_write = written.is_ok();
            Ok(written?)
        });
        match outcome {
            Err(unreadable) if can_write => self.console.fail(&format!("{unreadable:#}")),
            Ok(()) if lines == 0 && !is_stdin => self
                .console
                .warning(&format!("{} has nothing to roll", path.display())),
            outcome => outcome?,
        }
        Ok(lines)
    }

    fn entry(&mut self, entry: &InputLine, program: Result<Program, Error>) -> io::Result<()> {
        let Some(program) = self.console.compiled(entry, program)? else {
            return Ok(());
        };
        let args = self.args;
        let expr = self.console.field(&entry.text);
        let Some(average) = self
            .console
            .check(entry, args.average.then(|| program.average()).transpose())?
        else {
            return Ok(());
        };
        let bounds = args.range.then(|| program.bounds());
        for _ in (0..args.count.unwrap_or(1)).take_while(|_| !crate::interrupt::is_pending()) {
            if args.quiet {
                let is_random = args.faces.is_none() && !args.min && !args.max;
                let rolled = if is_random && program.has_integer_total() {
                    self.roller
                        .roll(&program)
                        .map(|total| (total.into(), Outcome::Number(total)))
                } else {
                    self.trace(&program)
                        .map(|roll| (roll.true_total(), roll.headline()))
                };
                let Some((total, headline)) = self.console.check(entry, rolled)? else {
                    break;
                };
                // The columns of CSV are the same for every row, so only JSON has a field for a word.
                let has_field =
                    matches!(headline, Outcome::Word(_)) && self.console.format == Format::Json;
                let record = Quiet {
                    expr: &expr,
                    total,
                    outcome: has_field.then_some(&headline),
                };
                self.console.result(&record, |out| match headline {
                    Outcome::Number(number) => writeln!(out, "{number}"),
                    _ => writeln!(out, "{}", unquoted(&headline)),
                })?;
                continue;
            }
            let roll = self.trace(&program);
            let Some(roll) = self.console.check(entry, roll)? else {
                break;
            };
            self.write(
                RollReport::new(&roll)
                    .bounds(bounds)
                    .average(average)
                    .tree(args.verbose),
            )?;
        }
        Ok(())
    }

    fn write(&mut self, report: RollReport) -> io::Result<()> {
        let console = &mut *self.console;
        match console.format {
            Format::Text if console.has_colour => report
                .styled(colours::die, colours::total)
                .write_text(&mut console.out),
            Format::Text => report.write_text(&mut console.out),
            Format::Markdown => report.write_markdown(&mut console.out),
            Format::Json => report.write_json(&mut console.out),
            Format::Csv => {
                let is_first = console.start_csv_row();
                report.write_csv(&mut console.out, is_first)
            }
        }
    }

    fn trace(&mut self, program: &Program) -> Result<Roll, Error> {
        match &self.args.faces {
            Some(faces) => self.roller.trace_faces(program, &faces.0),
            None if self.args.min => self.roller.trace_min(program),
            None if self.args.max => self.roller.trace_max(program),
            None => self.roller.trace(program),
        }
    }
}
