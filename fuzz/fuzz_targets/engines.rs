//! Programs that are valid by construction, so that the time goes into the engines.

#![no_main]

mod agreement;
#[path = "../../tests/suite/generate/mod.rs"]
mod generate;

use generate::{Family, meaning};

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    let [sort, choices @ ..] = choices else {
        return;
    };
    let family = [
        Family::Notation,
        Family::Rules,
        Family::Mixed,
        Family::Tabletop,
    ][usize::from(sort / 2 % 4)];
    let sample = generate::sample(choices, family, sort % 2 == 1);
    if family == Family::Rules {
        // The choices, read again from their end, are the faces too.
        let mut bytes = choices.iter().rev().chain([sort]).cycle();
        let mut die = |sides| bytes.next().map_or(0, |&byte| i64::from(byte)) % sides + 1;
        meaning::check(&sample, &sample.compiler().compile(&sample.text), &mut die);
    }
    let mut limits = agreement::limits();
    limits.length = 10_000;
    limits.nesting = 200;
    agreement::check(sample.compiler().limits(limits), &sample.text);
});
