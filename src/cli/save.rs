//! Writing a file so that an older one is either whole or wholly replaced.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;

/// A path that could be written to when it was checked.
pub struct Destination {
    given: PathBuf,
    /// With links followed, so that a link is written through and not replaced.
    target: PathBuf,
    /// A pipe or device, which cannot be replaced.
    is_stream: bool,
}

impl Destination {
    /// Finds out now, before any long work, whether `path` can be written. It leaves nothing behind.
    pub fn check(path: &Path) -> Result<Self> {
        let existing = fs::metadata(path).ok();
        let is_stream = existing.as_ref().is_some_and(|existing| !existing.is_file() && !existing.is_dir());
        let target =
            if is_stream { path.to_owned() } else { fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()) };
        let destination = Self { given: path.to_owned(), target, is_stream };
        let probe = || -> io::Result<()> {
            if existing.is_some() {
                OpenOptions::new().write(true).open(path)?;
            } else if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            let mut file = AtomicWriteFile::open(&destination.target)?;
            file.write_all(b"\n")?;
            file.discard()
        };
        if !is_stream {
            probe().with_context(|| destination.failure())?;
        }
        Ok(destination)
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let replace = || {
            let mut file = AtomicWriteFile::open(&self.target)?;
            file.write_all(bytes)?;
            file.commit()
        };
        if self.is_stream { fs::write(&self.target, bytes) } else { replace() }.with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.given.display())
    }
}
