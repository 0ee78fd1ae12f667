//! The fraction that a roll ends on, in the dialects that show one.

use dicevm_vm::Noted;

use crate::{Outcome, Roll, Total};

impl Roll {
    /// The result with any fraction. In the dialects `roll20`, `foundry` and `rpg-dice-roller`, the
    /// [`total`](Self::total) is this rounded down. In the others, they are the same.
    ///
    /// ```
    /// let half = dicevm::Compiler::new().dialect(dicevm::Dialect::Foundry).compile("1d8/2")?;
    /// let roll = dicevm::Roller::new().trace_faces(&half, &[7])?;
    /// assert_eq!((roll.value(), roll.total()), (3.5, 3));
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn value(&self) -> f64 {
        self.true_total().to_f64()
    }

    /// The same, exactly.
    pub fn true_total(&self) -> Total {
        self.noted_fraction().unwrap_or(self.total.into())
    }

    fn noted_fraction(&self) -> Option<Total> {
        let parts = self.program.facts().fraction?;
        let name = self.program.syntax().size() as u32;
        let mut rolled = self.record.notes().filter_map(|noted| match noted {
            (node, Noted::Number(part)) if node == name => Some(part),
            _ => None,
        });
        let [numerator, denominator] = parts.map(|known| known.or_else(|| rolled.next()));
        Some(Total::quotient(numerator?.into(), denominator?.into()))
    }

    /// The result to two decimals or more, if it is not whole.
    pub(crate) fn fraction_text(&self) -> Option<String> {
        self.noted_fraction()
            .filter(|total| total.whole().is_none())
            .map(|total| total.in_decimals(2))
    }

    /// The one value that stands for the roll: its true total, or its word. Of a record, it is that of the first field.
    pub fn headline(&self) -> Outcome {
        if self.program.may_end_on_fraction() {
            self.true_total().into()
        } else {
            self.program.headline_of(self.total)
        }
    }
}
