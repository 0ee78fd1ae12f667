//! The operators, on values that are all known.

use dicevm_vm::algebra::{Blend, Chance, RandomNumber, Workspace};
use dicevm_vm::{Binary, Compare, Fallible};

use crate::code::{Arithmetic, Infix, Order, Prefix};
use crate::dice::{Dice, complete, negated};
use crate::value::{Value, price, sum_of};
use crate::{invalid, overflow};

/// Where the site has a fault that no author can have meant, this gives what its manual defines, and warns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quirk {
    /// A parameter keeps what one case assigned to it in the next.
    LeakedParameter,
    /// Some uses of the empty die give a die whose chance is lost.
    LostChance,
    /// `dice <= sequence` is worked out as `>`.
    AtMostSequence,
}

/// What operators and built-ins need beside their operands.
pub struct Context<'w> {
    pub workspace: &'w Workspace,
    pub order: Order,
    pub explode_depth: u64,
    /// The quirk that the latest operation met, until the machine takes it.
    pub quirk: Option<Quirk>,
}

#[inline]
pub fn on_numbers(operator: Arithmetic, left: i64, right: i64) -> Fallible<i64> {
    let result = match operator {
        Arithmetic::Add => left.checked_add(right),
        Arithmetic::Subtract => left.checked_sub(right),
        Arithmetic::Multiply => left.checked_mul(right),
        Arithmetic::Divide if right == 0 => Some(0),
        Arithmetic::Divide => left.checked_div(right),
        Arithmetic::Power => return power(left, right),
        Arithmetic::And => Some((left != 0 && right != 0).into()),
        Arithmetic::Or => Some((left != 0 || right != 0).into()),
    };
    result.ok_or_else(overflow)
}

/// A negative power is cut toward zero.
fn power(base: i64, exponent: i64) -> Fallible<i64> {
    match base {
        0 if exponent < 0 => Err(invalid("0 has no negative power")),
        0 => Ok((exponent == 0).into()),
        -1 | 1 => Ok(if exponent % 2 == 0 { 1 } else { base }),
        _ if exponent < 0 => Ok(0),
        _ => u32::try_from(exponent)
            .ok()
            .and_then(|exponent| base.checked_pow(exponent))
            .ok_or_else(overflow),
    }
}

