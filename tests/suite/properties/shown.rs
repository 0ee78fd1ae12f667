//! What must hold for every view of a traced roll. The fuzz targets use this too.

use dicevm::{Outcome, Roll};

pub fn check(roll: &Roll) {
    let program = roll.program();
    let outcome = roll.outcome();
    let shown = roll.to_string();
    let mut pieces = String::new();
    roll.for_each_piece(|piece| pieces += &piece.to_string());
    assert!(
        !pieces.is_empty() && pieces == roll.text(),
        "{roll} is not {pieces}"
    );
    let fraction = shown
        .rsplit_once(&format!("{pieces} = "))
        .unwrap()
        .1
        .parse()
        .ok()
        .filter(|_| program.may_end_on_fraction());
    match fraction {
        Some(fraction) => {
            assert!(
                (roll.value() - 0.005_1..=roll.value() + 0.005_1).contains(&fraction)
                    || roll.value().abs() > 1e12
            )
        }
        None => assert!(shown.ends_with(&format!("{pieces} = {outcome}")), "{roll}"),
    }
    assert!(
        roll.value().floor() == roll.total() as f64 || roll.value().abs() > 1e12,
        "{roll}"
    );
    assert!(
        ![shown, roll.markdown()].concat().contains(char::is_control),
        "{roll}"
    );
    let shares = roll
        .totals_by_label()
        .into_iter()
        .map(|(_, share)| i128::from(share));
    assert_eq!(shares.sum::<i128>(), roll.total().into(), "{roll}");

    assert!(
        is_total_of(roll.total(), &outcome),
        "{roll} has the total {}",
        roll.total()
    );
    if program.has_plain_total() {
        assert_eq!(
            (outcome, roll.tree().total()),
            (roll.true_total().into(), Some(roll.total())),
            "{roll}"
        );
    }
    assert!(
        roll.tree()
            .total()
            .is_none_or(|total| total == roll.total()),
        "{roll}"
    );
    assert!(
        roll.values()
            .is_none_or(|values| sum(&values) == roll.total().into()),
        "{roll}"
    );

    let source = program.source();
    assert!(
        roll.terms()
            .iter()
            .all(|term| source.get(term.span()).is_some()),
        "{roll}"
    );
    let mut nodes = vec![roll.tree()];
    while let Some(node) = nodes.pop() {
        assert!(
            !node.kind().name().is_empty() && source.get(node.span()).is_some(),
            "{roll}"
        );
        if let (Some(values), Some(total)) = (node.values(), node.total()) {
            assert_eq!(
                sum(&values),
                total.into(),
                "{} in {roll}",
                node.kind().name()
            );
        }
        nodes.extend(node.children());
    }
}

fn sum(values: &[i64]) -> i128 {
    values.iter().copied().map(i128::from).sum()
}

fn is_total_of(total: i64, outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Number(number) => *number == total,
        Outcome::List(values) => sum(values) == total.into() && values.is_sorted_by(|a, b| a >= b),
        Outcome::Record(fields) => fields
            .first()
            .map_or(total == 0, |(_, first)| is_total_of(total, first)),
        Outcome::Fraction(fraction) => fraction.floor() == total,
        _word => total >= 0,
    }
}
