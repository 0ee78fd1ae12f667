//! The outcomes of each part of a routine, which are listed once for each value of its inputs.

use std::ops::Range;

use smallvec::SmallVec;

use super::pools::PoolId;
use super::routine::{Part, RegisterLayout};
use super::rows::RowTable;
use crate::bytecode::tree::ValueType;
use crate::exact::budget::{Budget, Reservation, price};
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::engine::Evaluator;
use crate::exact::engine::value::ValueDist;
use crate::exact::halt::Halt;
use crate::exact::pool::PoolDist;
use crate::exact::record::{Row, RowFields, row_of_pool};
use crate::{Fallible, Fields, Op, PoolOp};

/// A hand of up to so many cards is dealt by recursion, which is quicker than the rest of the engine.
const FEW_CARDS: i64 = 8;

/// A part with more outcomes than this forgets them when memory is short.
const MANY_OUTCOMES: usize = 1 << 16;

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
    /// The index of the outcomes of the part at `at`, which has so many `inputs`.
    pub(super) fn outcomes_for(
        &mut self,
        at: usize,
        is_whole_expression: bool,
        inputs: usize,
    ) -> usize {
        let has_stand_ins = self.stand_ins.any_within(self.code.extent(at));
        let next = self.part_outcomes.len();
        let index = *self
            .part_indexes
            .entry((at, is_whole_expression, has_stand_ins))
            .or_insert(next);
        if index == next {
            self.part_outcomes
                .push(PartOutcomes::new(inputs, self.budget));
        } else if has_stand_ins {
            // Other values stood in when these were listed.
            self.part_outcomes[index] = PartOutcomes::new(inputs, self.budget);
        }
        index
    }

    /// The outcomes of a `part`, given the values in the `registers`.
    #[inline]
    pub(super) fn list_outcomes(&mut self, part: &Part, registers: &[i64]) -> Result<Listed, Halt> {
        let known = &self.part_outcomes[part.outcomes];
        if let ([only], true) = (&known.lists[..], part.inputs.is_empty()) {
            return Ok(only.clone());
        }
        let inputs: Values = part
            .inputs
            .iter()
            .map(|&input| registers[input as usize])
            .collect();
        match known.inputs.find(&inputs)? {
            Some(list) => Ok(known.lists[list as usize].clone()),
            None => self.list_anew(part, &inputs),
        }
    }

    #[inline(never)]
    fn list_anew(&mut self, part: &Part, inputs: &[i64]) -> Result<Listed, Halt> {
        let mut values = Vec::new();
        let mut chances = Vec::new();
        let mut take = |outputs: &[i64], chance: C| {
            values.extend_from_slice(outputs);
            chances.push(chance);
        };
        let is_deal = !part.is_whole_expression && self.code.ops[part.at] == Op::Pool(PoolOp::Deal);
        let tail = if is_deal && inputs[0] <= FEW_CARDS {
            let dealt = self
                .pool_table
                .for_each_hand(inputs[0], inputs[1], |hand, chance| take(&[hand], chance));
            dealt.map_err(|problem| Halt::from(problem).at(self.code.sites[part.at].span))?;
            0.0
        } else {
            let value =
                self.among_other_cases(|it| it.repeated(|it| it.value_of_part(part, inputs)))?;
            self.for_each_outcome(&value, self.code.type_of(part.at).fields(), &mut take)?
        };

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
        known.inputs.insert(inputs, known.lists.len())?;
        known.lists.push(listed.clone());
        Ok(listed)
    }

    fn value_of_part(&mut self, part: &Part, inputs: &[i64]) -> Result<ValueDist<'b, C>, Halt> {
        let code = self.code;
        if !part.is_whole_expression {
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
        let value_of = |is_pool, slot: usize| {
            part.inputs
                .binary_search(&layout.slot(is_pool, slot as u16))
                .map_or(0, |place| inputs[place])
        };
        self.bind_blanks(
            (outside.numbers..bound.numbers.into()).map(|slot| value_of(false, slot)),
            0,
        )?;
        for slot in outside.pools..bound.pools.into() {
            let (case, values) = self.pool_table.unpacked(value_of(true, slot))?;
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

impl<C> Evaluator<'_, C> {
    /// Pays for so many steps.
    #[inline]
    pub(super) fn charge_steps(&self, steps: u64) -> Fallible<()> {
        self.budget.charge(steps, price::GATE)
    }
}
