//! Running one piece of work on several threads at once.

use dicevm_vm::Problem;

/// Calls `work` once on each of `asked` threads, or of every core for 0, but no more than `most` times.
#[cfg(feature = "threads")]
pub(super) fn spread(asked: usize, most: u64, work: impl Fn() + Sync) -> Result<(), Problem> {
    use rayon::prelude::*;
    const MAX_THREADS: u64 = 1_024;

    let wanted = if asked == 0 {
        threads_in_shared_pool()?
    } else {
        asked
    };
    let threads = most.min(wanted as u64).min(MAX_THREADS) as usize;
    let on_each = || {
        (0..threads)
            .into_par_iter()
            .with_max_len(1)
            .for_each(|_| work())
    };
    if threads <= 1 {
        work();
    } else if asked == 0 {
        on_each();
    } else {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(|error| cannot_start(&error))?.install(on_each);
    }
    Ok(())
}

#[cfg(not(feature = "threads"))]
pub(super) fn spread(_asked: usize, _most: u64, work: impl Fn() + Sync) -> Result<(), Problem> {
    work();
    Ok(())
}

/// The size of the pool that the caller is in, or else of rayon's global one. Left to start that
/// by itself, rayon panics if it cannot.
#[cfg(feature = "threads")]
fn threads_in_shared_pool() -> Result<usize, Problem> {
    use std::error::Error;
    use std::sync::LazyLock;

    // Rayon tries only once, so a failure must be remembered.
    static GLOBAL_POOL: LazyLock<Result<(), Problem>> =
        LazyLock::new(|| match rayon::ThreadPoolBuilder::new().build_global() {
            Err(error) if error.source().is_some() => Err(cannot_start(&error)),
            // An error with no cause says that the host has started the pool already.
            Ok(()) | Err(_) => Ok(()),
        });
    if rayon::current_thread_index().is_none() {
        GLOBAL_POOL.clone()?;
    }
    Ok(rayon::current_num_threads())
}

#[cfg(feature = "threads")]
fn cannot_start(error: &rayon::ThreadPoolBuildError) -> Problem {
    Problem::new(
        crate::ErrorKind::Limit,
        format!("cannot start the threads: {error}; ask for fewer"),
    )
}
