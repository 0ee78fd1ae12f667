//! Ctrl-C as a request to stop at the next good place. A second one ends the process at once.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_PENDING: AtomicBool = AtomicBool::new(false);

/// Starts listening, and forgets any earlier request.
pub fn listen() {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // Without a handler, Ctrl-C still ends the process. It only loses the partial result.
        let _ = ctrlc::set_handler(|| {
            if IS_PENDING.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        });
    });
    IS_PENDING.store(false, Ordering::Relaxed);
}

pub fn is_pending() -> bool {
    IS_PENDING.load(Ordering::Relaxed)
}
