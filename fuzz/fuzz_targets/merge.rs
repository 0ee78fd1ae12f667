//! Any lines as result files: each is refused, or merges into a result that can be read back.

#![no_main]

use dicevm::{Merger, SimulationResult};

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
    }
});

fn check(result: &SimulationResult) {
    assert_eq!(SimulationResult::from_json(&result.to_json()).as_ref().ok(), Some(result));
    let estimate = result.at_least(result.percentile(50.0).unwrap_or(0));
    assert!(result.count() == 0 || (0.0..=1.0 + 1e-9).contains(&estimate.chance) && estimate.low <= estimate.high);
    assert!(result.count() < 2 || result.variance() >= 0.0 && result.mean_interval().0 <= result.mean_interval().1);
}
