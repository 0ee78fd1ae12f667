//! Simulations give one answer however the work is divided.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use dicevm::{
    Compiler, Dialect, Engine, Limits, Merger, Monitor, Program, Simulation, SimulationResult,
};

use crate::cases::{DISTRIBUTIONS, load};
use crate::fairness::worst_pairs;
use crate::statistics::{UNLIKELY, fit};

/// A prime, so that no number of threads, shards or chunks divides it.
const COUNT: u64 = 1_300_021;
const CHUNK: usize = 65_536;

pub fn totals(simulation: Simulation) -> Vec<i64> {
    let mut all = Vec::new();
    let keep = |totals: &[i64]| {
        all.extend_from_slice(totals);
        ControlFlow::Continue(())
    };
    simulation.run_with_totals(keep).unwrap();
    all
}

pub fn merged(parts: impl IntoIterator<Item = SimulationResult>) -> SimulationResult {
    let mut merger = Merger::new();
    parts
        .into_iter()
        .for_each(|part| merger.add("part", reopened(&part)).unwrap());
    merger.finish().unwrap()
}

#[test]
fn every_engine_fits_every_reference_distribution() {
    for (case, &engine) in load(&DISTRIBUTIONS)
        .iter()
        .flat_map(|case| Engine::ALL.iter().map(move |engine| (case, engine)))
    {
        let totals = totals(
            Simulation::new(&case.compile().unwrap())
                .count(70_000)
                .seed(1)
                .engine(engine),
        );
        assert!(
            fit(&totals, &case.pmf) > UNLIKELY,
            "{engine:?} on {}",
            case.name()
        );
    }
}

#[test]
fn the_result_is_the_same_with_any_threads_and_any_shards_in_any_order() {
    for (text, engine) in [
        ("8d6!", Engine::Batch),
        ("4d6kh3", Engine::Scalar),
        ("8d6!", Engine::Table),
        ("1d1000000000 - 1d9999999", Engine::Batch),
    ] {
        let program: Program = text.parse().unwrap();
        let simulation = || {
            Simulation::new(&program)
                .count(COUNT)
                .seed(7)
                .engine(engine)
        };
        let whole = simulation().threads(1).run().unwrap();
        assert_eq!((whole.count(), whole.is_partial()), (COUNT, false));
        for threads in [2, 7] {
            assert!(
                simulation().threads(threads).run().unwrap() == whole,
                "{text} on {threads} threads"
            );
        }
        for parts in [1, 3, 16] {
            let shards: Vec<_> = (1..=parts)
                .map(|index| simulation().shard(index, parts).run().unwrap())
                .collect();
            let scrambled =
                (0..shards.len()).map(|index| shards[(index * 7 + 2) % shards.len()].clone());
            assert!(
                merged(scrambled) == whole && merged(shards.into_iter().rev()) == whole,
                "{text} in {parts} shards"
            );
        }
    }
}

