//! The values of the language. They never change, so they are shared.

use std::rc::Rc;

use dicevm_vm::Fallible;
use dicevm_vm::algebra::{Chance, HeldMemory, Workspace};

use crate::dice::Dice;
use crate::overflow;

/// What things cost, in the units of the budget.
pub mod price {
    /// One instruction on numbers.
    pub const INSTRUCTION: u64 = 6;
    /// Reading or writing one element of a sequence.
    pub const ELEMENT: u64 = 4;
    /// Making a sequence or some dice, or starting a call or a case.
    pub const ALLOCATION: u64 = 120;
    /// One pair of outcomes.
    pub const PAIR: u64 = 30;
}

#[derive(Clone)]
pub enum Value<'w, C> {
    Number(i64),
    Sequence(Rc<Sequence<'w>>),
    Dice(Rc<Dice<'w, C>>),
    /// `d{}`, which has no outcomes.
    Empty,
    /// A sequence that is the sorted roll of a pool, and is not yet all known. It indexes the machine's lazy rolls.
    Roll(usize),
}

pub struct Sequence<'w> {
    pub elements: Vec<i64>,
    _memory: HeldMemory<'w>,
}

impl<'w, C: Chance> Value<'w, C> {
    /// The sequence of `len` elements that `fill` appends. It is paid for before they are made.
    pub fn sequence(
        len: u64,
        workspace: &'w Workspace,
        fill: impl FnOnce(&mut Vec<i64>),
    ) -> Fallible<Self> {
        let memory = workspace.hold(len.saturating_add(12), size_of::<i64>())?;
        workspace.charge(price::ALLOCATION + len * price::ELEMENT, 1)?;
        let mut elements = Vec::with_capacity(len as usize);
        fill(&mut elements);
        Ok(Self::Sequence(Rc::new(Sequence {
            elements,
            _memory: memory,
        })))
    }

    /// The elements of a sequence, or a number as the only element.
    pub fn elements(&self) -> Option<&[i64]> {
        match self {
            Self::Number(number) => Some(std::slice::from_ref(number)),
            Self::Sequence(sequence) => Some(&sequence.elements),
            Self::Dice(_) | Self::Empty | Self::Roll(_) => None,
        }
    }

    /// A number as it is, or the sum of a sequence.
    #[inline]
    pub fn sum(&self, workspace: &Workspace) -> Fallible<Option<i64>> {
        match self {
            Self::Number(number) => Ok(Some(*number)),
            Self::Sequence(sequence) => {
                workspace.charge(sequence.elements.len(), price::ELEMENT)?;
                sum_of(sequence.elements.iter().copied()).map(Some)
            }
            Self::Dice(_) | Self::Empty | Self::Roll(_) => Ok(None),
        }
    }

    /// What a message calls its kind.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Number(_) => "a number",
            Self::Sequence(_) | Self::Roll(_) => "a sequence",
            Self::Dice(_) => "dice",
            Self::Empty => "the empty die",
        }
    }

    /// What stands for it in the name of an output.
    pub fn in_name(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Sequence(_) | Self::Roll(_) => "{?}".to_owned(),
            Self::Dice(dice) => dice.in_name(),
            Self::Empty => "d{}".to_owned(),
        }
    }
}

pub fn sum_of(numbers: impl Iterator<Item = i64>) -> Fallible<i64> {
    i64::try_from(numbers.map(i128::from).sum::<i128>()).map_err(|_| overflow())
}
