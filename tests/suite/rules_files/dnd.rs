use super::RulesFile;
use super::odds::{Odds, die, faces, rolls_to_reach, sure, total, weighted};

/// How many times an attack at +7 against 15 rolls its dice: 1 to 7 miss, and 8 to 19 hit.
fn times_rolled() -> Odds<i64> {
    weighted([(0, 7), (1, 12), (2, 1)])
}

fn damage(times: i64, sides: i64, flat: i64) -> Odds<i64> {
    if times == 0 {
        sure(0)
    } else {
        total(times, sides).map(|dice| dice + flat)
    }
}

fn death_saves(saved: u8, failed: u8) -> Odds<&'static str> {
    match (saved, failed) {
        (3, _) => sure("stable"),
        (_, 3..) => sure("dead"),
        _ => weighted([(1, 1), (9, 8), (19, 10), (20, 1)]).then(|highest| match highest {
            1 => death_saves(saved, failed + 2),
            9 => death_saves(saved, failed + 1),
            19 => death_saves(saved + 1, failed),
            _ => sure("awake"),
        }),
    }
}

#[test]
fn every_definition_has_the_right_odds() {
    RulesFile::test("5e.dice", |file| {
        file.gives(
            "advantage",
            (1..=20)
                .map(|n| (n, f64::from(2 * n - 1) / 400.0))
                .collect(),
        );
        file.gives(
            "disadvantage",
            (1..=20)
                .map(|n| (n, f64::from(41 - 2 * n) / 400.0))
                .collect(),
        );
        file.gives(
            "ability_score",
            faces(4, 6).map(|faces| faces[0] + faces[1] + faces[2]),
        );
        file.gives(
            "modifier(6 + 1d6)",
            weighted([(-2, 1), (-1, 2), (0, 2), (1, 1)]),
        );
        file.gives("passes(1d20, 3, 15)", weighted([(0, 11), (1, 9)]));
        file.gives(
            "save_for_half(3, 15, 8d6)",
            total(8, 6).then(|full| weighted([(full, 11), (full / 2, 9)])),
        );
        file.gives("death_saves", death_saves(0, 0));

        file.gives(
            "to_hit(1d20, 7, 15)",
            weighted([("miss", 7), ("hit", 12), ("critical", 1)]),
        );
        file.gives(
            "to_hit(1d20, 30, 15)",
            weighted([("miss", 1), ("hit", 18), ("critical", 1)]),
        );
        file.gives(
            "to_hit(1d20, 0, 30)",
            weighted([("miss", 19), ("critical", 1)]),
        );
        file.gives(
            r#"damage("critical", 1d4, -3)"#,
            total(2, 4).map(|dice| (dice - 3).max(0)),
        );
        let with_advantage = weighted([(0, 7 * 7), (1, 19 * 19 - 7 * 7), (2, 400 - 19 * 19)]);
        file.gives(
            "attack_with(advantage, 7, 15, 1d8, 4)",
            with_advantage.then(|times| damage(times, 8, 4)),
        );

        let attack = times_rolled().then(|times| damage(times, 8, 4));
        file.gives(
            "rounds_to_kill(59, repeat(2, attack(7, 15, 1d8, 4)))",
            rolls_to_reach(59, &attack.plus(&attack)),
        );
        file.gives("rounds_to_kill(7, 1d6)", rolls_to_reach(7, &die(6)));
        file.gives("attack(7, 15, 1d8, 4)", attack);
        let sneak_attack = |first, second| {
            let first_hit = if first > 0 { first } else { second };
            damage(first, 8, 4)
                .plus(&damage(second, 8, 4))
                .plus(&total(3 * first_hit, 6))
        };
        file.gives(
            "sneak_attack(2, 7, 15, 1d8, 4, 3d6)",
            times_rolled().then(|first| times_rolled().then(|second| sneak_attack(first, second))),
        );
    });
}
