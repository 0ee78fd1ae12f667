//! Lazy rolls: a body is handed a roll of which nothing is known, and only what it asks about is decided.
//!
//! A roll is known as *bands*: so many dice lie somewhere among these faces, so many among the next, and so on. To
//! answer `ROLL >= 7`, the band that holds 7 is split there, and a binomial says how many of its dice are above the split.
//! The body goes on with one of those counts. Each other count is put aside as a further case, with all that is known,
//! and the body is run again for it. So `20d10` has 21 cases for that question, and not ten million.

use std::rc::Rc;

use dicevm_vm::algebra::{Chance, HeldMemory, RandomNumber, Workspace};
use dicevm_vm::{Compare, Fallible};
use foldhash::HashMap;

use super::Machine;
use super::cases::Faces;
use crate::code::{Infix, Order};
use crate::dice::rank_from_top;
use crate::overflow;
use crate::value::{Value, price};

/// So many dice, each of which shows one of the faces `start..end`.
#[derive(Clone, Copy)]
pub struct Band {
    start: u32,
    end: u32,
    dice: u32,
}

/// For each number of a band's dice, the chance that so many are above a split.
type Split<C> = Rc<[(u64, C)]>;

pub struct LazyRoll<'w, C> {
    /// The index of the frame whose argument it is.
    frame: usize,
    faces: Rc<Faces<'w, C>>,
    count: u32,
    /// From the highest faces down. None is empty.
    bands: Vec<Band>,
    /// By the band and the first face above the split.
    splits: HashMap<[u32; 4], Split<C>>,
    /// The whole roll, once that has been asked for in this case.
    known: Option<Value<'w, C>>,
    memory: HeldMemory<'w>,
}

/// The cases of one call that have been put aside. The last is the next.
pub struct Pending<'w, C> {
    /// The chance of each, and how many bands it has.
    cases: Vec<(C, usize)>,
    /// For each case, the bands of each of the call's rolls in turn.
    bands: Vec<Band>,
    /// The most bands that there have been, which have been paid for.
    room: usize,
    memory: HeldMemory<'w>,
}

impl<'w, C: Chance> Pending<'w, C> {
    pub fn new(workspace: &'w Workspace) -> Fallible<Self> {
        Ok(Self {
            cases: Vec::new(),
            bands: Vec::new(),
            room: 0,
            memory: workspace.hold(0, 0)?,
        })
    }

