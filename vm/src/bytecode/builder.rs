//! The only way to make `Code`. It sets the lengths of blocks, records the tree and measures the stacks.

use std::ops::Range;

use smallvec::SmallVec;

use super::DiceTerm;
use super::blocks::{Fields, ForEach, Gather, Loop, LoopKind, RoundCost, Slots};
use super::names::{Name, NamedSlot};
use super::tree::{Expression, ValueType};
use crate::{
    BlockOp, Code, EndOp, ErrorKind, Fallible, Limits, Modifier, NumberOp, Op, PoolOp, Problem,
};
use crate::{Sides, Site, Span, Step};

/// Code under construction.
///
/// # Panics
///
/// Its methods panic where the instructions would not be a valid program. That is a fault in the
/// compiler, never in its input.
pub struct Builder {
    /// Boxed from the start: copying it from stage to stage would be much of a short compile.
    code: Box<Code>,
    /// The expressions whose values no instruction has taken yet, the latest last.
    values: SmallVec<[u32; 8]>,
    /// How many numbers a roll has on its stack here.
    number_depth: usize,
    pool_depth: usize,
    /// How many slots of each kind are bound.
    bound: Fields,
    /// The fields of all the records so far. Text does not show how many a round copies, so it pays for them too.
    fields_copied: u64,
}

/// An instruction whose blocks are being built. It must be closed.
#[must_use]
pub struct OpenBlock {
    at: usize,
    /// The instruction before the block that is being built: the opener, or the end of the block before.
    before_block: usize,
    /// What a roll keeps on its stacks under the values of the blocks.
    scratch: Fields,
    bound_outside: Fields,
    fields_copied_before: u64,
    /// The text of a `repeat`'s body.
    body: Span,
}

impl Builder {
    /// Starts a program that will run under `limits`, with room for so many instructions and terms.
    #[inline]
    pub fn new(limits: Limits, instructions: usize, terms: usize) -> Self {
        let mut code = Box::<Code>::default();
        code.limits = limits;
        code.ops.reserve_exact(instructions);
        code.sites.reserve_exact(instructions);
        code.expressions.reserve_exact(instructions);
        code.terms.reserve_exact(terms);
        let bound = Fields::default();
        Self {
            code,
            values: SmallVec::new(),
            number_depth: 0,
            pool_depth: 0,
            bound,
            fields_copied: 0,
        }
    }

    /// Appends an instruction that has no blocks.
    pub fn push(&mut self, op: Op, site: Site) {
        let (operands, gives) = self.signature(op);
        if let Op::Record(_) = op {
            self.fields_copied += operands as u64;
        }
        self.append(op, operands, gives, site);
        self.push_value(self.here() - 1);
    }

    /// How many operands an instruction with no blocks takes, and what it gives.
    fn signature(&self, op: Op) -> (usize, ValueType) {
        match op {
            Op::Number(op) => match op {
                NumberOp::Constant(_) => (0, ValueType::Number),
                NumberOp::Unary(_) | NumberOp::BinaryWith(..) => (1, ValueType::Number),
                NumberOp::Binary(_) | NumberOp::Expect { .. } => (2, ValueType::Number),
            },
            Op::RollTotal(term) => (self.code.terms[term as usize].rolled(), ValueType::Number),
            Op::RollPool(term) => (self.code.terms[term as usize].rolled(), ValueType::Pool),
            Op::Pool(op) => match op {
                PoolOp::Modify(modifier) => (
                    1 + self.code.modifiers[modifier as usize].rolled(),
                    ValueType::Pool,
                ),
                PoolOp::List(len) => (len as usize, ValueType::Pool),
                PoolOp::Total | PoolOp::Length | PoolOp::Commonest => (1, ValueType::Number),
                PoolOp::Count(_) | PoolOp::Nth => (2, ValueType::Number),
                PoolOp::Regroup(_) => (1, ValueType::Pool),
                PoolOp::Choose {
                    player: _,
                    takes_count,
                } => (
                    1 + usize::from(takes_count),
                    ValueType::number_or_pool(takes_count),
                ),
                PoolOp::Join | PoolOp::Range | PoolOp::Without | PoolOp::Deal => {
                    (2, ValueType::Pool)
                }
            },
            Op::Record(fields) => (
                usize::from(fields.numbers) + usize::from(fields.pools),
                ValueType::Record(fields),
            ),
            Op::Load { pool, slot } => {
                let bound = if pool {
                    self.bound.pools
                } else {
                    self.bound.numbers
                };
                assert!(slot < bound, "only bound slots are loaded");
                (0, ValueType::number_or_pool(pool))
            }
            Op::Block(_) | Op::End(_) => unreachable!("blocks have methods of their own"),
        }
    }

