//! Running the simulations of one `dicevm sim`, with its progress bar, its signals and its result file.

use std::io::{self, IsTerminal, Write};
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::mpsc;

use anyhow::Result;
use dicevm::{Error, Outcome, Simulation, SimulationResult, Total};
use indicatif::{HumanCount, ProgressBar, ProgressState, ProgressStyle};

use super::background::{self, Background};
use super::checkpoints::Checkpoints;
use crate::args::{self, Common};
use crate::console::Console;
use crate::interrupt::{self, UnsavedWork};
use crate::report;
use crate::result_file::ResultFile;

pub struct Runner<'a> {
    args: &'a args::Sim,
    /// The totals whose chances are wanted, which bins must not hide.
    counted: Vec<RangeInclusive<Total>>,
    background: Background,
    bar_style: ProgressStyle,
    output: Option<ResultFile>,
    checkpoints: Option<Checkpoints>,
    /// Why `--raw` could not print its totals. That stops the rolling, but not the saving.
    print_error: Option<io::Error>,
    _unsaved: UnsavedWork,
}

impl<'a> Runner<'a> {
    /// There are checkpoints only with an `outline`: every result, as it stands before any rolling.
    pub fn start(
        args: &'a args::Sim,
        common: &Common,
        output: Option<ResultFile>,
        outline: Option<Vec<SimulationResult>>,
    ) -> Result<Self> {
        Ok(Self {
            args,
            counted: report::questions(&args.report, common.sweep_compiler()).counted_totals(),
            background: Background::start()?,
            bar_style: bar_style()?,
            output,
            checkpoints: outline.map(|results| Checkpoints::new(results, args.checkpoint_every)),
            print_error: None,
            _unsaved: UnsavedWork::begin(),
        })
    }

    /// Rolls the next result. The inner error is the program's own. The outer one ends the command.
    pub fn simulate(
        &mut self,
        simulation: Simulation<'static>,
        console: &mut Console,
    ) -> Result<Result<SimulationResult, Error>> {
        let simulation = self.with_flags(simulation);
        if interrupt::is_pending() || self.print_error.is_some() {
            // The result as it stands, even with no rolls, keeps this one's place in the file.
            self.checkpoints = None;
            return Ok(simulation.cancel_when(|| true).run());
        }
        let outcome = if self.args.raw {
            self.print_totals(simulation, console)?
        } else {
            self.show_progress(simulation)
        };
        self.record(outcome.as_ref().ok());
        Ok(outcome)
    }

    /// Takes the next result as finished, or as failed for `None`.
    pub fn record(&mut self, result: Option<&SimulationResult>) {
        if let (Some(checkpoints), Some(output)) = (&mut self.checkpoints, &mut self.output) {
            checkpoints.advance(result, output);
        }
    }

    /// Adds the flags that have no say in the totals.
    fn with_flags(&self, simulation: Simulation<'static>) -> Simulation<'static> {
        let simulation = simulation.threads(background::threads(self.args.threads.unwrap_or(0)));
        self.counted
            .iter()
            .cloned()
            .fold(simulation, Simulation::count_within)
    }

    fn roll(
        &mut self,
        simulation: Simulation<'static>,
        start: impl FnOnce(&Simulation<'static>) -> Result<SimulationResult, Error> + Send + 'static,
    ) -> Result<SimulationResult, Error> {
        self.background.run(simulation, start, |monitor| {
            if let (Some(checkpoints), Some(output)) = (&mut self.checkpoints, &mut self.output) {
                checkpoints.look_in(monitor, output);
            }
        })
    }

    fn show_progress(
        &mut self,
        simulation: Simulation<'static>,
    ) -> Result<SimulationResult, Error> {
        if !io::stderr().is_terminal() {
            return self.roll(simulation, Simulation::run);
        }
        let bar = ProgressBar::new(simulation.rolls()).with_style(self.bar_style.clone());
        let shared = bar.clone();
        let run = self.roll(
            simulation.on_progress(move |rolls| shared.inc(rolls)),
            Simulation::run,
        );
        bar.finish_and_clear();
        run
    }

    /// The totals are printed from the background, so that a stalled reader cannot hold up the save.
    fn print_totals(
        &mut self,
        simulation: Simulation<'static>,
        console: &mut Console,
    ) -> Result<Result<SimulationResult, Error>> {
        console.flush()?;
        let (failed, failure) = mpsc::channel();
        let run = self.roll(simulation, move |simulation| {
            let stop_on_failure = |printed: io::Result<()>| match printed {
                Ok(()) => ControlFlow::Continue(()),
                Err(error) => {
                    let _ = failed.send(error);
                    ControlFlow::Break(())
                }
            };
            if simulation.program().has_integer_total() {
                simulation.run_with_totals(|totals| stop_on_failure(print_lines(totals)))
            } else {
                simulation
                    .run_with_headlines(|headlines| stop_on_failure(print_headlines(headlines)))
            }
        });
        if let Ok(error) = failure.try_recv() {
            let has_more_to_write = self.output.is_some() || self.args.report.plot.is_some();
            if !has_more_to_write {
                return Err(error.into());
            }
            self.print_error = Some(error);
        }
        Ok(run)
    }

    /// Saves `results`, if they are all of the `expected` ones.
    pub fn finish(mut self, results: &[&SimulationResult], expected: usize, console: &mut Console) {
        // The save comes first, since a message may have to wait for its reader.
        match &mut self.output {
            Some(output) if results.len() == expected => output.save(results, console),
            // A file with some results missing must not replace one that has them all.
            Some(_) => {
                console.fail("the result is not saved, since not everything could be rolled")
            }
            None => {}
        }
        let Self {
            print_error,
            _unsaved: unsaved,
            ..
        } = self;
        drop(unsaved);

        if let Some(error) = &print_error
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            console.fail(&format!("cannot print the totals: {error}"));
        }
        if results.iter().any(|result| result.is_partial()) {
            let cause = if print_error.is_some() {
                "the output is closed"
            } else if interrupt::is_pending() {
                "interrupted"
            } else {
                "not everything could be rolled"
            };
            console.note(&format!("warning: {cause}; the result is partial"));
        }
    }
}

/// The result that `simulation` starts from. To check the rolls of an older release takes some rolling.
pub fn starting_point(simulation: Simulation, args: &args::Sim) -> Result<SimulationResult, Error> {
    let threads = background::threads(args.threads.unwrap_or(0));
    simulation
        .threads(threads)
        .cancel_when(interrupt::is_pending)
        .starting_point()
}

fn bar_style() -> Result<ProgressStyle> {
    let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        write!(out, "{}", HumanCount(state.per_sec() as u64)).unwrap_or_default()
    };
    Ok(
        ProgressStyle::with_template("{bar:28} {percent:>3}%  {rate} rolls a second, {eta} left")?
            .with_key("rate", rate),
    )
}

fn print_lines(totals: &[i64]) -> io::Result<()> {
    // Whoever flushes at the end waits for this lock, so a chunk that is counted is also printed.
    let mut out = io::stdout().lock();
    let mut lines = Vec::with_capacity(4 * totals.len());
    let mut digits = itoa::Buffer::new();
    for &total in totals {
        lines.extend_from_slice(digits.format(total).as_bytes());
        lines.push(b'\n');
    }
    out.write_all(&lines)
}

fn print_headlines(headlines: &[Outcome]) -> io::Result<()> {
    let lines: String = headlines
        .iter()
        .map(|headline| crate::roll::unquoted(headline) + "\n")
        .collect();
    io::stdout().lock().write_all(lines.as_bytes())
}
