//! The only way to make `Code`. It sets the lengths of blocks and measures the stacks.

use std::ops::Range;

use super::DiceTerm;
use super::blocks::{Fields, ForEach, Gather, Loop, RoundCost, Slots, Unpacking};
use crate::{Binary, Code, ErrorKind, Fallible, Limits, Modifier, Op, Problem, Sides, Site, Span, Step};

/// Code under construction.
///
/// # Panics
///
/// Its methods panic where the instructions would not be a valid program. That is a fault in the
/// compiler, never in its input.
pub struct Builder {
    /// Boxed from the start: copying it from stage to stage would be much of a short compile.
    code: Box<Code>,
    /// The depths of the stacks of numbers and of pools.
    depth: [usize; 2],
    /// How many numbers and pools are bound.
    bound: [usize; 2],
    /// The fields of all the records so far. Text does not show how many a round copies, so it pays for them too.
    fields_copied: u64,
}

/// A block that has been opened and must be closed.
#[must_use]
pub struct Block {
    at: usize,
    depth: [usize; 2],
    /// What was bound outside it.
    bound: [usize; 2],
    fields_copied: u64,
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
        code.terms.reserve_exact(terms);
        Self { code, depth: [0; 2], bound: [0; 2], fields_copied: 0 }
    }

    /// How many numbers are on the stack.
    pub fn depth(&self) -> usize {
        self.depth[0]
    }

    /// Appends an instruction that neither opens a block nor indexes a table.
    pub fn push(&mut self, op: Op, site: Site) {
        let term_operands = |term: u32| {
            let term = &self.code.terms[term as usize];
            usize::from(term.count.is_none()) + usize::from(matches!(term.sides, Sides::Rolled(_)))
        };
        let one = |pool: bool| [usize::from(!pool), usize::from(pool)];
        let (popped, pushed) = match op {
            Op::Constant(_) | Op::Large(_) => ([0, 0], [1, 0]),
            Op::Unary(_) | Op::BinaryWith(..) => ([1, 0], [1, 0]),
            Op::Binary(_) => ([2, 0], [1, 0]),
            Op::Lift(above) => ([above as usize + 1, 0], [above as usize + 1, 0]),
            Op::RollTotal(term) => ([term_operands(term), 0], [1, 0]),
            Op::RollPool(term) => ([term_operands(term), 0], [0, 1]),
            Op::Modify(modifier) => ([self.code.modifiers[modifier as usize].rolled(), 1], [0, 1]),
            Op::List(len) => ([len as usize, 0], [0, 1]),
            Op::Join => ([0, 2], [0, 1]),
            Op::Total | Op::Length | Op::Commonest => ([0, 1], [1, 0]),
            Op::Count(_) | Op::Nth => ([1, 1], [1, 0]),
            Op::Range => ([2, 0], [0, 1]),
            Op::Regroup(_) => ([0, 1], [0, 1]),
            Op::Without => ([0, 2], [0, 1]),
            Op::Deal => ([1, 1], [0, 1]),
            Op::Expect { .. } => ([2, 0], [1, 0]),
            Op::Record(Fields { numbers, pools }) => {
                self.fields_copied += u64::from(numbers) + u64::from(pools);
                ([numbers.into(), pools.into()], [numbers.into(), pools.into()])
            }
            Op::If { .. } | Op::Where(_) | Op::While(_) => ([1, 0], [0, 0]),
            Op::Else { .. } => ([0, 0], [0, 0]),
            Op::Let { pool, .. } => (one(pool), [0, 0]),
            Op::Load { pool, slot } => {
                assert!(usize::from(slot) < self.bound[usize::from(pool)], "only bound slots are loaded");
                ([0, 0], one(pool))
            }
            // While it runs, the rounds left and the results so far are on the stacks.
            Op::Repeat { pool, .. } => ([1, 0], [2 - usize::from(pool), usize::from(pool)]),
            Op::Next { .. } => ([2, 0], [0, 0]),
            Op::Unpack(index) => (sizes(&self.code.unpackings[index as usize].slots), [0, 0]),
            Op::Loop(index) | Op::NextRound(index) => (sizes(&self.code.loops[index as usize].state), [0, 0]),
            // While it runs, its pool stays on the stack under what it has gathered.
            Op::For(index) => match self.code.fors[index as usize].gather {
                Gather::List => ([0, 1], [0, 2]),
                Gather::Total => ([0, 1], [1, 1]),
                Gather::Totals(sums) => ([0, 1], [sums.into(), 1]),
            },
            Op::NextElement(index) => match self.code.fors[index as usize].gather {
                Gather::List | Gather::Total => ([1, 1], [0, 0]),
                Gather::Totals(sums) => ([sums.into(), 1], [0, 0]),
            },
        };
        for (kind, room) in [&mut self.code.numbers, &mut self.code.pools].into_iter().enumerate() {
            let left = self.depth[kind].checked_sub(popped[kind]).expect("operands are pushed before they are used");
            self.depth[kind] = left + pushed[kind];
            room.stack = room.stack.max(self.depth[kind]);
        }
        self.code.ops.push(op);
        self.code.sites.push(site);
    }

    /// Pushes a number.
    pub fn constant(&mut self, value: i64, site: Site) {
        let op = i32::try_from(value).map(Op::Constant).unwrap_or_else(|_| {
            self.code.large.push(value);
            Op::Large(self.code.large.len() as u32 - 1)
        });
        self.push(op, site);
    }

    /// Applies an operator whose right operand is known.
    pub fn binary_with(&mut self, operator: Binary, right: i64, site: Site) {
        if let Ok(right) = i32::try_from(right) {
            return self.push(Op::BinaryWith(operator, right), site);
        }
        self.constant(right, Site { note: None, ..site });
        self.push(Op::Binary(operator), site);
    }

    /// Rolls dice into a pool. A `count` of `None` is taken from the stack.
    pub fn roll(&mut self, count: Option<i64>, sides: Sides, site: Site) {
        let steps = self.code.steps.len()..self.code.steps.len();
        self.code.terms.push(DiceTerm { count, sides, steps, site, is_checked: true });
        self.push(Op::RollPool(self.code.terms.len() as u32 - 1), Site { note: None, ..site });
    }

    /// Applies a modifier to the top pool. `to_last_roll` says that the pool is that of the last
    /// `roll` and not, say, a branch that ends in it. A step with known numbers then joins the term.
    pub fn modify(&mut self, modifier: Modifier, to_last_roll: bool, site: Site) {
        match (modifier.try_map(|number| number), self.open_term(to_last_roll)) {
            (Some(step), Some(term)) => self.extend_term(term, step, site),
            _ => {
                self.code.modifiers.push(modifier);
                self.push(Op::Modify(self.code.modifiers.len() as u32 - 1), site);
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
        let Some(index) = self.open_term(of_last_roll) else {
            return self.push(Op::Total, site);
        };
        let last = self.code.ops.len() - 1;
        self.code.ops[last] = Op::RollTotal(index as u32);
        self.code.sites[last].span = site.span;
        self.depth = [self.depth[0] + 1, self.depth[1] - 1];
        self.code.numbers.stack = self.code.numbers.stack.max(self.depth[0]);
    }

    fn open_term(&self, is_last_roll: bool) -> Option<usize> {
        match self.code.ops.last() {
            Some(&Op::RollPool(term)) if is_last_roll => Some(term as usize),
            _ => None,
        }
    }

    /// The place of the next instruction.
    fn here(&self) -> usize {
        self.code.ops.len()
    }

    /// Opens a block, outside which so many numbers and pools are `bound`.
    fn open(&mut self, op: Op, bound: [usize; 2], site: Site) -> Block {
        self.push(op, site);
        Block { at: self.here() - 1, depth: self.depth, bound, fields_copied: self.fields_copied, body: site.span }
    }

    /// Takes the next free slots, for so many numbers or pools.
    fn take_slots(&mut self, pool: bool, count: u16, site: Site) -> Fallible<Range<u16>> {
        let bound = &mut self.bound[usize::from(pool)];
        let end = u16::try_from(*bound + usize::from(count)).map_err(|_| {
            Problem::new(ErrorKind::Limit, "this needs more than the limit of 65535 names at once").at(site.span)
        })?;
        *bound = end.into();
        let room = if pool { &mut self.code.pools } else { &mut self.code.numbers };
        room.slots = room.slots.max(*bound);
        Ok(end - count..end)
    }

    fn slots_for(&mut self, fields: Fields, site: Site) -> Fallible<Slots> {
        Ok(Slots {
            numbers: self.take_slots(false, fields.numbers, site)?,
            pools: self.take_slots(true, fields.pools, site)?,
        })
    }

    /// Opens the first branch of an `if`, whose condition is on the stack.
    pub fn open_if(&mut self, site: Site) -> Block {
        self.open(Op::If { len: 0, has_lookup: false }, self.bound, site)
    }

    /// Closes the first branch and opens the second.
    pub fn open_else(&mut self, then: Block, site: Site) -> Block {
        self.push(Op::Else { len: 0 }, site);
        let otherwise = Block { at: self.here() - 1, ..then };
        self.close(then);
        self.depth = otherwise.depth;
        otherwise
    }

    /// Binds the top number or `pool`, and returns its slot.
    pub fn open_let(&mut self, pool: bool, site: Site) -> Fallible<(Block, u16)> {
        let (outside, slot) = (self.bound, self.take_slots(pool, 1, site)?.start);
        Ok((self.open(Op::Let { pool, slot, len: 0 }, outside, site), slot))
    }

    /// Binds the fields of the record on top, and returns their slots.
    pub fn open_unpack(&mut self, fields: Fields, site: Site) -> Fallible<(Block, Slots)> {
        let (outside, slots) = (self.bound, self.slots_for(fields, site)?);
        self.code.unpackings.push(Unpacking { slots: slots.clone(), body: 0..0 });
        Ok((self.open(Op::Unpack(self.code.unpackings.len() as u32 - 1), outside, site), slots))
    }

    /// Opens the `body` of a `repeat`, whose number of rounds is on the stack. Each is charged `cost` steps.
    pub fn open_repeat(&mut self, pool: bool, cost: u64, site: Site, body: Span) -> Block {
        self.code.round_costs.push((self.here(), cost));
        Block { body, ..self.open(Op::Repeat { pool, len: 0 }, self.bound, site) }
    }

    /// Goes through the top pool, and returns the slot of its element. Any test comes next, and
    /// [`end_part`](Self::end_part) after it. Then comes the value.
    pub fn open_for(&mut self, gather: Gather, cost: RoundCost, site: Site) -> Fallible<(Block, u16)> {
        let (outside, slot) = (self.bound, self.take_slots(false, 1, site)?.start);
        let start = self.here() + 1;
        self.code.fors.push(ForEach { slot, test: None, value: start..start, gather, cost });
        Ok((self.open(Op::For(self.code.fors.len() as u32 - 1), outside, site), slot))
    }

    /// Starts a loop from the record on top, and returns the slots of its state and of its rounds.
    /// Its test and its next state each end with [`end_part`](Self::end_part). Then comes its result.
    pub fn open_loop(&mut self, fields: Fields, cost: RoundCost, site: Site) -> Fallible<(Block, Slots, u16)> {
        let (outside, state) = (self.bound, self.slots_for(fields, site)?);
        let rounds = self.take_slots(false, 1, site)?.start;
        self.code.loops.push(Loop { state: state.clone(), rounds, test: 0..0, next: 0..0, result: 0..0, cost });
        Ok((self.open(Op::Loop(self.code.loops.len() as u32 - 1), outside, site), state, rounds))
    }

    /// Ends the test of a `for`, or the test or the next state of a `loop`.
    pub fn end_part(&mut self, block: &Block) {
        let (here, opener) = (self.here(), self.code.ops[block.at]);
        let end = if let Op::For(index) = opener {
            let each = &mut self.code.fors[index as usize];
            (each.test, each.value.start) = (Some(block.at + 1..here), here + 1);
            Op::Where(index)
        } else if let Op::Loop(index) = opener {
            let rounds = &mut self.code.loops[index as usize];
            if rounds.test.is_empty() {
                rounds.test = block.at + 1..here;
                Op::While(index)
            } else {
                rounds.next = rounds.test.end + 1..here;
                rounds.cost.steps += self.fields_copied - block.fields_copied;
                Op::NextRound(index)
            }
        } else {
            unreachable!("no other block has parts")
        };
        self.push(end, self.code.sites[block.at]);
        assert_eq!(self.depth, block.depth, "a part leaves just what its end takes");
    }

    /// Closes a block, which has pushed one value.
    pub fn close(&mut self, block: Block) {
        let (here, site) = (self.here(), self.code.sites[block.at]);
        let (inside, copied) = (block.at + 1..here, self.fields_copied - block.fields_copied);
        self.bound = block.bound;
        match &mut self.code.ops[block.at] {
            Op::If { len, .. } | Op::Else { len } | Op::Let { len, .. } => *len = inside.len() as u32,
            Op::Repeat { pool, len } => {
                *len = inside.len() as u32 + 1;
                let next = Op::Next { pool: *pool, len: *len };
                let index = self.code.round_costs.partition_point(|&(earlier, _)| earlier < block.at);
                self.code.round_costs[index].1 += copied;
                self.push(next, Site { span: block.body, ..site });
            }
            &mut Op::Unpack(index) => self.code.unpackings[index as usize].body = inside,
            &mut Op::For(index) => {
                let each = &mut self.code.fors[index as usize];
                each.value.end = here;
                each.cost.steps += copied;
                self.push(Op::NextElement(index), site);
            }
            &mut Op::Loop(index) => {
                let rounds = &mut self.code.loops[index as usize];
                rounds.result = rounds.next.end + 1..here;
            }
            Op::Constant(_)
            | Op::Large(_)
            | Op::Unary(_)
            | Op::Binary(_)
            | Op::BinaryWith(_, _)
            | Op::Lift(_)
            | Op::RollTotal(_)
            | Op::RollPool(_)
            | Op::Modify(_)
            | Op::List(_)
            | Op::Join
            | Op::Total
            | Op::Length
            | Op::Count(_)
            | Op::Nth
            | Op::Commonest
            | Op::Range
            | Op::Regroup(_)
            | Op::Without
            | Op::Deal
            | Op::Expect { is_word: _ }
            | Op::Record(_)
            | Op::Load { pool: _, slot: _ }
            | Op::Next { pool: _, len: _ }
            | Op::Where(_)
            | Op::NextElement(_)
            | Op::While(_)
            | Op::NextRound(_) => unreachable!("it opens no block"),
        }
    }

    /// The finished program, which leaves this `record` or else a number.
    #[inline]
    pub fn finish(mut self, record: Option<Fields>) -> Box<Code> {
        let left = record.map_or([1, 0], |fields| [fields.numbers.into(), fields.pools.into()]);
        assert!(self.depth == left && left[0] > 0 && self.bound == [0, 0], "a program leaves just its result");
        self.code.record = record;
        self.code.add_lookups();
        self.code
    }
}

/// How many numbers and pools.
fn sizes(slots: &Slots) -> [usize; 2] {
    [slots.numbers.len(), slots.pools.len()]
}
