//! Calls. Where dice are given for a number or a sequence, the body runs once for each case, and the results are mixed.

use std::ops::Range;

use dicevm_vm::algebra::{Blend, Chance, HeldMemory, RandomNumber};
use dicevm_vm::{Binary, Compare, ErrorKind, Fallible, Problem};
use smallvec::SmallVec;

use super::Machine;
use super::cases::Wheel;
use super::lazy::{LazyRoll, Pending};
use crate::builtins::{Builtin, Signature, example_with};
use crate::code::{Shape, Slot, Type};
use crate::dice::Dice;
use crate::needs_fractions;
use crate::operators::Quirk;
use crate::parser::shortened;
use crate::value::{Value, price};

/// If the cases that give a result have less chance than this together, some that floats have lost may matter among them.
const FAINTEST_SHARE: f64 = 1e-250;

#[derive(Clone, Copy)]
pub enum Callee {
    Builtin(&'static Signature),
    /// By its index in the code.
    Function(usize),
}

/// A call of one of the program's own functions that has not ended.
pub struct Frame<'w, C> {
    pub function: usize,
    pub return_to: usize,
    /// Where its converted arguments are on the stack.
    pub arguments: Range<usize>,
    scope_mark: usize,
    /// Its own among the machine's lazy rolls.
    pub rolls: Range<usize>,
    /// `None` if no argument expands.
    pub expansion: Option<Box<Expansion<'w, C>>>,
    /// How many cases have been started.
    pub case: u64,
    /// It is different for each call of a run.
    pub serial: u64,
    /// The variables of its callers that it, or anything that it called, has read.
    pub reads: SmallVec<[Slot; 4]>,
    /// The most calls that have been open at once since it started, or that would have been but for the maximum depth.
    pub deepest: usize,
    pub work_before: u64,
    _memory: HeldMemory<'w>,
}

pub struct Expansion<'w, C> {
    /// The arguments whose values are listed. The first turns fastest.
    wheels: Vec<Wheel<'w, C>>,
    pub pending: Pending<'w, C>,
    /// That of the case that is running.
    pub chance: C,
    results: Blend<'w, C>,
}

impl<C> Frame<'_, C> {
    pub fn is_lazy(&self) -> bool {
        !self.rolls.is_empty()
    }
}

impl<'w, C: Chance> Machine<'w, C> {
    /// Calls a `shape` with so many arguments from the top of the stack.
    pub(super) fn call(&mut self, shape: Shape, arguments: usize) -> Fallible<()> {
        let callee = self.callees[shape as usize].ok_or_else(|| self.unknown(shape))?;
        let first = self.stack.len() - arguments;
        let depth = self.frames.len();
        self.reach_depth(depth + 1);
        if depth >= self.max_depth {
            self.warn("the maximum function depth was reached, so results are cut short; raise it with `set \"maximum function depth\" to 20`");
            return self.give(first, Value::Empty);
        }
        match callee {
            Callee::Builtin(signature) => {
                let result = self.call_builtin(signature, first)?;
                self.give(first, result)
            }
            Callee::Function(function) => {
                if !self.convert(first, &self.code.functions[function].types)? {
                    return self.give(first, Value::Empty);
                }
                if self.recall(function, first)? {
                    return Ok(());
                }
                self.enter(function, first..self.stack.len(), self.next)
            }
        }
    }

    /// Puts the `result` of a call in place of its arguments, which start at `first`.
    pub(super) fn give(&mut self, first: usize, result: Value<'w, C>) -> Fallible<()> {
        self.stack.truncate(first);
        self.stack.push(result);
        Ok(())
    }

    pub(super) fn reach_depth(&mut self, depth: usize) {
        if let Some(frame) = self.frames.last_mut() {
            frame.deepest = frame.deepest.max(depth);
        }
    }

