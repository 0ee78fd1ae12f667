//! Stopping exact odds from another thread.
//!
//! A thread names the flag that it obeys, and each budget that it then makes looks at the flag whenever it is
//! charged. The flag belongs to the thread, so the many functions that lead to exact odds need no argument for it.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{ErrorKind, Fallible, Problem};

thread_local! {
    static OBEYED: RefCell<Option<CancelFlag>> = const { RefCell::new(None) };
}

/// A flag that any thread may raise. Clones share it, and it is never lowered.
#[derive(Clone, Debug, Default)]
pub struct CancelFlag(Arc<AtomicBool>);

impl CancelFlag {
    /// Stops the exact odds that obey this flag, now and later.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether any thread has raised it.
    #[inline]
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Runs `work`, whose exact odds obey this flag. If it is raised, the result is thrown away, since `work`
    /// may have fallen back on something less exact.
    pub fn obeyed_by<T>(&self, work: impl FnOnce() -> T) -> Fallible<T> {
        let _restore = RestoreOnDrop(OBEYED.replace(Some(self.clone())));
        let result = work();
        if self.is_raised() {
            Err(cancelled())
        } else {
            Ok(result)
        }
    }

    /// The flag that this thread obeys, if there is one.
    pub(super) fn of_this_thread() -> Option<Self> {
        OBEYED.with_borrow(Clone::clone)
    }
}

/// Puts back the flag that the thread obeyed before, even after a panic.
struct RestoreOnDrop(Option<CancelFlag>);

impl Drop for RestoreOnDrop {
    fn drop(&mut self) {
        OBEYED.set(self.0.take());
    }
}

#[cold]
pub(super) fn cancelled() -> Problem {
    Problem::new(ErrorKind::Cancelled, "the exact odds were cancelled")
}
