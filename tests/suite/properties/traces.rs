//! A traced roll is the roll that the same seed gives untraced, and every view of it can be shown.

use dicevm::{Limits, Program, Roll, Roller};
use dicevm_vm::{Machine, Recorder, ScalarKernels, Source};

use super::{Batch, for_programs, shown};
use crate::generate::Family::{Mixed, Notation, Rules, Tabletop};
use crate::inner::{generator, prepared};

/// Whether the program could be rolled.
fn traces_as_the_plain_rules_do(program: &Program) -> bool {
    let prepared = prepared(program);
    let mut machine = Machine::default();
    let mut recorder = Recorder::default();
    let mut quick = generator(1);
    let mut plain = generator(1);
    (0..10).all(|_| {
        let total = machine.trace_random(prepared.code(), &mut quick, &mut recorder);
        let record = recorder.finish(&[]);
        let expected = machine.trace(prepared.code(), Source::Random(&mut plain), &mut recorder);
        assert_eq!(format!("{total:?}"), format!("{expected:?}"), "{program}");
        assert!(
            total.is_err() || record.entries() == recorder.finish(&[]).entries(),
            "{program}"
        );
        total.is_ok()
    })
}

#[test]
fn the_kernels_of_a_trace_write_what_the_plain_rules_do() {
    for_programs(
        &[Batch::large(Notation, 4_000)],
        0.9,
        traces_as_the_plain_rules_do,
    );
    for_programs(
        &[Batch::large(Mixed, 1_000)],
        0.8,
        traces_as_the_plain_rules_do,
    );

    // Each side of a word's end, of the dice limit and of an overflow.
    let mut limits = Limits::default();
    limits.dice = 25;
    let mut rolled = 0;
    let mut failed = 0;
    for count in [0, 1, 3, 21, 22, 25] {
        for dice in [
            "d6",
            "d6!",
            "d6!p",
            "d6!>1",
            "d6!<6",
            "dF!",
            "d9223372036854775807",
        ] {
            let text = format!("(1d1*{count}){dice}");
            let Ok(program) = dicevm::Compiler::new().limits(limits).compile(&text) else {
                continue;
            };
            *if traces_as_the_plain_rules_do(&program) {
                &mut rolled
            } else {
                &mut failed
            } += 1;
        }
    }
    assert!(
        rolled >= 10 && failed >= 10,
        "{rolled} rolled and {failed} failed"
    );
}

#[test]
fn roll_and_trace_agree_on_each_side_of_every_table_and_word() {
    for (sides, count) in
        (1..=21).flat_map(|sides| (0..=22).chain([57]).map(move |count| (sides, count)))
    {
        for modifier in [
            "", "kh1", "kl1", "dh1", "dl1", ">1", "<=1", "!", "!p", "r1", "ro<=2",
        ] {
            let Ok(program) = dicevm::Compiler::new()
                .literal()
                .compile(&format!("{count}d{sides}{modifier}"))
            else {
                assert!(sides <= 2 || count == 0, "{count}d{sides}{modifier}");
                continue;
            };
            let mut rolling = Roller::seeded(1);
            let mut tracing = Roller::seeded(1);
            for _ in 0..40 {
                assert_eq!(
                    rolling.roll(&program).unwrap(),
                    tracing.trace(&program).unwrap().total(),
                    "{program}"
                );
            }
        }
    }
}

#[test]
fn roll_and_trace_agree_on_random_programs() {
    let batches = [
        Batch::large(Notation, 4_000),
        Batch::large(Rules, 1_000),
        Batch::large(Mixed, 1_000),
        Batch::large(Tabletop, 2_000),
    ];
    let coverage = for_programs(&batches, 0.8, |program| {
        let mut rolling = Roller::seeded(1);
        let mut tracing = Roller::seeded(1);
        [tracing.trace_min(program), tracing.trace_max(program)]
            .iter()
            .flatten()
            .for_each(shown::check);
        tracing = Roller::seeded(1);
        (0..10).all(|_| {
            let total = rolling.roll_total(program);
            let roll = tracing.trace(program);
            assert_eq!(total.ok(), roll.as_ref().ok().map(Roll::true_total));
            roll.inspect(shown::check).is_ok()
        })
    });
    assert_eq!(coverage.missing_forms(), [""; 0]);
    assert_eq!(coverage.missing_scalar_kernels(), ScalarKernels::empty());
}

#[test]
fn a_trace_has_every_die_of_a_large_pool() {
    for (text, sizes) in [
        ("4096d6", &[4096][..]),
        ("4097d6kh9", &[4097]),
        ("5000d6 + 6000d8 + 2d4", &[5000, 6000, 2]),
    ] {
        let program = dicevm::compile(text).unwrap();
        let mut rolling = Roller::seeded(1);
        let mut tracing = Roller::seeded(1);
        for _ in 0..3 {
            let total = rolling.roll(&program).unwrap();
            let roll = tracing.trace(&program).unwrap();
            let terms = roll.terms();
            let kept = terms
                .iter()
                .flat_map(|term| term.dice())
                .filter(|die| die.is_kept());
            assert_eq!(
                terms
                    .iter()
                    .map(|term| term.dice().len())
                    .collect::<Vec<_>>(),
                sizes
            );
            assert_eq!(
                (roll.total(), kept.map(|die| die.value()).sum()),
                (total, total),
                "{text}"
            );
        }
    }
}
