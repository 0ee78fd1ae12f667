//! The small parts of the API that spare a host some code.

use dicevm::{DefaultGenerator, Distribution, Generator, Limits, Roller, compile};

fn odds(text: &str) -> Distribution {
    compile(text).unwrap().distribution().unwrap()
}

fn assert_close(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() <= 1e-12 * expected,
        "{found} is not {expected}"
    );
}

#[test]
fn cumulative_chances_are_sums_of_the_listed_ones_however_faint() {
    for odds in ["100d6", "1d6*10 - 1d4", "7"].map(odds) {
        for total in -10..610 {
            assert_close(odds.at_least(total), odds.within(total..=i64::MAX));
            assert_close(odds.at_most(total), odds.within(i64::MIN..=total));
        }
    }
    assert_close(odds("100d6").at_least(600), 6_f64.powi(-100));
}

#[test]
fn a_contest_counts_every_pair_of_totals() {
    let rolls = [
        "3d6",
        "1d20",
        "1d4*5",
        "10",
        "-1d4",
        "30d2",
        "-9223372036854775807-1",
    ]
    .map(odds);
    for ours in &rolls {
        for theirs in &rolls {
            let chance = |holds: fn(&i64, &i64) -> bool| -> f64 {
                let pairs = ours
                    .pmf()
                    .iter()
                    .flat_map(|our| theirs.pmf().iter().map(move |their| (our, their)));
                pairs
                    .filter(|(our, their)| holds(&our.0, &their.0))
                    .map(|(our, their)| our.1 * their.1)
                    .sum()
            };
            let contest = ours.against(theirs);
            assert_close(contest.beats, chance(i64::gt));
            assert_close(contest.ties, chance(i64::eq));
            assert_close(contest.loses, chance(i64::lt));
        }
    }
}

#[test]
fn a_boxed_generator_rolls_as_the_one_inside() {
    fn play<G: Generator>(mut roller: Roller<G>) -> ([i64; 300], i64) {
        let program = compile("8d6!").unwrap();
        let mut totals = [0; 300];
        roller.fill(&program, &mut totals).unwrap();
        (totals, roller.roll(&program).unwrap())
    }
    let boxed: Box<dyn Generator + Send> = Box::new(DefaultGenerator::seeded(9));
    assert_eq!(play(Roller::from_generator(boxed)), play(Roller::seeded(9)));
}

#[test]
fn each_setter_sets_its_own_limit() {
    let limits = Limits::default()
        .with_length(1)
        .with_nesting(2)
        .with_expansion(3)
        .with_dice(4)
        .with_steps(5);
    let Limits {
        length,
        nesting,
        expansion,
        dice,
        steps,
        odds_work,
        odds_memory,
        ..
    } = limits.with_odds_work(6).with_odds_memory(7);
    assert_eq!(
        (
            length,
            nesting,
            expansion,
            dice,
            steps,
            odds_work,
            odds_memory
        ),
        (1, 2, 3, 4, 5, 6, 7)
    );
}
