//! A small pool as plain numbers, and the pool functions as arithmetic on those. `rules/lists.rs` has the rules.
//!
//! A [`List`] has *entries*: a value, and how many elements have it. Both are columns or constants. So five dice are
//! five entries that each count 1, and a deck is an entry for each rank, whose value is a constant.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::graph::{ALL, Graph, ONE, Value, ZERO};
use super::sets::BitSet;
use crate::batch::lanes::sort::for_each_comparison;
use crate::{Compare, Regroup};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    /// It is junk where the count is 0.
    pub value: Value,
    pub count: Value,
    pub max_count: u64,
}

#[derive(Clone, Debug)]
pub(super) struct List {
    /// Those whose values are constants come first, the highest first, and each value once.
    pub entries: Rc<[Entry]>,
    pub max_len: u64,
    pub origin: Option<Rc<ListOrigin>>,
}

/// What is known of a list beyond its entries, and spares work on them.
#[derive(Debug)]
pub(super) enum ListOrigin {
    /// It is a hand from this `deck`, which left these cards.
    Hand { deck: List, left: List },
    /// It is what a constant `deck` has left. Each card was taken from one of these `indices` among those then left.
    Rest { deck: List, indices: Vec<Value> },
    /// It is a `set`, with these `extras` added.
    Set { set: BitSet, extras: Vec<Entry> },
}

impl List {
    /// The constant values among the `entries` need not be in order yet: [`Graph::tidied`] sees to that.
    pub fn new(mut entries: Vec<Entry>, max_len: u64) -> Self {
        entries.retain(|entry| entry.count != ZERO && entry.max_count > 0);
        let max_len = max_len.min(
            entries
                .iter()
                .fold(0, |len, entry| entry.max_count.saturating_add(len)),
        );
        for entry in &mut entries {
            entry.max_count = entry.max_count.min(max_len);
        }
        Self {
            entries: entries.into(),
            max_len,
            origin: None,
        }
    }

    /// The value of each entry, if all are constants.
    pub fn constant_values(&self) -> Option<Vec<i64>> {
        self.entries
            .iter()
            .map(|entry| entry.value.constant())
            .collect()
    }

    /// How many entries have a value that is not a constant.
    pub fn varying_entries(&self) -> usize {
        self.entries
            .iter()
            .filter(|entry| entry.value.constant().is_none())
            .count()
    }
}

impl Graph {
    /// Merges the entries that plainly have one value, and puts the constants first.
    pub fn tidied(&mut self, list: &List) -> List {
        let mut by_value = BTreeMap::<Value, Entry>::new();
        for &entry in list.entries.iter() {
            let merged = by_value.entry(entry.value).or_insert(Entry {
                count: ZERO,
                max_count: 0,
                ..entry
            });
            merged.count = self.add(merged.count, entry.count);
            merged.max_count = merged.max_count.saturating_add(entry.max_count);
        }
        let mut entries: Vec<_> = by_value.into_values().collect();
        let constants = entries.partition_point(|entry| entry.value.constant().is_some());
        entries[..constants].reverse();
        List {
            origin: list.origin.clone(),
            ..List::new(entries, list.max_len)
        }
    }

    /// An entry that is in the list in the lanes of a `mask`.
    pub fn entry_where(&mut self, value: Value, mask: Value) -> Entry {
        Entry {
            value,
            count: self.negate(mask),
            max_count: 1,
        }
    }

    /// The list of the first `len` of these `values`.
    pub fn first_of(&mut self, values: &[Value], len: Value) -> List {
        let mut entries = Vec::new();
        for (index, &value) in (0..).zip(values) {
            let is_present = self.compare(Compare::Greater, len, Value::Constant(index));
            entries.push(self.entry_where(value, is_present));
        }
        List::new(entries, u64::MAX)
    }

    pub fn length(&mut self, list: &List) -> Value {
        if let Some((set, extras)) = list.set_and_extras() {
            return self.sum(extras.iter().map(|entry| entry.count).chain([set.len]));
        }
        self.sum(list.entries.iter().map(|entry| entry.count))
    }

