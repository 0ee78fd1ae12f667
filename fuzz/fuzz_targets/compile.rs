//! Any text, in every dialect: it is refused with an error that renders, or it works everywhere.
//!
//! What comes before a `¶` is a rules file, and what follows a `§` is the value of `@die`.

#![no_main]

mod agreement;

use dicevm::{Compiler, Dialect};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (rules, text) = text.split_once('¶').unwrap_or(("", text));
    let (text, die) = text.split_once('§').unwrap_or((text, "1d8+1"));
    let compiler = Compiler::new().limits(agreement::limits());
    let compiler = compiler
        .param("n", 3)
        .param("m", i64::MIN)
        .param("str.mod", 2)
        .param_text("die", die);
    match compiler.rules_from("fuzz.dice", rules) {
        Ok(compiler) => Dialect::ALL
            .iter()
            .for_each(|&dialect| agreement::check(compiler.clone().dialect(dialect), text)),
        Err(error) => agreement::check_error(&error),
    }
});
