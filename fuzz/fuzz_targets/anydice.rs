//! Any text as an AnyDice program: it is refused with an error that renders, or its outputs are those of the plain rules.

#![no_main]

#[path = "../../tests/suite/anydice/agreement.rs"]
mod agreement;

use dicevm::{Compiler, Limits};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let limits = Limits::default()
        .with_odds_work(3_000_000)
        .with_odds_memory(8 << 20);
    agreement::check(&Compiler::new().limits(limits), text);
});
