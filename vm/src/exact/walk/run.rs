//! Steps the chance of each state from one level to the next.
//!
//! The running total is no part of a state. Each state has an array of chances, one for each total so far,
//! which a move shifts as a whole. Where there is no running total, the arrays have one chance each.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Stop;
use super::circuit::{Circuit, Wire, WireBounds};
use super::packing::PackedStates;
use super::schedule::{FaceStage, GateOperation, Schedule, ScheduledGate};
use super::source::DiceSource;
use crate::Fallible;
use crate::exact::budget::{Budget, Reservation, price};
use crate::exact::chance::Chance;
use crate::exact::dist::{CountChances, FAINTEST};

/// Past so many states, finding one mostly misses the processor's cache.
const STATES_IN_CACHE: usize = 1 << 13;

/// Walks a circuit, unless that takes more than the `allowance` of work. `face_chances` has the chance of
/// each face of each source, or nothing for cards.
pub(in crate::exact) fn walk<'b, C: Chance>(
    circuit: &Circuit<'b>,
    outputs: &[Wire],
    face_chances: &[Vec<C>],
    allowance: u64,
) -> Result<WalkOutcomes<'b, C>, Stop> {
    let budget = circuit.budget;
    let deadline = budget.work_done().saturating_add(allowance);
    let schedule = Schedule::of(circuit, outputs)?;
    let mut values: Vec<_> = schedule.nodes.iter().map(|node| node.bounds.low).collect();
    let mut reached = ReachedStates::start(budget);
    let mut spare = ReachedStates::start(budget);
    let chances_below: Vec<_> = face_chances
        .iter()
        .map(|chances| running_sums(chances))
        .collect();
    for level in &schedule.levels {
        let draws = Draws {
            source: &circuit.sources[level.source],
            faces: level.faces.clone(),
            hit: C::sum(
                face_chances[level.source]
                    .get(level.faces.clone())
                    .unwrap_or_default()
                    .iter()
                    .cloned(),
            ),
            miss: chances_below[level.source]
                .get(level.faces.end)
                .cloned()
                .unwrap_or_default(),
            enough: schedule.nodes[level.count].bounds.high as u64,
            known: BTreeMap::new(),
            memory: Reservation::empty(budget),
        };
        FaceStep {
            level,
            nodes: &schedule.nodes,
            values: &mut values,
            budget,
            deadline,
        }
        .take(&reached, draws, &mut spare)?;
        std::mem::swap(&mut reached, &mut spare);
    }
    Ok(WalkOutcomes {
        schedule,
        reached,
        values,
    })
}

/// The chance of each face and all those after it. Summed from the far end, so that no faint one is lost.
fn running_sums<C: Chance>(chances: &[C]) -> Vec<C> {
    let mut sums = chances.to_vec();
    for place in (1..sums.len()).rev() {
        let later = sums[place].clone();
        sums[place - 1].add(&later);
    }
    sums
}

/// The states after some level, with their chances.
struct ReachedStates<'b, C> {
    states: PackedStates,
    /// Beside the states.
    totals: Vec<StateTotals>,
    chances: Vec<C>,
    memory: Reservation<'b>,
}

/// The running totals that a state may have.
#[derive(Clone, Copy)]
struct StateTotals {
    bounds: WireBounds,
    /// Where the chance of the lowest is kept. Those of the others follow.
    start: usize,
}

impl<'b, C: Chance> ReachedStates<'b, C> {
    fn start(budget: &'b Budget) -> Self {
        let mut states = PackedStates::new();
        states.number_of(&[]);
        let totals = vec![StateTotals {
            bounds: WireBounds::only(0),
            start: 0,
        }];
        Self {
            states,
            totals,
            chances: vec![C::ONE],
            memory: Reservation::empty(budget),
        }
    }

    /// The lowest running total of a state, and the chances from there on, less the faint ones at each end.
    #[inline]
    fn chances_of(&self, state: usize) -> Option<(i64, &[C])> {
        let StateTotals { bounds, start } = self.totals[state];
        let chances = &self.chances[start..=start + bounds.span() as usize];
        let counts = |chance: &C| {
            if C::IS_EXACT {
                chance.is_possible()
            } else {
                chance.to_f64() >= FAINTEST
            }
        };
        let first = chances.iter().position(counts)?;
        let last = chances.iter().rposition(counts)?;
        Some((bounds.low + first as i64, &chances[first..=last]))
    }
}

