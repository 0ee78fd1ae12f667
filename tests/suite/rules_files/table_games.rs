//! Call of Cthulhu, Savage Worlds, Fate, Shadowrun and the random tables.

use std::cmp::Ordering;

use serde::Serialize;

use super::RulesFile;
use super::odds::{Odds, die, faces, sure, total, weighted};

fn percentile(bonus: i64) -> Odds<i64> {
    die(10).then(|unit| {
        faces(1 + bonus.abs(), 10).map(|tens| {
            let rolls = tens.iter().map(|ten| match 10 * (ten - 1) + unit - 1 {
                0 => 100,
                roll => roll,
            });
            if bonus < 0 { rolls.max() } else { rolls.min() }.unwrap()
        })
    })
}

#[test]
fn call_of_cthulhu_has_the_right_odds() {
    RulesFile::test("cthulhu.dice", |file| {
        for bonus in -2..=2 {
            file.gives(&format!("percentile({bonus})"), percentile(bonus));
        }
        let names = [
            "fumble",
            "failure",
            "success",
            "hard success",
            "extreme success",
            "critical",
        ];
        let at_40 = weighted([(0, 5), (1, 55), (2, 20), (3, 12), (4, 7), (5, 1)]);
        let at_60 = weighted([(0, 1), (1, 39), (2, 30), (3, 18), (4, 11), (5, 1)]);
        file.gives("level(1d100, 40)", at_40.clone());
        file.gives("check(60)", at_60.map(|level| names[level]));
        let level_at_60 = |roll| {
            [99, 60, 30, 12, 1]
                .iter()
                .filter(|&&most| roll <= most)
                .count()
        };
        file.gives(
            "check_with(1, 60)",
            percentile(1).map(|roll| names[level_at_60(roll)]),
        );
        let winner = |mine: usize, theirs: usize| match mine.cmp(&theirs) {
            _ if mine < 2 && theirs < 2 => "neither",
            Ordering::Less => "loss",
            Ordering::Equal | Ordering::Greater => "win",
        };
        file.gives(
            "opposed(60, 40)",
            at_60.then(|mine| at_40.map(|theirs| winner(mine, theirs))),
        );
        file.is_worth("sanity_loss(55, 1, 1d6)", 0.55 + 0.45 * 3.5);
        file.is_worth("improvement(70)", 0.3 * 5.5);
        file.is_worth("improvement(99)", 0.05 * 5.5);
    });
}

