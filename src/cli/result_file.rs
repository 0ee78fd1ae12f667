//! Reading results, and saving them so that no other file, and no roll of an older result, is lost.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use dicevm::{Limits, SimulationResult};

use crate::console::Console;
use crate::lines::decoded;
use crate::save::{Destination, is_missing_or_empty};

/// A total takes 16 bytes in a report, and under three times that as text.
const TEXT_PER_BYTE: u64 = 3;

pub fn read(path: &Path, most_bytes: u64) -> Result<Vec<SimulationResult>> {
    Ok(SimulationResult::from_json_lines(&read_text(
        path, most_bytes,
    )?)?)
}

pub fn read_text(path: &Path, most_bytes: u64) -> Result<String> {
    let mut text = String::new();
    let longest = most_bytes.saturating_mul(TEXT_PER_BYTE);
    let length = decoded(File::open(path)?)
        .take(longest)
        .read_to_string(&mut text)?;
    ensure!(
        (length as u64) < longest,
        "it is too long for the budget of memory; raise --max-memory"
    );
    Ok(text)
}

/// Refuses `older` results unless each of the `new` ones is of the same run, and `is_replaceable` agrees.
pub fn check_same_run(
    new: &[&SimulationResult],
    older: &[SimulationResult],
    is_replaceable: impl Fn(&SimulationResult, &SimulationResult) -> bool,
) -> Result<()> {
    let is_same = |(new, older): (&&SimulationResult, _)| {
        new.is_of_same_run(older) && is_replaceable(new, older)
    };
    ensure!(
        new.len() == older.len() && new.iter().zip(older).all(is_same),
        "it has the result of another run"
    );
    Ok(())
}

/// Where the results of one command go, once or many times.
pub struct ResultFile {
    destination: Destination,
    /// The budget of memory for reading what is there.
    most_bytes: u64,
    /// Whether a whole result may replace whatever is there.
    is_forced: bool,
    /// Where the results have gone, since the file holds something that they lack.
    beside: Option<PathBuf>,
}

impl ResultFile {
    /// Fails now if it could not be written later.
    pub fn check(path: &Path, most_bytes: u64, is_forced: bool) -> Result<Self> {
        // A small budget must not keep a run from reading its own checkpoints.
        let most_bytes = most_bytes.max(Limits::default().odds_memory);
        Ok(Self {
            destination: Destination::check(path)?,
            most_bytes,
            is_forced,
            beside: None,
        })
    }

    /// Unless it is forced, refuses a file that is not a result, or whose results `check` refuses.
    pub fn check_contents(
        &self,
        check: impl FnOnce(Vec<SimulationResult>) -> Result<()>,
    ) -> Result<()> {
        let Some(file) = self.destination.file() else {
            return Ok(());
        };
        if self.is_forced || is_missing_or_empty(file) {
            return Ok(());
        }
        read(file, self.most_bytes).and_then(check).map_err(|cause| {
            let path = self.destination.path().display();
            anyhow!("{path} is left as it is: {cause:#}; choose another name, or add --force to replace it")
        })
    }

    /// Whether it is a pipe, a device or the like, where nothing can be replaced.
    pub fn is_stream(&self) -> bool {
        self.destination.file().is_none()
    }

    /// The last save. A failure is reported and is not the end, so that the report is still printed.
    pub fn save(&mut self, results: &[&SimulationResult], console: &mut Console) {
        if self.is_stream() {
            // If standard output is closed, this stream may still be open.
            let _ = console.flush();
        }
        match self.write(results) {
            Ok(None) => {}
            // A script must not go on to read the file as this run's whole result.
            Ok(Some(detour)) if are_whole(results) => console.fail(&detour),
            Ok(Some(detour)) => console.warning(&detour),
            Err(error) => console.fail(&format!("{error:#}")),
        }
    }

    /// If the results have to go elsewhere, it says so in words.
    pub fn write(&mut self, results: &[&SimulationResult]) -> Result<Option<String>> {
        let lines = SimulationResult::to_json_lines(results.iter().copied());
        let Some(file) = self.destination.file() else {
            return self.destination.write(lines.as_bytes()).map(|()| None);
        };
        // Files are read again each time, since another process may have written them meanwhile.
        let mut own_beside = self
            .beside
            .clone()
            .filter(|beside| self.is_outdated(beside, results));
        let is_whole = are_whole(results);
        let mut detour = None;
        if (is_whole && self.is_forced) || self.is_outdated(file, results) {
            self.destination.write(lines.as_bytes())?;
            self.beside = None;
        } else {
            let (beside, what) = if is_whole {
                (free_name_beside(file, "new"), "result")
            } else {
                (
                    own_beside
                        .take()
                        .unwrap_or_else(|| free_name_beside(file, "partial")),
                    "partial result",
                )
            };
            Destination::check(&beside)?.write(lines.as_bytes())?;
            detour = Some(format!(
                "{} is left as it was, and the {what} is saved in {}",
                file.display(),
                beside.display()
            ));
            self.beside = Some(beside);
        }
        if let Some(last_checkpoint) = own_beside {
            // If it stays, it is only clutter.
            let _ = fs::remove_file(last_checkpoint);
        }
        Ok(detour)
    }

    /// Whether `file` is missing or empty, or all its rolls are in `results`.
    /// Even then, a partial result does not take the place of a whole one.
    fn is_outdated(&self, file: &Path, results: &[&SimulationResult]) -> bool {
        if is_missing_or_empty(file) {
            return true;
        }
        let Ok(older) = read(file, self.most_bytes) else {
            return false;
        };
        (are_whole(results) || older.iter().any(SimulationResult::is_partial))
            && check_same_run(results, &older, SimulationResult::includes).is_ok()
    }
}

fn are_whole(results: &[&SimulationResult]) -> bool {
    results.iter().all(|result| !result.is_partial())
}

/// The suffix goes last, so that `merge *.json` does not pick up the same rolls twice.
fn free_name_beside(file: &Path, suffix: &str) -> PathBuf {
    let mut name = file.with_added_extension(suffix);
    let mut number = 1;
    while name.symlink_metadata().is_ok() {
        number += 1;
        name = file.with_added_extension(format!("{suffix}-{number}"));
    }
    name
}
