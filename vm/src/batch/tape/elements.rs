//! `for` and `repeat`.
//!
//! A short one is unrolled: its body is translated once for each element. A body that draws no dice gives the same for
//! equal elements, so it is translated once for each different value. A long one becomes a loop over an index.

use std::ops::Range;

use super::Call;
use super::graph::{ALL, ONE, Value, ZERO};
use super::lists::{Entry, List};
use super::pools::{MAX_SLOTS, PoolSymbol, RowsSymbol};
use super::translate::{Stop, Symbols, Translator};
use crate::analysis::Interval;
use crate::bytecode::blocks::ForEach;
use crate::{BlockOp, Compare, Gather, Op};

/// A `repeat` whose count is rolled is unrolled up to this many rounds. Every lane pays for all of them.
const MAX_UNROLLED_ROLLED_ROUNDS: u64 = 8;

/// The body of a `for` or a `repeat`.
struct Body {
    /// The slot of the element. A `repeat` has none.
    slot: Option<u16>,
    test: Option<Range<usize>>,
    value: Range<usize>,
    gather: Gather,
    /// Whether it is that of a `repeat`, and has a choice.
    chooses: bool,
}

impl Body {
    fn ops(&self) -> Range<usize> {
        self.test.as_ref().unwrap_or(&self.value).start..self.value.end
    }
}

/// What the elements so far have given.
struct Gathered {
    sums: Vec<Value>,
    entries: Vec<Entry>,
}

