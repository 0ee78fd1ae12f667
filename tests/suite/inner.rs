//! The inner crates' view of a program, for tests that choose an engine's settings or look at bytecode.

use dicevm::{Generator, Program};
use dicevm_compiler::{Document, Rules, Settings, SourceMap};
use dicevm_vm::Prepared;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub fn prepared(program: &Program) -> Prepared {
    let parameters: Vec<_> = program
        .params()
        .map(|(name, value)| (name.to_owned(), value))
        .collect();
    let text_parameters: Vec<_> = program
        .text_params()
        .map(|(name, text)| (name.to_owned(), Document::new(name, text)))
        .collect();
    let mut rules = Rules::default();
    let limits = &program.limits();
    for (name, text) in program.rules() {
        rules.add(Document::new(name, text), limits).unwrap();
    }
    let settings = Settings {
        changes: Default::default(),
        is_literal: true,
        field: None,
        dialect: program.dialect(),
        parameters: &parameters,
        text_parameters: &text_parameters,
        rules: &rules,
        limits,
    };
    let compiled = dicevm_compiler::compile(program.source(), &settings, &mut SourceMap::default());
    Prepared::new(compiled.unwrap().code)
}

pub fn generator(seed: u64) -> impl Generator {
    struct Pcg(Pcg64Mcg);

    impl Generator for Pcg {
        fn next_word(&mut self) -> u64 {
            self.0.next_u64()
        }
    }

    Pcg(Pcg64Mcg::seed_from_u64(seed))
}
