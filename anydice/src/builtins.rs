//! The built-in functions. Their arguments are converted and expanded as those of any function are.

use dicevm_vm::algebra::{Blend, Chance, RandomNumber};
use dicevm_vm::{Binary, Fallible};

use crate::code::{Order, Type};
use crate::dice::{Dice, complete};
use crate::operators::Context;
use crate::overflow;
use crate::value::{Value, price};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    Absolute,
    Contains,
    Count,
    Explode,
    Keep(Kept),
    HighestOfTwo,
    LowestOfTwo,
    Maximum,
    Reverse,
    Sort,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kept {
    Highest,
    Lowest,
    Middle,
}

pub struct Signature {
    pub shape: &'static str,
    pub types: &'static [Type],
    pub builtin: Builtin,
    /// For messages.
    example: &'static str,
}

const fn signature(
    shape: &'static str,
    types: &'static [Type],
    builtin: Builtin,
    example: &'static str,
) -> Signature {
    Signature {
        shape,
        types,
        builtin,
        example,
    }
}

#[rustfmt::skip]
pub static SIGNATURES: [Signature; 16] = {
    use Type::{Dice as D, Number as N, Sequence as S, SequenceOrDice as POOL};
    [
        signature("absolute _", &[N], Builtin::Absolute, "[absolute d6 - d6]"),
        signature("_ contains _", &[POOL, N], Builtin::Contains, "[4d6 contains 6]"),
        signature("count _ in _", &[S, POOL], Builtin::Count, "[count {5, 6} in 4d6]"),
        signature("explode _", &[D], Builtin::Explode, "[explode d6]"),
        signature("highest _ of _", &[N, D], Builtin::Keep(Kept::Highest), "[highest 3 of 4d6]"),
        signature("lowest _ of _", &[N, D], Builtin::Keep(Kept::Lowest), "[lowest 1 of 2d20]"),
        signature("middle _ of _", &[N, D], Builtin::Keep(Kept::Middle), "[middle 1 of 3d20]"),
        signature("highest _ of _ and _", &[N, D, D], Builtin::Keep(Kept::Highest), ""),
        signature("lowest _ of _ and _", &[N, D, D], Builtin::Keep(Kept::Lowest), ""),
        signature("highest _ of _ and _ and _", &[N, D, D, D], Builtin::Keep(Kept::Highest), ""),
        signature("lowest _ of _ and _ and _", &[N, D, D, D], Builtin::Keep(Kept::Lowest), ""),
        signature("highest of _ and _", &[N, N], Builtin::HighestOfTwo, ""),
        signature("lowest of _ and _", &[N, N], Builtin::LowestOfTwo, ""),
        signature("maximum of _", &[D], Builtin::Maximum, "[maximum of 3d6]"),
        signature("reverse _", &[S], Builtin::Reverse, "[reverse {1, 2, 3}]"),
        signature("sort _", &[S], Builtin::Sort, "[sort {2, 1, 3}]"),
    ]
};

/// A call of the built-in that this `word` names.
pub fn example_with(word: &str) -> Option<&'static str> {
    let is_named = |it: &&Signature| it.shape.split(' ').find(|&part| part != "_") == Some(word);
    SIGNATURES.iter().find(is_named).map(|it| it.example)
}

impl<'w> Context<'w> {
    /// One case of a call, whose `arguments` have the types of the signature.
    pub fn builtin<C: Chance>(
        &self,
        builtin: Builtin,
        arguments: &[Value<'w, C>],
    ) -> Fallible<Value<'w, C>> {
        let workspace = self.workspace;
        match (builtin, arguments) {
            (Builtin::Absolute, [Value::Number(number)]) => {
                number.checked_abs().map(Value::Number).ok_or_else(overflow)
            }
            (Builtin::HighestOfTwo, [Value::Number(one), Value::Number(other)]) => {
                Ok(Value::Number(*one.max(other)))
            }
            (Builtin::LowestOfTwo, [Value::Number(one), Value::Number(other)]) => {
                Ok(Value::Number(*one.min(other)))
            }
            (Builtin::Count, [wanted, pool]) => self.count(wanted, pool),
            (Builtin::Contains, [pool, wanted]) => match self.count(wanted, pool)? {
                Value::Dice(count) => Dice::one(
                    count.die.map(workspace, |count| Ok(count.min(1)))?,
                    workspace,
                ),
                count => Ok(Value::Number((count.sum(workspace)? > Some(0)).into())),
            },
            (Builtin::Explode, [Value::Dice(dice)]) => {
                self.explode(complete(dice.total(workspace)?)?)
            }
            (Builtin::Keep(kept), [Value::Number(number), pools @ ..]) => {
                self.keep(kept, *number, pools)
            }
            (Builtin::Maximum, [Value::Dice(dice)]) => dice.maximum().map(Value::Number),
            (Builtin::Maximum, _) => Ok(Value::Number(0)),
            (Builtin::Reverse | Builtin::Sort, [Value::Sequence(sequence)]) => {
                let given = &sequence.elements;
                workspace.charge(given.len(), price::PAIR)?;
                Value::sequence(given.len() as u64, workspace, |elements| {
                    elements.extend(given);
                    if builtin == Builtin::Sort {
                        elements.sort_unstable();
                    }
                    if builtin == Builtin::Reverse || self.order == Order::HighestFirst {
                        elements.reverse();
                    }
                })
            }
            _ => Ok(Value::Empty),
        }
    }

