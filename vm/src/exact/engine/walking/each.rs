//! `for`, on symbols.
//!
//! One that draws no dice is unrolled over the values that its pool may hold. One that does is a residual, and
//! its pool is a reading. That reading need not tell apart two values which give the same odds, so a push that
//! rerolls all but the ones is run for each count of ones, and not for each roll.

use std::rc::Rc;

use super::blocks::{SymbolNames, Translated};
use super::translate::{Symbol, SymbolicRecord, Translator, Want};
use crate::bytecode::blocks::ForEach;
use crate::exact::chance::Chance;
use crate::exact::walk::{Item, Number, Stop, SymbolicCount, SymbolicPool};
use crate::{Compare, Gather};

impl<C: Chance> Translator<'_, '_, C> {
    pub fn for_each(&mut self, at: usize, each: &ForEach) -> Translated {
        let place = self.code.operand(at);
        let blocks = self.code.blocks(at);
        let draws = blocks
            .iter()
            .any(|block| self.is_random(self.code.result_of(block)));
        // The rest of the engine takes a `for` that draws through independent dice, and lists nothing.
        let want = if draws && !self.wants_walk(place) {
            Want::Any
        } else {
            Want::Symbol
        };
        let pool = self.translate(place, want)?;
        if let Some(pool) = pool.as_ref().filter(|_| !draws) {
            let left = self.outputs.len();
            let share = self.share_of_rolls;
            let unrolled = self.unroll(each, pool.pool())?;
            self.share_of_rolls = share;
            if unrolled.is_some() {
                return Ok(unrolled);
            }
            self.outputs.truncate(left);
        }
        let elements = pool
            .map(|pool| self.with_alike_merged(at, each, pool.pool()))
            .transpose()?;
        self.make_output(place, elements.map(Into::into));
        self.residual_blocks(at, SymbolNames::number(None))
    }

    fn unroll(&mut self, each: &ForEach, pool: &SymbolicPool) -> Translated {
        let tallies = self.circuit.tallies(pool)?;
        let longest = pool.length.bounds.high as u64;
        self.share_of_rolls *= f64::min(1.0, longest as f64 / tallies.len() as f64);
        let mut passing = Vec::new();
        for tally in tallies.iter() {
            let element = SymbolNames::number(Some(Number::of(tally.value)));
            let Some(given) = self.repeating(element, |it| it.try_element(each, &tally.count))?
            else {
                return Ok(None);
            };
            passing.extend(given);
        }

        let mut list_of = |field: &dyn Fn(&Symbol) -> &Number| {
            let item = |(count, value): &(Number, Symbol)| Item {
                value: field(value).clone(),
                count: count.clone(),
            };
            let mut list = self
                .circuit
                .part_of(pool, passing.iter().map(item).collect())?;
            if each.test.is_none() {
                list.length = pool.length.clone();
            }
            Ok::<_, Stop>(list)
        };
        Ok(Some(match each.gather {
            Gather::List => list_of(&|value| value.number())?.into(),
            Gather::Total => list_of(&|value| value.number())
                .and_then(|list| self.circuit.total(&list))?
                .into(),
            Gather::Totals(fields) => {
                let lists = (0..fields.into())
                    .map(|field: usize| list_of(&|value| &value.record().numbers[field]));
                let lists = lists.collect::<Result<Vec<_>, _>>()?;
                let numbers = lists
                    .iter()
                    .map(|list| self.circuit.total(list))
                    .collect::<Result<_, _>>()?;
                Symbol::Record(Rc::new(SymbolicRecord {
                    numbers,
                    pools: Vec::new(),
                }))
            }
        }))
    }

    /// How many of so many equal elements pass, and what each gives. The inner `None` is that none can pass.
    fn try_element(
        &mut self,
        each: &ForEach,
        count: &Number,
    ) -> Result<Option<Option<(Number, Symbol)>>, Stop> {
        let mut count = count.clone();
        if let Some(test) = &each.test {
            let Some(test) = self.translate_block(test, Want::Any)? else {
                return Ok(None);
            };
            let passes = self
                .circuit
                .compare(Compare::NotEqual, test.number(), &Number::of(0))?;
            count = self.circuit.times(&passes, &count)?;
        }
        if count.certain() == Some(0) {
            return Ok(Some(None));
        }
        Ok(self
            .translate_block(&each.value, Want::Any)?
            .map(|value| Some((count, value))))
    }

    /// The `pool` as a plain list, in which one value stands for all that the `for` at `at` treats alike.
    fn with_alike_merged(
        &mut self,
        at: usize,
        each: &ForEach,
        pool: &SymbolicPool,
    ) -> Result<SymbolicPool, Stop> {
        let blocks = self.code.blocks(at);
        let depends_on_walk = self.repeating(SymbolNames::number(Some(Number::of(0))), |it| {
            let mut results = blocks
                .iter()
                .map(|block| it.is_part_of_walk(it.code.result_of(block), Want::Any));
            results.try_fold(false, |any, result| Ok(any | result?))
        })?;
        if depends_on_walk {
            return Ok(pool.plain());
        }
        let tallies = self.circuit.tallies(pool)?;
        let stand_ins = self
            .evaluator
            .first_alike(each, tallies.iter().map(|tally| tally.value))?;
        let item = |(tally, value): (&SymbolicCount, i64)| Item {
            value: Number::of(value),
            count: tally.count.clone(),
        };
        self.circuit
            .part_of(pool, tallies.iter().zip(stand_ins).map(item).collect())
    }
}
