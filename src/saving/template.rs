//! A template is saved as a program is. The parameters that have no value there are its open ones.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::form::{SavedForm, SavedProgram, SavedRulesFile, SavedValue};
use super::load::deserialize_with;
use crate::{Compiler, Error, Template};

impl Compiler {
    /// As [`load`](Self::load), but leaves open each parameter that has no value.
    pub fn load_template(&self, saved: &SavedProgram) -> Result<Template, Error> {
        self.with_settings_of(saved)?.template(saved.source())
    }
}

/// Keeps all the parameters and rules of its compiler.
impl From<&Template> for SavedProgram {
    fn from(template: &Template) -> Self {
        let compiler = template.compiler();
        let numbers = compiler
            .parameters
            .iter()
            .map(|(name, number)| (name.clone(), SavedValue::of_number(*number)));
        let texts = compiler
            .text_parameters
            .iter()
            .map(|(name, text)| (name.clone(), SavedValue::Text(text.text().into())));
        let files = compiler.rules.iter().flat_map(|rules| rules.files());
        Self(SavedForm {
            expr: template.source().to_owned(),
            dialect: Some(compiler.dialect),
            advantage: compiler.advantage,
            critical: compiler.is_critical.then_some(true),
            params: numbers.chain(texts).collect(),
            rules: files
                .map(|file| SavedRulesFile {
                    name: file.name().into(),
                    text: file.text().into(),
                })
                .collect(),
            limits: (),
        })
    }
}

/// As a [`SavedProgram`], so without its limits.
impl Serialize for Template {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SavedProgram::from(self).serialize(serializer)
    }
}

/// Compiles a [`SavedProgram`] under the default limits. For others, see [`Compiler::load_template`].
impl<'de> Deserialize<'de> for Template {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_with(deserializer, Compiler::load_template)
    }
}
