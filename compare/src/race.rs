//! Timing on a noisy machine: the runners take short turns, and each keeps its best.

use std::hint::black_box;
use std::time::Instant;

const TURNS: usize = 40;
const TURN_SECONDS: f64 = 0.004;
/// A runner that is this slow gets fewer turns.
const MAX_SECONDS: f64 = 1.0;

/// Does its job so many times, and says how many items that made.
pub type Runner<'a> = Box<dyn FnMut(u64) -> u64 + 'a>;

/// A runner whose job makes `items` at a time.
pub fn batches<'a, T>(items: u64, mut job: impl FnMut() -> T + 'a) -> Runner<'a> {
    Box::new(move |times| {
        for _ in 0..times {
            black_box(job());
        }
        times * items
    })
}

pub fn each<'a, T>(job: impl FnMut() -> T + 'a) -> Runner<'a> {
    batches(1, job)
}

/// The nanoseconds that each runner takes for an item.
pub fn race<const N: usize>(runners: [Option<Runner>; N]) -> [Option<f64>; N] {
    let mut lanes = runners.map(|runner| runner.map(|runner| (runner, 1, f64::INFINITY, 0.0)));
    for _ in 0..TURNS {
        for (runner, times, best, spent) in lanes
            .iter_mut()
            .flatten()
            .filter(|lane| lane.3 < MAX_SECONDS)
        {
            let start = Instant::now();
            let items = runner(*times);
            let seconds = start.elapsed().as_secs_f64();
            *best = best.min(seconds * 1e9 / items as f64);
            *spent += seconds;
            *times = ((*times as f64 * TURN_SECONDS / seconds) as u64).clamp(1, *times * 100);
        }
    }
    lanes.map(|lane| lane.map(|(_, _, best, _)| best))
}

/// The same, where every runner takes part.
pub fn race_all<const N: usize>(runners: [Runner; N]) -> [f64; N] {
    race(runners.map(Some)).map(|time| time.unwrap_or(f64::NAN))
}

/// The median of each runner's nanoseconds for an item, for jobs that outlast a short turn.
pub fn median_times<const N: usize>(mut runners: [Runner; N]) -> [f64; N] {
    const LONG_TURNS: usize = 7;
    let mut times = [[0.0; LONG_TURNS]; N];
    for turn in 0..LONG_TURNS {
        for (runner, times) in runners.iter_mut().zip(&mut times) {
            let start = Instant::now();
            let mut items = 0;
            let mut repeats = 1;
            while start.elapsed().as_secs_f64() < TURN_SECONDS {
                items += runner(repeats);
                repeats *= 2;
            }
            times[turn] = start.elapsed().as_secs_f64() * 1e9 / items as f64;
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[LONG_TURNS / 2]
    })
}
