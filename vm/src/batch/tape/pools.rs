//! The instructions on pools, and the choice between the two ways to hold one.
//!
//! A pool with few elements, or with few different values, is a [`List`] of plain numbers. Any other pool is held in
//! rows, in a register of its own, and its instructions are calls. Either can be turned into the other.

use std::rc::Rc;

use super::graph::{NodeId, ONE, Value, ZERO};
use super::lists::{Entry, List, ListOrigin};
use super::translate::Translator;
use super::{Call, Fault};
use crate::analysis::PoolBounds;
use crate::bytecode::DiceTerm;
use crate::{Compare, Fields, Modifier, Op, PoolOp, Regroup, Selection, Step};

/// The most elements that are given an entry each.
pub(super) const MAX_SLOTS: u64 = 40;
/// The most different values that are each given a count.
pub(super) const MAX_TALLIED_VALUES: usize = 128;
/// The longest range that becomes constants.
const MAX_CONSTANT_RANGE: u64 = 1_024;

#[derive(Clone, Debug)]
pub(super) enum PoolSymbol {
    List(List),
    Rows(RowsSymbol),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RowsSymbol {
    pub node: NodeId,
    pub bounds: PoolBounds,
}

impl PoolSymbol {
    pub fn empty() -> Self {
        List::new(Vec::new(), 0).into()
    }

    pub fn max_len(&self) -> u64 {
        match self {
            Self::List(list) => list.max_len,
            Self::Rows(rows) => rows.bounds.max_len,
        }
    }
}

impl From<List> for PoolSymbol {
    fn from(list: List) -> Self {
        Self::List(list)
    }
}

impl From<RowsSymbol> for PoolSymbol {
    fn from(rows: RowsSymbol) -> Self {
        Self::Rows(rows)
    }
}

/// What an instruction on lists gives.
enum Given {
    Number(Value),
    List(List),
}

impl Translator<'_> {
    /// Pushes the result of the current instruction, and takes in what range analysis knows of its length.
    pub(super) fn push_pool(&mut self, mut pool: PoolSymbol) {
        if let PoolSymbol::List(list) = &mut pool {
            list.max_len = list.max_len.min(self.assumed.bounds.pool(self.at).max_len);
            *list = self.graph.tidied(list);
        }
        self.stack.pools.push(pool);
    }

    pub(super) fn roll_pool(&mut self, op: Op, term: &DiceTerm) {
        let operands = self.pop_numbers(term.rolled());
        let count = term.count.map_or_else(|| operands[0], Value::Constant);
        let max_count = self
            .assumed
            .bounds
            .pool(self.at)
            .max_len
            .min(self.graph.high(count).max(0) as u64);
        // A list does not know its die.
        if !self.assumed.tracks_dice
            && max_count <= MAX_SLOTS
            && self.can_afford(4 * max_count as usize)
            && let Some(dice) = self.plain_dice(term, &operands, max_count)
        {
            self.check_count(&"dice", count);
            let list = self.graph.first_of(&dice, count);
            return self.push_pool(list.into());
        }
        self.call_bytecode(op, &operands, &[]);
    }

    pub(super) fn pool_instruction(&mut self, op: PoolOp) {
        let (numbers, pools) = match op {
            PoolOp::Modify(modifier) => (self.code.modifiers[modifier as usize].rolled(), 1),
            PoolOp::List(len) => (len as usize, 0),
            PoolOp::Range => (2, 0),
            PoolOp::Total | PoolOp::Length | PoolOp::Commonest | PoolOp::Regroup(_) => (0, 1),
            PoolOp::Count(_) | PoolOp::Nth | PoolOp::Deal => (1, 1),
            PoolOp::Join | PoolOp::Without => (0, 2),
            PoolOp::Choose { .. } => unreachable!("the caller looks its pick up"),
        };
        let numbers = self.pop_numbers(numbers);
        let pools = self.pop_pools(pools);
        // These two hand the die of their pools on, which a list would lose.
        let keeps_die = self.assumed.tracks_dice && matches!(op, PoolOp::Modify(_) | PoolOp::Join);
        let is_worth_converting = matches!(op, PoolOp::Join | PoolOp::Without) && !keeps_die;
        let lists: Option<Vec<_>> = pools
            .iter()
            .map(|pool| match pool {
                PoolSymbol::List(list) => Some(list.clone()),
                PoolSymbol::Rows(_) if is_worth_converting => self.list_of(pool),
                PoolSymbol::Rows(_) => None,
            })
            .collect();
        match lists.and_then(|lists| self.on_lists(op, &numbers, &lists)) {
            Some(Given::Number(number)) => self.stack.numbers.push(number),
            Some(Given::List(list)) => self.push_pool(list.into()),
            None => self.call_bytecode(op.into(), &numbers, &pools),
        }
    }