    /// Converts the arguments from `first` on, but for dice that are to expand. Returns false if the call has no cases.
    #[inline]
    fn convert(&mut self, first: usize, types: &[Type]) -> Fallible<bool> {
        let workspace = self.context.workspace;
        for (index, &wanted) in (first..).zip(types) {
            match (wanted, &self.stack[index]) {
                (Type::Any, _)
                | (Type::Number, Value::Number(_))
                | (_, Value::Dice(_))
                | (Type::Dice, Value::Empty) => {}
                (_, Value::Empty) => {
                    self.warn_of(Quirk::LostChance);
                    return Ok(false);
                }
                (Type::Sequence | Type::SequenceOrDice, &Value::Number(number)) => {
                    self.stack[index] =
                        Value::sequence(1, workspace, |elements| elements.push(number))?;
                }
                (Type::Sequence | Type::SequenceOrDice, _) => {}
                (Type::Number | Type::Dice, _) => {
                    self.make_known(index)?;
                    let sum = self.stack[index].sum(workspace)?.unwrap_or_default();
                    self.stack[index] = match wanted {
                        Type::Dice => Dice::one(RandomNumber::certain(sum), workspace)?,
                        _ => Value::Number(sum),
                    };
                }
            }
        }
        Ok(true)
    }

    /// The cases of the arguments from `first` on, if any expands. With a `lazy_frame`, pools become lazy rolls of that.
    fn expand(
        &mut self,
        first: usize,
        types: &[Type],
        lazy_frame: Option<usize>,
    ) -> Fallible<Option<Box<Expansion<'w, C>>>> {
        let workspace = self.context.workspace;
        let mut wheels = Vec::new();
        let mut floor = None;
        for (index, &wanted) in types.iter().enumerate() {
            let Value::Dice(dice) = &self.stack[first + index] else {
                continue;
            };
            if !self.expands(wanted) {
                continue;
            }
            floor = Some(floor.unwrap_or(1.0) * dice.die.faintest_roll(dice.count));
            match (wanted, lazy_frame, u32::try_from(dice.count)) {
                (Type::Number, ..) => {
                    wheels.push(Wheel::of_totals(index, dice.total(workspace)?, workspace)?)
                }
                (_, Some(frame), Ok(count)) => self
                    .rolls
                    .push(LazyRoll::new(frame, &dice.die, count, workspace)?),
                _ => wheels.push(Wheel::of_rolls(
                    index,
                    &dice.die,
                    dice.count,
                    self.context.order,
                    workspace,
                )?),
            }
        }
        let Some(floor) = floor else {
            return Ok(None);
        };
        workspace.charge(4, price::ALLOCATION)?;
        let mut expansion = Box::new(Expansion {
            wheels,
            pending: Pending::new(workspace)?,
            chance: C::ONE,
            results: Blend::new(floor, workspace),
        });
        expansion.weigh();
        Ok(Some(expansion))
    }

    fn expands(&self, wanted: Type) -> bool {
        matches!(wanted, Type::Number | Type::Sequence)
            || wanted == Type::SequenceOrDice && self.is_plain
    }

    fn call_builtin(&mut self, signature: &Signature, first: usize) -> Fallible<Value<'w, C>> {
        if !self.convert(first, signature.types)? {
            return Ok(Value::Empty);
        }
        if let Some(result) = self.builtin_shortcut(signature.builtin, first)? {
            return Ok(result);
        }
        for index in first..self.stack.len() {
            self.make_known(index)?;
        }
        let Some(mut expansion) = self.expand(first, signature.types, None)? else {
            return self
                .context
                .builtin(signature.builtin, &self.stack[first..]);
        };
        loop {
            self.context.workspace.charge(1, price::ALLOCATION)?;
            for wheel in &expansion.wheels {
                self.stack[first + wheel.index] = wheel.value.clone();
            }
            let result = self
                .context
                .builtin(signature.builtin, &self.stack[first..])?;
            expansion.add(&result, self)?;
            if !expansion.turn(self)? {
                return expansion.finish(self);
            }
        }
    }

    /// The result of a built-in that needs neither a list of cases nor all of a lazy roll.
    #[inline]
    fn builtin_shortcut(
        &mut self,
        builtin: Builtin,
        first: usize,
    ) -> Fallible<Option<Value<'w, C>>> {
        let workspace = self.context.workspace;
        Ok(Some(match (builtin, &self.stack[first..]) {
            (_, [Value::Number(_)] | [Value::Number(_), Value::Number(_)]) => {
                self.context.builtin(builtin, &self.stack[first..])?
            }
            _ if self.is_plain => return Ok(None),
            (Builtin::Contains, &[Value::Roll(roll), Value::Number(wanted)]) => {
                Value::Number(self.count_in_roll(roll, Compare::Equal, wanted)?.min(1))
            }
            (Builtin::Count, [Value::Sequence(wanted), Value::Roll(roll)]) => {
                let (wanted, roll) = (wanted.clone(), *roll);
                let mut count = 0;
                // Neighbours are counted together, so that the dice among them need not be told apart.
                for run in wanted
                    .elements
                    .chunk_by(|&one, &next| one.checked_add(1) == Some(next))
                {
                    workspace.charge(run.len(), price::ELEMENT)?;
                    count += self.count_in_roll(roll, Compare::AtLeast, run[0])?;
                    count -= self.count_in_roll(roll, Compare::Greater, run[run.len() - 1])?;
                }
                Value::Number(count)
            }
            (Builtin::HighestOfTwo | Builtin::LowestOfTwo, [one, other]) => {
                let operator = if builtin == Builtin::HighestOfTwo {
                    Binary::Max
                } else {
                    Binary::Min
                };
                let (Some(one), Some(other)) =
                    (self.context.total(one)?, self.context.total(other)?)
                else {
                    return Ok(None);
                };
                Dice::one(one.binary(operator, &other, workspace)?, workspace)?
            }
            _ => return Ok(None),
        }))
    }

    fn enter(
        &mut self,
        function: usize,
        arguments: Range<usize>,
        return_to: usize,
    ) -> Fallible<()> {
        let workspace = self.context.workspace;
        let work_before = workspace.work_done();
        workspace.charge(1, price::ALLOCATION)?;
        // What the callers have on the stack and in the scope is paid for here, since only a call can multiply it.
        workspace.hold(
            self.stack.len() * size_of::<Value<C>>() + self.scope.bytes(),
            2,
        )?;
        let depth = self.frames.len();
        let first_roll = self.rolls.len();
        let lazy_frame = (!self.needs_order[function]).then_some(depth);
        let expansion = self.expand(
            arguments.start,
            &self.code.functions[function].types,
            lazy_frame,
        )?;
        let parts = expansion.as_ref().map_or(1, |_| 2 + arguments.len());
        self.frames.push(Frame {
            function,
            return_to,
            arguments,
            scope_mark: self.scope.mark(),
            rolls: first_roll..self.rolls.len(),
            expansion,
            case: 0,
            serial: work_before + 1,
            reads: SmallVec::new(),
            deepest: depth + 1,
            work_before,
            _memory: workspace.hold(parts, 2 * size_of::<Frame<C>>())?,
        });
        self.start_case()
    }

    /// Binds the parameters of the innermost call afresh, and goes to the start of its body.
    fn start_case(&mut self) -> Fallible<()> {
        let depth = self.frames.len();
        let frame = &mut self.frames[depth - 1];
        let function = &self.code.functions[frame.function];
        self.context
            .workspace
            .charge(function.slots.len() + 1, price::PAIR)?;
        frame.case += 1;
        self.stack.truncate(frame.arguments.end);
        self.next = function.body as usize;

        let arguments = &self.stack[frame.arguments.clone()];
        let is_expanded = |index: usize| {
            matches!(
                (function.types[index], &arguments[index]),
                (Type::Number | Type::Sequence, Value::Dice(_))
            )
        };
        let first_expanded = frame
            .expansion
            .as_ref()
            .and_then(|_| (0..arguments.len()).find(|&index| is_expanded(index)));
        let mut wheels = frame
            .expansion
            .iter()
            .flat_map(|it| it.wheels.iter().rev())
            .peekable();
        let mut rolls = frame.rolls.clone().rev();
        // From the right, so that of two parameters with one name the first is bound.
        for (index, &slot) in function.slots.iter().enumerate().rev() {
            let value = match wheels.next_if(|wheel| wheel.index == index) {
                Some(wheel) => wheel.value.clone(),
                None if is_expanded(index) => Value::Roll(
                    rolls
                        .next()
                        .expect("an expanded argument is listed or lazy"),
                ),
                None => arguments[index].clone(),
            };
            // The site binds afresh only the parameters up to the one whose value has just changed.
            let is_pool = matches!(&arguments[index], Value::Dice(dice) if dice.count > 1)
                && function.types[index] == Type::Sequence;
            let leaks_on_site = first_expanded.is_some_and(|first| index > first || is_pool);
            self.scope
                .bind(slot, value, depth, frame.case, leaks_on_site);
        }
        Ok(())
    }

    /// Takes the `result` of a body, and goes on to the next case or back to the caller.
    pub(super) fn end_case(&mut self, mut result: Value<'w, C>) -> Fallible<()> {
        let innermost = self.frames.len() - 1;
        if self.frames[innermost].expansion.is_none() {
            return self.leave(result);
        }
        if let Value::Roll(roll) = result {
            result = self.whole_roll(roll)?;
        }
        let frame = &mut self.frames[innermost];
        let rolls = frame.rolls.clone();
        let mut expansion = frame.expansion.take().expect("it was there just now");
        expansion.add(&result, self)?;
        if let Some(chance) = expansion.pending.take_up(&mut self.rolls[rolls.clone()]) {
            expansion.chance = chance;
        } else if expansion.turn(self)? {
            self.rolls[rolls].iter_mut().for_each(LazyRoll::forget);
        } else {
            let result = expansion.finish(self)?;
            return self.leave(result);
        }
        self.frames[innermost].expansion = Some(expansion);
        self.start_case()
    }

    fn leave(&mut self, result: Value<'w, C>) -> Fallible<()> {
        let frame = self.frames.pop().expect("only a body returns");
        self.scope.restore(frame.scope_mark);
        self.rolls.truncate(frame.rolls.start);
        self.remember(&frame, &result)?;
        self.next = frame.return_to;
        self.reach_depth(frame.deepest);
        self.give(frame.arguments.start, result)?;
        self.inherit_reads(&frame.reads)
    }

    /// Notes that the innermost call depends on the variables that a call of its own has read.
    pub(super) fn inherit_reads(&mut self, reads: &[Slot]) -> Fallible<()> {
        for &slot in reads {
            if !self.note_read(slot)? {
                break;
            }
        }
        Ok(())
    }

    /// Starts the call of the frame at this `index` again, with its cases listed in the site's order.
    #[cold]
    pub(super) fn restart_in_order(&mut self, index: usize) -> Fallible<()> {
        self.frames.truncate(index + 1);
        let frame = self.frames.pop().expect("the frame is open");
        self.scope.restore(frame.scope_mark);
        self.rolls.truncate(frame.rolls.start);
        self.stack.truncate(frame.arguments.end);
        self.needs_order[frame.function] = true;
        self.enter(frame.function, frame.arguments, frame.return_to)
    }

    #[cold]
    fn unknown(&self, shape: Shape) -> Problem {
        let name = &self.code.shapes[shape as usize];
        let advice = if self
            .code
            .functions
            .iter()
            .any(|function| function.shape == shape)
        {
            "; it is defined further on, and a function must be defined before it is called"
                .to_owned()
        } else if let Some(example) = name.split(' ').find_map(example_with) {
            format!("; the built-in one is called as in `{example}`")
        } else {
            "; each `_` is an argument, and two arguments in a row may need parentheses, as in `[f 3 (d6)]`".to_owned()
        };
        Problem::new(
            ErrorKind::Unbound,
            format!("there is no function `[{}]`{advice}", shortened(name)),
        )
    }
}

