//! `loop`, which cuts the tape into segments.
//!
//! The segment before a loop ends with its test, and so does its body. Both write the state to the same nodes, which
//! the body and the code after the loop read. So the state needs a fixed number of columns: see [`PoolLayout`].
//!
//! # Limits
//!
//! A loop that range analysis cannot show to end within the limits is *open*. Columns do not count each lane's dice and
//! steps. They count its rounds, and assume that each took the cheapest branch. So a lane fails only if that very roll
//! would fail in `roll`.

use std::ops::Range;

use super::graph::{ALL, Node, NodeId, ONE, Value, ZERO};
use super::lists::{Entry, List};
use super::pools::{MAX_SLOTS, MAX_TALLIED_VALUES, PoolSymbol, RowsSymbol};
use super::sets::{BitSet, MAX_SET_VALUES};
use super::translate::{Stop, Symbols, Translator};
use super::{Call, Fault, LoopTest, Operation, SlowOperation};
use crate::analysis::{Interval, LoopBounds, PoolBounds};
use crate::bytecode::blocks::Loop;
use crate::{BlockOp, Op, PoolOp, Regroup};

/// The most rounds that are laid out one after another, where a loop is sure to take them.
const MAX_UNROLLED_ROUNDS: usize = 64;
/// Each segment has a queue, and the next to run is found by looking at them all.
const MAX_SEGMENTS: usize = 2_000;
/// A pool of at most so many elements is kept as a list, unless it has fewer different values.
const SHORT_LIST: u64 = 8;

/// How a pool in a loop's state is held in columns.
pub(super) enum PoolLayout {
    /// A column for each of these values, highest first, with how many elements have it. If it `is_cumulative`, each
    /// counts the higher values too, which is what dealing and ranking need.
    Counts {
        values: Vec<i64>,
        max_counts: Vec<u64>,
        max_len: u64,
        is_cumulative: bool,
    },
    /// A column for the length, and one for each word of a set that has the room of this `empty` one.
    Bits {
        empty: BitSet,
        max_len: u64,
    },
    /// A column for the length, and one for each element.
    Slots(PoolBounds),
    Rows(PoolBounds),
}

/// A loop whose body is being translated.
pub(super) struct OpenLoop {
    /// The nodes of its state, with those of any open loops in it last.
    fields: Vec<NodeId>,
    /// Those open loops.
    inner_loops: Vec<usize>,
    /// The segment before the loop.
    entry: usize,
    active_outside: Value,
}

