//! `dicevm sim`.

mod background;
mod checkpoints;
mod plan;
mod resume;
mod runner;

use anyhow::Result;

use self::plan::RunPlan;
use self::runner::Runner;
use crate::args::{self, Common};
use crate::console::Console;
use crate::expressions::Expressions;
use crate::report::{self, Reporter};
use crate::result_file::ResultFile;
use crate::{expressions, interrupt};

pub fn run(args: &args::Sim, common: &Common, console: &mut Console) -> Result<()> {
    match &args.resume {
        Some(path) => resume::run(path, args, common, console),
        None => run_expressions(args, common, console),
    }
}

fn run_expressions(args: &args::Sim, common: &Common, console: &mut Console) -> Result<()> {
    let mut reporter = Reporter::new(&args.report, common)?;
    let Expressions {
        request,
        unreadable,
    } = expressions::read(&args.input, &args.report, common, console)?;
    let mut draft = request.clone().draft().map_err(report::misuse_or_refusal)?;
    // So far, the only notices are the faults of sheets.
    let unreadable = unreadable + draft.notices().len();
    let expected = draft.size() + unreadable;
    let most_bytes = common.limits().odds_memory;
    let output = args
        .output
        .as_deref()
        .map(|path| ResultFile::check(path, most_bytes, args.report.force))
        .transpose()?;
    let file = output.as_ref().filter(|output| !output.is_stream());
    let mut plan = RunPlan::new(args, file.is_some(), most_bytes)?;
    let mut outline = file
        .map(|file| plan.outline(&request, file))
        .transpose()?
        .flatten();
    if unreadable > 0 {
        outline = None;
    }
    if args.raw && args.seed.is_none() {
        console.note(&format!("seed {}", plan.seed));
    }

    let mut runner = Runner::start(args, common, output, outline)?;
    let mut place = 0;
    while let Some(job) = draft.next_job() {
        // A run may take hours, and a mistake should be seen before it. But after a signal the save comes
        // first, since a message may have to wait for its reader.
        if !interrupt::is_pending() {
            reporter.show_new(draft.notices(), console);
        }
        let result = runner.simulate(plan.simulation(place, &job), console)?;
        draft.add(job, result).map_err(report::refusal)?;
        place += 1;
    }
    let report = draft.finish();
    if !interrupt::is_pending() {
        reporter.show_new(report.notices(), console);
    }
    runner.finish(&report.simulations().collect::<Vec<_>>(), expected, console);
    reporter.show_new(report.notices(), console);
    if args.raw {
        reporter.write_chart(&report)
    } else {
        reporter.write(&report, console)
    }
}
