//! Makes the steps of a routine, in one pass over the bytecode.
//!
//! A constant or a name is not copied to the stack: the stack only notes where the value is. It is copied when its
//! name goes out of scope, or where two branches meet.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::PoolTable;
use super::routine::{
    JumpTable, Part, PartKind, Register, RegisterLayout, Registers, Role, Routine, Site, Step,
    Target,
};
use super::split::{Division, Skipped};
use super::stepping::OpenRounds;
use crate::bytecode::tree::ValueType;
use crate::exact::budget::price;
use crate::exact::chance::Chance;
use crate::exact::engine::Evaluator;
use crate::exact::engine::reads::SlotCounts;
use crate::{Binary, BlockOp, Code, EndOp, Fallible, Fields, Gather, NumberOp, Op, PoolOp, Slots};

/// A routine that still has every step. [`Draft::giving`] finishes it.
pub(in crate::exact) struct Draft {
    pub(super) routine: Routine,
    /// The registers whose values are the same in every node.
    pub(super) fixed: BTreeSet<Register>,
    /// Holds 0, which is also the empty pool.
    pub(super) zero: Register,
}

/// A draft in the making.
pub(in crate::exact) struct Compilation<'a, 'b, C> {
    pub(super) evaluator: &'a mut Evaluator<'b, C>,
    code: &'b Code,
    pub(super) routine: Routine,
    /// The instruction that is being compiled.
    pub(super) at: usize,
    /// Where each value of the two stacks is.
    pub(super) numbers: Vec<Register>,
    pub(super) pools: Vec<Register>,
    constants: BTreeMap<i64, Register>,
    /// What each place on the stacks holds.
    pub(super) roles: BTreeMap<Register, Role>,
    /// The innermost last.
    pub(super) rounds: Vec<OpenRounds>,
    /// The `List` instructions that are to make sequences.
    listed_in_order: BTreeSet<usize>,
    /// The register of each reading of a pool.
    readings: BTreeMap<usize, Register>,
    /// The instructions whose blocks are being compiled, each with the jump that is to lead past the current block.
    open: Vec<(usize, Option<Target>)>,
    /// The first step of each instruction that has one.
    first_steps: BTreeMap<usize, Target>,
    /// Each `LookUp` step, with its `If`.
    lookups: Vec<(Target, usize)>,
}

impl<'a, 'b, C: Chance> Compilation<'a, 'b, C> {
    /// Compiles the expression at `root`. It starts with the names that the `evaluator` has bound, and then with a `state`.
    pub fn of(evaluator: &'a mut Evaluator<'b, C>, root: usize, state: &Slots) -> Fallible<Self> {
        let code = evaluator.code;
        let block = &code.extent(root);
        evaluator.budget.charge(block.len() + 8, price::ROW)?;
        let Division {
            skipped,
            listed_in_order,
        } = evaluator.divide(root, evaluator.bindings.counts())?;
        let layout = RegisterLayout::of(code);
        let routine = Routine {
            steps: Vec::new(),
            origins: Vec::new(),
            parts: Vec::new(),
            sites: vec![Site {
                part: None,
                resume: 0,
                held: Vec::new(),
            }],
            lookups: Vec::new(),
            choices: Vec::new(),
            layout,
            constants: Vec::new(),
            inputs: slot_registers(layout, state).collect(),
            outer_names: Vec::new(),
        };
        let mut compilation = Self {
            evaluator,
            code,
            routine,
            at: block.start,
            numbers: Vec::new(),
            pools: Vec::new(),
            constants: BTreeMap::new(),
            roles: BTreeMap::new(),
            rounds: Vec::new(),
            listed_in_order,
            readings: BTreeMap::new(),
            open: Vec::new(),
            first_steps: BTreeMap::new(),
            lookups: Vec::new(),
        };
        compilation.block(block, &Vec::from_iter(skipped))?;
        Ok(compilation)
    }

    /// Has the number at this `place` in the result go no further than `limit`, by `Binary::Max` or `Binary::Min`.
    pub fn clamp(&mut self, place: usize, operator: Binary, limit: i64) {
        let to = self.home(false, place);
        let right = self.constant(limit);
        self.emit(Step::Binary {
            to,
            left: self.numbers[place],
            right,
            operator,
        });
        self.numbers[place] = to;
    }

    /// Ends the routine. The names that are bound before it starts, but for its state, are the same in every node.
    pub fn finish(mut self, block: &Range<usize>) -> Draft {
        let zero = self.constant(0);
        self.emit(Step::Stop { site: 0 });
        self.resolve_lookups();
        let mut routine = self.routine;
        routine.sites[0].held = [self.numbers, self.pools].concat();
        let bound = self.code.names_bound_at(block.start);
        let names = Slots {
            numbers: 0..bound.numbers,
            pools: 0..bound.pools,
        };
        let state: BTreeSet<_> = routine.inputs.iter().copied().collect();
        let outer_names =
            slot_registers(routine.layout, &names).filter(|slot| !state.contains(slot));
        let fixed = outer_names.chain(self.constants.into_values()).collect();
        Draft {
            routine,
            fixed,
            zero,
        }
    }

