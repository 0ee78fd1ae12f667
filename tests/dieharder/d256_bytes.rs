//! Writes the faces of `fill` on a d256 as bytes, until the reader has had enough.

use std::error::Error;
use std::io::{ErrorKind, Write, stdout};

use dicevm::Roller;

/// As many as a simulation asks for, so that the streams are seeded as often as they are there.
const ROLLS_PER_FILL: usize = 4_096;

fn main() -> Result<(), Box<dyn Error>> {
    let program = dicevm::compile("1d256")?;
    let mut roller = Roller::seeded(1);
    let mut faces = [0; ROLLS_PER_FILL];
    let mut bytes = [0; 16 * ROLLS_PER_FILL];
    loop {
        for bytes in bytes.chunks_mut(ROLLS_PER_FILL) {
            roller.fill(&program, &mut faces)?;
            for (byte, face) in bytes.iter_mut().zip(&faces) {
                *byte = u8::try_from(face - 1)?;
            }
        }
        match stdout().write_all(&bytes) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
            written => written?,
        }
    }
}
