use serde::Serialize;

use super::RulesFile;
use super::odds::{Odds, faces, rolls_to_reach, total, weighted};

const RESULTS: [&str; 4] = ["bad", "partial", "full", "critical"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct GroupAction {
    result: &'static str,
    stress: usize,
}

/// A place in `RESULTS`, in closed form.
fn level(dice: u32) -> Odds<usize> {
    if dice == 0 {
        return weighted([(0, 27), (1, 8), (2, 1)]);
    }
    let all_low = 3_u32.pow(dice);
    let no_six = 5_u32.pow(dice);
    let one_six = dice * 5_u32.pow(dice - 1);
    weighted([
        (0, all_low),
        (1, no_six - all_low),
        (2, one_six),
        (3, 6_u32.pow(dice) - no_six - one_six),
    ])
}

#[test]
fn every_definition_has_the_right_odds() {
    RulesFile::test("blades.dice", |file| {
        file.gives("pool(3)", total(3, 6));
        file.gives("pool(0)", faces(2, 6).map(|faces| faces[1]));
        file.gives(
            "best(2)",
            weighted([(1, 1), (2, 3), (3, 5), (4, 7), (5, 9), (6, 10), (7, 1)]),
        );
        file.gives(
            "resist(2)",
            weighted([(5, 1), (4, 3), (3, 5), (2, 7), (1, 9), (0, 10), (-1, 1)]),
        );
        file.gives(
            "outcome(1d7)",
            weighted([("bad", 3), ("partial", 2), ("full", 1), ("critical", 1)]),
        );
        for dice in 0..=5 {
            file.gives(
                &format!("action({dice})"),
                level(dice).map(|level| RESULTS[level]),
            );
        }

        let group = |levels: [usize; 3]| GroupAction {
            result: RESULTS[levels.into_iter().max().unwrap()],
            stress: levels.into_iter().filter(|&level| level == 0).count(),
        };
        file.gives(
            "group_action((3, 1, 0))",
            level(3).then(|a| level(1).then(|b| level(0).map(|c| group([a, b, c])))),
        );
        let ticks = level(2).map(|level| [1, 2, 3, 5][level]);
        file.gives("project(8, 2)", rolls_to_reach(8, &ticks));
        file.gives("ticks(2)", ticks);
    });
}
