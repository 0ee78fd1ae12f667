//! Signals as requests to stop at the next good place.
//!
//! Ctrl-C is a request from the first call of [`listen`]. SIGTERM and SIGHUP are requests only
//! while there is [`UnsavedWork`], and otherwise end the process as usual. Once the work is saved and
//! reported, the process dies of the signal, which is how a shell knows to stop its loop or script.
//! A signal that the parent process had ignored stays ignored.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::time::{Duration, Instant};
use std::{process, thread};

use crate::stall;

/// Its number on every system.
const SIGINT: i32 = 2;
/// Signals that come closer together are one request: `timeout` sends each of its signals twice.
const ECHO: Duration = Duration::from_millis(500);
/// How long a process that is told to end waits for a reader that takes nothing.
const LONGEST_STALL: Duration = Duration::from_secs(2);
/// How often the watchdog looks.
const TICK: Duration = Duration::from_millis(100);

static CTRL_C_HANDLER: Once = Once::new();
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
static HAS_UNSAVED_WORK: AtomicBool = AtomicBool::new(false);
/// The number of the SIGTERM or SIGHUP that came, or 0.
static TERMINATED_BY: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// Whether those two end the process at once. Their handlers cannot be taken back, only switched by this.
static IS_TERMINATION_FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Starts listening for Ctrl-C, unless it is ignored. A second one ends the process at once.
fn listen() {
    // Without a handler, Ctrl-C still ends the process. It only loses the partial result.
    CTRL_C_HANDLER.call_once(|| _ = ctrlc::try_set_handler(on_ctrl_c()));
}

/// The same for the prompt, which owns its terminal, and so takes Ctrl-C whatever handled it before.
pub fn listen_at_prompt() {
    CTRL_C_HANDLER.call_once(|| _ = ctrlc::set_handler(on_ctrl_c()));
}

fn on_ctrl_c() -> impl FnMut() {
    let mut first_at = Instant::now();
    move || {
        if !IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            first_at = Instant::now();
        } else if first_at.elapsed() >= ECHO {
            die_of(SIGINT);
        }
    }
}

/// At the prompt, Ctrl-C ends one command and not the process.
pub fn forget_ctrl_c() {
    IS_INTERRUPTED.store(false, Ordering::Relaxed);
}

/// Whether the work in hand should stop.
pub fn is_pending() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed) || is_terminating()
}

/// Whether the process should then end, even at the prompt.
pub fn is_terminating() -> bool {
    TERMINATED_BY.load(Ordering::Relaxed) != 0
}

/// Ends the process by the signal that asked it to stop, if one has.
pub fn die_if_signalled() {
    if is_terminating() {
        die_of(TERMINATED_BY.load(Ordering::Relaxed) as i32);
    }
    if IS_INTERRUPTED.load(Ordering::Relaxed) {
        die_of(SIGINT);
    }
}

fn die_of(signal: i32) -> ! {
    // The first process of a container cannot die of a signal that it sends itself.
    #[cfg(unix)]
    if process::id() != 1 {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    // This is the status that a shell gives to a process which died of the signal.
    process::exit(128 + signal)
}

/// Has a write that passes `ulimit -f` fail, as on a full disk, where it would otherwise kill the process.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    {
        static HANDLER: Once = Once::new();
        HANDLER.call_once(|| {
            _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())
        });
    }
}

/// While this lives, no number of SIGTERMs or SIGHUPs ends the process, unless its output has stalled.
pub struct UnsavedWork(());

impl UnsavedWork {
    pub fn begin() -> Self {
        static TERMINATION_HANDLERS: Once = Once::new();
        listen();
        HAS_UNSAVED_WORK.store(true, Ordering::SeqCst);
        IS_TERMINATION_FATAL.store(false, Ordering::SeqCst);
        TERMINATION_HANDLERS.call_once(|| {
            #[cfg(unix)]
            unix::catch_termination();
            // Without the watchdog, a stalled reader keeps the process alive, but nothing is lost.
            let _ = thread::Builder::new().stack_size(1 << 16).spawn(watchdog);
        });
        Self(())
    }
}

impl Drop for UnsavedWork {
    fn drop(&mut self) {
        HAS_UNSAVED_WORK.store(false, Ordering::SeqCst);
        // If a signal has come, the watchdog does this, once an echo of it can no longer cut the report short.
        if !is_terminating() {
            IS_TERMINATION_FATAL.store(true, Ordering::SeqCst);
        }
    }
}

/// Sees to it that a process which was told to end does end.
fn watchdog() {
    while !is_terminating() {
        thread::sleep(TICK);
    }
    let told_at = Instant::now();
    thread::sleep(ECHO);
    loop {
        if !HAS_UNSAVED_WORK.load(Ordering::SeqCst) {
            IS_TERMINATION_FATAL.store(true, Ordering::SeqCst);
        }
        if stall::duration().min(told_at.elapsed()) >= LONGEST_STALL {
            die_if_signalled();
        }
        thread::sleep(TICK);
    }
}

#[cfg(unix)]
mod unix {
    use std::io::{self, IsTerminal};

    use signal_hook::consts::{SIGHUP, SIGTERM};
    use signal_hook::flag;

    use super::{IS_TERMINATION_FATAL, TERMINATED_BY};

    pub fn catch_termination() {
        for signal in [SIGTERM, SIGHUP] {
            if !is_ignored(signal) {
                // As for Ctrl-C, a failure loses only the partial result.
                let _ = flag::register_conditional_default(signal, IS_TERMINATION_FATAL.clone())
                    .and_then(|_| {
                        flag::register_usize(signal, TERMINATED_BY.clone(), signal as usize)
                    });
            }
        }
    }

    /// `nohup` has SIGHUP ignored so that a run outlives its terminal, and a handler would undo that.
    fn is_ignored(signal: i32) -> bool {
        match ignored_signals() {
            Some(mask) => mask & (1 << (signal - 1)) != 0,
            // `nohup` never leaves the output on a terminal.
            None => signal == SIGHUP && !io::stdout().is_terminal(),
        }
    }

    /// A bit for each signal, from 1. Only Linux tells this to safe code.
    fn ignored_signals() -> Option<u128> {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let mask = status
            .lines()
            .find_map(|line| line.strip_prefix("SigIgn:"))?;
        u128::from_str_radix(mask.trim(), 16).ok()
    }
}
