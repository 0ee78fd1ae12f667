//! Finds the pools that are the same in every roll, such as a deck, and makes each just once.

use std::ops::Range;

use crate::bytecode::tree::ValueType;
use crate::limits::Allowance;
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

/// The largest constant pools, the last first.
pub(super) fn constant_pools(code: &Code) -> Vec<ConstantPool> {
    let draws = |&op: &Op| code.draws(op) || matches!(op, Op::Pool(op) if op.draws());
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
        let free = code.free_slots(extent.clone());
        if code.ops[extent.clone()].iter().any(draws)
            || !free.numbers.is_empty()
            || !free.pools.is_empty()
        {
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