    /// Appends an instruction, which takes the latest values as its operands.
    #[inline]
    fn append(&mut self, op: Op, operands: usize, gives: ValueType, site: Site) {
        let at = self.here() as u32;
        let first_value = self
            .values
            .len()
            .checked_sub(operands)
            .expect("operands are pushed before they are used");
        let first_operand = self.code.operands.len() as u32;
        let mut start = at;
        for index in first_value..self.values.len() {
            let operand = self.values[index];
            self.code.operands.push(operand);
            let expression = &self.code.expressions[operand as usize];
            start = start.min(expression.ops.start);
            self.shrink_stacks(expression.gives.fields());
        }
        self.values.truncate(first_value);
        let operands = first_operand..self.code.operands.len() as u32;
        self.code.expressions.push(Expression {
            ops: start..at + 1,
            operands,
            next_block: 0,
            bound: self.bound,
            gives,
        });
        self.code.ops.push(op);
        self.code.sites.push(site);
    }

    #[inline]
    fn push_value(&mut self, expression: usize) {
        self.values.push(expression as u32);
        self.grow_stacks(self.code.type_of(expression).fields());
    }

    #[inline]
    fn grow_stacks(&mut self, fields: Fields) {
        self.number_depth += usize::from(fields.numbers);
        self.pool_depth += usize::from(fields.pools);
        self.code.numbers.stack = self.code.numbers.stack.max(self.number_depth);
        self.code.pools.stack = self.code.pools.stack.max(self.pool_depth);
    }

    #[inline]
    fn shrink_stacks(&mut self, fields: Fields) {
        self.number_depth -= usize::from(fields.numbers);
        self.pool_depth -= usize::from(fields.pools);
    }

    /// Rolls dice into a pool. A `count` of `None` is taken from the stack.
    pub fn roll(&mut self, count: Option<i64>, sides: Sides, site: Site) {
        let steps = self.code.steps.len()..self.code.steps.len();
        self.code.terms.push(DiceTerm {
            count,
            sides,
            steps,
            site,
            is_checked: true,
        });
        self.push(
            Op::RollPool(self.code.terms.len() as u32 - 1),
            Site { note: None, ..site },
        );
    }

    /// Applies a modifier to the top pool. `to_last_roll` says that the pool is that of the last
    /// `roll` and not, say, a branch that ends in it. A step with known numbers then joins the term.
    pub fn modify(&mut self, modifier: Modifier, to_last_roll: bool, site: Site) {
        match (
            modifier.try_map(|number| number),
            self.last_term(to_last_roll),
        ) {
            (Some(step), Some(term)) => self.extend_term(term, step, site),
            _ => {
                self.code.modifiers.push(modifier);
                self.push(
                    PoolOp::Modify(self.code.modifiers.len() as u32 - 1).into(),
                    site,
                );
            }
        }
    }

    fn extend_term(&mut self, term: usize, step: Step, site: Site) {
        self.code.steps.push((step, site));
        let term = &mut self.code.terms[term];
        term.steps.end += 1;
        term.is_checked &= match &term.sides {
            Sides::Fixed(faces) => step.properties().keeps_faces && step.check(Some(faces)).is_ok(),
            Sides::Rolled(_) => false,
        };
    }

    /// Turns the top pool into its total. `of_last_roll` is as in [`Self::modify`].
    pub fn total(&mut self, of_last_roll: bool, site: Site) {
        let Some(index) = self.last_term(of_last_roll) else {
            return self.push(PoolOp::Total.into(), site);
        };
        let last = self.here() - 1;
        self.code.ops[last] = Op::RollTotal(index as u32);
        self.code.sites[last].span = site.span;
        self.code.expressions[last].gives = ValueType::Number;
        self.shrink_stacks(ValueType::Pool.fields());
        self.grow_stacks(ValueType::Number.fields());
    }

    fn last_term(&self, is_last_roll: bool) -> Option<usize> {
        match self.code.ops.last() {
            Some(&Op::RollPool(term)) if is_last_roll => Some(term as usize),
            _ => None,
        }
    }

    /// The index of the next instruction.
    fn here(&self) -> usize {
        self.code.ops.len()
    }

    /// Appends an instruction that has blocks, and binds the next slots for the `names` that it gives them.
    fn open(
        &mut self,
        op: BlockOp,
        names: Fields,
        scratch: Fields,
        site: Site,
    ) -> Fallible<OpenBlock> {
        let at = self.here();
        let bound_outside = self.bound;
        // What it gives is known only when it closes.
        self.append(Op::Block(op), 1, ValueType::Number, site);
        self.grow_stacks(scratch);
        let slots = self.next_slots(names, site)?;
        self.bound = Fields {
            numbers: slots.numbers.end,
            pools: slots.pools.end,
        };
        self.code.numbers.slots = self.code.numbers.slots.max(slots.numbers.end.into());
        self.code.pools.slots = self.code.pools.slots.max(slots.pools.end.into());
        let fields_copied_before = self.fields_copied;
        Ok(OpenBlock {
            at,
            before_block: at,
            scratch,
            bound_outside,
            fields_copied_before,
            body: site.span,
        })
    }

