//! `dicevm sim --resume`, where a result file says what is to be rolled.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use dicevm::report::Failure;
use dicevm::{Simulation, SimulationResult};

use super::runner::{self, Runner};
use crate::args::{self, Common, misuse};
use crate::console::Console;
use crate::report::{self, Reporter};
use crate::result_file::{self, ResultFile};

pub fn run(path: &Path, args: &args::Sim, common: &Common, console: &mut Console) -> Result<()> {
    if let Some(flag) = common.flag_that_shapes_rolls() {
        return Err(misuse(&format!(
            "'--resume <FILE>' cannot be used with '{flag}': the file says what is rolled"
        )));
    }
    let mut reporter = Reporter::new(&args.report, common)?;
    let report_of = |results| {
        report::questions(&args.report, common.sweep_compiler())
            .of_results(results)
            .map_err(report::refusal)
    };
    let most_bytes = common.limits().odds_memory;
    let failure = || format!("cannot resume {}", path.display());
    let mut results = result_file::read(path, most_bytes).with_context(failure)?;
    if args.output.is_none() && !results.iter().any(SimulationResult::is_partial) {
        return reporter.write(&report_of(results)?, console);
    }

    // Whatever can be refused is refused before anything is rolled or written.
    report_of(results.clone()).with_context(failure)?;
    let output = ResultFile::check(
        args.output.as_deref().unwrap_or(path),
        most_bytes,
        args.report.force,
    )?;
    if args.output.is_some() {
        let is_same_shard =
            |new: &SimulationResult, older: &SimulationResult| new.shard() == older.shard();
        let resumed: Vec<_> = results.iter().collect();
        output
            .check_contents(|older| result_file::check_same_run(&resumed, &older, is_same_shard))?;
    }
    ensure!(
        args.output.is_some() || !output.is_stream(),
        "{}: it is not a plain file, so say with -o where to save the whole",
        failure()
    );
    for result in results.iter_mut().filter(|result| result.is_partial()) {
        let rest = Simulation::resume(result.clone()).with_context(failure)?;
        *result = runner::starting_point(rest, args).with_context(failure)?;
    }

    let outline = (!output.is_stream()).then(|| results.clone());
    let mut runner = Runner::start(args, common, Some(output), outline)?;
    for result in &mut results {
        if !result.is_partial() {
            runner.record(Some(result));
            continue;
        }
        match runner.simulate(Simulation::resume(result.clone())?, console)? {
            Ok(further) => *result = further,
            Err(error) => console.failure(&Failure::new(result.source(), error)),
        }
    }
    runner.finish(&results.iter().collect::<Vec<_>>(), results.len(), console);
    reporter.write(&report_of(results)?, console)
}
