//! Names: the one way to use a value twice.
//!
//! Two uses of a name are not independent, unless its value is certain. So the body is run once for
//! each value of a number, multiset of a pool or row of a record, and the results are mixed by their
//! chances. Nested names multiply the cases, so a body that ignores some name is cached (`cache.rs`).
//!
//! A pool has far too many multisets, so it comes here only where the walk has declined it (`walking`), or
//! where the body uses it just once. A name that is used once needs no cases: its distribution stands in for that use.

use std::ops::Range;
use std::rc::Rc;

use super::Evaluator;
use super::reads::{Reads, SlotCounts};
use super::value::{ValueDist, ValueMixture};
use crate::exact::budget::price;
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::halt::Halt;
use crate::exact::pool::{GroupedPool, Multiset, PoolDist};
use crate::exact::record::RowFields;
use crate::{Faces, Fallible, Slots, with_stack};

/// The values of the names, by slot, in the case that is being run.
#[derive(Default)]
pub(super) struct Bindings<'b, C> {
    numbers: Vec<i64>,
    pools: Vec<BoundPool<'b, C>>,
    /// How many of the numbers, rows and stand-ins take other values in other cases.
    varying: usize,
}

struct BoundPool<'b, C> {
    pool: Rc<PoolDist<'b, C>>,
    /// What tells it from every other, in a key of the cache.
    key: Vec<i64>,
}

impl<'b, C: Chance> Bindings<'b, C> {
    pub fn number(&self, slot: u16) -> ValueDist<'b, C> {
        Dist::Certain(self.value_of(slot)).into()
    }

    /// The value of each named number, by slot.
    pub fn numbers(&self) -> &[i64] {
        &self.numbers
    }

    pub fn value_of(&self, slot: u16) -> i64 {
        self.numbers[usize::from(slot)]
    }

    /// Binds the next slot, whose name may have other values in other cases.
    pub fn push_number(&mut self, value: i64, has_other_cases: bool) {
        self.numbers.push(value);
        self.varying += usize::from(has_other_cases);
    }

    /// Undoes [`push_number`](Self::push_number).
    pub fn pop_number(&mut self, has_other_cases: bool) {
        self.numbers.pop();
        self.varying -= usize::from(has_other_cases);
    }

    pub fn pool(&self, slot: u16) -> ValueDist<'b, C> {
        ValueDist::Pool(self.pools[usize::from(slot)].pool.clone())
    }

    /// Whether the instructions that are running now may run again, for other values of some name.
    pub fn have_other_cases(&self) -> bool {
        self.varying > 0 || !self.pools.is_empty()
    }

    pub fn counts(&self) -> SlotCounts {
        SlotCounts {
            numbers: self.numbers.len(),
            pools: self.pools.len(),
        }
    }

    /// Unbinds all but so many names.
    pub fn truncate(&mut self, counts: SlotCounts) {
        self.numbers.truncate(counts.numbers);
        self.pools.truncate(counts.pools);
    }

    /// The values of the names that a block `reads`, but for any that are bound after these.
    pub fn key(&self, reads: &Reads) -> Vec<i64> {
        let mut key: Vec<_> = reads
            .numbers
            .iter()
            .map_while(|&slot| self.numbers.get(usize::from(slot)).copied())
            .collect();
        for pool in reads
            .pools
            .iter()
            .map_while(|&slot| self.pools.get(usize::from(slot)))
        {
            key.extend(&pool.key);
        }
        key
    }
}

