//! `dicevm merge`.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use dicevm::{Merger, SimulationResult};

use crate::args::{self, Common};
use crate::console::Console;
use crate::report::{self, Reporter};
use crate::result_file::{self, ResultFile};

/// A file has a line for each expression and set of parameters. Each is merged with those in the
/// same place in the other files. One file is open at a time, since there may be thousands.
pub fn run(args: &args::Merge, common: &Common, console: &mut Console) -> Result<()> {
    let most_bytes = common.limits().odds_memory;
    let output = args
        .output
        .as_deref()
        .map(|path| ResultFile::check(path, most_bytes, args.report.force))
        .transpose()?;
    let mut reporter = Reporter::new(&args.report, common)?;
    let mut mergers: Vec<Merger> = Vec::new();
    for (index, path) in args.files.iter().enumerate() {
        let name = path.display().to_string();
        let results = read(path, most_bytes, args.allow_partial, console)
            .with_context(|| format!("cannot merge {name}"))?;
        if index == 0 {
            mergers.resize_with(results.len(), Merger::new);
        }
        if results.len() != mergers.len() {
            bail!(
                "{name} has {} results and {} has {}, so they differ in their expressions or parameters, or one is cut short",
                results.len(),
                args.files[0].display(),
                mergers.len()
            );
        }
        mergers
            .iter_mut()
            .zip(results)
            .try_for_each(|(merger, result)| merger.add(&name, result))?;
    }
    let mut last_gaps = None;
    let mut merged = Vec::new();
    for merger in mergers {
        let gaps = merger.gaps();
        match &gaps {
            Some(gaps) if !args.allow_partial => {
                return Err(anyhow!(
                    "{gaps}; add --allow-partial to go on without the rest"
                ));
            }
            Some(words) if gaps != last_gaps => console.warning(words),
            _ => {}
        }
        last_gaps = gaps;
        merged.push(merger.finish_partial()?);
    }
    let report = report::questions(&args.report, common.sweep_compiler())
        .of_results(merged)
        .map_err(report::refusal)?;
    if let Some(mut output) = output {
        let results: Vec<_> = report.simulations().collect();
        // A partial result that lacks some of the file's rolls is saved beside it.
        let is_replaceable = |new: &SimulationResult, older: &SimulationResult| {
            new.is_partial() || new.includes(older)
        };
        output.check_contents(|older| {
            result_file::check_same_run(&results, &older, is_replaceable)
        })?;
        output.save(&results, console);
    }
    reporter.write(&report, console)
}

/// The results of one file. It may have lost some of its lines only with `allow_partial`.
fn read(
    path: &Path,
    most_bytes: u64,
    allow_partial: bool,
    console: &mut Console,
) -> Result<Vec<SimulationResult>> {
    let text = result_file::read_text(path, most_bytes)?;
    let lost_lines = match SimulationResult::from_json_lines(&text) {
        Ok(results) => return Ok(results),
        Err(error) => error,
    };
    // Any other fault is an error here too.
    let results = SimulationResult::from_some_json_lines(&text)?;
    if !allow_partial {
        bail!("{lost_lines}; add --allow-partial to go on without the rest");
    }
    console.warning(&format!("{}: {lost_lines}", path.display()));
    Ok(results)
}
