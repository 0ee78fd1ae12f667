//! A large pool that every round rolls alike, and of which it reads only a few numbers.
//!
//! In `let p = 12d6 in (hits: hits + count(p >= 5), worst: min(worst, max(p)))`, those *readings* are the count and the
//! highest die. One walk gives their joint odds, and steps do the rest in each state.

use crate::bytecode::tree::ValueType;
use crate::exact::budget::price;
use crate::exact::chance::Chance;
use crate::exact::engine::Evaluator;
use crate::exact::engine::reads::SlotCounts;
use crate::{Code, Fallible, Op};

const MAX_READINGS: usize = 16;
/// Each state takes a step for each row of readings. With more rows than this, a walk for each state is quicker.
const MAX_ROWS: usize = 2_048;

impl<C: Chance> Evaluator<'_, C> {
    /// The readings of the pool that is bound at `at`, in order, once their joint odds are in `pool_readings`. There are
    /// none if the pool or a reading depends on a name, or if a walk does not serve.
    pub(super) fn list_readings(
        &mut self,
        at: usize,
        outer: SlotCounts,
    ) -> Fallible<Option<Vec<usize>>> {
        let code = self.code;
        let free = code.free_slots(code.extent(code.operand(at)));
        if !free.numbers.is_empty()
            || !free.pools.is_empty()
            || self.stand_ins.any_within(code.extent(at))
        {
            return Ok(None);
        }
        let Some(readings) = self.find_readings(at, outer)? else {
            return Ok(None);
        };
        if !self.pool_readings.contains_key(&at) {
            let outside = self.bindings.counts();
            self.bind_blanks_up_to(at)?;
            let depths = self.stacks.depths();
            // A reading that fails here may be in a branch that no roll takes.
            let joint = self.repeated(|it| it.walk_each_case(at, &readings)).ok();
            self.stacks.take_above(depths);
            self.bindings.truncate(outside);
            let Some(joint) = joint.filter(|joint| joint.size() <= MAX_ROWS) else {
                return Ok(None);
            };
            self.pool_readings.insert(at, joint);
        }
        Ok(Some(readings))
    }

    fn find_readings(&self, at: usize, outer: SlotCounts) -> Fallible<Option<Vec<usize>>> {
        let code = self.code;
        let slot = code.names_bound_at(at).pools;
        let mut readings = Vec::new();
        let mut waiting = vec![code.result_of(&code.body(at))];
        while let Some(inner) = waiting.pop() {
            let extent = code.extent(inner);
            self.budget.charge(extent.len(), price::ELEMENT)?;
            let free = code.free_slots(extent.clone());
            if !free.pools.contains(&slot) {
                continue;
            }
            let reads_only_the_pool =
                free.pools.len() == 1 && free.numbers.is_empty() && !self.methods.draws(extent);
            // The walk skips the names that are bound on the way here, so any further ones would get the wrong slots.
            let is_block = |op: &Op| matches!(op, Op::Block(_));
            let binds_names = code.ops[code.extent(inner)].iter().any(is_block);
            if reads_only_the_pool && !binds_names && code.type_of(inner) == ValueType::Number {
                readings.push(inner);
            } else if is_leaf(code, inner) || self.is_whole_part(inner, outer)? {
                return Ok(None);
            } else {
                waiting.extend(code.subexpressions(inner));
            }
        }
        readings.sort_unstable();
        Ok((1..=MAX_READINGS)
            .contains(&readings.len())
            .then_some(readings))
    }
}

fn is_leaf(code: &Code, at: usize) -> bool {
    code.extent(at).len() == 1
}