/// How many dice of a source can be placed once a level has passed its faces.
struct Draws<'a, 'b, C> {
    source: &'a DiceSource,
    faces: Range<usize>,
    /// For dice: the chance of those faces, and of the faces after them.
    hit: C,
    miss: C,
    /// Any more than this are as good as this many.
    enough: u64,
    known: BTreeMap<u64, Vec<(u64, C)>>,
    memory: Reservation<'b>,
}

impl<C: Chance> Draws<'_, '_, C> {
    /// Each count with its chance, where so many were `placed` before.
    fn after(&mut self, placed: u64, budget: &Budget) -> Fallible<&[(u64, C)]> {
        let placed = placed.min(self.enough);
        if !self.known.contains_key(&placed) {
            budget.charge(1, price::ALLOCATION)?;
            let counts = self.work_out(placed, budget)?;
            self.memory
                .grow(counts.capacity() + 4, size_of::<(u64, C)>())?;
            self.known.insert(placed, counts);
        }
        Ok(&self.known[&placed])
    }

    fn work_out(&self, placed: u64, budget: &Budget) -> Fallible<Vec<(u64, C)>> {
        if placed == self.enough {
            return Ok(vec![(placed, C::ONE)]);
        }
        if !self.source.dice_with_face.is_empty() {
            return self.of_mixed_sizes(placed, budget);
        }
        let mut showing = CountChances::default();
        let unplaced = self.source.size - placed;
        match &self.source.deck {
            Some(deck) => {
                let [above, through, all] =
                    [self.faces.start, self.faces.end, deck.len() - 1].map(|faces| deck[faces]);
                showing.set_hypergeometric(unplaced, through - above, all - through, budget)?;
            }
            None => showing.set_binomial(unplaced, &self.hit, &self.miss, budget)?,
        }
        let mut counts: Vec<(u64, C)> = Vec::new();
        for (shown, chance) in showing.outcomes() {
            match counts.last_mut() {
                Some((count, sum)) if *count == self.enough => sum.add(&chance),
                Some(_) | None => counts.push((self.enough.min(placed + shown), chance)),
            }
        }
        Ok(counts)
    }

    /// The same for dice of several sizes, which take one binomial for each stretch of faces that the same dice have.
    fn of_mixed_sizes(&self, placed: u64, budget: &Budget) -> Fallible<Vec<(u64, C)>> {
        budget.charge(self.faces.len(), 1)?;
        let mut counts = BTreeMap::from([(placed, C::ONE)]);
        let mut faces_left = (self.source.faces.len() - self.faces.start) as u64;
        let mut showing = CountChances::default();
        for stretch in self.source.dice_with_face[self.faces.clone()].chunk_by(u64::eq) {
            let hit = C::ratio(stretch.len() as u64, faces_left);
            let miss = C::ratio(faces_left - stretch.len() as u64, faces_left);
            faces_left -= stretch.len() as u64;
            for (placed, chance) in std::mem::take(&mut counts) {
                showing.set_binomial(stretch[0] - placed, &hit, &miss, budget)?;
                budget.charge(stretch[0] - placed + 1, price::ROW)?;
                for (shown, share) in showing.outcomes() {
                    counts
                        .entry(self.enough.min(placed + shown))
                        .or_default()
                        .add(&chance.times(&share));
                }
            }
        }
        Ok(counts.into_iter().collect())
    }
}

/// One way from a state to a state of the next level.
struct Move<'a, C> {
    from: &'a [C],
    to: usize,
    /// The running total that the first of those chances comes to.
    first: i64,
    chance: C,
}

/// The work of one level.
struct FaceStep<'a, 'b> {
    level: &'a FaceStage,
    nodes: &'a [ScheduledGate],
    /// Indexed like the nodes.
    values: &'a mut [i64],
    budget: &'b Budget,
    deadline: u64,
}

