//! Long work that lets other threads run, and stops on Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use dicevm::Cancellation;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::convert::raised;

/// How long a Ctrl-C may go unseen.
pub const PATIENCE: Duration = Duration::from_millis(20);

/// Does `work` on a thread of its own. After a signal, the work is cancelled and nobody waits for it.
///
/// Exact odds obey the cancellation by themselves. Any other long work must look at it.
pub fn interruptibly<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(&Cancellation) -> T + Send + 'static,
) -> PyResult<T> {
    let (sender, receiver) = mpsc::channel();
    let cancellation = Cancellation::new();
    let obeyed = cancellation.clone();
    thread::Builder::new().spawn(move || sender.send(obeyed.run(|| work(&obeyed))).is_ok())?;
    let result = py.detach(move || {
        loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("the work gave no result"));
                }
            }
        }
    });
    result
        .inspect_err(|_| cancellation.cancel())?
        .map_err(raised)
}
