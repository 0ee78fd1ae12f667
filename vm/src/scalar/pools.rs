//! The scalar VM's stack of pools, and the instructions that are too large for its inner loop.

use super::Numbers;
use super::record::Recorder;
use crate::bytecode::DiceTerm;
use crate::limits::{Allowance, STEPS_TO_RANK, STEPS_TO_SCAN};
use crate::rules::lists::{deal, range_len, without};
use crate::rules::pool::{Pool, Values};
use crate::rules::source::Context;
use crate::{
    BlockOp, Code, EndOp, Fallible, Op, PoolOp, Sides, Site, Source, Test, count_of, total,
};

#[derive(Debug, Default)]
pub(super) struct Pools {
    /// The slots of `Let`, then the stack.
    pools: Vec<Pool>,
    depth: usize,
}

/// A deck that is not on the stack.
pub(super) enum Deck<'a> {
    /// The pool in this slot.
    Named(u16),
    Constant(&'a Pool),
}

impl Pools {
    /// Runs the instruction at `at`, and returns the next one to run.
    #[inline(never)]
    pub fn execute(
        &mut self,
        code: &Code,
        at: usize,
        numbers: &mut Numbers,
        mut source: Source,
        allowance: &mut Allowance,
        record: Option<&mut Recorder>,
    ) -> Fallible<usize> {
        self.make_room(code);
        let (slots, stack) = self.pools.split_at_mut(code.pools.slots);
        let context = Context {
            source: source.reborrow(),
            allowance,
        };
        let mut frame = Frame {
            code,
            site: code.sites[at],
            numbers,
            slots,
            stack,
            depth: &mut self.depth,
            context,
            record,
        };
        frame
            .execute(at)
            .map_err(|problem| problem.at(code.sites[at].span))
    }

    /// Rolls and notes a term that is only totalled, and whose sides are not rolled.
    pub fn trace_total(
        &mut self,
        code: &Code,
        term: &DiceTerm,
        count: i64,
        context: &mut Context,
        record: &mut Recorder,
    ) -> Fallible<i64> {
        self.make_room(code);
        let pool = &mut self.pools[code.pools.slots + self.depth];
        let site = roll_term(code, term, (count, None), pool, context, Some(record))?;
        let total = total(&pool.dice);
        record.spent_pool(site, &mut pool.dice, &code.limits)?;
        pool.release();
        total
    }

    #[inline]
    pub fn slot(&self, slot: u16) -> &Pool {
        &self.pools[usize::from(slot)]
    }

    /// Pops the top pool into `slot`.
    pub fn bind(&mut self, code: &Code, slot: u16) {
        self.depth -= 1;
        let (slots, stack) = self.pools.split_at_mut(code.pools.slots);
        slots[usize::from(slot)].take_from(&mut stack[self.depth]);
        stack[self.depth].release();
    }

    /// The pool that has so many `above` it on the stack.
    #[inline]
    pub fn under_top(&mut self, code: &Code, above: usize) -> &mut Pool {
        &mut self.pools[code.pools.slots + self.depth - 1 - above]
    }

    /// Drops the elements of a `for`, which are under its list if it `gathers_list`.
    pub fn finish_for(&mut self, code: &Code, gathers_list: bool) {
        self.depth -= 1;
        let (below, top) = self.pools.split_at_mut(code.pools.slots + self.depth);
        if let Some(elements) = below.last_mut().filter(|_| gathers_list) {
            elements.take_from(&mut top[0]);
        }
        top[0].release();
    }

    /// Pushes a copy of the pool in `slot`.
    #[inline]
    pub fn push_named(&mut self, code: &Code, slot: u16) {
        let (slots, stack) = self.pools.split_at_mut(code.pools.slots);
        stack[self.depth].copy_from(&slots[usize::from(slot)]);
        self.depth += 1;
    }

    /// Pushes so many `cards` of a deck that is left where it lies.
    #[inline(never)]
    pub fn push_dealt(
        &mut self,
        code: &Code,
        cards: i64,
        deck: Deck,
        context: &mut Context,
    ) -> Fallible<()> {
        let deck = match deck {
            Deck::Named(slot) => self.slot(slot),
            Deck::Constant(pool) => pool,
        };
        context
            .allowance
            .spend_steps(deck.dice.len(), STEPS_TO_RANK)?;
        let mut hand = Values::new();
        deal(cards, deck, &mut hand, context)?;
        self.push(code).list(hand.iter().copied());
        Ok(())
    }

