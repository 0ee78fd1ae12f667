//! The outcomes of each part of a routine, which are listed once for each value of its inputs.

use std::ops::Range;

use smallvec::SmallVec;

use super::pools::PoolId;
use super::routine::{Part, PartKind, RegisterLayout};
use super::rows::RowTable;
use crate::bytecode::tree::ValueType;
use crate::exact::budget::{Budget, Reservation, price};
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::engine::Evaluator;
use crate::exact::engine::arithmetic::{is_arithmetic, value_of};
use crate::exact::engine::value::ValueDist;
use crate::exact::halt::Halt;
use crate::exact::pool::PoolDist;
use crate::exact::record::{Row, RowFields, row_of_pool};
use crate::{Fallible, Fields, Op, PoolOp};

/// A hand of up to so many cards is dealt by recursion, which is quicker than the rest of the engine.
const FEW_CARDS: i64 = 8;

/// A part with more outcomes than this forgets them when memory is short.
const MANY_OUTCOMES: usize = 1 << 16;

/// With more keys than this, states seldom agree on them all.
const MAX_KEYS: usize = 16;

pub(super) type Values = SmallVec<[i64; 8]>;

/// The outcomes for one value of the inputs.
#[derive(Clone)]
pub(super) struct Listed {
    /// Indexes `PartOutcomes::chances`.
    pub outcomes: Range<usize>,
    pub tail: f64,
}

pub(in crate::exact) struct PartOutcomes<'b, C> {
    /// The number beside each row of inputs indexes `lists`.
    inputs: RowTable<'b>,
    lists: Vec<Listed>,
    /// The outputs of each outcome in turn.
    pub(super) values: Vec<i64>,
    pub(super) chances: Vec<C>,
    memory: Reservation<'b>,
}

impl<'b, C> PartOutcomes<'b, C> {
    fn new(inputs: usize, budget: &'b Budget) -> Self {
        Self {
            inputs: RowTable::new(inputs, budget),
            lists: Vec::new(),
            values: Vec::new(),
            chances: Vec::new(),
            memory: Reservation::empty(budget),
        }
    }
}

impl<'b, C: Chance> Evaluator<'b, C> {
    /// The index of the outcomes of a part, which are looked up by so many values.
    pub(super) fn outcomes_for(&mut self, at: usize, kind: PartKind, width: usize) -> usize {
        let has_stand_ins = self.stand_ins.any_within(self.code.extent(at));
        let next = self.part_outcomes.len();
        let index = *self
            .part_indexes
            .entry((at, kind, has_stand_ins))
            .or_insert(next);
        if index == next {
            self.part_outcomes
                .push(PartOutcomes::new(width, self.budget));
        } else if has_stand_ins {
            // Other values stood in when these were listed.
            self.part_outcomes[index] = PartOutcomes::new(width, self.budget);
        }
        index
    }

    /// The [keys](Part::keys) of the whole expression at `at`.
    pub(super) fn keys_of(&self, at: usize) -> Fallible<Vec<Range<usize>>> {
        let code = self.code;
        let bound = code.names_bound_at(at);
        let mut keys = Vec::new();
        let mut waiting = vec![at];
        while let Some(inner) = waiting.pop() {
            self.budget.charge(1, price::ROW)?;
            let extent = code.extent(inner);
            let names =
                is_arithmetic(code, &extent).then(|| code.free_slots(extent.clone()).numbers);
            match names.as_ref().map(|names| names.last()) {
                Some(None) => {}
                Some(Some(&last)) if last < bound.numbers => keys.push(extent),
                Some(Some(_)) | None => waiting.extend(code.subexpressions(inner)),
            }
        }
        let are_names = keys.iter().all(|key| key.len() == 1);
        let reads_pools = !code.free_slots(code.extent(at)).pools.is_empty();
        if are_names
            || reads_pools
            || keys.len() > MAX_KEYS
            || self.stand_ins.any_within(code.extent(at))
        {
            keys.clear();
        }
        Ok(keys)
    }

