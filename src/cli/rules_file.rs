//! The whole text of a rules file or an AnyDice program.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dicevm::report::Failure;

use crate::lines::{ZERO_BYTE_ADVICE, decoded};

/// A path may name a device that never ends.
const MAX_BYTES: usize = 4 << 20;

/// The first line of a file that is not UTF-8.
#[derive(Debug)]
pub struct NotText(pub Failure);

impl fmt::Display for NotText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.error().fmt(f)
    }
}

impl std::error::Error for NotText {}

pub fn read(path: &Path) -> Result<String> {
    read_from(File::open(path), path.display().to_string())
}

/// What messages call a file, and its text. The path `-` is standard input.
pub fn read_file_or_stdin(path: &Path) -> Result<(String, String)> {
    if path == Path::new("-") {
        let name = "<stdin>".to_owned();
        return Ok((name.clone(), read_from(Ok(io::stdin()), name)?));
    }
    Ok((path.display().to_string(), read(path)?))
}

fn read_from(source: io::Result<impl Read>, name: String) -> Result<String> {
    let mut bytes = Vec::new();
    source
        .and_then(|source| {
            decoded(source)
                .take(MAX_BYTES as u64 + 1)
                .read_to_end(&mut bytes)
        })
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() <= MAX_BYTES,
        "{name} is over {} MiB, which is the limit for a file",
        MAX_BYTES >> 20
    );
    ensure!(!bytes.contains(&0), "{name} {ZERO_BYTE_ADVICE}");
    for (index, line) in bytes.split(|&byte| byte == b'\n').enumerate() {
        if let Err(error) = str::from_utf8(line) {
            return Err(NotText(
                Failure::not_utf8(line.trim_ascii_end(), error).in_file(name, index + 1),
            )
            .into());
        }
    }
    Ok(String::from_utf8(bytes)?)
}
