//! Makes register code in one pass over the bytecode.
//!
//! A constant or a name is not copied to the stack until it must be there. Wherever two paths may meet, everything
//! is in its place on the stack.

mod merge;
mod pools;

use std::collections::BTreeMap;

use super::constants::constant_pools;
use super::{Orderings, Register, RegisterCode, Step, Target, WrappingRun};
use crate::bytecode::blocks::{Loop, LoopKind, Slots};
use crate::bytecode::tree::ValueType;
use crate::random::Packing;
use crate::scalar::kernel::Kernel;
use crate::scalar::pools::reads_a_pool;
use crate::{
    Binary, BlockOp, Code, Compare, EndOp, Gather, NumberOp, Numbering, Op, PoolOp, Sides,
};

/// Where a number of the stack is for now.
#[derive(Clone, Copy, PartialEq)]
enum Operand {
    Constant(i64),
    Register(Register),
}

struct Lowering<'a> {
    code: &'a Code,
    kernels: &'a [Option<Kernel>],
    lowered: RegisterCode,
    /// The instruction that is being lowered.
    at: usize,
    stack: Vec<Operand>,
    /// So many numbers from the bottom of the stack are known to be in their places.
    placed: usize,
    /// The last step that more than one path may lead to.
    last_join: usize,
    /// The depth of the stack at the start of each `if` whose first branch is being lowered.
    depths: Vec<usize>,
    /// The start of each second branch that has a lookup, with its `If`.
    lookups: BTreeMap<usize, u32>,
    /// Indexed like the instructions. A load of a pool `is_read_in_place` if it need not be copied.
    is_target: Vec<bool>,
    is_read_in_place: Vec<bool>,
}

impl RegisterCode {
    /// The `kernels` are indexed like `Code::terms`.
    pub(in crate::scalar) fn new(code: &Code, kernels: &[Option<Kernel>]) -> Self {
        let len = code.ops.len();
        let lowered = Self {
            starts: vec![0; len + 1 + code.fors.len()],
            ..Self::default()
        };
        let mut lowering = Lowering {
            code,
            kernels,
            lowered,
            at: 0,
            stack: Vec::new(),
            placed: 0,
            last_join: 0,
            depths: Vec::new(),
            lookups: BTreeMap::new(),
            is_target: vec![false; len + 1 + code.fors.len()],
            is_read_in_place: vec![false; len],
        };
        // A choice finds what it needs by its place on the stacks, so every pool must be there.
        let has_choices = code.has_choices();
        for (at, &op) in code.ops.iter().enumerate() {
            if let Op::Pool(op) = op
                && (reads_a_pool(op) || op == PoolOp::Deal)
                && !(has_choices && code.ops[code.extent(at)].iter().any(|op| op.is_choice()))
                && let Some(pool) = code.operands(at).last()
            {
                lowering.is_read_in_place[pool] = matches!(code.ops[pool], Op::Load { .. });
            }
        }

        let mut constants = constant_pools(code);
        for at in 0..len {
            lowering.arrive(at);
            if let Some(constant) = constants.pop_if(|constant| constant.extent.start == at) {
                lowering.skip_to_constant(constant);
            }
            lowering.instruction(code.ops[at]);
        }
        lowering.arrive(len);
        lowering.place_all();
        lowering.emit(Step::Finish);

        let mut lowered = lowering.lowered;
        for target in lowered.steps.iter_mut().filter_map(Step::target) {
            *target = lowered.starts[*target as usize];
        }
        lowered.shorten_jumps();
        lowered
    }
}