impl<'b> FaceStep<'_, 'b> {
    fn take<C: Chance>(
        mut self,
        from: &ReachedStates<C>,
        mut draws: Draws<C>,
        to: &mut ReachedStates<'b, C>,
    ) -> Result<(), Stop> {
        let level = self.level;
        let budget = self.budget;
        let GateOperation::Count { before } = self.nodes[level.count].operation else {
            unreachable!("it is a count")
        };
        to.states.reset(&level.carried, self.nodes);
        to.totals.clear();
        to.memory = Reservation::empty(budget);
        let mut moves = Vec::new();
        let mut moves_memory = Reservation::empty(budget);
        let move_price =
            price::STATE + price::GATE * (level.nodes.len() + level.carried.len()) as u64;

        for state in 0..from.states.len() {
            let Some((first, chances)) = from.chances_of(state) else {
                continue;
            };
            from.states.unpack(state, self.values);
            let counts = draws.after(self.values[before] as u64, budget)?;
            let cache_misses = if to.states.len() > STATES_IN_CACHE {
                3 * price::STATE
            } else {
                0
            };
            budget.charge(
                counts.len() + 1,
                move_price + cache_misses + chances.len() as u64,
            )?;
            moves_memory.grow(counts.len(), 2 * size_of::<Move<C>>())?;
            if budget.work_done() > self.deadline {
                return Err(Stop::Declined);
            }
            let known_states = to.totals.len();
            for (count, chance) in counts {
                self.work_out_nodes(*count as i64);
                let next = to.states.number_of(self.values);
                let first = first + self.values[level.gain];
                let bounds = WireBounds {
                    low: first,
                    high: first + (chances.len() as i64 - 1),
                };
                match to.totals.get_mut(next) {
                    Some(totals) => totals.bounds = totals.bounds.hull(bounds),
                    None => to.totals.push(StateTotals { bounds, start: 0 }),
                }
                moves.push(Move {
                    from: chances,
                    to: next,
                    first,
                    chance: chance.clone(),
                });
            }
            to.memory.grow(
                to.totals.len() - known_states,
                to.states.bytes_each() + 2 * size_of::<StateTotals>(),
            )?;
        }
        Ok(to.add_up(&moves, budget)?)
    }

    #[inline]
    fn work_out_nodes(&mut self, count: i64) {
        let values = &mut *self.values;
        values[self.level.count] = self.nodes[self.level.count].bounds.clamp(count);
        for &node in &self.level.nodes {
            let ScheduledGate {
                operation, bounds, ..
            } = self.nodes[node];
            values[node] = bounds.clamp(match operation {
                GateOperation::Add([(a, a_scale), (b, b_scale)]) => {
                    values[a] * a_scale + values[b] * b_scale
                }
                GateOperation::Extreme(end, a, b) => {
                    end.pick((values[a].min(values[b]), values[a].max(values[b])))
                }
                GateOperation::Reaches(input, value) => (values[input] >= value).into(),
                GateOperation::Choose(bit, then, otherwise) => {
                    values[if values[bit] != 0 { then } else { otherwise }]
                }
                GateOperation::Binary(operator, a, b) => operator
                    .apply(values[a], values[b])
                    .expect("a gate cannot fail"),
                GateOperation::Count { before: _ } | GateOperation::Constant => {
                    unreachable!("these are known already")
                }
            });
        }
    }
}

impl<C: Chance> ReachedStates<'_, C> {
    /// Works out the chances, once the states and their totals are known.
    fn add_up(&mut self, moves: &[Move<C>], budget: &Budget) -> Fallible<()> {
        let mut len = 0_u64;
        for totals in &mut self.totals {
            totals.start = len as usize;
            len = len.saturating_add(totals.bounds.span() + 1);
        }
        self.memory.grow(len, size_of::<C>())?;
        budget.charge(len, price::MOVE)?;
        self.chances.clear();
        self.chances.resize(len as usize, C::ZERO);
        budget.simd.run(
            #[inline(always)]
            || {
                for Move {
                    from,
                    to,
                    first,
                    chance,
                } in moves
                {
                    let StateTotals { bounds, start } = self.totals[*to];
                    C::add_scaled(
                        &mut self.chances[start + (first - bounds.low) as usize..],
                        from,
                        chance,
                    );
                }
            },
        );
        budget.charge(1, price::ALLOCATION)
    }
}

/// The end of a walk.
pub(in crate::exact) struct WalkOutcomes<'b, C> {
    schedule: Schedule<'b>,
    reached: ReachedStates<'b, C>,
    values: Vec<i64>,
}

impl<C: Chance> WalkOutcomes<'_, C> {
    /// Hands `take` each set of values that the outputs can have, with its chance.
    pub fn for_each<E>(
        mut self,
        mut take: impl FnMut(&[i64], &C) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut row = Vec::new();
        for state in 0..self.reached.states.len() {
            let Some((first, chances)) = self.reached.chances_of(state) else {
                continue;
            };
            self.reached.states.unpack(state, &mut self.values);
            row.clear();
            row.extend(
                self.schedule
                    .outputs
                    .iter()
                    .map(|&output| self.values[output]),
            );
            for (total, chance) in (first..)
                .zip(chances)
                .filter(|(_, chance)| chance.is_possible())
            {
                if let Some(place) = self.schedule.running_total {
                    row[place] = self.values[self.schedule.outputs[place]] + total;
                }
                take(&row, chance)?;
            }
        }
        Ok(())
    }
}
