use serde::Serialize;

use super::RulesFile;
use super::odds::{Odds, faces, sure, weighted};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Armies {
    attackers: i64,
    defenders: i64,
}

fn armies(attackers: i64, defenders: i64) -> Armies {
    Armies {
        attackers,
        defenders,
    }
}

fn losses(attackers: i64, defenders: i64) -> Odds<Armies> {
    let defence = faces(defenders.min(2), 6);
    faces(attackers.min(3), 6).then(|attack| {
        defence.map(|defence| {
            let wins = attack
                .iter()
                .zip(&defence)
                .filter(|(attack, defence)| attack > defence)
                .count() as i64;
            armies(attack.len().min(defence.len()) as i64 - wins, wins)
        })
    })
}

fn battle(attackers: i64, defenders: i64) -> Odds<Armies> {
    if attackers == 0 || defenders == 0 {
        return sure(armies(attackers, defenders));
    }
    losses(attackers, defenders)
        .then(|lost| battle(attackers - lost.attackers, defenders - lost.defenders))
}

/// How many territories of two armies fall.
fn march(attackers: i64, territories: i64) -> Odds<i64> {
    if territories == 0 {
        return sure(0);
    }
    battle(attackers, 2).then(|left| match left.attackers {
        0 => sure(0),
        survivors => march(survivors - 1, territories - 1).map(|later| later + 1),
    })
}

#[test]
fn every_definition_has_the_right_odds() {
    RulesFile::test("risk.dice", |file| {
        file.gives(
            "losses(9, 9)",
            weighted([
                (armies(0, 2), 2890),
                (armies(1, 1), 2611),
                (armies(2, 0), 2275),
            ]),
        );
        file.gives(
            "losses(1, 2)",
            weighted([(armies(0, 1), 55), (armies(1, 0), 161)]),
        );
        file.gives("battle(6, 5)", battle(6, 5));
        file.gives("conquers(1, 1)", weighted([(1, 15), (0, 21)]));
        file.gives(
            "conquers(4, 3)",
            battle(4, 3).map(|left| i64::from(left.attackers > 0)),
        );
        file.gives("march(6, 3, 2)", march(6, 3));
    });
}