    /// What the outcomes of a `part` are looked up by.
    #[inline]
    fn key_of(&self, part: &Part, registers: &[i64]) -> Fallible<Values> {
        if part.keys.is_empty() {
            return Ok(inputs_of(part, registers));
        }
        // A block that fails may be in a branch that is not taken, so the last value only says which do.
        let mut key = Values::new();
        let mut failures = 0;
        for block in &part.keys {
            self.budget.charge(block.len(), price::GATE)?;
            let value = value_of(self.code, block, registers);
            failures = 2 * failures + i64::from(value.is_err());
            key.push(value.unwrap_or(0));
        }
        key.push(failures);
        Ok(key)
    }

    /// The outcomes of a `part`, given the values in the `registers`.
    #[inline]
    pub(super) fn list_outcomes(&mut self, part: &Part, registers: &[i64]) -> Result<Listed, Halt> {
        let known = &self.part_outcomes[part.outcomes];
        if let ([only], true) = (&known.lists[..], part.inputs.is_empty()) {
            return Ok(only.clone());
        }
        let key = self.key_of(part, registers)?;
        match known.inputs.find(&key)? {
            Some(list) => Ok(known.lists[list as usize].clone()),
            None => self.list_anew(part, &inputs_of(part, registers), &key),
        }
    }

    #[inline(never)]
    fn list_anew(&mut self, part: &Part, inputs: &[i64], key: &[i64]) -> Result<Listed, Halt> {
        let mut values = Vec::new();
        let mut chances = Vec::new();
        let mut take = |outputs: &[i64], chance: C| {
            values.extend_from_slice(outputs);
            chances.push(chance);
        };
        let tail = self.for_each_outcome_of(part, inputs, &mut take);
        let tail = tail.map_err(|halt| halt.at(self.code.sites[part.at].span))?;
        // What is lost here is only listed again.
        let known = &mut self.part_outcomes[part.outcomes];
        if known.chances.len() > MANY_OUTCOMES && !self.budget.has_spare_memory() {
            *known = PartOutcomes::new(known.inputs.width(), self.budget);
        }
        known.memory.grow(
            2,
            size_of_val(&values[..]) + size_of_val(&chances[..]) + size_of::<Listed>(),
        )?;
        let listed = Listed {
            outcomes: known.chances.len()..known.chances.len() + chances.len(),
            tail,
        };
        known.values.append(&mut values);
        known.chances.append(&mut chances);
        known.inputs.insert(key, known.lists.len())?;
        known.lists.push(listed.clone());
        Ok(listed)
    }

    /// Hands `take` each outcome of a `part` with its chance. Returns the tail.
    fn for_each_outcome_of(
        &mut self,
        part: &Part,
        inputs: &[i64],
        take: &mut dyn FnMut(&[i64], C),
    ) -> Result<f64, Halt> {
        let is_deal = self.code.ops[part.at] == Op::Pool(PoolOp::Deal);
        match part.kind {
            PartKind::Instruction if is_deal && inputs[0] <= FEW_CARDS => {
                self.pool_table
                    .for_each_hand(inputs[0], inputs[1], |hand, chance| take(&[hand], chance))?;
                Ok(0.0)
            }
            PartKind::Instruction | PartKind::Expression => {
                let value =
                    self.among_other_cases(|it| it.repeated(|it| it.value_of_part(part, inputs)))?;
                self.for_each_outcome(&value, self.code.type_of(part.at).fields(), take)
            }
            PartKind::Shuffle => {
                let elements = self.pool_table.elements(inputs[0])?;
                self.sequences.for_each_order(elements, take)?;
                Ok(0.0)
            }
            PartKind::Choice(order) => {
                self.for_each_option(order, inputs, &mut |option| take(&[option], C::ONE))?;
                Ok(0.0)
            }
            PartKind::Readings => {
                let readings = self.pool_readings[&part.at].clone();
                let fields = Fields {
                    numbers: part.outputs.len() as u16,
                    pools: 0,
                };
                self.for_each_outcome(&readings, fields, take)
            }
        }
    }

