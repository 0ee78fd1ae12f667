//! Any roll replays from its faces, its totals by label add up, and its nodes have one number each.

use std::cell::Cell;

use dicevm::{Outcome, Roll, Roller, compile};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::{Batch, for_programs};
use crate::generate::Family::{Mixed, Notation, Rules, Tabletop};

fn assert_adds_up(roll: &Roll) {
    let shares = roll
        .totals_by_label()
        .into_iter()
        .map(|(_, share)| i128::from(share));
    assert_eq!(shares.sum::<i128>(), roll.total().into(), "{roll}");
}

fn assert_outcomes_are_totals(roll: &Roll) {
    let mut nodes = vec![roll.tree()];
    while let Some(node) = nodes.pop() {
        if let Some(outcome @ (Outcome::Number(_) | Outcome::Fraction(_))) = node.outcome() {
            assert_eq!(Some(outcome), node.total().map(Outcome::Number), "{roll}");
        }
        nodes.extend(node.children());
    }
}

#[test]
fn any_roll_replays_from_its_faces() {
    let batches = [
        Batch::large(Notation, 3_000),
        Batch::large(Rules, 700),
        Batch::large(Mixed, 700),
        Batch::large(Tabletop, 1_500),
    ];
    let coverage = for_programs(&batches, 0.8, |program| {
        let mut roller = Roller::seeded(1);
        let mut rolls = vec![roller.trace(program), roller.trace(program)];
        if !program.disassemble().contains("wild") {
            rolls.extend([roller.trace_min(program), roller.trace_max(program)]);
        }
        for roll in rolls.iter().flatten() {
            let again = roller.trace_faces(program, &roll.faces()).unwrap();
            assert_eq!(
                serde_json::to_value(&again).unwrap(),
                serde_json::to_value(roll).unwrap()
            );
            assert_eq!(again.markdown(), roll.markdown());
            assert_adds_up(roll);
            assert_outcomes_are_totals(roll);
        }
        rolls[0].is_ok()
    });
    assert_eq!(coverage.missing_forms(), [""; 0]);
}

#[test]
fn labels_on_any_parentheses_add_up_to_the_total() {
    let shared_out = Cell::new(0);
    for family in [Notation, Rules, Mixed] {
        Batch::large(family, 1_500).run(|sample, _| {
            let mut labels = ["[a]", "", "[b]", "", "[c]"].into_iter().cycle();
            let labelled = |piece: &str| {
                piece.to_owned()
                    + if piece.ends_with(')') {
                        labels.next().unwrap()
                    } else {
                        ""
                    }
            };
            let text: String = sample.text.split_inclusive(')').map(labelled).collect();
            if let Ok(roll) = sample
                .compiler()
                .compile(&text)
                .and_then(|program| Roller::seeded(1).trace(&program))
            {
                assert_adds_up(&roll);
                shared_out
                    .update(|count| count + usize::from(roll.totals_by_label()[0].0.is_some()));
            }
        });
    }
    assert!(shared_out.get() > 100, "{shared_out:?}");
}

/// A random weighted sum of dice that always show 1, with what it gives to the labels `a` and `b`, and to neither.
fn weighted_sum(rng: &mut StdRng, depth: u32) -> (String, [i64; 3]) {
    let (mut text, mut shares) = match rng.random_range(0..if depth == 0 { 2 } else { 5 }) {
        kind @ 0..2 => {
            let number = rng.random_range(1..9);
            (format!("{number}{}", ["d1", ""][kind]), [0, 0, number])
        }
        kind @ 2..4 => {
            let (left, ours) = weighted_sum(rng, depth - 1);
            let (right, theirs) = weighted_sum(rng, depth - 1);
            let (symbol, sign) = [("+", 1), ("-", -1)][kind - 2];
            (
                format!("({left} {symbol} {right})"),
                std::array::from_fn(|label| ours[label] + sign * theirs[label]),
            )
        }
        _ => {
            let (inner, shares) = weighted_sum(rng, depth - 1);
            (format!("(3 * {inner})"), shares.map(|share| 3 * share))
        }
    };
    if let label @ 0..2 = rng.random_range(0..5) {
        text += ["[a]", "[b]"][label];
        shares[label] += std::mem::take(&mut shares[2]);
    }
    (text, shares)
}

#[test]
fn each_label_of_a_weighted_sum_has_its_own_share() {
    let mut rng = StdRng::seed_from_u64(1);
    for _ in 0..2_000 {
        let (text, expected) = weighted_sum(&mut rng, 4);
        let roll = Roller::seeded(1).trace(&compile(&text).unwrap()).unwrap();
        let totals = roll.totals_by_label();
        let share = |label| {
            totals
                .iter()
                .find(|total| total.0 == label)
                .map_or(0, |total| total.1)
        };
        assert_eq!([Some("a"), Some("b"), None].map(share), expected, "{text}");
    }
}
