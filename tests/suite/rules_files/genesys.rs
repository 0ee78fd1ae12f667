use std::collections::BTreeMap;

use super::RulesFile;
use super::odds::{Odds, sure, weighted};

// A letter for each symbol: success, advantage, Triumph, failure, threat and Despair.
const BOOST: &str = "- - s sa aa a";
const ABILITY: &str = "- s s ss a a sa aa";
const PROFICIENCY: &str = "- s s ss ss a sa sa sa aa aa T";
const SETBACK: &str = "- - f f t t";
const DIFFICULTY: &str = "- f ff t t t tt ft";
const CHALLENGE: &str = "- f f ff ff t t ft ft tt tt D";

type Symbols = BTreeMap<&'static str, i64>;

fn with_face(mut symbols: Symbols, face: &str) -> Symbols {
    for (field, sum) in &mut symbols {
        let (raises, lowers) = match *field {
            "success" => ("sT", "fD"),
            "advantage" => ("a", "t"),
            "triumph" => ("T", ""),
            _ => ("D", ""),
        };
        *sum += face
            .chars()
            .map(|letter| i64::from(raises.contains(letter)) - i64::from(lowers.contains(letter)))
            .sum::<i64>();
    }
    symbols
}

/// The net symbols of some dice. A result has the rare fields of every die that its text names, even if none is rolled.
fn net(dice: &[&str], rare_fields: &[&'static str]) -> Odds<Symbols> {
    let nothing: Symbols = ["success", "advantage"]
        .iter()
        .chain(rare_fields)
        .map(|&field| (field, 0))
        .collect();
    dice.iter().fold(sure(nothing), |odds, die| {
        let chance = 1.0 / die.split(' ').count() as f64;
        odds.then(|symbols| {
            die.split(' ')
                .map(|face| (with_face(symbols.clone(), face), chance))
                .collect()
        })
    })
}

fn verdict(symbols: Symbols) -> BTreeMap<&'static str, &'static str> {
    let task = if symbols["success"] > 0 {
        "success"
    } else {
        "failure"
    };
    let side = ["threat", "neither", "advantage"][(symbols["advantage"].signum() + 1) as usize];
    [("task", task), ("side", side)].into()
}

#[test]
fn every_definition_has_the_right_odds() {
    RulesFile::test("genesys.dice", |file| {
        for (name, die) in [
            ("boost", BOOST),
            ("ability", ABILITY),
            ("setback", SETBACK),
            ("difficulty", DIFFICULTY),
        ] {
            file.gives(name, net(&[die], &[]));
        }
        file.gives("proficiency", net(&[PROFICIENCY], &["triumph"]));
        file.gives("challenge", net(&[CHALLENGE], &["despair"]));
        file.gives(
            "skill_dice(1, 3)",
            net(&[ABILITY, ABILITY, PROFICIENCY], &["triumph"]),
        );
        file.gives(
            "opposition(3, 1)",
            net(&[DIFFICULTY, DIFFICULTY, CHALLENGE], &["despair"]),
        );
        file.gives(
            "opposition(1, 2)",
            net(&[DIFFICULTY, CHALLENGE], &["despair"]),
        );
        file.gives(
            "opposition(1, 3)",
            net(&[CHALLENGE, CHALLENGE], &["despair"]),
        );

        let check = net(
            &[ABILITY, PROFICIENCY, PROFICIENCY, DIFFICULTY, DIFFICULTY],
            &["triumph"],
        );
        file.gives("verdict(check(3, 2, 2))", check.map(verdict));
        let wounds = |symbols: Symbols| {
            if symbols["success"] > 2 {
                symbols["success"] - 2
            } else {
                0
            }
        };
        file.gives("wounds(check(3, 2, 2), 3, 5)", check.map(wounds));
        file.gives("wounds(ability, 7, 2)", weighted([(0, 4), (6, 3), (7, 1)]));
        file.gives("check(3, 2, 2)", check);
    });
}