    pub fn total(&mut self, list: &List) -> Value {
        let mut total = ZERO;
        for entry in list.entries.iter() {
            let share = self.multiply(entry.value, entry.count);
            total = self.add(total, share);
        }
        total
    }

    /// How many elements compare so with a `number`.
    pub fn count(&mut self, list: &List, compare: Compare, number: Value) -> Value {
        let mut count = ZERO;
        let mut entries = &list.entries[..];
        if let Some((set, extras)) = list.set_and_extras().filter(|_| compare == Compare::Equal) {
            let is_held = self.set_holds(
                set,
                &Entry {
                    value: number,
                    count: ONE,
                    max_count: 1,
                },
            );
            count = self.negate(is_held);
            entries = extras;
        }
        for entry in entries {
            let passes = self.compare(compare, entry.value, number);
            let passing = self.masked(entry.count, passes);
            count = self.add(count, passing);
        }
        count
    }

    /// How many elements have each of these `values`.
    pub fn counts_of(&mut self, list: &List, values: &[i64]) -> Vec<Value> {
        // An element that may be absent takes a value that is not counted, once for all the counts.
        let uncounted = values.iter().min().and_then(|lowest| lowest.checked_sub(1));
        let mut entries = list.entries.to_vec();
        for entry in &mut entries {
            if let Some(uncounted) = uncounted.filter(|&value| value > i16::MIN.into())
                && entry.max_count == 1
                && entry.value.constant().is_none()
            {
                let is_present = self.is_positive(entry.count);
                entry.value = self.select(is_present, entry.value, Value::Constant(uncounted));
                entry.count = ONE;
            }
        }
        let list = List::new(entries, u64::MAX);
        values
            .iter()
            .map(|&value| self.count(&list, Compare::Equal, Value::Constant(value)))
            .collect()
    }

    /// The most elements that can have this `value`.
    pub fn max_count_of(&self, list: &List, value: i64) -> u64 {
        let may_have_it =
            |entry: &&Entry| (self.low(entry.value)..=self.high(entry.value)).contains(&value);
        list.entries
            .iter()
            .filter(may_have_it)
            .fold(0, |count, entry| entry.max_count.saturating_add(count))
    }

    pub fn running_sums(&mut self, counts: impl IntoIterator<Item = Value>) -> Vec<Value> {
        let mut sum = ZERO;
        let mut sums = Vec::new();
        for count in counts {
            sum = self.add(sum, count);
            sums.push(sum);
        }
        sums
    }

    /// The lowest and the highest that an element can be.
    pub fn value_range(&self, list: &List) -> (i64, i64) {
        let low = list.entries.iter().map(|entry| self.low(entry.value)).min();
        let high = list
            .entries
            .iter()
            .map(|entry| self.high(entry.value))
            .max();
        (low.unwrap_or(0), high.unwrap_or(0))
    }

    /// The first so many elements, in the order of the entries. Those past the end of the list are junk.
    pub fn packed(&mut self, list: &List, len: u64) -> Vec<Value> {
        let ends = self.running_sums(list.entries.iter().map(|entry| entry.count));
        (0..len as i64)
            .map(|index| self.element_at(&list.entries, &ends, Value::Constant(index)))
            .collect()
    }

    /// The element with `index` elements before it, given where each of the `entries` `ends`.
    pub fn element_at(&mut self, entries: &[Entry], ends: &[Value], index: Value) -> Value {
        let Some(last) = entries.last() else {
            return ZERO;
        };
        let mut element = last.value;
        for (entry, &end) in entries.iter().zip(ends).rev().skip(1) {
            let is_within = self.compare(Compare::Greater, end, index);
            element = self.select(is_within, entry.value, element);
        }
        element
    }