    fn put_aside(&mut self, chance: C, rolls: &[LazyRoll<'w, C>]) -> Fallible<()> {
        let before = self.bands.len();
        rolls.iter().for_each(|roll| self.bands.extend(&roll.bands));
        self.cases.push((chance, self.bands.len() - before));
        if self.bands.len() > self.room {
            self.memory.grow(
                self.bands.len() - self.room,
                2 * (size_of::<Band>() + size_of::<(C, usize)>()),
            )?;
            self.room = self.bands.len();
        }
        Ok(())
    }

    /// Makes the `rolls` those of the next case, and gives its chance.
    pub fn take_up(&mut self, rolls: &mut [LazyRoll<'w, C>]) -> Option<C> {
        let (chance, len) = self.cases.pop()?;
        let mut bands = self.bands.drain(self.bands.len() - len..);
        for roll in rolls {
            roll.bands.clear();
            roll.known = None;
            let mut dice = 0;
            while dice < roll.count {
                let band = bands.next()?;
                dice += band.dice;
                roll.bands.push(band);
            }
        }
        Some(chance)
    }
}

impl<'w, C: Chance> LazyRoll<'w, C> {
    pub fn new(
        frame: usize,
        die: &RandomNumber<'w, C>,
        count: u32,
        workspace: &'w Workspace,
    ) -> Fallible<Self> {
        let mut roll = Self {
            frame,
            faces: Faces::of(die, workspace)?,
            count,
            bands: Vec::new(),
            splits: HashMap::default(),
            known: None,
            memory: workspace.hold(die.size().min(count as usize), 2 * size_of::<Band>())?,
        };
        roll.forget();
        Ok(roll)
    }

    pub fn count(&self) -> u64 {
        self.count.into()
    }

    /// Goes back to knowing nothing.
    pub fn forget(&mut self) {
        self.bands.clear();
        self.bands.push(Band {
            start: 0,
            end: self.faces.all.len() as u32,
            dice: self.count,
        });
        self.known = None;
    }

    fn split_of(&mut self, band: Band, at: u32, workspace: &Workspace) -> Fallible<Split<C>> {
        let key = [band.start, at, band.end, band.dice];
        if let Some(known) = self.splits.get(&key) {
            return Ok(known.clone());
        }
        workspace.charge(
            u64::from(band.end - band.start) * price::ELEMENT + 4 * price::ALLOCATION,
            1,
        )?;
        let chance_of = |start: u32, end: u32| {
            C::sum(
                self.faces.all[start as usize..end as usize]
                    .iter()
                    .map(|(_, chance)| chance.clone()),
            )
        };
        let split: Split<C> = workspace
            .binomial(
                band.dice.into(),
                &chance_of(at, band.end),
                &chance_of(band.start, at),
            )?
            .into();
        if workspace.has_spare_memory() {
            self.memory.grow(split.len() + 6, size_of::<(u64, C)>())?;
            self.splits.insert(key, split.clone());
        }
        Ok(split)
    }

    /// Puts in place of `replaced` bands from `index` on the parts of a `band` with so many dice `above` the face `at`.
    /// Returns how many parts there are.
    fn set_parts(
        &mut self,
        index: usize,
        replaced: usize,
        band: Band,
        at: u32,
        above: u32,
    ) -> usize {
        let upper = Band {
            start: at,
            dice: above,
            ..band
        };
        let lower = Band {
            end: at,
            dice: band.dice - above,
            ..band
        };
        let has_both = upper.dice > 0 && lower.dice > 0;
        self.bands[index] = if upper.dice > 0 { upper } else { lower };
        match (replaced, has_both) {
            (1, true) => self.bands.insert(index + 1, lower),
            (_, true) => self.bands[index + 1] = lower,
            (1, false) => {}
            (_, false) => drop(self.bands.remove(index + 1)),
        }
        1 + usize::from(has_both)
    }
}

impl<'w, C: Chance> Machine<'w, C> {
    /// Decides how many dice of the band at `index` show the face `at` or a higher one.
    fn split(&mut self, roll: usize, index: usize, at: u32) -> Fallible<()> {
        let workspace = self.context.workspace;
        let band = self.rolls[roll].bands[index];
        let split = self.rolls[roll].split_of(band, at, workspace)?;
        let frame = &mut self.frames[self.rolls[roll].frame];
        let own_rolls = frame.rolls.clone();
        let expansion = frame
            .expansion
            .as_mut()
            .expect("a call with a lazy roll has cases");
        let bands: usize = self.rolls[own_rolls.clone()]
            .iter()
            .map(|roll| roll.bands.len())
            .sum();
        workspace.charge(split.len(), price::PAIR + bands as u64)?;

        let chance_before = expansion.chance.clone();
        let mut parts = 1;
        for (alternative, (above, chance)) in split.iter().enumerate() {
            if alternative > 0 {
                expansion
                    .pending
                    .put_aside(expansion.chance.clone(), &self.rolls[own_rolls.clone()])?;
            }
            parts = self.rolls[roll].set_parts(index, parts, band, at, *above as u32);
            expansion.chance = chance_before.times(chance);
        }
        // Arithmetic on fractions that the budget did not cover gives no counts at all.
        workspace.charge(1, price::PAIR)
    }

    /// How many dice of a `roll` show the `face` or a higher one.
    fn dice_from(&mut self, roll: usize, face: u32) -> Fallible<u32> {
        let mut dice = 0;
        let mut index = 0;
        while let Some(&band) = self.rolls[roll]
            .bands
            .get(index)
            .filter(|band| band.end > face)
        {
            if band.start < face {
                self.split(roll, index, face)?;
            } else {
                dice += band.dice;
                index += 1;
            }
        }
        self.context.workspace.charge(index + 4, 2)?;
        Ok(dice)
    }

    /// How many dice of a `roll` compare so with a `number`.
    pub(super) fn count_in_roll(
        &mut self,
        roll: usize,
        compare: Compare,
        number: i64,
    ) -> Fallible<i64> {
        let faces = &self.rolls[roll].faces.all;
        let first_equal = faces.partition_point(|&(value, _)| value < number);
        let first_above = first_equal
            + usize::from(
                faces
                    .get(first_equal)
                    .is_some_and(|&(value, _)| value == number),
            );
        let all = self.rolls[roll].count;
        let mut from = |face: usize| self.dice_from(roll, face as u32);
        Ok(i64::from(match compare {
            Compare::AtLeast => from(first_equal)?,
            Compare::Greater => from(first_above)?,
            Compare::Less => all - from(first_equal)?,
            Compare::AtMost => all - from(first_above)?,
            Compare::Equal | Compare::NotEqual if first_equal == first_above => {
                if compare == Compare::Equal { 0 } else { all }
            }
            Compare::Equal => from(first_equal)? - from(first_above)?,
            Compare::NotEqual => all - (from(first_equal)? - from(first_above)?),
        }))
    }

    /// The die of a `roll` that has so many dice `above` it.
    fn die_of_roll(&mut self, roll: usize, above: u64) -> Fallible<i64> {
        let mut index = 0;
        let mut passed = 0;
        loop {
            let band = self.rolls[roll].bands[index];
            let dice = u64::from(band.dice);
            if passed + dice <= above {
                passed += dice;
                index += 1;
            } else if band.end - band.start == 1 {
                self.context.workspace.charge(index + 4, 2)?;
                return Ok(self.rolls[roll].faces.all[band.start as usize].0);
            } else {
                // Faces come off the end that is nearer to the die, which leaves most of the others undecided.
                // One die is found by halves, since it has no others.
                let at = match dice {
                    1 => band.start.midpoint(band.end),
                    _ if 2 * (above - passed) < dice => band.end - 1,
                    _ => band.start + 1,
                };
                self.split(roll, index, at)?;
            }
        }
    }

    /// The result of an operator on the top two values, if one is a lazy roll that need not all be known for it.
    pub(super) fn infix_on_roll(&mut self, infix: Infix) -> Fallible<Option<i64>> {
        let (roll, positions) = match (infix, &self.stack[self.stack.len() - 2..]) {
            (Infix::Compare(compare), &[Value::Roll(roll), Value::Number(number)]) => {
                return self.count_in_roll(roll, compare, number).map(Some);
            }
            (Infix::Compare(compare), &[Value::Number(number), Value::Roll(roll)]) => {
                return self
                    .count_in_roll(roll, compare.mirrored(), number)
                    .map(Some);
            }
            (
                Infix::At,
                [
                    positions @ (Value::Number(_) | Value::Sequence(_)),
                    Value::Roll(roll),
                ],
            ) => (*roll, positions.clone()),
            _ => return Ok(None),
        };
        let positions = positions.elements().unwrap_or_default();
        self.context
            .workspace
            .charge(positions.len(), price::ELEMENT)?;
        let mut sum = 0_i128;
        for &position in positions {
            if let Some(above) =
                rank_from_top(position, self.rolls[roll].count(), self.context.order)
            {
                sum += i128::from(self.die_of_roll(roll, above)?);
            }
        }
        i64::try_from(sum).map(Some).map_err(|_| overflow())
    }

    /// If the value at this `index` of the stack is a lazy roll, decides all of it and puts the sequence in its place.
    #[inline]
    pub(super) fn make_known(&mut self, index: usize) -> Fallible<()> {
        if let Value::Roll(roll) = self.stack[index] {
            self.stack[index] = self.whole_roll(roll)?;
        }
        Ok(())
    }

    pub(super) fn whole_roll(&mut self, roll: usize) -> Fallible<Value<'w, C>> {
        if let Some(known) = &self.rolls[roll].known {
            return Ok(known.clone());
        }
        let mut index = 0;
        while let Some(&band) = self.rolls[roll].bands.get(index) {
            if band.end - band.start == 1 {
                index += 1;
            } else {
                self.split(roll, index, band.start.midpoint(band.end))?;
            }
        }
        let roll = &mut self.rolls[roll];
        let sequence = Value::sequence(roll.count.into(), self.context.workspace, |elements| {
            for band in &roll.bands {
                elements.extend(std::iter::repeat_n(
                    roll.faces.all[band.start as usize].0,
                    band.dice as usize,
                ));
            }
            if self.context.order == Order::LowestFirst {
                elements.reverse();
            }
        })?;
        Ok(roll.known.insert(sequence).clone())
    }
}
