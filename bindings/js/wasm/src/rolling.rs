//! Single rolls. A roll crosses as its total and its text, and is made again if its details are wanted.

use std::cell::{Cell, RefCell};

use dicevm::{Die, Error, Piece, Program, Roll, Roller, RollerState};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::json::{self, Fallible, Thrown};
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

/// Three lines: the state before the roll, its total, and the roll as text.
#[wasm_bindgen]
pub fn roll(id: u32, how: &str) -> Fallible<String> {
    let before = STATE.get();
    let roll = with_program(id, |program| {
        with_roller(|roller| trace(roller, program, how))
    })?;
    Ok(format!("{before}\n{}\n{roll}", roll.true_total()))
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Part {
    Text(String),
    Label(String),
    Word(String),
    Dice(Vec<ShownDie>),
}

#[derive(Serialize)]
struct ShownDie {
    value: i64,
    natural: i64,
    flags: Vec<&'static str>,
    marks: String,
}

fn parts(roll: &Roll) -> Vec<Part> {
    let shown = |die: &Die| ShownDie {
        value: die.value(),
        natural: die.natural(),
        flags: die.flags().map(|flag| flag.name()).collect(),
        marks: die.flags().map(|flag| flag.mark()).collect(),
    };
    let mut parts = Vec::new();
    roll.for_each_piece(|piece| match (piece, parts.last_mut()) {
        (Piece::Dice(dice), _) => parts.push(Part::Dice(dice.iter().map(shown).collect())),
        (Piece::Label(label), _) => parts.push(Part::Label(label.into())),
        (Piece::Word(word), _) => parts.push(Part::Word(word.into())),
        (text, Some(Part::Text(so_far))) => *so_far += &text.to_string(),
        (text, _) => parts.push(Part::Text(text.to_string())),
    });
    parts
}

/// One view of the roll that `state` and `how` gave.
#[wasm_bindgen]
pub fn detail(
    id: u32,
    state: &str,
    how: &str,
    view: &str,
    limit: Option<usize>,
) -> Fallible<String> {
    let mut roller = Roller::from_state(state.parse()?);
    let roll = with_program(id, |program| trace(&mut roller, program, how))?;
    Ok(match view {
        "text" => roll.text(),
        "markdown" => limit.map_or_else(|| roll.markdown(), |limit| roll.markdown_within(limit)),
        "parts" => json::write(&parts(&roll)),
        _ => json::write(&roll),
    })
}