    /// The instruction as plain arithmetic, unless that would take too many operations.
    fn on_lists(&mut self, op: PoolOp, numbers: &[Value], lists: &[List]) -> Option<Given> {
        let entries: usize = lists.iter().map(|list| list.entries.len()).sum();
        if !self.can_afford(3 * entries) {
            return None;
        }
        let max_len = lists.first().map_or(0, |list| list.max_len);
        Some(match op {
            PoolOp::Total => Given::Number(self.graph.total(&lists[0])),
            PoolOp::Length => Given::Number(self.graph.length(&lists[0])),
            PoolOp::Count(compare) => {
                Given::Number(self.graph.count(&lists[0], compare, numbers[0]))
            }
            PoolOp::Nth => {
                let descending = self.descending(&lists[0])?;
                Given::Number(self.graph.nth(&descending, numbers[0]))
            }
            PoolOp::Commonest => {
                let descending = self.descending(&lists[0])?;
                Given::Number(self.graph.commonest(&descending))
            }
            PoolOp::Regroup(Regroup::Distinct)
                if let Some(list) = self.graph.distinct_set(&lists[0]) =>
            {
                Given::List(list)
            }
            PoolOp::Regroup(regroup) => {
                let descending = self.descending(&lists[0])?;
                Given::List(List::new(
                    self.graph.regrouped(regroup, &descending),
                    max_len,
                ))
            }
            PoolOp::Modify(modifier) => Given::List(self.keep_or_drop(
                self.code.modifiers[modifier as usize],
                numbers,
                &lists[0],
            )?),
            PoolOp::List(len) => {
                let entries = numbers.iter().map(|&value| Entry {
                    value,
                    count: ONE,
                    max_count: 1,
                });
                Given::List(List::new(entries.collect(), len.into()))
            }
            PoolOp::Range => Given::List(self.range(numbers[0], numbers[1])?),
            PoolOp::Join => Given::List(self.join(&lists[0], &lists[1])),
            PoolOp::Without => {
                let pairs = lists[0].entries.len() * lists[1].entries.len();
                self.can_afford(5 * pairs)
                    .then(|| Given::List(self.graph.without(&lists[0], &lists[1])))?
            }
            PoolOp::Choose { .. } => return None,
            PoolOp::Deal => Given::List(self.deal(
                numbers[0],
                self.assumed.bounds.pool(self.at).max_len,
                &lists[0],
            )?),
        })
    }

    fn range(&mut self, from: Value, to: Value) -> Option<List> {
        let max_len = self.assumed.bounds.pool(self.at).max_len;
        let max_len = max_len.min(
            self.graph
                .high(to)
                .saturating_sub(self.graph.low(from))
                .saturating_add(1)
                .max(0) as u64,
        );
        let is_constant = from.constant().is_some() && to.constant().is_some();
        if max_len
            > if is_constant {
                MAX_CONSTANT_RANGE
            } else {
                MAX_SLOTS
            }
            || !self.can_afford(3 * max_len as usize)
        {
            return None;
        }
        let mut entries = Vec::new();
        for offset in 0..max_len as i64 {
            // Past the end of the range this sum may wrap, so each element also needs the one before it.
            let value = self.graph.add(from, Value::Constant(offset));
            let mut is_present = self.graph.compare(Compare::AtMost, value, to);
            if let Some(&Entry { count, .. }) = entries
                .last()
                .filter(|_| self.graph.high(value) > i16::MAX.into())
            {
                let has_earlier = self.graph.is_positive(count);
                is_present = self.graph.masked(is_present, has_earlier);
            }
            entries.push(self.graph.entry_where(value, is_present));
        }
        Some(List::new(entries, max_len))
    }

    fn join(&mut self, left: &List, right: &List) -> List {
        let mut joined = List::new(
            [&left.entries[..], &right.entries].concat(),
            left.max_len.saturating_add(right.max_len),
        );
        for (own, other) in [(left, right), (right, left)] {
            if let Some((set, extras)) = own.set_and_extras()
                && other.entries.len() <= MAX_SLOTS as usize
            {
                let extras = [extras, &other.entries].concat();
                joined.origin = Some(Rc::new(ListOrigin::Set {
                    set: set.clone(),
                    extras,
                }));
                break;
            }
        }
        if joined.max_len > self.code.limits.dice {
            let len = self.graph.length(&joined);
            let is_too_long = self.graph.compare(
                Compare::Greater,
                len,
                Value::Constant(self.code.limits.dice as i64),
            );
            self.fail_where(is_too_long, Fault::TooManyDice, &[]);
        }
        joined
    }

