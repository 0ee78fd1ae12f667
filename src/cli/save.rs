//! Writing a file without losing what it held: it is wholly replaced, or else appended to.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use crate::interrupt;
use crate::stall::{self, Timed};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A path that could be written to when it was checked.
pub struct Destination {
    given: PathBuf,
    kind: FileKind,
}

enum FileKind {
    /// A file that is there or will be, by its path with links followed. It is replaced in one step.
    File(PathBuf),
    /// A copy of the descriptor of standard output or error, which the path is another name for.
    /// Opening the path would give a second position in the file, and each would write over the other.
    Standard(File),
    /// A pipe, a device, or another descriptor that the shell opened. It is appended to.
    Stream,
}

impl Destination {
    /// Finds out now, before any long work, whether `path` can be written. It leaves nothing behind.
    pub fn check(path: &Path) -> Result<Self> {
        interrupt::survive_file_size_limit();
        let kind = FileKind::of(path).with_context(|| failure(path))?;
        Ok(Self {
            given: path.to_owned(),
            kind,
        })
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.given
    }

    /// Whether `other` is another name for the same plain file, which need not be there yet.
    pub fn is_same_file_as(&self, other: &Path) -> bool {
        // Comparing opens both, and to open a pipe may block.
        if self.given.is_file() && other.is_file() {
            return same_file::is_same_file(&self.given, other).unwrap_or(false);
        }
        let own_path = self.file().and_then(canonical);
        own_path.is_some() && own_path == canonical(other)
    }

    /// Whether standard input is redirected from this file.
    pub fn is_standard_input(&self) -> bool {
        let is_same = || io::Result::Ok(Handle::from_path(&self.given)? == Handle::stdin()?);
        self.given.is_file() && is_same().unwrap_or(false)
    }

    /// The file that writing would replace, which may not be there yet. A stream has none.
    pub fn file(&self) -> Option<&Path> {
        match &self.kind {
            FileKind::File(target) => Some(target),
            FileKind::Standard(_) | FileKind::Stream => None,
        }
    }

    /// Flush the console first if there is no [`file`](Self::file), since they may be one stream.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.try_write(bytes).with_context(|| failure(&self.given))
    }

    fn try_write(&self, bytes: &[u8]) -> io::Result<()> {
        match &self.kind {
            FileKind::File(target) => {
                let mut file = AtomicWriteFile::open(target)?;
                file.write_all(bytes)?;
                file.commit()
            }
            FileKind::Standard(stream) => Timed(stream).write_all(bytes),
            FileKind::Stream => {
                Timed(stall::timed(|| open_to_append(&self.given))?).write_all(bytes)
            }
        }
    }
}

impl FileKind {
    fn of(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if let Some(existing) = &existing {
            if let Some(stream) = standard_stream(existing) {
                return Ok(Self::Standard(stream));
            }
            // It is not tried, since a pipe would wait for its reader and then seem to end.
            if !existing.is_file() && !existing.is_dir() {
                return Ok(Self::Stream);
            }
            open_to_append(path)?;
        }
        let target = follow_links(path)?;
        if is_descriptor(&target) {
            open_to_append(path)?;
            return Ok(Self::Stream);
        }
        if target.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let mut trial = AtomicWriteFile::open(&target)?;
        trial.write_all(b"\n")?;
        trial.discard()?;
        Ok(Self::File(target))
    }
}

fn failure(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn open_to_append(path: &Path) -> io::Result<File> {
    OpenOptions::new().append(true).open(path)
}

/// Unlike `canonicalize`, this reaches a file that is not there yet, and stops at a descriptor.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..=MAX_LINKS {
        if is_descriptor(&path) || !path.is_symlink() {
            return Ok(path);
        }
        let target = fs::read_link(&path)?;
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its links go round in a loop"))
}

/// The one spelling of the path of a file that need not be there yet.
fn canonical(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(follow_links(path).ok()?).ok()?;
    Some(
        fs::canonicalize(path.parent()?)
            .ok()?
            .join(path.file_name()?),
    )
}

pub fn is_missing_or_empty(path: &Path) -> bool {
    match fs::metadata(path) {
        Ok(file) => file.len() == 0,
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    }
}

/// Whether it is in `/dev/fd`, which on Linux is `/proc/PID/fd`.
fn is_descriptor(path: &Path) -> bool {
    let Some(Ok(folder)) = path.parent().map(fs::canonicalize) else {
        return false;
    };
    folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"))
}

/// Standard output or error, if it is open on this file.
#[cfg(unix)]
fn standard_stream(file: &fs::Metadata) -> Option<File> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;

    let is_same = |stream: &File| {
        stream
            .metadata()
            .is_ok_and(|open| (open.dev(), open.ino()) == (file.dev(), file.ino()))
    };
    let streams = [
        io::stdout().as_fd().try_clone_to_owned(),
        io::stderr().as_fd().try_clone_to_owned(),
    ];
    streams.into_iter().flatten().map(File::from).find(is_same)
}

#[cfg(not(unix))]
fn standard_stream(_: &fs::Metadata) -> Option<File> {
    None
}