    /// Pushes a pool that holds junk, for the caller to fill.
    #[inline]
    pub fn push(&mut self, code: &Code) -> &mut Pool {
        self.make_room(code);
        self.depth += 1;
        self.under_top(code, 0)
    }

    #[inline(always)]
    fn make_room(&mut self, code: &Code) {
        let room = code.pools.slots + code.pools.stack;
        if self.pools.len() < room {
            self.grow(room);
        }
    }

    #[cold]
    fn grow(&mut self, room: usize) {
        self.pools.resize_with(room, Pool::with_usual_room);
    }

    /// The pools that are on the stack, the lowest first.
    pub fn stack(&self, code: &Code) -> &[Pool] {
        self.pools
            .get(code.pools.slots..code.pools.slots + self.depth)
            .unwrap_or_default()
    }

    /// Forgets what a failed roll left on the stack.
    #[inline]
    pub fn reset(&mut self) {
        self.depth = 0;
    }
}

/// All that one instruction works on.
pub(super) struct Frame<'a, 'numbers, 'limits> {
    pub code: &'a Code,
    pub site: Site,
    pub numbers: &'a mut Numbers<'numbers>,
    pub slots: &'a mut [Pool],
    pub stack: &'a mut [Pool],
    pub depth: &'a mut usize,
    pub context: Context<'a, 'limits>,
    pub record: Option<&'a mut Recorder>,
}

