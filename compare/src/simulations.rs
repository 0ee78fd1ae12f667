//! `Simulation` against `fill` and the hand-written loops, and how it scales.

use dicevm::{Program, Simulation};

use crate::race::{batches, race_all};
use crate::rolling::{SLICE, fill, the_ten};
use crate::table::{Table, code, number, ratio};

fn simulate(program: &Program, rolls: u64, threads: usize) -> f64 {
    Simulation::new(program)
        .count(rolls)
        .seed(1)
        .threads(threads)
        .run()
        .unwrap()
        .mean()
}

pub fn speed() {
    let mut table = Table::new(
        "Simulation, in ns a roll",
        &[
            "Workload",
            "By hand",
            "`fill`",
            "One thread",
            "Time against `fill`",
            "Faster than by hand by",
            "Two threads",
            "Throughput against two separate runs",
        ],
    );
    for (text, by_hand) in the_ten().0 {
        let program = &dicevm::compile(text).unwrap();
        let [filled] = race_all([fill(program, SLICE)]);
        // About 50 ms, in an even number of chunks.
        let rolls = ((50e6 / (filled + 0.5)) as u64).next_multiple_of(2 << 16);
        let apart = || {
            std::thread::scope(|scope| {
                [(); 2]
                    .map(|()| scope.spawn(|| simulate(program, rolls, 1)))
                    .map(|run| run.join().unwrap())
            })
        };
        let [by_hand, filled, one, two, apart] = race_all([
            by_hand(),
            batches(rolls, {
                let mut fill = fill(program, SLICE);
                move || fill(rolls / SLICE as u64)
            }),
            batches(rolls, || simulate(program, rolls, 1)),
            batches(2 * rolls, || simulate(program, 2 * rolls, 2)),
            batches(2 * rolls, apart),
        ]);
        table.row(
            &code(text),
            [
                number(by_hand),
                number(filled),
                number(one),
                ratio(one, filled),
                ratio(by_hand, one),
                number(two),
                ratio(apart, two),
            ],
        );
    }
    table.finish_with_means();
}

#[cfg(feature = "memory")]
pub fn memory() {
    let mut table = Table::new(
        "Peak heap of a simulation on one thread, in KB",
        &["Workload", "1e8 rolls", "1e10 rolls"],
    );
    for text in ["1d20+5", "3d6", "2d20kh1+7"] {
        let peak = |rolls| {
            allocation_counter::measure(|| _ = simulate(&dicevm::compile(text).unwrap(), rolls, 1))
                .bytes_max as f64
                / 1e3
        };
        table.row(
            &code(text),
            [100_000_000, 10_000_000_000].map(|rolls| number(peak(rolls))),
        );
    }
}
