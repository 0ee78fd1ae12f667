//! Compiling, and the programs that are kept.

use std::cell::RefCell;
use std::collections::BTreeMap;

use dicevm::{Advantage, Compiler, Dialect, Error, ErrorKind, Limits, Program, Template, Warning};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::json::{self, Fallible, Thrown};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Settings {
    dialect: Option<String>,
    rules: Vec<String>,
    limits: Limits,
    advantage: Option<Advantage>,
    critical: bool,
    /// Each value is text, since a number there may not hold it.
    params: Vec<(String, String)>,
}

pub enum Compiled {
    Bound(Program),
    /// The error says which parameters have no value.
    Open(Template, Error),
}

thread_local! {
    static KEPT: RefCell<BTreeMap<u32, Compiled>> = RefCell::default();
    /// The latest settings, and their compiler.
    static LATEST: RefCell<(String, Compiler)> = RefCell::default();
    /// The latest rules and limits, and a compiler that has read them.
    static GAME: RefCell<(Vec<String>, Limits, Compiler)> = RefCell::default();
}

pub fn compiler(settings: &str) -> Fallible<Compiler> {
    LATEST.with_borrow_mut(|(latest, compiler)| {
        if latest != settings {
            *compiler = read_settings(settings)?;
            settings.clone_into(latest);
        }
        Ok(compiler.clone())
    })
}

fn read_settings(settings: &str) -> Fallible<Compiler> {
    let Settings {
        dialect,
        rules,
        limits,
        advantage,
        critical,
        params,
    } = json::read(settings)?;
    let dialect = dialect.map_or(Ok(Dialect::Standard), |name| name.parse());
    let dialect = dialect.map_err(|error| Thrown::new("invalid", &error.to_string()))?;
    let compiler = with_rules(rules, limits)?
        .dialect(dialect)
        .advantage(advantage)
        .critical(critical);
    Ok(params.into_iter().fold(compiler, |compiler, (name, text)| {
        match text.parse::<i64>() {
            // Some dialects paste values in as text, and there `+3` is not `3`.
            Ok(number) if number.to_string() == text => compiler.param(name, number),
            _ => compiler.param_text(name, text),
        }
    }))
}

fn with_rules(rules: Vec<String>, limits: Limits) -> Fallible<Compiler> {
    GAME.with_borrow_mut(|game| {
        if (&game.0, game.1) != (&rules, limits) {
            let compiler = rules.iter().enumerate().try_fold(
                Compiler::new().limits(limits),
                |compiler, (index, text)| {
                    compiler
                        .rules(text)
                        .map_err(|error| Thrown::of(&error, text).in_rules(index))
                },
            )?;
            *game = (rules, limits, compiler);
        }
        Ok(game.2.clone())
    })
}

/// Keeps the program as `id`, and gives about how many bytes that takes.
#[wasm_bindgen]
pub fn compile(id: u32, text: &str, settings: &str) -> Fallible<usize> {
    let compiler = compiler(settings)?;
    let thrown = |error| Thrown::of(&error, text);
    let compiled = match compiler.compile(text) {
        Ok(program) => Compiled::Bound(program),
        Err(error) if error.kind() == ErrorKind::Unbound => {
            Compiled::Open(compiler.template(text).map_err(thrown)?, error)
        }
        Err(error) => return Err(thrown(error)),
    };
    let weight = match &compiled {
        Compiled::Bound(program) => program.weight(),
        Compiled::Open(template, _) => template.weight(),
    };
    KEPT.with_borrow_mut(|kept| kept.insert(id, compiled));
    Ok(weight)
}

#[wasm_bindgen]
pub fn forget(id: u32) {
    KEPT.with_borrow_mut(|kept| kept.remove(&id));
}

pub fn with_compiled<T>(id: u32, work: impl FnOnce(&Compiled) -> T) -> T {
    KEPT.with_borrow(|kept| work(&kept[&id]))
}

impl Compiled {
    pub fn program(&self) -> Fallible<&Program> {
        match self {
            Self::Bound(program) => Ok(program),
            Self::Open(template, error) => Err(Thrown::of(error, template.source())),
        }
    }
}

pub fn with_program<T>(id: u32, work: impl FnOnce(&Program) -> Result<T, Error>) -> Fallible<T> {
    with_compiled(id, |compiled| {
        let program = compiled.program()?;
        work(program).map_err(|error| Thrown::of(&error, program.source()))
    })
}

#[wasm_bindgen]
pub fn describe(id: u32) -> String {
    json::write(&with_compiled(id, |compiled| match compiled {
        Compiled::Bound(program) => json!({
            "openParams": [],
            "warnings": warnings(program.source(), program.warnings()),
            "hasPlainTotal": program.has_plain_total(),
            "hasChoices": program.has_choices(),
        }),
        Compiled::Open(template, _) => {
            json!({"openParams": template.params().collect::<Vec<_>>(), "warnings": []})
        }
    }))
}

pub fn warnings<'a>(text: &str, all: impl IntoIterator<Item = &'a Warning>) -> Value {
    let one = |warning: &Warning| {
        let mut fields =
            json!({"message": warning.message(), "span": json::units(text, warning.span())});
        if let Some(place) = json::in_rules(warning.place_in_rules()) {
            fields["inRules"] = place;
        }
        fields
    };
    all.into_iter().map(one).collect()
}

#[wasm_bindgen]
pub fn param_name(name: &str) -> String {
    dicevm::param_name(name)
}

#[wasm_bindgen]
pub fn public_bot_limits() -> String {
    json::write(&Limits::public_bot())
}