    fn value_of_part(&mut self, part: &Part, inputs: &[i64]) -> Result<ValueDist<'b, C>, Halt> {
        let code = self.code;
        if part.kind == PartKind::Instruction {
            for (operand, &input) in code.operands(part.at).zip(inputs) {
                self.stacks.push(match code.type_of(operand) {
                    ValueType::Pool => {
                        PoolDist::just(self.pool_table.unpacked(input)?.0, self.budget)?.into()
                    }
                    ValueType::Number | ValueType::Record(_) => Dist::Certain(input).into(),
                });
            }
            return self
                .execute(part.at)
                .map_err(|halt| halt.at(code.sites[part.at].span));
        }
        let layout = RegisterLayout::of(code);
        let outside = self.bindings.counts();
        let bound = code.names_bound_at(part.at);
        self.budget.charge(
            usize::from(bound.numbers) + usize::from(bound.pools),
            price::ELEMENT,
        )?;
        // A name that the part does not read may have any value.
        let input_for = |is_pool, slot: usize| {
            part.inputs
                .binary_search(&layout.slot(is_pool, slot as u16))
                .map_or(0, |place| inputs[place])
        };
        self.bind_blanks(
            (outside.numbers..bound.numbers.into()).map(|slot| input_for(false, slot)),
            0,
        )?;
        for slot in outside.pools..bound.pools.into() {
            let (case, values) = self.pool_table.unpacked(input_for(true, slot))?;
            self.push_bound_pool(case, &values)?;
        }
        let value = self.evaluate(code.extent(part.at));
        self.bindings.truncate(outside);
        value
    }

    /// Hands `take` each outcome of a `value` that has these `fields`, as a routine holds it. Returns the tail.
    pub(in crate::exact::engine) fn for_each_outcome(
        &mut self,
        value: &ValueDist<'b, C>,
        fields: Fields,
        take: &mut dyn FnMut(&[i64], C),
    ) -> Result<f64, Halt> {
        self.budget.charge(value.size(), price::OPERATION)?;
        match value {
            ValueDist::Number(number) => {
                number
                    .outcomes()
                    .for_each(|(value, chance)| take(&[value], chance));
                Ok(number.tail())
            }
            ValueDist::Pool(pool) => {
                for (chance, case) in pool.cases() {
                    case.for_each_multiset(self.budget, |values, share| -> Result<(), Halt> {
                        take(&[self.pool_table.like(case, values)?], chance.times(&share));
                        Ok(())
                    })?;
                }
                Ok(pool.whole_tail())
            }
            ValueDist::Record(record) => {
                for (row, chance) in record.outcomes() {
                    let row = RowFields::of(row, fields);
                    let mut values = Values::from_slice(row.numbers);
                    for pool in row.pools() {
                        values.push(self.pool_table.list(pool.tallies().iter().copied())?);
                    }
                    take(&values, chance);
                }
                Ok(record.tail())
            }
        }
    }

    /// The row of a record with these `fields`, from its `values` as a routine holds them.
    pub(in crate::exact::engine) fn row_of(&self, values: &[i64], fields: Fields) -> Row {
        let (numbers, pools) = values.split_at(fields.numbers.into());
        let mut row = Row::from_slice(numbers);
        for &pool in pools {
            row.extend(row_of_pool(
                &self.pool_table.counts(pool).iter().copied().collect(),
            ));
        }
        row
    }

    /// The number of the pool that a name holds.
    pub(super) fn named_pool(&mut self, slot: u16) -> Result<PoolId, Halt> {
        let mut id = 0;
        self.for_each_outcome(
            &self.bindings.pool(slot),
            Fields::default(),
            &mut |values, _| id = values[0],
        )?;
        Ok(id)
    }
}

#[inline]
fn inputs_of(part: &Part, registers: &[i64]) -> Values {
    part.inputs
        .iter()
        .map(|&input| registers[input as usize])
        .collect()
}

impl<C> Evaluator<'_, C> {
    /// Pays for so many steps.
    #[inline]
    pub(super) fn charge_steps(&self, steps: u64) -> Fallible<()> {
        self.budget.charge(steps, price::GATE)
    }
}
