//! Keeping the files that a command writes apart from those that it reads, and from each other.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::args::{Command, Common};
use crate::save::Destination;

/// The paths that a command line names, beside its rules.
struct Paths<'a> {
    inputs: &'a [PathBuf],
    /// The results that are resumed or merged. Only the new result may replace one, since it has all their rolls.
    earlier_results: &'a [PathBuf],
    result: Option<&'a Path>,
    chart: Option<&'a Path>,
}

impl<'a> Paths<'a> {
    /// `None` for a command that writes no file.
    fn of(command: &'a Command) -> Option<Self> {
        let (inputs, earlier_results, result, report): (&[_], &[_], _, _) = match command {
            Command::Dist(dist) => (&dist.input.file, &[], None, &dist.report),
            Command::Anydice(it) => (std::slice::from_ref(&it.file), &[], None, &it.report),
            Command::Sim(sim) => (
                &sim.input.file,
                sim.resume.as_slice(),
                sim.output.as_deref(),
                &sim.report,
            ),
            Command::Merge(merge) => (&[], &merge.files, merge.output.as_deref(), &merge.report),
            Command::Roll(_) | Command::Reply(_) | Command::Bench(_) | Command::Disasm { .. } => {
                return None;
            }
            Command::Completions { .. } | Command::Man => return None,
        };
        Some(Self {
            inputs,
            earlier_results,
            result,
            chart: report.plot.as_deref(),
        })
    }
}

/// Refuses an output that is an input or the other output, by whatever link or spelling. No flag lifts this.
pub fn check_apart(command: &Command, common: &Common) -> Result<()> {
    let Some(paths) = Paths::of(command) else {
        return Ok(());
    };
    let mut inputs: Vec<_> = common
        .rules_read
        .iter()
        .chain(paths.inputs)
        .map(PathBuf::as_path)
        .collect();
    let result = paths
        .result
        .map(|path| check_is_no_input("-o", path, &inputs))
        .transpose()?;
    inputs.extend(paths.earlier_results.iter().map(PathBuf::as_path));
    let chart = paths
        .chart
        .map(|path| check_is_no_input("--plot", path, &inputs))
        .transpose()?;
    if let (Some(result), Some(chart)) = (result, chart) {
        // A stream takes one output after the other.
        let are_both_streams = result.file().is_none() && chart.file().is_none();
        ensure!(
            are_both_streams || !result.is_same_file_as(chart.path()),
            "-o {} and --plot {} are one file, so the chart would replace the result; give each its own name",
            result.path().display(),
            chart.path().display()
        );
    }
    Ok(())
}

fn check_is_no_input(flag: &str, path: &Path, inputs: &[&Path]) -> Result<Destination> {
    let output = Destination::check(path)?;
    let refusal = |input: &dyn std::fmt::Display| {
        format!(
            "{flag} {} would write over {input}, which this command reads; choose another name",
            path.display()
        )
    };
    for input in inputs {
        ensure!(!output.is_same_file_as(input), refusal(&input.display()));
    }
    ensure!(!output.is_standard_input(), refusal(&"standard input"));
    Ok(output)
}
