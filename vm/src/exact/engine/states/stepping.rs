//! Steps for what has a choice in it, and so cannot be left to the rest of the engine: `repeat`, `for`, `loop`, and the
//! choice itself. The stacks hold just what those of the scalar VM do, so that a roll can find the state that it is in.

use super::compile::Compilation;
use super::order::Order;
use super::routine::{ChoiceSite, OptionOrder, PartKind, Register, Registers, Role, Step, Target};
use super::sequences::SequenceOp;
use crate::bytecode::blocks::{ForEach, Loop};
use crate::exact::chance::Chance;
use crate::{Binary, Fallible, Fields, Gather};
use smallvec::smallvec;

/// A block that goes round, while it is being compiled.
pub(super) struct OpenRounds {
    /// The first step of a round.
    start: Target,
    /// The jump that is taken after the last round.
    exit: Option<Target>,
}

impl<C: Chance> Compilation<'_, '_, C> {
    pub(super) fn choose(&mut self, takes_count: bool) -> Fallible<()> {
        let order = match self.evaluator.order_needed_by(self.at)? {
            None | Some((_, Order::Descending)) => OptionOrder::Descending,
            Some((_, Order::Ascending | Order::Random | Order::Unread)) => OptionOrder::Ascending,
            Some((pool, order @ (Order::Constant(_) | Order::AsListed))) => {
                let sequence = self.pop_as_sequence(order)?;
                self.pools.push(sequence);
                self.roles
                    .insert(self.home(true, self.pools.len() - 1), Role::Sequence(pool));
                OptionOrder::InSequence
            }
        };
        let mut stacks = Vec::new();
        for (is_pool, stack) in [(false, &self.numbers), (true, &self.pools)] {
            let at_home =
                (0..stack.len()).filter(|&place| stack[place] == self.home(is_pool, place));
            stacks.extend(at_home.map(|place| {
                (
                    stack[place],
                    stack.len() - 1 - place,
                    self.roles[&stack[place]],
                )
            }));
        }
        self.evaluator
            .charge_steps((self.numbers.len() + self.pools.len()) as u64)?;
        let site = self.routine.sites.len();
        self.routine.choices.push(ChoiceSite {
            site,
            at: self.at,
            stacks,
        });
        let operands = self.pop_operands();
        let outputs = smallvec![self.push_result(takes_count)];
        self.part(PartKind::Choice(order), operands, Vec::new(), outputs, true);
        Ok(())
    }

    /// Pops a pool that has this `order`, and gives the register of its sequence.
    fn pop_as_sequence(&mut self, order: Order) -> Fallible<Register> {
        let op = match order {
            Order::Ascending => SequenceOp::Ascending,
            Order::Descending => SequenceOp::Descending,
            Order::Unread => SequenceOp::Blanks,
            Order::AsListed => return Ok(self.pop(true)),
            Order::Constant(elements) => {
                self.pop(true);
                let sequence = self.evaluator.sequences.of(&elements)?;
                return Ok(self.constant(sequence));
            }
            Order::Random => {
                let pool = self.pop(true);
                let to = self.home(true, self.pools.len());
                self.part(
                    PartKind::Shuffle,
                    smallvec![pool],
                    Vec::new(),
                    smallvec![to],
                    true,
                );
                return Ok(to);
            }
        };
        let pool = self.pop(true);
        let to = self.home(true, self.pools.len());
        self.emit(Step::Sequence {
            to,
            operands: [pool; 2],
            op,
        });
        Ok(to)
    }

    /// Makes a sequence of the operands of a `List`.
    pub(super) fn list_in_order(&mut self) {
        let mut rest = self.constant(0);
        let values = self.pop_operands();
        let to = self.push_result(true);
        for value in values.into_iter().rev() {
            self.emit(Step::Sequence {
                to,
                operands: [value, rest],
                op: SequenceOp::Prepend,
            });
            rest = to;
        }
    }

    /// Pushes a copy of the value in `from`, which has this `role`.
    fn push_as(&mut self, is_pool: bool, from: Register, role: Role) -> Register {
        let to = self.push_result(is_pool);
        self.roles.insert(to, role);
        self.copy(to, from);
        to
    }