impl Translator<'_> {
    pub(super) fn repeat(&mut self, into_pool: bool) -> Result<(), Stop> {
        let gather = Gather::of_repeat(into_pool);
        let body = Body {
            slot: None,
            test: None,
            value: self.code.body(self.at),
            gather,
            chooses: self.code.ops[self.code.body(self.at)]
                .iter()
                .any(|op| op.is_choice()),
        };
        let rounds = self.pop_number();
        self.check_count(&"rounds", rounds);
        let max_count = self.graph.high(rounds).max(0) as u64;
        let elements = List::new(
            vec![Entry {
                value: ZERO,
                count: rounds,
                max_count,
            }],
            max_count,
        );
        let max_unrolled = if rounds.constant().is_some() {
            MAX_SLOTS
        } else {
            MAX_UNROLLED_ROLLED_ROUNDS
        };
        self.go_through(&body, elements.into(), max_unrolled)
    }

    pub(super) fn for_each(&mut self, each: &ForEach) -> Result<(), Stop> {
        let body = Body {
            slot: Some(each.slot),
            test: each.test.clone(),
            value: each.value.clone(),
            gather: each.gather,
            chooses: false,
        };
        let elements = self.pop_pool();
        self.go_through(&body, elements, MAX_SLOTS)
    }

    fn go_through(
        &mut self,
        body: &Body,
        elements: PoolSymbol,
        max_unrolled: u64,
    ) -> Result<(), Stop> {
        let varies = |op: &Op| {
            matches!(
                op,
                Op::RollTotal(_) | Op::RollPool(_) | Op::Block(BlockOp::Loop(_))
            ) || matches!(op, Op::Pool(op) if op.draws())
        };
        let is_pure = !self.code.ops[body.ops()].iter().any(varies);
        let max_len = elements.max_len();
        let entries = match self.list_of(&elements) {
            Some(list) if is_pure => Some(list.entries.to_vec()),
            Some(list) if max_len <= max_unrolled => self.affordable_slots(&list),
            Some(_) | None => None,
        };
        let mut gathered = Gathered {
            sums: vec![ZERO; body.gather.sums()],
            entries: Vec::new(),
        };
        let rest = match entries {
            Some(entries) => self
                .unroll(body, &entries, &mut gathered)?
                .map(|rest| List::new(rest, max_len).into()),
            None => Some(elements),
        };
        let mut list = PoolSymbol::from(List::new(gathered.entries, max_len));
        if let Some(rest) = rest {
            self.loop_over(body, &rest, &mut gathered.sums, &mut list)?;
        }
        self.stack.numbers.extend(gathered.sums);
        if body.gather == Gather::List {
            self.push_pool(list);
        }
        Ok(())
    }

    /// Translates the body for each of the `entries`. If that comes to too much, it returns those that are left.
    fn unroll(
        &mut self,
        body: &Body,
        entries: &[Entry],
        gathered: &mut Gathered,
    ) -> Result<Option<Vec<Entry>>, Stop> {
        for (index, entry) in entries.iter().enumerate() {
            if entries.len() > 1 && !self.can_afford(body.ops().len()) {
                return Ok(Some(entries[index..].to_vec()));
            }
            let is_present = self.graph.is_positive(entry.count);
            let progress = body.chooses.then(|| {
                let rounds_left = self
                    .graph
                    .sum(entries[index..].iter().map(|entry| entry.count));
                let list = List::new(gathered.entries.clone(), u64::MAX);
                Symbols {
                    numbers: gathered.sums.iter().copied().chain([rounds_left]).collect(),
                    pools: (body.gather == Gather::List)
                        .then(|| list.into())
                        .into_iter()
                        .collect(),
                }
            });
            let Some((passes, values)) =
                self.element_after(progress, body, entry.value, is_present)?
            else {
                continue;
            };
            let count = self.graph.masked(entry.count, passes);
            if body.gather == Gather::List {
                gathered.entries.push(Entry {
                    value: values[0],
                    count,
                    max_count: entry.max_count,
                });
            }
            for (sum, value) in gathered.sums.iter_mut().zip(values) {
                let share = self.graph.multiply(value, count);
                *sum = self.graph.add(*sum, share);
            }
        }
        Ok(None)
    }

    /// The same as [`element`](Self::element). A choice in the body may read the `progress` of a `repeat`: what it has
    /// gathered, and its rounds left. The elements of a `for` come in another order here than in the scalar VM.
    fn element_after(
        &mut self,
        progress: Option<Symbols>,
        body: &Body,
        element: Value,
        mask: Value,
    ) -> Result<Option<(Value, Vec<Value>)>, Stop> {
        let (given, _) = self.on_new_stack(|it| {
            it.stacks_below
                .push(progress.filter(|_| body.slot.is_none()));
            let given = it.element(body, element, mask)?;
            it.stacks_below.pop();
            Ok(given)
        })?;
        Ok(given)
    }

    /// Translates the body for one `element`, in the lanes of `mask`. Gives the mask of its test and its values, unless
    /// it is sure not to pass.
    fn element(
        &mut self,
        body: &Body,
        element: Value,
        mask: Value,
    ) -> Result<Option<(Value, Vec<Value>)>, Stop> {
        if let Some(slot) = body.slot {
            self.names.numbers[usize::from(slot)] = element;
        }
        let mut passes = ALL;
        if let Some(test) = &body.test {
            let holds = self.block_in(mask, test.clone())?.numbers[0];
            passes = self.graph.truth(holds);
        }
        let mask = self.graph.masked(mask, passes);
        if mask == ZERO || !self.assumed.bounds.is_reached(&body.value) {
            return Ok(None);
        }
        // Elements that have been found equal to one number can then share an entry.
        if let Some((slot, equal)) = body.slot.zip(self.graph.equal_where(passes, element)) {
            self.names.numbers[usize::from(slot)] = equal;
        }
        Ok(Some((
            passes,
            self.block_in(mask, body.value.clone())?.numbers,
        )))
    }

    /// Makes a loop that goes through the `elements`, and adds what they give to the `sums` or the `list`.
    fn loop_over(
        &mut self,
        body: &Body,
        elements: &PoolSymbol,
        sums: &mut [Value],
        list: &mut PoolSymbol,
    ) -> Result<(), Stop> {
        self.tape.has_varying_work = true;
        let len = self.length(elements);
        let rows = body.slot.map(|_| self.packed_rows(elements));

        // The state is the index, and then either the sums, or a list with its length.
        let index_bounds = Interval::outer(0, elements.max_len().into());
        let mut fields = vec![self.graph.given(index_bounds, false)];
        let mut first = vec![ZERO];
        for &sum in &*sums {
            let whole = self.assumed.bounds.number(self.at);
            fields.push(
                self.graph
                    .given(whole.union(Interval::exactly(0)).loose(), false),
            );
            first.push(sum);
        }
        if body.gather == Gather::List {
            let list_bounds = self.assumed.bounds.pool(self.at);
            fields.push(
                self.graph
                    .given(Interval::outer(0, list_bounds.max_len.into()), false),
            );
            fields.push(self.graph.given(index_bounds, true));
            first.push(self.length(list));
            first.push(Value::Node(self.packed_rows(list).node));
            *list = self
                .note_rows(RowsSymbol {
                    node: fields[2],
                    bounds: list_bounds,
                })
                .into();
        }
        let state: Vec<_> = fields.iter().map(|&field| Value::Node(field)).collect();
        let going = self.graph.is_positive(len);
        let open = self.enter_loop(fields, first, going, body.ops())?;

        let mut next = state.clone();
        let element = rows.map_or(ZERO, |rows| self.row_of(rows, state[0]));
        let progress = (body.chooses && body.gather == Gather::Total).then(|| Symbols {
            numbers: vec![state[1], self.graph.subtract(len, state[0])],
            pools: Vec::new(),
        });
        if let Some((passes, values)) = self.element_after(progress, body, element, ALL)? {
            if body.gather == Gather::List {
                self.active = passes;
                next[2] =
                    Value::Node(self.call(Call::SetRow, &[state[2], state[1], values[0]], None));
                self.active = ALL;
                next[1] = self.graph.subtract(state[1], passes);
            } else {
                for (sum, value) in next[1..].iter_mut().zip(values) {
                    let share = self.graph.masked(value, passes);
                    *sum = self.graph.add(*sum, share);
                }
            }
        }
        next[0] = self.graph.add(state[0], ONE);
        let going = self.graph.compare(Compare::Less, next[0], len);
        self.leave_loop(open, next, going);
        sums.copy_from_slice(&state[1..=sums.len()]);
        Ok(())
    }
}
