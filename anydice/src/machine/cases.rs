//! The cases of a call: every combination of its expanded arguments, in the order in which the site goes through them.

use std::rc::Rc;

use dicevm_vm::Fallible;
use dicevm_vm::algebra::{Chance, HeldMemory, RandomNumber, Workspace};

use crate::code::Order;
use crate::value::{Value, price};

/// The values of one die with their chances, in ascending order.
pub struct Faces<'w, C> {
    pub all: Vec<(i64, C)>,
    _memory: HeldMemory<'w>,
}

impl<'w, C: Chance> Faces<'w, C> {
    pub fn of(die: &RandomNumber<'w, C>, workspace: &'w Workspace) -> Fallible<Rc<Self>> {
        workspace.charge(die.size(), price::PAIR)?;
        let memory = workspace.hold(die.size(), size_of::<(i64, C)>())?;
        Ok(Rc::new(Self {
            all: die.outcomes().collect(),
            _memory: memory,
        }))
    }
}

/// One expanded argument, and the value that it has got to.
pub struct Wheel<'w, C> {
    /// Which argument it is.
    pub index: usize,
    faces: Rc<Faces<'w, C>>,
    /// For each die, how many faces come before its own. They never descend, so each sorted roll comes once.
    places: Vec<usize>,
    /// Whether the faces are gone through from the highest.
    descends: bool,
    is_sequence: bool,
    /// The argument as it is now, and its chance.
    pub value: Value<'w, C>,
    pub chance: C,
    _memory: HeldMemory<'w>,
}

impl<'w, C: Chance> Wheel<'w, C> {
    /// The totals of a die, as numbers.
    pub fn of_totals(
        index: usize,
        total: &RandomNumber<'w, C>,
        workspace: &'w Workspace,
    ) -> Fallible<Self> {
        Self::new(index, total, 1, None, workspace)
    }

    /// The sorted rolls of `count` dice, as sequences.
    pub fn of_rolls(
        index: usize,
        die: &RandomNumber<'w, C>,
        count: u64,
        order: Order,
        workspace: &'w Workspace,
    ) -> Fallible<Self> {
        Self::new(index, die, count, Some(order), workspace)
    }

    fn new(
        index: usize,
        die: &RandomNumber<'w, C>,
        count: u64,
        order: Option<Order>,
        workspace: &'w Workspace,
    ) -> Fallible<Self> {
        let memory = workspace.hold(count, size_of::<usize>())?;
        let mut wheel = Self {
            index,
            faces: Faces::of(die, workspace)?,
            places: vec![0; count as usize],
            descends: count > 1 && order == Some(Order::HighestFirst),
            is_sequence: order.is_some(),
            value: Value::Empty,
            chance: C::ONE,
            _memory: memory,
        };
        wheel.show(workspace)?;
        Ok(wheel)
    }

    fn face(&self, place: usize) -> &(i64, C) {
        let all = &self.faces.all;
        &all[if self.descends {
            all.len() - 1 - place
        } else {
            place
        }]
    }

    /// Makes the value and the chance those of the places.
    fn show(&mut self, workspace: &'w Workspace) -> Fallible<()> {
        if !self.is_sequence {
            let (total, chance) = self.face(self.places[0]).clone();
            self.value = Value::Number(total);
            self.chance = chance;
            return Ok(());
        }
        workspace.charge(self.places.len(), price::PAIR)?;
        let values = self.places.iter().map(|&place| self.face(place).0);
        let value = Value::sequence(self.places.len() as u64, workspace, |elements| {
            elements.extend(values)
        })?;
        // The ways to roll it are a multinomial coefficient, which is built up die by die.
        let mut chance = C::ONE;
        let mut dice = 0;
        for alike in self.places.chunk_by(|one, next| one == next) {
            for repeats in 1..=alike.len() as u64 {
                dice += 1;
                chance = chance
                    .times(&self.face(alike[0]).1)
                    .times_ratio(dice, repeats);
            }
        }
        self.value = value;
        self.chance = chance;
        Ok(())
    }

    /// Goes on to the next value, or else back to the first, and then returns false.
    #[inline]
    pub fn turn(&mut self, workspace: &'w Workspace) -> Fallible<bool> {
        let last_face = self.faces.all.len() - 1;
        let moving = self.places.iter().rposition(|&place| place < last_face);
        let place = moving.map_or(0, |die| self.places[die] + 1);
        self.places[moving.unwrap_or(0)..].fill(place);
        self.show(workspace)?;
        Ok(moving.is_some())
    }
}
