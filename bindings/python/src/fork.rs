//! Keeping a fork safe while other threads roll.
//!
//! A child process has only the thread that forked, so a lock that another thread held is never released there.
//! A fork needs the GIL, which protects the locks that are only held with it. Work that takes a lock without the GIL
//! runs [`between_forks`], and a fork waits until all such work has ended. `__init__.py` registers the three hooks.
//!
//! The waiting uses counters and sleeps, because a lock of its own would have the same trouble in the child.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::thread::sleep;
use std::time::Duration;

use pyo3::prelude::*;

static FORKS_SO_FAR: AtomicU64 = AtomicU64::new(0);
static THREADS_FORKING: AtomicUsize = AtomicUsize::new(0);
static THREADS_WORKING: AtomicUsize = AtomicUsize::new(0);

const PAUSE: Duration = Duration::from_micros(200);

/// How many forks lie between the first process and this one.
#[inline]
pub fn forks_so_far() -> u64 {
    FORKS_SO_FAR.load(Relaxed)
}

/// Runs `work`, during which no thread forks. The caller must not hold the GIL, and `work` must not take it.
pub fn between_forks<T>(work: impl FnOnce() -> T) -> T {
    loop {
        let working = Working::start();
        if THREADS_FORKING.load(SeqCst) == 0 {
            return work();
        }
        drop(working);
        sleep(PAUSE);
    }
}

/// Counts a thread as working until it is dropped, even by a panic.
struct Working;

impl Working {
    fn start() -> Self {
        THREADS_WORKING.fetch_add(1, SeqCst);
        Self
    }
}

impl Drop for Working {
    fn drop(&mut self) {
        THREADS_WORKING.fetch_sub(1, SeqCst);
    }
}

#[pyfunction]
pub fn _before_fork(py: Python) {
    THREADS_FORKING.fetch_add(1, SeqCst);
    while THREADS_WORKING.load(SeqCst) > 0 {
        py.detach(|| sleep(PAUSE));
    }
}

#[pyfunction]
pub fn _after_fork_in_parent() {
    // A fork that was under way when the package was imported has not been counted.
    THREADS_FORKING.update(SeqCst, SeqCst, |forking| forking.saturating_sub(1));
}

#[pyfunction]
pub fn _after_fork_in_child() {
    FORKS_SO_FAR.fetch_add(1, Relaxed);
    THREADS_FORKING.store(0, SeqCst);
    THREADS_WORKING.store(0, SeqCst);
}
