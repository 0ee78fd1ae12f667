//! Stopping exact odds from another thread.

use dicevm_vm::CancelFlag;

use crate::Error;

/// Lets one thread stop the exact odds that another is working out. Clones share one state.
///
/// ```
/// use dicevm::{Cancellation, ErrorKind};
///
/// let program = dicevm::compile("100d20kh50")?;
/// let cancellation = Cancellation::new();
/// assert_eq!(cancellation.run(|| program.bounds())?.max, Some(1000));
///
/// // Usually another thread does this, with a clone.
/// cancellation.cancel();
/// let error = cancellation.run(|| program.distribution()).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Cancelled);
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancellation(CancelFlag);

impl Cancellation {
    /// One that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops the exact odds in every call of [`run`](Self::run), now and later.
    pub fn cancel(&self) {
        self.0.raise();
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_raised()
    }

    /// Calls `work` on this thread. Any exact odds that it works out here stop soon after [`cancel`](Self::cancel):
    /// distributions, fractions, and those behind bounds, averages and reports. Rolls and simulations go on.
    ///
    /// If this has been cancelled by the time that `work` returns, the result is an error of the kind
    /// [`Cancelled`](crate::ErrorKind::Cancelled). So a figure never comes out less exact because of it.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, Error> {
        self.0.obeyed_by(work).map_err(Error::placeless)
    }
}