    /// The slots that so many more `names` would take.
    fn next_slots(&self, names: Fields, site: Site) -> Fallible<Slots> {
        let following = |bound: u16, count: u16| -> Fallible<Range<u16>> {
            let too_many = || {
                Problem::new(
                    ErrorKind::Limit,
                    "this needs more than the limit of 65535 names at once",
                )
            };
            Ok(bound
                ..bound
                    .checked_add(count)
                    .ok_or_else(|| too_many().at(site.span))?)
        };
        let numbers = following(self.bound.numbers, names.numbers)?;
        Ok(Slots {
            numbers,
            pools: following(self.bound.pools, names.pools)?,
        })
    }

    /// Opens the first branch of an `if`, whose condition is on the stack. [`end_part`](Self::end_part) ends it.
    pub fn open_if(&mut self, site: Site) -> Fallible<OpenBlock> {
        self.open(
            BlockOp::If {
                len: 0,
                has_lookup: false,
            },
            Fields::default(),
            Fields::default(),
            site,
        )
    }

    /// Binds the top number or `pool`, and returns its slot.
    pub fn open_let(&mut self, pool: bool, site: Site) -> Fallible<(OpenBlock, u16)> {
        let slot = if pool {
            self.bound.pools
        } else {
            self.bound.numbers
        };
        let name = ValueType::number_or_pool(pool).fields();
        Ok((
            self.open(BlockOp::Let { pool, slot }, name, Fields::default(), site)?,
            slot,
        ))
    }

    /// Binds the fields of the record on top, and returns their slots.
    pub fn open_unpack(&mut self, fields: Fields, site: Site) -> Fallible<(OpenBlock, Slots)> {
        let slots = self.next_slots(fields, site)?;
        let index = self.code.unpackings.len() as u32;
        self.code.unpackings.push(slots.clone());
        Ok((
            self.open(BlockOp::Unpack(index), fields, Fields::default(), site)?,
            slots,
        ))
    }

    /// Opens the `body` of a `repeat`, whose number of rounds is on the stack. Each round is charged `steps`.
    pub fn open_repeat(
        &mut self,
        pool: bool,
        steps: u64,
        site: Site,
        body: Span,
    ) -> Fallible<OpenBlock> {
        // A roll keeps the rounds that are left, and the results so far.
        let scratch = if pool {
            Fields {
                numbers: 1,
                pools: 1,
            }
        } else {
            Fields {
                numbers: 2,
                pools: 0,
            }
        };
        Ok(OpenBlock {
            body,
            ..self.open(
                BlockOp::Repeat { pool, steps },
                Fields::default(),
                scratch,
                site,
            )?
        })
    }

    /// Goes through the top pool, and returns the slot of its element. Any test comes next, and
    /// [`end_part`](Self::end_part) after it. Then comes the value.
    pub fn open_for(
        &mut self,
        gather: Gather,
        cost: RoundCost,
        site: Site,
    ) -> Fallible<(OpenBlock, u16)> {
        let slot = self.bound.numbers;
        let start = self.here() + 1;
        let index = self.code.fors.len() as u32;
        self.code.fors.push(ForEach {
            slot,
            test: None,
            value: start..start,
            gather,
            cost,
        });
        // A roll keeps the elements that are left, and what it has gathered.
        let gathered = gather.gives().fields();
        let scratch = Fields {
            pools: gathered.pools + 1,
            ..gathered
        };
        Ok((
            self.open(
                BlockOp::For(index),
                ValueType::Number.fields(),
                scratch,
                site,
            )?,
            slot,
        ))
    }

    /// Starts a loop from the record on top, and returns the slots of its state and of its rounds.
    /// Its test and its next state each end with [`end_part`](Self::end_part). Then comes its result.
    pub fn open_loop(
        &mut self,
        kind: LoopKind,
        fields: Fields,
        cost: RoundCost,
        site: Site,
    ) -> Fallible<(OpenBlock, Slots, u16)> {
        let state = self.next_slots(fields, site)?;
        let rounds = state.numbers.end;
        let index = self.code.loops.len() as u32;
        self.code.loops.push(Loop {
            kind,
            state: state.clone(),
            rounds,
            test: 0..0,
            next: 0..0,
            result: 0..0,
            cost,
        });
        let names = Fields {
            numbers: fields.numbers.saturating_add(1),
            ..fields
        };
        Ok((
            self.open(BlockOp::Loop(index), names, Fields::default(), site)?,
            state,
            rounds,
        ))
    }

