//! Random programs: the compiler against the manual, the exact engine against brute force, and the
//! other engines against that.
//!
//! For a longer search, set `PROPTEST_CASES` to the programs in each batch, and `PROPTEST_RNG_SEED`.

mod brute_force;
mod explained;
mod fractions;
mod lowering;
mod readings;
mod sampling;
mod sequences;
mod shown;
mod templates;
mod traces;
mod walk;

use std::cell::{Cell, RefCell};

use dicevm::{Error, ErrorKind, Limits, Program};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use crate::coverage::Coverage;
use crate::generate::{self, Family, Sample};

pub fn setting(name: &str, default: u32) -> u32 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// So many random programs of one sort.
#[derive(Clone, Copy, Debug)]
struct Batch {
    family: Family,
    cases: u32,
    is_large: bool,
}

impl Batch {
    fn small(family: Family, cases: u32) -> Self {
        Self {
            family,
            cases,
            is_large: false,
        }
    }

    fn large(family: Family, cases: u32) -> Self {
        Self {
            family,
            cases,
            is_large: true,
        }
    }

    /// A failure is shrunk, and shown with its program.
    fn run(self, check: impl Fn(&Sample, Result<Program, Error>)) {
        let mut limits = Limits::default();
        limits.odds_work = 30_000_000;
        let mut runner = TestRunner::new(Config {
            cases: setting("PROPTEST_CASES", self.cases),
            rng_seed: RngSeed::Fixed(setting("PROPTEST_RNG_SEED", 1).into()),
            failure_persistence: None,
            max_shrink_iters: 1_000,
            ..Config::default()
        });
        let sample = |choices: &[u8]| generate::sample(choices, self.family, self.is_large);
        let most_choices = if self.family == Family::Notation {
            70
        } else {
            140
        };
        let result = runner.run(
            &prop::collection::vec(any::<u8>(), 0..most_choices),
            |choices| {
                let sample = sample(&choices);
                check(
                    &sample,
                    sample.compiler().limits(limits).compile(&sample.text),
                );
                Ok(())
            },
        );
        match result {
            Ok(()) => {}
            Err(TestError::Fail(reason, choices)) => {
                panic!("{self:?}: {reason}\nin: {}", sample(&choices))
            }
            Err(TestError::Abort(reason)) => panic!("{reason}"),
        }
    }
}

/// Runs `check` on the programs that compile. It says whether it could check the one that it was
/// given, as it must for this `share` of them. Returns what those had in them.
fn for_programs(batches: &[Batch], share: f64, check: impl Fn(&Program) -> bool) -> Coverage {
    let refused = Cell::new(0_u32);
    let unchecked = Cell::new(0);
    let checked = Cell::new(0);
    let coverage = RefCell::new(Coverage::default());
    for batch in batches {
        batch.run(|_, compiled| match compiled {
            Ok(program) if check(&program) => {
                checked.update(|count| count + 1);
                coverage.borrow_mut().add(&program);
            }
            Ok(_) => unchecked.update(|count| count + 1),
            // It is sure to fail, as `1d3!>0` is.
            Err(error) => {
                assert!(
                    !matches!(error.kind(), ErrorKind::Syntax | ErrorKind::Unbound),
                    "{error}"
                );
                refused.update(|count| count + 1);
            }
        });
    }
    let [refused, unchecked, checked] =
        [refused, unchecked, checked].map(|count| f64::from(count.get()));
    println!("{batches:?}: {refused} refused, {unchecked} not checked, {checked} checked");
    assert!(
        refused <= 0.15 * (refused + unchecked + checked),
        "too few compiled"
    );
    assert!(
        checked >= share * (unchecked + checked),
        "too few were checked"
    );
    coverage.into_inner()
}
