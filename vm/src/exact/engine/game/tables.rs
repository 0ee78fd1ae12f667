//! Makes the tables that rolls play by (`picks.rs`). They need only the states that best play comes to.

use std::collections::BTreeSet;

use super::SolvedGame;
use super::columns::{HeldKind, HeldValue, StateTable};
use crate::exact::budget::{Budget, Reservation, price};
use crate::exact::engine::Evaluator;
use crate::exact::engine::states::{ChoiceSite, Role, RowTable};
use crate::exact::halt::Halt;
use crate::picks::{Axis, Feature, PackedCells, PickIndex, PickTable};
use crate::{Fallible, Op, PoolOp};

/// A dense index may have this many cells, or else so many for each state.
const FEW_CELLS: usize = 1 << 18;
const CELLS_PER_STATE: usize = 32;
/// The work that each byte of a table is charged, so that the budget of work bounds what a program keeps.
const WORK_PER_BYTE: u64 = 16;

impl<'b> SolvedGame<'b, f64> {
    /// A table for each choice, in order.
    pub fn pick_tables(&self, evaluator: &mut Evaluator<'b, f64>) -> Result<Vec<PickTable>, Halt> {
        let mut memory = Reservation::empty(evaluator.budget);
        let choices = self.game.graph.routine.choices.iter();
        let tables = choices.map(|choice| self.pick_table(choice, &mut memory, evaluator));
        tables
            .collect::<Result<_, _>>()
            .map_err(|halt| self.game.blamed(halt, evaluator))
    }

    fn pick_table(
        &self,
        choice: &ChoiceSite,
        memory: &mut Reservation,
        evaluator: &mut Evaluator<'b, f64>,
    ) -> Result<PickTable, Halt> {
        let graph = &self.game.graph;
        let budget = evaluator.budget;
        let is_played =
            |&node: &u32| self.visits.of_node[node as usize] > 0.0 && self.game.is_sure(node);
        let nodes: Vec<_> = graph.nodes_of(choice.site).filter(is_played).collect();

        let mut different_picks = RowTable::new(1, budget);
        let mut labels = Vec::with_capacity(nodes.len());
        let mut registers = graph.registers.clone();
        for &node in &nodes {
            let options = graph.options(node, &mut registers, evaluator)?;
            labels.push(
                different_picks.intern(&[options[self.worths.picks[node as usize] as usize]])?,
            );
        }
        let gives_pool = matches!(
            evaluator.code.ops[choice.at],
            Op::Pool(PoolOp::Choose {
                takes_count: true,
                ..
            })
        );
        let mut picks = Vec::new();
        for index in 0..different_picks.len() as u32 {
            let pick = different_picks.row(index)[0];
            let ascending = if gives_pool {
                evaluator.pool_table.elements(pick)?
            } else {
                vec![pick]
            };
            keep_bytes(size_of::<i64>() * (ascending.len() + 4), memory, budget)?;
            picks.push(ascending.into_iter().rev().collect());
        }

        let held = self.deciding_values(choice, &nodes, &labels, evaluator)?;
        let mut features = StateTable::new(budget);
        for (value, column) in &held.columns {
            add_features(*value, column, &mut features, evaluator)?;
        }
        if held
            .columns
            .iter()
            .any(|(value, _)| value.kind != HeldKind::Number)
        {
            features.keep_what_decides(&labels)?;
        }
        Ok(PickTable {
            at: choice.at,
            index: index_of(&features, &labels, picks.len(), memory, budget)?,
            features: features
                .columns
                .iter()
                .map(|&(feature, _)| feature)
                .collect(),
            reads_scored_dice: held
                .columns
                .iter()
                .any(|(value, _)| value.kind == HeldKind::Pool { is_scored: true }),
            picks,
        })
    }
}

fn keep_bytes(bytes: usize, memory: &mut Reservation, budget: &Budget) -> Fallible<()> {
    budget.charge(bytes, WORK_PER_BYTE)?;
    memory.grow(bytes, 1)
}

