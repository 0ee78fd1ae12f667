//! A simulation counts exactly the totals that `fill` gives, though it never widens most of them.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use dicevm::{Roller, Simulation};
use dicevm_vm::{Batch, Machine, RolledTotals, Simd, Tally};

use crate::inner::{generator, prepared};
use crate::statistics::filled;

/// One or more for each way of counting.
const PROGRAMS: [&str; 11] = [
    // By comparing.
    "7",
    "1d20+5>=15",
    "3d6-12",
    "1d32",
    // In pairs.
    "8d6!",
    "1d128-100",
    // In copies of a table, and in a single one.
    "1d4000",
    "1d30000-1d2000",
    // In 32-bit lanes, in 64-bit lanes, and roll by roll.
    "1d50000",
    "1d6*10000000000",
    "if 1d1000000000 > 1 then 1d6 else 1d6*9223372036854775807",
];

fn count_plainly(totals: &[i64], counts: &mut BTreeMap<i64, u64>) {
    totals
        .iter()
        .for_each(|&total| *counts.entry(total).or_default() += 1);
}

#[test]
fn a_tally_has_the_counts_of_fill_at_every_simd_level() {
    for text in PROGRAMS {
        let program = dicevm::compile(text).unwrap();
        for rolls in [15, 16, 4_096, 9_001] {
            let mut expected = BTreeMap::new();
            count_plainly(
                &filled(&mut Roller::from_generator(generator(1)), &program, rolls),
                &mut expected,
            );
            for simd in Simd::available() {
                let mut totals = RolledTotals::default();
                let mut tally = Tally::default();
                let batch = &mut Batch::new(simd);
                let machine = &mut Machine::default();
                prepared(&program)
                    .append(batch, machine, &mut generator(1), rolls, &mut totals)
                    .unwrap();
                tally.add(&totals.narrow, simd);
                let mut found = BTreeMap::from_iter(tally.take_counts());
                count_plainly(&totals.wide, &mut found);
                assert_eq!(found, expected, "{rolls} of {text} with {}", simd.name());
            }
        }
    }
}

#[test]
fn a_run_has_the_counts_of_its_own_totals() {
    for text in PROGRAMS {
        // The last five rolls are too few for columns, so wide totals join the narrow ones.
        let simulation = Simulation::new(&dicevm::compile(text).unwrap())
            .seed(1)
            .count(2 * 65_536 + 4_096 + 5);
        let mut expected = BTreeMap::new();
        let with_totals = simulation.run_with_totals(|totals| {
            count_plainly(totals, &mut expected);
            ControlFlow::Continue(())
        });
        let result = simulation.run().unwrap();
        assert!(result.histogram() == Vec::from_iter(expected), "{text}");
        assert!(result == with_totals.unwrap(), "{text}");
    }
}