/// A die that aces, as far as a total of 60, which stands for any more.
fn ace(sides: i64) -> Odds<i64> {
    let step = |sum: i64| match sum % sides {
        0 if sum < 60 => die(sides).map(|face| (sum + face).min(60)),
        _ => sure(sum),
    };
    (0..60).fold(sure(0), |odds, _| odds.then(step))
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Harm {
    wounds: i64,
    shaken: i64,
}

#[test]
fn savage_worlds_has_the_right_odds() {
    RulesFile::test("savage-worlds.dice", |file| {
        file.is_worth("ace(8)", 4.5 * 8.0 / 7.0);
        let best = ace(8).then(|own| ace(6).map(|wild| own.max(wild)));
        file.gives("min(trait(8), 60)", best.clone());
        file.gives(
            "successes(1d12, 4)",
            weighted([(0, 3), (1, 4), (2, 4), (3, 1)]),
        );
        let result = |total| match total {
            1 => "critical failure",
            2..=4 => "failure",
            5..=8 => "success",
            _ => "raise",
        };
        file.gives("test(8, -1)", best.map(result));
        let harm = |damage: i64| Harm {
            wounds: ((damage - 5) / 4).clamp(0, 4),
            shaken: (damage >= 5).into(),
        };
        file.gives("harm(1d30, 5)", die(30).map(harm));
        let damage = ace(8).plus(&ace(6));
        let dealt = best
            .map(|total| (total >= 6, total >= 10))
            .then(|hit| match hit {
                (false, _) => sure(0),
                (true, false) => damage.clone(),
                (true, true) => damage.plus(&ace(6)),
            });
        file.gives("attack(8, 6, 8, 6, 5)", dealt.map(harm));
    });
}

/// The chance to win a contest from these scores, where an exchange gives these `shifts`.
fn contest(shifts: &Odds<i64>, won: i64, lost: i64) -> f64 {
    if won >= 3 || lost >= 3 {
        return f64::from(won >= 3);
    }
    let victories = shifts.map(|shifts| shifts.signum() * if shifts.abs() >= 3 { 2 } else { 1 });
    let decisive = victories.0.iter().filter(|&(&gain, _)| gain != 0);
    let wins = decisive
        .map(|(&gain, chance)| chance * contest(shifts, won + gain.max(0), lost - gain.min(0)));
    wins.sum::<f64>() / (1.0 - victories.0[&0])
}

#[test]
fn fate_has_the_right_odds() {
    RulesFile::test("fate.dice", |file| {
        file.gives("effort(2)", total(4, 3).map(|sum| sum - 6));
        file.gives(
            "ladder(d{-3, 0, 4, 9})",
            weighted([
                ("Terrible", 1),
                ("Mediocre", 1),
                ("Great", 1),
                ("Legendary", 1),
            ]),
        );
        let outcomes = weighted([
            ("fail", 31),
            ("tie", 19),
            ("success", 26),
            ("success with style", 5),
        ]);
        file.gives("outcome(4dF)", outcomes.clone());
        file.gives("overcome(2, 2)", outcomes);
        let shifts = total(8, 3).map(|sum| sum - 15);
        file.gives("attack(3, 2)", shifts.map(|shifts| shifts.max(0)));
        file.is_worth("contest(3, 2)", contest(&shifts, 0, 0));
    });
}

#[test]
fn shadowrun_has_the_right_odds() {
    let hits_in = |faces: &[i64]| faces.iter().filter(|&&face| face >= 5).count() as i64;
    let hits = |dice| faces(dice, 6).map(|faces| hits_in(&faces));
    RulesFile::test("shadowrun.dice", |file| {
        file.gives("hits(5)", hits(5));
        file.is_worth("edge_hits(5)", 5.0 * 0.4);
        let result = |faces: Vec<i64>| {
            let is_glitch = faces.iter().filter(|&&face| face == 1).count() > 3;
            match (is_glitch, hits_in(&faces)) {
                (false, 2..) => "success",
                (false, _) => "failure",
                (true, 0) => "critical glitch",
                (true, 1) => "glitch",
                (true, _) => "success with a glitch",
            }
        };
        file.gives("test(6, 2)", faces(6, 6).map(result));
        file.gives(
            "opposed(6, 3, 4)",
            hits(6).then(|mine| hits(4).map(|theirs| (mine.min(3) - theirs).max(0))),
        );
        file.gives("extended(4, 4)", hits(10).map(|hits| i64::from(hits >= 4)));
    });
}

#[test]
fn the_random_tables_have_the_right_odds() {
    RulesFile::test("tables.dice", |file| {
        file.gives(
            "weather",
            weighted([
                ("clear", 2),
                ("cloudy", 1),
                ("rain", 1),
                ("fog", 1),
                ("storm", 1),
            ]),
        );
        file.gives(
            "encounter",
            weighted([
                ("dragon", 1),
                ("bandits", 9),
                ("nothing", 16),
                ("merchants", 9),
                ("unicorn", 1),
            ]),
        );
        file.gives("gem", weighted([("agate", 1), ("garnet", 1), ("opal", 1)]));
        file.gives(
            "loot.item",
            weighted([
                ("gold", 9),
                ("agate", 2),
                ("garnet", 2),
                ("opal", 2),
                ("potion", 3),
            ]),
        );
        file.is_worth("loot.amount", (3.0 * 7.0 + 2.0 + 1.5) / 6.0);
        file.is_worth("count(hoard == \"map\")", 0.5);
        file.gives(
            "digits",
            die(6).then(|ten| die(6).map(|unit| 10 * ten + unit)),
        );
    });
}