/// Adds the numbers that tell the values of a `column` apart.
fn add_features(
    held: HeldValue,
    column: &[i64],
    features: &mut StateTable<Feature>,
    evaluator: &Evaluator<f64>,
) -> Fallible<()> {
    let location = held.location;
    match held.kind {
        HeldKind::Number => features.add(Feature::Number(location), column.to_vec()),
        HeldKind::Pool { .. } => values_in(column, evaluator)?
            .into_iter()
            .try_for_each(|value| {
                features.add(
                    Feature::Count(location, value),
                    counts_of(value, column, evaluator),
                )
            }),
        HeldKind::Sequence => {
            let mut lists = Vec::new();
            let mut memory = Reservation::empty(evaluator.budget);
            for &sequence in column {
                let mut list: Vec<_> = evaluator.sequences.elements(sequence).collect();
                evaluator.budget.charge(list.len() + 4, price::ELEMENT)?;
                memory.grow(list.len() + 4, size_of::<i64>())?;
                // The scalar VM keeps the next element of a `for` last.
                if matches!(held.role, Some(Role::ElementsLeft)) {
                    list.reverse();
                }
                lists.push(list);
            }
            features.add(
                Feature::Length(location),
                lists.iter().map(|list| list.len() as i64).collect(),
            )?;
            (0..lists.iter().map(Vec::len).max().unwrap_or(0)).try_for_each(|index| {
                let elements = lists
                    .iter()
                    .map(|list| list.get(index).copied().unwrap_or(0));
                features.add(Feature::Element(location, index), elements.collect())
            })
        }
    }
}

/// The values that the elements of some `pools` have.
pub(super) fn values_in(pools: &[i64], evaluator: &Evaluator<f64>) -> Fallible<BTreeSet<i64>> {
    let mut values = BTreeSet::new();
    for &pool in pools {
        let counts = evaluator.pool_table.counts(pool);
        evaluator.budget.charge(counts.len(), price::ELEMENT)?;
        values.extend(counts.iter().map(|it| it.value));
    }
    Ok(values)
}

/// How many elements of each of some `pools` have this `value`.
pub(super) fn counts_of(value: i64, pools: &[i64], evaluator: &Evaluator<f64>) -> Vec<i64> {
    let count = |&pool: &i64| {
        let counts = evaluator.pool_table.counts(pool);
        counts
            .binary_search_by_key(&value, |it| it.value)
            .map_or(0, |place| counts[place].count as i64)
    };
    pools.iter().map(count).collect()
}

fn index_of(
    features: &StateTable<Feature>,
    labels: &[u32],
    picks: usize,
    memory: &mut Reservation,
    budget: &Budget,
) -> Fallible<PickIndex> {
    let key = |state: usize| {
        features
            .columns
            .iter()
            .map(move |(_, values)| values[state])
    };
    let spare_work = budget.limits.odds_work - budget.work_done();
    let most_cells = FEW_CELLS
        .max(CELLS_PER_STATE * labels.len())
        .min((spare_work / (8 * WORK_PER_BYTE)) as usize);
    let Some((axes, size)) = axes_of(features)
        .filter(|&(_, size)| size as usize <= most_cells && picks <= u16::MAX.into())
    else {
        keep_bytes(
            labels.len() * size_of::<i64>() * (features.columns.len() + 6),
            memory,
            budget,
        )?;
        let entries = labels
            .iter()
            .enumerate()
            .map(|(state, &label)| (key(state).collect(), label));
        return Ok(PickIndex::Sparse(entries.collect()));
    };
    keep_bytes(size as usize * size_of::<u16>(), memory, budget)?;
    const UNUSED: u16 = u16::MAX;
    let mut cells = vec![UNUSED; size as usize];
    for (state, &label) in labels.iter().enumerate() {
        let offset: u32 = axes
            .iter()
            .zip(key(state))
            .map(|(axis, value)| axis.offset(value))
            .sum();
        cells[offset as usize] = label as u16;
    }
    // A cell that no state has repeats the one before it, so that a threshold stays one.
    let mut latest = 0;
    for cell in &mut cells {
        latest = if *cell == UNUSED { latest } else { *cell };
        *cell = latest;
    }
    Ok(PickIndex::Dense {
        axes,
        cells: PackedCells::new(&cells),
    })
}

/// The axes of a dense index and its number of cells, unless there would be far too many.
fn axes_of(features: &StateTable<Feature>) -> Option<(Vec<Axis>, u32)> {
    let mut axes = Vec::new();
    let mut size = 1_u32;
    for (_, values) in &features.columns {
        let low = *values.iter().min()?;
        let high = *values.iter().max()?;
        axes.push(Axis {
            low,
            high,
            stride: size,
        });
        size = size.checked_mul(u32::try_from(high.abs_diff(low)).ok()?.checked_add(1)?)?;
    }
    Some((axes, size))
}
