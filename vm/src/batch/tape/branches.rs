//! `if`, with the whole chain of `else if` or of arms that it starts.
//!
//! Every arm is translated under the mask of the lanes that take it, and each lane then selects the results of its own
//! arm. Where the bytecode has a lookup for a long run of arms, their constants go into a table.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::graph::{ALL, Value, ZERO};
use super::translate::{Stop, Symbols, Translator};
use crate::Compare;
use crate::bytecode::lookup::Lookup;

/// Columns run every arm, and a single roll only one. Past this many that are not constants, single rolls are quicker.
const MAX_ARMS_THAT_WORK: usize = 512;
/// Arms are numbered in lanes of 16 bits.
const MAX_ARMS: usize = 30_000;

/// Arms whose results wait for those of the later arms.
enum EarlierArms {
    One { mask: Value, result: Symbols },
    LookedUp(LookedUpArms),
}

struct LookedUpArms {
    subject: Value,
    /// The lowest value of each run of the subject's values, with the index of its arm. An index past the last stands
    /// for the later arms.
    runs: Vec<(i64, usize)>,
    /// The mask and the result of each arm.
    arms: Vec<(Value, Symbols)>,
}

impl Translator<'_> {
    /// Translates the chain that starts with the current instruction. It does not recurse, however long that is.
    pub(super) fn branch(&mut self) -> Result<(), Stop> {
        let first = self.at;
        let active_outside = self.active;
        let mut most_drawn = Vec::new();
        let mut earlier = Vec::new();
        let mut at = first;
        let last_block = loop {
            let [then, mut otherwise] = self.code.branches(at);
            let mask = self.pop_condition(&then, &otherwise);
            if mask == ALL {
                break then;
            }
            if mask != ZERO {
                let result = self.arm(mask, then, &mut most_drawn)?;
                earlier.push(EarlierArms::One { mask, result });
                self.active = self.graph.unless(self.active, mask);
            }
            if let Some(lookup) = self.code.lookup(at) {
                let (arms, last_block) = self.looked_up_arms(lookup, &mut most_drawn)?;
                earlier.push(EarlierArms::LookedUp(arms));
                otherwise = last_block;
            }
            let Some(next_if) = self.code.closing_if(otherwise.clone()) else {
                break otherwise;
            };
            self.run(otherwise.start..next_if)?;
            at = next_if;
        };
        let mut result = self.arm(ALL, last_block, &mut most_drawn)?;
        self.drawn = most_drawn;
        self.active = active_outside;
        self.at = first;
        for arms in earlier.into_iter().rev() {
            result = match arms {
                EarlierArms::One { mask, result: own } => self.select_record(mask, &own, &result),
                EarlierArms::LookedUp(arms) => self.select_looked_up(&arms, result)?,
            };
        }
        self.push_record(result);
        Ok(())
    }

    /// The mask of the lanes that take the first branch. Range analysis has no bounds for a branch that no roll takes.
    fn pop_condition(&mut self, then: &Range<usize>, otherwise: &Range<usize>) -> Value {
        let condition = self.pop_number();
        if !self.assumed.bounds.is_reached(then) {
            ZERO
        } else if !self.assumed.bounds.is_reached(otherwise) {
            ALL
        } else {
            self.graph.truth(condition)
        }
    }

    /// Translates one arm, and leaves its dice for the other arms to use too.
    fn arm(
        &mut self,
        mask: Value,
        block: Range<usize>,
        most_drawn: &mut Vec<u32>,
    ) -> Result<Symbols, Stop> {
        let drawn_before = self.drawn.clone();
        let result = self.block_in(mask, block)?;
        most_drawn.resize(most_drawn.len().max(self.drawn.len()), 0);
        for (most, &drawn) in most_drawn.iter_mut().zip(&self.drawn) {
            *most = drawn.max(*most);
        }
        self.drawn = drawn_before;
        Ok(result)
    }

    fn select_record(&mut self, mask: Value, then: &Symbols, otherwise: &Symbols) -> Symbols {
        let mut selected = Symbols::default();
        for (&then, &otherwise) in then.numbers.iter().zip(&otherwise.numbers) {
            selected
                .numbers
                .push(self.graph.select(mask, then, otherwise));
        }
        for (then, otherwise) in then.pools.iter().zip(&otherwise.pools) {
            selected.pools.push(self.select_pool(mask, then, otherwise));
        }
        selected
    }

    /// Translates the blocks that a `lookup` leads to, but for the last. It returns that one, and leaves its lanes active.
    fn looked_up_arms(
        &mut self,
        lookup: &Lookup,
        most_drawn: &mut Vec<u32>,
    ) -> Result<(LookedUpArms, Range<usize>), Stop> {
        let subject = self.names.numbers[usize::from(lookup.slot)];
        let reached = |(_, block): &(i64, &Range<usize>)| self.assumed.bounds.is_reached(block);
        let runs: Vec<_> = lookup.runs().filter(reached).collect();
        let mut blocks: Vec<_> = runs.iter().map(|&(_, block)| block.clone()).collect();
        blocks.sort_unstable_by_key(|block| block.start);
        blocks.dedup();
        if blocks.is_empty() || blocks.len() > MAX_ARMS {
            return Err(Stop::Declined("a table has too many arms"));
        }
        let index_of =
            |block: &Range<usize>| blocks.partition_point(|earlier| earlier.start < block.start);
        let runs: Vec<_> = runs
            .into_iter()
            .map(|(start, block)| (start, index_of(block)))
            .collect();
        let arm_taken = self.graph.look_up(
            subject,
            runs.iter().map(|&(start, arm)| (start, arm as i64)),
        );

        let last_block = blocks.pop().expect("there is a block");
        let mut arms = Vec::with_capacity(blocks.len());
        for block in blocks {
            let mask = self.graph.compare(
                Compare::Equal,
                arm_taken,
                Value::Constant(arms.len() as i64),
            );
            arms.push((mask, self.arm(mask, block, most_drawn)?));
        }
        let takes_last = self.graph.compare(
            Compare::Equal,
            arm_taken,
            Value::Constant(arms.len() as i64),
        );
        self.active = self.graph.masked(self.active, takes_last);
        Ok((
            LookedUpArms {
                subject,
                runs,
                arms,
            },
            last_block,
        ))
    }

    /// The results of the `table`'s arms in their lanes, and `later` in the others.
    fn select_looked_up(
        &mut self,
        table: &LookedUpArms,
        mut later: Symbols,
    ) -> Result<Symbols, Stop> {
        for (field, number) in later.numbers.iter_mut().enumerate() {
            let values: Vec<_> = table
                .arms
                .iter()
                .map(|(_, result)| result.numbers[field])
                .chain([*number])
                .collect();
            *number = self.select_by_table(table, &values);
        }
        for (field, pool) in later.pools.iter_mut().enumerate() {
            self.arms_that_work += table.arms.len();
            for (mask, result) in table.arms.iter().take(MAX_ARMS_THAT_WORK) {
                *pool = self.select_pool(*mask, &result.pools[field], pool);
            }
        }
        if self.arms_that_work > MAX_ARMS_THAT_WORK {
            return Err(Stop::Declined(
                "a table has too many arms that are not constants",
            ));
        }
        Ok(later)
    }

    /// Selects among the `values` of a table's arms. One look-up gives each lane its constant, or else a number that no
    /// arm has and that stands for one of the other values.
    fn select_by_table(&mut self, table: &LookedUpArms, values: &[Value]) -> Value {
        let constants: BTreeSet<i64> = values.iter().filter_map(|value| value.constant()).collect();
        let mut unused = (0..).filter(|number| !constants.contains(number));
        let mut stand_ins = BTreeMap::new();
        let mut entry_for = |value: Value| match value {
            Value::Constant(constant) => constant,
            Value::Node(_) => *stand_ins
                .entry(value)
                .or_insert_with(|| unused.next().expect("numbers never run out")),
        };
        let entries: Vec<_> = table
            .runs
            .iter()
            .map(|&(start, arm)| (start, entry_for(values[arm])))
            .collect();
        let entry = self.graph.look_up(table.subject, entries.into_iter());
        self.arms_that_work += stand_ins.len();
        let mut selected = entry;
        for (value, stand_in) in stand_ins {
            let mask = self
                .graph
                .compare(Compare::Equal, entry, Value::Constant(stand_in));
            selected = self.graph.select(mask, value, selected);
        }
        selected
    }
}
