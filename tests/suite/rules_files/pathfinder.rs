use super::RulesFile;
use super::odds::{Odds, die, faces, sure, total, weighted};

const DEGREES: [&str; 4] = ["critical failure", "failure", "success", "critical success"];

/// How many faces of the d20 give each degree.
fn degrees(counts: [u32; 4]) -> Odds<&'static str> {
    weighted([0, 1, 2, 3].map(|degree| (DEGREES[degree], counts[degree])))
}

/// A Strike for 1d8+4, by how many faces hit and how many are critical.
fn strike(hits: u32, criticals: u32, deadly: &Odds<i64>) -> Odds<i64> {
    weighted([(0, 20 - hits - criticals), (1, hits), (2, criticals)]).then(|times| {
        let damage = die(8).map(|face| times * (face + 4));
        if times == 2 {
            damage.plus(deadly)
        } else {
            damage
        }
    })
}

/// The chance of death from dying 1, 2 and 3, by iterating their three equations.
fn deaths() -> [f64; 3] {
    (0..1000).fold([0.0; 3], |[one, two, three], _| {
        [
            (9.0 * two + three) / 20.0,
            (8.0 * one + 9.0 * three + 2.0) / 20.0,
            (one + 7.0 * two + 12.0) / 20.0,
        ]
    })
}

#[test]
fn every_definition_has_the_right_odds() {
    RulesFile::test("pathfinder2e.dice", |file| {
        file.gives("fortune", faces(2, 20).map(|faces| faces[0]));
        file.gives("misfortune", faces(2, 20).map(|faces| faces[1]));
        file.gives("check(9, 20)", degrees([1, 9, 9, 1]));
        file.gives("check(15, 18)", degrees([1, 1, 10, 8]));
        file.gives("check(30, 10)", degrees([0, 0, 1, 19]));
        file.gives("check(0, 30)", degrees([19, 1, 0, 0]));
        file.gives(
            "check_with(fortune, 9, 20)",
            degrees([1, 10 * 10 - 1, 19 * 19 - 10 * 10, 400 - 19 * 19]),
        );

        let plain = |hits, criticals| strike(hits, criticals, &sure(0));
        file.gives("strike(12, 18, 1d8 + 4)", plain(10, 5));
        file.gives(
            "deadly_strike(12, 18, 1d8 + 4, 1d10)",
            strike(10, 5, &die(10)),
        );
        file.gives(
            "strikes(4, 12, 5, 18, 1d8 + 4)",
            plain(10, 5)
                .plus(&plain(9, 1))
                .plus(&plain(4, 1))
                .plus(&plain(4, 1)),
        );

        let after_save =
            |full: i64| weighted([(2 * full, 1), (full, 9), ((full / 2).max(1), 9), (0, 1)]);
        file.gives("basic_save(9, 20, 1d12)", die(12).then(after_save));
        let turns: Odds<i64> = (1..80)
            .map(|turns| (turns, 0.3 * 0.7_f64.powi(turns as i32 - 1)))
            .collect();
        file.gives("persistent(15, 1d4)", turns.then(|turns| total(turns, 4)));
        let signed_dice = weighted([(-1_i64, 1), (0, 7), (2, 10), (4, 2)]);
        file.gives(
            "treat_wounds(6)",
            signed_dice.then(|dice| total(dice.abs(), 8).map(|sum| dice.signum() * sum)),
        );
        for (dying, death) in (1..).zip(deaths()) {
            file.gives(
                &format!("recovery({dying})"),
                Odds([("dead", death), ("stable", 1.0 - death)].into()),
            );
        }
    });
}
