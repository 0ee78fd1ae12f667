//! The lines of files and standard input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::Context;
use dicevm::Limits;
use dicevm::report::Failure;
use encoding_rs_io::DecodeReaderBytesBuilder;

pub type Source = Box<dyn Read + Send>;

/// The bytes as UTF-8, from UTF-16 if a byte-order mark says so.
pub fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .utf8_passthru(true)
        .build(source)
}

/// What to say of text with a zero byte, which every other byte of UTF-16 is. Only the mark tells its byte order.
pub const ZERO_BYTE_ADVICE: &str =
    "has a zero byte, so it may be UTF-16 with no byte-order mark; save or send the text as UTF-8";

#[derive(Default)]
pub struct Line {
    pub bytes: Vec<u8>,
    /// Whether it went on past these bytes.
    pub is_cut: bool,
}

impl Line {
    /// Why it is not text, if it is not.
    pub fn fault(&self) -> Option<Failure> {
        if self.bytes.contains(&0) {
            return Some(Failure::refused(
                &String::from_utf8_lossy(&self.bytes),
                format!("this line {ZERO_BYTE_ADVICE}"),
            ));
        }
        // A cut may fall inside a character, and the line's fault is then its length.
        let error = str::from_utf8(&self.bytes).err().filter(|_| !self.is_cut)?;
        Some(Failure::not_utf8(&self.bytes, error))
    }
}

/// Splits at LF, CR or CRLF. It never reads past a line's end, since the writer of a pipe may be
/// waiting for the answer.
pub struct Lines {
    text: BufReader<Source>,
    is_after_cr: bool,
}

impl Lines {
    /// What messages call a file, and its lines. The path `-` is standard input.
    pub fn open(path: &Path) -> anyhow::Result<(String, Self)> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin {
            "<stdin>".to_owned()
        } else {
            path.display().to_string()
        };
        let lines = if is_stdin {
            Self::new(Box::new(io::stdin()))
        } else {
            File::open(path).and_then(|file| Self::new(Box::new(file)))
        };
        let lines = lines.with_context(|| format!("cannot read {name}"))?;
        Ok((name, lines))
    }

    pub fn new(source: Source) -> io::Result<Self> {
        let mut source = BufReader::new(source);
        // The decoder waits for three bytes, to look for a byte-order mark. None starts with ASCII.
        let starts_with_ascii = source.fill_buf()?.first().is_none_or(u8::is_ascii);
        let text: Source = if starts_with_ascii {
            Box::new(source)
        } else {
            Box::new(decoded(source))
        };
        Ok(Self {
            text: BufReader::new(text),
            is_after_cr: false,
        })
    }

    /// Whether all of the next line has arrived.
    pub fn is_ready(&self) -> bool {
        self.arrived()
            .iter()
            .any(|byte| matches!(byte, b'\n' | b'\r'))
    }

    /// Whether any of it has.
    pub fn is_partly_ready(&self) -> bool {
        !self.arrived().is_empty()
    }

    fn arrived(&self) -> &[u8] {
        let arrived = self.text.buffer();
        if self.is_after_cr {
            arrived.strip_prefix(b"\n").unwrap_or(arrived)
        } else {
            arrived
        }
    }

    pub fn next(&mut self) -> io::Result<Option<Line>> {
        // Enough of a line to be over the length limit, however wide its characters are.
        let longest = 4 * (Limits::default().length + 1);
        let mut line = Line::default();
        for byte in self.text.by_ref().bytes() {
            let byte = byte?;
            let follows_cr = std::mem::replace(&mut self.is_after_cr, byte == b'\r');
            match byte {
                b'\n' if follows_cr => {}
                b'\n' | b'\r' => return Ok(Some(line)),
                _ if line.bytes.len() < longest => line.bytes.push(byte),
                _ => line.is_cut = true,
            }
        }
        Ok(if line.bytes.is_empty() {
            None
        } else {
            Some(line)
        })
    }
}
