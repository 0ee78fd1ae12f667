//! Dice as a value: a count and one die. Their sum is worked out only when something asks for it.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use dicevm_vm::algebra::{Blend, Chance, HeldMemory, RandomNumber, Workspace};
use dicevm_vm::{Binary, Fallible};

use crate::code::Order;
use crate::value::{Value, price};
use crate::{needs_fractions, overflow};

pub struct Dice<'w, C> {
    /// At least 1.
    pub count: u64,
    pub die: RandomNumber<'w, C>,
    /// The number that the die was made of, if it was. Only names show this.
    pub sides: Option<i64>,
    total: OnceCell<RandomNumber<'w, C>>,
    _memory: HeldMemory<'w>,
}

impl<'w, C: Chance> Dice<'w, C> {
    pub fn pool(
        count: u64,
        die: RandomNumber<'w, C>,
        sides: Option<i64>,
        workspace: &'w Workspace,
    ) -> Fallible<Value<'w, C>> {
        workspace.charge(1, price::ALLOCATION)?;
        // The die has some fixed parts of its own too.
        let memory = workspace.hold(3, size_of::<Self>())?;
        Ok(Value::Dice(Rc::new(Self {
            count,
            die,
            sides,
            total: OnceCell::new(),
            _memory: memory,
        })))
    }

    /// One die that has been worked out.
    pub fn one(die: RandomNumber<'w, C>, workspace: &'w Workspace) -> Fallible<Value<'w, C>> {
        Self::pool(1, die, None, workspace)
    }

    /// The die that a blend makes, or the empty die if that has no parts.
    pub fn blended(blend: Blend<'w, C>, workspace: &'w Workspace) -> Fallible<Value<'w, C>> {
        blend
            .finish()?
            .map_or(Ok(Value::Empty), |die| Self::one(die, workspace))
    }

    /// Prefix `d`.
    pub fn of(value: Value<'w, C>, workspace: &'w Workspace) -> Fallible<Value<'w, C>> {
        match value {
            Value::Number(sides) => {
                let (low, high) = if sides < 0 {
                    (sides, -1)
                } else {
                    (sides.min(1), sides)
                };
                Self::pool(
                    1,
                    RandomNumber::fair(low, high, workspace)?,
                    Some(sides),
                    workspace,
                )
            }
            Value::Sequence(sequence) => {
                let faces = &sequence.elements;
                workspace.charge(faces.len(), price::PAIR)?;
                let mut blend = Blend::new(1.0, workspace);
                faces
                    .iter()
                    .try_for_each(|&face| blend.add_value(face, C::ONE))?;
                Self::blended(blend, workspace)
            }
            Value::Dice(_) | Value::Empty | Value::Roll(_) => Ok(value),
        }
    }

    pub fn total(&self, workspace: &'w Workspace) -> Fallible<&RandomNumber<'w, C>> {
        if self.count == 1 {
            return Ok(&self.die);
        }
        if let Some(known) = self.total.get() {
            return Ok(known);
        }
        let total = self.die.sum_of(self.count, workspace)?;
        Ok(self.total.get_or_init(|| total))
    }

    /// A pool of `count` dice, each of which is the total of these. Below 0, each is negated.
    pub fn times(self: Rc<Self>, count: i64, workspace: &'w Workspace) -> Fallible<Value<'w, C>> {
        if count == 1 {
            return Ok(Value::Dice(self));
        }
        if count == 0 {
            return Self::of(Value::Number(0), workspace);
        }
        let total = self.total(workspace)?;
        let sides = self.sides.filter(|_| self.count == 1);
        if count > 0 {
            return Self::pool(count as u64, total.clone(), sides, workspace);
        }
        let die = total.map(workspace, negated)?;
        Self::pool(
            count.unsigned_abs(),
            die,
            sides.and_then(i64::checked_neg),
            workspace,
        )
    }

    /// The total of a random `count` of dice, each of which is the total of these.
    pub fn random_times(
        &self,
        count: &RandomNumber<'w, C>,
        workspace: &'w Workspace,
    ) -> Fallible<Value<'w, C>> {
        let mut blend = Blend::new(count.faintest_roll(1), workspace);
        // Each sum builds on the one before, so the counts go outward from 0.
        let mut add_all = |die: &RandomNumber<'w, C>,
                           counts: &mut dyn Iterator<Item = (i64, C)>| {
            let mut sum = RandomNumber::certain(0);
            let mut summed = 0;
            for (count, chance) in counts {
                let more = die.sum_of(count.unsigned_abs() - summed, workspace)?;
                sum = sum.binary(Binary::Add, &more, workspace)?;
                summed = count.unsigned_abs();
                blend.add(&sum, &chance)?;
            }
            Fallible::Ok(())
        };
        let total = self.total(workspace)?;
        add_all(
            total,
            &mut count.outcomes().filter(|&(count, _)| count >= 0),
        )?;
        if count.outcomes().any(|(count, _)| count < 0) {
            let negative = total.map(workspace, negated)?;
            add_all(
                &negative,
                &mut count.outcomes().rev().filter(|&(count, _)| count < 0),
            )?;
        }
        Self::blended(blend, workspace)
    }

    /// The sum of the dice at these `positions` of one roll.
    pub fn at(
        &self,
        positions: &[i64],
        order: Order,
        workspace: &'w Workspace,
    ) -> Fallible<RandomNumber<'w, C>> {
        workspace.charge(positions.len(), price::PAIR)?;
        let mut ranks: Vec<_> = positions
            .iter()
            .filter_map(|&position| rank_from_top(position, self.count, order))
            .collect();
        ranks.sort_unstable();
        match ranks[..] {
            [] => Ok(RandomNumber::certain(0)),
            [first, ..] if ranks.windows(2).all(|pair| pair[1] == pair[0] + 1) => {
                let end = self.count - first;
                RandomNumber::sum_of_ranks(
                    &[(&self.die, self.count)],
                    end - ranks.len() as u64..end,
                    workspace,
                )
            }
            _ => self.die.sum_of_picks(self.count, &ranks, workspace),
        }
    }

    /// The highest total that they can have.
    pub fn maximum(&self) -> Fallible<i64> {
        let (highest, _) = complete(&self.die)?
            .outcomes()
            .next_back()
            .unwrap_or_default();
        i64::try_from(i128::from(highest) * i128::from(self.count)).map_err(|_| overflow())
    }

    pub fn in_name(&self) -> String {
        let sign = if self.sides.is_some_and(|sides| sides < 0) {
            "-"
        } else {
            ""
        };
        let count = if self.count == 1 && sign.is_empty() {
            String::new()
        } else {
            self.count.to_string()
        };
        match self.sides {
            Some(0) => format!("{count}d{{0..0}}"),
            Some(sides) => format!("{sign}{count}d{}", sides.unsigned_abs()),
            None => format!("{count}d{{?}}"),
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (self.count, self.sides) == (other.count, other.sides) && self.die.is_same(&other.die)
    }

    /// Dice that are the same hash alike.
    pub fn hash(&self, hasher: &mut impl Hasher) {
        (self.count, self.die.size()).hash(hasher);
        for (value, chance) in self.die.outcomes() {
            (value, chance.to_f64().to_bits()).hash(hasher);
        }
    }
}

/// The `number`, for a use that depends on which values it can have, however unlikely they are.
pub fn complete<'a, 'w, C: Chance>(
    number: &'a RandomNumber<'w, C>,
) -> Fallible<&'a RandomNumber<'w, C>> {
    if number.is_complete() {
        Ok(number)
    } else {
        Err(needs_fractions())
    }
}

/// How many of `count` dice stand above the one at a `position`, if there is such a die.
#[inline]
pub fn rank_from_top(position: i64, count: u64, order: Order) -> Option<u64> {
    let position = u64::try_from(position)
        .ok()
        .filter(|position| (1..=count).contains(position))?;
    Some(match order {
        Order::HighestFirst => position - 1,
        Order::LowestFirst => count - position,
    })
}

pub fn negated(number: i64) -> Fallible<i64> {
    number.checked_neg().ok_or_else(overflow)
}
