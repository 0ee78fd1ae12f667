//! How long the main thread has been waiting for a reader, so that a slow reader can be told from a stalled one.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A longer write goes in pieces of so many bytes, and each piece that is taken counts as progress.
const PIECE: usize = 1 << 16;

static WAITING_SINCE: Mutex<Option<Instant>> = Mutex::new(None);

/// How long the present wait has lasted. It is zero between waits.
pub fn duration() -> Duration {
    let since = *WAITING_SINCE.lock().unwrap_or_else(PoisonError::into_inner);
    since.map_or(Duration::ZERO, |since| since.elapsed())
}

/// Makes a call that may wait for a reader.
pub fn timed<T>(call: impl FnOnce() -> T) -> T {
    *WAITING_SINCE.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    let outcome = call();
    *WAITING_SINCE.lock().unwrap_or_else(PoisonError::into_inner) = None;
    outcome
}

/// A stream whose writes are all [`timed`].
pub struct Timed<W>(pub W);

impl<W: Write> Write for Timed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        timed(|| self.0.write(&bytes[..bytes.len().min(PIECE)]))
    }

    fn flush(&mut self) -> io::Result<()> {
        timed(|| self.0.flush())
    }
}
