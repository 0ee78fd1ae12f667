//! The saved form of an expression, and how serde reads and writes it.
//!
//! A format for people has a map, or just the text. A binary format may not say which of those comes next, nor
//! which fields are left out, so there the same thing is held as the bytes of its JSON.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::{Advantage, Dialect};

/// An expression and its settings as a file has them, not yet compiled. It has no limits.
///
/// Deserialise this in place of a [`Program`](crate::Program) to compile it under your own limits, rules and
/// parameters, with [`Compiler::load`](crate::Compiler::load).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SavedProgram(pub(super) SavedForm);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedForm {
    pub expr: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialect: Option<Dialect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advantage: Option<Advantage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub critical: Option<bool>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub params: BTreeMap<String, SavedValue>,
    #[serde(
        default,
        skip_serializing_if = "Vec::is_empty",
        deserialize_with = "text_or_files"
    )]
    pub rules: Vec<SavedRulesFile>,
    /// Limits are the host's to set, so a file's are passed over.
    #[serde(default, skip_serializing, deserialize_with = "pass_over")]
    pub limits: (),
}

/// The value of a parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "a parameter must be a whole number of 64 bits, or dice in a string"
)]
pub(super) enum SavedValue {
    Number(i64),
    Text(String),
}

impl SavedValue {
    /// A number that JavaScript would round is written as text.
    pub fn of_number(number: i64) -> Self {
        if is_safe_in_javascript(number) {
            Self::Number(number)
        } else {
            Self::Text(number.to_string())
        }
    }

    /// The number that [`of_number`](Self::of_number) wrote as this text, if it did.
    pub fn large_number(text: &str) -> Option<i64> {
        text.parse()
            .ok()
            .filter(|&number| !is_safe_in_javascript(number))
    }
}

fn is_safe_in_javascript(number: i64) -> bool {
    number.unsigned_abs() < 1 << f64::MANTISSA_DIGITS
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedRulesFile {
    #[serde(default = "unnamed")]
    pub name: String,
    pub text: String,
}

fn unnamed() -> String {
    "rules".to_owned()
}

fn text_or_files<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<SavedRulesFile>, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "`rules` must be a string of definitions, or a list of maps with `name` and `text`"
    )]
    enum SavedRules {
        Text(String),
        Files(Vec<SavedRulesFile>),
    }
    Ok(match SavedRules::deserialize(deserializer)? {
        SavedRules::Text(text) => vec![SavedRulesFile {
            name: unnamed(),
            text,
        }],
        SavedRules::Files(files) => files,
    })
}

fn pass_over<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    IgnoredAny::deserialize(deserializer).map(drop)
}

impl SavedProgram {
    /// The text of the expression.
    pub fn source(&self) -> &str {
        &self.0.expr
    }

    fn of_text(text: impl ToString) -> Self {
        Self(SavedForm {
            expr: text.to_string(),
            ..SavedForm::default()
        })
    }
}

impl Serialize for SavedProgram {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            serializer.serialize_bytes(&serde_json::to_vec(self).map_err(ser::Error::custom)?)
        } else if *self == Self::of_text(self.source()) {
            serializer.serialize_str(self.source())
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for SavedProgram {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(AnyForm)
        } else {
            deserializer.deserialize_byte_buf(AnyForm)
        }
    }
}

struct AnyForm;

impl<'de> Visitor<'de> for AnyForm {
    type Value = SavedProgram;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("dice such as \"1d8+2\", or a map with `expr`")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<SavedProgram, E> {
        Ok(SavedProgram::of_text(text))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<SavedProgram, E> {
        Ok(SavedProgram::of_text(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<SavedProgram, E> {
        Ok(SavedProgram::of_text(number))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<SavedProgram, A::Error> {
        SavedForm::deserialize(MapAccessDeserializer::new(map)).map(SavedProgram)
    }

    fn visit_bytes<E: de::Error>(self, json: &[u8]) -> Result<SavedProgram, E> {
        serde_json::from_slice(json).map_err(E::custom)
    }
}