impl Frame<'_, '_, '_> {
    #[inline(always)]
    fn execute(&mut self, at: usize) -> Fallible<usize> {
        let code = self.code;
        match code.ops[at] {
            Op::RollPool(term) => self.roll(&code.terms[term as usize])?,
            Op::RollTotal(term) => {
                self.roll(&code.terms[term as usize])?;
                self.reduce_to(total(&self.stack[*self.depth - 1].dice)?)?;
            }
            Op::Pool(op) => self.execute_on_pools(at, op)?,
            Op::Record(fields) => self.make_record(fields)?,
            Op::Load { pool: _, slot } => self.load_pool(slot)?,
            Op::Block(op) => match op {
                BlockOp::Let { pool: _, slot } => self.bind_pool(slot),
                BlockOp::Unpack(index) => self.unpack(&code.unpackings[index as usize]),
                BlockOp::For(index) => return self.start_for(&code.fors[index as usize]),
                BlockOp::Loop(index) => self.start_loop(index as usize)?,
                BlockOp::Repeat { pool, steps } => {
                    self.start_repeat(pool, steps, code.sites[code.after(at) - 1])?;
                    return self.repeat_again(pool, at + 1, code.after(at));
                }
                BlockOp::If { .. } => unreachable!("the inner loop runs it"),
            },
            Op::End(op) => match op {
                EndOp::Where(index) => return self.filter_element(&code.fors[index as usize]),
                EndOp::NextElement(index) => {
                    return self.gather_element(&code.fors[index as usize]);
                }
                EndOp::While(index) => return self.test_loop(&code.loops[index as usize]),
                EndOp::NextRound(index) => return Ok(self.next_round(&code.loops[index as usize])),
                EndOp::Next { pool, len } => {
                    self.gather_repeat(pool)?;
                    return self.repeat_again(pool, at + 1 - len as usize, at + 1);
                }
                EndOp::Else { .. } => unreachable!("the inner loop runs it"),
            },
            Op::Number(_) => unreachable!("the inner loop runs it"),
        }
        Ok(at + 1)
    }

    #[inline(always)]
    fn execute_on_pools(&mut self, at: usize, op: PoolOp) -> Fallible<()> {
        let code = self.code;
        match op {
            PoolOp::Modify(modifier) => {
                let modifier = code.modifiers[modifier as usize];
                let rolled = modifier.rolled();
                let step = modifier.filled(self.numbers.spread(rolled), |known| known);
                self.numbers.drop_spread(rolled);
                let pool = &mut self.stack[*self.depth - 1];
                self.context
                    .allowance
                    .spend_steps(pool.dice.len(), step.properties().steps_per_die)?;
                step.check(pool.faces.as_ref())?;
                step.apply(pool, &mut self.context)?;
                self.note_pool(self.site)?;
            }
            PoolOp::List(len) => {
                self.context.allowance.spend_dice(len.into())?;
                self.stack[*self.depth].list(self.numbers.spread(len as usize).iter().copied());
                self.numbers.drop_spread(len as usize);
                *self.depth += 1;
                self.note_pool(self.site)?;
            }
            PoolOp::Join => self.join()?,
            PoolOp::Total | PoolOp::Length | PoolOp::Commonest => self.read(op, 0)?,
            PoolOp::Count(_) | PoolOp::Nth => {
                let number = self.numbers.pop();
                self.read(op, number)?;
            }
            PoolOp::Range => {
                let to = self.numbers.pop();
                let from = self.numbers.pop();
                self.context
                    .allowance
                    .spend_dice(range_len(from, to, &code.limits)?)?;
                self.push_pool().list(from..=to);
                self.note_pool(self.site)?;
            }
            PoolOp::Regroup(regroup) => {
                self.pay_to_rank(1)?;
                regroup.apply(&mut self.stack[*self.depth - 1]);
                self.note_pool(self.site)?;
            }
            PoolOp::Without => {
                self.pay_to_rank(2)?;
                let (below, top) = self.stack.split_at_mut(*self.depth - 1);
                without(&mut below[*self.depth - 2], &top[0]);
                self.pop();
                self.note_pool(self.site)?;
            }
            PoolOp::Choose {
                player: _,
                takes_count,
            } => self.choose(at, takes_count)?,
            PoolOp::Deal => {
                self.pay_to_rank(1)?;
                let deck = &mut self.stack[*self.depth - 1];
                let mut hand = Values::new();
                deal(self.numbers.pop(), deck, &mut hand, &mut self.context)?;
                deck.list(hand.iter().copied());
                self.note_pool(self.site)?;
            }
        }
        Ok(())
    }

    fn load_pool(&mut self, slot: u16) -> Fallible<()> {
        let bound = &self.slots[usize::from(slot)];
        let copy = &mut self.stack[*self.depth];
        self.context
            .allowance
            .spend_steps(bound.dice.len(), STEPS_TO_RANK)?;
        copy.copy_from(bound);
        *self.depth += 1;
        self.note_pool(self.site)
    }

    fn roll(&mut self, term: &DiceTerm) -> Fallible<()> {
        let sides = matches!(term.sides, Sides::Rolled(_)).then(|| self.numbers.pop());
        let count = term.count.unwrap_or_else(|| self.numbers.pop());
        *self.depth += 1;
        let pool = &mut self.stack[*self.depth - 1];
        let site = roll_term(
            self.code,
            term,
            (count, sides),
            pool,
            &mut self.context,
            self.record.as_deref_mut(),
        )?;
        self.note_pool(site)
    }

    fn join(&mut self) -> Fallible<()> {
        let (below, top) = self.stack.split_at_mut(*self.depth - 1);
        let left = &mut below[*self.depth - 2];
        let right = &top[0];
        let allowance = &mut self.context.allowance;
        if (left.dice.len() + right.dice.len()) as u64 > allowance.limits.dice {
            return Err(allowance.limits.too_many_dice());
        }
        allowance.spend_steps(right.dice.len(), STEPS_TO_SCAN)?;
        left.join(right);
        self.pop();
        self.note_pool(self.site)
    }

    #[inline]
    fn read(&mut self, op: PoolOp, number: i64) -> Fallible<()> {
        let result = read_pool(
            op,
            &self.stack[*self.depth - 1],
            number,
            self.context.allowance,
        )?;
        self.reduce_to(result)
    }

    /// Replaces the top pool with a `number`.
    #[inline]
    pub fn reduce_to(&mut self, number: i64) -> Fallible<()> {
        self.numbers.push(number);
        self.pop();
        self.note_number()
    }

    #[inline]
    pub fn pop(&mut self) {
        *self.depth -= 1;
        self.stack[*self.depth].release();
    }

    pub fn push_pool(&mut self) -> &mut Pool {
        *self.depth += 1;
        &mut self.stack[*self.depth - 1]
    }

    /// Pops the top pool into `slot`.
    pub fn bind_pool(&mut self, slot: u16) {
        self.slots[usize::from(slot)].take_from(&mut self.stack[*self.depth - 1]);
        self.pop();
    }

    /// Pays for ranking so many `pools` from the top.
    fn pay_to_rank(&mut self, pools: usize) -> Fallible<()> {
        let elements = self.stack[*self.depth - pools..*self.depth]
            .iter()
            .map(|pool| pool.dice.len())
            .sum();
        self.context.allowance.spend_steps(elements, STEPS_TO_RANK)
    }

    #[inline]
    pub fn note_number(&mut self) -> Fallible<()> {
        self.record.as_mut().map_or(Ok(()), |record| {
            record.number(self.site, self.numbers.top, &self.code.limits)
        })
    }

    #[inline]
    pub fn note_pool(&mut self, site: Site) -> Fallible<()> {
        match &mut self.record {
            Some(record) => record.pool(site, &self.stack[*self.depth - 1].dice, &self.code.limits),
            None => Ok(()),
        }
    }
}

