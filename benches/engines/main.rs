//! Every engine on the workloads, beside hand-written loops in the same run.

mod by_hand;
mod rules;

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use dicevm::{Engine, Roller, Simulation};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

const SLICE: usize = 4_096;
const GAMES: u64 = 1 << 17;

impl by_hand::Visitor for Criterion {
    fn visit(&mut self, expression: &'static str, roll: impl Fn(&mut Pcg64Mcg) -> i32) {
        let program = dicevm::compile(expression).unwrap();
        let mut rng = Pcg64Mcg::seed_from_u64(1);
        let mut roller = Roller::seeded(1);
        let mut totals = vec![0; SLICE];
        let mut group = self.benchmark_group(expression);
        group.throughput(Throughput::Elements(1));
        group.bench_function("by hand", |bencher| bencher.iter(|| roll(&mut rng)));
        group.bench_function("compile", |bencher| {
            bencher.iter(|| dicevm::compile(black_box(expression)))
        });
        group.bench_function("roll", |bencher| bencher.iter(|| roller.roll(&program)));
        group.bench_function("trace", |bencher| bencher.iter(|| roller.trace(&program)));
        group.throughput(Throughput::Elements(SLICE as u64));
        group.bench_function("fill", |bencher| {
            bencher.iter(|| roller.fill(&program, black_box(&mut totals)))
        });
    }
}

impl rules::RuleVisitor for Criterion {
    fn visit_rule(
        &mut self,
        name: &'static str,
        text: &'static str,
        mut play: impl FnMut(&mut Pcg64Mcg) -> i32,
    ) {
        let program = dicevm::compile(text).unwrap();
        let mut rng = Pcg64Mcg::seed_from_u64(1);
        let mut roller = Roller::seeded(1);
        let simulation = Simulation::new(&program)
            .engine(Engine::Batch)
            .count(GAMES)
            .seed(1)
            .threads(1);

        let mut group = self.benchmark_group(name);
        group.throughput(Throughput::Elements(1));
        group.bench_function("by hand", |bencher| bencher.iter(|| play(&mut rng)));
        group.bench_function("roll", |bencher| bencher.iter(|| roller.roll(&program)));
        group.throughput(Throughput::Elements(GAMES));
        group.bench_function("sim", |bencher| bencher.iter(|| simulation.run()));
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    by_hand::the_ten(&mut criterion);
    by_hand::others(&mut criterion);
    rules::the_twelve(&mut criterion);
    rules::other_shapes(&mut criterion);
    criterion.final_summary();
}
