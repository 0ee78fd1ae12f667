//! The `dicevm` command.

mod answers;
mod anydice;
mod args;
mod bench;
mod chart_file;
mod colours;
mod console;
mod dist;
mod expressions;
mod habits;
mod input;
mod interrupt;
mod lines;
mod merge;
mod numbers;
mod outputs;
mod parameter;
mod prompt;
mod reply;
mod report;
mod result_file;
mod roll;
mod rules_file;
mod save;
mod script;
mod sim;
mod stall;
mod values;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use self::args::{Cli, Command, Common};
use self::console::Console;

fn main() -> ExitCode {
    let cli = Cli::read();
    let mut console = Console::new(cli.common.format());
    if let Err(error) = run(cli, &mut console).and_then(|()| Ok(console.flush()?)) {
        if let Some(usage) = error.downcast_ref::<clap::Error>() {
            usage.exit();
        }
        if !console::is_closed_pipe(&error) {
            console.stopped_by(&error);
        }
    }
    interrupt::die_if_signalled();
    console.status()
}

fn run(mut cli: Cli, console: &mut Console) -> Result<()> {
    cli.common.prepare()?;
    let common = &cli.common;
    if let Some(command) = &cli.command {
        outputs::check_apart(command, common)?;
    }
    match cli.command {
        Some(_) if cli.roll != args::RollArgs::default() => {
            Err(args::misuse("a command's own flags go after its name"))
        }
        Some(command)
            if common.format() == args::Format::Markdown
                && !matches!(command, Command::Roll(_) | Command::Reply(_)) =>
        {
            Err(args::misuse("only rolls can be written as Markdown"))
        }
        None if cli.roll.expressions.is_empty()
            && cli.roll.file.is_empty()
            && io::stdin().is_terminal() =>
        {
            prompt::run(&cli.roll, common, console)
        }
        None => roll::run(&cli.roll, common, console),
        Some(Command::Roll(args)) => roll::run(&args, common, console),
        Some(Command::Reply(args)) => reply::run(&args, common, console),
        Some(Command::Dist(args)) => dist::run(&args, common, console),
        Some(Command::Anydice(args)) => anydice::run(&args, common, console),
        Some(Command::Sim(args)) => sim::run(&args, common, console),
        Some(Command::Merge(args)) => merge::run(&args, common, console),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "dicevm", &mut script);
            Ok(console.out.write_all(&script)?)
        }
        Some(Command::Man) => Ok(write_manual(&mut console.out)?),
        Some(Command::Bench(args)) => bench::run(&args, common, console),
        Some(Command::Disasm { expressions }) => disassemble(&expressions, common, console),
    }
}

/// One page, with a section for the flags of each command.
fn write_manual(out: &mut impl Write) -> io::Result<()> {
    let command = Cli::command();
    let manual = clap_mangen::Man::new(command.clone());
    for section in [
        clap_mangen::Man::render_title,
        clap_mangen::Man::render_name_section,
        clap_mangen::Man::render_synopsis_section,
        clap_mangen::Man::render_description_section,
        clap_mangen::Man::render_options_section,
    ] {
        section(&manual, out)?;
    }
    for subcommand in command.get_subcommands() {
        let mut page = Vec::new();
        let manual = clap_mangen::Man::new(subcommand.clone().disable_help_flag(true));
        manual.render_description_section(&mut page)?;
        manual.render_options_section(&mut page)?;
        writeln!(out, ".SH DICEVM {}", subcommand.get_name().to_uppercase())?;
        String::from_utf8_lossy(&page)
            .lines()
            .filter(|line| !line.starts_with(".SH"))
            .try_for_each(|line| writeln!(out, "{line}"))?;
    }
    writeln!(
        out,
        ".SH EXAMPLES\n.nf\n{}\n.fi",
        command
            .get_after_help()
            .unwrap_or_default()
            .to_string()
            .trim_start_matches("Examples:\n")
            .replace('-', "\\-")
    )
}

fn disassemble(expressions: &[String], common: &Common, console: &mut Console) -> Result<()> {
    #[derive(serde::Serialize)]
    struct Listing<'a> {
        expr: &'a str,
        listing: &'a str,
    }
    let compiler = common.compiler()?;
    for entry in input::from_arguments(expressions, &compiler, common.dialect())? {
        let Some(program) = console.compile(&compiler, &entry)? else {
            continue;
        };
        let listing = program.disassemble();
        let expr = console.field(&entry.text);
        console.result(
            &Listing {
                expr: &expr,
                listing: &listing,
            },
            |out| writeln!(out, "{listing}"),
        )?;
    }
    Ok(())
}
