//! Single rolls. A roll crosses as its total and its text, and is made again if its details are wanted.

use std::cell::{Cell, RefCell};

use dicevm::{Error, Program, Roll, Roller, RollerState};
use wasm_bindgen::prelude::*;

use crate::json::{self, Fallible, Thrown};
use crate::parts;
use crate::programs::with_program;

thread_local! {
    static ROLLER: RefCell<Roller> = RefCell::new(Roller::seeded(0));
    /// As it was after the last call that ended. It can be read even after a trap.
    static STATE: Cell<RollerState> = Cell::new(Roller::seeded(0).state());
}

pub fn with_roller<T>(work: impl FnOnce(&mut Roller) -> T) -> T {
    ROLLER.with_borrow_mut(|roller| {
        let result = work(roller);
        STATE.set(roller.state());
        result
    })
}

#[wasm_bindgen]
pub fn first_state(seed: Option<u64>) -> String {
    seed.map_or_else(Roller::new, Roller::seeded)
        .state()
        .to_string()
}

#[wasm_bindgen]
pub fn state_of_key(key: &[u8]) -> Fallible<String> {
    let key = key
        .try_into()
        .map_err(|_| Thrown::new("invalid", "a key has 32 bytes"))?;
    Ok(Roller::from_key(key).state().to_string())
}

#[wasm_bindgen]
pub fn state() -> String {
    STATE.get().to_string()
}

#[wasm_bindgen]
pub fn set_state(state: &str) -> Fallible<()> {
    let restored = Roller::from_state(state.parse()?);
    with_roller(|roller| *roller = restored);
    Ok(())
}

/// A `bigint` if the total is whole, and otherwise a number.
#[wasm_bindgen]
pub fn total(id: u32) -> Fallible<JsValue> {
    let total = with_program(id, |program| {
        with_roller(|roller| roller.roll_total(program))
    })?;
    Ok(total
        .whole()
        .map_or_else(|| total.to_f64().into(), JsValue::from))
}

/// `how` is `random`, `min`, `max`, or a list of faces.
fn trace(roller: &mut Roller, program: &Program, how: &str) -> Result<Roll, Error> {
    match how {
        "random" => roller.trace(program),
        "min" => roller.trace_min(program),
        "max" => roller.trace_max(program),
        faces => roller.trace_faces(
            program,
            &faces.split(',').flat_map(str::parse).collect::<Vec<_>>(),
        ),
    }
}

/// The [`summary`] of a new roll.
#[wasm_bindgen]
pub fn roll(id: u32, how: &str) -> Fallible<String> {
    with_program(id, |program| {
        Ok(summary(&with_roller(|roller| trace(roller, program, how))?))
    })
}

/// The same, where `pick` is asked for each face. Nothing is borrowed meanwhile, since it may roll dice itself.
#[wasm_bindgen]
pub fn roll_with(id: u32, pick: &js_sys::Function) -> Fallible<String> {
    let program = with_program(id, |program| Ok(program.clone()))?;
    // No die has a face number 0, so the roll stops at the first failure.
    let ask = |faces: u64| {
        let answer = pick.call1(&JsValue::NULL, &(faces as f64).into());
        let number = answer.ok().and_then(|answer| answer.as_f64());
        number.filter(|number| number.fract() == 0.0).unwrap_or(0.0) as u64
    };
    let roll = Roller::seeded(0).trace_with(&program, ask);
    Ok(summary(
        &roll.map_err(|error| Thrown::of(&error, program.source()))?,
    ))
}

/// Four lines: a roll's recipe, its total, its text, and the line that it displays as.
pub fn summary(roll: &Roll) -> String {
    let line = roll.to_string();
    let mut summary = String::with_capacity(2 * line.len() + 64);
    roll.push_recipe(&mut summary);
    summary.extend([
        "\n",
        &roll.true_total().to_string(),
        "\n",
        &roll.text(),
        "\n",
        &line,
    ]);
    summary
}

/// One view of the roll that has this `recipe`.
#[wasm_bindgen]
pub fn detail(id: u32, recipe: &str, view: &str, limit: Option<usize>) -> Fallible<String> {
    let roll = with_program(id, |program| Ok(Roll::from_recipe(program, recipe)))?;
    Ok(match view {
        "markdown" => limit.map_or_else(|| roll.markdown(), |limit| roll.markdown_within(limit)),
        "result" => roll.result_text(),
        "parts" => json::write(&parts::of_text(&roll)),
        "explanation" => json::write(&parts::of_explanation(&roll)),
        _ => json::write(&roll),
    })
}
