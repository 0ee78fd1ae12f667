//! Random programs: the exact engine against brute force, and the other engines against it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use dicevm::{Compiler, Distribution, ErrorKind, Limits, Program, Roller};
use dicevm_vm::{Compare, Faces, Fallible, Machine, Problem, Recorder, Script, Source, Test};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::generate;
use crate::statistics::{UNLIKELY, filled, fit, rolled};

/// Shows the faces of a sequence, then stops the roll and keeps the die that it wanted.
struct Prefix<'a>(std::slice::Iter<'a, i64>, Option<Faces>);

impl Script for Prefix<'_> {
    fn face(&mut self, faces: &Faces) -> Fallible<i64> {
        self.0.next().copied().ok_or_else(|| {
            self.1 = Some(faces.clone());
            Problem::new(ErrorKind::Faces, "")
        })
    }
}

#[derive(Default)]
struct BruteForce {
    pmf: BTreeMap<i64, f64>,
    can_fail: bool,
    /// The chance of the sequences that were not followed to their end.
    unexplored: f64,
}

/// Tries sequences of faces through the plain rules, the shortest first.
fn brute_force(program: &Program) -> BruteForce {
    const MOST_TRIES: usize = 4_000;
    let code = dicevm_compiler::compile(program.source(), program.dialect(), &[], &program.limits()).unwrap().code;
    let (mut machine, mut record, mut found) = (Machine::default(), Recorder::default(), BruteForce::default());
    let mut waiting = std::collections::VecDeque::from([(Vec::new(), 1.0)]);
    for _ in 0..MOST_TRIES {
        let Some((sequence, chance)) = waiting.pop_front() else { break };
        let mut script = Prefix(sequence.iter(), None);
        match (machine.trace(&code, Source::Scripted(&mut script), &mut record), script.1) {
            (Ok(total), _) => *found.pmf.entry(total).or_default() += chance,
            (Err(_), None) => found.can_fail = true,
            (Err(_), Some(faces)) => {
                for face in (faces.low()..=faces.high()).filter(|&face| faces.has(face)) {
                    let share = faces.passing(Test::new(Compare::Equal, face)) as f64 / faces.size() as f64;
                    waiting.push_back(([&sequence[..], &[face]].concat(), chance * share));
                }
            }
        }
    }
    found.unexplored = waiting.iter().map(|(_, chance)| chance).sum();
    found
}