impl<'w> Context<'w> {
    pub fn prefix<C: Chance>(
        &mut self,
        prefix: Prefix,
        value: Value<'w, C>,
    ) -> Fallible<Value<'w, C>> {
        let workspace = self.workspace;
        let not = |number: i64| Ok((number == 0).into());
        match (prefix, &value) {
            (Prefix::Die, _) => Dice::of(value, workspace),
            (Prefix::Length, Value::Number(number)) => {
                Ok(Value::Number(digits(*number).len() as i64))
            }
            (Prefix::Length, Value::Dice(dice)) => i64::try_from(dice.count)
                .map(Value::Number)
                .map_err(|_| overflow()),
            (Prefix::Length, _) => Ok(Value::Number(
                value.elements().map_or(0, |elements| elements.len() as i64),
            )),
            (Prefix::Negate, Value::Dice(dice)) => {
                let sides = dice.sides.and_then(i64::checked_neg);
                Dice::pool(
                    dice.count,
                    dice.die.map(workspace, negated)?,
                    sides,
                    workspace,
                )
            }
            (Prefix::Not, Value::Dice(dice)) => {
                Dice::one(dice.total(workspace)?.map(workspace, not)?, workspace)
            }
            (Prefix::Negate | Prefix::Not, _) => match value.sum(workspace)? {
                Some(sum) => if prefix == Prefix::Not {
                    not(sum)
                } else {
                    negated(sum)
                }
                .map(Value::Number),
                None => Ok(Value::Empty),
            },
        }
    }

    pub fn infix<C: Chance>(
        &mut self,
        infix: Infix,
        left: Value<'w, C>,
        right: Value<'w, C>,
    ) -> Fallible<Value<'w, C>> {
        match infix {
            Infix::Dice => self.dice(&left, right),
            Infix::At => self.at(&left, &right),
            Infix::Compare(compare) => self.compare(compare, &left, &right),
            Infix::Arithmetic(operator) => self.arithmetic(operator, left, right),
        }
    }

    /// The total of a `value`, unless it is the empty die.
    pub fn total<C: Chance>(&self, value: &Value<'w, C>) -> Fallible<Option<RandomNumber<'w, C>>> {
        match value {
            Value::Dice(dice) => Ok(Some(dice.total(self.workspace)?.clone())),
            _ => Ok(value.sum(self.workspace)?.map(RandomNumber::certain)),
        }
    }

    fn arithmetic<C: Chance>(
        &mut self,
        operator: Arithmetic,
        left: Value<'w, C>,
        right: Value<'w, C>,
    ) -> Fallible<Value<'w, C>> {
        let workspace = self.workspace;
        // The empty die changes nothing in a sum or an `|`, and swallows anything else.
        match (operator, &left, &right) {
            (Arithmetic::Add | Arithmetic::Or, Value::Empty, _) => return Ok(right),
            (Arithmetic::Subtract, Value::Empty, _) => return self.prefix(Prefix::Negate, right),
            (Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Or, _, Value::Empty) => {
                return Ok(left.sum(workspace)?.map_or(left, Value::Number));
            }
            (_, Value::Empty, _) | (_, _, Value::Empty) => return Ok(Value::Empty),
            _ => {}
        }
        if let (Some(left), Some(right)) = (left.sum(workspace)?, right.sum(workspace)?) {
            return on_numbers(operator, left, right).map(Value::Number);
        }
        let (Some(left), Some(right)) = (self.total(&left)?, self.total(&right)?) else {
            return Ok(Value::Empty);
        };
        let truth =
            |number: &RandomNumber<'w, C>| number.map(workspace, |value| Ok((value != 0).into()));
        let die = match operator {
            Arithmetic::Add => left.binary(Binary::Add, &right, workspace),
            Arithmetic::Subtract => left.binary(Binary::Subtract, &right, workspace),
            Arithmetic::Multiply => left.binary(Binary::Multiply, &right, workspace),
            Arithmetic::And => truth(&left)?.binary(Binary::Min, &truth(&right)?, workspace),
            Arithmetic::Or => truth(&left)?.binary(Binary::Max, &truth(&right)?, workspace),
            Arithmetic::Divide | Arithmetic::Power => {
                return self.on_every_pair(operator, &left, &right);
            }
        };
        Dice::one(die?, workspace)
    }

    /// For the operators whose edge cases are not those of the engine's own.
    fn on_every_pair<C: Chance>(
        &self,
        operator: Arithmetic,
        left: &RandomNumber<'w, C>,
        right: &RandomNumber<'w, C>,
    ) -> Fallible<Value<'w, C>> {
        self.workspace.charge(
            (left.size() as u64).saturating_mul(right.size() as u64),
            price::PAIR,
        )?;
        let mut blend = Blend::new(
            left.faintest_roll(1) * right.faintest_roll(1),
            self.workspace,
        );
        for (right, right_chance) in right.outcomes() {
            for (left, left_chance) in left.outcomes() {
                blend.add_value(
                    on_numbers(operator, left, right)?,
                    left_chance.times(&right_chance),
                )?;
            }
        }
        Dice::blended(blend, self.workspace)
    }

    fn compare<C: Chance>(
        &mut self,
        compare: Compare,
        left: &Value<'w, C>,
        right: &Value<'w, C>,
    ) -> Fallible<Value<'w, C>> {
        if let (Some(lefts), Some(rights)) = (left.elements(), right.elements()) {
            self.workspace
                .charge(lefts.len() + rights.len(), price::ELEMENT)?;
            let passing = match (left, right) {
                (_, Value::Number(number)) => lefts
                    .iter()
                    .filter(|&element| compare.holds(element, number))
                    .count(),
                (Value::Number(number), _) => rights
                    .iter()
                    .filter(|&element| compare.holds(number, element))
                    .count(),
                _ => compare.holds(lefts, rights).into(),
            };
            return Ok(Value::Number(passing as i64));
        }
        if matches!(
            (compare, left, right),
            (Compare::AtMost, Value::Dice(_), Value::Sequence(_))
        ) {
            self.quirk = Some(Quirk::AtMostSequence);
        }
        match (self.total(left)?, self.total(right)?) {
            (Some(left), Some(right)) => Dice::one(
                left.binary(Binary::Compare(compare), &right, self.workspace)?,
                self.workspace,
            ),
            _ => Ok(Value::Empty),
        }
    }

    fn dice<C: Chance>(
        &mut self,
        count: &Value<'w, C>,
        sides: Value<'w, C>,
    ) -> Fallible<Value<'w, C>> {
        let workspace = self.workspace;
        match (count.sum(workspace)?, count, Dice::of(sides, workspace)?) {
            (Some(count), _, Value::Dice(dice)) => dice.times(count, workspace),
            (Some(_), _, _) => Ok(Value::Empty),
            (None, Value::Dice(count), Value::Dice(dice)) => {
                dice.random_times(count.total(workspace)?, workspace)
            }
            (None, _, _) => {
                self.quirk = Some(Quirk::LostChance);
                Ok(Value::Empty)
            }
        }
    }

    fn at<C: Chance>(
        &mut self,
        positions: &Value<'w, C>,
        of: &Value<'w, C>,
    ) -> Fallible<Value<'w, C>> {
        let positions = positions.elements().ok_or_else(|| {
            invalid("a position is a number or a sequence, and not dice; to roll one, pass it to a function as a parameter such as `P:n`")
        })?;
        self.workspace.charge(positions.len(), price::ELEMENT)?;
        let picked = |elements: &[i64]| {
            let element = |&position: &i64| {
                elements
                    .get(usize::try_from(position).ok()?.checked_sub(1)?)
                    .copied()
            };
            sum_of(positions.iter().filter_map(element)).map(Value::Number)
        };
        match of {
            Value::Number(number) => {
                let mut digits = digits(*number);
                if self.order == Order::HighestFirst {
                    digits.reverse();
                }
                picked(&digits)
            }
            Value::Sequence(sequence) => picked(&sequence.elements),
            Value::Dice(dice) => Dice::one(
                dice.at(positions, self.order, self.workspace)?,
                self.workspace,
            ),
            Value::Empty | Value::Roll(_) => Ok(Value::Empty),
        }
    }

    /// `low..high` in a sequence.
    pub fn range<C: Chance>(
        &self,
        low: &Value<'w, C>,
        high: &Value<'w, C>,
    ) -> Fallible<Value<'w, C>> {
        let low = self.bound(low)?;
        let high = self.bound(high)?;
        let len = if low > high {
            0
        } else {
            high.abs_diff(low).saturating_add(1)
        };
        Value::sequence(len, self.workspace, |elements| elements.extend(low..=high))
    }

    /// `item : times` in a sequence.
    pub fn repeat<C: Chance>(
        &self,
        item: Value<'w, C>,
        times: &Value<'w, C>,
    ) -> Fallible<Value<'w, C>> {
        let times = self.bound(times)?.max(0) as u64;
        let item = self.as_item(item)?;
        let once = item.elements().unwrap_or_default();
        let len = times.saturating_mul(once.len() as u64);
        Value::sequence(len, self.workspace, |elements| {
            elements.extend(once.iter().cycle().take(len as usize))
        })
    }

    pub fn join<C: Chance>(&self, items: &mut [Value<'w, C>]) -> Fallible<Value<'w, C>> {
        for item in items.iter_mut() {
            *item = self.as_item(std::mem::replace(item, Value::Empty))?;
        }
        if let [only @ Value::Sequence(_)] = items {
            return Ok(only.clone());
        }
        let parts = items.iter().filter_map(Value::elements);
        let len = parts.clone().map(|part| part.len() as u64).sum();
        Value::sequence(len, self.workspace, |elements| {
            parts.for_each(|part| elements.extend(part))
        })
    }

    /// In a sequence, dice stand for each total that they can have.
    fn as_item<C: Chance>(&self, value: Value<'w, C>) -> Fallible<Value<'w, C>> {
        let Value::Dice(dice) = &value else {
            return Ok(value);
        };
        let total = complete(dice.total(self.workspace)?)?;
        Value::sequence(total.size() as u64, self.workspace, |elements| {
            elements.extend(total.outcomes().map(|(total, _)| total))
        })
    }

    fn bound<C: Chance>(&self, value: &Value<'w, C>) -> Fallible<i64> {
        value.sum(self.workspace)?.ok_or_else(|| {
            invalid("the ends of a range and a number of repeats are numbers, and not dice; to roll one, pass it to a function as a parameter such as `N:n`")
        })
    }
}

/// The digits of a `number` from the rightmost on, each with its sign.
fn digits(number: i64) -> Vec<i64> {
    let rests = std::iter::successors(Some(number), |rest| {
        Some(rest / 10).filter(|&rest| rest != 0)
    });
    rests.map(|rest| rest % 10).collect()
}
