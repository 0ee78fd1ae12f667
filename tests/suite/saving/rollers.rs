//! A roller that is cloned, or saved and restored.

use dicevm::{Compiler, Roller, RollerState, compile};
use serde::Deserialize;
use serde_json::json;

use super::{copies, refusal};

/// Rolls in every way, with fills that end in the middle of a block.
fn play(roller: &mut Roller) -> Vec<i64> {
    let mut seen = Vec::new();
    for (text, rolls) in [
        ("1d20", 1),
        ("4d6kh3", 300),
        ("8d6!", 1_000),
        ("4d6!uo", 7),
        ("2000d6kh5", 3),
    ] {
        let program = compile(text).unwrap();
        let mut totals = vec![0; rolls];
        roller.fill(&program, &mut totals).unwrap();
        seen.extend(totals);
        seen.extend([
            roller.roll(&program).unwrap(),
            roller.trace(&program).unwrap().total(),
        ]);
    }
    seen
}

#[test]
fn a_used_roller_and_its_copies_go_on_alike() {
    copies_go_on_alike(Roller::seeded(3));
    copies_go_on_alike(Roller::from_key([3; 32]));
    copies_go_on_alike(Roller::new());
}

fn copies_go_on_alike(mut roller: Roller) {
    let failing = Compiler::new().compile("1d6/(1d2-1)").unwrap();
    let mut last = Vec::new();
    for _ in 0..3 {
        let mut others = Vec::from(copies(&roller));
        others.extend([
            roller.clone(),
            Roller::from_state(roller.state().to_string().parse().unwrap()),
        ]);
        let expected = play(&mut roller);
        assert_ne!(expected, last);
        for mut other in others {
            assert_eq!(play(&mut other), expected);
        }
        last = expected;
        assert!(roller.fill(&failing, &mut [0; 100]).is_err());
    }
}

#[derive(Deserialize)]
struct Fixture {
    roller: Roller,
    d100s: Vec<i64>,
}

/// The roller in the file must be `expected`, be written as the file has it, and roll the file's dice.
fn check_fixture(path: &str, expected: &Roller) {
    let text = std::fs::read_to_string(path).unwrap();
    let Fixture { mut roller, d100s } = serde_json::from_str(&text).unwrap();
    assert_eq!(roller.state(), expected.state());
    assert!(text.contains(&roller.state().to_string()));
    let d100 = compile("1d100").unwrap();
    assert_eq!(d100s, [(); 8].map(|()| roller.roll(&d100).unwrap()));
}

#[test]
fn a_state_of_version_1_still_gives_its_dice() {
    check_fixture("tests/formats/roller-1.json", &Roller::seeded(42));
}

#[test]
fn a_state_of_version_2_still_gives_its_dice() {
    let mut expected = Roller::from_key(std::array::from_fn(|index| index as u8));
    expected.roll(&compile("3d6 + 1d4 + 1d8").unwrap()).unwrap();
    check_fixture("tests/formats/roller-2.json", &expected);
}

#[test]
fn a_roller_with_a_key_is_restored_at_every_place_in_a_block() {
    let die = compile("1d1000000000000").unwrap();
    let mut roller = Roller::from_key([9; 32]);
    for _ in 0..100 {
        let mut restored = Roller::from_state(roller.state().to_string().parse().unwrap());
        assert_eq!(restored.state(), roller.state());
        assert_eq!(restored.roll(&die), roller.roll(&die));
    }
}

#[test]
fn any_cut_or_changed_character_is_refused() {
    changes_are_refused(&Roller::seeded(1).state().to_string());
    changes_are_refused(&Roller::from_key([0xa7; 32]).state().to_string());
}

fn changes_are_refused(state: &str) {
    for at in 0..state.len() {
        assert!(state[..at].parse::<RollerState>().is_err());
        for character in "0123456789abcdef-+é".chars() {
            let changed = format!("{}{character}{}", &state[..at], &state[at + 1..]);
            assert_eq!(
                changed.parse::<RollerState>().is_ok(),
                changed == state,
                "{changed}"
            );
        }
    }
}

#[test]
fn a_refusal_says_why() {
    let state = Roller::seeded(1).state().to_string();
    let why = |text: &str| refusal::<Roller>(json!(text));
    assert!(why("dicevm-roller-3-anything").contains("version 3, which is newer"));
    assert!(why("dicevm-roller-2-anything").contains("cut or altered"));
    assert!(why(&state[..30]).contains("cut or altered"));
    assert!(why(&format!("{}00000000", &state[..state.len() - 8])).contains("checksum"));
    assert!(why("1d20").contains("not a roller's state"));
    assert!(refusal::<Roller>(json!(42)).contains("expected a string"));
}

#[test]
fn a_state_may_be_pasted_untidily() {
    let state = Roller::seeded(1).state();
    assert_eq!(
        format!("\u{feff} {}\r\n", state.to_string().to_uppercase()).parse(),
        Ok(state)
    );
}
