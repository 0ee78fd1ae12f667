//! The choice of SIMD level. Kernels are plain loops, compiled once for each level.

use std::sync::OnceLock;

use fearless_simd::Level;

/// A SIMD level that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Simd(Level);

impl Simd {
    /// What every processor of the build's target has.
    pub const BASELINE: Simd = Simd(Level::baseline());

    /// The best level there is, unless `DICEVM_SIMD=baseline` turns the choice off.
    pub fn chosen() -> Self {
        static CHOSEN: OnceLock<Simd> = OnceLock::new();
        *CHOSEN.get_or_init(|| {
            let turned_off = std::env::var("DICEVM_SIMD")
                .is_ok_and(|level| level.trim().eq_ignore_ascii_case("baseline"));
            if turned_off {
                Self::BASELINE
            } else {
                Self(Level::new())
            }
        })
    }

    /// Every level that this processor has, from the baseline up.
    pub fn available() -> Vec<Self> {
        let mut levels = vec![Self::BASELINE, Self(Level::new())];
        levels.dedup_by_key(|level| level.name());
        levels
    }

    /// `avx2` or `baseline`.
    pub fn name(self) -> &'static str {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if self.0.as_avx2().is_some() {
            return "avx2";
        }
        "baseline"
    }

    pub(crate) fn level(self) -> Level {
        self.0
    }

    /// Runs `kernel` at this level. Use it through [`vectorized`].
    #[inline(always)]
    pub(crate) fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Some(avx2) = self.0.as_avx2() {
            return fearless_simd::Simd::vectorize(avx2, kernel);
        }
        apart(kernel)
    }
}

/// Works out an expression with the instructions of a SIMD level.
///
/// Only code that is inlined here gets them. So all that the expression calls in a loop must be
/// `#[inline(always)]`, or it silently stays at the baseline.
macro_rules! vectorized {
    ($simd:expr, $kernel:expr) => {{
        let simd = $simd;
        simd.run(
            #[inline(always)]
            || $kernel,
        )
    }};
}
pub(crate) use vectorized;

/// Keeps the baseline copy's frame out of the caller's.
#[inline(never)]
fn apart<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}
