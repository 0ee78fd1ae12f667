//! Finds the pools that are the same in every roll, such as a deck, and makes each just once.

use std::ops::Range;

use crate::bytecode::tree::ValueType;
use crate::limits::{Allowance, STEPS_TO_RANK};
use crate::picks::{Feature, Location, PickIndex};
use crate::rules::pool::Pool;
use crate::scalar::Machine;
use crate::scalar::mode::Directed;
use crate::scalar::record::Recorder;
use crate::{Code, Op, Pcg, Source};

/// What may be spent on all the constant pools of a program. Those past it are made in each roll.
const MAX_DICE: u64 = 1 << 12;
const MAX_STEPS: u64 = 1 << 17;

#[derive(Debug)]
pub(super) struct ConstantPool {
    /// The instructions that would make it.
    pub extent: Range<usize>,
    pub pool: Pool,
    /// What those would spend.
    pub dice: u64,
    pub steps: u64,
}

impl ConstantPool {
    /// Spends what making it would, and says so. If the `allowance` does not cover that, it spends nothing.
    #[inline]
    pub fn is_paid_for(&self, allowance: &mut Allowance) -> bool {
        let is_covered = self.dice <= allowance.dice && self.steps <= allowance.steps;
        if is_covered {
            allowance.dice -= self.dice;
            allowance.steps -= self.steps;
        }
        is_covered
    }

    /// What the choice that follows the pool picks of it, once both are paid for. It is `None` unless the `numbers`,
    /// which end with the top of the stack, are all that this takes.
    #[inline]
    pub fn pick(&self, code: &Code, numbers: &[i64], allowance: &mut Allowance) -> Option<i64> {
        let table = code.pick_table(self.extent.end).ok()?;
        let PickIndex::Dense { axes, cells } = &table.index else {
            return None;
        };
        let mut offset = 0;
        for (axis, &feature) in axes.iter().zip(&table.features) {
            offset += axis.offset(match feature {
                Feature::Number(Location::Slot(slot)) => numbers[usize::from(slot)],
                Feature::Number(Location::Stack(above)) => numbers[numbers.len() - 1 - above],
                Feature::Count(..) | Feature::Length(_) | Feature::Element(..) => return None,
            });
        }
        let pick = table.picks.get(cells.get(offset) as usize)?[0];
        let steps = self.steps + self.pool.dice.len() as u64 * STEPS_TO_RANK;
        (allowance.dice, allowance.steps) = allowance
            .dice
            .checked_sub(self.dice)
            .zip(allowance.steps.checked_sub(steps))?;
        Some(pick)
    }
}

/// The largest constant pools, the last first.
pub(super) fn constant_pools(code: &Code) -> Vec<ConstantPool> {
    let mut allowance = Allowance {
        dice: MAX_DICE,
        steps: MAX_STEPS,
        limits: &code.limits,
    };
    let mut pools: Vec<ConstantPool> = Vec::new();
    for at in (0..code.ops.len()).rev() {
        let extent = code.extent(at);
        let is_part = pools.last().is_some_and(|pool| pool.extent.contains(&at));
        if is_part || matches!(code.ops[at], Op::End(_)) || code.type_of(at) != ValueType::Pool {
            continue;
        }
        if allowance.spend_steps(extent.len(), 1).is_err() {
            break;
        }
        if !is_constant(code, extent.clone()) {
            continue;
        }
        let Some(pool) = made_once(code, extent, &mut allowance) else {
            break;
        };
        // An instruction with blocks stands before them, so its parts have been found already.
        while pools
            .last()
            .is_some_and(|part| part.extent.start < pool.extent.end)
        {
            pools.pop();
        }
        pools.push(pool);
    }
    pools
}

/// The elements of the pool that the expression at `at` gives, in order, if it is the same in every roll.
pub(crate) fn constant_elements(code: &Code, at: usize) -> Option<Vec<i64>> {
    let mut allowance = Allowance {
        dice: MAX_DICE,
        steps: MAX_STEPS,
        limits: &code.limits,
    };
    let made = is_constant(code, code.extent(at))
        .then(|| made_once(code, code.extent(at), &mut allowance));
    Some(made??.pool.kept().collect())
}

fn is_constant(code: &Code, extent: Range<usize>) -> bool {
    let draws = |&op: &Op| code.draws(op) || matches!(op, Op::Pool(op) if op.draws());
    let free = code.free_slots(extent.clone());
    !code.ops[extent].iter().any(draws) && free.numbers.is_empty() && free.pools.is_empty()
}

fn made_once(code: &Code, extent: Range<usize>, allowance: &mut Allowance) -> Option<ConstantPool> {
    let mut machine = Machine::default();
    // No die is drawn, so any source will do.
    let mut mode = Directed {
        source: Source::Random(&mut Pcg(rand_pcg::Pcg64Mcg::new(0))),
        record: &mut Recorder::default(),
    };
    let dice_before = allowance.dice;
    let steps_before = allowance.steps;
    machine
        .run_block(code, extent.clone(), &mut mode, allowance)
        .ok()?;
    Some(ConstantPool {
        extent,
        pool: machine.pools.stack(code)[0].clone(),
        dice: dice_before - allowance.dice,
        steps: steps_before - allowance.steps,
    })
}
