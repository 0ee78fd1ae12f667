//! Simulations of whole rules against loops written by hand.

use dicevm::{Engine, Simulation};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::race::{batches, each, median_times};
use crate::rules::{RuleVisitor, other_shapes, the_twelve};
use crate::table::{Table, number, ratio};

/// Enough chunks that the cost of starting a simulation does not count.
const GAMES: u64 = 1 << 19;
const SCALAR_GAMES: u64 = 1 << 14;

impl RuleVisitor for Table {
    fn visit_rule(
        &mut self,
        name: &'static str,
        text: &'static str,
        mut play: impl FnMut(&mut Pcg64Mcg) -> i32 + 'static,
    ) {
        let program = &dicevm::compile(text).unwrap();
        let simulate = |engine, games, threads| {
            let simulation = Simulation::new(program).engine(engine).seed(1);
            simulation.count(games).threads(threads).run().unwrap()
        };
        let mut rng = Pcg64Mcg::seed_from_u64(1);

        // A ratio means nothing unless both sides play the same game.
        let result = simulate(Engine::Batch, GAMES, 1);
        let sum: i64 = (0..GAMES).map(|_| i64::from(play(&mut rng))).sum();
        let gap = (sum as f64 / GAMES as f64 - result.mean()).abs();
        let standard_error = result.deviation() * (2.0 / GAMES as f64).sqrt();
        assert!(gap < 5.0 * standard_error, "{name} differs from its loop");

        let [by_hand, batch, two_threads, scalar] = median_times([
            each(|| play(&mut rng)),
            batches(GAMES, || simulate(Engine::Batch, GAMES, 1)),
            batches(4 * GAMES, || simulate(Engine::Batch, 4 * GAMES, 2)),
            batches(SCALAR_GAMES, || simulate(Engine::Scalar, SCALAR_GAMES, 1)),
        ]);
        let cells = [
            number(by_hand),
            number(batch),
            ratio(by_hand, batch),
            ratio(batch, two_threads),
            ratio(by_hand, scalar),
        ];
        self.row(name, cells);
    }
}

pub fn against_loops() {
    let headings = [
        "Rule",
        "By hand, ns",
        "`sim`, ns",
        "`sim` is faster by",
        "Two threads against one",
        "The scalar engine's speed against by hand",
    ];
    let mut table = Table::new("The twelve rules", &headings);
    the_twelve(&mut table);
    table.finish_with_means();
    let mut table = Table::new("Rules of other shapes", &headings);
    other_shapes(&mut table);
    table.finish_with_means();
}
