//! Results and errors cross as JSON.

use std::io::{self, Write};
use std::ops::Range;

use dicevm::PlaceInRules;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use wasm_bindgen::JsValue;

/// The largest integer that a JavaScript number holds, with all those below it.
pub const MAX_SAFE: u64 = (1 << 53) - 1;

/// Marks each integer that `JSON.parse` would round.
struct Exact;

impl serde_json::ser::Formatter for Exact {
    fn write_i64<W: Write + ?Sized>(&mut self, out: &mut W, number: i64) -> io::Result<()> {
        if number.unsigned_abs() <= MAX_SAFE {
            write!(out, "{number}")
        } else {
            write!(out, r#"{{"$big":"{number}"}}"#)
        }
    }

    fn write_u64<W: Write + ?Sized>(&mut self, out: &mut W, number: u64) -> io::Result<()> {
        if number <= MAX_SAFE {
            write!(out, "{number}")
        } else {
            write!(out, r#"{{"$big":"{number}"}}"#)
        }
    }
}

pub fn write(value: &impl Serialize) -> String {
    text_of(|out| Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Exact))?))
}

pub fn text_of(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).expect("a vector takes all that is written");
    String::from_utf8(bytes).expect("reports are text")
}

pub fn read<T: DeserializeOwned>(json: &str) -> Fallible<T> {
    serde_json::from_str(json).map_err(|error| {
        // The place would be in JSON that the caller never saw.
        let message = error.to_string();
        Thrown::new(
            "invalid",
            &format!(
                "bad options: {}",
                message.split(" at line ").next().unwrap_or_default()
            ),
        )
    })
}

/// Some bytes of `text`, in UTF-16 units.
pub fn units(text: &str, bytes: Option<Range<usize>>) -> Option<[usize; 2]> {
    let bytes = bytes?;
    let before = |byte| Some(text.get(..byte)?.encode_utf16().count());
    Some([before(bytes.start)?, before(bytes.end)?])
}

pub fn in_rules(place: Option<PlaceInRules>) -> Option<serde_json::Value> {
    place
        .map(|place| json!({"span": units(place.text, Some(place.span)), "message": place.message}))
}

/// The fields of a `DiceError`. It is thrown as a string, which tells it from a trap.
#[derive(Serialize)]
pub struct Thrown(serde_json::Value);

pub type Fallible<T> = Result<T, Thrown>;

impl Thrown {
    pub fn new(kind: &str, message: &str) -> Self {
        Self(json!({"kind": kind, "message": message, "rendered": format!("error: {message}")}))
    }

    pub fn of(error: &dicevm::Error, text: &str) -> Self {
        let kind = error.kind().name();
        let span = units(text, error.span());
        Self(json!({
            "kind": kind,
            "message": error.message(),
            "rendered": error.render(),
            "span": span,
            "inRules": in_rules(error.place_in_rules()),
            "row": error.row(),
        }))
    }

    /// Says that its span is in this one of the texts of rules.
    pub fn in_rules(mut self, index: usize) -> Self {
        self.0["rules"] = index.into();
        self
    }
}

/// For an error that has no place in an expression.
impl From<dicevm::Error> for Thrown {
    fn from(error: dicevm::Error) -> Self {
        Self::of(&error, "")
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        write(&thrown.0).into()
    }
}
