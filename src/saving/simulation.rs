//! serde for the small types of a simulation. A whole result has a file format of its own.

use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Engine, Estimate};

/// Its [`name`](Engine::name).
impl Serialize for Engine {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Engine {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(de::Error::custom)
    }
}

impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self {
            chance,
            low,
            high,
            is_coarse,
        } = self;
        let mut fields = serializer.serialize_struct("Estimate", 4)?;
        fields.serialize_field("chance", chance)?;
        fields.serialize_field("low", low)?;
        fields.serialize_field("high", high)?;
        fields.serialize_field("is_coarse", is_coarse)?;
        fields.end()
    }
}