#[test]
fn chunks_and_adjacent_seeds_are_not_correlated() {
    let program = dicevm::compile("1d6").unwrap();
    for &engine in Engine::ALL {
        let run = |seed, chunks| {
            totals(
                Simulation::new(&program)
                    .seed(seed)
                    .engine(engine)
                    .count((chunks * CHUNK) as u64),
            )
        };
        assert!(worst_pairs(&run(6, 32), [1, 2, 4, 8, 16].map(|chunks| chunks * CHUNK)) > UNLIKELY);
        for seed in [0, 6, 7, 1 << 32] {
            let this = run(seed, 2);
            let next = run(seed + 1, 1);
            // The second would show a generator seeded with the sum of the seed and the chunk.
            for chunk in this.chunks(CHUNK) {
                assert!(
                    worst_pairs(&[chunk, &next].concat(), [CHUNK]) > UNLIKELY,
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn the_correlation_test_fails_on_generators_whose_states_are_adjacent_seeds() {
    let faces = |state| {
        crate::statistics::filled(
            &mut dicevm::Roller::from_rng(rand_pcg::Pcg64Mcg::new(state)),
            &dicevm::compile("1d6").unwrap(),
            CHUNK,
        )
    };
    assert!(worst_pairs(&[faces(6), faces(7)].concat(), [CHUNK]) < UNLIKELY);
}

#[test]
fn wide_totals_go_into_the_narrowest_bins_and_keep_exact_sums() {
    let program = dicevm::compile("1u9223372036854775807").unwrap();
    let simulation = || Simulation::new(&program).count(COUNT).seed(1);
    let run = simulation().run().unwrap();
    let totals = totals(simulation());
    let bins = |width: u64| {
        totals
            .iter()
            .map(|total| total >> width.ilog2())
            .collect::<std::collections::BTreeSet<_>>()
            .len()
    };
    assert!(
        bins(run.bin_width()) == run.histogram().len()
            && run.histogram().len() <= 1_000_000
            && bins(run.bin_width() / 2) > 1_000_000
    );
    let squares: num_bigint::BigInt = totals
        .iter()
        .map(|&total| num_bigint::BigInt::from(total).pow(2))
        .sum();
    assert!(
        run.to_json()
            .contains(&format!(r#""sum_of_squares":"{squares}""#))
    );
    let estimate = run.at_least(12_345);
    let truth = totals.iter().filter(|&&total| total >= 12_345).count() as f64 / COUNT as f64;
    assert!(
        (estimate.chance - truth).abs() < 1e-5 && estimate.low < truth && truth < estimate.high
    );
}

/// Half of its rolls are 0, and share their bin with next to no others.
const LUMPY: &str = "if (1d2)>1 then 1d1000000000 else 0";

#[test]
fn a_chance_that_starts_inside_a_bin_is_coarse_unless_it_was_counted() {
    let program = dicevm::compile(LUMPY).unwrap();
    let simulation = || Simulation::new(&program).count(2_400_000).seed(1);
    let run = simulation()
        .count_within(1..=i64::MAX)
        .threads(2)
        .run()
        .unwrap();
    let mut totals = totals(simulation());
    let share = totals.iter().filter(|&&total| total >= 1).count() as f64 / totals.len() as f64;
    assert!(run.bin_width() > 1 && (share - 0.5).abs() < 0.002);

    let counted = run.at_least(1);
    assert!(counted.chance == share && !counted.is_coarse && counted.high - counted.low < 0.002);
    let above = merged([run.clone()]).at_least(1);
    let below = run.at_most(0);
    assert!(above.is_coarse && above.low < share && above.high == 1.0);
    assert!(below.is_coarse && below.low == 0.0 && below.high > 1.0 - share);
    let whole_bins = [
        run.at_least(run.bin_width() as i64),
        run.at_least(0),
        run.at_most(-1),
    ];
    assert!(whole_bins.iter().all(|estimate| !estimate.is_coarse));

    totals.sort_unstable();
    for percent in [25, 75, 99] {
        let range = run.percentile_range(percent as f64).unwrap();
        assert!(range.contains(&totals[totals.len() * percent / 100 - 1].into()));
        assert_eq!(
            range.end().floor().abs_diff(range.start().floor()) + 1,
            run.bin_width()
        );
    }
    assert_eq!(
        run.percentile_range(100.0)
            .and_then(|range| range.end().whole()),
        totals.last().copied()
    );
}

#[test]
fn intervals_hold_the_truth_95_times_in_100() {
    let program = dicevm::compile("3d6").unwrap();
    let runs: Vec<_> = (0..2_000)
        .map(|seed| {
            Simulation::new(&program)
                .count(300)
                .seed(seed)
                .run()
                .unwrap()
        })
        .collect();
    let holds_mean = runs
        .iter()
        .filter(|run| (run.mean_interval().0..run.mean_interval().1).contains(&10.5))
        .count();
    let holds_chance = runs
        .iter()
        .filter(|run| (run.at_least(12).low..run.at_least(12).high).contains(&0.375))
        .count();
    assert!(
        (1_865..1_935).contains(&holds_mean) && (1_865..1_935).contains(&holds_chance),
        "{holds_mean} and {holds_chance} of 2000"
    );
    assert!(runs[0].at_least(19).chance == 0.0 && runs[0].at_least(19).high > 0.01);
}

#[test]
fn a_cancelled_run_is_the_start_of_the_whole_and_is_marked_partial() {
    let program = dicevm::compile("3d6").unwrap();
    let done = AtomicU64::new(0);
    let simulation = Simulation::new(&program)
        .count(u64::MAX)
        .seed(1)
        .on_progress(|rolls| _ = done.fetch_add(rolls, Ordering::Relaxed));
    let run = simulation
        .cancel_when(|| done.load(Ordering::Relaxed) > 200_000)
        .run()
        .unwrap();
    assert!(run.is_partial() && run.count() == done.into_inner());
    assert_eq!(
        run.histogram(),
        Simulation::new(&program)
            .count(run.count())
            .seed(1)
            .run()
            .unwrap()
            .histogram()
    );
}

#[test]
fn a_monitor_sees_whole_chunks_and_ends_the_run_with_what_it_saw() {
    let program = dicevm::compile("3d6").unwrap();
    let monitor = Monitor::new();
    assert!(monitor.so_far().is_none());
    let endless = Simulation::new(&program)
        .count(u64::MAX)
        .seed(1)
        .threads(3)
        .monitor(&monitor);
    let running = std::thread::spawn(move || endless.run().unwrap());
    let mut seen: Vec<SimulationResult> = Vec::new();
    while seen.last().is_none_or(|last| last.count() < 2_000_000) {
        seen.extend(monitor.so_far().map(Result::unwrap));
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let last = monitor.abandon().unwrap().unwrap();
    assert!(running.join().unwrap() == last);
    for result in &seen {
        // Reading checks the chunks against the counts.
        assert!(reopened(result) == *result && last.includes(result));
    }
}

pub fn reopened(result: &SimulationResult) -> SimulationResult {
    SimulationResult::from_json(&result.to_json()).unwrap()
}

#[test]
fn resuming_rolls_only_the_gaps_and_gives_the_whole() {
    let program = dicevm::compile("8d6!").unwrap();
    for &engine in Engine::ALL {
        let simulation = || {
            Simulation::new(&program)
                .count(COUNT)
                .seed(7)
                .engine(engine)
        };
        let whole = simulation().run().unwrap();
        for shards in [&[1, 3, 4][..], &[2, 5, 7], &[1, 2, 3, 4, 5, 6, 7]] {
            let mut merger = Merger::new();
            shards.iter().for_each(|&index| {
                merger
                    .add("", simulation().shard(index, 7).run().unwrap())
                    .unwrap()
            });
            let part = merger.finish_partial().unwrap();
            let resumed = || Simulation::resume(reopened(&part)).unwrap();
            assert_eq!(totals(resumed()).len() as u64, COUNT - part.count());
            assert!(
                resumed().threads(3).run().unwrap() == whole,
                "{engine} from {shards:?}"
            );
            let one_more = reopened(
                &resumed()
                    .run_with_totals(|_| ControlFlow::Break(()))
                    .unwrap(),
            );
            assert!(
                one_more.includes(&part)
                    && Simulation::resume(one_more).unwrap().run().unwrap() == whole
            );
            assert!(
                resumed()
                    .seed(8)
                    .run()
                    .unwrap_err()
                    .message()
                    .contains("a different seed")
            );
        }
    }
}

#[test]
fn a_resumed_run_keeps_its_exact_counts_whether_or_not_it_had_bins() {
    let program = dicevm::compile(LUMPY).unwrap();
    let simulation = || {
        Simulation::new(&program)
            .count(2_400_000)
            .seed(1)
            .count_within(1..=i64::MAX)
    };
    let whole = simulation().run().unwrap();
    for (chunks, has_bins) in [(1, false), (35, true)] {
        let done = AtomicU64::new(0);
        let stopping = simulation()
            .threads(1)
            .cancel_when(|| done.fetch_add(1, Ordering::Relaxed) > chunks);
        let part = reopened(&stopping.run().unwrap());
        assert_eq!((part.is_partial(), part.bin_width() > 1), (true, has_bins));
        assert!(
            Simulation::resume(part)
                .unwrap()
                .count_within(1..=i64::MAX)
                .run()
                .unwrap()
                == whole
        );
    }
}

#[test]
fn a_table_is_resumed_under_the_budget_that_it_was_begun_with() {
    let mut limits = Limits::default();
    limits.odds_work = 10;
    let program = Compiler::new().limits(limits).compile("20d20kh7").unwrap();
    let unbegun = Simulation::new(&program)
        .engine(Engine::Table)
        .cancel_when(|| true)
        .run()
        .unwrap();
    assert_eq!(
        Simulation::resume(reopened(&unbegun))
            .unwrap()
            .run()
            .unwrap_err()
            .kind(),
        dicevm::ErrorKind::Budget
    );
}

#[test]
fn a_result_includes_only_its_own_rolls() {
    let program = dicevm::compile("3d6").unwrap();
    let run = |seed, index, parts| {
        Simulation::new(&program)
            .count(300_000)
            .seed(seed)
            .shard(index, parts)
            .run()
            .unwrap()
    };
    let whole = run(1, 1, 1);
    let first = run(1, 1, 2);
    let second = run(1, 2, 2);
    assert!(whole.includes(&first) && whole.includes(&second) && first.includes(&first));
    assert!(!first.includes(&whole) && !second.includes(&whole) && !second.includes(&first));
    assert!(!whole.includes(&run(2, 1, 2)));
}

#[test]
fn a_saved_result_keeps_its_dialect_limits_and_engine() {
    let program = Compiler::new()
        .dialect(Dialect::Pydice)
        .limits(Limits::public_bot())
        .compile("3d6")
        .unwrap();
    for &engine in Engine::ALL {
        let run = merged([Simulation::new(&program)
            .count(10)
            .engine(engine)
            .run()
            .unwrap()]);
        assert_eq!(
            (run.dialect(), run.limits().dice, run.limits().length),
            (Dialect::Pydice, 1_000, 500)
        );
        assert_eq!(
            run.engine()
                .to_string()
                .to_uppercase()
                .parse::<Engine>()
                .unwrap(),
            engine
        );
    }
    assert!(
        "abacus"
            .parse::<Engine>()
            .unwrap_err()
            .message()
            .contains("scalar, batch, table")
    );
}

#[test]
fn files_of_format_1_still_open_whole() {
    let parts = include_str!("../formats/1.jsonl")
        .lines()
        .map(|line| SimulationResult::from_json(line).unwrap());
    let [first, second, binned] = <[_; 3]>::try_from(parts.collect::<Vec<_>>()).unwrap();
    assert_eq!(
        (
            first.source(),
            first.params().collect::<Vec<_>>(),
            first.seed(),
            first.shard()
        ),
        ("2d4+@mod", vec![("mod", 1)], u64::MAX, Some((1, 2)))
    );
    let whole = merged([second, first]);
    assert_eq!(
        (
            whole.count(),
            whole.min(),
            whole.max(),
            whole.histogram().len()
        ),
        (100_000, Some(3), Some(9), 7)
    );
    assert_eq!(
        (
            binned.bin_width(),
            binned.histogram(),
            binned.mean(),
            binned.variance()
        ),
        (4, &[(-4, 1), (8, 2)][..], 6.0, 39.0)
    );
}

/// At 1e15 rolls of such totals, the sum of squares needs more than 128 bits.
#[test]
fn sums_stay_exact_at_any_count() {
    let total = num_bigint::BigInt::from(i64::MAX);
    let half = 500_000_000_000_000_u64;
    let mut file: serde_json::Value = serde_json::from_str(
        &Simulation::new(&"1".parse().unwrap())
            .count(1)
            .seed(1)
            .run()
            .unwrap()
            .to_json(),
    )
    .unwrap();
    let fields = serde_json::json!({
        "format": 1, "count": 2 * half, "planned_count": 2 * half, "chunks": [[0, (2 * half).div_ceil(CHUNK as u64)]], "min": i64::MAX - 2, "max": i64::MAX,
        "histogram": [[i64::MAX - 2, half], [i64::MAX, half]], "sum": ((&total * 2_u8 - 2_u8) * half).to_string(), "sum_of_squares": ((total.pow(2) + (&total - 2_u8).pow(2)) * half).to_string(),
    });
    file.as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    assert!(
        (SimulationResult::from_json(&file.to_string())
            .unwrap()
            .variance()
            - 1.0)
            .abs()
            < 1e-12
    );
}
