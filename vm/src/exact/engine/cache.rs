//! Results that are kept, since a block runs for many values of its names and much of it comes out the same.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::Evaluator;
use super::reads::Reads;
use super::value::ValueDist;
use crate::Fallible;
use crate::exact::budget::{Budget, Reservation, price};
use crate::exact::chance::Chance;
use crate::exact::halt::Halt;

/// The memory of an entry, beside its inputs, in words.
const WORDS_PER_ENTRY: usize = 40;

/// The start and end of a block. A term is the empty block at its place.
type Place = (usize, usize);

/// A place, and the values that went in.
pub(super) type CacheKey = (Place, Vec<i64>);

/// What the cache has for a block.
pub(super) enum Cached<'b, C> {
    Known(ValueDist<'b, C>),
    /// The block must be run. There is a key if its result is worth keeping.
    Unknown(Option<CacheKey>),
}

pub(super) struct ResultCache<'b, C> {
    results: BTreeMap<CacheKey, ValueDist<'b, C>>,
    reads: BTreeMap<Place, Rc<Reads>>,
    memory: Reservation<'b>,
}

impl<'b, C: Chance> ResultCache<'b, C> {
    pub fn new(budget: &'b Budget) -> Self {
        let memory = Reservation::empty(budget);
        Self {
            results: BTreeMap::new(),
            reads: BTreeMap::new(),
            memory,
        }
    }
}

impl<'b, C: Chance> Evaluator<'b, C> {
    /// [`Reads::of`], worked out once.
    pub(super) fn reads(&mut self, block: &Range<usize>) -> Fallible<Rc<Reads>> {
        let place = (block.start, block.end);
        if let Some(reads) = self.cache.reads.get(&place) {
            return Ok(reads.clone());
        }
        self.budget.charge(block.len(), price::OPERATION)?;
        let reads = Rc::new(Reads::of(self.code, block.clone()));
        self.cache
            .memory
            .grow(reads.numbers.len() + reads.pools.len(), size_of::<u64>())?;
        self.cache.reads.insert(place, reads.clone());
        Ok(reads)
    }

    /// The value of `block` in one case of its names, where no two cases are alike.
    pub(super) fn evaluate_case(&mut self, block: Range<usize>) -> Result<ValueDist<'b, C>, Halt> {
        let cached = self.look_up_case(&block)?;
        self.known_or(cached, |evaluator| evaluator.evaluate(block))
    }

    /// The value of `block`, which is worked out once for each value of the names that it `reads`.
    pub(super) fn evaluate_once(
        &mut self,
        block: Range<usize>,
        reads: &Reads,
    ) -> Result<ValueDist<'b, C>, Halt> {
        let cached = self.look_up_block(&block, reads)?;
        self.known_or(cached, |evaluator| evaluator.evaluate(block))
    }

    /// What `work_out` gives, which must depend only on the `block` and its `inputs`.
    pub(super) fn cached(
        &mut self,
        block: Range<usize>,
        inputs: Vec<i64>,
        work_out: impl FnOnce(&mut Self) -> Result<ValueDist<'b, C>, Halt>,
    ) -> Result<ValueDist<'b, C>, Halt> {
        let cached = self.look_up(&block, inputs)?;
        self.known_or(cached, work_out)
    }

    /// What the cache has for `block`, in one case of its names.
    pub(super) fn look_up_case(&mut self, block: &Range<usize>) -> Fallible<Cached<'b, C>> {
        if !self.bindings.have_other_cases() {
            return Ok(Cached::Unknown(None));
        }
        let bound = self.bindings.counts();
        let reads = self.reads(block)?;
        if reads.numbers.len() == bound.numbers && reads.pools.len() == bound.pools {
            // It reads every name, so each case has a key of its own and caching would gain nothing.
            return Ok(Cached::Unknown(None));
        }
        self.look_up_block(block, &reads)
    }

    fn look_up_block(&self, block: &Range<usize>, reads: &Reads) -> Fallible<Cached<'b, C>> {
        if reads.is_quick {
            return Ok(Cached::Unknown(None));
        }
        let mut inputs = self.bindings.key(reads);
        self.stand_ins.extend_key(&mut inputs, block.clone());
        self.budget.charge(inputs.len(), price::ELEMENT)?;
        self.look_up(block, inputs)
    }

    fn look_up(&self, block: &Range<usize>, inputs: Vec<i64>) -> Fallible<Cached<'b, C>> {
        self.budget
            .charge(price::LOOK_UP + price::ELEMENT * inputs.len() as u64, 1)?;
        let key = ((block.start, block.end), inputs);
        Ok(match self.cache.results.get(&key) {
            Some(value) => Cached::Known(value.clone()),
            None => Cached::Unknown(Some(key)),
        })
    }

    /// Keeps a result, if there is memory to spare.
    pub(super) fn keep(&mut self, key: CacheKey, value: &ValueDist<'b, C>) -> Fallible<()> {
        if self.budget.has_spare_memory() {
            self.cache
                .memory
                .grow(key.1.len() + WORDS_PER_ENTRY, size_of::<i64>())?;
            self.cache.results.insert(key, value.clone());
        }
        Ok(())
    }

    fn known_or(
        &mut self,
        cached: Cached<'b, C>,
        work_out: impl FnOnce(&mut Self) -> Result<ValueDist<'b, C>, Halt>,
    ) -> Result<ValueDist<'b, C>, Halt> {
        let key = match cached {
            Cached::Known(value) => return Ok(value),
            Cached::Unknown(key) => key,
        };
        let value = work_out(self)?;
        if let Some(key) = key {
            self.keep(key, &value)?;
        }
        Ok(value)
    }
}
