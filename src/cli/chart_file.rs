//! The file of `--plot`. A chart is cheap to draw again, so it may replace any other chart, but nothing else.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dicevm::report::is_chart;

use crate::save::{Destination, is_missing_or_empty};

pub struct ChartFile {
    destination: Destination,
    /// Whether it may replace whatever is there.
    is_forced: bool,
}

impl ChartFile {
    /// Fails now if it could not be written later.
    pub fn check(path: &Path, is_forced: bool) -> Result<Self> {
        let file = Self {
            destination: Destination::check(path)?,
            is_forced,
        };
        file.check_contents()?;
        Ok(file)
    }

    pub fn write(&self, svg: &str) -> Result<()> {
        // Something else may have been saved there during a long run.
        self.check_contents()?;
        self.destination.write(svg.as_bytes())
    }

    fn check_contents(&self) -> Result<()> {
        let Some(file) = self.destination.file() else {
            return Ok(());
        };
        if self.is_forced || is_missing_or_empty(file) {
            return Ok(());
        }
        let path = self.destination.path().display();
        let mut start = Vec::new();
        File::open(file)
            .and_then(|file| file.take(1024).read_to_end(&mut start))
            .with_context(|| format!("cannot read {path}"))?;
        ensure!(
            is_chart(&start),
            "{path} is left as it is: it is not a chart that dicevm drew; choose another name, or add --force to \
             replace it"
        );
        Ok(())
    }
}
