//! The games with choices. Each is solved here by plain recursion.

use std::collections::BTreeMap;

use super::RulesFile;
use super::odds::{Odds, die, faces, sure};

fn mean_of<T>(odds: &Odds<T>, mut worth: impl FnMut(&T) -> f64) -> f64 {
    odds.0
        .iter()
        .map(|(outcome, chance)| chance * worth(outcome))
        .sum()
}

fn count(dice: &[i64], face: i64) -> i64 {
    dice.iter().filter(|&&die| die == face).count() as i64
}

#[test]
fn pig() {
    const GOAL: usize = 8;
    let mut turn: Vec<f64> = (0..70).map(f64::from).collect();
    for held in (0..60).rev() {
        turn[held] = turn[held].max(turn[held + 2..=held + 6].iter().sum::<f64>() / 6.0);
    }
    // The chance that the player whose turn it is wins, by their score, the other's, and what they hold.
    let mut wins = [[[1.0; 2 * GOAL]; GOAL]; GOAL];
    for _ in 0..500 {
        for (own, other) in (0..GOAL * GOAL).map(|index| (index / GOAL, index % GOAL)) {
            for held in 0..GOAL - own {
                let scoring: f64 = wins[own][other][held + 2..=held + 6].iter().sum();
                let rolling = (scoring + 1.0 - wins[other][own][0]) / 6.0;
                let stopping = if held == 0 {
                    0.0
                } else {
                    1.0 - wins[other][own + held][0]
                };
                wins[own][other][held] = rolling.max(stopping);
            }
        }
    }
    RulesFile::test("pig.dice", |file| {
        file.is_worth("turn", turn[0]);
        file.is_worth("race(8)", wins[0][0][0]);
    });
}

/// The mean `score` of the last of so many `throws` of five dice, if the best dice are held each time.
fn best_box(throws: usize, score: impl Fn(&[i64]) -> i64) -> f64 {
    let fresh: Vec<_> = (0..=5).map(|dice| faces(dice, 6)).collect();
    let hands = || fresh[5].0.keys();
    let mut worths: BTreeMap<_, _> = hands()
        .map(|hand| (hand.clone(), score(hand) as f64))
        .collect();
    for _ in 1..throws {
        let after_holding = |held: &Vec<i64>| {
            mean_of(&fresh[5 - held.len()], |thrown| {
                let mut hand = [&held[..], thrown].concat();
                hand.sort_by(|one, other| other.cmp(one));
                worths[&hand]
            })
        };
        let holds: BTreeMap<_, _> = fresh
            .iter()
            .flat_map(|odds| odds.0.keys())
            .map(|held| (held, after_holding(held)))
            .collect();
        let best = |hand: &[i64]| {
            let subset = |mask: u32| -> Vec<i64> {
                (0..5)
                    .filter(|place| mask >> place & 1 == 1)
                    .map(|place| hand[place])
                    .collect()
            };
            (0..32).map(|mask| holds[&subset(mask)]).fold(0.0, f64::max)
        };
        worths = hands().map(|hand| (hand.clone(), best(hand))).collect();
    }
    mean_of(&fresh[5], |hand| worths[hand])
}

#[test]
fn yahtzee() {
    let has_set =
        |hand: &[i64], sizes: &[i64]| (1..=6).any(|face| sizes.contains(&count(hand, face)));
    let has_run = |hand: &[i64], len: i64| {
        (1..=6).any(|low| (low..low + len).all(|face| hand.contains(&face)))
    };
    let total = |hand: &[i64]| hand.iter().sum::<i64>();
    RulesFile::test("yahtzee.dice", |file| {
        file.is_worth("sum(again(5d6))", best_box(2, total));
        file.is_worth("chance", best_box(3, total));
        file.is_worth("max(last_hand)", best_box(3, |hand| hand[0]));
        file.is_worth("upper(4)", best_box(3, |hand| 4 * count(hand, 4)));
        file.is_worth(
            "of_a_kind(4)",
            best_box(3, |hand| total(hand) * i64::from(has_set(hand, &[4, 5]))),
        );
        file.is_worth(
            "full_house",
            best_box(3, |hand| {
                25 * i64::from(has_set(hand, &[3]) && has_set(hand, &[2]))
            }),
        );
        file.is_worth(
            "small_straight",
            best_box(3, |hand| 30 * i64::from(has_run(hand, 4))),
        );
        file.is_worth(
            "large_straight",
            best_box(3, |hand| 40 * i64::from(has_run(hand, 5))),
        );
        file.is_worth(
            "yahtzee",
            best_box(3, |hand| 50 * i64::from(has_set(hand, &[5]))),
        );
    });
}

