//! An estimate of the memory that bytecode takes, for caches of programs.

use super::{Code, Sides};

// Each figure covers the item itself, the spare room in its vector, and the kernels that the scalar
// and batch VMs choose for it.
const BYTES_PER_INSTRUCTION: usize = 96;
const BYTES_PER_TERM: usize = 1_024;
const BYTES_PER_STEP: usize = 256;
const BYTES_PER_LISTED_FACE: usize = 16;

// What the first roll solves is kept with the code. Its size is not known yet, but the budget bounds it.
const WORK_PER_SOLVED_BYTE: u64 = 16;
const MAX_SOLVED_BYTES: u64 = 2 << 20;

impl Code {
    /// About how many bytes this holds, once both VMs have chosen their kernels for it.
    pub fn weight(&self) -> usize {
        let mut listed_faces = 0;
        for term in &self.terms {
            if let Sides::Fixed(faces) = &term.sides {
                listed_faces += faces.listed().map_or(0, |listed| listed.len());
            }
        }
        let solved = if self.needs_solving() {
            (self.limits.odds_work / WORK_PER_SOLVED_BYTE).min(MAX_SOLVED_BYTES) as usize
        } else {
            0
        };
        let steps = self.steps.len() + self.modifiers.len();
        self.ops.len() * BYTES_PER_INSTRUCTION
            + self.terms.len() * BYTES_PER_TERM
            + steps * BYTES_PER_STEP
            + listed_faces.saturating_mul(BYTES_PER_LISTED_FACE)
            + solved
    }
}
