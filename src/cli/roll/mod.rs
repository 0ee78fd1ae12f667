//! `dicevm roll`.

mod json;
mod text;
mod tree;

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use dicevm::{Average, Bounds, Compiler, Dialect, Error, Program, Roll, Roller};
use serde::Serialize;

use crate::args::{self, Common, Format, misuse};
use crate::console::Console;
use crate::input::{self, Entry};

pub fn run(args: &args::Roll, common: &Common, console: &mut Console) -> Result<()> {
    run_with(&mut args.seed.map_or_else(Roller::new, Roller::seeded), args, common, console)
}

pub fn run_with(roller: &mut Roller, args: &args::Roll, common: &Common, console: &mut Console) -> Result<()> {
    if args.quiet && (args.average || args.range) {
        return Err(misuse("--quiet prints the total alone, so it cannot go with --average or --range"));
    }
    // In that tool, --min wins.
    if args.min && args.max && common.dialect != Dialect::Pydice {
        return Err(misuse("--min and --max cannot go together"));
    }
    console.voice = common.dialect;
    let mut rolling = Rolling { args, compiler: common.compiler()?, roller, console };
    let entries = input::from_arguments(&args.expressions, &rolling.compiler, common.dialect);
    if let Some(summand) = entries.iter().skip(1).find(|entry| entry.text.starts_with('+')) {
        let summand = dicevm::printable(&summand.text);
        rolling.console.note(&format!(
            "warning: `{summand}` is rolled as an expression of its own; to add it, put the whole expression in quotes"
        ));
    }
    entries.iter().try_for_each(|entry| rolling.entry(entry))?;

    let reads_stdin = args.expressions.is_empty() && args.file.is_empty();
    let mut lines = 0;
    for path in args.file.iter().map(|path| path.as_path()).chain(reads_stdin.then_some(Path::new("-"))) {
        let read = input::for_each_line(path, |entry| {
            lines += 1;
            rolling.entry(&entry)?;
            // A program at the other end of a pipe may wait for each answer.
            if path == Path::new("-") {
                rolling.console.flush()?;
            }
            Ok(())
        });
        match read {
            Err(error) if error.chain().count() > 1 => rolling.console.fail(&format!("{error:#}")),
            other => other?,
        }
    }
    if reads_stdin && lines == 0 && common.dialect != Dialect::Dicexp {
        return Err(misuse("there is nothing to roll; try `dicevm 2d6+3`"));
    }
    Ok(())
}

struct Rolling<'a> {
    args: &'a args::Roll,
    compiler: Compiler,
    roller: &'a mut Roller,
    console: &'a mut Console,
}

/// What `--range` and `--average` add.
#[derive(Clone, Copy)]
struct Facts {
    bounds: Option<Bounds>,
    average: Option<Average>,
}

#[derive(Serialize)]
struct Total<'a> {
    expr: &'a str,
    total: i64,
}

impl Rolling<'_> {
    fn entry(&mut self, entry: &Entry) -> io::Result<()> {
        let Some(program) = self.console.compile(&self.compiler, entry)? else { return Ok(()) };
        let args = self.args;
        let expr = self.console.field(&entry.text);
        let Some(average) = self.console.check(entry, args.average.then(|| program.average()).transpose())? else {
            return Ok(());
        };
        let facts = Facts { bounds: args.range.then(|| program.bounds()), average };
        for _ in (0..args.count.unwrap_or(1)).take_while(|_| !crate::interrupt::is_pending()) {
            if args.quiet {
                let is_random = args.faces.is_none() && !args.min && !args.max;
                let total =
                    if is_random { self.roller.roll(&program) } else { self.trace(&program).map(|roll| roll.total()) };
                let Some(total) = self.console.check(entry, total)? else { break };
                self.console.result(&Total { expr: &expr, total }, |out| writeln!(out, "{total}"))?;
                continue;
            }
            let roll = self.trace(&program);
            let Some(roll) = self.console.check(entry, roll)? else { break };
            match self.console.format {
                Format::Text => text::write(&roll, facts, args.verbose, self.console)?,
                Format::Json => self.console.json(&json::Record::new(&roll, facts, args.verbose))?,
                Format::Csv => self.console.result(&json::Row::new(&roll, facts), |_| Ok(()))?,
            }
        }
        Ok(())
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