/// Runs `check` on random programs that compile, and counts those that it says it could check.
fn for_programs(cases: u32, is_large: bool, check: impl Fn(&Program) -> bool) -> u32 {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    let mut limits = Limits::default();
    limits.odds_work = 30_000_000;
    let checked = RefCell::new(0);
    let mut runner = TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..Config::default()
    });
    let result = runner.run(&prop::collection::vec(any::<u8>(), 0..70), |choices| {
        let (dialect, text) = generate::program(&choices, is_large);
        if let Ok(program) = Compiler::new().dialect(dialect).limits(limits).compile(&text) {
            *checked.borrow_mut() += u32::from(check(&program));
        }
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    checked.into_inner()
}

#[test]
fn the_exact_engine_agrees_with_brute_force_on_every_instruction() {
    let instructions = RefCell::new(BTreeSet::new());
    let checked = for_programs(2_500, false, |program| {
        let (brute, odds) = (brute_force(program), program.distribution());
        let is_whole = brute.unexplored == 0.0;
        let odds = match odds {
            Err(error) if error.kind() == ErrorKind::Budget => return false,
            Err(error) => {
                return is_whole && {
                    assert!(brute.can_fail, "{program}: {error}");
                    true
                };
            }
            Ok(odds) => odds,
        };
        assert!(!brute.can_fail, "{program} can fail");
        for total in odds.pmf().iter().map(|&(total, _)| total).chain(brute.pmf.keys().copied()) {
            let surplus = odds.exactly(total) - brute.pmf.get(&total).unwrap_or(&0.0);
            assert!(
                (-1e-12..=brute.unexplored + 1e-12).contains(&surplus),
                "{program}: the chance of {total} is off by {surplus}"
            );
        }
        if is_whole {
            let names = program
                .disassemble()
                .lines()
                .filter_map(|line| {
                    line.split([' ', '(', ',']).filter(|word| !word.is_empty()).nth(1).map(str::to_owned)
                })
                .collect::<Vec<_>>();
            instructions.borrow_mut().extend(names);
        }
        is_whole
    });
    assert!(checked > 1_000, "only {checked} programs were small enough");
    let wanted = "Constant Negate NegateOdd Abs Add Subtract Multiply DivideDown DivideUp DivideTowardZero DivideNearest Remainder Power Min Max Compare \
        Lift RollTotal RollPool Modify List Join Total Length Count Nth Commonest If Else Let Load Repeat Next";
    let missed: Vec<_> = wanted.split(' ').filter(|name| !instructions.borrow().contains(*name)).collect();
    assert!(missed.is_empty(), "no program had {missed:?}");
}

fn holds_to_the_odds(program: &Program, odds: &Distribution) {
    let pmf = odds.pmf().iter().copied().collect();
    let roller = &mut Roller::seeded(1);
    let mut sampled = vec![0; 20_000];
    odds.sampler().fill(roller, &mut sampled);
    for (engine, totals) in
        [("roll", rolled(roller, program, 3_000)), ("fill", filled(roller, program, 10_001)), ("the table", sampled)]
    {
        assert!(fit(&totals, &pmf) > UNLIKELY, "{engine} on {program}");
    }
}

fn has_true_bounds_and_average(program: &Program, odds: &Distribution) {
    let (bounds, (lowest, highest)) = (program.bounds(), (odds.pmf()[0].0, odds.pmf()[odds.pmf().len() - 1].0));
    assert!(
        bounds.min.is_none_or(|min| min <= lowest) && bounds.max.is_none_or(|max| max >= highest),
        "{program}: {bounds:?}"
    );
    let is_complete =
        odds.tail() == 0.0 && odds.pmf().iter().all(|&(_, chance)| chance > 1e-30) && !program.source().contains("00");
    assert!(
        !is_complete || (bounds.min, bounds.max, bounds.exact) == (Some(lowest), Some(highest), true),
        "{program}: {bounds:?}"
    );
    if program.dialect() != dicevm::Dialect::Dicexp {
        let (average, scale) = (program.average().unwrap(), 1.0 + odds.mean().abs() + odds.deviation());
        assert!(average.exact && (average.value - odds.mean()).abs() < 1e-6 * scale, "{program}: {average:?}");
    }
}

#[test]
fn the_rolling_engines_and_the_formulas_agree_with_the_exact_engine() {
    for (cases, is_large) in [(1_500, false), (700, true)] {
        let checked = for_programs(cases, is_large, |program| {
            let Ok(odds) = program.distribution() else { return false };
            holds_to_the_odds(program, &odds);
            has_true_bounds_and_average(program, &odds);
            true
        });
        assert!(checked > cases / 2, "only {checked} programs had odds");
    }
}

#[test]
fn roll_and_trace_agree_on_random_programs() {
    let checked = for_programs(4_000, true, |program| {
        let (mut rolling, mut tracing) = (Roller::seeded(1), Roller::seeded(1));
        (0..10).all(|_| {
            let (total, roll) = (rolling.roll(program), tracing.trace(program));
            assert_eq!(
                total.as_ref().ok(),
                roll.as_ref().map(|roll| roll.tree().total()).ok().flatten().as_ref(),
                "{program}"
            );
            let sum = roll
                .iter()
                .filter_map(|roll| roll.values())
                .map(|values| values.into_iter().map(i128::from).sum::<i128>())
                .next();
            assert!(sum.is_none_or(|sum| total.as_ref().is_ok_and(|&total| sum == total.into())), "{program}");
            roll.is_ok_and(|roll| !roll.text().is_empty())
        })
    });
    assert!(checked > 2_000);
}

#[test]
fn a_trace_has_every_die_of_a_large_pool() {
    for (text, sizes) in [("4096d6", &[4096][..]), ("4097d6kh9", &[4097]), ("5000d6 + 6000d8 + 2d4", &[5000, 6000, 2])]
    {
        let (program, mut rolling, mut tracing) =
            (dicevm::compile(text).unwrap(), Roller::seeded(1), Roller::seeded(1));
        for _ in 0..3 {
            let (total, roll) = (rolling.roll(&program).unwrap(), tracing.trace(&program).unwrap());
            let terms = roll.terms();
            let kept = terms.iter().flat_map(|term| term.dice()).filter(|die| die.is_kept());
            assert_eq!(terms.iter().map(|term| term.dice().len()).collect::<Vec<_>>(), sizes);
            assert_eq!((roll.total(), kept.map(|die| die.value()).sum()), (total, total), "{text}");
        }
    }
}