impl<'w, C: Chance> Expansion<'w, C> {
    fn weigh(&mut self) {
        self.chance = self
            .wheels
            .iter()
            .fold(C::ONE, |chance, wheel| chance.times(&wheel.chance));
    }

    /// Goes on to the next combination of the listed arguments, if there is one.
    fn turn(&mut self, machine: &Machine<'w, C>) -> Fallible<bool> {
        for index in 0..self.wheels.len() {
            if self.wheels[index].turn(machine.context.workspace)? {
                self.weigh();
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds the total of a case's `result`. A case that gives the empty die is dropped.
    fn add(&mut self, result: &Value<'w, C>, machine: &Machine<'w, C>) -> Fallible<()> {
        let workspace = machine.context.workspace;
        match (result, result.sum(workspace)?) {
            (_, Some(sum)) => self.results.add_value(sum, self.chance.clone()),
            (Value::Dice(dice), None) => self.results.add(dice.total(workspace)?, &self.chance),
            (_, None) => Ok(()),
        }
    }

    /// The results as one die, with the chances of the dropped cases shared among the others.
    fn finish(self, machine: &Machine<'w, C>) -> Fallible<Value<'w, C>> {
        if !self.results.has_every_weight() && self.results.weight().to_f64() < FAINTEST_SHARE {
            return Err(needs_fractions());
        }
        Dice::blended(self.results, machine.context.workspace)
    }
}