/// Whether an instruction gives a number from a pool.
pub(crate) fn reads_a_pool(op: PoolOp) -> bool {
    matches!(
        op,
        PoolOp::Total | PoolOp::Length | PoolOp::Count(_) | PoolOp::Nth | PoolOp::Commonest
    )
}

/// Pays for such an instruction, and gives its result. Some take a `number` too.
#[inline(always)]
pub(super) fn read_pool(
    op: PoolOp,
    pool: &Pool,
    number: i64,
    allowance: &mut Allowance,
) -> Fallible<i64> {
    let ranks = matches!(op, PoolOp::Nth | PoolOp::Commonest);
    allowance.spend_steps(
        pool.dice.len(),
        if ranks { STEPS_TO_RANK } else { STEPS_TO_SCAN },
    )?;
    Ok(match op {
        PoolOp::Total => total(&pool.dice)?,
        PoolOp::Length => pool.kept().count() as i64,
        PoolOp::Count(compare) => {
            let test = Test::new(compare, number);
            pool.kept().filter(|&value| test.passes(value)).count() as i64
        }
        PoolOp::Nth => pool.nth(number),
        PoolOp::Commonest => pool.commonest(),
        PoolOp::Modify(_)
        | PoolOp::List(_)
        | PoolOp::Join
        | PoolOp::Range
        | PoolOp::Regroup(_)
        | PoolOp::Without
        | PoolOp::Deal
        | PoolOp::Choose { .. } => unreachable!("it does more than read a pool"),
    })
}

/// Rolls a term into `pool` by the plain rules. `sides` is given if they were rolled.
/// The finished pool is left for the caller to note, at the site that is returned.
#[inline(always)]
pub(crate) fn roll_term(
    code: &Code,
    term: &DiceTerm,
    (count, sides): (i64, Option<i64>),
    pool: &mut Pool,
    context: &mut Context,
    mut record: Option<&mut Recorder>,
) -> Fallible<Site> {
    count_of("dice", count)
        .and_then(|count| match &term.sides {
            Sides::Fixed(faces) => pool.roll(count, faces, context),
            Sides::Rolled(numbering) => {
                pool.roll(count, &numbering.faces(sides.unwrap_or(0))?, context)
            }
        })
        .map_err(|problem| problem.at(term.site.span))?;
    let mut last = term.site;
    for (step, site) in code.steps_of(term) {
        if let Some(record) = &mut record {
            record.pool(last, &pool.dice, &code.limits)?;
        }
        let mut apply = || {
            if !term.is_checked {
                step.check(pool.faces.as_ref())?;
            }
            if !term.is_ordinary() {
                context
                    .allowance
                    .spend_steps(pool.dice.len(), step.properties().steps_per_die)?;
            }
            step.apply(pool, context)
        };
        apply().map_err(|problem| problem.at(site.span))?;
        last = *site;
    }
    Ok(last)
}
