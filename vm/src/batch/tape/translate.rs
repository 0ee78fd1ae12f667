//! Goes through the bytecode once, with a symbol for each value on the stacks, and so makes the graph of a tape.

use std::collections::BTreeMap;
use std::ops::Range;

use super::graph::{ALL, Graph, Inputs, LIVE_NODE, Node, ONE, Value, ZERO};
use super::pools::PoolSymbol;
use super::{Call, Fault, LaneOp, Operation, SlowOperation, Tape, registers};
use crate::analysis::{Interval, ProgramBounds};
use crate::batch::draw::die::ColumnDie;
use crate::batch::draw::sampler::WordBuffers;
use crate::bytecode::DiceTerm;
use crate::{
    BlockOp, Code, Compare, Faces, Fields, NumberOp, Numbering, Op, PoolOp, Sides, Slots, Test,
    with_stack,
};

/// Past so much work, nothing more is unrolled. A node and an instruction of the bytecode are one each.
const MAX_UNROLLED_WORK: usize = 20_000;
/// A tape may take this many times the length of its bytecode on top of that. A loop's test is translated twice, so
/// loops in the tests of loops would otherwise double it again and again.
const MAX_GROWTH: usize = 16;
/// Each guess that fails starts the translation again, so after this many no more are made.
const MAX_FAILED_GUESSES: usize = 24;
/// A die with more listed faces than this is left to the kernels.
const MAX_LISTED_FACES: usize = 1_024;

/// What the plan has found out before the tape is made.
pub(in crate::batch) struct Assumptions<'a> {
    pub bounds: &'a ProgramBounds,
    /// A field of a loop's state needs a guard if it may be further from 0 than this.
    pub smallest_cap: i64,
    /// Whether arithmetic may overflow 64 bits.
    pub may_overflow: bool,
    /// Whether some modifier reads the die of its pool.
    pub tracks_dice: bool,
}

/// Why a translation stops.
pub(super) enum Stop {
    /// The program is better rolled one roll at a time, for this reason.
    Declined(&'static str),
    /// This pool of this loop's state does not fit the layout that was guessed for it.
    WrongGuess { the_loop: usize, pool: usize },
}

/// What a block leaves on the stacks.
#[derive(Clone, Default)]
pub(super) struct Symbols {
    pub numbers: Vec<Value>,
    pub pools: Vec<PoolSymbol>,
}

pub(super) struct Translator<'a> {
    pub code: &'a Code,
    pub assumed: &'a Assumptions<'a>,
    pub graph: Graph,
    pub tape: Tape,
    buffers: &'a mut WordBuffers,
    pub stack: Symbols,
    /// What the scalar VM would have under that, the lowest first. `None` stands for values that a tape does not keep.
    pub stacks_below: Vec<Option<Symbols>>,
    /// The values of the names, by slot.
    pub names: Symbols,
    /// The mask of the lanes that take the branches around this instruction, back to the innermost loop.
    pub active: Value,
    /// The instruction that is being translated.
    pub at: usize,
    /// The faces of each of `Tape::dice`.
    faces: Vec<Faces>,
    /// How many of each of those dice a roll has drawn on its way here. The two sides of an `if` start from the same
    /// counts, and so share their dice, since no roll takes both.
    pub drawn: Vec<u32>,
    /// For each open loop, the rounds that a roll has spent in it so far.
    pub rounds_spent: BTreeMap<usize, Value>,
    /// The loop and the pool of each guess that has failed. It is `None` once no more guesses are made.
    pub wrong_guesses: Option<&'a [(usize, usize)]>,
    /// How many arms of tables are more than a constant.
    pub arms_that_work: usize,
    instructions_translated: usize,
}

/// The tape of a program, or why it should have none.
pub(in crate::batch) fn translate(
    code: &Code,
    assumed: &Assumptions,
    buffers: &mut WordBuffers,
) -> Result<Tape, &'static str> {
    let mut wrong_guesses = Vec::new();
    loop {
        let mut translator = Translator {
            code,
            assumed,
            graph: Graph::new(),
            tape: Tape::default(),
            buffers,
            stack: Symbols::default(),
            stacks_below: Vec::new(),
            names: Symbols {
                numbers: vec![ZERO; code.numbers.slots],
                pools: vec![PoolSymbol::empty(); code.pools.slots],
            },
            active: ALL,
            at: 0,
            faces: Vec::new(),
            drawn: Vec::new(),
            rounds_spent: BTreeMap::new(),
            wrong_guesses: (wrong_guesses.len() < MAX_FAILED_GUESSES).then_some(&wrong_guesses[..]),
            arms_that_work: 0,
            instructions_translated: 0,
        };
        match translator.block(0..code.ops.len()) {
            Ok(result) => return Ok(translator.finish(result)),
            Err(Stop::Declined(reason)) => return Err(reason),
            Err(Stop::WrongGuess { the_loop, pool }) => wrong_guesses.push((the_loop, pool)),
        };
    }
}

