//! A value on its way out of a walk: first as some of the circuit's outputs, and then as their numbers.

use std::ops::Range;

use super::translate::Symbol;
use crate::exact::budget::{Budget, price};
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::engine::binding::pool_key;
use crate::exact::engine::stand_ins::StandIn;
use crate::exact::engine::value::ValueDist;
use crate::exact::pool::{GroupedPool, Multiset, PoolDist, ValueCount, Worth};
use crate::exact::record::{RecordDist, Row, row_of_pool};
use crate::exact::walk::{Circuit, DiceKind, Stop, SymbolicPool, Wire};
use crate::{Faces, Fallible};

pub(super) struct WalkOutput {
    /// The expression whose value it is.
    ops: Range<usize>,
    layout: OutputLayout,
}

/// A number takes one output. A pool takes one for the count of each of its values, which ascend.
enum OutputLayout {
    Number,
    Pool {
        values: Vec<i64>,
        faces: Option<Faces>,
    },
    Record {
        numbers: usize,
        pools: Vec<Vec<i64>>,
    },
}

impl WalkOutput {
    /// Adds the wires of a `symbol` to the `outputs`.
    pub fn of(
        symbol: &Symbol,
        ops: Range<usize>,
        circuit: &mut Circuit,
        outputs: &mut Vec<Wire>,
    ) -> Result<Self, Stop> {
        let layout = match symbol {
            Symbol::Number(number) => {
                outputs.push(circuit.wire(number)?);
                OutputLayout::Number
            }
            Symbol::Pool(pool) => match &pool.kind {
                DiceKind::Known(faces) if pool.worth == Worth::default() => OutputLayout::Pool {
                    values: add_counts(pool, circuit, outputs)?,
                    faces: faces.clone(),
                },
                DiceKind::Known(_) | DiceKind::DependsOnDice => return Err(Stop::Declined),
            },
            Symbol::Record(record) => {
                for number in &record.numbers {
                    outputs.push(circuit.wire(number)?);
                }
                let pools = record
                    .pools
                    .iter()
                    .map(|pool| add_counts(pool, circuit, outputs));
                OutputLayout::Record {
                    numbers: record.numbers.len(),
                    pools: pools.collect::<Result<_, _>>()?,
                }
            }
        };
        Ok(Self { ops, layout })
    }

    /// Its value, taken off the front of a `row` of the outputs.
    pub fn value<'b, C: Chance>(
        &self,
        row: &mut &[i64],
        budget: &'b Budget,
    ) -> Fallible<ValueDist<'b, C>> {
        Ok(match &self.layout {
            OutputLayout::Number => Dist::Certain(take(row, 1)[0]).into(),
            OutputLayout::Pool { values, faces } => {
                let list = GroupedPool {
                    faces: faces.clone(),
                    ..GroupedPool::list(&take_pool(row, values))
                };
                PoolDist::just(list, budget)?.into()
            }
            OutputLayout::Record { numbers, pools } => {
                RecordDist::just(take_record(row, *numbers, pools), budget)?.into()
            }
        })
    }

    pub fn stand_in<'b, C: Chance>(
        &self,
        row: &mut &[i64],
        budget: &'b Budget,
    ) -> Fallible<StandIn<'b, C>> {
        budget.charge(1, price::LOOK_UP)?;
        let mut own = *row;
        let key = match &self.layout {
            OutputLayout::Number => take(&mut own, 1).to_vec(),
            OutputLayout::Pool { values, faces } => {
                pool_key(&take_pool(&mut own, values), faces.as_ref())
            }
            OutputLayout::Record { numbers, pools } => {
                take_record(&mut own, *numbers, pools).to_vec()
            }
        };
        Ok(StandIn {
            ops: self.ops.clone(),
            value: self.value(row, budget)?,
            key,
            is_random: false,
        })
    }
}

/// Adds the count of each value to the `outputs`, and returns the values.
fn add_counts(
    pool: &SymbolicPool,
    circuit: &mut Circuit,
    outputs: &mut Vec<Wire>,
) -> Result<Vec<i64>, Stop> {
    let tallies = circuit.tallies(pool)?;
    for tally in tallies.iter().rev() {
        outputs.push(circuit.wire(&tally.count)?);
    }
    Ok(tallies.iter().rev().map(|tally| tally.value).collect())
}

fn take<'r>(row: &mut &'r [i64], outputs: usize) -> &'r [i64] {
    row.split_off(..outputs)
        .expect("each reading has its outputs")
}

fn take_pool(row: &mut &[i64], values: &[i64]) -> Multiset {
    values
        .iter()
        .zip(take(row, values.len()))
        .map(|(&value, &count)| ValueCount {
            value,
            count: count as u64,
        })
        .collect()
}

fn take_record(row: &mut &[i64], numbers: usize, pools: &[Vec<i64>]) -> Row {
    let mut record = Row::from_slice(take(row, numbers));
    pools
        .iter()
        .for_each(|values| record.extend(row_of_pool(&take_pool(row, values))));
    record
}
