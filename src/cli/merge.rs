//! `dicevm merge`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use dicevm::{Merger, SimulationResult};

use crate::args;
use crate::console::Console;
use crate::input::decoded;
use crate::report::{Report, Series};
use crate::save::Destination;

/// A million bins take under half of this, so a longer line is not a result.
const LONGEST_LINE: u64 = 128 << 20;

/// A file has a line for each expression and set of parameters. Each is merged with those in the
/// same place in the other files. One file is open at a time, since there may be thousands.
pub fn run(args: &args::Merge, console: &mut Console) -> Result<()> {
    let output = args.output.as_deref().map(Destination::check).transpose()?;
    let mut report = Report::new(&args.report)?;
    let mut mergers: Vec<Merger> = Vec::new();
    for (index, path) in args.files.iter().enumerate() {
        let name = path.display().to_string();
        let results = read(path).with_context(|| format!("cannot merge {name}"))?;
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
        mergers.iter_mut().zip(results).try_for_each(|(merger, result)| merger.add(&name, result))?;
    }
    let mut last_gaps = None;
    for merger in mergers {
        let gaps = merger.gaps();
        match &gaps {
            Some(gaps) if !args.allow_partial => {
                return Err(anyhow!("{gaps}; add --allow-partial to go on without the rest"));
            }
            Some(words) if gaps != last_gaps => console.note(&format!("warning: {}", dicevm::printable(words))),
            _ => {}
        }
        last_gaps = gaps;
        report.add(Series::simulated(merger.finish_partial()?))?;
    }
    if let Some(output) = &output {
        crate::sim::save(output, &report, console);
    }
    report.write(console)
}

fn read(path: &Path) -> Result<Vec<SimulationResult>> {
    let mut reader = BufReader::new(decoded(File::open(path)?));
    let mut results = Vec::new();
    loop {
        let mut line = String::new();
        match reader.by_ref().take(LONGEST_LINE).read_line(&mut line) {
            Ok(0) if results.is_empty() => bail!("it is empty"),
            Ok(0) => return Ok(results),
            Ok(_) if line.trim().is_empty() => {}
            Ok(_) => results.push(SimulationResult::from_json(&line)?),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => bail!("it is not text"),
            Err(error) => return Err(error.into()),
        }
    }
}
