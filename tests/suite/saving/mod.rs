//! Configs and save games.

mod programs;
mod rollers;

use std::fmt::Debug;

use dicevm::{Dialect, Engine, Limits};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// A value with a field after it, which shows whether too much or too little was read.
#[derive(Serialize, Deserialize)]
struct Save<T> {
    value: T,
    turn: u32,
}

/// serde reads a tagged enum into a buffer first, and then no longer knows the format.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged<T> {
    Save(Save<T>),
}

fn through_cbor<T: Serialize, U: DeserializeOwned>(value: &T) -> U {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).unwrap();
    ciborium::from_reader(&bytes[..]).unwrap()
}

/// What comes back from each format.
fn copies<T: Serialize + DeserializeOwned>(value: &T) -> [T; 5] {
    let save = Save { value, turn: 7 };
    let Tagged::Save(tagged) = through_cbor(&Tagged::Save(Save { value, turn: 7 }));
    let saves: [Save<T>; 5] = [
        serde_json::from_str(&serde_json::to_string(&save).unwrap()).unwrap(),
        toml::from_str(&toml::to_string(&save).unwrap()).unwrap(),
        postcard::from_bytes(&postcard::to_allocvec(&save).unwrap()).unwrap(),
        through_cbor(&save),
        tagged,
    ];
    saves.map(|save| {
        assert_eq!(save.turn, 7);
        save.value
    })
}

fn assert_survives<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) {
    for copy in copies(value) {
        assert_eq!(&copy, value);
    }
}

fn refusal<T: DeserializeOwned + Debug>(json: serde_json::Value) -> String {
    serde_json::from_value::<T>(json).unwrap_err().to_string()
}

#[test]
fn settings_survive_every_format() {
    assert_survives(&Limits::default());
    assert_survives(&Limits::public_bot());
    Dialect::ALL.iter().for_each(assert_survives);
    Engine::ALL.iter().for_each(assert_survives);
}

#[test]
fn a_config_gives_only_the_limits_that_it_changes() {
    assert_eq!(
        toml::from_str::<Limits>("dice = 50").unwrap(),
        Limits::default().with_dice(50)
    );
}

#[test]
fn a_mistaken_setting_is_named() {
    assert!(refusal::<Limits>(json!({"dise": 50})).contains("unknown field `dise`"));
    assert!(refusal::<Limits>(json!({"dice": -1})).contains("-1"));
    assert!(refusal::<Dialect>(json!("klingon")).contains("there are standard"));
    assert!(refusal::<Engine>(json!("steam")).contains("there is no engine `steam`"));
}

#[cfg(feature = "cli")]
#[test]
fn an_error_serialises_as_the_command_writes_it() {
    for text in [
        "２d６ + 1/0",
        "1d6 +",
        "@missing",
        "2000000d6",
        "1d6/(1d1-1)",
    ] {
        let error = dicevm::compile(text)
            .and_then(|program| dicevm::Roller::seeded(1).trace(&program))
            .unwrap_err();
        let output = assert_cmd::cargo_bin_cmd!("dicevm")
            .args(["roll", "--format", "json", text])
            .output()
            .unwrap();
        let line: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            serde_json::to_value(&error).unwrap(),
            line["error"],
            "{text}"
        );
    }
}