    fn block(&mut self, block: &Range<usize>, mut skipped: &[(usize, Skipped)]) -> Fallible<()> {
        let mut at = block.start;
        while at < block.end {
            self.first_steps.insert(at, self.here());
            if let [(expression, how), later @ ..] = skipped
                && self.code.extent(*expression).start == at
            {
                self.at = *expression;
                self.skip(how)?;
                skipped = later;
                at = self.code.after(*expression);
            } else {
                self.at = at;
                self.instruction(self.code.ops[at])?;
                at += 1;
            }
            while let Some((opener, jump)) = self
                .open
                .pop_if(|(opener, _)| self.code.after(*opener) == at)
            {
                self.close(opener, jump);
            }
        }
        Ok(())
    }

    pub(super) fn here(&self) -> Target {
        self.routine.steps.len() as Target
    }

    pub(super) fn emit(&mut self, step: Step) -> Target {
        self.routine.steps.push(step);
        self.routine.origins.push(self.at as u32);
        self.here() - 1
    }

    /// Has the step `jump` lead to the next one to be made.
    pub(super) fn land(&mut self, jump: Target) {
        let here = self.here();
        *self.routine.steps[jump as usize]
            .target()
            .expect("it is a jump") = here;
    }

    pub(super) fn constant(&mut self, value: i64) -> Register {
        *self.constants.entry(value).or_insert_with(|| {
            self.routine.constants.push(value);
            self.routine.layout.constants + self.routine.constants.len() as Register - 1
        })
    }

    /// A register that is neither a slot nor on a stack.
    fn spare_register(&mut self) -> Register {
        self.routine.constants.push(0);
        self.routine.layout.constants + self.routine.constants.len() as Register - 1
    }

    fn stack(&mut self, is_pool: bool) -> &mut Vec<Register> {
        if is_pool {
            &mut self.pools
        } else {
            &mut self.numbers
        }
    }

    /// The register of a `place` on one of the stacks.
    pub(super) fn home(&self, is_pool: bool, place: usize) -> Register {
        let layout = self.routine.layout;
        place as Register
            + if is_pool {
                layout.pool_stack
            } else {
                layout.number_stack
            }
    }

    pub(super) fn pop(&mut self, is_pool: bool) -> Register {
        self.stack(is_pool)
            .pop()
            .expect("the builder checked the stacks")
    }

    /// Pushes a value that a step is to write, and gives its register.
    pub(super) fn push_result(&mut self, is_pool: bool) -> Register {
        let place = self.stack(is_pool).len();
        let home = self.home(is_pool, place);
        self.stack(is_pool).push(home);
        self.roles.insert(home, Role::Value(self.at));
        home
    }

    /// Pops the top numbers and pools. Gives the numbers first.
    pub(super) fn pop_fields(&mut self, fields: Fields) -> Registers {
        let numbers = self
            .numbers
            .drain(self.numbers.len() - usize::from(fields.numbers)..);
        numbers
            .chain(
                self.pools
                    .drain(self.pools.len() - usize::from(fields.pools)..),
            )
            .collect()
    }

    pub(super) fn pop_operands(&mut self) -> Registers {
        let is_pool = |&operand: &usize| self.code.type_of(operand) == ValueType::Pool;
        let pools = self.code.operands(self.at).filter(is_pool).count();
        let first_number = self.numbers.len() - (self.code.operands(self.at).count() - pools);
        self.numbers
            .drain(first_number..)
            .chain(self.pools.drain(self.pools.len() - pools..))
            .collect()
    }

    fn push_results(&mut self, fields: Fields) -> Registers {
        let kinds = std::iter::repeat_n(false, fields.numbers.into())
            .chain(std::iter::repeat_n(true, fields.pools.into()));
        kinds.map(|is_pool| self.push_result(is_pool)).collect()
    }

    pub(super) fn copy(&mut self, to: Register, from: Register) {
        if to != from {
            self.emit(Step::Copy { to, from });
        }
    }

    /// Puts those of the top `fields` that `must_move` in their own places on the stacks.
    pub(super) fn send_home(&mut self, fields: Fields, must_move: impl Fn(Register) -> bool) {
        let values = self.pop_fields(fields);
        for (place, from) in values.into_iter().enumerate() {
            let is_pool = place >= fields.numbers.into();
            if must_move(from) {
                let to = self.push_result(is_pool);
                self.copy(to, from);
            } else {
                self.stack(is_pool).push(from);
            }
        }
    }