    /// Says what the text calls a slot of the `block` that has just been opened.
    pub fn name_slot(&mut self, block: &OpenBlock, is_pool: bool, slot: u16, name: Name) {
        self.code.names.push(NamedSlot {
            binder: block.at,
            is_pool,
            slot,
            name,
        });
    }

    fn opener(&self, block: &OpenBlock) -> BlockOp {
        let Op::Block(op) = self.code.ops[block.at] else {
            unreachable!("a block starts with its opener")
        };
        op
    }

    /// Takes the value of the block that has just been built. Returns the block's instructions and the value's type.
    fn take_result(&mut self, block: &OpenBlock) -> (Range<usize>, ValueType) {
        let result = self.values.pop().expect("a block gives a value");
        let inside = block.before_block + 1..self.here();
        assert_eq!(
            self.code.extent(result as usize),
            inside,
            "a block is one expression"
        );
        self.code.expressions[block.before_block].next_block = result;
        let gives = self.code.type_of(result as usize);
        self.shrink_stacks(gives.fields());
        (inside, gives)
    }

    /// Ends a block that another follows: a first branch, the test of a `for`, or the test or next state of a `loop`.
    pub fn end_part(&mut self, block: &mut OpenBlock) {
        let (inside, _) = self.take_result(block);
        let mut site = self.code.sites[block.at];
        let end = match self.opener(block) {
            BlockOp::If { len: _, has_lookup } => {
                self.code.ops[block.at] = Op::Block(BlockOp::If {
                    len: inside.len() as u32 + 1,
                    has_lookup,
                });
                site.note = None;
                EndOp::Else { len: 0 }
            }
            BlockOp::For(index) => {
                let each = &mut self.code.fors[index as usize];
                each.value.start = inside.end + 1;
                each.test = Some(inside);
                EndOp::Where(index)
            }
            BlockOp::Loop(index) if block.before_block == block.at => {
                self.code.loops[index as usize].test = inside;
                EndOp::While(index)
            }
            BlockOp::Loop(index) => {
                let the_loop = &mut self.code.loops[index as usize];
                the_loop.next = inside;
                the_loop.cost.steps += self.fields_copied - block.fields_copied_before;
                EndOp::NextRound(index)
            }
            BlockOp::Let { .. } | BlockOp::Repeat { .. } | BlockOp::Unpack(_) => {
                unreachable!("it has one block")
            }
        };
        block.before_block = self.here();
        self.append_end(end, site);
    }

    fn append_end(&mut self, end: EndOp, site: Site) {
        self.append(Op::End(end), 0, ValueType::Record(Fields::default()), site);
    }

    /// Ends the last block of an instruction.
    pub fn close(&mut self, block: OpenBlock) {
        let (inside, mut gives) = self.take_result(&block);
        let site = self.code.sites[block.at];
        let fields_copied = self.fields_copied - block.fields_copied_before;
        match self.opener(&block) {
            BlockOp::If { .. } => {
                self.code.ops[block.before_block] = Op::End(EndOp::Else {
                    len: inside.len() as u32,
                })
            }
            BlockOp::Let { .. } | BlockOp::Unpack(_) => {}
            BlockOp::Repeat { pool, steps } => {
                self.code.ops[block.at] = Op::Block(BlockOp::Repeat {
                    pool,
                    steps: steps + fields_copied,
                });
                self.append_end(
                    EndOp::Next {
                        pool,
                        len: inside.len() as u32 + 1,
                    },
                    Site {
                        span: block.body,
                        ..site
                    },
                );
                gives = ValueType::number_or_pool(pool);
            }
            BlockOp::For(index) => {
                let each = &mut self.code.fors[index as usize];
                each.value = inside;
                each.cost.steps += fields_copied;
                gives = each.gather.gives();
                self.append_end(EndOp::NextElement(index), site);
            }
            BlockOp::Loop(index) => self.code.loops[index as usize].result = inside,
        }
        self.bound = block.bound_outside;
        self.shrink_stacks(block.scratch);
        self.code.expressions[block.at].ops.end = self.here() as u32;
        self.code.expressions[block.at].gives = gives;
        self.push_value(block.at);
    }

    /// The finished program.
    #[inline]
    pub fn finish(mut self) -> Box<Code> {
        let [result] = self.values[..] else {
            panic!("a program leaves just its result")
        };
        self.code.result = result as usize;
        self.code.record = match self.code.type_of(self.code.result) {
            ValueType::Number => None,
            ValueType::Record(fields) if fields.numbers > 0 => Some(fields),
            ValueType::Record(_) | ValueType::Pool => panic!("a result starts with a number"),
        };
        self.code.add_lookups();
        self.code
    }
}
