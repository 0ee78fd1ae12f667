//! Any lines as result files: each is refused, or merges into a result that can be read back and reported.

#![no_main]

use dicevm::report::Request;
use dicevm::{Compiler, Merger, SimulationResult};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut merger = Merger::new();
    for part in text.lines().flat_map(SimulationResult::from_json) {
        check(&part);
        let _ = merger.add("part", part);
    }
    let is_whole = merger.gaps().is_none();
    if let Ok(merged) = merger.finish_partial() {
        assert!(!is_whole || merged.count() == merged.planned_count());
        check(&merged);
        report(merged);
    }
});

fn report(result: SimulationResult) {
    let Ok(report) = Request::new(Compiler::new()).of_results([result]) else {
        return;
    };
    let mut text = Vec::new();
    report
        .write_text(&mut text)
        .and(report.write_csv(&mut text))
        .and(report.write_json(&mut text))
        .unwrap();
    assert!(!text.contains(&0x1b));
}

fn check(result: &SimulationResult) {
    assert_eq!(
        SimulationResult::from_json(&result.to_json()).as_ref().ok(),
        Some(result)
    );
    if let Some(outcomes) = result.outcomes() {
        assert_eq!(
            outcomes.map(|(_, rolls)| rolls).sum::<u64>(),
            result.count()
        );
    }
    let estimate = result.at_least(
        result
            .percentile_range(50.0)
            .map_or(0, |range| range.start().floor()),
    );
    assert!(
        result.count() == 0
            || (0.0..=1.0 + 1e-9).contains(&estimate.chance) && estimate.low <= estimate.high
    );
    assert!(
        result.count() < 2
            || result.variance() >= 0.0 && result.mean_interval().0 <= result.mean_interval().1
    );
}
