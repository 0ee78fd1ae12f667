//! The one way to recurse.
//!
//! Native code grows its stack as it needs to. A browser cannot, so only nesting may recurse, which the
//! nesting limit bounds. Chains of any length are walked in loops.

/// Runs `work` with room on the stack.
#[inline]
pub fn with_stack<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(debug_assertions)]
    let _level = depth::RecursionLevel::enter();
    stacker::maybe_grow(128 << 10, 1 << 20, work)
}

/// Counts levels of recursion, so that native tests can tell what would overflow in a browser.
#[cfg(debug_assertions)]
pub mod depth {
    use std::cell::Cell;

    thread_local! {
        static CURRENT: Cell<usize> = const { Cell::new(0) };
        static DEEPEST: Cell<usize> = const { Cell::new(0) };
    }

    /// The most calls of `with_stack` that `work` has open at once on this thread.
    pub fn deepest_recursion(work: impl FnOnce()) -> usize {
        DEEPEST.set(0);
        work();
        DEEPEST.get()
    }

    pub(super) struct RecursionLevel;

    impl RecursionLevel {
        pub fn enter() -> Self {
            CURRENT.set(CURRENT.get() + 1);
            DEEPEST.set(DEEPEST.get().max(CURRENT.get()));
            Self
        }
    }

    impl Drop for RecursionLevel {
        fn drop(&mut self) {
            CURRENT.set(CURRENT.get() - 1);
        }
    }
}