impl Translator<'_> {
    fn finish(mut self, mut result: Symbols) -> Tape {
        // A constant is added as the totals are written out, which saves a pass over the simplest rolls.
        if let Some((Operation::WithConstant(LaneOp::Add, bonus), &[base])) =
            self.graph.definition(result.numbers[0])
        {
            self.tape.bonus = bonus;
            result.numbers[0] = base;
        }
        let mut nodes: Vec<_> = result
            .numbers
            .iter()
            .map(|&number| self.graph.in_register(number))
            .collect();
        for pool in &result.pools {
            nodes.push(self.rows_of(pool).node);
        }
        registers::allocate(self.graph, &nodes, &mut self.tape);
        self.tape
    }

    fn work_done(&self) -> usize {
        self.instructions_translated + self.graph.nodes.len()
    }

    /// Whether so much `more` work may go on unrolling, or on turning a pool into plain numbers.
    pub fn can_afford(&self, more: usize) -> bool {
        self.work_done().saturating_add(more) < MAX_UNROLLED_WORK
    }

    /// Translates a block, and takes what it leaves.
    pub fn block(&mut self, block: Range<usize>) -> Result<Symbols, Stop> {
        let at = self.at;
        let ((), result) = self.on_new_stack(|it| with_stack(|| it.run(block)))?;
        self.at = at;
        Ok(result)
    }

    /// Does `work` on an empty stack, and also gives what that leaves there.
    pub fn on_new_stack<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<(T, Symbols), Stop> {
        self.stacks_below
            .push(Some(std::mem::take(&mut self.stack)));
        let done = work(self)?;
        let outside = self
            .stacks_below
            .pop()
            .flatten()
            .expect("it was pushed above");
        Ok((done, std::mem::replace(&mut self.stack, outside)))
    }

    /// The same, in just those of the active lanes that are in `mask`.
    pub fn block_in(&mut self, mask: Value, block: Range<usize>) -> Result<Symbols, Stop> {
        let outside = self.active;
        self.active = self.graph.masked(outside, mask);
        let result = self.block(block);
        self.active = outside;
        result
    }

    pub fn run(&mut self, block: Range<usize>) -> Result<(), Stop> {
        let mut at = block.start;
        while at < block.end {
            self.instructions_translated += 1;
            if self.work_done() > 4 * MAX_UNROLLED_WORK + MAX_GROWTH * self.code.ops.len() {
                return Err(Stop::Declined("it is too large to lay out in columns"));
            }
            self.at = at;
            self.instruction(self.code.ops[at])?;
            at = self.code.next_or_body(at);
        }
        Ok(())
    }

    /// A name is only bound here. Its body follows it, and the caller goes on with that.
    fn instruction(&mut self, op: Op) -> Result<(), Stop> {
        match op {
            Op::Number(op) => {
                let number = self.number(op);
                self.stack.numbers.push(number);
            }
            Op::RollTotal(term) => {
                let total = self.roll_total(op, &self.code.terms[term as usize]);
                self.stack.numbers.push(total);
            }
            Op::RollPool(term) => self.roll_pool(op, &self.code.terms[term as usize]),
            Op::Pool(PoolOp::Choose {
                player: _,
                takes_count,
            }) => self.choose(takes_count)?,
            Op::Pool(op) => self.pool_instruction(op),
            Op::Record(fields) => {
                for pool in self.pop_pools(fields.pools.into()) {
                    let list = self.plain_list(pool);
                    self.stack.pools.push(list);
                }
            }
            Op::Load { pool: false, slot } => self
                .stack
                .numbers
                .push(self.names.numbers[usize::from(slot)]),
            Op::Load { pool: true, slot } => self
                .stack
                .pools
                .push(self.names.pools[usize::from(slot)].clone()),
            Op::Block(op) => match op {
                BlockOp::Let { pool: false, slot } => {
                    self.names.numbers[usize::from(slot)] = self.pop_number()
                }
                BlockOp::Let { pool: true, slot } => {
                    self.names.pools[usize::from(slot)] = self.pop_pool()
                }
                BlockOp::Unpack(index) => {
                    let slots = &self.code.unpackings[index as usize];
                    let record = self.pop_record(slots.fields());
                    self.bind(slots, &record);
                }
                BlockOp::If { .. } => self.branch()?,
                BlockOp::Repeat { pool, steps: _ } => self.repeat(pool)?,
                BlockOp::For(index) => self.for_each(&self.code.fors[index as usize])?,
                BlockOp::Loop(index) => self.state_loop(index as usize)?,
            },
            Op::End(_) => unreachable!("blocks are translated without their closing instruction"),
        }
        Ok(())
    }

    fn number(&mut self, op: NumberOp) -> Value {
        let (operator, left, right) = match op {
            NumberOp::Constant(constant) => return Value::Constant(constant),
            NumberOp::Unary(operator) => {
                let operand = self.pop_number();
                self.check_overflow(op, &[operand], self.graph.bounds(operand).unary(operator));
                return self.graph.unary(operator, operand);
            }
            NumberOp::Expect { is_word } => {
                let holds = self.pop_number();
                let subject = self.pop_number();
                let fails = self.graph.compare(Compare::Equal, holds, ZERO);
                self.fail_where(fails, Fault::NoArm { is_word }, &[subject]);
                return ZERO;
            }
            NumberOp::BinaryWith(operator, right) => {
                (operator, self.pop_number(), Value::Constant(right))
            }
            NumberOp::Binary(operator) => {
                let right = self.pop_number();
                (operator, self.pop_number(), right)
            }
        };
        let op = NumberOp::Binary(operator);
        let bounds = self
            .graph
            .bounds(left)
            .binary(operator, self.graph.bounds(right))
            .loose();
        self.check_overflow(op, &[left, right], bounds);
        match self.graph.binary(operator, left, right) {
            Some(result) => result,
            None => Value::Node(self.call(Call::Bytecode(op.into()), &[left, right], Some(bounds))),
        }
    }

    fn check_overflow(&mut self, op: NumberOp, operands: &[Value], result: Interval) {
        if self.assumed.may_overflow && result.magnitude() > i64::MAX.into() {
            self.call(
                Call::CheckOverflow(op),
                operands,
                Some(Interval::exactly(0)),
            );
        }
    }

    fn roll_total(&mut self, op: Op, term: &DiceTerm) -> Value {
        let operands = self.pop_numbers(term.rolled());
        // The kernels sum several dice of one size sooner than single dice could be added.
        let max_dice = if matches!(term.sides, Sides::Fixed(_)) {
            1
        } else {
            8
        };
        if let Some(count) = term.count.filter(|count| (1..=max_dice).contains(count))
            && let Some(dice) = self.plain_dice(term, &operands, count as u64)
        {
            return self.graph.sum(dice);
        }
        self.tape.has_varying_work |= term.count.is_none();
        let bounds = self.assumed.bounds.number(self.at);
        Value::Node(self.call(Call::Bytecode(op), &operands, Some(bounds)))
    }

    /// So many dice of a `term` that has these `operands`, if it has no steps and its die is a usual one.
    pub fn plain_dice(
        &mut self,
        term: &DiceTerm,
        operands: &[Value],
        count: u64,
    ) -> Option<Vec<Value>> {
        if !term.steps.is_empty() {
            return None;
        }
        match &term.sides {
            Sides::Fixed(faces) => (0..count).map(|_| self.die(faces)).collect(),
            Sides::Rolled(Numbering::FromOne) => {
                let sides = *operands.last().expect("the sides are rolled last");
                let has_no_sides = self.graph.compare(Compare::Less, sides, ONE);
                self.fail_where(has_no_sides, Fault::NoSides, &[sides]);
                let indices: Vec<_> = (0..count).map(|_| self.index_under(sides)).collect();
                Some(
                    indices
                        .into_iter()
                        .map(|index| self.graph.add(index, ONE))
                        .collect(),
                )
            }
            Sides::Rolled(Numbering::Signed) => None,
        }
    }

    fn die(&mut self, faces: &Faces) -> Option<Value> {
        faces
            .high()
            .checked_sub(faces.low())
            .filter(|_| faces.listed_len() <= MAX_LISTED_FACES)?;
        let die = match self.faces.iter().position(|known| known == faces) {
            Some(die) => die,
            None => {
                self.tape
                    .dice
                    .push(ColumnDie::new(faces, Test::NEVER, self.buffers)?);
                self.faces.push(faces.clone());
                self.faces.len() - 1
            }
        };
        self.drawn.resize(self.faces.len(), 0);
        self.drawn[die] += 1;
        let operation = Operation::Die {
            die: die as u32,
            serial: self.drawn[die],
        };
        Some(self.graph.pure(
            operation,
            &[],
            Interval::outer(faces.low().into(), faces.high().into()),
        ))
    }

    /// A fair number from 0 up to `size`, which it never reaches. It is 0 if `size` is under 1.
    pub fn index_under(&mut self, size: Value) -> Value {
        let max_size = self.graph.high(size).max(1);
        if size.constant().is_some() {
            return self
                .die(&Faces::run(0, max_size - 1))
                .expect("a run of faces is a usual die");
        }
        let operation = Operation::Index {
            max_size,
            serial: self.graph.nodes.len() as u32,
        };
        self.graph.pure(
            operation,
            &[size],
            Interval::outer(0, (max_size - 1).into()),
        )
    }

    /// The lanes that are active and hold a roll.
    pub fn active_lanes(&mut self) -> Value {
        self.graph.masked(self.active, Value::Node(LIVE_NODE))
    }

    /// Makes a roll fail in the active lanes of a `mask`. The `details` go into its message.
    pub fn fail_where(&mut self, mask: Value, fault: Fault, details: &[Value]) {
        let failing = self.graph.masked(self.active, mask);
        if failing != ZERO {
            let mut inputs = Inputs::from_slice(&[Value::Node(self.graph.in_register(failing))]);
            inputs.extend_from_slice(details);
            let check = self.graph.add_slow(SlowOperation::Check(fault), self.at);
            self.graph.effect(Operation::Slow(check), &inputs);
        }
    }

    /// Refuses a negative `count` of these things.
    pub fn check_count(&mut self, what: &'static &'static str, count: Value) {
        let is_negative = self.graph.compare(Compare::Less, count, ZERO);
        self.fail_where(is_negative, Fault::NegativeCount(what), &[count]);
    }

    /// Adds a call that gives a number within `bounds`, or else a pool.
    pub fn call(&mut self, call: Call, operands: &[Value], bounds: Option<Interval>) -> usize {
        let active = self.active_lanes();
        let mut inputs = Inputs::from_slice(&[Value::Node(self.graph.in_register(active))]);
        inputs.extend_from_slice(operands);
        let operation = Operation::Slow(self.graph.add_slow(SlowOperation::Call(call), self.at));
        self.graph.add_node(Node {
            is_pool: bounds.is_none(),
            // An instruction of the bytecode may fail.
            has_effect: matches!(call, Call::Bytecode(_) | Call::CheckOverflow(_)),
            ..Node::new(operation, &inputs, bounds.unwrap_or(Interval::exactly(0)))
        })
    }

    pub fn pop_number(&mut self) -> Value {
        self.stack
            .numbers
            .pop()
            .expect("the builder checked the stacks")
    }

    pub fn pop_numbers(&mut self, count: usize) -> Vec<Value> {
        self.stack
            .numbers
            .split_off(self.stack.numbers.len() - count)
    }

    pub fn pop_pool(&mut self) -> PoolSymbol {
        self.stack
            .pools
            .pop()
            .expect("the builder checked the stacks")
    }

    pub fn pop_pools(&mut self, count: usize) -> Vec<PoolSymbol> {
        self.stack.pools.split_off(self.stack.pools.len() - count)
    }

    pub fn pop_record(&mut self, fields: Fields) -> Symbols {
        Symbols {
            numbers: self.pop_numbers(fields.numbers.into()),
            pools: self.pop_pools(fields.pools.into()),
        }
    }

    pub fn push_record(&mut self, record: Symbols) {
        self.stack.numbers.extend(record.numbers);
        self.stack.pools.extend(record.pools);
    }

    /// Puts the first fields of a `record` in these `slots`.
    pub fn bind(&mut self, slots: &Slots, record: &Symbols) {
        for (slot, &number) in slots.numbers.clone().zip(&record.numbers) {
            self.names.numbers[usize::from(slot)] = number;
        }
        for (slot, pool) in slots.pools.clone().zip(&record.pools) {
            self.names.pools[usize::from(slot)] = pool.clone();
        }
    }
}