    /// How many elements or dice of a `pool` equal each of those that are `wanted`, added up.
    fn count<C: Chance>(
        &self,
        wanted: &Value<'w, C>,
        pool: &Value<'w, C>,
    ) -> Fallible<Value<'w, C>> {
        let workspace = self.workspace;
        let wanted = wanted.elements().unwrap_or_default();
        let matches = |value: i64| wanted.iter().filter(|&&other| other == value).count() as i64;
        let elements = pool.elements().unwrap_or_default();
        let values = if let Value::Dice(dice) = pool {
            dice.die.size()
        } else {
            elements.len()
        };
        workspace.charge((values as u64).saturating_mul(wanted.len() as u64 + 1), 2)?;
        match pool {
            Value::Dice(dice) => {
                let score = dice.die.map(workspace, |value| Ok(matches(value)))?;
                Dice::one(score.sum_of(dice.count, workspace)?, workspace)
            }
            _ => Ok(Value::Number(
                elements.iter().map(|&value| matches(value)).sum(),
            )),
        }
    }

    fn explode<C: Chance>(&self, die: &RandomNumber<'w, C>) -> Fallible<Value<'w, C>> {
        let (top, top_chance) = die.outcomes().next_back().unwrap_or_default();
        let floor = die.faintest_roll(1) * top_chance.to_f64().power(self.explode_depth);
        let mut blend = Blend::new(floor, self.workspace);
        // The sum of the rolls so far, all of which showed the top, and the chance of that.
        let mut so_far = 0;
        let mut chance = C::ONE;
        for explosions in 0..=self.explode_depth {
            self.workspace.charge(die.size(), price::PAIR)?;
            for (value, value_chance) in die.outcomes() {
                if value != top || explosions == self.explode_depth {
                    blend.add_value(
                        Binary::Add.apply(so_far, value)?,
                        chance.times(&value_chance),
                    )?;
                }
            }
            chance = chance.times(&top_chance);
            if explosions == self.explode_depth
                || !C::IS_EXACT && chance.to_f64() < f64::MIN_POSITIVE
            {
                break;
            }
            so_far = Binary::Add.apply(so_far, top)?;
        }
        Dice::blended(blend, self.workspace)
    }

    /// The sum of a `number` of the dice in some `pools`.
    fn keep<C: Chance>(
        &self,
        kept: Kept,
        number: i64,
        pools: &[Value<'w, C>],
    ) -> Fallible<Value<'w, C>> {
        let mut kinds = Vec::new();
        for pool in pools {
            if let Value::Dice(dice) = pool {
                kinds.push((&dice.die, dice.count));
            }
        }
        if kinds.is_empty() {
            return Ok(Value::Empty);
        }
        let size = kinds
            .iter()
            .try_fold(0_i64, |size, &(_, count)| size.checked_add_unsigned(count))
            .ok_or_else(overflow)?;
        let number = number.clamp(0, size) as u64;
        let dropped = size as u64 - number;
        let dropped_low = match (kept, self.order) {
            (Kept::Highest, _) => dropped,
            (Kept::Lowest, _) => 0,
            (Kept::Middle, Order::HighestFirst) => dropped.div_ceil(2),
            (Kept::Middle, Order::LowestFirst) => dropped / 2,
        };
        let total =
            RandomNumber::sum_of_ranks(&kinds, dropped_low..dropped_low + number, self.workspace)?;
        Dice::one(total, self.workspace)
    }
}
