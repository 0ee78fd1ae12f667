//! What an editor needs to know of a sheet: its parts, its prompts, and the values that are typed for its parameters.

use dicevm::{ParamValue, Sheet};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::json::{self, Fallible, Thrown};
use crate::programs::compiler;

/// One more than a report takes, so that a longer sweep is refused there.
const MAX_VALUES: usize = 10_001;

#[wasm_bindgen]
pub fn read_sheet(text: &str, settings: &str) -> Fallible<String> {
    let Sheet {
        definitions, rolls, ..
    } = Sheet::read(text, &compiler(settings)?);
    // The rolls are in order, so each count of UTF-16 units goes on from the last.
    let mut counted_bytes = 0;
    let mut start = 0;
    let roll = |roll: &dicevm::SheetRoll| {
        start += text[counted_bytes..roll.start].encode_utf16().count();
        counted_bytes = roll.start;
        json!({"name": roll.name, "text": roll.text, "start": start, "fault": roll.fault})
    };
    Ok(json::write(
        &json!({"definitions": definitions, "rolls": rolls.iter().map(roll).collect::<Vec<_>>()}),
    ))
}

#[wasm_bindgen]
pub fn prompts(text: &str, settings: &str) -> Fallible<String> {
    let prompts = compiler(settings)?.prompts(text);
    let prompts = prompts.map_err(|error| Thrown::of(&error, text))?;
    let prompts: Vec<_> = prompts
        .iter()
        .map(|prompt| json!({"name": prompt.name, "answers": prompt.answers}))
        .collect();
    Ok(json::write(&prompts))
}

#[wasm_bindgen]
pub fn read_sweep(name: &str, typed: &str) -> Fallible<String> {
    let refused = |reason: String| Thrown::new("invalid", &reason);
    let value: ParamValue = typed.parse().map_err(refused)?;
    if let Some(advice) = value.dashed_range(name) {
        return Err(refused(advice));
    }
    let numbers = value.numbers().map(|number| number.to_string());
    let texts: Vec<_> = numbers
        .chain(value.dice().to_vec())
        .take(MAX_VALUES)
        .collect();
    Ok(json::write(&value.is_swept().then_some(texts)))
}