impl Translator<'_> {
    pub(super) fn state_loop(&mut self, index: usize) -> Result<(), Stop> {
        let the_loop = &self.code.loops[index];
        let bounds = self.assumed.bounds.of_loop(index);
        let mut state = self.pop_record(the_loop.state.fields());
        state.numbers.push(ZERO);
        let mut going = self.loop_test(the_loop, &state)?;
        // An unrolled round has no guard, and is not counted.
        let may_unroll = !bounds.is_open && !bounds.may_pass(self.assumed.smallest_cap);
        for _ in 0..MAX_UNROLLED_ROUNDS {
            if going != ALL || !may_unroll || !self.can_afford(the_loop.next.len()) {
                break;
            }
            state = self.loop_round(the_loop, &state)?;
            going = self.loop_test(the_loop, &state)?;
        }
        if going != ZERO {
            state = self.go_round(index, bounds, state, going)?;
        }
        self.bind_state(the_loop, &state);
        let result = self.block(the_loop.result.clone())?;
        self.push_record(result);
        Ok(())
    }

    /// The last number of a `state` is its rounds.
    fn bind_state(&mut self, the_loop: &Loop, state: &Symbols) {
        self.bind(&the_loop.state, state);
        self.names.numbers[usize::from(the_loop.rounds)] = rounds_of(state);
    }

    fn loop_test(&mut self, the_loop: &Loop, state: &Symbols) -> Result<Value, Stop> {
        self.bind_state(the_loop, state);
        let holds = self.block(the_loop.test.clone())?.numbers[0];
        Ok(if self.assumed.bounds.is_reached(&the_loop.next) {
            self.graph.truth(holds)
        } else {
            ZERO
        })
    }

    fn loop_round(&mut self, the_loop: &Loop, state: &Symbols) -> Result<Symbols, Stop> {
        self.bind_state(the_loop, state);
        let mut next = self.block(the_loop.next.clone())?;
        next.numbers.push(self.graph.add(rounds_of(state), ONE));
        Ok(next)
    }

    /// Makes the segments of a loop, which the lanes of `going` enter in the state `first`. Gives its last state.
    fn go_round(
        &mut self,
        index: usize,
        bounds: &LoopBounds,
        first: Symbols,
        going: Value,
    ) -> Result<Symbols, Stop> {
        let the_loop = &self.code.loops[index];
        let layouts: Vec<_> = (0..first.pools.len())
            .map(|pool| self.layout(index, pool, &first.pools[pool]))
            .collect();
        let spent_before = self.rounds_spent.get(&index).copied().unwrap_or(ZERO);
        let spent = self.graph.add(spent_before, rounds_of(&first));
        self.guard(index, &first, going, spent);
        let mut fields: Vec<_> = bounds
            .numbers
            .iter()
            .map(|&bounds| self.graph.given(bounds, false))
            .collect();
        for layout in &layouts {
            fields.extend(self.pool_fields(layout));
        }
        let mut values = self.flattened(index, &first, &layouts)?;
        let mut spent_field = fields[bounds.numbers.len() - 1];
        // The rounds of a loop that runs more than once are counted over all its runs, in a field of their own.
        let has_spent_field = bounds.is_open && spent_before != ZERO;
        if has_spent_field {
            spent_field = self.graph.given(Interval::outer(0, i64::MAX.into()), false);
            fields.push(spent_field);
            values.push(spent);
        }

        let open = self.enter_loop(
            fields.clone(),
            values,
            going,
            the_loop.test.start..the_loop.next.end,
        )?;

        // In the body, the state is one that has passed the test.
        self.set_bounds(&fields, &bounds.numbers_going);
        let state = self.unflattened(&fields, bounds.numbers.len(), &layouts);
        let next = self.loop_round(the_loop, &state)?;
        let going = self.loop_test(the_loop, &next)?;
        let spent = self.graph.add(Value::Node(spent_field), ONE);
        self.guard(index, &next, going, spent);
        let mut values = self.flattened(index, &next, &layouts)?;
        values.extend(has_spent_field.then_some(spent));
        self.leave_loop(open, values, going);
        self.set_bounds(&fields, &bounds.numbers);

        if bounds.is_open {
            self.rounds_spent.insert(index, Value::Node(spent_field));
        }
        Ok(self.unflattened(&fields, bounds.numbers.len(), &layouts))
    }

    fn set_bounds(&mut self, fields: &[NodeId], bounds: &[Interval]) {
        for (&field, &bounds) in fields.iter().zip(bounds) {
            self.graph.nodes[field].bounds = bounds;
        }
    }

    /// Ends the segment before a loop. Its `fields` get these `values`, and the active lanes of `going` enter its body,
    /// whose instructions are `inside`.
    pub(super) fn enter_loop(
        &mut self,
        mut fields: Vec<NodeId>,
        mut values: Vec<Value>,
        going: Value,
        inside: Range<usize>,
    ) -> Result<OpenLoop, Stop> {
        let entry = self.graph.segments.len();
        if entry > MAX_SEGMENTS {
            return Err(Stop::Declined("it has too many loops"));
        }
        // A loop in a loop counts its rounds over all its runs, so that count is part of the outer state.
        let mut inner_loops = Vec::new();
        for &op in &self.code.ops[inside] {
            if let Op::Block(BlockOp::Loop(inner)) = op
                && self.assumed.bounds.is_open(inner as usize)
            {
                let field = self.graph.given(Interval::outer(0, i64::MAX.into()), false);
                values.push(
                    self.rounds_spent
                        .insert(inner as usize, Value::Node(field))
                        .unwrap_or(ZERO),
                );
                fields.push(field);
                inner_loops.push(inner as usize);
            }
        }
        self.end_segment(&fields, values, going, entry + 1);
        Ok(OpenLoop {
            fields,
            inner_loops,
            entry,
            active_outside: std::mem::replace(&mut self.active, ALL),
        })
    }

    /// Ends the body of a loop, whose fields get these `values`. The lanes of `going` go round again.
    pub(super) fn leave_loop(&mut self, open: OpenLoop, mut values: Vec<Value>, going: Value) {
        for inner in open.inner_loops {
            let field = Value::Node(open.fields[values.len()]);
            values.push(
                self.rounds_spent
                    .insert(inner, field)
                    .expect("it was counted on the way in"),
            );
        }
        self.end_segment(&open.fields, values, going, open.entry + 1);
        self.graph.segments[open.entry].test.after = self.graph.segments.len();
        self.active = open.active_outside;
    }

    fn end_segment(&mut self, fields: &[NodeId], values: Vec<Value>, going: Value, body: usize) {
        let going = self.graph.masked(self.active, going);
        let mut going = self.graph.in_register(going);
        // The test may be a field as it stands, which an assignment would overwrite.
        if self.graph.nodes[going].operation == Operation::Given {
            going = self.copy_of(going);
        }
        let mut assignments: Vec<(NodeId, NodeId)> = Vec::new();
        for (&field, value) in fields.iter().zip(values) {
            if value == Value::Node(field) {
                continue;
            }
            // Each field needs a node of its own from this segment, so that they can be assigned in any order.
            let mut node = self.graph.in_register(value);
            let is_made_here = self
                .graph
                .definition(Value::Node(node))
                .is_some_and(|(made, _)| made != Operation::Given);
            if !is_made_here || assignments.iter().any(|&(_, earlier)| earlier == node) {
                node = self.copy_of(node);
            }
            assignments.push((field, node));
        }
        let after = self.graph.segments.len() + 1;
        self.graph
            .end_segment(assignments, LoopTest { going, body, after });
    }

    fn copy_of(&mut self, node: NodeId) -> NodeId {
        if self.graph.nodes[node].is_pool {
            return self.call(Call::CopyPool, &[Value::Node(node)], None);
        }
        let bounds = self.graph.nodes[node].bounds;
        self.graph
            .add_node(Node::new(Operation::Copy, &[Value::Node(node)], bounds))
    }

    /// Checks the lanes of `going` before they start a round in `state`: their lanes must be wide enough, and the
    /// limits must allow another round after those that are `spent`.
    fn guard(&mut self, index: usize, state: &Symbols, going: Value, spent: Value) {
        let bounds = self.assumed.bounds.of_loop(index);
        let cap = self.assumed.smallest_cap;
        let mut guarded = Vec::new();
        // An open loop has spent at least its rounds, so those need no guard of their own.
        let numbers = &state.numbers[..state.numbers.len() - usize::from(bounds.is_open)];
        for (&number, bounds) in numbers.iter().zip(&bounds.numbers_going) {
            if bounds.magnitude() > cap.into() {
                guarded.push(number);
            }
        }
        for (pool, bounds) in state.pools.iter().zip(&bounds.pools) {
            if bounds.max_len > cap as u64 {
                guarded.push(self.length(pool));
            }
        }
        let lanes = self.graph.masked(self.active, going);
        if bounds.is_open {
            let (allowed, fault) = self.rounds_allowed(&self.code.loops[index]);
            if self.graph.high(spent) >= allowed.min(cap) {
                let [lanes, spent] =
                    [lanes, spent].map(|value| Value::Node(self.graph.in_register(value)));
                let check = self.graph.add_slow(SlowOperation::Check(fault), self.at);
                self.graph.effect(
                    Operation::GuardRounds(check),
                    &[lanes, Value::Constant(allowed), spent],
                );
            }
        }
        for number in guarded {
            if self.graph.bounds(number).magnitude() > cap.into() {
                let inputs =
                    [lanes, number].map(|value| Value::Node(self.graph.in_register(value)));
                self.graph.effect(Operation::Guard, &inputs);
            }
        }
    }

    /// How many rounds of a loop a roll could pay for at best, and which limit it would then pass.
    fn rounds_allowed(&self, the_loop: &Loop) -> (i64, Fault) {
        let limits = self.code.limits;
        let elsewhere = self.code.least_cost(0..self.code.ops.len());
        let round = self.code.least_round_cost(the_loop);
        let by_dice = limits.dice.saturating_sub(elsewhere.dice) / round.dice.max(1);
        let by_steps = limits.steps.saturating_sub(elsewhere.steps) / round.steps.max(1);
        let fault = if by_dice <= by_steps {
            Fault::TooManyDice
        } else {
            Fault::TooManySteps
        };
        (by_dice.min(by_steps).min(i64::MAX as u64 / 2) as i64, fault)
    }

    /// Chooses how one `pool` of a loop's state is held, given the one that it starts as.
    fn layout(&mut self, index: usize, pool: usize, first: &PoolSymbol) -> PoolLayout {
        let the_loop = &self.code.loops[index];
        let bounds = self.assumed.bounds.of_loop(index).pools[pool];
        let max_len = bounds.max_len;
        let takes_by_rank =
            |op: &Op| matches!(op, Op::Pool(PoolOp::Deal | PoolOp::Modify(_) | PoolOp::Nth));
        let is_cumulative = self.code.ops[the_loop.next.clone()]
            .iter()
            .any(takes_by_rank);

        // A deck, a bag or an army seldom gains an element, or at least a kind of one. Range analysis cannot see
        // that, so these are guesses.
        let mut failures = self.wrong_guesses.map_or(usize::MAX, |wrong| {
            wrong
                .iter()
                .filter(|&&guess| guess == (index, pool))
                .count()
        });
        let span = bounds.high.abs_diff(bounds.low).saturating_add(1);
        // A pool that `distinct` works on is likely to be a set.
        let has_distinct = self.code.ops[the_loop.next.clone()]
            .contains(&PoolOp::Regroup(Regroup::Distinct).into());
        if has_distinct
            && span <= MAX_SET_VALUES
            && bounds.element().magnitude() < 1 << 13
            && bounds.low <= bounds.high
        {
            if failures == 0 {
                return PoolLayout::Bits {
                    empty: BitSet::empty(bounds.low, bounds.high),
                    max_len,
                };
            }
            failures -= 1;
        }
        if let PoolSymbol::List(list) = first
            && let Some(values) = list.constant_values()
            && failures < 2
            && (1..=MAX_TALLIED_VALUES).contains(&values.len())
        {
            let max_count = |entry: &Entry| {
                if failures == 0 {
                    entry.max_count
                } else {
                    max_len
                }
            };
            let max_counts = list.entries.iter().map(max_count).collect();
            return PoolLayout::Counts {
                values,
                max_counts,
                max_len,
                is_cumulative,
            };
        }
        let is_a_short_list =
            max_len <= SHORT_LIST.min(span) || max_len <= MAX_SLOTS && 4 * max_len < span;
        if span <= MAX_TALLIED_VALUES as u64 && !is_a_short_list && max_len > 0 {
            // A long pool cannot be counted if a round leaves it in rows, so that is a third guess.
            if failures < 3 || max_len <= MAX_SLOTS {
                return PoolLayout::Counts {
                    values: (bounds.low..=bounds.high).rev().collect(),
                    max_counts: vec![max_len; span as usize],
                    max_len,
                    is_cumulative,
                };
            }
        }
        if max_len <= MAX_SLOTS {
            PoolLayout::Slots(bounds)
        } else {
            PoolLayout::Rows(bounds)
        }
    }

    fn pool_fields(&mut self, layout: &PoolLayout) -> Vec<NodeId> {
        let up_to = |max_len: u64| Interval::outer(0, max_len.into());
        match layout {
            PoolLayout::Counts {
                values,
                max_counts: _,
                max_len,
                is_cumulative: _,
            } => values
                .iter()
                .map(|_| self.graph.given(up_to(*max_len), false))
                .collect(),
            PoolLayout::Bits { empty, max_len } => {
                let mut fields = vec![self.graph.given(up_to(*max_len), false)];
                fields.extend(
                    empty
                        .words
                        .iter()
                        .map(|_| self.graph.given(BitSet::word_bounds(), false)),
                );
                fields
            }
            PoolLayout::Slots(bounds) => {
                let mut fields = vec![self.graph.given(bounds.len(), false)];
                fields
                    .extend((0..bounds.max_len).map(|_| self.graph.given(bounds.element(), false)));
                fields
            }
            PoolLayout::Rows(_) => vec![self.graph.given(up_to(0), true)],
        }
    }

    /// The value of each field of a `state`.
    fn flattened(
        &mut self,
        index: usize,
        state: &Symbols,
        layouts: &[PoolLayout],
    ) -> Result<Vec<Value>, Stop> {
        let mut fields = state.numbers.clone();
        for (position, (pool, layout)) in state.pools.iter().zip(layouts).enumerate() {
            let wrong_guess = || Stop::WrongGuess {
                the_loop: index,
                pool: position,
            };
            let bounds = self.assumed.bounds.of_loop(index).pools[position];
            match layout {
                PoolLayout::Counts {
                    values,
                    max_counts,
                    max_len,
                    is_cumulative,
                } => {
                    let list = self
                        .list_within(pool, bounds.max_len)
                        .ok_or_else(wrong_guess)?;
                    if !list
                        .entries
                        .iter()
                        .all(|entry| self.is_among(entry.value, values, bounds))
                    {
                        return Err(wrong_guess());
                    }
                    let fits = |(&value, &max_count): (&i64, &u64)| {
                        max_count >= *max_len || self.graph.max_count_of(&list, value) <= max_count
                    };
                    if !values.iter().zip(max_counts).all(fits) {
                        return Err(wrong_guess());
                    }
                    let counts = self.graph.counts_of(&list, values);
                    fields.extend(if *is_cumulative {
                        self.graph.running_sums(counts)
                    } else {
                        counts
                    });
                }
                PoolLayout::Bits { empty, max_len } => {
                    let list = self.list_within(pool, *max_len).ok_or_else(wrong_guess)?;
                    let set = self
                        .graph
                        .set_of_list(&list, empty)
                        .ok_or_else(wrong_guess)?;
                    fields.push(set.len);
                    fields.extend(set.words);
                }
                PoolLayout::Slots(bounds) => {
                    let list = self
                        .list_within(pool, bounds.max_len)
                        .expect("the pool is short");
                    fields.push(self.graph.length(&list));
                    fields.extend(self.graph.packed(&list, bounds.max_len));
                }
                PoolLayout::Rows(_) => fields.push(Value::Node(self.rows_of(pool).node)),
            }
        }
        Ok(fields)
    }

    /// Whether a `value` that is within `bounds` is sure to be one of these `values`, which descend.
    fn is_among(&self, value: Value, values: &[i64], bounds: PoolBounds) -> bool {
        let low = self.graph.low(value).max(bounds.low);
        let high = self.graph.high(value).min(bounds.high);
        let inside = values
            .iter()
            .filter(|value| (low..=high).contains(value))
            .count();
        low > high || inside as u64 > high.abs_diff(low)
    }

    /// The state that is held in these `fields`, of which the first so many are `numbers`.
    fn unflattened(
        &mut self,
        fields: &[NodeId],
        numbers: usize,
        layouts: &[PoolLayout],
    ) -> Symbols {
        let mut fields = fields.iter().map(|&field| Value::Node(field));
        let mut state = Symbols {
            numbers: fields.by_ref().take(numbers).collect(),
            pools: Vec::new(),
        };
        let mut next_field = || fields.next().expect("the layout has this field");
        for layout in layouts {
            state.pools.push(match layout {
                PoolLayout::Counts {
                    values,
                    max_counts,
                    max_len,
                    is_cumulative,
                } => {
                    let mut entries = Vec::new();
                    let mut higher = ZERO;
                    for (&value, &max_count) in values.iter().zip(max_counts) {
                        let field = next_field();
                        let count = if *is_cumulative {
                            self.graph.subtract(field, higher)
                        } else {
                            field
                        };
                        entries.push(Entry {
                            value: Value::Constant(value),
                            count,
                            max_count,
                        });
                        higher = field;
                    }
                    List::new(entries, *max_len).into()
                }
                PoolLayout::Bits { empty, max_len } => {
                    let len = next_field();
                    let words = empty.words.iter().map(|_| next_field()).collect();
                    self.graph
                        .list_of_set(
                            BitSet {
                                low: empty.low,
                                words,
                                len,
                            },
                            *max_len,
                        )
                        .into()
                }
                PoolLayout::Slots(bounds) => {
                    let len = next_field();
                    let values: Vec<_> = (0..bounds.max_len).map(|_| next_field()).collect();
                    self.graph.first_of(&values, len).into()
                }
                PoolLayout::Rows(bounds) => {
                    let node = next_field().node().expect("a field is a node");
                    self.note_rows(RowsSymbol {
                        node,
                        bounds: *bounds,
                    })
                    .into()
                }
            });
        }
        state
    }
}

fn rounds_of(state: &Symbols) -> Value {
    *state.numbers.last().expect("a state has its rounds")
}
