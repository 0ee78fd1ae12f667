//! The pieces of a roll's text, and how each is spelled.

use std::fmt;

use dicevm_vm::Drawn;

use super::results::RolledTerm;
use super::text::Sink;
use crate::{Die, printable};

/// A piece of a roll's text. Each displays as it stands in that text.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Piece<'a> {
    /// Numbers, operators, names, and dice that were not rolled.
    Text(&'a str),
    /// The dice of one term.
    Dice(&'a [Die]),
    /// What stands inside a label's brackets. It is the user's own text: escape it for your format.
    Label(&'a str),
    /// What stands inside a word's quotes. That too is the user's own text.
    Word(&'a str),
}

impl fmt::Display for Piece<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut spelled = String::new();
        match *self {
            Self::Text(text) => spelled.text(text),
            Self::Label(label) => spelled.label(label),
            Self::Word(word) => spelled.word(word),
            Self::Dice(dice) => push_dice(&mut spelled, dice.iter().copied()),
        }
        f.write_str(&spelled)
    }
}

#[inline]
pub(super) fn push_dice(out: &mut String, dice: impl Iterator<Item = Die>) {
    out.push('[');
    for (index, die) in dice.enumerate() {
        if index > 0 {
            out.push_str(", ");
        }
        push_number(out, die.value());
        die.flags()
            .for_each(|flag| flag.mark().chars().for_each(|mark| out.push(mark)));
    }
    out.push(']');
}

#[inline]
pub(super) fn push_number(out: &mut String, number: i64) {
    match u8::try_from(number) {
        // Most faces are one digit, which needs no copy.
        Ok(digit @ 0..=9) => out.push(char::from(b'0' + digit)),
        _ => out.push_str(itoa::Buffer::new().format(number)),
    }
}

/// Spells the pieces out.
impl Sink for String {
    fn text(&mut self, text: &str) {
        self.push_str(&printable(text));
    }

    fn label(&mut self, label: &str) {
        self.extend([" [", &printable(label), "]"]);
    }

    fn word(&mut self, word: &str) {
        self.extend(["\"", &printable(word), "\""]);
    }

    fn dice(&mut self, dice: &[dicevm_vm::Die], _: &RolledTerm) {
        push_dice(self, dice.iter().map(Die::new));
    }
}

/// Hands each piece to a function.
pub(super) struct EachPiece<'a, F> {
    pub take: F,
    pub history: &'a [Drawn],
}

impl<F: FnMut(Piece<'_>)> Sink for EachPiece<'_, F> {
    fn text(&mut self, text: &str) {
        (self.take)(Piece::Text(text));
    }

    fn label(&mut self, label: &str) {
        (self.take)(Piece::Label(label));
    }

    fn word(&mut self, word: &str) {
        (self.take)(Piece::Word(word));
    }

    fn dice(&mut self, dice: &[dicevm_vm::Die], _: &RolledTerm) {
        let dice = dice.iter().map(|die| Die::with_history(die, self.history));
        (self.take)(Piece::Dice(
            &dice.collect::<smallvec::SmallVec<[Die; 16]>>(),
        ));
    }
}