    /// The list after a `modifier`, if that keeps or drops by rank.
    fn keep_or_drop(&mut self, modifier: Modifier, rolled: &[Value], list: &List) -> Option<List> {
        let Step::Select(Selection::Ranks {
            keep_high,
            keep_low,
            drop_low,
            drop_high,
        }) = modifier.filled(rolled, Value::Constant)
        else {
            return None;
        };
        let descending = self.descending(list)?;
        for amount in [keep_high, keep_low, drop_low, drop_high]
            .into_iter()
            .flatten()
        {
            self.check_count(&"dice to keep or drop", amount);
        }
        // The ranks count from the highest element.
        let len = self.graph.length(list);
        let mut first = drop_high.unwrap_or(ZERO);
        let mut end = keep_high.unwrap_or(len);
        if let Some(kept) = keep_low {
            let above = self.graph.subtract(len, kept);
            first = self.graph.max(first, above);
        }
        if let Some(dropped) = drop_low {
            let above = self.graph.subtract(len, dropped);
            end = if keep_high.is_some() {
                self.graph.min(end, above)
            } else {
                above
            };
        }
        let end = self.graph.max(end, first);
        Some(List::new(
            self.graph.window(&descending, first, end),
            list.max_len,
        ))
    }

    /// The entries of a `list` with their values in descending order: either counted or sorted, whichever is less work.
    fn descending(&mut self, list: &List) -> Option<Vec<Entry>> {
        if list.varying_entries() == 0 {
            return Some(list.entries.to_vec());
        }
        let (low, high) = self.graph.value_range(list);
        let span = high.abs_diff(low).saturating_add(1);
        // Each also pays for a few operations on every entry that it gives.
        let cost_to_count = span.saturating_mul(2 * list.varying_entries() as u64 + 4);
        let slots = (list.entries.len() as u64).max(list.max_len);
        let cost_to_sort = slots.saturating_mul(u64::from(slots.ilog2() + 1).pow(2) / 2 + 6);
        let can_count =
            span <= MAX_TALLIED_VALUES as u64 && self.can_afford(cost_to_count as usize);
        let can_sort =
            slots <= MAX_SLOTS && low > i16::MIN.into() && self.can_afford(cost_to_sort as usize);
        if can_sort && !(can_count && cost_to_count < cost_to_sort) {
            let slots = self.affordable_slots(list)?;
            return Some(self.graph.sorted(&slots, low));
        }
        if !can_count {
            return None;
        }
        let values: Vec<_> = (low..=high).rev().collect();
        let counts = self.graph.counts_of(list, &values);
        let entry = |(&value, count)| Entry {
            value: Value::Constant(value),
            count,
            max_count: list.max_len,
        };
        Some(values.iter().zip(counts).map(entry).collect())
    }

    pub(super) fn affordable_slots(&mut self, list: &List) -> Option<Vec<Entry>> {
        self.can_afford(2 * list.max_len as usize * list.entries.len())
            .then(|| self.graph.slots(list))
    }

    /// Has an instruction of the bytecode run on pools that are held in rows, and pushes its result.
    fn call_bytecode(&mut self, op: Op, numbers: &[Value], pools: &[PoolSymbol]) {
        let mut operands = numbers.to_vec();
        for pool in pools {
            operands.push(Value::Node(self.rows_of(pool).node));
        }
        if self.code.type_of(self.at).fields().pools == 0 {
            let number = self.call(
                Call::Bytecode(op),
                &operands,
                Some(self.assumed.bounds.number(self.at)),
            );
            self.stack.numbers.push(Value::Node(number));
        } else {
            let rows = self.call_for_rows(
                Call::Bytecode(op),
                &operands,
                self.assumed.bounds.pool(self.at),
            );
            self.stack.pools.push(rows.into());
        }
    }

    fn call_for_rows(&mut self, call: Call, operands: &[Value], bounds: PoolBounds) -> RowsSymbol {
        let node = self.call(call, operands, None);
        self.note_rows(RowsSymbol { node, bounds })
    }