    /// Pops a record into its `slots`.
    pub(super) fn bind(&mut self, slots: &Slots) {
        let values = self.pop_fields(slots.fields());
        for (slot, value) in slot_registers(self.routine.layout, slots).zip(values) {
            self.copy(slot, value);
        }
    }

    fn instruction(&mut self, op: Op) -> Fallible<()> {
        let layout = self.routine.layout;
        match op {
            Op::Number(op) => self.number(op),
            Op::Load { pool, slot } => self.stack(pool).push(layout.slot(pool, slot)),
            Op::Record(fields) => {
                for pool in self.pop_fields(Fields {
                    numbers: 0,
                    ..fields
                }) {
                    let to = self.push_result(true);
                    self.emit(Step::Plain { to, pool });
                }
            }
            Op::Pool(PoolOp::Choose {
                player: _,
                takes_count,
            }) => self.choose(takes_count)?,
            Op::Pool(PoolOp::List(_)) if self.listed_in_order.contains(&self.at) => {
                self.list_in_order()
            }
            Op::Pool(PoolOp::List(_)) => {
                let mut pool = self.constant(0);
                let to = self.home(true, self.pools.len());
                for value in self.pop_operands() {
                    self.emit(Step::Append { to, pool, value });
                    pool = to;
                }
                self.roles.insert(to, Role::Value(self.at));
                self.pools.push(pool);
            }
            Op::Pool(op) if PoolTable::can_apply(op) => {
                let operands = self.pop_operands();
                let to = self.push_result(self.code.type_of(self.at) == ValueType::Pool);
                self.emit(Step::Pool {
                    to,
                    operands: [operands[0], operands[operands.len() - 1]],
                    op,
                });
            }
            Op::RollTotal(_) | Op::RollPool(_) | Op::Pool(_) => {
                let operands = self.pop_operands();
                let outputs = self.push_results(self.code.type_of(self.at).fields());
                self.part(
                    PartKind::Instruction,
                    operands,
                    Vec::new(),
                    outputs,
                    self.code.draws(op),
                );
            }
            Op::Block(op) => self.open_block(op)?,
            Op::End(op) => self.end_block(op),
        }
        Ok(())
    }

    fn number(&mut self, op: NumberOp) {
        match op {
            NumberOp::Constant(value) => {
                let constant = self.constant(value);
                self.numbers.push(constant);
            }
            NumberOp::Unary(operator) => {
                let from = self.pop(false);
                let to = self.push_result(false);
                self.emit(Step::Unary { to, from, operator });
            }
            NumberOp::BinaryWith(operator, right) => {
                self.number(NumberOp::Constant(right));
                self.number(NumberOp::Binary(operator));
            }
            NumberOp::Binary(operator) => {
                let right = self.pop(false);
                let left = self.pop(false);
                let to = self.push_result(false);
                self.emit(Step::Binary {
                    to,
                    left,
                    right,
                    operator,
                });
            }
            NumberOp::Expect { is_word } => {
                let holds = self.pop(false);
                let subject = self.pop(false);
                self.emit(Step::Expect {
                    subject,
                    holds,
                    is_word,
                });
                self.number(NumberOp::Constant(0));
            }
        }
    }

    fn open_block(&mut self, op: BlockOp) -> Fallible<()> {
        let mut jump = None;
        match op {
            BlockOp::If { .. } => {
                let value = self.pop(false);
                jump = Some(self.emit(Step::JumpIfZero { value, target: 0 }));
            }
            BlockOp::Let { pool, slot } => {
                let value = self.pop(pool);
                self.copy(self.routine.layout.slot(pool, slot), value);
            }
            BlockOp::Unpack(index) => self.bind(&self.code.unpackings[index as usize]),
            BlockOp::For(index) => self.open_for(&self.code.fors[index as usize])?,
            BlockOp::Repeat { pool, steps: _ } => self.open_repeat(Gather::of_repeat(pool)),
            BlockOp::Loop(index) => self.open_loop(&self.code.loops[index as usize]),
        }
        self.open.push((self.at, jump));
        Ok(())
    }

    fn end_block(&mut self, op: EndOp) {
        match op {
            EndOp::Else { .. } => self.end_first_branch(),
            EndOp::Next { pool, len: _ } => self.end_repeat(Gather::of_repeat(pool)),
            EndOp::Where(_) => self.end_where(),
            EndOp::NextElement(index) => self.end_for(&self.code.fors[index as usize]),
            EndOp::While(_) => self.end_loop_test(),
            EndOp::NextRound(index) => self.end_loop_round(&self.code.loops[index as usize]),
        }
    }

