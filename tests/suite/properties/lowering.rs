//! Compiled game rules against their meaning, on the same faces.

use std::cell::Cell;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::Batch;
use crate::generate::Family::Rules;
use crate::generate::meaning;

#[test]
fn compiled_rules_give_the_outcome_that_the_manual_does() {
    let tried = Cell::new(0);
    let checked = Cell::new(0);
    for batch in [Batch::small(Rules, 4_000), Batch::large(Rules, 1_000)] {
        batch.run(|sample, compiled| {
            let mut rng = Pcg64Mcg::seed_from_u64(1);
            let is_checked = (0..8).all(|_| {
                meaning::check(sample, &compiled, &mut |sides| rng.random_range(1..=sides))
            });
            tried.update(|count| count + 1);
            if is_checked && compiled.is_ok() {
                checked.update(|count| count + 1);
            }
        });
    }
    println!("{} of {} checked", checked.get(), tried.get());
    assert!(10 * checked.get() >= 9 * tried.get());
}
