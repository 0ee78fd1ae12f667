//! Saving a run while it is going.
//!
//! A checkpoint is an ordinary result file, with a line for every result of the command. Those that
//! have not begun have no rolls, but say what is to be rolled, so the file is all that resuming needs.

use std::io::Write;
use std::time::Instant;

use dicevm::{Monitor, SimulationResult, printable};

use crate::result_file::ResultFile;
use crate::stall::Timed;

pub struct Checkpoints {
    /// Every result of the command, as far as it has come.
    results: Vec<SimulationResult>,
    /// The place of the one that is being rolled.
    current: usize,
    seconds_between: f64,
    last_at: Instant,
    last_warning: Option<String>,
}

impl Checkpoints {
    pub fn new(results: Vec<SimulationResult>, seconds_between: f64) -> Self {
        Self {
            results,
            current: 0,
            seconds_between,
            last_at: Instant::now(),
            last_warning: None,
        }
    }

    /// Saves, if it is time to, with what `monitor` sees of the current result.
    pub fn look_in(&mut self, monitor: &Monitor, file: &mut ResultFile) {
        if self.is_due()
            && let Some(Ok(so_far)) = monitor.so_far()
        {
            self.results[self.current] = so_far;
            self.save(file);
        }
    }

    /// Goes on to the next result. One that failed has no `outcome`, and stays as it was last seen.
    pub fn advance(&mut self, outcome: Option<&SimulationResult>, file: &mut ResultFile) {
        if let Some(outcome) = outcome {
            self.results[self.current] = outcome.clone();
        }
        self.current += 1;
        if self.current < self.results.len() && self.is_due() {
            self.save(file);
        }
    }

    fn is_due(&self) -> bool {
        self.last_at.elapsed().as_secs_f64() >= self.seconds_between
    }

    /// A failure does not stop the run, since the disk may have room again by the next time.
    fn save(&mut self, file: &mut ResultFile) {
        let written = file.write(&self.results.iter().collect::<Vec<_>>());
        let warning =
            written.unwrap_or_else(|error| Some(format!("a checkpoint is not saved: {error:#}")));
        if let Some(words) = &warning
            && warning != self.last_warning
        {
            // The console would first flush standard output, whose reader may have stalled.
            let _ = writeln!(Timed(anstream::stderr()), "warning: {}", printable(words));
        }
        self.last_warning = warning;
        self.last_at = Instant::now();
    }
}
