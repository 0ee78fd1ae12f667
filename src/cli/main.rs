//! The `dicevm` command.

mod args;
mod bench;
mod console;
mod input;
mod numbers;
mod roll;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use self::args::{Cli, Command, Common};
use self::console::Console;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut console = Console::new(cli.common.format);
    let Err(error) = run(cli, &mut console).and_then(|()| Ok(console.flush()?)) else {
        return console.status();
    };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.exit();
    }
    let is_closed_pipe =
        error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
    if !is_closed_pipe {
        console.fail(&format!("{error:#}"));
    }
    console.status()
}

fn run(cli: Cli, console: &mut Console) -> Result<()> {
    let common = &cli.common;
    match cli.command {
        Some(_) if cli.roll != args::Roll::default() => Err(args::misuse("a command's own flags go after its name")),
        None => roll::run(&cli.roll, common, console),
        Some(Command::Roll(args)) => roll::run(&args, common, console),
        Some(Command::Bench(args)) => bench::run(&args, common, console),
        Some(Command::Disasm { expressions }) => disassemble(&expressions, common, console),
    }
}

fn disassemble(expressions: &[String], common: &Common, console: &mut Console) -> Result<()> {
    #[derive(serde::Serialize)]
    struct Listing<'a> {
        expr: &'a str,
        listing: &'a str,
    }
    let compiler = common.compiler()?;
    for entry in input::from_arguments(expressions, &compiler, common.dialect) {
        let Some(program) = console.compile(&compiler, &entry)? else { continue };
        let listing = program.disassemble();
        console.result(&Listing { expr: &entry.text, listing: &listing }, |out| writeln!(out, "{listing}"))?;
    }
    Ok(())
}
