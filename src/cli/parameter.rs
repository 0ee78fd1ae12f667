//! `NAME=VALUE`, as `-p` and the prompt take it.

use std::str::FromStr;

use dicevm::{Compiler, ParamValue, printable};

#[derive(Clone, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub value: ParamValue,
    /// The value as it was typed.
    pub typed: String,
}

impl Parameter {
    /// Has a number that would be spelled another way, as `+3` would, pasted in as it was typed.
    pub fn keep_as_typed(&mut self) {
        if matches!(self.value, ParamValue::Number(number) if number.to_string() != self.typed) {
            self.value = ParamValue::Dice(self.typed.clone());
        }
    }

    pub fn dashed_range(&self) -> Option<String> {
        self.value.dashed_range(&self.name)
    }
}

/// Refuses a name that the standard notation cannot spell.
pub fn check_name(name: &str) -> Result<(), &'static str> {
    let program = Compiler::new().param(name, 0).compile(&format!("@{name}"));
    if name.starts_with(char::is_alphabetic)
        && program.is_ok_and(|program| program.params_used().eq([(name, 0)]))
    {
        return Ok(());
    }
    Err("a name is a letter, then letters, digits or _, and dots may join several, as in str.mod")
}

impl FromStr for Parameter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, typed) = ParamValue::split_name(text)?;
        let value = typed.parse().map_err(|fault| {
            format!(
                "{fault}, or write `{name}=({})` for a list",
                printable(typed)
            )
        })?;
        Ok(Self {
            name,
            value,
            typed: typed.to_owned(),
        })
    }
}
