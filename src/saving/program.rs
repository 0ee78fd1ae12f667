//! A program is saved as its source and settings, never as bytecode. Those also say whether two are the same.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::form::{SavedForm, SavedProgram, SavedRulesFile, SavedValue};
use super::load::deserialize_with;
use crate::{Compiler, Program};

/// Keeps only the parameters and rules that it uses.
impl From<&Program> for SavedProgram {
    fn from(program: &Program) -> Self {
        let numbers = program
            .params_used()
            .map(|(name, number)| (name.to_owned(), SavedValue::of_number(number)));
        let texts = program
            .text_params()
            .map(|(name, text)| (name.to_owned(), SavedValue::Text(text.to_owned())));
        Self(SavedForm {
            expr: program.source().to_owned(),
            // Even the standard one, so that a host of another dialect reads it rightly.
            dialect: Some(program.dialect()),
            advantage: program.advantage(),
            critical: program.is_critical().then_some(true),
            params: numbers.chain(texts).collect(),
            rules: program
                .rules()
                .map(|(name, text)| SavedRulesFile {
                    name: name.into(),
                    text: text.into(),
                })
                .collect(),
            limits: (),
        })
    }
}

/// As a [`SavedProgram`], so without its limits.
impl Serialize for Program {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SavedProgram::from(self).serialize(serializer)
    }
}

/// Compiles a [`SavedProgram`] under the default limits. For others, see [`Compiler::load`].
impl<'de> Deserialize<'de> for Program {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_with(deserializer, Compiler::load)
    }
}

/// Two are equal if they have the same limits and would be saved alike. So `1d6` is not `d6`.
impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        self.limits() == other.limits() && SavedProgram::from(self) == SavedProgram::from(other)
    }
}

impl Eq for Program {}

impl Hash for Program {
    fn hash<H: Hasher>(&self, state: &mut H) {
        SavedProgram::from(self).hash(state);
    }
}
