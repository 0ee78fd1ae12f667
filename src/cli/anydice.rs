//! `dicevm anydice`.

use std::io::Write;

use anyhow::Result;
use dicevm::report::Failure;
use dicevm::{Compiler, Roller, printable};
use serde::Serialize;

use crate::args::{AnyDiceArgs, Common, misuse};
use crate::console::Console;
use crate::report::{self, Reporter};
use crate::rules_file;

pub fn run(args: &AnyDiceArgs, common: &Common, console: &mut Console) -> Result<()> {
    if common.has_own_language_flags() {
        return Err(misuse(
            "an AnyDice program takes no dialect, rules or parameters",
        ));
    }
    let mut reporter = Reporter::new(&args.report, common)?;
    let (name, text) = rules_file::read_file_or_stdin(&args.file)?;
    let compiler = Compiler::new().limits(common.limits());
    if let Some(rolls) = args.roll {
        return roll(&compiler, &name, &text, rolls, args.seed, console);
    }
    let report = report::questions(&args.report, compiler)
        .anydice(name, text)
        .fractions(args.fractions)
        .exact()
        .map_err(report::misuse_or_refusal)?;
    reporter.write(&report, console)
}

/// Draws so many `rolls` of each output from its odds.
fn roll(
    compiler: &Compiler,
    file: &str,
    text: &str,
    rolls: u64,
    seed: Option<u64>,
    console: &mut Console,
) -> Result<()> {
    #[derive(Serialize)]
    struct Rolled<'a> {
        name: &'a str,
        total: i64,
    }
    let run = match compiler.anydice(text) {
        Ok(run) => run,
        Err(error) => {
            return Ok(console.failed_result(&Failure::new(text, error).in_file(file, 1))?);
        }
    };
    for warning in &run.warnings {
        console.rendered_warning(&warning.render_in(file, 1));
    }
    let mut roller = seed.map_or_else(Roller::new, Roller::seeded);
    for output in &run.outputs {
        let shown = printable(&output.name);
        let Some(odds) = &output.odds else {
            console.warning(&format!(
                "`{shown}` is the empty die, which cannot be rolled"
            ));
            continue;
        };
        let sampler = odds.sampler()?;
        let name = console.field(&output.name);
        for _ in 0..rolls {
            let total = sampler.sample(&mut roller);
            console.result(&Rolled { name: &name, total }, |out| {
                writeln!(out, "{shown}: {total}")
            })?;
        }
    }
    Ok(())
}