    /// The same elements, with an entry for each.
    pub fn slots(&mut self, list: &List) -> Vec<Entry> {
        let copies = list.entries.iter().fold(0, |copies: u64, entry| {
            copies.saturating_add(entry.max_count)
        });
        if copies > list.max_len && list.entries.iter().any(|entry| entry.max_count > 1) {
            let values = self.packed(list, list.max_len);
            let len = self.length(list);
            return self.first_of(&values, len).entries.to_vec();
        }
        let mut slots = Vec::new();
        for entry in list.entries.iter() {
            for copy in 0..entry.max_count as i64 {
                let is_present = self.compare(Compare::Greater, entry.count, Value::Constant(copy));
                slots.push(self.entry_where(entry.value, is_present));
            }
        }
        slots
    }

    /// The `slots`, highest first. Those that are absent sort to the end, as a value under every element.
    pub fn sorted(&mut self, slots: &[Entry], lowest: i64) -> Vec<Entry> {
        let absent = Value::Constant(lowest - 1);
        let mut values = Vec::new();
        for slot in slots {
            let is_present = self.is_positive(slot.count);
            values.push(self.select(is_present, slot.value, absent));
        }
        for_each_comparison(values.len(), |earlier, later| {
            let higher = self.max(values[earlier], values[later]);
            values[later] = self.min(values[earlier], values[later]);
            values[earlier] = higher;
        });
        let mut sorted = Vec::new();
        for value in values {
            let is_present = self.compare(Compare::Greater, value, absent);
            sorted.push(self.entry_where(value, is_present));
        }
        sorted
    }

    /// The element of this `rank` among entries that descend, or 0 if there is none.
    pub fn nth(&mut self, descending: &[Entry], rank: Value) -> Value {
        // Sorted slots have their gaps at the end, so each one's rank is known.
        let are_slots = descending
            .iter()
            .all(|entry| entry.value.constant().is_none());
        let ends = self.running_sums(
            descending
                .iter()
                .map(|entry| if are_slots { ONE } else { entry.count }),
        );
        let mut element = ZERO;
        for (entry, &end) in descending.iter().zip(&ends).rev() {
            let is_present = if are_slots {
                self.is_positive(entry.count)
            } else {
                ALL
            };
            let value = self.masked(entry.value, is_present);
            let is_within = self.compare(Compare::AtLeast, end, rank);
            element = self.select(is_within, value, element);
        }
        let is_a_rank = self.is_positive(rank);
        self.masked(element, is_a_rank)
    }

    /// Of entries that descend, the elements from the index `first` up to the index `end`, which is no lower.
    pub fn window(&mut self, descending: &[Entry], first: Value, end: Value) -> Vec<Entry> {
        let ends = self.running_sums(descending.iter().map(|entry| entry.count));
        let mut kept_before = first;
        let mut kept = Vec::new();
        for (entry, entry_end) in descending.iter().zip(ends) {
            let from_first = if first == ZERO {
                entry_end
            } else {
                self.max(entry_end, first)
            };
            let kept_so_far = self.min(from_first, end);
            kept.push(Entry {
                count: self.subtract(kept_so_far, kept_before),
                ..*entry
            });
            kept_before = kept_so_far;
        }
        kept
    }

    /// `distinct`, `sets` or `runs` of entries that descend. Each set or run is a stretch of them, whose last entry
    /// gives its result.
    pub fn regrouped(&mut self, regroup: Regroup, descending: &[Entry]) -> Vec<Entry> {
        let mut results = Vec::new();
        // What the stretch has come to before this entry.
        let mut carried = ZERO;
        for (index, entry) in descending.iter().enumerate() {
            let is_present = self.is_positive(entry.count);
            let mut has_equal_next = ZERO;
            let mut goes_on = ZERO;
            if let Some(next) = descending.get(index + 1) {
                has_equal_next = self.compare(Compare::Equal, entry.value, next.value);
                goes_on = has_equal_next;
                if regroup == Regroup::Runs {
                    let above_next = self.add(next.value, ONE);
                    let is_adjacent = self.compare(Compare::AtLeast, above_next, entry.value);
                    let is_next_present = self.is_positive(next.count);
                    goes_on = self.masked(is_adjacent, is_next_present);
                }
            }
            let ends_set = self.unless(is_present, has_equal_next);
            let result = match regroup {
                Regroup::Distinct => entry.value,
                Regroup::Sets => self.add(carried, entry.count),
                Regroup::Runs => self.subtract(carried, ends_set),
            };
            let ends_stretch = self.unless(is_present, goes_on);
            results.push(self.entry_where(result, ends_stretch));
            carried = self.masked(result, goes_on);
        }
        results
    }

