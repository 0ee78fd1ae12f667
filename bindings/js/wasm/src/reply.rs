//! Replies to chat messages.

use dicevm::{Advantage, Roll};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::json::{self, Fallible, Thrown};
use crate::programs::compiler;
use crate::rolling::{summary, with_roller};

#[derive(Serialize)]
struct JsonReply<'a> {
    markdown: &'a str,
    rolls: Vec<JsonRoll<'a>>,
    error: Option<Thrown>,
}

/// What JavaScript needs to make a roll again.
#[derive(Serialize)]
struct JsonRoll<'a> {
    source: &'a str,
    advantage: Option<Advantage>,
    critical: bool,
    summary: String,
}

fn json_roll(roll: &Roll) -> JsonRoll<'_> {
    JsonRoll {
        source: roll.program().source(),
        advantage: roll.program().advantage(),
        critical: roll.program().is_critical(),
        summary: summary(roll),
    }
}

/// It fails only if the `settings` are at fault.
#[wasm_bindgen]
pub fn reply(message: &str, settings: &str, default_die: Option<u64>) -> Fallible<String> {
    let compiler = compiler(settings)?.default_die(default_die);
    let reply = with_roller(|roller| roller.reply(&compiler, message));
    Ok(json::write(&JsonReply {
        markdown: &reply.markdown,
        rolls: reply.rolls.iter().map(json_roll).collect(),
        error: reply.error.map(|error| Thrown::of(&error, message)),
    }))
}

#[wasm_bindgen]
pub fn markdown_text(text: &str) -> String {
    dicevm::markdown_text(text)
}