impl Lowering<'_> {
    fn emit(&mut self, step: Step) {
        self.emit_for(self.at, step);
    }

    /// Adds a step whose errors belong to the instruction at `origin`.
    fn emit_for(&mut self, origin: usize, step: Step) {
        self.lowered.steps.push(step);
        self.lowered.origins.push(origin as u32);
    }

    /// Notes that some step jumps to the instruction at `at`.
    fn target(&mut self, at: usize) -> Target {
        self.is_target[at] = true;
        at as Target
    }

    /// Goes on to the instruction at `at`.
    fn arrive(&mut self, at: usize) {
        if self.is_target[at] {
            self.place_all();
            self.last_join = self.lowered.steps.len();
        }
        self.at = at;
        self.lowered.starts[at] = self.lowered.steps.len() as Target;
        // These belong to the instruction before, whose test may have been lowered in several places.
        if let Some(&Op::End(EndOp::While(index))) = self.code.ops[..at].last() {
            let cost = self.code.loops[index as usize].cost;
            self.emit_for(at - 1, Step::PayForRound { cost });
        }
        if let Some(the_if) = self.lookups.remove(&at) {
            self.emit(Step::LookUp { the_if });
        }
    }

    /// The register of the place on the stack that has so many numbers under it.
    fn place(&self, under: usize) -> Register {
        (self.code.numbers.slots + 1 + under) as Register
    }

    fn pop(&mut self) -> Operand {
        let operand = self.stack.pop().expect("the builder checked the stacks");
        self.placed = self.placed.min(self.stack.len());
        operand
    }

    /// Pops a number, and gives a register that holds it.
    fn pop_register(&mut self) -> Register {
        match self.pop() {
            Operand::Register(register) => register,
            constant @ Operand::Constant(_) => {
                let to = self.place(self.stack.len());
                self.copy(to, constant);
                to
            }
        }
    }

    /// Pushes a number that a step is to write, and gives its register.
    fn push_result(&mut self) -> Register {
        let register = self.place(self.stack.len());
        self.stack.push(Operand::Register(register));
        register
    }

    /// Makes the stack so deep, for a point that is reached with all its numbers in their places.
    fn set_depth(&mut self, depth: usize) {
        self.stack.truncate(depth);
        self.placed = self.placed.min(depth);
        while self.stack.len() < depth {
            self.push_result();
        }
    }

    fn copy(&mut self, to: Register, from: Operand) {
        match from {
            Operand::Constant(value) => self.emit(Step::Constant { to, value }),
            Operand::Register(from) if from != to => self.emit(Step::Copy { to, from }),
            Operand::Register(_) => {}
        }
    }

    fn put_in_place(&mut self, index: usize) {
        let to = self.place(index);
        self.copy(to, self.stack[index]);
        self.stack[index] = Operand::Register(to);
    }

    fn place_all(&mut self) {
        (self.placed..self.stack.len()).for_each(|index| self.put_in_place(index));
        self.placed = self.stack.len();
    }

    fn instruction(&mut self, op: Op) {
        let code = self.code;
        let at = self.at;
        match op {
            Op::Number(op) => self.number(op),
            Op::Load { pool: false, slot } => self.stack.push(Operand::Register(slot.into())),
            Op::Load { pool: true, slot } if self.is_read_in_place[at] => {
                self.emit(Step::PayToLoad { slot })
            }
            Op::Record(fields) if fields.pools == 0 => {}
            Op::Record(_) => self.bytecode(0, 0),
            Op::RollTotal(term) => self.roll_total(term),
            Op::Pool(op)
                if let Some(pool) = code.operands(at).last()
                    && self.is_read_in_place[pool]
                    && let Op::Load { pool: _, slot } = code.ops[pool] =>
            {
                self.use_in_place(op, slot)
            }
            Op::Load { pool: true, slot } => self.emit(Step::LoadPool { slot }),
            Op::RollPool(index)
                if let term = &code.terms[index as usize]
                    && matches!(term.sides, Sides::Fixed(_))
                    && term.steps.is_empty() =>
            {
                let count = match term.count {
                    Some(_) => 0,
                    None => self.pop_register(),
                };
                self.emit(Step::RollPlainPool { term: index, count });
            }
            Op::RollPool(_) | Op::Pool(_) => {
                let is_number = |&operand: &usize| code.type_of(operand) == ValueType::Number;
                let numbers_given = code.type_of(at).fields().numbers;
                self.bytecode(
                    code.operands(at).filter(is_number).count(),
                    numbers_given.into(),
                );
            }
            Op::Block(op) => self.open_block(op),
            Op::End(op) => self.end_block(op),
        }
    }

    /// Leaves the instruction to the stack machine. It takes so many numbers, and gives so many.
    fn bytecode(&mut self, taken: usize, given: usize) {
        self.place_all();
        let top = self.place(self.stack.len()) - 1;
        self.emit(Step::Bytecode {
            at: self.at as u32,
            top,
        });
        self.set_depth(self.stack.len() - taken + given);
    }

    fn roll_total(&mut self, index: u32) {
        let term = &self.code.terms[index as usize];
        if let Sides::Fixed(faces) = &term.sides
            && faces.listed().is_none()
            && term.count == Some(1)
            && term.steps.is_empty()
        {
            let to = self.push_result();
            return self.emit(Step::Die {
                to,
                packing: Packing::new(faces.size()),
                low: faces.low(),
            });
        }
        if self.kernels[index as usize].is_some() {
            if term.count.is_none() {
                self.put_in_place(self.stack.len() - 1);
                self.pop();
            }
            let to = self.push_result();
            return self.emit(Step::Kernel { to, term: index });
        }
        if let Some(count @ 0..) = term.count
            && matches!(term.sides, Sides::Rolled(Numbering::FromOne))
            && term.steps.is_empty()
        {
            self.place_all();
            let to = self.place(self.stack.len() - 1);
            self.emit(Step::RolledSides {
                to,
                count: count as u64,
            });
        }
        self.bytecode(term.rolled(), 1);
    }

    fn number(&mut self, op: NumberOp) {
        match op {
            NumberOp::Constant(value) => self.stack.push(Operand::Constant(value)),
            NumberOp::Unary(operator) => {
                let from = self.pop_register();
                let to = self.push_result();
                self.emit(Step::Unary { to, from, operator });
            }
            // `and` and `or` turn their second operand into 1 or 0, which a comparison is already.
            NumberOp::BinaryWith(Binary::Compare(Compare::NotEqual), 0)
                if self.last_comparison().is_some() => {}
            NumberOp::BinaryWith(operator, right) => {
                let left = self.pop_register();
                let to = self.push_result();
                self.emit_merged(with_constant(operator, to, left, right));
            }
            NumberOp::Binary(operator) => {
                let right = self.pop_register();
                let left = self.pop_register();
                let to = self.push_result();
                self.emit_merged(with_register(operator, to, left, right));
            }
            NumberOp::Expect { is_word } => {
                let holds = self.pop_register();
                let subject = self.pop_register();
                let to = self.push_result();
                self.emit(Step::Expect {
                    to,
                    holds,
                    subject,
                    is_word,
                });
            }
        }
    }

    fn open_block(&mut self, op: BlockOp) {
        let code = self.code;
        match op {
            BlockOp::If { .. } => {
                self.test(self.at);
                self.depths.push(self.stack.len());
                if code.lookup(self.at).is_some() {
                    self.lookups
                        .insert(code.branches(self.at)[1].start, self.at as u32);
                }
            }
            BlockOp::Let { pool: false, slot } => self.bind(&Slots {
                numbers: slot..slot + 1,
                pools: 0..0,
            }),
            BlockOp::Let { pool: true, slot } => self.emit(Step::BindPool { slot }),
            BlockOp::Unpack(index) => self.bind(&code.unpackings[index as usize]),
            BlockOp::Loop(index) => {
                let the_loop = &code.loops[index as usize];
                if the_loop.kind == LoopKind::Forever {
                    self.bytecode(the_loop.state.numbers.len(), 0);
                } else {
                    self.bind(&the_loop.state);
                    self.copy(the_loop.rounds.into(), Operand::Constant(0));
                }
                self.target(the_loop.test.start);
            }
            BlockOp::Repeat { pool: false, steps } => {
                self.place_all();
                let sum = self.place(self.stack.len() - 1);
                let target = self.target(code.after(self.at));
                self.emit(Step::StartRepeat { sum, steps, target });
                self.push_result();
                self.target(self.at + 1);
            }
            BlockOp::Repeat {
                pool: true,
                steps: _,
            } => self.bytecode(1, 1),
            BlockOp::For(index) => self.bytecode(0, code.fors[index as usize].gather.sums()),
        }
    }

    fn end_block(&mut self, op: EndOp) {
        let code = self.code;
        match op {
            EndOp::Else { len } => {
                self.leave_branch(self.at + 1 + len as usize);
                let depth = self.depths.pop().expect("an `If` came first");
                self.set_depth(depth);
            }
            EndOp::While(_) | EndOp::Where(_) => self.test(self.at),
            EndOp::NextRound(index) => self.next_round(&code.loops[index as usize]),
            EndOp::Next { pool: false, len } => {
                let value = self.pop_register();
                self.pop();
                let sum = self.place(self.stack.len() - 1);
                let target = self.target(self.at + 1 - len as usize);
                self.emit(Step::NextRepeat { sum, value, target });
            }
            EndOp::Next { pool: true, len: _ } => self.bytecode(2, 0),
            EndOp::NextElement(index) => self.next_element(index),
        }
    }

    fn next_element(&mut self, index: u32) {
        let each = &self.code.fors[index as usize];
        let gathers_list = each.gather == Gather::List;
        if gathers_list {
            let value = self.pop_register();
            self.emit(Step::Gather { value });
        }
        let sums = each.gather.sums();
        for _ in 0..sums {
            let right = self.pop_register();
            let to = self.place(self.stack.len() - sums);
            self.emit(Step::Add {
                to,
                left: to,
                right,
            });
        }
        let start = self.next_element_of(index);
        self.lowered.starts[start] = self.lowered.steps.len() as Target;
        let target = self.target(each.start());
        self.emit(Step::NextElement {
            slot: each.slot.into(),
            gathers_list,
            target,
        });
    }

    /// Ends a first branch, whose value goes to the instruction at `next`. If that tests the value or starts a round
    /// with it, it is done right here. So `a and b` jumps straight to the branch that it decides.
    fn leave_branch(&mut self, mut next: usize) {
        while let Some(&Op::End(EndOp::Else { len })) = self.code.ops.get(next) {
            next += 1 + len as usize;
        }
        match self.code.ops.get(next) {
            Some(Op::Block(BlockOp::If { .. }) | Op::End(EndOp::While(_) | EndOp::Where(_))) => {
                self.test(next);
                next += 1;
            }
            Some(&Op::End(EndOp::NextRound(index))) => {
                return self.next_round(&self.code.loops[index as usize]);
            }
            Some(_) | None => self.place_all(),
        }
        let target = self.target(next);
        self.emit(Step::Jump { target });
    }

    /// Where a `for` goes to take its next element.
    fn next_element_of(&self, index: u32) -> usize {
        self.code.ops.len() + 1 + index as usize
    }

    /// Pops the condition of the `If`, `While` or `Where` at `at`, and jumps if it is 0.
    fn test(&mut self, at: usize) {
        let code = self.code;
        let otherwise = if let Op::End(EndOp::While(index)) = code.ops[at] {
            code.loops[index as usize].result.start
        } else if let Op::End(EndOp::Where(index)) = code.ops[at] {
            self.next_element_of(index)
        } else {
            code.branches(at)[1].start
        };
        // A comparison that was made only for this test becomes part of the jump.
        let comparison = self.last_comparison();
        if comparison.is_some() {
            self.take_back();
        }
        let condition = self.pop();
        self.place_all();
        let target = self.target(otherwise);
        self.emit(match (comparison, condition) {
            (
                Some(Step::Compare {
                    to: _,
                    left,
                    right,
                    passing,
                }),
                _,
            ) => Step::JumpUnless {
                left,
                right,
                passing,
                target,
            },
            (Some(Step::IsWithin { to: _, value, run }), _) => {
                Step::JumpUnlessWithin { value, run, target }
            }
            (_, Operand::Register(value)) => {
                let run = WrappingRun::of(Compare::NotEqual, 0).expect("some numbers are not 0");
                Step::JumpUnlessWithin { value, run, target }
            }
            (_, Operand::Constant(0)) => Step::Jump { target },
            (_, Operand::Constant(_)) => return,
        });
    }

    fn next_round(&mut self, the_loop: &Loop) {
        self.bind(&the_loop.state);
        let target = self.target(the_loop.test.start);
        self.emit(Step::NextRound {
            rounds: the_loop.rounds.into(),
            target,
        });
    }

    /// Pops a record into its `slots`.
    fn bind(&mut self, slots: &Slots) {
        // A field that is still in the slot of another must be saved before that slot changes.
        let first = self.stack.len() - slots.numbers.len();
        for (index, slot) in (first..).zip(slots.numbers.clone()) {
            if let Operand::Register(from) = self.stack[index]
                && from != slot.into()
                && u16::try_from(from).is_ok_and(|from| slots.numbers.contains(&from))
            {
                self.put_in_place(index);
            }
        }
        let mut fields = self.stack.split_off(first);
        self.placed = self.placed.min(first);
        self.place_all();
        // No field is read from another's slot now, so any slot may be written first.
        for ((index, slot), field) in (first..).zip(slots.numbers.clone()).zip(&mut fields) {
            if *field == Operand::Register(self.place(index))
                && self.redirect(self.place(index), slot.into())
            {
                *field = Operand::Register(slot.into());
            }
        }
        for (slot, field) in slots.numbers.clone().zip(fields) {
            self.copy(slot.into(), field);
        }
        for slot in slots.pools.clone().rev() {
            self.emit(Step::BindPool { slot });
        }
    }
}

fn with_constant(operator: Binary, to: Register, left: Register, right: i64) -> Step {
    if let Binary::Compare(compare) = operator
        && let Some(run) = WrappingRun::of(compare, right)
    {
        return Step::IsWithin {
            to,
            value: left,
            run,
        };
    }
    match (operator, right.checked_neg()) {
        (Binary::Add, _) => Step::AddConstant { to, left, right },
        (Binary::Subtract, Some(right)) => Step::AddConstant { to, left, right },
        _ => Step::BinaryWith {
            to,
            left,
            right,
            operator,
        },
    }
}

fn with_register(operator: Binary, to: Register, left: Register, right: Register) -> Step {
    match operator {
        Binary::Add => Step::Add { to, left, right },
        Binary::Subtract => Step::Subtract { to, left, right },
        Binary::Min => Step::Min { to, left, right },
        Binary::Max => Step::Max { to, left, right },
        Binary::Compare(compare) => Step::Compare {
            to,
            left,
            right,
            passing: Orderings::of(compare),
        },
        Binary::Multiply | Binary::Divide(_) | Binary::Remainder | Binary::Power => Step::Binary {
            to,
            left,
            right,
            operator,
        },
    }
}