    /// Counts a pool in rows toward the memory that the tape needs.
    pub(super) fn note_rows(&mut self, rows: RowsSymbol) -> RowsSymbol {
        self.tape.max_rows = self.tape.max_rows.max(rows.bounds.rows);
        self.tape.has_varying_work = true;
        rows
    }

    pub(super) fn rows_of(&mut self, pool: &PoolSymbol) -> RowsSymbol {
        let list = match pool {
            PoolSymbol::Rows(rows) => return *rows,
            PoolSymbol::List(list) => list,
        };
        let operands: Vec<_> = list
            .entries
            .iter()
            .flat_map(|entry| {
                [
                    entry.value,
                    entry.count,
                    Value::Constant(entry.max_count.min(i64::MAX as u64) as i64),
                ]
            })
            .collect();
        let (low, high) = self.graph.value_range(list);
        // Until its gaps are closed, each entry has as many rows as its largest count.
        let rows = list
            .entries
            .iter()
            .map(|entry| entry.max_count as f64)
            .sum();
        self.call_for_rows(
            Call::MakeRows,
            &operands,
            PoolBounds {
                min_len: 0,
                max_len: list.max_len,
                low,
                high,
                rows,
            },
        )
    }

    /// A pool as a plain list in rows, with each lane's elements in its first rows.
    pub(super) fn packed_rows(&mut self, pool: &PoolSymbol) -> RowsSymbol {
        let rows = self.rows_of(pool);
        self.call_for_rows(Call::CloseGaps, &[Value::Node(rows.node)], rows.bounds)
    }

    /// The element of packed `rows` at each lane's `index`.
    pub(super) fn row_of(&mut self, rows: RowsSymbol, index: Value) -> Value {
        Value::Node(self.call(
            Call::GetRow,
            &[Value::Node(rows.node), index],
            Some(rows.bounds.element()),
        ))
    }

    /// A pool as plain numbers, unless it is held in many rows.
    pub(super) fn list_of(&mut self, pool: &PoolSymbol) -> Option<List> {
        self.list_within(pool, u64::MAX)
    }

    /// The same, for a pool that is known to have at most `max_len` elements.
    pub(super) fn list_within(&mut self, pool: &PoolSymbol, max_len: u64) -> Option<List> {
        let max_len = max_len.min(pool.max_len());
        match pool {
            PoolSymbol::List(list) => Some(list.clone()),
            PoolSymbol::Rows(_) if max_len > MAX_SLOTS => None,
            PoolSymbol::Rows(_) => {
                let len = self.length(pool);
                let rows = self.packed_rows(pool);
                let values: Vec<_> = (0..max_len as i64)
                    .map(|index| self.row_of(rows, Value::Constant(index)))
                    .collect();
                Some(self.graph.first_of(&values, len))
            }
        }
    }

    pub(super) fn length(&mut self, pool: &PoolSymbol) -> Value {
        match pool {
            PoolSymbol::List(list) => self.graph.length(list),
            PoolSymbol::Rows(rows) if rows.bounds.min_len == rows.bounds.max_len => {
                Value::Constant(rows.bounds.max_len as i64)
            }
            PoolSymbol::Rows(rows) => {
                let call = Call::Bytecode(PoolOp::Length.into());
                Value::Node(self.call(call, &[Value::Node(rows.node)], Some(rows.bounds.len())))
            }
        }
    }

    /// A pool whose elements are no longer dice.
    pub(super) fn plain_list(&mut self, pool: PoolSymbol) -> PoolSymbol {
        match pool {
            PoolSymbol::List(_) => pool,
            PoolSymbol::Rows(rows) => {
                let make_list = Op::Record(Fields {
                    numbers: 0,
                    pools: 1,
                });
                self.call_for_rows(
                    Call::Bytecode(make_list),
                    &[Value::Node(rows.node)],
                    rows.bounds,
                )
                .into()
            }
        }
    }

    pub(super) fn select_pool(
        &mut self,
        mask: Value,
        then: &PoolSymbol,
        otherwise: &PoolSymbol,
    ) -> PoolSymbol {
        if let (PoolSymbol::List(then), PoolSymbol::List(otherwise)) = (then, otherwise) {
            return self.graph.select_list(mask, then, otherwise).into();
        }
        let [then, otherwise] = [then, otherwise].map(|pool| self.rows_of(pool));
        let operands = [mask, Value::Node(then.node), Value::Node(otherwise.node)];
        self.call_for_rows(
            Call::SelectPool,
            &operands,
            then.bounds.union(otherwise.bounds),
        )
        .into()
    }
}