    fn end_first_branch(&mut self) {
        let (opener, jump) = self.open.pop().expect("a block is open");
        let fields = self.code.type_of(opener).fields();
        self.send_home(fields, |_| true);
        self.pop_fields(fields);
        let past_second_branch = self.emit(Step::Jump { target: 0 });
        self.land(jump.expect("an `If` has a jump"));
        self.open.push((opener, Some(past_second_branch)));

        // Where a walk has worked out the tests, their name holds a dummy value, which must not be looked up.
        let lookup = self.code.lookup(opener).filter(|_| {
            !self
                .evaluator
                .stand_ins
                .any_within(self.code.extent(opener))
        });
        if let Some(lookup) = lookup {
            let step = self.emit(Step::LookUp {
                subject: lookup.slot.into(),
                lookup: 0,
            });
            self.lookups.push((step, opener));
        }
    }

    /// Ends the last block of the instruction at `opener`.
    fn close(&mut self, opener: usize, jump: Option<Target>) {
        let layout = self.routine.layout;
        let outside = self.code.names_bound_at(opener);
        let outside = SlotCounts {
            numbers: outside.numbers.into(),
            pools: outside.pools.into(),
        };
        let goes_out_of_scope = |register: Register| {
            let first_inner = if layout.holds_pool(register) {
                layout.pool_slots as usize + outside.pools
            } else {
                outside.numbers
            };
            layout.is_slot(register) && register as usize >= first_inner
        };
        self.at = opener;
        self.send_home(self.code.type_of(opener).fields(), |register| {
            jump.is_some() || layout.is_on_stack(register) || goes_out_of_scope(register)
        });
        if let Some(jump) = jump {
            self.land(jump);
        }
    }

    fn resolve_lookups(&mut self) {
        for &(step, the_if) in &self.lookups {
            let lookup = self.code.lookup(the_if).expect("the step was made for it");
            let runs = lookup
                .runs()
                .map(|(start, block)| Some((start, *self.first_steps.get(&block.start)?)));
            // The later tests may all be inside one part.
            self.routine.steps[step as usize] = match runs.collect() {
                Some(runs) => {
                    self.routine.lookups.push(JumpTable { runs });
                    Step::LookUp {
                        subject: lookup.slot.into(),
                        lookup: self.routine.lookups.len() as u32 - 1,
                    }
                }
                None => Step::Jump { target: step + 1 },
            };
        }
    }

    fn skip(&mut self, how: &Skipped) -> Fallible<()> {
        match how {
            Skipped::Part => self.whole_part()?,
            Skipped::ReadPool { binder, readings } => {
                let outputs: Registers = readings.iter().map(|_| self.spare_register()).collect();
                self.readings
                    .extend(readings.iter().copied().zip(outputs.clone()));
                self.at = *binder;
                self.part(
                    PartKind::Readings,
                    Registers::new(),
                    Vec::new(),
                    outputs,
                    true,
                );
                let empty = self.constant(0);
                self.pools.push(empty);
            }
            Skipped::Reading => self.numbers.push(self.readings[&self.at]),
        }
        Ok(())
    }

    fn whole_part(&mut self) -> Fallible<()> {
        let layout = self.routine.layout;
        let extent = self.code.extent(self.at);
        let reads = self.evaluator.reads(&extent)?;
        let numbers = reads.numbers.iter().map(|&slot| layout.slot(false, slot));
        let names = numbers.chain(reads.pools.iter().map(|&slot| layout.slot(true, slot)));
        let keys = self.evaluator.keys_of(self.at)?;
        let outputs = self.push_results(self.code.type_of(self.at).fields());
        let is_random = self.evaluator.methods.draws(extent);
        self.part(
            PartKind::Expression,
            names.collect(),
            keys,
            outputs,
            is_random,
        );
        Ok(())
    }

    pub(super) fn part(
        &mut self,
        kind: PartKind,
        inputs: Registers,
        keys: Vec<Range<usize>>,
        outputs: Registers,
        is_random: bool,
    ) {
        let width = if keys.is_empty() {
            inputs.len()
        } else {
            keys.len() + 1
        };
        let outcomes = self.evaluator.outcomes_for(self.at, kind, width);
        let part = self.routine.parts.len() as u32;
        self.routine.parts.push(Part {
            at: self.at,
            kind,
            inputs,
            outputs,
            keys,
            outcomes,
        });
        if is_random {
            let stop = self.emit(Step::Stop {
                site: self.routine.sites.len() as u32,
            });
            self.routine.sites.push(Site {
                part: Some(part),
                resume: stop + 1,
                held: Vec::new(),
            });
        } else {
            self.emit(Step::Certain { part });
        }
    }
}

fn slot_registers(layout: RegisterLayout, slots: &Slots) -> impl Iterator<Item = Register> + use<> {
    let numbers = slots
        .numbers
        .clone()
        .map(move |slot| layout.slot(false, slot));
    numbers.chain(slots.pools.clone().map(move |slot| layout.slot(true, slot)))
}
