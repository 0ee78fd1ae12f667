//! The state of the default roller. It is a stored format: every later release must read what this one writes.
//!
//! It is one string in every serde format. So JavaScript keeps all its bits, and the version can be
//! read first even where the format does not describe itself. The numbers are in hex:
//!
//! - `dicevm-roller-1-STATE-CHECKSUM` is a PCG, which a seed gives.
//! - `dicevm-roller-2-KEY-POSITION-CHECKSUM` is ChaCha20, which a key gives.

use std::fmt;
use std::str::FromStr;

use dicevm_vm::Problem;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use siphasher::sip::SipHasher24;

use crate::generator::GeneratorState;
use crate::{DefaultGenerator, Error, ErrorKind, Roller, plain_form};

const PREFIX: &str = "dicevm-roller-";
const NEWEST_VERSION: u64 = 2;

/// Where a default [`Roller`] has got to. Whoever reads it knows every die to come.
///
/// It is written as one short string, by `Display` and by serde, which every later release can read.
///
/// ```
/// use dicevm::Roller;
///
/// let (mut roller, d20) = (Roller::new(), dicevm::compile("1d20")?);
/// let saved = roller.state().to_string();
/// let mut restored = Roller::from_state(saved.parse()?);
/// assert_eq!(restored.roll(&d20)?, roller.roll(&d20)?);
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RollerState(GeneratorState);

impl Roller {
    /// All that decides the dice to come.
    pub fn state(&self) -> RollerState {
        RollerState(self.generator.state())
    }

    /// A roller that rolls what the one with this [`state`](Self::state) would have.
    pub fn from_state(state: RollerState) -> Self {
        Self::from_generator(DefaultGenerator::restored(state.0))
    }
}

impl RollerState {
    /// Nearly any number is a valid state, so without this a changed digit would just give other dice.
    fn checksum(self) -> u32 {
        let bytes = match self.0 {
            GeneratorState::Pcg(state) => state.to_le_bytes().to_vec(),
            GeneratorState::ChaCha { key, position } => {
                [&key[..], &position.to_le_bytes()].concat()
            }
        };
        SipHasher24::new().hash(&bytes) as u32
    }
}

impl fmt::Display for RollerState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            GeneratorState::Pcg(state) => write!(f, "{PREFIX}1-{state:032x}")?,
            GeneratorState::ChaCha { key, position } => {
                write!(f, "{PREFIX}2-")?;
                key.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
                write!(f, "-{position:017x}")?;
            }
        }
        write!(f, "-{:08x}", self.checksum())
    }
}

/// A state that is damaged, or of a newer version, is an error.
impl FromStr for RollerState {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = plain_form(text);
        let Some(rest) = text.trim().strip_prefix(PREFIX) else {
            return Err(refusal(format!(
                "this is not a roller's state, which starts with `{PREFIX}`"
            )));
        };
        let (version, rest) = rest.split_once('-').unwrap_or((rest, ""));
        let fields: Vec<&str> = rest.splitn(4, '-').collect();
        let (state, checksum) = match version.parse::<u64>() {
            Ok(1) => read_pcg(&fields)
                .ok_or_else(|| damaged("it must end in 32 hex digits, a dash and 8 more"))?,
            Ok(2) => read_chacha(&fields).ok_or_else(|| {
                damaged("it must end in 64, 17 and 8 hex digits, with dashes between them")
            })?,
            Ok(0) | Err(_) => return Err(damaged("it has no valid version")),
            Ok(newer) => {
                return Err(refusal(format!(
                    "this roller's state has version {newer}, which is newer than this release's {NEWEST_VERSION}; upgrade dicevm"
                )));
            }
        };
        if u128::from(Self(state).checksum()) != checksum {
            return Err(damaged("its checksum does not match"));
        }
        if matches!(state, GeneratorState::Pcg(state) if state.is_multiple_of(2)) {
            return Err(damaged("the generator's state is always odd"));
        }
        Ok(Self(state))
    }
}

/// The state and the checksum of version 1.
fn read_pcg(fields: &[&str]) -> Option<(GeneratorState, u128)> {
    let [state, checksum] = fields else {
        return None;
    };
    Some((GeneratorState::Pcg(hex(state, 32)?), hex(checksum, 8)?))
}

/// The state and the checksum of version 2.
fn read_chacha(fields: &[&str]) -> Option<(GeneratorState, u128)> {
    let [key_digits, position, checksum] = fields else {
        return None;
    };
    let (first_half, second_half) = key_digits.split_at_checked(32)?;
    let mut key = [0; 32];
    key[..16].copy_from_slice(&hex(first_half, 32)?.to_be_bytes());
    key[16..].copy_from_slice(&hex(second_half, 32)?.to_be_bytes());
    Some((
        GeneratorState::ChaCha {
            key,
            position: hex(position, 17)?,
        },
        hex(checksum, 8)?,
    ))
}

fn hex(text: &str, digits: usize) -> Option<u128> {
    let is_well_formed = text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    u128::from_str_radix(text, 16)
        .ok()
        .filter(|_| is_well_formed)
}

fn refusal(message: String) -> Error {
    Error::placeless(Problem::new(ErrorKind::Invalid, message))
}

fn damaged(cause: &str) -> Error {
    refusal(format!("this roller's state was cut or altered: {cause}"))
}

impl Serialize for RollerState {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for RollerState {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(de::Error::custom)
    }
}

/// Its [`state`](Roller::state).
impl Serialize for Roller {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.state().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Roller {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        RollerState::deserialize(deserializer).map(Self::from_state)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_even_state_is_refused_though_its_checksum_matches() {
        let error = RollerState(GeneratorState::Pcg(2))
            .to_string()
            .parse::<RollerState>()
            .unwrap_err();
        assert!(error.message().ends_with("always odd"), "{error}");
    }
}