impl<'b, C: Chance> Evaluator<'b, C> {
    /// Does `work` that will be done again, with other values.
    pub(super) fn among_other_cases<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.bindings.varying += 1;
        let result = work(self);
        self.bindings.varying -= 1;
        result
    }

    /// Binds these `numbers`, and so many `pools` that will not be read.
    pub(super) fn bind_blanks(
        &mut self,
        numbers: impl Iterator<Item = i64>,
        pools: usize,
    ) -> Fallible<()> {
        self.bindings.numbers.extend(numbers);
        (0..pools)
            .try_for_each(|_| self.push_bound_pool(GroupedPool::default(), &Multiset::default()))
    }

    /// Binds all the further names that are in scope at `at`, none of which will be read.
    pub(super) fn bind_blanks_up_to(&mut self, at: usize) -> Fallible<()> {
        let wanted = self.code.names_bound_at(at);
        let bound = self.bindings.counts();
        let numbers = std::iter::repeat_n(0, usize::from(wanted.numbers) - bound.numbers);
        self.bind_blanks(numbers, usize::from(wanted.pools) - bound.pools)
    }

    /// Does `work` with one of a number's several values in the next slot.
    pub(super) fn with_number<T>(&mut self, value: i64, work: impl FnOnce(&mut Self) -> T) -> T {
        self.bindings.push_number(value, true);
        let result = work(self);
        self.bindings.pop_number(true);
        result
    }

    /// Does `work` with one of a record's several rows in these `slots`, which are the next.
    pub(super) fn with_row<T>(
        &mut self,
        row: &[i64],
        slots: &Slots,
        work: impl FnOnce(&mut Self) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        self.budget.charge(row.len(), price::ELEMENT)?;
        let outside = self.bindings.counts();
        let fields = RowFields::of(row, slots.fields());
        self.bindings.numbers.extend(fields.numbers);
        fields
            .pools()
            .try_for_each(|values| self.push_bound_pool(GroupedPool::list(&values), &values))?;
        let result = self.among_other_cases(work);
        self.bindings.truncate(outside);
        result
    }

    pub(super) fn push_bound_pool(
        &mut self,
        case: GroupedPool<'b, C>,
        values: &Multiset,
    ) -> Fallible<()> {
        let key = pool_key(values, case.faces.as_ref());
        self.bindings.pools.push(BoundPool {
            pool: Rc::new(PoolDist::just(case, self.budget)?),
            key,
        });
        Ok(())
    }

    pub(super) fn bind_pool(&mut self, at: usize) -> Result<ValueDist<'b, C>, Halt> {
        let pool = self.pop_pool();
        let budget = self.budget;
        if let Some(load) = self.methods.lone_load(at)
            && self.methods.is_random(load)
            && pool.certain()?.is_none()
        {
            return self.bind_lone_pool(at, load, pool);
        }
        let mut results = ValueMixture::with_tail(pool.tail, budget);
        for (chance, case) in pool.cases() {
            results.add_tail(chance.weigh(case.tail()));
            case.for_each_multiset(budget, |values, share| -> Result<(), Halt> {
                self.push_bound_pool(case.showing(values), values)?;
                let result = self.evaluate_case(self.code.body(at));
                self.bindings.pools.pop();
                Ok(results.add(&result?, &chance.times(&share))?)
            })?;
        }
        Ok(results.finish()?)
    }

    fn bind_lone_pool(
        &mut self,
        at: usize,
        load: usize,
        pool: Rc<PoolDist<'b, C>>,
    ) -> Result<ValueDist<'b, C>, Halt> {
        let stand_in = self.stand_ins.for_lone_use(load, ValueDist::Pool(pool));
        self.bind_blanks(std::iter::empty(), 1)?;
        let result = self.with_stand_ins(vec![stand_in], |evaluator| {
            evaluator.evaluate(evaluator.code.body(at))
        });
        self.bindings.pools.pop();
        result
    }

    pub(super) fn unpack(
        &mut self,
        slots: &Slots,
        body: &Range<usize>,
    ) -> Result<ValueDist<'b, C>, Halt> {
        let budget = self.budget;
        let reads = self.reads(body)?;
        let record = self
            .pop_record()
            .map(budget, |row| Ok(reads.seen_of(row, slots)))?;
        if let Some(row) = record.certain() {
            return self.with_row(row, slots, |evaluator| {
                evaluator.evaluate_case(body.clone())
            });
        }

        // In `a + b` the body starts with all of `b`, which is the same for every row of `a`.
        let split = self.first_to_read(slots, body.clone())?;
        let mut results = ValueMixture::with_tail(record.tail(), budget);
        let mut opening = None;
        for (row, chance) in record.outcomes() {
            let result = self.with_row(row, slots, |evaluator| {
                let depths = evaluator.stacks.depths();
                let values = match &opening {
                    Some(known) => known,
                    None => {
                        with_stack(|| evaluator.run(body.start..split))?;
                        opening.insert(evaluator.stacks.take_above(depths))
                    }
                };
                evaluator.stacks.push_copies(values, budget)?;
                with_stack(|| evaluator.run(split..body.end))?;
                Ok(evaluator.stacks.pop_above(depths))
            })?;
            results.add(&result, &chance)?;
        }
        Ok(results.finish()?)
    }

    /// The first instruction of `block` that reads any of these `slots`, itself or in a block of its own.
    fn first_to_read(&mut self, slots: &Slots, block: Range<usize>) -> Fallible<usize> {
        let mut at = block.start;
        while at < block.end {
            let instruction = at..self.piece_at(at, block.end).1;
            self.budget.charge(1, price::ROW)?;
            if self.reads(&instruction)?.any_of(slots) {
                break;
            }
            at = instruction.end;
        }
        Ok(at)
    }
}

/// The lengths come first, so that the keys of several pools can be strung together.
pub(super) fn pool_key(values: &Multiset, faces: Option<&Faces>) -> Vec<i64> {
    /// No die's lowest face is above its highest.
    const NO_FACES: [i64; 2] = [1, 0];
    let listed = faces.and_then(Faces::listed).unwrap_or_default();
    let mut key = Vec::with_capacity(4 + listed.len() + 2 * values.tallies().len());
    key.extend([values.tallies().len() as i64, listed.len() as i64]);
    key.extend(faces.map_or(NO_FACES, |faces| [faces.low(), faces.high()]));
    key.extend(listed);
    key.extend(
        values
            .tallies()
            .iter()
            .flat_map(|tally| [tally.value, tally.count as i64]),
    );
    key
}
