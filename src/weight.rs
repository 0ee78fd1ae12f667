//! Estimates of the memory that programs and templates take, for caches of them.
//!
//! The length of a text says little, since a few definitions can double it many times over. So the estimates count
//! what the text expanded to. `tests/allocations.rs` compares them with what is really allocated.

use crate::{Compiler, Program};

/// The fixed parts of a program, and the smallest size of each of its vectors.
const BYTES_PER_PROGRAM: usize = 8_192;
/// A node of syntax, with its facts, its place in the source and the spare room in their vectors.
pub(crate) const BYTES_PER_NODE: usize = 384;
/// A parameter's entry, without its name or text.
const BYTES_PER_PARAMETER: usize = 256;
/// Rules are held as typed and as folded, with the origin of each byte and an index of the definitions.
const BYTES_PER_BYTE_OF_TEXT: usize = 32;
/// The parser reserves room for nodes by the length of an expression, even if most of that is a comment.
const BYTES_PER_BYTE_OF_EXPRESSION: usize = 64;

pub(crate) fn of_text(text: &str) -> usize {
    text.len().saturating_mul(BYTES_PER_BYTE_OF_TEXT)
}

impl Program {
    /// About how many bytes this program holds, or can come to hold once it has been rolled, shown and analysed.
    /// The estimate errs on the high side, and includes any rules that it shares with other programs.
    ///
    /// A cache of programs should be bounded by this, since a short text can expand to megabytes.
    ///
    /// ```
    /// let doubling = format!("def a = 1d6*1d2; {} a", "def a = a+a;".repeat(10));
    /// assert!(dicevm::compile(&doubling)?.weight() > 1_000_000);
    /// assert!(dicevm::compile("1d20+5")?.weight() < 20_000);
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn weight(&self) -> usize {
        let mut weight = self.unshared_weight();
        for (_, text) in self.rules().chain(self.text_params()) {
            weight += BYTES_PER_PARAMETER + of_text(text);
        }
        weight
    }

    /// The weight without the rules and the dice-valued parameters, which it shares with its compiler.
    pub(crate) fn unshared_weight(&self) -> usize {
        let syntax = self.syntax();
        let mut weight = BYTES_PER_PROGRAM + syntax.size() * BYTES_PER_NODE + self.code().weight();
        let parsed_bytes = self.source().len() + self.pasted_text().map_or(0, str::len);
        weight += parsed_bytes * BYTES_PER_BYTE_OF_EXPRESSION;
        // Each warning has a copy of the source.
        weight += self.warnings().len() * (BYTES_PER_PROGRAM + self.source().len());
        for (name, _) in self.params() {
            weight += BYTES_PER_PARAMETER + name.len();
        }
        weight
    }
}

impl Compiler {
    /// About how many bytes its rules and parameters hold, in the manner of [`Program::weight`].
    pub fn weight(&self) -> usize {
        let mut weight = size_of::<Self>();
        for (name, _) in &self.parameters {
            weight += BYTES_PER_PARAMETER + name.len();
        }
        for (name, value) in &self.text_parameters {
            weight += BYTES_PER_PARAMETER + of_text(name) + of_text(value.text());
        }
        for file in self.rules.iter().flat_map(|rules| rules.files()) {
            weight += BYTES_PER_PARAMETER + of_text(file.text());
        }
        weight
    }
}