#[test]
fn farkle() {
    const CAP: i64 = 1_500;
    let triples = |dice: &[i64]| -> i64 {
        (1..=6)
            .map(|face| count(dice, face) / 3 * if face == 1 { 1_000 } else { 100 * face })
            .sum()
    };
    let throws: Vec<_> = (0..=6).map(|dice| faces(dice, 6)).collect();
    let mut worths = BTreeMap::<(i64, i64), f64>::new();
    for held in (0..CAP / 50).rev().map(|fifties| 50 * fifties) {
        for dice in 1..=6 {
            let rolling = mean_of(&throws[dice as usize], |throw| {
                let in_triples: i64 = (1..=6).map(|face| count(throw, face) / 3 * 3).sum();
                let mut best: f64 = 0.0;
                for ones in 0..=count(throw, 1) % 3 {
                    for fives in
                        (0..=count(throw, 5) % 3).filter(|fives| in_triples + ones + fives > 0)
                    {
                        let points = held + triples(throw) + 100 * ones + 50 * fives;
                        let left = (dice - in_triples - ones - fives + 5) % 6 + 1;
                        best = best.max(
                            worths
                                .get(&(points, left))
                                .copied()
                                .unwrap_or(points as f64),
                        );
                    }
                }
                best
            });
            worths.insert((held, dice), rolling.max(held as f64));
        }
    }
    RulesFile::test("farkle.dice", |file| {
        file.gives("throw(4).points", throws[4].map(|throw| triples(&throw)));
        file.is_worth("turn(1500)", worths[&(0, 6)]);
    });
}

fn card() -> Odds<i64> {
    die(13).map(|rank| rank.min(10))
}

fn best_total(hard: i64, has_ace: bool) -> i64 {
    if has_ace && hard <= 11 {
        hard + 10
    } else {
        hard
    }
}

fn dealer(hard: i64, has_ace: bool) -> Odds<i64> {
    match best_total(hard, has_ace) {
        total @ 17.. => sure(total),
        _ => card().then(|next| dealer(hard + next, has_ace || next == 1)),
    }
}

fn showdown(total: i64, dealer: &Odds<i64>) -> f64 {
    let winnings = |&theirs: &i64| {
        if theirs > 21 {
            1.0
        } else {
            (total - theirs).signum() as f64
        }
    };
    if total > 21 {
        -1.0
    } else {
        mean_of(dealer, winnings)
    }
}

/// The worth of each hand against one card, by its hard total and whether it has an ace that `can_be_eleven`.
fn hands_against(upcard: i64, can_be_eleven: bool) -> BTreeMap<(i64, bool), f64> {
    let dealer = dealer(upcard, upcard == 1);
    let mut worths = BTreeMap::new();
    for (hard, has_ace) in (2..=31)
        .rev()
        .flat_map(|hard| [(hard, false), (hard, true)])
    {
        let total = best_total(hard, has_ace);
        let mut worth = showdown(total, &dealer);
        if total < 21 {
            worth = worth.max(mean_of(&card(), |&next| {
                worths[&(hard + next, has_ace || can_be_eleven && next == 1)]
            }));
        }
        worths.insert((hard, has_ace), worth);
    }
    worths
}

#[test]
fn blackjack() {
    let first_cards = card().then(|one| card().map(|two| (one + two, one == 1 || two == 1)));
    let whole_hand = mean_of(&card(), |&upcard| {
        let worths = hands_against(upcard, true);
        mean_of(&first_cards, |hand| worths[hand])
    });
    RulesFile::test("blackjack.dice", |file| {
        file.gives(
            "best_total(card + 6, 1)",
            card().map(|next| best_total(next + 6, true)),
        );
        file.gives("dealer_total(1)", dealer(1, true));
        file.is_worth("showdown(18, 9)", showdown(18, &dealer(9, false)));
        file.is_worth("hard_hand(12, 3)", hands_against(3, false)[&(12, false)]);
        file.is_worth("hand", whole_hand);
    });
}