    /// The most frequent value of entries that descend: the higher on a tie, and 0 for none.
    pub fn commonest(&mut self, descending: &[Entry]) -> Value {
        let sets = self.regrouped(Regroup::Sets, descending);
        let mut commonest = ZERO;
        let mut largest = ZERO;
        for (entry, set) in descending.iter().zip(sets) {
            // A set that goes on is only counted in part, which does no harm.
            let is_larger = self.compare(Compare::Greater, set.value, largest);
            commonest = self.select(is_larger, entry.value, commonest);
            largest = self.max(largest, set.value);
        }
        commonest
    }

    pub fn without(&mut self, list: &List, unwanted: &List) -> List {
        if let Some(ListOrigin::Hand { deck, left }) = unwanted.origin.as_deref()
            && deck.entries == list.entries
        {
            return left.clone();
        }
        if let Some(set) = list
            .as_set()
            .filter(|set| unwanted.entries.len() <= set.words.len())
        {
            let set = self.set_without(set, &unwanted.entries);
            return self.list_of_set(set, list.max_len);
        }
        let mut entries = list.entries.to_vec();
        if list.varying_entries() == 0 {
            for entry in &mut entries {
                let owed = self.count(unwanted, Compare::Equal, entry.value);
                let left = self.subtract(entry.count, owed);
                entry.count = self.max(left, ZERO);
            }
            return List::new(entries, list.max_len);
        }
        for sought in unwanted.entries.iter() {
            let mut owed = sought.count;
            for entry in &mut entries {
                let is_equal = self.compare(Compare::Equal, entry.value, sought.value);
                let available = self.masked(entry.count, is_equal);
                let taken = self.min(available, owed);
                entry.count = self.subtract(entry.count, taken);
                owed = self.subtract(owed, taken);
            }
        }
        List::new(entries, list.max_len)
    }

    /// `then` in the lanes of `mask`, and `otherwise` in the others.
    pub fn select_list(&mut self, mask: Value, then: &List, otherwise: &List) -> List {
        if let Some((then_set, otherwise_set)) = then.as_set().zip(otherwise.as_set())
            && let Some(set) = self.select_set(mask, then_set, otherwise_set)
        {
            return self.list_of_set(set, then.max_len.max(otherwise.max_len));
        }
        // Entries are paired by their constant value, or else by their order.
        let mut pairs = BTreeMap::<Result<i64, usize>, [Option<Entry>; 2]>::new();
        for (side, list) in [then, otherwise].into_iter().enumerate() {
            let first_varying = list.entries.len() - list.varying_entries();
            for (index, &entry) in list.entries.iter().enumerate() {
                let key = entry.value.constant().ok_or_else(|| index - first_varying);
                pairs.entry(key).or_default()[side] = Some(entry);
            }
        }
        let mut entries = Vec::new();
        for [then, otherwise] in pairs.into_values() {
            let none = Entry {
                count: ZERO,
                max_count: 0,
                ..then.or(otherwise).expect("one side has it")
            };
            let [then, otherwise] = [then, otherwise].map(|entry| entry.unwrap_or(none));
            entries.push(Entry {
                value: self.select(mask, then.value, otherwise.value),
                count: self.select(mask, then.count, otherwise.count),
                max_count: then.max_count.max(otherwise.max_count),
            });
        }
        self.tidied(&List::new(entries, then.max_len.max(otherwise.max_len)))
    }
}