    /// Pushes what has been gathered before the first round.
    fn start_gathering(&mut self, gather: Gather) {
        let zero = self.constant(0);
        if gather == Gather::List {
            self.push_as(true, zero, Role::Gathered);
        }
        for _ in 0..gather.sums() {
            self.push_as(false, zero, Role::Gathered);
        }
    }

    /// Adds the `values` of a round to what is on top of the stacks.
    fn gather(&mut self, gather: Gather, values: Registers) {
        if gather == Gather::List {
            let to = self.home(true, self.pools.len() - 1);
            self.emit(Step::Append {
                to,
                pool: to,
                value: values[0],
            });
            return;
        }
        for (place, right) in (self.numbers.len() - values.len()..).zip(values) {
            let to = self.home(false, place);
            self.emit(Step::Binary {
                to,
                left: to,
                right,
                operator: Binary::Add,
            });
        }
    }

    /// Starts rounds that go on while a `value` is not 0.
    fn start_rounds_while(&mut self, value: Register) {
        let start = self.emit(Step::JumpIfZero { value, target: 0 });
        self.rounds.push(OpenRounds {
            start,
            exit: Some(start),
        });
    }

    fn end_rounds(&mut self) {
        let OpenRounds { start, exit } = self.rounds.pop().expect("rounds are open");
        self.emit(Step::Jump { target: start });
        self.land(exit.expect("they have a test"));
    }

    pub(super) fn open_repeat(&mut self, gather: Gather) {
        let rounds = self.pop(false);
        self.emit(Step::CheckRounds { rounds });
        // The count may be where the sum goes, so it moves first.
        let rounds_left = self.home(false, self.numbers.len() + gather.sums());
        self.copy(rounds_left, rounds);
        self.start_gathering(gather);
        self.push_as(false, rounds_left, Role::RoundsLeft);
        self.start_rounds_while(rounds_left);
    }

    pub(super) fn end_repeat(&mut self, gather: Gather) {
        let value = self.pop(false);
        let counter = self.pop(false);
        self.gather(gather, smallvec![value]);
        self.emit(Step::Count {
            counter,
            change: -1,
        });
        self.end_rounds();
    }

    pub(super) fn open_for(&mut self, each: &ForEach) -> Fallible<()> {
        let (_, order) = self
            .evaluator
            .order_needed_by(self.at)?
            .expect("a `for` takes a pool");
        let sequence = self.pop_as_sequence(order)?;
        let elements = self.push_as(true, sequence, Role::ElementsLeft);
        self.start_gathering(each.gather);
        self.start_rounds_while(elements);
        for (to, op) in [
            (each.slot.into(), SequenceOp::First),
            (elements, SequenceOp::Rest),
        ] {
            self.emit(Step::Sequence {
                to,
                operands: [elements; 2],
                op,
            });
        }
        Ok(())
    }

    pub(super) fn end_where(&mut self) {
        let value = self.pop(false);
        let target = self.rounds.last().expect("a `for` is open").start;
        self.emit(Step::JumpIfZero { value, target });
    }

    pub(super) fn end_for(&mut self, each: &ForEach) {
        let numbers = if each.gather == Gather::List {
            1
        } else {
            each.gather.sums() as u16
        };
        let values = self.pop_fields(Fields { numbers, pools: 0 });
        self.gather(each.gather, values);
        self.end_rounds();
        let list = (each.gather == Gather::List).then(|| self.pop(true));
        self.pop(true);
        if let Some(list) = list {
            self.push_as(true, list, Role::Gathered);
        }
    }

    pub(super) fn open_loop(&mut self, the_loop: &Loop) {
        self.bind(&the_loop.state);
        let zero = self.constant(0);
        self.copy(the_loop.rounds.into(), zero);
        let start = self.here();
        self.rounds.push(OpenRounds { start, exit: None });
    }

    pub(super) fn end_loop_test(&mut self) {
        let value = self.pop(false);
        let exit = self.emit(Step::JumpIfZero { value, target: 0 });
        self.rounds.last_mut().expect("a loop is open").exit = Some(exit);
    }

    pub(super) fn end_loop_round(&mut self, the_loop: &Loop) {
        // A field that is still in the slot of another must be saved before that slot changes.
        let layout = self.routine.layout;
        self.send_home(the_loop.state.fields(), |register| layout.is_slot(register));
        self.bind(&the_loop.state);
        self.emit(Step::Count {
            counter: the_loop.rounds.into(),
            change: 1,
        });
        self.end_rounds();
    }
}
