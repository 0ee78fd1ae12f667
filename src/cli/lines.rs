//! The lines of files and standard input.

use std::io::{self, BufRead, BufReader, Read};

use dicevm::Limits;
use encoding_rs_io::DecodeReaderBytesBuilder;

pub type Source = Box<dyn Read + Send>;

/// The bytes as UTF-8, from UTF-16 if a byte-order mark says so.
pub fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(source)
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

/// Splits at LF, CR or CRLF. It never reads past a line's end, since the writer of a pipe may be
/// waiting for the answer.
pub struct Lines {
    text: BufReader<Source>,
    is_after_cr: bool,
}

impl Lines {
    pub fn new(source: Source) -> io::Result<Self> {
        let mut source = BufReader::new(source);
        // The decoder waits for three bytes, to look for a byte-order mark. None starts with ASCII.
        let starts_with_ascii = source.fill_buf()?.first().is_none_or(u8::is_ascii);
        let text: Source = if starts_with_ascii { Box::new(source) } else { Box::new(decoded(source)) };
        Ok(Self { text: BufReader::new(text), is_after_cr: false })
    }

    /// Whether all of the next line has arrived.
    pub fn is_ready(&self) -> bool {
        self.arrived().iter().any(|byte| matches!(byte, b'\n' | b'\r'))
    }

    /// Whether any of it has.
    pub fn is_partly_ready(&self) -> bool {
        !self.arrived().is_empty()
    }

    fn arrived(&self) -> &[u8] {
        let arrived = self.text.buffer();
        if self.is_after_cr { arrived.strip_prefix(b"\n").unwrap_or(arrived) } else { arrived }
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
        Ok(if line.bytes.is_empty() { None } else { Some(line) })
    }
}
