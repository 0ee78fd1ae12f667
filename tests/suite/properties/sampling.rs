//! The rolling engines and the formulas against the exact odds, or against each other where there are none.

use dicevm::{Distribution, Engine, ErrorKind, Program, Roller};
use dicevm_vm::BatchKernels;

use super::{Batch, for_programs};
use crate::generate;
use crate::generate::Family::{Mixed, Notation, Rules, Tabletop};
use crate::statistics::{UNLIKELY, filled, fit, fit_counts, fit_each_other, rolled, simulated};

fn holds_to_the_odds(program: &Program, odds: &Distribution) {
    if !program.has_plain_total() || program.may_end_on_fraction() {
        for engine in [Engine::Scalar, Engine::Batch, Engine::Table] {
            let seen = simulated(program, engine, 3_001).unwrap();
            assert!(
                fit_counts(seen, &odds.outcomes().collect()) > UNLIKELY,
                "the outcomes of {engine:?}"
            );
        }
    }
    if program.may_end_on_fraction() {
        return;
    }
    let pmf = odds.pmf().iter().copied().collect();
    let roller = &mut Roller::seeded(1);
    let mut sampled = vec![0; 20_000];
    odds.sampler().unwrap().fill(roller, &mut sampled);
    for (engine, totals) in [
        ("roll", rolled(roller, program, 3_000)),
        ("fill", filled(roller, program, 10_001)),
        ("the table", sampled),
    ] {
        assert!(fit(&totals, &pmf) > UNLIKELY, "{engine} on {program}");
    }
}

fn has_true_bounds_and_average(program: &Program, odds: &Distribution) {
    let bounds = program.bounds();
    let lowest = odds.total_at(0.0);
    let highest = odds.total_at(100.0);
    assert!(
        bounds.lowest.is_none_or(|min| min <= lowest)
            && bounds.highest.is_none_or(|max| max >= highest),
        "{program}: {bounds:?}"
    );
    // The engine does not count how often a roll comes to a loop that it has solved, so it cannot rule this out.
    let has_loop = program.source().contains("loop") && !bounds.exact;
    let may_underflow = has_loop || program.source().contains(generate::LARGEST_POOL);
    let is_complete =
        odds.tail() == 0.0 && odds.totals().all(|(_, chance)| chance > 1e-30) && !may_underflow;
    assert!(
        !is_complete
            || (bounds.lowest, bounds.highest, bounds.exact) == (Some(lowest), Some(highest), true),
        "{program}: {bounds:?}"
    );
    if program.dialect() != dicevm::Dialect::Dicexp {
        let average = program.average().unwrap();
        let scale = 1.0 + odds.mean().abs() + odds.deviation();
        // A tail that was cut may hide a failure, or weigh on the mean.
        assert!(average.exact || odds.tail() > 0.0, "{program}: {average:?}");
        assert!(
            (average.value - odds.mean()).abs() < 1e-6 * scale,
            "{program}: {average:?}"
        );
    }
}

/// Whether both could roll it.
fn engines_agree(program: &Program) -> bool {
    const ROLLS: u64 = 2_001;
    let (scalar, batch) =
        match [Engine::Scalar, Engine::Batch].map(|engine| simulated(program, engine, ROLLS)) {
            [Ok(scalar), Ok(batch)] => (scalar, batch),
            [Err(_), Err(_)] => return false,
            [Err(error), Ok(_)] | [Ok(_), Err(error)] => {
                // The error is a rare one, so both must meet it in many more rolls.
                let meets_it = |engine| simulated(program, engine, 1_000 * ROLLS).is_err();
                assert!(
                    meets_it(Engine::Scalar) && meets_it(Engine::Batch),
                    "only one engine fails: {error}"
                );
                return false;
            }
        };
    assert!(
        fit_each_other(&scalar, &batch) > UNLIKELY,
        "`roll` and `fill` differ"
    );
    true
}

fn agrees_with_the_odds(program: &Program) -> bool {
    match program.distribution() {
        Ok(odds) => {
            holds_to_the_odds(program, &odds);
            has_true_bounds_and_average(program, &odds);
            true
        }
        Err(error) => {
            matches!(error.kind(), ErrorKind::Budget | ErrorKind::Limit) && engines_agree(program)
        }
    }
}

#[test]
fn the_rolling_engines_and_the_formulas_agree_with_the_exact_engine() {
    let notation = [Batch::small(Notation, 1_500), Batch::large(Notation, 1_200)];
    let rules = [
        Batch::small(Rules, 400),
        Batch::large(Rules, 400),
        Batch::small(Mixed, 200),
        Batch::large(Mixed, 100),
    ];
    let mut coverage = for_programs(&notation, 0.85, agrees_with_the_odds);
    coverage.merge(for_programs(&rules, 0.7, agrees_with_the_odds));
    coverage.merge(for_programs(
        &[Batch::small(Tabletop, 1_000), Batch::large(Tabletop, 500)],
        0.8,
        agrees_with_the_odds,
    ));
    assert_eq!(coverage.missing_forms(), [""; 0]);
    assert_eq!(coverage.missing_batch_kernels(), BatchKernels::empty());
}
