//! `dicevm sim`.

use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::ops::ControlFlow;

use anyhow::Result;
use dicevm::{Error, Program, Simulation, SimulationResult};
use indicatif::{HumanCount, ProgressBar, ProgressState, ProgressStyle};

use crate::args::{self, Common};
use crate::console::Console;
use crate::report::{Report, Series};
use crate::save::Destination;
use crate::{interrupt, sweep};

pub fn run(args: &args::Sim, common: &Common, console: &mut Console) -> Result<()> {
    let output = args.output.as_deref().map(Destination::check).transpose()?;
    let mut report = Report::new(&args.report, &common.params, common.limits().odds_memory)?;
    let jobs = sweep::jobs(&args.expressions, common)?;
    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(0));
    if args.raw && args.seed.is_none() {
        console.note(&format!("seed {seed}"));
    }
    interrupt::listen();
    let mut failures = sweep::Failures::default();
    for job in &jobs {
        if failures.skips(job, console) {
            continue;
        }
        let run = match job.compile(console) {
            Ok(program) => simulate(&program, seed, args, console)?,
            Err(error) => Err(error),
        };
        match run {
            Ok(run) => report.add(Series::simulated(run))?,
            Err(error) => report.add_failure(failures.report(job, &error, console)),
        }
    }
    if interrupt::is_pending() {
        console.set_interrupted();
        console.note("warning: interrupted; the result is partial");
    }
    // A file with some results missing must not replace one that has them all.
    let is_whole = report.series().len() == jobs.len();
    match &output {
        Some(output) if is_whole => save(output, &report, console),
        Some(_) => console.fail("nothing is saved, since not everything could be rolled"),
        None => {}
    }
    if args.raw { report.write_chart() } else { report.write(console) }
}

/// A failure is reported and is not the end, so that the report is still printed.
pub fn save(output: &Destination, report: &Report, console: &mut Console) {
    let lines: String = report.series().iter().filter_map(Series::run).map(|run| run.to_json() + "\n").collect();
    if let Err(error) = output.write(lines.as_bytes()) {
        console.fail(&format!("{error:#}"));
    }
}

fn simulate(
    program: &Program,
    seed: u64,
    args: &args::Sim,
    console: &mut Console,
) -> Result<Result<SimulationResult, Error>> {
    let mut simulation = Simulation::new(program)
        .count(args.count)
        .seed(seed)
        .engine(args.engine)
        .threads(args.threads.unwrap_or(0))
        .cancel_when(interrupt::is_pending);
    if let Some((index, parts)) = args.shard {
        simulation = simulation.shard(index, parts);
    }
    if args.raw {
        let mut written = Ok(());
        let run = simulation.run_with_totals(|totals| {
            let mut digits = itoa::Buffer::new();
            written = totals.iter().try_for_each(|&total| {
                console.out.write_all(digits.format(total).as_bytes()).and_then(|()| console.out.write_all(b"\n"))
            });
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        return Ok(written.map(|()| run)?);
    }
    let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        write!(out, "{}", HumanCount(state.per_sec() as u64)).unwrap_or_default()
    };
    let style = ProgressStyle::with_template("{bar:28} {percent:>3}%  {rate} rolls a second, {eta} left")?
        .with_key("rate", rate);
    let bar = ProgressBar::new(simulation.rolls()).with_style(style);
    let run = if bar.is_hidden() { simulation.run() } else { simulation.on_progress(|rolls| bar.inc(rolls)).run() };
    bar.finish_and_clear();
    Ok(run)
}
